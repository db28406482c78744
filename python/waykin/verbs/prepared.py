"""From a collection to the curves and the kernel that Rust works on."""

from dataclasses import replace
from itertools import count
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin.collection.fixes import Clock, Fixes
from waykin.measures import Measure
from waykin.measures.base import Need, kernel_for, table_rows
from waykin.verbs.inputs import Batch, check_comparable

# Collections never change, so what is derived from one can last as long as it does.
_CURVES: WeakKeyDictionary[Fixes, dict[frozenset[Need], _core.Curves]] = WeakKeyDictionary()
_PLACE_CODES: WeakKeyDictionary[Fixes, dict[Any, int]] = WeakKeyDictionary()


class Prepared:
    """One side of a comparison, which must not be empty, and the kernel that suits it.

    Plain seconds take the clock of the side that they are `against`, so that a day wraps in either
    order.
    """

    def __init__(
        self,
        batch: Batch,
        measure: Measure,
        threads: int | None = None,
        *,
        against: Batch | None = None,
    ) -> None:
        self.fixes, self.measure, self._threads = batch.fixes, measure, threads
        self._clock = self.fixes.clock
        if against is not None and self._clock is Clock.SECONDS:
            check_comparable(self.fixes, against.fixes, measure)
            self._clock = against.fixes.clock
        is_own = self._clock is self.fixes.clock
        self.kernel = kernel_for(
            measure, self.fixes if is_own else replace(self.fixes, clock=self._clock)
        )
        self.curves = self._curves(self.fixes)

    def other(self, batch: Batch) -> _core.Curves:
        """The curves of another side, in the terms of this one."""
        fixes = batch.fixes
        check_comparable(self.fixes, fixes, self.measure)
        if fixes.clock is Clock.UNIT:
            kernel_for(self.measure, fixes)  # Refuses a duration.
        wraps_alone = fixes.clock is Clock.WRAPPING_DAY and self._clock is not fixes.clock
        if wraps_alone and "times" in self.measure.needs:
            raise ValueError(
                f"cannot search plain seconds for {Clock.WRAPPING_DAY.value}: give the indexed "
                'trips retime("day") too, or the queries retime("day", wrap=False)'
            )
        return self._curves(fixes)

    def _curves(self, fixes: Fixes) -> _core.Curves:
        needs, control = self.measure.needs, (self._threads, None)
        if "places" in needs:
            if (rows := table_rows(self.measure, fixes)) is not None:
                table = _core.Geometry.TABLE, rows
                return _core.Curves(fixes.offsets, table, None, None, control)
            if fixes.place_labels is not self.fixes.place_labels:
                return _core.Curves(fixes.offsets, None, None, self._recoded(fixes), control)
        known = _CURVES.get(fixes) or _CURVES.setdefault(fixes, {})
        if needs not in known:
            if "places" in needs:
                assert fixes.places is not None
                codes = fixes.places.view(np.uint32)
                known[needs] = _core.Curves(fixes.offsets, None, None, codes, control)
            else:
                ticks = fixes.ticks() if "times" in needs else None
                known[needs] = fixes.to_curves(ticks, self._threads)
        return known[needs]

    def _recoded(self, fixes: Fixes) -> NDArray[np.uint32]:
        """Codes that equal those of this side just where the labels do."""
        ours = self.fixes.place_labels
        assert ours is not None
        if (codes := _PLACE_CODES.get(self.fixes)) is None:
            visited = self.fixes.visited_places()
            codes = dict(zip(ours[visited].tolist(), visited.tolist(), strict=True))
            _PLACE_CODES[self.fixes] = codes
        unused = count(len(ours))
        return fixes.recode_places(lambda label: codes.get(label, next(unused)))
