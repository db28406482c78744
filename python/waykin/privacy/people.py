"""Counting people, as opposed to their trips or positions."""

from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from waykin._checks import as_count


def as_crowd(k: object) -> int:
    """A number of people that someone can hide among."""
    if isinstance(k, Integral) and int(k) == 1:
        raise ValueError("k=1 hides nobody, since each person could be a group: use 2 or more")
    return as_count(k, "k", 2)


def people_in_groups(labels: NDArray[np.int64], people: NDArray[np.int64]) -> NDArray[np.int64]:
    """How many different people have each label."""
    everyone = people.max() + 1
    return np.bincount(np.unique(labels * everyone + people) // everyone)
