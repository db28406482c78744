"""What a benchmark is made of: some data, two contenders, a target and a check of the answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from benches.tracks import Tracks

Call = Callable[[], Any]


class Absent(Exception):
    """A peer or a data set is not installed. The message says how to get it."""


@dataclass(frozen=True)
class Data:
    name: str
    draw: Callable[[np.random.Generator], Tracks]


@dataclass(frozen=True)
class Contender:
    name: str
    prepare: Callable[[Tracks], Call]
    """Converts the input and returns the call to time. Only that call is timed."""
    answer: Callable[[Any], Any] = lambda result: result
    """Puts the call's result into the form in which it is compared."""


@dataclass(frozen=True)
class Target:
    """The least speed-up over the other contender. Below 1, it bounds how much slower we are."""

    speedup: float
    for_avx512: bool = False

    def at(self, simd_level: str) -> float | None:
        """Half the lanes earn half the target, and narrower levels have none."""
        if not self.for_avx512 or simd_level == "avx512":
            return self.speedup
        return self.speedup / 2 if simd_level in ("avx2", "neon") else None


def beats_peer(times: float) -> Target:
    return Target(times, for_avx512=True)


def takes_at_most(times: float) -> Target:
    return Target(1 / times)


@dataclass(frozen=True)
class Check:
    claim: str
    holds: Callable[[Any, Any], bool]
    """Takes our answer, then theirs."""


def _close(rtol: float, atol: float) -> Callable[[Any, Any], bool]:
    return lambda a, b: np.shape(a) == np.shape(b) and np.allclose(a, b, rtol, atol)


EQUAL = Check("equal", np.array_equal)
CLOSE = Check("within 1e-9", _close(rtol=1e-9, atol=1e-6))
NEVER_BELOW = Check("never below", lambda ours, theirs: bool(np.all(ours >= theirs - 1e-3)))
WITHIN_1_MM = Check("within 1 mm", _close(rtol=1e-9, atol=1e-3))


@dataclass(frozen=True)
class Race:
    """A job that times two contenders on the same data."""

    name: str
    data: Data
    ours: Contender
    theirs: Contender
    target: Target | None = None
    check: Check | None = None
    """None where the two compute different things."""
    slow: bool = False
    their_share: float = 1
    """The part of the job that the other side does, if all of it would take too long."""


@dataclass(frozen=True)
class MemoryCap:
    """A job that measures how much memory one call adds. The call must pickle."""

    name: str
    data: Data
    ours: Contender
    megabytes: float
    slow: bool = False


Job = Race | MemoryCap
