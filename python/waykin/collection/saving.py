"""Writing a collection, and restoring one from the Parquet file that it was written to.

That file is the plain table of `tables.fix_sheet`, which any program can read. What a table cannot
say is in a JSON record in its metadata, whose ``version`` rises whenever a release that knew only
the last one would misread it.
"""

import os
import zlib
from collections.abc import Collection, Container, Mapping
from dataclasses import replace
from datetime import timedelta, timezone, tzinfo
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._files import replacing
from waykin._warnings import warn
from waykin.collection.display import axis_names
from waykin.collection.fixes import Clock, Fixes
from waykin.collection.tables import Contents, fix_sheet, map_sheet
from waykin.columns import Column
from waykin.io import stored
from waykin.io.names import SOURCE
from waykin.io.writing.files import ending_of, write_sheet
from waykin.io.writing.geopackage import write_layers
from waykin.io.writing.sheet import unused_name
from waykin.times.zones import as_zone, named_zone

_SAMPLING = ("waykin_silence", "waykin_gap_limit")


def write(trips: Contents, path: str | os.PathLike[str], geometry: str | None) -> None:
    """Write the file whole or not at all; see `Trajectories.write`."""
    ending = ending_of(path)
    if geometry is not None and ending not in (".gpkg", ".geojson"):
        raise ValueError(f"geometry= is for .gpkg and .geojson, not for {ending}: leave it out")
    if ending == ".parquet":
        with replacing(path) as draft:
            _save(trips, draft)
    elif ending == ".gpkg":
        kinds = ("lines", "points") if geometry is None else (geometry,)
        with replacing(path) as draft:
            write_layers({kind: map_sheet(trips, kind) for kind in kinds}, draft)
    elif ending in (".geojson", ".gpx"):
        write_sheet(map_sheet(trips, geometry or "lines"), path)
    else:
        write_sheet(fix_sheet(trips), path)


def _save(trips: Contents, file: Path) -> None:
    fixes, types = trips.fixes.without_unused_labels(), {}

    def storable(name: str, labels: NDArray[Any] | None) -> Any:
        if labels is not None:
            labels, types[name] = stored.encode_labels(labels, name)
        return labels

    sheet = fix_sheet(
        replace(
            trips,
            fixes=replace(fixes, place_labels=storable("place", fixes.place_labels)),
            ids=storable("id", trips.ids),
            persons=storable("person", trips.persons),
            sources=storable(SOURCE, trips.sources),
        )
    )
    columns, sampling = dict(sheet.columns), []
    kept = list(columns)[len(columns) - len(fixes.columns) :]
    if fixes.sampling is not None:
        sampling = [unused_name(name, set(map(str.lower, columns))) for name in _SAMPLING]
        columns.update(zip(sampling, fixes.sampling.T, strict=True))
    record = {
        "axes": axis_names(fixes),
        "clock": fixes.clock and fixes.clock.name,
        "zone": _zone_record(trips.zone),
        "labels": types,
        "kept": [
            {"name": name, "column": column, "kind": fixes.columns[name].kind}
            for name, column in zip(fixes.columns, kept, strict=True)
        ],
        "sampling": sampling,
        "guessed_persons": trips.guessed_persons,
        "roles": trips.roles,
        "dropped": trips.dropped,
        "checksum": _checksum(fixes),
    }
    stored.write_table(replace(sheet, columns=columns), record, file)


def restore(file: Path, record: dict[str, Any], keep: Container[str]) -> Contents | None:
    """The collection in a file that has this record, with the kept columns named.

    None, with a warning, if another program has changed the rows and left the record in place.
    """
    kept = [entry for entry in record["kept"] if entry["name"] in keep]
    unwanted = {entry["column"] for entry in record["kept"] if entry not in kept}
    columns = stored.read_table(file, record, unwanted)
    fixes = columns and _fixes(columns, record, kept)
    if not columns or not fixes or _checksum(fixes) != record["checksum"]:
        warn(f"{file} has been changed since waykin wrote it, so it is read as any other table")
        return None

    def labels(name: str, column: str) -> NDArray[Any]:
        firsts = columns[column].take(fixes.offsets[:-1])
        return stored.decode_labels(firsts, record["labels"][name])

    return Contents(
        fixes,
        labels("id", "id"),
        labels("person", "person") if "person" in record["labels"] else None,
        labels(SOURCE, SOURCE if SOURCE in columns else "id"),
        record["dropped"],
        record["roles"],
        stored_zone(record),
        record["guessed_persons"],
    )


def as_kept(
    columns: Mapping[str, Column], records: Collection[dict[str, Any]]
) -> dict[str, Column]:
    """The kept columns of saved files that were read as plain tables, as they once were."""
    own = {name for record in records for name in record["sampling"]}
    kinds = {entry["column"]: entry["kind"] for record in records for entry in record["kept"]}
    return {n: _of_kind(column, kinds.get(n)) for n, column in columns.items() if n not in own}


def stored_zone(record: dict[str, Any]) -> tzinfo | None:
    """The zone that the times were given in."""
    zone = record["zone"]
    return timezone(timedelta(seconds=zone)) if isinstance(zone, float) else zone and as_zone(zone)


def _fixes(columns: dict[str, Column], record: dict[str, Any], kept: list[dict[str, str]]) -> Fixes:
    def stacked(names: list[str]) -> NDArray[np.float64] | None:
        return np.column_stack([columns[name].values for name in names]) if names else None

    owners = columns["trajectory" if "trajectory" in columns else "id"]
    ends = np.flatnonzero(np.r_[owners.changes(), True][: len(owners)]) + 1
    places = place_labels = None
    if "place" in record["labels"]:
        _, firsts, codes = np.unique(
            columns["place"].values, return_index=True, return_inverse=True
        )
        places = codes.astype(np.int32)
        place_labels = stored.decode_labels(
            columns["place"].take(firsts), record["labels"]["place"]
        )
    return Fixes(
        np.r_[0, ends],
        stacked(record["axes"]),
        "lon" in record["axes"],
        record["clock"] and columns["time"].values,
        record["clock"] and Clock[record["clock"]],
        places,
        place_labels,
        {entry["name"]: _of_kind(columns[entry["column"]], entry["kind"]) for entry in kept},
        stacked(record["sampling"]),
    )


def _of_kind(column: Column, kind: str | None) -> Column:
    """Durations are written as seconds."""
    if (kind, column.kind) != ("duration", "number"):
        return column
    return Column(np.rint(column.values * 1e6).astype("m8[us]"))


def _zone_record(zone: tzinfo | None) -> str | float | None:
    """The zone's name, or its seconds ahead of UTC."""
    if zone is None:
        return None
    if named := named_zone(zone):
        return named.key
    if (offset := zone.utcoffset(None)) is None:
        raise ValueError(
            f"the time zone {zone!r} has no name to store: "
            'make the trajectories with one, such as tz="Europe/Lisbon"'
        )
    return offset.total_seconds()


def _checksum(fixes: Fixes) -> int:
    """Of the columns that kernels trust to be finite and in order."""
    checksum = 0
    for array in (fixes.offsets, fixes.points, fixes.times):
        if array is not None:
            # Parquet does not keep the sign of a zero, and adding one drops it.
            checksum = zlib.crc32(np.add(array, 0, order="C").view(np.uint8).data, checksum)
    return checksum
