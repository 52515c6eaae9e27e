"""Letting the truth play the person who answers questions about the training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import has_fit_parameter

from .._core.arrays import Matrix
from .._estimators.propensity import PropensityMixin
from .._foreign.fit_arguments import recoverer_takes
from ..review import Review
from ._methods import WRAPPERS
from ._protocol import Split

_ROUNDS = 3
_LEARNER_SETTINGS = ("estimator", "text", "embed", "roles", "random_state")


def takes_answers(method: Any) -> bool:
    if isinstance(method, str):
        return method in WRAPPERS and has_fit_parameter(WRAPPERS[method], "answers")
    if hasattr(method, "fit_recover"):
        return recoverer_takes(method, "answers")
    return has_fit_parameter(method, "answers")


def shares_the_learner(method: Any) -> bool:
    """Tell whether a method trains the very learner that chooses the shared questions."""
    return isinstance(method, PropensityMixin) and all(
        getattr(method, name) is None for name in _LEARNER_SETTINGS
    )


@dataclass(frozen=True)
class Person:
    """The truth, which answers ``budget`` questions for each method."""

    split: Split
    budget: int = 0
    #: The answers to the default learner's questions.
    shared: Matrix = None

    def arguments_for(self, model: Any) -> dict[str, Matrix]:
        """Return the answers as an argument of ``fit``, if there is a budget."""
        if not self.budget:
            return {}
        # The propensity method overestimates from questions that a better learner chose.
        asker = getattr(model, "recoverer", model)
        if isinstance(asker, PropensityMixin) and asker.estimator is not None:
            settings = {name: getattr(asker, name) for name in _LEARNER_SETTINGS}
            review = start_review(self.split, **settings)
            return {"answers": answers_from_truth(review, self.split, self.budget)}
        return {"answers": self.shared.copy()}


def start_review(split: Split, **settings: Any) -> Review:
    given = {name: value for name, value in settings.items() if value is not None}
    return Review(
        split.X_train if split.table_train is None else split.table_train,
        split.y_weak,
        label_encoding=split.encoding,
        **{"roles": split.roles, "random_state": split.seed, **given},
    )


def answers_from_truth(review: Review, split: Split, budget: int) -> Matrix:
    """Ask ``budget`` questions in rounds, each of which has learned from the last."""
    for questions in np.array_split(np.arange(budget), min(_ROUNDS, budget)):
        asked = review.ask(len(questions))
        if len(asked):
            truth = split.y_train[asked["row"].to_numpy(), asked["label"].to_numpy(int)]
            review.tell(asked.assign(answer=pd.array(truth.astype(float), dtype="boolean")))
    return review.answers_
