"""Computing blocks, and filling a store with them on this machine."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin.collection.fixes import Fixes
from waykin.measures import Measure
from waykin.store.layout import Block, Grid, Store
from waykin.verbs.inputs import Batch
from waykin.verbs.prepared import Prepared


class Work(NamedTuple):
    """All that it takes to compute any block."""

    fixes: Fixes
    measure: Measure
    grid: Grid
    threads: int | None
    single: bool

    def compute(self, block: Block, report: Callable[[int], None] | None = None) -> NDArray[Any]:
        """Its distances. Only its own trips are prepared, so memory stays that of one block."""
        from scipy.spatial.distance import squareform

        rows, columns = map(self._batch, block)
        prepared, control = Prepared(columns, self.measure, self.threads), (self.threads, report)
        out = np.empty(self.grid.pairs(block), self.grid.dtype)
        if block[0] == block[1]:
            _core.pdist(prepared.kernel, prepared.curves, out, control, self.single)
            return np.asarray(squareform(out))
        _core.cdist(
            prepared.kernel, prepared.other(rows), prepared.curves, out, control, self.single
        )
        return out.reshape(len(rows.ids), len(columns.ids))

    def _batch(self, position: int) -> Batch:
        span = self.grid.span(position)
        return Batch(self.fixes.between(span.start, span.stop), np.arange(span.start, span.stop))


def each_block(blocks: NDArray[np.int64]) -> Iterator[Block]:
    """The rows of `Store.missing`, one at a time."""
    return ((int(row), int(column)) for row, column in blocks)


def fill(store: Store, work: Work, blocks: Iterable[Block], report: Callable[[int], None]) -> None:
    """Write each block while the next is computed. On Ctrl-C, a write under way is finished."""
    done = 0

    def report_part(pairs: int) -> None:
        report(done + pairs)

    with ThreadPoolExecutor(1, "waykin-writer") as writer:
        writing: Future[None] | None = None
        for block in blocks:
            distances = work.compute(block, report_part)
            previous, writing = writing, writer.submit(store.write, block, distances)
            if previous:
                previous.result()
            done += work.grid.pairs(block)
            report(done)
        if writing:
            writing.result()
