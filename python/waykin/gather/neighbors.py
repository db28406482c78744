"""Each row's neighbours, and the lower bound on the radius that they give."""

from typing import NamedTuple

import numpy as np

from waykin._memory import check_room
from waykin.gather.distances import FINITE, Floats, Mask, Rows, slices
from waykin.gather.problem import Problem, first_in_row, occurrence_numbers

_EXACT_NEIGHBORS = 30_000_000
"""The most neighbours to look up just to make a bound that counts people as high as it can be."""

_SAMPLE, _BEYOND = 64, 1.5
"""Where far neighbours are dear, lists end this far beyond the largest reach of so many rows."""


class Neighborhoods(NamedTuple):
    """Lists of neighbours, nearest first, that start with the row itself."""

    rows: Rows
    gaps: Floats
    reach: Floats
    """A radius within which the row finds k people."""
    complete: Mask
    """Whether the list skips nothing within the reach, which is then the least such radius."""


def neighborhoods(problem: Problem, rows: Rows) -> Neighborhoods:
    """The lists of `rows` among themselves, with k people each wherever there are as many.

    Where a few people's rows crowd out all others, the search is repeated among ever fewer rows of
    each person, which keeps the lists short.
    """
    width = min(2 * problem.k + 4, len(rows))
    check_room(
        32 * len(rows) * width,
        f"the neighbours of {len(rows):,} trajectories for k={problem.k:,}",
        "lower k, or gather the set in parts",
    )
    found, gaps = _lists(problem, rows, width)
    reach = _reach(problem, found, gaps)
    complete = np.isfinite(reach) | np.isinf(gaps[:, -1]) | (width == len(rows))
    crowded = np.flatnonzero(~complete)
    turn = occurrence_numbers(problem.people[rows]) if len(crowded) else rows
    stride = 1
    while len(crowded) and stride <= turn.max():
        stride *= 4
        targets = rows[turn % stride == 0]
        more, more_gaps = problem.distances.nearest(rows[crowded], targets, width - 1)
        more_gaps[more == rows[crowded, None]] = np.inf
        order = more_gaps.argsort(axis=1, kind="stable")
        filled = slice(1, 1 + more.shape[1])
        gaps[crowded, 1:] = np.inf
        found[crowded, filled] = np.take_along_axis(more, order, 1)
        gaps[crowded, filled] = np.take_along_axis(more_gaps, order, 1)
        reach[crowded] = _reach(problem, found[crowded], gaps[crowded])
        crowded = crowded[np.isinf(reach[crowded])]
    return Neighborhoods(found, gaps, reach, complete)


def _lists(problem: Problem, rows: Rows, width: int) -> tuple[Rows, Floats]:
    """The nearest of `rows` to each. A list that has its k people may lack its far end."""
    nearest, radius = problem.distances.nearest, FINITE
    if problem.distances.has_far_ties:
        sample = rows[:: max(1, len(rows) // _SAMPLE)]
        radius = min(_BEYOND * float(_reach(problem, *nearest(sample, rows, width)).max()), FINITE)
    found, gaps = nearest(rows, rows, width, radius)
    if radius < FINITE and (short := np.isinf(_reach(problem, found, gaps))).any():
        found[short], gaps[short] = nearest(rows[short], rows, width)
    _put_first(rows, found)
    return found, gaps


def lower_bound(problem: Problem, near: Neighborhoods) -> tuple[float, Floats]:
    """A radius that no gathering beats, and for each row a radius at which it could have a group.

    Row x needs a centre c that it is near and that reaches k people: the least, over c, of
    ``max(d(x, c), reach[c])``. The bound is the largest such need after those of the outliers.
    """
    needs = np.empty(len(problem))
    for piece in slices(*near.rows.shape):
        needs[piece] = np.maximum(near.gaps[piece], near.reach[near.rows[piece]]).min(axis=1)
    if near.complete.all():
        return _after_outliers(problem, needs), needs

    # Thinned lists overstate a need. Only the largest matter, so only those are made exact.
    reach, known = near.reach.copy(), near.complete.copy()
    sure = known & known[near.rows].all(axis=1)
    bound, batch, budget = 0.0, problem.outliers + 1, _EXACT_NEIGHBORS
    while True:
        bound = max(bound, _after_outliers(problem, np.where(sure, needs, 0)))
        doubtful = np.flatnonzero(~sure & (needs > bound))
        if not len(doubtful) or budget <= 0:
            return bound, needs
        rows = np.sort(doubtful[np.argsort(-needs[doubtful], kind="stable")[:batch]])
        reach[rows], widths = exact_reach(problem, rows)
        known[rows] = True
        if problem.is_metric:
            bound = max(bound, _after_outliers(problem, np.where(known, reach, 0)) / 2)
        found, gaps = problem.distances.nearest(rows, problem.rows, int(widths.max()))
        asked = np.unique(found[(gaps < needs[rows, None]) & ~known[found]])
        budget -= found.size + len(asked) * found.shape[1]
        if budget > 0:
            reach[asked], known[asked] = exact_reach(problem, asked)[0], True
            needs[rows] = np.minimum(needs[rows], np.maximum(gaps, reach[found]).min(axis=1))
            sure[rows] = True
            batch = max(1, min(2 * batch, budget // (16 * found.shape[1])))


def exact_reach(problem: Problem, rows: Rows) -> tuple[Floats, Rows]:
    """The least radius within which each row finds k people, and a list length that shows it."""
    reach, widths = np.empty(len(rows)), np.empty(len(rows), np.int64)
    unsettled, width = np.ones(len(rows), bool), 2 * problem.k
    while unsettled.any():
        width, todo = min(4 * width, len(problem)), np.flatnonzero(unsettled)
        for piece in slices(len(todo), width):
            at = todo[piece]
            found, gaps = problem.distances.nearest(rows[at], problem.rows, width)
            _put_first(rows[at], found)
            reach[at], widths[at] = _reach(problem, found, gaps), width
            unsettled[at] = np.isinf(reach[at]) & np.isfinite(gaps[:, -1]) & (width < len(problem))
    return reach, widths


def _put_first(rows: Rows, found: Rows) -> None:
    """Make each row the head of its list, which an identical row may have become."""
    late = np.flatnonzero(found[:, 0] != rows)
    found[late, (found[late] == rows[late, None]).argmax(axis=1)] = found[late, 0]
    found[late, 0] = rows[late]


def _reach(problem: Problem, found: Rows, gaps: Floats) -> Floats:
    if not problem.has_repeats and found.shape[1] >= problem.k:
        return gaps[:, problem.k - 1].copy()
    reach = np.empty(len(found))
    for piece in slices(*found.shape):
        enough = first_in_row(problem.people[found[piece]]).cumsum(axis=1) >= problem.k
        reach[piece] = np.where(enough, gaps[piece], np.inf).min(axis=1)
    return reach


def _after_outliers(problem: Problem, values: Floats) -> float:
    return float(np.partition(values, -1 - problem.outliers)[-1 - problem.outliers])
