"""Searches equal the full matrix exactly."""

import pickle
from pathlib import Path

import numpy as np
import pytest
import waykin as wk
from samples import KINDS, collection, measures, nearest_by_matrix
from waykin import _memory


def assert_equals_the_matrix(trips, queries, measure):
    index = wk.Index(trips, measure)
    for asked in (None, queries):
        matrix = wk.cdist(trips if asked is None else asked, trips, measure)
        others = matrix + np.diag(np.full(len(trips), np.inf)) if asked is None else matrix
        for k in (1, 4, len(trips) + 2):
            indices, distances = index.knn(asked, k)
            plain_indices, plain_distances = nearest_by_matrix(others, k)
            assert np.array_equal(distances, plain_distances), measure
            assert np.array_equal(indices, plain_indices), measure
        values = np.sort(matrix, axis=None)
        for radius in (0, *values[[len(values) // 50, len(values) // 5]], np.inf):
            pairs, near = index.within(asked, radius), matrix <= radius
            i, j = np.nonzero(np.triu(near, 1) if asked is None else near)
            assert np.array_equal(np.c_[pairs.i, pairs.j], np.c_[i, j]), measure
            assert np.array_equal(pairs.distance, matrix[i, j]), measure
            decided = index.within(asked, radius, distances=False)
            assert np.array_equal(np.c_[decided.i, decided.j], np.c_[i, j]), measure
        radius = values[len(values) // 20]
        nearest = nearest_by_matrix(np.where(others <= radius, others, np.inf), 4)
        assert np.array_equal(index.knn(asked, 4, radius=radius), nearest), measure


@pytest.mark.parametrize(("count", "longest"), [(90, 8), (40, 50)])
@pytest.mark.parametrize("kind", KINDS)
def test_every_measure(kind, count, longest, level):
    trips, queries = collection(kind, 1, count, longest), collection(kind, 2, 7, longest)
    for measure in measures(trips):
        assert_equals_the_matrix(trips, queries, measure)


@pytest.mark.parametrize("name", ["porto_trips", "ibtracs_storms", "marc_gowalla"])
def test_real_trajectories(shared, name):
    trips = wk.read(shared / "data" / f"{name}.parquet").retime("start")
    trips = trips[trips.lengths <= 40][:150]
    trips = trips if name == "marc_gowalla" else trips.to_cells(50)
    for measure in [
        *(kind(w) for kind in (wk.Frechet, wk.DiscreteFrechet, wk.DTW) for w in (None, 300)),
        *(wk.Hausdorff(), wk.SSPD(), wk.MetricEdit("insert_first"), wk.ERP((0, 0))),
        *(wk.LCSS(200), wk.EDR(200), wk.Edit(), wk.Edit(True), wk.Jaccard(1)),
    ]:
        assert_equals_the_matrix(trips[10:], trips[:12], measure)


@pytest.mark.parametrize(
    "measure", [wk.DTW(), wk.DTW(2, ends="strict"), wk.Frechet(), wk.Edit(), wk.Jaccard(1)]
)
def test_where_bounds_prune_nothing(measure):
    """The matrix engine then takes over, here on several blocks and threads and with many ties."""
    trips, queries = collection("grid", 3, 600, 6), collection("grid", 4, 40, 6)
    assert_equals_the_matrix(trips, queries, measure)


def test_a_table_of_distances():
    rng = np.random.default_rng(0)
    table = abs(np.subtract.outer(*[rng.permutation(9)] * 2))
    strings = wk.Trajectories.from_places(
        [rng.integers(0, 9, rng.integers(1, 7)) for _ in range(60)]
    )
    for order in ("any", "insert_first"):
        assert_equals_the_matrix(
            strings, strings[:5], wk.MetricEdit(order, ground=(range(9), table))
        )


def test_many_identical_trips_go_to_the_lowest_indices():
    trips = wk.Trajectories.from_arrays(np.tile([(0.0, 0), (1, 1)], (70_000, 1, 1)))
    indices, distances = wk.knn(trips, wk.Frechet(), 2)
    assert indices[:3].tolist() == [[1, 2], [0, 2], [0, 1]]
    assert (indices[3:] == [0, 1]).all()
    assert not distances.any()


def test_empty_sides():
    trips = collection("walks", 0)
    assert wk.knn(trips[:0], wk.DTW(), 2).indices.shape == (0, 2)
    assert wk.knn(trips[:0], wk.DTW(), 1, queries=trips[:2]).indices.tolist() == [[-1], [-1]]
    assert wk.knn(trips, wk.DTW(), 2, queries=trips[:0]).distances.shape == (0, 2)
    assert wk.knn(trips[:1], wk.DTW(), 1).distances.tolist() == [[np.inf]]
    assert wk.within(trips[:0], wk.DTW(), 1).i.size == 0


def test_an_index_pickles():
    trips = collection("grid", 0, 40)
    for measure in (wk.Frechet(2), wk.Jaccard()):
        index = wk.Index(trips, measure)
        loaded = pickle.loads(pickle.dumps(index))
        assert repr(loaded) == f"<Index of 40 trajectories by {measure!r}>"
        assert np.array_equal(loaded.knn(trips[:9], 3), index.knn(trips[:9], 3))


def test_pickles_of_0_2_0_open():
    old = pickle.loads(Path(__file__).with_name("results-0.2.0.pickle").read_bytes())
    rows = [[0, 1, "a", "b", 1], [2, 3, "c", "d", 2]]
    assert old["pairs"].to_frame().to_numpy().tolist() == rows
    assert old["neighbors"].to_pairs().to_frame().to_numpy().tolist() == rows
    assert old["index"].within(None, 2).to_frame().to_numpy().tolist() == rows
    for groups in (old["gathering"], old["estimator"].gathering_):
        assert groups.to_frame()["center"].tolist() == list("aacc")
        assert repr(groups) == "<Gathering: 2 groups of 2, radius 2 (lower bound 2)>"


def test_queries_as_arrays_are_in_the_coordinates_of_the_trips():
    trips = wk.Trajectories.from_arrays([[(10, 60), (11, 60)]], lonlat=True)
    pairs = wk.within(trips, wk.Frechet(), 200, queries=[[(10, 60.001), (11, 60.001)]])
    assert pairs.distance == pytest.approx([111.2], abs=0.1)


def test_pairs_without_distances():
    trips = wk.Trajectories.from_arrays([[(0, 0)], [(0, 0)], [(0, 3)], [(0, 9)]])
    pairs = wk.within(trips, wk.Frechet(), 3, distances=False)
    assert (len(pairs), pairs.distance) == (3, None)
    assert pairs.to_frame().columns.tolist() == ["i", "j", "id_i", "id_j"]
    assert pairs.to_sparse().data.tolist() == [3] * 6
    with pytest.raises(ValueError, match="without distances=False"):
        pairs.to_hdbscan(2)


def test_a_graph_of_decisions_leaves_out_trips_that_never_overlap():
    trips = wk.Trajectories.from_arrays([[(0, 0)]] * 3, [[0], [1], [99]])
    assert wk.within(trips, wk.Frechet(5), np.inf, distances=False).to_sparse().nnz == 2


def test_more_pairs_than_memory_holds(monkeypatch):
    monkeypatch.setattr(_memory, "available", lambda: 10**6)
    trips = wk.Trajectories.from_arrays(np.zeros((50_000, 1, 2)))
    with pytest.raises(wk.TooLargeError, match=r"radius=1 matches more than 20,833 pairs.*knn"):
        wk.within(trips, wk.DTW(), 1)
    with pytest.raises(wk.TooLargeError, match="lower k"):
        wk.knn(trips, wk.DTW(), 10**6)


@pytest.mark.parametrize(
    ("verb", "value", "error"),
    [
        (wk.knn, 0, ValueError),
        (wk.knn, 1.5, TypeError),
        (wk.knn, True, TypeError),
        (wk.within, -1, ValueError),
        (wk.within, np.nan, ValueError),
        (wk.within, "5km", TypeError),
    ],
)
def test_bad_k_or_radius(verb, value, error):
    with pytest.raises(error, match=r"^(k|radius) must"):
        verb(collection("walks", 0), wk.DTW(), value)
