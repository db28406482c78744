"""Times written as text. The whole column settles whether the day or the month comes first."""

import re
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from waykin._sql import Database, literal
from waykin.io.options import Options
from waykin.io.tables.numbers import decimal_mark, parse_numbers, quick_numbers, tidy
from waykin.io.tables.table import Times

_MONTHS = "january february march april may june july august september october november december"
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? "
_YEAR_AT_END = r"^([a-z]{3} \d\d?) (\d\d?:.*) (\d{4})$"  # Apr 03 18:00:09 +0000 2012
_COMPACT = r"^((?:19|20)\d\d)(\d\d)(\d\d)(?:[t _]?(\d\d)(\d\d)(\d\d)?((?:[z.+-].*)?)|( .*))?$"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\.?)? ?(?:z|utc|gmt)?(?:[+-][\d:]+)?"
_FIELDS = ["a", "b", "c", "hour", "minute", "second", "fraction", "half", "utc", "sign", "h", "m"]
_INSTANT = (
    r"^(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?[-/. ]+(\d\d?|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+"
    r"(\d{1,4})(?:(?:t|_|,? (?:at )?)(\d\d?)(?:[:.](\d\d)(?:[:.](\d\d)(?:[.,](\d+))?)?)?"
    r" ?(?:([ap])\.?m\.?)?)? ?(z|utc|gmt)? ?(?:([+-])([01]?\d)(?::?([0-5]\d))?)?$"
)
_ISO = r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d+)?"
_DATE_AND_CLOCK = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4} ([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d)?"
_DIGITS = r"(19|20)\d\d[01]\d[0-3]\d(\d{4}(\d\d)?)?"
_NUMBER = r"[+-]?(\d+|\d{1,3}([ ,.]\d{3})+)?([.,]\d*)?(e[+-]?\d+)?"


def may_be_dates(numbers: NDArray[Any]) -> bool:
    """Whether numbers start with a whole one that could be a date with no separators."""
    known = numbers[:1000][~np.isnan(np.ma.filled(numbers[:1000].astype(float), np.nan))]
    return len(known) > 0 and re.fullmatch(rf"{_DIGITS}(\.0)?", str(known[0])) is not None


def quick_times(text: str, *, decimals: bool = True) -> list[str]:
    """SQL for the commonest spellings, each of which is null for any other.

    Without `decimals`, a number with a point is left to be judged with its column.
    The patterns matter: DuckDB's own cast ignores "PM" and reads 02/03/24 as the year 2.
    """
    instant = f"TRY_CAST({text} AS TIMESTAMP)"
    return [
        f"CASE WHEN {text} LIKE '____-__-_____:__:__' OR regexp_full_match({text}, '{_ISO}') "
        f"THEN {instant} END",
        rf"CASE WHEN regexp_full_match({text}, '{_ISO}(Z|\+00(:?00)?)') "
        f"THEN make_timestamptz(epoch_us({instant})) END",
        rf"CASE WHEN regexp_full_match({text}, '{_ISO}(Z|[+-][01]\d(:?[0-5]\d)?)') "
        f"THEN TRY_CAST({text} AS TIMESTAMPTZ) END",
        *quick_numbers(
            text if decimals else f"CASE WHEN NOT contains({text}, '.') THEN {text} END"
        ),
    ]


def with_date(time: str, date: str) -> str:
    """SQL for `time`, with `date` put before it where it is only a time of day."""
    day = f"regexp_replace(trim({date}), '[ T]00:00:00[.0]*$', '')"
    return (
        f"CASE WHEN {time} LIKE '__:__:__' OR regexp_full_match({tidy(time)}, {literal(_CLOCK)}) "
        f"THEN {day} || ' ' || trim({time}) ELSE {time} END"
    )


def parse_times(db: Database, cells: str, name: str, options: Options, mark: str | None) -> Times:
    """The times in the query `cells`, which has the columns `row` and `text`.

    `mark` is the decimal mark of numbers that do not settle their own.
    """
    if db.row(f"FROM ({cells}) WHERE NOT regexp_full_match(text, '{_DATE_AND_CLOCK}')"):
        return _parse(db, cells, name, options, mark)
    # The slow reading is done once for each distinct text, and dates alone are few.
    dates = f"SELECT row, split_part(text, ' ', 1) AS text FROM ({cells})"
    days = _parse(db, dates, name, options, mark).values
    (clocks,) = db.arrays(f"SELECT epoch_us(split_part(text, ' ', 2)::TIME) FROM ({cells})")
    return Times(days + np.ma.filled(clocks, 0).view("m8[us]"))


def _parse(db: Database, cells: str, name: str, options: Options, mark: str | None) -> Times:
    bare = rf"regexp_replace({tidy('text')}, '^(\d+)\.0$', '\1')"
    db.run(
        f"CREATE OR REPLACE TABLE spelled AS SELECT text, {bare} AS t "
        f"FROM (SELECT DISTINCT text FROM ({cells}))"
    )
    numbers, compact, count = db.row(
        f"SELECT count_if(regexp_full_match(t, {literal(_NUMBER)})), "
        f"count_if(regexp_full_match(t, '{_DIGITS}') AND "
        "try_strptime(rpad(t, 14, '0'), '%Y%m%d%H%M%S') IS NOT NULL), count(t) FROM spelled"
    )
    if count and 2 * numbers > count and (compact < numbers or options.time_unit):
        mark = decimal_mark(db, cells) or mark
        return Times(parse_numbers(db, cells, name, degrees=False, mark=mark))

    db.run(f"CREATE OR REPLACE TABLE spelled AS {_readings()}")
    reading = "day_first" if _is_day_first(db, cells, name, options.day_first) else "month_first"
    if unread := _first(db, cells, f"t IS NOT NULL AND {reading} IS NULL"):
        _refuse(db, name, *unread)
    rows, instants, zoned = db.arrays(
        f"SELECT row, {reading}, zoned FROM ({cells}) LEFT JOIN spelled USING (text)"
    )
    times = Times(np.empty(len(rows), "M8[us]"), in_utc := np.empty(len(rows), bool))
    times.values[rows] = np.ma.filled(instants, np.datetime64("NaT", "us"))
    in_utc[rows] = np.ma.filled(zoned, False)
    return times


def _readings() -> str:
    """A query for each text's instant if the day comes first, and if the month does.

    It also says which dates are digits that start with no full year, and which of those might
    start with a short one.
    """
    text = f"regexp_replace(t, {literal(_WEEKDAY)}, '')"
    text = rf"regexp_replace({text}, {literal(_YEAR_AT_END)}, '\1 \3 \2')"
    text = rf"regexp_replace({text}, {literal(_COMPACT)}, '\1-\2-\3 \4:\5:\6\7\8')"
    text = rf"regexp_replace(regexp_replace({text}, ' ::', ''), ':($|[z+-])', '\1')"
    fields = f"SELECT text, t, unnest(regexp_extract({text}, {literal(_INSTANT)}, {_FIELDS}))"

    def whole(field: str) -> str:
        return f"coalesce(TRY_CAST({field} AS BIGINT), 0)"

    def date(year: str, month: str, day: str) -> str:
        century = f"CASE WHEN strlen({year}) = 4 THEN '' WHEN {year} < '69' THEN '20' ELSE '19' END"
        named = f"list_position([starts_with(n, {month}) FOR n IN {_MONTHS.split()}], true)"
        number = f"CASE WHEN {month} < 'a' THEN {month} ELSE CAST({named} AS VARCHAR) END"
        written = f"{century} || {year} || '-' || {number} || '-' || {day}"
        return f"CASE WHEN strlen({year}) IN (2, 4) THEN TRY_CAST({written} AS DATE) END"

    of_twelve = f"{whole('hour')} % 12 + 12 * (half = 'p')::INT"
    hour = f"CASE half WHEN '' THEN {whole('hour')} ELSE {of_twelve} END"
    offset = f"({whole('h')} * 60 + {whole('m')}) * CASE sign WHEN '-' THEN -1 ELSE 1 END"
    micros = whole("rpad(fraction, 6, '0')")
    clock = f"(({hour} * 60 + {whole('minute')} - {offset}) * 60 + {whole('second')}) * 1000000"
    valid = (
        f"{whole('hour')} <= CASE half WHEN '' THEN 24 ELSE 12 END AND {whole('minute')} < 60 "
        f"AND {whole('second')} <= 60 AND (hour != '' OR sign = '')"
    )
    fixed = (
        f"WHEN strlen(a) = 4 THEN {date('a', 'b', 'c')} WHEN a >= 'a' THEN {date('c', 'a', 'b')} "
        f"WHEN b >= 'a' THEN {date('c', 'b', 'a')}"
    )
    since_midnight = f"to_microseconds(CASE WHEN {valid} THEN {clock} + {micros} END)"
    return (
        f"SELECT text, t, utc != '' OR sign != '' AS zoned, "
        f"CASE {fixed} ELSE {date('c', 'b', 'a')} END + {since_midnight} AS day_first, "
        f"CASE {fixed} ELSE {date('c', 'a', 'b')} END + {since_midnight} AS month_first, "
        "strlen(a) IN (1, 2) AND b < 'a' AS all_digits, all_digits AND strlen(a) = 2 AND "
        f"strlen(c) < 4 AND {date('a', 'b', 'c')} IS NOT NULL AS may_start_with_year "
        f"FROM ({fields} FROM spelled)"
    )


def _is_day_first(db: Database, cells: str, name: str, given: bool | None) -> bool:
    if given is not None:
        return given
    by_day = _first(db, cells, "day_first IS NOT NULL AND month_first IS NULL")
    by_month = _first(db, cells, "month_first IS NOT NULL AND day_first IS NULL")
    if by_day and by_month:
        raise ValueError(
            f"the column {name!r} has the day first in row {by_day[0]} ({by_day[1]!r}) and the "
            f"month first in row {by_month[0]} ({by_month[1]!r}): write them one way"
        )
    doubt = _first(db, cells, "may_start_with_year")
    if doubt and not _first(db, cells, "all_digits AND NOT may_start_with_year"):
        raise ValueError(
            f"{doubt[1]!r} in row {doubt[0]} of the column {name!r} may start with the day, the "
            "month or the year: pass day_first=True or day_first=False if the year is last, "
            "or write years in full"
        )
    if not (by_day or by_month) and (doubt := _first(db, cells, "day_first != month_first")):
        raise ValueError(
            f"{doubt[1]!r} in row {doubt[0]} of the column {name!r} may have the day or the month "
            "first, and no other row settles it: pass day_first=True or day_first=False"
        )
    return bool(by_day)


def _first(db: Database, cells: str, condition: str) -> tuple[int, str] | None:
    """The first row, counted from 1, whose reading meets the condition, and its text."""
    row, text = db.row(
        f"SELECT min(row) + 1, arg_min(text, row) FROM ({cells}) "
        f"WHERE text IN (SELECT text FROM spelled WHERE {condition})"
    )
    return None if row is None else (row, text)


def _refuse(db: Database, name: str, row: int, text: str) -> NoReturn:
    (is_clock,) = db.row(f"SELECT regexp_full_match({tidy(literal(text))}, {literal(_CLOCK)})")
    remedy = (
        f"it has no date, so name both columns, as in time=['day', {name!r}]"
        if is_clock
        else 'write it like "2024-05-31 08:30:00", with any zone as an offset such as +02:00; '
        "check day_first= if you gave it; or pass time=False"
    )
    raise ValueError(f"cannot read {text[:60]!r} in row {row} of the column {name!r}: {remedy}")
