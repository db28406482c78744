import numpy as np
import pytest
from waykin import Trajectories


def kept(xs, max_speed, times=None):
    """The numbers of the fixes that stay, of a track along a line."""
    numbers = np.arange(len(xs))
    points = np.column_stack([xs, np.zeros(len(xs))])
    trips = Trajectories.from_arrays([points], [numbers if times is None else times])
    return trips.assign(number=numbers).drop_jumps(max_speed)["number"].tolist()


def dropped(xs, max_speed, every=1):
    return sorted(set(range(len(xs))) - set(kept(xs, max_speed, every * np.arange(len(xs)))))


def journey(*parts, every=10):
    """Positions from pairs of a number of steps and their speed."""
    return np.cumsum([0.0] + [speed * every for steps, speed in parts for _ in range(steps)])


@pytest.mark.parametrize(
    ("xs", "times", "expected"),
    [
        ([900, 1, 2, 3], None, [1, 2, 3]),
        ([0, 1, 2, 900], None, [0, 1, 2]),
        ([0, 1, 900, 901, 902, 5, 6], None, [0, 1, 5, 6]),
        ([0, 1, 1, 2], [0, 1, 1, 2], [0, 1, 2, 3]),
        ([0, 900, 1, 2], [0, 1, 1, 2], [0, 2, 3]),
        ([0, 900, 1, 2], [0, 1000, 1001, 2000], [0, 2, 3]),
        ([0, 0.2, 0.4, 0.6], [0, 0.1, 0.2, 0.3], [0, 1, 2, 3]),
    ],
)
def test_small_cases(xs, times, expected):
    assert kept(xs, 2, times) == expected


@pytest.mark.parametrize("seed", range(20))
def test_without_a_lasting_move_as_many_as_possible_stay_within_the_limit(seed):
    xs = np.random.default_rng(seed).normal(0, 3, 60)
    longest = []
    for j, x in enumerate(xs):
        longest.append(
            1 + max((longest[i] for i in range(j) if abs(x - xs[i]) <= j - i), default=0)
        )
    stay = kept(xs, 1)
    assert len(stay) == max(longest)
    assert (abs(np.diff(xs[stay])) <= np.diff(stay)).all()


@pytest.mark.parametrize("length", [1, 5, 6, 150])
def test_an_excursion_that_comes_back_goes(length):
    xs = journey((400, 15))
    xs[100 : 100 + length] += 1e6
    assert dropped(xs, 70, every=10) == [*range(100, 100 + length)]


def test_a_long_burst_of_noise_goes():
    xs = np.arange(3000.0)
    xs[500:2500] = np.random.default_rng(0).uniform(1e6, 1e9, 2000)
    assert dropped(xs, 2) == [*range(500, 2500)]
    assert dropped(xs[:800], 2) == [*range(500, 800)]


@pytest.mark.parametrize("length", [1, 5, 30])
def test_a_brief_bad_run_at_either_end_goes(length):
    xs = journey((300, 15), every=1)
    xs[:length] = xs[-length:] = -1e6
    assert dropped(xs, 70) == [*range(length), *range(301 - length, 301)]


@pytest.mark.parametrize("bad", [range(2, 10), range(31, 39)])
def test_a_short_excursion_near_an_end_goes_and_the_end_stays(bad):
    xs = journey((40, 10), every=15)
    xs[bad] += 1e5
    assert dropped(xs, 50, every=15) == [*bad]


def test_bad_fixes_after_a_silence_go():
    xs = [*range(10), 900, 901, 902, *range(10, 20)]
    assert kept(xs, 2, [*range(10), *range(1000, 1013)]) == [*range(10), *range(13, 23)]


@pytest.mark.parametrize(
    "parts",
    [
        [(100, 20), (360, 230), (300, 20)],
        [(300, 20), (360, 230), (20, 20)],
        [(100, 20), (360, 230)],
        [(360, 230), (100, 20)],
        [(360, 230)],
        [(100, 20), (1, 80_000), (300, 20)],
        [(100, 20), (100, 230), (2000, 0)],
        [(100, 20), (360, 230), (200, 0), (360, -230), (400, 20)],
    ],
)
def test_a_lasting_move_stays_with_both_its_sides(parts):
    assert dropped(journey(*parts), 70, every=10) == []


def test_wild_fixes_go_from_a_lasting_move_and_its_sides():
    xs, wild = journey((100, 20), (360, 230), (300, 20)), [0, 50, 98, 200, 201, 462, 600, 760]
    xs[wild] = -3e6
    assert dropped(xs, 70, every=10) == wild


@pytest.mark.parametrize("fixes", [6, 40])
def test_a_stale_fix_goes_and_the_good_one_after_it_stays(fixes):
    xs, stale = journey((fixes, 230)), fixes // 2
    xs[stale] = xs[stale - 1]
    assert dropped(xs, 350, every=10) == [stale]


def test_fixes_that_share_a_time_are_not_called_too_fast():
    points = [(x, 0) for x in (0, 1, 1.5, 2, 900, 4)]
    trips = Trajectories.from_arrays([points], [[0, 1, 1, 2, 3, 4]])
    assert trips.drop_jumps(2).dropped == {"same time": 1, "too fast": 1}


def test_on_the_globe_across_the_antimeridian():
    longitudes = (179 + journey((100, 20), (360, 230), (300, 20)) / 111_195 + 180) % 360 - 180
    longitudes[[40, 300]] = 0
    times = 10.0 * np.arange(len(longitudes))
    trips = Trajectories.from_arrays([np.outer(longitudes, (1, 0))], [times], lonlat=True)
    assert np.setdiff1d(times, trips.drop_jumps(70)[0].times).tolist() == [400, 3000]


def test_a_logged_flight_stays_although_its_two_sides_agree():
    there_and_back = journey((300, 25), (300, 200), (60, 0), (300, -200), (300, 25))
    assert dropped(there_and_back, 70, every=10) == []
    xs = journey((300, 25), (300, 230), (300, 20))
    times = 10 * np.arange(len(xs))
    times[601:] += 86_400
    assert len(kept(xs, 70, times)) == len(xs)


def test_an_excursion_goes_although_few_fixes_lie_beyond_it():
    xs = journey((80, 10), every=15)
    xs[2:22] += 1e5
    assert dropped(xs, 50, every=15) == [*range(2, 22)]
    assert dropped(xs[::-1], 50, every=15) == [*range(59, 79)]
