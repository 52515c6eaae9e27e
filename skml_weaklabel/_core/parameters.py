"""Declaring parameters, and checking their values."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, TypeAlias, TypeVar, dataclass_transform

import numpy as np

from .messages import Message, Option

_Estimator = TypeVar("_Estimator")
#: A caller's dict, in which successive fits on the same rows keep their costly part.
Cache: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Rule:
    """What a parameter must be, in words and as a test. Combine rules with ``|``."""

    description: str
    accepts: Callable[[Any], bool]

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            f"{self.description} or {other.description}",
            lambda value: self.accepts(value) or other.accepts(value),
        )

    def check(self, name: str, value: Any, owner: str = "") -> None:
        if not self.accepts(value):
            demand = f" must be {self.description}; got {value!r}."
            raise ValueError(Message(f"{owner}'s " if owner else "", Option(name), demand))


def integer(minimum: int) -> Rule:
    return Rule(
        f"an integer of at least {minimum}",
        lambda value: _is_a(value, Integral) and value >= minimum,
    )


def number(low: float, high: float = math.inf, ends: str = "[]") -> Rule:
    """A finite number in an interval; ``ends`` gives its brackets, such as ``"(]"``."""

    def accepts(value: Any) -> bool:
        if not _is_a(value, Real) or not math.isfinite(value):
            return False
        above = value >= low if ends[0] == "[" else value > low
        return above and (value <= high if ends[1] == "]" else value < high)

    closing = ")" if math.isinf(high) else ends[1]
    return Rule(f"a number in {ends[0]}{low:g}, {high:g}{closing}", accepts)


def one_of(*options: str) -> Rule:
    return Rule(
        "one of " + ", ".join(map(repr, options)),
        lambda value: isinstance(value, str) and value in options,
    )


def instance_with(*methods: str) -> Rule:
    return Rule(
        f"an estimator instance with {' and '.join(methods)}",
        lambda value: not isinstance(value, type) and all(hasattr(value, m) for m in methods),
    )


def _is_a(value: Any, kind: type) -> bool:
    return isinstance(value, kind) and not isinstance(value, bool)


NONE = Rule("None", lambda value: value is None)
BOOLEAN = Rule("True or False", lambda value: isinstance(value, bool | np.bool_))
CALLABLE = Rule("a callable", callable)
POSITIVE = number(0, ends="()")
NON_NEGATIVE = number(0)
N_JOBS = NONE | Rule("a non-zero integer", lambda value: _is_a(value, Integral) and value != 0)
SEED = NONE | integer(0) | Rule("a RandomState", lambda v: isinstance(v, np.random.RandomState))

CACHE = NONE | Rule("a dict", lambda value: isinstance(value, dict))

#: Parameters that mean the same in every estimator that has them.
_COMMON_RULES = {
    "k": integer(1),
    "max_iter": integer(1),
    "smoothing": POSITIVE,
    "metric": CALLABLE
    | Rule(
        "the name of a distance between feature rows",
        lambda value: isinstance(value, str) and value != "precomputed",
    ),
    "neighbors": NONE | instance_with("fit", "kneighbors"),
    "sparse_output": BOOLEAN,
    "n_jobs": N_JOBS,
    "random_state": SEED,
    "verbose": BOOLEAN | integer(0),
}


@dataclass_transform(eq_default=False)
def with_parameters(cls: type[_Estimator]) -> type[_Estimator]:
    """Give an estimator the ``__init__`` that scikit-learn asks for, from its annotations."""
    dataclass(cls, eq=False, repr=False, match_args=False)
    # Dask and pandas take a dataclass apart by its fields, which would drop all that was fitted.
    del cls.__dataclass_fields__  # type: ignore[attr-defined]
    return cls


def check_parameters(estimator: Any, rules: Mapping[str, Rule]) -> None:
    """Check an estimator's parameters against the common rules and its own."""
    check_values(estimator.get_params(deep=False), rules, type(estimator).__name__)


def check_values(values: Mapping[str, Any], rules: Mapping[str, Rule], owner: str = "") -> None:
    rules = {**_COMMON_RULES, **rules}
    for name, value in values.items():
        if name in rules:
            rules[name].check(name, value, owner)
