"""What `fit` learns about a fleet at each horizon, from forecasts made in its past."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from waykin.forecast.maths import ground
from waykin.forecast.maths.numerics import Floats

WEIGHTS = np.array([0.4, 0.45, 0.15])
"""Of the narrow, the middling and the wide normal."""


def at_horizon(elapsed: Floats | float, horizons: Floats, table: Floats) -> Floats:
    """The positive rows of a table, interpolated on logarithmic scales and held beyond its ends."""
    logs = np.log(np.maximum(elapsed, horizons[0]))
    return np.exp([np.interp(logs, np.log(horizons), row) for row in np.log(table)])


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """Factors on a model's spread, with which its regions held `level` of past positions.

    Real errors are mostly small and now and then huge, so a calibrated normal becomes a mixture of
    three: narrow, middling and wide.

    Attributes
    ----------
    level : float
    horizons : ndarray
        Seconds since the report. Beyond the last, the factors stay as they are, untested.
    scales : ndarray
        A row for each of the three normals, and a column per horizon.
    samples : tuple of int
        How many past fixes each horizon's factors rest on.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.forecast.fit(wk.datasets.commuters(300), now="2024-03-07 08:00+01:00").calibration.level
    0.9
    """

    level: float
    horizons: Floats
    scales: Floats
    samples: tuple[int, ...]

    def __repr__(self) -> str:
        span = f"{self.horizons[0]:,g} to {self.horizons[-1]:,g} s ahead"
        return f"<Calibration: level {self.level:g}, {span}, up to {max(self.samples):,} fixes>"

    def scale(self, elapsed: Floats | float) -> Floats:
        """The three factors, interpolated between the horizons.

        Parameters
        ----------
        elapsed : float or array
            Seconds since the report.

        Returns
        -------
        ndarray

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Calibration(0.9, [60, 600], [[1, 1], [1, 1], [1, 9]], (99, 99)).scale(5)
        array([1., 1., 1.])
        """
        return at_horizon(elapsed, self.horizons, self.scales)


@dataclass(frozen=True, eq=False, repr=False)
class Homing:
    """Momentum's drift to the fleet's middle, without which a city's taxis would diffuse out."""

    home: Floats
    horizons: Floats
    shares: Floats
    """The share of its way home by which an object's forecast is moved at each horizon."""

    def __repr__(self) -> str:
        way = f"{self.shares[-1]:.0%} of the way to ({self.home[0]:g}, {self.home[1]:g})"
        return f"<Homing: {way} in {self.horizons[-1]:,g} s>"

    def shift(self, position: Floats, elapsed: Floats, lonlat: bool) -> Floats:
        """That move, at so many seconds since the report."""
        share: Floats = np.interp(elapsed, np.append(0, self.horizons), np.append(0, self.shares))
        return share * ground.offset_to(position, self.home[:, None], lonlat)


class Dependence:
    """Named in the models that 0.2.0 pickled. Nothing reads it."""
