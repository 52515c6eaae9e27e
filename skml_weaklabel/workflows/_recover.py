"""Completing the labels of a file."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Array, Matrix, to_dense
from .._core.labels import parse_labels
from .._core.parameters import one_of
from ..dataset import Dataset, RelabelledCopy, ancestry, format_of
from ..preprocessing import TableEncoder
from ..recovery import MCWDRecoverer, PropensityRecoverer
from ._answer_files import AnswerPaths, answer_paths, protect_answers
from ._learning import answer_settings, encoder_settings, load_for_learning


@dataclass(frozen=True, eq=False)
class RecoverResult:
    """What :func:`recover` wrote.

    Parameters
    ----------
    data : Dataset
        The input file as it was read.
    labels : ndarray or sparse matrix of shape (n_rows, n_labels)
        The completed 0/1 labels, sparse where they are very many.
    counts : DataFrame
        A row per label, with its positives ``before``, ``added`` and ``after``. With answers,
        ``removed`` counts the recorded tags that a no took away.
    recoverer : MCWDRecoverer or PropensityRecoverer
        The fitted method.
    n_answers : int, default=0
        How many cells a person answered.
    """

    data: Dataset
    labels: Matrix
    counts: pd.DataFrame
    recoverer: MCWDRecoverer | PropensityRecoverer
    n_answers: int = 0


def recover(
    file: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    added_column: str | None = None,
    method: str | None = None,
    k: int | None = None,
    answers: AnswerPaths = None,
    embed: str | None = None,
    missing_rate: float | None = None,
    cardinality: float | None = None,
    max_labels: int | None = None,
    threshold: float | None = None,
    groups: str | None = None,
    seed: int = 0,
    verbose: bool = False,
    on_load: Callable[[Dataset], object] | None = None,
    **file_options: Any,
) -> RecoverResult:
    """Write a copy of a data file with its missing labels filled in.

    Only label values change. In a hierarchy a recovered label brings its parents, and is dropped
    if one of them is a known negative. A recorded tag is removed only by a no in ``answers``.

    Parameters
    ----------
    file : path
        A table, or any other file that :func:`~skml_weaklabel.dataset.load` reads.
    output : path
        The file to write, in the format of ``file``. A Mulan file gets its XML file too.
    overwrite : bool, default=False
        Whether to replace existing files.
    added_column : str, optional
        A new column of a table for the recovered tags, which keeps them apart from recorded ones.
    method : {"propensity", "mcwd"}, optional
        The propensity method adds far fewer false labels, and is the default except for ARFF
        files. MCWD is faster, and of the settings below it takes only ``k``.
    k : int, optional
        MCWD's neighbours in the first round, 10 by default.
    answers : path or list of paths, optional
        Files of a person's answers to :func:`suggest`. They add up, and the later answer stands.
    embed : str, optional
        The name or folder of a sentence-transformers model, to add its view of the text.
    missing_rate : float, optional
        The share of the true positives that is missing. By default it is estimated.
    cardinality : float, optional
        The true mean number of labels per row, to state instead of ``missing_rate``.
    max_labels : int, optional
        A limit on the labels recorded per row. By default it is detected.
    threshold : float, optional
        A label is added above this probability, 1/3 by default. Raise it to add fewer false ones.
    groups : str, optional
        A column whose equal values mark related rows, which then never help to score each other.
        It is no feature.
    seed : int, default=0
        The random seed.
    verbose : bool, default=False
        Whether to show progress.
    on_load : callable, optional
        Called with the ``Dataset`` before the slow part starts, to show how the file was read.
    **file_options
        How to read the file: the arguments of :func:`~skml_weaklabel.dataset.load`.

    Returns
    -------
    RecoverResult
        The completed labels, and how many were added.

    See Also
    --------
    suggest : List the likeliest missing labels, for a person to judge.
    """
    settings = {
        "k": k,
        "missing_rate": missing_rate,
        "cardinality": cardinality,
        "max_labels": max_labels,
        "threshold": threshold,
    }
    file, output = Path(file).expanduser(), Path(output).expanduser()
    answers = answer_paths(answers)
    protect_answers(output, answers)
    file_format = file_options.get("file_format")
    if method is None:
        method = "mcwd" if format_of(file, file_format).name == "ARFF" else "propensity"
    recoverer = _recoverer(method, settings).set_params(random_state=seed, verbose=verbose)
    if method == "mcwd" and groups is not None:
        raise ValueError("--method mcwd takes no --groups. Change either.")
    data, row_settings = load_for_learning(file, on_load, file_options, groups)
    copy = RelabelledCopy(
        data,
        file,
        output,
        overwrite=overwrite,
        limits=file_options.get("limits"),
        added_column=added_column,
        file_format=file_format,
    )

    answered = answer_settings(answers, data)
    X, encoding = data.X, encoder_settings(data, embed)
    if method == "propensity":
        recoverer.set_params(**encoding)
    elif encoding:
        X = TableEncoder(**encoding).fit_transform(X)
    recoverer.set_params(label_encoding=data.label_encoding)
    labels = recoverer.fit_recover(X, data.y, **(row_settings if method == "propensity" else {}))
    if sparse.issparse(labels):
        labels = _sparse_with_parents(data, labels)
    else:
        labels = with_parents(data, labels, parse_labels(data.y, data.label_encoding).irrelevant)
    copy.write(labels)

    counts = _counts(data, labels)
    if not answered:
        counts = counts.drop(columns="removed")
    return RecoverResult(data, labels, counts, recoverer, answered["answers"].nnz if answered else 0)


def with_parents(data: Dataset, labels: Array, irrelevant: Array) -> Array:
    """Let each label bring its ancestors; one added under a known-irrelevant ancestor goes."""
    labels = labels.astype(bool)
    for child, ancestor in ancestry(data):
        labels[:, child] &= ~irrelevant[:, ancestor] | (to_dense(data.y[:, child]).ravel() == 1)
    for child, ancestor in ancestry(data):
        labels[:, ancestor] |= labels[:, child] & ~irrelevant[:, ancestor]
    return labels.astype(int)


def _sparse_with_parents(data: Dataset, labels: Matrix) -> Matrix:
    """Do as ``with_parents``, without making the labels dense."""
    pairs = np.array(list(ancestry(data)), dtype=int).reshape(-1, 2)
    lineage = sparse.csr_matrix((np.ones(len(pairs)), pairs.T), (labels.shape[1],) * 2)
    if data.label_encoding == "positive_only":
        return (labels + labels @ lineage > 0).astype(int)
    if not len(pairs) or sparse.issparse(data.y):  # Sparse labels with negatives are complete.
        return labels
    return sparse.csr_matrix(with_parents(data, labels.toarray(), data.y == 0))


def _counts(data: Dataset, labels: Matrix) -> pd.DataFrame:
    old, new = (sparse.csr_matrix(y == 1) for y in (data.y, labels))
    parts = {"before": old, "added": new > old, "removed": old > new, "after": new}
    return pd.DataFrame({name: part.getnnz(axis=0) for name, part in parts.items()}, data.label_names)


def _recoverer(method: str, settings: dict[str, Any]) -> MCWDRecoverer | PropensityRecoverer:
    one_of("mcwd", "propensity").check("method", method)
    recoverer = MCWDRecoverer() if method == "mcwd" else PropensityRecoverer()
    given = {name: value for name, value in settings.items() if value is not None}
    for name in given:
        if not hasattr(recoverer, name):
            flag = "-k" if name == "k" else "--" + name.replace("_", "-")
            raise ValueError(f"--method {method} takes no {flag}. Change either.")
    return recoverer.set_params(**given)
