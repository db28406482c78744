import pickle

import numpy as np
import pytest
import waykin as wk
from plain_together import maximal_groups, wanderers
from waykin._tables import sheet_of
from waykin.together import groups

from_arrays = wk.Trajectories.from_arrays


def listed(found):
    return list(zip(found.start, found.end, map(tuple, found.members), strict=True))


def hopping(seed):
    """Movers that jump between spots on whole seconds, so that much happens at once."""
    rng = np.random.default_rng(seed)
    spots = rng.integers(0, 4, (7, 12, 2)).repeat(2, axis=1) * 25
    return from_arrays(spots, [np.arange(1, 25) // 2] * 7)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("make", [lambda seed: wanderers(seed, 7, 25, 60, 15), hopping])
def test_equal_to_a_search_over_all_subsets(make, seed):
    trips, min_size, min_duration = make(seed), 2 + seed % 2, [0, 1, 3][seed % 3]
    options = {"radius": 40, "min_speed": 0, "max_gap": "inf", "max_break": 2 * (seed > 8)}
    met = wk.encounters(trips, **options)
    links = np.column_stack([met.i, met.j, met.start, met.end]).round(6)
    expected = maximal_groups(len(trips), links, min_size, min_duration)
    assert expected
    found = wk.convoys(trips, min_size=min_size, min_duration=min_duration, **options)
    assert listed(found) == expected


def escorted(**options):
    """Three abreast for 1,000 s, and a fourth beside them from 300 to 700."""
    paths = [[(0, y), (1000, y), (2000, y)] for y in (0, 40, 80)] + [[(600, 120), (1400, 120)]]
    return from_arrays(paths, [[0, 500, 1000]] * 3 + [[300, 700]], **options)


def test_one_who_joins_makes_a_second_convoy():
    found = wk.convoys(escorted(), radius=50, min_duration=400, min_speed=1)
    assert listed(found) == [(0, 1000, (0, 1, 2)), (300, 700, (0, 1, 2, 3))]
    assert len(wk.convoys(escorted(), radius=50, min_duration=401, min_speed=1)) == 1
    assert len(wk.convoys(escorted(), radius=50, min_duration=0, min_speed=1, min_size=4)) == 1
    assert not wk.convoys(escorted(), radius=50, min_duration=0, min_speed=2.1)


def test_the_table(tmp_path):
    trips = escorted(ids=list("abcd"), persons=[5, 6, 7, 8])
    found = pickle.loads(pickle.dumps(wk.convoys(trips, radius=50, min_duration=0, min_speed=1)))
    assert repr(found) == "<Convoys: 2 among 4 trajectories>"
    (row,) = found[found.sizes == 4].to_frame().to_numpy().tolist()
    assert row == [[0, 1, 2, 3], list("abcd"), [5, 6, 7, 8], 4, 300, 700, 400]
    paths = sheet_of(found).shapes
    assert paths.coordinates[paths.offsets[1] :].tolist() == [[600, 0], [1000, 0], [1400, 0]]
    found[:0].write(tmp_path / "none.csv")
    assert (tmp_path / "none.csv").read_text().startswith("members,ids,persons,size")


def test_a_crowd_is_refused(monkeypatch):
    monkeypatch.setattr(groups, "MOST_MEMBERS", 1000)
    crowd = wanderers(0, count=200)
    with pytest.raises(wk.TooLargeError, match="more than 1,000 members"):
        wk.convoys(crowd, radius=40, min_duration=0, min_speed=0, max_gap="inf")


def test_bad_input():
    with pytest.raises(ValueError, match="convoys needs times"):
        wk.convoys(from_arrays([[(0, 0)]]), radius=1, min_duration=0, min_speed=0)
    with pytest.raises(ValueError, match="min_size must be at least 2"):
        wk.convoys(escorted(), radius=1, min_duration=0, min_speed=0, min_size=1)
