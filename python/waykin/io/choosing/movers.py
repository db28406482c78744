"""Telling from the fixes themselves whether a table holds one mover or several."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.columns import Column
from waykin.io.cells.labels import as_labels
from waykin.io.choosing.roles import Roles, is_mover
from waykin.io.names import keys_of, listed, open_to_roles, plain, words
from waykin.io.sorting import sort_order
from waykin.io.table import FILE, PART, Table

_MEASURED = keys_of(
    "x y z ele elevation alt altitude height depth speed velocity sog cog course heading bearing "
    "accuracy dop hdop vdop pdop sat sats satellites distance seq ew ns index unnamed date time "
    "timestamp geometry battery temperature occupied occupancy provider quality"
)
_NOT_MOVERS = keys_of(
    "loc location place venue stop station cell site zone region road segment link edge lane "
    "event route line type status class category mode activity frame grid"
)
_ID_LIKE = re.compile(r"id|identifier|uuid|serial|callsign|[a-z]id|.*[a-z]{3}id(?<!valid)")


def in_doubt(table: Table, roles: Roles) -> list[str] | None:
    """The other columns that `settled_id` must see, or None if the id needs no settling."""
    files = [FILE] if FILE in table.head else []
    others = open_to_roles(roles.others(table))
    if roles.id and roles.source:  # Only waykin writes sources, and its ids number no rows.
        return None
    if roles.id:
        may_be_key = plain(roles.id[0]) == "id" and not _repeats(table.head, *roles.id, *files)
        return [*roles.id, *files, *filter(is_id_like, others)] if may_be_key else None
    if PART in table.head:
        return None
    return [name for name in others if not words(name) & _MEASURED or "id" in words(name)]


def is_id_like(name: str) -> bool:
    """Whether a name such as ``object_id`` or ``SID`` may be that of a mover's id."""
    has_word = any(map(_ID_LIKE.fullmatch, [*words(name), plain(name)]))
    return (has_word or is_mover(name)) and not words(name) & _NOT_MOVERS


def settled_id(
    roles: Roles,
    columns: Mapping[str, Column],
    suspects: Mapping[str, Column],
    times: NDArray[Any] | None,
    axes: Sequence[NDArray[Any]],
) -> tuple[str, ...]:
    """The id of a table with no usual name for one, or with an "id" that may number its rows.

    It is empty if each file holds one mover. Doubt is an error.
    """
    count = len(axes[0]) if axes else len(next(iter(columns.values())))
    files = columns[FILE].values if FILE in columns else np.zeros(count, np.int32)
    if not roles.id:
        return _hidden_id(suspects, files, times, axes) if suspects else ()
    if roles.person is not None:
        is_key = roles.person != "person" and not _repeats(columns, *roles.id)
        return (roles.person,) if is_key else roles.id
    if times is None or _repeats(columns, *roles.id, *columns.keys() & {FILE}):
        return roles.id
    if found := _mover_id({n: c for n, c in suspects.items() if n != FILE}, times, axes):
        return found
    steps = np.diff(times).astype(np.float64)[np.diff(files) == 0]
    in_order = 10 * min(np.sum(steps < 0), np.sum(steps > 0)) <= len(steps)
    return () if in_order and _Steps(files, times, axes).form_a_path() else roles.id


def _hidden_id(
    suspects: Mapping[str, Column],
    files: NDArray[Any],
    times: NDArray[Any] | None,
    axes: Sequence[NDArray[Any]],
) -> tuple[str, ...]:
    steps = _Steps(files, times, axes)
    if not (telling := [name for name, column in suspects.items() if steps.break_with(column)]):
        return ()
    if found := _mover_id({name: suspects[name] for name in telling}, times, axes):
        return found
    raise ValueError(
        f"none of the columns {listed(telling)} has a usual name for an id: name it with "
        "id=, or pass id=False if the rows are all one trajectory"
    )


def _mover_id(
    columns: Mapping[str, Column], times: NDArray[Any] | None, axes: Sequence[NDArray[Any]]
) -> tuple[str, ...]:
    """The one column named like an id whose values repeat, if each is in one place at a time."""
    ids = {name: as_labels(columns[name], name).values for name in filter(is_id_like, columns)}
    ids = {
        name: codes
        for name, codes in ids.items()
        if 0 < 2 * (codes.max(initial=-1) + 1) <= len(codes)
    }
    if len(ids) != 1 or (times is not None and _Steps(ids[min(ids)], times, axes).collide()):
        return ()
    return tuple(ids)


def _repeats(columns: Mapping[str, Column], *names: str) -> bool:
    """Whether two rows that have a value in the first column agree in all those named."""
    known = ~columns[names[0]].is_null()
    cells = [columns[name].values[known] for name in names]
    order = np.lexsort(cells)
    return bool(np.all([np.diff(column[order]) == 0 for column in cells], axis=0).any())


class _Steps:
    """The steps from each usable fix to the next, in order of time within each group."""

    def __init__(
        self, groups: NDArray[Any], times: NDArray[Any] | None, axes: Sequence[NDArray[Any]]
    ) -> None:
        self._is_known = times is not None and bool(axes)
        clock = np.zeros(len(groups)) if times is None else times
        rows = np.flatnonzero(~np.isnan(clock) & np.isfinite(sum(axes, np.zeros(len(groups)))))
        if len(rows):
            rows = rows[sort_order(groups[rows] + 1, clock[rows])]
        self._rows = rows
        self._within = np.diff(groups[rows]) == 0
        self._points = np.column_stack([axis[rows] for axis in axes] or [rows])
        self._lengths = self._apart(1)[self._within]
        self._durations = np.diff(clock[rows]).astype(np.float64)[self._within]

    def collide(self) -> bool:
        """Whether a group is often in two places at once."""
        at_once = (self._durations == 0) & (self._lengths > 0)
        return bool(5 * np.count_nonzero(at_once) > len(at_once))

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
