"""The measures: small immutable values that say how trajectories are compared."""

from waykin.measures.base import Measure
from waykin.measures.metric_edit import MetricEdit
from waykin.measures.places import Edit, Jaccard
from waykin.measures.shapes import EDR, ERP, LCSS, SSPD, Hausdorff
from waykin.measures.windowed import DTW, DiscreteFrechet, Frechet

__all__ = [
    "DTW",
    "EDR",
    "ERP",
    "LCSS",
    "SSPD",
    "DiscreteFrechet",
    "Edit",
    "Frechet",
    "Hausdorff",
    "Jaccard",
    "Measure",
    "MetricEdit",
]
