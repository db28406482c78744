"""Every measure equals its plain reference, and is one float through every verb and level."""

from itertools import combinations

import numpy as np
import pytest
import waykin as wk
from samples import KINDS, collection, expected, measures, tolerance
from scipy.spatial.distance import squareform
from waykin import _core


def assert_equal_the_reference(trips, chosen):
    for measure in chosen:
        plain = [expected(a, b, measure) for a, b in combinations(trips, 2)]
        found = wk.pdist(trips, measure)
        assert found == pytest.approx(plain, **tolerance(trips, measure)), measure


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", KINDS)
def test_equals_the_reference(kind, seed):
    trips = collection(kind, seed)
    assert_equal_the_reference(trips, measures(trips))


@pytest.mark.parametrize("kind", ["walks", "copies"])
def test_longer_curves_equal_the_reference(kind):
    trips = collection(kind, 7, count=4, longest=70)[1:]
    assert_equal_the_reference(trips, measures(trips))


@pytest.mark.parametrize(("count", "longest"), [(21, 12), (11, 100), (4, 700)])
@pytest.mark.parametrize("kind", KINDS)
def test_every_verb_and_level_gives_the_same_float(kind, count, longest, level):
    trips = collection(kind, 11, count, longest)
    for measure in measures(trips):
        if longest > 100 and measure == wk.MetricEdit():
            continue
        _core.use_simd("baseline")
        matrix = squareform(wk.pdist(trips, measure, threads=1))
        _core.use_simd(level)
        assert not np.isnan(matrix).any()
        assert np.array_equal(squareform(wk.pdist(trips, measure, threads=3)), matrix), measure
        assert np.array_equal(wk.cdist(trips, trips, measure), matrix), measure
        assert np.array_equal(wk.cdist(trips, trips[1:3], measure), matrix[:, 1:3]), measure
        for i, j in [(0, 1), (2, 1), (1, 2), (3, 2), (2, 2)]:
            assert wk.distance(trips[i], trips[j], measure) == matrix[i, j], measure
            assert wk.match(trips[i], trips[j], measure).distance == matrix[i, j], measure


def test_blocks_of_a_large_matrix_land_in_their_cells():
    trips = collection("walks", 5, count=700, longest=6)
    for measure in (wk.DTW(), wk.DTW(2), wk.Jaccard(1)):
        rows = np.vstack([wk.cdist(trip, trips, measure) for trip in trips])
        assert np.array_equal(squareform(wk.pdist(trips, measure)), rows)
        assert np.array_equal(wk.cdist(trips[:300], trips, measure), rows[:300])


@pytest.mark.parametrize("lonlat", [False, True])
def test_nearest_points_on_curves_of_many_runs(lonlat, level):
    """One wanders, one circles over its own track, one stands still and one comes back."""
    rng = np.random.default_rng(5)
    walk, turns = rng.normal(size=(150, 2)).cumsum(axis=0), np.linspace(0, 30, 70)
    circle = 9 * np.c_[np.cos(turns), np.sin(turns)]
    points = walk, circle, rng.normal(5, 1e-3, (25, 2)), walk[:-80:-2] + 0.1
    trips = wk.Trajectories.from_arrays(points, lonlat=lonlat)
    assert_equal_the_reference(trips, [wk.SSPD(), wk.Hausdorff()])


@pytest.mark.parametrize(
    ("scale", "shift"), [(2.0**-30, 0), (2.0**40, 0), (2.0**300, 0), (1, 1e12)]
)
def test_scale_and_position_change_nothing(scale, shift):
    trips = collection("grid", 3)
    moved = wk.Trajectories.from_arrays(
        [t.points * scale + shift for t in trips], [t.times for t in trips]
    )
    for measure in measures(trips):
        if isinstance(measure, wk.Frechet | wk.DiscreteFrechet | wk.DTW | wk.MetricEdit | wk.SSPD):
            back = wk.pdist(moved, measure) / scale
            assert back == pytest.approx(wk.pdist(trips, measure), rel=1e-9, abs=1e-12), measure


@pytest.mark.parametrize("kind", [wk.DTW, wk.DiscreteFrechet, wk.Frechet])
def test_curves_longer_than_the_wavefronts_arrays(kind, level):
    """Alone, a pair goes along antidiagonals. In company it goes row by row, in a lane."""
    rng = np.random.default_rng(3)
    lengths = 9000, 2000
    points = [rng.normal(size=(n, 2)).cumsum(axis=0) for n in lengths]
    times = [np.sort(rng.uniform(0, 1000, n)) for n in lengths]
    trips = wk.Trajectories.from_arrays(points, times)[[0] + [1] * 8]
    for measure in (kind(), kind(0), kind(30)):
        in_lanes = wk.cdist(trips[0], trips[1:], measure)[0, 0]
        assert wk.distance(trips[1], trips[0], measure) == in_lanes
        assert wk.match(trips[0], trips[1], measure).distance == in_lanes
