"""Small sets, against brute force."""

import numpy as np
import plain_gathering as plain
import pytest
import waykin as wk
from scipy.spatial.distance import squareform

MODES = [{}, {"refine": False}, {"exact": True}, {"exact": True, "refine": False}]


@pytest.mark.parametrize("seed", range(40))
def test_against_every_partition(seed):
    rng = np.random.default_rng(seed)
    n, k, outliers = int(rng.integers(6, 10)), int(rng.integers(2, 4)), int(seed % 4 == 3) * 2
    # Whole coordinates make ties and identical rows.
    matrix = plain.matrix_of(rng.integers(4, size=(n, 2)) if seed % 2 else rng.random((n, 2)))
    persons = rng.permutation(n) % (4 if seed % 3 == 0 else n)
    best = plain.optimum(matrix, k, persons, outliers)
    for mode in MODES:
        groups = wk.k_gather(matrix, k=k, persons=persons, outliers=outliers, **mode)
        plain.check(groups, matrix, k, persons, outliers)
        if "exact" in mode:
            assert groups.radius == groups.lower_bound == best
        else:
            assert groups.lower_bound == plain.lower_bound(matrix, k, persons, outliers) <= best
            assert groups.radius <= 2 * best or (outliers and mode)


@pytest.mark.parametrize("seed", range(30))
def test_any_symmetric_matrix_is_gathered_or_proved_impossible(seed):
    rng = np.random.default_rng(seed)
    values = np.where(rng.random(28) < 0.45, np.inf, rng.random(28) ** 4)
    matrix, persons, outliers = squareform(values), np.arange(8) % (5 + seed % 4), seed % 2
    best = plain.optimum(matrix, 3, persons, outliers)
    for mode in MODES:
        try:
            groups = wk.k_gather(values, k=3, persons=persons, outliers=outliers, **mode)
        except ValueError as error:
            assert "infinite" in str(error)  # noqa: PT017
            assert np.isinf(best) or "exact" not in mode
        else:
            plain.check(groups, matrix, 3, persons, outliers)
            assert groups.radius == best if "exact" in mode else groups.radius >= best


def test_radius_is_near_the_optimum_and_never_above_the_papers():
    rng, ratios = np.random.default_rng(0), []
    for _ in range(20):
        matrix, k = plain.matrix_of(rng.random((24, 2))), int(rng.integers(2, 7))
        ours, paper, best = (wk.k_gather(matrix, k=k, **mode).radius for mode in MODES[:3])
        assert best <= ours <= paper <= 2 * best
        ratios.append(ours / best)
    assert np.mean(ratios) <= 1.05


@pytest.mark.parametrize("seed", range(10))
def test_unrefined_is_where_the_papers_test_starts_to_succeed(seed):
    matrix = plain.matrix_of(np.random.default_rng(seed).random((40, 2)))
    groups = wk.k_gather(matrix, k=4, refine=False)
    assert not plain.paper_succeeds(matrix, 4, np.nextafter(groups.radius, 0))
    between = matrix[np.ix_(groups.centers, groups.centers)]
    assert (squareform(between) > groups.radius).all()


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize(
    ("points", "k", "sizes", "radius"),
    [
        ([0, 1, 5], 3, [3], 4),
        ([0, 1, 2, 3, 4], 3, [5], 2),
        ([0, 1, 5], 1, [1, 1, 1], 0),
        ([7], 1, [1], 0),
        ([3] * 5, 3, [5], 0),
        ([0, 1, 1000], 2, [3], 999),
    ],
    ids=["exactly k", "2k - 1", "k = 1", "one row", "identical", "far outlier"],
)
def test_edge_cases(points, k, sizes, radius, mode):
    matrix = plain.matrix_of(points)
    groups = wk.k_gather(matrix, k=k, **mode)
    plain.check(groups, matrix, k)
    assert groups.sizes.tolist() == sizes
    assert radius <= groups.radius <= radius * (2 if mode == {"refine": False} else 1)


@pytest.mark.parametrize("mode", MODES)
def test_outliers_are_the_worst_and_no_more_than_needed(mode):
    matrix = plain.matrix_of([0, 0, 500, 0, 9, 9, 9, -800, 9, 0])
    for outliers in (2, 0.2, 0.29, np.int64(3)):
        groups = wk.k_gather(matrix, k=4, outliers=outliers, **mode)
        assert np.flatnonzero(groups.labels < 0).tolist() == [2, 7]
        assert groups.radius == 0
    plain.check(wk.k_gather(matrix, k=4, outliers=99, **mode), matrix, 4, outliers=6)


def test_a_far_outlier_leaves_the_other_groups_small():
    points = np.vstack([np.random.default_rng(0).random((300, 2)), [(1e6, 0)]])
    groups = wk.k_gather(plain.matrix_of(points), k=5)
    assert groups.radius == groups.lower_bound
    assert len(groups.centers) > 50
    assert groups.distances[:-1].mean() < 0.06


def test_repairs_reach_the_bound_where_groups_straddle_far_clumps():
    rng = np.random.default_rng(3)
    points = rng.normal(size=(60, 6))[rng.integers(60, size=1200)]
    points[:, :2] += rng.uniform(-0.8, 0.8, (1200, 2))
    groups = wk.k_gather(plain.matrix_of(points), k=10)
    assert groups.radius == groups.lower_bound


@pytest.mark.parametrize("name", ["porto_trips", "ais_nyharbor_week"])
def test_real_sets_meet_the_bound(shared, name):
    trips = wk.read(shared / "data" / f"{name}.parquet")[:300].simplify(50)
    matrix = squareform(wk.pdist(trips, wk.DiscreteFrechet()))
    for k in (5, 10):
        groups, paper = wk.k_gather(matrix, k=k), wk.k_gather(matrix, k=k, refine=False)
        plain.check(groups, matrix, k)
        assert groups.radius <= min(1.05 * groups.lower_bound, paper.radius)
        assert groups.distances.mean() < 0.7 * paper.distances.mean()
