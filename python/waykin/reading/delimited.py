"""Delimited text files as a query whose every column is text."""

import csv
import io
import itertools
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from waykin.reading.paths import blaming, is_packed, open_bytes, short_names
from waykin.reading.query_table import QueryTable
from waykin.reading.roles import header_score, plain
from waykin.reading.sql import Database, file_list, literal, text_list
from waykin.reading.table import FILE, Options

HEAD_BYTES = 1 << 22
"""The start of a file from which its encoding is judged."""

HEAD_LINES = 200
"""The start of a file in which the header must lie."""

_GEOLIFE = ("lat", "lon", "", "altitude", "", "date", "time")
_GEOLIFE_PREAMBLE = 6
_SEPARATOR = re.compile(r"[,;\t|]")
_STARTS_AS_NUMBER = re.compile(r"""(?:^|[,;\t|])[ "]*[-+]?\.?\d""")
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


class TextFiles(QueryTable):
    """The rows of delimited files, one file after another, with columns matched by name."""

    def __init__(
        self,
        db: Database,
        files: list[Path],
        options: Options,
        columns: Sequence[str] | None,
        scratch: Path,
    ) -> None:
        self._db, self._scratch = db, scratch
        self._separators: dict[str, str] = {}
        self._layouts = {}
        for file in files:
            with blaming(file):
                self._layouts[file] = self._layout(file, options, columns)
        self._copies: dict[Path, Path] = {}
        self._key_of: dict[tuple[str, int], str] = {}
        named: dict[str, str] = {}
        for layout in self._layouts.values():
            for name, key in zip(layout.names, self._keys_in(layout), strict=True):
                named.setdefault(key, name)
        pairs = [(name, key) for key, name in named.items() if name] + [(FILE, "file")]
        if all(file.parent.name == "Trajectory" and file.suffix == ".plt" for file in files):
            # GeoLife has a folder for each user and a file for each trip.
            pairs += [("user", "person"), ("trajectory", "file")]
        super().__init__(db, self._union(careful=False), pairs, typed_by_hand=True)
        self.instants = list(self._layouts[files[0]].instants)

    def load(self, *, labels: Sequence[str], numbers: Sequence[str], times: Sequence[str]) -> None:
        import duckdb

        wanted = [name for name in (*labels, *numbers, *times) if self._keys[name][0] == "c"]
        for file, layout in self._layouts.items():
            keys = self._keys_in(layout)
            lacking = [name for name in wanted if self._keys[name] not in keys]
            if keys and lacking:
                raise ValueError(
                    f"{file} has no column {lacking[0]!r}, which other files have: "
                    "read it by itself, or rename its columns"
                )
        try:
            super().load(labels=labels, numbers=numbers, times=times)
        except duckdb.OutOfMemoryException:
            raise
        except duckdb.Error:
            # DuckDB refuses mixed line endings and breaks inside quotes, as well as true faults.
            self._query = self._union(careful=True)
            super().load(labels=labels, numbers=numbers, times=times)

    def _layout(self, file: Path, options: Options, columns: Sequence[str] | None) -> Layout:
        encoding, lines = _head(file)
        if file.name.lower().endswith((".plt", ".plt.gz")) and columns is None:
            return Layout(encoding, _GEOLIFE_PREAMBLE, ",", _GEOLIFE, ())
        start = (
            _header_line(lines, options) if columns is None else _first_data_line(lines, columns)
        )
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

    def _separator(self, sample: list[str], width: int) -> str:
        """Ask DuckDB, once for all the files whose first lines are punctuated alike."""
        marks = "".join(_SEPARATOR.findall(sample[0]))
        if marks not in self._separators:
            self._separators[marks] = marks[:1] or " "
            if len(set(marks)) > 1:
                file = self._scratch / "sample.csv"
                file.write_text("\n".join(sample), encoding="utf-8")
                names = f", names = {text_list([f'c{k}' for k in range(width)])}" if width else ""
                (self._separators[marks],) = self._db.row(
                    f"SELECT Delimiter FROM sniff_csv({file_list([file])[1:-1]}, skip = 0, "
                    f"all_varchar = true, ignore_errors = true, quote = '\"'{names})"
                )
        return self._separators[marks]

    def _keys_in(self, layout: Layout) -> list[str]:
        """A safe SQL name for each column, the same in every file however it is capitalised."""
        keys: list[str] = []
        seen: list[str] = []
        for name in map(plain, layout.names):
            keys.append(self._key_of.setdefault((name, seen.count(name)), f"c{len(self._key_of)}"))
            seen.append(name)
        return keys

    def _union(self, *, careful: bool) -> str:
        files = list(self._layouts)
        short = dict(zip(files, short_names(files), strict=True))
        reads = []
        for (separator, names, skip), group in itertools.groupby(
            files, lambda file: self._reading(file, careful)
        ):
            alike = list(group)
            sources = [self._copies.get(file, file) for file in alike]
            keys = self._keys_in(self._layouts[alike[0]])
            users = [file.parent.parent.name for file in alike]
            if names:
                reads.append(
                    f"SELECT *, {text_list([short[file] for file in alike])}[1 + file_index::INT] "
                    f"AS file, {text_list(users)}[1 + file_index::INT] AS person "
                    f"FROM read_csv({file_list(sources)}, auto_detect = false, header = false, "
                    f"columns = {dict.fromkeys(keys, 'VARCHAR')}, delim = {literal(separator)}, "
                    f"skip = {skip}, quote = '\"', escape = '\"', null_padding = true, "
                    "hive_partitioning = false)"
                )
        if not reads:
            raise ValueError(f"{files[0]} is empty")
        return " UNION ALL BY NAME ".join(reads)

    def _reading(self, file: Path, careful: bool) -> tuple[str, tuple[str, ...], int]:
        """DuckDB's options for a file, after making it a plain copy if it needs one."""
        layout = self._layouts[file]
        is_plain = (
            layout.encoding in ("ascii", "utf_8")
            and layout.separator != " "
            and (layout.first_row <= 1 or layout.names == _GEOLIFE)
            and (file.suffix in (".gz", ".zst") or not is_packed(file))
        )
        if careful or not is_plain:
            copy = self._copies.setdefault(file, self._scratch / f"{len(self._copies)}.csv")
            with blaming(file):
                _copy_plainly(file, layout, copy, careful=careful)
        return layout.separator.replace(" ", "\t"), layout.names, layout.first_row


def _head(file: Path) -> tuple[str, list[str]]:
    """The file's encoding and its first lines."""
    import charset_normalizer

    with open_bytes(file) as stream:
        head = stream.read(HEAD_BYTES)
    if len(head) == HEAD_BYTES and (end := head.rfind(b"\n")) > 0:
        head = head[: end + end % 2]  # Between characters, in UTF-16 too.
    # Ids and numbers are no language, so letter statistics would only mislead: sample none.
    best = charset_normalizer.from_bytes(
        head, cp_isolation=["utf_8", "utf_16", "cp1252"], steps=1, chunk_size=1
    ).best()
    if best is None or "\0" in str(best)[:100]:
        raise ValueError("it is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8")
    lines = itertools.islice(io.StringIO(str(best)[: 1 << 20], newline=None), HEAD_LINES)
    return best.encoding, [line.rstrip("\n") for line in lines]


def _header_line(lines: list[str], options: Options) -> int:
    """The line that has most of the names that we look for. Any above it are a title."""
    scores: Mapping[int, int] = {
        number: header_score(
            _SEPARATOR.split(line) if _SEPARATOR.search(line) else line.split(), options
        )
        for number, line in enumerate(lines)
        if line.strip(" ,;\t|") and len(_STARTS_AS_NUMBER.findall(line, endpos=2000)) < 2
    }
    if any(scores.values()):
        return max(scores, key=scores.__getitem__)
    data = next(
        (k for k, line in enumerate(lines) if line.strip(" ,;\t|") and k not in scores), None
    )
    above = [number for number in scores if data is None or number < data]
    if data is not None and not above:
        raise ValueError(
            f"it starts with data, {lines[data][:80]!r}, and not a header: name its columns, "
            'as in columns=["id", "time", "lon", "lat"]'
        )
    return 0 if not above else above[0] if data is None else above[-1]


def _first_data_line(lines: list[str], columns: Sequence[str]) -> int:
    """Skip a title and a header, where every row of data must have numbers."""
    if not {"lon", "lat", "x", "y", "longitude", "latitude"} & set(map(plain, columns)):
        return next((number for number, line in enumerate(lines) if line.strip()), 0)
    spaced = [line if _SEPARATOR.search(line) else "\t".join(line.split()) for line in lines]
    rows = (
        number
        for number, line in enumerate(spaced)
        if _STARTS_AS_NUMBER.search(line) and len(_SEPARATOR.findall(line)) >= len(columns) - 1
    )
    return next(rows, 0)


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


def _copy_plainly(file: Path, layout: Layout, copy: Path, *, careful: bool) -> None:
    """Write the data as UTF-8 with one kind of line ending, and if `careful`, a row to a line."""
    encoding = "utf_8_sig" if layout.encoding in ("ascii", "utf_8") else layout.encoding
    with (
        io.TextIOWrapper(open_bytes(file), encoding) as lines,
        copy.open("w", encoding="utf-8", newline="") as out,
    ):
        out.writelines("-\n" for _ in itertools.islice(lines, layout.first_row))
        try:
            if careful or layout.separator == " ":
                separator = layout.separator.replace(" ", "\t")
                csv.writer(out, delimiter=separator, lineterminator="\n").writerows(
                    _rows(lines, layout)
                )
            else:
                shutil.copyfileobj(lines, out)
        except UnicodeError as error:
            raise ValueError(
                f"it starts as {layout.encoding} but is not so throughout ({error.args[-1]}): save it as UTF-8"
            ) from None


def _rows(lines: Iterable[str], layout: Layout) -> Iterator[list[str]]:
    """The rows, checked one by one so that a fault can be given its line."""
    lines = map(str.strip, lines) if layout.separator == " " else lines
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
    width, line = len(layout.names), layout.first_row + 1
    try:
        for row in reader:
            if "".join(row[width:]).strip():
                raise ValueError(
                    f"line {line} has {len(row)} values for {width} columns: "
                    "put quotes round any value that holds the separator"
                )
            yield [cell.replace("\n", " ") for cell in row[:width]]
            line = layout.first_row + reader.line_num + 1
    except csv.Error as error:
        raise ValueError(f"line {line} has a stray quote ({error}): remove or double it") from None
