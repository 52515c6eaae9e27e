"""Reporting how complete a file's labels are."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from .._core.parameters import integer
from .._io.writing import write_text
from ..dataset import Dataset, check_output
from ..review import Review
from ._answer_files import AnswerPaths, answer_paths
from ._audit_page import audit_page
from ._inputs import protect_inputs
from ._learning import load_for_learning
from ._questions import question_table, review_of

_WIDTHS = (0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.02, 0.01)


@dataclass(frozen=True, eq=False)
class AuditResult:
    """What :func:`audit` found.

    Parameters
    ----------
    data : Dataset
        The file as it was read.
    review : Review
        The fitted review. Its ``summary()`` says how much is missing.
    by_label : DataFrame
        How much each label lacks, the label that lacks most first.
    missing : DataFrame
        The likeliest missing tags, with their rows' text and the reasons.
    suspect : DataFrame
        The recorded tags that are likeliest to be wrong, in the same form.
    answers_needed : dict
        For a few narrower widths of the interval, about how many more answers each needs.
        It is empty before any answer.

    See Also
    --------
    skml_weaklabel.workflows.audit : The function that returns this result.
    """

    data: Dataset
    review: Review
    by_label: pd.DataFrame
    missing: pd.DataFrame
    suspect: pd.DataFrame
    answers_needed: dict[float, int]


def audit(
    file: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    overwrite: bool = False,
    answers: AnswerPaths = None,
    top: int = 20,
    embed: str | None = None,
    missing_rate: float | None = None,
    cardinality: float | None = None,
    max_labels: int | None = None,
    groups: str | None = None,
    seed: int = 0,
    verbose: bool = False,
    on_load: Callable[[Dataset], object] | None = None,
    **file_options: Any,
) -> AuditResult:
    """Report how many of a data file's tags are missing, and which are likeliest to be wrong.

    Without answers the estimate is likely to be low, and has no interval.

    Parameters
    ----------
    file : path
        A table, or any other file that :func:`~skml_weaklabel.dataset.load` reads.
    output : path, optional
        The report to write: one ``.html`` file that needs no network. By default none is written.
    overwrite : bool, default=False
        Whether ``output`` may replace an existing file. It never replaces ``file`` or answers.
    answers : path or list of paths, optional
        Files of a person's answers to the questions of :func:`suggest`. The later answer stands.
    top : int, default=20
        How many missing tags to list, and how many doubtful ones.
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
    AuditResult
        The review, and the report's tables.

    See Also
    --------
    suggest : Write the questions whose answers give the estimate an interval.
    skml_weaklabel.review.Review : The same figures for arrays.
    """
    integer(1).check("top", top)
    source, answers = Path(file).expanduser(), answer_paths(answers)
    target = None if output is None else Path(output).expanduser()
    if target is not None:
        if target.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"The report is a web page, so {target} needs the suffix .html.")
        protect_inputs(target, source, file_options, answers, embed)
        check_output(target, source, overwrite=overwrite)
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
    result = AuditResult(
        data,
        review,
        review.by_label().sort_values("missing", ascending=False, kind="stable", ignore_index=True),
        question_table(data, review.missing(top=top)),
        question_table(data, review.suspect(top=top)),
        _answers_needed(review),
    )
    if target is not None:
        is_stated = missing_rate is not None or cardinality is not None
        write_text(target, audit_page(result, source, answers, is_stated=is_stated))
    return result


def _answers_needed(review: Review) -> dict[float, int]:
    if review.missing_rate_interval_ is None:
        return {}
    low, high = review.missing_rate_interval_
    # A width that is all but reached would tell the reader nothing.
    narrower = [width for width in _WIDTHS if width < 0.9 * (high - low)][:3]
    needed = {width: review.answers_needed(width) for width in narrower}
    # The counts are rough, so only two digits are kept.
    return {width: int(float(f"{count:.2g}")) for width, count in needed.items() if count}
