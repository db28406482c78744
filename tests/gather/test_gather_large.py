"""The route that searches, checked against the matrix that it never builds."""

import numpy as np
import plain_gathering as plain
import pytest
import waykin as wk
from waykin.gather import distances, neighbors, solve
from waykin.gather import radius as lowering

N, K = 480, 6


@pytest.fixture(autouse=True)
def always_search(monkeypatch):
    monkeypatch.setattr(solve, "MATRIX_UP_TO", 0)
    monkeypatch.setattr(solve, "MATRIX_UP_TO_GROUPS", 0)


def clumps(rng, size):
    return np.repeat(rng.random((N // size, 2)), size, axis=0) + rng.normal(0, 1e-5, (N, 2))


SETS = {
    "even": lambda rng: (rng.random((N, 2)), None),
    "far outlier": lambda rng: (np.vstack([rng.random((N, 2)), [(1e9, 0)]]), None),
    "identical": lambda rng: (np.zeros((N, 2)), None),
    "many identical": lambda rng: (
        rng.integers(3, size=(N, 2)) + (rng.random((N, 2)) < 0.01) / 3,
        None,
    ),
    "clumps below k": lambda rng: (clumps(rng, K - 2), None),
    "shared people": lambda rng: (rng.random((N, 2)), rng.integers(12, size=N)),
    "one busy person": lambda rng: (
        np.vstack([rng.random((180, 2)), rng.normal(0.5, 1e-5, (300, 2))]),
        np.minimum(np.arange(N), 180),
    ),
    "all busy": lambda rng: (clumps(rng, 40), np.arange(N) // 40),
    "busy and identical": lambda rng: (np.zeros((N, 2)), np.arange(N) // 80),
}


@pytest.mark.parametrize("outliers", [0, 7])
@pytest.mark.parametrize("name", SETS)
def test_awkward_sets(name, outliers):
    points, persons = SETS[name](np.random.default_rng(1))
    trips, matrix = plain.one_fix_trips(points), plain.matrix_of(points)
    options = {"k": K, "persons": persons, "outliers": outliers}
    ours = wk.k_gather(trips, wk.DiscreteFrechet(), **options)
    paper = wk.k_gather(trips, wk.DiscreteFrechet(), refine=False, **options)
    for groups in (ours, paper):
        plain.check(groups, matrix, K, persons, outliers)
        assert groups.lower_bound == pytest.approx(plain.lower_bound(matrix, K, persons, outliers))
    assert ours.radius <= paper.radius
    assert outliers or paper.radius <= 2 * ours.radius


@pytest.mark.parametrize("seed", range(15))
def test_unrefined_searches_stay_within_twice_the_optimum(seed):
    rng = np.random.default_rng(seed)
    points, persons = rng.random((30, 2)) ** 3, np.arange(30) % (7 if seed % 2 else 30)
    trips, options = plain.one_fix_trips(points), {"k": 5, "persons": persons}
    groups = wk.k_gather(trips, wk.DiscreteFrechet(), refine=False, **options)
    assert groups.radius <= 2 * wk.k_gather(plain.matrix_of(points), exact=True, **options).radius


def test_a_bound_that_is_too_dear_to_finish_is_still_a_bound(monkeypatch):
    monkeypatch.setattr(neighbors, "_EXACT_NEIGHBORS", 1)
    points, persons = SETS["all busy"](np.random.default_rng(2))
    groups = wk.k_gather(plain.one_fix_trips(points), wk.DiscreteFrechet(), k=K, persons=persons)
    assert 0 < groups.lower_bound <= plain.lower_bound(plain.matrix_of(points), K, persons)


def test_a_few_large_groups_are_found_without_searching(monkeypatch):
    monkeypatch.setattr(solve, "MATRIX_UP_TO_GROUPS", 10)
    monkeypatch.delattr(distances, "Index")
    points = np.random.default_rng(0).random((60, 2))
    groups = wk.k_gather(plain.one_fix_trips(points), wk.DiscreteFrechet(), k=K)
    plain.check(groups, plain.matrix_of(points), K)


def test_no_matrix_of_a_large_set_is_built(monkeypatch):
    sizes, among = [], distances.Searches.among

    def counting(self, rows, radius):
        sizes.append(len(rows))
        return among(self, rows, radius)

    monkeypatch.delattr(distances, "pdist")
    monkeypatch.setattr(distances.Searches, "among", counting)
    trips = plain.one_fix_trips(np.random.default_rng(0).normal(size=(4000, 2)))
    assert wk.k_gather(trips, wk.DiscreteFrechet(), k=10).sizes.min() >= 10
    assert max(sizes) < 500


@pytest.mark.parametrize("refine", [True, False])
@pytest.mark.parametrize("measure", [wk.DTW(), wk.Frechet(3, ends="strict"), wk.Jaccard()])
def test_measures_with_ties_infinities_and_no_triangle_inequality(measure, refine):
    rng = np.random.default_rng(3)
    times = np.arange(5) + 100 * rng.integers(9, size=(300, 1))
    trips = wk.Trajectories.from_arrays(rng.random((300, 5, 2)) * 9, times).to_cells(1)
    groups = wk.k_gather(trips, measure, k=K, refine=refine, threads=1)
    plain.check(groups, wk.cdist(trips, trips, measure), K)
    assert np.array_equal(groups.labels, wk.k_gather(trips, measure, k=K, refine=refine).labels)


def test_tied_distances_do_not_pile_rows_into_one_group():
    strangers = wk.Trajectories.from_places([[row] for row in range(1500)])
    groups = wk.k_gather(strangers, wk.Jaccard(), k=5)
    assert (groups.radius, groups.sizes.min(), len(groups.centers)) == (1, 5, 300)


@pytest.mark.parametrize("persons", [None, np.arange(900) // 90])
@pytest.mark.parametrize("searched", [True, False])
def test_identical_rows_form_small_groups(searched, persons):
    trips, matrix = plain.one_fix_trips(np.zeros((900, 2))), np.zeros((900, 900))
    data = (trips, wk.DiscreteFrechet()) if searched else (matrix,)
    groups = wk.k_gather(*data, k=7, persons=persons)
    plain.check(groups, matrix, 7, persons)
    assert groups.sizes.max() < 3 * 7


@pytest.mark.parametrize("radius", [0, 0.3, np.inf])
def test_a_region_has_every_distance_up_to_its_radius(radius):
    trips = wk.Trajectories.from_arrays(np.random.default_rng(4).random((60, 2, 2)))
    rows = np.arange(0, 60, 2)
    whole = wk.cdist(trips[rows], trips[rows], wk.Frechet())
    found = distances.Searches(trips, wk.Frechet(), None, False).among(rows, radius)
    assert np.array_equal(found, np.where(whole <= radius, whole, np.inf))


def test_outliers_lower_the_radius_even_when_the_repairs_run_out(monkeypatch):
    monkeypatch.setattr(lowering, "_repair", lambda *_: None)
    points = np.random.default_rng(5).random((N, 2))
    trips = plain.one_fix_trips(points)
    groups = wk.k_gather(trips, wk.DiscreteFrechet(), k=K, outliers=24)
    plain.check(groups, plain.matrix_of(points), K, outliers=24)
    monkeypatch.setattr(lowering, "_spend_outliers", lambda *_: None)
    assert groups.radius < wk.k_gather(trips, wk.DiscreteFrechet(), k=K, outliers=24).radius


@pytest.mark.parametrize("ends", ["overlap", "wait"])
def test_a_timetable_is_cut_into_runs_of_departures(ends):
    """Only the five departures either side are within the window and a fraction of the route."""
    points = np.array([(0, 0), (5000, 0)]) + np.random.default_rng(0).normal(0, 10, (600, 2, 2))
    trips = wk.Trajectories.from_arrays(points, np.arange(600)[:, None] * 600 + [0, 1200])
    groups = wk.k_gather(trips, wk.Frechet("45min", ends=ends), k=10)
    assert groups.radius < 1.05 * groups.lower_bound < 1500
    assert groups.sizes.max() <= 11


def test_lowering_the_mean_measures_few_pairs_and_nears_the_matrix(monkeypatch):
    trips = wk.Trajectories.from_arrays(np.random.default_rng(0).normal(size=(600, 1, 2)))
    measure, cells, among = wk.DiscreteFrechet(), [], distances.Searches.among

    def counted(self, rows, radius):
        cells.append(len(rows) ** 2)
        return among(self, rows, radius)

    monkeypatch.setattr(solve, "lower_radius", lambda *_: None)
    monkeypatch.setattr(distances.Searches, "among", counted)
    matrix = wk.cdist(trips, trips, measure)
    ours, best = wk.k_gather(trips, measure, k=8), wk.k_gather(matrix, k=8)
    assert 0 < sum(cells) < 40 * len(trips)
    assert np.array_equal(ours.distances, matrix[ours.centers[ours.labels], range(len(trips))])
    assert ours.distances.mean() < 1.03 * best.distances.mean()


def test_lists_that_end_early_under_waiting_give_the_bound_of_the_matrix():
    rng, loop = np.random.default_rng(0), np.array([(0, 0), (5000, 0), (0, 0)])
    starts = np.r_[np.arange(129) * 600, 10**6][:, None]
    trips = wk.Trajectories.from_arrays(
        loop + rng.normal(0, 10, (130, 3, 2)), starts + np.array([0, 600, 1200])
    )
    measure = wk.Frechet("45min", ends="wait")
    matrix, groups = wk.cdist(trips, trips, measure), wk.k_gather(trips, measure, k=4)
    plain.check(groups, matrix, 4)
    assert groups.lower_bound == wk.k_gather(matrix, k=4).lower_bound > 4000


def test_the_groups_do_not_depend_on_how_numpy_sorts_ties(monkeypatch):
    """That differs by CPU, and SciPy's ordering of a graph calls it."""
    departures = np.random.default_rng(1).permutation(400)
    matrix, found = np.abs(departures[:, None] - departures), []
    for sign in 1, -1:

        def argsort(keys, sign=sign, **options):
            if options:
                return keys.argsort(**options)
            return np.lexsort([sign * np.arange(len(keys)), keys])

        monkeypatch.setattr(np, "argsort", argsort)
        found.append(wk.k_gather(matrix, k=10).labels.tolist())
    assert found[0] == found[1]
