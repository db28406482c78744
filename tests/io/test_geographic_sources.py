import json
import warnings

import numpy as np
import pandas as pd
import pytest
import waykin as wk

from_frame = wk.Trajectories.from_frame
POINTS = np.array([[10.0, 60.0], [10.1, 60.0], [10.2, 60.1], [10.3, 60.2]])
TIMES = pd.date_range("2024-07-01 12:00", periods=4, freq="min", tz="Europe/Oslo")


def neighbour(name):
    with warnings.catch_warnings(action="ignore"):
        return pytest.importorskip(name)


@pytest.fixture
def fixes():
    geopandas = neighbour("geopandas")
    columns = {"user_id": [7, 7, 8, 8], "tracked_at": TIMES}
    return geopandas.GeoDataFrame(columns, geometry=geopandas.points_from_xy(*POINTS.T), crs=4326)


def check(trips, ids=(7, 8), timed=True):
    assert trips.lonlat
    assert trips.ids.tolist() == list(ids)
    np.testing.assert_allclose([trip.points for trip in trips], POINTS.reshape(2, 2, 2), atol=1e-7)
    if timed:
        assert trips.to_frame()["time"].tolist() == TIMES.tolist()
    else:
        assert trips[0].times is None


@pytest.mark.parametrize("crs", [4326, 3857, 32632, 3035])
def test_points_in_any_crs_become_degrees(fixes, crs):
    check(from_frame(fixes.to_crs(crs).assign(x=0, y=0)))


def test_points_without_a_crs(fixes):
    bare = fixes.set_crs(None, allow_override=True)
    assert not from_frame(bare).lonlat
    check(from_frame(bare.assign(lon=POINTS[:, 0], lat=POINTS[:, 1])))


def test_each_line_is_a_trajectory(fixes):
    shapely, geopandas = neighbour("shapely"), neighbour("geopandas")
    geometry = [shapely.LineString(POINTS[:2]), None, shapely.MultiLineString([POINTS[2:]])]
    lines = geopandas.GeoDataFrame({"user_id": 1}, index=list("abc"), geometry=geometry, crs=4326)
    with pytest.warns(UserWarning, match="no position: 1"):
        trips = from_frame(lines.to_crs(3857))
    check(trips, "ac", timed=False)
    assert trips.persons.tolist() == [1, 1]
    with pytest.raises(ValueError, match="Polygon"):
        from_frame(fixes.set_geometry(shapely.buffer(fixes.geometry.array, 1)))


@pytest.mark.parametrize("name", ["a.parquet", "a.gpkg", "a.geojson"])
def test_files_that_geopandas_writes(fixes, tmp_path, name):
    projected = fixes.to_crs(32632).assign(tracked_at=TIMES.tz_convert("UTC"))
    (projected.to_parquet if name == "a.parquet" else projected.to_file)(tmp_path / name)
    check(wk.read(tmp_path / name))


@pytest.mark.filterwarnings("ignore:Time zone information dropped", "ignore:The inplace keyword")
def test_movingpandas(fixes):
    collection = neighbour("movingpandas").TrajectoryCollection
    check(from_frame(collection(fixes.copy(), "user_id", t="tracked_at")))
    projected = fixes.to_crs(32632).geometry
    table = pd.DataFrame(
        {"k": [7, 7, 8, 8], "o": "ann", "at": TIMES, "e": projected.x, "n": projected.y}
    )
    moving = collection(table, "k", obj_id_col="o", t="at", x="e", y="n", crs=32632)
    check(from_frame(moving))
    assert from_frame(moving.trajectories[1]).persons.tolist() == ["ann"]


def test_trackintel(fixes):
    trackintel, shapely = neighbour("trackintel"), neighbour("shapely")
    fixes = fixes.rename_geometry("geom").rename_axis("id")
    check(from_frame(trackintel.Positionfixes(fixes)))
    stays = fixes.rename(columns={"tracked_at": "started_at"}).assign(finished_at=TIMES)
    trips = from_frame(trackintel.Staypoints(stays.assign(location_id=[3, 4, 4, 3], trip_id=None)))
    check(trips)
    assert [list(trip.places) for trip in trips] == [[3, 4], [4, 3]]
    legs = stays.iloc[:2].assign(geom=shapely.linestrings(POINTS.reshape(2, 2, 2)))
    check(from_frame(trackintel.Triplegs(legs)), [0, 1], timed=False)


def test_the_layout_of_scikit_mobility():
    columns = {"lat": POINTS[:, 1], "lng": POINTS[:, 0], "datetime": TIMES, "uid": [7, 7, 8, 8]}
    check(from_frame(pd.DataFrame(columns)))


def test_geojson_lines_with_a_time_for_each_vertex(tmp_path):
    features = [
        {
            "type": "Feature",
            "id": id,
            "properties": {"coordTimes": [time.isoformat() for time in TIMES[rows]]},
            "geometry": {"type": "LineString", "coordinates": [[*p, 9] for p in POINTS[rows]]},
        }
        for id, rows in (("07", slice(2)), ("08", slice(2, 4)))
    ]
    file = tmp_path / "lines.geojson"
    file.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    check(wk.read(file), ["07", "08"])
    file.write_text("[1, 2]")
    with pytest.raises(ValueError, match="not GeoJSON"):
        wk.read(file)


def test_gpx_tracks_that_share_a_name_stay_apart(tmp_path):
    points = [
        f'<trkseg><trkpt lat="{lat}" lon="{lon}"><time>{time.isoformat()}</time></trkpt></trkseg>'
        for (lon, lat), time in zip(POINTS, TIMES, strict=True)
    ]
    tracks = "".join(f"<trk><name>Run</name>{points[k]}{points[k + 1]}</trk>" for k in (0, 2))
    file = tmp_path / "runs.gpx"
    file.write_text(f'<gpx xmlns="http://www.topografix.com/GPX/1/1">{tracks}</gpx>')
    check(wk.read(file), ["Run", "Run (2)"])


def test_the_layout_of_the_porto_taxis(tmp_path):
    lines = ["[[1.5,2],[3,4]]", "[]", "[[5,6]]"]
    frame = pd.DataFrame({"TRIP_ID": [1, 2, 3], "TAXI_ID": 9, "TIMESTAMP": 60, "POLYLINE": lines})
    frame.to_csv(tmp_path / "porto.csv", index=False)
    for load, source in ((from_frame, frame), (wk.read, tmp_path / "porto.csv")):
        with pytest.warns(UserWarning, match="no position: 1"):
            trips = load(source)
        assert [trip.points.tolist() for trip in trips] == [[[1.5, 2], [3, 4]], [[5, 6]]]
        assert [trip.times.astype("M8[s]").astype(int).tolist() for trip in trips] == [
            [60, 75],
            [60],
        ]


def test_polylines_may_be_lists(tmp_path):
    line = np.random.default_rng(0).random((2000, 2))
    frame = pd.DataFrame({"id": [1], "polyline": [line.tolist()]})
    frame.to_parquet(file := tmp_path / "lines.parquet")
    frames = frame, frame.assign(polyline=[line]), pd.read_parquet(file)
    for trips in wk.read(file), *map(from_frame, frames):
        np.testing.assert_array_equal(trips[0].points, line)


def test_the_folders_of_geoparquet_are_columns(tmp_path, fixes):
    for row, user in enumerate(fixes.user_id):
        (folder := tmp_path / f"user_id={user}").mkdir(exist_ok=True)
        fixes.iloc[[row]].drop(columns="user_id").to_parquet(folder / f"{row}.parquet")
    check(wk.read(tmp_path), ids="78")


def test_long_integers_beside_nulls_stay_exact(tmp_path, fixes):
    ways = [2**60 + 1, None, 2**60 + 2, 5]
    fixes.assign(way=pd.array(ways, "Int64")).to_file(tmp_path / "a.gpkg")
    with warnings.catch_warnings(action="ignore"):  # GDAL's, of times that are not in UTC.
        assert wk.read(tmp_path / "a.gpkg")["way"].tolist() == ways


def test_a_primary_key_that_names_trips_is_their_id(tmp_path, fixes):
    lines = neighbour("shapely").linestrings(POINTS.reshape(2, 2, 2))
    frame = type(fixes)({"trip_id": [7, 8]}, geometry=lines, crs=4326)
    frame.to_file(tmp_path / "a.gpkg", FID="trip_id")
    check(wk.read(tmp_path / "a.gpkg"), timed=False)


def test_untimed_points_in_flatgeobuf_are_warned_of(tmp_path, fixes):
    fixes.drop(columns="tracked_at").assign(n=range(4)).to_file(tmp_path / "a.fgb")
    with pytest.warns(UserWarning, match="sorts them by place"):
        wk.read(tmp_path / "a.fgb")
    ordered = wk.read(tmp_path / "a.fgb", time="n")
    np.testing.assert_array_equal(ordered[ordered.ids == 7][0].points, POINTS[:2])


@pytest.mark.parametrize("srid", [4258, 3857])
def test_the_srid_of_wkt_is_converted(fixes, srid):
    texts = f"SRID={srid};" + fixes.to_crs(srid).geometry.to_wkt()
    check(from_frame(pd.DataFrame(fixes.drop(columns="geometry")).assign(shape=texts)))


@pytest.mark.parametrize("ending", ["geojson", "gpkg", "shp", "fgb", "parquet", "csv", "json"])
def test_lines_numbered_alike_in_different_files_stay_apart(tmp_path, ending):
    geopandas = neighbour("geopandas")
    lines = geopandas.GeoSeries.from_wkt(["LINESTRING (4 50, 5 50)"] * 2, crs=4326)
    frame = geopandas.GeoDataFrame({"id": [0, 1]}, geometry=lines)
    for name in "ab":
        file = tmp_path / f"{name}.{ending}"
        if ending in ("geojson", "json"):
            file.write_text(lines.to_json())
        else:
            {"parquet": frame.to_parquet, "csv": frame.to_csv}.get(ending, frame.to_file)(
                file, index=False
            )
    trips = wk.read(tmp_path / f"*.{ending}")
    assert trips.lengths.tolist() == [2] * 4
    assert sorted(trips.ids) == ["a/0", "a/1", "b/0", "b/1"]
    assert wk.read(tmp_path / f"*.{ending}", id="id").lengths.tolist() == [4, 4]
