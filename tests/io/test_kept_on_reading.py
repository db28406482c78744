import numpy as np
import pandas as pd
import polars as pl
import pytest
import waykin as wk

KINDS = {
    "whole": (["3", "-4", "5"], [3, -4, 5]),
    "gaps": (["3", "", "NA"], [3, np.nan, np.nan]),
    "late_fraction": (["3", "4", "1.5"], [3, 4, 1.5]),
    "late_word": (["3", "4", "heavy"], ["3", "4", "heavy"]),
    "codes": (["7", "007", "8"], ["7", "007", "8"]),
    "serial": (["1", "2", "12345678901234567890"], ["1", "2", "12345678901234567890"]),
    "flag": (["true", "False", "TRUE"], [True, False, True]),
    "country": (["NA", "PT", ""], ["NA", "PT", None]),
    "eta": (["2024-01-01 10:00:00"] * 3, [np.datetime64("2024-01-01T10")] * 3),
}


@pytest.mark.parametrize("repeats", [1, 11_000])
def test_columns_get_the_type_that_every_cell_fits(tmp_path, repeats):
    rows = zip([2, 1, 0], *(cells for cells, _ in KINDS.values()), strict=True)
    lines = "".join(f"a,1,2,{','.join(map(str, row))}\n" * repeats for row in rows)
    (tmp_path / "a.csv").write_text(f"id,x,y,t,{','.join(KINDS)}\n{lines}")
    trips = wk.read(tmp_path)
    assert trips.columns == list(KINDS)
    for name, (_, expected) in KINDS.items():
        np.testing.assert_array_equal(trips[name][::repeats], expected[::-1], name)
    assert (trips["whole"].dtype, trips["flag"].dtype) == (np.int64, bool)


def test_kept_numbers_share_the_decimal_mark_of_the_coordinates(tmp_path):
    (tmp_path / "a.csv").write_text(
        "id;lon;lat;sog;km;m\na;1,5;2,5;1,250;1.250;1\xa0250\n", "utf-8"
    )
    trips = wk.read(tmp_path)
    assert (trips["sog"][0], trips["km"][0], trips["m"][0]) == (1.25, 1250, 1250)


def test_a_column_that_some_files_lack_is_null_there(tmp_path):
    (tmp_path / "1.csv").write_text("id,x,y,SOG,Speed (kn)\na,1,2,3,4\n")
    (tmp_path / "2.csv").write_text("id,x,y,type,sog,Speed (mph)\nb,1,2,tug,5,6\n")
    pd.DataFrame({"id": ["a"], "x": 7, "y": 8, "type": "ferry"}).to_parquet(tmp_path / "3.parquet")
    trips = wk.read(tmp_path)
    assert trips["type"].tolist() == [None, "ferry", "tug"]
    np.testing.assert_array_equal(trips["SOG"], [3, np.nan, 5])
    np.testing.assert_array_equal(trips["Speed (kn)"], [4, np.nan, np.nan])


@pytest.mark.parametrize("library", [pd, pl])
def test_a_frame_keeps_its_own_types(library):
    columns = {"code": ["1", None], "count": [1, 2], "tags": [[1], [2, 3]], "ok": [True, False]}
    frame = library.DataFrame({"id": 0, "t": [1, 0], "x": 0, "y": 0, **columns})
    trips = wk.Trajectories.from_frame(frame)
    expected = [[None, "1"], [2, 1], ["[2, 3]", "[1]"], [False, True]]
    assert [trips[name].tolist() for name in trips.columns] == expected
    assert wk.Trajectories.from_frame(frame, keep=False).columns == []
    assert wk.Trajectories.from_frame(frame, keep=["ok"]).columns == ["ok"]
    with pytest.raises(ValueError, match="keep= names 'speed'"):
        wk.Trajectories.from_frame(frame, keep="speed")
