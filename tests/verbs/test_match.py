"""A match attains its distance, and stays inside the window."""

from itertools import pairwise, permutations

import numpy as np
import pytest
import reference
import waykin as wk
from samples import KINDS, collection, ground_of, measures

PLANAR = [kind for kind in KINDS if kind != "city"]


def matches(kind, *classes, sizes=((7, 10), (4, 90))):
    for count, longest in sizes:
        trips = collection(kind, 31, count, longest)
        for measure in filter(lambda measure: isinstance(measure, classes), measures(trips)):
            for a, b in permutations(trips, 2):
                found = wk.match(a, b, measure)
                if found.distance == np.inf:
                    assert found.path.shape == (0, 2)
                else:
                    yield a, b, measure, found


def at(values, positions):
    return np.apply_along_axis(lambda v: np.interp(positions, np.arange(len(v)), v), 0, values)


def assert_joins_the_ends(path, a, b):
    assert path[0].tolist() == [0, 0]
    assert path[-1].tolist() == [len(a) - 1, len(b) - 1]
    assert ((np.diff(path, axis=0) >= 0) & (np.diff(path, axis=0) <= 1)).all()


def time_span(trip, positions, varying):
    """The earliest and latest time at which the object may be at each position."""
    padded = np.r_[-np.inf, trip.times, np.inf]
    if varying:
        return padded[np.ceil(positions).astype(int)], padded[np.floor(positions).astype(int) + 2]
    times = at(trip.times, positions)
    return np.where(positions == 0, -np.inf, times), np.where(
        positions == len(trip) - 1, np.inf, times
    )


@pytest.mark.parametrize("kind", PLANAR)
def test_frechet(kind, level):
    for a, b, measure, found in matches(kind, wk.Frechet):
        assert_joins_the_ends(found.path, a, b)
        path = at(found.path, np.arange(2 * len(found.path) - 1) / 2)
        leash = np.linalg.norm(at(a.points, path[:, 0]) - at(b.points, path[:, 1]), axis=1)
        assert leash.max() == pytest.approx(found.distance, rel=1e-9, abs=1e-9), measure
        if measure.window is not None:
            s, t = (
                time_span(*side, measure.speed == "varying")
                for side in zip((a, b), path.T, strict=True)
            )
            assert (s[0] <= t[1] + measure.window + 1e-9).all()
            assert (t[0] <= s[1] + measure.window + 1e-9).all()


@pytest.mark.parametrize("kind", KINDS)
def test_couplings(kind, level):
    # The longest are traced back through several checkpoints.
    sizes = (7, 10), (4, 90), (4, 800)
    for a, b, measure, found in matches(kind, wk.DTW, wk.DiscreteFrechet, sizes=sizes):
        assert_joins_the_ends(found.path, a, b)
        path, total = found.path.tolist(), sum if isinstance(measure, wk.DTW) else max
        cost = total(ground_of(a)(a.points[i], b.points[j]) for i, j in path)
        assert cost == pytest.approx(found.distance, rel=1e-9, abs=1e-6)
        if measure.window is not None:
            s, t, window = a.times.tolist(), b.times.tolist(), measure.window
            assert all(reference.allowed_pair(s, t, i, j, window) for i, j in path)
            diagonals = [(i, j) for (i, j), step in pairwise(path) if step == [i + 1, j + 1]]
            assert all(reference.valid_cell(s, t, i, j, window) for i, j in diagonals)
        if measure.band is not None:
            low, high = sorted([0, len(b) - len(a)])
            assert all(low - measure.band <= j - i <= high + measure.band for i, j in path)


@pytest.mark.parametrize("kind", KINDS)
def test_replaying_the_edits_gives_the_distance(kind):
    for a, b, measure, found in matches(kind, wk.MetricEdit, wk.Edit):
        string, ground, costs = a.places.tolist(), ground_of(a), []
        for edit in found.edits:
            if edit.op == "insert":
                string.insert(edit.position, b.places[edit.source])
            assert string[edit.position] == edit.place
            around = string[max(edit.position - 1, 0) : edit.position + 2]
            detour = sum(ground(p, q) for p, q in pairwise(around))
            costs.append(detour - (ground(around[0], around[2]) if len(around) == 3 else 0))
            if edit.op == "delete":
                del string[edit.position]
            assert string or isinstance(measure, wk.Edit)
        assert string == b.places.tolist()
        assert sum(edit.cost for edit in found.edits) == pytest.approx(found.distance, abs=1e-6)
        if isinstance(measure, wk.MetricEdit):
            assert costs == pytest.approx([edit.cost for edit in found.edits], abs=1e-6)
            ops = [edit.op for edit in found.edits]
            assert measure.order == "any" or ops == sorted(ops, reverse=True)
            assert len(ops) == len(a) + len(b)


@pytest.mark.parametrize("kind", PLANAR)
def test_alignments(kind):
    for a, b, measure, found in matches(kind, wk.ERP, wk.EDR, wk.LCSS):
        assert (np.diff(found.path, axis=0) > 0).all()
        i, j = found.path.T
        apart = np.linalg.norm(a.points[i] - b.points[j], axis=1)
        if isinstance(measure, wk.ERP):
            skipped = np.r_[np.delete(a.points, i, axis=0), np.delete(b.points, j, axis=0)]
            cost = apart.sum() + np.linalg.norm(skipped - measure.reference, axis=1).sum()
        elif isinstance(measure, wk.EDR):
            cost = (apart > measure.tolerance).sum() + len(a) + len(b) - 2 * len(i)
        else:
            cost = 1 - (apart <= measure.tolerance).sum() / min(len(a), len(b))
        assert cost == pytest.approx(found.distance)


@pytest.mark.parametrize("kind", PLANAR)
def test_nearest_points(kind):
    for a, b, measure, found in matches(kind, wk.Hausdorff, wk.SSPD):
        i, j = found.path.T
        apart = np.linalg.norm(at(a.points, i) - at(b.points, j), axis=1)
        if isinstance(measure, wk.SSPD):
            apart = [(apart[: len(a)].mean() + apart[len(a) :].mean()) / 2]
        assert list(apart) == pytest.approx([found.distance])


def test_shared_shingles():
    found = wk.match("abcabx", "zabc", wk.Jaccard(2))
    assert (found.distance, found.path.tolist()) == (1 - 2 / 5, [[0, 1], [1, 2]])


def test_positions_on_the_sphere_count_fixes_and_not_pieces():
    a, b = [(0, 0), (40, 0)], [(0, 0), (10, 1), (40, 0)]
    path = wk.match(a, b, wk.Frechet(), lonlat=True).path
    assert_joins_the_ends(path, a, b)
    assert path[path[:, 1] == 1, 0].mean() == pytest.approx(0.25, abs=0.02)
