import secrets
import warnings

import numpy as np
import pandas as pd
import pytest
import waykin as wk
from numpy.testing import assert_array_equal
from plain_privacy import PLACES, inside, located
from scipy import stats
from waykin import _core
from waykin.geometry import distance, to_local

SPOTS = [(8, 50), (180, 0), (-179.9999, 60), (359, -30), (0, 90), (77, -89.9999)]


def centers_under_many_keys(position, radius, lonlat):
    keys = np.random.default_rng(0).bytes(16 * 2000)
    point = np.array([position], float)
    return np.vstack(
        [
            _core.first_discs(point, radius, lonlat, keys[at : at + 16])
            for at in range(0, 32_000, 16)
        ]
    )


def assert_uniform(areas, offsets):
    assert areas.max() <= 1
    assert stats.kstest(areas, "uniform").pvalue > 1e-4
    assert stats.kstest(np.arctan2(*offsets.T), "uniform", (-np.pi, 2 * np.pi)).pvalue > 1e-4


def crowd(seed, place, rows=300):
    rng = np.random.default_rng(seed)
    positions = located(rng.normal(0, 1500, (rows, 2)), place)
    return positions, {"persons": rng.integers(40, size=rows), "times": rng.uniform(0, 2700, rows)}


def quietly(positions, **options):
    with warnings.catch_warnings(action="ignore"):
        return wk.cloak(positions, **options)


@pytest.mark.parametrize("position", [(0, 0), (50, 50), (-1e9, 33.3)])
def test_the_position_is_uniform_in_its_disc(position):
    offsets = centers_under_many_keys(position, 50, False) - position
    assert_uniform((offsets**2).sum(axis=1) / 50**2, offsets)


@pytest.mark.parametrize("spot", SPOTS)
@pytest.mark.parametrize("radius", [500, 9e6, 2e7])
def test_discs_are_round_and_uniform_anywhere_on_the_globe(spot, radius):
    centers, spot = centers_under_many_keys(spot, radius, True), np.array(spot, float)
    areas = (
        np.sin(distance(centers, spot, True) / 12_742_017.6) / np.sin(radius / 12_742_017.6)
    ) ** 2
    assert_uniform(areas, to_local(spot, centers, True))
    assert (np.abs(centers) <= (180, 90)).all()


@pytest.mark.parametrize("place", PLACES)
def test_each_position_gets_the_first_disc_of_one_sequence(place):
    positions, lonlat = crowd(0, place, 2000)[0], place != "plane"
    centers, radii = wk.cloak(positions, radius=700, lonlat=lonlat, seed=0)
    discs, chosen = np.unique(centers, axis=0, return_inverse=True)
    covers = distance(positions[:, None], discs[None], lonlat) <= 700
    assert covers[np.arange(2000), chosen.ravel()].all()
    assert (radii == 700).all()
    # A chosen disc is before the others that cover the position, and that must give an order.
    before = np.zeros((len(discs), len(discs)), bool)
    np.logical_or.at(before, chosen.ravel(), covers)
    np.fill_diagonal(before, False)
    while len(before):
        later = before.any(axis=0)
        assert not later.all()
        before = before[later][:, later]


def test_only_a_key_keeps_the_discs_from_call_to_call(monkeypatch):
    positions = crowd(0, "plane", 9)[0]

    def centers(rows=slice(None), **options):
        return wk.cloak(positions[rows], radius=100, **options)[0]

    assert (centers() != centers()).all()
    assert (centers(key="a") != centers(key="b")).all()
    assert_array_equal(centers(key="a")[::-2], centers(slice(None, None, -2), key=b"a"))
    assert_array_equal(centers(seed=0), centers(seed=0, persons=range(9)))
    monkeypatch.setattr(secrets, "token_bytes", lambda: b"from the system")
    assert_array_equal(centers(), centers(key="from the system"))


def test_a_key_gives_the_same_discs_in_every_version():
    """Users keep a key for years, and new discs for a home could be intersected with the old."""
    planar = wk.cloak([(0, 0)], radius=500, key="kept")[0]
    on_globe = wk.cloak([(8, 50)], radius=500, key="kept", lonlat=True)[0]
    assert np.r_[planar[0], on_globe[0]] == pytest.approx(
        [198.2201211, 118.5406436, 7.9982499, 49.9990536], abs=1e-6
    )


@pytest.mark.parametrize("seed", range(3))
def test_boxes_take_people_from_small_to_large_in_each_slot(seed):
    positions, who = crowd(seed, "plane")
    expected = np.full((300, 4), np.nan)
    for side in 100 * 2 ** np.arange(12):
        corners = positions // side * side
        rows = pd.DataFrame({"x": corners[:, 0], "y": corners[:, 1], **who})
        waiting = rows[np.isnan(expected[:, 0])]
        sizes = waiting.groupby(["x", "y", waiting.times // 900]).persons.transform("nunique")
        taken = waiting.index[sizes >= 4]
        expected[taken] = np.hstack([corners, corners + side])[taken]
    with pytest.warns(UserWarning, match=f"^{np.isnan(expected[:, 0]).sum()} of 300 rows"):
        assert_array_equal(wk.cloak(positions, k=4, cell=100, shape="box", **who), expected)


@pytest.mark.parametrize("place", PLACES)
def test_boxes_nest_and_hold_k_people_at_once_and_discs_hold_the_boxes(place):
    (positions, who), lonlat = crowd(1, place), place != "plane"
    options = {"k": 4, "cell": 250, "lonlat": lonlat, **who}
    boxes, (centers, radii) = (
        quietly(positions, shape="box", **options),
        quietly(positions, **options),
    )
    assert_array_equal(np.isnan(radii), np.isnan(boxes[:, 0]))
    assert np.isnan(radii).mean() < 0.1
    distinct = np.unique(boxes[~np.isnan(radii)], axis=0)
    for box in distinct:
        rows = (boxes == box).all(axis=1)
        assert inside(positions[rows], box, lonlat).all()
        assert (
            pd.Series(who["persons"][rows]).groupby(who["times"][rows] // 900).nunique().min() >= 4
        )
        lattice = np.stack(np.meshgrid(*np.linspace(box[:2], box[2:], 9).T), axis=-1)
        reach = distance(lattice, centers[rows][0], lonlat).max()
        assert reach <= radii[rows][0] <= 1.05 * reach
        common = np.hstack([np.maximum(distinct, box)[:, :2], np.minimum(distinct, box)[:, 2:]])
        apart = (common[:, :2] >= common[:, 2:]).any(axis=1)
        assert (apart | (common == box).all(axis=1) | (common == distinct).all(axis=1)).all()


def test_k_counts_people_and_not_rows_or_spellings():
    positions, persons = [(10, 10)] * 4 + [(700, 10)], ["ann", "Ann", "ann ", "bo", "cy"]
    boxes = wk.cloak(positions, k=3, persons=persons, times=[0] * 5, cell=100, shape="box")
    assert boxes.tolist() == [[0, 0, 800, 800]] * 5


@pytest.mark.parametrize(
    "form", [list, pd.to_datetime, lambda text: pd.Series(pd.to_datetime(text))]
)
def test_times_may_be_instants(form):
    times = form(["2024-05-01T08:01+02:00", "2024-05-01T08:14+02:00", "2024-05-01T08:16+02:00"])
    radii = quietly([(8, 50)] * 3, k=2, rows_are_persons=True, times=times, lonlat=True)[1]
    assert np.isnan(radii).tolist() == [False, False, True]


@pytest.mark.parametrize("positions", [[(179.9, 0), (-179.9, 0)], [(0, 90), (0, -90)]])
def test_the_largest_box_is_the_globe(positions):
    options = {"k": 2, "rows_are_persons": True, "lonlat": True}
    assert wk.cloak(positions, shape="box", **options)[0, ::2].tolist() == [-180, 180]
    centers, radii = wk.cloak(positions, **options)
    assert (distance(centers, np.array(positions, float), True) <= radii).all()


def test_a_frame_of_latitudes_and_longitudes_is_on_the_globe():
    frame = pd.DataFrame({"lat": [50.0], "lon": [8.0]})
    expected = wk.cloak([(8, 50)], radius=500, lonlat=True, seed=0)[0]
    assert_array_equal(wk.cloak(frame, radius=500, seed=0)[0], expected)


def test_times_may_be_milliseconds():
    times = 1_800_000_000_000 + np.array([0, 899_999, 900_000])
    options = {"k": 2, "rows_are_persons": True, "cell": 100, "times": times}
    with pytest.raises(ValueError, match='time_unit="ms"'):
        wk.cloak([(8, 50)] * 3, **options)
    radii = quietly([(8, 50)] * 3, **options, time_unit="ms")[1]
    assert np.isnan(radii).tolist() == [False, False, True]


def test_no_positions_give_no_discs():
    centers, radii = wk.cloak(np.empty((0, 2)), radius=5, persons=[])
    assert (centers.shape, radii.shape) == ((0, 2), (0,))


TWO, PEOPLE = [(0, 0), (1, 1)], {"k": 2, "persons": [1, 2], "cell": 5}


@pytest.mark.parametrize(
    ("positions", "options", "cause"),
    [
        (TWO, {}, "either radius="),
        (TWO, {"radius": 1, "k": 2}, "either radius="),
        (TWO, {"radius": 0}, "above zero"),
        ([(1e9, 0)], {"radius": 1e-9}, "radius must be from"),
        (TWO, {"radius": 3e7, "lonlat": True}, "radius must be from"),
        (TWO, {"radius": 1, "seed": "x"}, "seed must be"),
        (TWO, {"radius": 1, "key": ""}, "key is empty"),
        (TWO, {"radius": 1, "key": 1.5}, "text or bytes"),
        (TWO, {"radius": 1, "key": "a", "seed": 1}, "not both"),
        (TWO, {"radius": 1, "shape": "box"}, "belong to k="),
        (TWO, PEOPLE | {"k": 1}, "k=1 hides nobody"),
        (TWO, PEOPLE | {"key": "a"}, "belongs to radius="),
        (TWO, PEOPLE | {"shape": "square"}, "shape must be"),
        (TWO, PEOPLE | {"cell": None}, "give cell="),
        (TWO, PEOPLE | {"persons": [7, 7]}, "fewer than k=2"),
        (TWO, PEOPLE | {"persons": [7]}, "persons has 1 values"),
        (TWO, PEOPLE | {"persons": [7, None]}, r"persons\[1\] is missing"),
        (TWO, PEOPLE | {"times": [0]}, "one for each of 2 rows"),
        (TWO, PEOPLE | {"times": [0, np.nan]}, r"times\[1\] is missing"),
        (TWO, PEOPLE | {"times": np.ma.masked_equal([0, 9], 9)}, r"times\[1\] is missing"),
        ([(0, 0), (np.nan, 0)], {"radius": 1}, "position 1 .* NaN"),
        ([(0, 95)], {"radius": 1, "lonlat": True}, "off the globe"),
        ((0, 0), {"radius": 1}, r"not \(n, 2\)"),
        ([("a", "b")], {"radius": 1}, "real numbers"),
    ],
)
def test_bad_input_is_named(positions, options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        wk.cloak(positions, **options)
