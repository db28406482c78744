"""A private DuckDB database, and quoting for it."""

import glob
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection


class Database:
    """The few kinds of query that reading and writing need."""

    def __init__(self, connection: "DuckDBPyConnection") -> None:
        self.connection = connection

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
def database() -> Iterator[Database]:
    """A database in memory that fetches no extension, writes no file and prints nothing."""
    import duckdb

    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "temp_directory": "",
        "enable_external_file_cache": False,
    }
    with duckdb.connect(config=settings) as connection:
        connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
        try:
            yield Database(connection)
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # DuckDB's way of passing on Ctrl-C.
                raise KeyboardInterrupt from None
            raise
        except duckdb.OutOfMemoryException as error:
            raise MemoryError("the rows do not fit in memory: read fewer at a time") from error
        except duckdb.Error as error:  # Damaged Parquet raises the base class itself.
            raise ValueError(f"cannot read the table: {str(error).splitlines()[0]}") from error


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
