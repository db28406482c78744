import pickle
import re
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
import waykin as wk
from waykin import forecast as fc
from waykin.forecast.fitting.fit import MODELS

NOW = 3000.0
BOX = (-3000, -3000, 3000, 3000)


@pytest.fixture(scope="module")
def drives():
    """Irregular fixes of 150 objects whose velocity fades over two minutes."""
    rng = np.random.default_rng(0)
    velocity, path, kept = rng.normal(0, 8, (150, 2)), [np.zeros((150, 2))], np.exp(-5 / 120)
    for _ in range(999):
        velocity = kept * velocity + rng.normal(0, 8 * np.sqrt(1 - kept**2), (150, 2))
        path.append(path[-1] + 5 * velocity)
    seen = rng.random((150, 1000)) < 0.4
    path = np.swapaxes(path, 0, 1)
    return [p[s] for p, s in zip(path, seen, strict=True)], [5.0 * np.flatnonzero(s) for s in seen]


@pytest.fixture(scope="module")
def trips(drives):
    return wk.Trajectories.from_arrays(*drives)


def lines(times, **options):
    return wk.Trajectories.from_arrays(
        [np.c_[np.arange(len(t)) * 100.0, np.zeros(len(t))] for t in times], times, **options
    )


@pytest.mark.parametrize("model", MODELS)
def test_fixes_after_now_change_nothing(drives, model):
    drives = [column[:25] for column in drives]
    trips = wk.Trajectories.from_arrays(*drives)
    points = [p[t <= NOW] for p, t in zip(*drives, strict=True)]
    times = [t[t <= NOW] for t in drives[1]]
    cut = wk.Trajectories.from_arrays(points, times)
    wild = wk.Trajectories.from_arrays(
        [np.vstack([p, [[9e6, 9e6]]]) for p in points] + [np.zeros((2, 2))],
        [np.append(t, NOW + 0.001) for t in times] + [[NOW + 1, NOW + 2]],
    )
    first, *others = (fc.fit(known, now=NOW, model=model) for known in (cut, trips, wild))
    for other in others:
        assert repr(other) == repr(first)
        assert other.probability(BOX, 300).tolist() == first.probability(BOX, 300).tolist()
        assert other.count(BOX, 300).pmf.tolist() == first.count(BOX, 300).pmf.tolist()


def test_the_default_finds_the_fading_time_and_pickles(trips):
    model = pickle.loads(pickle.dumps(fc.fit(trips, now=NOW)))
    assert 80 < model.tau < 140
    assert "calibrated" in repr(model)


def test_calibration_makes_coverage_true(trips):
    models = {
        "momentum": {"model": "momentum"},
        "clt": {"model": "clt"},
        "paper": {"model": "clt", "calibrate": False},
    }
    table = fc.compare(trips, models, ["5min"], now=[2000, 4400])
    table = table.set_index("model")
    assert table.coverage[["momentum", "clt"]].between(0.85, 0.95).all()
    assert table.coverage["paper"] < 0.4
    assert table.mean_error.idxmin() == table.energy_score.idxmin() == "momentum"
    assert table.count_coverage["momentum"] >= 0.8


def test_only_a_fleet_that_returns_home_drifts_there(trips):
    assert fc.fit(trips, now=NOW).homing is None
    rng, path = np.random.default_rng(0), [np.zeros((60, 2))]
    for _ in range(300):
        path.append(0.9 * path[-1] + rng.normal(0, 100, (60, 2)))
    tethered = wk.Trajectories.from_arrays(
        list(np.swapaxes(path, 0, 1) + 5000), [np.arange(301) * 60] * 60
    )
    model = fc.fit(tethered, now=18_000, model="momentum")
    assert model.center("8min") == pytest.approx(5000 + 0.9**8 * path[-1], abs=90)
    for learnt in model.homing, model.calibration:
        assert re.fullmatch(r"<\w+: .{20,70}>", repr(learnt))
    box, times = (5100, 4000, 5300, 6000), np.arange(0.5, 600)
    sampled = np.mean([model.probability(box, time) for time in times], axis=0)
    assert model.mean_during(box, 0, 600) == pytest.approx(sampled, abs=1e-3)


def test_latest_trajectory_per_person_and_max_age():
    trips = lines(
        [[0, 10], [80, 90], [0, 20], [200, 210], [30, 40]],
        ids=["old", "new", "stale", "future", "just"],
        persons=["ann", "ann", "bo", "cy", "di"],
    )
    model = fc.fit(trips, now=100, model="linear", max_age=60, cloak_radius=[1, 0, 1, 1, 7])
    assert model.ids.tolist() == ["new", "just"]
    assert (model.left_out, model.age.tolist()) == (1, [10, 60])
    assert model.center(5).tolist() == [[250, 0], [750, 0]]
    assert "1 cloaked" in repr(model)
    assert fc.fit(trips, now=9999, model="linear").count(BOX, 0).objects == 0


def test_trips_of_unknown_persons_are_not_one_person():
    rows = {"id": [1, 2, 3, 4], "person": [None, None, "ann", "ann"], "time": [0, 1, 2, 3]}
    trips = wk.Trajectories.from_frame(pd.DataFrame(rows).assign(x=0.0, y=0.0), person="person")
    assert fc.fit(trips, now=5, model="still").ids.tolist() == [1, 2, 4]


def test_the_papers_model_resamples_at_the_median_interval():
    points = np.c_[np.cumsum([0, 10, 30, 10, 30]), np.zeros(5)]
    trips = wk.Trajectories.from_arrays([points], [np.arange(5) * 10])
    fitted = fc.fit(trips, now=40, model="clt", calibrate=False)
    expected = fc.Gaussian([80, 0], [2, 0], [4 / 3, 0], step=10)
    box = (150, -1, 210, 1)
    assert fitted.probability(box, 60) == pytest.approx(expected.probability(box, 60))


def test_too_little_history():
    trips = lines([[0, 10, 20]])
    with pytest.raises(ValueError, match=r"it takes 30 fixes .* there are 2.*calibrate=False"):
        fc.fit(trips, now=20)
    assert fc.fit(trips, now=20, calibrate=False).center(10) == pytest.approx(
        np.array([[300, 0]]), abs=0.1
    )


@pytest.mark.parametrize("model", MODELS)
def test_single_fixes_and_repeated_times(model):
    fitted = fc.fit(lines([[5], [5, 5, 5]]), now=5, model=model, calibrate=False)
    assert fitted.center(60).tolist() == [[0, 0], [200, 0]]


def test_a_fleet_that_never_moves():
    trips = wk.Trajectories.from_arrays([np.ones((99, 2))], [np.arange(99)])
    assert fc.fit(trips, now=98).probability((0, 0, 2, 2), 600) == 1


def test_ways_to_write_now():
    zoned = lines([[datetime(2024, 5, 1, 12, minute, tzinfo=UTC) for minute in range(3)]])
    for now, tz in [
        ("2024-05-01 14:01:30+02:00", None),
        ("2024-05-01 14:01:30", "Europe/Berlin"),
        (datetime(2024, 5, 1, 12, 1, 30, tzinfo=UTC), None),
        (np.datetime64("2024-05-01T12:01:30"), None),
        (1714564890, None),
    ]:
        assert fc.fit(zoned, now=now, tz=tz, model="still").age.tolist() == [30]
    with pytest.raises(ValueError, match="give tz="):
        fc.fit(zoned, now="2024-05-01 12:01:30")
    with pytest.raises(ValueError, match="before the first fix"):
        fc.fit(zoned, now="2023-05-01 12:00Z")
    with pytest.raises(ValueError, match="plain seconds"):
        fc.fit(lines([[0, 1]]), now="2024-05-01 12:00")


def test_refusals(trips):
    with pytest.raises(ValueError, match="retime"):
        fc.fit(trips.retime("start"), now=10)
    with pytest.raises(ValueError, match="positions and times"):
        fc.fit(wk.Trajectories.from_arrays([np.zeros((2, 2))]), now=0)
    with pytest.raises(ValueError, match="model must be 'routes' or"):
        fc.fit(trips, now=NOW, model="kalman")
    with pytest.raises(ValueError, match="cannot be scored"):
        fc.compare(trips, "linear", "1d")


def test_a_fleet_as_wide_as_the_globe():
    starts = np.array([[179.99, 0], [-70, 75], [20, -50]])
    truth = fc.Linear(starts, [12, 5], lonlat=True)
    times = np.arange(0, 200, 20.0)
    points = np.stack([truth.center(time) for time in times], axis=1)
    trips = wk.Trajectories.from_arrays(list(points), [times] * 3, lonlat=True)
    fitted = fc.fit(trips, now=190, model="linear")
    assert fitted.expected_distance(truth.center(790), 600) == pytest.approx(0, abs=0.01)


def test_every_column_of_a_small_backtest():
    trips = lines([[0, 10, 20], [0, 10, 20], [0, 10], [12, 16, 20]])
    box = (175, -1, 300, 1)
    table = fc.compare(trips, "heading", 10, now=10, boxes=box, max_objects=1)
    heading, still, as_now = table.set_index("model").to_dict("index").values()
    count = fc.fit(trips, now=10, model="heading").count(box, 10)
    assert heading.pop("energy_score") == pytest.approx(50 - 100 / 6, rel=0.01)
    assert heading == pytest.approx(
        {
            "horizon": 10,
            "forecasts": 2,
            "mean_error": 50,
            "mean_deviation": 50,
            "max_deviation": 50,
            "coverage": 0,
            "queries": 1,
            "true_count": 3,  # One of the known has ended, and another has arrived.
            "count_rmse": 3 - count.mean,
            "count_error_of_mean": 3 - count.mean,
            "count_expected_error": count.expected_error(3),
            "count_coverage": float(count.interval()[1] >= 3),
            "count_width": np.ptp(count.interval()),
            "accuracy_ratio": count.mean / 3,
            "kept_by_threshold": 1,
            "kept_by_max_objects": 0.5,
            "kept_by_both": 0.5,
        }
    )
    assert (still["mean_error"], still["energy_score"]) == (100, 100)
    assert (as_now["forecasts"], as_now["count_rmse"]) == (0, 3)


@pytest.mark.parametrize("name", ["porto_trips"])
def test_stated_confidence_is_true_on_real_fleets(shared, name):
    models = {"routes": {}, "clt": {"model": "clt", "calibrate": False}}
    table = fc.compare(
        wk.read(shared / "data" / f"{name}.parquet"), models, ["1min", "10min"], times=6
    )
    ours, papers = (table[table.model == model].set_index("horizon") for model in ("routes", "clt"))
    assert ours.coverage.between(0.85, 0.95).all()
    # Six times give too few independent counts to judge each horizon alone.
    assert ours.count_coverage.mean() >= 0.85
    assert (ours.mean_error < papers.mean_error).all()
