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
from .._core.process import keeps_process_settings
from .._io.writing import write_text
from .._labels.tags import tag_key
from ..dataset import Dataset, write_frame
from ..review import Review, last_questions
from ._answers.columns import FOLLOWS
from ._answers.protecting import protect_answers
from ._answers.rounds import follows_cell
from ._answers.written_tags import AS_RECORDED, NO_TAG, joined
from ._commands import free_name
from ._questions import for_a_spreadsheet, question_table, require_short_names, row_table
from ._reviewing.page import page_with_questions
from ._session import Session
from ._settings import ROW_AIMS

_PAGE_SUFFIXES = (".html", ".htm")
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")


@dataclass(frozen=True, eq=False)
class SuggestResult:
    """What :func:`suggest` found.

    Parameters
    ----------
    data : Dataset
        The file as it was read.
    table : DataFrame
        ``row``, ``label`` and ``probability``, then the file's identifiers, its columns of text
        and up to 20 other columns of a table, then ``recorded``, ``reason`` and an empty
        ``answer``. Whole rows have ``row`` and the file's columns, then ``recorded``,
        ``suggested`` and an empty ``tags``. The last columns, from ``row_key`` on, tie each answer
        to its row and say how the question was chosen.
    review : Review
        The fitted review, which also tells how much is missing.
    aim : str or None
        How the questions were chosen, or ``None`` for the ranked list of missing labels.
    instructions : str, default=""
        How to answer, for the person who does.

    See Also
    --------
    skml_weaklabel.workflows.suggest : The function that returns this result.
    """

    data: Dataset
    table: pd.DataFrame
    review: Review
    aim: str | None
    instructions: str = ""


@keeps_process_settings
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

    No cell that has an answer is listed again, nor any row of an earlier sample in ``answers``.

    Parameters
    ----------
    file : path
        A table, or any other file that :func:`~skml_weaklabel.dataset.load` reads.
    output : path, optional
        The table to write, as CSV unless its suffix names another format. With ``.html`` it is a
        page on which to answer, which needs no server. By default nothing is written.
    overwrite : bool, default=False
        Whether ``output`` may replace an existing file. It never replaces ``file``, nor a file
        that holds answers.
    top : int, default=100
        The most suggestions to make, or rows to list.
    min_probability : float, default=0
        Less likely suggestions are left out of the ranked list.
    aim : {"rows", "fix-rows", "both", "fix", "measure"}, optional
        ``"rows"`` draws a random sample of rows to check in full, which tells how much is missing.
        ``"fix-rows"`` takes the rows with the most likely mistakes. The others ask about single
        tags: where a mistake is likeliest (``"fix"``), a sample (``"measure"``), or both. Without
        it, the result is the ranked list of missing labels, except that a page gets ``"rows"``
        and an xlsx file ``"both"``, unless ``min_probability`` is given.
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

    Notes
    -----
    A filled-in table may be saved as xlsx, or as CSV with any separator. In ``tags``, names may
    have any letter case, and ``|``, ``;``, ``,`` or a new line between them. A tag that is itself
    called ``ok`` or ``none`` means that tag, and ``=`` and ``-`` then give the other meanings. A
    line with an unknown name removes no tag, and a mere remark such as ``not sure`` is no answer.
    Above the last answer, a blank for a row that had no tag means ``none``, if the file never says
    ``none`` and nine in ten of the tagged rows up to there are filled in.

    A sample stops measuring, with a warning, if over 3% of its answers seem to garble a tag, if
    over a tenth of the lines in its midst are deleted, or if over a tenth of the tags that it found
    are now in the data. Its answers still stand. A tag that a row has gained since it was checked
    stays.

    A file of answers is refused if it hardly fits the data, if its identifiers now name other rows,
    or if it looks like a copy of the data. Single answers that have ``row_key``, but lack
    ``chosen``, ``recorded`` or ``weight``, count as asked and not as sampled.
    """
    (NONE | integer(1)).check("top", top)
    number(0, 1).check("min_probability", min_probability)
    session = Session(file, options, on_load)
    target = None if output is None else Path(output).expanduser()
    suffix = "" if target is None else target.suffix.lower()
    aim = _chosen_aim(aim, suffix, min_probability)
    if target is not None:
        session.check_output(target, overwrite)
    data = session.data
    if suffix in _WORKBOOK_SUFFIXES:
        require_short_names(data)
    review = session.review
    if aim in ROW_AIMS:
        rows = _ask_rows(session, top, ROW_AIMS[aim])
        tag_set = joined([session.tag_set, *session.made_tags])
        table = row_table(session.as_loaded, rows, last_questions(review), tag_set)
    else:
        cells = (
            review.ask(top, aim) if aim else review.missing(top, min_probability=min_probability)
        )
        table = question_table(session.as_loaded, cells, last_questions(review))
    if follows := follows_cell(session.read_files):
        table[FOLLOWS] = follows
    if target is not None:
        # Someone may have saved answers there during the fit.
        protect_answers(target)
        if suffix in _PAGE_SUFFIXES:
            again = ["--aim", aim] if aim else ["--min-probability", str(min_probability)]
            again += ["--top", str(top)] if top else []
            next_page = free_name("review", ".html", [target])
            write_text(target, page_with_questions(session, table, [*again, "-o", next_page]))
        else:
            write_frame(for_a_spreadsheet(data, table), target)
    return SuggestResult(data, table, review, aim, _instructions(aim, suffix, data))


def _ask_rows(session: Session, n: int, aim: str) -> pd.DataFrame:
    # Rows left blank may be just those that were right, so they would bias the next sample.
    if len(blank := session.answers.blank_rows):
        session.review.tell_rows(pd.DataFrame({"row": blank, "tags": None}))
    return session.review.ask_rows(n, aim)


def _instructions(aim: str | None, suffix: str, data: Dataset) -> str:
    if suffix in _PAGE_SUFFIXES:
        return "Open the page in a browser, answer, and save."
    if aim not in ROW_AIMS:
        return "For each, answer yes if the tag belongs on the row and no if not."
    taken = set(map(tag_key, data.label_names))
    right, empty = (
        next((word for word in words if word not in taken), fallback)
        for words, fallback in ((AS_RECORDED, "them again"), (NO_TAG, "[]"))
    )
    return (
        f"In the column tags, write all of each row's right tags, joined by |. Write {right} if "
        f"the recorded tags are right, and {empty} if the row needs no tag. Rows that are right "
        "need an answer too, since a blank means not checked. Work from the top, and stop "
        "when you like."
    )


def _chosen_aim(aim: str | None, suffix: str, min_probability: float) -> str | None:
    (NONE | one_of(*ROW_AIMS, *AIMS)).check("aim", aim)
    if aim is not None and min_probability:
        clash = "`min_probability` cuts the ranked list, but `aim=` chooses its own questions."
        raise ValueError(with_options(f"{clash} Leave one out."))
    if aim is not None or min_probability:
        return aim
    return "rows" if suffix in _PAGE_SUFFIXES else "both" if suffix == ".xlsx" else None
