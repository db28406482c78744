"""The three normals of a calibrated forecast, from the quantiles of past errors."""

import numpy as np
from scipy.optimize import brentq, least_squares

from waykin.forecast.maths.laws import NormalMixture
from waykin.forecast.maths.numerics import Floats, ratio

SHAPE_LEVELS = np.array([0.1, 0.25, 0.4, 0.55, 0.7, 0.8, 0.9, 0.95, 0.98])
"""The quantiles of past errors that the mixture's shape is fitted to."""


def mixture_scales(shape: Floats, radius: float, level: float) -> Floats:
    """Factors whose mixture holds `level` within `radius`, and has about these `SHAPE_LEVELS`.

    `shape` and `radius` are lengths of errors, in the model's own standard deviations.
    """
    # In units that would make a single normal's factor about 1.
    relative = ratio(2.5 * shape, shape[-2:].mean(keepdims=True))
    noise = np.sqrt(SHAPE_LEVELS * (1 - SHAPE_LEVELS))

    def outside(radii: Floats | float, scales: Floats) -> Floats:
        chance: Floats = np.exp(-0.5 * np.divide.outer(radii, scales) ** 2) @ NormalMixture.WEIGHTS
        return chance

    def misfit(logs: Floats) -> Floats:
        return ratio(outside(relative, np.exp(logs)) - (1 - SHAPE_LEVELS), noise)

    def slopes(logs: Floats) -> Floats:
        squares = np.divide.outer(relative, np.exp(logs)) ** 2
        return ratio(np.exp(-0.5 * squares) * squares * NormalMixture.WEIGHTS, noise[:, None])

    scales = np.exp(np.sort(least_squares(misfit, [-0.7, -0.2, 0.3], slopes, bounds=(-5, 2)).x))
    holds = brentq(lambda r: float(outside(r, scales)) - (1 - level), 0, 40 * scales[-1])
    fitted: Floats = scales * radius / holds
    return fitted
