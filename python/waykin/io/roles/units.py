"""What a column's name, size and neighbours say about the meaning of its numbers."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.durations import SECONDS_IN
from waykin.io.options import Options
from waykin.io.roles.choosing import Roles
from waykin.io.roles.names import plain
from waykin.io.tables.table import FILE, Table, Times

_SERIAL_YEARS = (32_874, 51_136)  # A spreadsheet's numbers for the days of 1990 to 2039.
_DATED_HOURS = (1900_01_01_00, 2099_12_31_23)
_NOT_SECONDS = "|".join(word for word, seconds in SECONDS_IN.items() if seconds != 1)
_TIME_UNIT = re.compile(rf"(?:^|[ _(\[])({_NOT_SECONDS})[)\]]?$", re.IGNORECASE)
_NO_DAY = np.array(["1899-12-30", "1899-12-31", "1900-01-01"], "M8[D]")
"""The days on which spreadsheets and pandas put a bare time of day."""
_TIME_OF_DAY = re.compile("time(?!zone)|clock|^(hour|hr|hhmm(ss)?)$")
_IN_UTC = re.compile(r"(^|[ _(\[])(utc|gmt)[)\]]?$", re.IGNORECASE)
_RADIANS = re.compile(r"[ _(\[]rad(ians?)?[)\]]?$", re.IGNORECASE)
_BACKWARDS = re.compile(r"[(\[](°|deg\w*)?[ _]?(w|west|s|south)[)\]]$", re.IGNORECASE)


def read_times(table: Table, roles: Roles, options: Options) -> Times | None:
    """The table's times, in UTC if their column's name says so."""
    if roles.time is None:
        return None
    when = table.times(roles.time, roles.date, options)
    if options.time_unit is None:
        _check_seconds(when, roles, in_file=FILE in table.names)
    if roles.date is not None and when.values.dtype.kind == "M":
        _check_dated(when.values, roles)
    if options.time is None and plain(roles.time) == "date":
        _check_whole_days(when.values, roles.time, table.names)
    if when.values.dtype.kind == "M" and _IN_UTC.search(roles.time):
        return Times(when.values, True)
    return when


def read_axes(table: Table, roles: Roles) -> list[NDArray[np.float64]]:
    """The table's coordinates, signed by the hemispheres that GPS loggers write beside them."""
    for name in filter(_BACKWARDS.search, roles.position if roles.lonlat else ()):
        raise ValueError(
            f"the column {name!r} seems to count west or south: "
            "make those negative, and take the direction out of its name"
        )
    for name in filter(_RADIANS.search, roles.position if roles.lonlat else ()):
        raise ValueError(
            f"the column {name!r} seems to hold radians: convert it to degrees, and rename it"
        )
    axes = [table.numbers(name) for name in roles.position]
    for axis, name in enumerate(roles.hemispheres):
        codes, values = table.labels(name)
        negative = [str(value).strip().upper() in ("W", "S") for value in values]
        axes[axis] = np.where(np.array([*negative, False])[codes], -np.abs(axes[axis]), axes[axis])
    return axes


def _check_dated(instants: NDArray[Any], roles: Roles) -> None:
    """Refuse times of day that were stored as instants, which would hide their real dates."""
    days = instants[:1000][~np.isnat(instants[:1000])].astype("M8[D]")
    if len(days) and np.isin(days, _NO_DAY).all():
        raise ValueError(
            f"the times in the column {roles.time!r} are on {days[0]}, which stands for no date: "
            f"write them like 07:30:00 to join them to {roles.date!r}, or leave that column out"
        )


def _check_whole_days(values: NDArray[Any], date: str, names: list[str]) -> None:
    """Refuse to put every fix at midnight when another column may give its time of day."""
    clocks = [name for name in names if _TIME_OF_DAY.search(plain(name))]
    if clocks and values.dtype.kind == "M" and not (values > values.astype("M8[D]")).any():
        raise ValueError(
            f"the column {date!r} has no times of day, though {clocks[0]!r} may hold them: "
            f"pass time={[date, clocks[0]]!r}, or time={date!r} for the dates alone"
        )


def _check_seconds(when: Times, roles: Roles, *, in_file: bool) -> None:
    """Refuse numbers that look like something other than seconds."""
    if when.values.dtype.kind == "m" and roles.date is not None:
        raise ValueError(
            f"the column {roles.time!r} may count within each day of {roles.date!r}: "
            "add the two, or leave out the dates"
        )
    if when.values.dtype.kind in "mM" or not len(known := when.values[~np.isnan(when.values)]):
        return
    first, last = known.min(), known.max()
    if unit := _TIME_UNIT.search(str(roles.time)):
        doubt = f'in the unit that its name gives: pass time_unit="{unit[1].lower()}"'
    elif roles.date is not None and last <= 240_000:
        doubt = f"times of day for the dates in {roles.date!r}: write them like 07:30:00"
    elif (
        in_file
        and _SERIAL_YEARS[0] <= first <= last <= _SERIAL_YEARS[1]
        and (plain(str(roles.time)) == "date" or _has_day_fractions(known))
    ):
        doubt = "a spreadsheet's day numbers: format them as dates and save again"
    elif _DATED_HOURS[0] <= first <= last <= _DATED_HOURS[1] and _are_dated_hours(known):
        doubt = "dates with an hour: write them like 2024-05-31 08:00"
    else:
        return
    raise ValueError(
        f"numbers such as {known[0]} in the column {roles.time!r} may be {doubt}, "
        'or pass time_unit="s" if they are seconds'
    )


def _are_dated_hours(numbers: NDArray[Any]) -> bool:
    """Whether all end in a month, a day and an hour, as storm tracks' times do."""
    month, day, hour = numbers // 10_000 % 100, numbers // 100 % 100, numbers % 100
    return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31) & (hour < 24)).all())


def _has_day_fractions(numbers: NDArray[Any]) -> bool:
    """Whether some are finer than a thousandth, which is rare in seconds and usual in days."""
    thousandths = numbers * 1000
    return not np.allclose(thousandths, np.rint(thousandths), rtol=0, atol=1e-4)
