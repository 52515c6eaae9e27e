"""Letting the truth play the person who answers questions about the training rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import has_fit_parameter

from .._core.arrays import Matrix, Sparse
from .._core.parameters import Cache
from .._estimators.propensity import PropensityMixin
from .._foreign.fit_arguments import recoverer_takes
from ..problem_transform import WeakLabelClassifier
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
    #: Where the review that asked them left its learner, for the methods to find.
    cache: Cache | None = None

    def arguments_for(self, model: Any) -> dict[str, Any]:
        """Return the arguments of ``fit``: the answers if there is a budget, and the cache."""
        asker = getattr(model, "recoverer", model)
        is_ours = isinstance(asker, PropensityMixin)
        takes_cache = has_fit_parameter(model, "cache") or isinstance(model, WeakLabelClassifier)
        arguments: dict[str, Any] = {}
        if is_ours and takes_cache and self.cache is not None:
            arguments["cache"] = self.cache
        if not self.budget:
            return arguments
        # The propensity method overestimates from questions that a better learner chose.
        if is_ours and asker.estimator is not None:
            settings = {name: getattr(asker, name) for name in _LEARNER_SETTINGS}
            review = start_review(self.split, self.cache, **settings)
            return arguments | {"answers": answers_from_truth(review, self.split, self.budget)}
        # A user's method may know only SciPy's own matrices.
        return arguments | {"answers": Sparse(self.shared, copy=True)}


def start_review(split: Split, cache: Cache | None, **settings: Any) -> Review:
    given = {name: value for name, value in settings.items() if value is not None}
    return Review(
        split.X_train if split.table_train is None else split.table_train,
        split.y_weak.astype(float),  # Integers might be taken for recoded labels.
        label_encoding=split.encoding,
        cache=cache,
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
