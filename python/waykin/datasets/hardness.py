"""Ding, Gao and Skiena's two hardness constructions, whose answers are known in advance."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin._checks import as_count
from waykin._memory import check_room
from waykin.collection.trajectories import Trajectories

# The points for a 0 and a 1 at an odd position. At an even one they are mirrored in the x axis.
_FIRST_BITS = np.array([(-0.305, 0.66), (0.305, 0.66)])
_SECOND_BITS = np.array([(0, 1.61), (-1.305, 0.66)])
_SEPARATOR, _ENTRY, _EXIT = (0.555, 0), (-0.88, 0.90), (1.445, 0)
_BEFORE, _AFTER = (-0.445, 0), (0.445, 0)

_TABLE_BYTES, _STRING_BYTES = 6000, 700
"""At the peak, for n variables: times n², and times n² for each string that a variable has."""


def orthogonal_vectors(u: ArrayLike, v: ArrayLike) -> Trajectories:
    """Two curves whose discrete Fréchet distance tells if a row of `u` is orthogonal to one of `v`.

    The distance is 1 if some pair is orthogonal and otherwise at least 1.60176, to the three
    decimals of the paper's coordinates.

    Parameters
    ----------
    u, v : array_like
        A row of 0s and 1s for each vector, all of one length.

    Returns
    -------
    Trajectories
        The planar curves ``"P"`` and ``"Q"``.

    Examples
    --------
    >>> import waykin as wk
    >>> p, q = wk.datasets.orthogonal_vectors([[1, 0], [1, 1]], [[0, 1], [1, 1]])
    >>> round(wk.distance(p, q, wk.DiscreteFrechet()), 2)
    1.0
    """
    first, second = _as_bits(u, "u"), _as_bits(v, "v")
    if first.shape[1] != second.shape[1]:
        raise ValueError(
            f"rows of u have {first.shape[1]} entries and rows of v have {second.shape[1]}: "
            "pad the shorter with zeros"
        )
    waiting = _zigzags(np.zeros_like(second[1:]), _FIRST_BITS).reshape(-1, 2)
    body = np.insert(_zigzags(first, _FIRST_BITS), 0, _SEPARATOR, axis=1).reshape(-1, 2)
    p = np.vstack([waiting, _ENTRY, body, _SEPARATOR, _EXIT, waiting])
    q = _zigzags(second, _SECOND_BITS)
    q = np.insert(q, [0, q.shape[1]], [_BEFORE, _AFTER], axis=1)
    return Trajectories.from_arrays([p, q.reshape(-1, 2)], ids=["P", "Q"])


def _as_bits(vectors: ArrayLike, name: str) -> NDArray[np.int64]:
    array = np.asarray(vectors)
    if array.ndim != 2 or not array.size or not np.isin(array, (0, 1)).all():
        raise ValueError(f"{name} must have a row of 0s and 1s for each vector, and at least one")
    return array.astype(np.int64)


def _zigzags(vectors: NDArray[np.int64], bits: NDArray[np.float64]) -> NDArray[np.float64]:
    """A point per entry, above and below the x axis in turn, padded to end below it."""
    points = bits[np.pad(vectors, [(0, 0), (0, vectors.shape[1] % 2)])]
    points[:, 1::2, 1] *= -1
    return points


class SatGadget(NamedTuple):
    """The instance that `sat_gadget` builds.

    Attributes
    ----------
    trips : Trajectories
        Strings of places.
    k : int
        The size of group to gather them with.
    ground : tuple
        Labels and their table of distances, for ``MetricEdit(ground=)``.

    Examples
    --------
    >>> import waykin as wk
    >>> gadget = wk.datasets.sat_gadget([(1, 2, 3)])
    >>> wk.k_gather(gadget.trips, wk.MetricEdit(ground=gadget.ground), k=gadget.k).radius
    5.0
    """

    trips: Trajectories
    k: int
    ground: tuple[list[str], NDArray[np.float64]]

    def __repr__(self) -> str:
        return f"<SatGadget: {len(self.trips):,} trajectories, k={self.k}>"


def sat_gadget(clauses: Iterable[Iterable[int]], k: int = 14) -> SatGadget:
    """Strings whose tightest gathering has centres that satisfy a formula.

    For n variables, the least radius is 5 under `Edit` and 15/(8n + 10) under ``Jaccard(2)``.

    Parameters
    ----------
    clauses : list of tuple of int
        Each is three literals of different variables: 2 is the second variable and -2 its
        negation. Each of the variables 1 to n appears one to three times, and no literal more
        than twice.
    k : int, default 14
        The size of a group, at least 14.

    Returns
    -------
    SatGadget
        In its ground table, faces that share an edge are 1 apart.

    Examples
    --------
    >>> import waykin as wk
    >>> trips, k, ground = wk.datasets.sat_gadget([(1, 2, 3)])
    >>> groups = wk.k_gather(trips, wk.Edit(), k=k)
    >>> groups.radius, trips.ids[groups.centers].tolist()
    (5.0, ['x1=true', 'x2=true', 'x3=true'])
    """
    k, formula = as_count(k, "k", 14), _as_formula(clauses)
    n = max(abs(literal) for clause in formula for literal in clause)
    size = n**2 * (_TABLE_BYTES + _STRING_BYTES * (k + 2))
    check_room(size, f"a gadget of {n:,} variables with k={k:,}", "use fewer, or a lower k")

    def detour(literal: int) -> dict[int, str]:
        return {3 * n + abs(literal) - 1: "top" if literal > 0 else "bottom"}

    routes: dict[str, dict[int, str]] = {}
    for i in range(1, n + 1):
        own = dict.fromkeys(range(3 * i - 3, 3 * i), "top")
        routes |= {f"x{i}=true": own | detour(i), f"x{i}=false": own | detour(-i)}
        routes |= {f"x{i} filler {copy}": own for copy in range(1, k - 2)}
    for j, (a, b, c) in enumerate(formula, 1):
        routes |= {f"clause {j} copy {copy}": detour(a) | detour(b) | detour(c) for copy in "123"}
    strings = [
        [
            f"{face} {cell + 1}"
            for cell in range(4 * n)
            for face in ("left", detours.get(cell), "right")
            if face
        ]
        for detours in routes.values()
    ]
    return SatGadget(Trajectories.from_places(strings, ids=list(routes)), k, _steps(4 * n))


def _as_formula(clauses: Iterable[Iterable[Any]]) -> list[tuple[int, ...]]:
    formula = [tuple(clause) if isinstance(clause, Iterable) else () for clause in clauses]
    for row, clause in enumerate(formula):
        variables = {abs(int(literal)) for literal in clause if isinstance(literal, Integral)}
        if len(clause) != 3 or len(variables - {0}) != 3:
            raise ValueError(f"clauses[{row}] must name three different variables, as (1, -2, 3)")
    uses = Counter(literal for clause in formula for literal in clause)
    for variable in range(1, max(map(abs, uses), default=1) + 1):
        plain, negated = uses[variable], uses[-variable]
        if not 1 <= plain + negated <= 3 or max(plain, negated) > 2:
            raise ValueError(
                f"variable {variable} appears {plain} times plain and {negated} times negated: the "
                "construction needs one to three appearances, and at most two of each kind"
            )
    return formula


def _steps(cells: int) -> tuple[list[str], NDArray[np.float64]]:
    """The number of edges crossed between any two faces."""
    faces = {"left": 0.0, "top": 0.5, "bottom": 0.5, "right": 1.0}
    labels = [f"{face} {cell + 1}" for cell in range(cells) for face in faces]
    along = np.add.outer(2.0 * np.arange(cells), list(faces.values())).ravel()
    aside = along % 1
    steps = abs(along[:, None] - along) + aside[:, None] + aside
    np.fill_diagonal(steps, 0)
    # A cell's two triangles touch only by way of a rectangle.
    steps[(along[:, None] == along) & (steps > 0)] = 2
    return labels, steps
