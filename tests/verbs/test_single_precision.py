"""``precision="single"`` keeps to its stated error."""

import numpy as np
import pytest
import waykin as wk
from samples import KINDS, collection, measures
from scipy.spatial.distance import squareform
from waykin.geometry import embed

SUMS = wk.DTW, wk.ERP, wk.MetricEdit


def check(trips, measure):
    """Returns the share of the pairs that did go through single precision."""
    exact = wk.cdist(trips, trips, measure)
    extents = np.array([np.linalg.norm(np.ptp(embed(t.points, t.lonlat), axis=0)) for t in trips])
    fixes = np.array([len(trip) for trip in trips])
    allowed = 1e-6 * np.add.outer(extents, extents)
    if isinstance(measure, SUMS):
        allowed *= np.add.outer(fixes, fixes)
    if isinstance(measure, wk.EDR | wk.LCSS):
        allowed *= 0
    finite = np.isfinite(exact)
    square = wk.cdist(trips, trips, measure, precision="single")
    for found in square, squareform(wk.pdist(trips, measure, precision="single")):
        assert np.array_equal(np.isfinite(found), finite), measure
        errors = abs(found[finite] - exact[finite])
        assert (errors <= 1e-5 * exact[finite] + allowed[finite]).all(), measure
    return (square[finite] != exact[finite]).mean()


def in_single(trips, tolerance, window):
    return [
        *(kind(w) for kind in (wk.DTW, wk.DiscreteFrechet) for w in (None, window)),
        *(wk.DTW(band=2), wk.ERP((0, 0)), wk.ERP(trips[0].points[0])),
        *(wk.EDR(tolerance), wk.LCSS(tolerance), wk.MetricEdit("insert_first")),
        *(wk.Frechet(), wk.Hausdorff(), wk.SSPD(), wk.MetricEdit("any")),
    ]


def walks(rng, count=20, longest=30):
    lengths = rng.integers(longest // 2, longest, count)
    points = [rng.normal(0, 3, 2) + rng.normal(size=(n, 2)).cumsum(axis=0) for n in lengths]
    return points, [rng.integers(0, 4, n).cumsum() for n in lengths]


@pytest.mark.parametrize("kind", KINDS)
def test_every_measure_on_ties_and_corner_cases(kind, level):
    trips = collection(kind, 4, count=37)
    for measure in measures(trips):
        check(trips, measure)


@pytest.mark.parametrize("degrees", [1e-7, 1e-3, 1])
@pytest.mark.parametrize("place", [(0, 0), (180, -17), (-74, 41), (30, 89.99), (151, -65)])
def test_all_over_the_globe(place, degrees, level):
    points, times = walks(np.random.default_rng(0))
    points = [np.clip(place + degrees * walk, (-180, -90), (360, 90)) for walk in points]
    trips = wk.Trajectories.from_arrays(points, times, lonlat=True)
    for measure in in_single(trips, 1e5 * degrees, 9):
        # Steps of a degree sag too much for chords to stand for them.
        sags = degrees == 1 and isinstance(measure, wk.Hausdorff | wk.SSPD)
        mostly_exact = isinstance(measure, wk.EDR | wk.LCSS | wk.Frechet)
        assert check(trips, measure) > 0.2 or sags or mostly_exact, measure


def test_small_trips_on_every_continent_and_at_each_others_antipodes(level):
    rng = np.random.default_rng(1)
    points, times = walks(rng, count=32)
    places = rng.uniform((-170, -80), (0, 80), (8, 2))
    places = np.tile(np.r_[places, places * (1, -1) + (180, 0)], (2, 1))
    points = [place + 1e-5 * walk for place, walk in zip(places, points, strict=True)]
    trips = wk.Trajectories.from_arrays(points, times, lonlat=True)
    for measure in in_single(trips, 2, 9):
        check(trips, measure)


@pytest.mark.parametrize(
    ("scale", "shift"), [(1e-40, 0), (1e-9, 0), (1e13, 0), (1e60, 0), (1, 1e12)]
)
def test_any_scale_on_the_plane(scale, shift):
    points, times = walks(np.random.default_rng(2))
    trips = wk.Trajectories.from_arrays([walk * scale + shift for walk in points], times)
    for measure in [*in_single(trips, scale, 9), wk.ERP((1e90, 0))]:
        check(trips, measure)


@pytest.mark.parametrize("fixes", [200, 1000, 2900])
def test_sums_of_equal_terms_whose_rounding_adds_up(fixes):
    places = np.random.default_rng(3).uniform(0, 1000, (3 if fixes > 2000 else 9, 1, 2))
    check(wk.Trajectories.from_arrays(places.repeat(fixes, axis=1)), wk.DTW())


@pytest.mark.parametrize("lonlat", [False, True])
def test_longer_curves(lonlat, level):
    points, times = walks(np.random.default_rng(6), count=12, longest=500)
    trips = wk.Trajectories.from_arrays([1e-3 * walk for walk in points], times, lonlat=lonlat)
    for measure in wk.DTW(), wk.DTW(100), wk.DTW(band=9), wk.Hausdorff(), wk.SSPD():
        assert check(trips, measure) > 0.5, measure


@pytest.mark.parametrize("lonlat", [False, True])
def test_pairs_too_long_to_share_a_vector(lonlat, level):
    rng = np.random.default_rng(8)
    points = [1e-3 * rng.normal(size=(n, 2)).cumsum(axis=0) for n in (2100, 2900, 30)]
    points.append(points[0] + rng.normal(0, 1e-7, points[0].shape))
    trips = wk.Trajectories.from_arrays(points, lonlat=lonlat)
    assert check(trips, wk.DTW()) > 0.3
    check(trips, wk.DiscreteFrechet())


@pytest.mark.parametrize("degrees", [0.003, 0.03, 0.1, 3])
def test_fixes_on_each_others_great_circles(degrees, level):
    along = np.sort(np.random.default_rng(7).uniform(0, 10 * degrees, (16, 10)))
    along[:, [0, -1]] = 0, 10 * degrees
    trips = wk.Trajectories.from_arrays(np.stack([0 * along + 7, along], axis=2), lonlat=True)
    for measure in wk.Frechet(), wk.Hausdorff(), wk.SSPD():
        check(trips, measure)


@pytest.mark.parametrize("step", [1, 1000, 10**6, 86_400 * 10**6])
@pytest.mark.parametrize("slack", [0, -1])
def test_windows_are_decided_to_the_microsecond(step, slack, level):
    points, times = walks(np.random.default_rng(4))
    start = np.datetime64("2024-05-01T00:00:00", "us")
    trips = wk.Trajectories.from_arrays(points, [start + step * ticks for ticks in times])
    check(trips, wk.DTW(np.timedelta64(3 * step + slack, "us"), ends="wait"))


def test_a_store_records_its_precision(tmp_path):
    trips = wk.Trajectories.from_arrays(*walks(np.random.default_rng(5)))
    matrix = wk.pdist_to_zarr(trips, wk.DTW(), tmp_path, precision="single", block_size=10)
    exact = wk.pdist(trips, wk.DTW())
    assert matrix.condensed() == pytest.approx(exact, rel=1e-5)
    assert (matrix.condensed() != exact).mean() > 0.5
    assert "single precision" in repr(wk.open_matrix(tmp_path))
    with pytest.raises(ValueError, match="another precision, 'single'"):
        wk.pdist_to_zarr(trips, wk.DTW(), tmp_path)


def test_other_precisions_are_refused():
    with pytest.raises(ValueError, match="'double' or 'single'"):
        wk.pdist([[(0, 0)]], wk.DTW(), precision="half")
