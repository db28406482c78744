"""Whatever reaches the extension, it answers or raises an ordinary error. It never panics."""

from collections import Counter
from contextlib import suppress

import numpy as np
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from waykin import _core

# A panic is a BaseException, and so is none of these. Nor is the TypeError of a wrong call.
REFUSALS = ValueError, OverflowError, MemoryError
FEWEST_ANSWERS = 5


def fuzz(*strategies):
    """Run a check on drawn values. Each function that it tries must get past its checks often."""

    def decorate(check):
        def test():
            answers = Counter()

            def attempt(function, *arguments):
                answers[function.__name__] += 0
                with suppress(*REFUSALS):
                    result = function(*arguments)
                    answers[function.__name__] += 1
                    return result

            @settings(
                max_examples=200,
                derandomize=True,
                deadline=None,
                database=None,
                phases=[Phase.generate],
            )
            @given(st.tuples(*strategies))
            def run(values):
                check(attempt, *values)

            run()
            assert min(answers.values()) >= FEWEST_ANSWERS, answers

        return test

    return decorate


GEOMETRY = _core.Geometry
AXES = {GEOMETRY.PLANE: 2, GEOMETRY.SOLID: 3, GEOMETRY.SPHERE: 2, GEOMETRY.TABLE: 1}
CONTROL = None, None

geometries = st.sampled_from(list(AXES))
extremes = st.sampled_from([0.0, -0.0, 1, 2, 90, -90, 180, 5e-324, 1e-160, 1e-99, 1e100, -1e100])
usable = extremes | st.floats(-1e100, 1e100)
numbers = extremes | st.floats()
sizes = st.sampled_from([0, 1, 2, 3, 2**31, 2**63, 2**64 - 1])
windows = st.none() | st.tuples(
    numbers, st.sampled_from(["overlap", "wait", "strict"]), st.none() | numbers
)


@st.composite
def measures(draw, geometry):
    """A kernel, and whether it reads positions and times."""
    kind, window, flag = _core.Measure, draw(windows), draw(st.booleans())
    timed = window is not None
    name, options, columns = draw(
        st.sampled_from(
            [
                ("frechet", (geometry, window, flag), (True, timed)),
                ("discrete_frechet", (geometry, window, draw(st.none() | sizes)), (True, timed)),
                ("dtw", (geometry, window, draw(st.none() | sizes)), (True, timed)),
                ("metric_edit", (geometry, flag), (True, False)),
                ("metric_edit_on_table", (_core.Table(1 - np.eye(3)), flag), (True, False)),
                ("erp", (geometry, draw(st.lists(numbers, max_size=4))), (True, False)),
                ("edr", (geometry, draw(numbers)), (True, False)),
                ("lcss", (geometry, draw(numbers)), (True, False)),
                ("hausdorff", (geometry,), (True, False)),
                ("sspd", (geometry,), (True, False)),
                ("edit", (flag,), (False, False)),
                ("jaccard", (draw(sizes),), (False, False)),
            ]
        )
    )
    with suppress(*REFUSALS):
        return getattr(kind, name)(*options), columns
    return kind.edit(flag), columns


@st.composite
def curves(draw, geometry, has_points, has_times):
    offsets = np.cumsum([0, *draw(st.lists(st.integers(1, 3), max_size=4))])
    fixes = int(offsets[-1])
    points = geometry, draw(arrays(float, (fixes, AXES[geometry]), elements=usable))
    times = np.sort(draw(arrays(float, fixes, elements=usable))) if has_times else None
    places = None if has_points else draw(arrays(np.uint32, fixes))
    return _core.Curves(offsets, points if has_points else None, times, places, CONTROL)


@fuzz(st.data(), geometries, sizes, numbers, st.booleans())
def test_verbs_on_any_curves(attempt, data, geometry, k, radius, single):
    measure, columns = data.draw(measures(geometry))
    a = data.draw(curves(geometry, *columns))
    b = data.draw(curves(geometry, *columns) | curves(data.draw(geometries), True, False))
    if (distance := attempt(_core.distance, measure, a, b)) is not None:
        aligned = attempt(_core.align, measure, a, b)
        assert aligned is None or distance == aligned[0] >= 0
    for out in (np.zeros(len(a) * (len(a) - 1) // 2, np.float32), np.zeros(len(a) * len(b))):
        attempt(_core.pdist, measure, a, out, CONTROL, single)
        attempt(_core.cdist, measure, a, b, out, CONTROL, single)
        assert (out >= 0).all()
    if (index := attempt(_core.Index, measure, a, CONTROL)) is None:
        return
    attempt(index.routes, radius, k, 100, CONTROL)
    for queries, rows in [(None, len(a)), (b, len(b))]:
        cells = rows * min(k, 3)
        attempt(index.knn, queries, k, radius, np.zeros(cells, np.int64), np.zeros(cells), CONTROL)
        found = attempt(index.within, queries, radius, k, CONTROL)
        decided = attempt(index.decide, queries, radius, k, CONTROL)
        assert found is None or (found[2] <= radius).all()
        assert found is None or decided is None or found[0].tolist() == decided[0].tolist()


matrices = arrays(float, st.tuples(st.integers(0, 4), st.integers(0, 4)), elements=numbers)
vectors = arrays(float, st.integers(0, 4), elements=numbers)
any_offsets = st.lists(st.integers(-1, 4) | st.just(2**62), max_size=3)


@fuzz(any_offsets, geometries, matrices, vectors)
def test_constructors_on_any_arrays(attempt, offsets, geometry, matrix, vector):
    offsets = np.array([0, *offsets])
    for points, times in [((geometry, matrix), None), (None, vector), (None, None)]:
        made = attempt(_core.Curves, offsets, points, times, None, CONTROL)
        assert made is None or len(made) == len(offsets) - 1
        attempt(_core.default_max_gaps, (offsets, points, times))
    if (table := attempt(_core.Table, matrix)) is not None:
        table.shortcut()
    attempt(_core.poisson_binomial, vector)
    attempt(_core.distances, geometry, matrix, matrix[::-1].copy())
    if (sspd := attempt(_core.Measure.sspd, geometry)) is not None:
        lonlat = geometry == GEOMETRY.SPHERE
        plain = attempt(_core.distance_if_plain, sspd, matrix, matrix[::-1], lonlat)
        assert plain is None or plain >= 0


@st.composite
def logs(draw, geometry):
    offsets = np.cumsum([0, *draw(st.lists(st.integers(1, 4), min_size=1, max_size=3))])
    fixes = int(offsets[-1])
    points = draw(arrays(float, (fixes, AXES[geometry]), elements=usable))
    return offsets, (geometry, points), np.sort(draw(arrays(float, fixes, elements=usable)))


@fuzz(st.data(), geometries, numbers, numbers)
def test_steps_and_meetings_on_any_logs(attempt, data, geometry, length, duration):
    log, route = data.draw(logs(geometry)), data.draw(logs(geometry))
    tracks, made = len(log[0]) - 1, _core.Curves(*log, None, CONTROL)
    gaps = data.draw(arrays(bool, len(log[2])))
    for thin in made.simplify, made.drop_jumps:
        kept = attempt(thin, geometry, length)
        assert kept is None or kept.sum() >= tracks
    attempt(_core.speeds, log)
    attempt(_core.long_steps, log, duration)
    attempt(_core.travel, log, gaps)
    attempt(_core.locate, log, gaps, np.full(tracks, duration, float))
    attempt(_core.count_samples, (log, gaps, np.zeros(tracks), duration))
    edges = data.draw(st.none() | arrays(float, (3, 4), elements=usable))
    attempt(_core.clip, log, gaps, edges, np.tile([0, duration], (tracks, 1)).astype(float), True)
    attempt(_core.stops, log, gaps, length, duration)
    side, terms = (made, gaps, np.arange(tracks)), (length, 0, 0, duration, True, 100)
    attempt(_core.encounters, side, None, geometry, terms, CONTROL)
    attempt(_core.convoys, side, geometry, terms, (2, duration, 100), CONTROL)
    name = data.draw(st.sampled_from(["Frechet", "DiscreteFrechet", "DTW", "Edit"]))
    attempt(_core.passes, route, log, gaps, name, length, CONTROL)


@fuzz(arrays(float, (3, 2), elements=numbers), numbers, st.booleans())
def test_grids_on_any_points(attempt, points, side, lonlat):
    attempt(_core.first_discs, points, side, lonlat, bytes(16))
    attempt(_core.tile, points, GEOMETRY.SPHERE if lonlat else GEOMETRY.PLANE, side)
    if (grid := attempt(_core.Grid, side, lonlat)) is not None:
        attempt(grid.cells, points)
