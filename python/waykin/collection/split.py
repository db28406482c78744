"""Cutting trajectories at pauses and at the ends of periods."""

from collections import defaultdict
from dataclasses import replace
from datetime import tzinfo
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection.arguments import duration_ticks, need_times, period_ticks
from waykin.collection.fixes import Fixes
from waykin.collection.retime import day_start_ticks, local_ticks
from waykin.times.zones import DAY

_FIRST_MONDAY = 4 * DAY


def split(
    fixes: Fixes, gap: object, every: object, tz: str | tzinfo | None, day_starts: object
) -> tuple[Fixes, NDArray[np.int64]]:
    """The pieces, and the trajectory that each was cut from."""
    if gap is None and every is None:
        raise TypeError('split needs gap= or every=, such as gap="30min" or every="1d"')
    times = need_times(fixes, "split")
    starts_piece = fixes.is_first()
    if gap is not None:
        starts_piece[1:] |= np.diff(fixes.elapsed_ticks()) > duration_ticks(gap, "gap", fixes)
    if every is not None:
        period = period_ticks(every, "every", fixes)
        origin = day_start_ticks(day_starts)
        if period % (7 * DAY) == 0 and (times.dtype.kind == "M" or tz is not None):
            origin += _FIRST_MONDAY
        starts_piece[1:] |= np.diff((local_ticks(fixes, tz) - origin) // period) != 0
    starts = np.flatnonzero(starts_piece)
    parents = np.searchsorted(fixes.offsets, starts, side="right") - 1
    return replace(fixes, offsets=np.append(starts, len(times))), parents


def number_pieces(parent_ids: NDArray[Any]) -> NDArray[np.object_]:
    """``"a_0"``, ``"a_1"`` and so on. Ids that print alike share a count, so none repeats."""
    counts: defaultdict[str, count[int]] = defaultdict(count)
    names = [f"{name}_{next(counts[name])}" for name in map(str, parent_ids)]
    return np.array(names, dtype=object)
