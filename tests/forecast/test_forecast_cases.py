import json
from pathlib import Path

import pytest
from waykin import forecast as fc

CASES = json.loads((Path(__file__).parents[1] / "cases" / "forecast.json").read_text())
MODELS = {"gaussian": fc.Gaussian, "disc": fc.Disc, "heading": fc.Heading}
QUESTION = {"name", "model", "query", "at", "during", "box", "point", "expected"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_known_answer(case):
    model = MODELS[case["model"]](**{key: case[key] for key in case.keys() - QUESTION})
    times = case["during"] if "during" in case else [case["at"]]
    (answer,) = getattr(model, case["query"])(case.get("box") or case["point"], *times)
    if case["expected"] < 1e-13:
        assert answer == pytest.approx(case["expected"], rel=1e-6, abs=0)
    else:
        assert answer == pytest.approx(case["expected"], rel=1e-9, abs=1e-9)
