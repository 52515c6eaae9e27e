"""Fits at scale: on a cluster, with an approximate index, with progress, and interrupted."""

import signal
import subprocess
import sys

import joblib
import numpy as np
import pytest

from skml_weaklabel import MCWD, PropensityClassifier
from skml_weaklabel.dataset import hide_labels
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.recovery import MCWDRecoverer

from ..benchmarks.synthetic import clustered
from ..conftest import tasks_run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def rows():
    X, y = clustered(4000, 20, 8)
    return X, hide_labels(y, random_state=0)


def test_the_search_runs_on_a_dask_cluster(rows, cluster):
    expected, before = MCWDRecoverer(random_state=0).fit(*rows), tasks_run(cluster)
    with joblib.parallel_config(backend="dask", client=cluster):
        found = MCWDRecoverer(random_state=0).fit(*rows)
    np.testing.assert_array_equal(found.scores_, expected.scores_)
    assert sum(tasks_run(cluster).values()) > sum(before.values()) + 1


def test_the_faiss_recipe_agrees_with_the_exact_search(rows):
    pytest.importorskip("faiss")
    from docs.faiss_index import FaissIndex

    X, y = rows[0] + 1e9, rows[1]
    exact, approximate = (
        MCWD(neighbors=n, random_state=0).fit(X, y) for n in (None, FaissIndex(12))
    )
    assert f1_score(exact.recovered_labels_, approximate.recovered_labels_) > 0.95
    assert f1_score(exact.predict(X[:500]), approximate.predict(X[:500])) > 0.9


@pytest.mark.parametrize("cls, bar", [(MCWD, "Neighbours"), (PropensityClassifier, "Propensity")])
def test_progress_shows_only_when_asked(weak, capsys, cls, bar):
    cls().fit(*weak)
    assert capsys.readouterr() == ("", "")
    cls(verbose=True).fit(*weak)
    assert f"{bar}: 100%" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="it has no SIGINT to send")
def test_ctrl_c_stops_a_search_midway():
    program = """
import signal, numpy as np, skml_weaklabel
signal.signal(signal.SIGINT, signal.default_int_handler)
X = np.random.default_rng(0).random((300_000, 20))
skml_weaklabel.MCWD(verbose=True, n_jobs=2).fit(X, X[:, :2] > 0.8)
"""
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as process:
        shown = b""
        while shown.count(b"Neighbours") < 2 and process.poll() is None:
            shown += process.stderr.read1()
        process.send_signal(signal.SIGINT)
        shown += process.stderr.read()
    assert b"KeyboardInterrupt" in shown and b"Neighbours: 100%" not in shown
