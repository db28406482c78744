"""The filters and the pruning by time change no answer."""

import numpy as np
import pytest
import waykin as wk
from samples import nearest_by_matrix

PLACES = {
    "plane": (1, (0, 0), False),
    "solid": (1, (0, 0, 0), False),
    "far from the origin": (1, (1e13, -1e13), False),
    "tiny": (1e-25, (0, 0), False),
    "huge": (1e25, (0, 0), False),
    "antimeridian": (1e-4, (180, 60), True),
    "continents": (0.4, (100, 0), True),
}


def dense_trips(place, count=36):
    """Noisy runs along a few routes, each at its own pace, with stays and turns back."""
    scale, origin, lonlat = PLACES[place]
    rng, trips = np.random.default_rng(0), []
    routes = rng.uniform(-100, 100, (3, 5, len(origin)))
    for trip in range(count):
        steps = rng.choice([0, 0, 1, 2, -1], rng.integers(15, 130))
        along = np.interp(np.cumsum(steps), (0, max(1, steps.sum())), (0, 4))
        corners = routes[trip % 3] + rng.normal(0, 8, routes[0].shape)
        points = np.column_stack([np.interp(along, range(5), axis) for axis in corners.T])
        trips.append((points + rng.normal(0, 0.3, points.shape)) * scale + origin)
    return wk.Trajectories.from_arrays(trips, lonlat=lonlat)


@pytest.mark.parametrize("measure", [wk.Frechet(), wk.DiscreteFrechet()])
@pytest.mark.parametrize("place", PLACES)
def test_decisions_at_and_just_below_true_distances(place, measure):
    trips = dense_trips(place)
    matrix, index = wk.cdist(trips, trips, measure), wk.Index(trips, measure)
    exact = np.unique(matrix)[1:300:40]
    for radius in (*exact, *np.nextafter(exact, 0)):
        pairs = index.within(None, radius, distances=False)
        assert np.array_equal(np.c_[pairs.i, pairs.j], np.argwhere(np.triu(matrix <= radius, 1)))
    pairs = index.within(trips[:9], exact[3], distances=False)
    assert np.array_equal(np.c_[pairs.i, pairs.j], np.argwhere(matrix[:9] <= exact[3]))


@pytest.mark.parametrize("place", PLACES)
def test_bounds_from_boxes(place, level):
    trips = dense_trips(place)
    near = wk.distance(trips[0], trips[3], wk.SSPD())
    for measure in (wk.DTW(), wk.DTW(band=9), wk.SSPD(), wk.LCSS(near), wk.EDR(near)):
        # So few queries always go through the index.
        expected = nearest_by_matrix(wk.cdist(trips[:8], trips, measure), 4)
        assert np.array_equal(wk.knn(trips, measure, 4, queries=trips[:8]), expected), measure


def departures(count, noise, lonlat):
    """One bent route, every 50 minutes for several days."""
    route = np.array([(0, 0), (3, 1), (5, 4), (2, 3), (1, 1)]) / 100
    points = route + np.random.default_rng(0).normal(0, noise, (count, 5, 2))
    seconds = np.arange(count)[:, None] * 3000 + np.arange(5) * 400
    return wk.Trajectories.from_arrays(points, seconds.astype("M8[s]"), lonlat=lonlat)


@pytest.mark.parametrize("ends", ["overlap", "wait", "strict"])
@pytest.mark.parametrize("kind", [wk.Frechet, wk.DiscreteFrechet, wk.DTW])
@pytest.mark.parametrize(("noise", "lonlat"), [(0, True), (0, False), (1e-3, True)])
def test_departures_on_one_route(noise, lonlat, kind, ends):
    trips, measure = departures(150, noise, lonlat), kind("55min", ends=ends)
    for timed in (trips, trips.retime("day")):
        matrix, index = wk.cdist(timed, timed, measure), wk.Index(timed, measure)
        for rows in (slice(0, 15), slice(80, 95)):
            assert np.array_equal(index.knn(timed[rows], 14), nearest_by_matrix(matrix[rows], 14))
        radius = np.sort(matrix[0])[1]
        pairs = index.within(None, radius, distances=False)
        assert np.array_equal(np.c_[pairs.i, pairs.j], np.argwhere(np.triu(matrix <= radius, 1)))


@pytest.mark.parametrize("place", PLACES)
def test_estimates_of_sums_that_single_precision_cannot_tell_apart(place, level):
    scale, _, lonlat = PLACES[place]
    rng, originals = np.random.default_rng(1), [trip.points for trip in dense_trips(place, 6)]
    copies = [points + rng.normal(0, 1e-7 * scale, points.shape) for points in originals * 14]
    trips = wk.Trajectories.from_arrays(copies, lonlat=lonlat)
    for measure in (wk.DTW(), wk.ERP(reference=tuple(originals[0][0]))):
        matrix, index = wk.cdist(trips[:6], trips, measure), wk.Index(trips, measure)
        for k in (3, 20):
            assert np.array_equal(index.knn(trips[:6], k), nearest_by_matrix(matrix, k)), measure
        for radius in np.sort(matrix[0])[[5, 20]]:
            pairs = index.within(trips[:6], radius, distances=False)
            assert np.array_equal(np.c_[pairs.i, pairs.j], np.argwhere(matrix <= radius)), measure


@pytest.mark.parametrize("outlier", [0, 1e12, 1e40])
def test_boxes_of_groups_of_groups(outlier, level):
    rng = np.random.default_rng(2)
    steps = [rng.normal(rng.normal(0, 1, 2), 1, (n, 2)) for n in rng.integers(1, 45, 700)]
    points = [rng.normal(0, 15, 2) + walk.cumsum(axis=0) for walk in steps]
    points[3] += outlier
    trips = wk.Trajectories.from_arrays(points)
    for measure in (wk.DTW(), wk.SSPD(), wk.LCSS(3), wk.EDR(3)):
        matrix, index = wk.cdist(trips[:15], trips, measure), wk.Index(trips, measure)
        assert np.array_equal(index.knn(trips[:15], 9), nearest_by_matrix(matrix, 9)), measure
        radius = np.sort(matrix[0])[20]
        pairs = index.within(trips[:15], radius)
        assert np.array_equal(np.c_[pairs.i, pairs.j], np.argwhere(matrix <= radius)), measure


@pytest.mark.parametrize("kind", [wk.LCSS, wk.EDR])
@pytest.mark.parametrize("tolerance", [0, 0.1, 0.3, 0.5, 1e300])
@pytest.mark.parametrize("origin", [(0, 0), (-0.0, 0.0, -0.0), (5e14, -9e14)])
def test_cells_of_fixes_on_their_edges(origin, tolerance, kind):
    # Most trips share nothing, and tie at a distance that may depend on their lengths.
    rng = np.random.default_rng(3)
    steps = [rng.integers(-1, 2, (n, len(origin))) for n in rng.integers(1, 12, 200)]
    points = [(rng.integers(-9, 9, len(origin)) + walk.cumsum(axis=0)) / -10 for walk in steps]
    trips, measure = wk.Trajectories.from_arrays([p + origin for p in points]), kind(tolerance)
    matrix, index = wk.cdist(trips[:15], trips, measure), wk.Index(trips, measure)
    for k in (2, 30, 200):
        assert np.array_equal(index.knn(trips[:15], k), nearest_by_matrix(matrix, k))
    for radius in np.sort(matrix[0])[[3, 90]]:
        pairs = index.within(trips[:15], radius)
        assert np.array_equal(np.c_[pairs.i, pairs.j], np.argwhere(matrix <= radius))
