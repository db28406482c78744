import csv
import json
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import waykin as wk
from waykin.io.writing.files import write_sheet
from waykin.io.writing.frames import to_frame
from waykin.io.writing.sheet import Sheet

OSLO = ZoneInfo("Europe/Oslo")
COLUMNS = {
    "name": np.array(["a", None], object),
    "mixed": np.array([1, "b"], object),
    "center": np.array([2**60 + 1, None], object),
    "count": np.ma.array([2**60 + 1, 0], mask=[False, True]),
    "start": np.array(["2024-07-01T10:00:00.000001", "NaT"], "M8[us]"),
    "stay": np.array([1500, "NaT"], "m8[ms]"),
    "speed": np.array([0.1, np.nan]),
}


def test_parquet_keeps_types_and_empty_cells(tmp_path):
    write_sheet(Sheet(COLUMNS, OSLO), tmp_path / "a.parquet")
    first, second = pytest.importorskip("pyarrow.parquet").read_table(tmp_path).to_pylist()
    start = pd.Timestamp("2024-07-01 10:00:00.000001Z")
    assert list(first.values()) == ["a", "1", 2**60 + 1, 2**60 + 1, start, 1.5, 0.1]
    assert list(second.values()) == [None, "b", None, None, None, None, None]


def test_a_frame_shows_times_in_their_zone_and_rounds_no_integer():
    frame = to_frame(Sheet(COLUMNS, OSLO))
    assert frame["start"][0].isoformat() == "2024-07-01T12:00:00.000001+02:00"
    assert frame["count"].tolist() == [2**60 + 1, pd.NA]


def test_csv_runs_no_formula_from_a_cell_or_a_name(tmp_path):
    cells = ["=1+1", " @a", "\tb", "-1+1", "'=c", "-1.5", "it's"]
    write_sheet(Sheet({"=A1": np.array(cells, object)}), tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(newline="") as file:
        written = [cell for (cell,) in csv.reader(file)]
    assert written == ["'=A1", "'=1+1", "' @a", "'\tb", "'-1+1", "''=c", "-1.5", "it's"]


@pytest.mark.parametrize("name", ["a.csv", "a.CSV.gz", "a.parquet"])
def test_a_table_with_no_rows_keeps_its_columns(tmp_path, name):
    write_sheet(Sheet({key: cells[:0] for key, cells in COLUMNS.items()}, OSLO), tmp_path / name)
    frame = (pd.read_parquet if name == "a.parquet" else pd.read_csv)(tmp_path / name)
    assert (frame.columns.tolist(), len(frame)) == (list(COLUMNS), 0)


def test_lists_are_written_as_json(tmp_path):
    pair = wk.Trajectories.from_arrays([[(0, 0), (99, 0)]] * 2, [[0, 60]] * 2, ids=["a", "é'"])
    wk.convoys(pair, radius=10, min_duration=60, min_speed=1, min_size=2).write(tmp_path / "a.csv")
    assert pd.read_csv(tmp_path / "a.csv").ids.map(json.loads).tolist() == [["a", "é'"]]
