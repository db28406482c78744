"""From rows to what a collection holds: stacking, dropping, grouping and sorting them."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._sql import database
from waykin._warnings import warn
from waykin.collection.clock import clock_of
from waykin.collection.faults import check_order, check_planar, describe, usable_rows
from waykin.collection.fixes import Fixes, offsets_of
from waykin.columns import Column
from waykin.io.cells.labels import labels_of
from waykin.io.names import listed, plain
from waykin.io.options import Options
from waykin.io.rows import Rows
from waykin.io.sorting import sort_order
from waykin.io.table import relabel


def assemble(parts: Sequence[Rows], options: Options) -> dict[str, Any]:
    """The arguments of `Trajectories`. The rows are emptied, to free each column early."""
    rows = parts[0] if len(parts) == 1 else _stacked(parts)
    if absent := [name for name in options.kept_names if plain(name) not in map(plain, rows.kept)]:
        raise ValueError(f"keep= names {listed(absent)}, which the table lacks: check the spelling")
    usable, dropped = usable_rows(rows)
    used = slice(None) if usable.all() else np.flatnonzero(usable)
    owners, ids = _by_first_row(rows.labels.pop("id").take(used))
    persons, sources = (rows.labels.pop(role, None) for role in ("person", "source"))
    named: dict[str, Any] = {}
    if persons is not None:
        named["persons"] = _persons(persons.take(used), owners, ids, rows.roles)
    if sources is not None:
        named["sources"] = _sources(sources.take(used), owners, ids)
    offsets = offsets_of(np.bincount(owners))
    order = sort_order(owners, None if rows.times is None else rows.times[used])
    del owners, persons, sources
    fixes = _in_order(rows, order if isinstance(used, slice) else used[order], offsets)
    if not options.names_position:
        check_planar(fixes, rows.roles)
    if fixes.times is None and options.time is None:
        check_order(fixes)
    if dropped:
        warn(f"left out {sum(dropped.values()):,} of the rows ({describe(dropped)}); see .dropped")
    guessed = None if named.get("persons") is None else rows.guessed_persons
    facts = {"dropped": dropped, "roles": rows.roles, "zone": rows.zone, "guessed_persons": guessed}
    return {"fixes": fixes, "ids": ids, **named, **facts}


def _in_order(rows: Rows, order: NDArray[np.int64], offsets: NDArray[np.int64]) -> Fixes:
    points = np.empty((len(order), len(rows.axes))) if rows.axes else None
    # Gathering waits on memory, and releases the GIL.
    with database() as db, ThreadPoolExecutor(db.threads or 4) as pool:
        for axis, values in enumerate(pool.map(lambda values: values[order], rows.axes)):
            assert points is not None
            points[:, axis] = values
        rows.axes.clear()
        taken = pool.map(lambda name: rows.kept.pop(name).take(order), names := list(rows.kept))
        times = None if rows.times is None else rows.times[order]
        columns = dict(zip(names, taken, strict=True))
    clock = None if times is None else clock_of(times, rows.in_utc)
    places = _by_first_row(rows.labels["place"].take(order)) if "place" in rows.labels else ()
    return replace(Fixes(offsets, points, rows.lonlat, times, clock, *places), columns=columns)


def _by_first_row(column: Column) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """The codes and the labels in use, renumbered in order of first use."""
    codes, labels = column.values, labels_of(column)
    first = np.full(len(labels), len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    old = np.argsort(first)[: np.count_nonzero(first < len(codes))]
    new = np.empty(len(labels), np.int32)
    new[old] = np.arange(len(old))
    return new[codes], labels[old]


def _persons(
    persons: Column, owners: NDArray[np.int32], ids: NDArray[Any], roles: Mapping[str, str]
) -> NDArray[Any] | None:
    """Each trajectory's person, which is None where no row of it names one."""
    codes, labels = persons.values, labels_of(persons)
    of_owner = _one_per_owner(codes, owners, len(ids))
    clash = (codes != of_owner[owners]) & (codes >= 0)
    if clash.any():
        row = clash.argmax()
        one, other = labels[[codes[row], of_owner[owners[row]]]].tolist()
        both = [roles[role] for role in ("person", "id") if role in roles]
        raise ValueError(
            f"trajectory {ids.item(owners[row])!r} has rows of both {one!r} and {other!r} in the "
            f"column {both[0]!r}: pass id={both!r} to keep them apart, or person=False"
        )
    if (of_owner >= 0).all():
        return labels[of_owner]
    return None if (of_owner < 0).all() else Column(of_owner, labels.astype(object)).to_numpy()


def _sources(sources: Column, owners: NDArray[np.int32], ids: NDArray[Any]) -> NDArray[Any]:
    """Each trajectory's id before a split, which is its own where no row of it names one."""
    of_owner = _one_per_owner(sources.values, owners, len(ids))
    if (named := of_owner >= 0).all():
        return labels_of(sources)[of_owner]
    mixed = ids.astype(object)
    mixed[named] = labels_of(sources)[of_owner[named]]
    return mixed


def _one_per_owner(codes: NDArray[Any], owners: NDArray[np.int32], count: int) -> NDArray[np.int32]:
    """A code from the rows of each owner, or -1 if they are all empty."""
    of_owner = np.full(count, -1, np.int32)
    np.maximum.at(of_owner, owners, codes)
    return of_owner


def _stacked(parts: Sequence[Rows]) -> Rows:
    """The rows of several formats as one, in which an id is known by its text."""
    counts = [len(part.labels["id"]) for part in parts]
    kinds = {(len(part.axes), part.lonlat, "place" in part.labels) for part in parts}
    timed = [part for part in parts if part.times is not None]
    clocks = {clock_of(part.times, part.in_utc).value for part in timed if part.times is not None}
    if len(kinds) > 1 or len(clocks) > 1:
        differ = "kinds of position" if len(kinds) > 1 else " and ".join(sorted(clocks))
        raise ValueError(
            f"the files of different formats mix {differ}: give tz= if only a zone is missing, "
            'or read one format at a time, with a pattern such as "*.gpx"'
        )

    def stack(tables: Sequence[Mapping[str, Column]]) -> dict[str, Column]:
        names = dict.fromkeys(name for table in tables for name in table)
        sized = list(zip(tables, counts, strict=True))
        return {n: Column.concat([t.get(n, Column.nulls(k)) for t, k in sized]) for n in names}

    labels = [
        {role: relabel(c.values, list(map(str, labels_of(c)))) for role, c in part.labels.items()}
        for part in parts
    ]
    times = stack([{} if p.times is None else {"": Column(p.times)} for p in parts]).get("")
    outliers = [np.broadcast_to(p.outliers, k) for p, k in zip(parts, counts, strict=True)]
    return replace(
        (timed or parts)[0],
        labels={role: column.to_text() for role, column in stack(labels).items()},
        axes=[np.concatenate(axis) for axis in zip(*(part.axes for part in parts), strict=True)],
        times=None if times is None else times.values,
        zone=next((part.zone for part in timed if part.zone), None),
        kept=stack([part.kept for part in parts]),
        outliers=np.concatenate(outliers),
        roles={role: name for part in reversed(parts) for role, name in part.roles.items()},
        guessed_persons=next((p.guessed_persons for p in parts if p.guessed_persons), None),
    )
