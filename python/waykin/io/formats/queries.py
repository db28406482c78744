"""A table whose rows come from a DuckDB query."""

import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from waykin._sql import Database, database, identifier
from waykin.columns import Column
from waykin.io.table import FILE, HEAD_ROWS, Shortcuts, Table, relabel, to_column

_FETCHED_AS_IS = re.compile(r"U?(TINY|SMALL|BIG)?INT(EGER)?|FLOAT|DOUBLE|BOOLEAN|DATE|INTERVAL")
_MISFIT = "another spelling in column "
_MANY_ROWS = 20_000


def query_table(
    query: str,
    per_file: Mapping[str, Sequence[str | None]],
    keys: Mapping[str, str] | None = None,
    *,
    skip_empty_rows: bool = False,
) -> Table:
    """The rows of a query, of which each load is one scan.

    `per_file` has columns with a value for each file, which the query's column `FILE` numbers.
    `keys` gives the query's own name for each column, if users know it by another.
    """
    if keys is None:  # Users' names, such as rowid, must not reach the queries below.
        with database() as db:
            own = {name: f"c{k}" for k, name in enumerate(_types(db, query))} | {FILE: FILE}
        query, keys = f"FROM ({query}) AS t({', '.join(map(identifier, own.values()))})", own
    source = _Source(query, {**keys, **dict.fromkeys(per_file, FILE)}, per_file, skip_empty_rows)
    return Table(source.head, source.load)


class _Source:
    def __init__(
        self,
        query: str,
        keys: Mapping[str, str],
        per_file: Mapping[str, Sequence[str | None]],
        skip_empty_rows: bool,
    ) -> None:
        self._query, self._keys, self._per_file = query, keys, per_file
        self._skip_empty_rows = skip_empty_rows
        with database() as db:
            self._types = _types(db, query)
            self._first = _fetch(db, f"({query}) LIMIT {HEAD_ROWS}", self._types)
        self.head = {name: self._named(name, self._first) for name in keys}

    def load(self, wanted: Mapping[str, Shortcuts]) -> dict[str, Column]:
        """All rows of the columns named."""
        with database() as db:
            self._scan(db, {self._keys[name]: tried for name, tried in wanted.items()})
            types, (count,) = _types(db, "FROM loaded"), db.row("SELECT count(*) FROM loaded")
            if count <= _MANY_ROWS:
                columns = _fetch(db, "loaded", types)
                db.run("DROP TABLE loaded")
            else:
                columns = dict(_move_out(db, types, count))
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
        forms = {key: list(wanted[key].forms) for key in wanted if self._types[key] == "VARCHAR"}
        untried = [key for key in forms if forms[key] and not wanted[key].fit_head]
        if not (texts := {key: self._first[key].to_numpy() for key in untried}):
            return forms
        db.connection.register("head", {f"c{k}": cells for k, cells in enumerate(texts.values())})
        tests = [
            f"bool_and(({form}) IS NOT NULL) FILTER ({wanted[key].filled})".replace(
                "{cell}", f"c{k}::VARCHAR"
            )
            for k, key in enumerate(texts)
            for form in wanted[key].forms
        ]
        fits = iter(db.row(f"SELECT {', '.join(tests)} FROM head"))
        return forms | {key: [form for form in forms[key] if next(fits)] for key in texts}


def _fetch(db: Database, source: str, types: Mapping[str, str]) -> dict[str, Column]:
    selected = (f"{_fetchable(key, kind)} AS {identifier(key)}" for key, kind in types.items())
    arrays = db.arrays(f"SELECT {', '.join(selected)} FROM {source}")
    return {
        key: to_column(array, utc=is_zoned(kind))
        for (key, kind), array in zip(types.items(), arrays, strict=True)
    }


def _move_out(db: Database, types: Mapping[str, str], count: int) -> Iterator[tuple[str, Column]]:
    """The columns of `loaded` one by one, so that few are held twice. Text is not Python's."""
    for k, key in enumerate(sorted(types, key=lambda key: types[key] != "VARCHAR"), 1):
        if (value := _fetchable(key, types[key])).endswith("::VARCHAR"):
            db.run(f"CREATE OR REPLACE TABLE labels AS SELECT DISTINCT {value} AS text FROM loaded")
            rows, found = db.arrays(
                "SELECT loaded.rowid::UINTEGER, labels.rowid::INTEGER "
                f"FROM loaded JOIN labels ON {value} = text"
            )
            codes = np.full(count, -1, np.int32)
            codes[rows] = found
            del rows, found
            yield key, relabel(codes, db.arrays("FROM labels")[0].tolist())
        else:
            yield from _fetch(db, "loaded", {key: types[key]}).items()
        drop = f"ALTER TABLE loaded DROP COLUMN {identifier(key)}"
        db.run(drop if k < len(types) else "DROP TABLE loaded")


def _fetchable(key: str, kind: str) -> str:
    """SQL for a column in a type that NumPy has."""
    if re.fullmatch(r"TIMESTAMP[\w ]*", kind):
        return f"{identifier(key)}::{'TIMESTAMPTZ' if is_zoned(kind) else 'TIMESTAMP'}"
    if re.fullmatch(r"DECIMAL\(\d+,[1-9]\d*\)", kind):
        return f"{identifier(key)}::DOUBLE"
    return identifier(key) + ("" if _FETCHED_AS_IS.fullmatch(kind) else "::VARCHAR")


def is_zoned(kind: str) -> bool:
    """Whether this is one of DuckDB's types of instants in UTC."""
    return kind.startswith(("TIMESTAMPTZ", "TIMESTAMP WITH"))


def _types(db: Database, query: str) -> dict[str, str]:
    relation = db.connection.sql(query)
    return dict(zip(relation.columns, map(str, relation.types), strict=True))
