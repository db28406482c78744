"""Parquet files."""

from pathlib import Path

from waykin._sql import Database, database, file_list, identifier, text_list
from waykin.collection.trajectories import Trajectories
from waykin.io.assembly.build import build
from waykin.io.formats.gis import read_gis
from waykin.io.formats.paths import blaming, short_names
from waykin.io.options import Options
from waykin.io.tables.query_table import QueryTable
from waykin.io.tables.table import FILE


def read_parquet(files: list[Path], options: Options) -> Trajectories:
    """The trajectories in the files, whose columns are matched by name."""
    import duckdb

    with database() as db:
        if _is_geoparquet(db, files[0]) and not options.names_position:
            return read_gis(files, options, "read_parquet")
        # Folders such as id=7 are a column when a data set is read, but not above one lone file.
        query = (
            f"SELECT *, {text_list(short_names(files))}[1 + file_index::INT] AS {identifier(FILE)} "
            f"FROM read_parquet({file_list(files)}, union_by_name = true, "
            f"{'hive_types_autocast' if len(files) > 1 else 'hive_partitioning'} = false)"
        )
        try:
            return build(QueryTable(db, query), options)
        except duckdb.OutOfMemoryException:
            raise
        except (duckdb.Error, UnicodeError):  # DuckDB's message may quote the damaged bytes.
            for file in files:
                _check_pages(file)
            raise


def _check_pages(file: Path) -> None:
    """Decode the whole file, since DuckDB does not say which of several is damaged."""
    import duckdb

    with database() as db:
        try:
            db.rows(f"SELECT max(hash(COLUMNS(*))) FROM read_parquet({file_list([file])})")
        except (duckdb.Error, UnicodeError) as error:
            cause = str(error).splitlines()[0]
            raise ValueError(f"{file} is damaged ({cause}): copy or export it again") from error


def _is_geoparquet(db: Database, file: Path) -> bool:
    with blaming(file):
        return bool(db.row(f"FROM parquet_kv_metadata({file_list([file])}) WHERE key = 'geo'"))
