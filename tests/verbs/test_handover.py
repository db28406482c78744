"""Search results as frames and graphs, against pandas and scikit-learn on the full matrix."""

import pickle

import numpy as np
import pytest
import waykin as wk
from scipy.spatial.distance import squareform
from sklearn.cluster import DBSCAN, HDBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

MEASURE = wk.Frechet()


def drives(seed, copies=3):
    """Three routes driven with noise, exact copies of some trips, and two strays."""
    rng = np.random.default_rng(seed)
    trips = [rng.normal(100 * (k % 3), 1, (4, 2)) for k in range(45)]
    trips += [trips[0]] * copies + [trips[1], np.full((2, 2), 2e3), np.full((2, 2), -5e3)]
    return wk.Trajectories.from_arrays(trips, ids=[f"t{k}" for k in range(len(trips))])


def dense(trips):
    return squareform(wk.pdist(trips, MEASURE))


def stored(graph):
    """The graph as a matrix with infinity where nothing is stored."""
    entries, matrix = graph.tocoo(), np.full(graph.shape, np.inf)
    matrix[entries.row, entries.col] = entries.data
    assert np.isfinite(matrix).sum() == graph.nnz
    return matrix


def hdbscan(distances, size):
    return HDBSCAN(size, metric="precomputed", copy=True).fit(distances)


@pytest.mark.parametrize("radius", [0, 2.5, np.inf])
def test_graphs_hold_the_true_distances_and_zeros(radius):
    trips = drives(0)
    expected = np.where(dense(trips) <= radius, dense(trips), np.inf)
    with_queries = wk.within(trips, MEASURE, radius, queries=trips[:7]).to_sparse()
    assert np.array_equal(stored(with_queries), expected[:7])
    np.fill_diagonal(expected, np.inf)
    assert np.array_equal(stored(wk.within(trips, MEASURE, radius).to_sparse()), expected)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("radius", [1e-9, 1.8, 2.2, 10])
def test_dbscan_matches_dense(seed, radius):
    trips, model = drives(seed), DBSCAN(radius, min_samples=4, metric="precomputed")
    graph = wk.within(trips, MEASURE, radius).to_sparse()
    assert model.fit_predict(graph).tolist() == model.fit_predict(dense(trips)).tolist()


def test_dbscan_takes_a_graph_with_no_pairs():
    graph = wk.within(drives(0)[:9], MEASURE, 0).to_sparse()
    assert DBSCAN(1e-9, min_samples=2, metric="precomputed").fit_predict(graph).tolist() == [-1] * 9


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("copies", [1, 3, 8])
@pytest.mark.parametrize("radius", [20, np.inf])
def test_hdbscan_matches_dense(seed, copies, radius):
    trips = drives(seed, copies)
    ours = hdbscan(wk.within(trips, MEASURE, radius).to_hdbscan(6), 6)
    full = hdbscan(dense(trips), 6)
    # HDBSCAN breaks ties by chance, and a trip can be as near to two clusters.
    assert adjusted_rand_score(ours.labels_, full.labels_) > 0.95
    for cut in np.linspace(0.1, 4, 12):
        cuts = ours.dbscan_clustering(cut, 6), full.dbscan_clustering(cut, 6)
        assert adjusted_rand_score(*cuts) == 1
    assert np.array_equal(ours.labels_ < 0, full.labels_ < 0)


@pytest.mark.parametrize("cut", [0.5, 1.8, 2.2])
def test_hdbscan_has_the_dense_hierarchy_up_to_the_radius(cut):
    trips = drives(1, copies=5)
    graphs = wk.within(trips, MEASURE, 2.2).to_hdbscan(4), dense(trips)
    ours, full = (hdbscan(graph, 4).dbscan_clustering(cut, 4) for graph in graphs)
    assert full.max() >= 0
    assert adjusted_rand_score(ours, full) == 1


def test_hdbscan_takes_nearest_neighbours():
    trips = drives(0)[:-2]
    graph = wk.knn(trips, MEASURE, 10).to_pairs().to_hdbscan(6)
    assert adjusted_rand_score(hdbscan(graph, 6).labels_, hdbscan(dense(trips), 6).labels_) == 1


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_classifier_matches_dense(weights):
    trips, queries = drives(0), drives(0)[::2]
    labels = np.unique(dense(trips)[-1], return_inverse=True)[1] % 3  # Equal for identical trips.
    ours, full = (KNeighborsClassifier(5, weights=weights, metric="precomputed") for _ in "ab")
    ours.fit(wk.knn(trips, MEASURE, 5).to_sparse(), labels)
    full.fit(dense(trips), labels)
    assert np.allclose(
        ours.predict_proba(wk.knn(trips, MEASURE, 5, queries=queries).to_sparse()),
        full.predict_proba(wk.cdist(queries, trips, MEASURE)),
    )


def test_a_trip_is_not_its_own_neighbour_in_scikit_learn():
    neighbors = wk.knn(drives(0, copies=8), MEASURE, 3)
    model = NearestNeighbors(n_neighbors=3, metric="precomputed")
    distances, indices = model.fit(neighbors.to_sparse(include_self=True)).kneighbors()
    assert np.array_equal(indices, neighbors.indices)
    assert np.array_equal(distances, neighbors.distances)


def test_frames_name_both_sides():
    trips = drives(0)
    table = wk.matrix_frame(wk.pdist(trips, MEASURE), trips.ids)
    for queries in (None, trips[::-5]):
        for search in (wk.within, wk.knn):
            frame = search(trips, MEASURE, 3, queries=queries).to_frame()
            cells = [table.loc[pair] for pair in zip(frame.id_i, frame.id_j, strict=True)]
            assert frame.distance.tolist() == cells != []


def test_missing_neighbours_are_left_out():
    trips = wk.Trajectories.from_arrays([[(0, 0)], [(0, 1)], [(0, 2)]], [[0], [0], [99]])
    measure = wk.Frechet(1, ends="strict")
    neighbors = wk.knn(trips, measure, 2)
    assert neighbors.to_frame()[["i", "j", "rank"]].to_numpy().tolist() == [[0, 1, 1], [1, 0, 1]]
    assert neighbors.to_sparse().data.tolist() == [1, 1]
    assert wk.within(trips, measure, np.inf).to_sparse().data.tolist() == [1, 1]
    assert len(neighbors.to_pairs()) == 1
    assert "4 missing" in repr(neighbors)


@pytest.mark.parametrize("queries", [None, drives(1)[:4]])
def test_all_neighbours_are_all_pairs(queries):
    trips = drives(0)
    pairs = wk.knn(trips, MEASURE, 99, queries=queries).to_pairs()
    assert pairs.to_frame().equals(wk.within(trips, MEASURE, np.inf, queries=queries).to_frame())


@pytest.mark.parametrize("search", [wk.knn, wk.within])
@pytest.mark.parametrize("count", [0, 1, 20])
def test_results_pickle(search, count):
    result = search(drives(0)[:count], MEASURE, 3, queries=drives(1)[:2])
    copy = pickle.loads(pickle.dumps(result))
    assert copy.to_frame().equals(result.to_frame())
    assert copy.to_sparse().shape == (2, count)
    assert "for 2 queries" in repr(copy)


def test_matrix_frames_of_any_shape():
    trips = drives(0)
    frame = wk.matrix_frame(wk.cdist(trips[:2], trips, MEASURE), trips.ids[:2], trips.ids)
    assert frame.loc["t1", "t7"] == wk.distance(trips[1], trips[7], MEASURE)
    assert [wk.matrix_frame([], ids).shape for ids in ([], ["a"])] == [(0, 0), (1, 1)]
    with pytest.raises(ValueError, match="do not fit 3 by 3 ids"):
        wk.matrix_frame([1.0], trips.ids[:3])
    with pytest.raises(TypeError, match=r"trips\.ids"):
        wk.matrix_frame([1.0], trips[:2])


def test_graphs_of_trips_among_themselves_refuse_queries():
    trips = drives(0)
    with pytest.raises(ValueError, match="without queries"):
        wk.within(trips, MEASURE, 1, queries=trips).to_hdbscan(5)
    with pytest.raises(ValueError, match="without queries"):
        wk.knn(trips, MEASURE, 1, queries=trips).to_sparse(include_self=True)
    with pytest.raises(ValueError, match="more than the 3"):
        wk.within(trips[:3], MEASURE, 1).to_hdbscan(5)
