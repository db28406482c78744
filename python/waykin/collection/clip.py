"""Cutting trajectories at the boundary of a zone and of a span of time."""

from dataclasses import replace
from datetime import tzinfo

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin.collection.arguments import need_points, need_times
from waykin.collection.fixes import Clock, Fixes, offsets_of, ranges
from waykin.collection.gaps import find_gaps, inherit
from waykin.collection.moments import since_starts
from waykin.collection.regions import edges_of
from waykin.geometry import Floats
from waykin.times.zones import DAY

_MOST_DAYS = 8


def clip(
    fixes: Fixes, zone: object, start: object, end: object, max_gap: object, tz: tzinfo | None
) -> tuple[Fixes, NDArray[np.int64]]:
    """The pieces that are inside, and the trajectory that each was cut from."""
    if zone is None and start is None and end is None:
        raise TypeError("clip needs a zone, or start= or end=")
    if zone is not None:
        need_points(fixes, "clipping to a zone")
    edges = None if zone is None else edges_of(zone, fixes.lonlat)
    spans = _spans(fixes, start, end, tz)
    gaps = find_gaps(fixes, max_gap)
    moves = fixes.places is None
    if fixes.clock is not Clock.WRAPPING_DAY or (np.diff(spans) >= DAY).any():
        return cut(fixes, *_core.clip(fixes.to_log(), gaps, edges, spans, moves))
    copied, spans = _every_day(fixes, spans)
    rows = ranges(fixes.offsets[copied], fixes.lengths()[copied])
    end_rows, cuts = _core.clip(fixes.select(copied).to_log(), gaps[rows], edges, spans, moves)
    return cut(fixes, rows[end_rows], cuts)


def cut(fixes: Fixes, end_rows: NDArray[np.int64], cuts: Floats) -> tuple[Fixes, NDArray[np.int64]]:
    """The pieces whose ends are given as `_core.clip` gives them, and the trajectory of each."""
    cuts = cuts.reshape(-1, 4)
    is_cut, firsts = ~np.isnan(cuts[:, 0]), end_rows[::2]
    lengths = end_rows[1::2] - firsts + 1 + is_cut[1::2]
    rows, offsets = ranges(firsts, lengths), offsets_of(lengths)
    made_up = np.column_stack([offsets[:-1], offsets[1:] - 1]).ravel()[is_cut]
    # A fix that is made up copies the one before it, but lies on the step to the one after.
    before, after = end_rows[is_cut], rows[made_up]
    rows[made_up] = before
    pieces = replace(fixes, sampling=None).take(rows, offsets)
    rows[made_up] = after

    if pieces.points is not None:
        pieces.points[made_up] = cuts[is_cut, 1 : 1 + pieces.points.shape[1]]
    if pieces.times is not None and fixes.times is not None:
        origins = fixes.take(before, np.array([0, len(before)])).exact_ticks()
        times = fixes.times_after(origins, cuts[is_cut, 0])
        pieces.times[made_up] = times.clip(fixes.times[before], fixes.times[before + 1])
    return inherit(pieces, fixes, rows), fixes.owners_of(firsts)


def _spans(fixes: Fixes, start: object, end: object, tz: tzinfo | None) -> Floats:
    spans = np.tile([-np.inf, np.inf], (len(fixes.offsets) - 1, 1))
    for side, (name, moment) in enumerate({"start": start, "end": end}.items()):
        if moment is not None:
            need_times(fixes, f"clip({name}=)")
            spans[:, side] = since_starts(fixes, moment, tz, name)
    if fixes.clock is Clock.WRAPPING_DAY:
        spans[spans[:, 0] > spans[:, 1], 0] -= DAY
    if (spans[:, 0] > spans[:, 1]).any():
        raise ValueError(f"start={start!r:.60} is after end={end!r:.60}: swap them")
    return spans


def _every_day(fixes: Fixes, spans: Floats) -> tuple[NDArray[np.int64], Floats]:
    """Each trajectory as often as it meets its daily span, and the span of each meeting."""
    first = np.ceil(-spans[:, 1] / DAY).astype(np.int64)
    counts = ((fixes.spans() - spans[:, 0]) // DAY).astype(np.int64) - first + 1
    if counts.max(initial=0) > _MOST_DAYS:
        raise ValueError(
            f"a trajectory meets that time of day on {counts.max():,} days: call "
            'split(every="1d") before retime("day")'
        )
    copied = np.repeat(np.arange(len(spans)), counts)
    return copied, spans[copied] + ranges(first, counts)[:, None] * DAY
