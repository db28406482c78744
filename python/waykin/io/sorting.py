"""Sorting rows by trajectory and time with NumPy's vectorised sort."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def sort_order(owners: NDArray[np.int32], times: NDArray[Any] | None) -> NDArray[np.int64]:
    """The stable order by owner and then time: ``np.lexsort((times, owners))``, but faster."""
    keys = owners.astype(np.uint64)
    if times is None:
        return _refine(None, keys)
    if (owners[1:] >= owners[:-1]).all() and (
        (times[1:] >= times[:-1]) | (owners[1:] > owners[:-1])
    ).all():
        return np.arange(len(owners))
    ticks = _sortable(times)
    if _width(keys) + _width(ticks) >= 64:
        return _refine(_refine(None, ticks), keys)
    keys <<= np.uint64(_width(ticks))
    keys |= ticks
    del ticks
    return _refine(None, keys)


def _refine(order: NDArray[np.int64] | None, keys: NDArray[np.uint64]) -> NDArray[np.int64]:
    """Stably reorder the rows of `order` by `keys`.

    The vectorised sort is neither stable nor indirect, but becomes both when a row's position
    fills the low bits of its key. Keys too wide for the other bits go in turns, low digits first.
    """
    row_bits = len(keys).bit_length()
    for shift in range(0, _width(keys), 64 - row_bits):
        packed = keys.copy() if order is None else keys[order]
        packed >>= np.uint64(shift)
        packed <<= np.uint64(row_bits)
        packed |= np.arange(len(keys), dtype=np.min_scalar_type(len(keys)))
        packed.sort()
        packed &= np.uint64((1 << row_bits) - 1)
        order = packed.view(np.int64) if order is None else order[packed.view(np.int64)]
    assert order is not None
    return order


def _sortable(times: NDArray[Any]) -> NDArray[np.uint64]:
    """Unsigned integers in the order of the times, small if those are whole seconds."""
    if times.dtype.kind == "M":
        ticks = times.view(np.int64)
        seconds = ticks // 1_000_000
        ticks = seconds if (seconds * 1_000_000 == ticks).all() else ticks.copy()
    elif (np.rint(times) == times).all() and np.abs(times).max() < 2**53:
        ticks = times.astype(np.int64)
    else:  # The bits of a positive float, read as an integer, grow with it.
        ticks = np.abs(times).view(np.int64)
        np.negative(ticks, out=ticks, where=times < 0)
    ticks -= ticks.min()
    return ticks.view(np.uint64)


def _width(keys: NDArray[np.uint64]) -> int:
    return max(int(keys.max()).bit_length(), 1)
