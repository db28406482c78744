"""CSV and Parquet, which need neither pandas nor pyarrow."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._sql import database, identifier, literal
from waykin.io.writing.sheet import Sheet, typed

_FORMULA = r"^'*(\s*[=+@-]|[\t\r])"
"""Text that a spreadsheet would run, and the same after apostrophes, so the guard can be undone."""
_NEGATIVE_NUMBER = r"-\d+(\.\d+)?"


def write_csv(sheet: Sheet, file: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    compression = "gzip" if file.suffix.lower() == ".gz" else "none"
    _copy(sheet, file, f"FORMAT csv, COMPRESSION {compression}", _csv_column)


def write_parquet(sheet: Sheet, file: Path, metadata: str | None = None) -> None:
    """`metadata` is stored under the key ``waykin``."""
    stored = "" if metadata is None else f", KV_METADATA {{waykin: {literal(metadata)}}}"
    _copy(sheet, file, f"FORMAT parquet, COMPRESSION zstd{stored}", _parquet_column)


def _csv_column(value: str, kind: str, name: str) -> tuple[str, str]:
    if kind == "O":
        runs = f"regexp_matches({value}, {literal(_FORMULA)})"
        number = f"regexp_full_match({value}, {literal(_NEGATIVE_NUMBER)})"
        value = f"CASE WHEN {runs} AND NOT {number} THEN '''' || {value} ELSE {value} END"
    return _parquet_column(value, kind, "'" + name if re.match(_FORMULA, name) else name)


def _parquet_column(value: str, kind: str, name: str) -> tuple[str, str]:
    # Parquet's own intervals stop at milliseconds, and few programs read them.
    return f"{value} / 1e6" if kind == "m" else value, name


def _copy(
    sheet: Sheet, file: Path, options: str, spell: Callable[[str, str, str], tuple[str, str]]
) -> None:
    import duckdb

    arrays: dict[str, NDArray[Any]] = {}
    selected = []
    for number, (name, column) in enumerate(sheet.columns.items()):
        key = value = f"c{number}"
        cells = typed(column)
        kind = cells.dtype.kind
        arrays[key] = cells.view(np.int64) if kind in "mM" else cells
        if kind == "M":
            value = f"make_timestamp{'tz' if sheet.zone_of(name) else ''}({key})"
        elif kind == "O":
            value = f"{key}::VARCHAR"
        value, heading = spell(value, kind, name)
        selected.append(f"{value} AS {identifier(heading or '_')}")
    with database() as db:
        db.connection.register("rows", arrays)
        query = f"SELECT {', '.join(selected)} FROM rows"
        try:
            db.run(f"COPY ({query}) TO {literal(str(file))} ({options})")
        except duckdb.IOException as error:
            raise OSError(f"cannot write {file.name}: {error}") from error
