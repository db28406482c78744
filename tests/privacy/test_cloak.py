import secrets
from collections import defaultdict

import numpy as np
import pytest
import waykin as wk
from numpy.testing import assert_array_equal
from scipy import stats
from waykin.collection.sphere import great_circle, to_lonlat, to_unit_vectors

PLACES = [(8, 50), (180, 0), (-179.9999, 60), (359, -30), (0, 90), (77, -89.9999)]


def apart(a, b, lonlat=False):
    return great_circle(a, b) if lonlat else np.linalg.norm(a - b, axis=-1)


def sharers(centers, radii, persons):
    """The people who report each disc."""
    discs = defaultdict(set)
    for center, radius, person in zip(centers, radii, persons, strict=True):
        discs[(*center, radius)].add(person)
    return list(discs.values())


def walks(people, steps, seed=0):
    """Positions in order of time, and whose they are."""
    rng = np.random.default_rng(seed)
    paths = rng.uniform(0, 3000, (people, 2)) + rng.normal(0, 60, (steps, people, 2)).cumsum(0)
    return paths.reshape(-1, 2), np.tile(np.arange(people), steps)


def assert_discs_are_kept(positions, persons, centers, radii, lonlat=False):
    assert (apart(positions, centers, lonlat) <= radii).all()
    for person in set(persons):
        rows = np.flatnonzero(persons == person)
        for count, row in enumerate(rows[1:], 1):
            earlier = rows[:count]
            holds = apart(centers[earlier], positions[row], lonlat) <= radii[earlier]
            same = (centers[earlier] == centers[row]).all(axis=1)
            assert same[-1] == holds[-1]
            assert same.any() == holds.any()


def test_the_position_is_uniform_in_its_disc():
    centers, radii = wk.cloak(np.zeros((5000, 2)), radius=50, seed=1)
    assert (radii == 50).all()
    assert stats.kstest((centers**2).sum(axis=1) / 50**2, "uniform").pvalue > 0.001
    assert stats.kstest(np.arctan2(*centers.T), "uniform", (-np.pi, 2 * np.pi)).pvalue > 0.001


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("radius", [500, 9e6])
def test_discs_are_round_and_uniform_anywhere_on_the_globe(place, radius):
    positions = np.full((4000, 2), place, float)
    centers, _ = wk.cloak(positions, radius=radius, lonlat=True, seed=2)
    distances = great_circle(centers, positions)
    areas = (np.sin(distances / 12_742_017.6) / np.sin(radius / 12_742_017.6)) ** 2
    assert distances.max() <= radius
    assert stats.kstest(areas, "uniform").pvalue > 0.001
    assert (np.abs(centers) <= (180, 90)).all()
    assert great_circle(to_lonlat(to_unit_vectors(centers).sum(0)), positions[0]) < 0.05 * radius


@pytest.mark.parametrize("option", [{"radius": 100}, {"k": 3}])
def test_noise_is_the_operating_systems_unless_seeded(option, monkeypatch):
    def centers(**seed):
        return wk.cloak(walks(9, 1)[0], **option, **seed)[0]

    assert (centers() != centers()).all()
    assert_array_equal(centers(seed=0), centers(seed=0))
    monkeypatch.setattr(secrets, "token_bytes", lambda count: b"\x55" * count)
    assert_array_equal(centers(), centers())


@pytest.mark.parametrize("option", [{"radius": 200}, {"k": 3}])
@pytest.mark.parametrize("origin", [None, (179.985, 10), (0, 89.9)])
def test_a_person_keeps_a_disc_while_inside_it_and_gets_it_back(option, origin):
    positions, persons = walks(30, 25)
    if lonlat := origin is not None:
        positions = positions / 1e5 + origin
    centers, radii = wk.cloak(positions, persons=persons, lonlat=lonlat, seed=3, **option)
    assert_discs_are_kept(positions, persons, centers, radii, lonlat)
    people = sharers(centers, radii, persons)
    assert len(people) > 3
    assert min(map(len, people)) >= option.get("k", 1)


@pytest.mark.parametrize("option", [{"radius": 300}, {"k": 4}])
def test_a_hundred_nights_at_home_do_not_average_out_to_the_home(option):
    homes, offices = np.random.default_rng(4).uniform(0, 1000, (2, 8, 2))
    positions = np.tile(np.vstack([homes, offices + 50_000]), (100, 1))
    persons = np.arange(len(positions)) % 8
    centers, _ = wk.cloak(positions, persons=persons, seed=4, **option)
    assert (centers.reshape(100, 16, 2) == centers[:16]).all()


@pytest.mark.parametrize("seed", range(25))
def test_few_people_on_few_spots_both_keep_and_share_their_discs(seed):
    rng = np.random.default_rng(seed)
    positions, k = rng.integers(0, 6, (40, 2)) ** 3.0, int(rng.integers(2, 5))
    persons = rng.permutation(40) % rng.integers(k, 12)
    centers, radii = wk.cloak(positions, k=k, persons=persons, seed=seed)
    assert_discs_are_kept(positions, persons, centers, radii)
    assert min(map(len, sharers(centers, radii, persons))) >= k


def test_k_counts_people_and_not_rows():
    positions = np.r_[np.random.default_rng(5).normal(0, 1, (50, 2)), [(900, 0), (0, 900)]]
    persons = ["ann"] * 50 + ["bo", "cy"]
    centers, radii = wk.cloak(positions, k=3, persons=persons, seed=5)
    assert sharers(centers, radii, persons) == [{"ann", "bo", "cy"}]


def test_each_group_of_a_k_gather_shares_one_disc():
    positions, persons = walks(200, 1)
    labels = wk.k_gather(positions[:, None], wk.DiscreteFrechet(), k=5).labels
    groups = {frozenset(np.flatnonzero(labels == label)) for label in labels}
    assert set(map(frozenset, sharers(*wk.cloak(positions, k=5), persons))) == groups


def test_no_member_can_be_solved_from_the_centre_or_the_rim():
    pair = np.array([(0.0, 0.0), (100.0, 0.0)])
    positions = (pair + np.arange(400)[:, None, None] * (0, 1e4)).reshape(-1, 2)
    centers, radii = wk.cloak(positions, k=2, seed=6)
    depth = (apart(positions, centers) / radii).reshape(-1, 2).max(axis=1)
    assert depth.max() < 0.91
    assert depth.std() > 0.05
    mirrored = 2 * centers[::2] - positions[::2]
    assert np.median(apart(mirrored, positions[1::2])) > 50
    assert np.median(apart(centers, positions)) > 50
    assert radii.std() > 10


@pytest.mark.parametrize(
    ("spot", "lonlat"),
    [
        ([(3, 3)] * 3, False),
        ([(180, 0), (-180, 0), (180, 0)], True),
        ([(0, 90), (50, 90), (200, 90)], True),
    ],
)
def test_people_on_one_spot_do_not_get_a_disc_of_no_size(spot, lonlat):
    positions = np.array([*spot, (20, 20), (20, 21), (21, 20)], float)
    centers, radii = wk.cloak(positions, k=3, lonlat=lonlat, seed=7)
    assert (apart(positions, centers, lonlat) <= radii).all()
    assert radii[0] > apart(positions[3], positions[4], lonlat)
    with pytest.raises(ValueError, match="all positions are the same"):
        wk.cloak(spot, k=3, lonlat=lonlat)


@pytest.mark.parametrize(
    "positions", [[(179.999, 0), (-179.999, 0)], [(0, 89.999), (180, 89.999)], [(0, 0), (180, 0)]]
)
def test_a_shared_disc_fits_across_the_antimeridian_the_pole_and_the_globe(positions):
    positions = np.array(positions, float)
    centers, radii = wk.cloak(positions, k=2, lonlat=True, seed=8)
    assert (great_circle(positions, centers) <= radii).all()
    assert radii[0] < 2 * great_circle(*positions)


def test_no_positions_give_no_discs():
    centers, radii = wk.cloak(np.empty((0, 2)), radius=5, persons=[])
    assert (centers.shape, radii.shape) == ((0, 2), (0,))


@pytest.mark.parametrize(
    ("positions", "options", "cause"),
    [
        ([(0, 0)], {}, "either radius="),
        ([(0, 0)], {"radius": 1, "k": 2}, "either radius="),
        ([(0, 0)], {"radius": 0}, "above zero"),
        ([(1e9, 0)], {"radius": 1e-9}, "radius must be from"),
        ([(0, 0)], {"radius": 3e7, "lonlat": True}, "radius must be from"),
        ([(0, 0)], {"k": 1}, "k=1 hides nobody"),
        ([(0, 0)], {"k": 2}, "fewer than k=2"),
        ([(0, 0), (1, 1)], {"k": 2, "persons": [7, 7]}, "fewer than k=2"),
        ([(0, 0), (1, 1)], {"radius": 1, "persons": [7]}, "persons has 1 values"),
        ([(0, 0)], {"radius": 1, "persons": [None]}, r"persons\[0\] is missing"),
        ([(0, 0), (np.nan, 0)], {"radius": 1}, "position 1 .* NaN"),
        ([(0, 95)], {"radius": 1, "lonlat": True}, "off the globe"),
        ((0, 0), {"radius": 1}, r"not \(n, 2\)"),
        ([("a", "b")], {"radius": 1}, "real numbers"),
        ([(0, 0)], {"radius": 1, "seed": "x"}, "seed must be"),
    ],
)
def test_bad_input_is_named(positions, options, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        wk.cloak(positions, **options)


def test_a_crowd_on_one_spot_gets_one_disc_and_not_many_that_average_out_to_it():
    towers = np.repeat([(0, 0), (900, 0), (0, 900)], 100, axis=0)
    centers = wk.cloak(towers, k=5, seed=0)[0]
    assert len(np.unique(centers, axis=0)) == 3
