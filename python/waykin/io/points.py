"""The coordinates in a data frame that was given in place of an array."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.io.options import Options


def frame_points(source: Any) -> tuple[NDArray[np.float64], bool] | None:
    """A frame's coordinates by its columns' names, and whether they are longitude and latitude.

    None for anything that has no named columns.
    """
    from waykin.io.roles.choosing import _position

    if not hasattr(type(source), "columns") or type(source).__module__.startswith("waykin"):
        return None
    names = list(getattr(source, "column_names", source.columns))
    if names == list(range(len(names))):
        return None
    position, lonlat = _position(names, Options())
    if not position:
        raise ValueError(
            f"found no positions among the columns {names}: call them lon and lat, or x and y"
        )
    return np.column_stack([np.asarray(source[name], np.float64) for name in position]), lonlat
