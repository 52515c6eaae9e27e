"""Pickles of earlier releases still work, and today's name nothing that may move."""

import io
import os
import pickle

import numpy as np
import pytest
import sklearn
from sklearn.base import clone

from skml_weaklabel import MCWD, WeakLabelClassifier, __version__
from skml_weaklabel._labels.parsing import parse_labels
from skml_weaklabel.adapt import MLkNN
from skml_weaklabel.metrics import f1_score, lee_liu_score
from skml_weaklabel.recovery import MCWDRecoverer
from skml_weaklabel.recovery._base import BaseRecoverer

from ..public_estimators import ESTIMATORS, PUBLIC, WEAK, answers, make
from ..stored_samples import PICKLE_ENDING, STORED, small_data, special_cases, unpickled, word_model

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def private_names_in_pickle(thing):
    """Return our classes and functions that a pickle of ``thing`` names, but no ``__all__``."""
    names = set()

    class RecordingUnpickler(pickle.Unpickler):
        def find_class(self, module, name):
            found = super().find_class(module, name)
            if module.partition(".")[0] == "skml_weaklabel" and found not in PUBLIC.values():
                names.add(name)
            return found

    RecordingUnpickler(io.BytesIO(pickle.dumps(thing))).load()
    return names


@pytest.mark.parametrize("cls", ESTIMATORS)
def test_pickles_hold_the_version_and_no_private_class(cls, weak):
    X, y = weak
    fitted = make(cls).fit(X, y)
    loaded = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(answers(loaded, X), answers(fitted, X))
    assert loaded.package_version_ == __version__
    assert not hasattr(clone(fitted), "package_version_")
    assert private_names_in_pickle(fitted) == set()


@pytest.mark.slow
def test_special_cases_hold_no_private_class():
    assert private_names_in_pickle(dict(special_cases())) == set()


def test_planted_private_classes_are_found(weak):
    fitted = MLkNN().fit(*weak)
    fitted._planted = {"nested": [BaseRecoverer(), parse_labels(weak[1], None)]}
    assert private_names_in_pickle(fitted) == {"BaseRecoverer", "Labels", "LabelSpace"}


def each_stored(pattern):
    paths = sorted(STORED.glob(pattern))
    assert paths, f"No stored file matches {pattern}"
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def require_its_sklearn(name):
    """scikit-learn supports a pickle only under the version that wrote it."""
    if not name.endswith(PICKLE_ENDING):
        stop = pytest.fail if os.environ.get("SKML_WEAKLABEL_REQUIRE_PICKLES") else pytest.skip
        stop(f"it was not written under scikit-learn {sklearn.__version__}")


def load(path):
    require_its_sklearn(path.name)
    return unpickled(path)


def tolerance(path):
    """Float32 sums depend on the processor, and later releases have more of them."""
    return 1e-6 if "-0.1.0-" in path.name else 1e-4


@each_stored("estimators-*")
def test_default_estimators_of_earlier_releases_answer_as_they_did(path):
    X, stored = load(path)
    for fitted, expected in stored:
        np.testing.assert_allclose(answers(fitted, X), expected, atol=tolerance(path))
        assert clone(fitted).get_params().keys() == fitted.get_params().keys()


@each_stored("estimators-*")
def test_stored_classifiers_score_and_mcwd_fits_again(path):
    X, stored = load(path)
    y = small_data()[1]
    for fitted, _ in stored:
        if hasattr(fitted, "score"):
            measure = lee_liu_score if type(fitted) in WEAK else f1_score
            assert fitted.score(X, y) == measure(y, fitted.predict(X))
        if isinstance(fitted, MCWD | MCWDRecoverer | WeakLabelClassifier):
            labels = fitted.labels_.copy()
            np.testing.assert_array_equal(clone(fitted).fit(X, y).labels_, labels)
            np.testing.assert_array_equal(fitted.fit(X, y).labels_, labels)


@each_stored("case-*")
def test_special_cases_of_earlier_releases_answer_as_they_did(path):
    sample = load(path)
    saved_again = pickle.loads(pickle.dumps(sample["model"]))
    for model in (sample["model"], saved_again):
        for method, expected in sample["expected"].items():
            with word_model():
                found = getattr(model, method)(sample["X"])
            np.testing.assert_allclose(found, expected, atol=tolerance(path))
    assert private_names_in_pickle(saved_again) == set()
