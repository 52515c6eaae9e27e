"""Bringing the attributes in an earlier release's pickle of a ``Dataset`` up to date."""

from typing import Any

_RENAMED = {"_schema": "_origin"}


def dataset_state(state: dict[str, Any]) -> dict[str, Any]:
    """Give a data set today's names, and the default of each field added since."""
    defaults: dict[str, Any] = {"roles": {}, "sparse_labels": False, "groups": None}
    return defaults | {_RENAMED.get(name, name): value for name, value in state.items()}
