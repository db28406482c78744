"""The paper's algorithm: cover with balls of radius R, fill them by a flow, and search for R."""

import numpy as np

from waykin.gather.distances import FINITE, Matrix, Rows
from waykin.gather.flow import fill
from waykin.gather.neighbors import Neighborhoods
from waykin.gather.problem import Groups, Problem

_CLOSE_ENOUGH = 1.1
"""Where steps are dear and prove nothing, a radius this near to one that failed ends the search."""


def two_approximation(problem: Problem, near: Neighborhoods, bound: float) -> Groups | None:
    """Groups within twice the least radius, for a metric and no outliers. None if no R succeeds.

    Centres more than 2·optimum apart lie in different optimal groups, which can fill them. So every
    R from there up succeeds, and a radius is small enough once the float below it has failed.
    """
    is_searched = not isinstance(problem.distances, Matrix)
    if is_searched:
        # In a random order, a dense clump is covered before much of it can share one batch.
        order = np.random.default_rng(0).permutation(len(problem))
    else:
        order = near.reach.argsort(kind="stable") if problem.outliers else problem.rows

    def attempt(radius: float) -> Groups | None:
        able = (near.reach <= radius) | ~near.complete
        if not able.any() or not (problem.outliers or able.all()):
            return None
        groups = fill(problem, _spread_centers(problem, order[able[order]], radius), radius)
        return groups if groups.radius(problem.outliers) <= radius else None

    least = bound if problem.outliers else near.reach.max(initial=bound, where=near.complete)
    failed = radius = min(float(least), FINITE)
    if best := attempt(radius):
        return best
    for radius in (min(2 * failed, FINITE), min(4 * failed, FINITE), FINITE):
        if best := attempt(radius):
            break
        failed = radius
    else:
        return None

    # A step on a large set is dear, so there it is enough that the bound proves the factor.
    enough = 2 * bound if is_searched else bound
    slack = _CLOSE_ENOUGH if is_searched and not problem.is_metric else 1
    halve = True
    while (top := best.radius(problem.outliers)) > max(
        enough, np.nextafter(failed, np.inf) * slack
    ):
        radius = failed + (top - failed) / 2 if halve else float(np.nextafter(top, 0))
        if found := attempt(radius):
            best = found
        else:
            failed = radius
        halve = not halve or slack > 1
    return best


def _spread_centers(problem: Problem, waiting: Rows, radius: float) -> Rows:
    """Take each of `waiting` in turn, unless one taken before it is within `radius`.

    They come in batches, which grow for as long as few pairs within one are near each other.
    """
    chosen, size = [], 16
    while len(waiting):
        order, batch, waiting = waiting[:size].argsort(), np.sort(waiting[:size]), waiting[size:]
        i, j = problem.distances.near_pairs(batch, batch, radius)
        starts = np.searchsorted(i, np.arange(len(batch) + 1))
        covered, taken = np.zeros(len(batch), bool), np.zeros(len(batch), bool)
        for at in order.argsort().tolist():
            if not covered[at]:
                taken[at] = covered[j[starts[at] : starts[at + 1]]] = True
        chosen.append(batch[taken])
        if len(waiting):
            rest = np.sort(waiting)
            reached = problem.distances.near_pairs(rest, batch[taken], radius)[0]
            waiting = waiting[~np.isin(waiting, rest[reached])]
        size = size * 4 if len(i) < 8 * len(batch) else size
    return np.sort(np.concatenate(chosen))
