"""Making a normal forecast's stated confidence true."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq, least_squares

from waykin.forecast.maths import ground
from waykin.forecast.maths.laws import NormalMixture
from waykin.forecast.maths.numerics import Floats, ratio

SHAPE_LEVELS = np.array([0.1, 0.25, 0.4, 0.55, 0.7, 0.8, 0.9, 0.95, 0.98])
"""The quantiles of past errors that the mixture's shape is fitted to."""


@dataclass(frozen=True, eq=False)
class Calibration:
    """Factors on a model's spread, with which its regions held `level` of past positions.

    Real errors are mostly small and now and then huge, so a calibrated forecast is a mixture of
    three normals: narrow, middling and wide. Between `horizons`, in seconds since the report,
    their factors are interpolated; outside them they are those of the nearest.
    """

    level: float
    horizons: Floats
    scales: Floats
    """A row for each of the three normals, and a column per horizon."""
    samples: tuple[int, ...]
    """How many past fixes each horizon's factors rest on."""

    def scale(self, elapsed: Floats) -> Floats:
        """The three factors at so many seconds since the report."""
        logs, known = np.log(np.maximum(elapsed, self.horizons[0])), np.log(self.horizons)
        return np.exp([np.interp(logs, known, row) for row in np.log(self.scales)])


@dataclass(frozen=True, eq=False)
class Homing:
    """A fleet's drift back to its middle, without which a city's taxis would diffuse out of it."""

    home: Floats
    """In the data's own coordinates."""
    horizons: Floats
    shares: Floats
    """The share of its way home by which an object's forecast is moved at each horizon."""

    def shift(self, position: Floats, elapsed: Floats, lonlat: bool) -> Floats:
        """That move, at so many seconds since the report."""
        share: Floats = np.interp(elapsed, np.append(0, self.horizons), np.append(0, self.shares))
        return share * ground.offset_to(position, self.home[:, None], lonlat)


@dataclass(frozen=True, eq=False)
class Dependence:
    """How far objects' errors go together, as they do on shared roads or in a shared current.

    A count takes each object to be inside when a normal variable of its own is low enough, and
    any two of these variables to have one correlation. That leaves each object's chance as it is.
    """

    horizons: Floats
    sides: Floats
    """Of square boxes. Roads matter most to small ones, and a drift of the whole fleet to large."""
    correlations: Floats
    """A row per horizon and a column per side, interpolated between them and held beyond."""

    def correlation(self, ahead: float, side: float) -> float:
        """For a count so many seconds after `now`, in a box whose shorter side is `side`."""

        def between(x: float, known: Floats, values: Floats) -> float:
            return float(np.interp(np.log(max(x, known[0])), np.log(known), values))

        by_side = [between(ahead, self.horizons, column) for column in self.correlations.T]
        return between(side, self.sides, np.array(by_side))


def mixture_scales(shape: Floats, radius: float, level: float) -> Floats:
    """Factors whose mixture holds `level` within `radius`, and has about these `SHAPE_LEVELS`.

    `shape` and `radius` are lengths of errors, in the model's own standard deviations.
    """
    # In units that would make a single normal's factor about 1.
    relative = ratio(2.5 * shape, shape[-2:].mean(keepdims=True))

    def outside(radii: Floats | float, scales: Floats) -> Floats:
        chance: Floats = np.exp(-0.5 * np.divide.outer(radii, scales) ** 2) @ NormalMixture.WEIGHTS
        return chance

    def misfit(logs: Floats) -> Floats:
        miss = outside(relative, np.exp(logs)) - (1 - SHAPE_LEVELS)
        return ratio(miss, np.sqrt(SHAPE_LEVELS * (1 - SHAPE_LEVELS)))

    scales = np.exp(np.sort(least_squares(misfit, [-0.7, -0.2, 0.3], bounds=(-5, 2)).x))
    holds = brentq(lambda r: float(outside(r, scales)) - (1 - level), 0, 40 * scales[-1])
    fitted: Floats = scales * radius / holds
    return fitted
