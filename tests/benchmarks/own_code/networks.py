"""The propensity method with our networks, with MLPClassifier in their place, and with none."""

import argparse
import warnings
from dataclasses import dataclass
from functools import partial
from itertools import product
from time import process_time
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from skml_weaklabel.experiment import make_split
from skml_weaklabel.propensity._scoring import learner
from skml_weaklabel.propensity._scoring.scorers import network

from ...real_data import load
from ..measuring import REPORT_SEED, show
from ..propensity_quality import classifier_scores

MOST_ROUNDS, PATIENCE = 60, 2


def softmax_form(X, y):
    """Learn to name one label of a row, as ours do: a row is given once for each of its labels."""
    rows, labels = y.nonzero()
    return X[rows], labels, np.log(y.sum(axis=0) + 0.5), y.sum() / len(y)


def logistic_form(X, y):
    rates = (y.sum(axis=0) + 0.5) / (len(y) + 1)
    return X, y, np.log(rates / (1 - rates)), 1


def loss(model, X, targets):
    chances = np.clip(model.predict_proba(X), 1e-7, 1 - 1e-7)
    if targets.ndim == 1:
        return -np.log(chances[np.arange(len(targets)), targets]).mean()
    return -np.log(np.where(targets, chances, 1 - chances)).sum(axis=1).mean()


def train(X, y, is_held_out, form, **settings):
    """Start at the labels' rates and stop on the held-out fold, as ours do."""
    X_train, targets, biases, scale = form(X[~is_held_out], y[~is_held_out])
    held_out = form(X[is_held_out], y[is_held_out])[:2]
    model = MLPClassifier((96,), batch_size=64, **settings)
    model.partial_fit(X_train[:1], targets[:1], classes=np.arange(y.shape[1]))
    model.intercepts_[1][:] = biases
    losses, best = [], None
    while len(losses) < MOST_ROUNDS and (not losses or np.argmin(losses) >= len(losses) - PATIENCE):
        losses.append(loss(model.partial_fit(X_train, targets), *held_out))
        if losses[-1] == min(losses):
            best = [[layer.copy() for layer in part] for part in (model.coefs_, model.intercepts_)]
    model.coefs_, model.intercepts_ = best
    return model, scale


@dataclass
class MLPs:
    columns: np.ndarray
    models: list

    def predict(self, views, cells):
        X = network._inputs(views, self.columns)
        return np.mean([scale * model.predict_proba(X) for model, scale in self.models], 0)[None]


def fit_mlps(task, form, **settings):
    """Do what fit_networks does, on the same columns and folds."""
    columns = network._commonest_columns(task.views)
    X, y = network._inputs(task.views, columns), task.positive.toarray().astype(int)
    used, models, scores = y.any(axis=1), [], np.empty((1, *y.shape), np.float32)
    for fold, seed in enumerate(task.seeds(network.FOLDS)):
        rows, rng = task.folds == fold, np.random.RandomState(seed)
        model, scale = train(X[used], y[used], rows[used], form, random_state=rng, **settings)
        models.append((model, scale))
        scores[0, rows] = scale * model.predict_proba(X[rows])
    return [(MLPs(columns, models), scores)]


def no_networks(task):
    # The other scorers keep their seeds.
    task.seeds(network.FOLDS)
    return []


# The settings are from a small grid, on splits from seed 0.
CONTESTANTS = {
    "ours": network.fit_networks,
    "softmax MLP": partial(fit_mlps, form=softmax_form, learning_rate_init=0.01, alpha=0.03),
    "logistic MLP": partial(fit_mlps, form=logistic_form, learning_rate_init=0.01, alpha=0.3),
    "none": no_networks,
}


def measure(split, fit):
    seconds = []

    def timed(task):
        if not network._has_enough_to_learn(task):
            return []
        start = process_time()
        fitted = fit(task)
        seconds.append(process_time() - start)
        return fitted

    start = process_time()
    with mock.patch.object(learner, "fit_networks", timed):
        scores = classifier_scores(split, cache=None)
    cost = {"networks' CPU s": sum(seconds), "all CPU s": process_time() - start}
    return {"micro-F1": scores["micro"], "AP": scores["AP"], **cost}


def main(names, n_splits):
    warnings.simplefilter("ignore")
    for name in ("flags", "medical"):  # Numba compiles for dense and for sparse features.
        classifier_scores(make_split(load(name), 0, 0, "positives"), cache=None)
    rows = []
    for name, repeat in product(names, range(n_splits)):
        split = make_split(load(name), REPORT_SEED, repeat, "positives")
        rows += [{"set": name, "by": by, **measure(split, fit)} for by, fit in CONTESTANTS.items()]
    table = pd.DataFrame(rows).groupby(["set", "by"], sort=False).mean()
    show("Half the labels hidden", table)
    show("Mean over the sets", table.groupby("by", sort=False).mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["emotions", "yeast", "medical", "enron"])
    parser.add_argument("--splits", type=int, default=3)
    arguments = parser.parse_args()
    with threadpool_limits(1):
        main(arguments.sets, arguments.splits)
