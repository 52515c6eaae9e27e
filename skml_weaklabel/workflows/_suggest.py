"""Suggesting the labels that a file lacks."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from .._core.output import csv_text, require_folder_of, write_text
from ..dataset import Dataset, load_arff
from ..recovery import suggest_labels


@dataclass(frozen=True, eq=False)
class SuggestResult:
    """What :func:`suggest` found.

    Parameters
    ----------
    data : Dataset
        The file as it was read.
    table : DataFrame
        The suggestions, likeliest first: ``row``, ``label`` and ``probability``, then the file's
        identifiers, by which a reviewer can find each row.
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
    missing_rate: float | None = None,
    cardinality: float | None = None,
    max_labels: int | None = None,
    seed: int = 0,
    verbose: bool = False,
    on_load: Callable[[Dataset], object] | None = None,
    **file_options: Any,
) -> SuggestResult:
    """List the labels that a data file most likely lacks, for a person to review.

    Parameters
    ----------
    file : path
        A Mulan or MEKA ARFF file.
    output : path, optional
        The CSV file to write. By default nothing is written.
    overwrite : bool, default=False
        Whether ``output`` may replace an existing file. It never replaces ``file``.
    top : int, default=100
        The most suggestions to make.
    min_probability : float, default=0
        Less likely suggestions are left out.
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
    on_load : callable, optional
        Called with the ``Dataset`` before the slow part starts, to show how the file was read.
    **file_options
        How to read the file: ``xml``, ``label_count``, ``label_location``, ``label_encoding``,
        ``id_columns`` and ``limits``, which go to :func:`~skml_weaklabel.dataset.load_arff`.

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
        _check_output(target, Path(file).expanduser(), overwrite)
    data = load_arff(file, **file_options)
    if on_load is not None:
        on_load(data)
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
    )
    for name, values in data.identifiers.items():
        column = f"id:{name}" if name in table else name
        table[column] = [values[row] for row in table["row"]]
    table = table.round({"probability": 6})
    if target is not None:
        write_text(target, csv_text(table))
    return SuggestResult(data, table)


def _check_output(output: Path, file: Path, overwrite: bool) -> None:
    require_folder_of(output)
    if output.exists() and output.samefile(file):
        raise ValueError(f"{output} is the data file. Give the suggestions a file of their own.")
    if output.exists() and not overwrite:
        raise FileExistsError(
            f"{output} exists. Choose another name, or pass --force (in Python, overwrite=True)."
        )
