"""Reading a matrix from disk."""

from __future__ import annotations

from functools import cached_property
from itertools import combinations_with_replacement
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from waykin._memory import allocate
from waykin.collection.fixes import read_only
from waykin.collection.selection import as_index, as_indices
from waykin.store.fingerprint import spelled_out
from waykin.store.layout import PathLike, Store, as_path

_TAKE_LESS = "read some rows at a time, as in matrix[:1000]"


class StoredMatrix:
    """A square matrix on disk, as `pdist_to_zarr` and `open_matrix` return it.

    ``matrix[i]`` is a row, ``matrix[i, j]`` a distance and ``matrix[a:b, c:d]`` a block, each read
    when asked for. Reading a part that is unfinished or damaged is an error that names it. A
    pickle holds only the path.

    Parameters
    ----------
    path : str or path-like
        Its folder.

    Examples
    --------
    >>> import waykin as wk
    >>> matrix = wk.pdist_to_zarr(["home", "hole", "work"], wk.Edit(), "words.zarr")
    >>> matrix.is_complete, matrix[0].tolist()
    (True, [0.0, 2.0, 6.0])
    """

    def __init__(self, path: PathLike) -> None:
        self._store = Store(as_path(path))

    @property
    def path(self) -> Path:
        """Its folder."""
        return self._store.path

    @cached_property
    def ids(self) -> NDArray[Any]:
        """The id of each row and column."""
        return read_only(self._store.ids())

    @property
    def shape(self) -> tuple[int, int]:
        """The number of trajectories, twice."""
        return len(self), len(self)

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of its distances."""
        return self._store.grid.dtype

    @property
    def block_size(self) -> int:
        """Reading this many rows, from a multiple of it, costs little more than reading one."""
        return self._store.grid.size

    @property
    def is_complete(self) -> bool:
        """Whether every block has been written by now."""
        return not len(self._store.missing())

    def block(self, rows: Any, columns: Any) -> NDArray[np.floating[Any]]:
        """Read each of `rows` against each of `columns`.

        Parameters
        ----------
        rows, columns : slice, mask or list of int
            The trajectories along each axis.

        Returns
        -------
        numpy.ndarray
            A row for each of `rows`.

        Examples
        --------
        >>> import waykin as wk
        >>> matrix = wk.pdist_to_zarr(["home", "hole", "work"], wk.Edit(), "words.zarr")
        >>> matrix.block([0], [1, 2]).tolist()
        [[2.0, 6.0]]
        """
        rows, columns = as_indices(rows, len(self)), as_indices(columns, len(self))
        what = f"a block of {len(rows):,} by {len(columns):,} distances"
        out = allocate((len(rows), len(columns)), self.dtype, what, _TAKE_LESS)
        across = self._by_block(columns)
        for row, out_rows, its_rows in self._by_block(rows):
            for column, out_columns, its_columns in across:
                distances = self._store.read((row, column))
                out[np.ix_(out_rows, out_columns)] = distances[np.ix_(its_rows, its_columns)]
        return out

    def condensed(self) -> NDArray[np.floating[Any]]:
        """Read the whole matrix into memory.

        Returns
        -------
        numpy.ndarray
            The distances, in the order of `pdist`.

        Examples
        --------
        >>> import waykin as wk
        >>> matrix = wk.pdist_to_zarr(["home", "hole", "work"], wk.Edit(), "words.zarr")
        >>> matrix.condensed().tolist()
        [2.0, 6.0, 6.0]
        """
        count, grid = len(self), self._store.grid
        what = f"the matrix of {count:,} trajectories"
        out = allocate((count * (count - 1) // 2,), self.dtype, what, _TAKE_LESS)
        for row, column in combinations_with_replacement(range(grid.side), 2):
            columns = grid.span(column)
            for i, distances in zip(grid.span(row), self._store.read((row, column)), strict=True):
                j = max(i + 1, columns.start)
                start = i * (2 * count - i - 1) // 2 + j - i - 1
                out[start : start + columns.stop - j] = distances[j - columns.start :]
        return out

    def _by_block(self, indices: NDArray[np.int64]) -> list[tuple[int, Any, Any]]:
        """Each block that `indices` touch, which of them fall in it, and where."""
        blocks, offsets = np.divmod(indices, self.block_size)
        order = np.argsort(blocks, kind="stable")
        touched, starts = np.unique(blocks[order], return_index=True)
        groups = zip(touched.tolist(), np.split(order, starts)[1:], strict=True)
        return [(block, members, offsets[members]) for block, members in groups]

    def __getitem__(self, key: Any) -> Any:
        keys = key if isinstance(key, tuple) else (key, slice(None))
        if len(keys) != 2:
            raise IndexError(f"a matrix has 2 axes, not {len(keys)}")
        if all(np.ndim(part) for part in keys):
            # NumPy would pair the lists off, which is seldom what is meant.
            raise TypeError("for lists of both rows and columns, use matrix.block(rows, columns)")
        rows, columns = (
            [as_index(int(part), len(self))] if _is_integer(part) else part for part in keys
        )
        kept = tuple(0 if _is_integer(part) else slice(None) for part in keys)
        return self.block(rows, columns)[kept]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a matrix on disk cannot become an array without a copy")
        return np.asarray(self[:], dtype)

    def __len__(self) -> int:
        return self._store.grid.trajectories

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.path,)

    def __repr__(self) -> str:
        missing, blocks = len(self._store.missing()), self._store.grid.blocks
        state = f", unfinished: {missing:,} of {blocks:,} blocks missing" if missing else ""
        measure = describe(self._store.header["measure"])
        return f"<StoredMatrix of {len(self):,} trajectories by {measure} at {self.path}{state}>"


def open_matrix(path: PathLike) -> StoredMatrix:
    """Open what `pdist_to_zarr` wrote, or is still writing, for reading.

    Parameters
    ----------
    path : str or path-like
        Its folder.

    Returns
    -------
    StoredMatrix
        The matrix, which reads from disk when indexed.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, 0)], [(3, 4)]], ids=["a", "b"])
    >>> _ = wk.pdist_to_zarr(trips, wk.DTW(), "dtw.zarr")
    >>> matrix = wk.open_matrix("dtw.zarr")
    >>> matrix.ids.tolist(), float(matrix[1, 0])
    (['a', 'b'], 5.0)
    """
    return StoredMatrix(path)


def describe(measure: dict[str, Any]) -> str:
    """A store's record of its measure, written as a call."""
    options = ", ".join(
        f"{name}={value!r}" for name, value in spelled_out(measure)["options"].items()
    )
    precision = " in single precision" if "precision" in measure else ""
    return f"{measure['name']}({options}){precision}"


def _is_integer(key: object) -> bool:
    return isinstance(key, int | np.integer) and not isinstance(key, bool)
