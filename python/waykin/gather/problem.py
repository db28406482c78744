"""What is to be gathered, and an answer in the making."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from waykin.gather.distances import Distances, Floats, Mask, Rows


@dataclass(frozen=True)
class Problem:
    """Every group needs `k` different people, and `outliers` rows may stay out."""

    distances: Distances
    people: Rows
    """A code from 0 up for each row. Where k counts rows, each is a person of its own."""
    k: int
    outliers: int
    is_metric: bool = False

    def __len__(self) -> int:
        return len(self.people)

    @cached_property
    def rows(self) -> Rows:
        return np.arange(len(self))

    @cached_property
    def has_repeats(self) -> bool:
        """Whether anyone owns several rows."""
        return int(self.people.max()) + 1 < len(self)


@dataclass
class Groups:
    """For each row, the row of its centre and how far that is: -1 and infinity if it has none."""

    owner: Rows
    gap: Floats

    @classmethod
    def empty(cls, count: int) -> Self:
        return cls(np.full(count, -1), np.full(count, np.inf))

    def centers(self) -> Rows:
        return np.flatnonzero(self.owner == np.arange(len(self.owner)))

    def radius(self, outliers: int) -> float:
        """The largest gap, or infinity if more than `outliers` rows are left out."""
        inside = self.owner >= 0
        return float(self.gap[inside].max()) if (~inside).sum() <= outliers else np.inf

    def core(self, problem: Problem) -> Mask:
        """The members that make up each group's k: its centre and the nearest other people."""
        rows = np.flatnonzero(self.owner >= 0)
        owner = self.owner[rows]
        rows = rows[np.lexsort([rows != owner, self.gap[rows], owner])]
        if problem.has_repeats:
            rows = rows[first_occurrences(self.owner[rows] * len(problem) + problem.people[rows])]
        core = np.zeros(len(problem), bool)
        core[rows[occurrence_numbers(self.owner[rows]) < problem.k]] = True
        return core

    def join_nearest(self, problem: Problem, rows: Rows, radius: float) -> None:
        """Give spare `rows` their nearest centre, or none if that is beyond `radius`."""
        centers = self.centers()
        if len(rows) and len(centers):
            found, gaps = problem.distances.nearest(rows, centers, 1, radius)
            near = gaps[:, 0] <= radius
            self.owner[rows] = np.where(near, found[:, 0], -1)
            self.gap[rows] = np.where(near, gaps[:, 0], np.inf)


def first_occurrences(keys: Rows) -> Rows:
    """The position where each key first appears, rising."""
    return np.sort(np.unique(keys, return_index=True)[1])


def occurrence_numbers(keys: Rows) -> Rows:
    """0 where each key first appears, 1 where it next does, and so on."""
    order = keys.argsort(kind="stable")
    counts = np.empty_like(order)
    counts[order] = np.arange(len(order)) - np.searchsorted(keys[order], keys[order])
    return counts


def first_in_row(keys: Rows) -> Mask:
    """Whether each key is the first of its value in its row."""
    order = keys.argsort(axis=1, kind="stable")
    first = np.empty(keys.shape, bool)
    changes = np.diff(np.take_along_axis(keys, order, 1), axis=1, prepend=-1) != 0
    np.put_along_axis(first, order, changes, 1)
    return first
