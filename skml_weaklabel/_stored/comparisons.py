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


def folder_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """Return the content of a ``settings.json`` in today's format."""
    if settings["format_version"] == 1:
        sets = {name: kept | _ADDED_TO_SETS for name, kept in settings["datasets"].items()}
        settings = settings | _ADDED | {"datasets": sets, "format_version": 2}
    if settings["format_version"] == 2:
        # Its methods have no record of their code, so their runs are shown but never reused.
        settings = settings | {"tuning": None, "same_code": {}, "format_version": 3}
    return settings


def comparison_state(state: dict[str, Any]) -> dict[str, Any]:
    """Add what a ``Comparison`` that an earlier release pickled lacks."""
    no_choices = state["failures"].iloc[:0].rename(columns={"error": "parameter"})
    chosen = no_choices.assign(value=None)
    return {"_mixed_versions": (), "n_reused": 0, "chosen": chosen} | state
