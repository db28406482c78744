"""Changing what the times of a collection count from."""

from dataclasses import replace
from datetime import tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._checks import as_flag
from waykin.collection.arguments import need_times
from waykin.collection.fixes import Clock, Fixes
from waykin.durations import to_seconds_of_day
from waykin.times import zones

_LOOKS_LIKE_A_DATE = 1e8 * 1e6
"""Plain ticks beyond three years are taken to count from 1970."""


def retime(
    fixes: Fixes,
    to: str,
    tz: str | tzinfo | None,
    day_starts: object,
    wrap: object,
    own_zone: tzinfo | None,
) -> Fixes:
    """The fixes on the clock named `to`. `own_zone` stands in for a missing `tz`."""
    if to not in ("start", "day", "unit"):
        raise ValueError(f'retime takes "start", "day" or "unit", not {to!r}')
    need_times(fixes, "retime")
    if to == "day":
        clock = Clock.WRAPPING_DAY if as_flag(wrap, "wrap") else Clock.DAY
        return replace(fixes, times=_time_of_day(fixes, tz or own_zone, day_starts), clock=clock)
    if tz is not None or day_start_ticks(day_starts):
        raise ValueError(f'tz= and day_starts= belong to retime("day"): leave them out of {to!r}')
    return _since_start(fixes) if to == "start" else _as_fractions(fixes)


def _since_start(fixes: Fixes) -> Fixes:
    """Seconds since each trajectory's first fix."""
    if fixes.clock is Clock.UNIT:
        raise ValueError('after retime("unit") the seconds are gone: retime the original instead')
    return replace(fixes, times=fixes.elapsed_ticks() / 1e6, clock=Clock.START)


def _as_fractions(fixes: Fixes) -> Fixes:
    """The share of each trajectory's duration that has passed; 0 if it has no duration."""
    elapsed = fixes.elapsed_ticks()
    durations = fixes.per_fix(fixes.spans())
    fractions = np.divide(elapsed, durations, out=np.zeros_like(elapsed), where=durations > 0)
    return replace(fixes, times=fractions, clock=Clock.UNIT, sampling=None)


def _time_of_day(fixes: Fixes, tz: str | tzinfo | None, day_starts: object) -> NDArray[Any]:
    """The time of day on the local clock at each start, plus the seconds elapsed since."""
    assert fixes.clock is not None
    if fixes.clock.is_retimed:
        raise ValueError(
            f'retime("day") needs dates, and these times are {fixes.clock.value}: '
            "retime the original instead"
        )
    starts = fixes.firsts()
    counts_from_1970 = fixes.clock is Clock.SECONDS and (starts.ticks() > _LOOKS_LIKE_A_DATE).any()
    if tz is None and (fixes.clock is Clock.ZONED or counts_from_1970):
        raise ValueError(
            'these times are in UTC, so retime("day") needs to know where midnight is: '
            'give tz=, such as tz="Europe/Lisbon" or tz="UTC"'
        )
    time_of_day = (local_ticks(starts, tz) - day_start_ticks(day_starts)) % zones.DAY
    ticks = fixes.per_fix(time_of_day) + fixes.elapsed_ticks()
    return np.asarray(ticks / 1e6)


def local_ticks(fixes: Fixes, tz: str | tzinfo | None) -> NDArray[Any]:
    """What clocks in `tz` show at each fix. Plain seconds count from 1970 in UTC."""
    assert fixes.clock is not None
    ticks = fixes.exact_ticks()
    if tz is None:
        return ticks
    zone = zones.as_zone(tz)
    if fixes.clock not in (Clock.ZONED, Clock.SECONDS):
        raise ValueError(
            f"these times are {fixes.clock.value}, so they cannot be converted to {zone}: "
            "leave tz= out if they are local already, or give their own zone as tz= when "
            "reading them"
        )
    whole = ticks.astype(np.int64)
    return np.asarray(ticks + (zones.to_local(whole, zone) - whole))


def day_start_ticks(day_starts: object) -> int:
    """Ticks after midnight, from a duration or a time of day like ``"04:00"``."""
    seconds = to_seconds_of_day(day_starts, "day_starts")
    if seconds >= 86_400:
        raise ValueError(f'day_starts must be a time of day such as "4h", not {day_starts!r}')
    return round(seconds * 1e6)
