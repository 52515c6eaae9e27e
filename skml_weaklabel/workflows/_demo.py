"""A first look at what missing labels cost, and at what recovery wins back."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._core.choices import SCALINGS
from .._core.parameters import Cache, one_of
from .._neighbors.dominance import named_columns
from ..adapt import MLkNN, PropensityClassifier
from ..dataset import Dataset, default_cap, load_arff, make_digit_mosaics
from ..experiment import make_split, scaled
from ..metrics import f1_score, one_error
from ..problem_transform import MCWD, WeakLabelClassifier
from ..recovery import PropensityRecoverer

# These keep the demo to seconds on any file; a label costs about as much as three features.
_FEWEST_ROWS, _MOST_ROWS, _MOST_CELLS = 300, 2000, 1_800_000


@dataclass(frozen=True, eq=False)
class DemoResult:
    """What :func:`demo` measured.

    Parameters
    ----------
    data : Dataset
        The whole data set. If it is large, the demo used a sample of its rows.
    n_train, n_test : int
        The rows that trained and tested the methods.
    hiding : str
        What was hidden, in words.
    table : DataFrame
        A row per method, with its micro-F1, macro-F1, one-error and predicted labels per row.

    See Also
    --------
    skml_weaklabel.workflows.demo : The function that returns this result.
    """

    data: Dataset
    n_train: int
    n_test: int
    hiding: str
    table: pd.DataFrame


def demo(
    file: str | os.PathLike[str] | None = None,
    *,
    seed: int = 0,
    scaling: str = "minmax",
    **file_options: Any,
) -> DemoResult:
    """Hide some labels in one split, and measure what recovering them wins back.

    Parameters
    ----------
    file : path, optional
        A fully labelled Mulan or MEKA ARFF file. By default, mosaics of digits are made.
    seed : int, default=0
        Seeds the mosaics, the split, the hiding and the methods.
    scaling : {"minmax", "standard", "none"}, default="minmax"
        Feature scaling, fitted on the training part.
    **file_options
        How to read the file: ``xml``, ``label_count``, ``label_location``, ``label_encoding``,
        ``id_columns`` and ``limits``, which go to :func:`~skml_weaklabel.dataset.load_arff`.

    Returns
    -------
    DemoResult
        The scores of ML-kNN on complete, weak and recovered labels, and of the propensity
        classifier.

    See Also
    --------
    skml_weaklabel.experiment.compare : Many splits, with tests of the differences.
    """
    one_of(*SCALINGS).check("scaling", scaling)
    if file is None and file_options:
        raise TypeError(f"With no file to read, demo takes no {', '.join(file_options)}.")
    data = (
        make_digit_mosaics(random_state=seed) if file is None else load_arff(file, **file_options)
    )
    if np.isnan(data.y).any():
        raise ValueError(
            f"{data.name} already has unknown labels, and the demo needs complete ones to score "
            "against. Run it on a fully labelled file."
        )
    sample = _sample(data, seed)
    split = make_split(sample, seed)
    hiding = f"at most {default_cap(sample.y)} kept per row"
    if split.y_weak.sum() == split.y_train.sum():
        split, hiding = make_split(sample, seed, scheme="positives"), "at random"
    split = scaled(split, scaling)

    recoverer = PropensityRecoverer(random_state=split.seed)
    runs = {
        "complete labels": (MLkNN(), split.y_train),
        "missing labels ignored": (MLkNN(), split.y_weak),
        "MCWD": (MCWD(random_state=split.seed), split.y_weak),
        "propensity recovery": (WeakLabelClassifier(recoverer=recoverer), split.y_weak),
        "propensity classifier": (PropensityClassifier(random_state=split.seed), split.y_weak),
    }
    table = {}
    cache: Cache = {}
    train, test = (named_columns(X, data.feature_names) for X in (split.X_train, split.X_test))
    for name, (model, labels) in runs.items():
        scores = model.fit(train, labels.astype(float), cache=cache).decision_function(test)
        table[name] = {
            "micro-F1": f1_score(split.y_test, scores > 0),
            "macro-F1": f1_score(split.y_test, scores > 0, average="macro"),
            "one-error": one_error(split.y_test, scores),
            "labels/row": (scores > 0).sum(axis=1).mean(),
        }
    hidden = 1 - split.y_weak.sum() / split.y_train.sum()
    hiding = f"{hidden:.0%} of the training positives ({hiding})"
    return DemoResult(data, len(split.y_train), len(split.y_test), hiding, pd.DataFrame(table).T)


def _sample(data: Dataset, seed: int) -> Dataset:
    width = data.X.shape[1] + 3 * data.y.shape[1]
    most_rows = min(max(_MOST_CELLS // width, _FEWEST_ROWS), _MOST_ROWS)
    if len(data.y) <= most_rows:
        return data
    return data.take(np.random.default_rng(seed).choice(len(data.y), most_rows, replace=False))
