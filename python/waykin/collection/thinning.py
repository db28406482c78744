"""The steps that keep some fixes of each trajectory and drop the rest."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin.collection.arguments import as_amount, length_unit, need_points, need_speeds
from waykin.collection.fixes import Fixes
from waykin.collection.gaps import find_gaps, thin


def simplify(fixes: Fixes, tolerance: object, max_gap: object) -> Fixes:
    """The fixes needed to stay within `tolerance` of every fix, and the ends of every gap."""
    need_points(fixes, "simplify")
    limit = as_amount(tolerance, "tolerance", length_unit(fixes), zero=True)
    starts = fixes.is_first() | find_gaps(fixes, quiet=True)
    if max_gap is not None:
        starts |= find_gaps(fixes, max_gap, quiet=True)
    unbroken = replace(fixes, offsets=np.append(np.flatnonzero(starts), len(starts)))
    return thin(fixes, _choose(unbroken, _core.Curves.simplify, limit))


def drop_jumps(fixes: Fixes, max_speed: object) -> tuple[Fixes, Counter[str]]:
    """The fixes that are no jumps, and how many of the others went for each reason."""
    need_speeds(fixes, "drop_jumps")
    speed = as_amount(max_speed, "max_speed", f"{length_unit(fixes)} per second")
    kept = _choose(fixes, _core.Curves.drop_jumps, speed / 1e6)
    moments = np.cumsum(fixes.is_first() | (fixes.step_ticks() > 0))
    has_twin = np.isin(moments[~kept], moments[kept], kind="table")
    reasons = {"too fast": int((~has_twin).sum()), "same time": int(has_twin.sum())}
    return fixes.keep(kept), Counter(reasons)


def _choose(
    fixes: Fixes,
    choose: Callable[[_core.Curves, _core.Geometry, float], NDArray[np.bool_]],
    limit: float,
) -> NDArray[np.bool_]:
    def kept(batch: Fixes) -> NDArray[np.bool_]:
        ticks = None if batch.times is None else batch.elapsed_ticks()
        return choose(batch.to_curves(ticks), batch.geometry, limit)

    return np.concatenate([kept(batch) for batch in fixes.batches()])
