"""Letting the truth play the person who answers questions about the training rows."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import has_fit_parameter

from .._core.arrays import Matrix
from .._estimators.propensity import PropensityMixin
from ..review import Review
from ._methods import WRAPPERS
from ._protocol import Split

_ROUNDS = 3


def takes_answers(method: Any) -> bool:
    if isinstance(method, str):
        return method in WRAPPERS and has_fit_parameter(WRAPPERS[method], "answers")
    return has_fit_parameter(method, "answers")


def shares_the_learner(method: Any) -> bool:
    """Tell whether a method trains the very learner that chooses the questions."""
    settings = ("estimator", "text", "embed", "roles", "random_state")
    return isinstance(method, PropensityMixin) and all(
        getattr(method, name) is None for name in settings
    )


def start_review(split: Split) -> Review:
    return Review(
        split.X_train if split.table_train is None else split.table_train,
        split.y_weak,
        roles=split.roles,
        label_encoding=split.encoding,
        random_state=split.seed,
    )


def answers_from_truth(review: Review, split: Split, budget: int) -> Matrix:
    """Ask ``budget`` questions in rounds, each of which has learned from the last."""
    for questions in np.array_split(np.arange(budget), min(_ROUNDS, budget)):
        asked = review.ask(len(questions))
        if len(asked):
            truth = split.y_train[asked["row"].to_numpy(), asked["label"].to_numpy(int)]
            review.tell(asked.assign(answer=pd.array(truth.astype(float), dtype="boolean")))
    return review.answers_
