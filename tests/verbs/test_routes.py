"""`routes` against its definition, run on the matrix."""

import pickle

import numpy as np
import pandas as pd
import pytest
import waykin as wk
from samples import KINDS, collection, measures
from waykin import _memory


def plain_routes(near, min_size):
    labels, centers = np.full(len(near), -1), []
    while True:
        free = labels < 0
        sizes = (near & free).sum(axis=1) * free
        if sizes.max() < min_size:
            return labels, centers
        centers.append(sizes.argmax())
        labels[near[centers[-1]] & free] = len(centers) - 1


@pytest.mark.parametrize("kind", KINDS)
def test_every_measure(kind):
    trips = collection(kind, 5, 60, 8)
    for measure in measures(trips):
        matrix = wk.cdist(trips, trips, measure)
        for radius, min_size in [(np.sort(matrix, axis=None)[400], 3), (0, 1), (np.inf, 5)]:
            labels, centers = plain_routes((matrix <= radius) & np.isfinite(matrix), min_size)
            routes = wk.routes(trips, measure, radius, min_size=min_size)
            assert np.array_equal(routes.labels, labels), measure
            assert routes.centers.tolist() == centers, measure


def test_a_chain_is_cut_into_routes():
    trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in range(23)])
    routes = wk.routes(trips, wk.Frechet(), 2)
    assert routes.centers.tolist() == [2, 7, 12, 17]
    assert routes.sizes.tolist() == [5] * 4
    assert repr(routes) == "<Routes: 4 routes of 5, 3 trips on none, radius 2>"


def test_the_result_is_a_table(tmp_path):
    trips = wk.Trajectories.from_arrays([[(0, 9)], [(0, 0)], [(0, 1)]], ids=["a", "b", "c"])
    routes = pickle.loads(pickle.dumps(wk.routes(trips, wk.DTW(), 1, min_size=2)))
    routes.write(tmp_path / "routes.csv")
    for frame in (routes.to_frame(), pd.read_csv(tmp_path / "routes.csv")):
        assert frame.fillna("").to_numpy().tolist() == [["a", -1, ""], ["b", 0, "b"], ["c", 0, "b"]]


@pytest.mark.parametrize("count", [0, 1, 4])
def test_too_few_trips_make_no_route(count):
    routes = wk.routes(collection("walks", 0)[:count], wk.Frechet(), 1e9)
    assert routes.labels.tolist() == [-1] * count
    assert len(routes.to_frame()) == count
    assert repr(routes).startswith("<Routes: 0 routes,")


def test_refusals(monkeypatch):
    trips = wk.Trajectories.from_arrays(np.zeros((5000, 1, 2)))
    with pytest.raises(ValueError, match="min_size must"):
        wk.routes(trips, wk.Frechet(), 1, min_size=0)
    with pytest.raises(TypeError, match="radius must"):
        wk.routes(trips, wk.Frechet(), "300m")
    monkeypatch.setattr(_memory, "available", lambda: 10**6)
    with pytest.raises(wk.TooLargeError, match="radius=1 matches more than 83,333 pairs"):
        wk.routes(trips, wk.Frechet(), 1)
