"""Turning users' arguments into checked arrays with the objects along the last axis."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin._checks import as_flag
from waykin.durations import to_seconds
from waykin.forecast.maths.numerics import Floats, Mask
from waykin.geometry import on_globe
from waykin.io.sources import frame_points

LARGEST = 1e30
"""Products of several such numbers are squared, and must stay finite."""


def as_numbers(value: ArrayLike, name: str) -> Floats:
    """`value` as float64, without a copy if it already is. A masked number is NaN."""
    try:
        array = np.asarray(value)
        if array.dtype.kind in "biufO":
            return _unmasked(value, array.astype(np.float64, copy=False))
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must be an array of numbers with rows of one length") from error
    raise TypeError(f"{name} must be numbers, not {array.dtype}")


def _unmasked(given: Any, values: Floats) -> Floats:
    return np.where(given.mask, np.nan, values) if np.ma.isMaskedArray(given) else values


def names(ids: ArrayLike | None) -> NDArray[Any] | None:
    """A copy of the objects' ids, if they have any."""
    return None if ids is None else np.array(ids, ndmin=1)


def refuse(bad: Mask, values: Floats, name: str, rule: str, ids: NDArray[Any] | None) -> None:
    """Raise for the first object that is `bad` on any axis."""
    if bad.any():
        row = int(bad.reshape(-1, bad.shape[-1]).any(axis=0).argmax())
        label = row if ids is None or len(ids) != bad.shape[-1] else ids[row : row + 1].tolist()[0]
        raise ValueError(
            f"{name} of object {label!r} is {values[..., row].tolist()}, but must be {rule}"
        )


def _finite(values: Floats, name: str, ids: NDArray[Any] | None, signed: bool) -> Floats:
    refuse(~(np.abs(values) <= LARGEST), values, name, f"finite and below {LARGEST:g}", ids)
    if not signed:
        refuse(values < 0, values, name, "zero or more", ids)
    return values


def amounts(
    value: ArrayLike, name: str, ids: NDArray[Any] | None = None, *, signed: bool = False
) -> Floats:
    """One number, or one per object, as a new flat array."""
    array = as_numbers(value, name)
    if array.ndim > 1 and array.shape[1:] != (1,):
        raise ValueError(f"{name} must be one number or one per object, not of shape {array.shape}")
    return _finite(array.flatten(), name, ids, signed)


def vectors(
    value: ArrayLike,
    name: str,
    axes: tuple[int, ...],
    ids: NDArray[Any] | None = None,
    *,
    signed: bool = True,
) -> Floats:
    """One vector, or a row per object, as a new array of shape (axes, n). Frames go by name."""
    array = as_numbers(_by_name(value), name)
    if array.ndim not in (1, 2) or array.shape[-1] not in axes:
        raise ValueError(
            f"{name} must be a vector of {' or '.join(map(str, axes))} numbers, or have one such "
            f"row per object, but its shape is {array.shape}"
        )
    return _finite(np.atleast_2d(array).T.copy(), name, ids, signed)


def _by_name(value: ArrayLike) -> ArrayLike:
    named = frame_points(value)
    return named[0] if named else value


def per_axis(value: ArrayLike, name: str, axes: int, ids: NDArray[Any] | None) -> Floats:
    """Like `vectors`, but never negative, and one number or one column serves every axis."""
    array = as_numbers(_by_name(value) if np.shape(value)[1:] != (1,) else value, name)
    if array.ndim == 1 and len(array) not in (1, axes):
        raise ValueError(
            f"{name} has {len(array)} numbers for {axes} axes: to give one per object, "
            f"make it a column with {name}[:, None]"
        )
    checked = vectors(np.atleast_1d(array), name, (1, axes), ids, signed=False)
    return np.broadcast_to(checked, (axes, checked.shape[1]))


def is_lonlat(position: ArrayLike, lonlat: bool) -> bool:
    """Whether the user says that positions are on the globe, or their columns' names do."""
    named = frame_points(position)
    return as_flag(lonlat, "lonlat") or bool(named and named[1])


def positions(
    value: ArrayLike, name: str, axes: tuple[int, ...], lonlat: bool, ids: NDArray[Any] | None
) -> Floats:
    """Like `vectors`, and on the globe if `lonlat`."""
    if not lonlat and is_lonlat(value, False):
        raise ValueError(f"{name} is longitude and latitude: build the model with lonlat=True")
    points = vectors(value, name, (2,) if lonlat else axes, ids)
    if lonlat:
        rule = "a longitude in [-180, 360] and then a latitude in [-90, 90]"
        refuse(~on_globe(points.T), points, name, rule, ids)
    return points


def durations(value: Any, name: str, ids: NDArray[Any] | None = None) -> Floats:
    """One duration, or one per object, in seconds."""
    if np.ndim(value) == 0:
        value = to_seconds(value[()] if isinstance(value, np.ndarray) else value, name)
        if value > LARGEST:
            raise ValueError(f"{name} must be a finite duration, not {value}")
    elif (array := np.asarray(value)).dtype.kind == "m":
        value = _unmasked(value, array / np.timedelta64(1, "s"))
    elif array.dtype.kind in "OUT":
        value = [to_seconds(item, f"{name} of object {row}") for row, item in enumerate(value)]
    return amounts(value, name, ids)


def for_each(values: Floats, name: str, count: int) -> Floats:
    """A read-only view of `values` with one entry for each of `count` objects."""
    if values.shape[-1] not in (1, count):
        raise ValueError(
            f"{name} has {values.shape[-1]} rows for {count} objects: give one each, or one for all"
        )
    return np.broadcast_to(values, (*values.shape[:-1], count))


def share(value: object, name: str, *, closed: bool = False) -> float:
    """A probability, which may be 0 or 1 only if `closed`."""
    if not isinstance(value, Real):
        raise TypeError(f"{name} must be a probability such as 0.9, not {value!r}")
    chance = float(value)
    if not (0 <= chance <= 1 if closed else 0 < chance < 1):
        bounds = "from 0 to 1" if closed else "above 0 and below 1"
        raise ValueError(f"{name} must be {bounds}, such as 0.9 for 90%, not {value}")
    return chance
