"""Converting arrays of instants between UTC and a zone's clocks, in whole microseconds."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
from numpy.typing import NDArray

Ticks = NDArray[np.int64]

DAY = 86_400_000_000
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MICROSECOND = timedelta(microseconds=1)
_SECOND = 1_000_000
_FIRST_DAY, _LAST_DAY = -719_160, 2_932_894  # Within the years that `datetime` can hold.


def as_zone(tz: str | tzinfo) -> tzinfo:
    """The zone with a name like ``"Europe/Lisbon"`` or an offset like ``"+02:00"``."""
    if isinstance(tz, tzinfo):
        return tz
    if not isinstance(tz, str):
        raise TypeError(f'tz must be a name like "Europe/Lisbon", not {type(tz).__name__}')
    if tz.upper() == "UTC":
        return UTC
    try:
        if re.fullmatch(r"[+-]\d\d:?\d\d", tz):
            return datetime.strptime(tz, "%z").tzinfo or UTC
        return ZoneInfo(tz)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ValueError(
            f'tz={tz!r} is not a time zone: write a name like "UTC" or "Europe/Lisbon", '
            'or an offset like "+02:00"'
        ) from None


def named_zone(zone: object) -> ZoneInfo | None:
    """The zone that any library's object or name stands for. A bare offset knows no seasons."""
    # zoneinfo, pytz and dateutil in turn.
    names = [zone, *(getattr(zone, field, None) for field in ("key", "zone", "_filename"))]
    try:
        return next((ZoneInfo(n.split("zoneinfo/")[-1]) for n in names if isinstance(n, str)), None)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        return None


def to_local(utc: Ticks, zone: tzinfo) -> Ticks:
    """What the zone's clocks show at each instant."""
    return utc + _offsets(utc, zone)


def to_utc(local: Ticks, zone: tzinfo, owners: NDArray[np.int64] | None = None) -> Ticks:
    """The instant at which the zone's clocks show each reading.

    A reading that the clocks skip is an error. So is one that they show twice, unless its
    trajectory, which `owners` gives for each row, is seen to step back with them.
    """
    before, after = _offsets(local - DAY, zone), _offsets(local + DAY, zone)
    near_change = np.flatnonzero(before != after)
    utc = local - before
    reading, before, after = local[near_change], before[near_change], after[near_change]
    fits_before = _offsets(reading - before, zone) == before
    fits_after = _offsets(reading - after, zone) == after

    _refuse(reading[~fits_before & ~fits_after], zone, "never happened, as the clocks went forward")
    twice = fits_before & fits_after
    is_after = fits_after.copy()
    if twice.any():
        is_after[twice], settled = _second_pass(local, owners, near_change[twice])
        _refuse(reading[twice][~settled], zone, "happened twice, as the clocks went back")
    utc[near_change[is_after]] = (reading - after)[is_after]
    return utc


def _second_pass(
    local: Ticks, owners: NDArray[np.int64] | None, repeated: NDArray[np.int64]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """For the `repeated` rows: is each in the second pass of its hour, and is that certain?

    It is certain when the trajectory's rows run forwards but for one step back in that hour.
    """
    if owners is None:
        return np.zeros(len(repeated), bool), np.zeros(len(repeated), bool)
    rows = np.flatnonzero(np.isin(owners, owners[repeated]))
    rows = rows[np.argsort(owners[rows], kind="stable")]
    in_hour = np.isin(rows, repeated)
    step = np.diff(local[rows], prepend=local[rows[0]])
    continues = np.r_[False, owners[rows[1:]] == owners[rows[:-1]]]
    same_hour = continues & in_hour & np.roll(in_hour, 1) & (np.abs(step) < DAY)
    steps_back = continues & (step < 0)
    disordered = np.isin(owners[rows], owners[rows[steps_back & ~same_hour]])

    hour = np.cumsum(~same_hour) - 1
    turns = np.cumsum(steps_back)
    second = turns > turns[~same_hour][hour]
    settled = (np.bincount(hour, steps_back & same_hour)[hour] == 1) & ~disordered
    as_given = np.argsort(rows[in_hour])
    return second[in_hour][as_given], settled[in_hour][as_given]


def _refuse(readings: Ticks, zone: tzinfo, cause: str) -> None:
    if len(readings):
        shown = readings[:1].view("M8[us]").astype("M8[s]")[0]
        raise ValueError(
            f"in {zone}, the time {shown} {cause} ({len(readings):,} such times): check tz=, "
            "write the times with their UTC offsets, or leave tz= out to keep them as written"
        )


def _offsets(utc: Ticks, zone: tzinfo) -> Ticks:
    """The zone's offset at each instant. It is asked by the day, unless it changes that day."""

    def ask(seconds: NDArray[np.integer]) -> Ticks:
        instants = (EPOCH + timedelta(seconds=second) for second in seconds.tolist())
        offsets = [instant.astimezone(zone).utcoffset() for instant in instants]
        return np.array(offsets, "m8[us]").view(np.int64)

    days = (utc // DAY).clip(_FIRST_DAY, _LAST_DAY)
    first = days.min(initial=_LAST_DAY)
    days -= first
    used = np.flatnonzero(np.bincount(days))
    at_start, at_end = np.zeros((2, days.max(initial=0) + 1), np.int64)
    at_start[used], at_end[used] = (ask((first + used + end) * 86_400) for end in (0, 1))
    offsets: Ticks = at_start[days]
    changing = (at_start != at_end)[days]
    seconds, each = np.unique(utc[changing] // _SECOND, return_inverse=True)
    offsets[changing] = ask(seconds)[each]
    return offsets
