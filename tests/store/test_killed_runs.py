"""Real processes, really killed: a Dask cluster on loopback, its workers, and the driver."""

import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
import waykin as wk
from distributed import Client, LocalCluster
from waykin._progress import Progress
from waykin.store import cluster

MEASURE = wk.DTW()
TRIPS = wk.Trajectories.from_arrays(np.random.default_rng(0).normal(size=(104, 40, 2)))
DRIVER = """
import pickle, sys, distributed, waykin
path, address = sys.argv[1:]
client = distributed.Client(address) if address else None
waykin.pdist_to_zarr(*pickle.load(sys.stdin.buffer), path, client=client, block_size=8)
"""


@pytest.fixture(scope="module")
def expected():
    return wk.pdist(TRIPS, MEASURE).tobytes()


@pytest.fixture(scope="module")
def client():
    # Even with no dashboard, the scheduler serves HTTP.
    options = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs=options,
        ) as local,
        Client(local) as client,
    ):
        yield client


def written(path):
    return {file: file.stat().st_ino for file in path.glob("distances/c/*/*") if not file.suffix}


def wait_for_blocks(path):
    deadline = time.monotonic() + 60
    while len(written(path)) < 3:
        assert time.monotonic() < deadline
        time.sleep(0.002)


def deliveries(client):
    held = client.run(lambda dask_worker: list(dask_worker.plugins))
    return [name for names in held.values() for name in names if name.startswith("waykin")]


def count_arrivals():
    def arrive(delivery, state):
        cluster.Delivery.arrivals.append(list(state["work"].fixes.columns))
        vars(delivery).update(state)

    cluster.Delivery.arrivals, cluster.Delivery.__setstate__ = [], arrive


def test_each_worker_gets_the_collection_once_and_no_kept_column(
    client, tmp_path, expected, monkeypatch
):
    monkeypatch.setattr(cluster, "_LEAST_QUEUED", 1)
    client.run(count_arrivals)
    trips = TRIPS.assign(fare=np.arange(len(TRIPS)))
    matrix = wk.pdist_to_zarr(trips, MEASURE, tmp_path, client=client, block_size=20)
    assert matrix.condensed().tobytes() == expected
    assert list(client.run(lambda: cluster.Delivery.arrivals).values()) == [[[]], [[]]]
    assert not deliveries(client)


def test_two_calls_for_one_store_share_a_cluster(client, tmp_path, expected):
    def write(_):
        return wk.pdist_to_zarr(TRIPS, MEASURE, tmp_path, client=client, block_size=20)

    with ThreadPoolExecutor(2) as threads:
        assert [run.condensed().tobytes() for run in threads.map(write, range(2))] == [expected] * 2
    assert not deliveries(client)


def test_a_ground_table_travels(client, tmp_path):
    strings = ["abc", "ca", "b", "cab", "aa"]
    measure = wk.MetricEdit(ground=(list("abc"), [[0, 1, 2], [1, 0, 2], [2, 2, 0]]))
    matrix = wk.pdist_to_zarr(strings, measure, tmp_path, client=client, block_size=2)
    assert matrix.condensed().tobytes() == wk.pdist(strings, measure).tobytes()


@pytest.mark.parametrize("victims", [1, 2])
def test_killed_workers_lose_nothing(client, tmp_path, expected, victims):
    client.wait_for_workers(2)
    workers = [psutil.Process(nanny.pid) for nanny in client.cluster.workers.values()]
    path = tmp_path / "matrix.zarr"
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(wk.pdist_to_zarr, TRIPS, MEASURE, path, client=client, block_size=8)
        wait_for_blocks(path)
        for worker in workers[:victims]:
            worker.kill()
        assert not wk.open_matrix(path).is_complete
        assert run.result(60).condensed().tobytes() == expected


@pytest.mark.parametrize("on_cluster", [False, True])
def test_a_killed_driver_is_resumed(client, tmp_path, expected, on_cluster):
    path, address = tmp_path / "matrix.zarr", client.scheduler.address if on_cluster else ""
    command = [sys.executable, "-c", DRIVER, path, address]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as driver:
        try:
            pickle.dump((TRIPS, MEASURE), driver.stdin)
            driver.stdin.flush()
            wait_for_blocks(path)
        finally:
            driver.kill()
    with pytest.raises(ValueError, match="unfinished"):
        wk.open_matrix(path).condensed()
    before = written(path)
    matrix = wk.pdist_to_zarr(TRIPS, MEASURE, path, client=client if on_cluster else None)
    assert matrix.condensed().tobytes() == expected
    assert before.items() <= written(path).items()
    assert not deliveries(client)


def test_ctrl_c_leaves_the_cluster_clean_and_the_store_resumable(
    client, tmp_path, expected, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(Progress, "__call__", lambda *_: signal.raise_signal(signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            wk.pdist_to_zarr(TRIPS, MEASURE, tmp_path, client=client, block_size=8)
    assert written(tmp_path)
    assert not deliveries(client)
    assert wk.pdist_to_zarr(TRIPS, MEASURE, tmp_path).condensed().tobytes() == expected


def test_workers_that_cannot_see_the_store_say_so(client, tmp_path, monkeypatch):
    def submit_elsewhere(task, name, path, *rest, submit=client.submit, **options):
        return submit(task, name, tmp_path / "unshared", *rest, **options)

    monkeypatch.setattr(client, "submit", submit_elsewhere)
    with pytest.raises(ValueError, match="a worker does not see this matrix"):
        wk.pdist_to_zarr(TRIPS, MEASURE, tmp_path / "matrix.zarr", client=client)
    assert not deliveries(client)


def test_a_run_leaves_the_collection_of_a_live_client_whatever_its_name(client, tmp_path):
    with Client(client.scheduler.address, name="night job", set_as_default=False) as other:
        name = f"waykin {other.id} 0"
        other.register_plugin(cluster.Delivery(None, {}), name=name)
        wk.pdist_to_zarr(TRIPS[:4], MEASURE, tmp_path, client=client)
        assert set(deliveries(client)) == {name}
        other.unregister_worker_plugin(name)
