"""Joining collections."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import tzinfo
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._warnings import warn
from waykin.collection.display import axis_names
from waykin.collection.fixes import Fixes, offsets_of
from waykin.collection.gaps import sampling_of
from waykin.collection.labels import as_column, as_python
from waykin.collection.trajectories import Trajectories, Trajectory
from waykin.columns import Column

Part = Trajectories | Trajectory


def concat(collections: Iterable[Part] | Mapping[Any, Part]) -> Trajectories:
    """Put collections, or single trajectories, one after another.

    They must agree on their kind of positions and times, and on whether they have places.
    Persons or a kept column that some lack are null there; a column whose types clash becomes
    text. Times in UTC take the others' zone. If those differ, the result is in UTC, with a warning:
    `split` and `retime` then cut days in UTC, unless they are given ``tz=``.

    Parameters
    ----------
    collections : iterable or mapping of Trajectories or Trajectory
        Their ids must all differ. A mapping's keys are put before the ids, as in ``"mon/7"``.

    Returns
    -------
    Trajectories
        All the trajectories, in order.

    Examples
    --------
    >>> import waykin as wk
    >>> monday = wk.Trajectories.from_arrays([[(0, 0), (1, 0)]], ids=["bus"])
    >>> tuesday = wk.Trajectories.from_arrays([[(5, 5)]], ids=["bus"])
    >>> wk.concat({"mon": monday, "tue": tuesday}).ids.tolist()
    ['mon/bus', 'tue/bus']
    """
    if isinstance(collections, Mapping):
        parts = [join([part]) for part in collections.values()]
        ids = [
            f"{key}/{id}" for key, part in zip(collections, parts, strict=True) for id in part.ids
        ]
        joined = join(parts)
        joined = joined._with(joined._fixes, ids=as_column(ids))
    elif isinstance(collections, Part) or not isinstance(collections, Iterable):
        raise TypeError("concat takes a list of collections, as in wk.concat([a, b])")
    else:
        joined = join(parts := _as_collections(collections))
    if repeated := [name for name, n in Counter(as_python(joined.ids)).items() if n > 1]:
        raise ValueError(
            f"the id {repeated[0]!r} is repeated ({len(repeated):,} in all): name the parts, as in "
            'wk.concat({"a": a, "b": b}), or read the files together to make one trajectory of it'
        )
    if len(zones := _zones(parts)) > 1:
        warn(
            f"the times were given in different zones ({', '.join(map(str, zones))}), so they are "
            "joined in UTC: give tz= to split(every=) and retime, or call those before joining"
        )
    return joined


def join(items: Iterable[Part]) -> Trajectories:
    """`concat`, but ids may repeat."""
    given = _as_collections(items)
    if not given:
        raise ValueError("there is nothing to join: give at least one collection")
    parts = [part for part in given if len(part)] or given[:1]
    first = parts[0]
    if len(parts) == 1:
        return first
    for part in parts:
        _check_alike(first, part)
    persons = [np.full(len(p), None) if p.persons is None else p.persons for p in parts]
    zones = _zones(parts)
    # Selections from one collection share its record, which is counted once.
    records = {id(part._dropped): part._dropped for part in given}.values()
    return Trajectories(
        _join_fixes([part._fixes for part in parts]),
        _join_labels([part.ids for part in parts]),
        persons=_join_labels(persons) if any(p.persons is not None for p in parts) else None,
        sources=_join_labels([part.sources for part in parts]),
        dropped=dict(sum(map(Counter, records), Counter[str]())),
        roles=first._roles if all(part._roles == first._roles for part in parts) else None,
        zone=zones[0] if len(zones) == 1 else None,
        guessed_persons=next(filter(None, (part._guessed_persons for part in parts)), None),
    )


def merge(trips: Trajectories) -> Trajectories:
    """One trajectory for each id, as when it goes on from one saved file to the next."""
    fixes, ids, first_of = trips._fixes, trips.ids.tolist(), dict[Hashable, int]()
    firsts = np.array([first_of.setdefault(name, row) for row, name in enumerate(ids)])
    later = firsts != np.arange(len(ids))
    clashes = {
        "is a piece, and each split numbers its own": (trips.sources != trips.ids)
        | (trips.sources[firsts] != trips.ids),
        "has been retimed in each": bool(fixes.clock and fixes.clock.is_retimed),
        "has different persons": trips.persons is not None
        and trips.persons != trips.persons[firsts],
    }
    for reason, clash in clashes.items():
        if (later & clash).any():
            raise ValueError(
                f"{ids[(later & clash).argmax()]!r} is in several of the files, but {reason}: pass "
                'id=["<file>", "id"] to keep them apart, or id="id", person=False to join them'
            )
    owners, rows = fixes.per_fix(firsts), np.flatnonzero(~later)
    order = np.lexsort((owners,) if fixes.times is None else (fixes.exact_ticks(), owners))
    merged = fixes.take(order, offsets_of(np.bincount(owners)[rows]))
    if merged.sampling is not None:
        joints = fixes.is_first()[order]
        merged.sampling[joints, 0] = merged.step_ticks()[joints]
    return trips._of_rows(merged, rows)


def _zones(parts: Sequence[Trajectories]) -> list[tzinfo]:
    return list({str(p._zone): p._zone for p in parts if len(p) and p._zone is not None}.values())


def _as_collections(items: Iterable[Part]) -> list[Trajectories]:
    """Neighbouring trajectories of one collection are selected from it together."""
    parts: list[Trajectories] = []
    for collection, group in groupby(map(_origin, items), key=lambda origin: origin[0]):
        rows = [row for _, row in group]
        chosen = (k for row in rows for k in (range(len(collection)) if row is None else [row]))
        parts.append(collection if rows == [None] else collection[list(chosen)])
    return parts


def _origin(item: Part) -> tuple[Trajectories, int | None]:
    if isinstance(item, Trajectories):
        return item, None
    if not isinstance(item, Trajectory):
        raise TypeError(
            f"only collections and their trajectories can be joined, not a {type(item).__name__}: "
            "make one with wk.read, Trajectories.from_frame or from_arrays"
        )
    if item._origin is not None:
        return item._origin
    persons = None if item.person is None else as_column([item.person])
    return Trajectories(item._fixes, as_column([item.id]), persons=persons), None


def _check_alike(first: Trajectories, other: Trajectories) -> None:
    for one, another, remedy in zip(_traits(first), _traits(other), _REMEDIES, strict=True):
        if one != another:
            raise ValueError(f"cannot join trajectories with {one} and with {another}: {remedy}")


def _traits(trips: Trajectories) -> tuple[str, ...]:
    fixes = trips._fixes
    return (
        "/".join(axis_names(fixes)) or "no positions",
        "no times" if fixes.clock is None else fixes.clock.value,
        "no places" if fixes.places is None else "places",
    )


_REMEDIES = (
    "read them all in the same coordinates",
    "read them all with tz=, and retime after joining",
    "read them all with place=False, or call to_cells after joining",
)


def _join_fixes(parts: Sequence[Fixes]) -> Fixes:
    def joined(name: str) -> Any:
        arrays = [getattr(part, name) for part in parts]
        return None if arrays[0] is None else np.concatenate(arrays)

    def column(part: Fixes, name: str) -> Column:
        return part.columns.get(name) or Column.nulls(part.offsets[-1])

    places, labels = None, None
    if parts[0].places is not None:
        codes: dict[Hashable, int] = {}
        recoded = [
            part.recode_places(lambda label: codes.setdefault(label, len(codes))) for part in parts
        ]
        places, labels = np.concatenate(recoded).astype(np.int32), as_column(list(codes))
    names = dict.fromkeys(name for part in parts for name in part.columns)
    was_thinned = any(part.sampling is not None for part in parts)
    return Fixes(
        offsets_of(np.concatenate([part.lengths() for part in parts])),
        joined("points"),
        parts[0].lonlat,
        joined("times"),
        parts[0].clock,
        places,
        labels,
        {name: Column.concat([column(part, name) for part in parts]) for name in names},
        np.concatenate([sampling_of(part) for part in parts]) if was_thinned else None,
    )


def _join_labels(arrays: Sequence[NDArray[Any]]) -> NDArray[Any]:
    if len({array.dtype for array in arrays}) == 1:
        return np.concatenate(arrays)
    return as_column([label for array in arrays for label in as_python(array)])
