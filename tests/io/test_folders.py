"""Which files of a folder are read, and how far an archive is unpacked."""

import gzip
import zipfile

import pytest
import waykin as wk
from waykin.io.formats import opening

GPX = '<gpx><trk><trkseg><trkpt lat="1.2345" lon="2.3456"/></trkseg></trk></gpx>'
TEXT = "lon lat\n2.3456 1.2345\n2.3457 1.2346\n"
JSON = '[{"lon": 2.3456, "lat": 1.2345}, {"lon": 2.3457, "lat": 1.2346}]'


def fill(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True, parents=True)
        (folder / name).write_text(content)
    return folder


def test_text_and_json_are_read_beside_other_kinds_if_they_hold_fixes(tmp_path):
    quiet = dict.fromkeys(["README.txt", "map.png", "_SUCCESS", ".hidden/x.gpx"], "hello")
    fill(tmp_path, {"a.gpx": GPX, "b.txt": TEXT, "c.json": JSON} | quiet)
    assert sorted(wk.read(tmp_path).ids) == ["a", "b", "c"]


@pytest.mark.parametrize("name", ["b.nmea", "b.xlsx", "b", "b.txt", "b.json", "_old/b.gpx"])
def test_any_other_file_is_named_in_a_warning(tmp_path, name):
    with pytest.warns(UserWarning, match=f"skipped {name}:"):
        assert len(wk.read(fill(tmp_path, {"a.gpx": GPX, name: "{}"}))) == 1


def test_a_linked_folder_is_read_once(tmp_path):
    fill(tmp_path, {"here/a.gpx": GPX, "there/b.gpx": GPX})
    (tmp_path / "here/link").symlink_to(tmp_path / "there")
    (tmp_path / "there/back").symlink_to(tmp_path / "here")
    assert wk.read(tmp_path / "here").ids.tolist() == ["a", "link/b"]


@pytest.mark.parametrize("name", ["a.gpx.gz", "a.geojson.gz", "a.jsonl.gz", "a.fit.gz", "a.kmz"])
def test_an_archive_that_expands_a_thousandfold_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(opening, "ALWAYS_UNPACKED", 1 << 20)
    blanks = b" " * (4 << 20)
    if name == "a.kmz":
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("doc.kml", blanks)
    else:
        (tmp_path / name).write_bytes(gzip.compress(blanks))
    with pytest.raises(ValueError, match=f"{name}: it expands more than 200-fold"):
        wk.read(tmp_path / name)
