"""Turning users' times into the stored form."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin.collection import zones
from waykin.collection.fixes import Clock
from waykin.collection.labels import is_missing
from waykin.durations import SECONDS_IN

LARGEST_SECONDS = 1e11
"""As seconds since 1970 this is the year 5138; as milliseconds it is 1973."""

_FIRST_SECOND, _LAST_SECOND = -62_135_596_800, 253_402_300_799  # The years 1 to 9999.
_NAT = np.iinfo(np.int64).min
_INSTANT = str, date, np.datetime64
_LOCAL_EPOCH = zones.EPOCH.replace(tzinfo=None)


def as_times(
    values: ArrayLike,
    *,
    tz: str | tzinfo | None = None,
    time_unit: str | None = None,
    owners: NDArray[np.int64] | None = None,
) -> tuple[NDArray[Any], Clock]:
    """A new flat array of ``datetime64[us]`` or of seconds, and what it means.

    `tz` is the zone of instants written without one. Numbers are plain seconds; with `tz` or
    `time_unit` they count from 1970 in UTC, which no zone shifts. Missing and infinite values
    come out as NaT or NaN. `owners` numbers each row's trajectory, so that the order of its
    rows can settle the hour that a zone repeats in autumn.

    >>> import numpy as np
    >>> from waykin.collection.clock import as_times
    >>> as_times(np.array(["2024-07-01T12:00"], "datetime64[m]"), tz="Europe/Berlin")[0]
    array(['2024-07-01T10:00:00.000000'], dtype='datetime64[us]')
    """
    zone = None if tz is None else zones.as_zone(tz)
    array = np.asarray(values)
    in_utc: NDArray[np.bool_] = np.zeros(array.shape, bool)
    if array.dtype.kind in "OUT":
        array, in_utc = _unbox(array.tolist())
    if array.dtype.kind == "M":
        return _from_instants(array, in_utc, zone, owners)
    if array.dtype.kind == "m":
        return array / np.timedelta64(1, "s"), Clock.SECONDS
    if array.dtype.kind not in "iuf":
        raise TypeError(f"times must be instants or numbers of seconds, not {array.dtype}")
    if time_unit is not None:
        return _since_1970(array, time_unit), Clock.ZONED
    seconds = _plain_seconds(array)
    return (seconds, Clock.SECONDS) if zone is None else (_since_1970(array, "s"), Clock.ZONED)


def _plain_seconds(numbers: NDArray[Any]) -> NDArray[np.float64]:
    seconds = numbers.astype(np.float64)
    seconds[np.isinf(seconds)] = np.nan
    too_large = np.abs(seconds) >= LARGEST_SECONDS
    if too_large.any():
        number = numbers[too_large.argmax()]
        size = abs(float(number))
        guess = "ms" if size < 1e14 else "us" if size < 1e17 else "ns"
        raise ValueError(
            f"the time {number} is too large to be seconds since 1970: "
            f'give its unit, such as time_unit="{guess}"'
        )
    return seconds


def _since_1970(numbers: NDArray[Any], time_unit: str) -> NDArray[np.datetime64]:
    if time_unit not in SECONDS_IN:
        raise ValueError(f'time_unit must be "s", "ms", "us" or "ns", not {time_unit!r}')
    unit = SECONDS_IN[time_unit]
    known = np.isfinite(numbers)
    numbers = numbers.astype(np.float64 if numbers.dtype.kind == "f" else numbers.dtype)[known]
    outside = (numbers < float(_FIRST_SECOND / unit)) | (numbers > float(_LAST_SECOND / unit))
    if outside.any():
        raise ValueError(
            f"with time_unit={time_unit!r} the time {numbers[outside.argmax()]} is outside "
            "the years 1 to 9999: give a smaller unit"
        )
    scale = unit * 1_000_000
    ticks = np.full(known.shape, _NAT)
    if numbers.dtype.kind == "f":
        ticks[known] = np.rint(numbers * scale.numerator / scale.denominator)
    else:
        ticks[known] = numbers.astype(np.int64) * scale.numerator // scale.denominator
    return ticks.view("M8[us]")


def _from_instants(
    instants: NDArray[np.datetime64],
    in_utc: NDArray[np.bool_],
    zone: tzinfo | None,
    owners: NDArray[np.int64] | None,
) -> tuple[NDArray[np.datetime64], Clock]:
    known = ~np.isnat(instants)
    if np.can_cast(instants.dtype, "M8[us]"):  # Finer units cannot reach so far.
        seconds = instants.astype("M8[s]").view(np.int64)
        outside = known & ((seconds < _FIRST_SECOND) | (seconds > _LAST_SECOND))
        if outside.any():
            raise ValueError(
                f"the time {instants[outside.argmax()]} is outside the years 1 to 9999: "
                "check the unit that it was converted from"
            )
    times = instants.astype("M8[us]")
    local = known & ~in_utc
    if zone is not None:
        if zone is not UTC:
            ticks = times.view(np.int64)
            ticks[local] = zones.to_utc(
                ticks[local], zone, None if owners is None else owners[local]
            )
        return times, Clock.ZONED
    if in_utc.any() and local.any():
        raise ValueError(
            f"some times have a time zone and others, such as {times[local.argmax()]}, "
            "have none: give the zone of those with tz="
        )
    return times, Clock.ZONED if in_utc.any() else Clock.UNZONED


def _unbox(items: list[Any]) -> tuple[NDArray[Any], NDArray[np.bool_]]:
    """A typed array of Python objects, and which of them had a zone and are now in UTC."""
    in_utc = np.zeros(len(items), bool)
    ticks: dict[int, int] = {}
    numbers: dict[int, Any] = {}
    for row, item in enumerate(items):
        if is_missing(item):
            continue
        if isinstance(item, _INSTANT):
            instant = _as_datetime(item)
            in_utc[row] = zoned = instant.utcoffset() is not None
            ticks[row] = (instant - (zones.EPOCH if zoned else _LOCAL_EPOCH)) // zones.MICROSECOND
        else:
            numbers[row] = _as_number(item)
    if ticks and numbers:
        raise TypeError(
            f"times mix instants, such as {items[next(iter(ticks))]}, with seconds, "
            f"such as {items[next(iter(numbers))]}: use one kind"
        )
    if ticks:
        instants = np.full(len(items), _NAT)
        instants[list(ticks)] = list(ticks.values())
        return instants.view("M8[us]"), in_utc
    seconds = np.full(len(items), np.nan)
    seconds[list(numbers)] = list(numbers.values())
    return seconds, in_utc


def _as_number(item: Any) -> Any:
    if isinstance(item, timedelta | np.timedelta64):
        return item / np.timedelta64(1_000_000, "us")
    if isinstance(item, Real | Decimal) and not isinstance(item, bool):
        return float(item) if isinstance(item, Decimal) else item
    raise TypeError(f"times must be instants or numbers of seconds, not {item!r}")


def _as_datetime(item: str | date | np.datetime64) -> datetime:
    if isinstance(item, datetime):
        return item
    if isinstance(item, date):
        return datetime.combine(item, time())
    try:
        return datetime.fromisoformat(
            str(item.astype("M8[us]") if isinstance(item, np.datetime64) else item)
        )
    except ValueError:
        raise ValueError(
            f'the time {item!r} is not written like "2024-05-31 08:30:00": '
            "convert it, or use Trajectories.from_frame, which reads other spellings"
        ) from None
