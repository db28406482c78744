"""A day that wraps at midnight, laid out along a line."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waykin.collection.fixes import Clock, Fixes, ranges
from waykin.collection.gaps import find_gaps
from waykin.geometry import Floats
from waykin.times.zones import DAY

_LONGEST_DAY = DAY + DAY // 24
"""That on which clocks go back."""


class Timeline(NamedTuple):
    """The tracks to search, which on a wrapping day are copies of a collection's."""

    fixes: Fixes
    gaps: NDArray[np.bool_]
    rows: NDArray[np.int64]
    """For each track, its row in the collection. They never fall."""


def timelines(sides: Sequence[Fixes], max_gap: object) -> list[Timeline]:
    """The tracks of each side, ready to search.

    A wrapping day is repeated before and after itself for as long as anything that starts in it
    can last. So whatever starts in that day is found whole, and once.
    """
    lines = [
        Timeline(fixes, find_gaps(fixes, max_gap), np.arange(len(fixes.offsets) - 1))
        for fixes in sides
    ]
    if sides[0].clock is not Clock.WRAPPING_DAY:
        return lines
    spans = [_spans(fixes) for fixes in sides]
    horizon = max((starts % DAY + ends - starts).max(initial=0) for starts, ends in spans)
    return [_repeated(line, *span, horizon) for line, span in zip(lines, spans, strict=True)]


def starting_in_the_day(starts: Floats) -> NDArray[np.intp]:
    """Which of the finds that start at these ticks are no repeats."""
    return np.flatnonzero(starts.round() // DAY == 0)


def _spans(fixes: Fixes) -> tuple[Floats, Floats]:
    starts, ends = fixes.firsts().ticks(), fixes.lasts().ticks()
    if len(long := np.flatnonzero(ends - starts > _LONGEST_DAY)):
        raise ValueError(
            f'trajectory {long[0]} lasts more than a day, so after retime("day") it is in several '
            'places at once: cut the trajectories with split(every="1d") before retime'
        )
    return starts, ends


def _repeated(line: Timeline, starts: Floats, ends: Floats, horizon: float) -> Timeline:
    earliest = -(ends // DAY).astype(np.int64)
    counts = ((horizon - starts) // DAY).astype(np.int64) + 1 - earliest
    rows, offsets = line.rows.repeat(counts), line.fixes.offsets
    copies = replace(line.fixes, columns={}).select(rows)
    ticks = copies.ticks() + copies.per_fix(DAY * ranges(earliest, counts))
    gaps = line.gaps[ranges(offsets[rows], copies.lengths())]
    return Timeline(replace(copies, times=ticks / 1e6), gaps, rows)
