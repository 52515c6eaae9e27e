"""Pickle every public estimator of this release, for later releases to load."""

import lzma
import pickle

import sklearn
from sklearn.datasets import make_multilabel_classification

from skml_weaklabel import __version__

from .public_estimators import ESTIMATORS, make
from .test_common import STORED, answers

if __name__ == "__main__":
    X, y = make_multilabel_classification(40, 4, n_classes=4, n_labels=1, random_state=0)
    fitted = [make(cls).fit(X, y) for cls in ESTIMATORS]
    content = pickle.dumps((X, [(estimator, answers(estimator, X)) for estimator in fitted]))
    name = f"estimators-{__version__}-sklearn-{sklearn.__version__}.pickle.xz"
    (STORED / name).write_bytes(lzma.compress(content))
