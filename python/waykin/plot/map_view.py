"""Axes as a map: true to scale, and unbroken at the antimeridian."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import ScalarFormatter
from numpy.typing import NDArray

from waykin.geometry import Floats
from waykin.plot.canvas import axes

_MOST_STRETCHED_LATITUDE = 85


class Map:
    """Axes for drawing things near `points`. Height is left out."""

    def __init__(self, ax: Axes | None, points: Floats, lonlat: bool) -> None:
        self.ax, self._lonlat, self._meridian = axes(ax), lonlat, 0.0
        if np.isfinite(drawn := self.ax.dataLim.intervalx).all():
            self._meridian = drawn.mean()
        elif lonlat and len(points):
            self._meridian = _central_meridian(points[:, 0])

    def place(self, points: Floats, starts: NDArray[np.int64] | None = None) -> Floats:
        """Where to draw lines, given as rows of equal length, or joined and cut at `starts`.

        Longitudes move by whole turns, so that no line jumps and all are near each other.
        """
        placed = points[..., :2].copy()
        if self._lonlat and placed.size:
            lon = placed.reshape(-1, 2)[:, 0]
            firsts = np.arange(0, len(lon), placed.shape[1]) if starts is None else starts
            lon[1:] -= 360 * np.cumsum(np.rint(np.diff(lon) / 360))
            lengths = np.diff(firsts, append=len(lon))
            middles = np.add.reduceat(lon, firsts) / lengths
            lon -= np.repeat(360 * np.rint((middles - self._meridian) / 360), lengths)
        return placed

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


def _central_meridian(lon: Floats) -> float:
    """The middle of the shortest span of whole degrees that holds every longitude."""
    degrees = np.unique(np.floor(lon))
    if degrees[-1] - degrees[0] <= 180:
        return float(degrees[0] + degrees[-1] + 1) / 2
    degrees = np.unique((degrees + 180) % 360 - 180)
    gaps = np.diff(degrees, prepend=degrees[-1] - 360)
    widest = gaps.argmax()
    return float(degrees[widest] + (361 - gaps[widest]) / 2)
