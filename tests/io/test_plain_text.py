"""The fast path for plain text gives what the general reader does, or declines."""

import gzip
import random
import warnings

import pytest
import waykin as wk
from waykin._core import NotPlainError
from waykin.io import sources

ODD = [
    "",
    "NA",
    "-",
    "007",
    "1e3",
    "1_0",
    "+1",
    " 1",
    '"2"',
    '"a,b"',
    "'=1",
    "é",
    "1.",
    "-0",
    "1,2",
]
ODD += ["2023-02-29 00:00:00", "2024-02-29", "2024-01-01 24:00:00", "9" * 17, "x\ry"]
TIMES = ["{}", "{}.5", "2000-02-29 10:{}:07", "1969-12-31T23:59:{}.25Z", "2100-03-{}"]


def decline(*_):
    raise NotPlainError


def outcome(path):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            trips = wk.read(path)
        except ValueError as error:
            return str(error)
    frame = trips.to_frame()
    return frame.to_csv(), list(map(str, frame.dtypes)), trips.dropped


@pytest.mark.parametrize("seed", range(30))
def test_both_readers_agree(seed, tmp_path, monkeypatch):
    rng = random.Random(seed)
    separator, ending, time = rng.choice(",,;\t"), rng.choice(["\n", "\r\n"]), TIMES[seed % 5]
    for name in "ab":
        rows = [
            [rng.choice("pq"), time.format(k), f"{rng.random():.6f}", f"-{k}.25", str(k), f"{k}.5"]
            for k in range(10, 20)
        ]
        if seed >= 5 and name == "b":
            rng.choice(rows)[rng.randrange(6)] = ODD[seed % len(ODD)]
        lines = map(separator.join, [["id", "time", "lat", "lon", "count", "speed"], *rows])
        (tmp_path / f"{name}.csv").write_bytes(ending.join(lines).encode())
    with monkeypatch.context() as patch:
        if seed < 5:
            patch.delattr(sources, "open_delimited")
        patch.setattr("waykin.io.formats.delimited.plain._BLOCK", 256)
        fast = outcome(tmp_path)
    monkeypatch.setattr(sources, "plain_table", decline)
    assert fast == outcome(tmp_path)


def test_plain_compressed_text_is_not_copied(tmp_path, monkeypatch):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"\xef\xbb\xbfid,t,x,y\na,1,2,3\n"))
    monkeypatch.delattr(sources, "open_delimited")
    assert wk.read(tmp_path / "a.csv.gz")[0].points.tolist() == [[2, 3]]


def test_ids_spelled_like_nulls_survive_csv(tmp_path):
    ids = ["NA", "null", "a"]
    wk.Trajectories.from_arrays([[[0, 1], [2, 3]]] * 3, ids=ids).write(tmp_path / "a.csv")
    assert wk.read(tmp_path / "a.csv").ids.tolist() == ids


def test_sparse_fixes_may_pass_through_zero(tmp_path):
    rows = "".join(f"a,{k + 2},{k * 2.5},{k * 3.5}\n" for k in range(-2, 3))
    (tmp_path / "a.csv").write_text("id,time,lat,lon\n" + rows)
    assert wk.read(tmp_path / "a.csv").lengths.tolist() == [5]


def test_seventeen_digits_are_dates_whatever_the_unit(tmp_path):
    (tmp_path / "a.csv").write_text("id,time,x,y\na,20240131123000250,1,2\n")
    times = wk.read(tmp_path / "a.csv", time_unit="us")[0].times
    assert str(times[0]) == "2024-01-31T12:30:00.250000"
