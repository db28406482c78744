"""The one rule for where a trajectory has no position."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin._warnings import warn
from waykin.collection.arguments import duration_ticks
from waykin.collection.fixes import Fixes
from waykin.geometry import Floats


def find_gaps(fixes: Fixes, max_gap: object = None, *, quiet: bool = False) -> NDArray[np.bool_]:
    """Whether the step that leads to each fix is a gap. Without times there is none.

    Unless `quiet`, warns if gaps are over a quarter of the time.
    """
    limit = None if max_gap is None else duration_ticks(max_gap, "max_gap", fixes)
    if fixes.times is None:
        return np.zeros(fixes.offsets[-1], bool)
    if fixes.sampling is not None:
        silences, limits = fixes.sampling.T
        gaps = np.minimum(fixes.step_ticks(), silences) > (limits if limit is None else limit)
    else:
        gaps = _long_steps(fixes, _core.LEAST_MAX_GAP if limit is None else limit)
    if not gaps.any():
        return np.asarray(gaps)
    rows, ticks = np.flatnonzero(gaps), fixes.exact_ticks()
    steps = ticks[rows] - ticks[rows - 1]
    if fixes.sampling is None and limit is None:
        gaps[rows] = steps > _core.default_max_gaps(fixes.to_log())[fixes.owners_of(rows)]
    share = steps[gaps[rows]].sum(dtype=float) / fixes.spans().sum(dtype=float)
    if share > 0.25 and not quiet:
        warn(
            f"gaps between fixes are {share:.0%} of the time, and a trajectory has no "
            'position in a gap: to bridge them, give a longer max_gap=, such as "6h" or "inf"'
        )
    return np.asarray(gaps)


def sampling_of(fixes: Fixes) -> Floats:
    """`Fixes.sampling`, which for a log that was never thinned follows from its times."""
    if fixes.sampling is not None:
        return fixes.sampling
    limits = fixes.per_fix(_core.default_max_gaps(fixes.to_log()))
    return np.column_stack([fixes.step_ticks(), limits])


def thin(fixes: Fixes, kept: NDArray[np.bool_]) -> Fixes:
    """The fixes where `kept`, which stand for the rest: no gap opens, and none closes."""
    if fixes.times is None or kept.all():
        return fixes.keep(kept)
    sampling, rows = sampling_of(fixes), np.flatnonzero(kept)
    merged = sampling.take(rows, axis=0)
    merged[:, 0] = np.maximum.reduceat(sampling[: rows[-1] + 1, 0], np.r_[0, rows[:-1] + 1])
    return replace(fixes.keep(kept), sampling=merged)


def inherit(pieces: Fixes, whole: Fixes, rows: NDArray[Any]) -> Fixes:
    """Pieces of `whole` at `rows`, with just its gaps, although their median steps differ."""
    if whole.sampling is None and (
        whole.times is None or not _long_steps(pieces, _core.LEAST_MAX_GAP).any()
    ):
        return pieces
    return replace(pieces, sampling=sampling_of(whole).take(rows, axis=0))


def with_max_gap(fixes: Fixes, ticks: float) -> Fixes:
    """The same fixes, whose gaps by default are the steps longer than `ticks`."""
    sampling = np.empty((fixes.offsets[-1], 2))
    sampling[:, 0], sampling[:, 1] = fixes.step_ticks(), ticks
    return replace(fixes, sampling=sampling)


def _long_steps(fixes: Fixes, ticks: float) -> NDArray[np.bool_]:
    return _core.long_steps((fixes.offsets, None, fixes.exact_ticks()), ticks)
