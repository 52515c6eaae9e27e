"""The true micro-F1 of a threshold that was chosen on incomplete validation labels."""

import warnings

import numpy as np
import pandas as pd

from skml_weaklabel._estimators.thresholds import learned_threshold
from skml_weaklabel._labels.parsing import parse_labels
from skml_weaklabel.adapt import MLkNN
from skml_weaklabel.experiment import make_split
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.model_selection import WeakLabelKFold

from ..real_data import NINE, load
from .measuring import REPORT_SEED, show


def true_f1_by_criterion(split):
    model, held_out = MLkNN(sparse_output=False), np.empty(split.y_weak.shape)
    for train, test in WeakLabelKFold(5).split(split.X_train, split.y_weak):
        model.fit(split.X_train[train], split.y_weak[train])
        held_out[test] = model.predict_proba(split.X_train[test])
    scores = model.fit(split.X_train, split.y_weak).predict_proba(split.X_test)

    observed, complete = parse_labels(split.y_weak, "nan"), parse_labels(split.y_train, "nan")
    chosen = {
        "observed F1": learned_threshold(held_out, observed, "f1"),
        "lee_liu": learned_threshold(held_out, observed, "lee_liu"),
        "complete F1": learned_threshold(held_out, complete, "f1"),
    }
    return {name: f1_score(split.y_test, scores > value) for name, value in chosen.items()}


def main():
    # The features are left unscaled, as in the other benchmarks on these sets.
    warnings.filterwarnings("ignore", ".* var(ies|y) so widely")
    for scheme in ("positives", "cap"):
        table = {}
        for name in NINE:
            splits = (make_split(load(name), REPORT_SEED, repeat, scheme) for repeat in range(10))
            table[name] = pd.DataFrame(map(true_f1_by_criterion, splits)).mean()
        show(f"scheme={scheme}", pd.DataFrame(table).assign(mean=lambda t: t.mean(axis=1)).T)


if __name__ == "__main__":
    main()
