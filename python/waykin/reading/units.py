"""What a column's name, size and neighbours say about the meaning of its numbers."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.reading.roles import Roles
from waykin.reading.table import FILE, Options, Table, Times

_SERIAL_YEARS = (32_874, 51_136)  # A spreadsheet's numbers for the days of 1990 to 2039.
_TIME_UNIT = re.compile(r"[ _(\[](ms|us|ns|min|h)[)\]]?$", re.IGNORECASE)
_IN_UTC = re.compile(r"(^|[ _(\[])(utc|gmt)[)\]]?$", re.IGNORECASE)
_BACKWARDS = re.compile(r"[(\[](°|deg\w*)?[ _]?(w|west|s|south)[)\]]$", re.IGNORECASE)


def read_times(table: Table, roles: Roles, options: Options) -> Times | None:
    """The table's times, in UTC if their column's name says so."""
    if roles.time is None:
        return None
    when = table.times(roles.time, roles.date, options)
    if options.time_unit is None:
        _check_seconds(when, roles, in_file=FILE in table.names)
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
    axes = [table.numbers(name, degrees=roles.lonlat) for name in roles.position]
    for axis, name in enumerate(roles.hemispheres):
        codes, values = table.labels(name)
        negative = [str(value).strip().upper() in ("W", "S") for value in values]
        axes[axis] = np.where(np.array([*negative, False])[codes], -np.abs(axes[axis]), axes[axis])
    return axes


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
        and _has_day_fractions(known)
    ):
        doubt = "a spreadsheet's day numbers: format them as dates and save again"
    else:
        return
    raise ValueError(
        f"numbers such as {known[0]} in the column {roles.time!r} may be {doubt}, "
        'or pass time_unit="s" if they are seconds'
    )


def _has_day_fractions(numbers: NDArray[Any]) -> bool:
    """Whether some are finer than a thousandth, which is rare in seconds and usual in days."""
    thousandths = numbers * 1000
    return not np.allclose(thousandths, np.rint(thousandths), rtol=0, atol=1e-4)
