"""Slow, plain versions of every measure, written from the definitions alone.

Curves are sequences of points, ``s`` and ``t`` are their times, and nothing here imports waykin.
"""

from .alignments import edit, edr, erp, jaccard, lcss
from .continuous import frechet, frechet_on_sphere
from .couplings import discrete_frechet, dtw
from .metric_edit import (
    metric_edit_any,
    metric_edit_any_brute_force,
    metric_edit_insert_first,
    metric_edit_insert_first_brute_force,
)
from .polylines import hausdorff, sspd
from .sphere import EARTH_RADIUS, haversine
from .windows import allowed_pair, on_nearest_day, valid_cell

__all__ = [
    "EARTH_RADIUS",
    "allowed_pair",
    "discrete_frechet",
    "dtw",
    "edit",
    "edr",
    "erp",
    "frechet",
    "frechet_on_sphere",
    "hausdorff",
    "haversine",
    "jaccard",
    "lcss",
    "metric_edit_any",
    "metric_edit_any_brute_force",
    "metric_edit_insert_first",
    "metric_edit_insert_first_brute_force",
    "on_nearest_day",
    "sspd",
    "valid_cell",
]
