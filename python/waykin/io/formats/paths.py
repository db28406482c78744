"""Finding the files that a path, a folder or a pattern means, and opening them."""

import glob
import importlib
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

PathLike = str | os.PathLike[str]

FORMATS = {
    **dict.fromkeys([".csv", ".tsv", ".txt"], "text"),
    **dict.fromkeys([".parquet", ".pq", ".geoparquet"], "parquet"),
    **dict.fromkeys([".geojson", ".json"], "geojson"),
    **dict.fromkeys([".gpkg", ".shp", ".fgb"], "gis"),
    ".gpx": "gpx",
    ".plt": "plt",
}
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_CODECS = {".gz": "gzip", ".zst": _ZSTD, ".bz2": "bz2", ".xz": "lzma"}
_OFTEN_NOTES = (".txt", ".json")


def find_files(where: PathLike | Iterable[PathLike]) -> list[Path]:
    """The files meant, each once. Those of a folder or a pattern come in order of name."""
    is_frame = hasattr(type(where), "columns")
    is_list = isinstance(where, Iterable) and not (is_frame or isinstance(where, str | bytes))
    files = []
    for entry in cast("Iterable[object]", where) if is_list else [where]:
        if not isinstance(entry, str | os.PathLike):
            raise TypeError(
                f"expected a path or a pattern, not a {type(entry).__name__}: "
                "use Trajectories.from_frame for a data frame"
            )
        files += _expand(os.fspath(entry))
    if not files:
        raise ValueError("the list of files is empty")
    return list(dict.fromkeys(file.absolute() for file in files))


def common_format(files: list[Path]) -> str:
    """The format that all the files share. Any unknown ending is taken for delimited text."""
    examples = {FORMATS.get(_ending(file)) or _by_content(file): file for file in files}
    if len(examples) > 1:
        one, other, *_ = examples.values()
        raise ValueError(
            f"{one} and {other} have different formats: "
            f'read one kind at a time, with a pattern such as "*{one.suffix}"'
        )
    return next(iter(examples))


def short_names(files: list[Path]) -> list[str]:
    """Each path below the folder that they share, without endings if it needs none."""
    root = os.path.commonpath([file.parent for file in files])
    paths = [file.relative_to(root) for file in files]
    bare = [_unpacked(path).with_suffix("") for path in paths]
    return [path.as_posix() for path in (bare if len(set(bare)) == len(bare) else paths)]


def open_bytes(file: Path) -> IO[bytes]:
    """The file's content, decompressed as its name says."""
    ending = file.suffix.lower()
    if ending in _CODECS:  # Imported late, as some builds of Python lack some of them.
        return cast("IO[bytes]", importlib.import_module(_CODECS[ending]).open(file))
    if ending == ".zip":
        import zipfile

        with zipfile.ZipFile(file) as archive:
            members = _data_files([Path(name) for name in archive.namelist()])
            if len(members) != 1:
                raise ValueError(f"it holds {len(members)} data files, not one: unzip it")
            return archive.open(members[0].as_posix())
    return file.open("rb")


def check_intact(file: Path) -> None:
    """Unpack the file to its end, where any damage shows."""
    with open_bytes(file) as stream:
        while stream.read(1 << 20):
            pass


def is_packed(file: Path) -> bool:
    """Whether the file's name says that it is compressed."""
    return file.suffix.lower() in (*_CODECS, ".zip")


def _expand(entry: str) -> list[Path]:
    path = Path(entry).expanduser()
    if "://" in entry:
        raise ValueError(f"{entry} is not a local path: download the file first")
    # A name that exists is never a pattern, whatever brackets or stars it has.
    matches = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    files = []
    for match in sorted(matches):
        if match.is_dir():
            inside = [file.relative_to(match) for file in match.rglob("*") if file.is_file()]
            files += [match / file for file in sorted(_data_files(inside))]
        else:
            files.append(match)
    if not files:
        problem = "holds no data file" if path.is_dir() else "matches no file"
        raise FileNotFoundError(f"{entry} {problem} (the working folder is {Path.cwd()})")
    return files


def _data_files(paths: list[Path]) -> list[Path]:
    """Leave out hidden files, unknown kinds, and notes that lie beside data of another kind."""
    shown = [path for path in paths if not any(part[0] in "._" for part in path.parts)]
    known = [path for path in shown if _ending(path) in FORMATS or path.suffix == ".zip"]
    return [path for path in known if _ending(path) not in _OFTEN_NOTES] or known


def _by_content(file: Path) -> str:
    if _ending(file) in (".xlsx", ".xls", ".ods", ".feather", ".arrow", ".pkl", ".kml", ".jsonl"):
        raise ValueError(
            f"cannot read {file.name}: save it as CSV or Parquet, "
            "or load it as a data frame and use Trajectories.from_frame"
        )
    with file.open("rb") as stream:
        return "parquet" if stream.read(4) == b"PAR1" else "text"


def _unpacked(file: Path) -> Path:
    return file.with_suffix("") if is_packed(file) else file


def _ending(file: Path) -> str:
    return _unpacked(file).suffix.lower()


@contextmanager
def blaming(file: Path) -> Iterator[None]:
    """Report a damaged or malformed file as a ValueError that names it."""
    try:
        yield
    except (PermissionError, MemoryError, ImportError):
        raise
    except Exception as error:  # Each decompressor and parser has exceptions of its own.
        raise ValueError(f"cannot read {file}: {error}") from error
