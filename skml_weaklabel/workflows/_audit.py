"""Reporting how complete a file's labels are."""

import os
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from .._core.parameters import integer
from .._io.rendering import render_template
from .._io.writing import write_text
from ..dataset import Dataset
from ..review import NO_ANSWERS_CAVEAT, Review
from ._answer_files import unused_name
from ._questions import question_table, shown_cells
from ._session import Session

_WIDTHS = (0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.02, 0.01)
_MOST_LABELS = 500
_MOST_GROUPS = 6
_ANSWERS_PER_GROUP = 15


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
    top: int = 20,
    on_load: Callable[[Dataset], object] | None = None,
    **options: Any,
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
    suggest : Write the questions whose answers give the estimate an interval.
    skml_weaklabel.review.Review : The same figures for arrays.
    """
    integer(1).check("top", top)
    session = Session(file, options, on_load)
    target = None if output is None else Path(output).expanduser()
    if target is not None:
        if target.suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"The report is a web page, so {target} needs the suffix .html.")
        session.check_output(target, overwrite)
    data, review = session.data, session.review
    result = AuditResult(
        data,
        review,
        review.by_label().sort_values("missing", ascending=False, kind="stable", ignore_index=True),
        question_table(data, review.missing(top=top)),
        question_table(data, review.suspect(top=top)),
        _answers_needed(review),
    )
    if target is not None:
        write_text(target, report(session, result))
    return result


def report(session: Session, result: AuditResult) -> str:
    data, review, settings = result.data, result.review, session.settings

    def listed(cells: pd.DataFrame) -> list[tuple[dict[str, Any], float]]:
        return list(zip(shown_cells(data, cells), cells["probability"], strict=True))

    # Names without folders, since the report may be passed on.
    names = [path.name for path in (session.file, *session.answer_files)]
    return render_template(
        __package__,
        "audit.html",
        name=session.file.name,
        inputs=" --answers ".join(map(shlex.quote, names)),
        next_answers=unused_name(session.file.parent, session.answer_files),
        has_identifiers=data.row_ids is not None,
        n_rows=data.y.shape[0],
        n_labels=len(result.by_label),
        n_missing=result.by_label["missing"].sum(),
        n_recorded=int((data.y == 1).sum()),
        n_answers=review.n_answers_,
        rate=review.missing_rate_,
        interval=review.missing_rate_interval_,
        is_stated=settings.missing_rate is not None or settings.cardinality is not None,
        caveat=NO_ANSWERS_CAVEAT,
        answers_needed=result.answers_needed,
        missing=listed(result.missing),
        suspect=listed(result.suspect),
        labels=result.by_label.head(_MOST_LABELS).to_dict("records"),
        groups=calibration_groups(review.calibration()) if review.n_answers_ else [],
        percent=percent,
        is_known=pd.notna,
    )


def _answers_needed(review: Review) -> dict[float, int]:
    if review.missing_rate_interval_ is None:
        return {}
    low, high = review.missing_rate_interval_
    # A width that is all but reached would tell the reader nothing.
    narrower = [width for width in _WIDTHS if width < 0.9 * (high - low)][:3]
    needed = {width: review.answers_needed(width) for width in narrower}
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
        n_groups = min(max(len(cells) // _ANSWERS_PER_GROUP, 1), _MOST_GROUPS)
        # Cut at values, not positions, so that equal probabilities stay together.
        edges = np.quantile(stated, np.arange(1, n_groups) / n_groups)
        places = np.searchsorted(edges, stated)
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


def percent(share: float) -> str:
    """Round to a whole percentage, but never to a certainty that is not there."""
    if pd.isna(share):
        return "n/a"
    if 0 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 else f"{share:.0%}"
