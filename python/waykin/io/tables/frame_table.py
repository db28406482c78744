"""A table whose columns are in a data frame."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.io.options import Options
from waykin.io.tables.array_table import ArrayTable, column_labels
from waykin.io.tables.table import Labels, Times, Wanted

_ZONE_NAME = re.compile(r"[A-Z]\w+(/[\w+-]+)+")


class FrameTable(ArrayTable):
    """Any data frame that narwhals knows. Only the columns in use are converted."""

    def __init__(self, frame: Any) -> None:
        import narwhals as nw

        self._frame: Any = nw.from_native(frame, pass_through=True)
        if not isinstance(self._frame, nw.DataFrame | nw.LazyFrame):
            raise TypeError(
                f"expected a data frame, not a {type(frame).__name__}: use wk.read for a file, "
                "or Trajectories.from_arrays for arrays"
            )
        schema = self._frame.collect_schema()
        self.names = list(schema)
        self.instants = [name for name, kind in schema.items() if kind == nw.Datetime]

    @contextmanager
    def load(self, wanted: Wanted) -> Iterator[None]:
        import narwhals as nw

        if isinstance(self._frame, nw.LazyFrame):
            self._frame = self._frame.select(*set(wanted.names())).collect()
        unlabelled = wanted._replace(labels=()).names()
        self._columns = {name: _to_array(self._frame[name]) for name in unlabelled}
        with super().load(wanted):
            yield
        self._columns = {}

    def labels(self, name: str) -> Labels:
        series = self._frame[name]
        starts = _run_starts(series)
        if starts is None:
            return column_labels(_to_array(series), name)
        # A trip's rows mostly lie together, so few of the texts need become Python's.
        runs = column_labels(_to_array(series.filter(starts)), name)
        return runs.take(np.cumsum(starts.to_numpy()) - 1)

    def times(self, name: str, date: str | None, options: Options) -> Times:
        when = super().times(name, date, options)
        if zone := _zone_of(self._frame[name]):
            return Times(when.values, True, zone if _ZONE_NAME.fullmatch(zone) else None)
        return when


def _run_starts(series: Any) -> Any:
    """For a column of text, which cells differ from the one before. None for other columns."""
    import narwhals as nw

    # narwhals calls pandas' objects text if the first few are, and Arrow cannot filter its views.
    is_odd = _native_type(series) == "object" or "string_view" in _native_type(series)
    if is_odd or series.dtype not in (nw.String, nw.Categorical):
        return None
    return (series != series.shift(1)).fill_null(True)


def _native_type(series: Any) -> str:
    native = series.to_native()
    return str(native.type if series.implementation.is_pyarrow() else getattr(native, "dtype", ""))


def _zone_of(series: Any) -> str | None:
    return getattr(series.dtype, "time_zone", None)


def _to_array(series: Any) -> NDArray[Any]:
    """A column with its gaps masked, where `to_numpy` would round long integers to floats.

    Instants with a zone come out in UTC.
    """
    import narwhals as nw

    if series.dtype in (nw.Struct, nw.Array):
        raise TypeError(f"the column {series.name!r} has several values in a cell: unnest it")
    # NumPy has no integers so wide, and Arrow cannot filter its views.
    if series.dtype in (nw.Int128, nw.UInt128) or _native_type(series) == "string_view":
        series = series.cast(nw.String)
    if _zone_of(series):
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    missing = series.is_null()
    if not missing.any():
        return np.asarray(series.to_numpy())
    known = series.filter(~missing).to_numpy()
    cells = np.zeros(len(series), known.dtype)
    mask = missing.to_numpy()
    cells[~mask] = known
    return np.ma.array(cells, mask=mask)
