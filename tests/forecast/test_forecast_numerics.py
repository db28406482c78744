"""The fast paths against plain quadrature, and properties over wildly varied fleets."""

import numpy as np
import pytest
from scipy import integrate, stats
from waykin import forecast as fc
from waykin.forecast.maths import discs, normal, numerics, radial

BOX = (-100, -60, 150, 90)


def magnitudes(rng, low, high, shape, zeros=0.2):
    return 10 ** rng.uniform(low, high, shape) * (rng.random(shape) > zeros)


def fleet(kind, count, seed=0):
    rng = np.random.default_rng(seed)
    position = rng.normal(0, 120, (count, 2))
    velocity = rng.normal(size=(count, 2)) * magnitudes(rng, -2, 1.3, (count, 2))
    variance, speed = magnitudes(rng, -4, 3, (count, 2)), magnitudes(rng, -2, 1.3, count)
    options = {"cloak_radius": magnitudes(rng, -3, 2.7, count, zeros=0.4)}
    return {
        "gaussian": fc.Gaussian(position, velocity, variance, **options),
        "momentum": fc.Momentum(position, velocity, variance / 30, tau=30, **options),
        "linear": fc.Linear(position, velocity, **options),
        "disc": fc.Disc(position, speed, **options),
        "heading": fc.Heading(position, rng.normal(size=(count, 2)), speed, **options),
    }[kind]


every_kind = pytest.mark.parametrize("kind", ["gaussian", "momentum", "linear", "disc", "heading"])


@pytest.mark.parametrize(
    "size", [0.05, *(largest for largest, _ in normal._SERIES), 5.1, 7, 15, 32, 300]
)
def test_series_agrees_with_the_integral(size):
    rng = np.random.default_rng(3)
    lower = rng.uniform(-8 - size, 6 + size, (2, 1500))
    upper, sd = lower + 10 ** rng.uniform(-1, 1.5, lower.shape), np.ones_like(lower)
    cloak = np.full(1500, size)
    expected = normal._integral(lower, upper, sd, cloak, tails=True)
    assert normal.in_box(lower, upper, sd, cloak, tails=False) == pytest.approx(expected, abs=2e-10)
    with_tails = normal.in_box(lower, upper, sd, cloak, tails=True)
    assert with_tails == pytest.approx(expected, rel=1e-7, abs=0)


@pytest.mark.parametrize(("cloak", "gap"), [(1e-6, 20), (0.5, 25), (3, 1), (4, 20), (12, 30)])
def test_cloaked_tails_against_a_double_integral(cloak, gap):
    r, weights = np.polynomial.legendre.leggauss(200)
    r, angle = (r[:, None] + 1) / 2, np.linspace(0, 2 * np.pi, 400, endpoint=False)
    x, y = cloak * r * np.cos(angle), cloak * r * np.sin(angle)
    px = stats.norm.sf(gap - x) - stats.norm.sf(gap + 2 - x)
    py = stats.norm.cdf(3, y, 2) - stats.norm.cdf(-1, y, 2)
    expected = weights @ (r * px * py).mean(axis=1)
    model = fc.Gaussian([0, 0], [0, 0], [1, 4], cloak_radius=cloak)
    assert model.probability((gap, -1, gap + 2, 3), 1) == pytest.approx([expected], rel=1e-8, abs=0)


@every_kind
def test_boxes_add_up_and_counts_agree(kind):
    model = fleet(kind, 1500)
    whole = model.probability(BOX, 40)
    parts = [(-100, -60, 7, 90), (7, -60, 150, 1), (7, 1, 150, 90)]
    assert sum(model.probability(part, 40) for part in parts) == pytest.approx(whole, abs=2e-9)
    assert model.probability((-np.inf, -np.inf, np.inf, np.inf), 40) == pytest.approx(1, abs=1e-12)
    assert model.count(BOX, 40).pmf == pytest.approx(fc.poisson_binomial(whole).pmf, abs=1e-9)


@every_kind
def test_mean_during_is_the_mean_of_probability(kind):
    model = fleet(kind, 40)
    mean = model.mean_during(BOX, 0, 60)
    halves = model.mean_during(BOX, 0, 23) * 23 + model.mean_during(BOX, 23, 60) * 37
    assert halves / 60 == pytest.approx(mean, abs=2e-9)
    times = np.tile((np.arange(500) + 0.5) * 60 / 500, 40)
    sampled = model[np.repeat(np.arange(40), 500)].probability(BOX, times).reshape(40, 500)
    assert sampled.mean(axis=1) == pytest.approx(mean, abs=2e-3)


@pytest.mark.parametrize("kind", ["gaussian", "linear", "heading"])
def test_always_is_at_most_the_mean_and_falls_with_time(kind):
    model = fleet(kind, 40)
    brief, long = model.always_during(BOX, 10, 20), model.always_during(BOX, 10, 60)
    assert (long <= brief + 1e-9).all()
    assert (brief <= model.mean_during(BOX, 10, 20) + 1e-9).all()
    assert model.always_during(BOX, 10, 10) == pytest.approx(model.probability(BOX, 10), abs=1e-9)


@every_kind
def test_an_answer_does_not_depend_on_the_rest_of_the_fleet(kind):
    model = fleet(kind, 12, seed=4)
    for ask in (
        lambda m: m.probability(BOX, 30),
        lambda m: m.expected_distance([5, 5], 30),
        lambda m: m.hiding_radius(30),
    ):
        alone = np.concatenate([ask(model[row]) for row in range(12)])
        assert ask(model) == pytest.approx(alone, rel=1e-9, abs=1e-12)


@every_kind
def test_distance_lies_between_its_bounds(kind):
    model = fleet(kind, 100)
    mean = model.expected_distance([5, 5], 30)
    assert (mean >= np.hypot(*(model.center(30) - 5).T) * (1 - 1e-9)).all()
    assert (mean**2 <= model.expected_squared_distance([5, 5], 30) * (1 + 1e-9)).all()


@every_kind
def test_hiding_time_inverts_hiding_radius(kind):
    model = fleet(kind, 40)
    radius = model.hiding_radius(30)
    assert model.hiding_radius(model.hiding_time(radius * (1 - 1e-9))) == pytest.approx(
        radius, rel=1e-6
    )


@pytest.mark.parametrize("size", [0.01, *(largest for largest, _ in radial._SERIES)])
def test_the_series_for_a_disc_agrees_with_the_integral(size):
    rng = np.random.default_rng(7)
    sd = np.stack([np.ones(1500), 1 + magnitudes(rng, -3, 2, 1500, zeros=0)])
    angle, radius = rng.uniform(0, np.pi / 2, 1500), np.full(1500, size)
    point = np.abs(size * np.stack([np.cos(angle), np.sin(angle)]) + rng.normal(0, 3 * sd))
    expected = radial._integral(point, sd, radius)
    assert radial.within(-point[::-1], sd[::-1], radius) == pytest.approx(expected, abs=2e-10)


def test_the_mean_distance_of_a_round_cloaked_normal_agrees_with_its_projections():
    rng = np.random.default_rng(8)
    point = rng.normal(size=(2, 200)) * magnitudes(rng, -4, 3, 200)
    sd, cloak = np.tile(magnitudes(rng, -5, 3, 200, zeros=0), (2, 1)), np.ones(200)
    expected = radial._mean_by_projection(point, sd, cloak)
    assert radial.mean_distance(point, sd, cloak) == pytest.approx(expected, rel=3e-9)


def test_round_gaussians_are_rice():
    offsets = np.array([0, 0.3, 2, 9])
    model = fc.Gaussian([0, 0], np.c_[offsets, 0 * offsets], 1)
    nearly = fc.Gaussian([0, 0], np.c_[offsets, 0 * offsets], [1, 1 + 1e-12])
    rice = stats.rice(offsets)
    for either in model, nearly:
        assert either.expected_distance([0, 0], 1) == pytest.approx(rice.mean(), rel=1e-9)
        assert either.hiding_radius(1) == pytest.approx(rice.ppf(0.9), rel=1e-9)


@pytest.mark.parametrize("at", [1e-4, 0.19, 0.21, 50, 5000])
def test_momentum_variance_is_the_integral_of_its_kicks(at):
    expected = integrate.quad(lambda u: 2 * 9 * 100 * np.expm1(-u / 100) ** 2, 0, at, epsabs=0)[0]
    model = fc.Momentum([0, 0], [0, 0], 9, tau=100)
    assert model.expected_squared_distance([0, 0], at) / 2 == pytest.approx(
        [expected], rel=1e-9, abs=0
    )


def test_a_spread_as_small_as_rounding():
    variance = np.outer(np.logspace(-34, -18, 200), [1, 0])
    model = fc.Gaussian([0, 0], [20, -1.8], variance)
    assert model.hiding_radius(60) == pytest.approx(60 * np.hypot(20, 1.8), rel=1e-9)
    assert model.hiding_time(600) == pytest.approx(600 / np.hypot(20, 1.8), rel=1e-9)


def test_hiding_at_once_and_never():
    model = fc.Linear([0, 0], [[0, 0], [0, 0], [2, 0]], cloak_radius=[0, 500, 0])
    assert model.hiding_time(100) == pytest.approx([np.inf, 0, 50])
    assert model.hiding_time(0).tolist() == [0, 0, 0]


def boxes_about_discs(rng, count):
    """Corners anywhere, or just off an axis or the unit circle, where rules converge slowly."""
    near = rng.choice([-1, 0, 1], (2, 2, count)) + rng.normal(size=(2, 2, count)) * magnitudes(
        rng, -6, 0, (2, 2, count)
    )
    return np.sort(np.where(rng.random(near.shape) < 0.5, near, rng.normal(size=near.shape)), 0)


def test_a_cloaked_disc_agrees_with_its_mixture_of_discs():
    rng = np.random.default_rng(5)
    lower, upper = boxes_about_discs(rng, 4000)
    half = rng.choice([0.5, 1], 4000)
    first, second = half, np.abs(1 - half - magnitudes(rng, -6, 0, 4000, zeros=0) / 2)
    expected = discs.over_sum_of_discs(
        lambda rows, radius: discs.share_in_box(lower[:, rows], upper[:, rows], radius),
        first,
        second,
        discs.contact_radii(lower, upper),
    )
    assert discs.blurred_share(lower, upper, first, second) == pytest.approx(expected, abs=2e-10)


@pytest.mark.parametrize("later", [1, 1.7])
def test_a_swept_cloak_agrees_with_the_integral(later):
    rng = np.random.default_rng(6)
    (lower, upper), radius = boxes_about_discs(rng, 3000), np.ones(3000)
    move = rng.normal(size=(2, 3000)) * magnitudes(rng, -8, 2, (2, 3000))
    least, most = np.sort([move, later * move], axis=0)

    def share(rows, u):
        walls = lower[:, rows] - u * least[:, rows], upper[:, rows] - u * most[:, rows]
        return discs.share_in_box(*walls, radius[rows])

    kinks = discs.contact_travels(lower, upper, least, most, radius)[0]
    closes = numerics.ratio(upper - lower, most - least)
    expected = numerics.integrate(share, 0, 1, np.vstack([kinks, closes]))
    found = discs.swept_share(lower, upper, move, later * move, radius)
    assert found == pytest.approx(expected, abs=2e-10)


@pytest.mark.parametrize("cloak", [1e-9, 1e-14, 1e-60, 1e-200])
def test_a_vanishing_cloak_changes_nothing(cloak):
    box = (1, 0, np.inf, 5)
    for model in (fc.Heading([0, 0], [1, 1], 10), fc.Disc([0, 0], 10)):
        cloaked = model.cloaked([0, 0], cloak)
        assert cloaked.probability(box, 1) == pytest.approx(model.probability(box, 1), abs=1e-9)
