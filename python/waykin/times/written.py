"""Times as users hand them over: arrays, Python's objects, text, and dates in digits."""

import re
from datetime import date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin.columns import Column, is_missing
from waykin.times import zones
from waykin.times.text import NO_DAY, Spelling, first_cell, parse_texts

_INSTANT = str, date, time, np.datetime64
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?", re.ASCII)
_LOCAL_EPOCH = zones.EPOCH.replace(tzinfo=None)
_BRACKETED_ZONE = re.compile(r"\[([\w/+-]+)\]$")


class Times(NamedTuple):
    """Instants, durations or numbers, with NaT or NaN for an empty cell."""

    values: NDArray[Any]
    in_utc: NDArray[np.bool_] | bool = False
    """Which of the instants came with a zone."""
    zone: str | tzinfo | None = None
    """That zone, if it has a name."""


def parse_times(values: ArrayLike | Column, spelling: Spelling = Spelling()) -> Times:  # noqa: B008
    """The times in an array or a column, on the clock that each was written in.

    Numbers that are all dates, such as 20240531 or 20240531083000, are read as those.

    >>> from waykin.times import parse_times
    >>> parse_times(["31 May 2024, 5:05 PM"]).values
    array(['2024-05-31T17:05:00.000000'], dtype='datetime64[us]')
    """
    if isinstance(values, Column):
        if values.labels is not None:
            return _from_labels(values.values, values.labels.tolist(), spelling)
        array = values.to_masked() if values.kind == "integer" else values.values
        in_utc = values.utc
    else:
        array, in_utc = values if np.ma.isMaskedArray(values) else np.asarray(values), False
    if array.dtype.kind in "OUT":
        return _from_labels(np.arange(len(array)), array.tolist(), spelling)
    if array.dtype.kind in "mM":
        return Times(np.ma.filled(array, np.array("NaT", array.dtype).flat[0]), in_utc)
    if array.dtype.kind not in "iuf":
        raise TypeError(f"times must be instants or numbers of seconds, not {array.dtype}")
    return _from_numbers(array, spelling)


def _from_numbers(numbers: NDArray[Any], spelling: Spelling) -> Times:
    cells = np.ma.getdata(numbers)
    known = np.isfinite(cells) & ~np.ma.getmaskarray(numbers)
    if spelling.time_format and known.any():
        distinct, codes = np.unique(np.where(known, cells, 0), return_inverse=True)
        # A number has lost the zero that starts a time of day such as 073000.
        width = len(f"{distinct[-1]:.0f}")
        texts = [str(number).removesuffix(".0").zfill(width) for number in distinct.tolist()]
        texts = [text.zfill(len(text) + len(text) % 2 * spelling.is_clock) for text in texts]
        return _from_labels(np.where(known, codes, -1), texts, spelling)
    first = cells[[known.argmax()]] if known.any() else None
    # Seventeen digits that spell dates are no count, whatever unit was tried.
    if (
        first is not None
        and (spelling.digits_may_be_dates or first[0] > 1e16)
        and _dates(first) is not None
    ):
        dates = _dates(cells[known])
        if dates is not None:
            instants = np.full(len(cells), np.datetime64("NaT", "us"))
            instants[known] = dates
            return Times(instants)
    return Times(cells if known.all() else np.where(known, cells, np.nan))


def _dates(numbers: NDArray[Any]) -> NDArray[np.datetime64] | None:
    """Whole numbers as year, month, day, and perhaps on to milliseconds, if all are valid so."""
    digits = len(f"{numbers[0]:.0f}")
    if digits not in (8, 12, 14, 17) or numbers.max() >= 10**digits or (numbers % 1).any():
        return None
    rest, millisecond = np.divmod(numbers.astype(np.int64) * 10 ** (17 - digits), 1000)
    year = rest // 10**10
    month, day, hour, minute, second = (rest // 10**place % 100 for place in (8, 6, 4, 2, 0))
    days = from_calendar(year, month, day)
    if np.isnat(days).any() or ((year < 1900) | (year > 2099)).any():
        return None
    if ((hour > 23) | (minute > 59) | (second > 59)).any():
        return None
    since_midnight = ((hour * 60 + minute) * 60 + second) * 1000 + millisecond
    return np.asarray(days + since_midnight.astype("m8[ms]"), "M8[us]")


def from_calendar(year: NDArray[Any], month: NDArray[Any], day: NDArray[Any]) -> NDArray[Any]:
    """The days that whole numbers name, with NaT for those that the calendar lacks."""
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    exists = (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
    return np.where(exists, days, np.datetime64("NaT", "D"))


def _from_labels(codes: NDArray[Any], labels: list[Any], spelling: Spelling) -> Times:
    """Read each label once. The code -1 picks the empty label that is added last."""
    items = [item if type(item) is str or not is_missing(item) else None for item in labels]
    items.append(None)
    kinds = set(map(type, items)) - {type(None)}
    instants = {kind for kind in kinds if issubclass(kind, _INSTANT)}
    if not instants:
        numbers = np.array([np.nan if item is None else _as_number(item) for item in items], float)
        is_duration = any(issubclass(kind, timedelta | np.timedelta64) for kind in kinds)
        return Times(numbers[codes]) if is_duration else _from_numbers(numbers[codes], spelling)
    if kinds != instants:
        one, other = (next(i for i in items if type(i) in k) for k in (instants, kinds - instants))
        _as_number(other)
        raise TypeError(
            f"times mix instants, such as {one}, with seconds, such as {other}: use one kind"
        )

    # A database takes longer to start than Python takes for a few plain times.
    is_quick = str not in kinds or (len(items) < 5000 and not spelling.time_format)
    values, in_utc = (is_quick and _unbox(items)) or parse_texts(
        Column(codes, np.array([str(item or "") for item in items], object)), spelling
    )
    values, in_utc = values[codes], in_utc[codes]
    if not spelling.is_clock and (dateless := values < NO_DAY + np.timedelta64(3, "D")).any():
        cell = first_cell(Column(codes, np.array(items, object)), dateless, spelling.column)
        raise ValueError(f"{cell} has no date: name both columns, as in time=['day', 'clock']")
    return Times(values, in_utc, _one_zone(items) if in_utc.any() else None)


def _unbox(items: list[Any]) -> tuple[NDArray[np.datetime64], NDArray[np.bool_]] | None:
    """The instants and which had a zone, unless Python cannot read one of them."""
    ticks, in_utc = np.full(len(items), np.iinfo(np.int64).min), np.zeros(len(items), bool)
    for row, item in enumerate(items):
        if item is None:
            continue
        if isinstance(item, np.datetime64):
            ticks[row] = item.astype("M8[us]").astype(np.int64)
            continue
        if isinstance(item, time) or (isinstance(item, str) and not _ISO.fullmatch(item)):
            return None
        try:
            instant = item if isinstance(item, datetime) else datetime.fromisoformat(str(item))
        except ValueError:
            return None
        in_utc[row] = zoned = instant.utcoffset() is not None
        ticks[row] = (instant - (zones.EPOCH if zoned else _LOCAL_EPOCH)) // zones.MICROSECOND
    return ticks.view("M8[us]"), in_utc


def _one_zone(items: list[Any]) -> tzinfo | None:
    """The named zone of all the items, if they share one."""
    known = [item for item in items if item]
    if isinstance(known[0], str):
        name = _BRACKETED_ZONE.search(known[0])
        shared = name and all(str(item).endswith(name[0]) for item in known)
        return zones.named_zone(name[1]) if name and shared else None
    distinct = {id(zone): zone for zone in (getattr(item, "tzinfo", None) for item in known)}
    named = set(map(zones.named_zone, distinct.values()))
    return named.pop() if len(named) == 1 else None


def _as_number(item: Any) -> Any:
    if isinstance(item, timedelta):
        return item.total_seconds()
    if isinstance(item, np.timedelta64):
        return item / np.timedelta64(1_000_000, "us")
    if isinstance(item, Real | Decimal) and not isinstance(item, bool):
        return float(item)
    raise TypeError(f"times must be instants or numbers of seconds, not {item!r}")
