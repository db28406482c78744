"""Randomly damaged files are read soundly or refused. WAYKIN_FUZZ_ROUNDS makes the run longer."""

import gzip
import json
import os
import random

import duckdb
import numpy as np
import pytest
import waykin as wk

ROUNDS = int(os.environ.get("WAYKIN_FUZZ_ROUNDS", "20"))
TABLE = """\
id,time,lon,lat,place
a,2024-03-14 17:05:00,-8.61,41.14,Sé
b,2024-03-14 00:05:30,-8.62,41.15,Foz
a,2024-03-02 12:06:00,-8.63,41.16,Foz
"""
LINE = {
    "type": "Feature",
    "properties": {"id": "a", "times": ["2024-03-14T17:05:00Z", "2024-03-14T17:06:00Z"]},
    "geometry": {"type": "LineString", "coordinates": [[-8.6, 41.1], [-8.7, 41.2]]},
}
SAMPLES = {
    "plain.csv": TABLE,
    "packed.csv.gz": TABLE,
    "table.parquet": TABLE,
    "local.csv": 'Trips\n\nid;date;time;x;y\n"a";14.03.2024;5:05 PM;1.234,5;2\n'
    "a;15.03.2024;6:05 PM;3;4\n",
    "spaced.txt": "id t lon lat\na 1 8°30'W 41.5N\na 2.5 8°31'W 41.6N\n",
    "lines.csv": 'TRIP_ID,TAXI_ID,TIMESTAMP,POLYLINE\n1,2,1372636858,"[[-8.6,41.1],[-8.7,41.2]]"\n',
    "line.geojson": json.dumps({"type": "FeatureCollection", "features": [LINE]}),
    "track.gpx": '<gpx><trk><name>a</name><trkseg><trkpt lon="1" lat="2">'
    "<time>2024-03-14T17:05:00Z</time></trkpt></trkseg></trk></gpx>",
}
PIECES = [
    *(bytes([byte]) for byte in b"\"',;\t|\n\r\0 -+.:/[]{}e09\xe9\xff"),
    *b"1e999 nan inf null true [] {} 99999999999999999999999 \xef\xbb\xbf <file>".split(),
]


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(content) + 1)
        other = rng.randrange(len(content) + 1)
        piece = rng.choice([b"", content[other : other + 12], *rng.sample(PIECES, 3)])
        content = content[:start] + piece + content[start + rng.choice([0, 0, 1, 1, 4, 20]) :]
    return content


def saved(name, folder):
    content = SAMPLES[name].encode()
    if name.endswith(".parquet"):
        (folder / "source.csv").write_bytes(content)
        duckdb.read_csv(str(folder / "source.csv")).write_parquet(str(folder / name))
        return (folder / name).read_bytes()
    return gzip.compress(content, mtime=0) if name.endswith(".gz") else content


def read_or_refuse(file):
    """The collection, or None if the error is one of ours rather than a library's subclass."""
    try:
        return wk.read(file)
    except (ValueError, TypeError) as error:
        if type(error) not in (ValueError, TypeError):
            raise
        return None


@pytest.mark.filterwarnings("ignore:left out")
@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_a_sound_collection_or_an_error(tmp_path, name):
    rng, file, whole = random.Random(name), tmp_path / name, saved(name, tmp_path)
    file.write_bytes(whole)
    assert len(wk.read(file)) > 0
    for _ in range(ROUNDS):
        file.write_bytes(content := damaged(whole, rng))
        for trip in read_or_refuse(file) or ():
            assert len(trip) > 0, content
            assert trip.points is None or np.isfinite(trip.points).all(), content
            assert trip.times is None or (trip.times == np.sort(trip.times)).all(), content


@pytest.mark.filterwarnings("ignore:left out")
def test_a_lost_cell_never_moves_its_neighbours(tmp_path):
    rng, file = random.Random(0), tmp_path / "a.csv"
    for _ in range(ROUNDS):
        rows = [[f"{k}{column}" for column in range(5)] for k in range(1, 4)]
        rng.choice(rows).pop(rng.randrange(5))
        separator = rng.choice(",;\t| ")
        file.write_text("\n".join(map(separator.join, [["id", "t", "x", "y", "speed"], *rows])))
        with pytest.raises(ValueError, match="4 values for 5 columns"):
            wk.read(file)
