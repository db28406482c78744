"""Giving each of some centres k people of its own, by a maximum flow."""

import numpy as np

from waykin.gather.distances import Mask, Rows
from waykin.gather.problem import Groups, Problem


def fill(problem: Problem, centers: Rows, radius: float) -> Groups:
    """Groups about `centers` within `radius`. If a flow can serve them all, none is dropped.

    At a large radius nearly every pair is an edge. So centres start with their nearest few, and
    only those on the short side of the minimum cut ask for more.
    """
    groups = Groups.empty(len(problem))
    groups.owner[centers], groups.gap[centers] = centers, 0
    heads, tails, gaps = np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)
    used, served = np.empty(0, bool), np.zeros(len(centers), bool)
    widths = np.full(len(centers), 2 * problem.k)
    asking = np.ones(len(centers), bool)
    has_more = asking.copy()
    while asking.any():
        for width in np.unique(widths[asking]).tolist():
            at = np.flatnonzero(asking & (widths == width))
            found, far = problem.distances.nearest(centers[at], problem.rows, width, radius)
            has_more[at] = (far[:, -1] <= radius) & (width < len(problem))
            stranger = problem.people[found] != problem.people[centers[at], None]
            i, j = np.nonzero((far <= radius) & stranger & (groups.owner[found] < 0))
            kept = ~np.isin(heads, at)
            heads, tails = np.r_[heads[kept], at[i]], np.r_[tails[kept], found[i, j]]
            gaps = np.r_[gaps[kept], far[i, j]]
        used, served, short = _maximum_flow(problem, len(centers), heads, tails)
        asking = short & has_more
        widths[asking] *= 4
    used &= served[heads]
    groups.owner[tails[used]], groups.gap[tails[used]] = centers[heads[used]], gaps[used]
    groups.owner[centers[~served]], groups.gap[centers[~served]] = -1, np.inf
    groups.join_nearest(problem, np.flatnonzero(groups.owner < 0), radius)
    return groups


def _maximum_flow(
    problem: Problem, count: int, heads: Rows, tails: Rows
) -> tuple[Mask, Mask, Mask]:
    """Which edges carry flow, which centres are full, and which are on the source's side.

    The network is source, centre, seat, row, sink. A centre has one seat for each person.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import breadth_first_order, maximum_flow

    if not len(heads):
        return np.empty(0, bool), np.zeros(count, bool), np.ones(count, bool)
    seats, seat = np.unique(heads * len(problem) + problem.people[tails], return_inverse=True)
    rows, row = np.unique(tails, return_inverse=True)
    first_row = count + len(seats)
    source, sink = first_row + len(rows), first_row + len(rows) + 1
    layers = [
        (np.full(count, source), np.arange(count)),
        (seats // len(problem), np.arange(count, first_row)),
        (count + seat, first_row + row),
        (np.arange(first_row, source), np.full(len(rows), sink)),
    ]
    starts, ends = np.hstack(layers).astype(np.int32)
    capacity = np.ones(len(starts), np.int32)
    capacity[:count] = problem.k - 1
    network = csr_array((capacity, (starts, ends)), shape=(sink + 1, sink + 1))
    flow = maximum_flow(network, source, sink).flow
    used = np.asarray(flow[layers[2]]) > 0
    served = np.bincount(heads[used], minlength=count) == problem.k - 1
    reached = breadth_first_order((network - flow) > 0, source, return_predecessors=False)
    return used, served, np.isin(np.arange(count), reached)
