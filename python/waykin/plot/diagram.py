"""The free-space diagram of two trajectories."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeAlias

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from waykin import geometry
from waykin.collection.arguments import as_amount, length_unit
from waykin.geometry import Floats
from waykin.measures import DTW, DiscreteFrechet, Frechet
from waykin.measures.windowed import window_of
from waykin.plot.canvas import PLAIN, RED, add_legend, axes, even_sample
from waykin.plot.sides import Side, links
from waykin.verbs.inputs import One
from waykin.verbs.pair import distance, match

Coupling: TypeAlias = Frechet | DiscreteFrechet | DTW
Mask: TypeAlias = NDArray[np.bool_]

_PIXELS = 600
_ROUNDING = 1e-9
_ROUNDING_IN_METRES = 1e-6
_SHADES = {
    "too far, outside window": "#8c96a3",
    "near, outside window": "#c3cad3",
    "too far": "#9ecae9",
    "free": "white",
}


def free_space(
    a: One,
    b: One,
    measure: Coupling,
    *,
    radius: float | None = None,
    lonlat: bool = False,
    ax: Axes | None = None,
) -> Axes:
    """Draw which points of `a` and `b` are within `radius`, the window, and the match's path.

    The axes count fixes. The diagram is sampled at up to 600 points each way, so a narrow passage
    may not show. There is no path where the measure's `ends` make the distance infinite.

    Parameters
    ----------
    a, b : Trajectory or array_like
        As for `waykin.distance`.
    measure : Frechet, DiscreteFrechet or DTW
        Its window or band is drawn.
    radius : float, optional
        In metres or coordinate units. By default the path's longest link, which for the Fréchet
        measures is the distance.
    lonlat : bool
        Whether arrays hold longitude and latitude.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import waykin as wk
    >>> ax = wk.plot.free_space([(0, 0), (8, 0)], [(0, 3), (4, 4), (8, 3)], wk.Frechet())
    >>> ax.get_title()
    'Free space at radius 4'
    """
    if not isinstance(measure, Coupling):
        raise TypeError(
            f"a free-space diagram needs wk.Frechet(), wk.DiscreteFrechet() or wk.DTW(), "
            f"not {measure!r:.60}: draw other measures with plot.match"
        )
    first, second = Side(a, "a", measure, lonlat), Side(b, "b", measure, lonlat)
    waiting = match(a, b, replace(measure, ends="wait"), lonlat=lonlat).path
    assert waiting is not None
    if radius is None:
        radius = links(first, second, waiting)[1].max()
    radius = as_amount(radius, "radius", length_unit(first.fixes), zero=True)

    i, j = _samples(first, measure), _samples(second, measure)
    on_globe = first.fixes.lonlat
    apart = geometry.distance(first.points_at(i), second.points_at(j)[:, None], on_globe)
    is_near = apart <= radius * (1 + _ROUNDING) + _ROUNDING_IN_METRES * on_globe
    shades = is_near + 2 * _allowed(first, i, second, j, measure)

    ax = axes(ax)
    ax.imshow(
        shades,
        cmap=ListedColormap(list(_SHADES.values())),
        vmin=0,
        vmax=len(_SHADES) - 1,
        origin="lower",
        extent=(*_extent(i), *_extent(j)),
        aspect="auto",
        interpolation="nearest",
    )
    entries: dict[str, Artist] = {
        name: Patch(facecolor=color, edgecolor="0.3")
        for shade, (name, color) in reversed(list(enumerate(_SHADES.items())))
        if (shades == shade).any()
    }
    if measure.ends == "wait" or np.isfinite(distance(a, b, measure, lonlat=lonlat)):
        (entries["path"],) = ax.plot(*waiting.T, color=RED, clip_on=False, zorder=3)
    add_legend(ax, entries)
    for axis, side in (ax.xaxis, first), (ax.yaxis, second):
        axis.set_label_text(f"fix of {side.label}", **PLAIN)
        axis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    ax.set_title(f"Free space at radius {radius:,.6g}")
    return ax


def _samples(side: Side, measure: Coupling) -> Floats:
    """The fractional indices of the pixels along one axis."""
    if isinstance(measure, Frechet):
        return np.linspace(0, len(side) - 1, _PIXELS)
    return even_sample(len(side), _PIXELS).astype(np.float64)


def _extent(samples: Floats) -> tuple[float, float]:
    half_pixel = samples[-1] / (len(samples) - 1) / 2 if samples[-1] else 0.5
    return -half_pixel, samples[-1] + half_pixel


def _allowed(a: Side, i: Floats, b: Side, j: Floats, measure: Coupling) -> Mask:
    """Which samples the window or band lets the measure couple, with a row for each of `j`."""
    if (window := window_of(measure, a.fixes)) is None:
        band = None if isinstance(measure, Frechet) else measure.band
        reach, lead, longer = np.inf if band is None else band, j[:, None] - i, len(b) - len(a)
        return np.asarray((min(0, longer) - reach <= lead) & (lead <= max(0, longer) + reach))

    shift = 0.0
    if window.period is not None:
        lead = a.fixes.ticks()[[0, -1]].mean() - b.fixes.ticks()[[0, -1]].mean()
        shift = np.sign(lead) * np.ceil(abs(lead) / window.period - 0.5) * window.period

    def meet(s: Floats, t: Floats) -> Mask:
        earliest, latest = t[:, :, None] + shift
        return np.asarray((earliest <= s[1] + window.width) & (s[0] <= latest + window.width))

    s, t = _spans(a, i, measure), _spans(b, j, measure)
    if isinstance(measure, Frechet):
        return meet(s, t)
    return meet(_instants(a, i), t) | meet(s, _instants(b, j))


def _instants(side: Side, at: Floats) -> Floats:
    """The time of each sample at constant speed, as a span of no length."""
    return np.stack([np.interp(at, np.arange(len(side)), side.fixes.ticks())] * 2)


def _spans(side: Side, at: Floats, measure: Coupling) -> Floats:
    """The earliest and the latest time that each sample can stand for, as two rows."""
    ticks, (before, after) = side.fixes.ticks(), side.segments(at)
    if not isinstance(measure, Frechet):
        spans: Floats = ticks[np.stack([before - 1, after])]
    elif measure.speed == "varying":
        spans = ticks[np.stack([before, after])]
    else:
        spans = _instants(side, at)
    spans[0, at == 0], spans[1, at == len(side) - 1] = -np.inf, np.inf  # Waiting at the ends.
    return spans
