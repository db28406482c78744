import numpy as np
import pytest
import shapely
from plain_geometry import between, walks
from waykin import Trajectories

RING = shapely.Point(20, 0).buffer(250).difference(shapely.box(-50, -50, 50, 50))


def travelled(trips):
    return trips.summary(max_gap="inf").distance.sum()


def clipped(points, zone, lonlat=False):
    return [
        trip.points.tolist()
        for trip in Trajectories.from_arrays([points], lonlat=lonlat).clip(zone)
    ]


@pytest.mark.parametrize(
    "zone", [shapely.box(-99, -50, 200, 80), RING, RING | shapely.box(300, 0, 400, 300)]
)
def test_pieces_are_those_of_shapely(zone):
    trips = walks(7, lonlat=False)
    pieces = trips.clip(zone)
    for trip in trips:
        own = pieces[pieces.sources == trip.id]
        steps = shapely.linestrings(np.stack([trip.points[:-1], trip.points[1:]], axis=1))
        assert travelled(own) == pytest.approx(
            shapely.length(shapely.intersection(steps, zone)).sum()
        )
        inside = {tuple(point) for point in trip.points if zone.covers(shapely.Point(point))}
        kept = [tuple(point) for piece in own for point in piece.points]
        assert inside <= set(kept)
        assert all(zone.boundary.distance(shapely.Point(cut)) < 1e-9 for cut in set(kept) - inside)


@pytest.mark.parametrize("scale", [1, 3000])
def test_tiles_of_the_globe_add_up(scale):
    """Steps of 100 m and of 300 km, around the antimeridian."""
    planar = walks(8, lonlat=False)
    points = [(trip.points * scale / 1e5 + [360, 130]) % [360, 180] - [180, 90] for trip in planar]
    trips = Trajectories.from_arrays(points, [trip.times for trip in planar], lonlat=True)
    west, east, total = 180 - scale / 1e3, -180 + scale / 700, 0
    for box in (west, -90, east, 40.001), (west, 40.001, east + 360, 90), (east, -90, west, 90):
        pieces = trips.clip(box)
        frame = pieces.to_frame()
        assert frame.lat.between(box[1], box[3]).all()
        assert ((frame.lon - box[0] + 1e-12) % 360 <= (box[2] - box[0]) % 360 + 2e-12).all()
        total += travelled(pieces)
    assert total == pytest.approx(travelled(trips), rel=1e-8)


def test_a_long_step_follows_its_great_circle():
    ends, box = [(-70, 50), (10, 50)], (-60, 55, 0, 60)
    trips = Trajectories.from_arrays([ends], [[0, 1]], lonlat=True)
    (piece,) = trips.clip(box)
    assert piece.points[:, 1].tolist() == [55, 55]
    for point, time in zip(piece.points, piece.times, strict=True):
        assert point == pytest.approx(between(*ends, time, True), abs=1e-7)
    assert len(trips.clip((-40, 49, -20, 51))) == 0


def test_over_a_pole_and_a_split_polygon():
    assert np.allclose(
        clipped([(10, 70), (-170, 70)], (-180, 80, 180, 90), True), [[(10, 80), (-170, 80)]]
    )
    halves = shapely.box(170, -5, 180, 5) | shapely.box(-180, -5, -170, 5)
    assert clipped([(160, 0), (-160, 0)], halves, True) == [[[170, 0], [-170, 0]]]
    assert clipped([(160, 0), (200, 0)], halves, True) == [[[170, 0], [190, 0]]]


@pytest.mark.parametrize(
    ("points", "pieces"),
    [
        ([(-1, 1), (0, 1), (1, 1)], [[[0, 1], [1, 1]]]),
        ([(1, 1), (2, 1), (1, 1)], [[[1, 1], [2, 1], [1, 1]]]),
        ([(-1, 0), (3, 0)], [[[0, 0], [2, 0]]]),
        ([(-1, -1), (3, 3)], [[[0, 0], [2, 2]]]),
        ([(-1, 1), (1, -1)], []),
        ([(-1, 1), (0, 1), (-1, 2)], [[[0, 1]]]),
        ([(1, 1), (3, 1), (1, 1), (1, 1)], [[[1, 1], [2, 1]], [[2, 1], [1, 1], [1, 1]]]),
        ([(-2, 1, 0), (2, 1, 8)], [[[0, 1, 4], [2, 1, 8]]]),
    ],
)
def test_boundaries_belong_to_the_zone(points, pieces):
    assert clipped(points, (0, 0, 2, 2)) == pieces


def test_endless_and_empty_zones():
    assert clipped([(-1, 1), (1, 3)], (0, -np.inf, np.inf, np.inf)) == [[[0, 2], [1, 3]]]
    assert clipped([(0, 0)], shapely.Polygon()) == []


@pytest.mark.parametrize("moment", [500, 500.123456])
def test_spans_of_time_meet(moment):
    trips = walks(9, lonlat=True, least_pause=1)
    before, after = trips.clip(end=moment), trips.clip(start=moment)
    assert travelled(before) + travelled(after) == pytest.approx(travelled(trips))
    assert before.summary().end.max() == after.summary().start.min() == moment
    positions = trips.at(moment)
    for piece, source in zip(after, after.sources, strict=True):
        assert piece.times[0] > moment or piece.points[0] == pytest.approx(
            positions[source], abs=1e-12
        )


def test_nothing_is_made_up_in_a_gap_or_between_places():
    trips = Trajectories.from_arrays([[(0, 0), (1, 0), (9, 0), (10, 0)]], [[0, 100, 110, 210]])
    with pytest.warns(UserWarning, match="gaps"):
        assert trips.clip((0.5, 0, 5, 1), max_gap=50)[0].points.tolist() == [[1, 0], [5, 0]]
    visits = Trajectories.from_places(["abcd"], times=[[0, 10, 20, 30]])
    assert visits.clip(start=5, end=20)[0].places.tolist() == ["b", "c"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "needs a zone"),
        ({"zone": (0, 1, 2)}, "must be a box"),
        ({"zone": "2024"}, "start= and end="),
        ({"zone": (0, 5, 1, 4)}, "inverted"),
        ({"zone": (0, 100, 1, 120)}, "off the globe"),
        ({"zone": shapely.box(5e5, 4e6, 6e5, 5e6)}, "off the globe"),
        ({"zone": shapely.Point(0, 0)}, "not a Point"),
        ({"zone": shapely.Polygon([(0, 0), (1, 1), (1, 0), (0, 1)])}, "make_valid"),
        ({"start": 5, "end": 4}, "is after"),
    ],
)
def test_errors(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        walks(0, lonlat=True).clip(**arguments)
