"""Forecasts: where each object will be, how many will be in a zone, and what privacy costs.

>>> from waykin import forecast as fc
>>> fleet = fc.Gaussian([[0, 0], [500, 0]], velocity_mean=[5, 0], velocity_var=40, step=15)
>>> fleet.probability((0, -500, 800, 500), at="1min").round(2)
array([0.93, 0.5 ])
"""

from waykin.forecast.bounded import Disc, Heading
from waykin.forecast.calibration import Calibration
from waykin.forecast.counts import Count, poisson_binomial
from waykin.forecast.fitting.compare import compare
from waykin.forecast.fitting.fit import fit
from waykin.forecast.gaussian import Gaussian, Linear, Momentum
from waykin.forecast.model import Model
from waykin.forecast.regions import Region

__all__ = [
    "Calibration",
    "Count",
    "Disc",
    "Gaussian",
    "Heading",
    "Linear",
    "Model",
    "Momentum",
    "Region",
    "compare",
    "fit",
    "poisson_binomial",
]
