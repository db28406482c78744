"""Checks that the preparing steps share."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection.fixes import Clock, Fixes, to_ticks
from waykin.durations import is_plain_number, to_seconds


def need_points(fixes: Fixes, step: str) -> NDArray[np.float64]:
    """The positions, or an error saying that `step` needs them."""
    if fixes.points is None:
        raise ValueError(
            f"{step} needs positions, and these trajectories have only places: "
            "give coords= to from_places, or name the lon= and lat= or x= and y= columns"
        )
    return fixes.points


def need_times(fixes: Fixes, step: str) -> NDArray[Any]:
    """The times, or an error saying that `step` needs them."""
    if fixes.times is None:
        raise ValueError(
            f"{step} needs times, and these trajectories have none: "
            "give times= with the arrays, or name the time= column"
        )
    return fixes.times


def need_speeds(fixes: Fixes, step: str) -> None:
    """An error unless there are positions, and times that count seconds."""
    need_points(fixes, step)
    need_times(fixes, step)
    if fixes.clock is Clock.UNIT:
        raise ValueError(f'after retime("unit") there are no speeds: call {step} before it')


def as_amount(value: Any, name: str, unit: str, *, zero: bool = False) -> float:
    """A finite number above zero, or from zero up with `zero`."""
    if not is_plain_number(value):
        raise TypeError(f"{name} must be a number of {unit}, not {value!r}")
    amount = float(value)
    if not math.isfinite(amount) or amount < 0 or (amount == 0 and not zero):
        least = "zero or more" if zero else "above zero"
        raise ValueError(f"{name} must be a finite number of {unit}, {least}, not {value!r}")
    return amount


def length_unit(fixes: Fixes) -> str:
    """What distances are measured in, for a message."""
    return "metres" if fixes.lonlat else "coordinate units"


def duration_ticks(value: object, name: str, fixes: Fixes) -> float:
    """A duration in the ticks of `fixes`."""
    seconds = to_seconds(value, name)
    if fixes.clock is Clock.UNIT and not is_plain_number(value):
        raise ValueError(
            f'after retime("unit") times are fractions of each trip, so {name} must be a '
            f"plain number such as 0.1, not {value!r}"
        )
    return float(to_ticks(np.array(seconds))) if seconds < 1e300 else math.inf


def period_ticks(value: object, name: str, fixes: Fixes) -> float:
    """A duration that repeats, so is neither zero nor endless."""
    ticks = duration_ticks(value, name, fixes)
    if not 1 <= ticks < math.inf:
        raise ValueError(f"{name} must be finite and at least a microsecond, not {value!r}")
    return ticks
