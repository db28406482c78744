"""Choosing the columns that say when, and reading them. `waykin.times` knows their spellings."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.columns import Column
from waykin.durations import SECONDS_IN
from waykin.io import numbers
from waykin.io.labels import joined
from waykin.io.names import (
    TIME,
    TIMELIKE,
    keys_of,
    listed,
    only,
    open_to_roles,
    plain,
    several,
    usual,
    words,
)
from waykin.io.options import Options
from waykin.io.table import Shortcuts, to_column
from waykin.times import Times, parse_times, text
from waykin.times.text import NO_DAY, Spelling
from waykin.times.written import from_calendar

When = dict[str, str]
"""The column of each part: "time", perhaps with "date"; or a date's and a clock's numbers."""

_PARTS = "year", "month", "day", "hour", "minute", "second"
_SHORT = {"yr": "year", "mon": "month", "hr": "hour", "min": "minute", "sec": "second"}
_DATE = r"\d{1,4}[-/. ]\w{1,9}[-/., ]+\d{2,4}|[a-z]{3,9} \d\d?\b.*\d{4}|(19|20)\d{6}"
_LOOKS = {
    "number": r"[+-]?(\d+|\d{1,3}([ ,.]\d{3})+)?([.,]\d*)?(e[+-]?\d+)?",
    "clock": r"((1899-12-3.|1900-01-01).)?\d\d?:\d\d[\d:.,]* ?([ap]\.?m\.?)? ?(z|utc|[+-][\d:]+)?",
    "instant": rf"([a-z]+,? )?({_DATE})(.{{1,5}}\d:\d\d|t\d{{4}}).*|[a-z ]+\d+ \d+:.* \d{{4}}",
    "date": rf"([a-z]+,? )?({_DATE})",
}
_SINCE_1970 = 1e8  # Larger numbers are no count from the start of a recording.
_TIME_WORDS = keys_of("time timestamp datetime ts epoch unix unixtime utc millis")
_ELAPSED = keys_of("time t elapsed rel relative sim simulation s sec secs second seconds ms")
_UTC = re.compile(r"(^|[\W_])(utc|gmt)($|[\W_])|(?-i:UTC|Utc|GMT)", re.IGNORECASE)
_NOT_SECONDS = "|".join(word for word, seconds in SECONDS_IN.items() if seconds != 1)
_TIME_UNIT = re.compile(rf"(?:^|[ _(\[])({_NOT_SECONDS})[)\]]?$", re.IGNORECASE)
_SPREADSHEET_DAYS = (32_874, 51_136)  # Those of 1990 to 2039.
_STAND_IN_DAYS = np.array(["1899-12-30", "1899-12-31", "1900-01-01"], "M8[D]")
"""The days on which spreadsheets and pandas put a bare time of day."""


def choose_time(head: Mapping[str, Column], options: Options) -> When:
    """The columns that the caller named, or else those whose names and values fit."""
    looks = {name: _look(head[name]) for name in open_to_roles(head)}
    given = several(list(head), "time", options.time)
    if len(given) > len(_PARTS):
        raise ValueError("time= takes one column; a date and a time of day; or year, month, day...")
    if len(given) == 2 and not (_part(given[1]) == "hour" and _look(head[given[1]]) == "number"):
        return {"date": given[0], "time": given[1]}
    if len(given) > 1:
        parts = ("date", *_PARTS[3:]) if _part(given[1]) == "hour" else _PARTS
        return dict(zip(parts, given, strict=False))
    if options.time is False:
        return {}
    time = given[0] if given else _likeliest(looks, head)
    if not given and (time is None or looks[time] == "date") and (parts := _in_parts(looks, time)):
        return parts
    if time is None:
        if alike := [n for n in looks if TIMELIKE.search(plain(n)) or looks[n] == "instant"]:
            raise ValueError(
                f"no column has a usual name for the time, though {listed(alike)} may hold it: "
                "name it with time=, or pass time=False"
            )
        return {}
    look = _look(head[time])
    dates = [name for name in looks if name != time and plain(name) == "date"]
    if look == "clock" and not dates:
        dates = _best([name for name in looks if looks[name] == "date"], like=time)
    needs_date = len(dates) == 1 and look not in ("instant", "epoch", "date")
    return {"date": dates[0], "time": time} if needs_date else {"time": time}


def shortcuts(
    when: When, head: Mapping[str, Column], options: Options, mark: str | None
) -> dict[str, Shortcuts]:
    """How the columns may be typed as they are scanned."""
    if options.time_format:
        return dict.fromkeys(when.values(), Shortcuts())
    counts = [numbers.WHOLE] if mark == "," else [numbers.WHOLE, numbers.PLAIN]
    spelling = Spelling(day_first=options.day_first, is_clock="date" in when)
    return {
        name: Shortcuts([*text.shortcuts(head[name].to_numpy(), spelling), *counts])
        for name in when.values()
    }


def read_times(
    columns: Mapping[str, Column], when: When, options: Options, mark: str | None, *, in_file: bool
) -> Times:
    """The times as they are written, but in UTC if their column's name says so."""
    layout = options.time_format
    has_day, has_hour = (bool(re.search(part, layout or "")) for part in ("%[yY]", "%[HI]"))

    def read(part: str, time_format: str | None) -> Times:
        is_clock = part == "time" and "date" in when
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
            times = _on_days(times, read("date", layout if has_day else None), when)
    if times.values.dtype.kind != "M" and options.time_unit is None:
        _check_seconds(times.values, when, in_file=in_file)
    is_utc = times.values.dtype.kind == "M" and _UTC.search(
        when.get("time") or when.get("hour", "")
    )
    return Times(times.values, True) if is_utc else times


def _look(column: Column) -> str | None:
    """What the first values are: instant, date, clock, epoch, number, or none of these."""
    if column.kind in ("number", "integer"):
        return "epoch" if (numbers.as_floats(column) >= _SINCE_1970).any() else "number"
    if column.kind == "instant":
        known = column.values[~column.is_null()]
        if np.isin(known.astype("M8[D]"), _STAND_IN_DAYS).any():
            return "clock"
        return "instant" if (known != known.astype("M8[D]")).any() or column.utc else "date"
    cells = (
        [] if column.labels is None else [str(x)[:80].strip().lower() for x in column.labels[:20]]
    )
    cells = [cell for cell in cells if re.search(r"\d", cell)]
    for look, pattern in _LOOKS.items():
        if 2 * sum(bool(re.fullmatch(pattern, cell)) for cell in cells) > len(cells):
            if look == "number" and re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", cells[0]):
                return "date"
            return "epoch" if look == "number" and re.match(r"\d{9}", cells[0]) else look
    return None


def _likeliest(looks: Mapping[str, str | None], head: Mapping[str, Column]) -> str | None:
    """The best name wins if its values fit. Then come dates with times, clocks, and seconds."""
    names = list(looks)
    by_name = usual(names, "time", TIME[:3])
    # Capitals make Ts and T the symbols of temperatures, and an epoch may be any count.
    is_weak = by_name not in (None, "t") and plain(str(by_name)) in ("t", "ts", "epoch")
    if by_name and not (is_weak and looks[by_name] == "number"):
        return by_name
    day = usual(names, "time", TIME[3:])
    if day and looks[day] != "date":
        return day
    worded = [name for name in names if words(name) & _TIME_WORDS or TIMELIKE.search(plain(name))]
    has_date = "date" in looks.values()
    for found in (
        [name for name in names if looks[name] == "instant" and (name in worded or not day)],
        [name for name in names if looks[name] == "clock" and has_date],
        [name for name in worded if looks[name] == "epoch" and not day],
    ):
        if found:
            return only(_best(found), "time")
    if day or _in_parts(looks, None):
        if clocks := [name for name in worded if re.search("time(?!zone)|clock", plain(name))]:
            raise ValueError(
                f"the days have no times of day, though {clocks[0]!r} may hold them: pass "
                f"time={[day or 'date', clocks[0]]!r}, or name the days alone with time="
            )
        return day
    if by_name:
        seconds = numbers.parse_numbers(head[by_name], by_name, ".")
        if by_name.islower() or (by_name != "Ts" and np.mean(np.diff(seconds) < 0) < 0.2):
            return by_name
        raise ValueError(
            f"the column {by_name!r} may be a temperature and not a time: "
            f"pass time={by_name!r} if it holds seconds, or else time=False"
        )
    elapsed = [
        n for n in names if looks[n] == "number" and _ELAPSED >= words(n) > {"s", "ms"} & words(n)
    ]
    dated = [n for n in names if looks[n] == "date" and (n in worded or head[n].kind == "instant")]
    return only(elapsed or (dated if worded == [n for n in dated if n in worded] else []), "time")


def _best(names: Sequence[str], like: str = "") -> list[str]:
    """Of several columns, those that share a word with `like`, or else those in UTC."""
    alike = [name for name in names if words(name) & words(like)]
    return alike or [name for name in names if _UTC.search(name)] or list(names)


def _part(name: str) -> str | None:
    key = plain(_UTC.sub("", name)).removesuffix("s")
    return key if key in _PARTS else _SHORT.get(key)


def _in_parts(looks: Mapping[str, str | None], date: str | None) -> When:
    """The columns of a year, a month and a day, or of a date, and any hour, minute and second."""
    found = {_part(name): name for name in looks if looks[name] == "number"}
    when = {"date": date} if date else {}
    for part in _PARTS[3:] if date else _PARTS:
        if part not in found:
            break
        when[part] = found[part]
    return when if "day" in when or "hour" in when else {}


def _parse(column: Column, spelling: Spelling, mark: str | None) -> Times:
    if column.labels is not None and not spelling.time_format:
        labels = column.labels[:: len(column.labels) // 20 + 1]
        cells = [str(label).strip().lower() for label in labels if re.search(r"\d", str(label))]
        if 2 * sum(bool(re.fullmatch(_LOOKS["number"], cell)) for cell in cells) > len(cells):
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


def _on_days(clocks: Times, dates: Times, when: When) -> Times:
    """Put each time that has no day of its own on its row's date."""
    values = clocks.values
    own = values.astype("M8[D]")
    is_bare = values < NO_DAY + np.timedelta64(3, "D")
    stands_in = (own >= _STAND_IN_DAYS[0]) & (own <= _STAND_IN_DAYS[-1])
    moved = _days(dates, when["date"]) + (values - np.where(is_bare, NO_DAY, own))
    return clocks._replace(values=np.where(is_bare | stands_in, moved, values))


def _sum_of_parts(columns: Mapping[str, Column], when: When, dates: Times | None) -> Times:
    parts = {p: numbers.parse_numbers(columns[n], n, ".") for p, n in when.items() if p != "date"}
    known = np.isfinite(sum(parts.values()))
    parts = {part: np.where(known, values, 1) for part, values in parts.items()}
    if dates is None:
        year, month, day = (parts[part].astype(np.int64) for part in _PARTS[:3])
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
    elif says_date and 10_000 < first <= last < _SINCE_1970:
        doubt = 'dates: give their layout, as in time_format="%d%m%y"'
    else:
        return
    raise ValueError(
        f"numbers such as {known[0]} in the column {name!r} may be {doubt}, "
        'or pass time_unit="s" if they are seconds'
    )
