"""Kept columns, to and from users' arrays."""

from collections.abc import Iterator, Mapping, Set
from datetime import date, timedelta
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection.fixes import Fixes, read_only
from waykin.collection.labels import as_python
from waykin.columns import Column, is_missing
from waykin.times import parse_times, to_stored


def column_of(fixes: Fixes, name: str) -> Column:
    """The kept column of that name."""
    if name not in fixes.columns:
        names = f"only {list(fixes.columns)}" if fixes.columns else "nor any other"
        raise KeyError(
            f"there is no kept column {name!r}, {names}: to_frame() has times and positions, and "
            "trips[trips.ids == id] selects by id"
        )
    return fixes.columns[name]


def values_of(fixes: Fixes, name: str) -> NDArray[Any]:
    """The values of a kept column, as users see them."""
    return read_only(column_of(fixes, name).to_numpy())


def per_fix(fixes: Fixes, ids: NDArray[Any], name: str, values: Any) -> Column:
    """A new column from a value per fix, a value per trajectory, or a single value."""
    if callable(values) or isinstance(values, Mapping | Set | Iterator):
        raise TypeError(f"the column {name!r} must be a flat list or array, or one value")
    count, trajectories = int(fixes.offsets[-1]), len(ids)
    if hasattr(values, "iloc") and (len(values) != count or count == trajectories):
        values = _in_order_of(ids, values, name)
    # Another library's type knows what NumPy's loses: a zone, or that floats are integers.
    kind = getattr(values, "dtype", getattr(values, "type", None))
    has_zone = bool(getattr(kind, "time_zone", None) or getattr(kind, "tz", None))
    is_list = isinstance(values, list | tuple)
    array = np.array(values, object if is_list else "M8[us]" if has_zone else None, subok=True)
    if array.dtype.kind == "f" and "int" in str(kind).lower():
        array = np.array(as_python(values), object)

    if array.shape not in ((), (count,), (trajectories,)):
        raise ValueError(
            f"the column {name!r} has shape {array.shape}: give a flat list with a value for each "
            f"of the {count:,} fixes, or for each of the {trajectories:,} trajectories"
        )
    if array.dtype == object:
        column = _from_objects(array.ravel().tolist())
    else:
        column = Column.from_numpy(array.ravel(), utc=has_zone)
    if array.ndim == 0:
        return column.take(np.zeros(count, np.intp))
    return column if len(column) == count else column.take(fixes.owners())


def _in_order_of(ids: NDArray[Any], series: Any, name: str) -> Any:
    """A pandas Series, matched by id if it is indexed so: `groupby` sorts, and reading does not."""
    index = series.index
    if (index.name is None and index.dtype.kind == "i") or not index.is_unique:
        return series
    rows = index.get_indexer(ids)
    if (rows < 0).all():
        return series
    if (rows < 0).any():
        raise ValueError(
            f"the column {name!r} is indexed by id, but lacks {ids.item(rows.argmin())!r}: give "
            "values.reindex(trips.ids) to leave it null, or values.to_numpy() to take them in order"
        )
    return series.iloc[rows]


def _from_objects(items: list[Any]) -> Column:
    items = [None if is_missing(item) else item for item in items]
    kinds = set(map(type, items)) - {type(None)}

    def all_are(*allowed: type) -> bool:
        return all(issubclass(kind, allowed) for kind in kinds)

    if not kinds:
        return Column.nulls(len(items))
    if all_are(date, np.datetime64):
        instants, in_utc = to_stored(parse_times(np.array(items, object)))
        return Column.from_numpy(instants, utc=in_utc)
    if all_are(timedelta, np.timedelta64):
        return Column.from_numpy(np.array(items, "m8[us]"))
    if all_are(Real, np.bool_):
        filler = next(item for item in items if item is not None)
        numbers = np.array([filler if item is None else item for item in items])
        if numbers.dtype.kind != "f" or not all_are(Integral):  # Or digits would be lost.
            return Column.from_numpy(np.ma.array(numbers, mask=[item is None for item in items]))
    return Column.from_texts(items)
