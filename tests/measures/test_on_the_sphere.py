from itertools import combinations

import numpy as np
import pytest
import reference
import waykin as wk
from samples import expected, tolerance

DEGREE = reference.EARTH_RADIUS * np.pi / 180
ON_SEGMENTS = [wk.Frechet(), wk.Hausdorff(), wk.SSPD()]
ON_FIXES = [wk.DTW(), wk.DiscreteFrechet(), wk.MetricEdit(), wk.ERP((180, 0)), wk.EDR(9e5)]


def on_sphere(points, times=None):
    return wk.Trajectories.from_arrays(points, times, lonlat=True)


def test_point_distances_at_every_range(level):
    rng = np.random.default_rng(0)
    starts = rng.uniform([-180, -80], [180, 80], (400, 2))
    ends = starts + rng.normal(size=(400, 2)) * 10 ** rng.uniform(-8, 2.3, (400, 1))
    ends = np.c_[ends[:, 0] % 360, ends[:, 1].clip(-90, 90)]
    found = wk.cdist(on_sphere(starts[:, None]), on_sphere(ends[:, None]), wk.DTW()).diagonal()
    plain = [reference.haversine(*pair) for pair in zip(starts, ends, strict=True)]
    assert found == pytest.approx(plain, rel=1e-9, abs=1e-6)


def test_two_spellings_of_a_place_are_0_apart():
    a, b = on_sphere([[(180, 10), (270, 20), (5, 90)], [(-180, 10), (-90, 20), (100, 90)]])
    assert [wk.distance(a, b, measure) for measure in ON_SEGMENTS + ON_FIXES] == [0] * 8


@pytest.mark.parametrize("offset", [0, 1e-4, 1e-2, 5])
def test_a_segment_that_spans_an_ocean(offset):
    crossing, dense = on_sphere([[(120, 0), (250, 0)], [(120, 0), (171.3, offset), (250, 0)]])
    expected_metres = pytest.approx(offset * DEGREE, rel=1e-4, abs=1)
    exactly = pytest.approx(offset * DEGREE, rel=1e-9, abs=1e-6)
    assert wk.distance(crossing, dense, wk.Hausdorff()) == exactly
    assert 6 * wk.distance(crossing, dense, wk.SSPD()) == exactly
    if offset < 1:
        assert wk.distance(crossing, dense, wk.Frechet()) == expected_metres


@pytest.mark.parametrize("step", [1e-3, 1, 20])
def test_a_quarter_turn_from_an_arc(step, level):
    """From a pole, every point of the equator is as near as any other."""
    for start in range(-170, 0, 17):
        equator = np.c_[start + step * np.arange(17), np.zeros(17)]
        for measure in (wk.Hausdorff(), wk.SSPD()):
            found = wk.distance([(0, 90)], equator, measure, lonlat=True)
            assert found == pytest.approx(90 * DEGREE, rel=1e-10)


def test_constant_speed_is_along_the_great_circle():
    points, times = [[(0, 0), (160, 0)], [(0, 0), (20, 0), (160, 0)]], [[0, 160], [0, 25, 160]]
    a, b = on_sphere(points, times)
    assert wk.distance(a, b, wk.Frechet(0)) == pytest.approx(5 * DEGREE, rel=1e-4)
    assert wk.distance(a, b, wk.Frechet(2)) == pytest.approx(3 * DEGREE, rel=1e-4)
    assert wk.distance(a, b, wk.Frechet(0, speed="varying")) < 1


def test_passing_over_the_antipode():
    home, passer, opposite = on_sphere([[(0, 0)], [(179.3, 0), (180.4, 0)], [(0, 0), (180, 0)]])
    assert wk.distance(home, passer, wk.Frechet()) == pytest.approx(180 * DEGREE, rel=1e-4)
    assert wk.distance(home, opposite, wk.Frechet()) == pytest.approx(180 * DEGREE, rel=1e-4)
    assert wk.distance(opposite, opposite, wk.Frechet()) == 0


@pytest.mark.parametrize("apart", [20, 100, 170])
@pytest.mark.parametrize("half", [0.4, 4])
def test_arcs_that_are_farthest_apart_in_the_middle(apart, half):
    """No walk over the fixes alone would see that."""
    a, b = on_sphere([[(lon, -half), (lon, half)] for lon in (0, apart)])
    plain = expected(a, b, wk.Frechet())
    assert wk.distance(a, b, wk.Frechet()) == pytest.approx(plain, rel=1e-4)
    middle = wk.distance([(0, 0)], b.points, wk.Frechet(), lonlat=True)
    ends = reference.haversine((0, 0), (apart, half))
    assert middle == pytest.approx(max(ends, apart * DEGREE), rel=1e-4)


def test_distance_never_steps_down_where_its_formulas_meet(level):
    for degrees in 200e3 * 1.000041067 / DEGREE, 90:
        ends = on_sphere(np.c_[degrees * (1 + np.linspace(-1e-8, 1e-8, 2001)), [0] * 2001][:, None])
        assert (np.diff(wk.cdist(on_sphere([[(0, 0)]]), ends, wk.DTW())) > 0).all()


def test_storms_across_the_antimeridian(shared):
    storms = wk.read(shared / "data" / "ibtracs_storms.parquet").retime("start")
    storms = storms[storms.lengths <= 16]
    crosses = [
        (s.points[:, 0] % 360 < 180).any() and (s.points[:, 0] % 360 > 180).any() for s in storms
    ]
    storms = storms[[*np.flatnonzero(crosses)[:3], 0]]
    assert len(storms) == 4
    for measure in [*ON_SEGMENTS, *ON_FIXES, wk.Frechet(43_200), wk.DTW(43_200)]:
        plain = [expected(a, b, measure) for a, b in combinations(storms, 2)]
        assert wk.pdist(storms, measure) == pytest.approx(plain, **tolerance(storms, measure)), (
            measure
        )


def test_a_path_of_500_laps_is_the_limit_of_frechet_alone():
    hops = np.tile([(0.0, 0), (170, 0)], (1000, 1))
    assert wk.distance(hops[:50], hops[:50], wk.Frechet(), lonlat=True) == 0
    with pytest.raises(ValueError, match="20 million km"):
        wk.pdist(on_sphere([hops, hops]), wk.Frechet())
    assert wk.pdist(on_sphere([hops, hops]), wk.SSPD()) == 0


@pytest.mark.parametrize("order", ["any", "insert_first"])
def test_searches_allow_for_the_rounding_of_long_arcs(order):
    """Stops on the way add nothing to a path's length, but for rounding."""
    rng, measure = np.random.default_rng(0), wk.MetricEdit(order)
    trips = on_sphere([[(0, 0), (stop, 0), (150, 0)] for stop in rng.uniform(0, 150, 15)])
    matrix = wk.cdist(trips, trips, measure)
    for radius in np.unique(matrix)[::5]:
        assert len(wk.within(trips, measure, radius, queries=trips)) == (matrix <= radius).sum()
