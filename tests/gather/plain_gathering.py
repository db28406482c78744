"""Slow, plain versions of what `k_gather` computes, and the check that every result must pass."""

from itertools import product

import numpy as np
import waykin as wk
from scipy.spatial.distance import pdist, squareform


def matrix_of(points):
    return squareform(pdist(np.reshape(points, (len(points), -1))))


def one_fix_trips(points):
    return wk.Trajectories.from_arrays(np.asarray(points, float)[:, None])


def check(groups, matrix, k, persons=None, outliers=0):
    persons = np.arange(len(matrix)) if persons is None else np.asarray(persons)
    inside = np.flatnonzero(groups.labels >= 0)
    assert len(matrix) - len(inside) <= outliers
    assert groups.labels[groups.centers].tolist() == list(range(len(groups.centers)))
    for label in range(len(groups.centers)):
        assert len(set(persons[groups.labels == label].tolist())) >= k
    to_center = matrix[inside, groups.centers[groups.labels[inside]]]
    np.testing.assert_allclose(groups.distances[inside], to_center, rtol=1e-12)
    assert groups.lower_bound <= groups.radius == groups.distances[inside].max() < np.inf
    assert np.isinf(groups.distances[groups.labels < 0]).all()
    assert (matrix[np.ix_(groups.centers, groups.labels < 0)] > groups.radius).all()


def lower_bound(matrix, k, persons=None, outliers=0):
    persons = np.arange(len(matrix)) if persons is None else np.asarray(persons)
    to_person = [matrix[:, persons == person].min(axis=1) for person in np.unique(persons)]
    reach = np.sort(to_person, axis=0)[k - 1]
    return np.sort(np.maximum(matrix, reach).min(axis=1))[-1 - outliers]


def optimum(matrix, k, persons, outliers):
    """The least radius over every way to split the rows into groups."""
    n = len(matrix)
    best = np.full(1 << n, np.inf)
    for bits in product((0, 1), repeat=n):
        rows = np.flatnonzero(bits)
        if len(set(persons[rows])) >= k:
            best[(1 << rows).sum()] = matrix[np.ix_(rows, rows)].max(axis=1).min()
    for rows in range(1 << n):
        part = rows
        while part := (part - 1) & rows:
            best[rows] = min(best[rows], max(best[part], best[rows ^ part]))
    return min(radius for rows, radius in enumerate(best) if n - rows.bit_count() <= outliers)


def paper_succeeds(matrix, k, radius):
    from scipy.optimize import linear_sum_assignment

    near, centers = matrix <= radius, []
    for row in range(len(matrix)):
        if not near[row, centers].any():
            centers.append(row)
    seats = np.repeat(near[centers], k, axis=0)
    filled = seats[linear_sum_assignment(seats, maximize=True)].sum()
    return near.sum(axis=1).min() >= k and filled == len(seats)
