import pickle
import subprocess
import sys

import numpy as np
import pytest
import waykin as wk
from numpy.testing import assert_allclose, assert_array_equal
from waykin.collection.sphere import great_circle
from waykin.privacy import anonymizing

ZIGZAG = np.array([(0, 0), (1000, 0), (1000, 1000), (2000, 1000)], float)


def road(y, fixes=2):
    return np.linspace((0, y), (1000, y), fixes)


def one_group(points, times=None, persons=None, lonlat=False, measure=None):
    """The release in which everybody is in the one group."""
    persons = range(len(points)) if persons is None else persons
    trips = wk.Trajectories.from_arrays(points, times, persons=persons, lonlat=lonlat)
    release = wk.anonymize(trips, measure or wk.Frechet(), k=len(set(persons)))
    assert release.sizes.tolist() == [len(set(persons))]
    return release


def town(count=60, *, axes=2, origin=0.0, **options):
    rng = np.random.default_rng(1)
    lengths = rng.integers(1, 12, count)
    points = [rng.normal(0, 1, axes) + rng.normal(0, 0.1, (n, axes)).cumsum(0) for n in lengths]
    seconds = [rng.integers(3600) + rng.integers(0, 90, n).cumsum() for n in lengths]
    return wk.Trajectories.from_arrays(
        points,
        None if origin is None else [origin + each for each in seconds],
        ids=[f"secret-trip-{i}" for i in range(count)],
        persons=[f"secret-person-{i}" for i in rng.integers(0, 20, count)],
        **options,
    )


def plain_average(trips, count):
    """The documented rule, one trip at a time. Columns are x, y and time."""

    def sampled(trip):
        covered = np.r_[0, np.linalg.norm(np.diff(trip.points, axis=0), axis=1).cumsum()]
        at = np.linspace(0, covered[-1], count)
        return np.transpose([np.interp(at, covered, each) for each in (*trip.points.T, trip.times)])

    def lower_median(values):
        return np.sort(values, axis=0)[(len(values) - 1) // 2]

    def capped(values, axis=()):
        sizes = np.sqrt((values**2).sum(axis=axis, keepdims=True))
        return values * np.minimum(sizes, 2 * lower_median(sizes)) / np.maximum(sizes, 1e-300)

    people = np.array(
        [np.mean([sampled(t) for t in trips[trips.persons == p]], 0) for p in set(trips.persons)]
    )
    routes, times = people[..., :2], people[..., 2]
    middles = (routes[:, :1] + routes[:, -1:]) / 2
    lines = np.linspace(routes[:, 0], routes[:, -1], count, axis=1) - middles
    parts = [lines]
    for lowest in (1, 2, 4, 8, 16):
        numbers = np.arange(lowest, min(2 * lowest, count - 1))
        sines = np.sin(np.outer(np.linspace(0, np.pi, count), numbers))
        parts.append(sines @ np.linalg.pinv(sines) @ (routes - middles - lines))
    shapes = sum(capped(part, axis=(1, 2)) for part in parts)
    shape = np.median(shapes, axis=0)
    route = middles.mean(axis=0) + shape + capped(shapes - shape, axis=2).mean(axis=0)
    slowness = np.array([s / np.median(s) if np.median(s) else s * 0 + 1 for s in np.diff(times)])
    usual = lower_median(slowness)
    pace = np.r_[0, (usual + capped(slowness - usual).mean(axis=0)).cumsum()]
    return route, times[:, 0].mean() + pace / pace[-1] * capped(times[:, -1] - times[:, 0]).mean()


@pytest.mark.parametrize("batch", [100, 1 << 16])
def test_the_release_is_the_plain_average_of_each_group(batch, monkeypatch):
    monkeypatch.setattr(anonymizing, "BATCH", batch)
    trips, measure = town(), wk.Frechet("10min")
    release = wk.anonymize(trips, measure, k=4, outliers=3)
    labels = wk.k_gather(trips, measure, k=4, outliers=3, persons=trips.persons).labels
    groups = [trips[labels == label] for label in range(labels.max() + 1)]
    groups.sort(key=lambda group: plain_average(group, 32)[1][0])
    distances, shifts = [], []
    for group, published, size in zip(groups, release.trajectories, release.sizes, strict=True):
        route, times = plain_average(group, 32)
        assert_allclose(published.points, route, atol=1e-9)
        assert_allclose(published.times, times, atol=1e-5)
        assert size == len(set(group.persons)) >= 4
        distances += [wk.distance(trip, route, wk.Frechet()) for trip in group]
        shifts += [abs(trip.times[[0, -1]] - times[[0, -1]]).max() for trip in group]
    assert release.distortion == pytest.approx(np.mean(distances))
    assert release.max_distortion == pytest.approx(max(distances))
    assert release.time_shift == pytest.approx(np.mean(shifts))
    assert release.left_out == (labels < 0).sum()
    assert release.people_left_out == len(set(trips.persons) - set(trips.persons[labels >= 0]))


def test_fifty_trips_by_one_person_count_once():
    roads = [road(0)] * 50 + [road(y) for y in (100, 200, 300, 450)]
    release = one_group(roads, persons=["commuter"] * 50 + list("abcd"))
    assert_allclose(release.trajectories[0].points[:, 1], 210)


def test_a_person_in_many_groups_has_strangers_in_each():
    roads = [road(0)] * 50 + [road(600)] * 12
    trips = wk.Trajectories.from_arrays(roads, persons=["commuter"] * 50 + list(range(12)))
    release = wk.anonymize(trips, wk.Frechet(), k=4)
    assert len(release.sizes) > 1
    assert release.sizes.min() >= 4
    assert min(published.points[:, 1].min() for published in release.trajectories) > 449


def test_a_dense_trip_counts_once_and_its_number_of_fixes_is_not_told():
    (published,) = one_group([road(0, 5001), road(100), road(500)]).trajectories
    assert_allclose(published.points, road(200, 32), atol=1e-6)


@pytest.mark.parametrize("others", [1, 4])
@pytest.mark.parametrize("rest", [[(5, 5)], [(5, 5)] * 9])
def test_the_only_one_who_moves_is_not_published_in_miniature(others, rest):
    (published,) = one_group([ZIGZAG] + [rest] * others).trajectories
    assert np.ptp(published.points, axis=0).max() < 1e-9


@pytest.mark.parametrize("fixes", [2, 3, 4, 33, None])
def test_the_only_detailed_trip_does_not_lend_its_bends_to_the_average(fixes):
    winding = road(0, 200) + np.sin(np.linspace(0, 9 * np.pi, 200))[:, None] * (0, 80)
    trips = wk.Trajectories.from_arrays([winding, road(100), road(200)], persons=[1, 2, 3])
    (published,) = wk.anonymize(trips, wk.Frechet(), k=3, fixes=fixes).trajectories
    assert_allclose(published.points, road(100, fixes or 32), atol=1e-6)


def test_a_route_that_everyone_takes_keeps_its_shape():
    (published,) = one_group([ZIGZAG + shift for shift in (-50, 20, 30)]).trajectories
    assert wk.distance(published, ZIGZAG, wk.Frechet()) < 3000 / 31 / 2


def test_a_long_trip_does_not_show_through_the_jitter_of_parked_people():
    parked = np.random.default_rng(0).normal(0, 5, (4, 500, 2))
    (published,) = one_group([ZIGZAG, *parked]).trajectories
    assert np.ptp(published.points, axis=0).max() < 20


@pytest.mark.parametrize("measure", [wk.Frechet(), wk.Frechet("1min")])
def test_people_who_travel_at_different_hours_do_not_move_the_average_in_turn(measure):
    points, seconds = [ZIGZAG, road(0, 4), road(900, 4)], np.arange(4) * 100
    (together,) = one_group(points, [seconds] * 3).trajectories
    apart = one_group(points, [seconds, seconds + 3000, seconds + 9000], measure=measure)
    assert_allclose(apart.trajectories[0].points, together.points)
    assert_allclose(apart.trajectories[0].times, together.times + 4000)


def test_one_persons_detour_from_a_shared_route_does_not_show():
    to_the_clinic = [(0, 0), (500, 0), (500, -150), (500, 0), *ZIGZAG[1:]]
    (published,) = one_group([to_the_clinic, ZIGZAG, ZIGZAG]).trajectories
    assert_allclose(published.points, one_group([ZIGZAG] * 3).trajectories[0].points, atol=1e-6)


def test_the_only_one_with_heights_does_not_lend_them_to_the_average():
    routes = np.random.default_rng(0).normal(0, 300, (3, 4, 3)) * (1, 1, 0)
    routes[0, :, 2] = 0, 40, -25, 0
    assert not one_group(routes).trajectories[0].points[:, 2].any()


@pytest.mark.parametrize(
    ("stops", "others"), [([300], 1), ([300], 4), ([300, 700], 1), ([200, 500, 800], 0)]
)
def test_a_stop_of_ones_own_shows_neither_where_nor_for_how_long(stops, others):
    points = [[(0, 0), (x, 0), (x, 0), (1000, 0)] for x in stops] + [road(9)] * others
    times = [[0, x, x + 30_000, 31_000] for x in stops] + [[0, 1000]] * others
    steps = np.diff(one_group(points, times).trajectories[0].times)
    assert_allclose(steps, steps.mean())
    assert steps.sum() <= 2000 or len(stops) > others


def test_a_stop_that_everyone_makes_is_kept():
    points = [[(0, y), (500, y), (500, y), (1000, y)] for y in range(3)]
    (published,) = one_group(points, [[0, 50, 950, 1000]] * 3).trajectories
    assert np.diff(published.times).max() > 900


def test_the_pieces_of_a_split_are_one_person():
    hours = np.arange(20) // 2 * 3600 + np.arange(20) % 2
    days = wk.Trajectories.from_arrays([np.tile(road(y), (10, 1)) for y in (0, 90)], [hours] * 2)
    trips = days.split(gap="30min")
    with pytest.raises(ValueError, match="ids_are_persons"):
        wk.anonymize(trips, wk.Frechet(), k=2)
    with pytest.raises(ValueError, match="2 different people, fewer than k=3"):
        wk.anonymize(trips, wk.Frechet(), k=3, ids_are_persons=True)
    for published in wk.anonymize(trips, wk.Frechet(), k=2, ids_are_persons=True).trajectories:
        assert_allclose(published.points[:, 1], 45)


def test_known_persons_overrule_the_claim_that_ids_are_persons():
    trips = wk.Trajectories.from_arrays([road(0), road(1)], persons=["ann", "ann"])
    with pytest.raises(ValueError, match="fewer than k=2"):
        wk.anonymize(trips, wk.Frechet(), k=2, ids_are_persons=True)


def test_the_order_of_the_input_does_not_show():
    roads = [road(1000 * street + lane) for street in range(8) for lane in (0, 1, 5)]
    trips = wk.Trajectories.from_arrays(roads, persons=range(24))
    for seed in range(3):
        shuffled = trips[np.random.default_rng(seed).permutation(24)]
        published = wk.anonymize(shuffled, wk.Frechet(), k=3).trajectories
        assert published.ids.tolist() == list(range(8))
        assert_allclose([trip.points[0, 1] for trip in published], np.arange(8) * 1000 + 2)


@pytest.mark.parametrize("measure", [wk.Edit(), wk.Jaccard(), wk.MetricEdit(), wk.DTW()])
def test_no_name_is_in_the_release_its_pickle_or_its_file(measure, tmp_path):
    frame = town().to_frame().rename(columns={"person": "secret-column"})
    frame["place"] = [f"secret-place-{i % 9}" for i in range(len(frame))]
    trips = wk.Trajectories.from_frame(frame, person="secret-column")
    release = wk.anonymize(trips, measure, k=3, outliers=2)
    release.write(tmp_path / "out.csv")
    text = (tmp_path / "out.csv").read_text()
    assert text.startswith("id,time,x,y,people\n")
    assert "secret" not in f"{text} {release!r} {release.trajectories!r} {pickle.dumps(release)}"
    assert repr(pickle.loads(pickle.dumps(release))) == repr(release)


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ([[(179.9, 0), (-179.9, 1)], [(-179.9, 0), (179.9, 1)]], [(180, 0), (180, 1)]),
        ([[(190, 0), (190, 1)], [(-170, 0), (-170, 1)]], [(-170, 0), (-170, 1)]),
        ([[(lon, 89), (lon, 89.5)] for lon in (0, 120, 240)], [(0, 90), (0, 90)]),
    ],
)
def test_averages_cross_the_antimeridian_and_the_pole(points, expected):
    (published,) = one_group(points, lonlat=True).trajectories
    assert great_circle(published.points[[0, -1]], np.array(expected, float)).max() < 1
    assert np.abs(published.points[:, 0]).max() <= 180


@pytest.mark.parametrize("name", ["out.csv", "it's [1].CSV.gz", "out.parquet"])
@pytest.mark.parametrize(
    "options",
    [
        {"origin": None, "axes": 3},
        {"lonlat": True},
        {"origin": np.datetime64("2024-05-01T08:00:00")},
        {"origin": np.datetime64("2024-05-01T08:00:00"), "tz": "Asia/Tokyo", "lonlat": True},
    ],
)
def test_the_file_reads_back(name, options, tmp_path):
    release = wk.anonymize(town(**options), wk.Frechet(), k=5)
    release.write(tmp_path / name)
    (file,) = tmp_path.iterdir()
    read = wk.read(file, person="people")
    assert file.name == name
    assert read._fixes.clock is release.trajectories._fixes.clock
    assert_array_equal(read.persons.astype(int), release.sizes)
    for ours, theirs in zip(release.trajectories, read, strict=True):
        assert_array_equal(ours.points, theirs.points)
        assert_array_equal(ours.times, theirs.times)


def test_writing_needs_no_data_frame_library(tmp_path):
    script = """
import sys
sys.modules.update(pandas=None, pyarrow=None, polars=None)
import waykin as wk
trips = wk.Trajectories.from_arrays([[(0, 0)], [(2, 2)]], [[0], [9]], persons=[1, 2], tz="UTC")
for name in ("out.csv", "out.parquet"):
    wk.anonymize(trips, wk.Frechet(), k=2).write(name)
    assert wk.read(name)[0].points[0].tolist() == [1, 1]
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_an_unknown_suffix_writes_nothing(tmp_path):
    with pytest.raises(ValueError, match=r"end its name in \.csv"):
        one_group([road(0), road(1)]).write(tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("trips", "options", "cause"),
    [
        (town(), {"k": 1}, "k=1 hides nobody"),
        (town(), {"k": 2.5}, "whole number"),
        (town(), {"k": 2, "fixes": 10**12}, "smaller fixes="),
        (town(), {"k": 2, "ids_are_persons": "no"}, "True or False"),
        (town()[:0], {"k": 2}, "fewer than k=2"),
        ([road(0), road(1)], {"k": 2}, "must be a collection"),
        (wk.Trajectories.from_places(["ab", "ab"], persons=[1, 2]), {"k": 2}, "needs positions"),
    ],
)
def test_bad_input_is_named(trips, options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        wk.anonymize(trips, wk.Frechet(), **options)


def test_no_real_fix_of_a_taxi_is_published(shared):
    trips = wk.read(shared / "data" / "porto_trips.parquet")
    release = wk.anonymize(trips, wk.Frechet("15min"), k=5)
    assert release.sizes.min() >= 5
    real, published = (set(map(tuple, t._fixes.points)) for t in (trips, release.trajectories))
    assert not real & published
