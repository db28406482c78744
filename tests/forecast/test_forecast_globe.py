import numpy as np
import pytest
from waykin import forecast as fc
from waykin.geometry import distance

DEGREE = 111_195.08


@pytest.mark.parametrize(
    "build",
    [
        lambda at, **o: fc.Gaussian(at, [3, -1], [40, 10], step=2, cloak_radius=50, **o),
        lambda at, **o: fc.Heading(at, [4, -3], 10, cloak_radius=50, **o),
        lambda at, **o: fc.Linear(at, [3, -1], cloak_radius=150, **o),
    ],
)
@pytest.mark.parametrize("place", [(8.0, 49.0), (179.999, -60.0), (359.999, 0.0)])
def test_the_globe_is_locally_a_plane(build, place):
    flat, round_ = build([0, 0]), build(place, lonlat=True)
    metres = np.array([[-40, -180], [320, 90]])
    degrees = place + metres / DEGREE / [np.cos(np.radians(place[1])), 1]
    degrees[:, 0] = (degrees[:, 0] + 180) % 360 - 180
    for query, times in (
        ("probability", [60]),
        ("mean_during", [5, 60]),
        ("always_during", [5, 60]),
    ):
        expected = getattr(flat, query)(metres.ravel(), *times)
        assert getattr(round_, query)(degrees.ravel(), *times) == pytest.approx(expected, abs=3e-4)
    expected = flat.expected_distance(metres[1], 60)
    assert round_.expected_distance(degrees[1], 60) == pytest.approx(expected, rel=1e-3)


def test_far_distances_are_great_circles():
    places = np.random.default_rng(0).uniform([-180, -90], [360, 90], (2, 200, 2))
    still = fc.Linear(places[0], [0, 0], lonlat=True)
    assert still.expected_distance(places[1], 0) == pytest.approx(distance(*places, True), rel=1e-9)
    moving = fc.Linear(places[0], [30, 40], lonlat=True)
    assert distance(places[0], moving.center(1e5), True) == pytest.approx(5e6, rel=1e-9)
    assert moving.covers(moving.center(1e5), 1e5).all()


def test_boxes_that_go_most_or_all_of_the_way_round():
    model = fc.Disc([[180, 0], [-179.999, 0]], 10, lonlat=True)
    assert model.probability((-180, -90, 180, 90), 60).tolist() == [1, 1]
    gap, rest = (179.998, -1, -179.998, 1), (-179.998, -1, 179.998, 1)
    assert model.probability(gap, 60) + model.probability(rest, 60) == pytest.approx([1, 1])


def test_an_object_on_an_edge_is_inside():
    model = fc.Linear([8.1, 49.3], [0, 0], lonlat=True)
    assert (
        model.probability((8.1, 49.3, 9, 50), 60) == model.probability((7, 48, 8.1, 49.3), 60) == 1
    )


def test_a_forecast_across_a_pole_is_refused_only_where_it_matters():
    model = fc.Disc([[0, 89.999]], 10, lonlat=True)
    with pytest.raises(ValueError, match="clear of the pole"):
        model.probability((10, 89, 20, 90), 60)
    assert model.probability((-180, 89, 180, 90), 60) == 1
    assert model.probability((10, 40, 20, 50), 60) == 0


def test_one_glitch_does_not_stop_a_count():
    model = fc.Disc([8, 49], max_speed=[10, 1e6], lonlat=True)
    assert model.count((7, 48, 9, 50), 60).mean == pytest.approx(1, abs=1e-4)


def test_outlines_lie_at_the_radius_and_do_not_jump():
    region = fc.Disc([179.999, 70], 10, lonlat=True).region(60, level=0.25)
    (ring,) = region.outline()
    assert distance(ring, region.center, True) == pytest.approx(300)
    assert np.ptp(ring[:, 0]) < 1
    assert ring[0].tolist() == ring[-1].tolist()
