"""Sampling trajectories at a constant rate."""

from dataclasses import replace

import numpy as np

from waykin.collection.arguments import need_times, period_ticks
from waykin.collection.fixes import BATCH, Fixes, offsets_of, ranges
from waykin.collection.spaces import share, space_of
from waykin.collection.sphere import Floats

_PEAK_BYTES_PER_SAMPLE = 100


def resample(fixes: Fixes, step: object) -> Fixes:
    """A fix every `step` from each trajectory's start, up to its end."""
    times = need_times(fixes, "resample")
    period = period_ticks(step, "step", fixes)
    elapsed = fixes.elapsed_ticks()
    steps = _in_steps(elapsed, period)
    last = fixes.offsets[1:] - 1
    counts = np.floor(steps[last]) + 1
    _refuse_too_many(counts.sum(), step)
    lengths = counts.astype(np.int64)
    offsets = offsets_of(lengths)

    # Each fix is the latest one seen for the samples from its own time until the next fix.
    first_sample = fixes.per_fix(offsets[:-1]) + np.ceil(steps).astype(np.int64)
    latest = np.repeat(np.arange(len(times)), np.diff(first_sample, append=offsets[-1]))
    sampled = fixes.take(latest, offsets)
    number = ranges(np.zeros_like(lengths), lengths)

    if fixes.points is not None and sampled.points is not None and fixes.places is None:
        following = np.minimum(np.arange(1, len(times) + 1), fixes.per_fix(last))
        space = space_of(fixes)
        for start in range(0, len(latest), BATCH):
            batch = slice(start, start + BATCH)
            a = latest[batch]
            b = following[a]
            fraction = share(number[batch] - steps[a], steps[b] - steps[a])
            sampled.points[batch] = space.interpolate(fixes.points[a], fixes.points[b], fraction)

    since_start = np.minimum(number * period, sampled.per_fix(elapsed[last]))
    first = fixes.offsets[:-1]
    if times.dtype.kind == "M":
        new_times = sampled.per_fix(times[first]) + np.rint(since_start).astype("m8[us]")
    else:
        new_times = (sampled.per_fix(fixes.ticks()[first]) + since_start) / 1e6
    return replace(sampled, times=new_times)


def _in_steps(elapsed: Floats, period: float) -> Floats:
    """``elapsed / period``, whole where only rounding prevents it, as for a step of 1/3."""
    steps = elapsed / period
    whole = np.rint(steps)
    return np.where(np.abs(steps - whole) <= 4 * np.spacing(whole), whole, steps)


def _refuse_too_many(samples: float, step: object) -> None:
    import psutil

    needed, free = samples * _PEAK_BYTES_PER_SAMPLE, psutil.virtual_memory().available
    if needed > free:
        raise ValueError(
            f"a step of {step!r} makes {samples:,.0f} fixes, which need {needed / 1e9:,.1f} GB "
            f"of memory, and {free / 1e9:,.1f} GB is free: use a longer step, or cut out long "
            "pauses first with split(gap=)"
        )
