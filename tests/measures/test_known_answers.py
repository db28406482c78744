import json
from pathlib import Path

import numpy as np
import pytest
import waykin as wk


def cases(name):
    return json.loads((Path(__file__).parents[1] / "cases" / name).read_text())


def test_curves(level):
    for case in cases("curves.json"):
        times, window = [case["times_a"], case["times_b"]], case["window"]
        a, b = wk.Trajectories.from_arrays([case["a"], case["b"]], times)
        for name, measure in {
            "frechet_constant": wk.Frechet(window, ends="wait"),
            "frechet_varying": wk.Frechet(window, speed="varying", ends="wait"),
            "discrete_frechet": wk.DiscreteFrechet(window, ends="wait"),
            "dtw": wk.DTW(window, ends="wait"),
        }.items():
            assert wk.distance(a, b, measure) == pytest.approx(case[name], abs=1e-8), (name, case)


def test_metric_edit(level):
    for case in cases("metric_edit.json"):
        for name, order in [("any_order", "any"), ("insert_first", "insert_first")]:
            found = wk.distance(case["a"], case["b"], wk.MetricEdit(order))
            assert found == pytest.approx(case[name], abs=1e-9), (name, case)


def test_published_range_queries(shared, level):
    curves = wk.read(shared / "data" / "giscup2017_curves.parquet")
    ids = curves.ids.astype(int)
    matrix, index = wk.cdist(curves, curves, wk.Frechet()), wk.Index(curves, wk.Frechet())
    lines = (shared / "cases" / "giscup2017_range_queries.txt").read_text().splitlines()
    assert len(lines) == 100
    for line in lines:
        query, radius, *answer = line.split()
        row, answer = int(np.flatnonzero(ids == int(query))[0]), set(map(int, answer))
        assert set(ids[matrix[row] <= float(radius)]) == answer
        assert set(ids[index.within(curves[row], float(radius)).j]) == answer


@pytest.mark.parametrize(
    "times",
    [
        [[0.7, 1.7], [0.8, 1.8]],
        [np.array([2, 6]) * 0.1, np.array([3, 7]) * 0.1],
        [[1700000000.7, 1700000001.7], [1700000000.8, 1700000001.8]],
        np.datetime64("2024-05-01") + np.array([[700, 1700], [800, 1800]], "m8[ms]"),
    ],
)
def test_exactly_the_window_apart_is_allowed(times):
    a, b = wk.Trajectories.from_arrays([[(0, 0), (1, 0)]] * 2, times)
    assert wk.distance(a, b, wk.Frechet(0.1, ends="strict")) == 0
    assert wk.distance(a, b, wk.DTW("100ms", ends="strict")) == 0
    assert wk.distance(a, b, wk.DTW("99ms", ends="strict")) == np.inf
