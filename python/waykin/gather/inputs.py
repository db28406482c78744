"""Checking what `k_gather` is given."""

import math
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import numpy as np

from waykin._checks import as_count
from waykin._memory import check_room
from waykin.collection.labels import ids_and_persons
from waykin.gather.distances import Floats, Rows, slices

_ROUNDING = 1e-6
"""The relative difference between d[i, j] and d[j, i] that is put down to rounding."""


def as_square(value: Any, instead: str) -> Floats:
    """A symmetric matrix of our own, from a condensed or square one.

    `instead` says what else the caller may pass.
    """
    from scipy.sparse import issparse
    from scipy.spatial.distance import squareform

    if issparse(value):
        raise TypeError(f"a sparse matrix lacks distances: pass {instead}")
    if np.ma.is_masked(value):
        raise ValueError("the matrix has masked cells: to keep pairs apart, use .filled(numpy.inf)")
    advice = f"pass a condensed or square matrix of distances, or {instead}"
    try:
        array = np.asarray(value)
    except ValueError:
        raise ValueError(f"the rows have different lengths: {advice}") from None
    if array.dtype.kind not in "biuf":
        raise TypeError(f"the matrix holds {array.dtype}, not real numbers: {advice}")
    count = (1 + math.isqrt(1 + 8 * array.size)) // 2
    if array.ndim == 2:
        count = len(array)
    if array.shape not in ((count, count), (count * (count - 1) // 2,)):
        raise ValueError(f"shape {array.shape} is neither (n, n) nor (n(n-1)/2,): {advice}")
    check_room(10 * count**2, f"the square matrix of {count:,} rows", f"pass {instead}")
    square = np.array(array, np.float64, order="C")
    if array.ndim == 1:
        square = np.asarray(squareform(square), np.float64)
    for piece in slices(count, count):
        _refuse(np.isnan(square[piece]), square, piece, "use infinity for pairs to keep apart")
        _refuse(square[piece] < 0, square, piece, "distances cannot be negative")
    if len(nonzero := np.flatnonzero(square.diagonal())):
        row = nonzero[0]
        raise ValueError(
            f"matrix[{row}, {row}] is {square[row, row]:g}: the diagonal of distances is 0; "
            "convert similarities, or use numpy.fill_diagonal(matrix, 0)"
        )
    if array.ndim == 2:
        for piece in slices(count, count):
            ours, mirrored = square[piece], square[:, piece].T
            larger = np.maximum(ours, mirrored)
            uneven = np.minimum(ours, mirrored) < larger * (1 - _ROUNDING)
            remedy = "the matrix is not symmetric; use numpy.maximum(matrix, matrix.T)"
            _refuse(uneven, square, piece, remedy)
            square[piece] = larger
    return square


def _refuse(wrong: Any, square: Floats, piece: slice, remedy: str) -> None:
    if wrong.any():
        i, j = np.argwhere(wrong)[0] + (piece.start, 0)
        values = f"matrix[{i}, {j}] is {square[i, j]} and matrix[{j}, {i}] is {square[j, i]}"
        raise ValueError(f"{values.replace('nan', 'NaN')}: {remedy}")


def as_people(persons: Any, count: int, k: int) -> Rows:
    """A code for each row, in order of first appearance. There must be at least `k`."""
    if count < k:
        raise ValueError(f"there are {count:,} trajectories, fewer than k={k:,}: lower k")
    labels = ids_and_persons(count, None, persons)[1]
    if labels is None:
        return np.arange(count)
    codes: dict[Any, int] = {}
    people = np.array([codes.setdefault(label, len(codes)) for label in labels.tolist()], np.int64)
    if len(codes) < k:
        raise ValueError(
            f"the {count:,} trajectories belong to {len(codes):,} different people, fewer than "
            f"k={k:,}: lower k"
        )
    return people


def as_outliers(value: object, count: int, k: int) -> int:
    """How many rows may be left out. One group always remains."""
    if isinstance(value, Real) and not isinstance(value, Integral):
        if not 0 <= float(value) < 1:
            raise ValueError(
                f"outliers must be a whole number or a fraction from 0 to below 1, not {value!r}"
            )
        # 0.29 of 100 is 29, although the float is a little less.
        value = int(Fraction(float(value)).limit_denominator(10**9) * count)
    return min(as_count(value, "outliers", 0), count - k)
