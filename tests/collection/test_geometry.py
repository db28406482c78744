import numpy as np
import plain_geometry as plain
import pytest
from waykin import geometry


@pytest.fixture(params=[1e-5, 1e-3, 0.012, 1, 60])
def ends(request):
    """Steps of some size in degrees, also over the antimeridian and beside the poles."""
    rng = np.random.default_rng(0)
    a = rng.uniform((-180, -90), (180, 90), (200, 2))
    a[:20, 0], a[20:40, 1] = 180 - request.param / 4, 89.999
    b = a + rng.uniform(-1, 1, a.shape) * request.param
    return a, np.c_[(b[:, 0] + 180) % 360 - 180, b[:, 1].clip(-90, 90)]


def test_distance(ends):
    expected = [plain.distance(a, b, True) for a, b in zip(*ends, strict=True)]
    assert geometry.distance(*ends, True) == pytest.approx(expected, rel=1e-9, abs=1e-6)


def test_interpolation_follows_the_great_circle(ends):
    for a, b, point in zip(*ends, geometry.interpolate(*ends, 0.2, True), strict=True):
        assert plain.distance(point, plain.between(a, b, 0.2, True), True) < 1e-5
        assert abs(point[0]) <= 180


def test_projections_go_there_and_back(ends):
    a, b = ends
    offsets = geometry.to_local(a, b, True)
    assert np.hypot(*offsets.T) == pytest.approx(geometry.distance(a, b, True), abs=1e-3)
    assert geometry.distance(geometry.from_local(a, offsets, True), b, True).max() < 1e-6
    chords = np.linalg.norm(geometry.embed(a, True) - geometry.embed(b, True), axis=1)
    angles = geometry.distance(a, b, True) / geometry.EARTH_RADIUS
    assert chords == pytest.approx(2 * geometry.EARTH_RADIUS * np.sin(angles / 2), abs=1e-3)


def test_offsets_point_east_and_north():
    offsets = geometry.to_local((180, 0), [(-179, 0), (180, 1), (-180, 0)], True)
    assert offsets / geometry.METRES_PER_DEGREE == pytest.approx(np.eye(3, 2))
    assert geometry.from_local((12.3, 45.6), (0, 0), True).tolist() == [12.3, 45.6]


def test_the_plane_broadcasts_and_has_heights():
    assert geometry.distance(np.zeros((2, 1, 3)), [(1, 2, 2)] * 3, False).tolist() == [[3] * 3] * 2
    assert geometry.interpolate((0, 0), (4, 8), [0.25, 1], False).tolist() == [[1, 2], [4, 8]]
    assert geometry.distance(np.empty((0, 2)), (0, 0), False).shape == (0,)


@pytest.mark.parametrize("lonlat", [False, True])
@pytest.mark.parametrize("function", [geometry.distance, geometry.to_local, geometry.from_local])
def test_nan_passes_through(function, lonlat):
    assert np.isnan(function((0, 0), (np.nan, np.nan), lonlat)).all()
