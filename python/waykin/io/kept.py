"""Giving kept columns the type that all their cells fit."""

import numpy as np

from waykin._sql import over_texts
from waykin.columns import Column
from waykin.io import numbers
from waykin.io.table import Shortcuts, as_text, texts_of
from waykin.times import text as times

_FILLED = r"lower(trim({cell})) NOT IN ('', '-', 'na', 'n/a', '#n/a', 'nan', 'null', 'none', '\n')"
# Codes such as 007 have a leading zero, or more digits than a float holds.
_NOT_A_CODE = r"contains({cell}, '.') OR NOT regexp_matches({cell}, '^\+|^-?(0\d|\d{16})')"
_BOOLEAN = "CASE lower({cell}) WHEN 'true' THEN true WHEN 'false' THEN false END"


def shortcuts(mark: str | None) -> Shortcuts:
    """The types to try, in a table with this decimal mark."""
    grouped = [numbers.grouped("{cell}", mark)] if mark else []
    floats = [*grouped, numbers.PLAIN] if mark == "," else [numbers.PLAIN, *grouped]
    guarded = [f"CASE WHEN {_NOT_A_CODE} THEN {form} END" for form in floats]
    return Shortcuts([numbers.WHOLE, *guarded, _BOOLEAN, *times.ISO_SHORTCUTS], _FILLED)


def typed(column: Column, tried: Shortcuts) -> Column:
    """A column of text or objects in the first form that fits, or else as text."""
    if column.labels is None:
        return column
    column = as_text(column)
    if not tried.forms or not len(texts := texts_of(column)):
        return column
    # A few cells rule out most columns, which spares trying every form on every cell.
    for sample in (texts[:100], texts) if len(texts) > 100 else (texts,):
        selected = ", ".join(
            f"{form} AS c{k}" for k, form in enumerate([tried.filled, *tried.forms])
        )
        query = f"SELECT {selected.replace('{cell}', 'cell')} FROM texts"
        filled, *readings = over_texts(sample, query)
        fitting = [
            k for k, read in enumerate(readings) if not np.ma.getmaskarray(read)[filled].any()
        ]
        if not fitting:
            return column
    if not filled.any():
        return column
    values = np.ma.array(readings[fitting[0]])[column.values]
    values[column.is_null()] = np.ma.masked
    return Column.from_numpy(values, utc="timestamptz" in tried.forms[fitting[0]].lower())
