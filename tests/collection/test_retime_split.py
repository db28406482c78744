from datetime import time

import numpy as np
import pytest
from plain_geometry import walks
from waykin import Trajectories

NEW_YORK = "America/New_York"


def timed(*times, **options):
    return Trajectories.from_arrays([np.zeros((len(t), 2)) for t in times], times, **options)


def times_of(trips):
    return [trip.times.tolist() for trip in trips]


@pytest.mark.parametrize(
    "times",
    [[1_700_000_000.7, 1_700_000_000.8], ["9000-01-01 00:00:00.7", "9000-01-01 00:00:00.8"]],
)
def test_tenths_of_a_second_are_exact(times):
    assert times_of(timed(times).retime("start")) == [[0, 0.1]]
    assert len(timed(times).split(gap=0.1)) == 1
    assert len(timed(times).split(gap=0.099999)) == 2


def test_unit_with_no_duration():
    trips = timed([5], [7, 7], [1, 2, 4]).retime("unit")
    assert times_of(trips) == [[0], [0, 0], [0, 1 / 3, 1]]


def test_a_trip_runs_on_past_midnight():
    trips = timed(["2024-01-01 23:00", "2024-01-02 01:00"], ["1960-01-02 01:00"])
    assert times_of(trips.retime("day")) == [[23 * 3600, 25 * 3600], [3600]]
    for start in "4h", "04:00", time(4):
        assert times_of(trips.retime("day", day_starts=start)) == [[68_400, 75_600], [75_600]]


def test_eight_o_clock_is_the_same_on_days_when_clocks_change():
    days = ["2024-03-09", "2024-03-10", "2024-07-01", "2024-11-03"]
    trips = timed(*([f"{day} 08:00"] for day in days), tz=NEW_YORK)
    assert times_of(trips.retime("day")) == [[8 * 3600]] * 4
    assert times_of(trips.retime("day", tz="UTC")) == [[h * 3600] for h in (13, 12, 12, 13)]


def test_a_trip_across_the_change_keeps_its_true_duration():
    trips = timed(["2024-11-03 05:50Z", "2024-11-03 06:10Z"])
    assert times_of(trips.retime("day", tz=NEW_YORK)) == [[110 * 60, 130 * 60]]


def test_plain_seconds_by_day():
    assert times_of(timed([1_719_835_200.5]).retime("day", tz=NEW_YORK)) == [[8 * 3600 + 0.5]]
    assert times_of(timed([86_400 + 60]).retime("day")) == [[60]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: timed(["2024-01-01 00:00Z"]).retime("day"), "give tz="),
        (lambda: timed(["2024-01-01"], tz="UTC").retime("day"), "give tz="),
        (lambda: timed([1.7e9]).retime("day"), "give tz="),
        (lambda: timed(["2024-01-01"]).retime("day", tz=NEW_YORK), "without a time zone"),
        (lambda: timed([0]).retime("day", day_starts="24h"), "day_starts"),
        (lambda: timed([0]).retime("start", tz="UTC"), "belong to"),
        (lambda: timed([0]).retime("week"), '"start", "day" or "unit"'),
        (lambda: timed([0]).retime("start").retime("day"), "needs dates"),
        (lambda: timed([0]).retime("unit").retime("start"), "seconds are gone"),
        (lambda: timed([0]).retime("unit").split(gap="1min"), "plain number"),
        (lambda: timed([0]).split(every=0), "every must be"),
        (lambda: Trajectories.from_places(["a"]).retime("start"), "needs times"),
        (lambda: Trajectories.from_places(["a"]).split(gap=1), "needs times"),
    ],
)
def test_errors(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_split_needs_a_rule():
    with pytest.raises(TypeError, match="gap= or every="):
        timed([0]).split()


@pytest.mark.parametrize(("gap", "every"), [(10, None), (0, None), (None, 60), (15, 100)])
def test_split_matches_a_loop(gap, every):
    trips = walks(0, lonlat=False)
    expected = []
    for trip in trips:
        previous = None
        for now in trip.times.tolist():
            if (
                previous is None
                or (gap is not None and now - previous > gap)
                or (every is not None and now // every != previous // every)
            ):
                expected.append((trip.id, []))
            expected[-1][1].append(previous := now)
    pieces = trips.split(gap=gap, every=every)
    assert list(zip(pieces.sources, times_of(pieces), strict=True)) == expected


def test_periods_follow_the_local_calendar():
    hours = np.datetime64("2024-03-09T05") + np.arange(71)  # From Saturday's midnight in New York.
    trips = timed(hours, tz="UTC")
    assert trips.split(every="1d").lengths.tolist() == [19, 24, 24, 4]
    assert trips.split(every="1d", tz=NEW_YORK).lengths.tolist() == [24, 23, 24]
    assert trips.split(every="1d", tz=NEW_YORK, day_starts="4h").lengths.tolist() == [4, 23, 24, 20]
    assert trips.split(every="1w", tz=NEW_YORK).lengths.tolist() == [47, 24]


def test_pieces_get_unique_ids_and_remember_their_origin():
    trips = timed([0, 9, 99], [0], [0], ids=[1, "1", "1_0"], persons=["ann", "bo", "cy"])
    pieces = trips.split(gap=50).split(gap=5).resample(1).simplify(1).drop_jumps(1).to_cells(1)
    assert len(set(pieces.ids)) == 5
    assert pieces.sources.tolist() == [1, 1, 1, "1", "1_0"]
    assert pieces.persons.tolist() == ["ann", "ann", "ann", "bo", "cy"]
