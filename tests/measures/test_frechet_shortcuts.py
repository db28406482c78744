"""The Fréchet distance where the walk at equal times, or the discrete distance, settles it."""

from itertools import combinations

import numpy as np
import pytest
import waykin as wk
from samples import expected, tolerance
from waykin import _core


def drives(seed, spread):
    """Winding drives with stops, jumps in place and uneven sampling, begun at different times."""
    rng = np.random.default_rng(seed)
    points, times = [], []
    for fixes in rng.integers(12, 36, 6):
        headings = rng.uniform(0, 7) + rng.normal(0, 0.6, fixes).cumsum()
        steps = rng.choice([0, 1, 1, 2], (fixes, 1)) * np.c_[np.cos(headings), np.sin(headings)]
        points.append(rng.normal(0, spread, 2) + steps.cumsum(axis=0))
        times.append(rng.integers(0, 9) + rng.choice([0, 1, 1, 1, 2, 7], fixes).cumsum())
    return wk.Trajectories.from_arrays(points, times)


@pytest.mark.parametrize("spread", [1, 15])
@pytest.mark.parametrize(
    "measure",
    [wk.Frechet(), *map(wk.Frechet, (0, 1.5, 6)), wk.Frechet(2, speed="varying")],
    ids=repr,
)
def test_equals_the_reference(measure, spread):
    trips = drives(spread, spread)
    plain = [expected(a, b, measure) for a, b in combinations(trips, 2)]
    assert wk.pdist(trips, measure) == pytest.approx(plain, **tolerance(trips, measure))


def test_a_long_stretch_on_which_equal_times_are_too_far_apart():
    along = np.arange(2000.0)
    road = np.c_[along, 0 * along]
    trips = wk.Trajectories.from_arrays([road, road], [along, along + 50])
    found = [wk.pdist(trips, wk.Frechet(window))[0] for window in (0, 20, 49.5, 50, 900)]
    assert found == pytest.approx([50, 30, 0.5, 0, 0])


def wanderers(seed, spread, count=40):
    """Trips that double back, so that the order of their fixes often decides the distance."""
    rng = np.random.default_rng(seed)
    points = rng.normal(0, spread, (count, 1, 2)) + rng.normal(size=(count, 14, 2)).cumsum(axis=1)
    return wk.Trajectories.from_arrays(points, np.tile(np.arange(14), (count, 1)))


@pytest.mark.parametrize("window", [None, 2, 4.5])
def test_distances_that_no_single_fix_explains(window, level):
    trips, measure = wanderers(0, 20, count=14), wk.Frechet(window)
    plain = np.array([expected(a, b, measure) for a, b in combinations(trips, 2)])
    assert wk.pdist(trips, measure) == pytest.approx(plain, **tolerance(trips, measure))
    assert wk.pdist(trips, measure, precision="single") == pytest.approx(plain, rel=1e-5)
    ends = [max(np.hypot(*(a.points - b.points)[[0, -1]].T)) for a, b in combinations(trips, 2)]
    assert (plain > 1.001 * np.maximum(ends, wk.pdist(trips, wk.Hausdorff()))).mean() > 0.05


@pytest.mark.parametrize("window", [None, 2])
@pytest.mark.parametrize("spread", [3, 20])
def test_one_float_by_every_verb_where_a_grid_makes_ties(spread, window):
    trips = wanderers(1, spread)
    trips = wk.Trajectories.from_arrays(
        [trip.points.round() / 3 + 1000 for trip in trips], [trip.times for trip in trips]
    )
    measure = wk.Frechet(window)
    matrix = wk.cdist(trips, trips, measure)
    assert np.array_equal(matrix, matrix.T)
    assert [wk.match(trips[0], trip, measure).distance for trip in trips] == list(matrix[0])
    for radius in np.sort(matrix[0])[[5, 20]]:
        pairs = wk.within(trips, measure, radius, queries=trips[:8])
        assert np.array_equal(pairs.distance, matrix[:8][matrix[:8] <= radius])


@pytest.mark.parametrize("window", [None, 10])
def test_a_long_walk_goes_on_past_each_obstacle(window):
    # Turning back by some length on a straight road takes a leash of half that.
    along = np.arange(6000.0)
    faltering = along.copy()
    for fix, back in (1500, 3), (3000, 5), (4500, 7):
        faltering[fix] -= 1 + back
    trips = wk.Trajectories.from_arrays([np.c_[x, 0 * x] for x in (along, faltering)], [along] * 2)
    assert wk.pdist(trips, wk.Frechet(window)) == pytest.approx([3.5])


def abreast(apart, count=40):
    """Trips in step along one straight road, so that equal times give each fix's nearest point."""
    rng = np.random.default_rng(3)
    times = [np.r_[0, np.sort(rng.permutation(19)[:6]) + 1, 20] for _ in range(count)]
    points = [np.outer(at, (0.9, 0.8)) + rng.integers(2) * apart * np.r_[-0.8, 0.9] for at in times]
    for trip in points:
        trip[0], trip[-1] = (0, 0), (18, 16)
    return wk.Trajectories.from_arrays(points, times)


@pytest.mark.parametrize("apart", [0, 1e-9, 1])
def test_rounding_at_equal_times_decides_nothing(apart, level):
    trips, measure = abreast(apart), wk.Frechet(2)
    matrix = wk.cdist(trips, trips, measure)
    for radius in np.nextafter(matrix[0, 1:9], 0):
        pairs = wk.within(trips, measure, radius, queries=trips[:8], distances=False)
        assert np.array_equal(np.c_[pairs.i, pairs.j], np.argwhere(matrix[:8] <= radius))
    _core.use_simd("baseline")
    assert np.array_equal(wk.cdist(trips, trips, measure), matrix)
