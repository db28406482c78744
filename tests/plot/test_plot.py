import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import shapely
import waykin as wk
from matplotlib.colors import to_rgba
from scipy.spatial.distance import pdist, squareform
from waykin import forecast as fc
from waykin import plot

FORMULA = r"_$\nosuchsymbol$"
"""Drawing this fails if it is taken for mathematics."""
GREY = to_rgba("0.7")
FREE = 3
ROADS = [[(0, 0), (8, 0)], [(0, 3), (4, 4), (8, 3)]]
DRAWINGS = {
    "trajectories": lambda ax: plot.trajectories(ROADS, [FORMULA, "b"], ax=ax),
    "match": lambda ax: plot.match(*named_roads(), wk.Frechet(), ax=ax),
    "free_space": lambda ax: plot.free_space(*named_roads(), wk.Frechet(), ax=ax),
    "matrix": lambda ax: plot.matrix([1.0], ids=[FORMULA, "b"], ax=ax),
    "comparison": lambda ax: plot.comparison(
        pd.DataFrame({"model": [FORMULA], "horizon": [60], "mean_error": [1]}), ax=ax
    ),
    "forecast": lambda ax: plot.forecast(fc.Disc([0, 0], 1), 60, (0, 0, 9, 9), ax=ax),
    "release": lambda ax: plot.release(
        wk.anonymize(named_roads(), wk.DTW(), k=2, cell=1, ids_are_persons=True), ax=ax
    ),
    "result": lambda ax: plot.result(wk.datasets.commuters(3).stops(100, "10min"), ax=ax),
    "counts": lambda ax: plot.counts(fc.Disc([0, 0], 1), [(0, 0, 9, 9)], 60, ax=ax),
    "count": lambda ax: plot.count(fc.poisson_binomial([0.5]), ax=ax),
}


@pytest.fixture(autouse=True)
def _headless():
    plt.switch_backend("agg")
    yield
    plt.close("all")


def named_roads():
    return wk.Trajectories.from_arrays(ROADS, ids=[FORMULA, "b"])


def drawn(ax):
    ax.figure.canvas.draw()
    return ax


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def segments(ax):
    return [line.tolist() for line in ax.collections[0].get_segments()]


@pytest.mark.parametrize("name", sorted(set(plot.__all__) - {"explore", "WebMap"}))
def test_draws_on_the_given_axes_and_keeps_labels_as_text(name):
    figure, (given, other) = plt.subplots(1, 2, sharex=True, sharey=True)
    assert drawn(DRAWINGS[name](given)) is given
    assert given.has_data()
    assert not other.has_data()
    assert plt.get_fignums() == [figure.number]
    if name not in ("forecast", "count", "counts", "release", "result"):
        texts = [text.get_text().replace(r"\$", "$") for text in given.findobj(plt.Text)]
        assert any(FORMULA in text for text in texts)
    assert drawn(DRAWINGS[name](None)).figure is not figure


def test_a_missing_matplotlib_names_the_extra():
    code = "import sys; sys.modules['matplotlib'] = None; import waykin; waykin.plot"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "[plot]" in result.stderr.splitlines()[-1]


def test_groups_share_a_colour_and_outliers_lie_underneath_in_grey():
    ax = plot.trajectories([[(0, y), (1, y)] for y in range(5)], [7, -1, 2, 7, None])
    rows = [line[0][1] for line in segments(ax)]
    color = dict(zip(rows, map(tuple, ax.collections[0].get_edgecolor()), strict=True))
    assert rows[:2] == [1, 4]
    assert color[1] == color[4] == GREY
    assert color[0] == color[3] != color[2]
    assert legend(ax) == ["no group", "2", "7"]
    keys = [to_rgba(key.get_color()) for key in ax.get_legend().legend_handles]
    assert keys == [GREY, color[2], color[0]]


def test_thousands_of_trips_are_one_artist_with_no_legend():
    trips, groups = wk.datasets.commuters(2000, return_groups=True)
    ax = plot.trajectories(trips, groups)
    assert [len(lines.get_paths()) for lines in ax.collections] == [2000]
    assert ax.get_legend() is None


def test_a_trip_that_never_moves_is_a_dot_in_the_given_colour():
    ax = plot.trajectories([[(0, 0), (1, 1)], [(5, 6)], [(7, 8), (7, 8)]], color="red")
    assert ax.collections[1].get_offsets().tolist() == [[5, 6], [7, 8]]
    assert (ax.collections[1].get_facecolor() == to_rgba("red")).all()


def test_a_list_of_trajectories_is_drawn_as_their_collection():
    trips = wk.Trajectories.from_arrays(ROADS, lonlat=True)
    ax = plot.trajectories(list(trips))
    assert (segments(ax), ax.get_xlabel()) == (segments(plot.trajectories(trips)), "longitude")


def test_no_trips_draw_nothing():
    assert not drawn(plot.trajectories(wk.datasets.commuters(10, lonlat=True)[:0])).has_data()


def test_a_metre_east_is_as_long_as_a_metre_north():
    trips = wk.Trajectories.from_arrays([[(10, 60), (10.2, 60), (10.2, 60.1)]], lonlat=True)
    ax = drawn(plot.trajectories(trips))
    east, north = np.hypot(*np.diff(ax.transData.transform(trips[0].points), axis=0).T)
    assert east == pytest.approx(north, rel=0.01)


@pytest.mark.parametrize("east", [-179, 181])
def test_the_antimeridian_breaks_nothing(east):
    routes = [[(179, 0), (east, 1)], [(east, 2), (179, 3)], [(east, 4), (east, 5)]]
    trips = wk.Trajectories.from_arrays(routes, lonlat=True)
    ax = plot.trajectories(trips)
    plot.trajectories(trips[2], ax=ax)
    assert [[x for x, _ in line] for line in segments(ax)] == [[179, 181], [181, 179], [181, 181]]
    assert ax.dataLim.intervalx.tolist() == [179, 181]
    assert float(drawn(ax).xaxis.get_major_formatter()(181).replace("\N{MINUS SIGN}", "-")) == -179


def test_greenwich_breaks_nothing_in_longitudes_up_to_360():
    trips = wk.Trajectories.from_arrays([[(359, 0), (1, 1)], [(2, 0), (3, 0)]], lonlat=True)
    assert plot.trajectories(trips).dataLim.intervalx.tolist() == [-1, 3]


def test_a_map_of_the_world_stops_short_of_the_poles():
    trips = wk.Trajectories.from_arrays([[(-170, -60), (0, 0), (170, 60)]], lonlat=True)
    assert np.abs(drawn(plot.trajectories(trips)).get_ylim()).max() < 90


def test_a_match_links_points_between_fixes():
    ax = plot.match(*ROADS, wk.Frechet())
    assert segments(ax) == [[[0, 0], [0, 3]], [[4, 0], [4, 4]], [[8, 0], [8, 3]]]
    assert ax.lines[-1].get_xydata().tolist() == [[4, 0], [4, 4]]


def test_a_match_marks_only_the_edits_that_cost():
    towers = {"a": (0, 0), "c": (4, 3), "d": (8, 0)}
    ax = plot.match(*wk.Trajectories.from_places(["ad", "acd"], towers), wk.MetricEdit())
    assert legend(ax) == ["a: 0", "b: 1", "insert"]
    assert ax.lines[-1].get_xydata().tolist() == [[4, 3]]


@pytest.mark.parametrize(
    "measure",
    [
        *(wk.DTW(), wk.ERP((10, 52)), wk.EDR(1), wk.LCSS(1), wk.Hausdorff(), wk.SSPD()),
        *(wk.Edit(), wk.Jaccard(), wk.Frechet(window=1, ends="strict")),
    ],
    ids=repr,
)
def test_every_measure_has_a_picture_of_its_match(measure):
    a, b = wk.datasets.commuters(2, observe="towers", lonlat=True)
    assert (
        drawn(plot.match(a, b, measure)).get_title().endswith(f"{wk.distance(a, b, measure):,.6g}")
    )


def random_pair(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(1, 9, 2)
    return wk.Trajectories.from_arrays(
        [rng.random((n, 2)) for n in sizes], [np.sort(rng.integers(0, 30, n)) for n in sizes]
    )


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("measure", [wk.DiscreteFrechet(2), wk.DTW(2), wk.DTW(band=1)], ids=repr)
def test_the_diagram_of_fixes_follows_the_definitions(measure, seed):
    a, b = random_pair(seed)
    ax = plot.free_space(a, b, measure, radius=0.5)
    s, t = (np.r_[trip.times, np.inf, -np.inf] for trip in (a, b))
    for (j, i), shade in np.ndenumerate(ax.images[0].get_array()):
        if measure.window is None:
            allowed = -1 - max(0, len(a) - len(b)) <= j - i <= 1 + max(0, len(b) - len(a))
        else:
            allowed = t[j - 1] - 2 <= s[i] <= t[j + 1] + 2 or s[i - 1] - 2 <= t[j] <= s[i + 1] + 2
        assert shade == 2 * allowed + (np.hypot(*(a.points[i] - b.points[j])) <= 0.5)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("speed", ["constant", "varying"])
def test_the_path_runs_through_the_free_space(speed, seed):
    a, b = random_pair(seed)
    measure = wk.Frechet(2, speed=speed, ends="wait")
    ax = plot.free_space(a, b, measure, radius=wk.distance(a, b, measure) + 0.02)
    is_free = ax.images[0].get_array() == FREE
    for i, j in (ax.lines[0].get_xydata() / np.maximum([len(a) - 1, len(b) - 1], 1) * 599).round():
        assert is_free[max(int(j) - 3, 0) : int(j) + 4, max(int(i) - 3, 0) : int(i) + 4].any()


def test_the_window_is_a_band_of_time_and_strict_ends_leave_no_path():
    a, b = wk.Trajectories.from_arrays([ROADS[0]] * 2, [[0, 100], [30, 130]])
    ax = plot.free_space(a, b, wk.Frechet(10, ends="strict"))
    allowed = np.flatnonzero(ax.images[0].get_array()[300] >= 2) / 599
    assert allowed[[0, -1]] == pytest.approx([0.7, 0.9], abs=0.01)
    assert not ax.lines


@pytest.mark.parametrize("order", [1, -1])
def test_the_window_of_the_diagram_wraps_at_midnight(order):
    def shades(*starts):
        times = [[start, start + 600] for start in starts[::order]]
        trips = wk.Trajectories.from_arrays([ROADS[0]] * 2, times).retime("day")
        return plot.free_space(*trips, wk.Frechet(100.5), radius=3).images[0].get_array()

    assert (shades(86_280, 120) == shades(1000, 1240)).all()


def test_trips_that_never_overlap_have_no_links_and_no_path():
    a, b = wk.Trajectories.from_arrays([ROADS[0]] * 2, [[0, 10], [500, 510]])
    assert not plot.free_space(a, b, wk.Frechet(5)).lines
    ax = plot.match(a, b, wk.Frechet(5))
    assert (ax.get_title()[-3:], len(ax.collections)) == ("inf", 0)


def test_the_matrix_is_ordered_by_group_with_outliers_last():
    x = np.array([0, 50, 1, 99, 52])
    square = np.abs(x - x[:, None]).astype(float)
    square[0, 3] = square[3, 0] = np.inf
    ax = drawn(plot.matrix(square, ["b", "a", "b", -1, "a"]))
    rows = [int(label.get_text()) for label in ax.get_yticklabels()]
    assert [set(rows[:2]), set(rows[2:4]), rows[4]] == [{1, 4}, {0, 2}, 3]
    assert (ax.images[0].get_array().filled(np.inf) == square[np.ix_(rows, rows)]).all()


def test_a_large_matrix_is_sampled_and_unlabelled(monkeypatch):
    monkeypatch.setattr(plot.matrices, "_MOST_PIXELS", 20)
    distances, groups = pdist(np.random.default_rng(0).random((50, 2))), np.arange(50) % 3
    ax, of_square = (plot.matrix(form, groups) for form in (distances, squareform(distances)))
    assert ax.images[0].get_array().shape == (20, 20)
    assert (ax.images[0].get_array() == of_square.images[0].get_array()).all()
    assert not ax.get_yticklabels()


def test_a_forecast_and_its_box_meet_across_the_antimeridian():
    fleet = fc.Disc([[179.99, 0], [-179.9, 0]], 10, lonlat=True)
    box = (179.995, -1, -179.8, 1)
    ax = drawn(plot.forecast(fleet, "5min", box))
    assert ax.collections[-1].get_array().tolist() == fleet.probability(box, "5min").tolist()
    assert np.ptp(ax.lines[0].get_xdata()) == pytest.approx(0.205)
    assert ax.dataLim.width < 0.3


def test_an_open_box_does_not_stretch_the_view():
    ax = drawn(plot.forecast(fc.Disc([0, 0], 1), 10, (0, -np.inf, np.inf, 50), level=0.25))
    assert ax.dataLim.extents == pytest.approx([-5, -5, 5, 50])


def test_a_count_shows_its_likely_range_and_interval():
    count = fc.poisson_binomial([0.5] * 10_000)
    everything, likely = (bars.get_data() for bars in plot.count(count).patches)
    low, high = count.interval()
    assert likely.edges[[0, -1]].tolist() == [low - 0.5, high + 0.5]
    assert likely.values.tolist() == count.pmf[low : high + 1].tolist()
    assert len(everything.values) < 500
    assert everything.values.sum() > 0.9999


def test_a_comparison_has_a_line_per_model_in_order_of_horizon():
    table = pd.DataFrame({"model": list("aba"), "horizon": [300, 60, 60], "coverage": [1, 2, 3]})
    ax = plot.comparison(table, "coverage", target=0.9)
    assert [line.get_xydata().tolist() for line in ax.lines[:2]] == [[[1, 3], [5, 1]], [[1, 2]]]
    assert legend(ax) == ["a", "b", "target: 0.9"]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plot.trajectories(ROADS, [1]), "1 labels for 2 trajectories"),
        (lambda: plot.trajectories(wk.Trajectories.from_places(["ab"])), "needs positions"),
        (lambda: plot.trajectories(ROADS, ax=[1, 2]), "one matplotlib Axes"),
        (lambda: plot.free_space(*ROADS, wk.SSPD()), "plot.match"),
        (lambda: plot.free_space(*ROADS, wk.Frechet(), radius=-1), "radius must be"),
        (lambda: plot.matrix(named_roads()), "wk.pdist"),
        (lambda: plot.matrix(np.zeros((0, 0))), "no rows"),
        (lambda: plot.matrix([1, 2]), r"neither .* or the result of wk\.pdist"),
        (lambda: plot.forecast(named_roads(), 60), "such as fit gives"),
        (lambda: plot.forecast(fc.Disc([0, 0], 1), 60, (1, 2, 3)), "^box must be"),
        (lambda: plot.counts(fc.Disc([0, 0], 1), shapely.box(0, 0, 1, 1), 60), "^zones must be"),
        (lambda: plot.count([0.5]), "must be a Count"),
        (lambda: plot.comparison(pd.DataFrame(columns=["model", "horizon", "x"])), "must be 'x'"),
    ],
)
def test_bad_input_is_refused_before_a_figure_opens(draw, message):
    with pytest.raises((ValueError, TypeError), match=message):
        draw()
    assert not plt.get_fignums()


def test_a_polygon_is_not_called_a_box():
    wedge = shapely.Polygon([(0, 0), (999, 0), (0, 999)])
    ax = plot.forecast(fc.Disc([[0, 0]] * 4, 1), 60, wedge)
    assert ax.get_title().endswith("1.0 expected in the zone")
