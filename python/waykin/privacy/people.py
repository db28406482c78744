"""Counting people, as opposed to their trips or positions."""

from collections.abc import Hashable, Iterable
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from waykin._checks import as_count
from waykin.collection.labels import ids_and_persons


def as_crowd(k: object, people: NDArray[np.int64]) -> int:
    """A number of these people that someone can hide among."""
    if isinstance(k, Integral) and int(k) == 1:
        raise ValueError("k=1 hides nobody, since each person could be a group: use 2 or more")
    crowd, everyone = as_count(k, "k", 2), len(np.unique(people))
    if everyone < crowd:
        raise ValueError(f"k={k} needs {k} different people, and the data has {everyone}: lower k")
    return crowd


def number_people(persons: Iterable[Hashable], count: int) -> NDArray[np.int64]:
    """0, 1, 2 and so on for the different persons of `count` rows."""
    labels = ids_and_persons(count, None, persons)[1]
    assert labels is not None
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(who, len(numbers)) for who in labels.tolist()], np.int64)


def people_in_groups(labels: NDArray[np.int64], people: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many different people have each label."""
    everyone = people.max() + 1
    return np.bincount(np.unique(labels * everyone + people) // everyone)
