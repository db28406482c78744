"""What `fit` learns about a fleet to make its forecasts' stated confidence true."""

from dataclasses import dataclass

import numpy as np

from waykin.forecast.maths import ground
from waykin.forecast.maths.numerics import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Calibration:
    """Factors on a model's spread, with which its regions held `level` of past positions.

    Real errors are mostly small and now and then huge, so a calibrated forecast is a mixture of
    three normals: narrow, middling and wide. Between `horizons`, in seconds since the report,
    their factors are interpolated; outside them they are those of the nearest.

    >>> import waykin as wk
    >>> fleet = wk.forecast.fit(wk.datasets.commuters(300), now="2024-03-07 08:00+01:00")
    >>> fleet.calibration.level, fleet.calibration.scale(60).shape
    (0.9, (3,))
    """

    level: float
    horizons: Floats
    scales: Floats
    """A row for each of the three normals, and a column per horizon."""
    samples: tuple[int, ...]
    """How many past fixes each horizon's factors rest on."""

    def __repr__(self) -> str:
        basis = f"from up to {max(self.samples):,} past fixes"
        return f"<Calibration: level {self.level:g}, {_span(self.horizons)}, {basis}>"

    def scale(self, elapsed: Floats | float) -> Floats:
        """The three factors at so many seconds since the report."""
        logs, known = np.log(np.maximum(elapsed, self.horizons[0])), np.log(self.horizons)
        return np.exp([np.interp(logs, known, row) for row in np.log(self.scales)])


@dataclass(frozen=True, eq=False, repr=False)
class Homing:
    """A fleet's drift back to its middle, without which a city's taxis would diffuse out of it."""

    home: Floats
    """In the data's own coordinates."""
    horizons: Floats
    shares: Floats
    """The share of its way home by which an object's forecast is moved at each horizon."""

    def __repr__(self) -> str:
        x, y = self.home
        way = f"{self.shares[-1]:.0%} of the way to ({x:g}, {y:g})"
        return f"<Homing: {way} in {self.horizons[-1]:,g} s>"

    def shift(self, position: Floats, elapsed: Floats, lonlat: bool) -> Floats:
        """That move, at so many seconds since the report."""
        share: Floats = np.interp(elapsed, np.append(0, self.horizons), np.append(0, self.shares))
        return share * ground.offset_to(position, self.home[:, None], lonlat)


@dataclass(frozen=True, eq=False, repr=False)
class Dependence:
    """How far objects' errors go together, as they do on shared roads or in a shared current.

    A count takes each object to be inside when a normal variable of its own is low enough, and
    any two of these variables to have one correlation. That leaves each object's chance as it is.

    >>> import waykin as wk
    >>> fleet = wk.forecast.fit(wk.datasets.commuters(300), now="2024-03-07 08:00+01:00")
    >>> 0 <= fleet.dependence.correlation(ahead=300, side=2000) < 1
    True
    """

    horizons: Floats
    sides: Floats
    """Of square boxes. Roads matter most to small ones, and a drift of the whole fleet to large."""
    correlations: Floats
    """A row per horizon and a column per side, interpolated between them and held beyond."""

    def __repr__(self) -> str:
        least, most = self.correlations.min(), self.correlations.max()
        return f"<Dependence: correlations {least:.2g} to {most:.2g}, {_span(self.horizons)}>"

    def correlation(self, ahead: float, side: float) -> float:
        """For a count so many seconds after `now`, in a box whose shorter side is `side`."""

        def between(x: float, known: Floats, values: Floats) -> float:
            return float(np.interp(np.log(max(x, known[0])), np.log(known), values))

        by_side = [between(ahead, self.horizons, column) for column in self.correlations.T]
        return between(side, self.sides, np.array(by_side))


def _span(horizons: Floats) -> str:
    return f"{horizons[0]:,g} to {horizons[-1]:,g} s ahead"
