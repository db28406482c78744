"""Users' boxes and polygons, as edges."""

from typing import Any

import numpy as np

from waykin.geometry import LARGEST_COORDINATE, Floats, on_globe


def edges_of(zone: Any, lonlat: bool) -> Floats:
    """Rows of x, y, x, y. On the globe they repeat every 360 degrees, as the core expects."""
    edges = polygon_edges(zone, lonlat) if hasattr(zone, "geom_type") else _box_edges(zone, lonlat)
    if not lonlat or not len(edges):
        return edges
    west, east = edges[:, 0].min(), edges[:, 0].max()
    shifts = [
        shift for shift in range(-720, 721, 360) if east + shift >= -360 and west + shift <= 540
    ]
    return np.concatenate([edges + np.array([shift, 0, shift, 0]) for shift in shifts])


def _box_edges(zone: Any, lonlat: bool) -> Floats:
    box = np.asarray(zone, None if isinstance(zone, np.ndarray) else object)
    if box.shape != (4,) or not all(isinstance(side, int | float | np.number) for side in box):
        raise TypeError(
            "the zone must be a box (xmin, ymin, xmax, ymax) or a Shapely polygon, not "
            f"{zone!r:.60}: a span of time is given as start= and end="
        )
    box = box.astype(np.float64).clip(-LARGEST_COORDINATE, LARGEST_COORDINATE)
    left, bottom, right, top = box
    if lonlat:
        _check_on_globe(box.reshape(2, 2))
        right = (
            min(right, left + 360) if left <= right else right + 360 * np.ceil((left - right) / 360)
        )
    if not (left < right and bottom < top):
        raise ValueError(
            f"the box {tuple(box.tolist())} is inverted or flat: give (xmin, ymin, xmax, ymax)"
        )
    corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
    return np.hstack([corners, np.roll(corners, -1, axis=0)])


def polygon_edges(zone: Any, lonlat: bool) -> Floats:
    """Rows of x, y, x, y along the rings of a checked polygon."""
    import shapely

    if not isinstance(zone, shapely.Polygon | shapely.MultiPolygon):
        raise TypeError(
            f"the zone must be a polygon or a multipolygon, not a {type(zone).__name__}: "
            "union_all() joins a frame's shapes, and buffer() gives a point or a line an area"
        )
    if not zone.is_valid:
        raise ValueError(
            f"the zone is not a valid polygon ({shapely.is_valid_reason(zone)}): mend it with "
            'shapely.make_valid(zone, method="structure")'
        )
    rings = shapely.get_rings(shapely.get_parts(zone))
    corners, ring = shapely.get_coordinates(rings, return_index=True)
    if lonlat and len(corners):
        _check_on_globe(corners)
        if np.ptp(corners[:, 0]) > 360:
            raise ValueError("the zone spans more than 360 degrees of longitude: trim it")
    return np.asarray(np.hstack([corners[:-1], corners[1:]])[ring[:-1] == ring[1:]])


def _check_on_globe(corners: Floats) -> None:
    if not (usable := on_globe(corners)).all():
        raise ValueError(
            f"the zone's corner {tuple(corners[usable.argmin()].tolist())} is off the globe: give "
            "degrees, with longitude in [-180, 360] first and then latitude in [-90, 90]"
        )
