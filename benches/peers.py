"""Other libraries as contenders, each on one thread and given the input it takes fastest."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import squareform
from waykin.geometry import EARTH_RADIUS

from benches import cgal
from benches.job import Absent, Call, Contender
from benches.tracks import Floats, Tracks

# By whether the points are lon/lat: what traj-dist-rs calls that, and from its Earth to ours.
_SPACES = {False: "euclidean", True: "spherical"}
_SCALES = {False: 1.0, True: EARTH_RADIUS / 6_378_137.0}


def _need(package: str) -> ModuleType:
    try:
        return import_module(package.replace("-", "_"))
    except ModuleNotFoundError as error:
        raise Absent(f"needs `pip install {package}`") from error


def traj_dist_pdist(metric: str, *arguments: Any, lonlat: bool = False) -> Contender:
    def prepare(tracks: Tracks) -> Call:
        peer = _need("traj-dist-rs")
        measure = getattr(peer.Metric, metric)(*arguments, _SPACES[lonlat])
        return partial(peer.pdist, tracks.points(lonlat), measure, parallel=False)

    return Contender("traj-dist-rs", prepare, lambda distances: distances * _SCALES[lonlat])


def traj_dist_query(metric: str) -> Contender:
    """The first track against all of them."""

    def prepare(tracks: Tracks) -> Call:
        peer = _need("traj-dist-rs")
        measure = getattr(peer.Metric, metric)()
        return partial(peer.cdist, tracks.metres[:1], tracks.metres, measure, parallel=False)

    return Contender("traj-dist-rs", prepare)


def traj_dist_pair(metric: str, *, lonlat: bool = False) -> Contender:
    def prepare(tracks: Tracks) -> Call:
        peer = getattr(_need("traj-dist-rs"), metric)
        return partial(peer, *tracks.points(lonlat), _SPACES[lonlat])

    return Contender("traj-dist-rs", prepare, lambda result: result.distance * _SCALES[lonlat])


def _rapidfuzz(form: str, convert: Callable[[list[int]], Any]) -> Contender:
    def prepare(tracks: Tracks) -> Call:
        peer = _need("rapidfuzz")
        strings = [convert(places) for places in tracks.places]
        # Given the same list twice, it computes only one half of the matrix.
        scorer = peer.distance.Indel.distance
        return partial(peer.process.cdist, strings, strings, scorer=scorer, workers=1)

    return Contender(f"rapidfuzz on {form}", prepare, squareform)


RAPIDFUZZ_LISTS = _rapidfuzz("integer lists", list)
RAPIDFUZZ_TEXT = _rapidfuzz("text", lambda places: "".join(map(chr, places)))


def scipy_jaccard(shingle: int, *, stays_sparse: bool) -> Contender:
    """A sparse product. Building its table of tracks by shingles is not timed.

    Most users make the product dense at once. One that stays sparse touches only the pairs that
    share something, and so does little more than fill the output.
    """

    def prepare(tracks: Tracks) -> Call:
        columns: dict[tuple[int, ...], int] = {}
        cells = {
            (row, columns.setdefault(tuple(places[at : at + shingle]), len(columns)))
            for row, places in enumerate(tracks.places)
            for at in range(max(1, len(places) - shingle + 1))
        }
        table = sparse.csr_array((np.ones(len(cells)), tuple(np.transpose(list(cells)))))
        return partial(_sparse_jaccard if stays_sparse else _dense_jaccard, table)

    return Contender(f"SciPy product, {'kept sparse' if stays_sparse else 'made dense'}", prepare)


def _dense_jaccard(table: Any) -> Floats:
    sizes, common = np.diff(table.indptr), (table @ table.T).toarray()
    return squareform(1 - common / (sizes[:, None] + sizes - common), checks=False)


def _sparse_jaccard(table: Any) -> Floats:
    n, sizes = table.shape[0], np.diff(table.indptr)
    common = sparse.triu(table @ table.T, k=1)
    i, j = common.row, common.col
    distances = np.ones(n * (n - 1) // 2)
    distances[i * (2 * n - i - 3) // 2 + j - 1] -= common.data / (sizes[i] + sizes[j] - common.data)
    return distances


CGAL_PDIST = Contender(
    "CGAL at 1 mm", lambda tracks: partial(cgal.Curves(tracks.metres).pdist, 1e-3)
)
CGAL_PAIR = Contender(CGAL_PDIST.name, CGAL_PDIST.prepare, np.squeeze)


def cgal_within(radius: float) -> Contender:
    """Builds the index and queries it with every track. The answer has rows of (query, track)."""
    return Contender(
        "CGAL Neighbor_search",
        lambda tracks: partial(cgal.Curves(tracks.metres).within, radius),
        np.argwhere,
    )
