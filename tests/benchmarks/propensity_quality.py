"""The propensity method's quality. Parts: nine, schemes, held_out."""

import argparse

import pandas as pd
from joblib import Parallel, delayed

from skml_weaklabel import MCWD, PropensityClassifier
from skml_weaklabel.adapt import MLkNN
from skml_weaklabel.experiment import make_split
from skml_weaklabel.metrics import evaluate_recovery, f1_score, ranking_average_precision
from skml_weaklabel.recovery import PropensityRecoverer

from ..real_data import NINE, load
from .measuring import REPORT_SEED, show

OTHER_SCHEMES = ["none", "long_tail", "per_label", "obvious", "cells", "rows"]


def classifier_scores(split, cache, **settings):
    model = PropensityClassifier(
        label_encoding=split.encoding, sparse_output=False, random_state=split.seed, **settings
    )
    probabilities = model.fit(split.X_train, split.y_weak, cache=cache).predict_proba(split.X_test)
    predicted = probabilities > model.thresholds_
    return {
        "micro": f1_score(split.y_test, predicted),
        "macro": f1_score(split.y_test, predicted, average="macro"),
        "AP": ranking_average_precision(split.y_test, probabilities, empty_rows="skip"),
        "micro at 0.5": f1_score(split.y_test, probabilities > 0.5),
        "macro at 0.5": f1_score(split.y_test, probabilities > 0.5, average="macro"),
    }


def recovery_scores(split, recoverer):
    labels = recoverer.labels_
    knn = f1_score(split.y_test, MLkNN().fit(split.X_train, labels).predict(split.X_test))
    scores = {"+MLkNN": knn, "recovered F1": f1_score(split.y_train, labels)}
    if split.observed.sum() < split.y_train.sum():
        measured = evaluate_recovery(
            split.y_train, split.y_weak, labels, recoverer.scores_, label_encoding=split.encoding
        )
        scores["unknown AP"] = measured["recovery_average_precision"]
    return scores


def added_cells(split, recoverer):
    added = recoverer.labels_ > split.observed
    if not added.any():
        return {}
    return {"probability": recoverer.scores_[added].mean(), "truth": split.y_train[added].mean()}


def measure(name, scheme, repeat):
    split = make_split(load(name), REPORT_SEED, repeat, scheme)
    settings = {"label_encoding": split.encoding, "random_state": split.seed}
    cache = {}
    recoverer = PropensityRecoverer(**settings).fit(split.X_train, split.y_weak, cache=cache)
    plain = MLkNN().fit(split.X_train, split.observed).predict(split.X_test)
    mcwd = MCWD(**settings).fit(split.X_train, split.y_weak).recoverer_
    parts = {
        "classifier": classifier_scores(split, cache),
        "uncorrected": classifier_scores(split, cache, missing_rate=0),
        "recoverer": recovery_scores(split, recoverer),
        "added cells": added_cells(split, recoverer),
        "MCWD": recovery_scores(split, mcwd),
        "as given": {
            "+MLkNN": f1_score(split.y_test, plain),
            "recovered F1": f1_score(split.y_train, split.observed),
        },
        "missing rate": {
            "estimated": recoverer.missing_rate_,
            "true": 1 - split.observed.sum() / split.y_train.sum(),
        },
    }
    return {f"{part}: {key}": value for part in parts for key, value in parts[part].items()}


def report(names, schemes, repeats):
    for scheme in schemes:
        runs = [(name, scheme, repeat) for name in names for repeat in range(repeats)]
        rows = Parallel(n_jobs=-1)(delayed(measure)(*run) for run in runs)
        table = pd.DataFrame(rows, [run[0] for run in runs]).groupby(level=0, sort=False).mean().T
        title = f"scheme={scheme}, {repeats} splits"
        show(title, table.assign(mean=table.mean(axis=1)))


PARTS = {
    "nine": lambda splits: report(NINE, ["cap", "positives"], splits or 5),
    "schemes": lambda splits: report(NINE, OTHER_SCHEMES, splits or 5),
    "held_out": lambda splits: report(
        ["bibtex", "tmc2007", "mediamill_small"], ["cap", "positives"], splits or 2
    ),
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    parser.add_argument("--splits", type=int, help="in place of each part's own number")
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments.splits)
