"""What a user may choose about the method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any, Self

from .._core.arrays import Seed
from .._core.choices import UNTAGGED
from .._core.parameters import (
    NONE,
    POSITIVE,
    Rule,
    check_values,
    instance_with,
    integer,
    number,
    one_of,
)
from ..judge import JUDGE_RULES, NO_JUDGE, check_judge

#: By default, a missing label is added above this probability.
ADDING_THRESHOLD = 1 / 3
SETTING_RULES = {
    "estimator": NONE | instance_with("fit", "predict"),
    "missing_rate": NONE | Rule("a share in [0, 1), such as 0.3", number(0, 1, "[)").accepts),
    "cardinality": NONE | POSITIVE,
    "max_labels": NONE | integer(1),
    "untagged": one_of(*UNTAGGED),
    **JUDGE_RULES,
}


@dataclass(frozen=True)
class ModelSettings:
    """Each field is the parameter of that name in ``PropensityClassifier``."""

    estimator: Any = None
    missing_rate: float | None = None
    cardinality: float | None = None
    max_labels: int | None = None
    untagged: str = "auto"
    text: str | Sequence[str] | None = None
    embed: str | PathLike[str] | None = None
    embed_prompt: str | None = None
    roles: Mapping[str, Any] | None = None
    judge: Any = None
    judge_model: str | None = None
    judge_budget: int | None = None
    judge_answers: str | PathLike[str] | None = None
    n_jobs: int | None = None
    random_state: Seed = None
    verbose: bool = False

    def __post_init__(self) -> None:
        check_values(vars(self), SETTING_RULES)
        check_judge(self.judge, self.judge_model, self.judge_answers, self.judge_budget)

    def without_judge(self) -> Self:
        return replace(self, **NO_JUDGE)
