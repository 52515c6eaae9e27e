"""Our classifier and its peers behind one interface.

Each takes training features, sparse labels and new features. It returns sparse scores for the new
rows, its own thresholds if it has any, and the cost of fitting and predicting.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from skml_weaklabel import PropensityClassifier

from .measuring import measured
from .synthetic import clustered, tagged_words

# How many labels the peers score for each row, which is enough for the longest lists of tags.
TOP = 64


def load_compiled_code():
    """Run each compiled loop once, on dense features, sparse ones and very many labels."""
    for X, y in (clustered(100, 5, 4), tagged_words(100, 20), tagged_words(200, 100_000)):
        PropensityClassifier(random_state=0).fit(X, y).predict(X)


def ours(X, y, X_new):
    load_compiled_code()
    with measured() as cost:
        model = PropensityClassifier(random_state=0).fit(X, y)
        scores = model.predict_proba(X_new)
    return scores.tocsr(), model.thresholds_, cost


def napkinxc(X, y, X_new):
    from napkinxc.models import PLT

    with TemporaryDirectory() as folder, measured() as cost:
        model = PLT(folder, threads=1, seed=0)
        model.fit(X, y.astype(np.float32))
        found = model.predict_proba(X_new, top_k=TOP)
    return _as_matrix(found, y.shape[1]), None, cost


def omikuji(X, y, X_new):
    from omikuji import Model

    rows, new_rows = _pairs(X), _pairs(X_new)
    lines = [f"{X.shape[0]} {X.shape[1]} {y.shape[1]}"]
    for labels, pairs in zip(y.tolil().rows, rows, strict=True):
        values = (f"{feature}:{value:.6g}" for feature, value in pairs)
        lines.append(" ".join([",".join(map(str, labels)), *values]))
    with TemporaryDirectory() as folder:
        path = Path(folder, "train.txt")
        path.write_text("\n".join(lines) + "\n")
        del rows, lines
        with measured() as cost:
            model = Model.train_on_data(str(path), n_threads=1)
            model.init_prediction_thread_pool(1)
            found = [model.predict(pairs, top_k=TOP) for pairs in new_rows]
    return _as_matrix(found, y.shape[1]), None, cost


def logistic(X, y, X_new):
    scores = np.zeros((X_new.shape[0], y.shape[1]))
    with measured() as cost:
        for label, column in enumerate(y.T.toarray()):
            if column.any():
                model = LogisticRegression(C=10, solver="liblinear", random_state=0)
                scores[:, label] = model.fit(X, column).predict_proba(X_new)[:, 1]
    return sparse.csr_matrix(scores), None, cost


def _pairs(X):
    rows = X.tolil()
    return [list(zip(*row, strict=True)) for row in zip(rows.rows, rows.data, strict=True)]


def _as_matrix(found, n_labels):
    rows = np.repeat(np.arange(len(found)), [len(pairs) for pairs in found])
    labels, scores = np.transpose([pair for pairs in found for pair in pairs])
    return sparse.csr_matrix((scores, (rows, labels.astype(int))), (len(found), n_labels))
