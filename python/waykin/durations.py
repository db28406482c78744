"""Durations, however they are written."""

import math
import re
from datetime import time, timedelta
from fractions import Fraction
from functools import lru_cache
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

Duration: TypeAlias = float | np.number[Any] | timedelta | np.timedelta64 | str

_SPELLINGS = {
    Fraction(1, 10**9): "ns nsec nanos nanosecond nanoseconds",
    Fraction(1, 10**6): "us µs usec micros microsecond microseconds",
    Fraction(1, 1000): "ms msec millis millisecond milliseconds",
    Fraction(1): "s sec secs second seconds",
    Fraction(60): "m min mins minute minutes",
    Fraction(3600): "h hr hrs hour hours",
    Fraction(86_400): "d day days",
    Fraction(604_800): "w week weeks",
}
SECONDS_IN = {word: seconds for seconds, words in _SPELLINGS.items() for word in words.split()}
"""The length of each unit, by its spelling."""

_TERM = re.compile(r"(\d+(?:\.\d*)?|\.\d+)\s*([a-zµ]+)[\s,]*")
_HOURS_MINUTES_SECONDS = re.compile(r"(\d+):([0-5]\d):([0-5]\d(?:\.\d+)?)")
_LONGEST_TEXT = 200


def is_plain_number(value: object) -> bool:
    """Whether `value` is a number with no unit, such as ``0.1`` or ``"300"``."""
    if isinstance(value, str):
        try:
            float(value)
        except ValueError:
            return False
        return True
    return isinstance(value, Real) and not isinstance(value, bool | np.timedelta64)


def to_seconds(value: object, name: str) -> float:
    """The seconds in a number, a time delta or text. Errors call the argument `name`.

    Infinity is a duration; a negative number and NaN are not.

    >>> from waykin.durations import to_seconds
    >>> to_seconds("1h30m", "window")
    5400.0
    """
    seconds = _signed_seconds(value, name)
    if math.isnan(seconds) or seconds < 0:
        raise ValueError(f"{name} must be a duration of zero or more, not {value!r}")
    return seconds + 0.0  # Turns -0.0 into 0.0.


def to_seconds_of_day(value: object, name: str) -> float:
    """`to_seconds`, which also takes a time of day such as ``"04:00"``."""
    written = value.isoformat() if isinstance(value, time) else value
    if isinstance(written, str) and re.fullmatch(r"\d\d?:\d\d", written):
        written += ":00"
    return to_seconds(written, name)


def _signed_seconds(value: Any, name: str) -> float:
    if is_plain_number(value):
        try:
            return float(value)
        except OverflowError:
            raise ValueError(f"{name} is too large: give a number that fits in a float") from None
    if isinstance(value, timedelta):
        return value / timedelta(seconds=1)
    if isinstance(value, np.timedelta64):
        if np.datetime_data(value.dtype)[0] in ("Y", "M", "generic"):
            raise ValueError(f"{name}={value!r} has no fixed length: give it in days or less")
        return float(value / np.timedelta64(1, "s"))
    if isinstance(value, str):
        return _parse(value, name)
    raise TypeError(
        f'{name} must be seconds, a timedelta or text like "15min", not {type(value).__name__}'
    )


@lru_cache(maxsize=64)
def _parse(written: str, name: str) -> float:
    text = written.strip().lower()
    if 0 < len(text) <= _LONGEST_TEXT:
        on_a_clock = _HOURS_MINUTES_SECONDS.fullmatch(text)
        if on_a_clock:
            text = "{}h{}m{}s".format(*on_a_clock.groups())
        terms = _TERM.findall(text)
        # To pandas and NumPy a capital M is a month.
        means_months = re.search(r"[\d\s]M\b", written) and len(terms) == 1
        understood = not _TERM.sub("", text) and all(unit in SECONDS_IN for _, unit in terms)
        if understood and not means_months:
            return float(sum(Fraction(number) * SECONDS_IN[unit] for number, unit in terms))
    raise ValueError(
        f"{name}={written[:_LONGEST_TEXT]!r} is not a duration: write seconds, zero or more, "
        'or text like "90s", "15min", "1h30m" or "2d"'
    )
