"""The times that users ask about, on a collection's own clock."""

from datetime import UTC, time, tzinfo
from typing import Any

import numpy as np

from waykin.collection.clock import as_times
from waykin.collection.fixes import Clock, Fixes, to_ticks
from waykin.durations import is_plain_number, to_seconds_of_day
from waykin.geometry import Floats

_EXAMPLES = {
    Clock.ZONED: 'a date and time, such as "2024-05-31 08:30"',
    Clock.UNZONED: 'a date and time with no zone, such as "2024-05-31 08:30"',
    Clock.UNIT: "a number such as 0.5",
}


def since_starts(fixes: Fixes, moment: Any, zone: tzinfo | None, name: str) -> Floats:
    """Ticks from each trajectory's start until `moment`, which is one time or one for each."""
    assert fixes.clock is not None
    starts = fixes.firsts().exact_ticks()
    if np.ndim(moment) and np.shape(moment) != starts.shape:
        raise ValueError(
            f"{name} has shape {np.shape(moment)}: give one time, or one for each of the "
            f"{len(starts):,} trajectories"
        )
    is_dated = fixes.clock in (Clock.ZONED, Clock.UNZONED)
    example = _EXAMPLES.get(fixes.clock, 'a number, or text such as "8h" or "08:30"')
    mismatch = ValueError(
        f"these times are {fixes.clock.value}, and {name} is not one of them: give {example}"
    )
    try:
        times, clock = as_times(
            np.atleast_1d(moment if is_dated else _seconds(moment, fixes, name))
        )
    except ValueError as error:
        raise mismatch from error
    if np.isnan(times).any():
        raise ValueError(f"{name} is missing or infinite: give a time")
    if clock is Clock.UNZONED and fixes.clock is Clock.ZONED:
        # NumPy's instants are how a collection gives out its own, which are in UTC.
        is_numpy = isinstance(moment, np.datetime64 | np.ndarray | list | tuple)
        is_utc = is_numpy and np.asarray(moment).dtype.kind == "M"
        times, clock = as_times(times, tz=UTC if is_utc else zone or UTC)
    if clock is not (fixes.clock if is_dated else Clock.SECONDS):
        raise mismatch
    return np.asarray((times.view(np.int64) if is_dated else to_ticks(times)) - starts, np.float64)


def _seconds(moment: Any, fixes: Fixes, name: str) -> Any:
    if isinstance(moment, str) and (is_plain_number(moment) or fixes.clock is Clock.UNIT):
        return float(moment)
    return to_seconds_of_day(moment, name) if isinstance(moment, str | time) else moment
