"""Delimited text files as a query whose every column is text."""

import csv
import itertools
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from waykin._sql import Database, database, file_list, literal, text_list
from waykin.collection.trajectories import Trajectories
from waykin.io.assembly.build import build
from waykin.io.formats.layout import GEOLIFE, Layout, Sniffer
from waykin.io.formats.paths import blaming, check_intact, is_packed, short_names
from waykin.io.formats.text import is_utf8, open_text
from waykin.io.options import Options
from waykin.io.roles.names import plain
from waykin.io.tables.query_table import QueryTable
from waykin.io.tables.table import FILE, Wanted

_SUMMARY = re.compile(r"((.* |sub)?total[es]?|sum|summe|gesamt|average|mean) ?:?", re.IGNORECASE)


def read_text(
    files: list[Path], options: Options, columns: Sequence[str] | None, encoding: str | None
) -> Trajectories:
    """The trajectories in the files. `columns` and `encoding` are as `waykin.read` takes them."""
    with TemporaryDirectory() as scratch, database() as db:
        sniffer = Sniffer(db, options, columns, encoding, Path(scratch))
        layouts = {file: sniffer.layout(file) for file in files}
        trips = build(TextFiles(db, layouts, Path(scratch)), options)
    # A spreadsheet's row of totals would pass for a trajectory with a fix from each file.
    for name in trips.ids[trips.lengths <= len(files)].tolist():
        if _SUMMARY.fullmatch(str(name)):
            raise ValueError(
                f"the row with the id {name!r} seems to sum up the others: "
                "delete it, or give it another id if it is a fix"
            )
    return trips


class TextFiles(QueryTable):
    """The rows of delimited files, one file after another, with columns matched by name."""

    def __init__(self, db: Database, layouts: dict[Path, Layout], scratch: Path) -> None:
        self._layouts, self._scratch, files = layouts, scratch, list(layouts)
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

    def _fill(self, wanted: Wanted) -> set[str]:
        import duckdb

        needed = [n for n in wanted.names() if self._keys[n][0] == "c" and n not in wanted.optional]
        for file, layout in self._layouts.items():
            keys = self._keys_in(layout)
            lacking = [name for name in needed if self._keys[name] not in keys]
            if keys and lacking:
                raise ValueError(
                    f"{file} has no column {lacking[0]!r}, which other files have: "
                    "read it by itself, or rename its columns"
                )
        try:
            return super()._fill(wanted)
        except duckdb.OutOfMemoryException:
            raise
        except duckdb.Error:
            # DuckDB refuses mixed line endings and lines of blanks, besides faults.
            self._query = self._union(careful=True)
            return super()._fill(wanted)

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
                    f"skip = {skip}, quote = '\"', escape = '\"', hive_partitioning = false)"
                )
        if not reads:
            raise ValueError(f"{files[0]} is empty")
        return " UNION ALL BY NAME ".join(reads)

    def _reading(self, file: Path, careful: bool) -> tuple[str, tuple[str, ...], int]:
        """DuckDB's options for a file, after making it a plain copy if it needs one."""
        layout = self._layouts[file]
        is_plain = (
            is_utf8(layout.encoding)
            and layout.separator != " "
            and (layout.first_row <= 1 or layout.names == GEOLIFE)
            # DuckDB could unpack zstd too, but does not notice when it is cut short.
            and (file.suffix == ".gz" or not is_packed(file))
        )
        with blaming(file):
            if careful or not is_plain:
                copy = self._copies.setdefault(file, self._scratch / f"{len(self._copies)}.csv")
                _copy_plainly(file, layout, copy, careful=careful)
            elif is_packed(file):
                check_intact(file)  # DuckDB ignores gzip's checksum.
        return layout.separator.replace(" ", "\t"), layout.names, layout.first_row


def _copy_plainly(file: Path, layout: Layout, copy: Path, *, careful: bool) -> None:
    """Write the data as UTF-8 with one kind of line ending, and if `careful`, check each row."""
    with (
        open_text(file, layout.encoding) as lines,
        copy.open("w", encoding="utf-8", newline="") as out,
    ):
        out.writelines("-\n" for _ in itertools.islice(lines, layout.first_row))
        if careful or layout.separator == " ":
            separator = layout.separator.replace(" ", "\t")
            csv.writer(out, delimiter=separator, lineterminator="\n").writerows(
                _rows(lines, layout)
            )
        else:
            shutil.copyfileobj(lines, out)


def _rows(lines: Iterable[str], layout: Layout) -> Iterator[list[str]]:
    """The rows, checked one by one so that a fault can be given its line."""
    lines = map(str.strip, lines) if layout.separator == " " else lines
    reader = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True, strict=True)
    width, line = len(layout.names), layout.first_row + 1
    named = max(k + 1 for k, name in enumerate(layout.names) if name or not k)
    try:
        for row in reader:
            if "".join(row[width:]).strip():
                raise ValueError(
                    f"line {line} has {len(row)} values for {width} columns: "
                    "put quotes round any value that holds the separator"
                )
            # A lone cell, such as a footer, has no neighbours to be mistaken for.
            if len(row) < named and sum(map(bool, row)) > 1:
                raise ValueError(
                    f"line {line} has {len(row)} values for {named} columns, so it is unclear "
                    "which are missing: add a separator for each empty cell, or delete the line"
                )
            yield row[:width] + [""] * (width - len(row))
            line = layout.first_row + reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise ValueError(
                f"line {line} has a stray quote or a value of over {csv.field_size_limit():,} "
                "characters: remove the quote, or save the table as Parquet"
            ) from None
        raise ValueError(f"line {line} has a stray quote ({error}): remove or double it") from None
