"""Large and lopsided jobs finish under a cap on memory, and shared state holds under threads."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import waykin as wk
from samples import collection, measures

# The cap is on top of what the interpreter and the data already take.
CAPPED = """
import resource
import numpy as np, psutil, pytest
import waykin as wk

rng = np.random.default_rng(0)

def walks(count, length):
    points = rng.normal(size=(count, length, 2)).cumsum(1) + rng.uniform(0, 1e4, (count, 1, 2))
    return wk.Trajectories.from_arrays(points, np.tile(np.arange(length), (count, 1)))

{setup}
cap = psutil.Process().memory_info().vms + 700_000_000
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
{job}
"""

JOBS = {
    "one fix against a million": (
        "long, short = walks(1, 10**6)[0], walks(1, 1)[0]",
        """
gaps = np.linalg.norm(long.points - short.points, axis=1)
for measure in wk.Frechet(), wk.Frechet(5), wk.DiscreteFrechet(), wk.Hausdorff():
    assert wk.distance(long, short, measure) == pytest.approx(gaps.max())
assert wk.match(short, long, wk.DTW()).distance == pytest.approx(gaps.sum())
""",
    ),
    "a windowed pair of long curves": (
        "a, b = walks(2, 300_000)",
        """
for measure in wk.Frechet(5), wk.DTW(5), wk.DiscreteFrechet(band=5):
    assert wk.match(a, b, measure).distance == wk.distance(b, a, measure)
""",
    ),
    "a log of two million fixes, from stops to meetings": (
        "log = wk.datasets.commuters(40_000, lonlat=True)\nlog[:1].summary()  # Loads pandas.",
        """
legs = log.split(stops=log.stops(100, "1h"))
assert len(legs) == len(legs.assign(speed=legs.speeds()).summary()) == 2 * len(log)
halves = [legs.clip(box).summary()["distance"].sum() for box in [(0, 0, 10, 60), (10, 0, 20, 60)]]
assert sum(halves) == pytest.approx(legs.summary()["distance"].sum())
assert len(legs.resample("1min", align=True)) == len(legs)
assert (wk.routes(legs[::4], wk.Frechet(), 200).labels >= 0).mean() > 0.5
assert 0 in wk.find(legs[0], legs, wk.Frechet(), 100).i
together = {"radius": 30, "min_duration": "1min", "min_speed": 1}
assert len(wk.encounters(legs, **together)) > len(wk.convoys(legs, **together)) > 0
with pytest.raises(wk.TooLargeError, match="radius"):
    wk.encounters(legs.retime("start"), radius=1e5)
""",
    ),
    "searches whose matrix would not fit": (
        "trips, measure = walks(50_000, 8), wk.Frechet()",
        """
with pytest.raises(wk.TooLargeError, match="knn"):
    wk.pdist(trips, measure)
with pytest.raises(wk.TooLargeError, match="lower k"):
    wk.knn(trips, measure, 10**4)
row = wk.cdist(trips[0], trips[1:], measure, threads=2)[0]
assert wk.knn(trips, measure, 3, threads=2).distances[0].tolist() == sorted(row)[:3]
pairs = wk.within(trips, measure, 50, threads=2)
assert (pairs.i == 0).sum() == (row <= 50).sum()
""",
    ),
    "matrices that fill half of the cap": (
        "trips, measure = walks(9000, 4), wk.DTW()",
        """
matrix = wk.pdist(trips, measure, threads=2)
first, last = matrix[:8999].copy(), matrix[-1]
del matrix
rows = wk.cdist(trips[:4500], trips, measure, threads=2)
assert (rows[0, 1:] == first).all() and last == wk.distance(trips[-2], trips[-1], measure)
""",
    ),
    "identical trips": (
        "trips = walks(1, 1)[np.zeros(30_000, int)]",
        """
assert (wk.knn(trips, wk.DTW(), 2, threads=2).indices[2:] == [0, 1]).all()
with pytest.raises(wk.TooLargeError, match="matches more than"):
    wk.within(trips, wk.DTW(), 0, threads=2)
""",
    ),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
@pytest.mark.parametrize("name", JOBS)
def test_under_a_cap_on_memory(name):
    setup, job = JOBS[name]
    script = CAPPED.format(setup=setup, job=job)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_threads_that_race_to_prepare_the_same_collections():
    def work(trips, queries, measure):
        found = wk.within(trips, measure, 3, queries=queries).distance
        return np.r_[wk.cdist(queries, trips, measure).ravel(), found].tolist()

    def jobs():
        trips, queries = collection("grid", 0, 30), collection("grid", 1, 5)
        return [(trips, queries, measure) for measure in measures(trips) for _ in range(4)]

    with ThreadPoolExecutor(32) as pool:
        together = list(pool.map(lambda job: work(*job), jobs()))
    assert together == [work(*job) for job in jobs()]


def test_a_pickled_index_holds_the_trips_as_they_were():
    arrays = [np.zeros((2, 2)), np.ones((2, 2))]
    indexes = wk.Index(arrays, wk.DTW()), wk.Index(iter(arrays), wk.DTW())
    arrays[0] += 9
    for index in pickle.loads(pickle.dumps(indexes)):
        assert index.knn([[(0, 0)]], 3).indices.tolist() == [[0, 1, -1]]


def test_lonlat_is_never_ignored_or_guessed():
    a, b = wk.Trajectories.from_arrays([[(0, 0)], [(1, 1)]])
    with pytest.raises(ValueError, match="planar trajectory"):
        wk.distance(a, b, wk.DTW(), lonlat=True)
    with pytest.raises(TypeError, match="True or False"):
        wk.distance(a.points, b.points, wk.DTW(), lonlat="no")
