"""Reading the Parquet files that collections were written to."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from waykin._sql import database
from waykin.collection import saving
from waykin.collection.concat import join, merge
from waykin.collection.fixes import Clock
from waykin.collection.trajectories import Trajectories, contents_of
from waykin.io.formats.paths import format_of
from waykin.io.names import listed, plain
from waykin.io.options import Options
from waykin.io.stored import record_of
from waykin.times.zones import as_zone


def restore_or(
    read_table: Callable[[Options], Trajectories], files: list[Path], options: Options
) -> Trajectories:
    """The saved collections, exactly; or `read_table`, if the files or the options call for it."""
    with database():
        records = {}
        for file in files:
            if format_of(file) != "parquet" or (record := record_of(file)) is None:
                return read_table(options)
            records[file] = record
        are_zoned = all(record["clock"] == Clock.ZONED.name for record in records.values())
        is_exact = options == Options(keep=options.keep, tz=options.tz if are_zoned else None)
        if is_exact and (trips := _restored(records, options)) is not None:
            return trips
    if are_zoned and options.tz is None:
        zones = set(map(saving.stored_zone, records.values())) - {None}
        options = replace(options, tz=zones.pop() if len(zones) == 1 else None)
    table = contents_of(read_table(options))
    columns = saving.as_kept(table.fixes.columns, records.values())
    return Trajectories(**vars(replace(table, fixes=replace(table.fixes, columns=columns))))


def _restored(records: Mapping[Path, dict[str, Any]], options: Options) -> Trajectories | None:
    keep = _kept([e["name"] for record in records.values() for e in record["kept"]], options)
    parts = []
    for file, record in records.items():
        if (contents := saving.restore(file, record, keep)) is None:
            return None
        if options.tz is not None:
            contents = replace(contents, zone=as_zone(options.tz))
        parts.append(Trajectories(**vars(contents)))
    counts = Counter(name for part in parts for name in set(part.ids.tolist()))
    return merge(join(parts)) if max(counts.values(), default=0) > 1 else join(parts)


def _kept(names: list[str], options: Options) -> set[str]:
    if options.keep is True:
        return set(names)
    kept = set()
    for wanted in options.kept_names:
        found = [wanted] if wanted in names else [n for n in names if plain(n) == plain(wanted)]
        if not found:
            raise ValueError(
                f"keep= names {wanted!r}, which is not among the kept columns: "
                + (listed(list(dict.fromkeys(names))) or "there are none")
            )
        kept.update(found)
    return kept
