"""Trajectories cut at their gaps, so that each has a position from its first fix to its last."""

from typing import Self

import numpy as np

from waykin import geometry
from waykin.collection.fixes import offsets_of, ranges
from waykin.forecast.maths import ground
from waykin.forecast.maths.numerics import Floats, Mask, Rows, ratio


class Tracks:
    """Fixes with times in seconds. Track k owns those from ``first[k]`` to ``last[k]``."""

    def __init__(self, points: Floats, times: Floats, starts: Mask, lonlat: bool) -> None:
        self.points, self.times, self.lonlat = points, times, lonlat
        self.first = np.flatnonzero(starts)
        self.last = np.append(self.first[1:], len(times)) - 1
        self.of_fix = np.cumsum(starts) - 1
        # With the tracks laid end to end in time, one search finds a fix in any of them.
        begin = times[self.first]
        lengths = times[self.last] - begin + 1
        self._laid = (times - begin[self.of_fix]) + (np.cumsum(lengths) - lengths)[self.of_fix]

    def fix_at(self, fix: Rows, seconds: Floats | float) -> Rows:
        """The track's latest fix by so many seconds after `fix`, or else its first."""
        found = np.searchsorted(self._laid, self._laid[fix] + seconds, "right") - 1
        track = self.of_fix[fix]
        within: Rows = np.clip(found, self.first[track], self.last[track])
        return within

    def age(self, fix: Rows) -> Floats:
        """Seconds from the start of the track."""
        return self._between(self.first[self.of_fix[fix]], fix)

    def life(self, fix: Rows) -> Floats:
        """Seconds to the end of the track."""
        return self._between(fix, self.last[self.of_fix[fix]])

    def _between(self, earlier: Rows, later: Rows) -> Floats:
        return self.times[later] - self.times[earlier]

    def position(self, fix: Rows, seconds: Floats | float) -> Floats:
        """Where the track is so many seconds after `fix`, or else at its nearer end."""
        before = self.fix_at(fix, seconds)
        after = np.minimum(before + 1, self.last[self.of_fix[before]])
        since = seconds - self._between(fix, before)
        share = np.clip(ratio(since, self._between(before, after)), 0, 1)
        rows = self.points.T
        return geometry.interpolate(rows[before.T], rows[after.T], share.T, self.lonlat).T

    def move(self, fix: Rows, seconds: Floats | float) -> Floats:
        """`position`, as an offset from `fix`."""
        return ground.offset_to(self.points[:, fix], self.position(fix, seconds), self.lonlat)

    def present(self, instants: Floats) -> tuple[Rows, Rows, Floats]:
        """Each track under way at each sorted instant: that, its first fix, and its age then."""
        begin = np.searchsorted(instants, self.times[self.first])
        counts = np.searchsorted(instants, self.times[self.last], "right") - begin
        instant, first = ranges(begin, counts), np.repeat(self.first, counts)
        return instant, first, instants[instant] - self.times[first]

    def onward(self, fix: Rows) -> tuple[Self, Rows]:
        """Only what follows these fixes on their tracks, and where they are in that."""
        begin = self.last + 1
        np.minimum.at(begin, self.of_fix[fix], fix)
        begin[0] = min(begin[0], self.last[0])  # Keeps it from being empty.
        lengths = self.last + 1 - begin
        rows, starts = ranges(begin, lengths), np.zeros(lengths.sum() + 1, bool)
        offsets = offsets_of(lengths)
        starts[offsets] = True
        kept = type(self)(self.points[:, rows], self.times[rows], starts[:-1], self.lonlat)
        return kept, fix + (offsets[:-1] - begin)[self.of_fix[fix]]
