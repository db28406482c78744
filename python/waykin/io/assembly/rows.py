"""From converted columns to a collection: dropping, grouping and sorting rows."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection.clock import as_times
from waykin.collection.fixes import LARGEST_COORDINATE, Clock, Fixes, offsets_of
from waykin.collection.trajectories import Trajectories
from waykin.io.assembly.sorting import sort_order
from waykin.io.options import Options
from waykin.io.tables.table import Labels, Times


@dataclass
class Rows:
    """A row per fix, in the source's order. `assemble` empties it, to free each column early."""

    ids: Labels
    axes: list[NDArray[np.float64]]
    lonlat: bool
    times: Times | None
    places: Labels | None
    persons: Labels | None
    sources: Labels | None


def assemble(rows: Rows, options: Options, chosen: Mapping[str, str]) -> Trajectories:
    """Leave out unusable rows, group the others by id and sort each group by time."""
    times, clock = (None, None) if rows.times is None else _on_one_clock(rows, options)
    zone = options.tz or (rows.times.zone if rows.times else None)
    rows.times = None
    keep, dropped = _usable(rows, times, chosen)
    kept = slice(None) if keep.all() else np.flatnonzero(keep)
    owners, codes = _by_first_row(rows.ids.codes[kept], len(rows.ids.values))
    ids = rows.ids.values[codes]
    persons = rows.persons and _persons(rows.persons, kept, owners, ids, chosen)
    sources = rows.sources and _sources(rows.sources, kept, owners, ids)
    offsets = offsets_of(np.bincount(owners))
    order = sort_order(owners, None if times is None else times[kept])
    del owners
    if not isinstance(kept, slice):
        order = kept[order]

    with ThreadPoolExecutor() as pool:  # Gathering waits on memory, and releases the GIL.
        columns = list(
            pool.map(lambda c: c[order], rows.axes if times is None else [*rows.axes, times])
        )
    rows.axes.clear()
    times = None if times is None else columns.pop()
    points = np.column_stack(columns) if columns else None
    places = labels = None
    if rows.places is not None:
        places, codes = _by_first_row(rows.places.codes[order], len(rows.places.values))
        labels = rows.places.values[codes]
    for column in (offsets, points, times, places, labels, ids, persons, sources):
        if column is not None:
            column.flags.writeable = False
    guessed = chosen.get("person") if options.person is None and persons is not None else None
    if guessed and any(word in guessed.lower() for word in ("person", "user", "uid", "driver")):
        guessed = None
    fixes = Fixes(offsets, points, rows.lonlat, times, clock, places, labels)
    return Trajectories(
        fixes,
        ids,
        persons=persons,
        sources=sources,
        dropped=dropped,
        roles=chosen,
        zone=zone,
        guessed_persons=guessed,
    )


def _by_first_row(codes: NDArray[np.int32], count: int) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """Renumber codes in order of first use. Also gives the old code of each new one."""
    first = np.full(count, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    old = np.argsort(first)[: np.count_nonzero(first < len(codes))]
    new = np.empty(count, np.int32)
    new[old] = np.arange(len(old))
    return new[codes], old


def _on_one_clock(rows: Rows, options: Options) -> tuple[NDArray[Any], Clock]:
    assert rows.times is not None
    values, in_utc, _ = rows.times
    if np.any(in_utc):
        local = ~(np.isnat(values) | in_utc)
        times, clock = as_times(values, tz="UTC")
        if not local.any():
            return times, clock
        if options.tz is None:
            raise ValueError(
                f"some times have a time zone and others, such as {values[local.argmax()]} in "
                f"row {local.argmax() + 1}, have none: give the zone of those with tz="
            )
        owners = rows.ids.codes[local].astype(np.int64)
        times[local] = as_times(values[local], tz=options.tz, owners=owners)[0]
        return times, clock
    movers = None if options.tz is None else rows.ids.codes.astype(np.int64)
    return as_times(values, tz=options.tz, time_unit=options.time_unit, owners=movers)


def _usable(
    rows: Rows, times: NDArray[Any] | None, chosen: Mapping[str, str]
) -> tuple[NDArray[np.bool_], dict[str, int]]:
    """Which rows to keep, and how many fail for each reason. A row counts under its first."""
    faults = {}
    if rows.axes:
        faults["no position"] = ~np.logical_and.reduce([np.isfinite(axis) for axis in rows.axes])
        if rows.lonlat:
            faults["off the globe"] = _off_the_globe(rows.axes, ~faults["no position"], chosen)
        else:
            _check_size(rows.axes, ~faults["no position"])
    if rows.places is not None:
        faults["no place"] = rows.places.codes < 0
    if times is not None:
        faults["no time"] = np.isnan(times)
    faults["no id"] = rows.ids.codes < 0

    keep = np.ones(len(rows.ids.codes), bool)
    dropped = {}
    for reason, faulty in faults.items():
        if count := int(np.count_nonzero(keep & faulty)):
            dropped[reason] = count
            keep &= ~faulty
    if not keep.any():
        cause = describe(dropped) or "the table is empty"
        columns = ", ".join(f"{role}={name!r}" for role, name in chosen.items())
        remedy = ", or pass time=False" if "no time" in dropped else ""
        raise ValueError(f"no row is usable ({cause}): check the columns {columns}{remedy}")
    return keep, dropped


def describe(dropped: Mapping[str, int]) -> str:
    """The counts of rows left out, in words."""
    return ", ".join(f"{reason}: {count:,}" for reason, count in dropped.items())


def _off_the_globe(
    axes: list[NDArray[np.float64]], known: NDArray[np.bool_], chosen: Mapping[str, str]
) -> NDArray[np.bool_]:
    lon, lat = axes
    off: NDArray[np.bool_] = known & ((lon < -180) | (lon > 360) | (lat < -90) | (lat > 90))
    if 2 * np.count_nonzero(off) > np.count_nonzero(known):
        row = off.argmax()
        source = " and ".join(repr(chosen[role]) for role in ("lon", "lat") if role in chosen)
        raise ValueError(
            f"most positions are off the globe, such as longitude {lon[row]}, latitude {lat[row]} "
            f"in row {row + 1}: are {source or 'the coordinates'} swapped? Name the right columns "
            "with lon= and lat=, or with x= and y= if they are not degrees"
        )
    return off


def _check_size(axes: list[NDArray[np.float64]], known: NDArray[np.bool_]) -> None:
    for axis in axes:
        huge = known & ((axis > LARGEST_COORDINATE) | (axis < -LARGEST_COORDINATE))
        if huge.any():
            raise ValueError(
                f"the coordinate {axis[huge.argmax()]} in row {huge.argmax() + 1} is beyond "
                f"{LARGEST_COORDINATE:g}: empty it if it marks a missing value, or rescale"
            )


def _persons(
    persons: Labels,
    kept: slice | NDArray[Any],
    owners: NDArray[np.int32],
    ids: NDArray[Any],
    chosen: Mapping[str, str],
) -> NDArray[Any] | None:
    """Each trajectory's person, which is None where no row of it names one."""
    codes = persons.codes[kept]
    of_owner = _one_per_owner(codes, owners, len(ids))
    clash = (codes != of_owner[owners]) & (codes >= 0)
    if clash.any():
        row = clash.argmax()
        owner = owners[row]
        one, other = persons.values[[codes[row], of_owner[owner]]].tolist()
        both = [chosen["person"], *([chosen["id"]] if "id" in chosen else [])]
        raise ValueError(
            f"trajectory {ids.item(owner)!r} has rows of both {one!r} and {other!r} in the column "
            f"{chosen['person']!r}: pass id={both!r} to keep them apart, or person=False"
        )
    if (of_owner < 0).all():
        return None
    if (of_owner < 0).any():
        return np.append(persons.values.astype(object), np.array([None]))[of_owner]
    return persons.values[of_owner]


def _sources(
    sources: Labels, kept: slice | NDArray[Any], owners: NDArray[np.int32], ids: NDArray[Any]
) -> NDArray[Any]:
    """Each trajectory's id before a split, which is its own where no row of it names one."""
    of_owner = _one_per_owner(sources.codes[kept], owners, len(ids))
    if (named := of_owner >= 0).all():
        return sources.values[of_owner]
    mixed = ids.astype(object)
    mixed[named] = sources.values[of_owner[named]]
    return mixed


def _one_per_owner(
    codes: NDArray[np.int32], owners: NDArray[np.int32], count: int
) -> NDArray[np.int32]:
    """A code from the rows of each owner, or -1 if they are all empty."""
    of_owner = np.full(count, -1, np.int32)
    np.maximum.at(of_owner, owners, codes)
    return of_owner
