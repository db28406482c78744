"""The classic measures on positions, which ignore time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from waykin import _core
from waykin.collection.arguments import as_amount
from waykin.collection.fixes import Fixes
from waykin.geometry import LARGEST_COORDINATE, on_globe
from waykin.measures.base import Measure


@dataclass(frozen=True, repr=False)
class ERP(Measure):
    """Edit distance with real penalty (Chen and Ng, 2004).

    The cheapest alignment, where pairing two fixes costs ``d(a, b)`` and skipping one costs
    ``d(a, reference)``, at the borders too.

    Parameters
    ----------
    reference : sequence of float
        A position, in the data's own coordinates.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.distance([(1, 0), (3, 4)], [(1, 0)], wk.ERP(reference=(0, 0)))
    5.0
    """

    reference: Sequence[float]

    def __post_init__(self) -> None:
        try:
            point = np.asarray(self.reference, np.float64)
        except (TypeError, ValueError, OverflowError):
            point = np.empty(0)
        if point.shape not in ((2,), (3,)) or not (abs(point) <= LARGEST_COORDINATE).all():
            raise ValueError(
                f"reference must be one finite position, such as (0, 0), not {self.reference!r}"
            )
        self._set(reference=tuple(point.tolist()))

    @property
    def is_metric(self) -> bool:
        return True

    def _kernel(self, fixes: Fixes) -> _core.Measure:
        axes = 3 if fixes.geometry == _core.Geometry.SOLID else 2
        if len(self.reference) != axes:
            raise ValueError(f"reference={self.reference} must have the data's {axes} coordinates")
        if fixes.lonlat and not on_globe(np.array([self.reference])).all():
            raise ValueError(f"reference={self.reference} is off the globe: give (lon, lat)")
        return _core.Measure.erp(fixes.geometry, self.reference)


@dataclass(frozen=True, repr=False)
class _Tolerant(Measure):
    tolerance: float

    def __post_init__(self) -> None:
        unit = "metres or coordinate units"
        self._set(tolerance=as_amount(self.tolerance, "tolerance", unit, zero=True))


@dataclass(frozen=True, repr=False)
class EDR(_Tolerant):
    """Edit distance on real sequences (Chen, Özsu and Oria, 2005).

    The number of insertions, deletions and substitutions.

    Parameters
    ----------
    tolerance : float
        Fixes at most this far apart are equal: metres, or the unit of planar coordinates.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.distance([(0, 0), (5, 0), (9, 0)], [(0, 1), (5, 7)], wk.EDR(tolerance=1))
    2.0
    """

    def _kernel(self, fixes: Fixes) -> _core.Measure:
        return _core.Measure.edr(fixes.geometry, self.tolerance)


@dataclass(frozen=True, repr=False)
class LCSS(_Tolerant):
    """``1 - (longest common subsequence) / min(n, m)`` (Vlachos, Kollios and Gunopulos, 2002).

    Parameters
    ----------
    tolerance : float
        Fixes at most this far apart are equal: metres, or the unit of planar coordinates.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.distance([(0, 0), (5, 0), (9, 0)], [(0, 1), (5, 7)], wk.LCSS(tolerance=1))
    0.5
    """

    def _kernel(self, fixes: Fixes) -> _core.Measure:
        return _core.Measure.lcss(fixes.geometry, self.tolerance)


@dataclass(frozen=True, repr=False)
class Hausdorff(Measure):
    """The largest distance from a fix of either trajectory to the other's polyline.

    Points between fixes are not measured from, so this is not quite a metric.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.distance([(0, 0), (8, 0)], [(8, 0), (4, 3), (0, 0)], wk.Hausdorff())
    3.0
    """

    def _kernel(self, fixes: Fixes) -> _core.Measure:
        return _core.Measure.hausdorff(fixes.geometry)


@dataclass(frozen=True, repr=False)
class SSPD(Measure):
    """The symmetrised segment-path distance (Besse, Guillouet, Loubes and Royer, 2016).

    The mean distance from the fixes of one trajectory to the other's polyline, averaged over
    the two directions.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.distance([(0, 0), (8, 0)], [(8, 0), (4, 3), (0, 0)], wk.SSPD())
    0.5
    """

    def _kernel(self, fixes: Fixes) -> _core.Measure:
        return _core.Measure.sspd(fixes.geometry)
