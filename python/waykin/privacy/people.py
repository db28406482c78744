"""Counting people, as opposed to their trips, positions or vehicles."""

import re
import unicodedata
from collections.abc import Hashable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._checks import as_count
from waykin.collection.labels import ids_and_persons
from waykin.collection.trajectories import Trajectories, guessed_persons_of

_UNSEEN = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u034f\ufe00-\ufe0f]")
"""Spaces, control codes, and the marks that only choose a glyph."""


def as_crowd(k: object) -> int:
    """A number of people that someone can hide among."""
    if isinstance(k, Integral) and int(k) == 1:
        raise ValueError("k=1 hides nobody, since each person could be a group: use 2 or more")
    return as_count(k, "k", 2)


def persons_of(trips: Trajectories, ids_are_persons: bool) -> NDArray[Any]:
    """Who made each trip, if the user or the name of a column has said so."""
    if not ids_are_persons and trips.persons is None:
        raise ValueError(
            "these trips do not say who made them, so a group could be one person's: name the "
            "person= column, give persons=, or pass ids_are_persons=True if no two ids are the "
            "same person"
        )
    if not ids_are_persons and (column := guessed_persons_of(trips)) is not None:
        raise ValueError(
            f"the persons were guessed from the column {column!r}, which names vehicles or "
            "devices, and one person can use many: read the data with person= set to a column "
            f"of people, or with person={column!r} if no two of those are the same person"
        )
    return trips.sources if trips.persons is None else trips.persons


def number_people(persons: Any, count: int) -> NDArray[np.int64]:
    """A number from 0 up for each of `count` labels. Spellings of one label share a number."""
    column = ids_and_persons(count, None, persons)[1]
    assert column is not None
    labels = column.tolist()
    plain = {label: _plain(label) for label in dict.fromkeys(labels)}
    if blank := [label for label, name in plain.items() if name == ""]:
        raise ValueError(
            f"persons[{labels.index(blank[0])}] is blank, and could be any of the others: "
            "name that person, or leave their rows out"
        )
    numbers = {name: number for number, name in enumerate(dict.fromkeys(plain.values()))}
    return np.array([numbers[plain[label]] for label in labels], np.int64)


def _plain(label: Hashable) -> Hashable:
    """A label as text, without its case, its spaces and other invisible marks, or its form."""
    if isinstance(label, tuple):
        return tuple(map(_plain, label))
    if isinstance(label, float) and label.is_integer():
        label = int(label)
    text = label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)
    if not text.isascii():
        visible = "".join(mark for mark in text if unicodedata.category(mark) != "Cf")
        # Through upper case, which alone joins the dotless i to the dotted.
        folded = unicodedata.normalize("NFKD", visible).upper().casefold()
        text = unicodedata.normalize("NFKD", folded)
    text = _UNSEEN.sub("", text.lower())
    # A column of numbers with a gap in it is often saved as 7.0.
    return whole if (whole := text.removesuffix(".0")).isdigit() else text


def check_enough(people: NDArray[np.int64], k: int, rows: str) -> None:
    """Refuse `rows`, such as "trips", that are not of `k` people."""
    if (count := int(people.max(initial=-1)) + 1) < k:
        raise ValueError(
            f"the {len(people):,} {rows} belong to {count:,} different people, fewer than "
            f"k={k:,}: lower k, or add other people's {rows}"
        )


def people_in_groups(labels: NDArray[np.int64], people: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many different people have each label."""
    everyone = people.max() + 1
    return np.bincount(np.unique(labels * everyone + people) // everyone)
