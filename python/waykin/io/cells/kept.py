"""Giving kept columns of text the type that all their cells fit."""

import re

import numpy as np

from waykin._sql import over_texts, text_list
from waykin.columns import Column
from waykin.io.cells import numbers
from waykin.io.table import HEAD_ROWS, Shortcuts, texts_of
from waykin.times.text import ISO_SHORTCUTS

_NULLS = "", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"
_FILLED = f"lower(trim({{cell}})) NOT IN {text_list(_NULLS)}"
# Codes such as 007 have a leading zero, or more digits than a float holds.
_NOT_A_CODE = r"contains({cell}, '.') OR NOT regexp_matches({cell}, '^\+|^-?(0\d|\d{16})')"
# A plain space between digits may be that of a telephone number.
_CLOSED = "replace(replace({cell}, chr(160), ''), chr(8239), '')"
_BOOLEAN = "CASE lower({cell}) WHEN 'true' THEN true WHEN 'false' THEN false END"


def shortcuts(column: Column, mark: str | None) -> Shortcuts:
    """The types that the column's first texts leave open, in a table with this decimal mark."""
    cells = [cell for text in texts_of(column)[:HEAD_ROWS] if (cell := text.lower()) not in _NULLS]

    def all_fit(pattern: str) -> bool:
        return bool(cells) and all(map(re.compile(pattern).fullmatch, cells))

    grouped = [numbers.grouped(_CLOSED, mark)] if mark else []
    floats = [*grouped, numbers.PLAIN] if mark == "," else [numbers.PLAIN, *grouped]
    floats = [f"CASE WHEN {_NOT_A_CODE} THEN {form} END" for form in floats]
    if all_fit(r"0|-?[1-9]\d{0,18}"):
        return Shortcuts([numbers.WHOLE, *floats], _FILLED, fit_head=True)
    if all_fit(r"[\d.,e\xa0\u202f+-]*\d[.,]?|-?inf") and not all_fit(r"\d{4}-\d\d-\d\d"):
        fit_head = mark != "," and all_fit(r"-?(0|[1-9]\d{0,14})(\.\d*)?")
        return Shortcuts(floats, _FILLED, fit_head)
    if all_fit("true|false"):
        return Shortcuts([_BOOLEAN], _FILLED, fit_head=True)
    if all_fit(r"\d{4}-\d\d-\d\d.*"):
        return Shortcuts(ISO_SHORTCUTS, _FILLED)
    return Shortcuts()


def typed(column: Column, mark: str | None) -> Column:
    """A column of text in the first type that all its cells fit, if there is one."""
    if not (forms := shortcuts(column, mark).forms):
        return column
    selected = ", ".join(f"{form} AS c{k}" for k, form in enumerate([_FILLED, *forms]))
    query = f"SELECT {selected.replace('{cell}', 'cell')} FROM texts"
    filled, *readings = over_texts(texts_of(column), query)
    for form, reading in zip(forms, readings, strict=True):
        if not np.ma.getmaskarray(reading)[filled].any():
            values = np.ma.array(reading)[column.values]
            values[column.is_null()] = np.ma.masked
            return Column.from_numpy(values, utc="timestamptz" in form.lower())
    return column
