"""Checking the name of a control before any run is done."""

from pathlib import Path
from typing import Any

from ._answers import takes_answers
from ._budget import Budget
from ._choices import METHODS
from ._entries import control_entry
from ._folder import Folder
from ._methods import NO_BASE, needs_base, resolve


def check_control(control: str, options: dict[str, Any]) -> None:
    """Refuse a control that ``overview`` would refuse after ``compare(**options)``."""
    held = Folder(Path(options["out"])).methods() if options.get("out") else {}
    by_default = [name for name in held if name in METHODS] or list(METHODS)
    methods = resolve(options.get("methods") or by_default, "method")
    budget = Budget(options.get("rows_budget") or 0, options.get("answers_budget") or 0)
    if budget:
        methods |= {budget.name_for(name): m for name, m in methods.items() if takes_answers(m)}
    has_base = {name: stored["needs_base"] for name, stored in held.items()}
    has_base |= {name: needs_base(method) for name, method in methods.items()}
    bases = list(resolve(options["classifiers"], "classifier"))
    if control in has_base:
        # Each base gets a table of its own, in which a method's name is enough.
        bases = bases[:1]
    entries = [(m, base) for m in has_base for base in (bases if has_base[m] else [NO_BASE])]
    control_entry(control, entries)
