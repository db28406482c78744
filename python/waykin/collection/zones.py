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


def to_local(utc: Ticks, zone: tzinfo) -> Ticks:
    """What the zone's clocks show at each instant."""
    return utc + _Offsets(zone, utc).at(utc)


def to_utc(local: Ticks, zone: tzinfo, owners: NDArray[np.int64] | None = None) -> Ticks:
    """The instant at which the zone's clocks show each reading.

    A reading that the clocks skip is an error. So is one that they show twice, unless its
    trajectory, which `owners` gives for each row, is seen to step back with them.
    """
    offsets = _Offsets(zone, local)
    before, after = offsets.at(local - DAY), offsets.at(local + DAY)
    near_change = np.flatnonzero(before != after)
    utc = local - before
    reading, before, after = local[near_change], before[near_change], after[near_change]
    fits_before = offsets.at(reading - before) == before
    fits_after = offsets.at(reading - after) == after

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


class _Offsets:
    """A zone's offset from UTC as a step function, exact within two days of the given ticks.

    The zone is asked once a day, and each change is then found to the second by bisection.
    """

    def __init__(self, zone: tzinfo, near: Ticks) -> None:
        def offset(second: int) -> int:
            local = (EPOCH + timedelta(seconds=second)).astimezone(zone)
            return (local.utcoffset() or timedelta()) // MICROSECOND

        days = np.unique(near // DAY)[:, None] + np.arange(-2, 4)
        seconds = np.unique(days.clip(_FIRST_DAY, _LAST_DAY)) * 86_400
        known, *later = seconds.tolist() or [0]
        changes, values = [], [offset(known)]
        for second in later:
            while offset(second) != values[-1]:
                changed = second
                while changed - known > 1:
                    middle = (known + changed) // 2
                    if offset(middle) == values[-1]:
                        known = middle
                    else:
                        changed = middle
                changes.append(changed * _SECOND)
                values.append(offset(changed))
                known = changed
            known = second
        self._changes = np.array(changes, np.int64)
        self._values = np.array(values, np.int64)

    def at(self, utc: Ticks) -> Ticks:
        return self._values[np.searchsorted(self._changes, utc, side="right")]
