"""A private DuckDB database, and quoting for it."""

import glob
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

HAS_DIGIT = r"regexp_matches({cell}, '^[^#]*\pN')"
"""SQL for whether a cell has a digit, unlike "NA", "-", "#DIV/0!" and a repeated header."""

_OPEN: ContextVar["Database | None"] = ContextVar("database", default=None)


class Database:
    """The few kinds of query that reading and writing need."""

    def __init__(self, threads: int | None) -> None:
        self.threads = threads

    @cached_property
    def connection(self) -> "DuckDBPyConnection":
        """Made on first use, since that takes longer than reading a small frame."""
        import duckdb

        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "temp_directory": "",
            "enable_external_file_cache": False,
        }
        limit = {"threads": self.threads} if self.threads else {}
        connection = duckdb.connect(config=settings | limit)
        return connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")

    def close(self) -> None:
        """Free all that it holds. A later query starts afresh."""
        if connection := vars(self).pop("connection", None):
            connection.close()

    def run(self, query: str) -> None:
        self.connection.execute(query)

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self.connection.execute(query).fetchall()

    def row(self, query: str) -> tuple[Any, ...]:
        """The first row, or () if there is none."""
        return next(iter(self.rows(f"{query} LIMIT 1")), ())

    def arrays(self, query: str) -> list[NDArray[Any]]:
        """The columns, masked where they are null."""
        columns: dict[str, Any] = self.connection.sql(query).fetchnumpy()
        return list(columns.values())


@contextmanager
def database(threads: int | None = None) -> Iterator[Database]:
    """A database in memory that fetches no extension, writes no file and prints nothing.

    Blocks within the block share it, and so its limit on `threads`.
    """
    outer = _OPEN.get()
    db = outer or Database(threads)
    token = _OPEN.set(db)
    try:
        yield db
    except Exception as error:
        if isinstance(error, RuntimeError) and str(error) == "Query interrupted":
            raise KeyboardInterrupt from None  # That is DuckDB's way of passing on Ctrl-C.
        duckdb = sys.modules.get("duckdb")
        if duckdb is None or not isinstance(error, duckdb.Error):
            raise
        if isinstance(error, duckdb.OutOfMemoryException):
            raise MemoryError("the rows do not fit in memory: read fewer at a time") from error
        raise ValueError(f"cannot read the table: {str(error).splitlines()[0]}") from error
    finally:
        _OPEN.reset(token)
        if outer is None:
            db.close()


def over_texts(texts: NDArray[Any], query: str) -> list[NDArray[Any]]:
    """The columns of a query on the table `texts`, whose column `cell` holds these strings."""
    with database() as db:
        db.connection.register("strings", {"cell": texts})
        return db.arrays(f"WITH texts AS (SELECT cell::VARCHAR AS cell FROM strings) {query}")


def tidy(cell: str) -> str:
    """SQL for a cell in lower case with single plain spaces, or null if it has no digit."""
    spaced = rf"trim(regexp_replace(lower({cell}), '[\s\x{{a0}}\x{{202f}}]+', ' ', 'g'))"
    return f"CASE WHEN {HAS_DIGIT.format(cell=cell)} THEN replace({spaced}, chr(8722), '-') END"


def literal(text: str) -> str:
    """Text as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def text_list(texts: Iterable[str]) -> str:
    """Texts as an SQL list."""
    return f"[{', '.join(map(literal, texts))}]"


def file_list(files: Iterable[Path]) -> str:
    """Paths as an SQL list, which DuckDB will not take for patterns."""
    return text_list(glob.escape(str(file)) for file in files)


def identifier(name: str) -> str:
    """Text as the name of an SQL column."""
    return '"' + name.replace('"', '""') + '"'
