"""Checking the methods and base classifiers of a comparison, and naming them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from .._foreign.cloning import faithful_clone
from .._foreign.nested import is_search
from ..adapt import PropensityClassifier
from ..model_selection import TunedThresholds
from ._choices import CLASSIFIERS, METHODS, make

#: These see the true training labels, or their number, so they take no part in any contest.
ORACLES = ("complete", "oracle_threshold")
#: The classifier column of a method that needs no base.
NO_BASE = "none"

#: These are built around each base classifier, and learn from the weak labels themselves.
WRAPPERS: dict[str, Any] = {
    "tuned_threshold": TunedThresholds,
    "propensity_on_base": PropensityClassifier,
}


def needs_base(method: Any) -> bool:
    return isinstance(method, str) or hasattr(method, "fit_recover")


def is_built_in(model: Any) -> bool:
    """Tell an instance of one of our classes from a user's, even one that derives from ours."""
    return type(model).__module__.startswith("skml_weaklabel.")


def resolve(given: Any, kind: str) -> dict[str, Any]:
    """Return a method or classifier per name, from names, objects, pairs or a mapping."""
    known = METHODS if kind == "method" else CLASSIFIERS
    if isinstance(given, str):
        given = [name.strip() for name in given.split(",")]
    elif isinstance(given, Mapping):
        given = given.items()
    elif hasattr(given, "fit") or not isinstance(given, Iterable):
        given = [given]
    resolved: dict[str, Any] = {}
    for item in given:
        name, value = item if isinstance(item, tuple) else (_name_of(item), item)
        if isinstance(value, str) and value not in known:
            raise ValueError(f"There is no {kind} {value!r}. Choose from {', '.join(known)}.")
        if not isinstance(value, str):
            _check_object(value, kind)
        if not isinstance(name, str) or not name or name in resolved:
            raise ValueError(
                f"Each {kind} needs a name of its own, which {name!r} is not. Pass a dict from "
                f"names to {kind}s."
            )
        is_oracle = isinstance(value, str) and value in ORACLES
        if name == NO_BASE or ((name in ORACLES or is_oracle) and name != value):
            raise ValueError(
                f"The names {', '.join([*ORACLES, NO_BASE])} are reserved, and the oracles keep "
                f"theirs. Change {name!r}."
            )
        resolved[name] = make(value) if isinstance(value, str) else value
    if not resolved:
        raise ValueError(f"Give at least one {kind}, such as {next(iter(known))!r}.")
    return resolved


def _name_of(item: Any) -> str:
    return item if isinstance(item, str) else type(item).__name__


def _check_object(value: Any, kind: str) -> None:
    classifies = hasattr(value, "fit") and hasattr(value, "predict")
    recovers = kind == "method" and hasattr(value, "fit_recover")
    if is_search(value) and not classifies:
        raise ValueError(
            f"A search cannot score {type(value.estimator).__name__} without a classifier. Pass "
            "the recoverer itself, and its grid as tune={name: grid}."
        )
    if isinstance(value, type) or not (classifies or recovers):
        wanted = "fit_recover, or fit and predict" if kind == "method" else "fit and predict"
        raise ValueError(f"A {kind} must be a name or an instance with {wanted}; got {value!r}.")
    try:
        faithful_clone(value)
    except (AttributeError, RuntimeError, TypeError) as error:
        raise ValueError(
            f"The {kind} {type(value).__name__} cannot be cloned ({error}). Its __init__ must "
            "store each argument unchanged, under the argument's name."
        ) from error


def check_entry_names(methods: dict[str, Any], classifiers: dict[str, Any]) -> None:
    pairs = [entry_name(m, c) for m in methods if needs_base(methods[m]) for c in classifiers]
    for name, count in Counter([*methods, *pairs]).items():
        if count > 1:
            raise ValueError(f"Two columns of the tables would be named {name!r}. Rename one.")


def entry_name(method: str, classifier: str) -> str:
    return method if classifier == NO_BASE else f"{method} + {classifier}"
