"""What searches return."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False, repr=False)
class Pairs:
    """Pairs of near trajectories."""

    i: NDArray[np.int64]
    j: NDArray[np.int64]
    distance: NDArray[np.float64]
    ids: NDArray[Any]
    query_ids: NDArray[Any] | None


class Neighbors(tuple[NDArray[np.int64], NDArray[np.float64]]):
    """``(indices, distances)``, with a row per query."""

    ids: NDArray[Any]
    query_ids: NDArray[Any] | None

    def __new__(
        cls,
        indices: NDArray[np.int64],
        distances: NDArray[np.float64],
        ids: NDArray[Any],
        query_ids: NDArray[Any] | None,
    ) -> Self:
        neighbors = super().__new__(cls, (indices, distances))
        neighbors.ids, neighbors.query_ids = ids, query_ids
        return neighbors

    @property
    def indices(self) -> NDArray[np.int64]:
        """The neighbours of each query, nearest first, then -1."""
        return self[0]

    @property
    def distances(self) -> NDArray[np.float64]:
        """Their distances, then infinity."""
        return self[1]
