"""Every workaround for a fault or quirk of scikit-multilearn, in version 0.2.0 or its fork.

None of them patches the host, since a patch would be lost in worker processes.
"""

import math
from inspect import signature
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import multioutput
from skmultilearn import problem_transform
from skmultilearn.base import MLClassifierBase
from skmultilearn.ensemble import (
    LabelSpacePartitioningClassifier,
    MajorityVotingClassifier,
    RakelD,
    RakelO,
)
from skmultilearn.problem_transform import BinaryRelevance, ClassifierChain

from .._core.arrays import Array, Matrix, beside, to_dense
from .nested import innermost, own_parameters, parts, searched_values

IS_FORK = hasattr(problem_transform, "ProbabilisticClassifierChain")

#: The host's classifiers that are refused: why, and what to use instead.
REFUSED = {
    "MLTSVM": ("learns every label from the second label's negatives", "LinearSVC()"),
    "StructuredGridSearchCV": ("cannot be cloned", "GridSearchCV around a binary classifier"),
}
if not IS_FORK:
    _TOO_OLD = "cannot fit with today's NumPy, SciPy and scikit-learn"
    REFUSED |= {
        "MLARAM": (_TOO_OLD, "skml_weaklabel.adapt.MLkNN()"),
        # The wrappers replace these three, so only other callers meet the refusal.
        "MLkNN": (_TOO_OLD, "skml_weaklabel.adapt.MLkNN()"),
        "BRkNNaClassifier": (_TOO_OLD, "skml_weaklabel.adapt.BRkNN()"),
        "BRkNNbClassifier": (_TOO_OLD, 'skml_weaklabel.adapt.BRkNN(rule="count")'),
    }
_SEARCH_OUTSIDE = "Put the search around the wrapper, as in GridSearchCV(MCWD(base), ...)"


def class_name(model: Any) -> str | None:
    """Return the name of a class of the host itself, which may exist only in the fork."""
    return type(model).__name__ if type(model).__module__.startswith("skmultilearn.") else None


def refuse_broken(model: Any, but: tuple[type, ...] = ()) -> None:
    """Refuse a model with a part that cannot give a right answer."""
    for part in parts(model):
        if (name := class_name(part)) in REFUSED and type(part) not in but:
            reason, instead = REFUSED[name]
            raise ValueError(f"scikit-multilearn's {name} {reason}. Use {instead} instead.")


def is_ours(model: Any) -> bool:
    """Tell this package's classifiers, which need no workaround, from all others."""
    return isinstance(model, MLClassifierBase) and hasattr(model, "_parameter_rules")


def follows_host(model: Any) -> bool:
    """Whether a model keeps the host's contract: sparse input, and a matrix of labels."""
    return isinstance(model, MLClassifierBase)


def is_users(model: Any) -> bool:
    """Whether a model's class builds on the host's, but is neither the host's nor ours."""
    library = type(model).__module__.partition(".")[0]
    return follows_host(model) and library not in ("skmultilearn", "skml_weaklabel")


def hides_parameters(model: Any) -> bool:
    """Whether ``get_params`` fails, or a user's ``copyable_attrs`` leaves out an argument."""
    listed = own_parameters(model)
    if listed is None:
        return True
    is_listed_by_hand = is_users(model) and not is_ours(model)
    return is_listed_by_hand and not set(signature(type(model)).parameters) <= set(listed)


def wants_sparse_input(model: Any) -> bool:
    """Whether a model gets sparse features and labels, as the host gives its own classifiers."""
    if class_name(model) == "EmbeddingClassifier":
        # Its predict_proba hands the features to the regressor as they come.
        return not model.require_dense[0]
    return follows_host(model) and class_name(model) != "MLARAM"


def inner_classifier(model: Any) -> Any:
    """Return the classifier that a host class wraps, or ``None``."""
    if not follows_host(model) or is_ours(model):
        return None
    inner = getattr(model, "base_classifier", None)
    return getattr(model, "classifier", None) if inner is None else inner


def only_advertises_probabilities(model: Any) -> bool:
    """Whether ``predict_proba`` exists but fails, whatever the inner classifier offers."""
    if isinstance(model, RakelO | MajorityVotingClassifier):
        return True
    if class_name(model) == "ProbabilisticClassifierChain":
        # It returns the probability of the value that it predicts, be that 0 or 1.
        return True
    is_partitioned = isinstance(model, LabelSpacePartitioningClassifier)
    return is_partitioned and not follows_host(model.classifier)


def mark_fitted(model: Any) -> None:
    """Add the kind of attribute by which a pipeline tells that its last step is fitted."""
    if class_name(model) in ("RakelO", "MLARAM"):
        model.is_fitted_ = True


def binary_members(model: Any) -> list[Any]:
    """Return the fitted classifiers of a ``BinaryRelevance`` or chain, which hide their margins."""
    is_plain_chain = type(model) is ClassifierChain and model.order is None
    return model.classifiers_ if is_plain_chain or type(model) is BinaryRelevance else []


def member_margins(model: Any, X: Matrix) -> Array:
    """Return the margins of ``binary_members``. A chain's also see the predictions before them."""
    inputs = to_dense(X) if model.require_dense[0] else sparse.csr_matrix(X)
    margins = []
    for member in model.classifiers_:
        margins.append(member.decision_function(inputs))
        if type(model) is ClassifierChain:
            inputs = beside(inputs, np.reshape(member.predict(inputs), (-1, 1)))
    return np.column_stack(margins)


def can_lose_labels(model: Any) -> bool:
    """Whether a multi-label model is known to have no setting that counts on every column."""
    if searched_values(model, "order") or searched_values(model, "labelset_size"):
        return False
    for part in parts(model):
        library = type(part).__module__.partition(".")[0]
        is_foreign = library not in ("sklearn", "skmultilearn") and not is_ours(part)
        if (
            (is_foreign and part is innermost(model))
            or isinstance(part, RakelO | LabelSpacePartitioningClassifier)
            or type(part).__name__ in ("EmbeddingClassifier", "FrozenEstimator", "MLARAM")
            or isinstance(getattr(part, "class_weight", None), list)
            or getattr(part, "constant", None) is not None
            or (_has_order(part) and part is not innermost(model))
        ):
            return False
    return True


def training_order(model: Any, wanted: Array) -> Array:
    """Return the labels to train on, of those in a mask, and take a chain's order away from it."""
    learner, order = innermost(model), np.flatnonzero(wanted)
    if _has_order(learner) and not searched_values(model, "order"):
        # Version 0.2.0 answers in chain order and its fork in label order; now they are one.
        order, learner.order = np.asarray(learner.order), None
        if sorted(order) != list(range(len(wanted))):
            raise ValueError(f"The chain's order must list each of the {len(wanted)} labels once.")
        order = order[wanted[order]]
    if isinstance(learner, RakelD) and not searched_values(model, "labelset_size"):
        # Version 0.2.0 needs label sets of one size, so the first labels fill the gap.
        size = learner.labelset_size
        order = np.resize(order, -(-len(order) // size) * size)
    _refuse_bad_settings(model, len(order))
    return order


def _has_order(model: Any) -> bool:
    is_chain = isinstance(model, ClassifierChain | multioutput.ClassifierChain)
    return is_chain and not isinstance(model.order, str | None)


def _refuse_bad_settings(model: Any, n_labels: int) -> None:
    learner = innermost(model)
    if isinstance(learner, RakelO):
        for size in searched_values(model, "labelset_size") or [learner.labelset_size]:
            # It draws one set too many, and never stops if there are not enough different ones.
            most = math.perm(n_labels, size) - 1
            counts = searched_values(model, "model_count") or [learner.model_count]
            if any(count is None or count > most for count in counts):
                raise ValueError(
                    f"RakelO needs a labelset_size of at most {n_labels}, and a model_count below "
                    f"the {most + 1} ways to draw {size} labels. Set them so, or use RakelD."
                )
    if IS_FORK:
        return
    chains = [part for part in parts(model) if isinstance(part, ClassifierChain)]
    if chains and (searched_values(model, "order") or any(map(_has_order, chains))):
        raise ValueError(
            "scikit-multilearn's ClassifierChain permutes the labels if its order is searched or "
            f"set inside another model. {_SEARCH_OUTSIDE}, or use scikit-learn's ClassifierChain."
        )
    sizes = searched_values(model, "labelset_size")
    if isinstance(learner, RakelD) and any(n_labels % size for size in sizes):
        raise ValueError(
            f"RakelD fails in a search on a labelset_size that does not divide {n_labels}. "
            f"{_SEARCH_OUTSIDE}."
        )


def with_both_classes(labels: Array, constants: Array, sample_weight: Array | None) -> Array:
    """Flip each constant label in one row, since many bases refuse a single class.

    This is for a base that cannot lose labels, as with a fixed partition. What it learns
    for them is never used. The row has the commonest label set, so no other set is lost.
    """
    if (constants < 0).all():
        return labels
    rows = np.arange(len(labels)) if sample_weight is None else np.flatnonzero(sample_weight)
    label_sets = np.packbits(labels[rows].astype(bool), axis=1)
    _, first, counts = np.unique(label_sets, axis=0, return_index=True, return_counts=True)
    targets = labels.copy()
    targets[rows[first[counts.argmax()]], constants >= 0] ^= 1
    return targets


def set_nested_seeds(model: Any, seed: int) -> None:
    """Give ``seed`` to every ``random_state`` in ``model`` that is unset."""
    parameters = model.get_params(deep=True)
    for name, value in parameters.items():
        owner, _, leaf = name.rpartition("__")
        if leaf == "random_state" and value is None:
            # Set on its owner, since the host's set_params loses deeply nested names.
            parameters.get(owner, model).set_params(random_state=seed)
