"""JSON, JSON Lines and GeoJSON."""

import json

import numpy as np
import pandas as pd
import pytest
import waykin as wk
from waykin.io.formats.json import flat

FRAME = pd.DataFrame(
    {
        "id": ["a", "a", "b", "b"],
        "time": pd.date_range("2024-01-31 12:30", periods=4, freq="min", tz="UTC"),
        "lon": [4.25, 4.5, -73.75, -73.5],
        "lat": [50.5, 50.75, 40.25, 40.5],
        "speed": [1.5, 2.5, 3.5, 4.5],
    }
)
ROWS = json.loads(FRAME.to_json(orient="records", date_format="iso"))
TRIPS = {
    id: [{k: v for k, v in row.items() if k != "id"} for row in ROWS if row["id"] == id]
    for id in "ab"
}


def read(folder, content, name="a.json", **options):
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return wk.read(folder / name, **options)


def check(trips, speed="speed"):
    frame = trips.to_frame().rename(columns={speed: "speed"})
    assert frame[list(FRAME)].to_dict("list") == FRAME.to_dict("list")


def nested(row, **position):
    return {"id": row["id"], "time": row["time"], "speed": row["speed"], **position}


def by_column(rows):
    return {name: [row[name] for row in rows] for name in rows[0]}


LAYOUTS = {
    **{
        orient: FRAME.to_json(orient=orient, date_format="iso")
        for orient in ("records", "columns", "index", "split", "table")
    },
    "lines": "".join(f"{json.dumps(row)}\r\n\r\n" for row in ROWS),
    "lists": by_column(ROWS),
    "wrapped": {"status": "ok", "result": {"errors": [{"code": 1}] * 9, "items": ROWS}},
    "nested": [nested(r, position={"lat": r["lat"], "lng": r["lon"]}) for r in ROWS],
    "geometry": [
        nested(r, at={"type": "Point", "coordinates": [r["lon"], r["lat"]]}) for r in ROWS
    ],
    "by id": TRIPS,
    "objects by id": {id: {"kind": "bus", "fixes": fixes} for id, fixes in TRIPS.items()},
    "trips": [
        {"id": id, "timestamp": 0, "lat": 1, "lon": 2, "points": [f | {"id": 7} for f in fixes]}
        for id, fixes in TRIPS.items()
    ],
    "trips of lists": [{"id": id} | by_column(fixes) for id, fixes in TRIPS.items()],
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_trajectories(tmp_path, layout):
    check(read(tmp_path, LAYOUTS[layout]))


def test_snapshots_of_a_fleet_give_their_times_to_its_vehicles(tmp_path):
    fleet = [{"time": r["time"], "fleet": [{k: r[k] for k in r if k != "time"}]} for r in ROWS]
    check(read(tmp_path, fleet))


def test_other_positions_in_a_document_are_no_trajectory(tmp_path):
    corner = {"lat": 0, "lon": 0}
    with pytest.warns(UserWarning, match="skipped bounds"):
        check(read(tmp_path, {"bounds": {"min": corner, "max": corner}, "points": ROWS}))


def test_half_an_emoji_stops_nothing(tmp_path):
    texts = ["\ud83d", "\U0001f600", "\\ud83d", "a"]
    trips = read(tmp_path, [row | {"text": text} for row, text in zip(ROWS, texts, strict=True)])
    assert trips["text"].tolist() == ["\ufffd", *texts[1:]]


def test_lists_with_no_id_stay_apart(tmp_path):
    trips = read(tmp_path, [{"fixes": fixes} for fixes in TRIPS.values()])
    assert trips.lengths.tolist() == [2, 2]


def test_a_record_with_no_position_is_counted(tmp_path):
    with pytest.warns(UserWarning, match="no position: 1"):
        check(read(tmp_path, [{"id": "a", "time": ROWS[0]["time"]}, *ROWS]))


def test_places_without_positions(tmp_path):
    visits = {"visits": [{"user": "ann", "place": place} for place in ("home", "work")]}
    assert list(read(tmp_path, visits)[0].places) == ["home", "work"]


@pytest.mark.parametrize(
    "document",
    [
        {
            "locations": [
                {
                    "timestampMs": "1706704200000",
                    "latitudeE7": 2**32 - 405000000,
                    "longitudeE7": 42500000,
                }
            ]
        },
        {
            "semanticSegments": [
                {"timelinePath": [{"point": "-40.5°, 4.25°", "time": ROWS[0]["time"]}]}
            ]
        },
        [
            {
                "startTime": "2024-01-31T13:00:00.000+01:00",
                "timelinePath": [
                    {"point": "geo:-40.5,4.25", "durationMinutesOffsetFromStartTime": "30"}
                ],
            }
        ],
    ],
)
def test_googles_exports(tmp_path, document):
    (trip,) = read(tmp_path, document)
    assert trip.points.tolist() == [[4.25, -40.5]]
    assert trip.times[0] == np.datetime64("2024-01-31T12:30")


def at(minute):
    return f"2024-01-31T13:{minute:02}:00.000+01:00"


def minutes_and_latitudes(trips):
    (trip,) = trips
    minutes = (trip.times - np.datetime64("2024-01-31T12:00")) / np.timedelta64(1, "m")
    return list(zip(minutes, trip.points[:, 1], strict=True))


@pytest.mark.parametrize("is_android", [True, False])
def test_a_timeline_uses_its_finest_record_of_each_time(tmp_path, is_android):
    def place(lat):
        return {"latLng": f"{lat}°, 4°"} if is_android else f"geo:{lat},4"

    def visit(start, end, lat, level=0):
        about = {"hierarchyLevel": level, "topCandidate": {"placeLocation": place(lat)}}
        return {"startTime": at(start), "endTime": at(end), "visit": about}

    path = [{"point": f"{lat}°, 4°", "time": at(lat)} for lat in (20, 30)]
    segments = [
        visit(0, 10, 1),
        visit(2, 4, 9, level="1"),
        {"startTime": at(10), "endTime": at(25), "activity": {"start": place(2), "end": place(3)}},
        {"startTime": at(0), "endTime": at(59), "timelinePath": path},
    ]
    signals = [{"position": {"LatLng": f"{k}°, 4°", "timestamp": at(k)}} for k in (29, 31)]
    android = {"semanticSegments": segments, "rawSignals": [{"wifiScan": {}}, *signals]}
    last = [(29, 29), (31, 31)] if is_android else [(30, 30)]
    found = minutes_and_latitudes(read(tmp_path, android if is_android else segments))
    assert found == [(0, 1), (10, 1), (20, 20), *last]


def test_takeouts_semantic_history_gives_visits_and_moves_but_no_guesses(tmp_path):
    def place(lat):
        return {"latitudeE7": lat * 10**7, "longitudeE7": 0}

    visit = {
        "location": place(1),
        "duration": {"startTimestampMs": "1706702400000", "endTimestamp": at(10)},
        "otherCandidateLocations": [place(9)] * 9,
    }
    move = {
        "startLocation": place(2),
        "endLocation": place(4),
        "duration": {"startTimestamp": at(10), "endTimestamp": at(20)},
        "simplifiedRawPath": {"points": [{"latE7": 3 * 10**7, "lngE7": 0, "timestamp": at(15)}]},
    }
    trips = read(tmp_path, {"timelineObjects": [{"placeVisit": visit}, {"activitySegment": move}]})
    assert minutes_and_latitudes(trips) == [(0, 1), (10, 1), (15, 3), (20, 4)]


def test_features_under_any_key(tmp_path):
    points = [feature("Point", [4, 50], properties={"timestamp": at(k)}) for k in (1, 2)]
    assert minutes_and_latitudes(read(tmp_path, {"locations": points})) == [(1, 50), (2, 50)]


def feature(kind, coordinates, **members):
    return {"type": "Feature", "geometry": {"type": kind, "coordinates": coordinates}, **members}


def collection(features):
    return {"type": "FeatureCollection", "features": list(features)}


def line(id, where):
    lists = by_column(TRIPS[id])
    vertices = [[fix["lon"], fix["lat"]] for fix in TRIPS[id]]
    along = {"coordinateProperties": {"speed": lists["speed"]}}
    if where == "fourth":
        seconds = [pd.Timestamp(time).timestamp() for time in lists["time"]]
        vertices = [[*vertex, 0, time] for vertex, time in zip(vertices, seconds, strict=True)]
        return feature("LineString", vertices, id=id, properties=along)
    if where == "prism":
        moving = {"type": "MovingPoint", "datetimes": lists["time"], "coordinates": vertices}
        return {"type": "Feature", "id": id, "temporalGeometry": moving, "properties": along}
    return feature("LineString", vertices, properties={"id": id, where: lists["time"], **along})


@pytest.mark.parametrize("where", ["coordTimes", "datetimes", "fourth", "prism"])
def test_the_times_of_lines(tmp_path, where):
    check(read(tmp_path, collection(line(id, where) for id in "ab"), tz="UTC"))


def test_points_in_a_sequence_of_features(tmp_path):
    points = [feature("Point", [r["lon"], r["lat"]], properties=nested(r)) for r in ROWS]
    check(read(tmp_path, "".join(f"\x1e{json.dumps(point)}\n" for point in points), "a.geojsons"))


def test_a_fourth_number_makes_no_line_of_a_point_and_zeros_are_no_times(tmp_path):
    points = collection(feature("Point", [k, 0, 9, 60 * k + 1]) for k in range(3))
    assert read(tmp_path, points)[0].times.tolist() == [1, 61, 121]
    assert read(tmp_path, feature("LineString", [[0, 0, 0, 0], [1, 1, 0, 0]]))[0].times is None


def test_a_line_with_no_id_is_kept_and_a_marker_is_left_out(tmp_path):
    features = [line("a", "times"), line("b", "times"), feature("Point", [0, 0])]
    del features[1]["properties"]["id"]
    with pytest.warns(UserWarning, match=r"left out its points \(1\)"):
        assert read(tmp_path, collection(features)).lengths.tolist() == [2, 2]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps(ROWS)[:-9], "cut short.*line 1"),
        ("[" * 100_000, "nested"),
        ("[1, 2]", "no records"),
        (collection([]), "no features"),
        (collection([feature("Point", [0, 0]), feature("LineString", [0, 0])]), "feature 2"),
        ([{"lat": 1, "lon": 2, str(k): 3} for k in range(3000)], "2,000 different fields"),
        (collection([feature("Polygon", [[[0, 0], [1, 1], [0, 1], [0, 0]]])]), "Polygon"),
        (feature("LineString", [[0, 0], [1, 1]], properties={"times": [1]}), "2 vertices but 1"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused_by_name(tmp_path, content, cause):
    with pytest.raises(ValueError, match=f"a.json.*{cause}"):
        read(tmp_path, content)


@pytest.mark.parametrize("lines", [True, False])
@pytest.mark.parametrize("last", [{}, {"speed": "fast"}, {"more": {"a": 1}}, {"Speed": 1}])
def test_a_scan_gives_what_parsing_does(tmp_path, monkeypatch, lines, last):
    extra = {"day": "02/03/24", "code": "007", "on": True, "none": None, "big": 2**62 + 1}
    rows = [row | extra for row in ROWS] + [ROWS[-1] | last]
    text = "\n".join(map(json.dumps, rows)) if lines else json.dumps(rows, indent=1)
    parsed = read(tmp_path, text).to_frame()
    monkeypatch.setattr(flat, "WORTH_A_SCAN", 0)
    assert (flat.scan_records({tmp_path / "a.json": "a"}) is None) == bool(last)
    pd.testing.assert_frame_equal(read(tmp_path, text).to_frame(), parsed, check_like=True)


def points(ids, **properties):
    return [
        {
            "type": "Feature",
            "id": id,
            "geometry": {"type": "Point", "coordinates": [4 + k % 3 / 100, 50]},
            "properties": {"time": k} | properties,
        }
        for k, id in enumerate(ids)
    ]


@pytest.mark.parametrize("ids", ["aabb", "abab", [0, 0, 1, 1], [244, 219, 244, 219]])
def test_points_own_ids_name_their_movers(tmp_path, ids):
    trips = read(tmp_path, points(ids), "a.geojson")
    assert trips.ids.tolist() == list(dict.fromkeys(map(str, ids)))
    assert trips.lengths.tolist() == [2, 2]
    assert len(read(tmp_path, points(ids), "a.geojson", id=False)) == 1
    assert read(tmp_path, points(ids, mmsi="7"), "a.geojson").ids.tolist() == ["7"]


@pytest.mark.parametrize("ids", [range(3), ["1", "2", "3"], ["fix.1", "fix.2", "fix.3"]])
def test_points_row_numbers_are_no_movers(tmp_path, ids):
    for name in "ab":
        assert len(read(tmp_path, points(ids), f"{name}.geojson")) == 1
    assert wk.read(tmp_path).lengths.tolist() == [3, 3]
    assert wk.read(tmp_path, id="feature").lengths.tolist() == [2, 2, 2]


def test_points_numbers_that_start_again_are_in_doubt(tmp_path):
    with pytest.raises(ValueError, match=r"'feature'.*id="):
        read(tmp_path, points([0, 1, 2] * 2), "a.geojson")
    assert wk.read(tmp_path, id="feature").lengths.tolist() == [2, 2, 2]


@pytest.mark.parametrize(("id", "lengths"), [(0, [2, 2]), ("bus", [4])])
def test_only_a_name_joins_timed_lines_across_files(tmp_path, id, lengths):
    for k in range(2):
        line = {"type": "LineString", "coordinates": [[4, 50, 0, 9 * k + 1], [5, 50, 0, 9 * k + 2]]}
        read(tmp_path, {"type": "Feature", "id": id, "geometry": line}, f"{k}.geojson")
    assert wk.read(tmp_path).lengths.tolist() == lengths
