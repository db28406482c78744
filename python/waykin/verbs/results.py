"""What searches return, and how results pass to pandas, SciPy and scikit-learn."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin._checks import as_count, as_flag
from waykin._extras import require
from waykin._memory import check_room
from waykin._tables import Tabular
from waykin.collection.labels import as_column, as_list
from waykin.verbs import graphs
from waykin.verbs.graphs import Edges


@dataclass(frozen=True, eq=False, repr=False)
class Pairs(Tabular):
    """Pairs of near trajectories, as columns.

    Attributes:
        i: The row of the query or, without queries, the lower row of the pair.
        j: The row of the other trajectory.
        distance: How far apart they are.
        ids: The ids of all the trajectories that were searched.
        query_ids: The ids of all the queries, or None if there were none.

    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, 0)], [(0, 0)], [(0, 3)]], ids=["a", "b", "c"])
    >>> pairs = wk.within(trips, wk.Frechet(), radius=1)
    >>> pairs
    <Pairs: 1 among 3 trajectories>
    >>> pairs.to_frame()
       i  j id_i id_j  distance
    0  0  1    a    b       0.0
    >>> pairs.to_sparse().data.tolist()
    [0.0, 0.0]
    """

    i: NDArray[np.int64]
    j: NDArray[np.int64]
    distance: NDArray[np.float64]
    ids: NDArray[Any]
    query_ids: NDArray[Any] | None

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """A row per pair, for any frame library: ``i``, ``j``, their ids and the distance."""
        return _columns(self._edges(), self.ids, self.query_ids)

    def to_sparse(self) -> Any:
        """A SciPy CSR array of the distances, as DBSCAN and other radius methods take it.

        Without queries it is symmetric, with nothing on the diagonal; with them it has a row for
        each. Identical trips are stored zeros, which sparse arithmetic drops and ``toarray()``
        confuses with pairs that are not near. Each row is sorted by distance.
        """
        if self.query_ids is not None:
            return self._edges().to_sparse((len(self.query_ids), len(self.ids)))
        upper = self._edges()
        lower = Edges(upper.columns, upper.rows, upper.lengths)
        return lower.then(upper).to_sparse((len(self.ids),) * 2)

    def to_hdbscan(self, min_samples: int) -> Any:
        """A graph for scikit-learn's HDBSCAN, which cannot take that of `to_sparse`.

        Pass HDBSCAN's own `min_samples`, which by default is its ``min_cluster_size``. From the
        pairs of `within`, it builds the hierarchy of the full matrix up to the radius. Groups that
        are separate there count as very far apart, and trips with too few neighbours are noise.
        The graph has made-up edges and no zeros, so it suits nothing else.

        >>> import waykin as wk
        >>> from sklearn.cluster import HDBSCAN
        >>> trips = wk.Trajectories.from_arrays([[(x, 0)] for x in (0, 0, 1, 50, 51, 52, 900)])
        >>> graph = wk.within(trips, wk.Frechet(), radius=10).to_hdbscan(min_samples=3)
        >>> HDBSCAN(3, metric="precomputed", copy=True).fit_predict(graph).tolist()
        [0, 0, 0, 1, 1, 1, -1]
        """
        min_samples, count = as_count(min_samples, "min_samples", 1), len(self.ids)
        _refuse_queries(self.query_ids, "HDBSCAN")
        if min_samples > count:
            raise ValueError(f"min_samples={min_samples} is more than the {count:,} trajectories")
        return graphs.for_hdbscan(self._edges(), count, min_samples)

    def _edges(self) -> Edges:
        """An infinite radius matches infinite distances, which no graph or frame shows."""
        return Edges(self.i, self.j, self.distance).take(np.isfinite(self.distance))

    def __len__(self) -> int:
        return len(self.distance)

    def __repr__(self) -> str:
        return f"<Pairs: {len(self):,} {_scope(self.ids, self.query_ids)}>"


class Neighbors(tuple[NDArray[np.int64], NDArray[np.float64]], Tabular):
    """``(indices, distances)``, with a row per query. Frames and graphs omit missing neighbours.

    Attributes:
        ids: The ids of all the trajectories that were searched.
        query_ids: The ids of all the queries, or None if there were none.

    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, 0)], [(0, 3)]], ids=["a", "b"])
    >>> neighbors = wk.knn(trips, wk.Frechet(), k=2)
    >>> neighbors.indices.tolist()
    [[1, -1], [0, -1]]
    >>> neighbors.to_frame()
       i  j id_i id_j  distance  rank
    0  0  1    a    b       3.0     1
    1  1  0    b    a       3.0     1
    """

    ids: NDArray[Any]
    query_ids: NDArray[Any] | None

    def __new__(
        cls,
        indices: NDArray[np.int64],
        distances: NDArray[np.float64],
        ids: NDArray[Any],
        query_ids: NDArray[Any] | None,
    ) -> Self:
        neighbors = super().__new__(cls, (indices, distances))
        neighbors.ids, neighbors.query_ids = ids, query_ids
        return neighbors

    @property
    def indices(self) -> NDArray[np.int64]:
        """The neighbours of each query, nearest first, then -1."""
        return self[0]

    @property
    def distances(self) -> NDArray[np.float64]:
        """Their distances, then infinity."""
        return self[1]

    def to_pairs(self) -> Pairs:
        """The pairs in the order of `within`. Without queries each comes once, with ``i < j``."""
        edges = self._edges()
        if self.query_ids is None:
            edges = edges.undirected(len(self.ids))
        else:
            edges = edges.take(np.lexsort((edges.columns, edges.rows)))
        return Pairs(*edges, self.ids, self.query_ids)

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """A row per neighbour ``j`` of ``i``, as for `Pairs`. The nearest has ``rank`` 1."""
        ranks = np.nonzero(self.indices >= 0)[1] + 1
        return _columns(self._edges(), self.ids, self.query_ids) | {"rank": ranks}

    def to_sparse(self, *, include_self: bool = False) -> Any:
        """A SciPy CSR array with each query's neighbours in a row, as KNeighborsClassifier takes.

        Identical trips are stored zeros. `include_self` puts each trip first in its own row, which
        scikit-learn expects wherever it looks for the neighbours of the trips that it was fitted
        on, as in ``kneighbors()``, LocalOutlierFactor and TSNE.
        """
        edges = self._edges()
        if as_flag(include_self, "include_self"):
            _refuse_queries(self.query_ids, "include_self=True")
            edges = graphs.loops(len(self.ids)).then(edges)
        return edges.to_sparse((len(self.indices), len(self.ids)))

    def _edges(self) -> Edges:
        found = self.indices >= 0
        return Edges(np.nonzero(found)[0], self.indices[found], self.distances[found])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (*self, self.ids, self.query_ids)

    def __repr__(self) -> str:
        missing = np.count_nonzero(self.indices < 0)
        return (
            f"<Neighbors (indices, distances): the {self.indices.shape[1]:,} nearest "
            f"{_scope(self.ids, self.query_ids)}{f', {missing:,} missing' if missing else ''}>"
        )


def matrix_frame(
    distances: ArrayLike, ids: Iterable[Hashable], column_ids: Iterable[Hashable] | None = None
) -> Any:
    """A result of `pdist`, or with `column_ids` of `cdist`, as a pandas frame labelled by ids.

    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, 0)], [(3, 4)]], ids=["a", "b"])
    >>> wk.matrix_frame(wk.pdist(trips, wk.Frechet()), trips.ids)
         a    b
    a  0.0  5.0
    b  5.0  0.0
    """
    from scipy.spatial.distance import squareform

    pandas, matrix = require("pandas", "pandas"), np.asarray(distances)
    rows = _as_ids(ids, "ids")
    columns = rows if column_ids is None else _as_ids(column_ids, "column_ids")
    shape = len(rows), len(columns)
    is_condensed = column_ids is None and matrix.shape == (len(rows) * (len(rows) - 1) // 2,)
    if not is_condensed and matrix.shape != shape:
        raise ValueError(
            f"distances of shape {matrix.shape} do not fit {shape[0]:,} by {shape[1]:,} ids: pass "
            "the ids of the trips given to pdist, or both lists of ids for cdist"
        )
    check_room(
        shape[0] * shape[1] * matrix.itemsize,
        f"a frame of {shape[0]:,} by {shape[1]:,} distances",
        "use within(...).to_frame() for the near pairs",
    )
    if is_condensed:
        matrix = squareform(matrix)[: shape[0], : shape[1]]  # SciPy takes no pairs for one trip.
    return pandas.DataFrame(matrix, index=rows, columns=columns, copy=not is_condensed)


def _as_ids(ids: Any, name: str) -> NDArray[Any]:
    if hasattr(ids, "ids"):
        raise TypeError(f"{name} must be a list of ids: pass trips.ids")
    return as_column(as_list(ids, name, "ids"))


def _columns(
    edges: Edges, ids: NDArray[Any], query_ids: NDArray[Any] | None
) -> dict[str, NDArray[Any]]:
    i, j, distance = edges
    id_i = (ids if query_ids is None else query_ids)[i]
    return {"i": i, "j": j, "id_i": id_i, "id_j": ids[j], "distance": distance}


def _refuse_queries(query_ids: NDArray[Any] | None, what: str) -> None:
    if query_ids is not None:
        raise ValueError(f"{what} needs the trips among themselves: search without queries=")


def _scope(ids: NDArray[Any], query_ids: NDArray[Any] | None) -> str:
    scope = f"among {len(ids):,} {'trajectory' if len(ids) == 1 else 'trajectories'}"
    if query_ids is None:
        return scope
    return f"{scope} for {len(query_ids):,} {'query' if len(query_ids) == 1 else 'queries'}"
