"""A quick first answer: many small groups, densest first."""

import numpy as np

from waykin.gather.distances import FINITE, Rows
from waykin.gather.neighbors import Neighborhoods, neighborhoods
from waykin.gather.problem import Groups, Problem, occurrence_numbers

_ROUNDS = 3

_BATCH = 200
"""Spare members of large groups that are compared with each other at once."""


def greedy_groups(problem: Problem, near: Neighborhoods) -> Groups:
    """Groups of near neighbours, which the rest join. The radius may be far from the least."""
    groups = Groups.empty(len(problem))
    _open_groups(problem, groups, problem.rows, near, FINITE)
    groups.join_nearest(problem, np.flatnonzero(groups.owner < 0), FINITE)
    return groups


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
        picks = (free[listed] & (gaps <= radius)).nonzero()[0]
        if len(picks) >= k and problem.has_repeats:
            people = problem.people[listed[picks]].tolist()
            picks = picks[[people.index(person) for person in dict.fromkeys(people)]]
        if len(picks) < k:
            continue
        members, gaps = listed[picks[:k]], gaps[picks[:k]]
        if gaps.sum() <= groups.gap[members].sum():
            groups.owner[members], groups.gap[members], free[members] = rows[at], gaps, False
            opened += 1
    return opened
