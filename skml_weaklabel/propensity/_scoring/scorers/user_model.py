"""Cross-validated scores from a model that the user chose.

The scores are calibrated afterwards, so the model needs no probabilities of its own.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...._core.arrays import Array, Matrix
from ...._foreign import host
from ...._foreign.adapter import Adapter, fit_adapter, fit_varying_labels
from ...._foreign.cloning import seeded_clone
from ...._foreign.declarations import takes_label_matrix
from ...._foreign.fit_arguments import require_known
from ...._foreign.nested import innermost
from ..._cells import Cells
from .task import Scorer, Task
from .views import Views


@dataclass
class UserModel:
    #: Pairs of label numbers and the model that learned them.
    models: list[tuple[Array, Any]]
    prior: Array
    #: Each model's ``Adapter.state``.
    states: list[dict[str, Any]]

    def predict(self, views: Views, cells: Cells) -> Array:
        scores = np.tile(self.prior, (views.given.shape[0], 1))
        for (labels, model), state in zip(self.models, self.states, strict=True):
            scores[:, labels] = Adapter(model, **state).confidences(views.given)
        return scores[None]


def fit_user_model(task: Task, estimator: Any) -> list[tuple[Scorer, Array]]:
    (seed,), X = task.seeds(1), task.views.given
    estimator = seeded_clone(estimator, seed)
    scores = np.empty((1, task.n_rows, task.n_labels), dtype=np.float32)
    # One at a time: some models draw from the global generators, which threads would share.
    for fold in np.unique(task.folds):
        rows, model = task.folds == fold, _fit_once(task.without_fold(fold), estimator, seed)
        scores[:, rows] = model.predict(Views(X[rows]), task.cells)
    return [(_fit_once(task, estimator, seed), scores)]


def _fit_once(task: Task, estimator: Any, seed: int) -> UserModel:
    positive = task.positive[task.rows].toarray() > 0
    usable = np.ones(positive.shape, dtype=bool) if task.usable is None else task.usable[task.rows]
    varying = np.flatnonzero(positive.any(axis=0) & (usable & ~positive).any(axis=0))
    at_once = len(varying) > 1 and usable.all() and takes_label_matrix(estimator, len(varying))
    X, weights = task.views.given[task.rows], task.weights[task.rows]
    fitted = UserModel([], task.prior, [])
    for labels in [varying] if at_once else varying[:, None]:
        rows = usable[:, labels[0]]
        arguments = {} if np.ptp(weights) == 0 else {"sample_weight": weights[rows]}
        if arguments:
            require_known(estimator, "sample_weight")
        if at_once and len(labels) < task.n_labels and not host.can_lose_labels(estimator):
            # It may count on every column, as a fixed partition does.
            whole = fit_adapter(estimator, X, positive.astype(np.int64), None, arguments, seed)
            adapter = replace(
                whole, columns=whole.columns[labels], constants=whole.constants[labels]
            )
        else:
            adapter = _fit(estimator, X[rows], positive[rows][:, labels], arguments, seed)
        fitted.models.append((labels, adapter.model))
        fitted.states.append(adapter.state())
    return fitted


def _fit(estimator: Any, X: Matrix, labels: Array, arguments: dict[str, Any], seed: int) -> Adapter:
    learner = innermost(estimator)
    if host.follows_host(learner) and not host.is_ours(learner):
        # The host's classifiers need the workarounds that a wrapper's base gets.
        return fit_adapter(estimator, X, labels.astype(np.int64), None, arguments, seed)
    return fit_varying_labels(estimator, X, labels, arguments, seed)
