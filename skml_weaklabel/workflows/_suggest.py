"""Suggesting the labels that a file lacks."""

import inspect
import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from .._core.choices import AIMS
from .._core.parameters import NONE, integer, number, one_of
from .._io.writing import write_text
from ..dataset import Dataset, check_output, layout_of, load_arff, write_frame
from ..review import Review
from ._answer_files import ASKED_WITH, AnswerPaths, answer_paths, protect_answers, unused_name
from ._inputs import protect_inputs
from ._learning import load_for_learning
from ._questions import question_table, review_of
from ._review_page import review_page

_PAGE_SUFFIXES = (".html", ".htm")


@dataclass(frozen=True, eq=False)
class SuggestResult:
    """What :func:`suggest` found.

    Parameters
    ----------
    data : Dataset
        The file as it was read.
    table : DataFrame
        ``row``, ``label`` and ``probability``, then the file's identifiers, its columns of text
        and up to 20 other columns of a table. Last come ``recorded``, ``reason``, an empty
        ``answer``, and the ``row_key`` that ties an answer to its row. Rows with an identifier also
        get a checksum, ``row_check``. With ``embed``, the column ``asked_with`` names that model.
    review : Review
        The fitted review, which also tells how much is missing.
    aim : str or None
        How the questions were chosen, or ``None`` for the ranked list of missing labels.

    See Also
    --------
    skml_weaklabel.workflows.suggest : The function that returns this result.
    """

    data: Dataset
    table: pd.DataFrame
    review: Review
    aim: str | None


def suggest(
    file: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    overwrite: bool = False,
    top: int = 100,
    min_probability: float = 0,
    aim: str | None = None,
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
) -> SuggestResult:
    """List the labels that a data file most likely lacks, or questions for a person to answer.

    Parameters
    ----------
    file : path
        A table, or any other file that :func:`~skml_weaklabel.dataset.load` reads.
    output : path, optional
        The table to write, as CSV unless its suffix names another format. With ``.html`` it is a
        page on which to answer. By default nothing is written.
    overwrite : bool, default=False
        Whether ``output`` may replace an existing file. It never replaces ``file``, nor a file
        that holds answers.
    top : int, default=100
        The most suggestions to make.
    min_probability : float, default=0
        Less likely suggestions are left out of the ranked list.
    aim : {"both", "fix", "measure"}, optional
        Ask where a mistake is likeliest (``"fix"``), draw a sample that tells how much is missing
        (``"measure"``), or do both. Without it, the result is the ranked list of missing labels,
        except that a page or an xlsx file gets ``"both"`` unless ``min_probability`` is given.
    answers : path or list of paths, optional
        Files of a person's answers so far. They add up, and the later answer stands. No answered
        cell is listed again.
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
    audit : Report what the answers show.
    skml_weaklabel.review.Review : The same for arrays.
    """
    (NONE | integer(1)).check("top", top)
    number(0, 1).check("min_probability", min_probability)
    file, answers = Path(file).expanduser(), answer_paths(answers)
    target = None if output is None else Path(output).expanduser()
    suffix = "" if target is None else target.suffix.lower()
    aim = _chosen_aim(aim, suffix, min_probability)
    if target is not None:
        protect_inputs(target, file, file_options, answers, embed)
        check_output(target, file, overwrite=overwrite)
    data, row_settings = load_for_learning(file, on_load, file_options, groups)
    review = review_of(
        data,
        answers,
        embed=embed,
        seed=seed,
        missing_rate=missing_rate,
        cardinality=cardinality,
        max_labels=max_labels,
        verbose=verbose,
        **row_settings,
    )
    if aim is None:
        cells = review.missing(top, min_probability=min_probability)
    else:
        cells = review.ask(top, aim=aim)
    table = question_table(data, cells, _arff_strings(data, file, file_options))
    if embed is not None:
        table[ASKED_WITH] = str(embed)
    if target is not None:
        # Someone may have saved answers there during the fit.
        protect_answers(target)
        if suffix in _PAGE_SUFFIXES:
            write_text(
                target, review_page(table, file.name, data, unused_name(file.parent, answers))
            )
        else:
            write_frame(table, target)
    return SuggestResult(data, table, review, aim)


def _chosen_aim(aim: str | None, suffix: str, min_probability: float) -> str | None:
    (NONE | one_of(*AIMS)).check("aim", aim)
    if aim is not None and min_probability:
        raise ValueError(
            "min_probability cuts the ranked list, but aim= chooses its own questions. "
            "Leave one out."
        )
    is_for_a_person = suffix in (*_PAGE_SUFFIXES, ".xlsx") and not min_probability
    return "both" if aim is None and is_for_a_person else aim


def _arff_strings(data: Dataset, file: Path, options: dict[str, Any]) -> dict[str, list[Any]]:
    """Return every string of an ARFF file, whatever its role, as release 0.1.0 listed them."""
    if not data.roles or layout_of(data)["format"] != "ARFF":
        return {}
    accepted = inspect.signature(load_arff).parameters
    own = {name: value for name, value in options.items() if name in accepted}
    with warnings.catch_warnings(action="ignore"):  # The first reading gave them.
        return load_arff(file, **own).identifiers
