from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import waykin as wk
from plain_geometry import between, distance, position_at, seconds, walks
from waykin import Trajectories

REAL_SETS = ["porto_trips", "ibtracs_storms", "ais_nyharbor_week"]


@pytest.fixture(scope="module", params=["plane", "globe", *REAL_SETS])
def trips(request):
    if request.param not in REAL_SETS:
        return walks(1, request.param == "globe")
    frame = pd.read_parquet(request.getfixturevalue("shared") / f"data/{request.param}.parquet")
    crosses = frame.groupby("id").lon.transform(lambda lon: lon.max() > 180 or np.ptp(lon) > 180)
    groups = [rows[:120] for _, rows in (frame[crosses] if crosses.any() else frame).groupby("id")]
    return Trajectories.from_arrays(
        [rows[["lon", "lat"]] for rows in groups[:60]],
        [rows.time for rows in groups[:60]],
        lonlat=True,
    )


def typical_step(trips):
    """The median length and duration of a step that moves."""
    steps = [
        (distance(a, b, trips.lonlat), pause)
        for trip in trips
        for (a, b), pause in zip(pairwise(trip.points), np.diff(seconds(trip)), strict=True)
    ]
    return np.median([step for step in steps if step[0] > 0], axis=0)


def on_a_line(xs, times=None):
    times = range(len(xs)) if times is None else times
    return Trajectories.from_arrays([np.c_[xs, np.zeros(len(xs))]], [times])


def xs_of(trips):
    return trips[0].points[:, 0].tolist()


def test_resample_matches_a_loop(trips):
    step = round(typical_step(trips)[1] * 1.7)
    for before, after in zip(trips, trips.resample(step, max_gap="inf"), strict=True):
        times = seconds(before)
        assert after.times[0] == before.times[0]
        assert seconds(after).tolist() == list(range(0, int(times[-1]) + 1, step))
        for point, moment in zip(after.points, seconds(after), strict=True):
            expected = position_at(before.points, times, moment, trips.lonlat)
            assert distance(point, expected, trips.lonlat) < 1e-5


@pytest.mark.parametrize(
    ("ends", "middle"),
    [
        ([(179, 0), (-177, 0)], (-179, 0)),
        ([(179, 0), (183, 0)], (181, 0)),
        ([(10, 80), (-170, 60)], (-170, 80)),
        ([(12.3, 45.6), (12.3, 45.6)], (12.3, 45.6)),
    ],
)
def test_resample_follows_great_circles(ends, middle):
    points = Trajectories.from_arrays([ends], [[0, 2]], lonlat=True).resample(1)[0].points
    assert points[1] == pytest.approx(middle)
    assert points[[0, 2]].tolist() == np.array(ends).tolist()


def test_resample_between_antipodes():
    ends = [(10, 20), (-170, -20)]
    middle = Trajectories.from_arrays([ends], [[0, 2]], lonlat=True).resample(1)[0].points[1]
    assert distance(middle, ends[0], True) == pytest.approx(distance(middle, ends[1], True))
    trip = Trajectories.from_arrays([ends], [[0, 100]], lonlat=True)
    assert wk.distance(trip, trip.resample(10), wk.Frechet()) < 1


def test_resample_holds_the_last_place_seen():
    coords = {"a": (0, 0), "b": (10, 0), "c": (20, 0), "d": (30, 0)}
    trips = Trajectories.from_places(["abcd"], coords, times=[[0, 15, 15, 30]]).resample(10)
    assert ("".join(trips[0].places), xs_of(trips)) == ("aacd", [0, 0, 20, 30])


def test_resample_reaches_the_end_despite_rounding():
    assert on_a_line([0, 3], [0, 0.3]).resample(0.1)[0].times.tolist() == [0, 0.1, 0.2, 0.3]
    for parts in range(1, 120):
        xs = xs_of(on_a_line([0, 3]).retime("unit").resample(1 / parts))
        assert (len(xs), xs[-1]) == (parts + 1, 3)


def plain_simplify(points, times, tolerance, lonlat):
    def error(k):
        share = (times[k] - times[0]) / (times[-1] - times[0])
        return distance(points[k], between(points[0], points[-1], share, lonlat), lonlat)

    worst = max(range(1, len(points) - 1), key=error, default=None)
    if worst is None or error(worst) <= tolerance:
        return sorted({times[0], times[-1]})
    left = plain_simplify(points[: worst + 1], times[: worst + 1], tolerance, lonlat)
    return left[:-1] + plain_simplify(points[worst:], times[worst:], tolerance, lonlat)


@pytest.mark.parametrize("lonlat", [False, True])
def test_simplify_matches_recursion(lonlat):
    trips = walks(2, lonlat, least_pause=1)
    for before, after in zip(trips, trips.simplify(150), strict=True):
        assert after.times.tolist() == plain_simplify(before.points, before.times, 150, lonlat)


def test_simplify_stays_within_the_tolerance(trips):
    tolerance = typical_step(trips)[0]
    simple = trips.simplify(tolerance)
    assert simple.lengths.sum() < 0.8 * trips.lengths.sum()
    for before, after in zip(trips, simple, strict=True):
        kept = seconds(after)
        assert after.points[[0, -1]].tolist() == before.points[[0, -1]].tolist()
        for point, moment in zip(before.points, seconds(before), strict=True):
            if (kept == moment).sum() > 1:
                continue  # A jump: the object is all along it at that moment.
            where = position_at(after.points, kept, moment, trips.lonlat)
            assert distance(point, where, trips.lonlat) <= tolerance + 1e-5


def test_simplify_keeps_a_stop():
    assert xs_of(on_a_line([0, 5, 5, 5, 10], [0, 1, 50, 99, 100]).simplify(1)) == [0, 5, 5, 10]


@pytest.mark.parametrize("lonlat", [False, True])
def test_simplify_without_times_keeps_u_turns(lonlat):
    points = np.c_[[0, 1, 8, 5, 2, 9, 10], np.zeros(7)]
    assert xs_of(Trajectories.from_arrays([points], lonlat=lonlat).simplify(0.1)) == [0, 8, 2, 10]


def test_a_long_zigzag_is_kept_whole():
    """Each level of plain Douglas-Peucker sheds one fix of it, which would take many minutes."""
    xs = np.arange(500_000) * (-1) ** np.arange(500_000)
    assert xs_of(on_a_line(xs).simplify(0.1)) == xs.tolist()


@pytest.mark.parametrize("lonlat", [False, True])
def test_simplify_with_no_tolerance_drops_a_stay(lonlat):
    stay = Trajectories.from_arrays([[(12.3, 45.6)] * 5], [range(5)], lonlat=lonlat)
    assert stay.simplify(0)[0].times.tolist() == [0, 4]


def test_cells_are_near_their_fixes_and_the_same_in_any_collection(trips):
    cells = trips.to_cells(250)
    for k, (before, after) in enumerate(zip(trips, cells, strict=True)):
        pairs = zip(before.points, after.points, strict=True)
        assert max(distance(a, b, trips.lonlat) for a, b in pairs) <= 250 * 0.7072
        assert trips[[k]].to_cells(250)[0].places.tolist() == after.places.tolist()
    pd.testing.assert_frame_equal(cells.to_cells(250).to_frame(), cells.to_frame())


@pytest.mark.parametrize("lat", [0, 45, -85])
def test_cells_are_square_at_any_latitude(lat):
    path = np.c_[np.linspace(10, 11, 5000), np.full(5000, lat)]
    centres = Trajectories.from_arrays([path], lonlat=True).to_cells(500, repeats=False)[0].points
    assert [distance(a, b, True) for a, b in pairwise(centres)] == pytest.approx(
        [500] * (len(centres) - 1), rel=1e-3
    )


@pytest.mark.parametrize(
    "pair", [[(180, 5), (-180, 5)], [(200, 5), (-160, 5)], [(0, 90), (99, 90)]]
)
def test_one_position_has_one_cell(pair):
    assert len(set(Trajectories.from_arrays([pair], lonlat=True).to_cells(100)[0].places)) == 1


def test_planar_cells():
    trips = Trajectories.from_arrays([[(-1, -0.0, 25), (-9, 0, 21)], [(-1, 0, 25)]])
    cells = trips.to_cells(10, repeats=False)
    assert [trip.places.tolist() for trip in cells] == [["10:-1:0:2"]] * 2
    assert cells[0].points.tolist() == [[-5, 5, 25]]


@pytest.mark.parametrize("step", [("simplify", 100), ("drop_jumps", 20)])
def test_batches_do_not_show(monkeypatch, step):
    call = partial(getattr(walks(3, lonlat=True), step[0]), step[1])
    whole = call().to_frame()
    monkeypatch.setattr("waykin.collection.fixes.BATCH", 11)
    pd.testing.assert_frame_equal(call().to_frame(), whole)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: on_a_line([0, 1], [0, 1e9]).resample("1ms", max_gap="inf"), "TB.* longer step"),
        (lambda: on_a_line([0]).resample(0), "step must be"),
        (lambda: on_a_line([0]).resample(np.inf), "step must be"),
        (lambda: on_a_line([0]).simplify(-1), "tolerance must be"),
        (lambda: on_a_line([0]).drop_jumps(np.nan), "max_speed must be"),
        (lambda: on_a_line([0]).retime("unit").drop_jumps(1), "no speeds"),
        (lambda: on_a_line([0]).to_cells(0), "size must be"),
        (lambda: on_a_line([1e30]).to_cells(1), "larger cells"),
        (lambda: Trajectories.from_places(["a"]).simplify(1), "needs positions"),
        (lambda: Trajectories.from_arrays([[(0, 0)]]).drop_jumps(1), "needs times"),
    ],
)
def test_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call()
