"""A fast path for files of plain UTF-8 that are all laid out alike, as programs write them.

It has no errors of its own. Anything unusual, however late in the files, raises `NotPlainError`,
and the general reader starts afresh.
"""

import os
from codecs import BOM_UTF8
from collections import deque
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np

from waykin._core import NotPlainError, Scanner
from waykin._sql import database
from waykin.columns import Column
from waykin.io.formats.delimited.layout import (
    HEAD_LINES,
    column_keys,
    file_facts,
    file_layout,
    unguarded,
)
from waykin.io.formats.delimited.text import is_utf8
from waykin.io.formats.opening import open_bytes
from waykin.io.options import Options
from waykin.io.table import HEAD_ROWS, Shortcuts, Table, relabel
from waykin.times.text import NO_DAY

_BLOCK = 1 << 19
"""Bytes. No plain line is as long."""
_MOST_THREADS = 8
"""One thread reads the files and gathers the values, and cannot feed more."""
_NULL = np.iinfo(np.int64).min

_Block = tuple[int, bytes]
"""A file's number and some of its lines."""


def plain_table(files: Mapping[Path, str], options: Options) -> Table:
    """The rows of the files, one file after another."""
    text = _Text(files, options)
    return Table(text.head, text.load, text.roles)


class _Text:
    def __init__(self, files: Mapping[Path, str], options: Options) -> None:
        self._files = list(files)
        try:
            with open_bytes(self._files[0]) as stream:
                start = stream.read(_BLOCK).removeprefix(BOM_UTF8).removesuffix(b"\r")
            lines = start.replace(b"\r\n", b"\n").split(b"\n", HEAD_LINES)[:HEAD_LINES]
            if b"\r" in b"".join(lines) or not is_utf8(options.encoding or "utf-8"):
                raise NotPlainError
            self._layout = file_layout(self._files[0], lines, options)
        except Exception as error:
            raise NotPlainError from error
        if not self._layout.names or b"\0" in start:
            raise NotPlainError
        self._per_file, self.roles = file_facts(files, [self._layout])
        # Only GeoLife's files settle options, and their first lines name no columns.
        self._header = None if self.roles else lines[: self._layout.first_row][-1:]
        names: dict[tuple[str, int], str] = {}
        column_keys(self._layout, names)
        self._names = list(names.values())
        self._first = list(self._first_blocks())
        as_text = {name: "text" for name in self._names if name}
        self.head = self._scan(iter(self._first), as_text, 1)

    def load(self, wanted: Mapping[str, Shortcuts]) -> dict[str, Column]:
        """All rows of the columns named. A kind that some cell does not fit is given up."""
        untried = {name: list(wanted[name].kinds) for name in wanted if name not in self._per_file}
        with database() as db:
            threads = min(db.threads or os.cpu_count() or 1, _MOST_THREADS)
        while all(untried.values()):
            kinds = {name: left[0] for name, left in untried.items()}
            if set(kinds.values()) <= {"text"} and len(self._files) > 1:
                break  # A later file's title would pass for a row.
            try:
                self._scan(iter(self._first), kinds, 1)
                columns = self._scan(self._blocks(), kinds, threads)
                return {name: columns[name] for name in wanted}
            except NotPlainError as misfit:
                if not misfit.args:
                    raise
                untried[self._names[misfit.args[0]]].pop(0)
        raise NotPlainError

    def _blocks(self) -> Iterator[_Block]:
        for number, file in enumerate(self._files):
            try:
                with open_bytes(file) as stream:
                    if stream.peek(3).startswith(BOM_UTF8):  # type: ignore[attr-defined]
                        stream.read(3)
                    self._check_top(
                        [stream.readline(_BLOCK) for _ in range(self._layout.first_row)]
                    )
                    while block := stream.read(_BLOCK):
                        if len(rest := stream.readline(_BLOCK)) == _BLOCK:
                            raise NotPlainError
                        yield number, block + rest + b"\n" * (not (rest or block).endswith(b"\n"))
            except Exception as error:
                raise NotPlainError from error

    def _check_top(self, lines: list[bytes]) -> None:
        """Decline a file whose lines above the rows do not end in the first file's header."""
        bare = [line.removesuffix(b"\n").removesuffix(b"\r") for line in lines]
        are_whole = all(line.endswith(b"\n") for line in lines) and b"\r" not in b"".join(bare)
        if not are_whole or self._header not in (None, bare[-1:]):
            raise NotPlainError

    def _first_blocks(self) -> Iterator[_Block]:
        left = HEAD_ROWS
        for number, block in self._blocks():
            lines = block.split(b"\n", left)[:-1]
            yield number, b"\n".join([*lines, b""])
            if not (left := left - len(lines)):
                return

    def _scan(
        self, blocks: Iterator[_Block], kinds: Mapping[str, str], threads: int
    ) -> dict[str, Column]:
        every = [kinds.get(name, "skipped") for name in self._names]
        scanner = Scanner(ord(self._layout.separator), every)
        # These grow in place, where joining the blocks would hold every column twice.
        buffers = [bytearray() for _ in every]
        counts = np.zeros(len(self._files), np.int64)
        with ThreadPoolExecutor(threads) as pool:
            started = ((number, pool.submit(scanner.scan, block)) for number, block in blocks)
            pending = deque(islice(started, 2 * threads))
            while pending:
                number, scanning = pending.popleft()
                pending.extend(islice(started, 1))
                columns = scanning.result()
                counts[number] += max(map(len, columns))
                for buffer, values, kind in zip(buffers, columns, every, strict=True):
                    buffer.extend((values.astype(np.int32) if kind == "text" else values).data)
        if not counts.any():
            raise NotPlainError
        scanned = zip(self._names, buffers, every, scanner.take_labels(), strict=True)
        found = {
            n: _column(cells, kind, labels) for n, cells, kind, labels in scanned if n in kinds
        }
        for name, texts in self._per_file.items():
            each = relabel(np.arange(len(counts)), texts)
            found[name] = Column(np.repeat(each.values, counts), each.labels)
        return found


def _column(buffer: bytearray, kind: str, labels: list[str]) -> Column:
    if kind == "text":
        return unguarded(Column(np.frombuffer(buffer, np.int32), np.array(labels, object)))
    values = np.frombuffer(buffer, np.int64)
    if kind == "number":
        return Column(values.view(np.float64))
    if kind == "whole":
        return Column.from_numpy(np.ma.array(values, mask=values == _NULL))
    if kind == "clock":
        return Column(NO_DAY + values.view("m8[us]"))
    return Column(values.view("M8[us]"), utc=kind == "utc")
