"""Finding the files that a path, a folder or a pattern means, and telling their formats."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path, PurePath
from typing import cast

from waykin._warnings import warn
from waykin.io.formats.opening import FORMATS, blaming, ending_of, open_bytes, unpacked_name

PathLike = str | os.PathLike[str]

_AS_FRAMES = (".xlsx", ".xls", ".ods", ".feather", ".arrow", ".pkl", ".h5", ".nc", ".sqlite", ".db")
_TO_CONVERT = (".nmea", ".igc", ".gdb")
_OFTEN_NOTES = (".txt", ".json")
_NEVER_TRACKS = re.compile(
    r"(^|/)(__macosx|_delta_log|_temporary)/"
    r"|(^|/)(readme|licen[cs]e|citation|labels\.txt|thumbs\.db|_success|_(common_)?metadata)[^/]*$"
    r"|\.(md|rst|pdf|docx?|html?|jpe?g|png|gif|svg|heic|tiff?|mp4|mov|py|ipynb|r|ini|toml|ya?ml"
    r"|dbf|shx|prj|cpg|sbn|sbx|qix|qml|qmd|qgz|shp\.xml|crc|md5|sha256)$"
)
"""Manuals, pictures, programs, and what GIS programs and Spark put beside their data."""

_HEAD = 1 << 16
_GEOJSON = re.compile(
    rb'"type"\s*:\s*"Feature(Collection)?"|\A\W*(type"\s*:\s*"(Multi)?(Point|Line|Poly)|coordinates")'
)
_FIX_IN_JSON = re.compile(rb'"(?i:(\w*_)?lat(itude)?(e7)?|y|point)"\s*:|"Point"')
_LINE_IN_JSON = re.compile(rb'LineString"|"MovingPoint"|"(?i:lat(itude)?)"\s*:\s*[\[{]')
_DECIMAL = re.compile(rb"\d[.,]\d{3}")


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


def format_of(file: Path) -> str:
    """Which reader the file needs. Any unknown ending is taken for delimited text."""
    ending = ending_of(file)
    if ending in _AS_FRAMES:
        raise ValueError(
            f"cannot read {file.name}: save it as CSV or Parquet, "
            "or load it as a data frame and use Trajectories.from_frame"
        )
    if ending in _TO_CONVERT:
        raise ValueError(f"cannot read {file.name}: convert it to GPX or CSV, as GPSBabel can")
    if FORMATS.get(ending) == "json":
        return "geojson" if _GEOJSON.search(_head(file)) else "json"
    if ending in FORMATS:
        return FORMATS[ending]
    head = _head(file)
    if head.startswith(b"PAR1"):
        return "parquet"
    return "tracks" if re.match(rb"\W*<(\?xml|gpx|kml)", head) else "text"


def short_names(files: list[Path]) -> list[str]:
    """Each path below the folder that they share, without endings if it needs none."""
    root = os.path.commonpath([file.parent for file in files])
    paths = [file.relative_to(root) for file in files]
    bare = [unpacked_name(path).with_suffix("") for path in paths]
    return [path.as_posix() for path in (bare if len(set(bare)) == len(bare) else paths)]


def root_of(given: Iterable[PathLike]) -> Path:
    """The deepest folder that holds all the paths, and all that the patterns may match."""
    paths = [Path(path).expanduser().absolute() for path in given]
    is_plain = re.compile(r"[^*?\[]*").fullmatch
    fixed = [path if path.exists() else Path(*takewhile(is_plain, path.parts)) for path in paths]
    return Path(os.path.commonpath([path if path.is_dir() else path.parent for path in fixed]))


def warn_of_skipped(names: Iterable[PurePath | str], reason: str) -> None:
    """Name the first few of the files that were not read, if there are any."""
    if listed := list(map(str, names)):
        more = f" and {len(listed) - 5:,} more" if len(listed) > 5 else ""
        warn(f"skipped {', '.join(listed[:5])}{more}: {reason}")


def _expand(entry: str) -> list[Path]:
    path = Path(entry).expanduser()
    if "://" in entry:
        raise ValueError(f"{entry} is not a local path: download the file first")
    # A name that exists is never a pattern, whatever brackets or stars it has.
    matches = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    files = []
    for match in sorted(matches):
        files += _data_files(match) if match.is_dir() else [match]
    if not files:
        problem = "holds no data file" if path.is_dir() else "matches no file"
        raise FileNotFoundError(f"{entry} {problem} (the working folder is {Path.cwd()})")
    return files


def _data_files(folder: Path) -> list[Path]:
    """The folder's files of known kinds, with a warning of any other that might hold tracks."""
    names = {file: file.relative_to(folder).as_posix() for file in sorted(_walk(folder, set()))}
    possible = [file for file, name in names.items() if not _NEVER_TRACKS.search(name.lower())]
    known = [
        file
        for file in possible
        if (ending_of(file) in FORMATS or file.suffix.lower() == ".zip")
        and not re.search("(^|/)_", names[file])
    ]
    if any(ending_of(file) not in _OFTEN_NOTES for file in known):
        known = [file for file in known if ending_of(file) not in _OFTEN_NOTES or _has_fixes(file)]
    warn_of_skipped(
        [names[file] for file in sorted({*possible} - {*known})],
        f"not taken for tracks in {folder}. To read such a file, give its name or a pattern",
    )
    return known


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """The files that are not hidden. Unlike `rglob`, this follows links and hides no error."""
    seen.add(folder.resolve())
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith("."):
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and entry.resolve() not in seen:
            yield from _walk(entry, seen)


def _has_fixes(file: Path) -> bool:
    """Whether a text or JSON file begins like a track, and not like notes on one."""
    head = _head(file)
    if ending_of(file) == ".json":
        return bool(_LINE_IN_JSON.search(head)) or len(_FIX_IN_JSON.findall(head)) > 1
    lines = head.splitlines()
    return 2 * sum(len(_DECIMAL.findall(line)) > 1 for line in lines) > len(lines)


def _head(file: Path) -> bytes:
    """The first bytes, without the zeros that UTF-16 puts between letters."""
    with blaming(file), open_bytes(file) as stream:
        return stream.read(_HEAD).replace(b"\0", b"")
