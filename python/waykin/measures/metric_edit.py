"""The metric-based edit distance."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin import _core
from waykin._checks import one_of
from waykin.collection.fixes import Fixes
from waykin.measures.base import Measure, Need
from waykin.measures.ground import Ground


@dataclass(frozen=True, repr=False)
class MetricEdit(Measure):
    """The least total detour of the edits that turn one string of places into the other.

    Each place of the first is deleted, and each of the second inserted, at the change that this
    makes to the length of the path: ``d(before, x) + d(x, after) - d(before, after)``, or at an
    end the distance to the one neighbour. A checkpoint that was missed on the way costs little.

    Parameters
    ----------
    order : {"any", "insert_first"}
        ``"any"`` takes O(nm(n + m)) time, and strings of up to 6,000 places. ``"insert_first"``
        makes all insertions before any deletion, in O(nm).
    ground : (labels, matrix), optional
        A metric on places, such as travel times, to use instead of their positions.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.distance([(0, 0), (4, 3), (8, 0)], [(0, 0), (8, 0)], wk.MetricEdit())
    2.0
    >>> minutes = (["a", "b", "c"], [[0, 5, 8], [5, 0, 5], [8, 5, 0]])
    >>> wk.distance("abc", "ac", wk.MetricEdit(ground=minutes))
    2.0
    """

    order: Literal["any", "insert_first"] = "any"
    ground: tuple[Iterable[Hashable], ArrayLike] | Ground | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        one_of(self.order, "order", "any", "insert_first")
        if self.ground is not None and not isinstance(self.ground, Ground):
            if not isinstance(self.ground, tuple | list) or len(self.ground) != 2:
                raise TypeError("ground must be a pair: (labels, square matrix of distances)")
            self._set(ground=Ground(*self.ground))

    def _needs(self) -> list[Need]:
        return ["positions"] if self.ground is None else ["places"]

    def _kernel(self, fixes: Fixes) -> _core.Measure:
        insert_first = self.order == "insert_first"
        if isinstance(self.ground, Ground):
            return _core.Measure.metric_edit_on_table(self.ground.table, insert_first)
        return _core.Measure.metric_edit(fixes.geometry, insert_first)

    def _check(self, fixes: Fixes, ids: NDArray[Any]) -> None:
        if self.order != "any" or fixes.offsets[-1] <= _core.LONGEST_IN_ANY_ORDER:
            return
        lengths = fixes.lengths()
        if lengths.max() > _core.LONGEST_IN_ANY_ORDER:
            raise ValueError(
                f"trajectory {ids.item(int(lengths.argmax()))!r} has {lengths.max():,} places, but "
                f"edits in any order take cubic time and stop at {_core.LONGEST_IN_ANY_ORDER:,}: "
                'use MetricEdit("insert_first"), or split or simplify it'
            )

    def _table_rows(self, fixes: Fixes) -> NDArray[np.float64] | None:
        return self.ground.rows_of(fixes) if isinstance(self.ground, Ground) else None
