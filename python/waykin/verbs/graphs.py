"""Sparse graphs in the forms that scikit-learn takes as precomputed distances."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_ALMOST_ZERO = 1e-150
"""Stands for 0. HDBSCAN adds up reciprocals of distances, and these sums stay finite."""

_FAR = 1e6
"""Made-up edges are this many times as long as the longest real one."""


class Edges(NamedTuple):
    """Directed edges, kept out of SciPy until the end because its arithmetic drops zeros."""

    rows: NDArray[np.int64]
    columns: NDArray[np.int64]
    lengths: NDArray[np.float64]

    def take(self, chosen: NDArray[Any]) -> "Edges":
        """The edges at a mask or at indices."""
        return Edges(*(column[chosen] for column in self))

    def then(self, others: "Edges") -> "Edges":
        """These edges, followed by `others`."""
        return Edges._make(map(np.concatenate, zip(self, others, strict=True)))

    def both_ways(self) -> "Edges":
        """These edges and their reverses."""
        return self.then(Edges(self.columns, self.rows, self.lengths))

    def undirected(self, count: int) -> "Edges":
        """Each pair of `count` nodes once, from the lower, at the first length given for it."""
        low, high = np.minimum(self.rows, self.columns), np.maximum(self.rows, self.columns)
        _, first = np.unique(low * count + high, return_index=True)
        return Edges(low, high, self.lengths).take(first)

    def to_sparse(self, shape: tuple[int, int]) -> Any:
        """A CSR array with stored zeros. Rows go by length, and ties by order of edge."""
        from scipy import sparse

        ordered = self.take(np.lexsort((self.lengths, self.rows)))
        starts = np.searchsorted(ordered.rows, np.arange(shape[0] + 1))
        # Much of scikit-learn and of csgraph takes only 32-bit indices.
        index = np.int32 if max(len(self.rows), *shape) < 2**31 else np.int64
        parts: Any = ordered.lengths, ordered.columns.astype(index), starts.astype(index)
        return sparse.csr_array(parts, shape=shape)


def loops(count: int) -> Edges:
    """An edge of no length from each node to itself."""
    return Edges(np.arange(count), np.arange(count), np.zeros(count))


def for_hdbscan(pairs: Edges, count: int, min_samples: int) -> Any:
    """A symmetric, connected graph with no zero and at least `min_samples` entries in each row.

    Every node gets far edges to the same few hubs. Their lengths decide the order in which groups
    join, which a tie would leave to chance: a stray trip that joined a cluster before the other
    clusters did would be labelled as its member.
    """
    turns = _turns_to_join(pairs, count, min_samples)
    hubs = np.argsort(turns, kind="stable")[:min_samples]
    rows, columns = np.repeat(np.arange(count), len(hubs)), np.tile(hubs, count)
    far = _FAR * pairs.lengths.max(initial=1)
    spokes = Edges(rows, columns, far * (1 + np.maximum(turns[rows], turns[columns]) / count))
    edges = pairs.then(spokes.take(rows != columns)).undirected(count)
    # The diagonal counts towards min_samples, as it does in a dense matrix.
    graph = loops(count).then(edges.both_ways()).to_sparse((count, count))
    np.maximum(graph.data, _ALMOST_ZERO, out=graph.data)
    return graph


def _turns_to_join(pairs: Edges, count: int, min_samples: int) -> NDArray[np.int64]:
    """The rank of each node's group by size. Nodes with too few neighbours come last."""
    from scipy.sparse.csgraph import connected_components

    is_core = np.bincount(pairs.both_ways().rows, minlength=count) + 1 >= min_samples
    links = pairs.take(is_core[pairs.rows] & is_core[pairs.columns])
    _, groups = connected_components(links.to_sparse((count, count)), directed=False)
    sizes = np.bincount(groups, is_core)
    return np.argsort(np.argsort(-sizes, kind="stable"))[groups]
