"""The compare command as a process: patterns that no shell expanded, and being killed."""

import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, save_arff

QUICK = ["--methods", "ignore", "--repeats", "1", "--quiet"]
# One endless run for two workers, so that one is busy and the other has never had a task.
ENDLESS = """
import pathlib, time
import numpy as np
from sklearn.base import BaseEstimator
from skml_weaklabel.experiment import compare

class Endless(BaseEstimator):
    def fit(self, X, y):
        pathlib.Path("started").touch()
        time.sleep(600)

    def predict(self, X):
        return X

compare({"eye": (np.eye(20), np.eye(20, dtype=int))}, {"endless": Endless()}, repeats=1, n_jobs=2)
"""


def test_a_pattern_is_expanded_unless_a_file_has_that_name(tmp_path, weak, capsys):
    for name in ("first", "second", "[f]irst"):
        save_arff(Dataset(*weak), tmp_path / f"{name}.arff")

    def printed(*names):
        assert main(["compare", *(str(tmp_path / name) for name in names), *QUICK]) == 0
        return capsys.readouterr().out

    assert printed("[fs]*.arff") == printed("first.arff", "second.arff")
    assert printed("[f]irst.arff") != printed("first.arff")
    assert main(["compare", str(tmp_path / "z*.arff")]) == 1
    assert "z*.arff" in capsys.readouterr().err


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def soon(condition, seconds):
    end = time.monotonic() + seconds
    while not condition() and time.monotonic() < end:
        time.sleep(0.2)
    return condition()


@pytest.mark.slow
@pytest.mark.parametrize("stop", ["terminate", "kill"])
def test_no_worker_outlives_a_killed_comparison(stop, tmp_path):
    parent = psutil.Popen([sys.executable, "-c", ENDLESS], cwd=tmp_path, stderr=subprocess.DEVNULL)
    children = []
    try:
        assert soon(lambda: (tmp_path / "started").exists() or not is_alive(parent), 120)
        children = parent.children(recursive=True)
        assert len(children) >= 2
        getattr(parent, stop)()
        assert soon(lambda: not any(map(is_alive, children)), 60)
    finally:
        for process in filter(is_alive, [parent, *children]):
            process.kill()
        parent.wait()
