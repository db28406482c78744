"""Telling from the fixes themselves whether a table holds one mover or several."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.columns import Column
from waykin.io.names import keys_of, listed, plain, words

_MEASURED = keys_of(
    "x y z ele elevation alt altitude height depth speed velocity sog cog course heading bearing "
    "accuracy dop hdop vdop pdop sat sats satellites distance seq ew ns index unnamed date time "
    "timestamp geometry battery temperature"
)
_NOT_MOVERS = keys_of(
    "loc location place venue stop station cell site zone region road segment link edge lane "
    "event route line type status class category mode activity frame grid"
)
_ID_LIKE = re.compile(r"id|identifier|uuid|serial|callsign|[a-z]id|.*[a-z]{3}id(?<!valid)")


def may_name_movers(name: str) -> bool:
    """Whether the name leaves it open that the column tells trajectories apart."""
    return not words(name) & _MEASURED or "id" in words(name)


class Steps:
    """The steps from each usable fix to the next, in order of time within each group."""

    def __init__(
        self, groups: NDArray[Any], times: NDArray[Any] | None, axes: Sequence[NDArray[Any]]
    ) -> None:
        self._is_known = times is not None and bool(axes)
        clock = np.zeros(len(groups)) if times is None else times
        rows = np.flatnonzero(~np.isnan(clock) & np.isfinite(sum(axes, np.zeros(len(groups)))))
        self._rows = rows = rows[np.lexsort((clock[rows], groups[rows]))]
        self._within = np.diff(groups[rows]) == 0
        self._points = np.column_stack([axis[rows] for axis in axes] or [rows])
        self._lengths = self._apart(1)[self._within]
        self._durations = np.diff(clock[rows]).astype(np.float64)[self._within]

    def collide(self) -> bool:
        """Whether a group is often in two places at once."""
        at_once = (self._durations == 0) & (self._lengths > 0)
        return 5 * np.count_nonzero(at_once) > len(at_once)

    def form_a_path(self) -> bool:
        """Whether fixes lie much nearer to the next than to those long after."""
        if not self._is_known or len(self._lengths) < 3 or self.collide():
            return False
        return bool(np.median(self._lengths) < 0.55 * np.median(self._apart(len(self._rows) // 2)))

    def break_with(self, column: Column) -> bool:
        """Whether the fixes jump, in space or time, where the column's value changes."""
        if column.kind in ("instant", "duration") or np.nansum(column.values % 1):
            return False
        column = column.take(self._rows)
        if 4 * np.count_nonzero(column.is_null()) > len(column):  # An id is on nearly every row.
            return False
        changes = column.changes()[self._within]
        if not changes.any() or not self._is_known or self.collide():
            return bool(changes.any())
        if changes.mean() > 0.5:  # Either a reading, or movers that take turns.
            distinct = len(np.unique(column.values))
            takes_turns = distinct <= (len(changes) / 2 if column.kind == "text" else 3)
            return takes_turns or not self.form_a_path()
        return any(
            np.median(steps[changes]) > 3 * np.quantile(steps[~changes], 0.9)
            for steps in (self._lengths, self._durations)
        )

    def _apart(self, rows: int) -> NDArray[np.float64]:
        return np.asarray(np.abs(self._points[rows:] - self._points[:-rows]).sum(axis=1))


def hidden_id(
    columns: Mapping[str, Column],
    files: NDArray[Any],
    times: NDArray[Any] | None,
    axes: Sequence[NDArray[Any]],
) -> str | None:
    """The column that tells movers apart, or None if each file holds one. Doubt is an error."""
    steps = Steps(files, times, axes) if columns else None
    suspects = [name for name, column in columns.items() if steps and steps.break_with(column)]
    if not suspects:
        return None
    ids = [
        name
        for name in suspects
        if (any(map(_ID_LIKE.fullmatch, words(name))) or _ID_LIKE.fullmatch(plain(name)))
        and not words(name) & _NOT_MOVERS
        and 2 * len(np.unique(columns[name].values)) <= len(files)
    ]
    if len(ids) == 1 and (
        times is None or not Steps(columns[ids[0]].values, times, axes).collide()
    ):
        return ids[0]
    raise ValueError(
        f"none of the columns {listed(suspects)} has a usual name for an id: name it with "
        "id=, or pass id=False if the rows are all one trajectory"
    )
