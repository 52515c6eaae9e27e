"""Ranking average precision from one positive per training row, beside the published figures.

Those are from Table 8 of Liu, Xu, Wang and Geng (NeurIPS 2025): five 80/10/10 splits, with settings
chosen on a completely labelled validation part. Ours are defaults on 80/20 splits.
"""

import argparse

import pandas as pd
from sklearn.base import clone

from skml_weaklabel.adapt import GLOCAL, LSML, ROLE, LargeLoss, PropensityClassifier
from skml_weaklabel.experiment import make_split
from skml_weaklabel.metrics import ranking_average_precision

from ..real_data import load
from .measuring import REPORT_SEED, show

SETS = ["scene", "yeast", "corel5k"]
METHODS = {
    "AN-LS": ROLE("an_ls"),
    "WAN": ROLE("wan"),
    "ROLE": ROLE(),
    "LL-R": LargeLoss(),
    "LSML": LSML(),
    "GLOCAL": GLOCAL(),
    "PropensityClassifier": PropensityClassifier(sparse_output=False),
}
PUBLISHED = {
    "AN-LS": [0.631, 0.538, 0.230],
    "WAN": [0.661, 0.698, 0.241],
    "ROLE": [0.700, 0.711, 0.203],
    "LL-R": [0.714, 0.658, 0.268],
}


def precision(method, split):
    model = clone(method).set_params(random_state=split.seed).fit(split.X_train, split.y_weak)
    # A decision function less each label's own threshold would rank the labels differently.
    score = getattr(model, "predict_proba", model.decision_function)
    return ranking_average_precision(split.y_test, score(split.X_test), empty_rows="skip")


def measure(name, n_splits):
    splits = (
        make_split(load(name), REPORT_SEED, at, cap=1, test_share=0.2) for at in range(n_splits)
    )
    found = pd.DataFrame(
        {title: precision(method, split) for title, method in METHODS.items()} for split in splits
    )
    published = pd.DataFrame(PUBLISHED, SETS).loc[name]
    return found.agg(["mean", "std"]).T.assign(published=published)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=5)
    n_splits = parser.parse_args().splits
    for name in SETS:
        show(f"{name}, {n_splits} splits", measure(name, n_splits))
