"""Edit and Jaccard, by the index of a matrix and by the way of a single query."""

from itertools import combinations

import numpy as np
import pytest
import reference
import waykin as wk
from scipy.spatial.distance import squareform


def edits(a, b):
    """The plain recurrence a row at a time, since the reference would take a minute."""
    common = np.zeros(len(b) + 1, int)
    for place in a:
        common[1:] = np.maximum.accumulate(np.maximum(common[1:], common[:-1] + (b == place)))
    return len(a) + len(b) - 2 * common[-1]


def assert_every_way_gives(plain, strings, measure):
    trips, square = wk.Trajectories.from_places(strings), squareform(plain)
    assert np.array_equal(wk.pdist(trips, measure), plain)
    assert np.array_equal(wk.cdist(trips, trips, measure), square)
    assert np.array_equal([wk.cdist(trip, trips, measure)[0] for trip in trips], square)


@pytest.mark.parametrize("symbols", [2, 40, 5000])
def test_edit_across_words_and_strips(symbols, level):
    rng = np.random.default_rng(symbols)
    lengths = 1, 62, 63, 64, 2017, 125, 126, 127, 2016, 200, 63, 4200
    strings = [rng.integers(0, symbols, n) for n in lengths]
    assert_every_way_gives([edits(*pair) for pair in combinations(strings, 2)], strings, wk.Edit())


def strings_of_common_and_rare_places(longest):
    rng = np.random.default_rng(longest)
    return [rng.zipf(1.3, rng.integers(1, longest)) % 500 for _ in range(60)]


@pytest.mark.parametrize("longest", [4, 20, 90])
def test_edit_with_many_strings_to_a_lane(longest, level):
    strings = strings_of_common_and_rare_places(longest)
    assert_every_way_gives([edits(*pair) for pair in combinations(strings, 2)], strings, wk.Edit())


@pytest.mark.parametrize("shingle", [1, 2, 5])
def test_jaccard(shingle, level):
    strings = [string.tolist() for string in strings_of_common_and_rare_places(30)]
    plain = [reference.jaccard(*pair, shingle) for pair in combinations(strings, 2)]
    assert_every_way_gives(plain, strings, wk.Jaccard(shingle))
