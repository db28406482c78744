"""Delimited text files as one table, whose columns are matched by name."""

import csv
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from waykin._sql import database, file_list, identifier, literal
from waykin.columns import Column
from waykin.io.formats.delimited.layout import (
    HEAD_LINES,
    Layout,
    column_keys,
    file_facts,
    file_layout,
    unguarded,
)
from waykin.io.formats.delimited.text import blocks_of, encoding_of, is_utf8, open_text, unpadded
from waykin.io.formats.opening import blaming, is_packed
from waykin.io.formats.queries import query_table
from waykin.io.options import Options
from waykin.io.table import FILE, Shortcuts, Table

_LINE_BYTES = 8 << 20
"""Room for the longest line, whatever its characters."""


@contextmanager
def open_delimited(files: Mapping[Path, str], options: Options) -> Iterator[Table]:
    """The rows of the files, one file after another, with every column as text."""
    with TemporaryDirectory() as scratch:
        sources = [
            _Source(file, options, Path(scratch, f"{k}.csv")) for k, file in enumerate(files)
        ]
        if not (sources := [source for source in sources if source.layout.names]):
            raise ValueError(f"{next(iter(files))} is empty")
        names: dict[tuple[str, int], str] = {}
        keys = {
            layout: column_keys(layout, names)
            for layout in dict.fromkeys(s.layout for s in sources)
        }
        key_of = {name: f"c{k}" for k, name in enumerate(names.values()) if name}
        per_file, roles = file_facts({s.file: files[s.file] for s in sources}, keys)
        table = query_table(_union(sources, keys), per_file, key_of, skip_empty_rows=True)
        _count_footers(sources)  # A fault in the first rows need not wait for the rest.

        def load(wanted: Mapping[str, Shortcuts]) -> dict[str, Column]:
            columns = table.load(wanted)
            if footers := _count_footers(sources):
                columns = {n: Column.concat([c, Column.nulls(footers)]) for n, c in columns.items()}
            return {name: unguarded(column) for name, column in columns.items()}

        examples = {source.layout: str(source.file) for source in sources}
        lacking = {
            n: f for n in key_of for layout, f in examples.items() if key_of[n] not in keys[layout]
        }
        yield Table(table.head, load, roles, lacking=lacking)


class _Source:
    """A file, and the plain UTF-8 that DuckDB reads for it: the file itself or else a copy."""

    def __init__(self, file: Path, options: Options, copy: Path) -> None:
        self.file = self.path = file
        with blaming(file):
            encoding = options.encoding or encoding_of(file)
            self.layout, is_plain = self._survey(encoding, options)
            self.skip = self.layout.first_row if is_plain else 0
            if not is_plain:
                self.path = copy
                with open_text(file, encoding) as lines, copy.open("wb") as out:
                    list(islice(lines, self.layout.first_row))
                    out.writelines(unpadded(b, self.layout.separator) for b in blocks_of(lines))

    def _survey(self, encoding: str, options: Options) -> tuple[Layout, bool]:
        with open_text(self.file, encoding) as lines:
            blocks = blocks_of(lines)
            first = next(blocks, b"")
            if first[:100].count(0) > 3:
                raise ValueError(
                    'it is not text, as it has NUL bytes: for UTF-16, pass encoding="utf-16-le"'
                )
            head = first.split(b"\n", HEAD_LINES)[:HEAD_LINES]
            layout = file_layout(self.file, head, options)
            is_plain = (
                is_utf8(encoding)
                and not is_packed(self.file)  # DuckDB does not notice when those are damaged.
                and b'"' not in b"".join(head[: layout.first_row][:-1])
                and unpadded(first, layout.separator) is first
                and all(unpadded(block, layout.separator) is block for block in blocks)
                and not isinstance(lines.newlines, tuple)
            )
        return layout, is_plain


def _union(sources: list[_Source], keys: Mapping[Layout, list[str]]) -> str:
    """One scan for each run of files that are laid out alike."""
    reads, before = [], 0
    for (columns, separator, skip), group in groupby(
        sources, lambda source: (keys[source.layout], source.layout.separator, source.skip)
    ):
        paths = [source.path for source in group]
        # DuckDB sets a whole buffer aside for each file, however small.
        room = min(_LINE_BYTES, max(path.stat().st_size for path in paths) + 1024)
        reads.append(
            f"SELECT *, ({before} + file_index)::INTEGER AS {identifier(FILE)} "
            f"FROM read_csv({file_list(paths)}, auto_detect = false, header = false, "
            f"columns = {dict.fromkeys(columns, 'VARCHAR')}, delim = {literal(separator)}, "
            f"skip = {skip}, quote = '\"', escape = '\"', hive_partitioning = false, "
            f"compression = 'none', store_rejects = true, max_line_size = {room}, "
            f"buffer_size = {room})"
        )
        before += len(paths)
    return " UNION ALL BY NAME ".join(reads)


def _count_footers(sources: list[_Source]) -> int:
    """Refuse the lines that the last scan could not split, unless they are lone cells."""
    with database() as db:
        rejects = db.rows(
            "SELECT DISTINCT file_path, line, error_type = 'UNQUOTED VALUE', csv_line "
            "FROM reject_errors JOIN reject_scans USING (scan_id, file_id) ORDER BY ALL"
        )
        db.run("DROP TABLE reject_errors; DROP TABLE reject_scans")
    by_path, footers = {str(source.path): source for source in sources}, 0
    for path, line, is_misquoted, text in rejects:
        layout, text = by_path[path].layout, text.strip("\r\n")[:100_000]
        cells = next(csv.reader([re.sub("[\r\n]", " ", text)], delimiter=layout.separator), [])
        filled = sum(bool(cell.strip()) for cell in cells)
        if is_misquoted:
            fault = "a stray quote: remove or double it"
        elif len(cells) > len(layout.names):
            fault = "put quotes round any value that holds the separator"
        elif filled > 1:
            fault = "add a separator for each empty cell, or delete the line"
        else:  # A lone cell, such as a footer, has no neighbours to be mistaken for.
            footers += filled
            continue
        count = "" if is_misquoted else f"{len(cells)} values for {len(layout.names)} columns: "
        line += layout.first_row - by_path[path].skip
        raise ValueError(f"cannot read {by_path[path].file}: line {line} has {count}{fault}")
    return footers
