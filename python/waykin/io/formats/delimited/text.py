"""A file's bytes as text, in blocks of whole lines."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from waykin.io.formats.opening import open_bytes

JUDGED_BYTES = 1 << 27
"""The start of a file from which its encoding is found."""

LONGEST_LINE = 2_000_000
"""Characters. As many blank ones in a row are refused too."""

_BLOCK = 1 << 18
_SPACE, _QUOTE, _LINE_FEED = b' "\n'


def encoding_of(file: Path) -> str:
    """Which of UTF-8, UTF-16 and Windows-1252 the file is in."""
    telling, judged = [], 0
    with open_bytes(file) as stream:
        while judged < JUDGED_BYTES and (block := stream.read(min(_BLOCK, JUDGED_BYTES))):
            block += stream.readline(_BLOCK)
            judged += len(block)
            if not block.isascii() or b"\0" in block:  # The rest reads the same in any of them.
                telling.append(block)
    if not (content := b"".join(telling)):
        return "utf-8"
    if judged >= JUDGED_BYTES and (end := content.rfind(b"\n")) > 0:
        content = content[: end + end % 2]  # Between characters, in UTF-16 too.
    import charset_normalizer

    # Ids and numbers are no language, so sample no letters: a lone "#" would count as noise.
    best = charset_normalizer.from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=0,
        preemptive_behaviour=False,
    ).best()
    if best is None:
        raise ValueError(f"it is not text in UTF-8, UTF-16 or Windows-1252: {_remedy('cp1251')}")
    return best.encoding


def is_utf8(encoding: str) -> bool:
    """Whether this is one of the names of UTF-8."""
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")


@contextmanager
def open_text(file: Path, encoding: str) -> Iterator[io.TextIOWrapper]:
    """The file's lines, each ending in a line feed, without a byte-order mark."""
    codec = "utf-8-sig" if is_utf8(encoding) else encoding
    try:
        with open_bytes(file) as stream, io.TextIOWrapper(stream, codec) as lines:
            yield lines
    except UnicodeError as error:
        raise ValueError(f"not all of it is in {encoding}: {_remedy('cp1252')}") from error


def blocks_of(lines: IO[str]) -> Iterator[bytes]:
    """The rest of the text as UTF-8, refusing what would take long only to turn out no table."""
    blank = 0
    while block := lines.read(_BLOCK):
        rest = lines.readline(LONGEST_LINE)
        if len(block) - block.rfind("\n") + len(rest) > LONGEST_LINE:
            start = (block.rpartition("\n")[2] + rest)[:40]
            raise ValueError(
                f"the line that starts {start!r} has over {LONGEST_LINE:,} characters: check that "
                "the file is delimited text, or save the table as Parquet"
            )
        blank = blank + len(block) if block.isspace() else 0
        if blank > LONGEST_LINE:
            raise ValueError(f"it has over {LONGEST_LINE:,} blank characters in a row: delete them")
        yield (block + rest).encode()


def unpadded(block: bytes, separator: str) -> bytes:
    """The lines without the spaces around their cells, except between quotes.

    Where spaces are the separator, one of each run stays.
    """
    if b" " not in block:
        return block
    letters = np.frombuffer(b"\n" + block + b"\n", np.uint8)
    space, edge = letters == _SPACE, (letters == ord(separator)) | (letters == _LINE_FEED)
    if not ((space[1:] & edge[:-1]).any() or (space[:-1] & edge[1:]).any()):
        return block
    starts, ends = np.flatnonzero(np.diff(space)).reshape(-1, 2).T + 1
    padding = edge[starts - 1] | edge[ends]
    if separator == " ":
        starts, padding = starts + ~padding, np.ones_like(padding)
    quotes = np.flatnonzero(letters == _QUOTE)
    # One in the middle of a cell, as in 8°30'36"W, quotes nothing.
    bounds = edge | space | (letters == _QUOTE)
    quotes = quotes[bounds[quotes - 1] | bounds[quotes + 1]]
    padding &= (np.searchsorted(quotes, starts) % 2 == 0) & (starts < ends)
    if len(quotes) % 2 or not padding.any():  # Quotes that do not pair leave it unclear.
        return block
    turns = np.zeros(len(letters), bool)
    turns[starts[padding]] = turns[ends[padding]] = True
    return letters[~np.logical_xor.accumulate(turns)][1:-1].tobytes()


def _remedy(example: str) -> str:
    return f'save it as UTF-8, or name its encoding, as in encoding="{example}"'
