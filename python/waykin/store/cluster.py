"""Filling a store on a Dask cluster. Import this only when a client is given."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from uuid import uuid4

import distributed

from waykin.store.blocks import Work
from waykin.store.layout import Block, Store

_PREFIX = "waykin "
"""A plugin's name goes on with the id of its client, and one of its own."""

_LEAST_QUEUED = 1000
"""Tasks that the scheduler knows of at once: enough to scale up by, and never all of them."""


class Delivery(distributed.WorkerPlugin):
    """Carries the collection to each worker once.

    Scattered data would die with its workers. The scheduler keeps a plugin, and gives it to any
    worker that joins or restarts.
    """

    def __init__(self, work: Work, header: dict[str, Any]) -> None:
        self.work, self.header = work, header


def fill(
    client: Any, store: Store, work: Work, blocks: Iterable[Block], report: Callable[[int], None]
) -> None:
    """Have the workers compute and write `blocks`. No distance passes through this process."""
    fixes = replace(work.fixes.without_unused_labels(), columns={})
    work = work._replace(fixes=fixes, threads=work.threads or 1)  # A task runs on each thread.
    name = f"{_PREFIX}{client.id} {uuid4()}"
    client.register_plugin(Delivery(work, store.header), name=name)
    tasks = (client.submit(write_block, name, store.path, block, pure=False) for block in blocks)
    queued: set[Any] = set()
    try:
        queued.update(islice(tasks, max(_LEAST_QUEUED, 4 * sum(client.nthreads().values()))))
        finishing: Any = distributed.as_completed(queued, loop=client.loop)  # type: ignore[no-untyped-call]
        done = 0
        for task in finishing:
            done += task.result()
            report(done)
            queued.remove(task)
            if (following := next(tasks, None)) is not None:
                queued.add(following)
                finishing.add(following)
    finally:
        if client.status == "running":
            client.cancel(list(queued))
            for unused in [name, *client.run_on_scheduler(_abandoned)]:
                with suppress(ValueError):  # Another run has just cleared it away.
                    client.unregister_worker_plugin(unused)


def _abandoned(dask_scheduler: Any) -> list[str]:
    """The plugins that killed runs left."""
    live = {_PREFIX + client for client in dask_scheduler.clients}  # An id may hold spaces.
    ours = (name for name in dask_scheduler.worker_plugins if name.startswith(_PREFIX))
    return [name for name in ours if name.rpartition(" ")[0] not in live]


def write_block(name: str, path: Path, block: Block) -> int:
    """On a worker, save one block and return its number of pairs."""
    delivery = distributed.get_worker().plugins[name]
    assert isinstance(delivery, Delivery)
    store = Store(path, writable=True) if path.exists() else None
    if store is None or (store.header, store.grid) != (delivery.header, delivery.work.grid):
        raise ValueError(
            f"a worker does not see this matrix at {path}: give a path on a disk that all the "
            "workers and this process share"
        )
    store.write(block, delivery.work.compute(block))
    return store.grid.pairs(block)
