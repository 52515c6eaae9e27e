"""The audit as one HTML page."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from .._io.rendering import render_template
from ..review import NO_ANSWERS_CAVEAT
from ._answer_files import unused_name
from ._shown_rows import shown_cells

if TYPE_CHECKING:
    from ._audit import AuditResult

_MOST_LABELS = 500
_MOST_GROUPS = 6
_ANSWERS_PER_GROUP = 15


def audit_page(
    result: "AuditResult", file: Path, answers: list[Path], *, is_stated: bool = False
) -> str:
    """Return the report. ``is_stated`` says that the user gave the missing rate."""
    review, data = result.review, result.data
    return render_template(
        __package__,
        "audit.html",
        name=file.name,
        # Names without folders, since the report may be passed on.
        inputs=" --answers ".join(shlex.quote(path.name) for path in [file, *answers]),
        next_answers=unused_name(file.parent, answers),
        has_identifiers=data.row_ids is not None,
        n_rows=data.y.shape[0],
        n_labels=data.y.shape[1],
        n_recorded=int((data.y == 1).sum()),
        n_missing=result.by_label["missing"].sum(),
        n_answers=review.n_answers_,
        rate=review.missing_rate_,
        interval=review.missing_rate_interval_,
        is_stated=is_stated,
        caveat=NO_ANSWERS_CAVEAT,
        answers_needed=result.answers_needed,
        labels=result.by_label.head(_MOST_LABELS).to_dict("records"),
        groups=calibration_groups(review.calibration()) if review.n_answers_ else [],
        missing=list(
            zip(shown_cells(data, result.missing), result.missing["probability"], strict=True)
        ),
        suspect=list(
            zip(shown_cells(data, result.suspect), result.suspect["probability"], strict=True)
        ),
        percent=percent,
        is_known=pd.notna,
    )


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
