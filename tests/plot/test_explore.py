import html
import io
import json
import pickle
import re
import shutil

import matplotlib.pyplot as plt
import numpy as np
import pytest
import waykin as wk
from playwright.sync_api import sync_playwright
from waykin.plot import explore, exploring

HOSTILE = "</script><script>document.body.remove()</script><!-- $& {t} @@=p"
BLUE, ORANGE, GREY, RED = [31, 119, 180], [255, 127, 14], [178, 178, 178], [214, 39, 40]
ROADS = [[(0, 0), (4, 0), (8, 0)], [(0, 3), (4, 4), (8, 3)], [(2, 2)]]


def deck_of(web_map):
    page = html.unescape(web_map._repr_html_())
    return json.loads(re.search(r"const jsonInput = (.*);\n", page)[1])


def items(web_map):
    return [item for layer in deck_of(web_map)["layers"] for item in layer["data"]]


@pytest.fixture(scope="module")
def offline_browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    no_gpu = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=no_gpu)
        yield browser.new_context(offline=True, viewport={"width": 600, "height": 500})


@pytest.mark.parametrize("lonlat", [True, False])
def test_a_browser_with_no_network_draws_the_page_and_keeps_text_as_text(
    offline_browser, tmp_path, lonlat
):
    lines = [[(179.9, 0), (180.1, 0)], [(180.1, 0.1), (179.9, 0.1)]]
    points = (np.array(lines) + 180) % 360 - 180 if lonlat else lines
    trips = wk.Trajectories.from_arrays(points, ids=[HOSTILE, "b"], lonlat=lonlat)
    explore(trips, "id").save(tmp_path / "map.html")
    page = offline_browser.new_page()
    page.set_default_timeout(120_000)
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto((tmp_path / "map.html").as_uri())
    page.wait_for_function("deckInstance.isInitialized && deckInstance.props.layers[0].state")
    page.evaluate("deckInstance.redraw('for the test')")
    red, _, blue = np.moveaxis(plt.imread(io.BytesIO(page.screenshot()))[..., :3], -1, 0)
    for is_line in (blue - red > 0.2), (red - blue > 0.2):
        assert is_line.any(axis=0).sum() >= 400  # Columns of pixels; the view is 420 wide.
    page.mouse.move(300, int((blue - red)[:, 300].argmax()), steps=2)
    page.wait_for_selector(".deck-tooltip:has-text('fixes')")
    assert f"id: {HOSTILE}" in page.inner_text(".deck-tooltip")
    hosts = {url.split("/")[2] for url in asked if url.startswith("http")}
    assert hosts == ({"basemaps.cartocdn.com"} if lonlat else set())
    page.close()


def test_the_base_map_is_drawn_under_its_credits_and_the_legend(offline_browser, tmp_path):
    nothing = {"type": "FeatureCollection", "features": []}
    style = {
        "version": 8,
        "sources": {"s": {"type": "geojson", "attribution": "its makers", "data": nothing}},
        "layers": [
            {"id": "b", "type": "background", "paint": {"background-color": "#0f0"}},
            {"id": "f", "type": "fill", "source": "s"},
        ],
    }
    explore(wk.Trajectories.from_arrays(ROADS, lonlat=True), "id").save(tmp_path / "map.html")
    page = offline_browser.new_page()
    page.set_default_timeout(120_000)
    page.route(re.compile("cartocdn"), lambda route: route.fulfill(json=style))
    page.goto((tmp_path / "map.html").as_uri())
    assert 0 < page.wait_for_selector("text=its makers").bounding_box()["y"] < 500
    page.wait_for_function("deckInstance.getMapboxMap().loaded()")
    pixels = plt.imread(io.BytesIO(page.screenshot()))[..., :3]
    assert (pixels[5, 5].tolist(), pixels[5, -5].tolist()) == ([1, 1, 1], [0, 1, 0])
    page.close()


def test_labels_get_hues_and_rows_in_no_group_lie_underneath():
    drawn = items(explore(wk.Trajectories.from_arrays(ROADS[:2] * 2), [0, 1, -1, 0]))
    assert [item["c"] for item in drawn] == [GREY, BLUE, ORANGE, BLUE]
    assert drawn[0]["t"].startswith("color: -1\nid: 2\n")


def test_a_column_that_changes_colours_each_fix():
    trips = wk.Trajectories.from_arrays(ROADS).assign(busy=np.arange(7) % 3 == 2)
    assert [item["c"] for item in items(explore(trips, "busy"))] == [
        *[[BLUE, BLUE, ORANGE]] * 2,
        BLUE,
    ]


def test_numbers_get_a_scale_and_a_legend():
    web_map = explore(wk.Trajectories.from_arrays(ROADS), [1.0, 9.0, np.nan])
    assert [item["c"] for item in items(web_map)] == [[68, 1, 84], [253, 231, 37], GREY]
    assert "8.84" in deck_of(web_map)["description"]


def test_results_are_drawn_alone_or_on_top():
    trips = wk.Trajectories.from_arrays(
        [[(0, 0), (1, 0), (900, 0)], [(0, 5), (1, 5), (900, 5)]],
        [[0, 300, 400]] * 2,
        persons=[1, 2],
    )
    stops, release = trips.stops(50, 60), wk.anonymize(trips, wk.Frechet(), k=2, cell=100)
    layers = deck_of(explore(trips, stops, release))["layers"]
    assert [layer["@@type"] for layer in layers] == [
        "PathLayer",
        "ScatterplotLayer",
        "PolygonLayer",
    ]
    assert [item["c"] for item in layers[1]["data"]] == [RED, RED]
    assert repr(pickle.loads(pickle.dumps(explore(stops)))) == "<WebMap: 2 points>"


def test_tooltips_show_local_times():
    times = [["2024-07-01 12:00", "2024-07-01 12:05"]]
    trips = wk.Trajectories.from_arrays([ROADS[0][:2]], times, tz="Europe/Berlin")
    assert "start: 2024-07-01 12:00:00 CEST" in items(explore(trips))[0]["t"]


def test_large_sets_are_thinned_and_say_so(monkeypatch):
    monkeypatch.setattr(exploring, "_MOST_SHAPES", 10)
    monkeypatch.setattr(exploring, "_MOST_VERTICES", 100)
    walks = np.random.default_rng(0).normal(size=(30, 200, 2)).cumsum(axis=1)
    trips = wk.Trajectories.from_arrays(walks).assign(late=np.arange(6000) % 200 > 77)
    web_map = explore(trips, "late")
    assert [len(item["c"]) == len(item["p"]) >= 4 for item in items(web_map)] == [True] * 10
    assert sum(len(item["p"]) for item in items(web_map)) <= 100
    assert re.search("showing 10 of 30.*simplified to", deck_of(web_map)["description"])


def test_no_key_from_the_environment_reaches_the_page(monkeypatch):
    monkeypatch.setenv("MAPBOX_API_KEY", "not-for-sharing")
    page = explore(wk.Trajectories.from_arrays(ROADS, lonlat=True))._repr_html_()
    assert "not-for-sharing" not in page


def test_an_empty_collection_is_an_empty_map():
    assert not items(explore(wk.Trajectories.from_arrays(ROADS, lonlat=True)[:0]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["speed"], "no column 'speed' .* 'id'"),
        ([[1, 2]], "2 values for 3"),
        ([wk.Trajectories.from_arrays(ROADS, lonlat=True)], "both lon/lat and planar"),
        ([None, [1, 2]], "not list"),
    ],
)
def test_what_cannot_be_drawn_is_named(arguments, message):
    with pytest.raises((TypeError, ValueError), match=message):
        explore(wk.Trajectories.from_arrays(ROADS), *arguments)
