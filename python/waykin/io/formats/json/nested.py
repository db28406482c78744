"""Plain JSON and JSON Lines, in which the fixes are found wherever they are nested."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from waykin.io.formats.json.flat import scan_records
from waykin.io.formats.json.loading import flattened, load_values
from waykin.io.formats.json.timeline import from_e7, timeline_fixes
from waykin.io.formats.opening import blaming
from waykin.io.formats.paths import warn_of_skipped
from waykin.io.formats.records import Record, Records, repeated, to_columns
from waykin.io.names import KEPT, LON, MOVER, TIME, TIMELIKE, keys_of, plain, words
from waykin.io.options import Options
from waykin.io.table import FILE, PART, Table

_LATITUDE = re.compile(r"(^|[\W_])(?i:lat(itude)?)(E7|$|[\W_A-Z])|[a-z]Lat(itude)?\b|(^|\.)[yY]$")
_NO_RECORDS = 'no records, such as {"time": ..., "lat": ..., "lon": ...}'
_SAMPLE = 100
"""How many of a list's records are looked at to tell fixes from trips."""


class _Part(NamedTuple):
    """One list of fixes."""

    path: tuple[str | int, ...]
    about: Record
    """The fields of the objects around it."""
    fixes: list[Record]


def read_json(files: Mapping[Path, str], options: Options) -> Table:
    """A row for each fix. Without an id among the fields, each list of fixes is a trajectory."""
    table = scan_records(files)
    if table is not None and not any(name.endswith(("E7", "Ms")) for name in table.head):
        return table
    fixes, abouts, counts, skipped, has_parts = Records(), [], [], [], False
    for file, short in files.items():
        with blaming(file):
            parts = _parts_of_file(file, options)
            for part in parts:
                fixes.extend(part.fixes)
        has_parts |= len(parts) > 1
        skipped += [] if parts else [file]
        for part, name in zip(parts, _names(parts, short, len(files) > 1), strict=True):
            abouts.append(part.about | {FILE: short, PART: name})
            counts.append(len(part.fixes))
    if not counts:
        raise ValueError(f"{skipped[0]} has {_NO_RECORDS}")
    warn_of_skipped(skipped, _NO_RECORDS)

    columns = fixes.columns()
    inner = list(columns)
    for name in [name for name in columns if re.fullmatch(r".*(lat|lon|lng)\w*E7", name)]:
        columns[name.removesuffix("E7")] = list(map(from_e7, columns.pop(name)))
    for name, cells in to_columns(abouts).items():
        if name != PART or has_parts:
            columns[_outer_name(name, inner)] = repeated(cells, counts)
    is_old_takeout = "timestampMs" in columns and options.time is None
    return Table.of(columns, {"time": "timestampMs", "time_unit": "ms"} if is_old_takeout else {})


def _parts_of_file(file: Path, options: Options) -> list[_Part]:
    values = load_values(file)
    document = values[0] if len(values) == 1 else values
    if fixes := timeline_fixes(document):
        return [_Part((), {}, fixes)]
    named = {options.lat, options.y, options.place} - {None, False}
    if parts := _Search(named).parts(document, (), {}):
        return _like_the_longest(parts, file)
    # The positions may be places or text, which is for the choice of columns to find.
    lists = document.values() if isinstance(document, dict) else [document]
    records = max(map(_objects, lists), key=len, default=[]) or _objects(values)
    return [_Part((), {}, list(map(flattened, records)))] if records else []


def _like_the_longest(parts: list[_Part], file: Path) -> list[_Part]:
    """Lists under different keys may be other trajectories, or a trip's stops and bounds."""
    keys = [".".join(step for step in part.path if isinstance(step, str)) for part in parts]
    sizes: Counter[str] = Counter()
    fields: defaultdict[str, set[str]] = defaultdict(set)
    for key, part in zip(keys, parts, strict=True):
        sizes[key] += len(part.fixes)
        fields[key].update(*part.fixes[:_SAMPLE])
    ((longest, _),) = sizes.most_common(1)
    usual = fields[longest]
    unlike = {key for key, own in fields.items() if 3 * len(own & usual) < 2 * len(own | usual)}
    warn_of_skipped(sorted(unlike), f"in {file}, the fields differ from those under {longest!r}")
    return [part for key, part in zip(keys, parts, strict=True) if key not in unlike]


class _Search(NamedTuple):
    """Finds the innermost records that have positions."""

    named: set[Any]

    def parts(self, node: Any, path: tuple[str | int, ...], about: Record) -> list[_Part]:
        if isinstance(node, list):
            return self._in_list(node, path, about)
        if not isinstance(node, dict):
            return []
        if rows := self._table_in(node):
            shared = {key: value for key, value in node.items() if _is_scalar(value)}
            return [_Part(path, about | shared, _indexed(rows))]
        found = {key: self.parts(value, (*path, key), {}) for key, value in node.items()}
        if not any(found.values()):
            rows = {key: value for key, value in node.items() if isinstance(value, dict)}
            are_fixes = 2 * sum(map(self._is_fix, rows.values())) > max(len(node), 2)
            in_list = any(isinstance(step, int) for step in path)  # Such as a start and an end.
            return [_Part(path, about, _indexed(rows))] if are_fixes and not in_list else []
        about = about | flattened({key: node[key] for key, parts in found.items() if not parts})
        return [part._replace(about=about | part.about) for of in found.values() for part in of]

    def _in_list(self, items: list[Any], path: tuple[str | int, ...], about: Record) -> list[_Part]:
        sample = range(0, len(items), len(items) // _SAMPLE + 1)
        inner = {k: self.parts(items[k], (*path, k), about) for k in sample}
        own = sum(self._is_fix(items[k]) for k in sample)
        if own and own >= sum(len(part.fixes) for parts in inner.values() for part in parts):
            return [_Part(path, about, list(map(flattened, _objects(items))))]
        return [
            part
            for k, item in enumerate(items)
            for part in (inner[k] if k in inner else self.parts(item, (*path, k), about))
        ]

    def _table_in(self, node: Record) -> dict[Any, Record]:
        """The rows, by their keys, of a table that is kept by columns or as a header and lists."""
        match node:
            case {"columns": [str(), *_] as names, "data": list(rows)} if self._has_position(names):
                if "index" in node:
                    names = ["index", *names]
                    rows = [[key, *row] for key, row in zip(node["index"], rows, strict=True)]
                return {k: dict(zip(names, row, strict=True)) for k, row in enumerate(rows)}
        columns = {name: cells for name, cells in node.items() if not _is_scalar(cells)}
        if not self._has_position(columns):
            return {}
        keyed = {n: dict(enumerate(c)) if isinstance(c, list) else c for n, c in columns.items()}
        keys = max(keyed.values(), key=len)
        return {key: {n: c[key] for n, c in keyed.items() if key in c} for key in keys}

    def _is_fix(self, value: Any) -> bool:
        return isinstance(value, dict) and self._has_position(flattened(value))

    def _has_position(self, names: Iterable[str]) -> bool:
        return any(name in self.named or _LATITUDE.search(name) for name in names)


def _indexed(rows: Mapping[Any, Record]) -> list[Record]:
    """The rows, with their keys as a column unless those only count them."""
    is_counted = list(map(str, rows)) == list(map(str, range(len(rows))))
    return [flattened(row if is_counted else {"index": key} | row) for key, row in rows.items()]


def _objects(items: Any) -> list[Record]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _is_scalar(value: Any) -> bool:
    return not isinstance(value, list | dict)


def _names(parts: list[_Part], file: str, among_files: bool) -> list[str]:
    """Each part's path, without the steps that all the paths share."""
    shared = {
        k
        for k, steps in enumerate(zip(*(p.path for p in parts), strict=False))
        if len({*steps}) == 1
    }
    paths = [[str(step) for k, step in enumerate(p.path) if k not in shared] for p in parts]
    return ["/".join([file] * among_files + path) or file for path in paths]


def _outer_name(name: str, inner: list[str]) -> str:
    """A trip's time or position must not be taken for those of its fixes.

    But a snapshot of a fleet has one time, around records that have ids and no times.
    """
    if name == "id" and name in inner and "trip_id" not in inner:
        return "trip_id"
    is_snapshot = not any(map(_is_time, inner)) and any(map(_is_id, inner))
    is_position = _LATITUDE.search(name) or words(name) & keys_of(*LON, "x")
    return name + KEPT * bool(name in inner or is_position or (_is_time(name) and not is_snapshot))


def _is_time(name: str) -> bool:
    return bool(TIMELIKE.search(plain(name))) or plain(name) in keys_of(*TIME)


def _is_id(name: str) -> bool:
    return "id" in words(name) or plain(name) in keys_of(*MOVER)
