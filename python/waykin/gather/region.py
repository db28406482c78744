"""A few whole groups with their distances, where local searches can rearrange them."""

from typing import NamedTuple

import numpy as np

from waykin.gather.distances import Floats, Mask, Rows
from waykin.gather.problem import Groups, Problem, first_in_row

LARGEST = 1000
"""Rows beyond which one assignment would take more than a moment."""


class Layout(NamedTuple):
    """Groups in a region's own numbering. `owner` is -1 for a row left out."""

    centers: Rows
    owner: Rows
    gap: Floats

    @property
    def cost(self) -> float:
        return float(self.gap[self.owner >= 0].sum())


class Region:
    """Some rows, which must hold every member of any group that they touch.

    `matrix` may hold infinity for a pair that was not measured, which then cannot be used.

    Assignments draw their rough cost from `budget`, and searches stop when it is gone. Unlike a
    time limit, that gives the same result on every machine.
    """

    def __init__(self, problem: Problem, rows: Rows, matrix: Floats, budget: float) -> None:
        self.rows, self.matrix, self.k, self.budget = rows, matrix, problem.k, budget
        distinct, self._people = np.unique(problem.people[rows], return_inverse=True)
        self._has_repeats = len(distinct) < len(rows)

    def read(self, groups: Groups) -> Layout:
        owner = groups.owner[self.rows]
        owner = np.where(owner < 0, -1, np.searchsorted(self.rows, owner))
        return Layout(np.unique(owner[owner >= 0]), owner, groups.gap[self.rows])

    def write(self, layout: Layout, groups: Groups) -> None:
        groups.owner[self.rows] = np.where(layout.owner < 0, -1, self.rows[layout.owner])
        groups.gap[self.rows] = layout.gap

    def could_be_centers(self, radius: float | Floats) -> Mask:
        """Whether each row has k people within `radius`."""
        met = np.zeros(self.matrix.shape, bool)
        i, j = np.nonzero(self.matrix <= radius)
        met[i, self._people[j]] = True
        return np.asarray(met.sum(axis=1) >= self.k)

    def assign(
        self, centers: Rows, radius: float | Floats, before: Rows, ranks: Rows | None = None
    ) -> tuple[Layout, Mask]:
        """The cheapest groups about `centers` within `radius`, and which centres fall short of k.

        Each centre has k - 1 seats, and a row that gets none joins its nearest centre. So a seat
        costs what it adds to that distance. Low `ranks` are the first to fall short. `before` is
        the owner that each row had. Each row may have a `radius` of its own.
        """
        from scipy.optimize import linear_sum_assignment

        gaps, everyone = self.matrix[centers], np.arange(len(self.rows))
        self.budget -= len(everyone) ** 2.5
        nearest = gaps.argmin(axis=0)
        least = gaps[nearest, everyone]
        allowed = gaps <= radius
        allowed[:, centers] = False
        if self._has_repeats:
            allowed &= self._one_row_each(centers, np.where(allowed, gaps, np.inf), before)
        extra = np.subtract(gaps, least, out=np.zeros(gaps.shape), where=allowed)
        reward = len(everyone) * (1.0 if ranks is None else 1.0 + ranks[:, None])
        costs = np.where(allowed, extra / (extra.max() or 1.0) - reward, 0.0)
        seats, rows = linear_sum_assignment(np.repeat(costs, self.k - 1, axis=0))
        hosts = seats // (self.k - 1)
        seated = allowed[hosts, rows]
        nearest[rows[seated]] = hosts[seated]
        nearest[centers] = np.arange(len(centers))
        gap = gaps[nearest, everyone]
        inside = gap <= radius
        layout = Layout(
            centers, np.where(inside, centers[nearest], -1), np.where(inside, gap, np.inf)
        )
        return layout, np.bincount(hosts[seated], minlength=len(centers)) < self.k - 1

    def _one_row_each(self, centers: Rows, gaps: Floats, before: Rows) -> Mask:
        """One row of each other person per centre: a member if it has one, else the nearest.

        A plain assignment then seats different people, and can always keep the groups it had.
        """
        order = np.lexsort([gaps, (before != centers[:, None]) | np.isinf(gaps)])
        chosen = np.empty(gaps.shape, bool)
        np.put_along_axis(chosen, order, first_in_row(self._people[order]), 1)
        return np.asarray(chosen & (self._people != self._people[centers, None]))
