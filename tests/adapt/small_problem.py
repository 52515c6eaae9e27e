"""A problem small enough for a general optimiser, with features that need no scaling."""

import numpy as np
from sklearn.preprocessing import scale

_rng = np.random.default_rng(0)
X = scale(_rng.normal(size=(24, 3))) / np.sqrt(3)
WITH_ONES = np.column_stack([X, np.ones(len(X))])
_is_relevant = X @ _rng.normal(size=(3, 4)) + _rng.normal(0, 0.5, (24, 4)) > 0
#: 1 for relevant, -1 for irrelevant and 0 for unknown.
SIGNED = np.where(_is_relevant, 1, -1) * (_rng.random((24, 4)) < 0.6)


def linear_scores(model):
    return X @ model.coef_.T + model.intercept_
