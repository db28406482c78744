"""Parquet files as one table, whose columns are matched by name."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from waykin._sql import Database, database, file_list, identifier
from waykin.io.formats.arrow_schema import Temporal, temporal_columns
from waykin.io.formats.gis import read_gis
from waykin.io.formats.opening import blaming
from waykin.io.formats.queries import is_zoned, query_table
from waykin.io.names import plain
from waykin.io.options import Options
from waykin.io.table import FILE, Table
from waykin.times.zones import named_zone

_PARTITION = re.compile("([^/=]+)=([^/]*)")
_TO_MICROSECONDS = {"s": "* 1000000", "ms": "* 1000", "us": "", "ns": "// 1000"}
_SINCE_1970 = {
    "Y-DEC": "to_years({})",
    "Q-DEC": "to_months(3 * {})",
    "M": "to_months({})",
    "W-SUN": "to_days(7 * {} - 10)",
    "D": "to_days({})",
    "h": "to_hours({})",
    "min": "to_minutes({})",
} | {unit: f"to_microseconds({{}} {scale})" for unit, scale in _TO_MICROSECONDS.items()}
"""When a pandas period starts, from the count that is stored."""


class _Field(NamedTuple):
    name: str
    kind: str
    value: str
    """SQL for its true value, in which ``{}`` is the stored one."""
    zone: str


@contextmanager
def open_parquet(files: Mapping[Path, str], options: Options, root: Path) -> Iterator[Table]:
    """The rows of the files. Folders such as ``id=7`` below `root` are columns too."""
    import duckdb

    with database() as db:
        try:
            notes = _notes(db, list(files))
            if b"geo" in notes[next(iter(files))] and not options.names_position:
                first = file_list([next(iter(files))])
                stored = [name for (name,) in db.rows(f"SELECT name FROM parquet_schema({first})")]
                yield read_gis(
                    files, options, _partitions([*files], root, stored[1:]), parquet=True
                )
            else:
                yield _table(db, files, notes, root)
        except (duckdb.Error, ValueError) as error:
            # DuckDB's message may quote the damaged bytes, and so fail to be decoded.
            cause = error.__cause__ or error
            if isinstance(cause, duckdb.Error | UnicodeError):
                db.close()
                for file in files:
                    _check_pages(db, file)
            raise


def _notes(db: Database, files: list[Path]) -> dict[Path, dict[bytes, bytes]]:
    notes: dict[Path, dict[bytes, bytes]] = {file: {} for file in files}
    for file, key, value in db.rows(f"FROM parquet_kv_metadata({file_list(files)})"):
        notes[Path(file)][key] = value
    return notes


def _table(
    db: Database, files: Mapping[Path, str], notes: Mapping[Path, Mapping[bytes, bytes]], root: Path
) -> Table:
    stored = dict(
        db.rows(
            "SELECT file_name, list((name, type, duckdb_type) ORDER BY column_id) "
            f"FROM parquet_schema({file_list(files)}) GROUP BY ALL"
        )
    )
    groups = []
    for (schema, arrow), run in groupby(
        files, lambda file: (stored[str(file)], notes[file].get(b"ARROW:schema"))
    ):
        alike = list(run)
        with blaming(alike[0]):
            temporal = temporal_columns(arrow) if arrow else Temporal({}, {})
            periods = _periods(notes[alike[0]].get(b"pandas", b"{}"))
        int96 = {name for name, kind, _ in schema if kind == "INT96"}
        groups.append((alike, _fields(db, alike[0], temporal, int96, periods)))

    by_name: dict[str, list[_Field]] = {}
    for _, fields in groups:
        for field in fields:
            by_name.setdefault(field.name.casefold(), []).append(field)
    keys = {alike: f"c{k}" for k, alike in enumerate(by_name)}
    reads, before = [], 0
    for paths, fields in groups:
        selected = [f"({before} + file_index)::INTEGER AS {identifier(FILE)}"]
        for k, field in enumerate(fields):
            # As text, each instant still says whether it has a zone.
            kinds = {other.kind for other in by_name[field.name.casefold()]}
            cast = "::VARCHAR" if len(kinds) > 1 and "zoned" in kinds else ""
            selected.append(f"{field.value.format(f'f{k}')}{cast} AS {keys[field.name.casefold()]}")
        # Renamed, no column can hide DuckDB's own file_index.
        reads.append(
            f"SELECT {', '.join(selected)} FROM read_parquet({file_list(paths)}, "
            f"hive_partitioning = false) AS t({', '.join(f'f{k}' for k in range(len(fields)))})"
        )
        before += len(paths)
    names = {fields[0].name: keys[alike] for alike, fields in by_name.items()}
    per_file = _partitions(list(files), root, list(names))
    per_file[FILE] = list(files.values())
    zones = {
        fields[0].name: zone
        for fields in by_name.values()
        if len(given := {field.zone for field in fields} - {""}) == 1
        if (zone := named_zone(given.pop()))
    }
    table = query_table(" UNION ALL BY NAME ".join(reads), per_file, names)
    return replace(table, zones=zones, is_typed=True)


def _periods(note: bytes) -> dict[str, str]:
    """The unit of each column of pandas periods."""
    return {
        column["field_name"]: unit[1]
        for column in json.loads(note).get("columns", ())
        if (unit := re.fullmatch(r"period\[\d*([\w-]+)\]", str(column.get("numpy_type"))))
    }


def _fields(
    db: Database, file: Path, temporal: Temporal, int96: set[str], periods: Mapping[str, str]
) -> list[_Field]:
    relation = db.connection.sql(
        f"FROM read_parquet({file_list([file])}, hive_partitioning = false)"
    )
    fields = []
    for name, kind in zip(relation.columns, map(str, relation.types), strict=True):
        value = "{}"
        if name in temporal.units and kind == "BIGINT":
            value = f"to_microseconds({{}} {_TO_MICROSECONDS[temporal.units[name]]})"
        elif name in periods and kind == "BIGINT":
            since = _SINCE_1970.get(periods[name])
            # As text, one of another calendar can be kept, but cannot pass for seconds.
            value = (
                f"(TIMESTAMP '1970-01-01' + {since})"
                if since
                else f"('pandas period[{periods[name]}] ' || {{}})"
            )
        # Spark's instants are in UTC, which only Arrow's schema can deny.
        elif is_zoned(kind) or (name in int96 and temporal.zones.get(name, "UTC")):
            kind, value = "zoned", "{}::TIMESTAMPTZ"
        fields.append(_Field(name, kind, value, temporal.zones.get(name, "")))
    return fields


def _partitions(
    files: list[Path], root: Path, stored: Sequence[str]
) -> dict[str, list[str | None]]:
    """The values in the folders' names, for the columns that the files themselves lack."""
    while len(files) > 1 and "=" in root.name:
        root = root.parent
    pairs = [
        {unquote(key): unquote(value) for key, value in _PARTITION.findall(folders.as_posix())}
        for folders in (Path(*file.parts[len(root.parts) : -1]) for file in files)
    ]
    return {
        name: [
            None if (v := found.get(name)) == "__HIVE_DEFAULT_PARTITION__" else v for found in pairs
        ]
        for name in dict.fromkeys(name for found in pairs for name in found)
        if plain(name) not in map(plain, stored)
    }


def _check_pages(db: Database, file: Path) -> None:
    """Decode the whole file, since DuckDB does not say which of several is damaged."""
    import duckdb

    try:
        db.rows(f"SELECT max(hash(COLUMNS(*))) FROM read_parquet({file_list([file])})")
    except duckdb.OutOfMemoryException:
        raise
    except (duckdb.Error, UnicodeError) as error:
        cause = str(error).splitlines()[0]
        raise ValueError(f"{file} is damaged ({cause}): copy or export it again") from error
