import os
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from scipy import sparse
from sklearn.datasets import make_multilabel_classification
from threadpoolctl import threadpool_limits

import skml_weaklabel
from skml_weaklabel.dataset import hide_labels
from skml_weaklabel.workflows import example, train

from .browser import PHONE, running_chromium, watched_profile
from .examples import ROOT
from .word_model import forget_loaded_model

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Set here, so that it also holds for the processes that tests start.
os.environ["SKML_WEAKLABEL_VECTOR_CACHE"] = "off"


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """The tests run side by side already, and small arrays gain nothing from more threads."""
    with threadpool_limits(1):
        yield


@pytest.fixture
def complete():
    X, y = make_multilabel_classification(90, 12, n_classes=6, n_labels=3, random_state=0)
    return X + np.random.default_rng(0).normal(0, 0.1, X.shape), y


@pytest.fixture
def weak(complete):
    X, y = complete
    return X, hide_labels(y, "positives", rate=0.4, random_state=0)


@pytest.fixture
def never_dense(monkeypatch):
    for kind in (sparse.csr_matrix, sparse.csc_matrix, sparse.coo_matrix):

        def guarded(self, *args, original=kind.toarray, **options):
            assert self.shape[0] * self.shape[1] < 2**24, f"{self.shape} was made dense"
            return original(self, *args, **options)

        monkeypatch.setattr(kind, "toarray", guarded)


@pytest.fixture
def embedding_models(monkeypatch):
    """The stand-ins that ``embed`` can name: a dict to put each ``WordModel`` in."""
    models = {}

    def load(name):
        if name not in models:
            raise ValueError(f"embed={name!r} could not be loaded")
        return models[name]

    monkeypatch.setattr("skml_weaklabel.preprocessing._text_model._load", load)
    forget_loaded_model()
    yield models
    forget_loaded_model()


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A folder with the example's tables and tagger.skml, and the classifier that it holds."""
    folder = tmp_path_factory.mktemp("trained")
    tickets, _ = example(folder)
    return folder, train(tickets, folder / "tagger.skml").model


@contextmanager
def loopback_cluster(n_workers):
    """Yield a client of worker processes with one thread each."""
    distributed = pytest.importorskip("distributed")
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        distributed.LocalCluster(n_workers=n_workers, threads_per_worker=1, **settings) as workers,
        distributed.Client(workers, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="session")
def cluster():
    with loopback_cluster(2) as client:
        yield client


def tasks_run(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


@pytest.fixture(scope="module")
def chromium():
    with running_chromium() as browser:
        yield browser


@pytest.fixture
def laptop(chromium):
    with watched_profile(chromium) as profile:
        yield profile


@pytest.fixture
def phone(chromium):
    with watched_profile(chromium, **PHONE) as profile:
        yield profile


@pytest.fixture
def new_user(tmp_path, monkeypatch):
    """An empty folder to run the manual's examples in."""
    import matplotlib
    import skmultilearn.problem_transform as host

    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(ROOT / "docs")
    matplotlib.use("agg")
    # One page registers our names with the host, which other tests must not inherit.
    monkeypatch.setattr(host, "__all__", list(host.__all__))
    for name in ("MCWD", "WeakLabelClassifier"):
        monkeypatch.setattr(host, name, getattr(skml_weaklabel, name), raising=False)
