"""GeoPandas, GeoPackage, GeoJSON and GPX, as GDAL and `wk.read` see them."""

import numpy as np
import pandas as pd
import pytest
import waykin as wk
from waykin.io.writing.files import write_sheet
from waykin.io.writing.sheet import Shapes, Sheet

pyogrio = pytest.importorskip("pyogrio")
TIMES = pd.date_range("2024-07-01 12:00:00.25", periods=6, freq="min", tz="Europe/Oslo")


@pytest.fixture
def trips():
    frame = pd.DataFrame(
        {
            "id": ["</trk>&é"] * 3 + ["lone"] + ["near"] * 2,
            "mmsi": ["s1"] * 4 + ["s2"] * 2,
            "time": TIMES,
            "lon": [179, -177, -176.5, 1e-7, 10, 10.5],
            "lat": [10, 14, 14, 0, 60, 60],
            "sog": [1.5, np.nan, 2.5, 0, 3, 4],
            "fid": [5, 5, 5, 5, 6, 6],
        }
    )
    return wk.Trajectories.from_frame(frame)


def test_lines_have_the_summary_and_are_cut_at_the_antimeridian(trips):
    lines = trips.to_geopandas()
    assert lines.crs == "EPSG:4326"
    assert lines.geometry.to_wkt().tolist() == [
        "MULTILINESTRING ((179 10, 180 11), (-180 11, -177 14, -176.5 14))",
        "LINESTRING (1e-7 0, 1e-7 0)",
        "LINESTRING (10 60, 10.5 60)",
    ]
    summary = trips.summary()
    pd.testing.assert_frame_equal(pd.DataFrame(lines[summary.columns]), summary)


def test_points_are_read_back(trips):
    back = wk.Trajectories.from_frame(trips.to_geopandas("points"))
    pd.testing.assert_frame_equal(back.to_frame(), trips.to_frame())


@pytest.mark.parametrize(
    ("name", "geometry"),
    [("a.gpkg", None), ("a.geojson", None), ("a.geojson", "points"), ("a.gpx", None)],
)
def test_a_file_is_read_back(trips, tmp_path, name, geometry):
    trips.write(tmp_path / name, geometry=geometry)
    back = wk.read(tmp_path / name, tz="Europe/Oslo")
    pd.testing.assert_frame_equal(back.to_frame(), trips.to_frame(), check_like=True)


@pytest.mark.parametrize("name", ["a.gpkg", "a.geojson", "a.gpx"])
@pytest.mark.parametrize("times", [None, [[0.5, 2]], [["2024-01-31 12:30", "2024-01-31 12:31"]]])
def test_times_of_other_kinds_are_read_back(tmp_path, name, times):
    trips = wk.Trajectories.from_arrays([[(1, 2), (3, 4)]], times, ids=["a"], lonlat=True)
    trips.write(tmp_path / name)
    pd.testing.assert_frame_equal(wk.read(tmp_path / name).to_frame(), trips.to_frame())


def test_gdal_finds_the_lines_and_their_times(trips, tmp_path):
    def gdal(name, layer=None):
        trips.write(tmp_path / name)
        return pyogrio.read_dataframe(tmp_path / name, layer=layer)

    for lines in gdal("a.gpkg", "lines"), gdal("a.geojson"):
        assert lines.geom_equals(trips.to_geopandas())[::2].all()
        assert lines["start"].tolist() == TIMES[[0, 3, 4]].tolist()
        assert lines["person"].tolist() == ["s1", "s1", "s2"]
    assert pd.Timestamp(lines["coordTimes"][0][0][1]) == TIMES[0] + pd.Timedelta("15s")
    assert gdal("a.gpkg", "points")["time"].tolist() == TIMES.tolist()
    assert gdal("a.gpx", "tracks")["name"].tolist() == trips.ids.tolist()
    assert gdal("a.gpx", "track_points")["time"].unique().tolist() == TIMES.tolist()


@pytest.mark.parametrize("axes", [2, 3])
def test_planar_data_goes_only_where_it_is_not_taken_for_degrees(tmp_path, axes):
    trips = wk.Trajectories.from_arrays(np.arange(4.0 * axes).reshape(2, 2, axes) * 100)
    assert trips.to_geopandas().crs is None
    trips.write(tmp_path / "a.gpkg")
    pd.testing.assert_frame_equal(wk.read(tmp_path / "a.gpkg").to_frame(), trips.to_frame())
    for name in "a.geojson", "a.gpx":
        with pytest.raises(ValueError, match=f"{name}.*planar"):
            trips.write(tmp_path / name)
    with pytest.raises(ValueError, match="no positions"):
        wk.Trajectories.from_places(["ab"]).write(tmp_path / "b.gpkg")
    assert [file.name for file in tmp_path.iterdir()] == ["a.gpkg"]


@pytest.mark.parametrize("name", ["a.gpkg", "a.geojson", "a.gpx"])
def test_stops_are_points_with_times(tmp_path, name):
    points, times = [(200, 10)] * 3 + [(201, 10)], TIMES[:4]
    trips = wk.Trajectories.from_arrays([points], [times], ids=["a"], lonlat=True)
    trips.stops(radius=50, min_duration="1min").write(tmp_path / name)
    stops = pyogrio.read_dataframe(tmp_path / name, layer=0)
    np.testing.assert_allclose(stops.get_coordinates(), [[-160, 10]])
    assert stops["time" if name == "a.gpx" else "start"].tolist() == [TIMES[0]]
    (back,) = wk.read(tmp_path / name, **({} if name == "a.gpx" else {"time": "start"}))
    assert (back.id, back.times[0]) == ("a", trips[0].times[0])


@pytest.mark.parametrize("name", ["a.gpkg", "a.geojson"])
def test_boxes_are_cut_at_the_antimeridian(tmp_path, name):
    bounds = np.array([[179, 0, -178, 1], [179, 0, 182, 1], [180, 0, 183, 1], [-1, 0, 2, 1.0]])
    write_sheet(Sheet({"n": np.arange(4)}, None, Shapes.boxes(bounds, True)), tmp_path / name)
    boxes = pyogrio.read_dataframe(tmp_path / name).geometry
    assert [box.area for box in boxes] == [3] * 4
    assert boxes.count_geometries().tolist() == [2, 2, 1, 1]
    assert boxes.total_bounds.tolist() == [-180, 0, 180, 1]


def test_a_table_with_no_positions(trips, tmp_path):
    pairs = wk.within(trips, wk.Frechet(), radius=1e9)
    for name in "a.gpkg", "a.geojson":
        pairs.write(tmp_path / name)
        assert pyogrio.read_dataframe(tmp_path / name)["j"].tolist() == pairs.j.tolist()
    with pytest.raises(ValueError, match="only points and lines"):
        pairs.write(tmp_path / "a.gpx")
