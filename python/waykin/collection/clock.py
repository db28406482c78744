"""Which clock users' times are on."""

from datetime import tzinfo
from typing import Any

from numpy.typing import ArrayLike, NDArray

from waykin.collection.fixes import Clock
from waykin.times import parse_times, to_stored
from waykin.times.text import Spelling


def clock_of(times: NDArray[Any], in_utc: bool) -> Clock:
    """What a result of `waykin.times.to_stored` means."""
    return Clock.ZONED if in_utc else Clock.UNZONED if times.dtype.kind == "M" else Clock.SECONDS


def as_times(
    values: ArrayLike,
    *,
    tz: str | tzinfo | None = None,
    time_unit: str | None = None,
    owners: NDArray[Any] | None = None,
) -> tuple[NDArray[Any], Clock]:
    """Times to ask about, in the stored form, and their clock. Numbers are never dates here."""
    written = parse_times(values, Spelling(digits_may_be_dates=False))
    times, in_utc = to_stored(written, tz, time_unit, owners)
    return times, clock_of(times, in_utc)
