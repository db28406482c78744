"""Numbers written as text. Whole columns settle what their commas and points mean."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from waykin._sql import literal, over_texts, tidy
from waykin.columns import Column
from waykin.io.table import as_text, texts_of
from waykin.times.text import first_cell

WHOLE = "CASE WHEN TRY_CAST({cell} AS BIGINT)::VARCHAR = {cell} THEN TRY_CAST({cell} AS BIGINT) END"
PLAIN = "CASE WHEN NOT contains({cell}, '_') THEN TRY_CAST({cell} AS DOUBLE) END"
POINTED = PLAIN.format(cell="replace({cell}, ',', '.')")
"""SQL for degrees, in which a comma can only be a decimal mark."""

ANY_SPELLING = r"[+-]?(\d+|\d{1,3}([ ,.]\d{3})+)?([.,]\d*)?(e[+-]?\d+)?"

_GROUPED = {
    ".": r"[+-]?(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d*)?(e[+-]?\d+)?",
    ",": r"[+-]?(\d+|[1-9]\d{0,2}(\.\d{3})+)?(,\d*)?(e[+-]?\d+)?",
}
_GROUP_GAP = r"(\d)[ '\x{a0}\x{202f}\x{2019}](\d{3})"
_PART = r"(\d+(?:[.,]\d+)?)"
_ANGLE = (
    rf"^([nsew+-]?) *{_PART} *[°º]? *"
    rf"(?:[°º ]{_PART} *['\x{{2032}}\x{{2019}}] *(?:{_PART} *(?:\x22|''|\x{{2033}}))?)? *([nsew]?)$"
)


def grouped(cell: str, mark: str) -> str:
    """SQL for a number with this decimal mark, and perhaps the other between its thousands."""
    bare = f"replace(replace({cell}, '{'.' if mark == ',' else ','}', ''), ',', '.')"
    fits = f"regexp_full_match({cell}, '{_GROUPED[mark]}')"
    return f"CASE WHEN {fits} THEN TRY_CAST({bare} AS DOUBLE) END"


def decimal_mark(columns: Iterable[Column], *, degrees: bool = False) -> str | None:
    """The point or comma that the columns of text agree on as their decimal mark, if any."""
    marks = set()
    for texts in (texts_of(column) for column in columns if column.labels is not None):
        joined = "".join(texts)
        if degrees:
            marks |= {mark for mark in ".," if mark in joined}
        elif "." in joined or "," in joined:
            point, comma = (np.isfinite(reading) for reading in _readings(texts)[:2])
            only_point, only_comma = np.sum(point & ~comma), np.sum(comma & ~point)
            marks |= {","} if only_comma > only_point else {"."} if only_point else set()
    return marks.pop() if len(marks) == 1 else None


def parse_numbers(
    column: Column, name: str, mark: str | None = None, *, degrees: bool = False
) -> NDArray[np.float64]:
    """The numbers in a column. `mark` is their decimal mark unless they settle their own."""
    if column.kind in ("number", "integer"):
        return column.to_floats()
    column = as_text(column.to_text())
    texts = texts_of(column)
    if degrees:
        value = f"coalesce({POINTED.format(cell='t')}, {_angle('t')})"
        query = f"SELECT {value}, t IS NOT NULL FROM (SELECT {tidy('cell')} AS t FROM texts)"
        numbers, filled = over_texts(texts, query)
    else:
        point, comma, filled = _readings(texts)
        mark = decimal_mark([column]) or mark
        if mark is None:
            for text in texts[np.isfinite(point + comma)]:
                if "," in text:
                    raise ValueError(
                        f"the comma in {text!r} in the column {name!r} may mark decimals or "
                        "thousands: save the column with decimal points and no thousands marks"
                    )
        numbers = comma if mark == "," else point
    numbers = np.append(np.ma.filled(numbers, np.nan), np.nan)[column.values]
    if (unread := np.append(filled, False)[column.values] & np.isnan(numbers)).any():
        raise ValueError(
            f"{first_cell(column, unread, name)} is not a number like the others: "
            "correct or empty that cell"
        )
    return np.asarray(numbers)


def _readings(texts: NDArray[np.object_]) -> list[NDArray[np.float64]]:
    """Each text's number with a decimal point and with a decimal comma, and whether it has any."""
    text, gap = tidy("cell"), literal(_GROUP_GAP)
    text = rf"regexp_replace(regexp_replace({text}, {gap}, '\1\2', 'g'), {gap}, '\1\2', 'g')"
    selected = f"{grouped('t', '.')}, {grouped('t', ',')}, t IS NOT NULL"
    readings = over_texts(texts, f"SELECT {selected} FROM (SELECT {text} AS t FROM texts)")
    return [np.ma.filled(reading, np.nan) for reading in readings]


def _angle(text: str) -> str:
    """SQL for degrees written like 8.6°W or 41°08'29"N."""
    sign, whole, minutes, seconds, side = (
        f"regexp_extract({text}, {literal(_ANGLE)}, {group})" for group in range(1, 6)
    )
    minutes, seconds = (f"coalesce({POINTED.format(cell=part)}, 0)" for part in (minutes, seconds))
    size = f"{POINTED.format(cell=whole)} + {minutes} / 60 + {seconds} / 3600"
    size = f"CASE WHEN greatest({minutes}, {seconds}) <= 60 THEN {size} END"
    return f"{size} * CASE WHEN regexp_matches({sign} || {side}, '[sw-]') THEN -1 ELSE 1 END"
