"""PropensityClassifier beside napkinXC's PLT, Omikuji and logistic regression.

Needs ``pip install napkinxc omikuji``. Each method fits and predicts in a process of its own, on
one thread; on goemotions we take the raw text and two threads. The peers get tf-idf features, and
the cut with the best micro-F1 on held-out recorded training tags. Neither counts in their time.
"""

import argparse

import numpy as np
import pandas as pd
from napkinxc.metrics import Jain_et_al_inverse_propensity, precision_at_k, psprecision_at_k
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.model_selection import KFold

from ..real_data import load, load_text, split_rows
from . import taggers
from .measuring import REPORT_SEED, in_a_new_process, show

SETS = ["bibtex", "delicious", "debian", "debian-half", "goemotions"]
METHODS = ["ours", "napkinxc", "omikuji", "logistic"]
# With more labels, one logistic regression for each takes hours.
MOST_LOGISTIC_LABELS = 1000


def prepare(name, seed, most_rows):
    """Return our features, the peers' and the labels, each for the training and the test rows."""
    if name.startswith("debian"):
        X, y = load_text("debian", "depends")
        X, y = X[y.getnnz(axis=1) > 0], y[y.getnnz(axis=1) > 0]
    elif name == "goemotions":
        X, y = load_text(name, "tags")
    else:
        X, y = sparse.csr_matrix(load(name).X), sparse.csr_matrix(load(name).y)
    train, test = (rows[:most_rows] for rows in split_rows(y.shape[0], seed))
    weigh = TfidfTransformer() if sparse.issparse(X) else TfidfVectorizer(sublinear_tf=True)
    tf_idf = [weigh.fit_transform(X[train]), weigh.transform(X[test])]
    tf_idf = [part.astype(np.float32).sorted_indices() for part in tf_idf]
    own, recorded = [X[train], X[test]], y[train]
    if name.startswith("debian"):
        own = tf_idf
    elif name == "goemotions":
        own = [list(texts) for texts in own]
    if name == "debian-half":
        recorded.data *= np.random.default_rng(seed).random(recorded.nnz) < 0.5
        recorded.eliminate_zeros()
    return own, tf_idf, (recorded, y[test])


def tuned_cut(tagger, X, y):
    """Logistic regression is cross-validated; the others hold out one fold of the five."""
    folds = list(KFold(5).split(X))[: 5 if tagger is taggers.logistic else 1]
    scores = sparse.vstack(
        [in_a_new_process(tagger, X[rest], y[rest], X[held], threads=1)[0] for rest, held in folds]
    ).tocoo()
    truth, order = y[: scores.shape[0]], np.argsort(-scores.data)
    hits = np.ravel(truth[scores.row, scores.col])[order].cumsum()
    return scores.data[order][np.argmax(hits / (np.arange(len(hits)) + 1 + truth.nnz))]


def quality(scores, thresholds, recorded, truth):
    ranked = [row.indices[np.argsort(-row.data, kind="stable")[:5]].tolist() for row in scores]
    tags = truth.tolil().rows.tolist()
    precision = precision_at_k(tags, ranked, k=5)
    rarity = Jain_et_al_inverse_propensity(recorded, A=0.55, B=1.5)
    predicted = scores.copy()
    predicted.data = predicted.data > np.broadcast_to(thresholds, truth.shape[1])[scores.indices]
    return {
        **{f"P@{k}": precision[k - 1] for k in (1, 3, 5)},
        "PSP@5": psprecision_at_k(tags, ranked, rarity, k=5)[4],
        "micro-F1": 2 * predicted.multiply(truth).sum() / (predicted.sum() + truth.nnz),
    }


def compare(name, methods, seed, most_rows):
    own, tf_idf, (recorded, truth) = prepare(name, seed, most_rows)
    rows = {}
    for method in methods:
        if method == "logistic" and truth.shape[1] > MOST_LOGISTIC_LABELS:
            continue
        tagger, (X, X_new) = getattr(taggers, method), own if method == "ours" else tf_idf
        threads = 2 if (name, method) == ("goemotions", "ours") else 1
        scores, thresholds, cost = in_a_new_process(tagger, X, recorded, X_new, threads=threads)
        if thresholds is None:
            thresholds = tuned_cut(tagger, X, recorded)
        rows[method] = quality(scores, thresholds, recorded, truth) | cost
    title = f"{name}: {recorded.shape[0]} training rows, {recorded.shape[1]} labels"
    show(title, pd.DataFrame(rows).T)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=SETS, help=", ".join(SETS))
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--seed", type=int, default=REPORT_SEED)
    parser.add_argument("--rows", type=int, help="train and test on at most so many")
    arguments = parser.parse_args()
    for name in arguments.sets:
        compare(name, arguments.methods, arguments.seed, arguments.rows)
