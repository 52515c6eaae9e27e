"""Bringing the attributes in an earlier release's pickle or model file up to date."""

from typing import Any

import numpy as np

from .._foreign.adapter import Adapter
from .._io.state import PART
from .first_learner import FIRST_LEARNER

State = dict[str, Any]
_RENAMED = {"recovered_labels_": "labels_", "recovery_scores_": "scores_"}


def estimator_state(state: State) -> State:
    """Give an estimator today's attributes. A parameter added since has its class's default."""
    state = {_RENAMED.get(name, name): value for name, value in state.items()}
    if state.get("package_version_") == "0.1.0":
        state.setdefault("_ancestors", None)
        if "cap_" in state:  # A propensity estimator, which then took no tables.
            state.setdefault("encoder_", None)
    if "cap_" in state:
        state.setdefault("assumptions_", [])
    if "coef_" in state and "feature_limits_" not in state:  # SMILE and FastTag clipped nothing.
        state["feature_limits_"] = np.outer([-np.inf, np.inf], np.ones(state["coef_"].shape[1]))
    if "_shift" in state:  # The PropensityClassifier of 0.1.0 stored these two apart.
        rows = {"shift": state.pop("_shift"), "positives_only": state.pop("_positives_only")}
        state["_new_rows"] = {PART: "new rows", **rows}
    if isinstance(state.get("_learner"), dict):
        state["_learner"] = _learner(state["_learner"])
    return state


def _learner(learner: State) -> State:
    if PART not in learner:
        return {PART: FIRST_LEARNER, "stored": learner}
    for committee in (learner.get("which_labels"), learner.get("any_label")):
        for scorer in committee["scorers"] if isinstance(committee, dict) else []:
            if scorer[PART] == "user's model" and not scorer.get("states"):
                adapters = (Adapter.around(model, len(own)) for own, model in scorer["models"])
                scorer["states"] = [adapter.state() for adapter in adapters]
    return learner
