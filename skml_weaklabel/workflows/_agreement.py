"""How often a judge's model-labelled answers agree with a person's."""

from typing import Any

import numpy as np
import pandas as pd

from .._labels.answers import Answers


def judge_agreement(opinions: Any, answers: Answers) -> pd.DataFrame:
    """Count the cells that both answered. Yes and no are kept apart, since most cells are no."""
    is_usable = ~np.isnan(opinions.chance)
    rows, labels = opinions.row[is_usable], opinions.label[is_usable]
    says_yes = opinions.chance[is_usable] > 0.5
    counts = {}
    for word, cells, agrees in (("yes", answers.yes, says_yes), ("no", answers.no, ~says_yes)):
        is_answered = np.asarray(cells[rows, labels]).ravel() != 0 if len(rows) else agrees
        counts[word] = {"cells": is_answered.sum(), "agreed": (is_answered & agrees).sum()}
    return pd.DataFrame.from_dict(counts, orient="index").rename_axis("person")


def agreement_in_words(agreement: pd.DataFrame) -> str:
    if not agreement["cells"].any():
        return "No person has answered a cell that the judge did, so their agreement is not known."
    parts = [
        f"{agreed:,} of {cells:,} where the person said {word}"
        for word, cells, agreed in agreement.itertuples()
    ]
    return f"The judge's model-labelled answers agreed in {', and in '.join(parts)}."
