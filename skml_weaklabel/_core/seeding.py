"""Making other libraries' estimators repeatable."""

import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import check_random_state

from .arrays import Seed


def draw_seed(random_state: Seed) -> int | None:
    """Return an integer seed, or ``None`` if the user gave none."""
    if isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31))
    return None if random_state is None else int(random_state)


def seeded_clone(estimator: Any, seed: int | None) -> Any:
    """Clone ``estimator`` and give ``seed`` to every ``random_state`` in it that is unset."""
    copy = clone(estimator, safe=False)
    if seed is not None and hasattr(copy, "get_params"):
        parameters = copy.get_params(deep=True)
        for name, value in parameters.items():
            owner, _, leaf = name.rpartition("__")
            if leaf == "random_state" and value is None:
                # Set on its owner, since the host's set_params loses deeply nested names.
                parameters.get(owner, copy).set_params(random_state=seed)
    return copy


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
