"""The times that users ask about, on a collection's own clock."""

from datetime import UTC, time, tzinfo
from typing import Any

import numpy as np

from waykin.collection.clock import as_times
from waykin.collection.fixes import Clock, Fixes, to_ticks
from waykin.durations import is_plain_number, to_seconds_of_day
from waykin.geometry import Floats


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
    if isinstance(moment, str | time) and not is_dated:
        moment = _seconds(moment, fixes.clock, name)
    given = np.atleast_1d(moment)
    times, clock = as_times(given)
    if clock is Clock.UNZONED and fixes.clock is Clock.ZONED:
        # NumPy's instants are how a collection gives out its own, which are in UTC.
        is_utc = given.dtype.kind == "M" and isinstance(moment, np.ndarray | np.datetime64)
        times, clock = as_times(times, tz=UTC if is_utc else zone or UTC)
    if np.isnan(times).any():
        raise ValueError(f"{name} is missing or infinite: give a time")
    if clock is not (fixes.clock if is_dated else Clock.SECONDS):
        example = '"2024-05-31 08:30", with no offset' if is_dated else "a number"
        raise ValueError(
            f"these times are {fixes.clock.value}, and {name}={moment!r:.60} is not: give {example}"
        )
    return np.asarray((times.view(np.int64) if is_dated else to_ticks(times)) - starts, np.float64)


def _seconds(written: str | time, clock: Clock, name: str) -> float:
    if isinstance(written, str) and is_plain_number(written):
        return float(written)
    if clock is Clock.UNIT:
        raise ValueError(f"these times are {clock.value}, so {name} must be a number such as 0.5")
    try:
        return to_seconds_of_day(written, name)
    except ValueError:
        raise ValueError(
            f"these times are {clock.value}, and {name}={written!r:.60} is not: give a number, "
            'or text such as "8h" or "08:30"'
        ) from None
