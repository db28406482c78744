"""The least radius of a small set, by integer programming."""

from functools import partial

import numpy as np

from waykin.gather.distances import Mask, Rows
from waykin.gather.flow import fill
from waykin.gather.interruptible import in_child_process
from waykin.gather.problem import Groups, Problem

MOST_ROWS = 200

_PATIENCE = 0.5
"""Seconds for which the solver, which is deaf to Ctrl-C, may run in this process."""

_OUT_OF_TIME, _INFEASIBLE = 1, 2


def least_radius(problem: Problem, known: Groups | None, bound: float) -> Groups | None:
    """Groups with the least radius, which may be the `known` ones. None if there are none."""
    matrix = problem.distances.among(problem.rows, np.inf)
    top = known.radius(problem.outliers) if known else np.inf
    radii = np.unique(matrix[(matrix >= bound) & (matrix < top)])
    # The known radius is usually the least, and one program just below it proves that.
    at = len(radii) - 1
    while len(radii):
        centers = _feasible_centers(problem, matrix <= radii[at])
        if centers is None:
            radii = radii[at + 1 :]
        else:
            known = fill(problem, centers, float(radii[at]))
            radii = radii[radii < known.radius(problem.outliers)][:at]
        at = len(radii) // 2
    return known


def _feasible_centers(problem: Problem, near: Mask) -> Rows | None:
    """Centres that can all be filled and that leave few enough rows out, if there are any.

    The variables say which rows are centres, which are left out, and which fill a seat at which
    centre. Only the first must be whole: given those, the seats are a flow.
    """
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import block_array, csr_array, eye_array

    n, people = len(problem), problem.people
    hosts, guests = np.nonzero(near & (people[:, None] != people))
    seats, seat = np.unique(hosts * n + people[guests], return_inverse=True)

    def sums(keys: Rows, count: int) -> "csr_array[np.float64]":
        return csr_array((np.ones(len(keys)), (keys, np.arange(len(keys)))), (count, len(keys)))

    each, hosts_of_seats = eye_array(n), sums(seats // n, n).T
    rules = [
        ([csr_array(near.astype(float)), each, None], n, 1, np.inf),  # Covered, or left out.
        ([None, csr_array(np.ones((1, n))), None], 1, 0, problem.outliers),
        ([each * (1 - problem.k), None, sums(hosts, n)], n, 0, 0),  # A centre fills k - 1 seats,
        ([-hosts_of_seats, None, sums(seat, len(seats))], len(seats), -1, 0),  # one a person.
        ([each, None, sums(guests, n)], n, 0, 1),  # A row is a centre or takes a seat, not both.
    ]
    blocks, heights, lows, highs = zip(*rules, strict=True)
    is_center = np.arange(2 * n + len(hosts)) < n
    solve = partial(
        milp,
        np.zeros(len(is_center)),
        integrality=is_center.astype(np.int64),
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(
            block_array(blocks, format="csr"), np.repeat(lows, heights), np.repeat(highs, heights)
        ),
    )
    result = solve(options={"time_limit": _PATIENCE})
    if result.status == _OUT_OF_TIME:
        result = in_child_process(solve)
    if result.status == _INFEASIBLE:
        return None
    if result.x is None:
        raise RuntimeError(f"SciPy's integer solver failed ({result.message}): pass exact=False")
    return np.flatnonzero(result.x[:n] > 0.5)
