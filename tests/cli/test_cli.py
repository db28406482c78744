import json
import subprocess
import sys

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
import waykin as wk
from samples import collection
from scipy.spatial import KDTree
from waykin.cli import main


@pytest.fixture
def trips(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for home in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(home, str(tmp_path))
    frame = collection("grid", 0, 12).to_frame().drop(columns="place")
    frame.assign(id=frame["id"].map("{:03}".format)).to_csv("trips.csv", index=False)
    return wk.read("trips.csv")


def run(line):
    return main(line.split())


def table(name):
    return pd.read_csv(name, dtype={"id": str})


def test_the_main_job(shared, tmp_path):
    source, output = shared / "data" / "porto_trips.parquet", tmp_path / "d.npy"
    job = ["pdist", source, "--measure", "frechet", "--window", "5min", "--retime", "start"]
    subprocess.run([sys.executable, "-m", "waykin", *job, "-o", output], check=True)
    taxis = wk.read(source).retime("start")
    assert np.array_equal(np.load(output), wk.pdist(taxis, wk.Frechet("5min")))
    assert table(tmp_path / "d.ids.csv")["id"].tolist() == list(map(str, taxis.ids))
    assert len(taxis) == 998


@pytest.mark.parametrize(
    ("options", "measure"),
    [
        ("", wk.Frechet()),
        (
            "--window 3s --speed varying --ends strict",
            wk.Frechet(3, speed="varying", ends="strict"),
        ),
        ("--measure DiscreteFrechet --band 1", wk.DiscreteFrechet(band=1)),
        ("--measure dtw --window 2", wk.DTW(2)),
        ("--measure metric_edit --order insert-first", wk.MetricEdit("insert_first")),
        ("--measure edit --normalize", wk.Edit(True)),
        ("--measure jaccard --shingle 1", wk.Jaccard(1)),
        ("--measure erp --reference -1,-2.5", wk.ERP((-1, -2.5))),
        ("--measure edr --tolerance 1", wk.EDR(1)),
        ("--measure lcss --tolerance 1", wk.LCSS(1)),
        ("--measure hausdorff", wk.Hausdorff()),
        ("--measure sspd", wk.SSPD()),
    ],
)
def test_every_measure(trips, options, measure):
    assert run(f"pdist trips.csv --cells 1 {options} -o d.npy") == 0
    assert np.array_equal(np.load("d.npy"), wk.pdist(trips.to_cells(1), measure))
    assert table("d.ids.csv")["id"].tolist() == trips.ids.tolist()


def test_a_ground_table(trips, tmp_path):
    (tmp_path / "days.csv").write_text("id,place\n1,a\n1,b\n1,c\n2,a\n2,c\n")
    np.savez("minutes.npz", labels=list("abc"), matrix=[[0, 5, 8], [5, 0, 5], [8, 5, 0]])
    assert run("pdist days.csv --measure metric-edit --ground minutes.npz -o d.npy") == 0
    assert np.load("d.npy").tolist() == [2]


def test_a_numbered_place_is_the_same_in_every_format(trips):
    visits = pd.DataFrame({"id": [1, 1, 2], "place": [7, 8, 7]})
    visits.to_csv("days.csv", index=False)
    visits.to_parquet("days.parquet")
    np.savez("g.npz", labels=[7, 8], matrix=[[0, 5], [5, 0]])
    for options, apart in [("edit", 1), ("metric-edit --ground g.npz", 5)]:
        assert run(f"cdist days.parquet --queries days.csv --measure {options} -o d.npy") == 0
        assert np.load("d.npy").tolist() == [[0, apart], [apart, 0]]


def test_cdist_and_zarr(trips):
    assert run("cdist trips.csv --queries trips.csv --gap 2 --retime start -o d.npy") == 0
    pieces = trips.split(gap=2).retime("start")
    assert np.array_equal(np.load("d.npy"), wk.cdist(pieces, pieces, wk.Frechet()))
    assert table("d.query_ids.csv")["id"].tolist() == pieces.ids.tolist()
    assert run("pdist trips.csv -o d.zarr") == 0
    assert np.array_equal(wk.open_matrix("d.zarr").condensed(), wk.pdist(trips, wk.Frechet()))


def test_tables_equal_the_frames(trips):
    for command, result in [
        ("knn -k 3", wk.knn(trips, wk.DTW(), 3)),
        ("within --radius 6 --queries trips.csv", wk.within(trips, wk.DTW(), 6, queries=trips)),
        ("gather -k 3 --outliers 1", wk.k_gather(trips, wk.DTW(), k=3, outliers=1)),
    ]:
        verb, options = command.split(maxsplit=1)
        assert run(f"{verb} trips.csv {options} --measure dtw -o out.parquet") == 0
        pd.testing.assert_frame_equal(
            pd.read_parquet("out.parquet"), result.to_frame(), check_dtype=False
        )


def test_an_encoding(trips, tmp_path):
    (tmp_path / "pl.csv").write_text("id,x,y\nŁódź,0,0\nKraków,1,1\n", encoding="cp1250")
    assert run("pdist pl.csv --encoding cp1250 -o d.npy") == 0
    assert table("d.ids.csv")["id"].tolist() == ["Łódź", "Kraków"]


def test_a_search_that_finds_nothing(trips, tmp_path):
    (tmp_path / "far.csv").write_text("id,x,y\nq,99,99\n")
    assert run("within trips.csv --queries far.csv --radius 1 -o out.csv") == 0
    assert (tmp_path / "out.csv").read_text() == "i,j,id_i,id_j,distance\n"


def test_anonymize(trips, capsys):
    assert run("anonymize trips.csv -k 3 --cell 2 --slot 5 --fixes 2 -o out.csv") == 1
    assert "--ids-are-persons" in capsys.readouterr().err
    assert (
        run("anonymize trips.csv -k 3 --cell 2 --slot 5 --fixes 2 --ids-are-persons -o out.csv")
        == 0
    )
    assert table("out.csv")["people"].min() >= 3
    assert table("out.csv")["step"].max() == 1


@pytest.fixture
def log(trips):
    """Three ferries that cross together, wait, and cross back."""
    x = np.interp(np.arange(0, 1801, 30), [0, 600, 1200, 1800], [0, 0.03, 0.03, 0])
    frame = pd.concat(
        pd.DataFrame({"ship": name, "lon": x, "lat": k / 1e4, "full": np.arange(61) < 30})
        for k, name in enumerate("abc")
    )
    frame["time"] = pd.to_datetime(30 * frame.index, unit="s", utc=True)
    frame.to_csv("log.csv", index=False)
    pd.DataFrame({"lon": [0.01, 0.02], "lat": 0}).to_csv("route.csv", index=False)
    return "log.csv --id ship"


@pytest.mark.parametrize(
    ("line", "rows"),
    [
        ("stops --radius 50 --min-duration 2min", 3),
        ("routes --stops 50 2min --radius 100 --min-size 3", 6),
        ("encounters --radius 15 --min-speed 1", 4),
        ("encounters --radius 15 --others log.csv --no-keep", 4),
        ("convoys --radius 15 --min-duration 5min --min-speed 1", 2),
        ("find --route route.csv --radius 15", 2),
    ],
)
def test_parts_of_tracks(log, tmp_path, line, rows):
    verb, options = line.split(maxsplit=1)
    for ending in "csv", "geojson", "html":
        assert run(f"{verb} {log} {options} --threads 1 -o out.{ending}") == 0
    assert len(table("out.csv")) == rows
    assert len(json.loads((tmp_path / "out.geojson").read_text())["features"]) == rows
    assert (tmp_path / "out.html").read_text("utf-8").count('{"p":[[') == rows


@pytest.mark.parametrize("cut", ["--stops 50 2min", "--by full"])
def test_trips(log, cut):
    assert run(f"trips {log} {cut} -o legs.parquet") == 0
    legs = wk.read("legs.parquet")
    assert legs.sources.tolist() == list("aabbcc")
    assert legs.summary()["full"].tolist() == [True, False] * 3


@pytest.fixture
def fleet(trips, tmp_path):
    rows = [f"{k},{t},{k * t},0" for k in range(4) for t in range(6)]
    (tmp_path / "fleet.csv").write_text("\n".join(["id,time,x,y", *rows]))
    return "count fleet.csv --now 4 --in 3s --model linear --no-arrivals"


@pytest.mark.parametrize("box", ["-1e3,-1e3,15,1e3", "-1000 -1000 15 1000"])
def test_count(fleet, capsys, box):
    assert run(f"{fleet} --box {box}") == 0
    found = json.loads(capsys.readouterr().out)
    assert found == {"mean": 3, "interval": [3, 3], "level": 0.9, "objects": 4, "left_out": 0}


def test_counts_in_the_polygons_of_a_file(fleet, capsys):
    zones = [shapely.box(-1, -1, 15, 1), shapely.box(15, -1, 99, 1)]
    geopandas.GeoDataFrame({"name": ["near", "far"]}, geometry=zones, crs=3857).to_file("z.gpkg")
    assert run(f"{fleet} --zones z.gpkg") == 0
    found = map(json.loads, capsys.readouterr().out.splitlines())
    assert [(row["zone"]["name"], row["mean"]) for row in found] == [("near", 3), ("far", 1)]


def test_ids_stay_text_in_a_spreadsheet(trips):
    ids = ["=1+1", "-7", "@home", 'a,"b"', "007"]
    pd.DataFrame({"id": ids, "x": 0, "y": 0}).to_csv("odd.csv", index=False)
    assert run("pdist odd.csv -o d.npy") == 0
    assert table("d.ids.csv")["id"].tolist() == ["'=1+1", "-7", "'@home", 'a,"b"', "007"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pdist absent.csv -o d.npy", "absent.csv"),
        ("pdist trips.csv -o d.txt", "must end in"),
        ("pdist trips.csv -o nowhere/d.npy", "no folder"),
        ("knn trips.csv -k 1 -o ./trips.csv", "one of the inputs"),
        ("knn trips.csv -k 1 --output=~/trips.csv", "one of the inputs"),
        ("pdist trips.csv --day-starts 4h -o d.npy", "only with --retime day"),
        ("pdist trips.csv --measure jaccard --shingle 1001 -o d.npy", "at most 1,000"),
        ("count trips.csv --now 5 --box north --in 5", "must be numbers"),
        ("count trips.csv --now 5 --box 0,0,1,1 --in 5", "pass --no-calibrate"),
        ("knn . -k 1 -o trips.csv", "one of the inputs"),
        ("knn trips.csv -k 0 -o out.csv", "k must be"),
        ("pdist trips.csv --measure sspd --window 5 -o d.npy", "takes no --window"),
        ("pdist trips.csv --measure edr -o d.npy", "needs --tolerance"),
        ("pdist trips.csv --measure edit -o d.npy", "name the --place column"),
        ("pdist trips.csv --window soon -o d.npy", "--window 'soon' is not a duration"),
        ("pdist trips.csv --measure metric-edit --ground trips.csv -o d.npy", "numpy.savez"),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(trips, tmp_path, capsys, line, message):
    before = (tmp_path / "trips.csv").read_bytes()
    assert run(line) == 1
    (error,) = capsys.readouterr().err.splitlines()
    assert message in error
    assert [file.name for file in tmp_path.iterdir()] == ["trips.csv"]
    assert (tmp_path / "trips.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("knn trips.csv -k 1 -o out.gpx", "must end in .csv, .csv.gz or .parquet"),
        ("within trips.csv -r 1 -o out.html", "must end in"),
        ("gather trips.csv -k 2 -o out.gpx", "must end in"),
        ("anonymize trips.csv -k 2 -o out.gpx", "must end in"),
        ("cdist trips.csv --queries trips.csv -o d.zarr", "must end in .npy"),
        ("routes trips.csv -r 1 -o nowhere/out.html", "no folder"),
        ("routes trips.csv -r 1 -o out.geojson", "are planar"),
        ("encounters trips.csv -r 1 -o out.GPX", "are planar"),
        ("routes days.csv --measure edit -r 1 -o out.html", "no positions"),
        ("routes trips.csv -r 1 -o out.gpkg", "needs pyogrio"),
    ],
)
def test_an_unusable_output_is_refused_before_the_work(
    trips, tmp_path, monkeypatch, capsys, line, message
):
    (tmp_path / "days.csv").write_text("id,place\n1,a\n2,b\n")
    monkeypatch.setitem(sys.modules, "pyogrio", None)
    monkeypatch.delattr(wk, line.split()[0].replace("gather", "k_gather"))
    assert run(line) == 1
    assert message in capsys.readouterr().err


def test_a_geopackage_without_pyarrow_is_refused_before_the_work(trips, monkeypatch, capsys):
    pytest.importorskip("pyogrio")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delattr(wk, "routes")
    assert run("routes trips.csv -r 1 -o out.gpkg") == 1
    assert "needs pyarrow" in capsys.readouterr().err


def test_bad_options(capsys):
    with pytest.raises(SystemExit, match="2"):
        run("pdist trips.csv --measure euclid -o d.npy")
    assert len(capsys.readouterr().err.splitlines()) == 1


@pytest.mark.parametrize("route", ["route.parquet", "route.csv"])
def test_a_route_of_numbered_places_is_found_in_every_format(trips, route):
    pd.DataFrame({"id": 1, "place": [5, 7, 8, 9]}).to_parquet("days.parquet")
    stops = pd.DataFrame({"id": 1, "place": [7, 8]})
    stops.to_parquet("route.parquet")
    stops.to_csv("route.csv", index=False)
    assert run(f"find days.parquet --route {route} --measure edit --radius 0 -o out.csv") == 0
    assert table("out.csv")[["start", "end"]].to_numpy().tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ("--drop-jumps -1", "--drop-jumps must be"),
        ("--stops -1 1min", "the length of --stops must be"),
        ("--stops 1 x", "the duration of --stops 'x' is not"),
        ("--resample x", "--resample 'x' is not"),
        ("--simplify -1", "--simplify must be"),
        ("--cells -1", "--cells must be"),
        ("--every 1d --day-tz x", "--day-tz 'x' is not"),
        ("--in x", "--in 'x' is not"),
        ("--box 1,2,3", "--box must be"),
    ],
)
def test_an_error_names_the_flag_that_was_given(fleet, capsys, options, start):
    assert run(f"{fleet} --box 0,0,9,9 {options}") == 1
    assert capsys.readouterr().err.startswith(f"waykin: error: {start}")


def test_a_column_of_text_called_geometry_is_no_zones(fleet, capsys):
    pd.DataFrame({"name": ["a"], "geometry": [shapely.box(0, 0, 1, 1).wkt]}).to_csv("z.csv")
    assert run(f"{fleet} --zones z.csv") == 1
    assert "z.csv has no polygons" in capsys.readouterr().err


def test_count_searches_with_the_threads_given(fleet, monkeypatch):
    query, workers = KDTree.query, set()

    def watched(*arguments, **options):
        workers.add(options["workers"])
        return query(*arguments, **options)

    monkeypatch.setattr(KDTree, "query", watched)
    assert run(f"{fleet} --box -1,-1,15,1 --threads 2") == 0
    assert workers == {2}
