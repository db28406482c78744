"""Distance matrices."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from math import isqrt
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from waykin.collection.labels import ids_and_persons
from waykin.collection.trajectories import Trajectories, Trajectory
from waykin.gather.inputs import as_square
from waykin.geometry import Floats
from waykin.plot.canvas import SCALE, as_groups, axes, even_sample

_A_MATRIX = "the result of wk.pdist(trips, measure)"
_MOST_PIXELS = 2000
_MOST_TICKS = 40


def matrix(
    distances: ArrayLike,
    groups: Any = None,
    *,
    ids: Iterable[Hashable] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a condensed or square matrix, ordered so that alike trajectories form blocks.

    Of more than 2,000 rows an even sample is shown, and only that is read. Infinite distances are
    grey.

    Parameters
    ----------
    distances : array_like
        Such as `waykin.pdist` gives.
    groups : result or array_like, optional
        As for `trajectories`. Rows go by group, and then by average linkage.
    ids : sequence, optional
        The labels of the rows, which are shown for up to 40. By default their numbers.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import waykin as wk
    >>> ax = wk.plot.matrix([9, 1, 8], ids=["a", "far", "b"])
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['far', 'a', 'b']
    """
    if isinstance(distances, Trajectories | Trajectory):
        raise TypeError(f"distances must be a matrix: pass {_A_MATRIX}")
    size, pick = _reader(distances)
    if not size:
        raise ValueError("the matrix has no rows: give the distances of at least one trajectory")
    names, codes = ids_and_persons(size, ids, None)[0], as_groups(groups, size).codes
    codes = np.where(codes < 0, size, codes)
    rows = np.argsort(codes, kind="stable")[even_sample(size, _MOST_PIXELS)]
    square = pick(rows)
    order = _leaf_order(square)
    order = order[np.argsort(codes[rows[order]], kind="stable")]
    rows, square = rows[order], square[np.ix_(order, order)]

    ax = axes(ax)
    image = ax.imshow(
        square,
        cmap=SCALE,
        vmin=0,
        extent=(-0.5, size - 0.5, size - 0.5, -0.5),
    )
    ax.figure.colorbar(image, ax=ax, label="distance")
    # Escaped rather than `PLAIN`, since axes that share these ticks draw their own labels.
    labels = [str(name).replace("$", r"\$") for name in names[rows]] if size <= _MOST_TICKS else []
    ax.set_xticks(range(len(labels)), labels, rotation=90, fontsize="small")
    ax.set_yticks(range(len(labels)), labels, fontsize="small")
    return ax


def _reader(distances: Any) -> tuple[int, Callable[[NDArray[np.intp]], Floats]]:
    """The number of rows, and a way to the square of some. A large array is never copied whole."""
    is_large = isinstance(distances, np.ndarray) and distances.size > _MOST_PIXELS**2
    array = distances if is_large else as_square(distances, _A_MATRIX)
    size = len(array) if array.ndim == 2 else (1 + isqrt(1 + 8 * array.size)) // 2
    if array.shape not in ((size, size), (size * (size - 1) // 2,)):
        raise ValueError(f"shape {array.shape} is neither (n, n) nor (n(n-1)/2,): pass a matrix")

    def pick(rows: NDArray[np.intp]) -> Floats:
        if array.ndim == 2:
            part = array[np.ix_(rows, rows)]
        else:
            i, j = np.sort(rows[np.stack(np.triu_indices(len(rows), 1))], axis=0)
            part = array[size * i - i * (i + 1) // 2 + j - i - 1]
        try:
            return as_square(part, _A_MATRIX)
        except ValueError as error:
            raise ValueError(f"among the {len(rows):,} rows sampled to be drawn, {error}") from None

    return size, pick


def _leaf_order(square: Floats) -> NDArray[np.intp]:
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    if len(square) < 2:
        return np.arange(len(square))
    largest = square.max(initial=0, where=np.isfinite(square)) or 1
    finite = squareform(np.minimum(square / largest, 2))
    return leaves_list(linkage(finite, "average")).astype(np.intp)
