"""Completing the labels of a file."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from .._core.arrays import Array
from .._core.labels import parse_labels
from .._core.parameters import one_of
from ..dataset import Dataset, RelabelledCopy, ancestry, load_arff
from ..recovery import MCWDRecoverer, PropensityRecoverer


@dataclass(frozen=True, eq=False)
class RecoverResult:
    """What :func:`recover` wrote.

    Parameters
    ----------
    data : Dataset
        The input file as it was read.
    labels : ndarray of shape (n_rows, n_labels)
        The completed 0/1 labels.
    counts : DataFrame
        A row per label, with its positives ``before``, ``added`` and ``after``.
    recoverer : MCWDRecoverer or PropensityRecoverer
        The fitted method.
    """

    data: Dataset
    labels: Array
    counts: pd.DataFrame
    recoverer: MCWDRecoverer | PropensityRecoverer


def recover(
    file: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    method: str = "mcwd",
    k: int | None = None,
    missing_rate: float | None = None,
    cardinality: float | None = None,
    max_labels: int | None = None,
    seed: int = 0,
    verbose: bool = False,
    **file_options: Any,
) -> RecoverResult:
    """Write a copy of a data file with its missing labels filled in.

    Only label values change. In a hierarchy a recovered label brings its parents, and is dropped
    if one of them is a known negative.

    Parameters
    ----------
    file : path
        A Mulan or MEKA ARFF file.
    output : path
        The ARFF file to write. A Mulan file gets its XML file too.
    overwrite : bool, default=False
        Whether to replace existing files.
    method : {"mcwd", "propensity"}, default="mcwd"
        MCWD is faster, and takes ``k``. The propensity method adds far fewer false labels, and
        takes ``missing_rate``, ``cardinality`` and ``max_labels``.
    k : int, optional
        MCWD's neighbours in the first round, 10 by default.
    missing_rate : float, optional
        The share of the true positives that is missing. By default it is estimated.
    cardinality : float, optional
        The true mean number of labels per row, to state instead of ``missing_rate``.
    max_labels : int, optional
        A limit on the labels recorded per row. By default it is detected.
    seed : int, default=0
        The random seed.
    verbose : bool, default=False
        Whether to show progress.
    **file_options
        How to read the file: ``xml``, ``label_count``, ``label_location``, ``label_encoding``,
        ``id_columns`` and ``limits``, which go to :func:`~skml_weaklabel.dataset.load_arff`.

    Returns
    -------
    RecoverResult
        The completed labels, and how many were added.
    """
    settings = {
        "k": k,
        "missing_rate": missing_rate,
        "cardinality": cardinality,
        "max_labels": max_labels,
    }
    recoverer = _recoverer(method, settings).set_params(random_state=seed, verbose=verbose)
    file, output = Path(file).expanduser(), Path(output).expanduser()
    data = load_arff(file, **file_options)
    copy = RelabelledCopy(
        data, file, output, overwrite=overwrite, limits=file_options.get("limits")
    )

    known = parse_labels(data.y, data.label_encoding)
    recoverer.set_params(label_encoding=data.label_encoding)
    labels = with_parents(data, recoverer.fit_recover(data.X, data.y), known.irrelevant)
    copy.write(labels)

    before, after = known.relevant.sum(axis=0), labels.sum(axis=0)
    counts = pd.DataFrame(
        {"before": before, "added": after - before, "after": after}, data.label_names
    )
    return RecoverResult(data, labels, counts, recoverer)


def with_parents(data: Dataset, labels: Array, irrelevant: Array) -> Array:
    """Let each label bring its ancestors; one added under a known-irrelevant ancestor goes."""
    labels = labels.astype(bool)
    for child, ancestor in ancestry(data):
        labels[:, child] &= ~irrelevant[:, ancestor] | (data.y[:, child] == 1)
    for child, ancestor in ancestry(data):
        labels[:, ancestor] |= labels[:, child] & ~irrelevant[:, ancestor]
    return labels.astype(int)


def _recoverer(method: str, settings: dict[str, Any]) -> MCWDRecoverer | PropensityRecoverer:
    one_of("mcwd", "propensity").check("method", method)
    recoverer = MCWDRecoverer() if method == "mcwd" else PropensityRecoverer()
    given = {name: value for name, value in settings.items() if value is not None}
    for name in given:
        if not hasattr(recoverer, name):
            flag = "-k" if name == "k" else "--" + name.replace("_", "-")
            raise ValueError(f"--method {method} takes no {flag}. Change either.")
    return recoverer.set_params(**given)
