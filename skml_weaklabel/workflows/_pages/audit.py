"""The audit as one HTML page."""

import shlex
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from ..._io.rendering import render_template

_MOST_LABELS = 500
_MOST_GROUPS = 6
_ANSWERS_PER_GROUP = 15


def audit_page(
    name: str,
    answer_names: list[str],
    by_label: pd.DataFrame,
    calibration: pd.DataFrame | None,
    **figures: Any,
) -> str:
    """Return the report on the file ``name``. ``figures`` go to the template as they are."""
    return render_template(
        __package__,
        "audit.html",
        name=name,
        inputs=" --answers ".join(map(shlex.quote, [name, *answer_names])),
        n_labels=len(by_label),
        n_missing=by_label["missing"].sum(),
        labels=by_label.head(_MOST_LABELS).to_dict("records"),
        groups=[] if calibration is None else calibration_groups(calibration),
        percent=percent,
        is_known=pd.notna,
        **figures,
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
