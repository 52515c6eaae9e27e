"""Bringing the folders and pickles of earlier releases' comparisons up to date."""

from typing import Any

# What format 2 added to the settings and to each data set, with the values that format 1 implies.
_ADDED: dict[str, Any] = {
    "own_scheme": None,
    "own_measures": {},
    "wrong": None,
    "truth": False,
    "fixed_splits": False,
}
_ADDED_TO_SETS = {"is_table": False, "truth": None, "splits": None}
# The parameters that our estimators have gained since 0.1.0, with their defaults.
_PARAMETERS_ADDED_LATER = {
    **dict.fromkeys(["text", "embed", "embed_prompt", "roles", "hierarchy", "guide"]),
    **dict.fromkeys(["judge", "judge_model", "judge_budget", "judge_answers"]),
    "untagged": "auto",
}


def folder_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the content of a ``settings.json`` in today's format."""
    if settings["format_version"] != 1:
        return settings
    sets = {name: kept | _ADDED_TO_SETS for name, kept in settings["datasets"].items()}
    return settings | _ADDED | {"datasets": sets, "format_version": 2}


def is_unset_newcomer(parameter: str, value: Any) -> bool:
    """Tell a parameter that an earlier release lacked, whose fingerprints must still match."""
    is_plain = value is None or isinstance(value, str)
    return is_plain and (parameter, value) in _PARAMETERS_ADDED_LATER.items()


def comparison_state(state: dict[str, Any]) -> dict[str, Any]:
    """Add what a ``Comparison`` that an earlier release pickled lacks."""
    no_choices = state["failures"].iloc[:0].rename(columns={"error": "parameter"})
    chosen = no_choices.assign(value=None)
    return {"_mixed_versions": (), "n_reused": 0, "chosen": chosen} | state
