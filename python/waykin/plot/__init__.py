"""Pictures, on matplotlib. They need the ``plot`` extra.

Each function draws on ``ax=``, or on a new figure, and returns the axes.
"""

from typing import TYPE_CHECKING

from waykin._extras import require

if not TYPE_CHECKING:
    require("matplotlib", "plot")

from waykin.plot.diagram import free_space
from waykin.plot.forecasts import comparison, count, forecast
from waykin.plot.maps import match, trajectories
from waykin.plot.matrices import matrix

__all__ = ["comparison", "count", "forecast", "free_space", "match", "matrix", "trajectories"]
