"""Whatever reaches the extension, it answers or raises an ordinary error. It never panics."""

from contextlib import suppress

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from waykin import _core

# A panic is a BaseException, and so passes through this.
refusals = suppress(ValueError, TypeError, OverflowError, MemoryError)
fuzz = settings(max_examples=150, derandomize=True, deadline=None, database=None)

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
    with refusals:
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


@fuzz
@given(st.data(), geometries, sizes, numbers)
def test_verbs_on_any_curves(data, geometry, k, radius):
    measure, columns = data.draw(measures(geometry))
    a = data.draw(curves(geometry, *columns))
    b = data.draw(curves(geometry, *columns) | curves(data.draw(geometries), True, False))
    with refusals:
        assert _core.distance(measure, a, b) == _core.align(measure, a, b)[0] >= 0
    for out in (np.zeros(len(a) * (len(a) - 1) // 2, np.float32), np.zeros(len(a) * len(b))):
        with refusals:
            _core.pdist(measure, a, out, CONTROL)
        with refusals:
            _core.cdist(measure, a, b, out, CONTROL)
        assert (out >= 0).all()
    for queries, rows in [(None, len(a)), (b, len(b))]:
        cells = rows * min(k, 3)
        with refusals:
            index = _core.Index(measure, a, CONTROL)
            index.knn(queries, k, np.zeros(cells, np.int64), np.zeros(cells), CONTROL)
        with refusals:
            found = _core.Index(measure, a, CONTROL).within(queries, radius, k, CONTROL)
            assert (found[2] <= radius).all()


matrices = arrays(float, st.tuples(st.integers(0, 4), st.integers(0, 4)), elements=numbers)
vectors = arrays(float, st.integers(0, 4), elements=numbers)


@fuzz
@given(st.lists(st.integers(-1, 4) | st.just(2**62), max_size=3), geometries, matrices, vectors)
def test_constructors_on_any_arrays(offsets, geometry, matrix, vector):
    offsets = np.array([0, *offsets])
    for points, times in [((geometry, matrix), None), (None, vector), (None, None)]:
        with refusals:
            made = _core.Curves(offsets, points, times, None, CONTROL)
            assert len(made) == len(offsets) - 1
            _core.Index(_core.Measure.sspd(geometry), made, CONTROL)
    with refusals:
        _core.Table(matrix).shortcut()
    with refusals:
        _core.poisson_binomial(vector)
    with refusals:
        lonlat = geometry == GEOMETRY.SPHERE
        plain = _core.distance_if_plain(_core.Measure.sspd(geometry), matrix, matrix[::-1], lonlat)
        assert plain is None or plain >= 0


@fuzz
@given(st.data(), geometries, geometries, numbers)
def test_thinning_any_curves(data, geometry, other, limit):
    made = data.draw(curves(geometry, True, data.draw(st.booleans())))
    for thin in made.simplify, made.drop_jumps:
        for claimed in geometry, other:
            with refusals:
                assert thin(claimed, limit).sum() >= len(made)
