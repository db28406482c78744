"""Reading the Parquet files that collections were written to."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from waykin._sql import database
from waykin.collection import saving
from waykin.collection.concat import join
from waykin.collection.fixes import Clock
from waykin.collection.trajectories import Trajectories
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
        if are_zoned and options.tz is None:
            zone, *others = set(map(saving.stored_zone, records.values()))
            as_table = replace(options, tz=None if others else zone)
        else:
            as_table = options
        if options != Options(keep=options.keep, tz=options.tz if are_zoned else None):
            return read_table(as_table)
        keep = _kept([e["name"] for record in records.values() for e in record["kept"]], options)
        parts = []
        for file, record in records.items():
            if (contents := saving.restore(file, record, keep)) is None:
                return read_table(as_table)
            if options.tz is not None:
                contents = replace(contents, zone=as_zone(options.tz))
            parts.append(Trajectories(**vars(contents)))
    joined = join(parts)
    return read_table(as_table) if len(parts) > 1 and _share_ids(parts) else joined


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


def _share_ids(parts: list[Trajectories]) -> bool:
    """Whether some trajectory goes on from one file to another, as in any set of tables."""
    counts = Counter(name for part in parts for name in set(part.ids.tolist()))
    for part in parts:
        for name, source in zip(part.ids.tolist(), part.sources.tolist(), strict=True):
            if counts[name] > 1 and name != source:
                raise ValueError(
                    f"several of the files have a piece called {name!r}, as each split numbers "
                    'its own: pass id=["<file>", "id"] to keep them apart, or id="id" to join them'
                )
    return any(count > 1 for count in counts.values())
