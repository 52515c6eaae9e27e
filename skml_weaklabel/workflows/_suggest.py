"""Suggesting the labels that a file lacks."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from .._core.choices import AIMS
from .._core.messages import with_options
from .._core.parameters import NONE, integer, number, one_of
from .._io.writing import write_text
from ..dataset import Dataset, write_frame
from ..review import Review
from ._answer_files import ASKED_WITH, protect_answers, unused_name
from ._questions import question_page, question_table
from ._session import Session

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
    on_load: Callable[[Dataset], object] | None = None,
    **options: Any,
) -> SuggestResult:
    """List the labels that a data file most likely lacks, or questions for a person to answer.

    No cell that has an answer is listed again.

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
    on_load : callable, optional
        Called with the ``Dataset`` before the slow part starts, to show how the file was read.
    **options
        How to learn: the fields of :class:`Settings`, such as ``answers``, ``missing_rate`` and
        ``seed``. How to read the file: the arguments of :func:`~skml_weaklabel.dataset.load`.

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
    session = Session(file, options, on_load)
    target = None if output is None else Path(output).expanduser()
    suffix = "" if target is None else target.suffix.lower()
    aim = _chosen_aim(aim, suffix, min_probability)
    if target is not None:
        session.check_output(target, overwrite)
    data, review = session.data, session.review
    if aim is None:
        cells = review.missing(top, min_probability=min_probability)
    else:
        cells = review.ask(top, aim=aim)
    table = question_table(data, cells)
    if (embed := session.settings.embed) is not None:
        table[ASKED_WITH] = str(embed)
    if target is not None:
        # Someone may have saved answers there during the fit.
        protect_answers(target)
        if suffix in _PAGE_SUFFIXES:
            saved_as = unused_name(session.file.parent, session.answer_files)
            write_text(target, question_page(data, table, session.file.name, saved_as))
        else:
            write_frame(table, target)
    return SuggestResult(data, table, review, aim)


def _chosen_aim(aim: str | None, suffix: str, min_probability: float) -> str | None:
    (NONE | one_of(*AIMS)).check("aim", aim)
    if aim is not None and min_probability:
        clash = "`min_probability` cuts the ranked list, but `aim=` chooses its own questions."
        raise ValueError(with_options(f"{clash} Leave one out."))
    is_for_a_person = suffix in (*_PAGE_SUFFIXES, ".xlsx") and not min_probability
    return "both" if aim is None and is_for_a_person else aim
