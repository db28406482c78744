"""The three guarantees of a release, everywhere and on every clock."""

import numpy as np
import pytest
import waykin as wk
from numpy.testing import assert_array_equal
from plain_privacy import (
    CLOCKS,
    PLACES,
    collect,
    groups_of,
    located,
    passes_through,
    published,
    smallest_box,
    walks,
)
from scipy.sparse import csr_array
from scipy.sparse.csgraph import maximum_bipartite_matching
from waykin import _core

EVERYWHERE = [(place, clock) for place in PLACES for clock in CLOCKS]


def options_for(clock, seed):
    slot, window = (0.125, 0.2) if clock == "unit" else ("15min", "20min")
    timed = [] if clock == "none" else [wk.Frechet(window), wk.DTW(window)]
    measures = [*timed, wk.Frechet(), wk.Edit(), wk.Hausdorff()]
    return {"measure": measures[seed % len(measures)], "k": 2 + seed % 3, "cell": 250, "slot": slot}


def boxes_of(grid, groups):
    """The bounds of the box of each group of cells, from an array of (groups, members, 2)."""
    count, size = groups.shape[:2]
    visits = np.pad(groups.reshape(-1, 2), [(0, 0), (0, 1)])
    trips = visits, np.arange(len(visits) + 1), np.arange(len(visits)), None
    return grid.routes(trips, np.arange(count).repeat(size), 2, (1, None))[1][::2, :4]


@pytest.mark.parametrize(("seed", "case"), list(enumerate(EVERYWHERE)), ids=str)
def test_every_group_is_true_of_k_people(seed, case):
    (place, clock), persons = case, np.arange(30) % 11
    trips, options = collect(*walks(seed, place), place, clock, persons), options_for(clock, seed)
    release = wk.anonymize(trips, **options, fixes=[None, 2, 5][seed % 3])
    groups, shifts = groups_of(release), [0, 86_400] if clock == "day" else [0]
    fits = np.array(
        [
            [any(passes_through(trip, boxes, trips.lonlat, s) for s in shifts) for trip in trips]
            for boxes in groups
        ]
    )
    for boxes, members in zip(groups, fits, strict=True):
        assert len(set(persons[members])) >= boxes["people"][0] >= options["k"]
        assert 2 <= len(boxes["step"]) <= [8, 2, 5][seed % 3]
        if clock != "none":
            assert (boxes["time"][1:] >= boxes["time"][:-1]).all()
            assert ((boxes["start"] < boxes["time"]) & (boxes["time"] < boxes["end"])).all()
    # Each trip can fill one of the places that the groups claim, and none is left over.
    places = fits.repeat([boxes["trips"][0] for boxes in groups], axis=0)
    assert places.shape == (30, 30)
    assert (maximum_bipartite_matching(csr_array(places)) >= 0).all()


@pytest.mark.parametrize(("seed", "case"), list(enumerate(EVERYWHERE)), ids=str)
def test_nothing_below_a_cell_or_a_slot_changes_the_file(seed, case, tmp_path):
    (place, clock), rng = case, np.random.default_rng(seed)
    points, seconds = walks(seed, place, count=16)
    options, grid = options_for(clock, seed), _core.Grid(250, place != "plane")

    def moved(positions):
        cells = boxes_of(grid, grid.cells(positions)[:, None])
        return cells[:, :2] + (cells[:, 2:] - cells[:, :2]) * rng.uniform(
            0.01, 0.99, (len(cells), 2)
        )

    def delayed(times):
        if clock in ("start", "unit"):  # These count from the first fix, or up to the last.
            return times + rng.integers(10_000)
        return np.sort(times // 900 * 900 + rng.integers(900, size=len(times)))

    # Fixes are also repeated, as a device that reports more often would have them.
    others = [moved(p.repeat(2, axis=0)) for p in points], [delayed(t.repeat(2)) for t in seconds]
    first, second = (
        wk.anonymize(collect(*data, place, clock), **options, outliers=2)
        for data in ((points, seconds), others)
    )
    assert published(first, tmp_path) == published(second, tmp_path)
    for figure in "distortion", "max_distortion", "time_shift", "left_out", "people_left_out":
        assert getattr(first, figure) == getattr(second, figure)


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("seed", range(4))
def test_a_box_leaves_a_remote_member_a_sixteenth_of_its_area(place, seed):
    rng, grid = np.random.default_rng(seed), _core.Grid(250, place != "plane")
    others = grid.cells(located(rng.normal(0, 1000, 2) + rng.normal(0, 100 * seed, (2, 2)), place))
    # Every cell that a box of up to 16 cells a side could reach.
    east, north = np.arange(-30_000, 30_000, 110.0), np.arange(-9000, 9000, 240.0)
    around = located(np.stack(np.meshgrid(east, north), axis=-1).reshape(-1, 2), place)
    remote = np.unique(grid.cells(around), axis=0)[:, None]

    def area(boxes):
        return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])

    groups = np.hstack([np.broadcast_to(others, (len(remote), 2, 2)), remote])
    boxes, which = np.unique(boxes_of(grid, groups), axis=0, return_inverse=True)
    cells = boxes_of(grid, remote)
    shares = np.bincount(which.ravel(), area(cells)) / area(boxes)
    small = boxes[:, 3] - boxes[:, 1] < 17 * (cells[0, 3] - cells[0, 1])
    assert small.sum() > 10
    assert shares[small].min() > 1 / 16.001


def test_a_box_is_the_smallest_of_the_family_and_the_most_coarsely_aligned():
    rng = np.random.default_rng(0)
    sizes = rng.integers(1, 70, (400, 1, 2))
    groups = rng.integers(-150, 150, (400, 1, 2)) + rng.integers(0, sizes, (400, 3, 2))
    for cells, box in zip(groups, boxes_of(_core.Grid(1, False), groups), strict=True):
        (x, y), side = smallest_box(cells)
        assert box.tolist() == [x, y, x + side, y + side]


@pytest.mark.parametrize("seed", range(10))
def test_a_time_range_is_built_from_slots_in_the_same_way(seed):
    seconds = np.random.default_rng(seed).integers(-3000, 3000 * seed, (3, 1))
    trips = collect(np.zeros((3, 1, 2)), seconds, "plane")
    boxes = wk.anonymize(trips, wk.DTW(), k=3, cell=1, slot=60).boxes
    (start,), length = smallest_box(seconds // 60)
    assert_array_equal(boxes[["start", "end"]], [[60 * start, 60 * (start + length)]] * 2)


@pytest.mark.parametrize("side", [1, 250, 30_000, 5e6])
def test_cells_on_the_globe_hold_their_points_and_are_wide_enough(side):
    rng, grid = np.random.default_rng(1), _core.Grid(side, True)
    points = np.vstack([rng.uniform((-180, -90), (180, 90), (500, 2)), [(-180, -90), (0, 0)]])
    cells = boxes_of(grid, grid.cells(points)[:, None])
    assert ((cells[:, :2] <= points) & (points < cells[:, 2:])).all()
    assert_array_equal(grid.cells(cells[:, :2].copy()), grid.cells(points))
    width, height = (cells[:, 2:] - cells[:, :2]).T
    assert (np.log2(360 / width) % 1 == 0).all()
    metres = 111_195.08 * width * np.cos(np.radians(abs(cells[:, 1::2]).max(axis=1)))
    assert (111_195.09 * height >= side).all()
    assert ((side <= metres * 1.000001) & (metres < 2 * side))[width < 360].all()


def test_a_point_on_an_edge_is_inside_its_box_despite_rounding():
    points, grid = np.arange(-600, 600).reshape(-1, 2) / 10, _core.Grid(0.1, False)
    cells = boxes_of(grid, grid.cells(points)[:, None])
    assert ((cells[:, :2] <= points) & (points < cells[:, 2:])).all()
