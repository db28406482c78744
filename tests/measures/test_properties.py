"""What must hold between the measures, on curves too long for the references."""

from itertools import pairwise

import numpy as np
import pytest
import waykin as wk
from samples import KINDS, collection, measures
from scipy.spatial.distance import squareform


def assert_at_most(smaller, larger):
    assert (smaller <= larger * (1 + 1e-9) + 1e-9).all()


@pytest.fixture(params=[(kind, size) for kind in KINDS for size in ((60, 25), (12, 400))], ids=str)
def trips(request):
    kind, (count, longest) = request.param
    return collection(kind, 23, count, longest)


def test_zero_against_itself(trips):
    trips = trips[trips.lengths <= 150]
    for measure in measures(trips):
        assert [wk.distance(trip, trip, measure) for trip in trips] == [0] * len(trips), measure


@pytest.mark.parametrize("kind", [wk.Frechet, wk.DiscreteFrechet, wk.DTW])
def test_a_wider_window_never_lengthens(trips, kind):
    matrices = [wk.pdist(trips, kind(window)) for window in (0, 1, 2.5, 20, 1e5, np.inf, None)]
    for narrow, wide in pairwise(matrices):
        assert_at_most(wide, narrow)
    assert_at_most(matrices[-3], matrices[-1])


@pytest.mark.parametrize("window", [0, 2, 15])
def test_order_of_the_frechet_distances(trips, window):
    varying = wk.pdist(trips, wk.Frechet(window, speed="varying"))
    assert_at_most(wk.pdist(trips, wk.Hausdorff()), wk.pdist(trips, wk.Frechet()))
    assert_at_most(wk.pdist(trips, wk.Frechet()), varying)
    assert_at_most(varying, wk.pdist(trips, wk.Frechet(window)))
    assert_at_most(varying, wk.pdist(trips, wk.DiscreteFrechet(window)))


@pytest.mark.parametrize("kind", ["walks", "grid", "copies", "solid"])
def test_points_along_the_way_change_nothing(kind):
    trips = collection(kind, 4, 20, 120)

    def with_thirds(values):
        steps = np.arange(3 * len(values) - 2) / 3
        return np.apply_along_axis(lambda v: np.interp(steps, np.arange(len(v)), v), 0, values)

    dense = wk.Trajectories.from_arrays(
        [with_thirds(trip.points) for trip in trips],
        [with_thirds(3 * trip.times) for trip in trips],
    )
    sparse = wk.Trajectories.from_arrays([t.points for t in trips], [3 * t.times for t in trips])
    for measure in (wk.Frechet(), wk.Frechet(6)):
        plain = wk.cdist(sparse, sparse, measure)
        assert wk.cdist(dense, sparse, measure) == pytest.approx(plain, rel=1e-9, abs=1e-9)


@pytest.mark.parametrize("kind", ["walks", "grid"])
def test_metrics_obey_the_triangle_inequality(kind):
    trips = collection(kind, 9, 40, 6)
    metrics = [measure for measure in measures(trips) if measure.is_metric]
    assert len(metrics) == 6
    for measure in metrics:
        d = squareform(wk.pdist(trips, measure))
        assert_at_most(d, (d[:, :, None] + d[None]).min(axis=1))


def test_metric_edit_is_not_a_metric():
    x, y, z = [(0, 0), (1, 2)], [(0, 0), (1, 1), (1, 2)], [(2, 0), (1, 2)]
    xy, xz, yz = wk.pdist([x, y, z], wk.MetricEdit())
    assert (xz, xy + yz) == pytest.approx((4, 3.185), abs=1e-3)
    assert not wk.MetricEdit().is_metric
