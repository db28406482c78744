"""The answers that the paper's hardness proofs give."""

import numpy as np
import pytest
import waykin as wk
from waykin.datasets import orthogonal_vectors, sat_gadget

FORMULAS = [
    [(1, 2, 3)],
    [(1, 2, 3), (-1, 2, -4), (-2, -3, 4)],
    [(1, 2, 3), (-1, -2, 4), (-3, 5, 6), (-4, -5, -6), (1, -2, 5)],
]


def test_the_curves_are_near_just_when_two_vectors_are_orthogonal():
    rng, seen = np.random.default_rng(0), set()
    for _ in range(200):
        width = rng.integers(1, 8)
        u, v = (rng.random((rng.integers(1, 6), width)) < 0.7 for _ in "uv")
        distance = wk.distance(*orthogonal_vectors(u, v), wk.DiscreteFrechet())
        seen.add((bool((u @ v.T).all()), round(distance, 5)))
    assert seen == {(False, 1), (True, 1.60176), (True, 1.61)}


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("formula", FORMULAS)
def test_the_tightest_gathering_satisfies_the_formula(formula, exact):
    trips, k, ground = sat_gadget(formula)
    n = int(np.abs(formula).max())
    for measure, radius in [
        (wk.Edit(), 5),
        (wk.Jaccard(2), 15 / (8 * n + 10)),
        (wk.MetricEdit(ground=ground), 5),
        (wk.MetricEdit("insert_first", ground=ground), 5),
    ]:
        groups = wk.k_gather(trips, measure, k=k, exact=exact)
        assert groups.radius == pytest.approx(radius)
        centers = set(trips.ids[groups.centers])
        assert len(centers) == n
        for clause in formula:
            assert centers & {f"x{abs(i)}={'true' if i > 0 else 'false'}" for i in clause}
        assert wk.k_gather(trips, measure, k=k, refine=False).radius <= 2 * radius


@pytest.mark.parametrize("formula", FORMULAS)
def test_metric_edit_on_the_gadgets_table_is_the_edit_distance(formula):
    trips, _, ground = sat_gadget(formula)
    assert np.array_equal(wk.pdist(trips, wk.MetricEdit(ground=ground)), wk.pdist(trips, wk.Edit()))


def test_a_triangle_one_from_each_rectangle_is_not_enough_for_theorem_6():
    trips, k, (labels, _) = sat_gadget(FORMULAS[0])
    places = {"left": (0, 0), "right": (1.6, 0), "top": (0.8, 0.6), "bottom": (0.8, -0.6)}
    points = np.array([np.add(places[f], (3.2 * int(c), 0)) for f, c in map(str.split, labels)])
    table = np.linalg.norm(points[:, None] - points, axis=2)
    radius = wk.k_gather(trips, wk.MetricEdit(ground=(labels, table)), k=k, exact=True).radius
    assert radius == pytest.approx(5 * 0.4)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: orthogonal_vectors([[0, 2]], [[0, 1]]), "0s and 1s"),
        (lambda: orthogonal_vectors([[0, 1]], [[0]]), "entries"),
        (lambda: sat_gadget([(1, -1, 2)]), "three different"),
        (lambda: sat_gadget([(1, 2, 4)]), "variable 3 appears 0"),
        (lambda: sat_gadget([(1, 2, 3)] * 3), "variable 1 appears 3"),
        (lambda: sat_gadget([]), "variable 1"),
        (lambda: sat_gadget([(1, 2, 3)], k=13), "at least 14"),
        (lambda: sat_gadget([(1, 2, 3)], k=10**12), "would take"),
    ],
)
def test_inputs_outside_the_proofs_are_refused(make, words):
    with pytest.raises(ValueError, match=words):
        make()
