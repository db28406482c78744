"""Lowering the radius, by rearranging the groups around the row that is worst off."""

import numpy as np

from waykin.gather.distances import FINITE, Floats, Mask, Rows
from waykin.gather.neighbors import Neighborhoods
from waykin.gather.problem import Groups, Problem, first_occurrences
from waykin.gather.region import LARGEST, Layout, Region

_STEPS = 40
"""Centres that one search may try."""

_LEAST_REPAIRS, _ROWS_PER_REPAIR = 500, 25
"""How many regions may be rearranged. Real sets need a few, and even ones more as they grow."""

_BUDGET_PER_REPAIR = 6e6
"""Pooled for all regions; see `Region`. It is the limit that a large k meets first."""

_SHARE_PER_ATTEMPT = 1 / 3
"""Of the budget that is left, so that one hard row cannot starve the easy ones that follow."""

_AMPLE_BUDGET = 6e9
"""With less left than this, a very wide region is too dear."""

_CLOSE_ENOUGH = 1.004
"""Radii this near to one that failed are not tried."""


def lower_radius(
    problem: Problem, groups: Groups, near: Neighborhoods, bound: float, needs: Floats
) -> None:
    """Lower the radius of `groups` towards `bound`."""
    _repair(problem, groups, near, bound, needs)
    if problem.outliers:
        _spend_outliers(problem, groups, bound)


def _spend_outliers(problem: Problem, groups: Groups, bound: float) -> None:
    """Leave out rows that repairs never reached, and close the groups that then lack their k."""
    radii = np.unique(groups.gap[groups.gap >= bound])
    while len(radii := radii[radii < groups.radius(problem.outliers)]):
        radius = radii[len(radii) // 2]
        beyond = groups.gap > radius
        loose = beyond | np.isin(groups.owner, groups.owner[beyond & groups.core(problem)])
        trial = Groups(np.where(loose, -1, groups.owner), np.where(loose, np.inf, groups.gap))
        trial.join_nearest(problem, np.flatnonzero(loose), radius)
        if trial.radius(problem.outliers) <= radius:
            groups.owner, groups.gap = trial.owner, trial.gap
        else:
            radii = radii[radii > radius]


def _repair(
    problem: Problem, groups: Groups, near: Neighborhoods, bound: float, needs: Floats
) -> None:
    """Bring every row within a goal, which starts at `bound` and rises where a region cannot."""
    repairs = max(_LEAST_REPAIRS, len(problem) // _ROWS_PER_REPAIR)
    goal, budget, excused = bound, repairs * _BUDGET_PER_REPAIR, np.zeros(len(problem), bool)
    hardest = np.argsort(-needs, kind="stable")[: problem.outliers]
    excused[hardest[needs[hardest] > bound]] = True
    if excused.any():
        # One that its group needs has to stay until that group is rearranged.
        excused &= ~groups.core(problem)
        groups.owner[excused], groups.gap[excused] = -1, np.inf
    for _ in range(repairs):
        gaps = np.where(excused, 0, groups.gap)
        worst = int(gaps.argmax())
        if gaps[worst] <= goal:
            return
        unused = problem.outliers - int(excused.sum())
        # A wider region has more ways to meet the goal. One that gives ground leaves a row out if
        # it may, or else gets as near the goal as it can.
        wider = [(3, False), (6, True)] if budget > _AMPLE_BUDGET else [(3, True)]
        for width, gives_ground in [(1, False), *([] if unused else wider), (1, True)]:
            rows = _surroundings(problem, groups, near, worst, width, goal)
            if not len(rows):
                return
            matrix = problem.distances.among(rows, gaps[worst])
            region = Region(problem, rows, matrix, budget * _SHARE_PER_ATTEMPT)
            budget -= region.budget
            # Other rows may lie at the region's edge, cut off from their best centres: it is
            # enough that they get no worse.
            is_part = len(rows) < len(problem)
            tolerated = np.where(is_part & (rows != worst), np.minimum(gaps[rows], FINITE), 0)
            start, spare = region.read(groups), int(excused[rows].sum())
            if gives_ground:
                layout = _least_radius(region, start, tolerated, goal, gaps[worst], spare + unused)
            else:
                layout = _search(region, start, np.maximum(tolerated, goal), spare)
            budget += region.budget
            if layout:
                break
        if layout is None:
            return
        region.write(layout, groups)
        excused[rows] = layout.owner < 0
        goal = max(goal, _radius(layout, tolerated))


def _surroundings(
    problem: Problem, groups: Groups, near: Neighborhoods, row: int, width: int, goal: float
) -> Rows:
    """The rows of the groups near `row` or its neighbours. Empty if its own group is too large."""
    wanted = min(width * max(120, 12 * problem.k), LARGEST)
    if len(problem) <= wanted:
        return problem.rows
    closest = near.rows[row]
    hosts = closest[np.maximum(near.gaps[row], near.reach[closest]).argsort(kind="stable")[:3]]
    listed = np.r_[row, hosts, near.rows[hosts].T.ravel(), closest]
    listed = listed[listed >= 0]
    # A row without a group counts as a group of its own.
    owner = np.where(groups.owner < 0, problem.rows, groups.owner)
    if width > 1:
        # If these groups close, their members need others, which may lie far from `row`.
        closing = owner == owner[row], np.isin(owner, owner[listed])
        listed = np.concatenate([listed, *(near.rows[members].T.ravel() for members in closing)])
    listed = np.r_[listed[listed >= 0], _outwards(near, row, wanted, goal)]
    touched = owner[listed][first_occurrences(owner[listed])]
    sizes = np.bincount(owner)[touched]
    if sizes[0] > LARGEST:
        return np.empty(0, np.int64)
    touched, sizes = touched[sizes <= LARGEST], sizes[sizes <= LARGEST]
    total = sizes.cumsum()
    enough = max(wanted, 3 * sizes[0])
    chosen = np.zeros(len(problem), bool)
    chosen[touched[(total - sizes < enough) & (total <= LARGEST)]] = True
    return np.flatnonzero(chosen[owner])


def _outwards(near: Neighborhoods, row: int, count: int, step: float) -> Rows:
    """About `count` rows, breadth first from `row`, by links that are at most `step` long.

    Under a time window a row has few neighbours, but these lead on to the rest of the timetable.
    """
    edge = np.unique(near.rows[row, np.isfinite(near.gaps[row])]).tolist()
    seen = dict.fromkeys(edge)
    while edge and len(seen) < count:
        linked = near.rows[edge].T[(near.gaps[edge] <= step).T].tolist()
        edge = [other for other in dict.fromkeys(linked) if other not in seen]
        seen.update(dict.fromkeys(edge))
    return np.array(list(seen), np.int64)


def _radius(layout: Layout, tolerated: Floats) -> float:
    return float(layout.gap.max(initial=0, where=(layout.owner >= 0) & (layout.gap > tolerated)))


def _least_radius(
    region: Region, start: Layout, tolerated: Floats, goal: float, worst: float, spare: int
) -> Layout | None:
    """A layout within `goal`, or else as far below `worst` as bisection finds, if at all."""
    if found := _search(region, start, np.maximum(tolerated, goal), spare):
        return found
    radii = np.unique(region.matrix[(region.matrix > goal) & (region.matrix < worst)])
    while len(radii) and region.budget > 0:
        radius = radii[len(radii) // 2]
        if layout := _search(region, found or start, np.maximum(tolerated, radius), spare):
            found = layout
            radii = radii[radii < _radius(layout, tolerated)]
        else:
            radii = radii[radii / _CLOSE_ENOUGH > radius]
    return found


def _search(region: Region, start: Layout, limits: Floats, spare: int) -> Layout | None:
    """Look for centres that leave at most `spare` rows beyond their `limits`.

    Each step opens a centre for a row that has none, and closes those that this leaves short. Rows
    gain weight while they have no centre, which steers the search out of cycles.
    """
    near, able = region.matrix <= limits, region.could_be_centers(limits)
    coverable = near[able].any(axis=0)
    if (~coverable).sum() > spare or not able.any():
        return None
    weights, tries = np.ones(len(able)), np.zeros(len(able))
    centers, newest = start.centers[able[start.centers]], -1
    for _ in range(_STEPS + len(start.centers)):
        if region.budget <= 0:
            break
        layout = _close_short(region, centers, limits, start.owner, near, weights, newest)
        centers, alone = layout.centers, layout.owner < 0
        if alone.sum() <= spare and len(centers):
            return layout
        weights[alone] += 1
        row = int((weights * (alone & coverable)).argmax())
        options = np.flatnonzero(able & near[:, row])
        gains = near[options] @ (weights * alone) / (1 + tries[options]) ** 2
        newest = int(options[gains.argmax()])
        tries[newest] += 1
        centers = np.union1d(centers, [newest])
    return None


def _close_short(
    region: Region,
    centers: Rows,
    limits: Floats,
    before: Rows,
    near: Mask,
    weights: Floats,
    newest: int,
) -> Layout:
    """Close the centres that would be missed least, until all that remain have their k."""
    while len(centers):
        covers = near[centers]
        missed = covers @ (weights * (covers.sum(axis=0) == 1))
        missed[centers == newest] = np.inf
        ranks = missed.argsort(kind="stable").argsort()
        layout, short = region.assign(centers, limits, before, ranks)
        if not short.any():
            return layout
        centers = np.delete(centers, np.flatnonzero(short)[ranks[short].argmin()])
    return Layout(centers, np.full(len(near), -1), np.full(len(near), np.inf))
