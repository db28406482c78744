"""Results as tables: in pandas, or in a file that needs neither pandas nor pyarrow."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._extras import require
from waykin._files import replacing
from waykin._sql import database, identifier, literal

_FORMATS = {
    ".csv": "FORMAT csv, COMPRESSION none",
    ".csv.gz": "FORMAT csv, COMPRESSION gzip",
    ".parquet": "FORMAT parquet",
}
_FORMULA = r"^\s*[=+@-]|^[\t\r]"
_NEGATIVE_NUMBER = r"-\d+(\.\d+)?"


class Tabular(ABC):
    """A result with rows."""

    @abstractmethod
    def to_columns(self) -> dict[str, NDArray[Any]]:
        """Its columns by name, which any frame library takes."""

    def to_frame(self) -> Any:
        """The columns of `to_columns` as a pandas frame."""
        return require("pandas", "pandas").DataFrame(self.to_columns())


def file_format(path: str | os.PathLike[str]) -> str:
    """DuckDB's options for the format that the suffix of `path` names."""
    for suffix, options in _FORMATS.items():
        if Path(path).name.lower().endswith(suffix):
            return options
    raise ValueError(f"cannot tell the format of {path}: end its name in {' or '.join(_FORMATS)}")


def write_table(
    columns: Mapping[str, NDArray[Any]], path: str | os.PathLike[str], *, utc: bool = False
) -> None:
    """Write the file whole or not at all. With `utc`, instants are marked as being in UTC.

    In CSV, text that a spreadsheet would run as a formula gets an apostrophe in front.
    """
    import duckdb

    options, arrays, selected = file_format(path), {}, []
    for name, values in columns.items():
        arrays[name], column = values, identifier(name)
        if values.dtype.kind == "M":
            arrays[name] = values.astype("M8[us]").view(np.int64)
            column = f"make_timestamp({column})" + "::TIMESTAMPTZ" * utc
        elif values.dtype.kind not in "iufb":
            arrays[name] = np.array([v if v is None else str(v) for v in values.tolist()], object)
            column = _kept_as_text(column) if "csv" in options else f"{column}::VARCHAR"
        selected.append(f"{column} AS {identifier(name)}")
    with replacing(path) as draft, database() as db:
        db.connection.register("rows", arrays)
        query = f"SELECT {', '.join(selected)} FROM rows"
        try:
            db.run(f"COPY ({query}) TO {literal(str(draft))} ({options})")
        except duckdb.IOException as error:
            raise OSError(f"cannot write {path}: {error}") from error


def _kept_as_text(column: str) -> str:
    text = f"{column}::VARCHAR"
    runs = f"regexp_matches({text}, {literal(_FORMULA)})"
    number = f"regexp_full_match({text}, {literal(_NEGATIVE_NUMBER)})"
    return f"CASE WHEN {runs} AND NOT {number} THEN '''' || {text} ELSE {text} END"
