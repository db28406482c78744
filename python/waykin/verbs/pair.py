"""The verbs on one pair."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from waykin import _core
from waykin.collection.fixes import Fixes
from waykin.collection.trajectory import Trajectory
from waykin.measures import Measure
from waykin.measures.base import plane_kernel, sphere_kernel
from waykin.verbs.inputs import One, as_one
from waykin.verbs.prepared import Prepared


def distance(a: One, b: One, measure: Measure, *, lonlat: bool = False) -> float:
    """The distance between two trajectories.

    Parameters
    ----------
    a, b : Trajectory, array_like or data frame
        Each is a trajectory, an array with a row per point, a frame whose columns are named for
        its coordinates or, for a measure on places, a list of labels.
    measure : Measure
        How they are compared.
    lonlat : bool
        Whether arrays hold longitude and latitude. Trajectories and such frames know that.

    Returns
    -------
    float
        In the measure's unit: metres for longitude and latitude. Every other verb gives this very
        float.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.distance([(0, 0), (8, 0)], [(0, 3), (4, 3), (8, 3)], wk.Frechet())
    3.0
    """
    # For a short pair, the checks below take longer than the distance. Clean input can skip them.
    points: tuple[object, object] = a, b
    if type(a) is Trajectory and type(b) is Trajectory and lonlat is False and a.lonlat == b.lonlat:
        points, lonlat = (a.points, b.points), a.lonlat
    try:
        kernel = plane_kernel(measure) if lonlat is False else sphere_kernel(measure)
    except AttributeError:  # It is no measure, as the checks will say.
        kernel = None
    if type(kernel) is _core.Measure and type(lonlat) is bool:
        found = _core.distance_if_plain(kernel, points[0], points[1], lonlat)
        if found is not None:
            return found
    first, second = as_one(a, "a", measure, lonlat), as_one(b, "b", measure, lonlat)
    prepared = Prepared(first, measure, against=second)
    return _core.distance(prepared.kernel, prepared.curves, prepared.other(second))


class EditStep(NamedTuple):
    """One edit: ``string.insert(position, b[source])``, or ``del string[position]``.

    Attributes
    ----------
    op : {"insert", "delete"}
        What it does.
    position : int
        Where in the string, as it stands just then.
    source : int
        Which fix of `b` is inserted, or of `a` deleted.
    place : hashable
        That fix's label, if it has one.
    cost : float
        What it adds to the distance.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.match("ab", "a", wk.Edit()).edits
    (EditStep(op='delete', position=1, source=1, place='b', cost=1.0),)
    """

    op: Literal["insert", "delete"]
    position: int
    source: int
    place: Any
    cost: float


@dataclass(frozen=True, eq=False, repr=False)
class Match:
    """A distance, and how the two trajectories correspond when it is attained.

    Attributes
    ----------
    distance : float
        The float that `distance` gives.
    path : numpy.ndarray or None
        Rows ``(i, j)`` that couple fix i of `a` with fix j of `b`. For the measures on segments
        they are floats: 2.5 is half-way from fix 2 to fix 3. It is empty if the distance is
        infinite, and None for the measures that have `edits`.
    edits : tuple of EditStep or None
        For `Edit` and `MetricEdit`, the steps that turn `a` into `b`, in order.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.match([(0, 0), (8, 0)], [(0, 3), (4, 3), (8, 3)], wk.DTW())
    <Match: distance 11, 3 pairs>
    """

    distance: float
    path: NDArray[Any] | None = None
    edits: tuple[EditStep, ...] | None = None

    def __repr__(self) -> str:
        steps, name = (self.edits or (), "edits") if self.path is None else (self.path, "pairs")
        return f"<Match: distance {self.distance:.6g}, {len(steps):,} {name}>"


def match(a: One, b: One, measure: Measure, *, lonlat: bool = False) -> Match:
    """The distance, with the coupling or the edits that attain it.

    Parameters
    ----------
    a, b : Trajectory, array_like or data frame
        Each is a trajectory, an array with a row per point, a frame whose columns are named for
        its coordinates or, for a measure on places, a list of labels.
    measure : Measure
        How they are compared.
    lonlat : bool
        Whether arrays hold longitude and latitude. Trajectories and such frames know that.

    Returns
    -------
    Match
        The distance, and its `path` or its `edits`.

    Examples
    --------
    >>> import waykin as wk
    >>> wk.match([(0, 0), (8, 0)], [(0, 3), (4, 3), (8, 3)], wk.Frechet()).path.tolist()
    [[0.0, 0.0], [0.5, 1.0], [1.0, 2.0]]
    >>> [(edit.op, edit.place) for edit in wk.match("abc", "acd", wk.Edit()).edits]
    [('delete', 'b'), ('insert', 'd')]
    """
    first, second = as_one(a, "a", measure, lonlat), as_one(b, "b", measure, lonlat)
    prepared = Prepared(first, measure, against=second)
    value, detail = _core.align(prepared.kernel, prepared.curves, prepared.other(second))
    if not isinstance(detail, tuple):
        return Match(value, path=detail.reshape(-1, 2))
    inserts, positions, sources, costs = detail
    labels = _labels(first.fixes), _labels(second.fixes)
    ops = ["insert" if side else "delete" for side in inserts]
    places = [labels[side][source] for side, source in zip(inserts, sources, strict=True)]
    steps = zip(ops, positions, sources, places, costs, strict=True)
    return Match(value, edits=tuple(map(EditStep._make, steps)))


def _labels(fixes: Fixes) -> list[Any]:
    if fixes.places is None or fixes.place_labels is None:
        return [None] * int(fixes.offsets[-1])
    return list(fixes.place_labels[fixes.places].tolist())
