"""Lowering the mean distance without raising the radius, one region at a time."""

from collections.abc import Iterator

import numpy as np

from waykin._progress import Progress
from waykin.gather.distances import Floats, Rows, Searches
from waykin.gather.neighbors import Neighborhoods
from waykin.gather.problem import Groups, Problem, first_occurrences
from waykin.gather.region import LARGEST, Layout, Region

_ADJACENT = 8
"""How many of the nearest centres count as a group's neighbours."""

_BUDGET = 3e8
"""For a set that is one region; see `Region`."""

_THOROUGH_UP_TO = 10_000
"""Rows. Larger sets get one pass, over smaller regions."""

_WORTH_ANOTHER_PASS = 0.003
"""The share of the mean that a pass must save."""


def lower_mean(
    problem: Problem, groups: Groups, near: Neighborhoods, radius: float, progress: bool | None
) -> None:
    """Improve `groups` in passes, each of which cuts the set into regions differently."""
    thorough = len(problem) <= _THOROUGH_UP_TO
    size = min(max(240 if thorough else 100, 8 * problem.k), LARGEST)
    passes = 4 if thorough and len(problem) > size else 1
    budget = _BUDGET if len(problem) <= size else _BUDGET / 8
    # Measuring every region whole, pass after pass, would cost several searches and gain about 1%.
    is_sparse = passes > 1 and isinstance(problem.distances, Searches)
    measured: dict[bytes, Floats] = {}
    with Progress(passes * len(problem), "trips", progress) as report:
        for turn in range(passes):
            done, before = turn * len(problem), groups.gap[groups.owner >= 0].sum()
            for rows in _regions(problem, groups, size, turn):
                report(done := done + len(rows))
                if not groups.gap[rows].any():
                    continue
                if is_sparse:
                    matrix = _among_neighbors(near, rows)
                    _fill_in_groups(problem, matrix, rows, groups.owner[rows], radius, measured)
                else:
                    matrix = problem.distances.among(rows, radius)
                region = Region(problem, rows, matrix, budget)
                layout = _improve(region, region.read(groups), radius, 4 if thorough else 0)
                if len(problem) <= size:
                    layout = _perturb(region, layout, radius)
                region.write(layout, groups)
            if groups.gap[groups.owner >= 0].sum() >= before * (1 - _WORTH_ANOTHER_PASS):
                break
        report(passes * len(problem))


def _among_neighbors(near: Neighborhoods, rows: Rows) -> Floats:
    """The matrix of `rows`, with infinity where neither of a pair lists the other."""
    listed, gaps = near.rows[rows], near.gaps[rows]
    i, rank = np.nonzero(np.isin(listed, rows) & np.isfinite(gaps))
    j = np.searchsorted(rows, listed[i, rank])
    matrix = np.full((len(rows), len(rows)), np.inf)
    matrix[i, j] = matrix[j, i] = gaps[i, rank]
    return matrix


def _fill_in_groups(
    problem: Problem,
    matrix: Floats,
    rows: Rows,
    owner: Rows,
    radius: float,
    measured: dict[bytes, Floats],
) -> None:
    """Add the distances inside each group. Most groups outlast a pass, and stay in `measured`."""
    for center in np.unique(owner[((owner[:, None] == owner) & np.isinf(matrix)).any(axis=1)]):
        members = np.flatnonzero(owner == center)
        key = rows[members].tobytes()
        if key not in measured:
            measured[key] = problem.distances.among(rows[members], radius)
        matrix[np.ix_(members, members)] = measured[key]


def _regions(problem: Problem, groups: Groups, size: int, seed: int) -> Iterator[Rows]:
    """Sets of neighbouring groups with about `size` rows, grown breadth first."""
    if len(problem) <= size:
        yield np.flatnonzero(groups.owner >= 0)
        return
    centers, order = groups.centers(), groups.owner.argsort(kind="stable")
    members = np.split(order, np.searchsorted(groups.owner[order], centers))[1:]
    found, gaps = problem.distances.nearest(centers, centers, _ADJACENT + 1)
    adjacent = np.searchsorted(centers, np.where(np.isfinite(gaps), found, centers[:, None]))
    taken = [len(rows) > LARGEST for rows in members]
    for first in np.random.default_rng(seed).permutation(len(centers)).tolist():
        if taken[first]:
            continue
        chosen, total, taken[first] = [first], len(members[first]), True
        for group in chosen:
            for other in adjacent[group].tolist():
                if not taken[other] and total < size and total + len(members[other]) <= LARGEST:
                    chosen.append(other)
                    total, taken[other] = total + len(members[other]), True
        yield np.sort(np.concatenate([members[group] for group in chosen]))


def _improve(region: Region, layout: Layout, radius: float, patience: int) -> Layout:
    """Settle the groups, then try other sets of centres until `patience` in a row are no better."""
    layout = _settle(region, layout, radius)
    for _ in range(len(region.rows) // region.k):
        for centers in _other_centers(region, layout, radius, patience):
            trial = _try(region, centers, layout, radius)
            if trial and (trial := _recenter(region, trial, radius)).cost < layout.cost:
                layout = _settle(region, trial, radius)
                break
        else:
            break
    return layout


def _perturb(region: Region, layout: Layout, radius: float) -> Layout:
    """Move one centre at random, many times, and keep what settles lower."""
    rng, able = np.random.default_rng(0), np.flatnonzero(region.could_be_centers(radius))
    for _ in range(2 * len(able)):
        if region.budget <= 0:
            break
        centers = layout.centers.copy()
        centers[rng.integers(len(centers))] = rng.choice(able)
        if trial := _try(region, np.unique(centers), layout, radius):
            layout = min(layout, _settle(region, trial, radius), key=lambda each: each.cost)
    return layout


def _try(region: Region, centers: Rows, layout: Layout, radius: float) -> Layout | None:
    """The groups about other centres, if they take in every row and all have their k."""
    trial, short = region.assign(centers, radius, layout.owner)
    return None if short.any() or (trial.owner < 0).any() else trial


def _settle(region: Region, layout: Layout, radius: float) -> Layout:
    """Alternate the cheapest assignment with the best centres, while that helps."""
    layout = _recenter(region, layout, radius)
    while True:
        assigned = region.assign(layout.centers, radius, layout.owner)[0]
        if not assigned.cost < layout.cost:
            return layout
        layout = _recenter(region, assigned, radius)
        if layout is assigned or region.budget <= 0:
            return layout


def _recenter(region: Region, layout: Layout, radius: float) -> Layout:
    """Make each group's centre the member with the least sum that keeps it within `radius`."""
    inside = np.where(layout.owner[:, None] == layout.owner, region.matrix, 0)
    sums = np.where(inside.max(axis=1) <= radius, inside.sum(axis=1), np.inf)
    everyone = np.arange(len(sums))
    order = np.lexsort([layout.owner != everyone, sums, layout.owner])
    centers = order[np.searchsorted(layout.owner[order], layout.centers)]
    if np.array_equal(centers, layout.centers):
        return layout
    owner = centers[np.searchsorted(layout.centers, layout.owner)]
    return Layout(np.sort(centers), owner, region.matrix[owner, everyone])


def _other_centers(region: Region, layout: Layout, radius: float, count: int) -> Iterator[Rows]:
    """Promising changes: one more centre, one fewer, or one moved from where it is least use."""
    centers, matrix = layout.centers, region.matrix
    has_room = (len(centers) + 1) * region.k <= len(matrix)
    if not (count or has_room) or region.budget <= 0:
        return
    # A new centre saves on the rows that it would bring nearer, and pays to make up its k.
    changes = np.sort(matrix - layout.gap, axis=1)
    net = changes[:, : region.k].sum(axis=1) + np.minimum(changes[:, region.k :], 0).sum(axis=1)
    net[centers] = np.inf
    net[~region.could_be_centers(radius)] = np.inf
    order = net.argsort(kind="stable")
    order = order[np.isfinite(net[order])]
    newcomers = order[first_occurrences(layout.owner[order])][: count or 1]
    if has_room:
        yield from (np.union1d(centers, [row]) for row in newcomers)
    if not count or len(centers) < 2:
        return
    elsewhere = np.where(centers[:, None] == layout.owner, np.inf, matrix[centers]).min(axis=0)
    losses = np.bincount(layout.owner, elsewhere - layout.gap, len(matrix))[centers]
    for turn, weakest in enumerate(losses.argsort(kind="stable")[: count // 2]):
        rest = np.delete(centers, weakest)
        yield from (np.union1d(rest, [row]) for row in newcomers[: count // 2 - turn])
        yield rest
