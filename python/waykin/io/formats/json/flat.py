"""Large files of JSON records with nothing nested, which DuckDB scans on every core."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

from waykin._sql import database, file_list, identifier, literal
from waykin.io.formats.queries import query_table
from waykin.io.formats.records import MOST_FIELDS
from waykin.io.table import FILE, Table

WORTH_A_SCAN = 1 << 20
"""Bytes."""

_FLAT_START = re.compile(rb"[\s\[]*\{[^{\[]*\}")
_TYPES = {"NULL": "VARCHAR"} | {t: t for t in ("VARCHAR", "DOUBLE", "BIGINT", "UBIGINT", "BOOLEAN")}


def scan_records(files: Mapping[Path, str]) -> Table | None:
    """Their table, or None if the files are small, packed, nested, or in any way unusual."""
    import duckdb

    if sum(file.stat().st_size for file in files) < WORTH_A_SCAN or not all(map(_is_flat, files)):
        return None
    source = f"{file_list(files)}, format = 'auto', hive_partitioning = false"
    with database() as db:
        try:
            (text,) = db.row(f"SELECT json_group_structure(json) FROM read_json_objects({source})")
        except duckdb.InvalidInputException:
            return None
    fields = json.loads(text)
    if not (
        isinstance(fields, dict)
        and all(isinstance(kind, str) and kind in _TYPES for kind in fields.values())
        # DuckDB ignores case, and has a column file_index of its own.
        and 0 < len(fields) == len({name.lower() for name in fields} - {"", "file_index", FILE})
        and len(fields) <= MOST_FIELDS
    ):
        return None
    types = ", ".join(f"{literal(name)}: '{_TYPES[kind]}'" for name, kind in fields.items())
    return query_table(
        f"SELECT *, file_index::INTEGER AS {identifier(FILE)} "
        f"FROM read_json({source}, records = true, columns = {{{types}}})",
        per_file={FILE: list(files.values())},
    )


def _is_flat(file: Path) -> bool:
    with file.open("rb") as stream:
        return bool(_FLAT_START.match(stream.read(1 << 16)))
