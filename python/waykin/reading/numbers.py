"""Numbers written as text. The whole column settles what its commas and points mean."""

import numpy as np
from numpy.typing import NDArray

from waykin.reading.sql import Database, literal
from waykin.reading.table import as_floats

_POINT = r"[+-]?(\d+|\d{1,3}(,\d{3})+)?(\.\d*)?(e[+-]?\d+)?"
_COMMA = r"[+-]?(\d+|\d{1,3}(\.\d{3})+)?(,\d*)?(e[+-]?\d+)?"
_GROUP_GAP = r"(\d)[ '\x{a0}\x{202f}\x{2019}](\d{3})"
_PART = r"(\d+(?:[.,]\d+)?)"
_ANGLE = (
    rf"^([nsew+-]?) *{_PART} *[°º]? *"
    rf"(?:[°º ]{_PART} *['\x{{2032}}\x{{2019}}] *(?:{_PART} *(?:\x22|''|\x{{2033}}))?)? *([nsew]?)$"
)


def has_value(text: str) -> str:
    """SQL for whether a cell has a digit, unlike "NA", "-", "#DIV/0!" and a repeated header."""
    return rf"regexp_matches({text}, '^[^#]*\pN')"


def tidy(text: str) -> str:
    """SQL for `text` in lower case with single plain spaces, or null if it has no value."""
    spaced = rf"trim(regexp_replace(lower({text}), '[\s\x{{a0}}\x{{202f}}]+', ' ', 'g'))"
    return rf"CASE WHEN {has_value(text)} THEN replace({spaced}, chr(8722), '-') END"


def quick_numbers(text: str) -> list[str]:
    """SQL for the commonest spellings, each of which is null for any other."""
    return [f"CASE WHEN NOT contains({text}, '_') THEN TRY_CAST({text} AS DOUBLE) END"]


def parse_numbers(db: Database, cells: str, name: str, *, degrees: bool) -> NDArray[np.float64]:
    """The numbers in the query `cells`, which has the columns `row` and `text`."""
    source = f"(SELECT row, text, {tidy('text')} AS t FROM ({cells}))"
    if degrees:
        value = f"coalesce({quick_numbers(_pointed('t'))[0]}, {_angle('t')})"
    else:
        gap = literal(_GROUP_GAP)
        closed = rf"regexp_replace(regexp_replace(t, {gap}, '\1\2', 'g'), {gap}, '\1\2', 'g')"
        source = f"(SELECT row, text, {closed} AS t FROM {source})"
        value = _grouped(db, source, name)
    numbers, unread = db.arrays(
        f"SELECT v, v IS NULL AND t IS NOT NULL FROM (SELECT t, {value} AS v FROM {source})"
    )
    if unread.any():
        row = int(unread.argmax())
        (text,) = db.row(f"SELECT text FROM ({cells}) WHERE row = {row}")
        raise ValueError(
            f"{text[:60]!r} in row {row + 1} of the column {name!r} is not a number like the "
            "others: correct or empty that cell"
        )
    return as_floats(numbers)


def _pointed(text: str) -> str:
    return f"replace({text}, ',', '.')"


def _angle(text: str) -> str:
    """SQL for degrees written like 8.6°W or 41°08'29"N."""
    sign, whole, minutes, seconds, side = (
        f"regexp_extract({text}, {literal(_ANGLE)}, {group})" for group in range(1, 6)
    )
    whole, minutes, seconds = (
        f"TRY_CAST({_pointed(part)} AS DOUBLE)" for part in (whole, minutes, seconds)
    )
    size = f"({whole} + coalesce({minutes}, 0) / 60 + coalesce({seconds}, 0) / 3600)"
    return f"{size} * CASE WHEN regexp_matches({sign} || {side}, '[sw-]') THEN -1 ELSE 1 END"


def _grouped(db: Database, source: str, name: str) -> str:
    """SQL for numbers that may be large enough to have marks between their thousands."""
    point, comma = (f"regexp_full_match(t, {literal(form)})" for form in (_POINT, _COMMA))
    only_point, only_comma, either = db.row(
        f"SELECT count_if({point} AND NOT {comma}), count_if({comma} AND NOT {point}), "
        f"any_value(text) FILTER ({point} AND {comma} AND contains(t, ',')) FROM {source}"
    )
    if either and not only_point and not only_comma:
        raise ValueError(
            f"the comma in {either!r} in the column {name!r} may mark decimals or thousands: "
            "save the column with decimal points and no thousands marks"
        )
    if (only_comma or 0) > (only_point or 0):
        bare = _pointed("replace(t, '.', '')")
        return f"CASE WHEN {comma} THEN TRY_CAST({bare} AS DOUBLE) END"
    return f"CASE WHEN {point} THEN TRY_CAST(replace(t, ',', '') AS DOUBLE) END"
