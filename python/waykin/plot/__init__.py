"""Pictures. They need the ``plot`` extra.

`explore` gives an interactive map. Each other function draws on ``ax=``, or on a new figure, and
returns the axes.
"""

from typing import TYPE_CHECKING

from waykin._extras import require

if not TYPE_CHECKING:
    require("matplotlib", "plot")

from waykin.plot.diagram import free_space
from waykin.plot.exploring import explore
from waykin.plot.forecasts import comparison, count, counts, forecast
from waykin.plot.maps import match, result, trajectories
from waykin.plot.matrices import matrix
from waykin.plot.release import release
from waykin.plot.web_map import WebMap

__all__ = [
    "WebMap",
    "comparison",
    "count",
    "counts",
    "explore",
    "forecast",
    "free_space",
    "match",
    "matrix",
    "release",
    "result",
    "trajectories",
]
