"""The one rule for where a trajectory has no position."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from waykin._warnings import warn
from waykin.collection.arguments import duration_ticks
from waykin.collection.fixes import Fixes


def find_gaps(fixes: Fixes, max_gap: object = None, *, quiet: bool = False) -> NDArray[np.bool_]:
    """Whether the step that leads to each fix is a gap. A first fix has none, nor has an untimed.

    Unless `quiet`, warns if gaps are over a quarter of the time.
    """
    if fixes.times is None:
        return np.zeros(fixes.offsets[-1], bool)
    silences, limits = _sampling(fixes).T
    limit = limits if max_gap is None else duration_ticks(max_gap, "max_gap", fixes)
    gaps: NDArray[np.bool_] = (silences > limit) & ~fixes.is_first()
    steps = _steps(fixes)
    if not quiet and (lost := steps[gaps].sum()) > steps.sum() / 4:
        warn(
            f"gaps between fixes are {lost / steps.sum():.0%} of the time, and a trajectory has "
            'no position in a gap: to bridge them give a longer max_gap=, such as "6h" or "inf"'
        )
    return gaps


def thin(fixes: Fixes, kept: NDArray[np.bool_]) -> Fixes:
    """The fixes where `kept`, which stand for the rest: no gap opens, and none closes."""
    if fixes.times is None or not len(kept):
        return fixes.keep(kept)
    sampling, rows = _sampling(fixes), np.flatnonzero(kept)
    merged = sampling[rows]
    merged[:, 0] = np.maximum.reduceat(sampling[: rows[-1] + 1, 0], np.r_[0, rows[:-1] + 1])
    return replace(fixes.keep(kept), sampling=merged)


def _steps(fixes: Fixes) -> NDArray[np.float64]:
    return np.where(fixes.is_first(), 0, np.diff(fixes.elapsed_ticks(), prepend=0))


def _sampling(fixes: Fixes) -> NDArray[np.float64]:
    if fixes.sampling is not None:
        return fixes.sampling
    steps = _steps(fixes)
    limits = np.full(len(fixes.offsets) - 1, 600e6)
    for k in np.unique(fixes.owners()[steps > 600e6]):
        own = steps[fixes.offsets[k] : fixes.offsets[k + 1]]
        usual = own if np.count_nonzero(own) >= 5 else steps
        limits[k] = max(600e6, 5 * np.median(usual[usual > 0]))
    return np.column_stack([steps, fixes.per_fix(limits)])
