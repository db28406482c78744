"""Snapping positions to a grid that depends on nothing but the size of its cells."""

from dataclasses import replace

import numpy as np

from waykin import _core
from waykin.collection.arguments import as_amount, length_unit, need_points
from waykin.collection.fixes import Fixes
from waykin.collection.gaps import thin


def to_cells(fixes: Fixes, size: object, repeats: bool) -> Fixes:
    """Each fix at the centre of its cell, with the cell as its place."""
    points = np.ascontiguousarray(need_points(fixes, "to_cells"))
    side, axes = as_amount(size, "size", length_unit(fixes)), points.shape[1]
    places, indices, centres = _core.tile(points, fixes.geometry, side)
    # The size is part of the label, so that cells of different grids never match.
    template = repr(side).removesuffix(".0") + ":{}" * axes
    labels = [template.format(*cell) for cell in indices.reshape(-1, axes).tolist()]
    snapped = replace(
        fixes,
        points=centres.reshape(-1, axes).take(places, axis=0),
        places=places,
        place_labels=np.array(labels, dtype=object),
    )
    return snapped if repeats else thin(snapped, fixes.is_first() | (places != np.roll(places, 1)))
