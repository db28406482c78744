"""The gap rule, and the steps that follow it."""

import pickle
from datetime import UTC, datetime
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from plain_geometry import distance, position_at, walks
from waykin import Trajectories, read
from waykin.collection.gaps import find_gaps
from waykin.collection.trajectories import fixes_of

pytestmark = pytest.mark.filterwarnings("ignore:gaps between fixes")


def steady(*steps):
    """Tracks along x at one unit a second, with these seconds between their fixes."""
    times = [np.cumsum([0, *track], dtype=float) for track in steps]
    return Trajectories.from_arrays([np.c_[t, 0 * t] for t in times], times)


def gap_lengths(trips, max_gap=None):
    fixes = fixes_of(trips)
    return (fixes.step_ticks()[find_gaps(fixes, max_gap)] / 1e6).tolist()


@pytest.mark.parametrize(
    ("steps", "gaps"),
    [
        ([[10] * 9 + [600, 601]], [601]),
        ([[3600] * 9 + [18_000, 18_001]], [18_001]),
        ([[3600, 0, 0] * 9], []),
        ([[100, 100, 100, 200, 750, 751]], [751]),
        ([[10] * 20, [3600] * 5, [3599] * 4], [3599] * 4),
        ([[86_400]], []),
        ([[], [0]], []),
    ],
)
def test_the_default_gap(steps, gaps):
    assert gap_lengths(steady(*steps)) == gaps


@pytest.mark.parametrize("call", ["at(0)", "clip(start=0)", "summary()", "resample(60)"])
def test_long_gaps_are_warned_of(call):
    with pytest.warns(UserWarning, match="gaps between fixes are 92% .* max_gap="):
        eval("trips." + call, {"trips": steady([10] * 9 + [1000])})


def test_thinning_neither_opens_nor_closes_a_gap(tmp_path):
    trips = steady([10] * 300 + [700] + [10, 300] + [10] * 300)
    thin = trips.simplify(1)
    assert thin.lengths.tolist() == [4]
    thin.write(tmp_path / "thin.parquet")
    saved = read(tmp_path / "thin.parquet"), pickle.loads(pickle.dumps(thin))
    for same in *saved, thin, thin.simplify(1), thin.retime("start"):
        assert gap_lengths(same) == [700]
        assert same.summary().distance[0] == trips.summary().distance[0]
    assert thin.split(gap="12min").lengths.tolist() == [4]
    assert thin.resample(10)[0].times.tolist() == trips.resample(10)[0].times.tolist()
    assert gap_lengths(thin.clip(start=5, end=5000)) == []
    assert gap_lengths(trips.simplify(1, max_gap=200), 200) == [700, 300]
    assert gap_lengths(thin.where([True, False, False, True])) == [7010]


@pytest.mark.parametrize("lonlat", [False, True])
def test_speeds_and_summary_match_loops(lonlat):
    trips = walks(5, lonlat)
    summary, speeds = trips.summary(max_gap=15), iter(trips.speeds())
    for trip, row in zip(trips, summary.itertuples(), strict=True):
        lengths = [distance(a, b, lonlat) for a, b in pairwise(trip.points)]
        steps = list(zip(lengths, np.diff(trip.times), strict=True))
        expected = [next((length / pause for length, pause in steps if pause), np.nan)]
        for length, pause in steps:
            expected.append(length / pause if pause else expected[-1])
        assert [next(speeds) for _ in expected] == pytest.approx(expected, nan_ok=True)
        assert row.max_speed == pytest.approx(max(expected), nan_ok=True)
        assert row.distance == pytest.approx(sum(length for length, pause in steps if pause <= 15))
        assert row[3:7] == (len(trip), trip.times[0], trip.times[-1], np.ptp(trip.times))
        assert list(row[9:]) == trip.points[[0, -1]].ravel().tolist()


def test_summary_has_local_times_and_constant_columns():
    trips = Trajectories.from_arrays(
        [[(0, 0), (0, 1)], [(5, 5)]], [[0, 60], [0]], lonlat=True, tz="Asia/Tokyo"
    ).assign(sog=[1, 2, 3], kind=["tug", None], distance=[7, 8], distance_kept=0)
    summary = trips.summary()
    assert " ".join(summary.columns) == (
        "id person fixes start end duration distance max_speed start_lon start_lat end_lon end_lat "
        "kind distance_kept_kept distance_kept"
    )
    assert (summary.end[0].hour, summary.distance_kept_kept.tolist()) == (9, [7, 8])
    assert trips[:0].summary().empty


def test_summary_leaves_empty_what_is_unknown():
    untimed = Trajectories.from_arrays([[(0, 0, 0), (1, 2, 2)]]).summary().dropna(axis=1)
    assert (untimed.distance[0], untimed.end_z[0], "duration" in untimed) == (3, 2, False)
    visits = Trajectories.from_places(["ab"], times=[[0, 5]]).summary().dropna(axis=1)
    assert visits.columns.tolist() == ["id", "fixes", "start", "end", "duration"]


@pytest.mark.parametrize("lonlat", [False, True])
def test_at_and_aligned_samples_match_a_loop(lonlat):
    trips = walks(6, lonlat)
    samples = {trip.id: trip for trip in trips.resample(7, align=True, max_gap=15)}
    expected = {}
    for moment in range(0, 1400, 7):
        for trip, point in zip(trips, trips.at(moment, max_gap=15), strict=True):
            times = trip.times
            if moment in times or any(a < moment < b <= a + 15 for a, b in pairwise(times)):
                assert (
                    distance(point, position_at(trip.points, times, moment, lonlat), lonlat) < 1e-5
                )
                expected.setdefault(trip.id, []).append([moment, *point])
            else:
                assert np.isnan(point).all()
    assert samples.keys() == expected.keys()
    for name, trip in samples.items():
        assert np.c_[trip.times, trip.points].tolist() == expected[name]


@pytest.mark.parametrize(
    "time",
    [
        "2024-07-01 09:00:30",
        "2024-07-01T00:00:30Z",
        datetime(2024, 7, 1, 9, 0, 30),
        datetime(2024, 7, 1, 0, 0, 30, tzinfo=UTC),
        pd.Timestamp("2024-07-01 02:00:30", tz="Europe/Berlin"),
        np.datetime64("2024-07-01T00:00:30"),
        np.array(["2024-07-01T00:00:30"], "M8[s]"),
        [np.datetime64("2024-07-01T00:00:30")],
        pd.Series(pd.DatetimeIndex(["2024-07-01 09:00:30"], tz="Asia/Tokyo")),
    ],
)
def test_at_reads_times_on_the_collections_clock(time):
    times = [["2024-07-01 09:00", "2024-07-01 09:01"]]
    trips = Trajectories.from_arrays([[(0, 0), (60, 0)]], times, tz="Asia/Tokyo")
    assert trips.at(time).tolist() == trips.retime("day").at("09:00:30").tolist() == [[30, 0]]


def test_at_and_clip_follow_a_day_that_wraps():
    times = [["2024-07-01 23:56", "2024-07-02 00:04"], ["2024-07-05 00:00", "2024-07-05 00:08"]]
    trips = Trajectories.from_arrays([[(0, 0), (8, 0)]] * 2, times).retime("day")
    assert trips.at("00:02")[:, 0].tolist() == [6, 2]
    for start, end, spans in (
        ("00:01", "00:03", [[5, 7], [1, 3]]),
        ("23:58", "00:02", [[2, 6], [0, 2]]),
    ):
        assert [t.points[:, 0].tolist() for t in trips.clip(start=start, end=end)] == spans
    day = Trajectories.from_arrays([[(1, 0), (23, 0)]], [["2024-07-01 01:00", "2024-07-01 23:00"]])
    nights = day.retime("day").clip(start="22:00", end="06:00")
    assert [trip.points[:, 0].round(9).tolist() for trip in nights] == [[1, 6], [22, 23]]
    assert not len(trips.clip(start="08:00", end="09:00"))


def test_places_are_held():
    trips = Trajectories.from_places(["ab"], {"a": (1, 1), "b": (9, 9)}, times=[[0, 10]])
    assert (trips.at(9).tolist(), np.isnan(trips.at(11)).all()) == ([[1, 1]], True)


def test_resample_leaves_gaps_open():
    trips = steady([10] * 400 + [7000] + [10] * 400)
    hourly = trips.resample("1h")
    assert hourly[0].times.tolist() == [0, 3600, 14_400]
    assert np.isnan(hourly.at(7200)).all()
    assert len(trips.resample("1h", max_gap="inf")[0]) == 5


def test_resample_is_exact_at_far_dates():
    times = np.datetime64("9000-01-01T00:00:00.000001") + np.array([0, 7], "m8[us]")
    samples = Trajectories.from_arrays([[(0, 0), (7, 0)]], [times]).resample("2us", align=True)[0]
    assert (samples.times - times[0]).astype(int).tolist() == [1, 3, 5, 7]
    assert samples.points[:, 0].tolist() == [1, 3, 5, 7]


def test_split_by_columns():
    trips = steady([1] * 4, [1]).assign(a=[1, 1, None, None, 1, 1, 1], b=list("xyyyyyz"))
    assert trips.split(by="a").lengths.tolist() == [2, 2, 1, 2]
    assert trips.split(by=["a", "b"]).ids.tolist() == ["0_0", "0_1", "0_2", "0_3", "1_0", "1_1"]
    assert Trajectories.from_places(["aab"]).split(by="place").lengths.tolist() == [2, 1]


def test_legs_run_between_stops_and_end_at_gaps():
    xs = [0, 0, 0, 500, 1000, 1000, 1500, 2000, 2500, 3000, 9000]
    times = [0, 200, 400, 410, 420, 5000, 5010, 5020, 9000, 9010, 20_000]
    log = Trajectories.from_arrays([np.c_[xs, np.zeros(11)], [(0, 0)] * 2], [times, [0, 400]])
    stops = log.stops(50, "5min")

    def legs(**options):
        return [leg.points[:, 0].tolist() for leg in log.split(**options)]

    assert legs(stops=stops) == [[0, 500, 1000], [1000, 1500, 2000], [2500, 3000]]
    assert legs(stops=stops[1:], gap="1d") == [xs[:5], xs[5:]]
    with pytest.raises(ValueError, match="call stops"):
        log.resample(7, max_gap="inf").split(stops=stops)


def test_connected_pieces_add_up():
    trips = steady([50] * 30 + [2000] + [50] * 5, [1000] * 9)
    pieces = trips.split(every=400, connect=True)
    assert pieces.summary().distance.sum() == trips.summary().distance.sum() == 1750 + 9000
    assert [trip.times[[0, -1]].tolist() for trip in pieces[2:5]] == [
        [800, 1200],
        [1200, 1500],
        [3500, 3600],
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda trips: trips.at("2024-07-01"), "plain seconds.* give a number"),
        (lambda trips: trips.at(np.nan), "missing"),
        (lambda trips: trips.at(None), "missing"),
        (lambda trips: trips.at([1, 2]), "one for each of the 1"),
        (lambda trips: trips.retime("unit").at("5min"), "fractions"),
        (lambda trips: trips.at(0, max_gap=-1), "max_gap must be"),
        (lambda trips: trips.retime("unit").speeds(), "no speeds"),
        (lambda trips: trips.split(by="mode"), "no kept column"),
        (lambda trips: trips.split(by=np.zeros(2)), "assign"),
        (lambda trips: trips.split(gap=5, connect=True), "give every="),
        (lambda trips: trips.split(stops=[0]), "stops must be"),
        (lambda _: Trajectories.from_arrays([[(0, 0)]], [[0]], tz="UTC").at(5), "2024-05-31"),
    ],
)
def test_errors(call, message):
    with pytest.raises((TypeError, ValueError, KeyError), match=message):
        call(steady([1]))
