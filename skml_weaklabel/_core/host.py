"""Every workaround for a fault or quirk of scikit-multilearn, in version 0.2.0 or its fork.

None of them patches the host, since a patch would be lost in worker processes.
"""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from skmultilearn.base import MLClassifierBase
from skmultilearn.ensemble import (
    LabelSpacePartitioningClassifier,
    MajorityVotingClassifier,
    RakelD,
    RakelO,
)
from skmultilearn.problem_transform import BinaryRelevance, ClassifierChain

from .arrays import Array


def is_ours(model: Any) -> bool:
    """Tell this package's classifiers, which need no workaround, from all others."""
    return isinstance(model, MLClassifierBase) and hasattr(model, "_parameter_rules")


def follows_host(model: Any) -> bool:
    """Whether a model keeps the host's contract: sparse input, and a matrix of labels."""
    return isinstance(model, MLClassifierBase)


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
    is_partitioned = isinstance(model, LabelSpacePartitioningClassifier)
    return is_partitioned and not follows_host(model.classifier)


def binary_members(model: Any) -> list[Any] | None:
    """Return the fitted classifiers of a ``BinaryRelevance``, which hides their margins."""
    return model.classifiers_ if type(model) is BinaryRelevance else None


def training_order(model: Any, n_labels: int) -> Array:
    """Return the labels to train ``model`` on, and take a chain's own order away from it."""
    if isinstance(model, ClassifierChain) and model.order is not None:
        # Version 0.2.0 answers in chain order and its fork in label order; now they are one.
        order, model.order = np.asarray(model.order), None
        if sorted(order) != list(range(n_labels)):
            raise ValueError(f"The chain's order must list each of the {n_labels} labels once.")
        return order
    if isinstance(model, RakelD):
        # Version 0.2.0 needs label sets of one size, so the first labels fill the gap.
        size = model.labelset_size
        return np.resize(np.arange(n_labels), -(-n_labels // size) * size)
    return np.arange(n_labels)


def with_both_classes(labels: Array, constants: Array, sample_weight: Array | None) -> Array:
    """Flip each constant label in one row, since many bases refuse a single class.

    Dropping such labels would break chain orders and fixed partitions. What the base learns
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


@contextmanager
def seeded_globals(seed: int | None) -> Iterator[None]:
    """Seed the global generators, which the host's RAkEL draws from, and restore them after."""
    if seed is None:
        yield
        return
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002
