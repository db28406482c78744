"""A file's bytes as text."""

import codecs
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from waykin.io.formats.paths import open_bytes

JUDGED_BYTES = 1 << 27
"""The most of one file that is held in memory to find its encoding."""


def encoding_of(file: Path) -> str:
    """Which of UTF-8, UTF-16 and Windows-1252 the file is in."""
    import charset_normalizer

    with open_bytes(file) as stream:
        content = stream.read(JUDGED_BYTES)
    if len(content) == JUDGED_BYTES and (end := content.rfind(b"\n")) > 0:
        content = content[: end + end % 2]  # Between characters, in UTF-16 too.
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


def _remedy(example: str) -> str:
    return f'save it as UTF-8, or name its encoding, as in encoding="{example}"'
