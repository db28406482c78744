"""Long work stops on Ctrl-C, and survives threads and forks."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import waykin as wk
from samples import collection, measures

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")

# Each call takes minutes if it runs to the end. The timer can only fire if the GIL is released.
INTERRUPTED = """
import os, signal, threading
import numpy as np
import waykin as wk

signal.signal(signal.SIGINT, signal.default_int_handler)
rng = np.random.default_rng(0)
a, b = rng.normal(size=(2, 1_000_000, 2))
many = wk.Trajectories.from_arrays(rng.normal(size=(3000, 300, 2)))
x, y = wk.Trajectories.from_places(rng.integers(0, 4, (2, 3_000_000)))
for call in [
    lambda: wk.pdist(many, wk.DTW()),
    lambda: wk.cdist(many, many, wk.SSPD(), threads=1),
    lambda: wk.knn(many, wk.DTW(), 5),
    lambda: wk.within(many, wk.MetricEdit(), 1e9),
    lambda: wk.distance(a, b, wk.DTW()),
    lambda: wk.distance(a, b, wk.SSPD()),
    lambda: wk.distance(a[:6000], b[:6000], wk.MetricEdit()),
    lambda: wk.distance(x, y, wk.Edit()),
    lambda: wk.match(a, b, wk.DiscreteFrechet()),
    lambda: wk.match(a, b, wk.Frechet()),
]:
    threading.Timer(0.6, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        call()
    except KeyboardInterrupt:
        print("stopped", flush=True)
print(wk.distance([(0, 0)], [(3, 4)], wk.DTW()))
"""

# These have few cells, but would take seconds.
LOPSIDED = """
import os, signal, threading, time
import numpy as np
import waykin as wk

signal.signal(signal.SIGINT, signal.default_int_handler)
strings = wk.Trajectories.from_places([np.random.default_rng(0).integers(0, 4, 3_900_000), [0]])
long, short = strings
for call in [
    lambda: wk.distance(long, short, wk.Jaccard(1000)),
    lambda: wk.match(short, long, wk.Jaccard(1000)),
    lambda: wk.Index(strings, wk.Jaccard(1000)),
    lambda: wk.knn(short, wk.Jaccard(1000), 1, queries=long),
]:
    start = time.process_time()
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        call()
    except KeyboardInterrupt:
        print(time.process_time() - start < 2)
"""

FORKED = """
import os
import numpy as np
import waykin as wk

trips = wk.Trajectories.from_arrays(np.random.default_rng(0).normal(size=(100, 50, 2)))
before = wk.pdist(trips, wk.DTW(), threads=2)
if os.fork() == 0:
    os._exit(int(not np.array_equal(wk.pdist(trips, wk.DTW(), threads=2), before)))
print(os.wait()[1])
"""


def printed_by(script):
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=90
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@posix_only
def test_ctrl_c_inside_a_matrix_a_search_and_one_huge_pair():
    assert printed_by(INTERRUPTED) == ["stopped"] * 10 + ["5.0"]


@posix_only
def test_ctrl_c_where_one_string_is_far_longer_than_the_other():
    assert printed_by(LOPSIDED) == ["True"] * 4


@posix_only
def test_fork_after_use():
    assert printed_by(FORKED) == ["0"]


def test_many_python_threads_share_a_collection_and_an_index():
    trips = collection("city", 0, 60, 30)
    index = wk.Index(trips, wk.Frechet(3))

    def work(measure):
        return np.r_[wk.pdist(trips, measure), index.knn(trips, 3).distances.ravel()]

    with ThreadPoolExecutor(12) as pool:
        together = list(pool.map(work, measures(trips)))
    assert np.array_equal(together, list(map(work, measures(trips))))
