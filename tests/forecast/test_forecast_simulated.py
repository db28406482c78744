"""Every model and query against paths drawn straight from the model's definition."""

import numpy as np
import pytest
from waykin import forecast as fc

DRAWS = 20_000
START, BOX, POINT = np.array([100.0, 200.0]), (60, 20, 420, 290), np.array([330.0, 100.0])
TIMES = np.linspace(0, 60, 121)
STEP = TIMES[1]
VELOCITY, VARIANCE = np.array([3.0, -1.0]), np.array([40.0, 10.0])
SURE = 4 * 0.5 / np.sqrt(DRAWS)


def gaussian_paths(rng):
    moves = VELOCITY * STEP + np.sqrt(2 * VARIANCE * STEP) * rng.standard_normal((120, DRAWS, 2))
    return np.concatenate([np.zeros((1, DRAWS, 2)), moves.cumsum(axis=0)])


def momentum_paths(rng, tau=40, mean_square=9):
    velocity, paths = np.tile(VELOCITY, (DRAWS, 1)), [np.zeros((DRAWS, 2))]
    kept = np.exp(-STEP / tau)
    for _ in TIMES[1:]:
        kick = np.sqrt(mean_square * (1 - kept**2)) * rng.standard_normal((DRAWS, 2))
        velocity, before = kept * velocity + kick, velocity
        paths.append(paths[-1] + (before + velocity) * STEP / 2)
    return np.array(paths)


def in_unit_disc(rng):
    points = rng.uniform(-1, 1, (2 * DRAWS, 2))
    return points[np.hypot(*points.T) <= 1][:DRAWS]


def straight(velocities):
    return TIMES[:, None, None] * velocities


def calibrated(**options):
    model = fc.Momentum(START, VELOCITY, 9, tau=40, **options)
    model.calibration = fc.Calibration(0.9, np.ones(1), np.array([[0.2], [0.7], [2]]), (100,))
    return model


def calibrated_paths(rng):
    mean = VELOCITY * -40 * np.expm1(-TIMES[:, None, None] / 40)
    scales = rng.choice([0.2, 0.7, 2], (DRAWS, 1), p=[0.4, 0.45, 0.15])
    return mean + scales * (momentum_paths(rng) - mean)


KINDS = {
    "calibrated": (calibrated, calibrated_paths),
    "gaussian": (lambda **o: fc.Gaussian(START, VELOCITY, VARIANCE, step=2, **o), gaussian_paths),
    "momentum": (lambda **o: fc.Momentum(START, VELOCITY, 9, tau=40, **o), momentum_paths),
    "disc": (lambda **o: fc.Disc(START, 5, **o), lambda rng: straight(5 * in_unit_disc(rng))),
    "heading": (
        lambda **o: fc.Heading(START, [4, -3], 10, **o),
        lambda rng: straight(rng.random((DRAWS, 1)) * [8, -6]),
    ),
    "linear": (
        lambda **o: fc.Linear(START, [5, -1], **o),
        lambda rng: straight(np.tile([5.0, -1.0], (DRAWS, 1))),
    ),
}


@pytest.fixture(scope="module", params=[(k, r) for k in KINDS for r in (0, 90)], ids=str)
def trial(request):
    (build, draw), cloak = KINDS[request.param[0]], request.param[1]
    rng = np.random.default_rng(1)
    return build(cloak_radius=cloak), START + cloak * in_unit_disc(rng) + draw(rng)


def inside(points, margin=0):
    return ((points >= np.add(BOX[:2], margin)) & (points <= np.subtract(BOX[2:], margin))).all(-1)


def test_probability(trial):
    model, paths = trial
    for tick in (0, 30, 120):
        expected = inside(paths[tick]).mean()
        assert model.probability(BOX, TIMES[tick]) == pytest.approx([expected], abs=SURE)


def test_mean_during(trial):
    model, paths = trial
    assert model.mean_during(BOX, 20, 60) == pytest.approx([inside(paths[40:]).mean()], abs=SURE)


def test_always_during(trial):
    model, paths = trial
    if isinstance(model, fc.Disc):
        with pytest.raises(ValueError, match="defines no paths"):
            model.always_during(BOX, 20, 60)
        return
    # Brownian paths also leave between the ticks, which is as if the walls were a little nearer.
    margin = 0.5826 * np.sqrt(2 * VARIANCE * STEP) if type(model) is fc.Gaussian else 0
    expected = inside(paths[40:], margin).all(axis=0).mean()
    tolerance = 0.025 if isinstance(model, fc.Momentum) else SURE
    assert model.always_during(BOX, 20, 60) == pytest.approx([expected], abs=tolerance)


def test_distances(trial):
    model, paths = trial
    distances = np.hypot(*(paths[-1] - POINT).T)
    assert model.expected_distance(POINT, 60) == pytest.approx([distances.mean()], rel=0.015)
    assert model.expected_squared_distance(POINT, 60) == pytest.approx(
        [np.mean(distances**2)], rel=0.03
    )


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_region_holds_its_level(trial, level):
    model, paths = trial
    region = model.region(60, level)
    assert region.center[0] == pytest.approx(paths[-1].mean(axis=0), abs=5)
    if not region.semi_axes.any():
        assert model.covers(paths[-1, 0], 60, level).all()
        assert not model.covers(paths[-1, 0] + 1e-3, 60, level).any()
        return
    reach = np.hypot(*((paths[-1] - region.center) / region.semi_axes).T)
    assert np.mean(reach <= 1) == pytest.approx(level, abs=SURE)
    few = model[np.zeros(20, int)]
    assert few.covers(paths[-1, :20], 60, level).tolist() == (reach[:20] <= 1).tolist()


def test_hiding_radius_and_its_inverse(trial):
    model, paths = trial
    radius = model.hiding_radius(60)
    assert radius == pytest.approx([np.quantile(np.hypot(*(paths[-1] - START).T), 0.9)], rel=0.015)
    assert model.hiding_time(radius) == pytest.approx([60], rel=1e-7)


@pytest.mark.parametrize("cloak", [0, 90])
@pytest.mark.parametrize("start", [0, 20])
def test_simulated_paths_agree_with_the_exact_ones(cloak, start):
    exact, simulated = (KINDS["gaussian"][0](cloak_radius=cloak) for _ in range(2))
    simulated.calibration = fc.Calibration(0.9, np.ones(1), np.ones((3, 1)), (100,))
    expected = exact.always_during(BOX, start, 60)
    assert simulated.always_during(BOX, start, 60) == pytest.approx(expected, abs=0.02)


def test_three_axes():
    model = fc.Gaussian([0, 0, 100], [1, 0, -1], [4, 1, 9])
    sd = np.sqrt(np.array([4, 1, 9]) * 25)
    points = [25, 0, 75] + sd * np.random.default_rng(2).standard_normal((DRAWS, 3))
    within = (points >= [10, -5, 70]) & (points <= [40, 5, 200])
    box = (10, -5, 70, 40, 5, 200)
    assert model.probability(box, 25) == pytest.approx([within.all(axis=1).mean()], abs=SURE)
    on_the_map = within[:, :2].all(axis=1).mean()
    assert model.probability((10, -5, 40, 5), 25) == pytest.approx([on_the_map], abs=SURE)
    distance = np.linalg.norm(points - [20, 0, 70], axis=1).mean()
    assert model.expected_distance([20, 0, 70], 25) == pytest.approx([distance], rel=0.015)
    assert model[np.zeros(DRAWS, int)].covers(points, 25).mean() == pytest.approx(0.9, abs=SURE)
    assert 0 < model.always_during(box, 20, 25)[0] < model.probability(box, 20)[0]
