"""Copying other people's models, whichever conventions they keep."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

from sklearn.base import clone

from . import host
from .nested import is_model, parts
from .partitions import mend_partitions


def seeded_clone(estimator: Any, seed: int | None) -> Any:
    """Clone ``estimator`` and give ``seed`` to every ``random_state`` in it that is unset."""
    copy = faithful_clone(estimator)
    mend_partitions(copy)
    if seed is not None and is_model(copy):
        # A part may be unable to list its parameters. It is left to the global generators.
        with suppress(AttributeError):
            host.set_nested_seeds(copy, seed)
    return copy


def faithful_clone(estimator: Any) -> Any:
    """Clone a model, or copy it whole as the host does, if a clone would fail or lose settings."""
    if any(map(host.hides_parameters, parts(estimator))):
        return deepcopy(estimator)
    return clone(estimator, safe=False)
