"""A first look at what missing labels cost, and at what recovery wins back."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from .._core.neighbors import shared_search
from ..adapt import MLkNN, PropensityClassifier
from ..dataset import Dataset
from ..dataset._hide import default_cap
from ..metrics import f1_score, one_error
from ..problem_transform import MCWD, WeakLabelClassifier
from ..recovery import PropensityRecoverer
from ..recovery._propensity_model.analysis import shared_learner
from ._protocol import make_split

# These keep the demo to seconds on any file; a label costs about as much as three features.
_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 300, 2000, 1_800_000


@dataclass(frozen=True)
class Demo:
    n_train: int
    n_test: int
    #: What was hidden, in words.
    hiding: str
    table: pd.DataFrame


def run_demo(data: Dataset, seed: int) -> Demo:
    """Hide labels in one split, and score ML-kNN with and without recovery."""
    if np.isnan(data.y).any():
        raise ValueError(
            f"{data.name} already has unknown labels, and the demo needs complete ones to score "
            "against. Run it on a fully labelled file."
        )
    width = data.X.shape[1] + 3 * data.y.shape[1]
    most_rows = min(max(_MOST_CELLS // width, _FEWEST_ROWS), _MOST_ROWS)
    if len(data.y) > most_rows:
        rows = np.random.default_rng(seed).choice(len(data.y), most_rows, replace=False)
        data = replace(data, X=data.X[rows], y=data.y[rows], sample_weight=None, identifiers={})
    split = make_split(data, seed)
    hiding = f"at most {default_cap(data.y)} kept per row"
    if split.y_weak.sum() == split.y_train.sum():
        split, hiding = make_split(data, seed, scheme="positives"), "at random"

    recoverer = PropensityRecoverer(random_state=split.seed)
    runs = {
        "complete labels": (MLkNN(), split.y_train),
        "missing labels ignored": (MLkNN(), split.y_weak),
        "MCWD": (MCWD(random_state=split.seed), split.y_weak),
        "propensity recovery": (WeakLabelClassifier(recoverer=recoverer), split.y_weak),
        "propensity classifier": (PropensityClassifier(random_state=split.seed), split.y_weak),
    }
    table = {}
    with shared_learner(), shared_search():
        for model, labels in runs.values():
            model.fit(split.X_train, labels)
    for name, (model, _) in runs.items():
        scores = model.decision_function(split.X_test)
        table[name] = {
            "micro-F1": f1_score(split.y_test, scores > 0),
            "macro-F1": f1_score(split.y_test, scores > 0, average="macro"),
            "one-error": one_error(split.y_test, scores),
            "labels/row": (scores > 0).sum(axis=1).mean(),
        }
    hidden = 1 - split.y_weak.sum() / split.y_train.sum()
    hiding = f"{hidden:.0%} of the training positives ({hiding})"
    return Demo(len(split.y_train), len(split.y_test), hiding, pd.DataFrame(table).T)
