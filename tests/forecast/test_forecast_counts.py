import pickle

import numpy as np
import pytest
from scipy import stats
from waykin import forecast as fc


def one_at_a_time(chances):
    pmf = np.ones(1, np.longdouble)
    for chance in chances.astype(np.longdouble):
        pmf = np.append(pmf * (1 - chance), 0) + np.append(0, pmf * chance)
    return pmf.astype(float)


def assert_relatively_close(found, expected):
    assert (found >= 0).all()
    telling = expected >= 1e-280
    np.testing.assert_allclose(found[telling], expected[telling], rtol=1e-9)
    assert (found[~telling] < 2e-280).all()


@pytest.mark.parametrize("count", [1, 2, 17, 64, 333, 2500])
@pytest.mark.parametrize("shape", ["even", "tiny", "nearly sure", "mixed"])
def test_relative_accuracy_far_into_the_tails(count, shape):
    rng = np.random.default_rng(count)
    chances = {
        "even": rng.random(count),
        "tiny": 10 ** rng.uniform(-200, -1, count),
        "nearly sure": 1 - 10 ** rng.uniform(-16, -1, count),
        "mixed": rng.choice([0, 1, 1e-310, 1e-30, 0.5, 0.999], count),
    }[shape]
    found, expected = fc.poisson_binomial(chances), one_at_a_time(chances)
    assert_relatively_close(found.pmf, expected)
    assert_relatively_close(found.cdf(np.arange(count + 1)), np.cumsum(expected))
    assert_relatively_close(found.sf(np.arange(-1, count)), np.cumsum(expected[::-1])[::-1])


def test_a_large_binomial():
    expected = stats.binom.pmf(np.arange(200_001), 200_000, 0.25)
    assert_relatively_close(fc.poisson_binomial(np.full(200_000, 0.25)).pmf, expected)


def test_against_scipy():
    chances = np.random.default_rng(0).random(60)
    count, reference, k = fc.poisson_binomial(chances), stats.poisson_binom(chances), np.arange(61)
    assert count.pmf == pytest.approx(reference.pmf(k), rel=1e-9)
    assert (count.mean, count.variance) == pytest.approx((reference.mean(), reference.var()))
    assert count.interval(0.8) == reference.interval(0.8)
    assert count.sf(30.5) == pytest.approx(reference.sf(30))
    assert (count.sf(-1), count.sf(60), count.cdf(np.inf)) == (1, 0, 1)


@pytest.mark.parametrize(
    ("chances", "pmf"), [([], [1]), ([0, -0.0], [1, 0, 0]), ([1, True, 0], [0, 0, 1, 0])]
)
def test_certainties(chances, pmf):
    count = fc.poisson_binomial(chances)
    assert count.pmf.tolist() == pmf
    assert count.interval() == (count.mean, count.mean)


def test_error_metrics_include_a_count_of_zero():
    count = fc.poisson_binomial([0.5, 0.5])
    assert (count.error_of_mean(1), count.expected_error(1)) == (0, 0.5)
    assert (count.error_of_mean(2), count.expected_error(2)) == (1, 1)


@pytest.mark.parametrize("bad", [-1e-300, 1.0000001, np.nan, np.inf])
def test_a_bad_probability_is_named(bad):
    with pytest.raises(ValueError, match=r"object 2 .* from 0 to 1"):
        fc.poisson_binomial([0.1, 1, bad])


def test_any_layout_and_pickling():
    chances = np.linspace(0, 1, 40, dtype=np.float32)[::-2]
    count = pickle.loads(pickle.dumps(fc.poisson_binomial(chances)))
    assert count.mean == pytest.approx(chances.sum())
    assert "20 objects" in repr(count)


def test_filters():
    model = fc.Heading([0, 0], [1, 0], max_speed=[1, 2, 5, 20])  # Chances 1, 0.5, 0.2 and 0.05.
    box = (0, -1, 1, 1)
    assert model.count(box, 1).mean == pytest.approx(1.75)
    assert model.count(box, 1, threshold=0.1).mean == pytest.approx(1.7)
    assert model.count(box, 1, max_objects=2).mean == pytest.approx(1.5)
    assert model.count(box, 1, threshold=0.6, max_objects=2).mean == pytest.approx(1)
