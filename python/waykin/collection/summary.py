"""How far and how fast trajectories go."""

from datetime import tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin.collection.arguments import need_speeds
from waykin.collection.display import axis_names
from waykin.collection.fixes import Clock, Fixes
from waykin.collection.gaps import find_gaps
from waykin.columns import Column
from waykin.geometry import Floats
from waykin.io.writing.sheet import Cells, Sheet


def speeds(fixes: Fixes) -> Floats:
    """The speed of the step that leads to each fix."""
    need_speeds(fixes, "speeds")
    return _core.speeds(fixes.to_log())


def summarize(
    fixes: Fixes,
    ids: NDArray[Any],
    persons: NDArray[Any] | None,
    zone: tzinfo | None,
    max_gap: object,
) -> Sheet:
    """A row per trajectory."""
    nobody = np.full(len(ids), None)
    columns: dict[str, Cells] = {"id": ids, "person": nobody if persons is None else persons}
    columns |= totals(fixes, max_gap)
    for name, column in constant_columns(fixes).items():
        label = name
        while label in columns or (label != name and label in fixes.columns):
            label += "_kept"
        columns[label] = column
    return Sheet(columns, fixes.shown_zone(zone))


def totals(fixes: Fixes, max_gap: object = None, *, quiet: bool = False) -> dict[str, NDArray[Any]]:
    """The size, span, travel and end points of each trajectory; NaN if the fixes cannot tell."""
    firsts, lasts = fixes.firsts(), fixes.lasts()
    unknown = np.full(len(fixes.offsets) - 1, np.nan)
    columns: dict[str, NDArray[Any]] = {"fixes": fixes.lengths()}
    columns |= dict.fromkeys(("start", "end", "duration", "distance", "max_speed"), unknown)
    has_seconds = fixes.clock not in (None, Clock.UNIT)
    if firsts.times is not None and lasts.times is not None:
        columns.update(start=firsts.times, end=lasts.times)
    if has_seconds:
        columns["duration"] = fixes.spans() / 1e6
    if firsts.points is not None and lasts.points is not None:
        travel = _core.travel(fixes.to_log(), find_gaps(fixes, max_gap, quiet=quiet))
        columns.update(distance=travel[::2], max_speed=travel[1::2] if has_seconds else unknown)
        names = [f"{end}_{axis}" for end in ("start", "end") for axis in axis_names(fixes)]
        columns.update(zip(names, [*firsts.points.T, *lasts.points.T], strict=True))
    return columns


def constant_columns(fixes: Fixes) -> dict[str, Column]:
    """The kept columns that are constant within every trajectory, with a row for each."""
    within = ~fixes.is_first()[1:]
    return {
        name: column.take(fixes.offsets[:-1])
        for name, column in fixes.columns.items()
        if not (column.changes() & within).any()
    }
