"""The rule for the ends, and the day that wraps."""

import pickle
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import reference
import waykin as wk
from scipy.spatial.distance import squareform

KINDS = {
    wk.Frechet: reference.frechet,
    wk.DiscreteFrechet: reference.discrete_frechet,
    wk.DTW: reference.dtw,
}
ROAD = [(0, 0), (100, 0)]
HOUR = 3600


def on_the_road(*times):
    return wk.Trajectories.from_arrays([ROAD] * len(times), times)


@pytest.mark.parametrize("kind", KINDS)
def test_trips_that_never_overlap_are_infinitely_far_apart(kind):
    a, touching, later = on_the_road([0, 10], [40, 50], [40.000001, 50])
    assert wk.distance(a, touching, kind(30)) == wk.distance(a, touching, kind(30, ends="wait"))
    assert wk.distance(a, later, kind(30, ends="wait")) < np.inf
    assert wk.distance(a, later, kind(30)) == wk.distance(later, a, kind(30)) == np.inf
    found = wk.match(a, later, kind(30))
    assert (found.distance, found.path.shape) == (np.inf, (0, 2))


@pytest.mark.parametrize("kind", KINDS)
def test_one_route_on_both_sides_of_midnight(kind):
    trips = on_the_road([24 * HOUR - 120, 24 * HOUR - 60], [120, 180])
    assert wk.pdist(trips.retime("day"), kind("4min")) == 0
    assert wk.pdist(trips.retime("day", wrap=False), kind("4min")) == np.inf


@pytest.mark.parametrize("ends", ["overlap", "wait", "strict"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_wrapping_day_equals_the_reference_in_every_verb(kind, ends):
    """Whole hours make ties at half a day common, and some trips last for days."""
    rng = np.random.default_rng(2)
    lengths = rng.integers(1, 6, 20)
    hours = [
        rng.integers(24) + rng.integers(0, rng.choice([2, 3, 40]), n).cumsum() for n in lengths
    ]
    points = [rng.normal(size=(n, 2)) for n in lengths]
    trips = wk.Trajectories.from_arrays(points, [HOUR * times for times in hours]).retime("day")
    measure = kind(3 * HOUR, ends=ends)
    matrix = wk.cdist(trips, trips, measure)
    assert np.array_equal(matrix, squareform(wk.pdist(trips, measure)))
    for i, j in zip(*np.triu_indices(len(trips), 1), strict=True):
        a, b = trips[i], trips[j]
        s, t = a.times.tolist(), reference.on_nearest_day(a.times, b.times)
        plain = KINDS[kind](a.points.tolist(), b.points.tolist(), s, t, window=3 * HOUR, ends=ends)
        assert matrix[i, j] == pytest.approx(plain, rel=1e-8)
        assert matrix[i, j] == wk.distance(b, a, measure) == wk.match(a, b, measure).distance
    near = wk.within(trips, measure, 3)
    assert np.array_equal(np.c_[near.i, near.j], np.argwhere(np.triu(matrix <= 3, 1)))


def test_plain_seconds_wrap_with_the_other_side_and_two_kinds_of_day_are_refused():
    trips, measure = on_the_road([24 * HOUR - 120, 24 * HOUR - 60], [120, 180]), wk.DTW("4min")
    day = trips.retime("day")
    assert wk.distance(trips[0], day[1], measure) == wk.distance(day[1], trips[0], measure) == 0
    assert not wk.cdist(trips, day, measure).any()
    assert not wk.cdist(day, trips, measure).any()
    with pytest.raises(ValueError, match="same retime"):
        wk.cdist(day, trips.retime("day", wrap=False), measure)
    with pytest.raises(ValueError, match="wrap=False"):
        wk.Index(trips, measure).knn(k=1, queries=day)


def test_measures_pickled_by_0_2_0_keep_their_meaning():
    old = pickle.loads((Path(__file__).parent / "measures-0.2.0.pickle").read_bytes())
    assert old == [
        *(wk.Frechet("5min", ends="wait"), wk.DTW(30, ends="wait")),
        wk.DiscreteFrechet("1min", ends="strict"),
        *(replace(measure, ends="wait") for measure in (wk.Frechet(), wk.DTW(band=2))),
        *(wk.ERP((0, 0)), wk.EDR(1), wk.LCSS(1), wk.Hausdorff(), wk.SSPD(), wk.Edit()),
        *(wk.Jaccard(3), wk.MetricEdit(ground=("ab", [[0, 1], [1, 0]]))),
    ]
    assert wk.pdist(on_the_road([0, 10], [HOUR, HOUR + 10]), old[0]) == 100
