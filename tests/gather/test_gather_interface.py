"""Inputs, errors, results and the scikit-learn estimator."""

import pickle

import numpy as np
import plain_gathering as plain
import pytest
import waykin as wk
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.utils.estimator_checks import check_estimator
from waykin.estimators import KGather

LINE = plain.matrix_of([0, 1, 2, 10, 11, 12])
TRIPS = wk.Trajectories.from_arrays(
    np.random.default_rng(0).random((60, 4, 2)), ids=[f"trip {row}" for row in range(60)]
)


def changed(value, *cells):
    matrix = LINE.copy()
    for cell in cells:
        matrix[cell] = value
    return matrix


@pytest.mark.parametrize("refine", [True, False])
def test_a_collection_and_its_matrices_give_the_same_groups(refine):
    condensed = wk.pdist(TRIPS, wk.Frechet())
    square = np.asfortranarray(squareform(condensed))
    square.flags.writeable = False
    groups = wk.k_gather(TRIPS, wk.Frechet(), k=4, refine=refine)
    for matrix in (condensed, square, square.tolist()):
        again = wk.k_gather(matrix, k=4, refine=refine)
        assert np.array_equal(again.labels, groups.labels)
        assert np.array_equal(again.distances, groups.distances)


def test_lists_of_arrays_and_of_strings():
    assert wk.k_gather([[(0, 0)], [(0, 3)]], wk.DTW(), k=2).radius == 3
    words = [list(word) for word in ("abc", "xyz", "abd", "xy")]
    assert wk.k_gather(words, wk.Edit(), k=2).labels.tolist() == [0, 1, 0, 1]


def test_asymmetry_from_rounding_is_accepted():
    assert wk.k_gather(changed(np.nextafter(1, 2), (0, 1)), k=3).sizes.tolist() == [3, 3]


def test_persons_are_any_labels():
    groups = wk.k_gather(LINE, k=2, persons=["a", "a", "a", 1, "1", (1, 2)])
    assert groups.radius == 8


@pytest.mark.parametrize(
    ("data", "options", "error", "words"),
    [
        (LINE, {"k": 7}, ValueError, "6 trajectories, fewer than k=7"),
        (TRIPS[:0], {"measure": wk.DTW()}, ValueError, "0 trajectories"),
        (LINE, {"k": 0}, ValueError, "k must be at least 1"),
        (LINE, {"k": 2.5}, TypeError, "whole number"),
        (LINE, {"persons": list("aaaaab")}, ValueError, "2 different people, fewer than k=3"),
        (LINE, {"persons": [1, 2, 3]}, ValueError, "3 values for 6"),
        (LINE, {"persons": [1, 2, 3, 4, None, 6]}, ValueError, r"persons\[4\] is missing"),
        (LINE, {"outliers": -1}, ValueError, "outliers"),
        (LINE, {"outliers": 1.0}, ValueError, "fraction"),
        (LINE, {"outliers": np.nan}, ValueError, "fraction"),
        (LINE, {"outliers": True}, TypeError, "outliers"),
        (LINE, {"refine": "no"}, TypeError, "refine"),
        (changed(np.nan, (1, 4)), {}, ValueError, r"matrix\[1, 4\] is NaN"),
        (changed(-1, (1, 4), (4, 1)), {}, ValueError, "negative"),
        (changed(3, (1, 4)), {}, ValueError, "not symmetric"),
        (changed(np.inf, (1, 4)), {}, ValueError, "not symmetric"),
        (changed(1, (2, 2)), {}, ValueError, "diagonal"),
        (np.ones(4), {}, ValueError, "shape"),
        (np.ones((6, 2)), {}, ValueError, "shape"),
        (np.ma.masked_greater(LINE, 5), {}, ValueError, "masked cells"),
        (csr_array(LINE), {}, TypeError, "sparse"),
        (TRIPS, {}, TypeError, "need a measure"),
        (LINE, {"measure": wk.DTW()}, TypeError, "needs no measure"),
        (5, {"measure": wk.DTW()}, TypeError, "trips_or_matrix must be trajectories, not 5"),
        (TRIPS, {"measure": "frechet"}, TypeError, "measure must be"),
        (np.zeros((201, 201)), {"exact": True}, ValueError, "at most 200"),
        (np.where(LINE > 5, np.inf, LINE), {"k": 4}, ValueError, "infinite.*outliers="),
    ],
)
def test_errors_name_the_cause(data, options, error, words):
    with pytest.raises(error, match=words):
        wk.k_gather(data, **{"k": 3} | options)


def test_a_fraction_of_outliers_survives_rounding():
    points = np.r_[np.zeros(71), 10.0 ** np.arange(1, 30)]
    assert wk.k_gather(plain.matrix_of(points), k=5, outliers=0.29).radius == 0


def test_the_result_pickles_and_names_ids(capsys):
    groups = pickle.loads(pickle.dumps(wk.k_gather(TRIPS, wk.DTW(), k=5, progress=False)))
    frame = groups.to_frame()
    assert frame["id"].tolist() == TRIPS.ids.tolist()
    assert frame.groupby("label")["center"].first().tolist() == TRIPS.ids[groups.centers].tolist()
    assert frame.groupby("label").size().tolist() == groups.sizes.tolist()
    assert capsys.readouterr() == ("", "")


def test_the_estimator_clones_pickles_and_takes_a_matrix():
    labels = wk.k_gather(TRIPS, wk.DTW(), k=4, outliers=2).labels
    model = clone(KGather(4, metric=wk.DTW(), outliers=2))
    assert np.array_equal(pickle.loads(pickle.dumps(model.fit(TRIPS))).labels_, labels)
    model.set_params(metric="precomputed")
    condensed = wk.pdist(TRIPS, wk.DTW())
    for matrix in (condensed, squareform(condensed)):
        assert np.array_equal(model.fit_predict(matrix), labels)
    assert model.fit(np.where(LINE > 10, np.inf, LINE)).radius_ == 8
    assert model.set_params(k=2, outliers=0).fit(LINE, persons=list("aaabbb")).radius_ >= 9
    with pytest.raises(TypeError, match="need a measure"):
        KGather().fit(TRIPS)
    with pytest.raises(ValueError, match="precomputed"):
        KGather(metric="cosine").fit(LINE)
    with pytest.raises(ValueError, match="scale the features"):
        KGather(2).fit(LINE * 1e200)
    with pytest.raises(ValueError, match="masked"):
        KGather(2).fit(np.ma.masked_equal(LINE, LINE.max()))


def test_the_estimator_takes_what_model_selection_gives():
    train, _ = train_test_split(TRIPS, shuffle=False)
    model = KGather(3, metric=wk.DTW(), n_jobs=-2)
    expected = wk.k_gather(TRIPS[: len(train)], wk.DTW(), k=3)
    assert np.array_equal(model.fit_predict(train), expected.labels)
    search = GridSearchCV(
        model, {"k": [8, 2]}, scoring=lambda fitted, _: -fitted.radius_, cv=2, error_score="raise"
    )
    assert search.fit(TRIPS).best_params_ == {"k": 2}


def test_trips_on_different_days_are_told_what_helps():
    days = np.arange(6)[:, None] * 86_400 + [0, 60]
    trips = wk.Trajectories.from_arrays(np.zeros((6, 2, 2)), days.astype("M8[s]"))
    with pytest.raises(ValueError, match=r'outliers=.*retime\("day"\).*ends="wait"'):
        wk.k_gather(trips, wk.Frechet("5min"), k=3)
    assert wk.k_gather(trips.retime("day"), wk.Frechet("5min"), k=3).radius == 0
    assert wk.k_gather(trips, wk.Frechet("5min", ends="wait"), k=3).radius == 0


def test_the_estimator_passes_scikit_learns_checks():
    results = check_estimator(KGather(), on_skip=None, on_fail=None)
    assert not [result["check_name"] for result in results if result["status"] == "failed"]


def test_the_estimator_names_n_jobs():
    with pytest.raises(ValueError, match="n_jobs must be at least 1"):
        KGather(2, n_jobs=0).fit(np.eye(4))
