"""Small files in the layouts of real ones, whose right reading is known."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest
import waykin as wk

CASES = json.loads((Path(__file__).parents[1] / "cases/reading.json").read_text(encoding="utf-8"))
REMEDIES = {
    "degrees-in-xy": {"lon": "X", "lat": "Y"},
    "frames-ignored": {"time": "frame"},
    "day-of-year": {"time_format": "%Y%j"},
    "unknown-id-column": {"id": "critter"},
}


@pytest.mark.filterwarnings("ignore:left out")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_ordinary_files(case, tmp_path):
    for name, content in case["files"].items():
        is_text = isinstance(content, str)
        (tmp_path / name).write_bytes(
            content.encode() if is_text else base64.b64decode(content["base64"])
        )
    if remedy := REMEDIES.get(case["name"], {}):
        with pytest.raises(ValueError, match="|".join(case["or_error_naming"])):
            wk.read(tmp_path / case["read"], **case["options"])
    trips, expected = wk.read(tmp_path / case["read"], **case["options"], **remedy), case["expect"]
    assert (len(trips), trips.lengths.sum()) == (expected["trajectories"], expected["fixes"])
    assert trips.lonlat == expected["lonlat"]
    assert trips[0].points[0].tolist() == pytest.approx(expected["first"], abs=1e-6)
    span = trips[0].times[-1] - trips[0].times[0]
    seconds = span / np.timedelta64(1, "s") if isinstance(span, np.timedelta64) else span
    assert seconds == pytest.approx(expected["seconds"])
