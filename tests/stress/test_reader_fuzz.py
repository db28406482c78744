"""Reading and writing under strain. WAYKIN_FUZZ_ROUNDS makes the random runs longer."""

import bz2
import contextlib
import gzip
import io
import json
import lzma
import os
import pickle
import random
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import waykin as wk
from waykin.cli import main

pytestmark = pytest.mark.filterwarnings("ignore:left out")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs limits on resources")

ROUNDS = int(os.environ.get("WAYKIN_FUZZ_ROUNDS", "10"))
TABLE = """\
id,time,lon,lat,place
a,2024-03-14 17:05:00,-8.61,41.14,Sé
b,2024-03-14 00:05:30,-8.62,41.15,Foz
a,2024-03-02 12:06:00,-8.63,41.16,Foz
"""
LINE = {
    "type": "Feature",
    "properties": {"id": "a", "times": ["2024-03-14T17:05:00Z", "2024-03-14T17:06:00Z"]},
    "geometry": {"type": "LineString", "coordinates": [[-8.6, 41.1], [-8.7, 41.2]]},
}
POINT = {
    "type": "Feature",
    "properties": {"id": 1, "time": 1710410700, "place": "Foz"},
    "geometry": {"type": "Point", "coordinates": [-8.6, 41.1]},
}
SAMPLES = {
    "plain.csv": TABLE,
    "packed.csv.gz": TABLE,
    "packed.csv.xz": TABLE,
    "packed.csv.bz2": TABLE,
    "packed.zip": TABLE,
    "wide.tsv": TABLE.replace(",", "\t"),
    "table.parquet": TABLE,
    "local.csv": 'Trips\n\nid;date;time;x;y\n"a";14.03.2024;5:05 PM;1.234,5;2\n'
    "a;15.03.2024;6:05 PM;3;4\n",
    "spaced.txt": "id t lon lat\na 1 8°30'W 41.5N\na 2.5 8°31'W 41.6N\n",
    "lines.csv": 'TRIP_ID,TAXI_ID,TIMESTAMP,POLYLINE\n1,2,1372636858,"[[-8.6,41.1],[-8.7,41.2]]"\n',
    "line.geojson": json.dumps({"type": "FeatureCollection", "features": [LINE]}),
    "point.geojson": json.dumps(POINT),
    "track.gpx": '<gpx><trk><name>a</name><trkseg><trkpt lon="1" lat="2">'
    "<time>2024-03-14T17:05:00Z</time></trkpt></trkseg></trk></gpx>",
}
SAVERS = {
    ".gz": lambda content: gzip.compress(content, mtime=0),
    ".xz": lzma.compress,
    ".bz2": bz2.compress,
    ".tsv": lambda content: content.decode().encode("utf-16"),
}
CELLS = [
    *(None, np.nan, np.inf, pd.NA, pd.NaT, True, 0, -1, 2**63, 10**30, 1e308, 5e-324, 1.5, 1j),
    *("", " ", "a", "1,5", "1e5", "\0", "\ud800", "20240314", "14/03/2024 10:00", "10:00", b"1"),
    *(date(1, 1, 1), datetime(9999, 12, 31), datetime(2024, 1, 1, tzinfo=UTC), time(1)),
    *(timedelta(1), np.datetime64("2024", "Y"), Decimal("1.5"), (1, 2), [1], {"a": 1}, {1}),
]
PIECES = [
    *(bytes([byte]) for byte in b"\"',;\t|\n\r\0 -+.:/[]{}e09\xe9\xff"),
    *b"1e999 nan inf null true [] {} 99999999999999999999999 \xef\xbb\xbf <file>".split(),
]


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        other = rng.randrange(len(content) + 1)
        piece = rng.choice([b"", content[other : other + 12], *rng.sample(PIECES, 3)])
        content = content[:start] + piece + content[start + rng.choice([0, 0, 1, 1, 4, 20]) :]
    return content


def saved(name, folder):
    content = SAMPLES[name].encode()
    if name.endswith(".parquet"):
        (folder / "source.csv").write_bytes(content)
        duckdb.read_csv(str(folder / "source.csv")).write_parquet(str(folder / name))
        return (folder / name).read_bytes()
    if name.endswith(".zip"):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            archive.writestr(zipfile.ZipInfo("a.csv"), content)
        return packed.getvalue()
    return SAVERS.get(Path(name).suffix, bytes)(content)


def check_sound_or_refused(read, *arguments, **options):
    """An error must be one of ours rather than a library's subclass."""
    try:
        trips = read(*arguments, **options)
    except (ValueError, TypeError) as error:
        if type(error) not in (ValueError, TypeError):
            raise
        return
    for trip in trips:
        assert len(trip) > 0
        assert trip.points is None or np.isfinite(trip.points).all()
        assert trip.times is None or (trip.times == np.sort(trip.times)).all()


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files(tmp_path, name):
    rng, file, whole = random.Random(name), tmp_path / name, saved(name, tmp_path)
    file.write_bytes(whole)
    assert len(wk.read(file)) > 0
    for _ in range(ROUNDS):
        file.write_bytes(damaged(whole, rng))
        check_sound_or_refused(wk.read, file)


def test_the_parquet_file_with_a_damaged_page_is_named(tmp_path):
    for name in "abc":
        pd.DataFrame({"id": name, "x": range(999), "y": 0}).to_parquet(tmp_path / f"{name}.parquet")
    whole = (tmp_path / "b.parquet").read_bytes()
    (tmp_path / "b.parquet").write_bytes(whole[:4] + b"\xff" * 200 + whole[204:])
    with pytest.raises(ValueError, match=r"b\.parquet is damaged"):
        wk.read(tmp_path)


def odd_columns(rng):
    columns = {"id": ["a", "b"], "time": [0, 1], "x": [1, 2], "y": [3, 4], "place": ["p", "q"]}
    cell = rng.choice(CELLS)
    name = rng.choice([*columns, "person", "date", "split_from"])
    return columns | {name: [cell, rng.choice([cell, cell, rng.choice(CELLS), 1])]}


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_with_odd_cells(library):
    rng = random.Random(0)
    for _ in range(5 * ROUNDS):
        frame = None
        with contextlib.suppress(Exception):  # The library may have no column for such cells.
            frame = library.DataFrame(odd_columns(rng))
        check_sound_or_refused(wk.Trajectories.from_frame, frame)


def test_lists_with_odd_items():
    rng = random.Random(0)
    for _ in range(20 * ROUNDS):
        ids, times, xs, ys, places, *_ = odd_columns(rng).values()
        points = list(zip(xs, ys, strict=True))
        options = {"times": [times], "ids": ids[:1], "tz": rng.choice([None, "Asia/Tokyo"])}
        check_sound_or_refused(wk.Trajectories.from_arrays, [points], **options)
        check_sound_or_refused(wk.Trajectories.from_places, [places], **options)


def test_a_lost_cell_never_moves_its_neighbours(tmp_path):
    rng, file = random.Random(0), tmp_path / "a.csv"
    for _ in range(ROUNDS):
        rows = [[f"{k}{column}" for column in range(5)] for k in range(1, 4)]
        rng.choice(rows).pop(rng.randrange(5))
        separator = rng.choice(",;\t| ")
        file.write_text("\n".join(map(separator.join, [["id", "t", "x", "y", "speed"], *rows])))
        with pytest.raises(ValueError, match="4 values for 5 columns"):
            wk.read(file)


@pytest.mark.parametrize("scale", [1e-9, 1e12, 1e99])
@pytest.mark.parametrize("marks", [{}, {"sep": ";", "decimal": ","}])
def test_coordinates_of_any_size_keep_every_bit(tmp_path, scale, marks):
    points = np.random.default_rng(0).uniform(-1, 1, (1, 200, 2)) * scale
    wk.Trajectories.from_arrays(points).to_frame().to_csv(tmp_path / "a.csv", **marks)
    np.testing.assert_array_equal(wk.read(tmp_path)[0].points, points[0])


def test_many_threads_read_and_share_one_collection(tmp_path):
    for name in SAMPLES:
        (tmp_path / name).write_bytes(saved(name, tmp_path))
    shared = wk.read(tmp_path / "plain.csv", tz="Europe/Lisbon")
    frame = shared.to_frame()

    def work(name):
        pieces = pickle.loads(pickle.dumps(shared.split("1h", "1d").retime("day")[::-1]))
        results = wk.read(tmp_path / name), wk.Trajectories.from_frame(frame), pieces
        return [trips.to_frame().to_csv() for trips in results]

    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(work, [*SAMPLES] * 2)) == list(map(work, SAMPLES)) * 2


@contextlib.contextmanager
def files_no_larger_than(size):
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@on_linux
@pytest.mark.parametrize(
    "job",
    [
        "pdist -o d.npy",
        "cdist --queries ../trips.csv -o d.npy",
        "knn -k 5 -o d.csv",
        "within -r 9 -o d.csv.gz",
        "gather -k 3 -o d.parquet",
        "anonymize -k 3 --cell 1 --ids-are-persons -o d.csv.gz",
    ],
)
def test_a_write_that_fails_at_any_point_keeps_the_old_files(tmp_path, monkeypatch, job):
    points, ids = np.random.default_rng(0).random((12, 3, 2)), [f"{k:099}" for k in range(12)]
    wk.Trajectories.from_arrays(points, ids=ids).to_frame().to_csv(tmp_path / "trips.csv")
    (folder := tmp_path / "out").mkdir()
    monkeypatch.chdir(folder)
    verb, *options = job.split()
    assert main([verb, "../trips.csv", *options]) == 0
    sizes = {file: file.stat().st_size for file in folder.iterdir()}
    for file in sizes:
        file.write_text("old")
    for limit in {0} | {part for size in sizes.values() for part in (size // 2, size - 1)}:
        with contextlib.redirect_stderr(io.StringIO()) as error, files_no_larger_than(limit):
            status = main([verb, "../trips.csv", *options])
        assert (status, error.getvalue().count("\n")) == (1, 1), limit
        assert f"cannot write {options[-1][0]}." in error.getvalue()
        assert {file: file.read_text() for file in folder.iterdir()} == dict.fromkeys(sizes, "old")


@on_linux
def test_a_file_too_large_for_memory_is_refused(tmp_path):
    rows = duckdb.sql("SELECT 0 AS id, 0.5::DOUBLE AS x, x AS y FROM range(30000000)")
    rows.write_parquet(str(tmp_path / "a.parquet"))
    (tmp_path / "small.csv").write_text(TABLE, encoding="utf-8")
    script = """
import psutil, resource, waykin as wk
wk.read("small.csv")
cap = psutil.Process().memory_info().vms + (300 << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
try:
    wk.read("a.parquet")
except MemoryError:
    print("refused")
"""
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, timeout=60)
    assert printed.strip() == b"refused"
