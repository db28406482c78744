"""Right numbers, and one float from every verb, on curves that are made to be hard."""

from itertools import combinations

import numpy as np
import pytest
import waykin as wk
from awkward import GLOBAL, PLANAR, awkward
from samples import expected, measures, nearest_by_matrix, tolerance
from scipy.spatial.distance import squareform

seeds = pytest.mark.parametrize("seed", range(2))
# Fréchet is slow on these, where two curves pass each other's antipodes.
WORLDWIDE = "globe", "equator"


def rebuilt(trips, change):
    points, times = zip(*(change(trip.points, trip.times) for trip in trips), strict=True)
    return wk.Trajectories.from_arrays(points, times, lonlat=trips.lonlat)


@seeds
@pytest.mark.parametrize("shape", PLANAR + GLOBAL)
def test_equals_the_reference(shape, seed):
    trips = awkward(shape, seed, count=3)
    for measure in [*measures(trips), wk.Frechet(1e-6), wk.Frechet(0.5), wk.Frechet(1e9)]:
        if isinstance(measure, wk.Frechet) and shape in (*WORLDWIDE, "pole"):
            continue
        plain = [expected(a, b, measure) for a, b in combinations(trips, 2)]
        close = pytest.approx(plain, **tolerance(trips, measure))
        assert wk.pdist(trips, measure) == close, measure


@seeds
@pytest.mark.parametrize("shape", PLANAR + GLOBAL)
def test_a_cutoff_changes_nothing(shape, seed):
    scale = 1 if shape in GLOBAL else [1e-9, 1e12, 1e90, 1][seed % 4]
    count, longest = (6, 6) if shape in WORLDWIDE else [(30, 8), (6, 250)][seed % 2]
    trips = awkward(shape, seed, count, longest, scale)
    for measure in measures(trips):
        if isinstance(measure, wk.Frechet) and shape == "equator":
            continue
        if measure == wk.MetricEdit() and longest > 100:
            continue
        matrix = wk.cdist(trips, trips, measure)
        assert np.array_equal(matrix, squareform(wk.pdist(trips, measure))), measure
        index = wk.Index(trips, measure)
        assert np.array_equal(index.knn(trips, 3), nearest_by_matrix(matrix, 3)), measure
        radius = np.sort(matrix, axis=None)[2 * count]
        pairs = index.within(trips, radius)
        assert np.array_equal((pairs.i, pairs.j), np.nonzero(matrix <= radius)), measure
        assert np.array_equal(pairs.distance, matrix[matrix <= radius]), measure


@seeds
@pytest.mark.parametrize("shape", PLANAR)
def test_frechet_on_long_curves_is_the_same_by_other_roads(shape, seed):
    """Too long for the reference. Each restatement takes other branches of the search."""
    trips = awkward(shape, seed, count=4, longest=[500, 1000][seed])
    backwards = rebuilt(trips, lambda points, times: (points[::-1], -times[::-1]))

    def with_midpoints(*columns):
        doubled = (np.repeat(column, 2, axis=0) for column in columns)
        return [(column[1:] + column[:-1]) / 2 for column in doubled]

    for measure in (wk.Frechet(), wk.Frechet(0), wk.Frechet(7.3)):
        same = pytest.approx(wk.pdist(trips, measure), rel=1e-9, abs=1e-12)
        assert wk.pdist(backwards, measure) == same, measure
        assert wk.pdist(rebuilt(trips, with_midpoints), measure) == same, measure
        if measure.window is None:
            assert wk.pdist(trips, wk.Frechet(1e9)) == same
            assert wk.pdist(trips, wk.Frechet(1e9, speed="varying")) == same


@seeds
@pytest.mark.parametrize("shape", PLANAR)
def test_a_long_match_attains_the_distance(shape, seed):
    a, b = awkward(shape, seed, count=2, longest=500)
    for measure in (wk.Frechet(), wk.Frechet(2), wk.Frechet(2, speed="varying")):
        found = wk.match(a, b, measure)
        here, there = (
            np.interp(steps, np.arange(len(trip)), trip.points @ [1, 1j])
            for trip, steps in zip((a, b), found.path.T, strict=True)
        )
        assert found.distance == wk.distance(b, a, measure)
        assert (np.diff(found.path, axis=0) >= 0).all()
        assert abs(here - there).max() == pytest.approx(found.distance, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("setbacks", [1, 5, 20])
@pytest.mark.parametrize("other_fixes", [2, 700, 3000])
def test_a_long_walk_that_is_held_up_again_and_again(setbacks, other_fixes):
    """One turns back along the road, further each time. The other waits half-way."""
    along = np.arange(3000.0)
    along[np.linspace(100, 2900, setbacks).astype(int)] -= 2 + np.arange(setbacks)
    roads = [along, np.linspace(0, 2999, other_fixes)]
    times = [np.arange(3000), roads[1]]
    a, b = trips = wk.Trajectories.from_arrays([np.outer(x, [0.6, 0.8]) for x in roads], times)
    for measure in (wk.Frechet(), wk.Frechet(40), wk.Frechet(40, speed="varying")):
        found = wk.distance(a, b, measure)
        assert found == pytest.approx(setbacks / 2, rel=1e-9)
        assert wk.match(b, a, measure).distance == found
        assert wk.within(trips, measure, found).distance.tolist() == [found]
        assert len(wk.within(trips, measure, found * 0.999)) == 0
