import bz2
import gzip
import lzma
import random
import re
import subprocess
import sys
import zipfile

import duckdb
import numpy as np
import pytest
import waykin as wk
from waykin._sql import database
from waykin.io.formats.delimited.text import unpadded

CLEAN = """\
trip_id,time,lon,lat,place
007,2024-03-14 17:05:00,-8.618643,41.141412,São Bento
1372636858620000589,2024-03-14 00:05:30,-8.62,41.15,€
007,2024-03-02 12:06:00,-8.618499,41.141376,NA
"""
HEADER, _, BODY = CLEAN.partition("\n")
NAMES = ["id", "time", "lon", "lat", "place"]


def check_clean(trips):
    assert trips.ids.tolist() == ["007", "1372636858620000589"]
    assert trips[0].points.tolist() == [[-8.618499, 41.141376], [-8.618643, 41.141412]]
    assert list(trips[0].places) + list(trips[1].places) == ["NA", "São Bento", "€"]
    assert list(trips[0].times) == list(np.array(["2024-03-02T12:06", "2024-03-14T17:05"], "M8"))
    assert not trips.dropped


@pytest.fixture
def read(tmp_path):
    def read(content, name="trips.csv", **options):
        file = tmp_path / name
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return wk.read(file, **options)

    return read


SAVED = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces after commas": CLEAN.replace(",", ", "),
    "aligned": re.sub(r"(2024[^,]*|São Bento)", r'"\1"', CLEAN).replace(",", "   "),
    "title": f'Trips by lon and lat, "2024\nPlace,Porto,,,\n\n{CLEAN}',
    "one title line": f"Trips\n{CLEAN}",
    "separator line": f"sep=;\n{CLEAN.replace(',', ';')}",
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n,,,,\n  \n"),
    "names": f" Trip ID ,TIME,Longitude (deg),Latitude [°N],Place\n{BODY}",
    "comma in a name": "trip_id;time;lon (deg, E);lat;place\n" + BODY.replace(",", ";"),
    "trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator in the header": f"{HEADER},\n{BODY}",
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "mixed lines": CLEAN.replace("\n", "\r\n", 2),
    "break in quotes": HEADER + ",note\n" + BODY.replace("\n", ',"a\nb"\n'),
    "true minus": CLEAN.replace(",-8", ",\N{MINUS SIGN}8"),
    "hemispheres": re.sub(r"-(8\.\d+)", r"\1°W", CLEAN),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "title that names another encoding": f"charset=windows-1252\n{CLEAN}",
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    check_clean(read(content))


@pytest.mark.parametrize(
    "content",
    [
        BODY,
        CLEAN,
        f"Report 2024\n\n{BODY}",
        BODY.replace(",", ";").replace(".", ","),
        '\N{BYTE ORDER MARK}"007"' + BODY[3:] + "  \n",
    ],
    ids=["bare", "header", "title", "decimal commas", "mark before a quote"],
)
def test_columns_names_the_columns(read, content):
    check_clean(read(content, columns=NAMES))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("ending", ["gz", "bz2", "xz", "GZ"])
def test_compressed(read, ending, encoding):
    compress = {"gz": gzip, "bz2": bz2, "xz": lzma}[ending.lower()].compress
    check_clean(read(compress(CLEAN.encode(encoding)), f"trips.csv.{ending}"))


def test_zstd_and_zip(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN, encoding="utf-8")
    table = duckdb.read_csv(str(tmp_path / "a.csv"), all_varchar=True)
    table.write_csv(str(tmp_path / "a.csv.zst"), compression="zstd")
    check_clean(wk.read(tmp_path / "a.csv.zst"))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", CLEAN)
        archive.writestr("README.txt", "notes")
    check_clean(wk.read(tmp_path / "a.zip"))


def test_names_are_never_taken_for_sql_or_patterns(read, tmp_path):
    (tmp_path / "it's 1.csv").write_text("x,y\n9,9\n")
    name = 'a""); DROP TABLE loaded; --'
    trips = read(f'"{name}",x,y\nk,1,2\n', "it's [1].csv", id=name.replace('""', '"'))
    assert (trips.ids.tolist(), trips[0].points.tolist()) == (["k"], [[1, 2]])


def test_many_files_are_one_table(tmp_path):
    (tmp_path / "2024").mkdir()
    (tmp_path / "2024/a.csv").write_text("mmsi,time,lon,lat\n1,02/03/2024 10:00,1,2\n")
    (tmp_path / "2024/b.csv").write_text("LAT;LON;Time;MMSI;sog\n4;3;14/03/2024 10:00;1;0\n")
    (tmp_path / "2024/empty.csv").write_text("")
    (tmp_path / "README.txt").write_text("notes")
    files = sorted(tmp_path.rglob("*.csv"))
    for where in (tmp_path, tmp_path / "**/*.csv", files, iter(files), np.array(files, str)):
        (trip,) = wk.read(where)
        assert trip.points.tolist() == [[1, 2], [3, 4]]
        assert trip.times[0] == np.datetime64("2024-03-02T10:00")
    (tmp_path / "2024/c.csv").write_text("time,lon,lat\n14/03/2024 10:00,1,2\n")
    with pytest.raises(ValueError, match=r"c\.csv has no column 'mmsi'"):
        wk.read(tmp_path)


def test_each_file_may_have_its_own_title(tmp_path):
    for k, title in enumerate(["", "Place,Porto\n", "Place,Porto\n", "Place,Porto\n\n", "\n", ""]):
        (tmp_path / f"{k}.csv").write_text(f"{title}id,x,y\na,{k},0\n")
    assert wk.read(tmp_path)[0].points[:, 0].tolist() == [0, 1, 2, 3, 4, 5]


def test_files_without_ids_are_named_by_their_paths(tmp_path):
    for user in ("000", "001"):
        folder = tmp_path / user / "Trajectory"
        folder.mkdir(parents=True)
        (folder / "1.plt").write_text(
            "-\r\n" * 6 + "39.9,116.3,0,150,39886.3,2009-03-14,07:05:00\r\n"
        )
        (folder.parent / "labels.txt").write_text("Start Time\tEnd Time\n")
    trips = wk.read(tmp_path)
    assert trips.ids.tolist() == ["000/Trajectory/1", "001/Trajectory/1"]
    assert trips.persons.tolist() == ["000", "001"]
    assert trips[1].points.tolist() == [[116.3, 39.9]]


def test_a_late_change_of_spelling_is_not_rounded_or_lost(read):
    rows = "".join(f"a,{k},{k},0\n" for k in range(30_000))
    trip = read(f'id,time,x,y\n{rows}a,30000.5,1.5,"1,000.5"\n')[0]
    assert (trip.points[-1].tolist(), trip.times[-1]) == ([1.5, 1000.5], 30000.5)
    np.testing.assert_array_equal(trip.points[:-1, 0], np.arange(30_000))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        (HEADER, {}, "table is empty"),
        (BODY, {}, "columns="),
        (BODY, {"columns": NAMES[:4]}, "4 names but line 1 has 5"),
        (CLEAN + "a,b,2024-03-14,1,2,c\n", {}, r"trips\.csv.*line 5 has 6 values"),
        ("Title\n\n" + CLEAN + 'a,"b,1,2,c\n' + BODY, {}, r"trips\.csv.*line 7 has a stray quote"),
        ("id,t,lon,lat,speed\na,1,8,41,3\na,2,41,3\n", {}, "line 3 has 4 values for 5 columns"),
        ("id x y speed\na 8 41 3\na   41 3\n", {}, "line 3 has 3 values for 4 columns"),
        ("id,x,y\na,1,2\na,3,4\nTotal,4,6\n", {}, "'Total' seems to sum up"),
        ("id,t,x,y\na,1,1,2\na Total,1,1,2\nb,1,3,4\n", {}, "'a Total' seems to sum up"),
        ("id,date,x,y\na,45365,1,2\n", {}, "day numbers"),
        (CLEAN.replace("007", "1.37264E+18"), {}, "spreadsheet has rounded"),
        (CLEAN.replace("-8.62,", "8.6.2,"), {}, r"'8\.6\.2' in row 2 of the column 'lon'"),
        ("id,time,x,y\na,45365.29513889,1,2\n", {}, "day numbers"),
        ("id,date,time,x,y\na,2024-03-14,73000,1,2\n", {}, "times of day"),
        ("id,time (ms),x,y\na,1500,1,2\n", {}, 'time_unit="ms"'),
        ("id,time [hours],x,y\na,1.5,1,2\n", {}, 'time_unit="hours"'),
        ("id,minute,x,y\na,1.5,1,2\n", {"time": "minute"}, 'time_unit="minute"'),
        ("id,lon (rad),lat (rad)\na,1.2,0.7\n", {}, "radians"),
        ("id,lon (°W),lat\na,74,40\n", {}, "west or south"),
        (CLEAN.replace(":00,", ":00Z,").replace(":30,", ":30Z,"), {"tz": "Mars"}, "Mars"),
        (f"id,x,y\n{'a' * 3_000_000},1,2\n", {}, "starts 'aaa.* over 2,000,000 characters"),
        ("id,x,y,x\na,1,2,3\n", {}, "tie for the x"),
        (b"\0\1\2" * 50, {}, "not text"),
        (CLEAN, {"encoding": "klingon"}, "unknown encoding: klingon"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_bad_files_name_the_cause(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


def test_damaged_and_missing_files(read, tmp_path):
    with pytest.raises(ValueError, match=r"cut\.csv\.gz"):
        read(gzip.compress(CLEAN.encode())[:-20], "cut.csv.gz")
    with pytest.raises(ValueError, match=r"bad\.parquet"):
        read(CLEAN, "bad.parquet")
    with pytest.raises(FileNotFoundError, match="matches no file"):
        wk.read(tmp_path / "*.gpx")


def test_reading_needs_no_data_frame_library(tmp_path):
    (tmp_path / "a.csv").write_text("id,time,lon,lat\na,14/03/2024 10:00,1,2\n")
    (tmp_path / "a.gpx").write_text('<gpx><rte><rtept lon="1" lat="2"/></rte></gpx>')
    duckdb.read_csv(str(tmp_path / "a.csv")).write_parquet(str(tmp_path / "a.parquet"))
    script = """
import sys
sys.modules.update(pandas=None, pyarrow=None, polars=None, pytz=None)
import waykin as wk
print([wk.read(file)[0].points.tolist() for file in sys.argv[1:]])
"""
    command = [sys.executable, "-c", script, *tmp_path.iterdir()]
    assert subprocess.check_output(command, text=True).strip() == str([[[1.0, 2.0]]] * 3)


def test_a_long_zstd_file_that_was_cut_short_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("waykin.io.formats.delimited.text.JUDGED_BYTES", 1000)
    file = tmp_path / "cut.csv.zst"
    duckdb.sql("SELECT i AS x, hash(i) AS y FROM range(50000) t(i)").write_csv(str(file))
    assert wk.read(file).lengths.tolist() == [50_000]
    file.write_bytes(file.read_bytes()[:-5000])
    with pytest.raises(ValueError, match="ended before"):
        wk.read(file)


def test_a_long_gzip_file_with_one_changed_digit_is_refused(read, monkeypatch):
    monkeypatch.setattr("waykin.io.formats.delimited.text.JUDGED_BYTES", 1000)
    stored = gzip.compress(b"x,y\n" + b"1,2\n" * 400_000 + b"3,456\n", compresslevel=0)
    with pytest.raises(ValueError, match="CRC"):
        read(stored.replace(b"3,456", b"3,457"), "trips.csv.gz")


def test_the_file_can_be_part_of_the_id(tmp_path):
    for day in ("mon", "tue"):
        (tmp_path / f"{day}.csv").write_text("trip,x,y\n1,0,0\n")
    assert wk.read(tmp_path).ids.tolist() == ["1"]
    assert wk.read(tmp_path, id=["<file>", "trip"]).ids.tolist() == ["mon/1", "tue/1"]


def test_parquet_folders_give_their_partition_column(tmp_path):
    rows = duckdb.sql("SELECT '00' || i % 2 AS trip, i AS x, 0 AS y FROM range(4) t(i)")
    rows.write_parquet(str(tmp_path / "set"), partition_by=["trip"])
    trips = wk.read(tmp_path / "set")
    assert {trip.id: trip.points[:, 0].tolist() for trip in trips} == {"000": [0, 2], "001": [1, 3]}


def test_the_layout_of_a_gps_logger(read):
    header = "INDEX,Date,Time (UTC),LATITUDE,N/S,LONGITUDE,E/W\n"
    rows = "1,2024/03/14,10:00:00,33.9,S,18.4,E\n2,2024/03/14,11:00:00,1.5,N,-2.5,W\n"
    (trip,) = read(header + rows, tz="Asia/Tokyo")
    assert trip.points.tolist() == [[18.4, -33.9], [-2.5, 1.5]]
    assert trip.times[0] == np.datetime64("2024-03-14T10:00")


@pytest.mark.parametrize(
    ("rows", "points"),
    [
        ("512.345;5.412.345", [[512_345, 5_412_345]]),
        ("1.234;2,5", [[1234, 2.5]]),
        ("1,250;2,5", [[1.25, 2.5]]),
        ("1,250;2.5", [[1250, 2.5]]),
        ("1.5;2,5", [[1.5, 2.5]]),
        ("1.234;2.345", [[1.234, 2.345]]),
    ],
)
def test_one_axis_settles_the_decimal_mark_of_the_other(read, rows, points):
    assert read(f"x;y\n{rows}\n")[0].points.tolist() == points


@pytest.mark.parametrize("axes", ["x;y", "lon;lat"])
@pytest.mark.parametrize(
    ("rows", "times"),
    [
        ("0;1;2\n1.500;1;2,5", [0, 1500]),
        ("0;1;2\n1,500;1;2,5", [0, 1.5]),
        ("0.25;1;2\n1.500;1;2,5", [0.25, 1.5]),
        ("0;1;2\n1.500;1;2.5", [0, 1.5]),
        ("0.000;1;2\n1.500;1;2,5", [0, 1.5]),
        ("0;1;2\n1.500;1.5;2,5", [0, 1.5]),
    ],
)
def test_the_axes_settle_the_decimal_mark_of_seconds(read, axes, rows, times):
    assert read(f"t;{axes}\n{rows}\n")[0].times.tolist() == times


@pytest.mark.parametrize("cell", ["0.500", "0,500"])
def test_no_thousands_start_with_a_zero(read, cell):
    assert read(f"x;y\n{cell};1\n1;1\n")[0].points[0, 0] == 0.5


@pytest.mark.parametrize("title", ["# Trips", "€ per km", "“Trips”", "§ 1"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
def test_the_first_letter_does_not_sway_the_encoding(read, title, encoding):
    check_clean(read(f"{title}\n{CLEAN}".encode(encoding)))


def test_pieces_of_a_split_are_read_beside_whole_trips(tmp_path):
    (tmp_path / "1.csv").write_text("id,x,y\nbo,1,2\n")
    (tmp_path / "2.csv").write_text("id,x,y,split_from\nann_0,1,2,ann\nann_1,3,4,ann\n")
    assert wk.read(tmp_path).sources.tolist() == ["bo", "ann", "ann"]
    with pytest.raises(ValueError, match="has no column 'split_from'"):
        wk.read(tmp_path, person="split_from")


@pytest.mark.parametrize("title", ["", "Trips\n"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_the_first_accent_may_come_late(read, title, encoding):
    content = title + "id,place,note\n" + f"a,Porto,{'.' * 1000}\n" * 11_000 + "a,Sé,\n"
    assert read(content.encode(encoding))[0].places[-1] == "Sé"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("limit", range(100, 106))
def test_a_file_may_be_larger_than_what_is_judged(read, monkeypatch, encoding, limit):
    monkeypatch.setattr("waykin.io.formats.delimited.text.JUDGED_BYTES", limit)
    assert list(read(("place\n" + "€é\n" * 50).encode(encoding))[0].places) == ["€é"] * 50


def test_an_accent_past_what_is_judged_is_never_garbled(read, monkeypatch):
    monkeypatch.setattr("waykin.io.formats.delimited.text.JUDGED_BYTES", 100)
    content = ("id,place,note\n" + f"a,Porto,{'.' * 1000}\n" * 1100 + "a,Sé,\n").encode("cp1252")
    with pytest.raises(ValueError, match='encoding="cp1252"'):
        read(content)
    assert read(content, encoding="cp1252")[0].places[-1] == "Sé"


@pytest.mark.parametrize(
    ("encoding", "place"),
    [("cp1251", "Тверь"), ("cp1250", "Łódź"), ("shift_jis", "新宿"), ("utf-16-le", "Sé")],
)
def test_any_other_encoding_can_be_named(read, encoding, place):
    assert read(f"id,place\na,{place}\n".encode(encoding), encoding=encoding)[0].places == [place]


@pytest.mark.parametrize("blanks", ["", "  \n"])
def test_a_line_break_in_an_id_is_kept(read, blanks):
    assert read(f'id,x,y\n"a\nb",1,2\n{blanks}a b,3,4\n').ids.tolist() == ["a\nb", "a b"]


def test_a_row_that_is_left_out_anyway_does_not_cost_the_places(read):
    with pytest.warns(UserWarning, match="left out 1"):
        assert list(read(CLEAN + "Total,,-25.8,123.4,\n")[1].places) == ["€"]


def test_a_footer_is_left_out(read):
    with pytest.warns(UserWarning, match="no position: 1"):
        assert read("id,x,y\nTotal,1,2\nTotal,3,4\n2 rows\n").lengths.tolist() == [2]


def test_a_single_column_of_places(read):
    assert list(read("place\nNew York\nSan Jose\n")[0].places) == ["New York", "San Jose"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{CLEAN}a,2024-03-14,1,2,{'x' * 3_000_000}", "starts 'a,2024.* over 2,000,000 char"),
        (CLEAN + "\n" * 3_000_000 + BODY, "over 2,000,000 blank characters"),
        ("a" * 96_000, "found no positions"),
        ("a," * 48_000, "over 2,000 columns"),
    ],
    ids=["last line", "blank lines", "one word", "one line"],
)
def test_limits(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_only_quotes_protect_the_spaces_around_an_id(read):
    assert read('id,x,y\n" a",1,2\n a ,3,4\n"a",5,6\n"b, c" ,7,8\n').ids.tolist() == [
        " a",
        "a",
        "b, c",
    ]


def test_a_name_in_two_unicode_forms_is_one_id(read):
    assert read("id,x,y\nJos\u00e9,1,2\nJose\u0301,3,4\n").lengths.tolist() == [2]


def test_the_file_can_be_the_person(read):
    assert (
        read("trip,x,y\n1,0,0\n2,0,0\n", "ann.csv", person="<file>").persons.tolist() == ["ann"] * 2
    )


@pytest.mark.parametrize(("form", "count"), [("%d/%m/%Y %H:%M", 30_000), ("%m.%d.%Y %H:%M:%S", 50)])
def test_day_and_month_are_settled_early_or_late(read, form, count):
    step = np.timedelta64(1 if count > 50 else 1440, "m")
    instants = np.datetime64("2024-03-01T00:00") + np.arange(count) * step
    rows = "".join(f"{instant:{form}},1,2\n" for instant in instants.tolist())
    np.testing.assert_array_equal(read(f"time,x,y\n{rows}")[0].times, instants)


def test_a_thread_limit_reaches_the_database():
    with database(1), database() as inner:
        assert inner.row("SELECT current_setting('threads')") == (1,)


@pytest.mark.parametrize("separator", [",", " "])
def test_unpadding_gives_back_the_cells(separator):
    rng = random.Random(0)

    def spaces():
        return " " * rng.randint(0, 2)

    cells = ["a", "8°3'2\"W", '" a, b  c "', '"a\n , ""b"" "', *["a  b", ""] * (separator == ",")]
    for _ in range(300):
        rows = [rng.choices(cells, k=3) for _ in range(3)]
        padded = (separator.join(spaces() + cell + spaces() for cell in row) for row in rows)
        plain = "\n".join(map(separator.join, rows))
        assert unpadded("\n".join(padded).encode(), separator).decode() == plain


def test_sparse_fixes_may_pass_through_zero(tmp_path):
    rows = "".join(f"a,{k + 2},{k * 2.5},{k * 3.5}\n" for k in range(-2, 3))
    (tmp_path / "a.csv").write_text("id,time,lat,lon\n" + rows)
    assert wk.read(tmp_path / "a.csv").lengths.tolist() == [5]


def test_seventeen_digits_are_dates_whatever_the_unit(tmp_path):
    (tmp_path / "a.csv").write_text("id,time,x,y\na,20240131123000250,1,2\n")
    times = wk.read(tmp_path / "a.csv", time_unit="us")[0].times
    assert str(times[0]) == "2024-01-31T12:30:00.250000"


def test_degrees_under_the_names_that_waykin_writes_are_doubted(tmp_path):
    rows = "".join(f"a,2024-01-31 12:3{k},13.40{k}1,52.5\n" for k in range(5))
    (tmp_path / "a.csv").write_text("id,time,x,y\n" + rows)
    with pytest.warns(UserWarning, match="lon='x', lat='y'"):
        assert not wk.read(tmp_path / "a.csv").lonlat
    assert wk.read(tmp_path / "a.csv", lon="x", lat="y").lonlat
    assert not wk.read(tmp_path / "a.csv", x="x", y="y").lonlat
