"""A table whose rows are in a data frame."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from waykin.columns import Column
from waykin.io.table import HEAD_ROWS, Geometries, Table, relabel, to_column
from waykin.times.zones import named_zone


def is_frame(source: object) -> bool:
    """Whether this has a data frame's columns, which a collection's are not."""
    return hasattr(type(source), "columns") and not type(source).__module__.startswith("waykin")


def frame_table(source: Any, shapes: Geometries | None = None) -> Table:
    """Any data frame that narwhals knows. Only the columns in use are converted."""
    import narwhals as nw

    frame: Any = nw.from_native(source, pass_through=True)
    if not isinstance(frame, nw.DataFrame | nw.LazyFrame):
        raise TypeError(
            f"expected a data frame, not a {type(source).__name__}: use wk.read for a file, "
            "or Trajectories.from_arrays for arrays"
        )
    first = frame.head(HEAD_ROWS)
    first = first.collect() if isinstance(first, nw.LazyFrame) else first
    zones = {name: zone for name in first.columns if (zone := named_zone(_zone_of(first[name])))}
    head, load = _columns(first, first.columns), partial(_columns, frame)
    return Table(head, load, shapes=shapes, zones=zones, is_typed=True)


def _columns(frame: Any, names: Iterable[str]) -> dict[str, Column]:
    if hasattr(frame, "collect"):
        frame = frame.select(*names).collect()
    return {name: _column(frame.get_column(name)) for name in names}


def _zone_of(series: Any) -> Any:
    native = series.to_native()
    if series.implementation.is_pandas():  # narwhals knows only some of pandas' kinds of zone.
        has_times = native.dtype.kind == "M" and not str(native.dtype).startswith(
            ("date32", "date64")
        )
        return native.dt.tz if has_times else None
    return getattr(series.dtype, "time_zone", None)


def _column(series: Any) -> Column:
    import narwhals as nw

    native, zoned = series.to_native(), _zone_of(series) is not None
    is_pandas = series.implementation.is_pandas()
    if is_pandas and zoned:
        return Column.from_numpy(native.dt.tz_convert(None).to_numpy("M8[us]"), utc=True)
    if is_pandas and str(native.dtype).startswith("period"):
        return Column.from_numpy(native.dt.start_time.to_numpy("M8[us]"))
    if is_pandas and native.dtype.kind in "OU":
        try:
            codes, labels = native.factorize()
            return to_column([*labels.tolist(), None]).take(codes)
        except (TypeError, NotImplementedError):  # Lists and the like have no hash.
            return to_column(native.tolist())
    kind = series.dtype
    is_view = "view" in str(getattr(native, "type", ""))  # Arrow has few functions for those.
    if kind in (nw.String, nw.Categorical, nw.Enum) and not is_view:
        series = series.cast(nw.String).fill_null("")  # An empty label is no label.
        labels = series.unique().to_list() or [""]
        codes = series.replace_strict(labels, list(range(len(labels))), return_dtype=nw.Int32)
        return relabel(np.asarray(codes.to_numpy(), np.int32), labels)
    is_number = kind.is_float() or (kind.is_integer() and kind not in (nw.Int128, nw.UInt128))
    if not (is_number or kind in (nw.Boolean, nw.Datetime, nw.Date, nw.Duration)):  # Not NumPy's.
        return to_column(series.to_list())
    if zoned:
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    missing = series.is_null()
    if not missing.any():
        return to_column(series.to_numpy(), utc=zoned)
    # With its gaps, `to_numpy` would round long integers to floats.
    known = series.filter(~missing).to_numpy()
    cells = np.ma.array(np.zeros(len(series), known.dtype), mask=True)
    cells[~missing.to_numpy()] = known
    return to_column(cells, utc=zoned)
