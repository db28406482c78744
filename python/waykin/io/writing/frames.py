"""Sheets as data frames."""

from datetime import tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._extras import require
from waykin.io.writing.sheet import Sheet


def to_frame(sheet: Sheet) -> Any:
    """A pandas frame, which shares no memory with the sheet."""
    pandas = require("pandas", "pandas")
    columns = {
        name: _for_pandas(pandas, column, sheet.zone_of(name))
        for name, column in sheet.columns.items()
    }
    return pandas.DataFrame(columns, copy=True)


def _for_pandas(pandas: Any, column: NDArray[Any], zone: tzinfo | None) -> Any:
    cells, kind = np.ma.getdata(column), column.dtype.kind
    if np.ma.is_masked(column):
        empty = np.ma.getmaskarray(column)
        if kind in "biu":  # pandas would make floats of these, and round long integers.
            nullable = pandas.arrays.BooleanArray if kind == "b" else pandas.arrays.IntegerArray
            return nullable(cells, empty)
        cells = np.where(empty, np.array(None, cells.dtype if kind in "fmM" else object), cells)
    if kind == "M" and zone is not None:
        return pandas.DatetimeIndex(cells, tz="UTC").tz_convert(zone)
    return cells
