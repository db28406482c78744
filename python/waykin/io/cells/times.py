"""Reading the columns that say when. `waykin.times` knows the spellings in them."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.columns import Column
from waykin.durations import SECONDS_IN
from waykin.io.cells import beside, numbers
from waykin.io.cells.labels import joined
from waykin.io.names import listed, plain
from waykin.io.options import Options
from waykin.io.table import Shortcuts, texts_of, to_column
from waykin.times import Times, parse_times, text
from waykin.times.text import NO_DAY, Spelling
from waykin.times.written import from_calendar

When = dict[str, str]
"""The column of each part: "time", "date", or the numbers from "year" to "second"."""

UTC = re.compile(r"(^|[\W_])(utc|gmt)($|[\W_])|(?-i:UTC|Utc|GMT)", re.IGNORECASE)

_OFFSET = re.compile(
    r"(?:utc|gmt)[ _]?(?:(\+|plus)|[\u2212\u2013-]|minus)[ _]?([01]?\d)"
    r"(?:[:.h_]?(00|30|45)|[.,](0|50?|75))?(?![.,:]?\d)",
    re.IGNORECASE,
)
_NOT_SECONDS = "|".join(word for word, seconds in SECONDS_IN.items() if seconds != 1)
_NEW_WORD = r"^|[ _(\[]|(?-i:(?<=[a-z])(?<!Of)(?=[A-Z]))"
_TIME_UNIT = re.compile(rf"(?:{_NEW_WORD})({_NOT_SECONDS})[)\]]?$", re.IGNORECASE)
_SPREADSHEET_DAYS = (32_874, 51_136)  # Those of 1990 to 2039.
_STAND_IN_DAYS = np.array(["1899-12-30", "1899-12-31", "1900-01-01"], "M8[D]")
"""The days on which spreadsheets and pandas put a bare time of day."""


def shortcuts(
    when: When, head: Mapping[str, Column], options: Options, mark: str | None
) -> dict[str, Shortcuts]:
    """How the columns may be typed as they are scanned."""
    if options.time_format:
        return dict.fromkeys(when.values(), Shortcuts())
    counts = [numbers.WHOLE] if mark == "," else [numbers.WHOLE, numbers.PLAIN]
    spelling = Spelling(day_first=options.day_first, is_clock=len(when) > 1)
    found = {}
    for name in when.values():
        sample = texts_of(head[name])
        are_numbers = all(re.fullmatch(numbers.ANY_SPELLING, cell) for cell in sample[-3:])
        forms = counts if are_numbers else text.shortcuts(sample, spelling)
        found[name] = Shortcuts(forms)
    return found


def read_times(
    columns: Mapping[str, Column], when: When, options: Options, mark: str | None, *, in_file: bool
) -> Times | None:
    """The times as they are written, but in UTC if their column's name says so."""
    if not when:
        return None
    layout = options.time_format
    has_day, has_hour = (bool(re.search(part, layout or "")) for part in ("%[yY]", "%[HI]"))

    def read(part: str, time_format: str | None) -> Times:
        is_clock = part == "time" and len(when) > 1
        spelling = Spelling(
            when[part], options.day_first, time_format, not options.time_unit, is_clock
        )
        return _parse(columns[when[part]], spelling, mark)

    if "time" not in when:
        times = _sum_of_parts(columns, when, read("date", layout) if "date" in when else None)
    elif "date" in when and has_day and has_hour:
        both = joined([columns[when["date"]].to_text(), columns[when["time"]].to_text()], " ")
        times = parse_times(both, Spelling(when["time"], time_format=layout))
    else:
        times = read("time", None if "date" in when and has_day else layout)
        if "date" in when and times.values.dtype.kind == "M":
            times = _on_days(times, _days(read("date", layout if has_day else None), when["date"]))
        elif "year" in when:
            times = _on_days(times, _sum_of_parts(columns, when, None).values)
    if times.values.dtype.kind != "M" and options.time_unit is None:
        _check_seconds(times.values, when, in_file=in_file)
    others = {name: column for name, column in columns.items() if name not in when.values()}
    beside.check_halves(times, others, options)
    names = [when[part] for part in ("time", "hour", "date") if part in when]
    # A date in UTC says nothing of a clock whose own name says more, such as "local time".
    is_bare = len(names) > 1 and names[0].lower() in ("time", "hour")
    times = _in_zone_of(names[-1] if is_bare else next(iter(names), ""), times)
    beside.warn_of_unapplied(times, others, options)
    return times


def _in_zone_of(name: str, times: Times) -> Times:
    """A name such as ``time_utc`` or ``Time (GMT-5)`` gives the zone of times that have none."""
    if times.values.dtype.kind != "M" or not UTC.search(name):
        return times
    if not (offset := _OFFSET.search(name)):
        return Times(times.values, True)
    minutes = round(60 * float(f"{offset[2]}.{offset[4] or 0}")) + int(offset[3] or 0)
    minutes *= 1 if offset[1] else -1
    return Times(
        np.where(times.in_utc, times.values, times.values - np.timedelta64(minutes, "m")), True
    )


def _parse(column: Column, spelling: Spelling, mark: str | None) -> Times:
    if column.labels is not None and not spelling.time_format:
        labels = column.labels[:: len(column.labels) // 20 + 1]
        cells = [str(label).strip().lower() for label in labels if re.search(r"\d", str(label))]
        if 2 * sum(bool(re.fullmatch(numbers.ANY_SPELLING, cell)) for cell in cells) > len(cells):
            digits = [str(label).strip() for label in column.labels]
            if max(map(len, digits)) in range(16, 20) and "".join(digits).isdecimal():
                whole = to_column([*map(int, digits), None])  # Too long for floats.
                column = whole.take(column.values)
            else:
                column = Column(numbers.parse_numbers(column, str(spelling.column), mark))
    return parse_times(column, spelling)


def _days(dates: Times, name: str) -> NDArray[np.datetime64]:
    if dates.values.dtype.kind != "M":
        raise ValueError(
            f'the column {name!r} holds no dates: give their layout, as in time_format="%d%m%y"'
        )
    return dates.values.astype("M8[D]")


def _on_days(clocks: Times, days: NDArray[Any]) -> Times:
    """Put each time that has no day of its own on its row's date."""
    values = clocks.values
    own = values.astype("M8[D]")
    is_bare = values < NO_DAY + np.timedelta64(3, "D")
    stands_in = (own >= _STAND_IN_DAYS[0]) & (own <= _STAND_IN_DAYS[-1])
    moved = days + (values - np.where(is_bare, NO_DAY, own))
    return clocks._replace(values=np.where(is_bare | stands_in, moved, values))


def _sum_of_parts(columns: Mapping[str, Column], when: When, dates: Times | None) -> Times:
    parts = {
        p: numbers.parse_numbers(columns[n], n, ".")
        for p, n in when.items()
        if p not in ("date", "time")
    }
    known = np.isfinite(sum(parts.values()))
    parts = {part: np.where(known, values, 1) for part, values in parts.items()}
    if dates is None:
        year, month, day = (parts[part].astype(np.int64) for part in ("year", "month", "day"))
        days = from_calendar(year, month, day)
        faulty = np.isnat(days) | (year < 1000) | (day != parts["day"])
    else:
        days, faulty = _days(dates, when["date"]), np.zeros(len(known), bool)
    seconds = np.zeros(len(known))
    for part, size, limit in (("hour", 3600, 24), ("minute", 60, 60), ("second", 1, 61)):
        if part in parts:
            seconds += parts[part] * size
            faulty |= (parts[part] < 0) | (parts[part] > limit)
    if (faulty & known).any():
        raise ValueError(
            f"row {(faulty & known).argmax() + 1} of the columns {listed(list(when.values()))} is "
            "no time: correct it, write years in full, or name other columns with time="
        )
    instants = days + np.rint(seconds * 1e6).astype("m8[us]")
    return Times(np.where(known, instants, np.datetime64("NaT", "us")))


def _check_seconds(values: NDArray[Any], when: When, *, in_file: bool) -> None:
    """Refuse numbers that look like something other than seconds."""
    name, date = when["time"], when.get("date")
    if values.dtype.kind == "m" and date is not None:
        raise ValueError(
            f"the column {name!r} may count within each day of {date!r}: "
            "add the two, or leave out the dates"
        )
    if values.dtype.kind == "m" or not len(known := values[~np.isnan(values)]):
        return
    first, last, says_date = known.min(), known.max(), bool(re.search("date|day|doy", plain(name)))

    def end_in(*fields: tuple[int, int, int, int]) -> bool:
        """Whether the digits at each place, up to a size, lie between two bounds."""
        digits = ((known // place % size, low, high) for place, size, low, high in fields)
        return all(((low <= field) & (field <= high)).all() for field, low, high in digits)

    if unit := _TIME_UNIT.search(name):
        doubt = f'in the unit that its name gives: pass time_unit="{unit[1].lower()}"'
    elif date is not None and last <= 240_000:
        doubt = (
            f'times of day for the dates in {date!r}: give their layout, as in time_format="%H%M%S"'
        )
    elif (
        in_file
        and _SPREADSHEET_DAYS[0] <= first <= last <= _SPREADSHEET_DAYS[1]
        # Fractions finer than a thousandth are rare in seconds and usual in days.
        and (says_date or not np.allclose(known, known.round(3), rtol=0, atol=1e-7))
    ):
        doubt = "a spreadsheet's day numbers: format them as dates and save again"
    elif 1900_01_01_00 <= first <= last <= 2099_12_31_23 and end_in(
        (10_000, 100, 1, 12), (100, 100, 1, 31), (1, 100, 0, 23)
    ):
        doubt = 'dates with an hour: pass time_format="%Y%m%d%H"'
    elif 1900_001 <= first <= last <= 2099_366 and end_in((1, 1000, 1, 366)) and name != "t":
        doubt = 'a year and a day of the year: pass time_format="%Y%j"'
    elif says_date and 10_000 < first <= last < 1e8:
        doubt = 'dates: give their layout, as in time_format="%d%m%y"'
    else:
        return
    raise ValueError(
        f"numbers such as {known[0]} in the column {name!r} may be {doubt}, "
        'or pass time_unit="s" if they are seconds'
    )
