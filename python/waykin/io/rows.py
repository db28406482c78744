"""From any table to a row per fix: its id, position, time, place, person and kept columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.columns import Column
from waykin.io import kept, numbers, timing
from waykin.io.labels import as_labels, joined, labels_of, without_stand_ins
from waykin.io.movers import Steps, hidden_id, may_name_movers
from waykin.io.names import GUESSED, open_to_roles, plain
from waykin.io.options import Options
from waykin.io.points import read_axes, read_geometry
from waykin.io.roles import Roles, choose, guessed_from
from waykin.io.table import FILE, PART, Shapes, Shortcuts, Table, relabel, texts_of, to_column
from waykin.times import Times, to_stored

PORTO_STEP = np.timedelta64(15, "s")
"""The time between the vertices of a line in the Porto taxi files."""

_SUMMARY = re.compile(r"((.* |sub)?total[es]?|sum|summe|gesamt|average|mean) ?:?", re.IGNORECASE)


@dataclass
class Rows:
    """A row per fix, in the source's order."""

    labels: dict[str, Column]
    """The "id", and any "person", "place" and "source"."""
    axes: list[NDArray[np.float64]]
    lonlat: bool
    times: NDArray[Any] | None
    in_utc: bool
    zone: str | tzinfo | None
    kept: dict[str, Column]
    outliers: NDArray[np.bool_] | bool
    roles: dict[str, str]
    """The name of each role's column."""
    guessed_persons: str | None
    axes_were_named: bool


def read_rows(table: Table, given: Options) -> Rows:
    """Choose the table's columns, and load and convert them."""
    options = given.with_defaults(table.roles)
    roles = choose(table, options)
    position = roles.position
    mark = numbers.decimal_mark(
        (table.head[n] for n in position.axes), degrees=bool(position.lonlat)
    )
    others = _other_columns(table, roles)
    keep = others if options.keep is True else _asked_for(table, options)
    may_lack_id = options.id is None and [plain(name) for name in roles.id] in ([], ["id"])
    suspects = [
        n for n in open_to_roles(others) if may_name_movers(n) and not roles.id and may_lack_id
    ]
    typing = Shortcuts() if table.is_typed else kept.shortcuts(mark)
    wanted = dict.fromkeys(keep, typing) | dict.fromkeys(suspects, Shortcuts())
    columns = _load(table, roles, options, wanted, mark)

    axes, shapes, written = read_axes(columns, position), table.shapes, None
    if position.geometry:
        shapes = read_geometry(columns[position.geometry], position.geometry, position.lonlat)
    if roles.time:
        written = timing.read_times(columns, roles.time, options, mark, in_file=FILE in table.head)
    extras = {name: kept.typed(columns[name], typing) for name in keep}
    count = len(shapes.counts) if shapes else len(next(iter(columns.values())))
    if shapes is not None:
        axes = list(_padded(shapes.vertices, shapes, np.nan).T)
    if shapes is None or not shapes.are_lines:
        times = None if written is None else written.values
        if may_lack_id:
            possible = {name: kept.typed(columns[name], typing) for name in suspects}
            roles = replace(roles, id=_settled_id(table, roles, columns, possible, times, axes))
        ids = roles.id or tuple(name for name in (PART, FILE) if name in table.head)[:1]
        roles = replace(roles, id=ids)
    labels = _labels(table, roles, columns)
    if shapes is not None and shapes.are_lines:
        labels["id"] = _ids_of_lines(labels.get("id"), count)
        lines = np.repeat(np.arange(count), np.maximum(shapes.counts, 1))
        labels = {role: column.take(lines) for role, column in labels.items()}
        extras = {name: column.take(lines) for name, column in extras.items()}
        written = _times_of_lines(shapes, written, lines, options)
    for name, cells in shapes.along.items() if shapes else ():
        if shapes and (options.keep is True or name in options.kept_names):
            extras[name] = kept.typed(_along(cells, shapes), typing)
    labels.setdefault("id", Column(np.zeros(count, np.int32), np.arange(1)))

    times, in_utc = None, False
    if written is not None:
        times, in_utc = to_stored(written, options.tz, options.time_unit, labels["id"].values)
    if options.place is None and roles.place and axes:
        placeless = labels["place"].is_null() & ~np.isnan(axes[0])
        if (placeless if times is None else placeless & ~np.isnan(times)).any():
            # A column that nobody asked for must not cost any fix.
            places = labels.pop("place")
            extras |= {roles.place: _as_kept(places)} if options.keep is True else {}
            roles = replace(roles, place=None)
    if not table.is_typed and FILE in table.head and not shapes:
        needed = axes if times is None else [*axes, times]
        _check_no_totals(labels["id"], len(texts_of(table.head[FILE])), needed)
    zone = table.zones.get(roles.time.get("time", "")) or (written and written.zone)
    return Rows(
        labels,
        axes,
        shapes.lonlat if shapes else bool(position.lonlat),
        times,
        in_utc,
        options.tz or zone or None,
        {n: c for n, c in extras.items() if n not in roles.id or n in options.kept_names},
        _is_false(columns[roles.shown]) if roles.shown else False,
        _described(roles, shapes),
        guessed_from(roles.person, columns) if roles.person and given.person is None else None,
        options.names_position,
    )


def _other_columns(table: Table, roles: Roles) -> list[str]:
    position = roles.position
    used = {*roles.labels(), *roles.time.values(), *position.axes, *position.hemispheres}
    return [n for n in table.head if n not in {*used, position.geometry, FILE, PART, GUESSED}]


def _asked_for(table: Table, options: Options) -> list[str]:
    """The columns that `keep` names. Other files may have those that this table lacks."""
    exact = [name for name in options.kept_names if name in table.head]
    loose = {plain(name) for name in options.kept_names if name not in table.head}
    return exact + [name for name in table.head if plain(name) in loose and name != FILE]


def _load(
    table: Table, roles: Roles, options: Options, others: Mapping[str, Shortcuts], mark: str | None
) -> dict[str, Column]:
    position = roles.position
    forms = [numbers.PLAIN, numbers.POINTED] if position.lonlat else [numbers.PLAIN]
    needed = dict.fromkeys(position.axes, Shortcuts(forms))
    needed |= timing.shortcuts(roles.time, table.head, options, mark)
    as_written = [*roles.id, roles.person, roles.place, position.geometry, *position.hemispheres]
    needed |= dict.fromkeys(filter(None, as_written), Shortcuts())
    for name in needed.keys() & table.lacking.keys():
        raise ValueError(
            f"{table.lacking[name]} has no column {name!r}, which other files have: "
            "read it by itself, or rename its columns"
        )
    by_file = [PART, FILE] if [plain(name) for name in roles.id] in ([], ["id"]) else []
    optional = [roles.source, roles.service_day, roles.shown, GUESSED, *by_file]
    wanted = {**others, **{name: Shortcuts() for name in optional if name in table.head}, **needed}
    columns = table.load(wanted)
    # Beside 2,5 a plain-looking 1.234 is over a thousand, unless it is degrees.
    kinds = {columns[name].kind for name in position.axes if table.head[name].kind == "text"}
    if len(kinds) > 1 and not position.lonlat:
        return table.load(wanted | dict.fromkeys(position.axes, Shortcuts()))
    return columns


def _settled_id(
    table: Table,
    roles: Roles,
    columns: Mapping[str, Column],
    suspects: Mapping[str, Column],
    times: NDArray[Any] | None,
    axes: Sequence[NDArray[Any]],
) -> tuple[str, ...]:
    """The id of a table with no usual name for one, or with an "id" that may number its rows."""
    count = len(axes[0]) if axes else len(next(iter(columns.values())))
    files = columns[FILE].values if FILE in columns else np.zeros(count, np.int32)
    if not roles.id:
        found = None if PART in columns else hidden_id(suspects, files, times, axes)
        return (found,) if found else ()
    (name,) = roles.id
    if _repeats(table.head[name], table.head.get(FILE)) or _repeats(
        columns[name], columns.get(FILE)
    ):
        return roles.id
    if roles.person is not None:
        is_key = roles.person != "person" and not _repeats(columns[name], None)
        return (roles.person,) if is_key else roles.id
    if times is None:
        return roles.id
    steps = np.diff(times).astype(np.float64)[np.diff(files) == 0]
    in_order = 10 * min(np.sum(steps < 0), np.sum(steps > 0)) <= len(steps)
    return () if in_order and Steps(files, times, axes).form_a_path() else roles.id


def _repeats(column: Column, files: Column | None) -> bool:
    """Whether some value is in two rows, of one file if those are given."""
    known = ~column.is_null()
    cells = [column.values[known], *([files.values[known]] if files is not None else [])]
    order = np.lexsort(cells)
    return bool(np.logical_and.reduce([c[order][1:] == c[order][:-1] for c in cells]).any())


def _labels(table: Table, roles: Roles, columns: Mapping[str, Column]) -> dict[str, Column]:
    named = {name: as_labels(columns[name], name) for name in dict.fromkeys(roles.labels())}
    for name in () if table.is_typed else {*roles.id, roles.person or FILE} - {FILE, PART}:
        named[name] = without_stand_ins(named[name], name)
    others = {"person": roles.person, "place": roles.place, "source": roles.source}
    labels = {role: named[name] for role, name in others.items() if name}
    if roles.id:
        labels["id"] = ids = joined([named[name] for name in roles.id])
        if roles.service_day:  # A timetable uses its trips' ids again each day.
            days = as_labels(columns[roles.service_day], roles.service_day)
            days = relabel(days.values + 1, ["?", *map(str, labels_of(days))])
            runs = joined([ids, days])
            labels["id"] = runs if len(labels_of(runs)) > len(labels_of(ids)) else ids
    return labels


def _ids_of_lines(ids: Column | None, count: int) -> Column:
    """A line with no id of its own is known by its row."""
    if ids is None:
        return Column(np.arange(count, dtype=np.int32), np.arange(count))
    if not len(unnamed := np.flatnonzero(ids.is_null())):
        return ids
    codes, labels = ids.values.copy(), labels_of(ids).tolist()
    codes[unnamed] = len(labels) + np.arange(len(unnamed))
    return relabel(codes, [*labels, *(f"unnamed line {row + 1}" for row in unnamed)])


def _times_of_lines(
    shapes: Shapes, starts: Times | None, lines: NDArray[np.int64], options: Options
) -> Times | None:
    if starts is not None:
        first, in_utc = starts.values, np.broadcast_to(starts.in_utc, len(starts.values))
        if first.dtype.kind != "M":
            first, in_utc = to_stored(starts, None, options.time_unit or "s")[0], ~in_utc
        steps = np.arange(len(lines)) - np.searchsorted(lines, np.arange(len(first)))[lines]
        return Times(first[lines] + steps * PORTO_STEP, in_utc[lines])
    if shapes.times is None or options.time is False:
        return None
    times = {"times": _along(shapes.times, shapes)}
    return timing.read_times(times, {"time": "times"}, options, None, in_file=False)


def _padded(values: NDArray[Any], shapes: Shapes, empty: float) -> NDArray[Any]:
    """A value for each vertex, and an empty one for each row that has no vertex."""
    return np.insert(values, np.cumsum(shapes.counts)[shapes.counts == 0], empty, axis=0)


def _along(cells: Any, shapes: Shapes) -> Column:
    column = to_column(cells)
    if shapes.counts.all():
        return column
    rows = _padded(np.arange(len(column)), shapes, -1)
    return to_column([*column.to_numpy().tolist(), None]).take(rows)


def _as_kept(labels: Column) -> Column:
    return kept.typed(
        to_column([*labels_of(labels).tolist(), None]).take(labels.values), Shortcuts()
    )


def _is_false(column: Column) -> NDArray[np.bool_]:
    column = column.to_text()
    return np.array([*(text.lower() in ("false", "f") for text in texts_of(column)), False])[
        column.values
    ]


def _check_no_totals(ids: Column, files: int, needed: Sequence[NDArray[Any]]) -> None:
    """A spreadsheet's row of totals would pass for a trajectory with a fix from each file."""
    counts = np.bincount(ids.values + 1, minlength=len(labels_of(ids)) + 1)[1:]
    for code in np.flatnonzero(counts <= files):
        name = str(labels_of(ids)[code])
        if _SUMMARY.fullmatch(name) and all(
            np.isfinite(a[ids.values == code]).any() for a in needed
        ):
            raise ValueError(
                f"the row with the id {name!r} seems to sum up the others: "
                "delete it, or give it another id if it is a fix"
            )


def _described(roles: Roles, shapes: Shapes | None) -> dict[str, str]:
    axes = ("lon", "lat") if roles.position.lonlat else ("x", "y", "z")
    chosen = {
        "id": "/".join(roles.id),
        "time": " + ".join(roles.time.values()),
        **dict(zip(axes, roles.position.axes, strict=False)),
        "position": shapes and shapes.name,
        "place": roles.place,
        "person": roles.person,
        "source": roles.source,
    }
    return {role: name for role, name in chosen.items() if name}
