"""A map for the browser: shapes go in, and one page that runs deck.gl comes out."""

from __future__ import annotations

import html
import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np
from matplotlib.colors import to_hex
from numpy.typing import NDArray

from waykin._extras import require
from waykin._files import replacing
from waykin.plot.map_view import central_meridian, never_moves, unwrap

_BASE_MAP = "https://basemaps.cartocdn.com/gl/positron-gl-style/style.json"
_REMOTE = re.compile(r"\n *<(script|link) [^>\n]*https://.*")
"""Even offline, pydeck links a script that could read the data, and styles. None is needed."""
_BASE_MAP_CSS = (
    ".mapboxgl-ctrl-attrib-button{display:none}"
    ".mapboxgl-ctrl-bottom-right{position:absolute;right:0;bottom:0;z-index:2;font:11px sans-serif}"
)
"""Shows the base map's credits. Its canvas stays unpositioned, or it would cover the legend."""
_WORLD_PIXELS = 512
"""The width of the whole world at zoom 0."""
_VIEW_PIXELS = 420
_CLOSEST_ZOOM = 17
_STYLES: dict[str, dict[str, Any]] = {
    "lines": {
        "@@type": "PathLayer",
        "getPath": "@@=p",
        "getColor": "@@=c",
        "widthUnits": "pixels",
        "getWidth": 2,
        "jointRounded": True,
    },
    "points": {
        "@@type": "ScatterplotLayer",
        "getPosition": "@@=p[0]",
        "getFillColor": "@@=c",
        "radiusUnits": "pixels",
        "getRadius": 4,
    },
    "boxes": {
        "@@type": "PolygonLayer",
        "getPolygon": "@@=p",
        "getLineColor": "@@=c",
        "getFillColor": "@@=[c[0], c[1], c[2], 12]",
        "lineWidthUnits": "pixels",
    },
}


@dataclass(frozen=True)
class Layer:
    """Shape k has the rows ``offsets[k]:offsets[k + 1]`` of `points`. Later ones lie on top."""

    kind: Literal["lines", "points", "boxes"]
    points: NDArray[np.float64]
    offsets: NDArray[np.int64]
    colors: NDArray[np.float64]
    """RGBA from 0 to 1, for each shape or, along lines, for each point."""
    tooltips: Sequence[str]


@dataclass(frozen=True, eq=False, repr=False)
class WebMap:
    """An interactive map, as `explore` returns it. A notebook shows it.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.plot.explore(wk.datasets.commuters(20, lonlat=True))
    <WebMap: 20 lines>
    """

    _layers: Sequence[Layer]
    _lonlat: bool
    _legend: Mapping[str, NDArray[np.float64] | None]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML file, which needs a network only for its base map.

        Parameters
        ----------
        path : str or path
            A file that is already there is replaced.

        Examples
        --------
        >>> import waykin as wk
        >>> wk.plot.explore(wk.datasets.commuters(20, lonlat=True)).save("map.html")
        """
        with replacing(path) as draft:
            draft.write_text(self._page(), encoding="utf-8")

    def __repr__(self) -> str:
        counts = [f"{len(layer.tooltips):,} {layer.kind}" for layer in self._layers]
        return f"<WebMap: {', '.join(counts) or 'empty'}>"

    def _repr_html_(self) -> str:
        page = html.escape(self._page())
        return f'<iframe width="100%" height="500" frameborder="0" srcdoc="{page}"></iframe>'

    def _page(self) -> str:
        placed = [layer.points for layer in self._layers]
        if self._lonlat and placed:
            meridian = (central_meridian(np.concatenate(placed)[:, 0]) + 180) % 360 - 180
            placed = [unwrap(layer.points, layer.offsets[:-1], meridian) for layer in self._layers]
        everything = np.concatenate(placed) if placed else np.zeros((1, 2))
        low, high = everything.min(axis=0), everything.max(axis=0)
        if not self._lonlat:
            # The GPU has single precision, so any unit and origin become pixels about the middle.
            scale = _VIEW_PIXELS / ((high - low).max() or 1)
            placed = [(points - (low + high) / 2) * scale for points in placed]
        deck = _globe(low, high) if self._lonlat else _PLANE
        parts = (
            part
            for layer, points in zip(self._layers, placed, strict=True)
            for part in _as_json(layer, points.round(6 if self._lonlat else 4))
        )
        layers = [part | {"id": str(number)} for number, part in enumerate(parts)]
        whole = deck | {"layers": layers, "description": _as_html(self._legend)}
        # Not through `pydeck.Deck`, which copies API keys from the environment into the page,
        # and leaves "</script>" in the data as it is.
        page: str = require("pydeck.io.html", "plot").render_json_to_html(
            json.dumps(whole, separators=(",", ":")).replace("<", r"\u003c"),
            tooltip={"text": "{t}"},
            offline=True,
        )
        return _REMOTE.sub("", page).replace("<head>", f"<head><style>{_BASE_MAP_CSS}</style>", 1)


_PLANE: dict[str, Any] = {
    "views": [{"@@type": "OrthographicView", "flipY": False, "controller": True}],
    "initialViewState": {"target": [0, 0, 0], "zoom": 0},
}


def _globe(low: NDArray[np.float64], high: NDArray[np.float64]) -> dict[str, Any]:
    """A view of the box between two corners, in the Mercator projection."""
    latitudes = np.radians(np.clip([low[1], high[1]], -85, 85))
    northings = np.arcsinh(np.tan(latitudes))
    turns = max((high[0] - low[0]) / 360, np.ptp(northings) / (2 * np.pi), 2.0**-_CLOSEST_ZOOM)
    return {
        "views": [{"@@type": "MapView", "controller": True, "repeat": True}],
        "initialViewState": {
            "longitude": (low[0] + high[0]) / 2,
            "latitude": np.degrees(np.arctan(np.sinh(northings.mean()))),
            "zoom": max(0, np.log2(_VIEW_PIXELS / _WORLD_PIXELS / turns)),
        },
        "mapProvider": "carto",
        "mapStyle": _BASE_MAP,
    }


def _as_json(layer: Layer, placed: NDArray[np.float64]) -> list[dict[str, Any]]:
    """The layers of deck.gl. A line that never moves becomes a point."""
    starts = layer.offsets[:-1]
    is_still = never_moves(placed, starts)
    points, colors = placed.tolist(), np.rint(layer.colors[:, :3] * 255).astype(int).tolist()
    by_kind: dict[str, list[dict[str, Any]]] = {layer.kind: [], "points": []}
    for row, (start, end) in enumerate(pairwise(layer.offsets.tolist())):
        kind, color = "points" if is_still[row] else layer.kind, colors[row]
        if len(colors) > len(starts):
            color = colors[start] if is_still[row] else colors[start:end]
        # deck.gl runs text that starts with "@@", and expands "$&" in a tooltip.
        text = re.sub("^@@", " @@", layer.tooltips[row]).replace("$", "$$")
        by_kind[kind].append({"p": points[start:end], "c": color, "t": text})
    shared = {"pickable": True, "autoHighlight": True, "opacity": 0.7}
    return [_STYLES[kind] | shared | {"data": data} for kind, data in by_kind.items() if data]


def _as_html(legend: Mapping[str, NDArray[np.float64] | None]) -> str | None:
    rows = [
        ("" if color is None else f'<span style="color:{to_hex(tuple(color))}">&#9632;</span> ')
        + html.escape(label)
        for label, color in legend.items()
    ]
    return f'<div style="font:12px sans-serif">{"<br>".join(rows)}</div>' if rows else None
