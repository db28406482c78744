"""Boxes and polygons in the data's own coordinates, and what a forecast asks of them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import shapely
from numpy.typing import ArrayLike

from waykin._extras import require
from waykin.collection.regions import polygon_edges
from waykin.forecast import checks
from waykin.forecast.maths import boxes, ground
from waykin.forecast.maths.laws import Law
from waykin.forecast.maths.numerics import Floats, Mask, Rows, batches
from waykin.geometry import LARGEST_COORDINATE, on_globe

ZoneLike: TypeAlias = "ArrayLike | shapely.Polygon | shapely.MultiPolygon"

_EDGES_AT_ONCE = 8192


@dataclass(frozen=True)
class Zone:
    """A closed box, which a `Polygon` narrows. On the globe, `upper` is east of `lower`."""

    lower: Floats
    upper: Floats
    lonlat: bool
    turns: int = 0
    """On the globe: 0 for the zone's image nearest to an object, 1 for the next nearest."""

    @property
    def edges(self) -> int:
        """How many boxes' worth of work a chance is."""
        return 1

    @property
    def longitudes(self) -> float:
        """How many degrees it spans, if on the globe."""
        return float(self.upper[0, 0] - self.lower[0, 0]) * self.lonlat

    def images(self) -> list[Zone]:
        """The disjoint images of this zone that an object may be near."""
        is_band = self.longitudes >= 360 and self.edges == 1
        return [self, replace(self, turns=1)] if self.longitudes > 180 and not is_band else [self]

    def seen_from(self, center: Floats) -> tuple[Floats, Floats]:
        """The corners as offsets from `center`, at the scale of the map there."""
        facing, scale = self._facing(center), ground.scale_at(center, self.lonlat)
        lower, upper = (self.lower - facing) * scale, (self.upper - facing) * scale
        # Neither a pole nor the seam of a box that goes all the way round is a wall.
        if self.longitudes >= 360:
            lower[0], upper[0] = -LARGEST_COORDINATE, LARGEST_COORDINATE
        if self.lonlat and self.lower[1, 0] == -90:
            lower[1] = -LARGEST_COORDINATE
        if self.lonlat and self.upper[1, 0] == 90:
            upper[1] = LARGEST_COORDINATE
        return lower, upper

    def _facing(self, center: Floats) -> Floats:
        """`center`, moved by whole turns of the globe to face this image."""
        if not self.lonlat:
            return center
        apart = ((self.lower[0] + self.upper[0]) / 2 - center[0]) / 360
        turns = np.rint(apart) + self.turns * np.where(apart > np.rint(apart), 1, -1)
        return np.stack([center[0] + 360 * turns, center[1]])

    def chance(self, law: Law, center: Floats, *, tails: bool = False) -> Floats:
        """That each object is inside, given its law and where on the map that is centred."""
        return law.in_box(*self.seen_from(center), tails=tails)

    def holds(self, points: Floats) -> Mask:
        """Which of these points, all within the corners, are inside."""
        return np.ones(points.shape[1], bool)

    def holds_way(self, first: Floats, last: Floats, extent: Floats) -> Mask:
        """Whether all within `extent` of the box between two places is surely inside."""
        here, there = self.seen_from(first), self.seen_from(last)
        return boxes.holds(*here, extent) & boxes.holds(*there, extent)

    def keeps(self, center: Floats, offsets: Floats, margin: Floats) -> Mask:
        """Which paths, as `offsets` from a centre at each time, stay `margin` inside."""
        lower, upper = self.seen_from(center)
        inward = np.outer(margin, np.arange(center.shape[1]) > 0)
        inside = (offsets >= (lower + inward)[..., None]) & (offsets <= (upper - inward)[..., None])
        return np.asarray(inside.all(axis=(0, 1)), bool)


@dataclass(frozen=True)
class Polygon(Zone):
    """A Shapely polygon or multipolygon, with straight edges in the data's coordinates."""

    shape: Any = None
    ends: Any = None
    """Of shape (2 ends, 2 axes, edges, 1), with the inside on the left."""

    @property
    def edges(self) -> int:
        return int(self.ends.shape[2])

    def chance(self, law: Law, center: Floats, *, tails: bool = False) -> Floats:
        extent, facing = law.extent(), self._facing(center)
        chance = self.holds_way(center, center, extent).astype(np.float64)
        is_near = ~boxes.misses(*self.seen_from(center), extent)
        unsure = np.flatnonzero((chance == 0) & is_near & extent[:2].any(axis=0))
        for batch in batches(len(unsure), max(_EDGES_AT_ONCE // self.edges, 1)):
            rows = unsure[batch]
            scale = ground.scale_at(center[:2, None, rows], self.lonlat)
            chance[rows] = law.take(rows).in_polygon(*(self.ends - facing[:2, None, rows]) * scale)
        return chance

    def holds(self, points: Floats) -> Mask:
        return np.asarray(shapely.intersects_xy(self.shape, points[0], points[1]), bool)

    def holds_way(self, first: Floats, last: Floats, extent: Floats) -> Mask:
        sure = super().holds_way(first, last, extent)
        first, last = self._facing(first[:2, sure]), self._facing(last[:2, sure])
        reach = extent[:2, sure] / ground.scale_at(first, self.lonlat)
        corners = np.stack([np.minimum(first, last) - reach, np.maximum(first, last) + reach])
        hulls = shapely.envelope(shapely.multipoints(corners.transpose(2, 0, 1)))
        sure[sure] = shapely.covers(self.shape, hulls) if sure.any() else False
        return sure

    def keeps(self, center: Floats, offsets: Floats, margin: Floats) -> Mask:
        scale = ground.scale_at(center[:2, :, None], self.lonlat)
        paths, shape = self._facing(center)[:2, :, None] + offsets[:2] / scale, self.shape
        inward = margin[:2] / scale.mean(axis=(1, 2))
        if inward.any():
            inward = np.maximum(inward, 1e-3 * inward.max())
            shrunk = shapely.transform(shape, lambda xy: xy / inward).buffer(-1, quad_segs=2)
            shape = shapely.transform(shrunk, lambda xy: xy * inward)
            shapely.prepare(shape)
        return np.asarray(shapely.covers(shape, shapely.linestrings(paths.T)), bool)


def as_zone(value: ZoneLike, axes: int, lonlat: bool, name: str = "the zone") -> Zone:
    """The user's box or polygon, checked. With three axes, one without heights has them all."""
    if hasattr(value, "union_all"):
        raise TypeError(f"{name} is a frame or series of shapes: join them with union_all()")
    if not isinstance(value, shapely.Geometry):
        return Zone(*_corners(value, axes, lonlat, name), lonlat)
    shape = shapely.orient_polygons(shapely.force_2d(value))
    try:
        edges = polygon_edges(shape, lonlat)
    except (TypeError, ValueError) as error:
        raise type(error)(str(error).replace("the zone", name)) from None
    if shape.is_empty:
        raise ValueError(f"{name} is an empty polygon: leave it out")
    corners = _corners(shape.bounds, axes, lonlat, name)
    if shape.equals(shape.envelope):
        return Zone(*corners, lonlat)
    shapely.prepare(shape)
    return Polygon(*corners, lonlat, shape=shape, ends=edges.T.reshape(2, 2, -1, 1))


def as_zones(values: Any, axes: int, lonlat: bool, name: str = "zones") -> list[Zone]:
    """Several of them: a list, an array with a row per box, or a GeoDataFrame."""
    values = getattr(values, "geometry", values)
    if (crs := getattr(values, "crs", None)) and lonlat:
        # `force_over` keeps a zone whole across the antimeridian.
        to_degrees = require("pyproj", "geo").Transformer.from_crs(
            crs, "OGC:CRS84", always_xy=True, force_over=True
        )
        values = shapely.transform(np.asarray(values), to_degrees.transform, interleaved=False)
    elif crs and crs.is_geographic:
        raise ValueError(
            f"{name} are in degrees ({crs.name}), but the positions are planar: convert them with "
            f"to_crs(), or pass list({name}.geometry) if they are in the positions' coordinates"
        )
    values = list(values) if np.iterable(values) else None
    if values is None or any(np.isscalar(value) for value in values):
        raise TypeError(f"{name} must be a list of boxes or polygons: write one zone as [zone]")
    return [as_zone(value, axes, lonlat, f"{name}[{row}]") for row, value in enumerate(values)]


def _corners(value: ArrayLike, axes: int, lonlat: bool, name: str) -> tuple[Floats, Floats]:
    edges = checks.as_numbers(value, name)
    if axes == 3 and edges.shape == (4,):
        edges = np.insert(edges, [2, 4], [-np.inf, np.inf])
    if edges.shape != (2 * axes,) or np.isnan(edges).any():
        layout = "xmin, ymin, xmax, ymax" if axes == 2 else "xmin, ymin, zmin, xmax, ymax, zmax"
        raise ValueError(
            f"{name} must be a Shapely polygon or the numbers ({layout}), not "
            f"{np.array2string(edges)}"
        )
    lower, upper = corners = np.clip(edges, -1e100, 1e100).reshape(2, axes)
    if lonlat and not on_globe(corners).all():
        raise ValueError(
            f"{name} {edges.tolist()} is off the globe: give (west, south, east, north), with "
            "longitudes in [-180, 360] and latitudes in [-90, 90]"
        )
    if lonlat and upper[0] < lower[0]:
        upper[0] += 360 * np.ceil((lower[0] - upper[0]) / 360)
    if (lower > upper).any():
        axis = "xyz"[(lower > upper).argmax()]
        raise ValueError(f"{name} {edges.tolist()} is inverted: {axis}min is above {axis}max")
    return lower[:, None], upper[:, None]


def members(zones: list[Zone], points: Floats) -> Iterator[Rows]:
    """For each zone, which points are in it. One sort by x serves them all."""
    order = np.argsort(points[0])
    points = points.take(order, axis=1)
    for zone in zones:
        west, east, found = zone.lower[0, 0], zone.upper[0, 0], []
        # A zone that goes all the way round must not hold its seam twice.
        if is_band := zone.longitudes >= 360:
            east = west + 360
        for turn in (-360, 0, 360, 720) if zone.lonlat else (0,):
            first = np.searchsorted(points[0], west - turn)
            last = np.searchsorted(points[0], east - turn, "left" if is_band else "right")
            if first < last:
                rest = points[1:, first:last]
                is_level = ((rest >= zone.lower[1:]) & (rest <= zone.upper[1:])).all(axis=0)
                rows = first + np.flatnonzero(is_level)
                found.append(rows[zone.holds(points[:2, rows] + [[turn], [0]])])
        yield order[np.concatenate([np.empty(0, np.intp), *found])]
