"""What a model says of itself: whether it learns one label or many, and from which features."""

from typing import Any

from sklearn.ensemble import StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.multiclass import OneVsRestClassifier
from sklearn.utils import Tags, get_tags

from . import host
from .nested import final_choices, innermost

# Their classes declare several labels wherever they take them, so silence means one label.
_DECLARING_LIBRARIES = ("sklearn", "lightgbm", "xgboost")


def takes_label_matrix(model: Any, n_labels: int) -> bool:
    """Tell whether a model gets the matrix, as all do that do not say that they are binary."""
    choices = final_choices(model)
    binary = [each for each in choices if not _takes_matrix(each, n_labels)]
    joint = [each for each in choices if _is_undeclared(each) or host.follows_host(each)]
    if binary and joint and n_labels > 1:
        one, several = type(binary[0]).__name__, type(joint[0]).__name__
        raise ValueError(
            f"The search tries both {several}, which gets all labels at once, and {one}, which "
            f"learns one. Put skmultilearn's BinaryRelevance({one}(...)) in its grid."
        )
    return not binary


def _takes_matrix(model: Any, n_labels: int) -> bool:
    return _is_undeclared(model) or _declares_matrix(model, n_labels)


def is_undeclared(model: Any) -> bool:
    """Whether a model says neither that it learns one label, nor that it learns many.

    scikit-learn's default tags describe a binary classifier, but a class that merely inherits
    them from ``BaseEstimator`` has said nothing.
    """
    return any(map(_is_undeclared, final_choices(model))) and takes_label_matrix(model, 2)


def _is_undeclared(model: Any) -> bool:
    if isinstance(model, FrozenEstimator):
        return is_undeclared(model.estimator)
    if _declares_matrix(model, 2) or _inherits_declaring_fit(model):
        return False
    tags = _tags(model)
    if tags is None:
        return True
    is_two_class = not getattr(tags.classifier_tags, "multi_class", True)
    return not (tags.target_tags.one_d_labels or is_two_class)


def takes_sparse(model: Any) -> bool:
    tags = _tags(model)
    return tags is not None and tags.input_tags.sparse


def _declares_matrix(model: Any, n_labels: int) -> bool:
    model = innermost(model)
    if host.follows_host(model) or host.class_name(model) == "PredictiveClusteringTree":
        return True
    if isinstance(model, StackingClassifier):
        # Its tags promise what only its members can keep.
        members = [member for _, member in model.estimators if member != "drop"]
        return model.final_estimator is not None and all(
            _declares_matrix(member, n_labels) for member in [*members, model.final_estimator]
        )
    tags = _tags(model)
    if tags is None:
        return False
    if not tags.target_tags.single_output:
        return True
    declared = tags.target_tags.multi_output or getattr(tags.classifier_tags, "multi_label", False)
    # scikit-learn reads a single column as a binary target, and answers in other shapes.
    return n_labels > 1 and (declared or isinstance(model, OneVsRestClassifier))


def _inherits_declaring_fit(model: Any) -> bool:
    return any(
        "fit" in vars(ancestor) and ancestor.__module__.partition(".")[0] in _DECLARING_LIBRARIES
        for ancestor in type(model).__mro__
    )


def _tags(model: Any) -> Tags | None:
    if not hasattr(model, "__sklearn_tags__"):
        return None
    try:
        return get_tags(model)
    except AttributeError:
        # A mixin without BaseEstimator, or a pipeline that ends in a class built on nothing.
        return None
