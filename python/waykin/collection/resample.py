"""Where trajectories are at given times."""

from dataclasses import replace
from datetime import tzinfo

import numpy as np
from numpy.typing import NDArray

from waykin import _core, geometry
from waykin._checks import as_flag
from waykin._memory import check_room
from waykin.collection.arguments import need_points, need_times, period_ticks
from waykin.collection.fixes import Clock, Fixes, offsets_of
from waykin.collection.gaps import find_gaps, with_max_gap
from waykin.collection.moments import since_starts
from waykin.geometry import Floats
from waykin.times.zones import DAY

_PEAK_BYTES_PER_SAMPLE = 80
_BYTES_PER_COLUMN = 9


def positions_at(fixes: Fixes, time: object, max_gap: object, zone: tzinfo | None) -> Floats:
    """The position of each trajectory at `time`, or NaN."""
    points = need_points(fixes, "at")
    need_times(fixes, "at")
    moments = since_starts(fixes, time, zone, "time")
    if fixes.clock is Clock.WRAPPING_DAY:
        moments[moments < 0] %= DAY
    rows, fractions = _core.locate(fixes.to_log(), find_gaps(fixes, max_gap), moments)
    following = rows + (fractions > 0) if fixes.places is None else rows
    positions = geometry.interpolate(points[rows], points[following], fractions, fixes.lonlat)
    return np.where(np.isnan(fractions)[:, None], np.nan, positions)


def resample(
    fixes: Fixes, step: object, align: object, max_gap: object
) -> tuple[Fixes, NDArray[np.int64]]:
    """A fix every `step` outside gaps, and the trajectories that have any."""
    need_times(fixes, "resample")
    period, starts = period_ticks(step, "step", fixes), fixes.firsts()
    phases = np.zeros(len(starts.offsets) - 1)
    if as_flag(align, "align"):
        whole = period.is_integer() and period < 2**62
        phases += -starts.exact_ticks() % (int(period) if whole else period)
    gaps = find_gaps(fixes, max_gap)
    sampler = fixes.to_log(), gaps, phases, period
    counts = _core.count_samples(sampler)
    total = counts.sum(dtype=float)
    check_room(
        total * (_PEAK_BYTES_PER_SAMPLE + _BYTES_PER_COLUMN * len(fixes.columns)),
        f"the {total:,.0f} fixes that a step of {step!r} makes",
        "use a longer step",
    )

    moving = fixes.points if fixes.places is None else None
    rows, elapsed = np.empty(int(total), np.int64), np.empty(int(total))
    points = np.empty((len(rows), 0 if moving is None else moving.shape[1]))
    _core.fill_samples(sampler, counts, rows, elapsed, points.reshape(-1))
    held = replace(
        fixes, points=fixes.points if moving is None else None, times=None, sampling=None
    )
    sampled = held.take(rows, offsets_of(counts))
    sampled = replace(
        sampled,
        points=sampled.points if moving is None else points,
        times=fixes.times_after(sampled.per_fix(starts.exact_ticks()), elapsed),
    )
    spanned = np.flatnonzero(counts)
    sampled = replace(sampled, offsets=offsets_of(counts[spanned]))
    # Just the steps that skip a sample are gaps, however short or common they are.
    return with_max_gap(sampled, 1.5 * period) if gaps.any() else sampled, spanned
