"""Axes as a map: true to scale, and unbroken at the antimeridian."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import ScalarFormatter
from numpy.typing import NDArray

from waykin.collection.fixes import Fixes
from waykin.columns import Column
from waykin.geometry import Floats
from waykin.io.writing.sheet import Shapes
from waykin.plot.canvas import axes

_MOST_STRETCHED_LATITUDE = 85
_BOX_RING = [0, 1, 2, 1, 2, 3, 0, 3]


class Map:
    """Axes for drawing things near `points`. Height is left out."""

    def __init__(self, ax: Axes | None, points: Floats, lonlat: bool) -> None:
        self.ax, self._lonlat, self._meridian = axes(ax), lonlat, 0.0
        if np.isfinite(drawn := self.ax.dataLim.intervalx).all():
            self._meridian = drawn.mean()
        elif lonlat and len(points):
            self._meridian = central_meridian(points[:, 0])

    def place(self, points: Floats, starts: NDArray[np.int64] | None = None) -> Floats:
        """Where to draw lines, given as rows of equal length, or joined and cut at `starts`."""
        if not (self._lonlat and points.size):
            return points[..., :2].copy()
        flat = points[..., :2].reshape(-1, 2)
        firsts = np.arange(0, len(flat), points.shape[1]) if starts is None else starts
        return unwrap(flat, firsts, self._meridian).reshape(*points.shape[:-1], 2)

    def finish(self) -> Axes:
        """Fit the view to what was drawn, with a metre as long eastwards as northwards."""
        ax, aspect = self.ax, 1.0
        ax.autoscale_view()
        ax.set(xlabel="x", ylabel="y")
        if self._lonlat:
            latitude = min(abs(sum(ax.get_ylim())) / 2, _MOST_STRETCHED_LATITUDE)
            aspect = 1 / np.cos(np.radians(latitude))
            ax.set(xlabel="longitude", ylabel="latitude")
            ax.xaxis.set_major_formatter(_Longitudes(useOffset=False))
            ax.yaxis.set_major_formatter(ScalarFormatter(useOffset=False))
        ax.locator_params(nbins=5)
        # Widening the view keeps a straight trip from giving thin axes. But shared axes forbid it,
        # and it would take a map of the world past the poles.
        is_wide = self._lonlat and np.ptp(ax.get_xlim()) > 90
        is_shared = ax.get_shared_x_axes().joined(ax, ax) or ax.get_shared_y_axes().joined(ax, ax)
        ax.set_aspect(aspect, adjustable="box" if is_shared or is_wide else "datalim")
        return ax


class _Longitudes(ScalarFormatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return super().__call__(x - 360 * round(x / 360), pos)


def outlines(shapes: Shapes) -> Fixes:
    """Points and boxes as lines too, whose vertices remember their numbers."""
    points, offsets = shapes.coordinates, shapes.offsets
    if shapes.kind == "boxes":
        points = points[:, _BOX_RING].reshape(-1, 2)
    if offsets is None:
        offsets = np.arange(0, len(points) + 1, 4 if shapes.kind == "boxes" else 1)
    columns = {"vertex": Column(np.arange(len(points)))}
    return Fixes(offsets, np.ascontiguousarray(points), shapes.lonlat, columns=columns)


def never_moves(points: Floats, starts: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Whether each line is one position, and so would be invisible."""
    low, high = np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)
    return np.asarray((low == high).all(axis=1))


def unwrap(points: Floats, starts: NDArray[np.int64], meridian: float) -> Floats:
    """Move longitudes by whole turns, so that no line jumps and all are near `meridian`."""
    placed = points.copy()
    lon, lengths = placed[:, 0], np.diff(starts, append=len(points))
    lon[1:] -= 360 * np.cumsum(np.rint(np.diff(lon) / 360))
    middles = np.add.reduceat(lon, starts) / lengths
    lon -= np.repeat(360 * np.rint((middles - meridian) / 360), lengths)
    return placed


def central_meridian(lon: Floats) -> float:
    """The middle of the shortest span of whole degrees that holds every longitude."""
    degrees = np.unique(np.floor(lon))
    if degrees[-1] - degrees[0] <= 180:
        return float(degrees[0] + degrees[-1] + 1) / 2
    degrees = np.unique((degrees + 180) % 360 - 180)
    gaps = np.diff(degrees, prepend=degrees[-1] - 360)
    widest = gaps.argmax()
    return float(degrees[widest] + (361 - gaps[widest]) / 2)
