"""Parquet files that waykin wrote, whose cells are read back exactly as they are."""

import json
from collections.abc import Container
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path
from typing import Any
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from waykin._sql import Database, database, file_list, identifier
from waykin.columns import Column
from waykin.io.formats.opening import blaming
from waykin.io.writing.flat import write_parquet
from waykin.io.writing.sheet import Sheet

VERSION = 1

_BY_TEXT: dict[str, tuple[type, Any]] = {
    "datetime": (datetime, datetime.fromisoformat),
    "date": (date, date.fromisoformat),
    "uuid": (UUID, UUID),
    "decimal": (Decimal, Decimal),
    "bytes": (bytes, bytes.fromhex),
}
"""The kinds of label that JSON lacks, and how each is made from its text."""


def write_table(sheet: Sheet, record: dict[str, Any], file: Path) -> None:
    """Write the rows, and the record with the format's version and the names of the columns."""
    record = {"version": VERSION, "columns": list(sheet.columns)} | record
    write_parquet(sheet, file, json.dumps(record))


def record_of(file: Path) -> dict[str, Any] | None:
    """The record in a Parquet file, or None if it has none."""
    with blaming(file), database() as db:
        source = f"parquet_kv_metadata({file_list([file])})"
        found = db.row(f"SELECT value FROM {source} WHERE key = 'waykin'")
        record: dict[str, Any] | None = json.loads(found[0]) if found else None
        if record is not None and record["version"] > VERSION:
            raise ValueError(
                f"it is in version {record['version']} of waykin's format, and this release reads "
                f"up to version {VERSION}: upgrade waykin"
            )
    return record


def read_table(
    file: Path, record: dict[str, Any], unwanted: Container[str]
) -> dict[str, Column] | None:
    """The columns, or None if they are no longer those that the record names."""
    source = f"read_parquet({file_list([file])}, hive_partitioning = false)"
    with blaming(file), database() as db:
        types = {name: kind for name, kind, *_ in db.rows(f"DESCRIBE FROM {source}")}
        if list(types) != record["columns"]:
            return None
        return {
            name: _column(db, source, identifier(name), kind)
            for name, kind in types.items()
            if name not in unwanted
        }


def _column(db: Database, source: str, name: str, kind: str) -> Column:
    if kind != "VARCHAR":
        return Column.from_numpy(db.arrays(f"SELECT {name} FROM {source}")[0], utc="ZONE" in kind)
    distinct = f"SELECT DISTINCT {name} FROM {source} WHERE {name} IS NOT NULL ORDER BY 1"
    db.run(f"CREATE OR REPLACE TYPE stored_labels AS ENUM ({distinct})")
    (labels,) = db.arrays("SELECT unnest(enum_range(NULL::stored_labels))::VARCHAR")
    code = f"coalesce(enum_code({name}::stored_labels)::INTEGER, -1)"
    return Column(db.arrays(f"SELECT {code} FROM {source}")[0], labels.astype(object))


def encode_labels(labels: NDArray[Any], role: str) -> tuple[NDArray[Any], dict[str, Any]]:
    """Ids, persons or places as one type that Parquet has, and how to get them back.

    Labels that are neither all numbers nor all text, such as tuples, are each written as JSON.
    """
    kind, items = labels.dtype.kind, labels.tolist()
    is_text = kind in "OU" and set(map(type, items)) <= {str, type(None)}
    if is_text or kind in "iuf":
        return labels, {"dtype": labels.dtype.str, "json": False}
    encode = json.JSONEncoder(ensure_ascii=False, default=lambda item: _tagged(item, role)).encode
    texts = [None if item is None else encode(item) for item in items]
    return np.array(texts, object), {"dtype": labels.dtype.str, "json": True}


def decode_labels(column: Column, how: dict[str, Any]) -> NDArray[Any]:
    """The labels that `encode_labels` was given."""
    labels = column.to_numpy()
    if how["json"]:
        items = (text and _untagged(json.loads(text)) for text in labels.tolist())
        return np.fromiter(items, how["dtype"], len(labels))
    return labels.astype(how["dtype"])


def _tagged(label: Any, role: str) -> Any:
    if isinstance(label, np.generic):
        return label.item()
    for tag, (kind, _) in _BY_TEXT.items():
        if isinstance(label, kind):
            return {tag: label.hex() if isinstance(label, bytes) else str(label)}
    raise TypeError(
        f"Parquet cannot hold the {role} {label!r}, which is a {type(label).__name__}: "
        "use text, numbers or tuples of them, or write CSV, where it becomes text"
    )


def _untagged(item: Any) -> Any:
    if isinstance(item, dict):
        ((tag, text),) = item.items()
        return _BY_TEXT[tag][1](text)
    return tuple(map(_untagged, item)) if isinstance(item, list) else item
