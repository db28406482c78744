"""A matrix that 0.2.0 began, when a window's objects waited and the day did not wrap."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import waykin as wk

TRIPS = wk.Trajectories.from_arrays(
    [[(0, 0), (100, 0)]] * 4,
    [
        ["2024-05-01T00:00", "2024-05-01T00:02"],
        ["2024-05-01T00:01", "2024-05-01T00:03"],
        ["2024-05-02T23:58", "2024-05-03T00:00"],
        ["2024-05-04T12:00", "2024-05-04T12:02"],
    ],
)


def test_it_is_finished_only_with_the_values_that_it_was_begun_with(tmp_path):
    path = shutil.copytree(Path(__file__).parent / "begun-by-0.2.0.zarr", tmp_path / "matrix")
    waiting = wk.Frechet("5min", ends="wait")
    with pytest.raises(ValueError, match='ends="wait"'):
        wk.pdist_to_zarr(TRIPS.retime("day"), wk.Frechet("5min"), path)
    with pytest.raises(ValueError, match="wrap=False"):
        wk.pdist_to_zarr(TRIPS.retime("day"), waiting, path)
    assert "ends='wait'" in repr(wk.open_matrix(path))
    assert not wk.open_matrix(path).is_complete
    matrix = wk.pdist_to_zarr(TRIPS.retime("day", wrap=False), waiting, path)
    assert matrix.condensed().tolist() == [0, 100, 100, 100, 100, 100]


def test_a_new_store_records_the_new_default(tmp_path):
    matrix = wk.pdist_to_zarr(TRIPS.retime("day"), wk.Frechet("5min"), tmp_path)
    assert matrix.condensed().tolist() == [0, 0, np.inf, 0, np.inf, np.inf]
    with pytest.raises(ValueError, match="ends='overlap'"):
        wk.pdist_to_zarr(TRIPS.retime("day"), wk.Frechet("5min", ends="wait"), tmp_path)


def test_wrapping_is_nothing_to_a_measure_without_a_window(tmp_path):
    wk.pdist_to_zarr(TRIPS.retime("day", wrap=False), wk.Frechet(ends="wait"), tmp_path)
    assert wk.pdist_to_zarr(TRIPS.retime("day"), wk.Frechet(), tmp_path).is_complete
