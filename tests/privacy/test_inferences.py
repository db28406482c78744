"""Attempts to find somebody, on made-up data. None may do better than a cell.

An estimate that knows only the cell is off by about 96 m on average. Each attempt is repeated with
the secret at many places in its cell, since one lucky guess proves nothing.
"""

import itertools
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import waykin as wk
from plain_privacy import EDGES

CELL = 250
SECRETS = np.random.default_rng(0).uniform(0, CELL, (12, 2))


def anonymize(starts, persons, k, work=(9100, 100)):
    """The release of straight trips to one place."""
    trips = wk.Trajectories.from_arrays([np.linspace(s, work, 2) for s in starts], persons=persons)
    return wk.anonymize(trips, wk.Frechet(), k=k, cell=CELL)


def first_points(release):
    return np.array([trip.points[0] for trip in release.trajectories])


def assert_no_better_than_the_cell(estimates, secrets):
    """`estimates` has one or more guesses for each secret. The best way of guessing is judged."""
    errors = np.linalg.norm(np.reshape(estimates, (len(secrets), -1, 2)) - secrets[:, None], axis=2)
    middles = np.linalg.norm(secrets % CELL - CELL / 2, axis=1)
    assert errors.mean(axis=0).min() >= 0.9 * middles.mean()


def test_groups_that_differ_by_one_person_do_not_give_their_home():
    others = np.random.default_rng(1).uniform(0, 3000, (5, 2))
    homes, estimates = SECRETS + np.array((3000, 500)), []
    for home in homes:
        release = anonymize([*others, *others, home], [*range(5), *range(5), 5], k=5)
        sums = first_points(release) * release.sizes[:, None]
        # With averages, the sum over six people less that over five is the sixth.
        six, five = sums[release.sizes.argmax()], sums[release.sizes.argmin()]
        estimates.append([six - five, six - others.sum(axis=0)])
    assert_no_better_than_the_cell(estimates, homes)


def test_a_depot_does_not_give_away_the_remote_member():
    depot, homes, estimates = np.array((100, 100)), SECRETS + np.array((4000, 2500)), []
    for home in homes:
        release = anonymize([depot] * 9 + [home], range(10), k=10)
        middle, box = first_points(release)[0], release.boxes.loc[0, EDGES].to_numpy(float)
        heading = (middle - depot) / np.linalg.norm(middle - depot)
        by_distortion = middle + heading * release.max_distortion
        estimates.append([10 * middle - 9 * depot, 2 * middle - depot, by_distortion, box[2:]])
    assert_no_better_than_the_cell(estimates, homes)


@pytest.mark.parametrize("copies", [1, 3])
def test_the_inner_boxes_do_not_trace_the_remote_members_way(copies):
    def road(*corners):
        return np.vstack([np.linspace(a, b, 40) for a, b in itertools.pairwise(corners)])

    depot, junction, work = (100, 100), (12_100, 100), (20_100, 100)
    trips = [road(depot, junction, work)] * 4 + [road((12_100, 12_100), junction, work)] * copies
    trips = wk.Trajectories.from_arrays(trips, persons=[0, 1, 2, 3] + [4] * copies)
    inner = wk.anonymize(trips, wk.Frechet(), k=5, cell=CELL, fixes=32).boxes[1:]
    assert len(inner) > 8
    assert inner.ymax.max() <= 4 * CELL


def test_ten_visitors_do_not_give_the_house():
    starts, estimates = np.random.default_rng(2).uniform(-5000, 5000, (10, 2)), []
    for house in SECRETS:
        estimates.append(anonymize(starts, range(10), k=10, work=house).trajectories[0].points[-1])
    assert_no_better_than_the_cell(estimates, SECRETS)


def saved_as(name):
    def save(trips, folder):
        trips.write(folder / name)
        return wk.read(folder / name)

    return save


@pytest.mark.parametrize(
    "step",
    [
        lambda trips, _: trips,
        lambda trips, _: trips[::-1].split(gap=60).resample(5).simplify(1).retime("start"),
        lambda trips, _: trips.drop_jumps(99).to_cells(5).assign(tag=np.arange(12)),
        lambda trips, _: wk.concat([trips[:5], trips[5:]]),
        lambda trips, _: pickle.loads(pickle.dumps(trips)),
        lambda trips, _: wk.Trajectories.from_frame(trips.to_frame()),
        saved_as("rides.csv"),
        saved_as("rides.parquet"),
    ],
)
def test_one_rider_on_twelve_scooters_is_not_twelve_people(step, tmp_path):
    rides = np.repeat(np.arange(12), 2)
    frame = pd.DataFrame(
        {
            "trip_id": rides,
            "vehicle_id": rides + 100,
            "time": 1000 * rides + np.tile([0, 50], 12),
            "lon": np.tile([8, 8.01], 12),
            "lat": 50,
        }
    )
    frame.to_csv(tmp_path / "log.csv", index=False)
    with pytest.raises(ValueError, match=r"vehicles or devices.*person="):
        wk.anonymize(step(wk.read(tmp_path / "log.csv"), tmp_path), wk.Frechet(), k=10)


def test_the_mean_of_one_persons_discs_is_not_their_home():
    rng = np.random.default_rng(3)
    homes = rng.uniform(0, 1e5, (60, 2))
    nights = [home + rng.normal(0, 10, (200, 2)) for home in homes]
    means = [wk.cloak(rows, radius=500, seed=n)[0].mean(axis=0) for n, rows in enumerate(nights)]
    assert np.linalg.norm(means - homes, axis=1).mean() > CELL


def test_one_persons_rows_get_no_shared_disc():
    rows = np.random.default_rng(4).normal(0, 5, (200, 2)) + 100
    with pytest.raises(ValueError, match="give persons="):
        wk.cloak(rows, k=10, cell=CELL)
    with pytest.raises(ValueError, match="1 different people"):
        wk.cloak(rows, k=10, cell=CELL, persons=["ann"] * 200, times=np.arange(200))
    # Even a false statement leaves the cell.
    assert wk.cloak(rows, k=10, cell=CELL, rows_are_persons=True)[1].min() > CELL / 2**0.5


def test_everyone_in_a_history_has_k_people_in_their_disc_at_the_time():
    rng = np.random.default_rng(5)
    paths = rng.uniform(0, 5000, (40, 2)) + rng.normal(0, 300, (30, 40, 2)).cumsum(axis=0)
    positions, persons = paths.reshape(-1, 2) + 50_000, np.tile(np.arange(40), 30)
    times = np.repeat(np.arange(30), 40) * 1200 + rng.uniform(0, 1200, 1200)
    with pytest.raises(ValueError, match="give times="):
        wk.cloak(positions, k=5, persons=persons, cell=CELL)
    with pytest.warns(UserWarning, match="are NaN"):
        centers, radii = wk.cloak(positions, k=5, persons=persons, times=times, cell=CELL)
    assert np.isnan(radii).mean() < 0.1
    for row in np.flatnonzero(~np.isnan(radii)):
        there = np.linalg.norm(positions - centers[row], axis=1) <= radii[row]
        assert len(set(persons[there & (abs(times - times[row]) < 900)])) >= 5


def test_a_night_of_boxes_does_not_intersect_to_one_home():
    rng = np.random.default_rng(6)
    homes = rng.uniform(0, 8000, (300, 2))
    slots, persons = np.nonzero(rng.random((32, 300)) < 0.6)
    with warnings.catch_warnings(action="ignore"):
        boxes = wk.cloak(
            homes[persons], k=5, persons=persons, times=900 * slots, cell=CELL, shape="box"
        )
    for person in range(300):
        own = boxes[persons == person]
        low, high = np.nanmax(own[:, :2], axis=0), np.nanmin(own[:, 2:], axis=0)
        assert ((low <= homes) & (homes < high)).all(axis=1).sum() >= 5


def test_a_key_stops_many_calls_from_averaging_out():
    def error(**options):
        calls = [wk.cloak(SECRETS * 100, radius=500, **options)[0] for _ in range(30)]
        return np.linalg.norm(np.mean(calls, axis=0) - SECRETS * 100, axis=1).mean()

    assert error(key="a secret") > CELL > error()
