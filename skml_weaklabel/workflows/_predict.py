"""Tagging the rows of a file with a model file."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from .._core.arrays import MatrixLike
from .._core.parameters import NONE, integer
from .._core.process import keeps_process_settings
from .._core.progress import ProgressBar
from .._labels.tags import tag_lists
from ..adapt import prediction_of
from ..dataset import Tagged, check_output, tag_file
from ._model_file import load_model
from ._session import protect_inputs
from ._tagger import _likeliest


@dataclass(frozen=True, eq=False)
class PredictResult:
    """What :func:`predict` wrote.

    Parameters
    ----------
    rows : int
        The number of rows.
    untagged_rows : int
        How many of them got no tag.
    counts : Series
        For each label, the number of rows that got it.

    See Also
    --------
    skml_weaklabel.workflows.predict : The function that returns this result.
    """

    rows: int
    untagged_rows: int
    counts: pd.Series


@keeps_process_settings
def predict(
    model: str | os.PathLike[str],
    file: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    top_k: int | None = None,
    embed: str | None = None,
    chunk_rows: int = 2000,
    verbose: bool = False,
    **file_options: Any,
) -> PredictResult:
    """Write the rows of a file with a column ``predicted``, which holds each row's tags.

    The file is read and written in chunks, so it may be larger than memory.

    Parameters
    ----------
    model : path
        A model file that :func:`train` wrote.
    file : path
        The rows to tag. They need the training file's feature columns, and no labels.
    output : path
        The file to write.
    overwrite : bool, default=False
        Whether ``output`` may replace an existing file. It never replaces ``file`` or ``model``.
    top_k : int, optional
        Also write each row's likeliest tags, predicted or not, in the columns ``top_1``,
        ``top_1_probability``, ``top_2`` and so on.
    embed : str, optional
        If the model was trained with ``embed``, that name or folder again. A model file never
        decides by itself what is downloaded and run.
    chunk_rows : int, default=2000
        The rows to hold in memory at once.
    verbose : bool, default=False
        Whether to show progress.
    **file_options
        How to read the file, such as ``encoding``, ``separator`` or ``sheet``, with the meanings
        that :func:`~skml_weaklabel.dataset.load` gives them.

    Returns
    -------
    PredictResult
        How many rows got each tag.

    See Also
    --------
    train : Make the model file.
    """
    (NONE | integer(1)).check("top_k", top_k)
    model, file, output = (Path(path).expanduser() for path in (model, file, output))
    protect_inputs(output, file, file_options, embed=embed)
    check_output(output, file, model, overwrite=overwrite)
    classifier = load_model(model, embed=embed)
    layout = classifier._layout
    if layout is None:
        raise ValueError(
            f"{model} was saved from Python, so it does not say how to read a file. "
            "Make it with train, or use it through load_model."
        )
    counts, untagged_rows = dict.fromkeys(classifier.label_names_in_, 0), 0

    def tagger(X: MatrixLike) -> Tagged:
        nonlocal untagged_rows
        prediction = prediction_of(classifier, X)
        tags = tag_lists(prediction.labels, classifier.label_names_in_)
        for row in tags:
            untagged_rows += not row
            for tag in row:
                counts[tag] += 1
        return Tagged(tags, _likeliest(prediction, top_k) if top_k else {})

    with ProgressBar(desc="Tagging", unit=" rows", disable=not verbose) as bar:
        rows = tag_file(
            layout,
            file,
            output,
            tagger,
            overwrite=overwrite,
            chunk_rows=chunk_rows,
            progress=bar.update,
            **file_options,
        )
    return PredictResult(rows, untagged_rows, pd.Series(counts))
