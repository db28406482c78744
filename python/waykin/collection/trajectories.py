"""One trajectory, and a collection of them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection.fixes import Fixes


class Trajectory:
    """One trajectory."""

    def __init__(self, fixes: Fixes, id: Any) -> None:
        self._fixes = fixes
        self.id = id


class Trajectories:
    """A collection of trajectories."""

    def __init__(
        self,
        fixes: Fixes,
        ids: NDArray[Any],
        *,
        persons: NDArray[Any] | None = None,
        sources: NDArray[Any] | None = None,
        dropped: Mapping[str, int] | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> None:
        self._fixes = fixes
        self.ids = ids
        self.persons = persons
        self.sources = ids if sources is None else sources
        self.dropped = dict(dropped or {})
        self._columns = dict(columns or {})
        self.lonlat = fixes.lonlat
        self.lengths = np.diff(fixes.offsets)

    def __len__(self) -> int:
        return len(self.ids)

    @classmethod
    def from_frame(cls, frame: Any, **options: Any) -> "Trajectories":
        from waykin.reading.frames import from_frame

        return from_frame(frame, **options)
