"""What the tables of stops, encounters and the like have in common."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from datetime import tzinfo
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from waykin._tables import Tabular
from waykin.collection.display import axis_names, counted
from waykin.collection.fixes import Fixes
from waykin.geometry import Floats
from waykin.io.writing import frames
from waykin.io.writing.sheet import Shapes, Sheet


class Setting(NamedTuple):
    """How a collection's positions and times are to be read."""

    axes: tuple[str, ...]
    lonlat: bool
    zone: tzinfo | None

    @classmethod
    def of(cls, fixes: Fixes, zone: tzinfo | None) -> Self:
        return cls(axis_names(fixes), fixes.lonlat, fixes.shown_zone(zone))


@dataclass(frozen=True, eq=False, repr=False)
class Episodes(Tabular):
    """A table of things that start and end. A mask, a slice or a list of rows selects some."""

    start: NDArray[Any]
    end: NDArray[Any]
    ids: NDArray[Any]
    persons: NDArray[Any] | None
    _setting: Setting = field(kw_only=True)

    _PER_ROW: ClassVar[tuple[str, ...]]
    """The fields beside `start` and `end` that have a value for each row."""

    @property
    def duration(self) -> Floats:
        """The seconds from `start` to `end`."""
        spans = self.end - self.start
        return np.asarray(spans / np.timedelta64(1, "s") if spans.dtype.kind == "m" else spans)

    def to_frame(self) -> Any:
        # Without the shapes, which a frame does not show and which may be dear to trace.
        return frames.to_frame(Sheet(self.to_columns(), self._setting.zone))

    def __len__(self) -> int:
        return len(self.start)

    def __getitem__(self, key: Any) -> Self:
        if np.isscalar(key) or (rows := np.arange(len(self))[key]).ndim != 1:
            raise TypeError(
                f"{type(self).__name__} takes a mask, a slice or a list of rows, not {key!r}: "
                "for single values use its attributes, such as .start[0], or to_frame()"
            )
        names = "start", "end", *self._PER_ROW
        return replace(self, **{name: getattr(self, name)[rows] for name in names})

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} {self._scope()}>"

    def _scope(self) -> str:
        return f"in {counted_trajectories(self.ids)}"

    def _sheet(self) -> Sheet:
        return Sheet(self.to_columns(), self._setting.zone, self._shapes())

    def _shapes(self) -> Shapes | None:
        return None


def time_columns(table: Episodes) -> dict[str, NDArray[Any]]:
    return {"start": table.start, "end": table.end, "duration": table.duration}


def point_columns(table: Episodes, points: Floats) -> dict[str, NDArray[Any]]:
    return dict(zip(table._setting.axes, points.T, strict=True))


def point_shapes(table: Episodes, points: Floats) -> Shapes:
    return Shapes.points(points, table._setting.lonlat)


def counted_trajectories(ids: NDArray[Any]) -> str:
    return counted(len(ids), "trajectory", "trajectories")


def names_at(
    rows: NDArray[np.int64], ids: NDArray[Any], persons: NDArray[Any] | None, suffix: str = ""
) -> dict[str, NDArray[Any]]:
    """The columns that say whose each row is."""
    names = {"id": ids, "person": persons}
    return {name + suffix: values[rows] for name, values in names.items() if values is not None}


def own_times(ticks: Floats, fixes: Fixes) -> NDArray[Any]:
    """Ticks as the instants or seconds that `fixes` has."""
    assert fixes.times is not None
    if fixes.times.dtype.kind == "M":
        return np.rint(ticks).astype(np.int64).view(fixes.times.dtype)
    return ticks / 1e6


def own_points(coordinates: Floats, fixes: Fixes) -> Floats:
    """Flat coordinates as rows, with longitudes up to 360 if `fixes` has any over 180."""
    assert fixes.points is not None
    points = coordinates.reshape(-1, fixes.points.shape[1])
    if fixes.lonlat and (points[:, 0] < 0).any() and fixes.points[:, 0].max() > 180:
        points[:, 0] %= 360
    return points
