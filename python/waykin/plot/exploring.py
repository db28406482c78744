"""Collections and results on an interactive map."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, tzinfo
from typing import Any

import numpy as np

from waykin import geometry
from waykin._tables import Tabular, sheet_of
from waykin.collection.fixes import Fixes
from waykin.collection.tables import map_sheet
from waykin.collection.trajectories import Trajectories, contents_of, fixes_of
from waykin.columns import Column
from waykin.io.writing.plain import to_plain
from waykin.io.writing.sheet import Shapes, Sheet
from waykin.plot.canvas import even_sample
from waykin.plot.coloring import Coloring, Legend
from waykin.plot.map_view import outlines
from waykin.plot.web_map import Layer, WebMap

# Together these keep a page under 20 MB, of which deck.gl is 5.
_MOST_SHAPES = 20_000
_MOST_VERTICES = 200_000
_LONGEST_TOOLTIP = 240


def explore(trips: Trajectories | Tabular, color: Any = None, *overlays: Any) -> WebMap:
    """Draw trajectories, or a result, on an interactive map with tooltips.

    Each layer shows up to 20,000 rows, evenly sampled, and its lines are simplified to 200,000
    vertices. The legend says when either happened. Planar data has no base map. That of lon/lat
    data comes from CARTO, which thereby learns what area is being looked at.

    Parameters
    ----------
    trips : Trajectories, Stops, Passes, Encounters, Convoys or Release
        What to draw.
    color : str, array_like or result, optional
        A column's name, a value for each trajectory or row, or a result with ``.labels``, such as
        `routes` gives. A column that changes along a trajectory colours it fix by fix. Floats,
        times and durations get a colour scale, and anything else a hue for each value. Missing
        values and the label -1 are grey. A result that has a place on the map is an overlay.
    *overlays : Trajectories, Stops, Passes, Encounters, Convoys or Release
        Drawn on top, in red.

    Returns
    -------
    WebMap
        A notebook shows it, and its ``save`` writes one HTML file.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.datasets.commuters(200, lonlat=True)
    >>> wk.plot.explore(trips, wk.routes(trips, wk.Frechet(), 500))
    <WebMap: 200 lines>
    """
    if isinstance(color, Trajectories | Tabular) and not hasattr(color, "labels"):
        color, overlays = None, (color, *overlays)
    sheets = [_sheet_to_draw(thing) for thing in (trips, *overlays)]
    if len({shapes.lonlat for _, shapes in sheets}) > 1:
        raise ValueError("one map cannot show both lon/lat and planar positions: draw them apart")
    legend: Legend = {}
    layers = [
        _layer(sheet, shapes, Coloring(color, sheet, overlay=number > 0), legend)
        for number, (sheet, shapes) in enumerate(sheets)
        if len(shapes.coordinates)
    ]
    return WebMap(layers, sheets[0][1].lonlat, legend)


def _sheet_to_draw(thing: object) -> tuple[Sheet, Shapes]:
    sheet = None
    if isinstance(thing, Trajectories):
        sheet = map_sheet(contents_of(thing), "lines")
    elif isinstance(thing, Tabular):
        sheet = sheet_of(thing)
    if sheet is None or sheet.shapes is None:
        raise TypeError(
            f"explore draws a collection, or a result with positions, not {type(thing).__name__}: "
            "to show groups, give them after the trips, as in explore(trips, groups)"
        )
    return sheet, sheet.shapes


def _layer(sheet: Sheet, shapes: Shapes, coloring: Coloring, legend: Legend) -> Layer:
    lines = outlines(shapes)
    count = len(lines.offsets) - 1
    rows = even_sample(count, _MOST_SHAPES)
    if len(rows) < count:
        legend[f"showing {len(rows):,} of {count:,}"] = None
    rows, columns = coloring.grey_first(rows), coloring.for_tooltips() | sheet.typed()
    shown = lines.select(rows)
    if shown.offsets[-1] > _MOST_VERTICES:
        shown, tolerance = _thinned(shown, coloring.along)
        legend[f"simplified to {tolerance:.2g}{' m' * shown.lonlat}"] = None
    assert shown.points is not None
    colors = coloring.colors(rows, shown.columns["vertex"].values, legend)
    tooltips = _tooltips({name: cells.take(rows) for name, cells in columns.items()}, sheet.zone)
    return Layer(shapes.kind, shown.points[:, :2], shown.offsets, colors, tooltips)


def _thinned(lines: Fixes, colors: Column | None) -> tuple[Fixes, float]:
    """Few enough vertices, among them those where the colour changes if they leave room."""
    assert lines.points is not None
    vertices = lines.columns["vertex"].values
    kept = np.zeros(len(vertices), bool)
    if colors is not None:
        changes = np.flatnonzero(colors.take(vertices).changes())
        kept[changes] = kept[changes + 1] = len(changes) < _MOST_VERTICES / 4
    steps = geometry.distance(lines.points[:-1], lines.points[1:], lines.lonlat)
    tolerance = np.median(steps[steps > 0]) / 3 if steps.any() else 0.0
    thinner = Trajectories(lines, np.arange(len(lines.offsets) - 1))
    while (thinner := thinner.simplify(tolerance)).lengths.sum() > _MOST_VERTICES - kept.sum():
        tolerance *= 3
    kept |= np.isin(vertices, fixes_of(thinner).columns["vertex"].values, kind="table")
    return lines.keep(kept), tolerance


def _tooltips(columns: Mapping[str, Column], zone: tzinfo | None) -> list[str]:
    texts = {name: _texts(column, zone) for name, column in columns.items()}
    return [
        "\n".join(f"{name}: {text}" for name, text in zip(texts, row, strict=True) if text)
        .encode(errors="replace")[:_LONGEST_TOOLTIP]
        .decode(errors="ignore")
        for row in zip(*texts.values(), strict=True)
    ]


def _texts(column: Column, zone: tzinfo | None) -> list[str]:
    def text(value: Any) -> str:
        if column.kind == "instant":
            instant = datetime.fromisoformat(value)
            local = instant.astimezone(zone) if column.utc and zone else instant
            return f"{local:%Y-%m-%d %H:%M:%S %Z}".strip()
        return f"{value:.7g}" if isinstance(value, float) else str(value)

    return ["" if value is None else text(value) for value in to_plain(column)]
