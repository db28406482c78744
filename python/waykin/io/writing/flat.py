"""CSV and Parquet, which need neither pandas nor pyarrow."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._sql import database, identifier, literal
from waykin.columns import Column
from waykin.io.writing.sheet import Sheet

_FORMULA = re.compile(r"(?!-\d+(\.\d+)?\Z)'*(\s*[=+@-]|[\t\r])")
"""Text that a spreadsheet would run, and the same after apostrophes, so the guard can be undone."""


def write_csv(sheet: Sheet, file: Path) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    columns, padded = {}, []
    for name, column in sheet.typed().items():
        if column.labels is not None:
            labels = list(map(_guarded, column.labels))
            column = replace(column, labels=np.array(labels, object))
            if any(label != label.strip() for label in labels):  # Readers trim bare text.
                padded.append(identifier(_guarded(name)))
        columns[_guarded(name)] = column
    compression = "gzip" if file.suffix.lower() == ".gz" else "none"
    quoted = f", FORCE_QUOTE ({', '.join(padded)})" if padded else ""
    _copy(columns, file, f"FORMAT csv, COMPRESSION {compression}{quoted}")


def write_parquet(sheet: Sheet, file: Path, record: str | None = None) -> None:
    """`record` is stored in the file's metadata, under the key ``waykin``."""
    stored = "" if record is None else f", KV_METADATA {{waykin: {literal(record)}}}"
    _copy(sheet.typed(), file, f"FORMAT parquet, COMPRESSION zstd{stored}")


def _guarded(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def _copy(columns: Mapping[str, Column], file: Path, options: str) -> None:
    import duckdb

    arrays: dict[str, NDArray[Any]] = {}
    selected = []
    for number, (name, column) in enumerate(columns.items()):
        key = f"c{number}"
        cells = column.to_numpy() if column.kind == "text" else column.to_masked()
        arrays[key] = cells.view(np.int64) if cells.dtype.kind in "mM" else cells
        value = {
            "text": f"{key}::VARCHAR",
            "instant": f"make_timestamp{'tz' * column.utc}({key})",
            "duration": f"{key} / 1e6",  # Few programs read Parquet's own intervals.
        }.get(column.kind, key)
        selected.append(f"{value} AS {identifier(name)}")
    query = f"SELECT {', '.join(selected)} FROM sheet"
    with database() as db:
        db.connection.register("sheet", arrays)
        try:
            db.run(f"COPY ({query}) TO {literal(str(file))} ({options})")
        except duckdb.Error as error:
            failure = OSError if isinstance(error, duckdb.IOException) else ValueError
            raise failure(f"cannot write {file.name}: {error}") from error
        finally:
            db.connection.unregister("sheet")
