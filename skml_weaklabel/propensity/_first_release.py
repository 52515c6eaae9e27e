"""Reading the learner that release 0.1.0 stored in its pickles."""

from typing import Any

from ._blend import Blend
from ._score import Learner
from ._scorers.forest import Forest
from ._scorers.kernel import KernelRidge
from ._scorers.network import Networks
from ._scorers.rules import Rules
from ._scorers.user_model import UserModel
from ._scorers.views import DenseScales, SparseScales

_SCORERS = {
    "kernel": KernelRidge,
    "forest": Forest,
    "network": Networks,
    "rules": Rules,
    "user": UserModel,
}
_VIEWS = {"first": "weighted", "second": "levelled"}


def learner_of_first_release(state: dict[str, Any]) -> Learner:
    kind = SparseScales if state["is_sparse"] else DenseScales
    scales = None if state["views"] is None else kind(**state["views"])
    any_label = _blend(state["rows"]) if "rows" in state else state["labelled_share"]
    return Learner(state["means"], state["is_sparse"], scales, _blend(state["labels"]), any_label)


def _blend(state: dict[str, Any]) -> Blend:
    scorers = []
    for kind, fields in state["members"]:
        if kind == "kernel":
            fields = {**fields, "view": _VIEWS[fields["view"]]}
        scorers.append(_SCORERS[kind](**fields))
    return Blend(scorers, **state["calibration"])
