"""Each row's id, person, place and source, without what only stands where a name should."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._warnings import warn
from waykin.columns import Column
from waykin.io.cells.labels import as_labels, joined, labels_of
from waykin.io.choosing.roles import Roles
from waykin.io.names import listed
from waykin.io.table import FILE, PART, Table, relabel, texts_of

_NO_NAME = {"NA", "N/A", "n/a", "#N/A", "NULL", "null", "NaN", "nan", "\\N", "-", "--", "?"}
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d\d")
_SUMMARY = re.compile(r"((.* |sub)?total[es]?|sum|summe|gesamt|average|mean) ?:?", re.IGNORECASE)
_OWN_HEADER = re.compile(r"i,id,|id,(trajectory,)?(time,)?(lon,lat|x,y|place),")
"""How the tables of results and of fixes begin when waykin writes them."""


def read_labels(table: Table, roles: Roles, columns: Mapping[str, Column]) -> dict[str, Column]:
    """The labels of each role that has any."""
    named = {name: as_labels(columns[name], name) for name in dict.fromkeys(roles.labels())}
    for name in () if table.is_typed else {*roles.id, roles.person or FILE} - {FILE, PART}:
        texts = labels_of(named[name]).tolist()
        if not is_from_a_program(table, roles):
            _check_not_rounded(texts, name)
        blanks = _NO_NAME.intersection(texts)
        if 0 < len(blanks) < len(texts) and not _names_are_literal(table, columns):
            named[name] = relabel(named[name].values, [None if t in blanks else t for t in texts])
            if name not in roles.id:  # Rows with no id are counted when they are left out.
                warn(
                    f"took {listed(sorted(blanks))} in the column {name!r} for no person: "
                    "spell it another way if it is a name"
                )
    others = {"person": roles.person, "place": roles.place, "source": roles.source}
    labels = {role: named[name] for role, name in others.items() if name}
    if roles.id:
        labels["id"] = ids = joined([named[name] for name in roles.id])
        if roles.service_day:  # A timetable uses its trips' ids again each day.
            days = as_labels(columns[roles.service_day], roles.service_day)
            runs = joined([ids, relabel(days.values + 1, ["?", *map(str, labels_of(days))])])
            labels["id"] = runs if len(labels_of(runs)) > len(labels_of(ids)) else ids
    return labels


def is_from_a_program(table: Table, roles: Roles) -> bool:
    """Whether no spreadsheet made it: it names its tracks, or has columns that waykin writes."""
    return "id" in table.roles or roles.source is not None or list(table.head)[:2] == ["i", "id"]


def look_like_a_spreadsheets(labels: NDArray[Any]) -> bool:
    """Whether any would be refused as a total or a rounded number."""
    texts = labels.tolist() if labels.dtype.kind in "OUT" else ()
    return any(_SUMMARY.fullmatch(t) or _ROUNDED.fullmatch(t) for t in map(str, texts))


def check_no_totals(ids: Column, files: int, needed: list[NDArray[Any]]) -> None:
    """A spreadsheet's row of totals would pass for a trajectory with a fix from each file."""
    labels = labels_of(ids)
    for code in np.flatnonzero(np.bincount(ids.values + 1, minlength=len(labels) + 1)[1:] <= files):
        if _SUMMARY.fullmatch(str(labels[code])) and any_whole(ids.values == code, needed):
            raise ValueError(
                f"the row with the id {labels[code]!r} seems to sum up the others: "
                "delete it, or give it another id if it is a fix"
            )


def any_whole(rows: NDArray[np.bool_], needed: list[NDArray[Any]]) -> bool:
    """Whether any of the rows has a value in each of the columns."""
    return bool(np.all([rows[rows], *(np.isfinite(c[rows]) for c in needed)], axis=0).any())


def _check_not_rounded(labels: list[Any], name: str) -> None:
    for label in labels if "E+" in "".join(map(str, labels)) else ():
        if _ROUNDED.fullmatch(str(label)):
            raise ValueError(
                f"the column {name!r} holds {label!r}, a long number that a spreadsheet has "
                "rounded, so that different ones may have merged: export it again as text"
            )


def _names_are_literal(table: Table, columns: Mapping[str, Column]) -> bool:
    """Whether NA is a name: in a format that names its tracks, or a table as waykin writes one."""
    if "id" in table.roles:
        return True
    is_map = table.shapes is not None and "id" in table.head
    if not (is_map or _OWN_HEADER.match(",".join(table.head) + ",")):
        return False
    key = "trajectory" if "trajectory" in table.head else "id"
    ids, files = columns.get(key, table.head[key]).to_text(), len(texts_of(table.head[FILE]))
    return int(ids.changes().sum()) < len(labels_of(ids)) * files  # A run for each in each file.
