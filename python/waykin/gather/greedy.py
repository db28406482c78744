"""A quick first answer: many small groups, each taken greedily."""

import numpy as np

from waykin.gather.distances import FINITE, Rows
from waykin.gather.neighbors import Neighborhoods, neighborhoods
from waykin.gather.problem import Groups, Problem, first_occurrences, occurrence_numbers

_ROUNDS = 3

_SLACKS = 1.05, 1.5
"""Sweeps aim this far above the lower bound, so that noise does not break their stride."""

_WORTH_A_SWEEP = 0.01
"""The share of rows that must be beyond that."""

_BATCH = 200
"""Spare members of large groups that are compared with each other at once."""


def greedy_groups(problem: Problem, near: Neighborhoods, bound: float) -> Groups:
    """Groups of near neighbours, which the rest join. The radius may be far from the least.

    The densest places go first. Where all are alike, as in a timetable, that strands rows between
    the groups, and a sweep from one side may leave fewer to repair.
    """
    groups = Groups.empty(len(problem))
    _open_groups(problem, groups, problem.rows, near, FINITE)
    groups.join_nearest(problem, np.flatnonzero(groups.owner < 0), FINITE)
    for radius in (slack * bound for slack in _SLACKS):
        beyond = np.count_nonzero(groups.gap > radius) - problem.outliers
        if beyond <= _WORTH_A_SWEEP * len(problem):
            break
        swept = _sweep(problem, near, radius)
        swept.join_nearest(problem, np.flatnonzero(swept.owner < 0), FINITE)
        if 2 * (np.count_nonzero(swept.gap > radius) - problem.outliers) < beyond:
            groups = swept
    return groups


def _sweep(problem: Problem, near: Neighborhoods, radius: float) -> Groups:
    """Groups within `radius`, each of the first free rows in a breadth-first order."""
    linked, count = near.gaps <= radius, len(problem)
    order = _breadth_first(np.nonzero(linked)[0], near.rows[linked], count)
    place, groups = order.argsort(), Groups.empty(count)

    def free_near(row: int) -> Rows:
        picks: Rows = (linked[row] & (groups.owner[near.rows[row]] < 0)).nonzero()[0]
        return picks[np.argsort(place[near.rows[row, picks]])]

    for row in order.tolist():
        if groups.owner[row] >= 0:
            continue
        for center in near.rows[row, free_near(row)].tolist():
            picks = free_near(center)
            picks = _k_people(problem, near.rows[center], np.r_[0, picks[picks > 0]])
            if len(picks) == problem.k:
                members = near.rows[center, picks]
                groups.owner[members], groups.gap[members] = center, near.gaps[center, picks]
                break
    return groups


def _breadth_first(i: Rows, j: Rows, count: int) -> Rows:
    """The reverse Cuthill-McKee order of rows that are linked to others, and each to itself.

    SciPy starts a component at a row of least degree, but breaks ties differently on different
    CPUs. So the first such row gets a dead end, whose degree is lower still.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components, reverse_cuthill_mckee

    def graph(i: Rows, j: Rows, size: int) -> "csr_array[np.int8]":
        return csr_array((np.ones(2 * len(i), np.int8), (np.r_[i, j], np.r_[j, i])), (size, size))

    links = graph(i, j, count)
    by_degree = np.diff(links.indptr).argsort(kind="stable")
    components = connected_components(links, directed=False)[1].astype(np.int64)
    starts = by_degree[first_occurrences(components[by_degree])]
    size = count + len(starts)
    links = graph(np.r_[i, starts], np.r_[j, count:size], size)
    order = reverse_cuthill_mckee(links, symmetric_mode=True).astype(np.int64)
    return order[order < count]


def _k_people(problem: Problem, listed: Rows, picks: Rows) -> Rows:
    """The first k of `picks`, which are positions in `listed`, that are different people."""
    if len(picks) >= problem.k and problem.has_repeats:
        people = problem.people[listed[picks]].tolist()
        picks = picks[[people.index(person) for person in dict.fromkeys(people)]]
    return picks[: problem.k]


def subdivide(problem: Problem, groups: Groups, radius: float) -> None:
    """Form new groups within `radius` from members that theirs can spare, where that is no loss."""
    for _ in range(_ROUNDS):
        spare = np.flatnonzero(~groups.core(problem) & (groups.gap > 0))
        if len(spare) < problem.k:
            return
        opened = _open_groups(problem, groups, spare, neighborhoods(problem, spare), radius)
        if opened:
            rest = spare[~groups.core(problem)[spare] & (groups.owner[spare] >= 0)]
            groups.join_nearest(problem, rest, FINITE)
        if opened * problem.k * 8 < len(spare):
            return


def split_large_groups(problem: Problem, groups: Groups, radius: float) -> None:
    """Like `subdivide`, for large groups, among a batch of their spare members at a time.

    Where many distances tie, as among identical rows, every search names the same few, and the
    rest pile up.
    """
    spare = np.flatnonzero(~groups.core(problem) & (groups.owner >= 0))
    owner = groups.owner[spare]
    is_large = np.bincount(owner)[owner] >= np.where(groups.gap[spare] > 0, 2, 1) * problem.k
    spare, owner = spare[is_large], owner[is_large]
    # People take turns, so that one person's rows do not fill a batch.
    spare = spare[
        np.lexsort([occurrence_numbers(owner * len(problem) + problem.people[spare]), owner])
    ]
    size, opened = max(_BATCH // problem.k, 2) * problem.k, 0
    for start in range(0, len(spare) - problem.k + 1, size):
        rows = spare[start : start + size]
        ranks = rows.argsort().argsort()
        matrix = problem.distances.among(np.sort(rows), radius)[np.ix_(ranks, ranks)]
        order = (matrix - np.eye(len(rows))).argsort(axis=1, kind="stable")
        gaps = np.take_along_axis(matrix, order, 1)
        near = Neighborhoods(rows[order], gaps, gaps[:, problem.k - 1], np.zeros(len(rows), bool))
        opened += _open_groups(problem, groups, rows, near, radius)
    if opened:
        groups.join_nearest(problem, np.sort(spare[~groups.core(problem)[spare]]), FINITE)


def _open_groups(
    problem: Problem, groups: Groups, rows: Rows, near: Neighborhoods, radius: float
) -> int:
    """Let each of `rows` take the nearest k people that are still free. Returns how many did."""
    free = np.zeros(len(problem), bool)
    free[rows] = True
    able = np.flatnonzero(near.reach <= radius)
    opened, k = 0, problem.k
    for at in able[near.reach[able].argsort(kind="stable")].tolist():
        if not free[rows[at]]:
            continue
        listed, gaps = near.rows[at], near.gaps[at]
        picks = _k_people(problem, listed, (free[listed] & (gaps <= radius)).nonzero()[0])
        if len(picks) < k:
            continue
        members, gaps = listed[picks], gaps[picks]
        if gaps.sum() <= groups.gap[members].sum():
            groups.owner[members], groups.gap[members], free[members] = rows[at], gaps, False
            opened += 1
    return opened
