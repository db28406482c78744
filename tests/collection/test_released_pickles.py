"""What 0.2.0 pickled opens whole. Run this file under 0.2.0 to write the fixture."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import waykin as wk

FIXTURE = Path(__file__).with_name("collections-0.2.0.pickle")


def make_collections():
    log = pd.DataFrame(
        {
            "mmsi": [7, 7, 7, 7, 8],
            "time": [
                "2024-07-01 08:00",
                "2024-07-01 08:01",
                "2024-07-01 23:59",
                None,
                "2024-07-02 00:01",
            ],
            "lon": [10, 10.01, 10.02, 0, 190],
            "lat": 52.0,
        }
    )
    with pytest.warns(UserWarning, match="left out"):
        ships = wk.Trajectories.from_frame(log, tz="Europe/Berlin").split(gap="1h")
    people = log.dropna().rename(columns={"mmsi": "user_id"})
    visits = wk.Trajectories.from_places(
        [["home", (1, 2)]], {"home": (0, 0), (1, 2): (3, 4)}, times=[[0, 0.5]], ids=[("a", 1)]
    )
    return {
        "ships": ships,
        "people": wk.Trajectories.from_frame(people),
        "visits": visits,
        "start": ships.retime("start"),
        "unit": ships.retime("unit"),
        "solid": wk.Trajectories.from_arrays([[(0, 1, 2)]]),
        "empty": ships[:0],
    }


@pytest.fixture(scope="module")
def old():
    return pickle.loads(FIXTURE.read_bytes())


def test_collections_equal_those_made_today(old):
    for name, new in make_collections().items():
        for trips in old[name], pickle.loads(pickle.dumps(old[name])):
            assert (trips.columns, trips.lonlat) == ([], new.lonlat)
            assert repr(trips).splitlines()[:2] == repr(new).splitlines()[:2]
            assert sum(trips.dropped.values()) == sum(new.dropped.values())
            pd.testing.assert_frame_equal(trips.to_frame(), new.to_frame())
            pd.testing.assert_frame_equal(trips.summary(max_gap="inf"), new.summary(max_gap="inf"))


def test_persons_from_a_column_of_vehicles_count_as_guessed(old):
    assert "person_guessed_from" in old["ships"].to_frame()
    assert "person_guessed_from" not in old["people"].to_frame()


def test_an_old_day_does_not_wrap(old):
    unwrapped = old["ships"].retime("day", wrap=False)
    assert repr(old["day"]) == repr(unwrapped) != repr(old["ships"].retime("day"))


def test_a_trajectory(old):
    new = old["ships"][0]
    for trip in old["trip"], pickle.loads(pickle.dumps(old["trip"])), wk.concat([old["trip"]])[0]:
        assert (repr(trip), trip.person, trip.columns) == (repr(new), 7, [])
        assert np.array_equal(trip.times, new.times)
        assert not trip.points.flags.writeable


def test_a_gadget(old):
    trips, k, (labels, steps) = wk.datasets.sat_gadget([(1, 2, 3)])
    assert old["gadget"].trips.to_frame().equals(trips.to_frame())
    assert (old["gadget"].k, old["gadget"].ground[0]) == (k, labels)
    assert np.array_equal(old["gadget"].ground[1], steps)


if __name__ == "__main__":
    assert wk.__version__ == "0.2.0"
    assert not hasattr(wk, "concat")
    made = make_collections()
    made |= {"day": made["ships"].retime("day"), "trip": made["ships"][0]}
    FIXTURE.write_bytes(pickle.dumps(made | {"gadget": wk.datasets.sat_gadget([(1, 2, 3)])}))
