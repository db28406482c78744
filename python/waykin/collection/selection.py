"""Reading which trajectories or fixes a user selects."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.columns import is_missing


def as_index(index: int, count: int) -> int:
    """The non-negative form of one index."""
    if not -count <= index < count:
        raise IndexError(f"index {index} is out of range for {count:,} trajectories")
    return index % count


def as_indices(key: Any, count: int) -> NDArray[np.int64]:
    """The non-negative indices that a slice, a mask or a list selects."""
    if isinstance(key, slice):
        return np.arange(*key.indices(count))
    array = np.asarray(key.filled(False) if np.ma.isMaskedArray(key) and key.dtype == bool else key)
    is_list = array.ndim == 1 and not isinstance(key, tuple)
    if not is_list or (array.size and array.dtype.kind not in "biu"):
        raise TypeError(
            "select trajectories by an index, a slice, a mask or a list of indices; "
            "to select by id, write trips[trips.ids == id]"
        )
    if array.dtype.kind == "b":
        if len(array) != count:
            raise IndexError(f"the mask has {len(array):,} values for {count:,} trajectories")
        return np.flatnonzero(array)
    if array.size:
        as_index(int(array.min()), count)
        as_index(int(array.max()), count)
    return array.astype(np.int64) % count


def as_fix_mask(mask: Any, count: int) -> NDArray[np.bool_]:
    """A truth for each fix. A null is false."""
    array = np.asarray(mask.filled(False) if np.ma.isMaskedArray(mask) else mask)
    if array.dtype == object and array.ndim == 1:
        array = np.array([not is_missing(truth) and truth for truth in array])
    if array.size and array.dtype != bool:
        raise TypeError(
            f"the mask must be True or False for each fix, not {array.dtype}: compare the values, "
            'as in trips["occupied"] == 1'
        )
    if array.shape != (count,):
        raise ValueError(
            f"the mask has shape {array.shape} for {count:,} fixes: give a value per fix, or "
            "select whole trajectories with trips[mask]"
        )
    return array.astype(bool, copy=False)
