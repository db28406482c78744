"""A quick first answer: many small groups, densest first."""

import numpy as np

from waykin.gather.distances import FINITE, Rows
from waykin.gather.neighbors import Neighborhoods, neighborhoods
from waykin.gather.problem import Groups, Problem

_ROUNDS = 3

_BATCH = 200
"""Spare members of large groups that are compared with each other at once."""


def carve(problem: Problem, near: Neighborhoods) -> Groups:
    """Groups of near neighbours, which the rest join. The radius may be far from the least."""
    groups = Groups.empty(len(problem))
    _open_groups(problem, groups, problem.rows, near, FINITE)
    groups.join_nearest(problem, np.flatnonzero(groups.owner < 0), FINITE)
    return groups


def subdivide(problem: Problem, groups: Groups, radius: float) -> None:
    """Form new groups within `radius` from members that theirs can spare, where that is a gain."""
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


def break_up(problem: Problem, groups: Groups, radius: float) -> None:
    """Like `subdivide`, for large groups, among a batch of their spare members at a time.

    Where many distances tie, every search names the same few rows, and the rest pile up.
    """
    spare = np.flatnonzero(~groups.core(problem) & (groups.gap > 0) & (groups.owner >= 0))
    spare = spare[np.bincount(groups.owner[spare])[groups.owner[spare]] >= 2 * problem.k]
    spare = spare[groups.owner[spare].argsort(kind="stable")]
    size, opened = max(_BATCH, 2 * problem.k), 0
    for start in range(0, len(spare) - problem.k + 1, size):
        rows = np.sort(spare[start : start + size])
        matrix = problem.distances.among(rows)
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
        if gaps.sum() < groups.gap[members].sum():
            groups.owner[members], groups.gap[members], free[members] = rows[at], gaps, False
            opened += 1
    return opened
