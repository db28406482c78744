"""The rules that hold for every call: on input, size and pickling."""

import dataclasses
import pickle
import re
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import waykin as wk
from samples import collection, measures
from waykin import _core, _memory, _progress
from waykin.measures.base import plane_kernel

A = np.array([[0.0, 0], [4, 3], [8, 0]])
B = np.array([[0.0, 1], [8, 1]])


def misaligned(points):
    return np.frombuffer(b"\0" + points.tobytes(), offset=1).reshape(points.shape)


def read_only(points):
    return np.frombuffer(points.tobytes()).reshape(points.shape)


@pytest.mark.parametrize(
    "layout",
    [
        np.asfortranarray,
        misaligned,
        read_only,
        np.ndarray.tolist,
        lambda points: points.astype(np.int16),
        lambda points: points.astype(np.int64),
        lambda points: points.astype(np.float32),
        lambda points: points.astype(">f8"),
        lambda points: np.repeat(points, 2, axis=1)[:, ::2],
        lambda points: points[::-1].copy()[::-1],
    ],
)
def test_any_layout_of_an_array(layout):
    a, b = layout(A.copy()), layout(B.copy())
    assert wk.distance(a, b, wk.DTW()) == wk.pdist([a, b], wk.DTW())[0] == 2 + np.sqrt(20)
    assert np.array_equal(a, A)
    degrees = wk.pdist(wk.Trajectories.from_arrays([A, B], lonlat=True), wk.DTW())
    assert wk.distance(a, b, wk.DTW(), lonlat=True) == degrees[0]


@pytest.mark.parametrize("position", [(0, 91), (361, 0), (-181, 0), (np.nan, 0)])
def test_an_array_off_the_globe(position):
    with pytest.raises(ValueError, match=r"'b'\), point 0"):
        wk.distance(A, np.array([position]), wk.DTW(), lonlat=True)


@pytest.mark.parametrize("verb", [wk.distance, wk.match])
@pytest.mark.parametrize(
    ("points", "message"),
    [
        (np.array([[0, 0], [np.nan, 1]]), r"'b'\), point 1"),
        (np.array([[0, np.inf]]), "point 0"),
        (np.array([[1e200, 0]]), "point 0"),
        (np.ma.masked_array(B, [[0, 0], [0, 1]]), "point 1"),
        (np.empty((0, 2)), "empty|no points|no fixes"),
        (np.zeros((2, 5)), "shape"),
        (np.zeros(2), "shape"),
        (np.zeros((2, 3)), "height"),
    ],
)
def test_bad_points(verb, points, message):
    with pytest.raises(ValueError, match=message):
        verb(A, points, wk.Frechet())


def test_small_collections():
    trips = collection("walks", 0)
    assert wk.pdist(trips[:0], wk.DTW()).shape == wk.pdist(trips[:1], wk.DTW()).shape == (0,)
    assert wk.cdist(trips[:0], trips, wk.Edit()).shape == (0, 9)
    assert wk.cdist(trips, [], wk.DTW(5)).shape == (9, 0)


def test_float32_is_the_rounded_double():
    trips = collection("walks", 0)
    single = wk.pdist(trips, wk.Frechet(), dtype=np.float32)
    assert single.dtype == np.float32
    assert np.array_equal(single, wk.pdist(trips, wk.Frechet()).astype(np.float32))


def test_a_distance_too_large_for_float32():
    with pytest.raises(ValueError, match="float64"):
        wk.pdist([A * 1e40, B], wk.DTW(), dtype=np.float32)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda t: wk.pdist(t, "frechet"), TypeError, r"such as wk.Frechet\(\)"),
        (lambda t: wk.distance(A, B, wk.DTW), TypeError, r"such as wk.DTW\(\)"),
        (lambda t: wk.distance(t, t, wk.DTW()), TypeError, "use cdist"),
        (lambda t: wk.pdist(t.to_frame(), wk.DTW()), TypeError, "from_frame"),
        (lambda t: wk.pdist(t, wk.DTW(), threads=0), ValueError, "threads"),
        (lambda t: wk.pdist(t, wk.DTW(), dtype=int), ValueError, "dtype"),
        (lambda t: wk.pdist(t, wk.DTW(), progress="no"), TypeError, "progress"),
        (lambda t: wk.distance(A, B, wk.DTW(5)), ValueError, "needs times"),
        (lambda t: wk.distance(A, B, wk.Edit()), TypeError, "needs places"),
        (
            lambda t: wk.pdist(wk.Trajectories.from_arrays([A]), wk.Jaccard()),
            ValueError,
            "needs places",
        ),
        (
            lambda t: wk.pdist(wk.Trajectories.from_places(["ab"]), wk.SSPD()),
            ValueError,
            "needs positions",
        ),
        (lambda t: wk.distance(A, collection("city", 0)[0], wk.DTW()), ValueError, "lonlat=True"),
        (lambda t: wk.pdist(t.retime("unit"), wk.DTW("5min")), ValueError, "fraction"),
        (lambda t: wk.cdist(t.retime("unit"), t, wk.DTW("5min")), ValueError, "fraction"),
        (lambda t: wk.cdist(t.retime("unit"), t.retime("start"), wk.DTW(1)), ValueError, "retime"),
        (lambda t: wk.pdist(t, wk.ERP((0, 0, 0))), ValueError, "2 coordinates"),
        (lambda t: wk.pdist(collection("city", 0), wk.ERP((0, 100))), ValueError, "globe"),
        (lambda t: wk.Frechet(-1), ValueError, "window"),
        (lambda t: wk.Frechet(np.nan), ValueError, "window"),
        (lambda t: wk.Frechet("soon"), ValueError, "not a duration"),
        (lambda t: wk.Frechet(speed="fast"), ValueError, "'constant' or 'varying'"),
        (lambda t: wk.DTW(ends="loose"), ValueError, "'wait' or 'strict'"),
        (lambda t: wk.DTW(5, band=2), ValueError, "not both"),
        (lambda t: wk.DTW(band=0.1), TypeError, "whole number"),
        (lambda t: wk.EDR(-1), ValueError, "tolerance"),
        (lambda t: wk.pdist(5, wk.DTW()), TypeError, "trips must be trajectories, not 5"),
        (lambda t: wk.ERP((0, np.nan)), ValueError, "reference"),
        (lambda t: wk.Jaccard(0), ValueError, "shingle"),
    ],
)
def test_bad_calls_say_what_is_wrong(call, error, message):
    with pytest.raises(error, match=message):
        call(collection("walks", 0))


def test_zoned_and_unzoned_times_do_not_mix():
    times = [np.array(["2024-01-01T08:00", "2024-01-01T09:00"], "M8[s]")]
    zoned, unzoned = (wk.Trajectories.from_arrays([B], times, tz=tz) for tz in ("UTC", None))
    with pytest.raises(ValueError, match="without a time zone"):
        wk.cdist(zoned, unzoned, wk.Frechet(60))


def test_labels_of_two_collections_are_matched_by_equality():
    a, b = (
        wk.Trajectories.from_places([string]) for string in ([1, "1", "x", 2.0], ["y", 2, "z", 1])
    )
    assert (
        wk.cdist(a, b, wk.Jaccard(1)).item() == wk.distance(a[0], b[0], wk.Jaccard(1)) == 1 - 2 / 6
    )


def test_a_matrix_too_large_for_memory():
    trips = wk.Trajectories.from_arrays(np.zeros((2_000_000, 1, 2)))
    with pytest.raises(wk.TooLargeError, match=r"16.0 TB.*knn or within.*pdist_to_zarr"):
        wk.pdist(trips, wk.DTW())
    with pytest.raises(MemoryError, match=r"32.0 TB.*knn or within"):
        wk.cdist(trips, trips, wk.DTW())


def test_indices_past_16_bits():
    trips = wk.Trajectories.from_arrays(np.arange(70_000)[:, None, None] * [1.0, 0])
    assert np.array_equal(wk.cdist(trips, trips[-2:], wk.DTW())[:, 1], np.arange(70_000)[::-1])
    pairs = wk.within(trips, wk.DTW(), 1)
    assert pairs.i.dtype == pairs.j.dtype == np.int64
    assert np.array_equal(pairs.j, np.arange(1, 70_000))


def test_a_matrix_of_more_than_65_536_trajectories():
    count = 65_600
    if _memory.available() < 14e9:
        pytest.skip("needs 14 GB of free memory")
    trips = wk.Trajectories.from_places(np.arange(count)[:, None] % 65_590)
    matrix = wk.pdist(trips, wk.Jaccard(1), dtype=np.float32)
    assert matrix.size > 2**31
    twins = [i * (2 * count - i - 1) // 2 + 65_589 for i in range(10)]
    assert not matrix[twins].any()
    matrix[twins] = 1
    assert matrix.min() == matrix.max() == 1


def test_measures_are_values():
    table = wk.MetricEdit(ground=("ab", [[0, 1], [1, 0]]))
    for measure in [*measures(collection("walks", 0)), wk.Frechet("5min"), table]:
        wk.pdist(["ab", "b"] if measure is table else collection("walks", 0), measure)
        assert plane_kernel(measure) or measure.needs != {"positions"}
        loaded = pickle.loads(pickle.dumps(measure))
        assert (loaded, hash(loaded), repr(loaded)) == (measure, hash(measure), repr(measure))
        assert measure is table or eval(repr(measure), vars(wk)) == measure
    assert wk.Frechet("5min") == wk.Frechet(timedelta(minutes=5)) == wk.Frechet(300) != wk.DTW(300)
    assert repr(wk.DTW("5min", ends="strict")) == "DTW(window='5min', ends='strict')"
    with pytest.raises(dataclasses.FrozenInstanceError):
        wk.DTW().window = 5


def test_matches_pickle():
    for measure, text in [(wk.DTW(), "6.47214, 3 pairs"), (wk.MetricEdit(), "5 edits")]:
        loaded = pickle.loads(pickle.dumps(wk.match(A, B, measure)))
        assert loaded.distance == wk.distance(A, B, measure)
        assert text in repr(loaded)


def test_a_bar_appears_when_asked_for_or_when_someone_waits(capsys, monkeypatch):
    wk.pdist([A, B, A], wk.DTW(), progress=True)
    assert "100%" in capsys.readouterr().err
    monkeypatch.setattr(_progress, "_PATIENCE", -1)
    for watched in (False, True):
        monkeypatch.setattr(_progress, "_is_watched", lambda watched=watched: watched)
        with _progress.Progress(10, "pairs", None) as report:
            report(5)
        assert ("50%" in capsys.readouterr().err) == watched


def test_no_kernel_fell_off_the_vector_path():
    """An intrinsic that was not inlined into its dispatch is left behind as a function."""
    binary = Path(_core.__file__).read_bytes()
    if b"waykin_core" not in binary:
        pytest.skip("the extension has no symbol table")
    assert re.findall(rb"_(?:ZN|RN)\w*core_arch\w*_mm(?:256|512)_\w+", binary) == []


def test_a_frame_is_read_by_the_names_of_its_columns():
    a, b = (pd.DataFrame({"lat": [55.7], "lon": [lon]}) for lon in (12.5, 12.6))
    metres = wk.distance([(12.5, 55.7)], [(12.6, 55.7)], wk.DTW(), lonlat=True)
    assert wk.distance(a, b, wk.DTW()) == wk.match(a, b, wk.DTW(), lonlat=True).distance == metres


def test_a_list_of_trajectories_is_a_collection():
    trips = wk.Trajectories.from_arrays([[(0, y)] for y in (0, 1, 5)])
    assert wk.pdist([trips[2], trips[0], trips[2]], wk.DTW()).tolist() == [5, 0, 5]
    with pytest.raises(TypeError, match="mixes trajectories"):
        wk.pdist([trips[0], [(0, 0)]], wk.DTW())
