"""What searches return, and how it passes to pandas, SciPy and scikit-learn."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from waykin._checks import as_count, as_flag
from waykin._tables import Tabular
from waykin.collection.display import counted
from waykin.verbs import graphs
from waykin.verbs.graphs import Edges


@dataclass(frozen=True, eq=False, repr=False)
class Pairs(Tabular):
    """Pairs of near trajectories, as columns.

    Attributes
    ----------
    i : array of int
        The row of the query or, without queries, the lower row of the pair.
    j : array of int
        The row of the other trajectory.
    distance : array of float or None
        How far apart they are, or None after ``distances=False``.
    ids : array
        The ids of all the trajectories that were searched.
    query_ids : array or None
        The ids of all the queries, or None if there were none.
    radius : float
        No pair is farther apart than this.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, 0)], [(0, 0)], [(0, 3)]], ids=["a", "b", "c"])
    >>> pairs = wk.within(trips, wk.Frechet(), radius=1)
    >>> pairs
    <Pairs: 1 among 3 trajectories>
    >>> pairs.to_frame()
       i  j id_i id_j  distance
    0  0  1    a    b       0.0
    """

    i: NDArray[np.int64]
    j: NDArray[np.int64]
    distance: NDArray[np.float64] | None
    ids: NDArray[Any]
    query_ids: NDArray[Any] | None
    radius: float = math.inf

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """The table, for any frame library.

        Returns
        -------
        dict of arrays
            A row for each pair at a finite distance: ``i``, ``j``, their ids and any ``distance``.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0)], [(0, 1)], [(0, 5)]])
        >>> list(wk.within(trips, wk.Frechet(), 1, distances=False).to_columns())
        ['i', 'j', 'id_i', 'id_j']
        """
        columns = _columns(self._edges(), self.ids, self.query_ids)
        if self.distance is None:
            del columns["distance"]
        return columns

    def to_sparse(self) -> Any:
        """A graph of the distances, as DBSCAN and other radius methods take it.

        Identical trips are stored zeros, which sparse arithmetic drops and ``toarray()`` confuses
        with pairs that are not near. After ``distances=False`` every entry is the radius, so give
        DBSCAN that as its ``eps``.

        Returns
        -------
        scipy.sparse.csr_array
            Without queries it is symmetric, with nothing on the diagonal. With them it has a row
            for each. Each row is sorted by distance.

        Examples
        --------
        >>> import waykin as wk
        >>> from sklearn.cluster import DBSCAN
        >>> trips = wk.Trajectories.from_arrays([[(0, 0)], [(0, 1)], [(0, 5)]])
        >>> graph = wk.within(trips, wk.Frechet(), 2, distances=False).to_sparse()
        >>> DBSCAN(eps=2, min_samples=2, metric="precomputed").fit_predict(graph).tolist()
        [0, 0, -1]
        """
        if self.query_ids is not None:
            return self._edges().to_sparse((len(self.query_ids), len(self.ids)))
        upper = self._edges()
        lower = Edges(upper.columns, upper.rows, upper.lengths)
        return lower.then(upper).to_sparse((len(self.ids),) * 2)

    def to_hdbscan(self, min_samples: int) -> Any:
        """A graph for scikit-learn's HDBSCAN, which cannot take that of `to_sparse`.

        From the pairs of `within`, it builds the hierarchy of the full matrix up to the radius.
        Groups that are separate there count as very far apart, and trips with too few neighbours
        are noise, so choose a radius wider than any cluster's gaps. The pairs of
        `Neighbors.to_pairs` give an approximation.

        Parameters
        ----------
        min_samples : int
            HDBSCAN's own `min_samples`, which by default is its ``min_cluster_size``.

        Returns
        -------
        scipy.sparse.csr_array
            It has made-up edges and no zeros, so it suits nothing else.

        Examples
        --------
        >>> import waykin as wk
        >>> from sklearn.cluster import HDBSCAN
        >>> trips = wk.Trajectories.from_arrays([[(x, 0)] for x in (0, 0, 1, 50, 51, 52, 900)])
        >>> graph = wk.within(trips, wk.Frechet(), radius=10).to_hdbscan(min_samples=3)
        >>> HDBSCAN(3, metric="precomputed", copy=True).fit_predict(graph).tolist()
        [0, 0, 0, 1, 1, 1, -1]
        """
        min_samples, count = as_count(min_samples, "min_samples", 1), len(self.ids)
        _refuse_queries(self.query_ids, "HDBSCAN")
        if self.distance is None:
            raise ValueError("HDBSCAN needs the distances: search without distances=False")
        if min_samples > count:
            raise ValueError(f"min_samples={min_samples} is more than the {count:,} trajectories")
        return graphs.for_hdbscan(self._edges(), count, min_samples)

    def _edges(self) -> Edges:
        """An infinite radius matches infinite distances, which no graph or frame shows."""
        if self.distance is None:
            return Edges(self.i, self.j, np.full(len(self), self.radius))
        return Edges(self.i, self.j, self.distance).take(np.isfinite(self.distance))

    def __len__(self) -> int:
        return len(self.i)

    def __repr__(self) -> str:
        return f"<Pairs: {len(self):,} {_scope(self.ids, self.query_ids)}>"


class Neighbors(tuple[NDArray[np.int64], NDArray[np.float64]], Tabular):
    """``(indices, distances)``, with a row per query. Frames and graphs omit missing neighbours.

    Attributes
    ----------
    ids : array
        The ids of all the trajectories that were searched.
    query_ids : array or None
        The ids of all the queries, or None if there were none.

    Examples
    --------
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
        """The same neighbours as pairs.

        Returns
        -------
        Pairs
            In the order of `within`. Without queries each comes once, with ``i < j``.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0)], [(0, 1)], [(0, 5)]])
        >>> wk.knn(trips, wk.Frechet(), 1).to_pairs().j.tolist()
        [1, 2]
        """
        edges = self._edges()
        if self.query_ids is None:
            edges = edges.undirected(len(self.ids))
        else:
            edges = edges.take(np.lexsort((edges.columns, edges.rows)))
        return Pairs(edges.rows, edges.columns, edges.lengths, self.ids, self.query_ids)

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """The table, for any frame library.

        Returns
        -------
        dict of arrays
            A row for each neighbour ``j`` of ``i``, as for `Pairs`. The nearest has ``rank`` 1.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0)], [(0, 1)], [(0, 5)]])
        >>> wk.knn(trips, wk.Frechet(), 2).to_columns()["rank"].tolist()
        [1, 2, 1, 2, 1, 2]
        """
        ranks = np.nonzero(self.indices >= 0)[1] + 1
        return _columns(self._edges(), self.ids, self.query_ids) | {"rank": ranks}

    def to_sparse(self, *, include_self: bool = False) -> Any:
        """A graph of the distances, as KNeighborsClassifier takes it.

        Parameters
        ----------
        include_self : bool, default False
            Put each trip first in its own row. scikit-learn expects that wherever it looks for the
            neighbours of the trips that it was fitted on, as in ``kneighbors()``,
            LocalOutlierFactor and TSNE.

        Returns
        -------
        scipy.sparse.csr_array
            Each query's neighbours in a row. Identical trips are stored zeros.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0)], [(0, 1)], [(0, 5)]])
        >>> wk.knn(trips, wk.Frechet(), 1).to_sparse().data.tolist()
        [1.0, 1.0, 4.0]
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
    scope = f"among {counted(len(ids), 'trajectory', 'trajectories')}"
    if query_ids is None:
        return scope
    return f"{scope} for {counted(len(query_ids), 'query', 'queries')}"
