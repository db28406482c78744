"""The manual's examples run, its links lead somewhere, and its notebooks say what is so."""

import doctest
import json
import re
import shlex
import textwrap
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import waykin as wk
from waykin import forecast as fc
from waykin.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES_WITH_PYTHON = [page for page in PAGES if re.search("```python|>>>", page.read_text("utf-8"))]
NOTEBOOKS = sorted(ROOT.glob("examples/*.ipynb"))


@pytest.fixture(autouse=True)
def _headless_and_elsewhere(tmp_path, monkeypatch):
    plt.switch_backend("agg")
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


def name_of(path):
    return path.name


def cells(notebook, kind):
    everything = json.loads(notebook.read_text("utf-8"))["cells"]
    return [cell for cell in everything if cell["cell_type"] == kind]


def prose(path):
    if path.suffix == ".ipynb":
        return "\n".join("".join(cell["source"]) for cell in cells(path, "markdown"))
    return re.sub(r"(?ms)^```.*?^```", "", path.read_text("utf-8"))


def anchors(page):
    """The names that GitHub gives to headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def blocks(page, language):
    found = re.findall(rf"(?ms)^ *```{language}\n(.*?)^ *```", page.read_text("utf-8"))
    return list(map(textwrap.dedent, found))


def commands(page):
    return re.findall(r"(?m)^waykin (.*)", "".join(blocks(page, "sh")))


def ferries():
    """Six hours of twelve ferries, which cross New York harbour in threes and wait at each side."""
    minute, ship = np.tile(np.arange(360), 12), np.arange(12).repeat(360)
    share = np.interp(minute + 7 * (ship // 3), [0, 20, 30, 50], [0, 1, 1, 0], period=60)
    return pd.DataFrame(
        {
            "id": ship,
            "time": pd.Timestamp("2020-12-05 10:00") + pd.to_timedelta(minute, "min"),
            "lon": -74.02 - 0.05 * share + ship / 1e4,
            "lat": 40.70 - 0.06 * share,
        }
    )


@pytest.fixture
def readers_data(tmp_path):
    """The files that the manual supposes its reader to have, and such variables."""
    ais = ferries()
    (tmp_path / "ais").mkdir()
    for name in "ais.csv", "ais/day.csv", "ais/day.csv.gz":
        ais.to_csv(name, index=False)
    checkins = ais[["id", "time", "lat", "lon"]].assign(place="pier")
    checkins.to_csv("checkins.tsv", sep="\t", header=False, index=False)
    people = wk.datasets.commuters(200, lonlat=True).to_frame().rename(columns={"person": "user"})
    people.to_csv("trips.csv", index=False)
    return {
        "frame": ais.rename(columns={"id": "bird", "time": "fixed_at"}).assign(speed=1.0),
        "positions": np.tile([-74.02, 40.70], (20, 1)),
        "users": np.arange(20),
        "times": np.full(20, np.datetime64("2020-12-05T10:00")),
        "secret": bytes(range(32)),
    }


@pytest.mark.parametrize("page", PAGES_WITH_PYTHON, ids=name_of)
def test_examples_run_and_give_what_they_show(page, readers_data):
    assert ">>>" not in re.sub(r"(?ms)^ *```python\n.*?^ *```", "", page.read_text("utf-8"))
    variables, parser = readers_data, doctest.DocTestParser()
    # ELLIPSIS is what pytest gives the same examples in docstrings.
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    for block in blocks(page, "python"):
        if ">>>" in block:
            session = parser.get_doctest(block, variables, page.name, str(page), None)
            assert not runner.run(session, clear_globs=False).failed
            variables = session.globs
        else:
            exec(compile(block, f"a block of {page.name}", "exec"), variables)


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=name_of)
@pytest.mark.usefixtures("readers_data")
def test_commands_succeed(page):
    for line in commands(page):
        assert main(shlex.split(line, comments=True)) == 0, line


@pytest.mark.parametrize("page", PAGES + NOTEBOOKS, ids=name_of)
def test_relative_links_resolve(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


@pytest.mark.parametrize("notebook", NOTEBOOKS, ids=name_of)
def test_notebooks_are_stored_without_outputs(notebook):
    assert not any(cell["outputs"] or cell["execution_count"] for cell in cells(notebook, "code"))


def run(name):
    """A notebook's variables after its last cell."""
    variables = {}
    for cell in cells(ROOT / f"examples/{name}.ipynb", "code"):
        exec(compile("".join(cell["source"]), f"{name} {cell['id']}", "exec"), variables)
    return variables


def test_common_routes_notebook():
    scores = run("common_routes")["scores"]
    windowed, plain = scores["adjusted Rand"].to_numpy().reshape(2, 3)
    assert scores["left out"][0] > 0
    assert min(windowed[1], plain[1], windowed[2]) > 0.99
    assert plain[2] < 0.9


def test_log_to_routes_notebook():
    variables = run("log_to_routes")
    assert len(variables["legs"]) == 2 * len(variables["days"])
    assert len(variables["routes"].centers) == 2 * (variables["groups"].max() + 1)


def test_who_met_notebook():
    variables = run("who_met")
    met = variables["met"].to_frame().set_index(["id_i", "id_j"])["distance"]
    assert len(met) == 4
    assert met["ferry", "yacht"] == pytest.approx(150 * 5 / 26**0.5)
    assert [list(members) for members in variables["convoys"].members] == [[0, 1, 2]]
    assert variables["passes"].duration == pytest.approx([400] * 3, rel=0.01)


def test_similar_days_notebook():
    hit_rates = run("similar_days")["hit_rates"]
    assert hit_rates["100% kept"].min() > 0.9
    assert hit_rates["10% kept"].idxmax() == "MetricEdit()"


def test_anonymous_commutes_notebook():
    variables = run("anonymous_commutes")
    costs = variables["costs"].set_index("k")
    assert (costs["fewest people"] >= costs.index).all()
    assert costs["mean distortion (m)"][20] > 3 * costs["mean distortion (m)"][5]
    assert list(variables["published"])[:5] == ["id", "time", "lon", "lat", "people"]


def test_zone_count_notebook():
    coverage = run("zone_count")["table"].groupby("model")["coverage"].mean()
    assert coverage["routes"] == pytest.approx(0.9, abs=0.05)
    assert coverage["paper"] < 0.6


def test_collections_and_results_have_compact_displays():
    trips, measure = wk.datasets.commuters(200), wk.DiscreteFrechet()
    fleet = fc.fit(trips, now=trips[4].times[5], max_age="1d")
    results = [
        *(trips, trips[0], measure, wk.Index(trips, measure), wk.match(*trips[:2], measure)),
        *(wk.knn(trips, measure, 3), wk.within(trips, measure, 500)),
        *(wk.k_gather(trips, measure, k=5), wk.anonymize(trips, measure, k=3, cell=250)),
        *(fleet, fleet.region(60), fleet.count((0, 0, 5000, 5000), 60)),
    ]
    for result in results:
        assert len(repr(result)) < 200
        assert " object at 0x" not in repr(result)
    assert trips._repr_html_().count("<tr>") <= 12
