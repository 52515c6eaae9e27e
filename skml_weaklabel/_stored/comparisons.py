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
_PARAMETERS_ADDED_LATER = ("text", "embed", "roles", "hierarchy")


def folder_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the content of a ``settings.json`` in today's format."""
    if settings["format_version"] != 1:
        return settings
    sets = {name: kept | _ADDED_TO_SETS for name, kept in settings["datasets"].items()}
    return settings | _ADDED | {"datasets": sets, "format_version": 2}


def is_unset_newcomer(parameter: str, value: Any) -> bool:
    """Tell a parameter that our estimators lacked in 0.1.0, whose fingerprints must still match."""
    return parameter in _PARAMETERS_ADDED_LATER and value is None


def comparison_state(state: dict[str, Any]) -> dict[str, Any]:
    """Add what a ``Comparison`` that release 0.1.0 pickled lacks."""
    return {"_mixed_versions": ()} | state
