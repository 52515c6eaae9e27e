"""From a file of tagged rows to a model file."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..adapt import PropensityClassifier
from ..dataset import Dataset, check_output, layout_of
from ._answer_files import AnswerPaths, answer_paths
from ._inputs import protect_inputs
from ._learning import answer_settings, encoder_settings, load_for_learning, numbered_hierarchy
from ._model_file import write_model


@dataclass(frozen=True, eq=False)
class TrainResult:
    """What :func:`train` wrote.

    Parameters
    ----------
    data : Dataset
        The file as it was read.
    model : PropensityClassifier
        The fitted classifier.
    n_answers : int, default=0
        How many cells a person answered.

    See Also
    --------
    skml_weaklabel.workflows.train : The function that returns this result.
    """

    data: Dataset
    model: PropensityClassifier
    n_answers: int = 0


def train(
    file: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    answers: AnswerPaths = None,
    embed: str | None = None,
    missing_rate: float | None = None,
    cardinality: float | None = None,
    max_labels: int | None = None,
    groups: str | None = None,
    seed: int = 0,
    verbose: bool = False,
    on_load: Callable[[Dataset], object] | None = None,
    **file_options: Any,
) -> TrainResult:
    """Learn a tagger from a file whose tags are incomplete, and write it to a model file.

    Give it the tags as they were recorded, not those that :func:`recover` completed: it allows
    for the missing ones itself.

    Parameters
    ----------
    file : path
        A table, or any other file that :func:`~skml_weaklabel.dataset.load` reads.
    output : path
        The model file to write, by custom with the suffix ``.skml``.
    overwrite : bool, default=False
        Whether ``output`` may replace an existing file. It never replaces ``file``.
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
    TrainResult
        The data and the fitted classifier.

    See Also
    --------
    predict : Tag new rows with the model file.
    load_model : Use it from Python.
    """
    file, output = Path(file).expanduser(), Path(output).expanduser()
    answers = answer_paths(answers)
    protect_inputs(output, file, file_options, answers, embed)
    check_output(output, file, overwrite=overwrite)
    data, row_settings = load_for_learning(file, on_load, file_options, groups)
    answered = answer_settings(answers, data)
    model = PropensityClassifier(
        missing_rate=missing_rate,
        cardinality=cardinality,
        max_labels=max_labels,
        label_encoding=data.label_encoding,
        hierarchy=numbered_hierarchy(data),
        random_state=seed,
        verbose=verbose,
        **encoder_settings(data, embed),
    ).fit(data.X, data.y, **row_settings, **answered)
    model.label_names_in_ = np.array(data.label_names, dtype=object)
    write_model(model.set_params(verbose=False), layout_of(data), output)
    return TrainResult(data, model, answered["answers"].nnz if answered else 0)
