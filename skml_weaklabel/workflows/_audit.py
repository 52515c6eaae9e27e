"""Reporting how complete a file's labels are."""

import os
import re
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from .._core.arrays import Array
from .._core.messages import for_shell
from .._core.parameters import integer
from .._core.process import keeps_process_settings
from .._io.rendering import render_template
from .._io.writing import write_text
from ..dataset import Dataset
from ..review import Review, last_questions
from ._agreement import agreement_in_words, judge_agreement
from ._answers.files import count_answers, unused_name
from ._answers.tables import USUAL_JOURNAL
from ._commands import command, next_steps, only_in_python
from ._questions import question_table
from ._reviewing.cards import Cards
from ._session import Session

_WIDTHS = (0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.02, 0.01)
_USUAL_TOP, _FIRST_SAMPLE = 20, 100
# A printed page holds about 40 labels in the table, and ten times as many in the list below it.
_MOST_LABELS_IN_TABLE, _MOST_LABELS = 500, 5000
# What is shown of a row fits on half a page.
_LONGEST_TEXT, _LONGEST_REASON, _LONGEST_VALUE, _MOST_LINES = 1500, 500, 150, 20
_BAND_EDGES = (0.02, 0.1, 0.25, 0.5, 0.75, 0.9)
_ANSWERS_PER_GROUP = 15
_SHOWN = ["row", "label", "reason", "probability"]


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
        How much each label lacks, the label that lacks most first. Without a sample these are
        the model's guesses, which the report does not show.
    missing : DataFrame
        The likeliest missing tags, with their rows' text and the reasons.
    suspect : DataFrame
        The recorded tags that are likeliest to be wrong, in the same form.
    answers_needed : dict
        For a few narrower widths of the interval, about how many more single answers each needs.
        It is empty without a sample.
    rows_needed : dict
        The same in checked rows.
    judge_agreement : DataFrame or None
        With a judge: for the person's ``"yes"`` and ``"no"``, how many such ``cells`` the judge
        answered too, and in how many its model-labelled answer ``agreed``.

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
    rows_needed: dict[float, int] = field(default_factory=dict)
    judge_agreement: pd.DataFrame | None = None

    def summary(self) -> str:
        """Say how much is missing, and how often a judge agreed with the person.

        Returns
        -------
        str
            What the ``audit`` command prints.
        """
        if self.judge_agreement is None:
            return self.review.summary()
        return self.review.summary() + "\n" + agreement_in_words(self.judge_agreement)


@keeps_process_settings
def audit(
    file: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    *,
    overwrite: bool = False,
    top: int = _USUAL_TOP,
    on_load: Callable[[Dataset], object] | None = None,
    **options: Any,
) -> AuditResult:
    """Report how many of a data file's tags are missing, and which are likeliest to be wrong.

    Only an answered sample measures how many are missing. Without one, the report says what was
    assumed, and how to measure.

    Parameters
    ----------
    file : path
        A table, or any other file that :func:`~skml_weaklabel.dataset.load` reads.
    output : path, optional
        The report to write: one ``.html`` file that needs no network. By default none is written.
    overwrite : bool, default=False
        Whether ``output`` may replace an existing file. It never replaces ``file`` or answers.
    top : int, default=20
        How many missing tags to list, and how many doubtful ones.
    on_load : callable, optional
        Called with the ``Dataset`` before the slow part starts, to show how the file was read.
    **options
        How to learn: the fields of :class:`Settings`, such as ``answers``, ``missing_rate`` and
        ``seed``. How to read the file: the arguments of :func:`~skml_weaklabel.dataset.load`.

    Returns
    -------
    AuditResult
        The review, and the report's tables.

    See Also
    --------
    suggest : Write a sample of rows to check.
    skml_weaklabel.review.Review : The same figures for arrays.

    Notes
    -----
    The report shows an excerpt of a long text, and only counts the labels beyond the first 5,000.
    Its commands have this call's flags and paths, so run them in the same folder.
    """
    integer(1).check("top", top)
    session = Session(file, options, on_load)
    target = None if output is None else Path(output).expanduser()
    if target is not None:
        if target.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"The report is a web page, so {target} needs the suffix .html.")
        session.check_output(target, overwrite)
    opinions = None
    if session.settings.judge is not None:
        # A copy keeps the judge's opinions but not the judge, so the result can ask nobody.
        session.model = copy(session.model)
        opinions = session.model.posterior.opinions
    data, review = session.data, session.review
    result = AuditResult(
        data,
        review,
        review.by_label().sort_values("missing", ascending=False, kind="stable", ignore_index=True),
        question_table(data, review.missing(top=top), last_questions(review)),
        question_table(data, review.suspect(top=top), last_questions(review)),
        _needed(review, review.answers_needed),
        _needed(review, review.rows_needed),
        None if opinions is None else judge_agreement(opinions, session.answers),
    )
    if target is not None:
        write_text(target, report(session, result, target, top))
    return result


def report(session: Session, result: AuditResult, target: Path, top: int) -> str:
    data, review, settings = result.data, result.review, session.settings
    cards = Cards(data)

    def listed(cells: pd.DataFrame) -> list[tuple[dict[str, Any], float]]:
        return [
            (_shortened(cards.card(row) | {"label": label, "reason": reason}), probability)
            for row, label, reason, probability in cells[_SHOWN].itertuples(index=False)
        ]

    is_stated = settings.missing_rate is not None or settings.cardinality is not None
    has_rate = is_stated or review.missing_rate_interval_ is not None
    labels = result.by_label
    if not has_rate:
        labels = labels.sort_values(["recorded", "label"], ascending=[False, True])
    n_checked_rows, n_single_answers = count_answers(session.answers)
    n_rows_to_check = next(iter(result.rows_needed.values()), _FIRST_SAMPLE)
    n_recorded, rate = int((data.y == 1).sum()), review.missing_rate_
    return render_template(
        __package__,
        "audit.html",
        name=session.file.name,
        commands=_commands(session, target, top, n_rows_to_check),
        only_in_python=only_in_python(session),
        first_sample=_FIRST_SAMPLE,
        has_identifiers=data.row_ids is not None,
        n_rows=data.y.shape[0],
        n_labels=len(result.by_label),
        n_missing=n_recorded * rate / (1 - rate),
        n_recorded=n_recorded,
        n_checked_rows=n_checked_rows,
        n_single_answers=n_single_answers,
        rate=rate,
        interval=review.missing_rate_interval_,
        has_rate=has_rate,
        assumptions=[for_shell(each, vars(settings)) for each in session.model.assumptions],
        rows_needed=result.rows_needed,
        missing=listed(result.missing),
        suspect=listed(result.suspect),
        labels=labels.iloc[:_MOST_LABELS_IN_TABLE].to_dict("records"),
        further_labels=labels.iloc[_MOST_LABELS_IN_TABLE:_MOST_LABELS].to_dict("records"),
        unlisted_labels=labels.iloc[_MOST_LABELS:],
        groups=calibration_groups(review.calibration()) if review.n_answers_ else [],
        judge=_judge(session, result.judge_agreement),
        percent=percent,
        is_known=pd.notna,
    )


def _judge(session: Session, agreement: pd.DataFrame | None) -> dict[str, Any] | None:
    if agreement is None:
        return None
    opinions, weighing = session.model.posterior.opinions, session.model.posterior.weighing
    assert opinions is not None
    return {
        "name": session.settings.judge_model,
        "n_answers": np.isfinite(opinions.chance).sum(),
        "agreement": list(agreement.itertuples()) if agreement["cells"].any() else [],
        "counts": weighing is not None and weighing.slope != 0,
    }


def _commands(session: Session, target: Path, top: int, n_rows: int) -> dict[str, dict[str, str]]:
    """Return the commands, under their captions, for each way to go on."""
    flags = [] if top == _USUAL_TOP else ["--top", str(top)]
    steps = partial(next_steps, session, taken=[target], audit_flags=flags)
    earlier = session.answer_files
    # review adds to the last file of answers, which must be its own or a new one.
    new = USUAL_JOURNAL if session.has_forgotten_journal else unused_name(Path(), earlier)
    journal = [] if earlier and session.answer_tables[-1].has_both_kinds else [new]
    sheet = unused_name(Path(), earlier, "rows")
    review = command(session, "review", more_answers=journal)
    suggest = command(session, "suggest", "--aim", "rows", "--top", str(n_rows), "-o", sheet)
    # Without new answers, another audit would only repeat this one.
    _, *as_it_is = steps().items()
    return {
        "browser": {"Check rows in your browser": review, **steps(journal)},
        "spreadsheet": {"Write the sample": suggest, **steps([sheet])},
        "as_it_is": dict(as_it_is),
    }


def _shortened(cell: dict[str, Any]) -> dict[str, Any]:
    """Cut what a card and its reason hold. Each text comes with its whole length."""
    texts = [text for _, text in cell["fields"]]
    n_long = sum(len(text) > _LONGEST_VALUE for text in texts)
    room = max(_LONGEST_TEXT // max(n_long, 1), _LONGEST_VALUE)
    return cell | {
        "texts": [(_beginning(text, room), len(text)) for text in texts],
        "name": _abridged(cell["name"], _LONGEST_VALUE),
        "reason": _abridged(cell["reason"], _LONGEST_REASON),
        "details": [(name, _abridged(text, _LONGEST_VALUE)) for name, text in cell["details"]],
    }


def _beginning(text: str, room: int) -> str:
    start = "".join(text[:room].splitlines(keepends=True)[:_MOST_LINES])
    # The cut moves back to the end of a word, if one is near.
    return text if start == text else re.sub(r"\s\S{0,30}\Z", "", start)


def _abridged(text: str, room: int) -> str:
    return text if len(text) <= room else text[:room] + " [\N{HORIZONTAL ELLIPSIS}]"


def _needed(review: Review, estimate: Callable[[float], int | None]) -> dict[float, int]:
    if review.missing_rate_interval_ is None:
        return {}
    low, high = review.missing_rate_interval_
    # A width that is all but reached would tell the reader nothing.
    narrower = [width for width in _WIDTHS if width < 0.9 * (high - low)][:3]
    needed = {width: estimate(width) for width in narrower}
    # The counts are rough, so only two digits are kept.
    return {width: int(float(f"{count:.2g}")) for width, count in needed.items() if count}


def calibration_groups(answered: pd.DataFrame) -> list[dict[str, Any]]:
    """Group answers of like probability, and give each group's share of yes with a 95% interval.

    Recorded tags are grouped apart, or their many yeses would hide how good the suggestions are.
    """
    groups = []
    for is_recorded, cells in answered.groupby(answered["recorded"].astype(bool)):
        stated = cells["probability"].to_numpy(dtype=float)
        is_yes = (cells["answer"] == 1).to_numpy()
        places = _merged(np.searchsorted(_BAND_EDGES, stated))
        for place in np.unique(places):
            members = places == place
            count, n_yes = int(members.sum()), int(is_yes[members].sum())
            low, high = binomtest(n_yes, count).proportion_ci(method="wilson")
            groups.append(
                {
                    "recorded": is_recorded,
                    "answers": count,
                    "stated": stated[members].mean(),
                    "observed": n_yes / count,
                    "low": low,
                    "high": high,
                }
            )
    return groups


def _merged(bands: Array) -> Array:
    """Join each small band to the next lower one, but not to the lowest.

    Checked rows bring thousands of cells near zero, which would drown any that joined them.
    """
    merged = bands.copy()
    for band in range(len(_BAND_EDGES), 1, -1):
        if (merged == band).sum() < _ANSWERS_PER_GROUP:
            merged[merged == band] = band - 1
    return merged


def percent(share: float) -> str:
    """Round to a whole percentage, but never to a certainty that is not there."""
    if pd.isna(share):
        return "n/a"
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
