"""GPX, TCX, KML, KMZ and FIT."""

import gzip
import struct
import zipfile

import numpy as np
import pytest
import waykin as wk
from fitdecode.utils import compute_crc

POINTS = [[4.35, 50.85], [4.36, 50.86], [-4.37, -50.87]]
WHEN = [f"2024-01-31T12:3{k}:00Z" for k in range(3)]
FIXES = [(lon, lat, when) for (lon, lat), when in zip(POINTS, WHEN, strict=True)]
TIMES = np.array([when[:-1] for when in WHEN], "M8[us]")


def each(template):
    return "".join(
        template.format(lon=lon, lat=lat, when=when, k=k)
        for k, (lon, lat, when) in enumerate(FIXES)
    )


def kml(body):
    return f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{body}</Document></kml>'


def fit(compressed=False, start=1_075_638_600):
    """Records with a time stamp, a position, a heart rate and an enhanced altitude."""
    fields = [(0, 4, 0x85), (1, 4, 0x85), (3, 1, 2), (78, 4, 0x86), (253, 4, 0x86)]
    body = b""
    for local, used in enumerate((fields, fields[:-1])):
        body += struct.pack(">3BHB", 0x40 + local, 0, 1, 20, len(used)) + bytes(sum(used, ()))
    for k, (lon, lat) in enumerate(POINTS):
        values = struct.pack(">iiBI", round(lat / 180 * 2**31), round(lon / 180 * 2**31), k, 2705)
        if compressed and k:
            body += bytes([0xA0 | (start + 20 * k) % 32]) + values
        else:
            body += b"\0" + values + struct.pack(">I", start + 60 * k)
    content = struct.pack("<BBHI4s", 12, 32, 2100, len(body), b".FIT") + body
    return content + struct.pack("<H", compute_crc(content))


TRKPT = (
    '<trkpt lat="{lat}" lon="{lon}"><ele>41.5</ele><time>{when}</time><extensions>'
    "<g:TrackPointExtension><g:hr>{k}</g:hr></g:TrackPointExtension></extensions></trkpt>"
)
GPX = f"<gpx><trk><name>Walk</name><type>hike</type><trkseg>{each(TRKPT)}</trkseg></trk></gpx>"
TRACKPOINT = (
    "<Trackpoint><Time>{when}</Time><Position><LatitudeDegrees>{lat}</LatitudeDegrees>"
    "<LongitudeDegrees>{lon}</LongitudeDegrees></Position>"
    "<HeartRateBpm><Value>{k}</Value></HeartRateBpm></Trackpoint>"
)
LAPS = each(f"<Lap><Track>{TRACKPOINT}</Track></Lap>")
TCX = (
    '<TrainingCenterDatabase xmlns="urn:x"><Activities><Activity Sport="Running"><Id>Walk</Id>'
    f"{LAPS}</Activity></Activities></TrainingCenterDatabase>"
)
COURSE = TCX.replace("Activity", "Course").replace("Id>", "Name>")
TRACK = (
    f"<gx:Track>{each('<when>{when}</when>')}{each('<gx:coord>{lon} {lat} 0</gx:coord>')}"
    f'<ExtendedData><SchemaData><gx:SimpleArrayData name="hr">{each("<gx:value>{k}</gx:value>")}'
    "</gx:SimpleArrayData></SchemaData></ExtendedData></gx:Track>"
)
KML = kml(f"<Placemark><name>Walk</name>{TRACK}</Placemark>")
MARK = (
    "<Placemark><TimeStamp><when>{when}</when></TimeStamp><ExtendedData>"
    '<Data name="hr"><value>{k}</value></Data></ExtendedData>'
    "<Point><coordinates>{lon},{lat}</coordinates></Point></Placemark>"
)
LINE = "<Placemark><LineString><coordinates>{}</coordinates></LineString></Placemark>"
MARKS = kml(f"<Folder><name>Walk</name>{each(MARK)}</Folder>" + LINE.format(each("{lon},{lat} ")))


def read(folder, name, content, **options):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return wk.read(folder / name, **options)


def check(trip):
    np.testing.assert_allclose(trip.points, POINTS, atol=1e-7)
    np.testing.assert_array_equal(trip.times, TIMES)


@pytest.mark.parametrize(
    ("name", "content", "pulse"),
    [
        ("a.gpx", GPX, "hr"),
        ("a.GPX", '\ufeff\n\n<?xml version="1.0"?>' + GPX, "hr"),
        ("a.gpx", GPX.encode("utf-16"), "hr"),
        ("a.gpx", f'<?xml version="1.0" encoding="Shift_JIS"?><!--山-->{GPX}'.encode("sjis"), "hr"),
        ("a.xml", GPX, "hr"),
        ("a.tcx", TCX, "HeartRateBpm"),
        ("a.tcx", COURSE, "HeartRateBpm"),
        ("a.tcx.gz", gzip.compress(b"    " + TCX.encode()), "HeartRateBpm"),
        ("a.kml", KML, "hr"),
        ("a.kml", KML.replace("gx:", ""), "hr"),
        ("a.kml", MARKS, "hr"),
        ("Walk.fit", fit(), "heart_rate"),
    ],
    ids=range(12),
)
def test_a_track_with_its_other_values(tmp_path, name, content, pulse):
    trips = read(tmp_path, name, content)
    assert (trips.ids.tolist(), trips.lonlat) == (["Walk"], True)
    check(trips[0])
    assert trips[pulse].tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("name", "member", "content"), [("a.kmz", "doc.kml", KML), ("a.zip", "b/c.fit", fit())], ids=str
)
def test_an_archive_of_one_track_file(tmp_path, name, member, content):
    with zipfile.ZipFile(tmp_path / name, "w") as archive:
        archive.writestr("files/icon.png", b"")
        archive.writestr(member, content)
    check(wk.read(tmp_path / name)[0])


def test_a_folder_of_every_format_has_a_trajectory_for_each_file(tmp_path):
    for name, content in {"a.gpx": GPX, "b.tcx": TCX, "c.kml": KML, "d.fit": fit()}.items():
        read(tmp_path, name, content)
    (tmp_path / "e.gpx").write_text('<gpx><wpt lat="1" lon="2"/></gpx>')
    with pytest.warns(UserWarning, match=r"skipped .*e\.gpx: no track"):
        trips = wk.read(tmp_path)
    assert trips.ids.tolist() == ["a", "b", "c", "d"]
    for trip in trips:
        check(trip)
    assert trips.to_frame()["type"].notna().tolist() == [True] * 3 + [False] * 9


def test_saved_waypoints_beside_tracks_are_no_trajectory(tmp_path):
    waypoints = f"<gpx>{each(TRKPT.replace('trkpt', 'wpt'))}</gpx>"
    check(read(tmp_path, "saved.gpx", waypoints)[0])
    read(tmp_path, "run.gpx", GPX)
    with pytest.warns(UserWarning, match=r"skipped .*saved\.gpx"):
        assert wk.read(tmp_path).ids.tolist() == ["run"]


@pytest.mark.parametrize(
    "spelling", ["{lon},{lat},0\n\t", "{lon}, {lat} ", "{lon},{lat}, ", "{lon} , {lat} , 7 "]
)
def test_kml_lines_have_no_times_and_pins_are_no_fixes(tmp_path, spelling):
    pin = MARK.format(lon=0, lat=0, when=WHEN[0], k=0)
    with pytest.warns(UserWarning, match="left out its points"):
        (trip,) = read(tmp_path, "a.kml", kml(pin + LINE.format(each(spelling)) + pin))
    assert (trip.points.tolist(), trip.times) == (POINTS, None)


def test_kml_as_other_programs_write_it(tmp_path):
    prefixed = (
        f"<Document><Placemark>{TRACK.replace(' name=', ' kml:name=')}</Placemark></Document>"
    )
    assert read(tmp_path, "a.kml", prefixed)["hr"].tolist() == [0, 1, 2]
    two = "".join(MARK.format(lon=k, lat=0, when=WHEN[k], k=k) for k in range(2))
    (trip,) = read(tmp_path, "b.kml", kml(two + LINE.format("0,0 1,0")))
    assert trip.times.tolist() == TIMES[:2].tolist()
    span = f"<TimeSpan><begin>{WHEN[0]}</begin><end>{WHEN[2]}</end></TimeSpan><LineString>"
    leg = read(tmp_path, "c.kml", kml(LINE.format("0,0 1,0").replace("<LineString>", span)))
    assert (leg["begin"][0], leg["end"][0]) == (TIMES[0], TIMES[2])


def test_kml_points_follow_their_own_ids(tmp_path):
    marks = each(MARK).replace("hr", "vehicle_id")
    assert read(tmp_path, "a.kml", kml(marks * 2)).ids.tolist() == ["0", "1", "2"]


def test_an_empty_position_in_a_kml_track_shifts_no_time(tmp_path):
    with pytest.warns(UserWarning, match="no position: 1"):
        (trip,) = read(tmp_path, "a.kml", KML.replace("4.36 50.86 0", ""))
    np.testing.assert_array_equal(trip.times, TIMES[::2])


def test_fit_in_its_other_forms(tmp_path):
    trips = read(tmp_path, "a.fit", fit() + fit(compressed=True))
    assert trips.ids.tolist() == ["a", "a (2)"]
    assert np.diff(trips[1].times).tolist() == [np.timedelta64(20, "s")] * 2
    assert trips["altitude"].tolist() == [41] * 6
    assert read(tmp_path, "no_date.fit", fit(start=5))[0].times is None


LAUGHS = '<!DOCTYPE gpx [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><gpx>&b;</gpx>'


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.gpx", GPX[:-20], "cut short"),
        ("a.gpx", "<html/>", "not GPX"),
        ("a.gpx", LAUGHS, "entity"),
        ("a.kml", kml("<Folder>" * 50_000 + "</Folder>" * 50_000), "nested"),
        ("a.kml", KML.replace(f"<when>{WHEN[0]}</when>", ""), "3 positions but 2 times"),
        ("a.kml", kml(LINE.format(each("{lon},{lat},"))), "spaces between"),
        ("a.kml", kml("<NetworkLink/>"), "no track"),
        ("a.fit", fit()[:-9], "cut short"),
        ("a.fit", fit()[:-5] + b"\1" + fit()[-4:], "CRC"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_by_name(tmp_path, name, content, cause):
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        read(tmp_path, name, content)


@pytest.mark.parametrize("declared", ["utf8", "utf-16"])
def test_utf8_under_another_name(tmp_path, declared):
    content = f'<?xml version="1.0" encoding="{declared}"?>' + GPX.replace("Walk", "Forêt")
    assert read(tmp_path, "a.gpx", content).ids.tolist() == ["Forêt"]


def test_an_apps_fields_in_fit_need_no_name_and_replace_none(tmp_path):
    def message(number, fields, values, apps=b""):
        start = struct.pack(">3BHB", 0x60 if apps else 0x40, 0, 1, number, len(fields))
        return start + bytes(sum(fields, ())) + apps + b"\0" + values

    body = message(207, [(3, 1, 2)], b"\0")
    for k, name in enumerate([b"heart_rate", b"", b"stride"]):
        fields = [(0, 1, 2), (1, 1, 2), (2, 1, 2), (3, 12, 7)]
        body += message(206, fields, bytes([0, k, 2]) + name.ljust(12, b"\0"))
    values = struct.pack(">ii4B", 2**29, 2**28, 120, 7, 8, 9)
    apps = bytes([3, 0, 1, 0, 1, 1, 0, 2, 1, 0])
    body += message(20, [(0, 4, 0x85), (1, 4, 0x85), (3, 1, 2)], values, apps)
    content = struct.pack("<BBHI4s", 12, 32, 2100, len(body), b".FIT") + body
    trips = read(tmp_path, "a.fit", content + struct.pack("<H", compute_crc(content)))
    assert {name: trips[name][0] for name in trips.columns} == {"heart_rate": 120, "stride": 9}
