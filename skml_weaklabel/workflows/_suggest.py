"""Suggesting the labels that a file lacks."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from ..dataset import Dataset, check_output, write_frame
from ..recovery import suggest_labels
from ._learning import encoder_settings, load_for_learning


@dataclass(frozen=True, eq=False)
class SuggestResult:
    """What :func:`suggest` found.

    Parameters
    ----------
    data : Dataset
        The file as it was read.
    table : DataFrame
        The suggestions, likeliest first: ``row``, ``label`` and ``probability``, then the file's
        identifiers and columns of text, by which a reviewer can find and judge each row.
    """

    data: Dataset
    table: pd.DataFrame


def suggest(
    file: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    overwrite: bool = False,
    top: int = 100,
    min_probability: float = 0,
    embed: str | None = None,
    missing_rate: float | None = None,
    cardinality: float | None = None,
    max_labels: int | None = None,
    groups: str | None = None,
    seed: int = 0,
    verbose: bool = False,
    on_load: Callable[[Dataset], object] | None = None,
    **file_options: Any,
) -> SuggestResult:
    """List the labels that a data file most likely lacks, for a person to review.

    Parameters
    ----------
    file : path
        A table, or any other file that :func:`~skml_weaklabel.dataset.load` reads.
    output : path, optional
        The table to write, as CSV unless its suffix names another format.
        By default nothing is written.
    overwrite : bool, default=False
        Whether ``output`` may replace an existing file. It never replaces ``file``.
    top : int, default=100
        The most suggestions to make.
    min_probability : float, default=0
        Less likely suggestions are left out.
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
    SuggestResult
        The data and the table of suggestions.

    See Also
    --------
    skml_weaklabel.recovery.suggest_labels : The same for arrays.
    """
    target = None if output is None else Path(output).expanduser()
    if target is not None:
        check_output(target, Path(file).expanduser(), overwrite=overwrite)
    data, row_settings = load_for_learning(file, on_load, file_options, groups)
    table = suggest_labels(
        data.X,
        data.y,
        label_names=data.label_names,
        label_encoding=data.label_encoding,
        top=top,
        min_probability=min_probability,
        missing_rate=missing_rate,
        cardinality=cardinality,
        max_labels=max_labels,
        random_state=seed,
        verbose=verbose,
        **row_settings,
        **encoder_settings(data, embed),
    )
    texts = {name: data.X[name].tolist() for name, role in data.roles.items() if role == "text"}
    for name, values in (data.identifiers | texts).items():
        column = f"id:{name}" if name in table else name
        table[column] = [values[row] for row in table["row"]]
    table = table.round({"probability": 6})
    if target is not None:
        write_frame(table, target)
    return SuggestResult(data, table)
