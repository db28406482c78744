"""Numbers written as text. Whole columns settle what their commas and points mean."""

import numpy as np
from numpy.typing import NDArray

from waykin._sql import Database, literal
from waykin.io.tables.table import as_floats

_POINT = r"[+-]?(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d*)?(e[+-]?\d+)?"
_COMMA = r"[+-]?(\d+|[1-9]\d{0,2}(\.\d{3})+)?(,\d*)?(e[+-]?\d+)?"
_FITS = {".": f"regexp_full_match(t, '{_POINT}')", ",": f"regexp_full_match(t, '{_COMMA}')"}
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


def quick_degrees(text: str) -> list[str]:
    """`quick_numbers` for degrees, in which a comma can only be a decimal mark."""
    return [*quick_numbers(text), *quick_numbers(_pointed(text))]


def decimal_mark(db: Database, cells: str) -> str | None:
    """The point or comma that most of the cells need as their decimal mark, if any needs one."""
    only_point, only_comma = db.row(
        f"SELECT count(*) FILTER ({_FITS['.']} AND NOT {_FITS[',']}), "
        f"count(*) FILTER ({_FITS[',']} AND NOT {_FITS['.']}) FROM {_tidied(cells, closed=True)}"
    )
    return "," if only_comma > only_point else "." if only_point else None


def parse_numbers(
    db: Database, cells: str, name: str, *, degrees: bool, mark: str | None = None
) -> NDArray[np.float64]:
    """The numbers in the query `cells`, which has the columns `row` and `text`.

    Unless they are degrees, `mark` is their decimal mark, if anything has settled it.
    """
    source = _tidied(cells, closed=not degrees)
    if degrees:
        value = f"coalesce({quick_numbers(_pointed('t'))[0]}, {_angle('t')})"
    else:
        value = _grouped(db, source, name, mark)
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


def _tidied(cells: str, *, closed: bool) -> str:
    """The cells with their tidy text as `t`, `closed` over any gaps between thousands."""
    text, gap = tidy("text"), literal(_GROUP_GAP)
    if closed:
        text = rf"regexp_replace(regexp_replace({text}, {gap}, '\1\2', 'g'), {gap}, '\1\2', 'g')"
    return f"(SELECT row, text, {text} AS t FROM ({cells}))"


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
    minutes, seconds = (f"coalesce({part}, 0)" for part in (minutes, seconds))
    size = f"{whole} + {minutes} / 60 + {seconds} / 3600"
    size = f"CASE WHEN greatest({minutes}, {seconds}) <= 60 THEN {size} END"
    return f"{size} * CASE WHEN regexp_matches({sign} || {side}, '[sw-]') THEN -1 ELSE 1 END"


def _grouped(db: Database, source: str, name: str, mark: str | None) -> str:
    """SQL for numbers that may be large enough to have marks between their thousands."""
    point, comma = _FITS["."], _FITS[","]
    doubtful = f"SELECT text FROM {source} WHERE {point} AND {comma} AND contains(t, ',')"
    if mark is None and (either := db.row(doubtful)):
        raise ValueError(
            f"the comma in {either[0]!r} in the column {name!r} may mark decimals or thousands: "
            "save the column with decimal points and no thousands marks"
        )
    if mark == ",":
        bare = _pointed("replace(t, '.', '')")
        return f"CASE WHEN {comma} THEN TRY_CAST({bare} AS DOUBLE) END"
    return f"CASE WHEN {point} THEN TRY_CAST(replace(t, ',', '') AS DOUBLE) END"
