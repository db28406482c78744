"""The columnar storage behind one trajectory or a million."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, tzinfo
from enum import Enum
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin.columns import Column
from waykin.geometry import kind_of

BATCH = 1 << 16
"""Fixes to work on at once: enough to pay for a NumPy call, few enough to stay in cache."""


class Clock(Enum):
    """What the times of a collection mean. The values read well in a message."""

    ZONED = "instants with a time zone"
    UNZONED = "instants without a time zone"
    SECONDS = "plain seconds"
    START = "seconds since each trip's start"
    DAY = "seconds since each trip's day began"
    WRAPPING_DAY = "times of a day that wraps at midnight"
    UNIT = "fractions of each trip"

    @property
    def is_retimed(self) -> bool:
        """Whether each trajectory counts from an origin of its own, so that dates are gone."""
        return self not in (Clock.ZONED, Clock.UNZONED, Clock.SECONDS)


@dataclass(frozen=True, eq=False)
class Fixes:
    """Checked, read-only, C-ordered columns with a row per fix.

    Trajectory k owns rows ``offsets[k]:offsets[k + 1]``: at least one, in order of time.
    """

    offsets: NDArray[np.int64]
    points: NDArray[np.float64] | None = None
    """Finite, of shape (n, 2) or (n, 3). With `lonlat`, degrees of longitude and latitude."""
    lonlat: bool = False
    times: NDArray[Any] | None = None
    """``datetime64[us]`` for instants (in UTC if zoned), else finite ``float64``."""
    clock: Clock | None = None
    places: NDArray[np.int32] | None = None
    """Indices into `place_labels`."""
    place_labels: NDArray[Any] | None = None
    columns: Mapping[str, Column] = field(default_factory=dict)
    """The kept columns."""
    sampling: NDArray[np.float64] | None = None
    """What the gap rule needs to know of the log that these fixes were thinned from, if any.

    Of shape (n, 2), in ticks: the longest silence within the step that leads to each fix, and
    the longest that is not a gap by default.
    """

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({"columns": {}} | state)  # 0.2.0 kept no columns.

    @property
    def geometry(self) -> _core.Geometry:
        """What the positions are."""
        return kind_of(0 if self.points is None else self.points.shape[1], self.lonlat)

    def to_curves(
        self, ticks: NDArray[np.float64] | None, threads: int | None = None
    ) -> _core.Curves:
        """A copy of the positions for Rust, with the times given."""
        assert self.points is not None
        points = self.geometry, np.ascontiguousarray(self.points)
        return _core.Curves(self.offsets, points, ticks, None, (threads, None))

    def to_log(self) -> tuple[NDArray[np.int64], Any, NDArray[Any] | None]:
        """The offsets, positions and times, for Rust to borrow."""
        points = None if self.points is None else (self.geometry, np.ascontiguousarray(self.points))
        return self.offsets, points, None if self.times is None else self.exact_ticks()

    def exact_ticks(self) -> NDArray[Any]:
        """`ticks`, but instants stay integers, which are exact at any date."""
        assert self.times is not None
        return self.times.view(np.int64) if self.times.dtype.kind == "M" else to_ticks(self.times)

    def ticks(self) -> NDArray[np.float64]:
        """The times in millionths of their unit; see `to_ticks`."""
        return self.exact_ticks().astype(np.float64, copy=False)

    def elapsed_ticks(self) -> NDArray[np.float64]:
        """Ticks since each trajectory's first fix, exact at any date."""
        ticks = self.exact_ticks()
        return np.asarray(ticks - self.per_fix(ticks[self.offsets[:-1]]), np.float64)

    def step_ticks(self) -> NDArray[Any]:
        """The duration of the step that leads to each fix; zero for a first fix."""
        ticks = self.exact_ticks()
        steps = np.empty_like(ticks)
        np.subtract(ticks[1:], ticks[:-1], out=steps[1:])
        steps[self.offsets[:-1]] = 0
        return steps

    def spans(self) -> NDArray[Any]:
        """The ticks from each trajectory's first fix to its last."""
        return np.asarray(self.lasts().exact_ticks() - self.firsts().exact_ticks())

    def shown_zone(self, zone: tzinfo | None) -> tzinfo | None:
        """The zone to show the times in, given the collection's own; None if they have none."""
        return (zone or UTC) if self.clock is Clock.ZONED else None

    def lengths(self) -> NDArray[np.int64]:
        """The number of fixes in each trajectory."""
        return np.diff(self.offsets)

    def per_fix(self, values: NDArray[Any]) -> NDArray[Any]:
        """Repeat a value per trajectory into a value per fix."""
        return np.repeat(values, self.lengths(), axis=0)

    def owners(self) -> NDArray[np.int64]:
        """The trajectory of each fix."""
        return self.per_fix(np.arange(len(self.offsets) - 1))

    def owners_of(self, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        """The trajectory of each of some fixes."""
        return np.searchsorted(self.offsets, rows, side="right") - 1

    def firsts(self) -> "Fixes":
        """The first fix of each trajectory."""
        return self.take(self.offsets[:-1], np.arange(len(self.offsets)))

    def lasts(self) -> "Fixes":
        """The last fix of each trajectory."""
        return self.take(self.offsets[1:] - 1, np.arange(len(self.offsets)))

    @staticmethod
    def times_after(origins: NDArray[Any], ticks: NDArray[np.float64]) -> NDArray[Any]:
        """The times that are `ticks` after `origins`, which are as `exact_ticks` gives them.

        Both are overwritten, since fresh memory costs more than the sums.
        """
        if origins.dtype.kind == "f":
            origins += ticks
            origins /= 1e6
            return origins
        np.add(origins, np.rint(ticks, out=ticks), out=origins, dtype=np.int64, casting="unsafe")
        return origins.view("M8[us]")

    def is_first(self) -> NDArray[np.bool_]:
        """Whether each fix starts its trajectory."""
        first = np.zeros(self.offsets[-1], bool)
        first[self.offsets[:-1]] = True
        return first

    def take(self, rows: NDArray[np.int64] | slice, offsets: NDArray[np.int64]) -> "Fixes":
        """The given rows, grouped by new offsets."""
        return Fixes(
            offsets,
            None if self.points is None else _rows_of(self.points, rows),
            self.lonlat,
            None if self.times is None else self.times[rows],
            self.clock,
            None if self.places is None else self.places[rows],
            self.place_labels,
            {name: column.take(rows) for name, column in self.columns.items()},
            None if self.sampling is None else _rows_of(self.sampling, rows),
        )

    def keep(self, mask: NDArray[np.bool_]) -> "Fixes":
        """The fixes where `mask` is true. The caller removes any trajectory left with none."""
        rows = np.flatnonzero(mask)
        kept = self.take(rows, np.searchsorted(rows, self.offsets))
        if kept.sampling is not None:  # Nothing is known of a step over dropped fixes.
            ticks, skips = kept.exact_ticks(), np.flatnonzero(np.diff(rows) > 1)
            kept.sampling[skips + 1, 0] = ticks[skips + 1] - ticks[skips]
        return kept

    def select(self, trajectories: NDArray[np.int64]) -> "Fixes":
        """The trajectories at the given non-negative indices."""
        starts = self.offsets[trajectories]
        lengths = self.offsets[trajectories + 1] - starts
        return self.take(ranges(starts, lengths), offsets_of(lengths))

    def between(self, start: int, stop: int) -> "Fixes":
        """Trajectories `start` up to `stop`, sharing these columns."""
        offsets = self.offsets[start : stop + 1]
        first = offsets.item(0)
        return self.take(slice(first, offsets.item(-1)), offsets - first)

    def batches(self) -> Iterator["Fixes"]:
        """All trajectories in order, in groups of about `BATCH` fixes; at least one group."""
        cuts = np.searchsorted(self.offsets[:-1], np.arange(BATCH, self.offsets[-1], BATCH))
        bounds = [0, *np.unique(np.r_[cuts, len(self.offsets) - 1]).tolist()]
        return (self.between(start, stop) for start, stop in pairwise(bounds))

    def read_only(self) -> "Fixes":
        """The same columns, as views that cannot be written to."""
        columns: dict[str, Any] = {
            name: read_only(value)
            for name, value in vars(self).items()
            if isinstance(value, np.ndarray)
        }
        return replace(self, **columns)

    def visited_places(self) -> NDArray[np.intp]:
        """The indices of the labels that some fix has. A selection shares all its parent's."""
        assert self.place_labels is not None
        visited = np.zeros(len(self.place_labels), bool)
        visited[self.places] = True
        return np.flatnonzero(visited)

    def recode_places(self, code_of: Callable[[Any], int]) -> NDArray[np.uint32]:
        """``code_of(label)`` for each fix, asked once for each label that is visited."""
        assert self.places is not None
        assert self.place_labels is not None
        visited, codes = self.visited_places(), np.zeros(len(self.place_labels), np.uint32)
        codes[visited] = [code_of(label) for label in self.place_labels[visited].tolist()]
        return codes[self.places]

    def without_unused_labels(self) -> "Fixes":
        """The same fixes, naming only the places that they visit and the texts that they hold."""
        columns = {name: column.without_unused_labels() for name, column in self.columns.items()}
        fixes = replace(self, columns=columns)
        if self.places is None or self.place_labels is None:
            return fixes
        used, places = np.unique(self.places, return_inverse=True)
        return replace(fixes, places=places.astype(np.int32), place_labels=self.place_labels[used])


def _rows_of(matrix: NDArray[Any], rows: NDArray[np.int64] | slice) -> NDArray[Any]:
    # For short rows, `take` is several times as fast as indexing.
    return matrix[rows] if isinstance(rows, slice) else matrix.take(rows, axis=0)


def offsets_of(lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each of several runs starts, and where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def ranges(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """``range(start, start + length)`` for each pair, joined."""
    offsets = offsets_of(lengths)
    rows = np.repeat(starts - offsets[:-1], lengths)
    rows += np.arange(offsets[-1])
    return rows


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A view that cannot be written to."""
    view = array.view()
    view.flags.writeable = False
    return view


def to_ticks(seconds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Microseconds, whole wherever the seconds are within rounding of six decimals."""
    return _core.to_ticks(np.asarray(seconds, np.float64).ravel()).reshape(np.shape(seconds))
