"""Which methods a call will run, given its budgets and what its folder holds."""

from pathlib import Path
from typing import Any

from ._answers import takes_answers
from ._budget import Budget, without_budget
from ._choices import METHODS
from ._entries import control_entry
from ._folder import Folder
from ._methods import NO_BASE, ORACLES, needs_base, resolve


def default_methods(held: dict[str, Any]) -> list[str]:
    """Return the built-in methods that a folder holds, or all of them for a new comparison."""
    built_in = [name for name in held if name in METHODS]
    if held and not built_in:
        raise ValueError(
            f"The folder holds only methods of your own ({', '.join(held)}), which it cannot "
            "rebuild. Pass the methods to run."
        )
    return built_in or list(METHODS)


def held_entries(held: dict[str, Any], methods: dict[str, Any]) -> dict[str, Budget]:
    """Return the name and budget of each further entry that a folder has for these methods."""
    budgets = {name: Budget.of(stored) for name, stored in held.items()}
    return {name: b for name, b in budgets.items() if b and without_budget(name) in methods}


def entries_with(budget: Budget, methods: dict[str, Any]) -> dict[str, Budget]:
    """Return the name and budget of a second entry for each method that can use answers."""
    if not budget:
        return {}
    found = {budget.name_for(name): budget for name, m in methods.items() if takes_answers(m)}
    if not found:
        raise ValueError("None of these methods takes answers. Add one, such as 'propensity'.")
    if taken := found.keys() & methods.keys():
        raise ValueError(f"Two methods would be named {taken.pop()!r}. Rename one.")
    return found


def without_oracles(methods: dict[str, Any], were_asked_for: bool) -> dict[str, Any]:
    if were_asked_for and set(methods) & set(ORACLES):
        raise ValueError(
            f"{' and '.join(ORACLES)} need the true labels, and this data has unknown ones. "
            "Leave them out."
        )
    return {name: method for name, method in methods.items() if name not in ORACLES}


def check_control(control: str, options: dict[str, Any]) -> None:
    """Refuse a control that ``overview`` would refuse after ``compare(**options)``."""
    held = Folder(Path(options["out"])).methods() if options.get("out") else {}
    methods = resolve(options.get("methods") or default_methods(held), "method")
    budget = Budget(options.get("rows_budget") or 0, options.get("answers_budget") or 0)
    methods |= {name: methods[without_budget(name)] for name in entries_with(budget, methods)}
    has_base = {name: stored["needs_base"] for name, stored in held.items()}
    has_base |= {name: needs_base(method) for name, method in methods.items()}
    bases = list(resolve(options["classifiers"], "classifier"))
    if control in has_base:
        # Each base gets a table of its own, in which a method's name is enough.
        bases = bases[:1]
    entries = [(m, base) for m in has_base for base in (bases if has_base[m] else [NO_BASE])]
    control_entry(control, entries)
