import pickle
from itertools import pairwise

import numpy as np
import pytest
import waykin as wk
from waykin.geometry import from_local

from_arrays = wk.Trajectories.from_arrays
BRIDGE = [(200, 0), (600, 0)]


def spans(passes):
    return list(zip(passes.start.round(6).tolist(), passes.end.round(6).tolist(), strict=True))


def along(xs, times=None, y=0):
    return from_arrays([[(x, y) for x in xs]], None if times is None else [times])


def laps(seed, fixes=40):
    """A route, and a noisy track that goes round it and the rest of a circle a few times."""
    rng = np.random.default_rng(seed)
    angles = np.linspace(0, 3, 5), rng.uniform(0.3, 1.1, fixes).cumsum()
    route, track = (100 * np.column_stack([np.cos(a), np.sin(a)]) for a in angles)
    return route, track + rng.normal(0, 8, track.shape)


def all_parts(route, track, measure):
    """The distance to each run of fixes, by its first and last."""
    ends = [(a, b) for a in range(len(track)) for b in range(a, len(track))]
    distances = wk.cdist([route], [track[a : b + 1] for a, b in ends], measure)[0]
    return dict(zip(ends, distances, strict=True))


def most_that_fit(ends):
    count, reached = 0, -1
    for first, last in sorted(ends, key=lambda part: part[1]):
        if first > reached:
            count, reached = count + 1, last
    return count


def check_against_all_parts(route, track, measure, radius):
    parts = all_parts(route, track, measure)
    near = [ends for ends, distance in parts.items() if distance <= radius]
    passes, reached = wk.find(route, [track], measure, radius), -1
    assert len(passes) == most_that_fit(near) > 0
    for number, (ends, distance) in enumerate(zip(spans(passes), passes.distance, strict=True)):
        allowed = [
            (a, b)
            for a, b in near
            if a > reached
            and most_that_fit(n for n in near if n[0] > b) == len(passes) - number - 1
        ]
        assert ends in allowed
        assert distance == parts[ends] == min(map(parts.get, allowed))
        reached = ends[1]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize(("measure", "radius"), [(wk.DiscreteFrechet(), 60), (wk.DTW(), 200)])
def test_runs_of_fixes_against_every_part(measure, radius, seed):
    check_against_all_parts(*laps(seed), measure, radius)


@pytest.mark.parametrize("seed", range(8))
def test_places_against_every_part(seed):
    track = "".join(np.random.default_rng(seed).choice(list("abcx"), 30))
    check_against_all_parts("abcab", track, wk.Edit(), 2 + seed % 3)


@pytest.mark.parametrize("seed", range(8))
def test_frechet_against_finely_cut_parts(seed):
    route, track = laps(seed, fixes=22)
    passes = wk.find(route, [track], wk.Frechet(), 45)
    numbers = np.arange(0, len(track) - 0.9, 1 / 6)
    fine = np.column_stack([np.interp(numbers, range(len(track)), axis) for axis in track.T])
    near = {ends: d for ends, d in all_parts(route, fine, wk.Frechet()).items() if d <= 45}
    assert len(passes) >= most_that_fit(near) > 0
    np.testing.assert_allclose(
        passes.distance, wk.cdist([route], passes.trajectories, wk.Frechet())[0]
    )
    assert (passes.distance <= 45).all()
    assert all(a[1] <= b[0] for a, b in pairwise(spans(passes)))
    for (start, end), distance in zip(spans(passes), passes.distance, strict=True):
        rivals = [d for (a, b), d in near.items() if a / 6 < end and start < b / 6]
        assert distance <= min(rivals, default=45) + 1e-6


@pytest.mark.parametrize("origin", [(-8.6, 41.1), (180, 10), (0, 90)])
@pytest.mark.parametrize(("measure", "radius"), [(wk.Frechet(), 45), (wk.DTW(), 200)])
def test_the_globe_gives_what_the_plane_does(origin, measure, radius):
    route, track = laps(0)
    flat = wk.find(route, [track], measure, radius)
    trips = from_arrays([from_local(origin, track, True)], lonlat=True)
    passes = wk.find(from_local(origin, route, True), trips, measure, radius)
    np.testing.assert_allclose(spans(passes), spans(flat), atol=1e-3)
    np.testing.assert_allclose(passes.distance, flat.distance, atol=1e-3)


def test_a_pass_within_one_step_across_an_ocean():
    flight = from_arrays([[(-60, 0), (0, 0)]], lonlat=True)
    passes = wk.find([(-45, 1e-4), (-30, 1e-4)], flight, wk.Frechet(), 50)
    assert spans(passes) == [(0.25, 0.5)]
    assert passes.distance[0] == pytest.approx(11.2, abs=0.05)


def test_a_pass_starts_and_ends_between_fixes_and_has_a_direction():
    assert spans(wk.find(BRIDGE, along([0, 800], [0, 80], y=5), wk.Frechet(), 5)) == [(20, 60)]
    assert spans(wk.find(BRIDGE, along([0, 800]), wk.Frechet(), 0)) == [(0.25, 0.75)]
    assert not wk.find(BRIDGE, along([800, 0]), wk.Frechet(), 50)
    assert not wk.find(BRIDGE, along([0, 800]), wk.DiscreteFrechet(), 50)


def test_laps_of_a_loop_meet_end_to_start():
    loop = [(0, 0), (100, 0), (100, 100), (0, 100)]
    passes = wk.find([*loop, (0, 0)], [loop * 3 + [(0, 0)]], wk.Frechet(), 10)
    assert spans(passes) == [(0, 4), (4, 8), (8, 12)]


def test_of_equals_the_ends_are_nearest_the_routes():
    track = [(x, 30 * (x == 400)) for x in range(180, 640, 20)]
    route = [(x, 0) for x in range(200, 620, 20)]
    for measure in wk.Frechet(), wk.DiscreteFrechet():
        assert spans(wk.find(route, [track], measure, 40)) == [(1, 21)]
    assert spans(wk.find("abc", ["xaxbcx"], wk.Edit(), 1)) == [(1, 4)]


@pytest.mark.parametrize("measure", [wk.Frechet(), wk.DiscreteFrechet()])
def test_waits_at_the_ends_are_trimmed(measure):
    xs = [0, 200, 202, 199, 203, 400, 597, 601, 598, 600, 800]
    passes = wk.find([(200, 0), (400, 0), (600, 0)], along(xs, np.arange(11) * 60), measure, 50)
    assert (spans(passes), passes.distance.tolist()) == ([(240, 360)], [3])


def test_a_wait_at_the_next_berth_is_trimmed_but_not_one_on_the_way():
    track = [(200, 0), (200, 25), (200, 25), (300, 30), (300, 30), (600, 0)]
    trips = from_arrays([track], [[0, 10, 500, 520, 600, 660]])
    assert spans(wk.find(BRIDGE, trips, wk.Frechet(), 120)) == [(500, 660)]


def test_steady_travel_is_not_trimmed():
    passes = wk.find(BRIDGE, along(range(800), range(800)), wk.Frechet(), 100)
    assert spans(passes) == [(200, 600)]


def test_no_pass_includes_a_gap():
    trips = along([0, 300, 500, 800], [0, 2000, 2601, 3000])
    with pytest.warns(UserWarning, match="gaps"):
        assert not wk.find(BRIDGE, trips, wk.Frechet(), 50, max_gap=600)
    assert wk.find(BRIDGE, trips, wk.Frechet(), 50, max_gap="inf")


def test_the_table(tmp_path):
    times = np.datetime64("2024-07-01T12:00") + np.array([[0, 40, 80]] * 2, "m8[s]")
    paths = [[(0, 900), (400, 900), (800, 900)], [(0, 3), (400, 3), (800, 3)]]
    trips = from_arrays(paths, times, ids=["a", "b"], persons=["ann", "bob"], tz="Europe/Lisbon")
    found = wk.find(BRIDGE, trips.assign(fare=np.arange(6)), wk.Frechet(), 20)
    passes = pickle.loads(pickle.dumps(found))
    assert repr(passes) == "<Passes: 1 in 2 trajectories>"
    row = passes.to_frame().iloc[0]
    assert (row.id, row.person, str(row.start)) == ("b", "bob", "2024-07-01 12:00:20+01:00")
    assert passes.trajectories[0].points.tolist() == [[200, 3], [400, 3], [600, 3]]
    assert passes.trajectories["fare"].tolist() == [3, 4, 4]
    assert passes.trajectories.sources.tolist() == ["b"]
    passes.write(tmp_path / "passes.csv")
    assert (tmp_path / "passes.csv").read_text().splitlines()[0] == ",".join(row.index)
    for none in passes[:0], wk.find(BRIDGE, trips[:0], wk.DTW(), 20):
        assert len(none.to_frame()) == len(none.trajectories) == 0


def test_trajectories_outside_their_collection_keep_their_persons_and_zone():
    times = [["2024-07-01 12:00", "2024-07-01 12:01"]]
    trips = from_arrays([[(0, 3), (800, 3)]], times, persons=["ann"], tz="Europe/Lisbon")
    whole = wk.find(BRIDGE, trips, wk.Frechet(), 20).to_frame()
    for given in trips[0], list(trips):
        assert wk.find(BRIDGE, given, wk.Frechet(), 20).to_frame().equals(whole)


def test_a_ball_round_the_route_is_found_wherever_its_centre_is():
    triangle = [(100, 0), (-50, 86.6), (-50, -86.6)]
    assert len(wk.find(triangle, [triangle], wk.Frechet(), 99.5)) == 1
    with pytest.raises(ValueError, match="standing there would be a pass"):
        wk.find(triangle, [triangle], wk.Frechet(), 100)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((BRIDGE, [BRIDGE], wk.Hausdorff(), 1), "find cannot use Hausdorff"),
        ((BRIDGE, [BRIDGE], wk.Frechet(window=0), 1), "no window="),
        ((BRIDGE, [BRIDGE], wk.DTW(band=3), 1), "no band="),
        (("ab", ["ab"], wk.Edit(normalize=True), 0), "no normalize="),
        (("ab", ["ab"], wk.Edit(), 2), "deleting all 2 places"),
        (([(0, 0)], [BRIDGE], wk.Frechet(), 0), "standing there"),
        ((BRIDGE, [BRIDGE], wk.DTW(), np.inf), "radius must be"),
        (([(0, 0, 0)], [BRIDGE], wk.DTW(), 1), "height"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(ValueError, match=message):
        wk.find(*arguments)
