"""A table whose rows come from a DuckDB query."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from waykin._sql import Database, database, identifier
from waykin.columns import Column
from waykin.io.table import FILE, HEAD_ROWS, Shortcuts, Table, relabel, to_column

_FETCHED_AS_IS = re.compile(r"U?(TINY|SMALL|BIG)?INT(EGER)?|FLOAT|DOUBLE|BOOLEAN|DATE|INTERVAL")
_MISFIT = "another spelling in column "
_MANY_ROWS = 20_000


def query_table(
    query: str,
    roles: Mapping[str, Any] | None = None,
    *,
    keys: Mapping[str, str] | None = None,
    per_file: Mapping[str, Sequence[str | None]] | None = None,
    skip_empty_rows: bool = False,
) -> Table:
    """The rows of a query, of which each load is one scan.

    `keys` gives the query's own name for each column, if users know it by another. `per_file`
    has columns with a value for each file, which the query's column `FILE` then numbers.
    """
    with database() as db:
        source = _Source(db, query, keys, per_file or {}, skip_empty_rows)
    return Table(source.head, source.load, roles or {})


class _Source:
    def __init__(
        self,
        db: Database,
        query: str,
        keys: Mapping[str, str] | None,
        per_file: Mapping[str, Sequence[str | None]],
        skip_empty_rows: bool,
    ) -> None:
        self._query, self._per_file, self._skip_empty_rows = query, per_file, skip_empty_rows
        self._types = _types(db, query)
        self._keys = {
            **(keys or {key: key for key in self._types}),
            **dict.fromkeys(per_file, FILE),
        }
        selected = ", ".join(map(partial(_fetchable, self._types), self._types))
        arrays = db.arrays(f"SELECT {selected} FROM ({query}) LIMIT {HEAD_ROWS}")
        self._first = {
            key: to_column(array, utc=_is_zoned(kind))
            for (key, kind), array in zip(self._types.items(), arrays, strict=True)
        }
        self.head = {name: self._named(name, self._first) for name in self._keys}

    def load(self, wanted: Mapping[str, Shortcuts]) -> dict[str, Column]:
        """Scan into a table and move its columns out one by one, so that few are held twice."""
        with database() as db:
            self._scan(db, {self._keys[name]: tried for name, tried in wanted.items()})
            types = _types(db, "FROM loaded")
            (count,) = db.row("SELECT count(*) FROM loaded")
            columns = {}
            for key in sorted(types, key=lambda key: types[key] != "VARCHAR"):
                columns[key] = _fetch(db, types, key, count)
                if count > _MANY_ROWS and len(columns) < len(types):
                    db.run(f"ALTER TABLE loaded DROP COLUMN {identifier(key)}")
            db.run("DROP TABLE loaded")
        return {name: self._named(name, columns) for name in wanted}

    def _named(self, name: str, columns: Mapping[str, Column]) -> Column:
        column = columns[self._keys[name]]
        return relabel(column.values, self._per_file[name]) if name in self._per_file else column

    def _scan(self, db: Database, wanted: Mapping[str, Shortcuts]) -> None:
        """Fill the table `loaded`. A shortcut that some late cell does not fit is given up."""
        import duckdb

        keys, forms = list(wanted), self._fitting(db, wanted)
        cells = ", ".join(identifier(key) for key in keys if key != FILE)
        source = f"({self._query})"
        source += f" WHERE coalesce({cells}) IS NOT NULL" if self._skip_empty_rows else ""
        while True:
            selected = []
            for k, key in enumerate(keys):
                stop = f"CASE WHEN {wanted[key].filled} THEN error('{_MISFIT}{k}') END"
                value = f"coalesce({forms[key][0]}, {stop})" if forms.get(key) else "{cell}"
                selected.append(f"{value} AS {{cell}}".replace("{cell}", identifier(key)))
            try:
                db.run(f"CREATE TABLE loaded AS SELECT {', '.join(selected)} FROM {source}")
                return
            except duckdb.InvalidInputException as error:
                if not (stopped := re.fullmatch(rf"[\w ]+: {_MISFIT}(\d+)", str(error))):
                    raise
                forms[keys[int(stopped[1])]].pop(0)

    def _fitting(self, db: Database, wanted: Mapping[str, Shortcuts]) -> dict[str, list[str]]:
        """The shortcuts of each column of text that fit its first rows."""
        texts = {
            key: self._first[key].to_numpy()
            for key in wanted
            if wanted[key].forms and self._types[key] == "VARCHAR"
        }
        if not texts:
            return {}
        db.connection.register("head", {f"c{k}": cells for k, cells in enumerate(texts.values())})
        tests = [
            f"bool_and(({form}) IS NOT NULL) FILTER ({wanted[key].filled})".replace(
                "{cell}", f"c{k}::VARCHAR"
            )
            for k, key in enumerate(texts)
            for form in wanted[key].forms
        ]
        fits = iter(db.row(f"SELECT {', '.join(tests)} FROM head"))
        return {key: [form for form in wanted[key].forms if next(fits)] for key in texts}


def _fetch(db: Database, types: Mapping[str, str], key: str, count: int) -> Column:
    value = _fetchable(types, key, named=False)
    if count <= _MANY_ROWS or not value.endswith("::VARCHAR"):
        return to_column(db.arrays(f"SELECT {value} FROM loaded")[0], utc=_is_zoned(types[key]))
    # An enumeration numbers the texts, so that only the distinct ones become Python's.
    db.run(f"CREATE TYPE label AS ENUM (SELECT DISTINCT {value} FROM loaded WHERE {value} != '')")
    (codes,) = db.arrays(
        f"SELECT coalesce(enum_code(nullif({value}, '')::label)::INTEGER, -1) FROM loaded"
    )
    (labels,) = db.arrays("SELECT unnest(enum_range(NULL::label))")
    db.run("DROP TYPE label")
    return Column(codes, labels)


def _fetchable(types: Mapping[str, str], key: str, *, named: bool = True) -> str:
    """SQL for a column in a type that NumPy has."""
    kind, cell = types[key], identifier(key)
    if re.fullmatch(r"TIMESTAMP[\w ]*", kind):
        value = f"{cell}::{'TIMESTAMPTZ' if _is_zoned(kind) else 'TIMESTAMP'}"
    elif re.fullmatch(r"DECIMAL\(\d+,[1-9]\d*\)", kind):
        value = f"{cell}::DOUBLE"
    else:
        value = cell if _FETCHED_AS_IS.fullmatch(kind) else f"{cell}::VARCHAR"
    return f"{value} AS {cell}" if named else value


def _is_zoned(kind: str) -> bool:
    return kind.startswith(("TIMESTAMPTZ", "TIMESTAMP WITH"))


def _types(db: Database, query: str) -> dict[str, str]:
    relation = db.connection.sql(query)
    return dict(zip(relation.columns, map(str, relation.types), strict=True))
