"""Comparisons on Dask clusters whose workers draw, join and leave."""

import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB
from skmultilearn.ensemble import RakelD

from skml_weaklabel.experiment import compare

from ..conftest import loopback_cluster

pytestmark = pytest.mark.slow


@pytest.fixture
def busy_cluster(cluster):
    """Workers that draw from the global generator all the time, as Dask does now and then."""

    def start(dask_worker):
        from tornado.ioloop import PeriodicCallback

        dask_worker.drawing = PeriodicCallback(random.random, 1)
        dask_worker.drawing.start()

    cluster.run(start)
    yield cluster
    cluster.run(lambda dask_worker: dask_worker.drawing.stop())


def test_the_draws_of_a_dask_worker_do_not_change_the_scores(complete, busy_cluster):
    class HesitantRakel(RakelD):
        def fit(self, X, y):
            time.sleep(0.05)
            return super().fit(X, y)

    arguments = {"toy": complete}, ["ignore"], {"rakel": HesitantRakel(GaussianNB(), 3)}
    serial = compare(*arguments, repeats=4)
    remote = compare(*arguments, repeats=4, scheduler=busy_cluster.scheduler.address)
    assert serial.failures.empty
    pd.testing.assert_frame_equal(remote.results, serial.results, check_exact=True)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        # No assert: pytest would rewrite it here, and the workers would have other code.
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)


def held_comparison(data, client, folder):
    """Compare with fits that leave their worker's process id, then wait for the file ``go``."""

    class Held(GaussianNB):
        def fit(self, X, y):
            (folder / f"{os.getppid()}.worker").touch()
            wait_until((folder / "go").exists)
            return super().fit(X, y)

    options = {"repeats": 6, "scheduler": client.scheduler.address, "out": folder / "out"}
    return compare({"toy": data}, ["ignore"], {"held": Held()}, **options)


def busy_workers(folder):
    return {int(path.stem) for path in folder.glob("*.worker")}


def test_a_lone_worker_does_the_runs_and_a_late_one_helps(complete, tmp_path):
    with loopback_cluster(1) as client, ThreadPoolExecutor() as pool:
        running = pool.submit(held_comparison, complete, client, tmp_path)
        try:
            wait_until(lambda: busy_workers(tmp_path))
            assert busy_workers(tmp_path) == set(client.run(os.getpid).values())
            client.cluster.scale(2)
            wait_until(lambda: len(busy_workers(tmp_path)) == 2)
        finally:
            (tmp_path / "go").touch()
        assert running.result().failures.empty


def test_a_lost_worker_is_reported_and_the_same_call_resumes(complete, tmp_path):
    with loopback_cluster(1) as client, ThreadPoolExecutor() as pool:
        running = pool.submit(held_comparison, complete, client, tmp_path)
        try:
            wait_until(lambda: busy_workers(tmp_path))
            (worker,) = client.run(os.getpid).values()
            os.kill(worker, signal.SIGKILL)
            with pytest.raises(ConnectionError, match="lost a run"):
                running.result(timeout=120)
        finally:
            (tmp_path / "go").touch()
        resumed = held_comparison(complete, client, tmp_path)
    serial = compare({"toy": complete}, ["ignore"], {"held": GaussianNB()}, repeats=6)
    pd.testing.assert_frame_equal(resumed.results, serial.results, check_exact=True)
