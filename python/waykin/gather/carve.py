"""A quick first answer: many small groups, densest first."""

import numpy as np

from waykin.gather.distances import FINITE, Rows
from waykin.gather.neighbors import Neighborhoods, neighborhoods
from waykin.gather.problem import Groups, Problem

_ROUNDS = 3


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
