"""Letting the truth play the person who checks training rows and answers questions."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import has_fit_parameter

from .._core.notices import warn
from .._core.parameters import Cache
from .._estimators.propensity import PropensityMixin
from .._foreign.fit_arguments import recoverer_takes, stated_requests
from .._foreign.nested import innermost
from .._labels.answer_matrix import AnswerMatrix, as_matrix
from .._labels.answers import BLANK, NO, SAMPLED, WHOLE_ROW, YES, Answers
from ..review import Review
from ._budget import Budget
from ._methods import WRAPPERS
from ._protocol import Split

_ROUNDS = 3
_LEARNER_SETTINGS = ("estimator", "text", "embed", "embed_prompt", "roles", "random_state")
# Keeps the draw of rows apart from the draws of a method that has the same seed.
_ROWS_STREAM = 1_000_003


def takes_answers(method: Any) -> bool:
    if isinstance(method, str):
        return method in WRAPPERS and has_fit_parameter(WRAPPERS[method], "answers")
    if hasattr(method, "fit_recover"):
        return recoverer_takes(method, "answers")
    model = innermost(method)
    return has_fit_parameter(model, "answers") and stated_requests(model).get("answers", True)


def shares_the_learner(method: Any) -> bool:
    """Tell whether a method trains the very learner that ``start_review`` does."""
    return (
        isinstance(method, PropensityMixin)
        and has_fit_parameter(method, "cache")
        and all(getattr(method, name) is None for name in _LEARNER_SETTINGS)
    )


def start_review(split: Split, answers: AnswerMatrix | None, cache: Cache) -> Review:
    return Review(
        split.X_train if split.table_train is None else split.table_train,
        split.y_weak.astype(float),  # Integers might be taken for recoded labels.
        answers=answers,
        label_encoding=split.encoding,
        cache=cache,
        roles=split.roles,
        random_state=split.seed,
    )


def answers_from_truth(split: Split, budget: Budget, cache: Cache) -> AnswerMatrix | None:
    """Check the rows, then ask the questions in rounds, each of which has learned from the last."""
    checked = _checked_rows(split, budget.checked_rows) if budget.checked_rows else None
    if not budget.answers:
        return checked
    # The review's warnings are not about the methods that get its answers.
    with warnings.catch_warnings(action="ignore"):
        review = start_review(split, checked, cache)
        for questions in np.array_split(np.arange(budget.answers), min(_ROUNDS, budget.answers)):
            asked = review.ask(len(questions))
            if len(asked):
                truth = split.y_train[asked["row"].to_numpy(), asked["label"].to_numpy(int)]
                review.tell(asked.assign(answer=pd.array(truth.astype(float), dtype="boolean")))
    return review.answers_


def _checked_rows(split: Split, count: int) -> AnswerMatrix:
    """Return what ``ask_rows`` and ``tell_rows`` would, without the fit that a review needs."""
    shape = split.y_weak.shape
    rows = np.random.default_rng([split.seed, _ROWS_STREAM]).permutation(shape[0])[:count]
    if len(rows) < count:
        warn(f"There are only {len(rows)} training rows to check, not {count}. Lower the budget.")
    truth = split.y_train[rows, : shape[1]]
    is_known = ~np.isnan(truth)
    is_whole = is_known.sum(axis=1) == shape[1]
    if not is_whole.all():
        warn(
            f"The truth has unknown cells in {(~is_whole).sum()} of the {len(rows)} rows to check. "
            "Their known cells are answered, but only the other rows are a sample. For a whole "
            "sample, complete the truth or leave out such rows."
        )
    # A checked row says no to every tag that it lacks, so one with a gap counts as skipped.
    verdicts = np.where(is_whole, NO, BLANK)
    drawn = Answers.of_cells(shape, rows, WHOLE_ROW, verdicts, chosen=SAMPLED, round=1)
    places, labels = np.nonzero((truth == 1) & is_whole[:, None])
    tags = Answers.of_cells(shape, rows[places], labels, YES, chosen=SAMPLED)
    places, labels = np.nonzero(is_known & ~is_whole[:, None])
    cells = Answers.of_cells(shape, rows[places], labels, np.where(truth[places, labels], YES, NO))
    return as_matrix(drawn.followed_by(tags).followed_by(cells))
