"""A file's bytes, unpacked within limits."""

import importlib
import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, Any

from waykin._memory import check_room

FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".txt"], "text"),
    **dict.fromkeys([".parquet", ".pq", ".geoparquet"], "parquet"),
    **dict.fromkeys([".geojson", ".geojsonl", ".geojsons"], "geojson"),
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], "json"),
    **dict.fromkeys([".gpkg", ".shp", ".fgb"], "gis"),
    **dict.fromkeys([".gpx", ".tcx", ".kml", ".fit"], "tracks"),
    ".plt": "plt",
}

MOST_EXPANSION = 200
"""Tracks shrink up to about fiftyfold, and gzip shrinks one repeated byte a thousandfold."""
ALWAYS_UNPACKED = 16 << 20
"""Bytes that any archive may give."""

_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_CODECS = {".gz": "gzip", ".zst": _ZSTD, ".bz2": "bz2", ".xz": "lzma"}
_ARCHIVES = (".zip", ".kmz")


def is_packed(file: Path) -> bool:
    """Whether the file's name says that it is compressed."""
    return file.suffix.lower() in (*_CODECS, *_ARCHIVES)


def unpacked_name(file: Path) -> Path:
    """The name without the ending of its compression."""
    return file.with_suffix("") if file.suffix.lower() in (*_CODECS, ".zip") else file


def ending_of(file: Path) -> str:
    """The ending of what the file holds, in lower case."""
    ending = unpacked_name(file).suffix.lower()
    if file.suffix.lower() == ".zip" and ending not in FORMATS:
        import zipfile

        with blaming(file), zipfile.ZipFile(file) as archive:
            names = _data_members(archive.namelist())
        return PurePosixPath(names[0]).suffix.lower() if names else ""
    return ".kml" if ending == ".kmz" else ending


@contextmanager
def open_bytes(file: Path) -> Iterator[IO[bytes]]:
    """The file's content, decompressed as its name says."""
    ending = file.suffix.lower()
    with ExitStack() as opened:
        packed = opened.enter_context(file.open("rb"))
        if ending in _CODECS:  # Imported late, as some builds of Python lack some of them.
            stream = opened.enter_context(importlib.import_module(_CODECS[ending]).open(packed))
        elif ending in _ARCHIVES:
            import zipfile

            archive = opened.enter_context(zipfile.ZipFile(packed))
            names = _data_members(archive.namelist())
            if len(names) != 1:
                raise ValueError(f"it holds {len(names)} data files, not one: unzip it")
            stream = opened.enter_context(archive.open(names[0]))
        else:
            yield packed
            return
        yield io.BufferedReader(_Unpacking(stream, packed), 1 << 16)


def read_whole(file: Path, growth: int) -> bytes:
    """All the content of a file, if memory can hold the `growth` times as much to parse it."""
    content = io.BytesIO()
    with open_bytes(file) as stream:
        while content.write(stream.read(1 << 22)):
            check_room(
                content.tell() * growth,
                f"parsing the first {content.tell():,} bytes of {file}",
                "cut it into several files, or convert it to CSV or Parquet",
            )
    return content.getvalue()


@contextmanager
def blaming(file: Path) -> Iterator[None]:
    """Report a damaged or malformed file as a ValueError that names it."""
    try:
        yield
    except (PermissionError, MemoryError, ImportError, Warning):
        raise
    except RecursionError:
        raise ValueError(
            f"cannot read {file}: it is nested hundreds of levels deep, which no track file is"
        ) from None
    except Exception as error:  # Each decompressor and parser has exceptions of its own.
        raise ValueError(f"cannot read {file}: {error}") from error


def _data_members(names: list[str]) -> list[str]:
    """The files of known kinds in an archive, without the notes that lie beside others."""
    members = [(name, PurePosixPath(name.lower())) for name in names]
    known = {
        name: path.suffix
        for name, path in members
        if path.suffix in FORMATS and not any(part[0] in "._" for part in path.parts)
    }
    return [name for name, ending in known.items() if ending not in (".txt", ".json")] or [*known]


class _Unpacking(io.RawIOBase):
    """A stream that fails once it has given far more than it has taken."""

    def __init__(self, unpacked: Any, packed: IO[bytes]) -> None:
        self._unpacked, self._packed, self._given = unpacked, packed, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._unpacked.readinto(memoryview(buffer)[: 1 << 20])
        self._given += count
        if self._given > ALWAYS_UNPACKED and self._given > MOST_EXPANSION * self._packed.tell():
            raise ValueError(
                f"it expands more than {MOST_EXPANSION}-fold, which tracks do not: "
                "if you trust it, unpack it first"
            )
        return count
