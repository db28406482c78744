"""The measures that couple two trajectories in order, and take a time window."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Self

from waykin import _core
from waykin._checks import as_count, one_of
from waykin.collection.arguments import duration_ticks
from waykin.collection.fixes import Clock, Fixes
from waykin.durations import Duration, is_plain_number, to_seconds
from waykin.measures.base import Measure, Need

_TICKS_PER_DAY = 86_400e6


class Window(NamedTuple):
    """A time window as the kernels take it, in the ticks of one collection."""

    width: float
    ends: str
    period: float | None
    """After how long the clock repeats, if it does."""


class _Seconds(float):
    """Seconds that were given with a unit, and so are no fraction of a trip."""

    written: Duration

    @classmethod
    def of(cls, written: Duration) -> Self:
        seconds = cls(to_seconds(written, "window"))
        seconds.written = written
        return seconds

    def __repr__(self) -> str:
        return repr(self.written)


@dataclass(frozen=True, repr=False)
class _Windowed(Measure):
    window: Duration | None = None
    ends: Literal["overlap", "wait", "strict"] = field(default="overlap", kw_only=True)

    def __post_init__(self) -> None:
        one_of(self.ends, "ends", "overlap", "wait", "strict")
        if self.window is not None and not isinstance(self.window, _Seconds):
            plain = is_plain_number(self.window)
            self._set(
                window=to_seconds(self.window, "window") if plain else _Seconds.of(self.window)
            )

    def _needs(self) -> list[Need]:
        return ["positions"] if self.window is None else ["positions", "times"]


def window_of(measure: Measure, fixes: Fixes) -> Window | None:
    """The measure's time window, if it has one, on the clock of `fixes`."""
    if not isinstance(measure, _Windowed) or measure.window is None:
        return None
    width = duration_ticks(getattr(measure.window, "written", measure.window), "window", fixes)
    period = _TICKS_PER_DAY if fixes.clock is Clock.WRAPPING_DAY else None
    return Window(width, measure.ends, period)


@dataclass(frozen=True, repr=False)
class Frechet(_Windowed):
    """The shortest leash on which two objects can both travel their routes, never going back.

    ``min over walks of max over the walk of d(A(s), B(t))``, where both move along the straight
    lines (on the sphere, the great circles) between their fixes.

    Parameters
    ----------
    window : duration, optional
        Only points at most this far apart in time may be coupled: seconds, or text such as
        ``"5min"``. Exactly that far is allowed, also for decimal times such as 0.7 and 0.8. After
        ``retime("day")`` a pair is compared at the shift in whole days that brings the middles of
        their time spans nearest, and in a tie at the smaller shift.
    ends : {"overlap", "wait", "strict"}
        What a window makes of trips that start or end at different times. With ``"wait"`` an
        object waits at its first fix beforehand and at its last afterwards, so the distance is
        finite. ``"overlap"`` gives the same value, or infinity if one trip ends more than the
        window before the other starts. ``"strict"`` gives infinity if the starts, or the ends, are
        more than the window apart.
    speed : {"constant", "varying"}
        With ``"constant"`` each point of a segment has one time, and two fixes with the same time
        are a jump. With ``"varying"`` a point may have any time of its segment.

    Notes
    -----
    A wider window never gives a larger distance. For any window, no window <= varying speed <=
    constant speed, and varying speed <= `DiscreteFrechet`.

    Examples
    --------
    >>> import waykin as wk
    >>> road = [(0, 0), (100, 0)]
    >>> early, late = wk.Trajectories.from_arrays([road, road], [[0, 100], [30, 130]])
    >>> wk.distance(early, late, wk.Frechet())
    0.0
    >>> round(wk.distance(early, late, wk.Frechet(window="10s")), 9)
    20.0
    """

    speed: Literal["constant", "varying"] = field(default="constant", kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of(self.speed, "speed", "constant", "varying")

    @property
    def is_metric(self) -> bool:
        return self.window is None

    def _kernel(self, fixes: Fixes) -> _core.Measure:
        return _core.Measure.frechet(
            fixes.geometry, window_of(self, fixes), self.speed == "varying"
        )


@dataclass(frozen=True, repr=False)
class _OnFixes(_Windowed):
    band: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.band is not None:
            self._set(band=as_count(self.band, "band", 0))
            if self.window is not None:
                raise ValueError("give window= (in time) or band= (in fixes), not both")


@dataclass(frozen=True, repr=False)
class DiscreteFrechet(_OnFixes):
    """The Fréchet distance between the fixes alone.

    ``min over couplings of max over coupled (i, j) of d(a[i], b[j])``

    Parameters
    ----------
    window : duration, optional
        As for `Frechet`. Two fixes may be coupled if either is within the window of the span from
        the other's previous fix to its next, and a step that advances both must cross two segments
        that come within the window. So some coupling exists however the trips are sampled.
    ends : {"overlap", "wait", "strict"}
        As for `Frechet`.
    band : int, optional
        Instead of a window, the Sakoe-Chiba band on the numbers of the fixes, widened by the
        difference in length: ``-band - max(0, n - m) <= j - i <= band + max(0, m - n)``.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.distance([(0, 0), (8, 0)], [(0, 3), (4, 3), (8, 3)], wk.DiscreteFrechet())
    5.0
    """

    @property
    def is_metric(self) -> bool:
        return self.window is None and self.band is None

    def _kernel(self, fixes: Fixes) -> _core.Measure:
        return _core.Measure.discrete_frechet(fixes.geometry, window_of(self, fixes), self.band)


@dataclass(frozen=True, repr=False)
class DTW(_OnFixes):
    """Dynamic time warping: the least sum of distances, not of their squares.

    ``min over couplings of sum over coupled (i, j) of d(a[i], b[j])``

    Parameters
    ----------
    window : duration, optional
        As for `DiscreteFrechet`.
    ends : {"overlap", "wait", "strict"}
        As for `Frechet`.
    band : int, optional
        As for `DiscreteFrechet`.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.distance([(0, 0), (8, 0)], [(0, 3), (4, 3), (8, 3)], wk.DTW())
    11.0
    """

    def _kernel(self, fixes: Fixes) -> _core.Measure:
        return _core.Measure.dtw(fixes.geometry, window_of(self, fixes), self.band)
