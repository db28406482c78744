"""The chance that a track goes on, from how long those of its analogues lasted."""

import numpy as np

from waykin.forecast.maths.numerics import Floats, ratio

_FLEET_WEIGHT = 0.25  # In analogues: how far the fleet's rate of ending tempers theirs.


def survival(columns: dict[str, Floats], elapsed: Floats, end_rate: float, step: float) -> Floats:
    """To `elapsed` seconds after each report, for a fleet that reports every `step` seconds."""
    order = np.argsort(columns["analogue_life"], axis=0, kind="stable")
    life, weight, goes_on = (
        np.take_along_axis(columns[f"analogue_{name}"], order, 0).astype(np.float64)
        for name in ("life", "weight", "goes_on")
    )

    def fleet(until: Floats) -> Floats:
        return _FLEET_WEIGHT * np.exp(-np.minimum(end_rate * until, 300))

    # Kaplan and Meier's estimate, with the fleet's rate of ending as a prior: an analogue that
    # is still under way hands its weight on to those that were seen for longer.
    longer = np.cumsum(weight[::-1], axis=0)[::-1] - weight
    gain = 1 + goes_on * weight / (longer + fleet(life))

    def lasting(until: Floats) -> Floats:
        left: Floats = (weight * (life >= until)).sum(axis=0) + fleet(until)
        left *= np.where(life < until, gain, 1).prod(axis=0)
        return left

    # By Bayes's rule: an object is silent because its next fix is late, or because it ended.
    late, stepped = columns["silence_chance"], lasting(np.minimum(columns["age"], step))
    ended = np.maximum(lasting(0 * elapsed) - stepped, 0)
    going_on = ratio(late * stepped, late * stepped + ended)
    return (going_on * lasting(elapsed) / lasting(columns["age"])).clip(0, 1)
