"""Columns as the numbers and text that JSON and XML can hold."""

from collections.abc import Iterator, Mapping
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np

from waykin.columns import Column
from waykin.io.writing.sheet import Sheet

_BATCH = 1 << 14


def in_seconds(column: Column) -> Column:
    """Durations as numbers, and any other column as it is."""
    return Column(column.values / np.timedelta64(1, "s")) if column.kind == "duration" else column


def to_plain(column: Column) -> list[Any]:
    """Instants as in ISO 8601, and None for what is null or infinite."""
    column = in_seconds(column)
    if column.labels is not None:
        return [None if code < 0 else column.labels[code] for code in column.values.tolist()]
    cells, empty = column.values, column.is_null()
    if column.kind == "instant":
        ticks = cells[~empty].view(np.int64)
        unit: Any = "us" if (ticks % 1000).any() else "ms" if (ticks % 1_000_000).any() else "s"
        cells = np.datetime_as_string(cells, unit, "UTC" if column.utc else "naive")
    elif column.kind == "number":
        empty = ~np.isfinite(cells)
    return list(np.ma.array(cells, mask=empty).tolist())


def plain_rows(columns: Mapping[str, Column]) -> Iterator[dict[str, Any]]:
    """The rows by `to_plain`, a batch at a time. Without columns, any number of empty rows."""
    if not columns:
        yield from repeat({})
    for start in range(0, len(next(iter(columns.values()))), _BATCH):
        batch = [to_plain(column.take(slice(start, start + _BATCH))) for column in columns.values()]
        yield from (dict(zip(columns, row, strict=True)) for row in zip(*batch, strict=True))


def check_on_globe(sheet: Sheet, file: Path, format_name: str) -> None:
    """Refuse planar shapes, which every reader of the format would take for degrees."""
    if sheet.shapes is not None and not sheet.shapes.lonlat:
        raise ValueError(
            f"cannot write {file.name}: {format_name} holds only longitude and latitude, and "
            "these positions are planar. Write .gpkg, .parquet or .csv"
        )
