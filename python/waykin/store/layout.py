"""The files of a store, as docs/large-sets.md describes them."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin._extras import require
from waykin.store import ids

FORMAT = 1

_CHECKSUM_BYTES = 4
_DRAFT = ".waykin-"
_PACKED = Path("distances", f"{_DRAFT}rest")
_REST = "ids", "typed_ids", "zarr.json"
"""The other members, in the order of their arrival: the last makes the folder a store."""

_IDS_PER_CHUNK = 1 << 16

PathLike: TypeAlias = str | os.PathLike[str]
Block: TypeAlias = tuple[int, int]
"""A row and a column of the grid. Only blocks on or above the diagonal exist."""


class Grid(NamedTuple):
    """A square matrix, cut into blocks of `size` by `size`."""

    trajectories: int
    size: int
    dtype: np.dtype[Any]

    @property
    def side(self) -> int:
        """The number of blocks along each axis."""
        return -(-self.trajectories // self.size)

    @property
    def blocks(self) -> int:
        """The number of blocks in a finished store."""
        return self.side * (self.side + 1) // 2

    @property
    def block_bytes(self) -> int:
        """The size of every block's file. Zarr pads those at the edge."""
        return self.size**2 * self.dtype.itemsize + _CHECKSUM_BYTES

    def span(self, position: int) -> range:
        """The trajectories in one row or column of blocks."""
        return range(position * self.size, min((position + 1) * self.size, self.trajectories))

    def pairs(self, block: Block) -> int:
        """How many different pairs a block holds."""
        height, width = (len(self.span(position)) for position in block)
        return height * (height - 1) // 2 if block[0] == block[1] else height * width


def as_path(path: PathLike) -> Path:
    """An absolute path, which means the same to every worker."""
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"path must name a folder, such as 'matrix.zarr', not {path!r:.60}")
    if "://" in os.fspath(path) or not os.fspath(path):
        raise ValueError(f"path must name a folder on a local or mounted disk, not {path!r}")
    return Path(path).expanduser().resolve()


def is_vacant(path: Path) -> bool:
    """Whether there is nothing at `path`, or only a folder that is empty but for drafts."""
    if not path.is_dir():
        return not path.exists()
    return all(entry.name.startswith(_DRAFT) for entry in path.iterdir())


def create(path: Path, grid: Grid, labels: NDArray[Any], origin: dict[str, Any]) -> None:
    """Make a store with no blocks at a vacant path. It opens only after `unpack`."""
    zarr = require("zarr", "zarr")
    kind, encoded = ids.encode(labels)
    header = {"format": FORMAT, "written_by": _core.VERSION, "ids": kind, **origin}
    # A folder that exists is kept: it may be a mount point, or someone's working directory.
    home = path if path.exists() else path.parent
    home.mkdir(parents=True, exist_ok=True)
    # Not `tempfile`'s: on Windows, what is moved out of that stays readable by its owner alone.
    draft = home / f"{_DRAFT}{secrets.token_hex(8)}"
    try:
        group = zarr.create_group(draft, zarr_format=3, attributes={"waykin": header})
        _write_ids(group, "ids", encoded)
        if kind == "json" and ((typed := ids.encode(labels, typed=True)[1]) != encoded).any():
            _write_ids(group, "typed_ids", typed)
        group.create_array(
            "distances",
            shape=(grid.trajectories,) * 2,
            chunks=(grid.size,) * 2,
            dtype=grid.dtype,
            fill_value=np.nan,  # Zarr's own default, 0, would pass for a distance.
            compressors=zarr.codecs.Crc32cCodec(),
            chunk_key_encoding={"name": "default", "separator": "/"},
        )
        _move_into_place(draft, path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _move_into_place(draft: Path, path: Path) -> None:
    source, target = draft, path
    if draft.parent == path:
        # All travels inside one member, so that one rename settles which run was first.
        (draft / _PACKED).mkdir()
        _move_rest(draft, draft / _PACKED)
        source, target = draft / "distances", path / "distances"
    try:
        source.rename(target)
    except OSError:
        # If another run was first, its store is checked like any that exists.
        if not (path / "distances").exists():
            raise


def unpack(path: Path) -> None:
    """Finish a store that `create` began in an existing folder, even if its run was killed."""
    if (path / _PACKED).is_dir():
        _move_rest(path / _PACKED, path)
        with suppress(FileNotFoundError):
            (path / _PACKED).rmdir()


def _move_rest(source: Path, target: Path) -> None:
    for member in _REST:
        with suppress(FileNotFoundError):  # The store has none, or another run has just moved it.
            (source / member).rename(target / member)


def _write_ids(group: Any, member: str, values: NDArray[Any]) -> None:
    array = group.create_array(member, data=values, chunks=(min(len(values), _IDS_PER_CHUNK) or 1,))
    # Zarr would read a lost file as ids of 0.
    array.attrs["files"] = array.nchunks_initialized


class Store:
    """An existing store. Zarr writes each block under another name and then renames it."""

    def __init__(self, path: Path, *, writable: bool = False) -> None:
        zarr = require("zarr", "zarr")
        if not path.exists():
            raise FileNotFoundError(f"there is no matrix at {path}: pdist_to_zarr writes one")
        try:
            self._group = zarr.open_group(path, mode="r+" if writable else "r", zarr_format=3)
            self.header: dict[str, Any] = self._group.attrs["waykin"]
            version = self.header["format"]
        except (ValueError, KeyError, TypeError, FileExistsError, NotADirectoryError):
            raise ValueError(
                f"{path} exists and is not a matrix from pdist_to_zarr: give another path"
            ) from None
        if version != FORMAT:
            raise ValueError(
                f"{path} has format {version!r}, and this release reads format {FORMAT}: "
                "upgrade waykin"
            )
        self.path = path
        with self._whole("distances"):
            # Otherwise Zarr scans every block to see whether it is all NaN.
            self._distances = self._group["distances"].with_config({"write_empty_chunks": True})
        self.grid = Grid(self._distances.shape[0], self._distances.chunks[0], self._distances.dtype)

    def ids(self) -> NDArray[Any]:
        """The id of each row."""
        member = "typed_ids" if (self.path / "typed_ids").exists() else "ids"
        with self._whole(member):
            array = self._group[member]
            if array.nchunks_initialized < array.attrs.get("files", 0):
                raise ValueError("a file is missing")
            return ids.decode(self.header["ids"], array[:])

    def missing(self) -> NDArray[np.int64]:
        """The blocks that are absent or, as after a power cut, short. Each is a row."""
        side = self.grid.side
        wanted = ~np.tri(side, k=-1, dtype=bool)
        for row in range(side):
            for file in self._folder(row).glob("*"):
                if file.name.isdecimal() and (column := int(file.name)) < side:
                    wanted[row, column] &= file.stat().st_size != self.grid.block_bytes
        return np.argwhere(wanted)

    def write(self, block: Block, distances: NDArray[Any]) -> None:
        """Save a finished block."""
        self._distances.blocks[block] = distances

    def read(self, block: Block) -> NDArray[Any]:
        """A block on either side of the diagonal, or an error if it is not whole."""
        row, column = block
        if row > column:
            return self.read((column, row)).T
        try:
            distances: NDArray[Any] = self._distances.blocks[block]
        except ValueError as error:
            raise ValueError(
                f"{self._folder(row) / str(column)} is damaged: delete that file, and run the "
                "same pdist_to_zarr call again"
            ) from error
        if np.isnan(distances[0, 0]):
            rows, columns = map(self.grid.span, block)
            raise ValueError(
                f"{self.path} is unfinished, and lacks rows {rows.start}:{rows.stop} by columns "
                f"{columns.start}:{columns.stop}: run the same pdist_to_zarr call again"
            )
        return distances

    @contextmanager
    def _whole(self, member: str) -> Iterator[None]:
        try:
            yield
        except (KeyError, ValueError, RuntimeError) as error:
            raise ValueError(
                f"{self.path / member} is damaged: copy it again from the original, or write the "
                "matrix to another path"
            ) from error

    def _folder(self, row: int) -> Path:
        return self.path / "distances" / "c" / str(row)
