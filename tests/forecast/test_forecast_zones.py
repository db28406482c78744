import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
import shapely.affinity
import waykin as wk
from scipy.special import ndtr
from waykin import forecast as fc

ELL = shapely.Polygon(
    [(-90, -70), (140, -70), (140, 10), (20, 10), (20, 120), (-90, 120)],
    [[(-50, -40), (-10, -40), (-10, 0), (-50, 0)]],
)
ELL_AS_BOXES = {(-90, -70, 140, 10): 1, (-90, 10, 20, 120): 1, (-50, -40, -10, 0): -1}
START = np.random.default_rng(0).uniform(-150, 150, (12, 2))
WAY = np.random.default_rng(1).normal(0, 4, (12, 2))


def fleet(kind, turn=0, **options):
    """Models that look the same from every side, turned about the origin."""
    matrix = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    start, way = START @ matrix, WAY @ matrix
    return {
        "gaussian": lambda: fc.Gaussian(start, way, np.geomspace(0.1, 900, 12)[:, None], **options),
        "linear": lambda: fc.Linear(start, way, **options),
        "disc": lambda: fc.Disc(start, np.hypot(*way.T), **options),
        "heading": lambda: fc.Heading(start, way, 9, **options),
    }[kind]()


def turned(shape, turn):
    return shapely.affinity.rotate(shape, turn, origin=(0, 0), use_radians=True)


@pytest.mark.parametrize("cloak", [0, 0.5, 60])
@pytest.mark.parametrize("kind", ["gaussian", "linear", "disc", "heading"])
def test_a_slanted_polygon_with_a_hole_against_upright_boxes(kind, cloak):
    upright = fleet(kind, cloak_radius=cloak)
    expected = sum(sign * upright.probability(box, 20) for box, sign in ELL_AS_BOXES.items())
    for turn in (0, 0.01, 0.7):
        found = fleet(kind, turn, cloak_radius=cloak).probability(turned(ELL, turn), 20)
        assert found == pytest.approx(
            expected, abs=1e-9 if (kind, cloak) == ("gaussian", 0) else 5e-4
        )


@pytest.mark.parametrize(("cloak", "error"), [(0, 1e-7), (40, 5e-4)])
def test_unequal_axes_against_dense_quadrature(cloak, error):
    model = fc.Gaussian([[0, 0], [70, -20]], [1, 0], [400, 30], cloak_radius=cloak)
    xs = np.linspace(-50, 150, 401 if cloak else 8001)
    roofs = np.interp((xs[1:] + xs[:-1]) / 2, [-50, 30, 150], [-30, 45, -30])
    # A cloak is the mean over starts spread evenly on it, here on a sunflower's spiral.
    seeds = np.arange(600 if cloak else 1) + 0.5
    starts = cloak * np.sqrt(seeds / len(seeds)) * np.exp(2.399963j * seeds)
    x, y = (model.position @ [1, 1j] + 10 + starts[:, None])[..., None].view(float).T[..., None]
    across = np.diff(ndtr((xs - x) / 4000**0.5))
    along = ndtr((roofs - y) / 300**0.5) - ndtr((-30 - y) / 300**0.5)
    expected = (across * along).sum(axis=2).mean(axis=1)
    triangle = shapely.Polygon([(-50, -30), (30, 45), (150, -30)])
    assert model.probability(triangle, 10) == pytest.approx(expected, abs=error)


def test_a_centre_on_a_corner_and_a_normal_that_is_flat():
    wedge = shapely.Polygon([(0, 0), (1e4, 0), (1e4, 1e4)])
    assert fc.Gaussian([0, 0], [0, 0], 1).probability(wedge, 9) == pytest.approx(1 / 8)
    assert fc.Linear([[0, 0], [0, 1]], [0, 0]).probability(wedge, 9).tolist() == [1, 0]
    flat = fc.Gaussian([0, 3], [0, 0], [1, 0]).probability(wedge, 9)
    assert flat == pytest.approx(ndtr(-1))


def test_polygons_across_the_antimeridian():
    model = fc.Gaussian([[179.999, 60], [-179.999, 60]], [1, 0], 500, lonlat=True)
    expected = model.probability((179.998, 59.999, -179.997, 60.001), 30)
    halves = shapely.box(179.998, 59.999, 180, 60.001) | shapely.box(-180, 59.999, -179.997, 60.001)
    assert model.probability(halves, 30) == pytest.approx(expected, abs=1e-9)
    corners = [(179.998, 59.999), (180.003, 59.999), (180.003, 60.001), (179.998, 60.001)]
    triangles = shapely.Polygon(corners[:3]), shapely.Polygon(corners[2:] + corners[:1])
    assert sum(c.mean for c in model.counts(triangles, 30)) == pytest.approx(expected.sum())


@pytest.mark.parametrize("kind", ["gaussian", "linear", "heading"])
def test_spans_of_time_in_a_slanted_box(kind):
    box, upright, slanted = (-170, -150, 160, 180), fleet(kind)[5:], fleet(kind, 0.5)[5:]
    zone = turned(shapely.box(*box), 0.5)
    for query, error in (("mean_during", 1e-3), ("always_during", 0.025)):
        expected = getattr(upright, query)(box, 2, 20)
        assert getattr(slanted, query)(zone, 2, 20) == pytest.approx(expected, abs=error)


def test_a_path_that_cuts_a_corner_is_not_always_inside():
    model = fc.Linear([[100, 0], [100, 0], [0, 5]], [[-10, 10], [-5, 0], [0, 0]])
    assert model.always_during(ELL, 0, 10).tolist() == [0, 1, 1]


def test_counts_are_each_zones_count():
    model, zones = fleet("gaussian", cloak_radius=9), [ELL, (0, 0, 50, 50), (9e3, 0, 1e4, 1)]
    for zone, count in zip(zones, model.counts(iter(zones), 20), strict=True):
        assert count.pmf == pytest.approx(model.count(zone, 20).pmf, abs=1e-9)
    assert model.counts([], 20) == []


@pytest.mark.parametrize(
    ("zones", "message"),
    [
        ((0, 0, 1, 1), r"as \[zone\]"),
        (ELL, r"as \[zone\]"),
        ([ELL, shapely.Point(0, 0)], r"zones\[1\] .* not a Point"),
        ([shapely.Polygon()], "empty"),
        ([shapely.Polygon([(0, 0), (1, 1), (1, 0), (0, 1)])], "Self-intersection.*make_valid"),
    ],
)
def test_bad_zones(zones, message):
    with pytest.raises((TypeError, ValueError), match=message):
        fleet("linear").counts(zones, 1)


def test_a_frame_is_read_by_name():
    frame = pd.DataFrame({"lat": [60.0], "lon": [10.0]})
    model = fc.Disc(frame, 0)
    assert (model.lonlat, model.position.tolist()) == (True, [[10, 60]])
    assert model.expected_distance(frame, 0) == 0
    assert model.region(0).covers(frame).all()
    with pytest.raises(ValueError, match="lonlat=True"):
        fc.Disc([0, 0], 1).expected_distance(frame, 0)
    flat = fc.Linear(pd.DataFrame({"y": [1], "x": [2]}), pd.DataFrame({"y": [10], "x": [0]}))
    assert flat.center(1).tolist() == [[2, 11]]


def test_a_spherical_cloak_against_simulation():
    rng, sd, box = np.random.default_rng(0), np.array([30, 20, 8]), (-20, -50, 5, 70, 10, 60)
    ball = rng.uniform(-50, 50, (800_000, 3))
    ball = ball[np.linalg.norm(ball, axis=1) <= 50]
    points = ball + rng.normal([10, 0, 20], sd, ball.shape)
    model = fc.Gaussian([0, 0, 0], [1, 0, 2], sd**2 / 10, cloak_radius=50)
    inside = ((points >= box[:3]) & (points <= box[3:])).all(axis=1)
    assert model.probability(box, 10) == pytest.approx(inside.mean(), abs=0.003)
    on_map = shapely.contains_xy(ELL, *points.T[:2]).mean()
    assert model.probability(ELL, 10) == pytest.approx(on_map, abs=0.003)
    lengths = np.linalg.norm(points, axis=1)
    assert model.expected_distance([0, 0, 0], 10) == pytest.approx(lengths.mean(), rel=0.003)
    assert model.expected_squared_distance([0, 0, 0], 10) == pytest.approx(500 + sd @ sd + 1500)
    radius = np.quantile(np.linalg.norm(points - [10, 0, 20], axis=1), 0.9)
    assert model.region(10).semi_axes == pytest.approx(radius, rel=0.005)
    radius = np.quantile(np.hypot(*points.T[:2]), 0.9)
    assert model.hiding_radius(10) == pytest.approx(radius, rel=0.005)
    assert 0 < model.always_during(box, 5, 10) < model.mean_during(box, 5, 10)


def test_a_cap_of_a_ball_exactly():
    model = fc.Linear([0, 0, 0], [0, 0, 1], cloak_radius=[2, 0])
    for axis in range(3):
        box = np.repeat([-9.0, 9], 3)
        box[axis] = 1
        assert model.probability(box, 0) == pytest.approx([5 / 32, 0], abs=1e-9)
    assert model.always_during((-9, -9, -1, 9, 9, 2), 0, 1) == pytest.approx([11 / 16, 1])


def test_errors_name_the_argument_that_held_the_zone():
    trips = wk.Trajectories.from_arrays([[[0, 0], [100, 0], [200, 0]]], [[0, 10, 20]])
    with pytest.raises(ValueError, match=r"^boxes\[1\] must be"):
        fc.compare(trips, ["linear"], [10], now=10, boxes=[ELL, (1, 2, 3)])
    with pytest.raises(TypeError, match="union_all"):
        fc.Disc([0, 0], 1).count(geopandas.GeoSeries([ELL]), 60)


@pytest.mark.parametrize(("lon", "crs"), [(10, 4326), (10, 3857), (180, 32660)])
def test_zones_are_converted_from_their_crs(lon, crs):
    model = fc.Linear([[lon, 50], [lon - 2, 50]], [0, 0], lonlat=True)
    zones = geopandas.GeoSeries([shapely.box(lon - 1, 49, lon + 1, 51)], crs=4326).to_crs(crs)
    for given in zones, zones.to_frame("shape"):
        assert model.counts(given, 60)[0].mean == 1
        assert model[:1].counts(given, 60)[0].mean == 1


def test_zones_in_degrees_are_refused_on_the_plane():
    with pytest.raises(ValueError, match=r"degrees.*planar"):
        fc.Disc([0, 0], 1).counts(geopandas.GeoSeries([ELL], crs=4326), 60)
