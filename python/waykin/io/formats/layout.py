"""Finding how a text file is laid out: its header and its separator."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from waykin._sql import Database, literal, text_list
from waykin.io.formats.paths import blaming
from waykin.io.formats.text import encoding_of, open_text
from waykin.io.options import Options
from waykin.io.roles.names import has_degrees, header_score, plain

HEAD_LINES = 200
"""The start of a file in which the header must lie."""

_HEAD_LETTERS = 1 << 20

GEOLIFE = ("lat", "lon", "", "altitude", "", "date", "time")
_GEOLIFE_PREAMBLE = 6
_SEPARATOR = re.compile(r"[,;\t|]")
_NUMBER_CELL = re.compile(r""",[ "]*[-+]?\.?\d""")
_INSTANT = re.compile(r"\d+[-/.]\w+[-/.]\d+[ T]\d+:\d\d")


@dataclass(frozen=True)
class Layout:
    """How a text file is laid out."""

    encoding: str
    first_row: int
    """How many lines come before the data."""
    separator: str
    """A space stands for any run of blanks."""
    names: tuple[str, ...]
    instants: tuple[str, ...]
    """The columns whose first value looks like a date and time."""


class Sniffer:
    """Finds the layouts of files that are read together."""

    def __init__(
        self,
        db: Database,
        options: Options,
        columns: Sequence[str] | None,
        encoding: str | None,
        scratch: Path,
    ) -> None:
        self._db, self._options, self._columns, self._scratch = db, options, columns, scratch
        self._encoding = encoding
        self._separators: dict[str, str] = {}
        self._heading: list[str] = []

    def layout(self, file: Path) -> Layout:
        """The file's layout, which has no names if the file is empty."""
        with blaming(file):
            encoding = self._encoding or encoding_of(file)
            return self._layout(file, encoding, _head(file, encoding))

    def _layout(self, file: Path, encoding: str, lines: list[str]) -> Layout:
        columns = self._columns
        if file.name.lower().endswith((".plt", ".plt.gz")) and columns is None:
            return Layout(encoding, _GEOLIFE_PREAMBLE, ",", GEOLIFE, ())
        start = self._header(lines) if columns is None else _first_data_line(lines, columns)
        sample = [line for line in lines[start:] if line.strip()]
        if not sample:
            return Layout(encoding, 0, ",", tuple(columns or ()), ())
        separator = self._separator(sample, len(columns or ()))
        first, *others = (_split(line, separator) for line in sample[:2])
        if columns is None:
            names = [cell.strip() for cell in first]
            return Layout(encoding, start + 1, separator, tuple(names), _instants(names, others))
        if len(first) < len(columns) or any(first[len(columns) :]):
            raise ValueError(
                f"columns= has {len(columns)} names but line {start + 1} has {len(first)} values: "
                "name every column"
            )
        return Layout(encoding, start, separator, tuple(columns), _instants(columns, [first]))

    def _header(self, lines: list[str]) -> int:
        """The header's line, searched for once in a run of files that start alike."""
        if self._heading and lines[: len(self._heading)] == self._heading:
            return len(self._heading) - 1
        start = _header_line(lines, self._options)
        if header_score(_cells(lines[start]), self._options):
            self._heading = lines[: start + 1]
        return start

    def _separator(self, sample: list[str], width: int) -> str:
        """Ask DuckDB, once for all the files whose first lines are punctuated alike."""
        marks = "".join(_SEPARATOR.findall(sample[0]))
        if not marks:
            return " " if len(sample[0].split()) > 1 and width != 1 else ","
        if marks not in self._separators:
            self._separators[marks] = marks[0]
            if len(set(marks)) > 1:
                file = self._scratch / "sample.csv"
                file.write_text("\n".join(sample), encoding="utf-8")
                names = f", names = {text_list([f'c{k}' for k in range(width)])}" if width else ""
                (self._separators[marks],) = self._db.row(
                    f"SELECT Delimiter FROM sniff_csv({literal(str(file))}, skip = 0, "
                    f"all_varchar = true, ignore_errors = true, quote = '\"'{names})"
                )
        return self._separators[marks]


def _head(file: Path, encoding: str) -> list[str]:
    """The file's first lines."""
    with open_text(file, encoding) as lines:
        head = lines.read(_HEAD_LETTERS)
    if "\0" in head[:100]:
        raise ValueError(
            'it is not text, as it has NUL bytes: if it is UTF-16, pass encoding="utf-16-le"'
        )
    return head.split("\n", HEAD_LINES)[:HEAD_LINES]


def _header_line(lines: list[str], options: Options) -> int:
    """The line that has most of the names that we look for. Any above it are a title."""
    filled = [number for number, line in enumerate(lines) if line.strip(" ,;\t|")]
    data = next((number for number in filled if _numbers_in(lines[number]) >= 2), len(lines))
    worded = [n for n in filled if n <= data or _numbers_in(lines[n]) < 2]
    scores = {number: header_score(_cells(lines[number]), options) for number in worded}
    if any(scores.values()):
        return max(worded, key=lambda n: (scores[n], _SEPARATOR.search(lines[n]) is not None))
    if filled and data == filled[0]:
        raise ValueError(
            f"it starts with data, {lines[data][:80]!r}, and not a header: name its columns, "
            'as in columns=["id", "time", "lon", "lat"]'
        )
    above = [number for number in filled if number < data]
    return above[-1] if data < len(lines) else 0


def _first_data_line(lines: list[str], columns: Sequence[str]) -> int:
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
    cells = csv.reader(
        [line.strip() if separator == " " else line[:100_000]],
        delimiter=separator,
        skipinitialspace=True,
    )
    return next(cells)


def _instants(names: Sequence[str], rows: list[list[str]]) -> tuple[str, ...]:
    return tuple(
        name for row in rows for name, cell in zip(names, row, strict=False) if _INSTANT.match(cell)
    )
