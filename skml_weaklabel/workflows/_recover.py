"""Completing the labels of a file."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import sparse

from .._core.arrays import Array, Matrix, ones_at
from .._core.choices import RECOVERERS, SCALINGS
from .._core.notices import warn
from .._core.parameters import NONE, one_of
from .._io.writing import require_folder_of
from .._labels.answers import Answers, parse_answers
from .._labels.hierarchy import ancestors
from .._labels.parsing import parse_labels
from .._neighbors.dominance import column_names
from ..dataset import Dataset, format_of, prepare_copy
from ..preprocessing import TableEncoder, scale_features
from ..recovery import MCWDRecoverer, PropensityRecoverer
from ._answer_files import AnswerPaths, answer_paths
from ._inputs import protect_from_new_label_file, protect_inputs
from ._learning import answer_settings, encoder_settings, load_for_learning, numbered_hierarchy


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

    See Also
    --------
    skml_weaklabel.workflows.recover : The function that returns this result.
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
    scaling: str | None = None,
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
        files. MCWD is faster, and of the settings below it takes only ``k`` and ``scaling``.
    k : int, optional
        MCWD's neighbours in the first round, 10 by default.
    scaling : {"minmax", "standard", "none"}, optional
        How MCWD's features are scaled. By default ``"minmax"``, except for tables and text, whose
        columns are on one scale once they are encoded.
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
    protect_inputs(output, file, file_options, answers, embed)
    require_folder_of(output)
    file_format = file_options.get("file_format")
    is_arff = format_of(file, file_format).name == "ARFF"
    if is_arff:
        protect_from_new_label_file(output, file, file_options, answers)
    if method is None:
        method = "mcwd" if is_arff else "propensity"
    recoverer = _recoverer(method, settings).set_params(random_state=seed, verbose=verbose)
    if method == "mcwd" and groups is not None:
        raise ValueError("--method mcwd takes no --groups. Change either.")
    (NONE | one_of(*SCALINGS)).check("scaling", scaling)
    if method == "propensity" and scaling is not None:
        raise ValueError("--method propensity takes no --scaling. Change either.")
    data, row_settings = load_for_learning(file, on_load, file_options, groups)
    copy = prepare_copy(
        data,
        file,
        output,
        overwrite=overwrite,
        limits=file_options.get("limits"),
        added_column=added_column,
        file_format=file_format,
    )

    answered = answer_settings(answers, data)
    encoding = encoder_settings(data, embed)
    recoverer.set_params(label_encoding=data.label_encoding)
    if method == "propensity":
        recoverer.set_params(hierarchy=numbered_hierarchy(data), **encoding)
        labels = recoverer.fit_recover(data.X, data.y, **row_settings, **answered)
    else:
        X = TableEncoder(**encoding).fit_transform(data.X) if encoding else data.X
        (X,) = scale_features(scaling or ("none" if encoding else "minmax"), X)
        with column_names(None if encoding else data.feature_names):
            labels = with_parents(data, recoverer.fit_recover(X, data.y), **answered)
    if added_column is not None:
        labels = _with_recorded(data, labels)
    copy.write(labels)

    counts = _counts(data, labels)
    if not answered:
        counts = counts.drop(columns="removed")
    return RecoverResult(
        data, labels, counts, recoverer, answered["answers"].nnz if answered else 0
    )


def with_parents(data: Dataset, labels: Array, answers: Matrix | None = None) -> Array:
    """Make MCWD's labels obey the hierarchy, the file's known cells, and then the answers."""
    above = ancestors(data.hierarchy, data.label_names, len(data.label_names))
    if above is not None:
        known = parse_labels(data.y, data.label_encoding)
        labels = Answers(known.positives, known.negatives).impose(labels, above)
    said = parse_answers(answers, labels.shape)
    return said.impose(labels, above) if said else labels


def _with_recorded(data: Dataset, labels: Matrix) -> Matrix:
    """Put back the recorded tags that got a no, since their column is not rewritten."""
    recorded = ones_at(data.y == 1)
    if n_refuted := (recorded > ones_at(labels == 1)).nnz:
        warn(
            f"{n_refuted} recorded tag(s) got a no, but stay in the file: an added column leaves "
            "the recorded tags as they are. To remove them, leave out added_column."
        )
    return Answers(recorded, sparse.csr_matrix(labels.shape)).impose(labels)


def _counts(data: Dataset, labels: Matrix) -> pd.DataFrame:
    old, new = (sparse.csr_matrix(y == 1) for y in (data.y, labels))
    parts = {"before": old, "added": new > old, "removed": old > new, "after": new}
    return pd.DataFrame(
        {name: part.getnnz(axis=0) for name, part in parts.items()}, data.label_names
    )


def _recoverer(method: str, settings: dict[str, Any]) -> MCWDRecoverer | PropensityRecoverer:
    one_of(*RECOVERERS).check("method", method)
    recoverer = MCWDRecoverer() if method == "mcwd" else PropensityRecoverer()
    given = {name: value for name, value in settings.items() if value is not None}
    for name in given:
        if not hasattr(recoverer, name):
            flag = "-k" if name == "k" else "--" + name.replace("_", "-")
            raise ValueError(f"--method {method} takes no {flag}. Change either.")
    return recoverer.set_params(**given)
