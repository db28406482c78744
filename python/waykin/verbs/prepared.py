"""From a collection to the curves and the kernel that Rust works on."""

from collections.abc import Hashable
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin.collection.fixes import Clock, Fixes
from waykin.measures import Measure
from waykin.verbs.inputs import Batch, check_comparable

# Collections never change, so what is derived from one can last as long as it does.
_CURVES: WeakKeyDictionary[Fixes, dict[Hashable, _core.Curves]] = WeakKeyDictionary()
_PLACE_CODES: WeakKeyDictionary[Fixes, dict[Any, int]] = WeakKeyDictionary()


class Prepared:
    """One side of a comparison, which must not be empty, and the kernel that suits it."""

    def __init__(self, batch: Batch, measure: Measure, threads: int | None = None) -> None:
        self.fixes, self.measure, self._threads = batch.fixes, measure, threads
        self.kernel = measure._kernel_for(_geometry(self.fixes), self.fixes)
        self.curves = self._curves(self.fixes)

    def other(self, batch: Batch) -> _core.Curves:
        """The curves of another side, in the terms of this one."""
        check_comparable(self.fixes, batch.fixes, self.measure)
        if batch.fixes.clock is Clock.UNIT:
            self.measure._kernel_for(_geometry(batch.fixes), batch.fixes)  # Refuses a duration.
        return self._curves(batch.fixes)

    def _curves(self, fixes: Fixes) -> _core.Curves:
        needs, control = self.measure.needs, (self._threads, None)
        if (rows := self.measure._table_rows(fixes)) is not None:
            return _core.Curves(fixes.offsets, (_core.Geometry.TABLE, rows), None, None, control)
        if "places" in needs:
            return _core.Curves(fixes.offsets, None, None, self._places(fixes), control)
        known = _CURVES.setdefault(fixes, {})
        if needs not in known:
            assert fixes.points is not None
            points = _geometry(fixes), np.ascontiguousarray(fixes.points)
            ticks = fixes.ticks() if "times" in needs else None
            known[needs] = _core.Curves(fixes.offsets, points, ticks, None, control)
        return known[needs]

    def _places(self, fixes: Fixes) -> NDArray[np.uint32]:
        """Codes that are equal just where the labels are, on both sides."""
        ours = self.fixes.place_labels
        assert ours is not None
        assert fixes.places is not None
        if fixes.place_labels is ours:
            return fixes.places.view(np.uint32)
        if (codes := _PLACE_CODES.get(self.fixes)) is None:
            visited = self.fixes.visited_places()
            codes = dict(zip(ours[visited].tolist(), visited.tolist(), strict=True))
            _PLACE_CODES[self.fixes] = codes
        unused = count(len(ours))
        return fixes.recode_places(lambda label: codes.get(label, next(unused)))


def _geometry(fixes: Fixes) -> _core.Geometry:
    if fixes.lonlat:
        return _core.Geometry.SPHERE
    has_height = fixes.points is not None and fixes.points.shape[1] == 3
    return _core.Geometry.SOLID if has_height else _core.Geometry.PLANE
