"""From any table to a row per fix: its id, position, time, place, person and kept columns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._sql import database
from waykin.columns import Column
from waykin.io.cells import beside, kept, lines, numbers
from waykin.io.cells import times as timing
from waykin.io.cells.labels import labels_of
from waykin.io.cells.positions import read_axes, read_geometry
from waykin.io.choosing import movers
from waykin.io.choosing.roles import Roles, choose, guessed_from
from waykin.io.labelling import any_whole, check_no_totals, is_from_a_program, read_labels
from waykin.io.names import GUESSED, plain
from waykin.io.options import Options
from waykin.io.table import (
    FILE,
    PART,
    Geometries,
    Shortcuts,
    Table,
    as_text,
    relabel,
    says,
    texts_of,
)
from waykin.times import to_stored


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
    outliers: NDArray[np.bool_] | np.bool_
    roles: dict[str, str]
    """The name of each role's column."""
    guessed_persons: str | None


def read_rows(table: Table, given: Options) -> Rows:
    """Choose the table's columns, and load and convert them."""
    options = given.with_defaults(table.roles)
    roles = choose(table, options)
    position, shapes = roles.position, table.shapes
    first_axes = (table.head[name] for name in position.axes)
    mark = numbers.decimal_mark(first_axes, degrees=bool(position.lonlat))
    keep = roles.others(table) if options.keep is True else _asked_for(table, options)
    in_doubt = movers.in_doubt(table, roles) if options.id is None else None
    keep += roles.id if in_doubt and options.keep is True else ()
    extras = list(dict.fromkeys([*keep, *(in_doubt or ())]))
    columns = _load(table, roles, options, _shortcuts(table, extras, in_doubt, mark), mark)

    if position.geometry:
        shapes = read_geometry(columns[position.geometry], position.geometry, position.lonlat)
    axes = read_axes(columns, position) if shapes is None else lines.axes_of(shapes)
    written = timing.read_times(columns, roles.time, options, mark, in_file=FILE in table.head)
    others = {name: _as_kept(columns[name], table, mark) for name in extras}
    if shapes is not None and shapes.are_lines:
        labels, rows = read_labels(table, roles, columns), lines.rows_of(shapes)
        if FILE in (in_doubt or ()):
            is_timed = written is not None or shapes.times is not None
            labels["id"] = lines.apart_by_file(labels["id"], columns[FILE], is_timed)
        labels["id"] = lines.ids_of(labels.get("id"), len(shapes.counts))
        labels, others = ({n: c.take(rows) for n, c in part.items()} for part in (labels, others))
        written = lines.times_of(shapes, written, options)
    else:
        if in_doubt is not None:
            suspects = {name: others[name] for name in in_doubt}
            ids = movers.settled_id(roles, columns, suspects, written and written.values, axes)
            roles = replace(roles, id=ids)
        roles = replace(roles, id=roles.id or tuple(n for n in (PART, FILE) if n in columns)[:1])
        labels = read_labels(table, roles, columns)
        count = len(axes[0] if axes else labels["place"])
        labels.setdefault("id", Column(np.zeros(count, np.int32), np.array([0])))
    others = {n: others[n] for n in keep if n not in roles.id or n in options.kept_names}
    others |= {} if shapes is None else _kept_along(table, shapes, options, mark)

    times, in_utc, zone = None, False, options.tz
    if written is not None:
        times, in_utc = to_stored(written, options.tz, options.time_unit, labels["id"].values)
        zone = zone or table.zones.get(roles.time.get("time", "")) or written.zone
    needed = axes if times is None else [*axes, times]
    if options.place is None and axes:
        roles = _without_patchy_place(roles, labels, others if options.keep is True else {}, needed)
    is_sheet = not (table.is_typed or is_from_a_program(table, roles))
    if is_sheet and FILE in table.head and shapes is None:
        check_no_totals(labels["id"], len(texts_of(table.head[FILE])), needed)
    return Rows(
        labels,
        axes,
        bool(position.lonlat) if shapes is None else shapes.lonlat,
        times,
        in_utc,
        zone,
        others,
        np.any([says(columns[name], word) for name, word in roles.outliers.items()], axis=0),
        roles.described(shapes),
        guessed_from(roles.person, columns) if roles.person and given.person is None else None,
    )


def _shortcuts(
    table: Table, extras: list[str], in_doubt: list[str] | None, mark: str | None
) -> dict[str, Shortcuts]:
    """An id is as it was written, so the columns that may be one are loaded as text."""
    as_written = extras if table.is_typed else [FILE, *filter(movers.is_id_like, in_doubt or ())]
    return {
        name: Shortcuts() if name in as_written else kept.shortcuts(table.head[name], mark)
        for name in extras
    }


def _kept_along(
    table: Table, shapes: Geometries, options: Options, mark: str | None
) -> dict[str, Column]:
    return {
        name: _as_kept(lines.along(cells, shapes), table, mark)
        for name, cells in shapes.along.items()
        if options.keep is True or name in options.kept_names
    }


def _without_patchy_place(
    roles: Roles, labels: dict[str, Column], others: dict[str, Column], needed: list[NDArray[Any]]
) -> Roles:
    """Move the places to the kept columns if they would cost a fix, as nobody asked for them."""
    if not roles.place or not any_whole(labels["place"].is_null(), needed):
        return roles
    places = labels.pop("place")
    others[roles.place] = relabel(places.values, list(map(str, labels_of(places))))
    return replace(roles, place=None)


def _asked_for(table: Table, options: Options) -> list[str]:
    """The columns that `keep` names. Other files may have those that this table lacks."""
    exact = [name for name in options.kept_names if name in table.head]
    loose = {plain(name) for name in options.kept_names if name not in table.head}
    return exact + [name for name in table.head if plain(name) in loose and name != FILE]


def _load(
    table: Table, roles: Roles, options: Options, extras: Mapping[str, Shortcuts], mark: str | None
) -> dict[str, Column]:
    position = roles.position
    forms = [numbers.PLAIN, numbers.POINTED] if position.lonlat else [numbers.PLAIN]
    needed = dict.fromkeys(position.axes, Shortcuts(forms))
    needed |= timing.shortcuts(roles.time, table.head, options, mark)
    as_written = [*roles.id, roles.person, roles.place, position.geometry, *position.hemispheres]
    needed |= dict.fromkeys(filter(None, as_written), Shortcuts())
    for name in filter(table.lacking.get, needed):
        raise ValueError(
            f"{table.lacking[name]} has no column {name!r}, which other files have: "
            "read it by itself, or rename its columns"
        )
    optional = [roles.source, roles.service_day, *roles.outliers, GUESSED]
    optional += [] if roles.id else [PART, FILE]
    optional += [n for n, c in table.head.items() if n not in extras and beside.bears_on_time(n, c)]
    wanted = {**extras, **{name: Shortcuts() for name in table.head if name in optional}, **needed}
    columns = table.load(wanted)
    # Beside 2,5 a plain-looking 1.234 is over a thousand, unless it is degrees.
    kinds = {columns[name].kind for name in position.axes if table.head[name].kind == "text"}
    if len(kinds) > 1 and not position.lonlat:
        columns = table.load(wanted | dict.fromkeys(position.axes, Shortcuts()))
    if any(len(column) > 100_000 for column in columns.values()):
        with database() as db:
            db.close()  # It holds on to the memory of what it has dropped.
    return columns


def _as_kept(column: Column, table: Table, mark: str | None) -> Column:
    if column.labels is None:
        return Column.from_numpy(column.values) if column.kind == "number" else column
    return as_text(column) if table.is_typed else kept.typed(as_text(column), mark)
