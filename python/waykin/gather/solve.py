"""`k_gather`, and the order of its steps."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._checks import as_count, as_flag, as_threads
from waykin.collection.trajectories import Trajectories, Trajectory
from waykin.gather.cover import two_approximation
from waykin.gather.distances import Distances, Floats, Matrix, Searches
from waykin.gather.exact import MOST_ROWS, least_radius
from waykin.gather.greedy import greedy_groups, split_large_groups, subdivide
from waykin.gather.inputs import as_outliers, as_people, as_square
from waykin.gather.mean import lower_mean
from waykin.gather.neighbors import Neighborhoods, lower_bound, neighborhoods
from waykin.gather.problem import Groups, Problem
from waykin.gather.radius import lower_radius
from waykin.gather.result import Gathering
from waykin.measures import Measure
from waykin.verbs.inputs import Many, as_many

MATRIX_UP_TO = 2000
"""Trajectories. Larger sets are searched."""

MATRIX_UP_TO_GROUPS = 10
"""With so few groups, each row's neighbours are much of the set, and searching saves nothing."""


def k_gather(
    trips_or_matrix: Many,
    measure: Measure | None = None,
    *,
    k: int,
    outliers: int | float = 0,
    refine: bool = True,
    exact: bool = False,
    persons: Any = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Gathering:
    """Groups of at least `k`, each around one of its members, with a small largest distance.

    The same input always gives the same groups. Large collections need no matrix.

    Parameters
    ----------
    trips_or_matrix : Trajectories, list of arrays, or array
        Trajectories or, with no `measure`, their condensed or square matrix. A matrix must be
        symmetric to one part in a million, with a diagonal of 0 and no NaN, negative or masked
        cell. Infinity keeps a row from having the other as its centre.
    measure : Measure, optional
        How to compare the trajectories.
    k : int
        The fewest rows, or people, in a group. So fewer than ``2 * k`` rows are one group.
    outliers : int or float, default 0
        The most rows to leave out, as a count or a fraction (rounded down). A row is left out only
        if it is beyond the radius of every centre.
    refine : bool, default True
        Seek the least radius and then the least mean distance. False gives the algorithm of
        Aggarwal et al., whose radius is never smaller, and whose groups one far trip makes few and
        large. For a metric and no outliers, both are within twice the least radius.
    exact : bool, default False
        Find the least radius by integer programming, for up to 200 rows. The time is hard to
        foresee. A program that takes over half a second moves to a child process, so that Ctrl-C
        can stop it.
    persons : sequence, optional
        A label for each row, such as ``trips.persons``. Then `k` counts different labels. Without
        it `k` counts rows, even if the collection has persons.
    threads : int, optional
        The most threads to compute distances with. By default, one per core.
    progress : bool, optional
        Whether to show a bar. By default one appears after a second, in a terminal or notebook.

    Returns
    -------
    Gathering
        With ``labels``, ``centers``, ``radius`` and a ``lower_bound`` on that.

    Raises
    ------
    ValueError
        If there are fewer than `k` rows or people, or infinite distances leave no grouping.

    Notes
    -----
    The default takes four steps.

    1. Rows in dense places take their nearest ``k - 1``. Where that strands many, as in a
       timetable, groups are taken in a sweep from one side. The rest join the nearest centre.
    2. The groups around the row that is worst off are rearranged, in a wider region if need be,
       until the radius meets the bound, the search fails, or after 500 repairs (one for every 25
       rows if that is more). Any `outliers` still unused go to the rows that remain worst off.
    3. Unless the bound was met, the algorithm of Aggarwal et al. runs too, and the smaller radius
       is kept. It picks centres more than R apart, fills them by a maximum flow, and bisects on R:
       on a large set under a measure that is no metric, only to within 10%.
    4. Large groups, which ties cause, are split, so copies of one row can have different labels.
       Then a least-cost assignment alternates with moving, opening and closing centres, within
       that radius, so one far row does not make the other groups large. Up to 10,000 rows get up
       to four such passes.

    Steps 2 and 4 work on regions of at most 1,000 rows, and leave a larger group as it is.

    For up to 2,000 trajectories, or ``10 * k``, all distances are computed, in 12n² bytes. Larger
    sets are searched, with 64nk bytes for lists of neighbours. Up to 10,000, step 4 then uses only
    the distances between neighbours and inside groups, which leaves the mean about 1% higher.

    The lower bound holds for every measure. Let p(c) be the least distance within which c finds `k`
    people. Row x needs a radius of at least the minimum over c of max(d(x, c), p(c)), and the bound
    is the largest need that is left when the outliers are set aside. If people own thousands of
    near-identical trips each, a smaller bound that costs less may be reported.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 2, 50, 52, 54)])
    >>> groups = wk.k_gather(trips, wk.Frechet(), k=3)
    >>> groups.labels.tolist(), groups.centers.tolist(), groups.radius, groups.lower_bound
    ([0, 0, 0, 1, 1, 1], [1, 4], 2.0, 2.0)
    """
    k, threads = as_count(k, "k", 1), as_threads(threads)
    refine, exact = as_flag(refine, "refine"), as_flag(exact, "exact")
    progress = None if progress is None else as_flag(progress, "progress")
    distances: Distances
    ids: NDArray[Any]
    if measure is None:
        if isinstance(trips_or_matrix, Trajectories | Trajectory):
            raise TypeError("trajectories need a measure: k_gather(trips, wk.Frechet(), k=...)")
        distances = Matrix(as_square(trips_or_matrix, "the trajectories and a measure"))
        ids = np.arange(len(distances.square))
    else:
        trips = _as_collection(trips_or_matrix, measure)
        distances, ids = Searches(trips, measure, threads, progress), trips.ids
    people, outliers = as_people(persons, len(ids), k), as_outliers(outliers, len(ids), k)
    if exact and len(ids) > MOST_ROWS:
        raise ValueError(
            f"exact=True takes at most {MOST_ROWS} trajectories, not {len(ids):,}: leave it out, "
            "and compare the result's radius with its lower_bound"
        )
    rows = np.arange(len(ids))
    if k == 1:
        return Gathering(rows, rows.copy(), np.zeros(len(rows)), 0.0, 0.0, ids)
    if isinstance(distances, Searches) and len(ids) <= max(MATRIX_UP_TO, MATRIX_UP_TO_GROUPS * k):
        distances = distances.to_matrix()
    is_metric = isinstance(distances, Searches) and distances.measure.is_metric
    problem = Problem(distances, people, k, outliers, is_metric)
    # Sums only rank the choices. They overflow where a matrix has the largest float for infinity.
    with np.errstate(over="ignore", invalid="ignore"):
        groups, bound = _solve(problem, ids, refine, exact, progress, _time_remedy(measure))
    centers = groups.centers()
    labels = np.where(groups.owner < 0, -1, np.searchsorted(centers, groups.owner))
    radius = groups.radius(outliers)
    return Gathering(labels, centers, groups.gap, radius, min(bound, radius), ids)


def _as_collection(trips: Many, measure: Measure) -> Trajectories:
    if isinstance(trips, np.ndarray) and trips.dtype.kind == "f" and trips.ndim < 3:
        raise TypeError("a matrix of distances needs no measure: k_gather(matrix, k=...)")
    batch = as_many(trips, "trips_or_matrix", measure)
    return trips if isinstance(trips, Trajectories) else Trajectories(batch.fixes, batch.ids)


def _time_remedy(measure: Measure | None) -> str:
    """What else may help where infinite distances leave no grouping."""
    if measure is not None and "times" not in measure.needs:
        return ""
    return (
        ". Under a time window, trips made at different times are infinitely far apart: compare "
        'times of day with retime("day"), or make every distance finite with ends="wait"'
    )


def _solve(
    problem: Problem, ids: NDArray[Any], refine: bool, exact: bool, progress: bool | None, hint: str
) -> tuple[Groups, float]:
    """The groups, and a lower bound on the radius."""
    near = neighborhoods(problem, problem.rows)
    bound, needs = lower_bound(problem, near)
    if np.isinf(bound):
        stranded = np.flatnonzero(np.isinf(needs))
        raise ValueError(
            f"{len(stranded):,} trajectories, first {ids[stranded[:1]].tolist()[0]!r}, are at an "
            f"infinite distance from every possible group of k={problem.k:,}: leave them out "
            f"with outliers=, or lower k{hint}"
        )
    if refine or exact:
        groups = _small_radius(problem, near, bound, needs)
    else:
        groups = two_approximation(problem, near, bound)
    if exact:
        groups = least_radius(problem, groups, bound)
    if groups is None:
        outcome, remedy = ("exists", "") if exact else ("was found", "try exact=True, ")
        raise ValueError(
            f"no gathering with k={problem.k:,} that avoids the infinite distances {outcome}: "
            f"allow more outliers=, {remedy}or lower k{hint}"
        )
    if refine:
        least = groups.radius(problem.outliers)
        split_large_groups(problem, groups, least)
        lower_mean(problem, groups, near, least, progress)
    radius = groups.radius(problem.outliers)
    groups.join_nearest(problem, np.flatnonzero(groups.owner < 0), radius)
    return groups, radius if exact else bound


def _small_radius(
    problem: Problem, near: Neighborhoods, bound: float, needs: Floats
) -> Groups | None:
    """The better of our own search and the paper's algorithm, which the bound may make needless."""
    groups = greedy_groups(problem, near, bound)
    lower_radius(problem, groups, near, bound, needs)
    radius = groups.radius(problem.outliers)
    if radius > bound:
        rival = two_approximation(problem, near, bound)
        if rival and (rival_radius := rival.radius(problem.outliers)) < radius:
            # Its groups are few and large, and a repair can only move small ones.
            subdivide(problem, rival, rival_radius)
            lower_radius(problem, rival, near, bound, needs)
            return rival
    return groups if np.isfinite(radius) else None
