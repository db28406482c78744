"""The boxes of a release on a map."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D

from waykin.collection.selection import as_indices
from waykin.collection.trajectories import fixes_of
from waykin.plot.canvas import add_legend, colors_of
from waykin.plot.map_view import Map
from waykin.privacy.release import EDGES, Release


def release(
    release: Release, groups: Iterable[int] | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw each group's boxes, and a line through their middles from a ring to a dot.

    Larger boxes are fainter, and groups of more trips have thicker lines.

    Parameters
    ----------
    release : Release
        What `waykin.anonymize` gave.
    groups : sequence of int, optional
        The numbers of the groups to draw. By default all.
    ax : matplotlib.axes.Axes, optional
        Where to draw. By default on a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.datasets.commuters(50, lonlat=True)
    >>> wk.plot.release(wk.anonymize(trips, wk.Frechet(), k=5), groups=[0, 1]).get_xlabel()
    'longitude'
    """
    if not isinstance(release, Release):
        raise TypeError(f"release must be what anonymize gives, not {type(release).__name__}")
    columns, count = release.to_columns(), len(release.sizes)
    if "step" not in columns:
        raise ValueError("this release is from version 0.2.0 and has no boxes: anonymize again")
    chosen = np.arange(count) if groups is None else np.unique(as_indices(list(groups), count))
    rows = np.isin(columns["id"], chosen)
    fixes = fixes_of(release.trajectories[chosen])
    assert fixes.points is not None
    view = Map(ax, fixes.points, fixes.lonlat)
    if not len(chosen):
        return view.finish()

    firsts, lasts, colors = fixes.offsets[:-1], fixes.offsets[1:] - 1, colors_of(chosen)
    middles = view.place(fixes.points, firsts)
    xmin, ymin, xmax, ymax = (columns[edge][rows] for edge in EDGES)
    sides = np.column_stack([xmax - xmin, ymax - ymin])
    corners = middles[:, None] + sides[:, None] * [
        (-0.5, -0.5),
        (0.5, -0.5),
        (0.5, 0.5),
        (-0.5, 0.5),
    ]
    # Opacity goes with the density of what a box says, so that one vast box hides nothing.
    strength = np.minimum(1, np.median(sides[:, 1]) / sides[:, 1]) / len(chosen) ** 0.25
    faces, edges = fixes.per_fix(colors), fixes.per_fix(colors)
    faces[:, 3], edges[:, 3] = 0.25 * strength**2, np.sqrt(strength)
    view.ax.add_collection(
        PolyCollection(list(corners), facecolors=faces, edgecolors=edges, linewidths=0.5)
    )

    trips = columns["trips"][rows][firsts]
    widths = np.clip(8 / np.sqrt(len(chosen)), 0.4, 1.5) * np.sqrt(trips / trips.min()).clip(max=4)
    view.ax.add_collection(
        LineCollection(np.split(middles, firsts[1:]), colors=colors, linewidths=widths)
    )
    for ends, fill in (firsts, "white"), (lasts, colors):
        x, y = middles[ends].T
        view.ax.scatter(x, y, s=18 * widths, zorder=3).set(facecolor=fill, edgecolor=colors)
    marks = {"start": "white", "end": "0.3"}
    add_legend(
        view.ax,
        {
            name: Line2D([], [], ls="", marker="o", c="0.3", mfc=fill)
            for name, fill in marks.items()
        },
    )
    return view.finish()
