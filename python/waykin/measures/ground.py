"""A user's own distances between places."""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin import _core
from waykin.collection.fixes import Fixes, read_only
from waykin.collection.labels import as_python
from waykin.geometry import LARGEST_COORDINATE

_ROUNDING = 1e-9
"""Sums along shortest paths differ by direction, by far less than this."""


class Ground:
    """A checked metric on places. It unpacks as ``(labels, matrix)``."""

    def __init__(self, labels: Iterable[Hashable], matrix: ArrayLike) -> None:
        try:
            self.labels = tuple(as_python(labels))
            self._rows = {label: row for row, label in enumerate(self.labels)}
            distances = np.array(matrix, np.float64, order="C")
        except (TypeError, ValueError) as error:
            raise TypeError(
                f"ground must be (hashable labels, matrix of numbers): {error}"
            ) from None
        if len(self._rows) < len(self.labels):
            twice = next(label for row, label in enumerate(self.labels) if self._rows[label] != row)
            raise ValueError(f"ground names the place {twice!r} twice: give each label one row")
        if distances.shape != (len(self.labels),) * 2:
            raise ValueError(
                f"ground has {len(self.labels)} labels, so its matrix must be square with a row "
                f"for each, not of shape {distances.shape}"
            )
        self._check_entries(distances)
        self.matrix = read_only(np.minimum(distances, distances.T, order="C"))
        self._check_triangles()

    def _check_entries(self, distances: NDArray[np.float64]) -> None:
        def refuse(faults: NDArray[np.bool_], rule: str) -> None:
            if faults.any():
                i, j = np.unravel_index(faults.argmax(), faults.shape)
                raise ValueError(
                    f"ground is not a metric: from {self.labels[i]!r} to {self.labels[j]!r} is "
                    f"{distances[i, j]:g}, but {rule}"
                )

        usable = (distances >= 0) & (distances <= LARGEST_COORDINATE)
        refuse(~usable, "every distance must be finite and not negative")
        refuse(np.diag(distances.diagonal() != 0), "the diagonal must be 0")
        refuse(
            distances * (1 - _ROUNDING) > distances.T,
            "the way back is shorter; make it symmetric, for instance with (m + m.T) / 2",
        )

    def _check_triangles(self) -> None:
        if shortcut := self.table.shortcut():
            i, j = shortcut
            detours = self.matrix[i] + self.matrix[j]
            raise ValueError(
                f"ground is not a metric: from {self.labels[i]!r} to {self.labels[j]!r} is "
                f"{self.matrix[i, j]:.10g}, but {detours.min():.10g} by way of "
                f"{self.labels[detours.argmin()]!r}, which breaks the triangle inequality; "
                "scipy.sparse.csgraph.shortest_path(matrix) repairs that"
            )

    @cached_property
    def table(self) -> _core.Table:
        """The matrix, as kernels read it."""
        return _core.Table(self.matrix)

    def rows_of(self, fixes: Fixes) -> NDArray[np.float64]:
        """A column with the row of each fix's place."""

        def row(label: Hashable) -> int:
            if label not in self._rows:
                raise ValueError(f"the place {label!r} is not among the labels of ground=: add it")
            return self._rows[label]

        return fixes.recode_places(row).astype(np.float64)[:, None]

    def __iter__(self) -> Iterator[Any]:
        return iter((self.labels, self.matrix))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ground):
            return NotImplemented
        return self.labels == other.labels and np.array_equal(self.matrix, other.matrix)

    def __hash__(self) -> int:
        return hash(self.labels)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "table"}

    def __repr__(self) -> str:
        return f"<table of {len(self.labels):,} places>"
