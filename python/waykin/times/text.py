"""Times written as text. The whole column settles whether the day or the month comes first."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waykin._sql import HAS_DIGIT, literal, over_texts, text_list, tidy
from waykin.columns import Column

NO_DAY = np.datetime64("0000-01-02", "us")
"""The day on which a bare time of day is put."""

_REWRITES = [
    (r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", ""),
    (r"([+-]\d\d:?\d\d|z) ?(?:\[.*|\(.*|[a-z]{3,5}(?: m=.*)?|[+-]\d+)$", r"\1"),  # The zone's name.
    (r"^([a-z]{3} \d\d?) (\d\d?:.*) (\d{4})$", r"\1 \3 \2"),  # Apr 03 18:00:09 +0000 2012
    (r"^((?:19|20)\d\d)(\d\d)(\d\d)", r"\1-\2-\3 "),
    (r"^(\d{4}-\d\d-\d\d) ?[t _]?(\d\d)(\d\d)(\d\d)?(\.\d+)?($|[z+-])", r"\1 \2:\3:\4\5\6"),
]
_WORD = r"(\d{1,4}|[a-z]{3})[a-z]*"
_FIELDS = ["a", "b", "c", "hour", "minute", "second", "half", "utc", "sign", "hours", "minutes"]
_PATTERN = (
    rf"^(?:{_WORD}[-/. ]+{_WORD}[-/., ]+(\d{{1,4}})(?:[t_:]|,? +(?:at )?t?|\b))?"
    r"(?:(\d\d?)(?:[:.](\d\d)(?:[:.](\d\d(?:[.,]\d+)?)?)?)? ?(?:([ap])\.?m\.?)?)?"
    r" ?(z|utc|gmt)? ?(?:([+-])([01]?\d)(?::?([0-5]\d))?)?$"
)
_ISO = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?"
ISO_SHORTCUTS = [
    # The patterns matter: DuckDB's own cast ignores "PM" and reads 02/03/24 as the year 2.
    "CASE WHEN {cell} LIKE '____-__-_____:__:__' OR {cell} LIKE '____-__-__' "
    f"OR regexp_full_match({{cell}}, '{_ISO}') THEN TRY_CAST({{cell}} AS TIMESTAMP) END",
    "CASE WHEN {cell} LIKE '____-__-_____:__:__Z' "
    rf"OR regexp_full_match({{cell}}, '{_ISO}(Z|\+00(:?00)?)') "
    "THEN make_timestamptz(epoch_us(TRY_CAST({cell} AS TIMESTAMP))) END",
    rf"CASE WHEN regexp_full_match({{cell}}, '{_ISO}(Z|[+-][01]\d(:?[0-5]\d)?)') "
    "THEN TRY_CAST({cell} AS TIMESTAMPTZ) END",
]
_ABBREVIATION = re.compile(r"(?<![A-Z/])(?!GMT|OCT|SAT)[A-Z]{2}T\b")
_SLASHED = re.compile(r"(\d\d?)([-/.])(\d\d?)\2\d{4} \d\d?:\d\d(:\d\d)?")


class Spelling(NamedTuple):
    """What is known about how a column's times are written."""

    column: str | None = None
    """Its name, for messages."""
    day_first: bool | None = None
    time_format: str | None = None
    digits_may_be_dates: bool = True
    is_clock: bool = False
    """Whether times of day may come without a date, and so be put on `NO_DAY`."""


def shortcuts(sample: Iterable[Any], spelling: Spelling) -> list[str]:
    """SQL for the commonest spellings of ``{cell}``, each of which is null for any other."""
    forms = {}
    if spelling.is_clock:
        since_midnight = "epoch_us(TRY_CAST({cell} AS TIME))"
        forms["{cell} LIKE '__:__:__'"] = f"make_timestamp({NO_DAY.astype(int)} + {since_midnight})"
    if dates := [found for text in sample if (found := _SLASHED.fullmatch(str(text)))]:
        first, second = (max(int(date[field]) for date in dates) > 12 for field in (1, 3))
        if spelling.day_first is not None or first != second:
            by_day = first if spelling.day_first is None else spelling.day_first
            mark = dates[0][2]
            day = mark.join(["%d", "%m", "%Y"] if by_day else ["%m", "%d", "%Y"])
            formats = text_list([f"{day} %H:%M:%S", f"{day} %H:%M"])
            forms[r"regexp_matches({cell}, '^\d\d?.\d\d?.\d{4} ')"] = (
                f"try_strptime({{cell}}, {formats})"
            )
    return ISO_SHORTCUTS + [f"CASE WHEN {guard} THEN {value} END" for guard, value in forms.items()]


def parse_texts(
    column: Column, spelling: Spelling
) -> tuple[NDArray[np.datetime64], NDArray[np.bool_]]:
    """The instant in each of the column's labels, and whether it had a zone."""
    assert column.labels is not None
    if spelling.time_format:
        instants, in_utc, filled = _by_format(column.labels, spelling.time_format)
        remedy = f"it does not fit time_format={spelling.time_format!r}"
    else:
        *days, clock, in_utc, filled = over_texts(column.labels, _readings())
        by_day, by_month, by_year = (np.ma.filled(day, np.datetime64("NaT")) for day in days)
        day = by_day if _is_day_first(column, by_day, by_month, by_year, spelling) else by_month
        instants = day + np.ma.filled(clock, np.iinfo(np.int64).min).view("m8[us]")
        remedy = (
            'write it like "2024-05-31 08:30:00", with any zone as an offset such as +02:00; '
            'give its layout, as in time_format="%d/%m/%Y %H:%M"; or pass time=False'
        )
    if (unread := (filled & np.isnat(instants))[column.values]).any():
        raise ValueError(f"cannot read {first_cell(column, unread, spelling.column)}: {remedy}")
    return instants, in_utc & filled


def first_cell(column: Column, rows: NDArray[np.bool_], name: str | None) -> str:
    """The text and place of the first of the rows, for a message."""
    assert column.labels is not None
    row = int(rows.argmax())
    place = f" of the column {name!r}" if name else ""
    return f"{str(column.labels[column.values[row]])[:60]!r} in row {row + 1}{place}"


def _by_format(texts: NDArray[Any], time_format: str) -> list[NDArray[Any]]:
    zoned = "%z" in time_format.lower() or time_format.endswith(("Z", "UTC", "GMT"))
    if "%Z" in time_format:  # DuckDB takes BST for Bangladesh, and IST always for India.
        for name in sorted({*_ABBREVIATION.findall(" ".join(texts))}):
            raise ValueError(
                f"{name} may stand for several zones: write it in time_format= in place of %Z "
                "and pass tz=, or replace it by an offset such as +02:00"
            )
    text = "regexp_replace(trim(cell), 'Z$', '+00')" if "%z" in time_format else "trim(cell)"
    # Fractions of a second are often left out where they are zero.
    formats = text_list([time_format, time_format.replace(".%f", "")])
    instants, *others = over_texts(
        texts,
        f"SELECT try_strptime({text}, {formats})::TIMESTAMP AS instant, {zoned} AS zoned, "
        f"{HAS_DIGIT.format(cell='cell')} AS filled FROM texts",
    )
    instants = np.ma.filled(instants, np.datetime64("NaT"))
    instants[instants < np.datetime64("1000")] = np.datetime64("NaT")  # %Y takes 24 for a year.
    if not re.search("%-?[yYGcx]", time_format):
        if re.search("%-?[djmbB]", time_format):
            raise ValueError(f"time_format={time_format!r} has a date but no year, such as %Y")
        instants = NO_DAY + (instants - np.datetime64("1900-01-01"))
    return [instants, *others]


def _readings() -> str:
    """A query for each text's day if the day, the month or a short year is first, and its clock."""
    text = tidy("cell")
    for pattern, replacement in _REWRITES:
        text = f"regexp_replace({text}, {literal(pattern)}, {literal(replacement)})"

    def day(*formats: str) -> str:
        with_long_years = [*formats, *(form.replace("%y", "%Y") for form in formats)]
        return f"try_strptime(concat_ws(' ', a, b, c), {text_list(with_long_years)})"

    def number(field: str) -> str:
        return f"coalesce(TRY_CAST(replace({field}, ',', '.') AS DOUBLE), 0)"

    hour, minute, second = map(number, ("hour", "minute", "second"))
    fixed = (
        f"CASE WHEN a = '' AND minute != '' THEN make_timestamp({NO_DAY.astype(int)}) "
        f"WHEN strlen(a) = 4 THEN {day('%Y %m %d', '%Y %b %d')} WHEN strlen(c) % 2 = 1 THEN NULL "
        f"WHEN greatest(a, b) >= 'a' THEN {day('%d %b %y', '%b %d %y')}"
    )
    hours = f"CASE half WHEN '' THEN {hour} ELSE {hour} % 12 + 12 * (half = 'p')::INT END"
    offset = f"({number('hours')} * 60 + {number('minutes')}) * if(sign = '-', -1, 1)"
    valid = (
        f"{hour} <= if(half = '', 24, 12) AND {minute} < 60 AND {second} < 61 "
        "AND (hour != '' OR sign = '')"
    )
    micros = f"({hours} * 60 + {minute} - {offset}) * 6e7 + floor({second} * 1e6 + 1e-4)"
    return (
        f"SELECT {fixed} ELSE {day('%d %m %y')} END AS by_day, "
        f"{fixed} ELSE {day('%m %d %y')} END AS by_month, "
        f"CASE WHEN strlen(a) = 2 AND strlen(c) = 2 AND b < 'a' THEN {day('%y %m %d')} END, "
        f"CASE WHEN {valid} THEN ({micros})::BIGINT END AS clock, "
        "coalesce(utc != '' OR sign != '', false) AS zoned, a IS NOT NULL AS filled "
        f"FROM (SELECT unnest(regexp_extract({text}, {literal(_PATTERN)}, {_FIELDS})) FROM texts)"
    )


def _is_day_first(
    column: Column,
    by_day: NDArray[Any],
    by_month: NDArray[Any],
    by_year: NDArray[Any],
    spelling: Spelling,
) -> bool:
    if spelling.day_first is not None:
        return spelling.day_first

    def first(labels: NDArray[np.bool_]) -> str | None:
        rows = labels[column.values] if labels.any() else labels
        return first_cell(column, rows, spelling.column) if rows.any() else None

    day, month, year = (~np.isnat(reading) for reading in (by_day, by_month, by_year))
    differ = (day | month) & (by_day != by_month)
    only_day, only_month = first(day & ~month), first(month & ~day)
    if only_day and only_month:
        rows = [int(only[column.values].argmax()) + 1 for only in (day & ~month, month & ~day)]
        raise ValueError(
            f"the day first in row {rows[0]} and the month first in row {rows[1]} cannot both be "
            f"right, as with {only_day}: write them one way"
        )
    if (doubt := first(year)) and not first(differ & ~year):
        raise ValueError(
            f"{doubt} may start with the day, the month or the year: pass day_first=True or "
            'day_first=False if the year is last, or a layout such as time_format="%y/%m/%d"'
        )
    if not (only_day or only_month) and (doubt := first(differ)):
        raise ValueError(
            f"{doubt} may have the day or the month first, and no other row settles it: "
            "pass day_first=True or day_first=False"
        )
    return bool(only_day)
