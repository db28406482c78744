"""From times as they were written to the stored form."""

import re
from datetime import UTC, tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.durations import SECONDS_IN
from waykin.times import zones
from waykin.times.written import Times

_LARGEST_SECONDS = 1e11
"""As seconds since 1970 this is the year 5138; as milliseconds it is 1973."""

_FIRST_SECOND, _LAST_SECOND = -62_135_596_800, 253_402_300_799  # The years 1 to 9999.
_NAT = np.iinfo(np.int64).min


def to_stored(
    times: Times,
    tz: str | tzinfo | None = None,
    time_unit: str | None = None,
    owners: NDArray[Any] | None = None,
) -> tuple[NDArray[Any], bool]:
    """A new flat array of ``datetime64[us]`` or of seconds, and whether it is in UTC.

    `tz` is the zone of instants written without one. Numbers are plain seconds; with `tz` or
    `time_unit` they count from 1970 in UTC, which no zone shifts. Missing and infinite values
    come out as NaT or NaN. `owners` numbers each row's trajectory, so that the order of its
    rows can settle the hour that a zone repeats in autumn.

    >>> from waykin.times import parse_times, to_stored
    >>> to_stored(parse_times(["2024-07-01 12:00"]), "Europe/Berlin")
    (array(['2024-07-01T10:00:00.000000'], dtype='datetime64[us]'), True)
    """
    zone, values = None if tz is None else zones.as_zone(tz), times.values
    if values.dtype.kind == "M":
        return _from_instants(times, zone, owners)
    if values.dtype.kind == "m":
        return values / np.timedelta64(1, "s"), False
    if time_unit is not None:
        return _since_1970(values, time_unit), True
    seconds = _plain_seconds(values)
    return (seconds, False) if zone is None else (_since_1970(values, "s"), True)


def _plain_seconds(numbers: NDArray[Any]) -> NDArray[np.float64]:
    seconds = numbers.astype(np.float64)
    seconds[np.isinf(seconds)] = np.nan
    too_large = np.abs(seconds) >= _LARGEST_SECONDS
    if too_large.any():
        number = numbers[too_large.argmax()]
        size = abs(float(number))
        guess = "ms" if size < 1e14 else "us" if size < 1e17 else "ns"
        remedy = f'give its unit, such as time_unit="{guess}"'
        if re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d{7}(\d{3})?", f"{size:.0f}"):
            remedy = 'if it is a date, give its layout, such as time_format="%Y%m%d%H%M%S.%f"'
        raise ValueError(f"the time {number} is too large to be seconds since 1970: {remedy}")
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
    times: Times, zone: tzinfo | None, owners: NDArray[Any] | None
) -> tuple[NDArray[np.datetime64], bool]:
    known = ~np.isnat(times.values)
    if np.can_cast(times.values.dtype, "M8[us]") and known.any():  # Finer ones stay near 1970.
        for end in np.fmin.reduce(times.values, None), np.fmax.reduce(times.values, None):
            if not _FIRST_SECOND <= end.astype("M8[s]").astype(np.int64) <= _LAST_SECOND:
                raise ValueError(
                    f"the time {end} is outside the years 1 to 9999: "
                    "check the unit that it was converted from"
                )
    instants = times.values.astype("M8[us]")
    local = known & np.logical_not(times.in_utc)
    if zone is None:
        zoned = bool(np.any(times.in_utc))
        if zoned and local.any():
            raise ValueError(
                f"some times have a time zone and others, such as {instants[local.argmax()]} in "
                f"row {local.argmax() + 1}, have none: give the zone of those with tz="
            )
        return instants, zoned
    if zone is not UTC:
        ticks = instants.view(np.int64)
        ticks[local] = zones.to_utc(ticks[local], zone, None if owners is None else owners[local])
    return instants, True
