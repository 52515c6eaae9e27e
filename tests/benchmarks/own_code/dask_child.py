"""Runs in a Dask worker's child process, against runs in the worker itself."""

import time
from collections import UserList
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import psutil
from threadpoolctl import threadpool_limits

from skml_weaklabel._core import dask_child
from skml_weaklabel.experiment import compare

from ...conftest import loopback_cluster
from ...real_data import load
from ..measuring import REPORT_SEED, show

RUNS = 200
#: What holds a result that is made in the worker. Dask samples a list to guess its size, and so
#: draws from the global generator; it does not look into a UserList.
CONTAINERS = {"child": None, "worker": list, "worker, opaque results": UserList}


def scores(repeats, scheduler=None):
    settings = {"repeats": repeats, "random_state": REPORT_SEED, "scheduler": scheduler}
    comparison = compare(load("flags"), ["ignore"], "rakel", **settings)
    assert comparison.failures.empty
    return comparison.results.set_index(["repeat", "measure"])["value"].dropna()


def stay_in_the_worker(container):
    dask_child.call_in_child = lambda owner, function, *arguments: container(function(*arguments))


def usage():
    """Return the CPU seconds and the megabytes of this worker, with its child's."""
    family = [psutil.Process(), *psutil.Process().children()]
    seconds = sum(sum(process.cpu_times()[:4]) for process in family)
    return seconds, sum(process.memory_full_info().uss for process in family) / 1e6


def on_a_new_cluster(serial, place, is_shared=False):
    repeats = len(serial.groupby("repeat"))
    with loopback_cluster(1) as client, ThreadPoolExecutor() as pool:
        if CONTAINERS[place]:
            client.run(stay_in_the_worker, CONTAINERS[place])
        ((before, _),) = client.run(usage).values()
        running = pool.submit(scores, repeats, client.scheduler.address)
        while is_shared and not running.done():
            # Someone else's work: a task that returns a list, about once a second.
            client.submit(list, range(100), pure=False, priority=1).result()
            time.sleep(1)
        differs = running.result().ne(serial).groupby("repeat").any()
        ((after, megabytes),) = client.run(usage).values()
    cost = {"CPU s": after - before, "MB": megabytes}
    return {"in the": place, "shared": is_shared, "runs": repeats, "differ": differs.sum(), **cost}


def main():
    one, many = scores(1), scores(RUNS)
    rows = [on_a_new_cluster(one, place) for place in ("child", "worker")]
    rows += [on_a_new_cluster(many, place) for place in CONTAINERS]
    rows += [on_a_new_cluster(many, place, True) for place in ("child", "worker, opaque results")]
    show("RAkEL on flags, and what the worker and its child used", pd.DataFrame(rows))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
