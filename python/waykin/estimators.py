"""scikit-learn estimators. They need the ``sklearn`` extra."""

from __future__ import annotations

from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from waykin._checks import as_count, one_of
from waykin._extras import require
from waykin._memory import check_room
from waykin.collection.trajectories import Trajectories, Trajectory
from waykin.gather.solve import k_gather
from waykin.geometry import LARGEST_COORDINATE
from waykin.measures import DiscreteFrechet, Measure

if not TYPE_CHECKING:
    require("sklearn", "sklearn")

from joblib import effective_n_jobs  # type: ignore[import-untyped]
from sklearn.base import BaseEstimator, ClusterMixin  # type: ignore[import-untyped]
from sklearn.utils.validation import validate_data  # type: ignore[import-untyped]

__all__ = ["KGather"]


class KGather(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """`waykin.k_gather` as a clusterer: every cluster has at least `k` members.

    Parameters
    ----------
    k : int, default 10
        The fewest samples in a cluster.
    metric : Measure or str, default "euclidean"
        A measure, if ``X`` is trajectories; ``"precomputed"``, if it is their condensed or square
        matrix; or ``"euclidean"``, if it has a row of features for each sample.
    outliers, refine, exact
        As for `waykin.k_gather`.
    n_jobs : int, optional
        The most threads to use. By default and for -1, one per core; for -2, all cores but one.

    Attributes
    ----------
    labels_ : array of int
        Each sample's cluster, or -1 for an outlier.
    center_indices_ : array of int
        The sample at the centre of each cluster.
    radius_ : float
        The largest distance to a centre.
    lower_bound_ : float
        A radius that no clustering beats.
    gathering_ : Gathering
        The whole result.

    Examples
    --------
    >>> import waykin as wk
    >>> from waykin.estimators import KGather
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 50, 52)])
    >>> KGather(k=2, metric=wk.Frechet()).fit_predict(trips).tolist()
    [0, 0, 1, 1]
    """

    def __init__(
        self,
        k: int = 10,
        *,
        metric: Measure | str = "euclidean",
        outliers: int | float = 0,
        refine: bool = True,
        exact: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.k = k
        self.metric = metric
        self.outliers = outliers
        self.refine = refine
        self.exact = exact
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: object = None, *, persons: Any = None) -> Self:
        """Cluster the samples.

        Parameters
        ----------
        X : Trajectories, list of Trajectory, or array
            What `metric` says.
        y : None
            Not used.
        persons : sequence, optional
            A label for each sample. Then `k` counts different people.

        Returns
        -------
        KGather
            This estimator, fitted.

        Examples
        --------
        >>> from waykin.estimators import KGather
        >>> KGather(k=2).fit([[0, 0], [0, 1], [9, 0], [9, 2]]).radius_
        2.0
        """
        jobs = self.n_jobs
        if isinstance(jobs, Integral) and int(jobs) < 0:
            jobs = effective_n_jobs(jobs)
        data, measure = self._data_and_measure(X)
        self.gathering_ = k_gather(
            data,
            measure,
            k=self.k,
            outliers=self.outliers,
            refine=self.refine,
            exact=self.exact,
            persons=persons,
            threads=None if jobs is None else as_count(jobs, "n_jobs", 1),
        )
        self.labels_, self.center_indices_ = self.gathering_.labels, self.gathering_.centers
        self.radius_, self.lower_bound_ = self.gathering_.radius, self.gathering_.lower_bound
        return self

    def _data_and_measure(self, X: Any) -> tuple[Any, Measure | None]:
        from scipy.spatial.distance import pdist

        if isinstance(self.metric, Measure):
            return X, self.metric
        one_of(self.metric, "metric, unless it is a measure,", "euclidean", "precomputed")
        if self.metric == "precomputed":
            return validate_data(self, X, skip_check_array=True), None
        first = X[0] if isinstance(X, list) and X else X
        if isinstance(first, Trajectories | Trajectory):
            raise TypeError("trajectories need a measure: KGather(metric=wk.Frechet())")
        if np.ma.isMaskedArray(X) and np.ma.is_masked(X):  # scikit-learn ignores a mask.
            raise ValueError("X has masked values: fill them, or leave those samples out")
        least = as_count(self.k, "k", 1)
        features = validate_data(self, X, dtype=np.float64, ensure_min_samples=least)
        if np.abs(features).max() > LARGEST_COORDINATE:
            raise ValueError(f"X has values beyond {LARGEST_COORDINATE:g}: scale the features down")
        if features.shape[1] in (2, 3):
            # As trajectories of one fix they can be searched, with no matrix.
            return features[:, None], DiscreteFrechet()
        check_room(
            14 * len(features) ** 2,
            f"the matrix of {len(features):,} samples",
            "reduce them to two or three features, or cluster them in parts",
        )
        return pdist(features), None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        return tags
