"""The references are checked too: against known answers, brute force and closed forms."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
import reference

DEGREE = math.radians(reference.EARTH_RADIUS)


def cases(name):
    loaded = json.loads((Path(__file__).parent / "cases" / name).read_text(encoding="utf-8"))
    return pytest.mark.parametrize("case", loaded, ids=[case["name"] for case in loaded])


def timed_curve(rng):
    """Small whole numbers, so that repeated points, jumps and ties are common."""
    n = rng.integers(1, 7)
    return rng.integers(0, 5, (n, 2)).tolist(), np.cumsum(rng.integers(0, 4, n)).tolist()


@cases("curves.json")
def test_known_curves(case):
    curves, window = [case[key] for key in ("a", "b", "times_a", "times_b")], case["window"]
    found = {
        "frechet_constant": reference.frechet(*curves, window=window),
        "frechet_varying": reference.frechet(*curves, window=window, speed="varying"),
        "discrete_frechet": reference.discrete_frechet(*curves, window=window),
        "dtw": reference.dtw(*curves, window=window),
    }
    assert found == pytest.approx({key: case[key] for key in found}, abs=1e-8)


@cases("metric_edit.json")
def test_known_metric_edits(case):
    a, b = case["a"], case["b"]
    assert reference.metric_edit_any(a, b) == pytest.approx(case["any_order"], abs=1e-9)
    assert reference.metric_edit_insert_first(a, b) == pytest.approx(case["insert_first"], abs=1e-9)


@pytest.mark.parametrize("seed", range(25))
def test_metric_edit_recurrences_equal_brute_force(seed):
    rng = np.random.default_rng(seed)
    a, b = (rng.integers(0, 8, (rng.integers(1, 5), 2)).tolist() for _ in range(2))
    assert reference.metric_edit_any(a, b) == pytest.approx(
        reference.metric_edit_any_brute_force(a, b), abs=1e-9
    )
    assert reference.metric_edit_insert_first(a, b) == pytest.approx(
        reference.metric_edit_insert_first_brute_force(a, b), abs=1e-9
    )


def test_windowed_distances_are_finite_symmetric_and_ordered():
    rng = np.random.default_rng(0)
    for _ in range(150):
        (a, s), (b, t), window = timed_curve(rng), timed_curve(rng), int(rng.integers(0, 4))
        constant = reference.frechet(a, b, s, t, window=window)
        varying = reference.frechet(a, b, s, t, window=window, speed="varying")
        assert reference.frechet(b, a, t, s, window=window) == pytest.approx(constant, abs=1e-9)
        assert reference.frechet(a, b) - 1e-9 <= varying <= constant + 1e-9
        assert varying - 1e-9 <= reference.discrete_frechet(a, b, s, t, window=window) < math.inf
        assert reference.frechet(a, a, s, s, window=window) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("measure", [reference.frechet, reference.discrete_frechet, reference.dtw])
def test_strict_ends_allow_exactly_one_window(measure):
    a = [(0, 0, 0), (1, 2, 2)]
    assert measure(a, a, [0, 9], [2, 9], window=2, ends="strict") == pytest.approx(0, abs=1e-12)
    assert measure(a, a, [0, 9], [0, 12], window=2, ends="strict") == math.inf


def test_a_band_of_zero_couples_equal_indices():
    a, b = [(0, 0), (0, 0), (5, 0)], [(0, 0), (5, 0), (5, 0)]
    assert (reference.dtw(a, b, band=0), reference.dtw(a, b, band=1)) == (5, 0)


def test_haversine():
    assert reference.haversine((179.5, 0), (-179.5, 0)) == pytest.approx(DEGREE, rel=1e-12)
    assert reference.haversine((10, 20), (190, -20)) == pytest.approx(180 * DEGREE, rel=1e-14)


def test_segments_on_the_sphere_follow_great_circles():
    over_the_pole, detour = [(0, 70), (180, 70)], [(0, 70), (90, 87), (180, 70)]
    expected = 3 * DEGREE
    assert reference.hausdorff(over_the_pole, detour, lonlat=True) == pytest.approx(expected)
    assert reference.sspd(over_the_pole, detour, lonlat=True) == pytest.approx(expected / 6)
    assert reference.frechet_on_sphere(over_the_pole, detour) == pytest.approx(expected, rel=2e-5)


def test_subdividing_an_arc_keeps_its_times_and_its_cell():
    steady, lingering = [(0, 0), (10, 0)], [(0, 0), (0, 0), (10, 0)]
    curves = steady, lingering, [0, 10], [0, 4, 10]
    assert reference.frechet_on_sphere(*curves, window=2) == pytest.approx(2 * DEGREE, rel=2e-5)
    assert reference.frechet_on_sphere(*curves, window=2, speed="varying") < 0.2


def test_strings_worked_by_hand():
    assert reference.edit("kitten", "sitting") == 5
    assert reference.edit("kitten", "sitting", normalize=True) == 5 / 13
    assert reference.jaccard("abcd", "bcde") == 0.5
    assert (reference.jaccard("a", "a", 3), reference.jaccard("a", "abc", 3)) == (0, 1)


def test_points_worked_by_hand():
    a, b = [(3, 4), (10, 0), (20, 0)], [(10, 1), (20, 2)]
    assert reference.erp(a, b, (0, 0)) == 5 + 1 + 2
    assert (reference.edr(a, b, 1), reference.edr(a, b, 2)) == (2, 1)
    assert (reference.lcss(a, b, 1), reference.lcss(a, b, 2)) == (0.5, 0)
    assert reference.hausdorff([(0, 0), (8, 0)], [(4, 3)]) == 5
    assert reference.sspd([(0, 0), (8, 0)], [(4, 3)]) == 4
