"""The steps that keep some fixes of each trajectory and drop the rest."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin.collection.arguments import as_amount, length_unit, need_points, need_times
from waykin.collection.fixes import Clock, Fixes


def simplify(fixes: Fixes, tolerance: object) -> Fixes:
    """The fixes needed to stay within `tolerance` of every fix."""
    need_points(fixes, "simplify")
    limit = as_amount(tolerance, "tolerance", length_unit(fixes), zero=True)
    return _thin(fixes, _core.Curves.simplify, limit)


def drop_jumps(fixes: Fixes, max_speed: object) -> Fixes:
    """The longest subsequence of each trajectory that never exceeds `max_speed`."""
    need_points(fixes, "drop_jumps")
    need_times(fixes, "drop_jumps")
    if fixes.clock is Clock.UNIT:
        raise ValueError('after retime("unit") there are no speeds: call drop_jumps before it')
    speed = as_amount(max_speed, "max_speed", f"{length_unit(fixes)} per second")
    return _thin(fixes, _core.Curves.drop_jumps, speed / 1e6)


def _thin(
    fixes: Fixes,
    choose: Callable[[_core.Curves, _core.Geometry, float], NDArray[np.bool_]],
    limit: float,
) -> Fixes:
    def kept(batch: Fixes) -> NDArray[np.bool_]:
        ticks = None if batch.times is None else batch.elapsed_ticks()
        return choose(batch.to_curves(ticks), batch.geometry, limit)

    return fixes.keep(np.concatenate([kept(batch) for batch in fixes.batches()]))
