"""Refusing results that memory cannot hold, before the work starts."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

SURELY_FITS = 64 << 20
"""Bytes for which it is not worth asking the operating system."""

_OWN_CGROUPS = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")
_MEMORY_CONTROLLERS = {
    "": ("memory.max", "anon"),  # Version 2.
    "memory": ("memory.limit_in_bytes", "total_rss"),  # Version 1.
}
"""The file that holds a group's limit, and the statistic of the memory that it cannot reclaim."""


class TooLargeError(MemoryError, ValueError):
    """The result would not fit in memory. The message gives its size and another way.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, 0)]])[[0] * 3_000_000]
    >>> try:
    ...     wk.pdist(trips, wk.DTW())
    ... except wk.TooLargeError as error:
    ...     print(str(error).split(", and")[0])
    the matrix of 3,000,000 trajectories would take 36.0 TB
    """


def available() -> int:
    """The bytes that this process can still use, within its control groups and its own limit."""
    import psutil

    room = [psutil.virtual_memory().available, *_room_in_cgroups()]
    if psutil.LINUX:
        process = psutil.Process()
        if (limit := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            room.append(limit - process.memory_info().vms)
    return max(0, min(room))


def _room_in_cgroups() -> Iterator[int]:
    """A container limits the root group, while SLURM and systemd limit one further down."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controller, path = line.split(":", 2)
        if controller in _MEMORY_CONTROLLERS:
            limit, used = _MEMORY_CONTROLLERS[controller]
            own = Path(path.lstrip("/"))
            for group in own, *own.parents:
                folder = _CGROUPS / controller / group
                with suppress(OSError, ValueError, KeyError):  # Hidden, or with no limit.
                    usage = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                    yield int((folder / limit).read_text()) - int(usage[used])


def check_room(size: float, what: str, remedy: str) -> None:
    """Refuse `what` if `size` bytes are not free."""
    if size > SURELY_FITS and size > (room := available()):
        raise TooLargeError(
            f"{what} would take {in_words(size)}, and {in_words(room)} of memory is free: {remedy}"
        )


def allocate(shape: tuple[int, ...], dtype: DTypeLike, what: str, remedy: str) -> NDArray[Any]:
    """An empty array. NumPy alone would grant far more than can be filled."""
    check_room(math.prod(shape) * np.dtype(dtype).itemsize, what, remedy)
    return np.empty(shape, dtype)


def in_words(size: float) -> str:
    """Bytes as MB, GB or TB."""
    power = 4 if size >= 1e12 else 3 if size >= 1e9 else 2
    return f"{size / 1000**power:,.1f} {'MGT'[power - 2]}B"
