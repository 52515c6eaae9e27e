"""What a foreign model can take and give: a label matrix, sample weights, probabilities."""

from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import config_context
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter
from skmultilearn.base import MLClassifierBase

from .arrays import Array, Matrix, MatrixLike, to_dense

# Host classes advertise scoring methods that they do not have, and then raise one of these.
NOT_OFFERED = (AttributeError, NotImplementedError, TypeError)


def final_step(model: Any) -> Any:
    return final_step(model[-1]) if isinstance(model, Pipeline) else model


def innermost(model: Any) -> Any:
    """Look through pipelines and parameter searches; a fitted search shows its best estimator."""
    model = final_step(model)
    if hasattr(model, "param_grid") or hasattr(model, "param_distributions"):
        return innermost(getattr(model, "best_estimator_", model.estimator))
    return model


def takes_label_matrix(model: Any, n_labels: int) -> bool:
    """Tell a multi-label classifier from one that must be applied per label."""
    model = innermost(model)
    if isinstance(model, MLClassifierBase) or not hasattr(model, "__sklearn_tags__"):
        return True
    tags = get_tags(model)
    if not tags.target_tags.single_output:
        return True
    declared = tags.target_tags.multi_output or getattr(tags.classifier_tags, "multi_label", False)
    # scikit-learn reads a single column as a binary target, and answers in other shapes.
    return n_labels > 1 and (declared or isinstance(model, OneVsRestClassifier))


def marginals(model: Any, X: MatrixLike) -> Array:
    output = model.predict_proba(X)
    if not isinstance(output, list):
        return to_dense(output)
    # One array per label, with a column per class seen: a constant label has only one.
    pairs = zip(output, model.classes_, strict=True)
    return np.column_stack([to_dense(shares) @ (np.asarray(seen) == 1) for shares, seen in pairs])


def confidences(model: Any, X: Matrix, n_labels: int) -> Array:
    """Return (rows, labels) probabilities, else squashed margins, else predictions."""
    try:
        output = marginals(model, X)
    except NOT_OFFERED:
        has_margins = hasattr(model, "decision_function")
        output = expit(model.decision_function(X)) if has_margins else to_dense(model.predict(X))
    # A binary classifier answers with a column per class, the positive one last.
    return output.reshape(X.shape[0], -1)[:, -n_labels:]


def accepted_by(model: Any, X: Matrix) -> Matrix:
    """Return ``X`` dense unless the model takes sparse input, as a copy that it may overwrite."""
    takes_sparse = hasattr(model, "__sklearn_tags__") and get_tags(model).input_tags.sparse
    return (X if takes_sparse else to_dense(X)).copy()


def fit_with_weights(model: Any, X: Matrix, y: Matrix, sample_weight: Array | None) -> None:
    """Fit ``model`` in place, handing the weights to the classifier at its core."""
    if sample_weight is None:
        model.fit(X, y)
        return
    learner = _learner(model)
    if not has_fit_parameter(learner, "sample_weight"):
        raise ValueError(
            f"{type(learner).__name__} cannot take sample_weight. Leave the weights out, or use "
            "a base classifier whose fit accepts them, such as LogisticRegression()."
        )
    if learner is model:
        model.fit(X, y, sample_weight=sample_weight)
        return
    with config_context(enable_metadata_routing=True):
        for part in model.get_params(deep=True).values():
            if hasattr(part, "set_fit_request") and has_fit_parameter(part, "sample_weight"):
                part.set_fit_request(sample_weight=True)
        model.fit(X, y, sample_weight=sample_weight)


def _learner(model: Any) -> Any:
    model = final_step(model)
    if isinstance(model, OneVsRestClassifier | MultiOutputClassifier | ClassifierChain):
        # Before scikit-learn 1.7 a chain calls it base_estimator.
        return _learner(getattr(model, "estimator", None) or model.base_estimator)
    return model
