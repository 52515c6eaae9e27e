"""Our calls leave the process as they found it, and do not depend on scikit-learn's settings."""

import multiprocessing
import os
import pickle
import random
import subprocess
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import matplotlib
import numba
import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from skmultilearn.ensemble import RakelD
from threadpoolctl import threadpool_info, threadpool_limits

from skml_weaklabel import MCWD, PropensityClassifier, Review
from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel._core.process import one_blas_thread, seeded_globals
from skml_weaklabel.dataset import Dataset, hide_labels
from skml_weaklabel.experiment import compare
from skml_weaklabel.model_selection import TunedThresholds, cross_val_predict
from skml_weaklabel.preprocessing import TableEncoder

from ..examples import ROOT
from ..public_estimators import CLASSIFIERS, ESTIMATORS, answers, make

pytestmark = pytest.mark.filterwarnings("ignore")

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 6))
Y = (X[:, :4] > 0.4).astype(int)
SPARSE = sparse.csr_matrix(X * (X > 0.7))
WORDS = np.array(["printer", "toner", "screen", "cable"])
TABLE = pd.DataFrame({"text": [f"about the {' '.join(WORDS[y == 1])}" for y in Y], "size": X[:, 0]})
NO_TEXT = pd.DataFrame({"kind": WORDS[X[:, :4].argmax(axis=1)], "size": X[:, 0]})

#: Values other than the default, for each of scikit-learn's settings.
SETTINGS = {
    "assume_finite": [True],
    "working_memory": [0],
    "print_changed_only": [False],
    "display": ["text"],
    "pairwise_dist_chunk_size": [21],
    "enable_cython_pairwise_dist": [False],
    "array_api_dispatch": [True],
    "transform_output": ["pandas", "polars"],
    "enable_metadata_routing": [True],
    "skip_parameter_validation": [True],
    "sparse_interface": ["sparray"],
}


def process_state():
    return {
        "thread limits": {pool["filepath"]: pool["num_threads"] for pool in threadpool_info()},
        "numba": numba.config.NUMBA_NUM_THREADS,
        "generators": pickle.dumps((random.getstate(), np.random.get_state())),  # noqa: NPY002
        "filters": list(warnings.filters),
        "environment": dict(os.environ),
        "floating point": np.geterr(),
        "scikit-learn": sklearn.get_config(),
        "matplotlib": dict(dict.items(matplotlib.rcParams)),
        "the host": {
            name: {key: value for key, value in vars(module).items() if not key.startswith("__")}
            for name, module in sys.modules.items()
            if name.startswith("skmultilearn.cluster")
        },
    }


@pytest.fixture
def two_blas_threads():
    with threadpool_limits(2):
        yield


def in_new_process(code, **environment):
    command = [sys.executable, "-c", f"from tests._core.test_process import *\n{code}"]
    subprocess.run(command, env=os.environ | environment, cwd=ROOT, check=True)


def compared(features, **options):
    methods = ["ignore", "tuned_threshold"]
    return compare(Dataset(features, Y, **options), methods, "br", repeats=1).results["value"]


def reviewed(features):
    return Review(features, Y, random_state=0).ask(5).to_string()


def fitted_answers(model, features):
    return to_dense(answers(model.fit(features, Y), features))


USES = {
    **{
        f"{cls.__name__}, {name}": lambda cls=cls, x=x: fitted_answers(make(cls), x)
        for cls in ESTIMATORS
        for name, x in [("dense", X), ("sparse", SPARSE)]
    },
    "text": lambda: fitted_answers(make(PropensityClassifier), TABLE),
    "no text": lambda: fitted_answers(make(PropensityClassifier), NO_TEXT),
    "pipeline": lambda: fitted_answers(make_pipeline(TableEncoder(), make(MCWD)), TABLE),
    "rakel": lambda: fitted_answers(make(MCWD, classifier=RakelD(LogisticRegression())), X),
    "weights": lambda: make(TunedThresholds).fit(X, Y, np.arange(60)).thresholds_,
    "folds": lambda: cross_val_predict(make(MCWD), X, Y, cv=2).toarray(),
    "review": lambda: reviewed(X),
    "review of text": lambda: reviewed(TABLE),
    "comparison": lambda: compared(X),
    "sparse comparison": lambda: compared(SPARSE),
    "comparison of text": lambda: compared(TABLE, roles={"text": "text", "size": "number"}),
}
QUICK = ["pipeline", "comparison", "sparse comparison"]
CASES = [pytest.param(name, marks=[pytest.mark.slow] * (name not in QUICK)) for name in USES]


def test_every_setting_of_scikit_learn_is_tried():
    assert set(sklearn.get_config()) <= set(SETTINGS)


def check_settings(use, names):
    """Try the settings together: first each one's first value, then its last."""
    expected = use()
    for position in (0, -1):
        with sklearn.config_context(**{name: SETTINGS[name][position] for name in names}):
            np.testing.assert_array_equal(use(), expected)


@pytest.mark.parametrize("name", CASES)
def test_no_setting_of_scikit_learn_changes_a_result(name):
    check_settings(USES[name], set(sklearn.get_config()) - {"array_api_dispatch"})


@pytest.mark.slow
def test_nor_does_array_api_dispatch_which_must_be_chosen_before_scipy_loads():
    pytest.importorskip("sklearn", minversion="1.7")  # Earlier ones need another package for it.
    code = "for use in USES.values(): check_settings(use, ['array_api_dispatch'])"
    in_new_process(code, SCIPY_ARRAY_API="1")


def test_the_encoder_gives_a_frame_unless_its_features_are_sparse():
    stored = pickle.dumps(TableEncoder().fit(TABLE))
    with sklearn.config_context(transform_output="pandas"):
        assert "size" in TableEncoder().fit_transform(NO_TEXT).columns
        assert sparse.issparse(pickle.loads(stored).transform(TABLE))


@pytest.mark.parametrize("name", CASES)
def test_a_seeded_call_changes_nothing_global(name, two_blas_threads):
    USES[name]()  # A library may set itself up when it is first imported.
    before = process_state()
    USES[name]()
    assert process_state() == before


def overlap(block):
    """Open a block in each of two threads, and end the first one first."""
    with ThreadPoolExecutor(1) as other, ExitStack() as second:
        with block(1):
            other.submit(second.enter_context, block(2)).result()
        other.submit(second.close).result()


def test_overlapping_seeds_leave_the_generators_as_they_were():
    before = process_state()
    overlap(seeded_globals)
    assert process_state() == before


def test_a_nested_seed_gives_way_to_the_outer_one():
    with seeded_globals(1):
        with seeded_globals(2):
            assert random.random() == random.Random(2).random()
        assert random.random() == random.Random(1).random()


def check_threads():
    before = process_state()
    overlap(lambda _: one_blas_thread())
    assert process_state() == before
    models = [make(cls, sparse_output=False).fit(X, Y) for cls in CLASSIFIERS]
    # This base limits BLAS by itself.
    base = KNeighborsClassifier(algorithm="brute")
    models.append(make(MCWD, classifier=base, sparse_output=False).fit(X, Y))
    encoder, review = TableEncoder().fit(NO_TEXT), Review(X, Y, random_state=0)
    calls = [partial(model.predict, X) for model in models] + [
        partial(encoder.transform, NO_TEXT),
        partial(hide_labels, pd.DataFrame(Y), "obvious", X=X, random_state=0),
        # A frame's to_string would itself change the warning filters, outside any call of ours.
        lambda: repr(review.by_label().to_numpy().tolist()),
    ]
    expected = [call() for call in calls]
    before = process_state()
    sys.setswitchinterval(1e-5)
    for call, alone in zip(calls, expected, strict=True):
        with ThreadPoolExecutor(4) as threads:
            for result in [threads.submit(call) for _ in range(100)]:
                np.testing.assert_array_equal(result.result(), alone)
        assert process_state() == before, call


@pytest.mark.slow
def test_calling_from_several_threads_changes_nothing_global():
    # While the tests hold BLAS to one thread, threadpoolctl lets no other thread change that.
    in_new_process("check_threads()", OPENBLAS_NUM_THREADS="2")


def check_first_calls():
    for cls in (MCWD, PropensityClassifier):
        make(cls, verbose=True).fit(X, Y).predict(X)
    compared(X)
    assert threading.active_count() == 1
    make(PropensityClassifier, n_jobs=2).fit(X, Y)
    multiprocessing.set_start_method("spawn")


@pytest.mark.slow
def test_a_first_call_leaves_no_thread_and_the_start_method_open():
    in_new_process("check_first_calls()")
