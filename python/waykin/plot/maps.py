"""Trajectories and matches on a map."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from waykin._tables import Tabular, sheet_of
from waykin.collection.arguments import need_points
from waykin.collection.trajectories import Trajectories, Trajectory, fixes_of
from waykin.measures import Measure
from waykin.plot.canvas import (
    BLUE,
    GREY,
    LONGEST_LEGEND,
    ORANGE,
    PLAIN,
    RED,
    add_legend,
    as_groups,
    colors_of,
)
from waykin.plot.map_view import Map, never_moves, outlines
from waykin.plot.sides import Side, links
from waykin.verbs import pair
from waykin.verbs.inputs import One, joined


def trajectories(
    trips: Trajectories | Trajectory | Iterable[One],
    groups: Any = None,
    *,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw each trajectory as a line, or as a dot if it never moves.

    Parameters
    ----------
    trips : Trajectories, Trajectory, or list of trajectories or of arrays
        What to draw. Lines are straight on the map, so `resample` long legs to see their arcs.
    groups : result or array_like, optional
        A result with ``.labels``, or a label per trajectory, to colour by. The label -1 and
        missing labels are grey. Up to 12 groups get a legend, and after 18 the colours repeat.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new figure.
    **style
        Properties of matplotlib's ``LineCollection``, such as ``color`` or ``linewidth``.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import waykin as wk
    >>> trips, groups = wk.datasets.commuters(100, lonlat=True, return_groups=True)
    >>> wk.plot.trajectories(trips, groups).get_xlabel()
    'longitude'
    """
    given = joined(trips, "trips")
    is_built = isinstance(given, Trajectories | Trajectory)
    fixes = fixes_of(given if is_built else Trajectories.from_arrays(given))
    points, starts = need_points(fixes, "a plot"), fixes.offsets[:-1]
    codes, names = as_groups(groups, len(starts))
    view = Map(ax, points, fixes.lonlat)
    if not len(starts):
        return view.finish()

    placed = view.place(points, starts)
    order = np.argsort(codes >= 0, kind="stable")  # Grey goes underneath.
    pieces = np.split(placed, starts[1:])
    lines = LineCollection(
        [pieces[row] for row in order],
        colors=colors_of(codes[order]),
        linewidths=np.clip(12 / np.sqrt(len(starts)), 0.4, 1.5),
    )
    lines.set(**style)
    view.ax.add_collection(lines)

    colors = np.resize(lines.get_edgecolor(), (len(order), 4))
    is_still = never_moves(placed, starts)
    if len(still := np.flatnonzero(is_still[order])):
        x, y = placed[starts[order[still]]].T
        view.ax.scatter(x, y, s=9, c=colors[still], zorder=lines.get_zorder())
    if groups is not None and len(names) <= LONGEST_LEGEND:
        shown, firsts = np.unique(codes[order], return_index=True)
        labels = [*names, "no group"]
        entries = {
            labels[c]: Line2D([], [], c=colors[i]) for c, i in zip(shown, firsts, strict=True)
        }
        add_legend(view.ax, entries)
    return view.finish()


def result(table: Tabular, *, ax: Axes | None = None, **style: Any) -> Axes:
    """Draw stops or encounters as dots, and passes or convoys as lines.

    Parameters
    ----------
    table : Stops, Encounters, Passes or Convoys
        What to draw. For a backdrop, first draw the `trajectories` on the same axes.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new figure.
    **style
        As for `trajectories`. The default colour is red.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import waykin as wk
    >>> log = wk.datasets.commuters(20)
    >>> ax = wk.plot.trajectories(log, color="0.8")
    >>> wk.plot.result(log.stops(100, "10min"), ax=ax) is ax
    True
    """
    shapes = sheet_of(table).shapes if isinstance(table, Tabular) else None
    if shapes is None or shapes.kind == "boxes":
        raise TypeError(
            f"result draws Stops, Encounters, Passes or Convoys, not {type(table).__name__}: "
            "see plot.trajectories for groups, and plot.release for a release"
        )
    lines = outlines(shapes)
    colored = style if {"c", "color", "colors"} & set(style) else {"color": RED} | style
    return trajectories(Trajectories(lines, np.arange(len(lines.offsets) - 1)), ax=ax, **colored)


def match(
    a: One, b: One, measure: Measure, *, lonlat: bool = False, ax: Axes | None = None
) -> Axes:
    """Draw two trajectories, with a link for each pair of points that `waykin.match` couples.

    The longest link is red, and a ring marks each start. For `Edit` and `MetricEdit`, the
    deletions and insertions that cost something are marked instead.

    Parameters
    ----------
    a, b : Trajectory or array_like
        As for `waykin.distance`.
    measure : Measure
        Any measure.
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
    >>> wk.plot.match([(0, 0), (8, 0)], [(0, 3), (4, 4), (8, 3)], wk.Frechet()).get_title()
    'Frechet(): 4'
    """
    found = pair.match(a, b, measure, lonlat=lonlat)
    first, second = Side(a, "a", measure, lonlat), Side(b, "b", measure, lonlat)
    view = Map(ax, np.concatenate([first.points, second.points]), first.fixes.lonlat)
    entries: dict[str, Artist] = {}
    for side, color, op, marker in (first, BLUE, "delete", "x"), (second, ORANGE, "insert", "+"):
        line = view.place(side.points[None])[0]
        (entries[side.label],) = view.ax.plot(*line.T, ".-", color=color)
        view.ax.plot(*line[0], "o", color=color, fillstyle="none", markersize=10)
        if paid := [edit.source for edit in found.edits or () if edit.op == op and edit.cost > 0]:
            (entries[op],) = view.ax.plot(*line[paid].T, marker, color="black", markersize=9)
    if found.path is not None and len(found.path):
        ends, lengths = links(first, second, found.path)
        ends = view.place(ends)
        entries["coupled"] = view.ax.add_collection(
            LineCollection(list(ends), colors=GREY, linewidths=0.8, zorder=1)
        )
        (entries["longest link"],) = view.ax.plot(*ends[lengths.argmax()].T, color=RED)
    view.ax.set_title(f"{measure!r}: {found.distance:,.6g}", **PLAIN)
    add_legend(view.ax, entries)
    return view.finish()
