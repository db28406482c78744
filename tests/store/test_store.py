"""Matrices on disk, written on this machine."""

import errno
import itertools
import pickle
import shutil
import signal
import tracemalloc
from contextlib import nullcontext
from datetime import UTC, date, datetime
from pathlib import Path
from uuid import UUID

import numpy as np
import pytest
import samples
import waykin as wk
import zarr
from scipy.spatial.distance import squareform
from waykin.store import layout
from waykin.store.blocks import Work

TRIPS = samples.collection("walks", 0, count=11)
MEASURE = wk.Frechet(3)
SQUARE = squareform(wk.pdist(TRIPS, MEASURE))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "matrix.zarr"


@pytest.fixture
def matrix(path):
    return wk.pdist_to_zarr(TRIPS, MEASURE, path, block_size=4)


def files(folder):
    """What changes if any file is written, even with the bytes that it had."""
    found = filter(Path.is_file, folder.rglob("*"))
    return {file: (file.stat().st_ino, file.read_bytes()) for file in found}


def resume(path):
    before = files(path)
    assert np.array_equal(wk.pdist_to_zarr(TRIPS, MEASURE, path), SQUARE)
    assert before.items() <= files(path).items()


@pytest.mark.parametrize("kind", ["grid", "city"])
def test_every_measure_equals_pdist_bit_for_bit(kind, tmp_path):
    trips = samples.collection(kind, 1)
    for k, measure in enumerate(samples.measures(trips)):
        matrix = wk.pdist_to_zarr(trips, measure, tmp_path / str(k), block_size=5)
        assert matrix.condensed().tobytes() == wk.pdist(trips, measure).tobytes(), measure


@pytest.mark.parametrize(("count", "size"), [(0, 4), (1, 4), (2, 1), (7, 2), (11, 999)])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_any_shape_and_type(path, count, size, dtype):
    matrix = wk.pdist_to_zarr(TRIPS[:count], MEASURE, path, block_size=size, dtype=dtype)
    assert matrix.condensed().tobytes() == wk.pdist(TRIPS[:count], MEASURE, dtype=dtype).tobytes()
    assert np.array_equal(matrix, SQUARE[:count, :count].astype(dtype))
    assert (matrix.is_complete, len(matrix.ids)) == (True, count)


def test_indexing_follows_numpy(matrix):
    s = np.s_
    keys = 3, -1, s[9, 2], s[2:9, 1:6], s[::-3], s[:, 5], s[[9, 0, 9], 2:], s[4:4], SQUARE[0] > 5
    for key in keys:
        assert np.array_equal(matrix[key], SQUARE[key]), key
    assert np.array_equal(matrix.block([10, 1], [5, 0, 7]), SQUARE[np.ix_([10, 1], [5, 0, 7])])
    with pytest.raises(TypeError, match=r"matrix\.block"):
        matrix[[0, 1], [2, 3]]
    with pytest.raises(IndexError):
        matrix[11]


def test_pickle_and_repr(matrix):
    copy = pickle.loads(pickle.dumps(matrix))
    assert np.array_equal(copy, SQUARE)
    assert "11 trajectories by Frechet(window=3.0, ends='overlap')" in repr(copy)


@pytest.mark.parametrize(
    "ids", [[0, 2**62], ["007", "Åsa\n"], ["", "a"], [1, "1"], [("bus", 1), 2**70], [0.5, True]]
)
def test_ids_stay_as_written(path, ids):
    wk.pdist_to_zarr(wk.Trajectories.from_arrays(np.zeros((2, 1, 2)), ids=ids), wk.DTW(), path)
    assert repr(wk.open_matrix(path).ids.tolist()) == repr(ids)


@pytest.mark.parametrize(
    "label",
    [
        date(2024, 5, 1),
        datetime(2024, 5, 1, 8, 30, tzinfo=UTC),
        np.datetime64("2024-05-01T08:30:00.000000001"),
        UUID(int=7),
    ],
)
def test_dates_and_uuids_keep_their_type_and_are_text_to_plain_zarr(tmp_path, label):
    ids = [label, ("bus", label), str(label)]
    trips = wk.Trajectories.from_arrays(np.zeros((3, 1, 2)), ids=ids)
    assert repr(wk.pdist_to_zarr(trips, wk.DTW(), tmp_path).ids.tolist()) == repr(ids)
    assert zarr.open_group(tmp_path)["ids"][0] == f'"{label}"'


def test_other_ids_become_text(path):
    trips = wk.Trajectories.from_arrays([[(0, 0)]], ids=[("bus", Path("seven"))])
    assert wk.pdist_to_zarr(trips, wk.DTW(), path).ids.tolist() == [("bus", "seven")]


def test_a_missing_block_is_never_a_distance(matrix, path):
    (path / "distances/c/0/2").unlink()
    assert not matrix.is_complete
    assert "1 of 6 blocks missing" in repr(matrix)
    for read in (matrix.condensed, lambda: matrix[0], lambda: matrix[9, 1]):
        with pytest.raises(ValueError, match="unfinished, and lacks rows 0:4 by columns 8:11"):
            read()
    assert np.array_equal(matrix[5], SQUARE[5])
    plain = zarr.open_group(path, mode="r")["distances"]
    assert np.isnan(plain[:4, 8:]).all()
    assert np.array_equal(plain[:4, :8], SQUARE[:4, :8])
    resume(path)


@pytest.mark.parametrize("spoil", [lambda b: b[:40], lambda b: b"", lambda b: bytes(len(b))])
def test_a_damaged_block_is_never_a_distance(matrix, path, spoil):
    file = path / "distances/c/0/1"
    file.write_bytes(spoil(file.read_bytes()))
    with pytest.raises(ValueError, match="damaged"):
        matrix[0]
    with pytest.raises(ValueError, match="checksum"):
        zarr.open_group(path, mode="r")["distances"][0]


@pytest.mark.parametrize("spoil", [Path.unlink, lambda file: file.write_bytes(b"")])
@pytest.mark.parametrize("name", ["ids/c/0", "ids/zarr.json", "distances/zarr.json"])
def test_other_damage_is_named_and_never_gives_wrong_ids(matrix, path, name, spoil):
    spoil(path / name)
    with pytest.raises(ValueError, match=f"{name.partition('/')[0]} is damaged"):
        wk.open_matrix(path).ids.tolist()


def test_a_store_that_another_process_begins_meanwhile_is_kept(matrix, path, monkeypatch):
    monkeypatch.setattr(layout, "is_vacant", lambda _: True)
    resume(path)
    with pytest.raises(ValueError, match="other trips"):
        wk.pdist_to_zarr(TRIPS[::-1], MEASURE, path)
    resume(path)


def test_a_short_block_is_written_again(matrix, path):
    (path / "distances/c/0/1").write_bytes(b"")
    assert np.array_equal(wk.pdist_to_zarr(TRIPS, MEASURE, path), SQUARE)


def test_ctrl_c_keeps_every_computed_block(path, monkeypatch):
    def interrupted(work, block, report, compute=Work.compute):
        if block == (1, 1):
            signal.raise_signal(signal.SIGINT)
        return compute(work, block, report)

    with monkeypatch.context() as patch:
        patch.setattr(Work, "compute", interrupted)
        with pytest.raises(KeyboardInterrupt):
            wk.pdist_to_zarr(TRIPS, MEASURE, path, block_size=4)
    assert np.array_equal(wk.open_matrix(path)[:4], SQUARE[:4])
    assert not wk.open_matrix(path).is_complete
    resume(path)


@pytest.mark.parametrize("limit", [50, 2000], ids=["in the header", "in a block"])
def test_a_write_that_fails_half_way_leaves_no_trace(path, limit):
    resource = pytest.importorskip("resource")
    trips, limits = samples.collection("walks", 0, 60), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limits[1]))
    try:
        with pytest.raises(OSError, match=f"Errno {errno.EFBIG}"):
            wk.pdist_to_zarr(trips, MEASURE, path, block_size=20)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not files(path / "distances/c")
    matrix = wk.pdist_to_zarr(trips, MEASURE, path)
    assert np.array_equal(matrix.condensed(), wk.pdist(trips, MEASURE))


def line(points=((0, 0), (1, 1)), times=(0, 1), places="ab", ids=("x", "y"), **options):
    coords = {"a": points[0], "b": points[1]}
    return wk.Trajectories.from_places(
        [places, "ab"], coords, times=[times] * 2, ids=ids, **options
    )


def on_ground(far=1, labels="abc"):
    return wk.MetricEdit(ground=(list(labels), [[0, far, 2], [far, 0, 2], [2, 2, 0]]))


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (MEASURE, (line(), wk.Frechet(4)), r"another measure, Frechet\(window=3.0, "),
        (MEASURE, (line(), wk.DTW(3)), "another measure"),
        (on_ground(), (line(), on_ground(far=2)), "another measure"),
        (on_ground(), (line(), on_ground(labels="acb")), "other trips"),
        (MEASURE, (line()[:1], MEASURE), "2 of them and not 1"),
        (MEASURE, (line()[::-1], MEASURE), "other trips"),
        (MEASURE, (line(points=((0, 0), (1, 1 + 1e-15))), MEASURE), "other trips"),
        (MEASURE, (line(times=(0, 2)), MEASURE), "other trips"),
        (MEASURE, (line(ids=("x", "z")), MEASURE), "other trips"),
        (MEASURE, (line(lonlat=True), MEASURE), "other trips"),
        (wk.Edit(), (line(places="ba"), wk.Edit()), "other trips"),
    ],
)
def test_other_work_is_refused(path, first, second, cause):
    wk.pdist_to_zarr(line(), first, path)
    before = files(path)
    with pytest.raises(ValueError, match=cause):
        wk.pdist_to_zarr(*second, path)
    with pytest.raises(ValueError, match="another dtype, float64"):
        wk.pdist_to_zarr(line(), first, path, dtype="float32")
    assert files(path) == before


def test_the_same_work_is_known_however_it_was_made(path):
    sliced = wk.Trajectories.from_places(["zba", "ab", "b"], ids=[9, 0, 1])[1:]
    wk.pdist_to_zarr(sliced, wk.Edit(), path)
    assert wk.pdist_to_zarr(["ab", "b"], wk.Edit(False), path).condensed().tolist() == [1]


@pytest.mark.parametrize(
    "occupy",
    [
        lambda path: path.write_text("notes"),
        lambda path: (path.mkdir(), (path / "notes").write_text("notes")),
        lambda path: zarr.create_group(path),
        lambda path: zarr.create_group(path, zarr_format=2),
        lambda path: zarr.create_array(path, data=np.ones(3)),
    ],
)
def test_nothing_else_is_overwritten(path, occupy):
    occupy(path)
    before = files(path.parent)
    with pytest.raises(ValueError, match="is not a matrix from pdist_to_zarr"):
        wk.pdist_to_zarr(TRIPS, MEASURE, path)
    assert files(path.parent) == before


def test_an_empty_folder_is_used_in_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".waykin-left-by-a-killed-run").mkdir()
    wk.pdist_to_zarr(TRIPS, MEASURE, ".")
    assert np.array_equal(wk.open_matrix("."), SQUARE)


@pytest.mark.parametrize("renames", range(7))
@pytest.mark.parametrize("is_killed", [False, True])
def test_a_second_run_may_come_at_any_step_of_a_start(tmp_path, monkeypatch, renames, is_killed):
    steps, rename = itertools.count(), Path.rename

    def interleaved(source, target):
        if next(steps) == renames:
            if is_killed:
                raise KeyboardInterrupt
            wk.pdist_to_zarr(TRIPS, MEASURE, tmp_path, block_size=6)
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", interleaved)
    with pytest.raises(KeyboardInterrupt) if is_killed else nullcontext():
        wk.pdist_to_zarr(TRIPS, MEASURE, tmp_path, block_size=4)
    assert (wk.pdist_to_zarr(TRIPS, MEASURE, tmp_path)[:] == SQUARE).all()
    assert not list(tmp_path.rglob(".*"))


def test_a_later_format_is_refused(matrix, path):
    zarr.open_group(path).attrs["waykin"] = {"format": 2}
    with pytest.raises(ValueError, match="upgrade waykin"):
        wk.open_matrix(path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"block_size": 0}, "block_size"),
        ({"client": "local"}, "Client"),
        ({"progress": "yes"}, "progress"),
        ({"path": "memory://matrix"}, "mounted disk"),
        ({"trips": TRIPS.retime("unit"), "measure": wk.Frechet("1min")}, "fraction"),
        ({"measure": on_ground()}, "not among the labels"),
    ],
)
def test_bad_input_writes_nothing(path, changes, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        wk.pdist_to_zarr(**{"trips": TRIPS, "measure": MEASURE, "path": path} | changes)
    assert not path.exists()


def test_a_full_disk_is_refused_at_once(path, monkeypatch):
    usage = shutil.disk_usage(path.parent)._replace(free=100)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(wk.TooLargeError, match="of disk is free"):
        wk.pdist_to_zarr(TRIPS, MEASURE, path)
    assert not path.exists()


def test_memory_is_that_of_a_few_blocks(matrix, tmp_path):
    trips = wk.Trajectories.from_arrays(np.random.default_rng(0).random((3000, 1, 2)))
    tracemalloc.start()
    try:
        wk.pdist_to_zarr(trips, wk.DTW(), tmp_path / "large", block_size=300)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * 300**2 * 8  # The store has 55.


def test_format_1_opens_and_resumes(path):
    """The store lacks one block, and is never to be written anew: users have stores like it."""
    shutil.copytree(Path(__file__).with_name("format-1.zarr"), path)
    matrix = wk.open_matrix(path)
    assert matrix.ids.tolist() == ["a", "b", "c"]
    assert matrix[:2].tolist() == [[0, 1, 5], [1, 0, 4]]
    assert not matrix.is_complete
    coords = {(x, y): (x, y) for x in (0, 9) for y in (0, 1, 5)}
    places, times = [[(0, y), (9, y)] for y in (0, 1, 5)], [[0, 60]] * 3
    trips = wk.Trajectories.from_places(places, coords, times=times, ids=["a", "b", "c"], tz="UTC")
    assert wk.pdist_to_zarr(trips, wk.Frechet("1min", ends="wait"), path)[2].tolist() == [5, 4, 0]
