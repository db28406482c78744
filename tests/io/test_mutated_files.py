"""A structured file with random damage is read, or refused with a ValueError or TypeError."""

import json
import os
import random
import re
import struct
import warnings

import pytest
import test_json_files as documents
import test_track_files as tracks
import waykin as wk
from fitdecode.utils import compute_crc

ROUNDS = int(os.environ.get("WAYKIN_FUZZ_ROUNDS", "12"))
ODD_VALUES = [
    None,
    True,
    -1,
    1e308,
    10**30,
    "",
    "x",
    "\ud800",
    "\0",
    [],
    [[]],
    [None],
    {},
    {"": {}},
]
ODD_TEXTS = ["", " ", "x", "-1e999", "nan", "1,2", "<a/>", "<time>1</time>", "9999-99-99", "&#xD;"]


def with_an_odd_value(node, rng):
    if isinstance(node, dict | list) and node and rng.random() < 0.85:
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        node = node.copy()
        node[key] = with_an_odd_value(node[key], rng)
        return node
    return rng.choice(ODD_VALUES)


def mutated_json(rng):
    lines = [[documents.line(id, where) for id in "ab"] for where in ("times", "fourth", "prism")]
    document = rng.choice([*documents.LAYOUTS.values(), *map(documents.collection, lines * 3)])
    if isinstance(document, str):
        document = json.loads(document.splitlines()[0])
    return "a.json", json.dumps(with_an_odd_value(document, rng)).encode()


def mutated_xml(rng):
    pieces = re.split("(<[^>]*>)", rng.choice([tracks.GPX, tracks.TCX, tracks.KML, tracks.MARKS]))
    for _ in range(rng.randint(1, 6)):
        pieces[rng.randrange(2, len(pieces) - 1, 2)] = rng.choice(ODD_TEXTS)
    return "a.kml", "".join(pieces).encode()


def mutated_fit(rng):
    content = bytearray(tracks.fit(compressed=rng.random() < 0.5)[:-2])
    for _ in range(rng.randint(1, 3)):
        content[rng.randrange(len(content))] = rng.randrange(256)
    return "a.fit", bytes(content) + struct.pack("<H", compute_crc(content))


@pytest.mark.parametrize("mutated", [mutated_json, mutated_xml, mutated_fit])
def test_damage_gives_trajectories_or_a_refusal(tmp_path, mutated):
    rng, read = random.Random(0), 0
    for _ in range(ROUNDS):
        name, content = mutated(rng)
        (tmp_path / name).write_bytes(content)
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                trips = wk.read(tmp_path / name)
        except (ValueError, TypeError):
            continue
        assert len(trips.to_frame()) == trips.lengths.sum() > 0
        read += 1
    assert read
