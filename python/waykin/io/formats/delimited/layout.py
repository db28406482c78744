"""Finding how a text file is laid out: its header, its separator and its columns."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from waykin.columns import Column
from waykin.io.formats.opening import ending_of
from waykin.io.names import has_degrees, is_usual, plain
from waykin.io.options import Options
from waykin.io.table import FILE, relabel, texts_of

HEAD_LINES = 200
"""The start of a file in which the header must lie."""

MOST_COLUMNS = 2_000

_SEPARATORS = "\t;|,"
"""Commas come last, since they may be decimal marks."""
_SEPARATOR = re.compile(f"[{_SEPARATORS}]")
_NUMBER_CELL = re.compile(r""",[ "]*[-+]?\.?\d""")
_LOOKED_AT = 100_000
"""The characters of a line that are looked at."""


@dataclass(frozen=True)
class Layout:
    """How a text file is laid out."""

    first_row: int
    """How many lines come before the data."""
    separator: str
    """A space stands for any run of them."""
    names: tuple[str, ...]
    """Empty if the file is."""


_GEOLIFE = Layout(6, ",", ("lat", "lon", "", "altitude", "", "date", "time"))
_GUARD = re.compile(r"\A'(?='*(\s*[=+@-]|[\t\r]))")
"""The apostrophe that keeps a spreadsheet from taking text for a formula."""


def file_layout(file: Path, head: Sequence[bytes], options: Options) -> Layout:
    """The layout of a file that starts with these lines of UTF-8."""
    if ending_of(file) == ".plt" and options.columns is None:
        return _GEOLIFE
    return _layout_of([line.decode() for line in head], options)


def file_facts(
    files: Mapping[Path, str], layouts: Iterable[Layout]
) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The columns that have one value for each file, and the options that the format settles."""
    per_file = {FILE: list(files.values())}
    if any(layout is not _GEOLIFE for layout in layouts):
        return per_file, {}
    folders = [file.parts[-3:-1] for file in files]
    if all(names[1:] == ("Trajectory",) for names in folders):
        per_file |= {"user": [names[0] for names in folders], "trajectory": per_file[FILE]}
    return per_file, {"tz": "UTC"}  # The format's times are in UTC without saying so.


def column_keys(layout: Layout, names: dict[tuple[str, int], str]) -> list[str]:
    """A safe SQL name for each column, the same in every file however it is capitalised."""
    keys, seen = [], Counter[str]()
    numbers, taken = {key: k for k, key in enumerate(names)}, set(names.values())
    for name in (_GUARD.sub("", name) for name in layout.names):
        # Speeds in two units are two columns, but latitudes are one.
        alike = plain(name) if is_usual(name) else re.sub(r"[\s_-]", "", name).casefold()
        seen[alike] += 1
        key = alike, seen[alike]
        taken.add(names.setdefault(key, f"{name} ({key[1]})" if name and name in taken else name))
        keys.append(f"c{numbers.setdefault(key, len(numbers))}")
    return keys


def unguarded(column: Column) -> Column:
    """The column without its guards against formulas."""
    if "'" not in "".join(texts := texts_of(column)):
        return column
    return relabel(column.values, [_GUARD.sub("", text) for text in texts])


def _layout_of(lines: Sequence[str], options: Options) -> Layout:
    lines, columns = [line[:_LOOKED_AT] for line in lines], options.columns
    start = _header_line(lines, options) if columns is None else _first_data_line(lines, columns)
    sample = [line.strip(" ") for line in lines[start:] if line.strip()][:20]
    if not sample:
        return Layout(0, ",", tuple(() if columns is None else columns))
    width = 0 if columns is None else len(columns)
    splits = {
        mark: [_split(line, mark) for line in sample] for mark in _SEPARATORS if mark in sample[0]
    }
    separator = max(splits, key=lambda mark: _evenness(splits[mark], width), default=" ")
    if separator == " " and (width == 1 or " " not in sample[0]):
        separator = ","
    first, *others = splits.get(separator) or [_split(line, separator) for line in sample]
    if len(first) > MOST_COLUMNS:
        raise ValueError(
            f"line {start + 1} has over {MOST_COLUMNS:,} columns: give a row to each fix"
        )
    if columns is None:
        # A separator at the end of the header alone adds no column.
        while len(first) > 1 and not first[-1].strip() and all(len(r) < len(first) for r in others):
            first.pop()
        return Layout(start + 1, separator, tuple(cell.strip() for cell in first))
    if len(first) < width or any(first[width:]):
        raise ValueError(
            f"columns= has {width} names but line {start + 1} has {len(first)} values: "
            "name every column"
        )
    return Layout(start, separator, tuple(columns))


def _evenness(rows: list[list[str]], width: int) -> tuple[bool, bool, int]:
    """How well a separator fits: whether it splits most lines as it does the first."""
    first = len(rows[0])
    alike = sum(len(row) == first for row in rows)
    return first == width, first > 1 and 2 * alike > len(rows), sum(map(is_usual, rows[0]))


def _header_line(lines: Sequence[str], options: Options) -> int:
    """The line that has most of the names that we look for. Any above it are a title."""
    given = options.id, options.time, options.lon, options.lat, options.x, options.y, options.place
    wanted = frozenset(plain(name) for name in given if isinstance(name, str))
    scores, data = {}, None
    for number, line in enumerate(lines):
        is_data = _numbers_in(line) >= 2
        if line.strip(" " + _SEPARATORS) and not (is_data and data is not None):
            scores[number] = _score(line, wanted)
            data = number if is_data else data
        if is_data and max(scores.values()) >= 4:
            break
    if any(scores.values()):
        return max(scores, key=lambda n: (scores[n], _SEPARATOR.search(lines[n]) is not None))
    if data is not None and data == min(scores):
        raise ValueError(
            f"it starts with data, {lines[data][:80]!r}, and not a header: name its columns, "
            'as in columns=["id", "time", "lon", "lat"]'
        )
    return 0 if data is None else max(number for number in scores if number < data)


@lru_cache(maxsize=HEAD_LINES)
def _score(line: str, wanted: frozenset[str]) -> int:
    cells = [cell for cell in _cells(line) if len(cell) < 200]
    return len({plain(cell) for cell in cells if is_usual(cell) or plain(cell) in wanted})


def _first_data_line(lines: Sequence[str], columns: Sequence[str]) -> int:
    """Skip a title and a header, which can be told from data only if that must have numbers."""
    numeric = has_degrees(columns) or {"x", "y"} <= set(map(plain, columns))
    for number, line in enumerate(lines):
        cells = _cells(line)
        is_header = list(map(plain, cells)) == list(map(plain, columns))
        has_words_only = numeric and not _numbers_in(line)
        is_prose = len(cells) != len(columns) and not _SEPARATOR.search(line)
        if len(cells) >= len(columns) and not (is_header or has_words_only or is_prose):
            return number
    return 0


def _cells(line: str) -> list[str]:
    """A rough split, for use before the separator is known."""
    return _SEPARATOR.split(line) if _SEPARATOR.search(line) else line.split()


def _numbers_in(line: str) -> int:
    """How many cells start as a number does."""
    return len(_NUMBER_CELL.findall("," + ",".join(_cells(line[:2000]))))


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
