"""How many objects will be in a place: the distribution of a sum of chances."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import uniform_filter1d
from scipy.special import ndtr, ndtri

from waykin import _core
from waykin._checks import as_count
from waykin.forecast import checks
from waykin.forecast.maths import normal
from waykin.forecast.maths.numerics import Floats, Mask

_BITS_OF_ONE = np.float64(1).view(np.uint64)
_SHOCK_STEP = 0.25
_SHOCKS = np.arange(-7, 7.1, _SHOCK_STEP, dtype=np.float64)


class Count:
    """The distribution of how many of `objects` events happen.

    If they are independent, probabilities keep a relative accuracy of 1e-9 down to 1e-280.

    >>> from waykin import forecast as fc
    >>> count = fc.poisson_binomial([0.5, 0.5, 1.0])
    >>> count.pmf
    array([0.  , 0.25, 0.5 , 0.25])
    >>> count.mean, count.sf(2), count.interval(0.9)
    (2.0, 0.25, (1, 3))
    """

    def __init__(self, objects: int, first: int, window: Floats) -> None:
        self.objects = objects
        """How many objects could be counted."""
        self._first = first
        self._window = window

    def __repr__(self) -> str:
        low, high = self.interval()
        likely = f"mean {self.mean:,.2f}, 90% in {low:,} to {high:,}"
        return f"<Count of {self.objects:,} objects: {likely}>"

    @property
    def pmf(self) -> Floats:
        """P(count = k) for k from 0 to `objects`."""
        pmf = np.zeros(self.objects + 1)
        pmf[self._first : self._first + len(self._window)] = self._window
        return pmf

    @property
    def mean(self) -> float:
        """The expected count."""
        return self._first + float(np.arange(len(self._window)) @ self._window)

    @property
    def variance(self) -> float:
        """The expected squared difference from the mean."""
        return float((self._counts() - self.mean) ** 2 @ self._window)

    def cdf(self, k: ArrayLike) -> Any:
        """P(count <= k), for a number or an array."""
        return self._look_up(self._below(), k)

    def sf(self, k: ArrayLike) -> Any:
        """P(count > k), for a number or an array. Summed from the top, so tiny tails are right."""
        return self._look_up(self._above(), k)

    def interval(self, level: float = 0.9) -> tuple[int, int]:
        """The counts, both included, that leave at most (1 - level) / 2 on either side."""
        tail = (1 - checks.share(level, "level")) / 2
        low, high = (self._below()[1:] >= tail).argmax(), (self._above()[1:] <= tail).argmax()
        return self._first + int(low), self._first + int(high)

    def error_of_mean(self, actual: int) -> float:
        """|actual - E count|: the paper's ErrMetric1."""
        return abs(self.mean - as_count(actual, "actual", least=0))

    def expected_error(self, actual: int) -> float:
        """E |actual - count|: the paper's ErrMetric2, summed from a count of 0."""
        return float(np.abs(self._counts() - as_count(actual, "actual", least=0)) @ self._window)

    def _counts(self) -> Floats:
        return self._first + np.arange(len(self._window), dtype=np.float64)

    def _below(self) -> Floats:
        sums = np.concatenate([[0.0], np.cumsum(self._window)])
        normalised: Floats = sums / sums[-1]
        return normalised

    def _above(self) -> Floats:
        sums = np.concatenate([np.cumsum(self._window[::-1])[::-1], [0.0]])
        normalised: Floats = sums / sums[0]
        return normalised

    def _look_up(self, sums: Floats, k: ArrayLike) -> Any:
        counts = checks.as_numbers(k, "k")
        if np.isnan(counts).any():
            raise ValueError("k must be a count, not NaN")
        found = sums[np.clip(np.floor(counts) - self._first + 1, 0, len(sums) - 1).astype(np.intp)]
        return found if counts.ndim else float(found)


def poisson_binomial(probabilities: ArrayLike) -> Count:
    """The distribution of the number of independent events that happen, given each one's chance.

    >>> from waykin import forecast as fc
    >>> fc.poisson_binomial([0.1] * 100)
    <Count of 100 objects: mean 10.00, 90% in 5 to 15>
    """
    chances = checks.as_numbers(probabilities, "probabilities")
    if chances.ndim != 1:
        raise ValueError(f"probabilities must be one per object, not of shape {chances.shape}")
    if not (chances.flags.c_contiguous and chances.flags.aligned):
        chances = chances.copy()
    # Doubles from 0 to 1 have the lowest bit patterns, so one pass finds any other, NaN too.
    if np.maximum.reduce(chances.view(np.uint64), initial=0) > _BITS_OF_ONE:
        outside = ~((chances >= 0) & (chances <= 1))
        checks.refuse(outside, chances, "the probability", "from 0 to 1", None)
    return Count(len(chances), *_core.poisson_binomial(chances))


def correlated_count(chances: Floats, correlation: float) -> Count:
    """The count when events share one normal shock: the one-factor Gaussian copula.

    Event i happens if ``sqrt(c) Z + sqrt(1 - c) Z_i`` is below the quantile of its chance. Given
    the shock Z they are independent, so the count is a mixture of Poisson-binomials. Its mean is
    the sum of the chances, and its cumulative probabilities are good to about 0.01.
    """
    sure, unsure = np.count_nonzero(chances == 1), chances[(chances > 1e-15) & (chances < 1)]
    if correlation == 0 or len(unsure) < 2:
        return poisson_binomial(chances)
    limits = ndtri(unsure) / np.sqrt(1 - correlation)
    pull = np.sqrt(correlation / (1 - correlation))
    pmf = np.zeros(len(unsure) + 1)
    for shock, weight in zip(_SHOCKS, normal.density(_SHOCKS), strict=True):
        shifted = limits + pull * shock
        given = ndtr(shifted)
        first, window = _core.poisson_binomial(given)
        # Where the next shock's counts are too far off to overlap these, fill in between.
        stride = _SHOCK_STEP * pull * normal.density(shifted).sum()
        if stride > max(2, np.sqrt(given @ (1 - given))):
            first, window = _smoothed(first, window, int(stride), len(unsure))
        pmf[first : first + len(window)] += weight * window
    return Count(len(chances), int(sure), pmf / pmf.sum())


def _smoothed(first: int, window: Floats, reach: int, most: int) -> tuple[int, Floats]:
    """Spread each count by up to `reach` either way, staying within 0 to `most`."""
    low, high = np.flatnonzero(window > 1e-14)[[0, -1]]
    half = min(reach, first + low, most - first - high) // 2
    spread = np.pad(window[low : high + 1], 2 * half)
    for _ in range(2):
        spread = uniform_filter1d(spread, 2 * half + 1, mode="constant")
    return int(first + low - 2 * half), np.maximum(spread, 0)


def passes_filters(chances: Floats, threshold: float, max_objects: int | None) -> Mask:
    """Which objects are at least as likely as `threshold` and among the `max_objects` likeliest."""
    kept = chances >= checks.share(threshold, "threshold", closed=True)
    if max_objects is not None:
        most = as_count(max_objects, "max_objects", least=0)
        kept[np.argsort(-chances, kind="stable")[most:]] = False
    return kept
