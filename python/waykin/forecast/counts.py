"""How many objects will be in a place: the distribution of a sum of chances."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from waykin import _core
from waykin._checks import as_count
from waykin.forecast import checks
from waykin.forecast.maths.numerics import Floats, Mask

_BITS_OF_ONE = np.float64(1).view(np.uint64)
SHARED_ERROR = 0.25
"""Objects on one road err together. That adds a standard deviation of this share of the sum of
p (1 - p), which is nothing among a few objects, and most of the doubt among many."""


class Count:
    """The distribution of how many objects are in a place.

    For independent objects, probabilities keep a relative accuracy of 1e-9 down to 1e-280.

    Attributes
    ----------
    objects : int
        How many known objects could be counted. With arrivals, the count may be higher.

    Examples
    --------
    >>> from waykin import forecast as fc
    >>> count = fc.poisson_binomial([0.5, 0.5, 1.0])
    >>> count.pmf
    array([0.  , 0.25, 0.5 , 0.25])
    >>> count.mean, count.sf(2), count.interval(0.9)
    (2.0, 0.25, (1, 3))
    """

    def __init__(self, objects: int, first: int, window: Floats) -> None:
        self.objects = objects
        self._first = first
        self._window = window

    def __repr__(self) -> str:
        low, high = self.interval()
        likely = f"mean {self.mean:,.2f}, 90% in {low:,} to {high:,}"
        return f"<Count of {self.objects:,} objects: {likely}>"

    @property
    def pmf(self) -> Floats:
        """P(count = k) for k from 0 to `objects`, or further if others may arrive."""
        pmf = np.zeros(max(self.objects + 1, self._first + len(self._window)))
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
        """P(count <= k), for a number or an array.

        Parameters
        ----------
        k : int or array

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.poisson_binomial([0.5, 0.5]).cdf(1)
        0.75
        """
        return self._look_up(self._below(), k)

    def sf(self, k: ArrayLike) -> Any:
        """P(count > k), for a number or an array. Summed from the top, so tiny tails are right.

        Parameters
        ----------
        k : int or array

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.poisson_binomial([0.5, 0.5]).sf(1)
        0.25
        """
        return self._look_up(self._above(), k)

    def interval(self, level: float = 0.9) -> tuple[int, int]:
        """The counts, both included, that leave at most (1 - level) / 2 on either side.

        Parameters
        ----------
        level : float

        Returns
        -------
        tuple of int

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.poisson_binomial([0.5, 0.5]).interval(0.4)
        (1, 1)
        """
        tail = (1 - checks.share(level, "level")) / 2
        low, high = (self._below()[1:] >= tail).argmax(), (self._above()[1:] <= tail).argmax()
        return self._first + int(low), self._first + int(high)

    def error_of_mean(self, actual: int) -> float:
        """|actual - E count|: the paper's ErrMetric1.

        Parameters
        ----------
        actual : int

        Returns
        -------
        float

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.poisson_binomial([0.5, 0.5]).error_of_mean(1)
        0.0
        """
        return abs(self.mean - as_count(actual, "actual", least=0))

    def expected_error(self, actual: int) -> float:
        """E |actual - count|: the paper's ErrMetric2, summed from a count of 0.

        Parameters
        ----------
        actual : int

        Returns
        -------
        float

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.poisson_binomial([0.5, 0.5]).expected_error(1)
        0.5
        """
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

    Parameters
    ----------
    probabilities : array

    Returns
    -------
    Count

    Examples
    --------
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


def independent_count(objects: int, chances: Floats) -> Count:
    """`poisson_binomial` for checked chances, which may leave out objects that have none."""
    return Count(objects, *_core.poisson_binomial(chances))


def open_count(objects: int, chances: Floats, arrivals: float, variance: float) -> Count:
    """Known objects with these chances, plus a negative binomial number of arrivals."""
    first, known = _known_objects(chances)
    # Each mass is the one before times a ratio, for as long as the tail is above about 1e-12.
    k = np.arange(arrivals + 8 * np.sqrt(variance) + 28 * variance / arrivals)
    excess = variance / arrivals - 1
    least, new = _from_ratios((arrivals + k * excess) / ((k + 1) * (1 + excess)))
    return Count(objects, first + least, np.convolve(known, new))


def _known_objects(chances: Floats) -> tuple[int, Floats]:
    """Poisson-binomial or, where `SHARED_ERROR` shows, a wider beta-binomial of the same mean."""
    mean, doubt = chances.sum(), chances @ (1 - chances)
    if SHARED_ERROR**2 * doubt < 0.05:
        return _core.poisson_binomial(chances)
    trials = np.ceil(mean**2 / (mean - doubt))
    chance, k = mean / trials, np.arange(trials)
    widening = doubt * (1 + SHARED_ERROR**2 * doubt) / (mean * (1 - chance))
    correlation = max(widening - 1, 0) / (trials - 1)
    pull = correlation / (1 - correlation)
    odds = (chance + k * pull) / (1 - chance + (trials - 1 - k) * pull)
    return _from_ratios((trials - k) / (k + 1) * odds)


def _from_ratios(ratios: Floats) -> tuple[int, Floats]:
    """The first count that matters and the masses from it on, given each over the one before."""
    logs = np.append(0, np.cumsum(np.log(ratios)))
    first, last = np.flatnonzero(logs > logs.max() - 30)[[0, -1]]
    masses = np.exp(logs[first : last + 1] - logs.max())
    return int(first), masses / masses.sum()


def passes_filters(chances: Floats, threshold: float, max_objects: int | None) -> Mask:
    """Which objects are at least as likely as `threshold` and among the `max_objects` likeliest."""
    kept = chances >= checks.share(threshold, "threshold", closed=True)
    if max_objects is not None:
        most = as_count(max_objects, "max_objects", least=0)
        kept[np.argsort(-chances, kind="stable")[most:]] = False
    return kept
