"""Compare, group and forecast time-stamped trajectories.

A collection of `Trajectories` and a `Measure` go into a verb, such as `pdist` or `knn`.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from waykin._core import VERSION as __version__
from waykin._core import simd_level
from waykin._memory import TooLargeError
from waykin.collection.concat import concat
from waykin.collection.reading import read
from waykin.collection.stops import Stops
from waykin.collection.trajectories import Trajectories, Trajectory
from waykin.gather.result import Gathering
from waykin.gather.solve import k_gather
from waykin.measures import (
    DTW,
    EDR,
    ERP,
    LCSS,
    SSPD,
    DiscreteFrechet,
    Edit,
    Frechet,
    Hausdorff,
    Jaccard,
    Measure,
    MetricEdit,
)
from waykin.privacy.anonymizing import anonymize
from waykin.privacy.cloaking import cloak
from waykin.privacy.release import Release
from waykin.store.stored_matrix import StoredMatrix, open_matrix
from waykin.store.writing import pdist_to_zarr
from waykin.together import Convoys, Encounters, Passes, convoys, encounters, find
from waykin.verbs.matrix import cdist, matrix_frame, pdist
from waykin.verbs.pair import EditStep, Match, distance, match
from waykin.verbs.results import Neighbors, Pairs
from waykin.verbs.routes import Routes, routes
from waykin.verbs.search import Index, knn, within

__all__ = [
    "DTW",
    "EDR",
    "ERP",
    "LCSS",
    "SSPD",
    "Convoys",
    "DiscreteFrechet",
    "Edit",
    "EditStep",
    "Encounters",
    "Frechet",
    "Gathering",
    "Hausdorff",
    "Index",
    "Jaccard",
    "Match",
    "Measure",
    "MetricEdit",
    "Neighbors",
    "Pairs",
    "Passes",
    "Release",
    "Routes",
    "Stops",
    "StoredMatrix",
    "TooLargeError",
    "Trajectories",
    "Trajectory",
    "__version__",
    "anonymize",
    "cdist",
    "cloak",
    "concat",
    "convoys",
    "distance",
    "encounters",
    "find",
    "k_gather",
    "knn",
    "match",
    "matrix_frame",
    "open_matrix",
    "pdist",
    "pdist_to_zarr",
    "read",
    "routes",
    "simd_level",
    "within",
]

if TYPE_CHECKING:
    from waykin import datasets as datasets
    from waykin import forecast as forecast
    from waykin import plot as plot
else:

    def __getattr__(name: str) -> ModuleType:
        """Import on first use the modules that need more than NumPy."""
        if name in ("datasets", "estimators", "forecast", "plot"):
            return importlib.import_module(f"waykin.{name}")
        raise AttributeError(f"module 'waykin' has no attribute {name!r}")
