import numpy as np
import pytest
import reference
import waykin as wk
from scipy.sparse.csgraph import shortest_path

BRUTE_FORCE = {
    "any": reference.metric_edit_any_brute_force,
    "insert_first": reference.metric_edit_insert_first_brute_force,
}


@pytest.mark.parametrize("order", BRUTE_FORCE)
def test_brute_force_on_the_plane_and_on_a_graph(order, level):
    rng = np.random.default_rng(5)
    positions = rng.normal(size=(6, 2))
    graph = shortest_path(rng.uniform(0.1, 3, (6, 6)), directed=False)
    strings = [rng.integers(0, 6, rng.integers(1, 4)).tolist() for _ in range(9)]
    trips = wk.Trajectories.from_places(strings, dict(enumerate(positions)))
    plane = np.linalg.norm(positions[:, None] - positions, axis=2)
    for table, ground in [(plane, None), (graph, (range(6), graph))]:
        between = lambda p, q, table=table: table[p, q]  # noqa: E731
        plain = [[BRUTE_FORCE[order](a, b, ground=between) for b in strings] for a in strings]
        found = wk.cdist(trips, trips, wk.MetricEdit(order, ground=ground))
        assert found == pytest.approx(np.array(plain), abs=1e-9)


@pytest.mark.parametrize("order", BRUTE_FORCE)
def test_equal_strings_are_exactly_0_apart(order):
    path = np.random.default_rng(0).normal(5e6, 1e4, (300, 2))
    assert wk.distance(path, path, wk.MetricEdit(order)) == 0
    assert wk.distance(path, np.repeat(path, 2, axis=0), wk.MetricEdit(order)) == 0


def test_100_000_places_need_no_table():
    coords = {place: (place, 0) for place in range(100_000)}
    trips = wk.Trajectories.from_places([range(100_000), [0, 99_999]], coords)
    assert wk.pdist(trips, wk.MetricEdit("insert_first")) == 0
    assert wk.pdist(trips, wk.Edit()) == 99_998


def test_strings_too_long_for_any_order():
    trips = wk.Trajectories.from_arrays([np.zeros((6001, 2)), [(0, 0)]], ids=["long", "short"])
    with pytest.raises(ValueError, match=r"'long' has 6,001 places.*insert_first"):
        wk.pdist(trips, wk.MetricEdit())
    with pytest.raises(ValueError, match="insert_first"):
        wk.distance(np.zeros((6001, 2)), np.zeros((1, 2)), wk.MetricEdit())
    assert wk.distance(np.zeros((6000, 2)), np.array([[3.0, 4]]), wk.MetricEdit()) == 10


@pytest.mark.parametrize(
    ("labels", "matrix", "message"),
    [
        ("abc", [[0, 1, 3], [1, 0, 1], [3, 1, 0]], "from 'a' to 'c' is 3, but 2 by way of 'b'"),
        ("ab", [[0, 1], [2, 0]], "from 'b' to 'a' is 2.*symmetric"),
        ("ab", [[0, -1], [-1, 0]], "not negative"),
        ("ab", [[0, np.nan], [np.nan, 0]], "finite"),
        ("ab", [[0, np.inf], [np.inf, 0]], "finite"),
        ("ab", [[1, 1], [1, 0]], "diagonal"),
        ("aa", [[0, 1], [1, 0]], "'a' twice"),
        ("abc", [[0, 1], [1, 0]], "3 labels"),
    ],
)
def test_a_table_that_is_not_a_metric(labels, matrix, message):
    with pytest.raises(ValueError, match=message):
        wk.MetricEdit(ground=(labels, matrix))


def test_one_shortcut_in_a_large_table():
    table = abs(np.subtract.outer(*[np.arange(203.0)] * 2))
    table[150, 202] = table[202, 150] = 52.001
    with pytest.raises(ValueError, match=r"from 150 to 202 is 52\.001, but 52 by way of"):
        wk.MetricEdit(ground=(range(203), table))


def test_an_empty_string_and_a_place_with_no_row():
    measure = wk.MetricEdit(ground=("ab", [[0, 1], [1, 0]]))
    with pytest.raises(ValueError, match="'z' is not among the labels"):
        wk.distance("ab", "az", measure)
    with pytest.raises(ValueError, match=r"empty|no places"):
        wk.distance("ab", "", measure)
