"""Forecasts on a map, count distributions and comparisons of models."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import shapely
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from waykin._checks import as_count, one_of
from waykin.forecast.counts import Count
from waykin.forecast.fleet import Durations
from waykin.forecast.model import Model
from waykin.forecast.zones import Polygon, Zone, ZoneLike, as_zone, as_zones
from waykin.geometry import LARGEST_COORDINATE, Floats
from waykin.plot.canvas import BLUE, GREY, PLAIN, RED, add_legend, axes, colors_of
from waykin.plot.map_view import Map

_SHOWN_MASS = 0.9999


def forecast(
    model: Model,
    at: Durations,
    box: ZoneLike | None = None,
    *,
    level: float = 0.9,
    ax: Axes | None = None,
) -> Axes:
    """Draw a line from each object's last report to its forecast, and its region at `level`.

    Parameters
    ----------
    model : Model
    at : duration
    box : box or polygon, optional
        Colours each object by its chance of being inside, and puts the zone's count in the title.
    level : float
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import waykin as wk
    >>> fleet = wk.forecast.Gaussian([[0, 0], [500, 0]], [5, 0], velocity_var=40, step=15)
    >>> wk.plot.forecast(fleet, "1min", box=(0, -500, 800, 500)).get_title()
    '90% regions; 1.4 expected in the box'
    """
    _check(model)
    zone = None if box is None else as_zone(box, model.position.shape[1], model.lonlat, "box")
    region = model.region(at, level)
    chances = None if box is None else model.probability(box, at)
    view = Map(ax, region.center, model.lonlat)
    moves = view.place(np.stack([model.position, region.center], axis=1))
    rings = PolyCollection(list(view.place(region.outline())), linewidths=0)
    rings.set_alpha(np.clip(1 / np.sqrt(1 + len(model)), 0.03, 0.3))
    view.ax.add_collection(rings)
    view.ax.add_collection(LineCollection(list(moves), colors="0.3", linewidths=0.7))
    dots = view.ax.scatter(moves[:, 1, 0], moves[:, 1, 1], s=16, c=chances, zorder=3)
    title = f"{100 * level:g}% regions"
    if box is not None and zone is not None:
        inside = "in the zone" if isinstance(zone, Polygon) else "in the box"
        rings.set_array(chances)
        for artist in rings, dots:
            artist.set(cmap="viridis_r", clim=(0, 1))
        view.ax.figure.colorbar(dots, ax=view.ax, label=f"chance of being {inside}")
        for ring in _rings(zone, view):
            view.ax.plot(*ring.T, color=RED, zorder=4)
        expected = model.count(box, at, arrivals=np.asarray(at).size == 1).mean
        title += f"; {expected:,.1f} expected {inside}"
    view.ax.set_title(title, **PLAIN)
    return view.finish()


def counts(
    model: Model, zones: Iterable[ZoneLike], at: Durations, *, ax: Axes | None = None
) -> Axes:
    """Draw a map of zones, each coloured by how many objects are expected in it.

    Parameters
    ----------
    model : Model
    zones : list of boxes or polygons, or GeoDataFrame
    at : duration
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import waykin as wk
    >>> fleet = wk.forecast.Disc([[0, 0]] * 40, max_speed=10)
    >>> wk.plot.counts(fleet, [(0, 0, 600, 600), (-600, 0, 0, 600)], "1min").get_title()
    'Expected counts in 2 zones'
    """
    _check(model)
    listed = list(zones) if isinstance(zones, Iterator) else zones
    checked = as_zones(listed, model.position.shape[1], model.lonlat)
    means = np.array([count.mean for count in model.counts(listed, at)])
    corners = np.reshape([(zone.lower[:2], zone.upper[:2]) for zone in checked], (-1, 2))
    view = Map(ax, corners, model.lonlat)
    view.ax.update_datalim(
        view.place(corners[(np.abs(corners) < LARGEST_COORDINATE).all(1), None])[:, 0]
    )
    paths = [Path.make_compound_path(*map(Path, _rings(zone, view))) for zone in checked]
    shapes = PathCollection(
        paths, array=means, cmap="viridis_r", edgecolors="white", linewidths=0.3
    )
    shapes.set_clim(0, max(means.max(initial=0), 1))
    view.ax.add_collection(shapes)
    view.ax.figure.colorbar(shapes, ax=view.ax, label="expected count")
    view.ax.set_title(f"Expected counts in {len(checked):,} zones", **PLAIN)
    return view.finish()


def _check(model: Model) -> None:
    if not isinstance(model, Model):
        raise TypeError(f"model must be a forecast, such as fit gives, not {type(model).__name__}")


def _rings(zone: Zone, view: Map) -> list[Floats]:
    """The zone's boundary. A side at infinity is drawn at the edge of everything else."""
    if isinstance(zone, Polygon):
        rings = shapely.get_rings(shapely.get_parts(zone.shape))
        rings = shapely.segmentize(rings, 90) if zone.lonlat else rings
        return [view.place(shapely.get_coordinates(ring)[None])[0] for ring in rings]
    corners = np.stack([zone.lower[:2, 0], zone.upper[:2, 0]])
    is_open = np.abs(corners) >= LARGEST_COORDINATE
    everything = np.vstack([view.ax.dataLim.get_points(), np.where(is_open, np.nan, corners)])
    beyond = np.stack([np.nanmin(everything, axis=0), np.nanmax(everything, axis=0)])
    (west, south), (east, north) = np.where(is_open, beyond, corners)
    # Short steps, so that a box wider than half the globe is not taken the other way round.
    across = np.linspace(west, east, 4)
    ring = np.stack(
        [np.r_[across, across[::-1], west], np.repeat([south, north, south], [4, 4, 1])]
    )
    return [view.place(ring.T[None])[0]]


def count(
    distribution: Count, actual: int | None = None, *, level: float = 0.9, ax: Axes | None = None
) -> Axes:
    """Draw the chance of each count, with its interval at `level` and, if given, the `actual` one.

    Parameters
    ----------
    distribution : Count
    actual : int, optional
    level : float
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import waykin as wk
    >>> ax = wk.plot.count(wk.forecast.poisson_binomial([0.1] * 100), actual=12)
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['90%: 5 to 15', 'mean: 10.0', 'actual: 12']
    """
    if not isinstance(distribution, Count):
        raise TypeError(
            f"distribution must be a Count, such as model.count(zone, at) gives, not "
            f"{type(distribution).__name__}"
        )
    low, high = distribution.interval(level)
    actual = None if actual is None else as_count(actual, "actual", least=0)
    ax, pmf, mean = axes(ax), distribution.pmf, distribution.mean

    def bars(first: int, last: int, color: str) -> Artist:
        edges = np.arange(first, last + 2) - 0.5
        return ax.stairs(pmf[first : last + 1], edges, fill=True, color=color)

    bars(*distribution.interval(_SHOWN_MASS), GREY)
    entries = {
        f"{100 * level:g}%: {low:,} to {high:,}": bars(low, high, BLUE),
        f"mean: {mean:,.1f}": ax.axvline(mean, color="black", linestyle="--"),
    }
    if actual is not None:
        entries[f"actual: {actual:,}"] = ax.axvline(actual, color=RED)
    add_legend(ax, entries)
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    ax.set(xlabel="count", ylabel="chance")
    return ax


def comparison(
    table: Any, column: str = "mean_error", *, target: float | None = None, ax: Axes | None = None
) -> Axes:
    """Draw one column of a table from `forecast.compare` against the horizon, a line per model.

    Parameters
    ----------
    table : DataFrame
    column : str
    target : float, optional
        Adds a level line, such as 0.9 for ``"coverage"``.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[[0, 0], [100, 0], [200, 0]]], [[0, 10, 20]])
    >>> table = wk.forecast.compare(trips, ["linear"], [5, 10], now=10)
    >>> wk.plot.comparison(table).get_ylabel()
    'mean error'
    """
    columns = list(getattr(table, "columns", ()))
    if "model" not in columns or "horizon" not in columns:
        raise TypeError("table must have the columns model and horizon, as forecast.compare gives")
    one_of(column, "column", *(name for name in columns if name not in ("model", "horizon")))
    horizons, values = np.asarray(table["horizon"], float), np.asarray(table[column], float)
    models = np.asarray(table["model"], object).tolist()
    unit, seconds = ("minutes", 60) if horizons.max(initial=0) >= 120 else ("seconds", 1)

    ax = axes(ax)
    entries: dict[Any, Artist] = {}
    names = list(dict.fromkeys(np.array(models, object)[~np.isnan(values)]))
    for name, color in zip(names, colors_of(np.arange(len(names))), strict=True):
        rows = [row for row in np.argsort(horizons) if models[row] == name]
        (entries[name],) = ax.plot(horizons[rows] / seconds, values[rows], "o-", color=color)
    if target is not None:
        entries[f"target: {target:g}"] = ax.axhline(target, color="black", linestyle="--")
    add_legend(ax, entries)
    ax.set_xlabel(f"{unit} ahead")
    ax.set_ylabel(column.replace("_", " "), **PLAIN)
    return ax
