"""Gathering, privacy and stores at extreme scales, on odd input, in threads and under caps."""

import errno
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import waykin as wk
from numpy.testing import assert_allclose
from scipy.spatial.distance import squareform
from waykin.gather import solve

MEASURE = wk.Frechet()
POINTS = np.random.default_rng(0).random((40, 4, 2))
PERSONS = np.arange(40) % 9


def trips_at(points):
    return wk.Trajectories.from_arrays(points, [np.arange(4) ** 2] * 40, persons=PERSONS)


def assert_gathered(groups, matrix, k, persons):
    inside = np.flatnonzero(groups.labels >= 0)
    assert (groups.distances[inside] == matrix[inside, groups.centers[groups.labels[inside]]]).all()
    assert groups.lower_bound <= groups.radius == groups.distances[inside].max() < np.inf
    for label in range(len(groups.centers)):
        assert len(set(persons[groups.labels == label])) >= k


@pytest.mark.parametrize("scale", [2.0**-30, 2.0**40, 2.0**330])
def test_results_scale_with_the_coordinates(scale):
    def lengths(scale):
        trips, spots = trips_at(POINTS * scale), POINTS[:, 0] * scale
        release = wk.anonymize(trips, MEASURE, k=4, cell=scale / 16)
        return np.r_[
            wk.k_gather(trips, MEASURE, k=4).distances,
            release.trajectories[0].points.ravel(),
            release.distortion,
            wk.cloak(spots, k=3, rows_are_persons=True, cell=scale)[1],
            wk.cloak(spots, radius=scale / 3, persons=PERSONS, seed=0)[0].ravel(),
        ]

    assert_allclose(lengths(scale) / scale, lengths(1.0), rtol=1e-9)


def test_a_far_origin_leaves_boxes_whole():
    boxes = wk.anonymize(trips_at(POINTS * 1000 + 1e12), MEASURE, k=4, cell=50).boxes
    assert set(boxes.xmax - boxes.xmin) <= {50 * 2**level for level in range(6)}


@pytest.mark.parametrize("seed", range(24))
def test_matrices_of_extreme_values_are_gathered_or_refused(seed):
    rng = np.random.default_rng(seed)
    count, k = rng.integers(6, 30), int(rng.integers(2, 5))
    values = rng.choice([0, 5e-324, 1e-9, 1, 1e12, 1e308, sys.float_info.max, np.inf], 3)
    matrix = squareform(rng.choice(values, count * (count - 1) // 2))
    persons = np.arange(count) % rng.integers(k, 30)
    try:
        groups = wk.k_gather(matrix, k=k, persons=persons, outliers=seed % 3, refine=seed % 5 > 0)
    except ValueError:
        assert np.isinf(values).any()
    else:
        assert_gathered(groups, matrix, k, persons)


@pytest.mark.parametrize("seed", range(24))
def test_odd_trips_give_sound_releases_and_discs(seed, monkeypatch):
    monkeypatch.setattr(solve, "MATRIX_UP_TO", 2000 * (seed % 3))
    rng, lonlat = np.random.default_rng(seed), bool(seed % 2)
    spots = np.array([(0, 80), (1e-9, 80), (180, 85), (-180, 85), (0, 90), (33, 90), (359, 85)])
    count, k = rng.integers(5, 40), int(rng.integers(2, 4))
    lengths, persons = (
        rng.choice([1, 2, 3, 30], count),
        np.arange(count) % rng.integers(k, 40),
    )
    points = [spots[rng.integers(len(spots), size=length)] for length in lengths]
    times = [rng.choice([0, 1e-6, 1, 1e7], length).cumsum() for length in lengths]
    trips = wk.Trajectories.from_arrays(points, times, persons=persons, lonlat=lonlat)

    most = [None, 2, 3, 9][seed % 4]
    release = wk.anonymize(trips, wk.DiscreteFrechet(), k=k, cell=1, fixes=most)
    assert release.sizes.min() >= k
    assert np.isfinite([release.max_distortion, release.time_shift]).all()
    for published in release.trajectories:
        assert np.isfinite(published.points).all()
        assert (np.diff(published.times) >= 0).all()

    positions = np.vstack(points)[:99]
    centers, radii = wk.cloak(positions, radius=10.0 ** (seed % 8), lonlat=lonlat, seed=seed)
    for center, radius, position in zip(centers, radii, positions, strict=True):
        assert 0 < wk.distance([center], [position], wk.DTW(), lonlat=lonlat) <= radius


@pytest.mark.parametrize("folder", ["new", "."])
def test_threads_share_a_collection_a_store_and_a_file(folder, tmp_path_factory):
    trips, path = trips_at(POINTS), tmp_path_factory.mktemp("store") / folder
    file = tmp_path_factory.mktemp("release") / "groups.csv"

    def work(_):
        stored = wk.pdist_to_zarr(trips, MEASURE, path, block_size=16).condensed()
        wk.anonymize(trips, MEASURE, k=4, cell=0.1).write(file)
        labels = wk.k_gather(trips, MEASURE, k=4).labels
        return stored.tolist(), file.read_text(), labels.tolist()

    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(work, range(8)))
    assert together == [work(None)] * 8
    assert together[0][0] == wk.pdist(trips, MEASURE).tolist()


@pytest.mark.parametrize("name", ["groups.csv", "groups.csv.gz", "groups.parquet"])
def test_a_release_that_fails_half_way_leaves_the_old_file(name, tmp_path):
    resource = pytest.importorskip("resource")
    release, file = wk.anonymize(trips_at(POINTS), MEASURE, k=4, cell=0.01), tmp_path / name
    file.write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))
    try:
        with pytest.raises(OSError, match=f"too large|Errno {errno.EFBIG}"):
            release.write(file)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (file.read_text(), list(tmp_path.iterdir())) == ("old", [file])


CAPPED = """
import resource
import numpy as np, psutil, pytest, scipy.optimize, scipy.sparse.csgraph
import waykin as wk

points = np.random.default_rng(0).normal(size=(30_000, 1, 2))
points[:10_000] = 0
trips = wk.Trajectories.from_arrays(points, persons=range(len(points)))
cap = psutil.Process().memory_info().vms + 700_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
assert wk.anonymize(trips, wk.DiscreteFrechet(), k=10, cell=0.01, threads=1).sizes.min() >= 10
for k in 2000, 10_000:
    with pytest.raises(wk.TooLargeError, match="lower k"):
        wk.k_gather(trips, wk.DiscreteFrechet(), k=k, threads=1)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_a_set_whose_matrix_would_not_fit_under_a_cap_on_memory():
    done = subprocess.run([sys.executable, "-c", CAPPED], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
