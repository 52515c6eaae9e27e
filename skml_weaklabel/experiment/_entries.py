"""Finding the entries that a user names. An entry is a pair of a method and its base."""

from collections.abc import Iterable, Sequence
from typing import Any

from .._core.messages import Message, Option
from ._methods import ORACLES, entry_name

Entry = tuple[str, str]


def names_among(given: Any, known: Sequence[str], argument: str) -> list[str]:
    """Return the names in a list, or in text with commas, each of which must be known."""
    if isinstance(given, str) and given not in known:
        given = [name.strip() for name in given.split(",")]
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not names or any(name not in known for name in names):
        fault = next((f"has {name!r}" for name in names if name not in known), "is empty")
        raise ValueError(f"{argument} {fault}. Choose from {', '.join(map(repr, known))}.")
    return list(dict.fromkeys(names))


def chosen_entries(methods: Any, entries: list[Entry]) -> list[Entry]:
    """Return the entries of these methods, or of these names, in that order but oracles last."""
    known = dict.fromkeys([*(method for method, _ in entries), *(entry_name(*e) for e in entries)])
    names = names_among(methods, list(known), "methods")
    chosen = dict.fromkeys(entry for name in names for entry in _called(name, entries))
    return sorted(chosen, key=lambda entry: entry[0] in ORACLES)


def control_entry(control: Any, entries: list[Entry]) -> Entry:
    """Return the one entry that ``control`` names, by its method or in full."""
    rivals = [entry for entry in entries if entry[0] not in ORACLES]
    found = _called(control, rivals)
    if len(found) == 1 and len(rivals) > 1:
        return found[0]
    if len(rivals) < 2:
        fault = " needs a rival to be tested against. Compare two methods that are no oracles."
    elif found:
        fault = f" {control!r} has several bases. Choose from {_listed(found)}, or one classifier."
    else:
        what = "an oracle, which takes no part in tests" if control in ORACLES else "not compared"
        fault = f" {control!r} is {what}. Choose from {_listed(rivals)}."
    raise ValueError(Message(Option("control"), fault))


def _called(name: Any, entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if name in (entry[0], entry_name(*entry))]


def _listed(entries: list[Entry]) -> str:
    """Name each entry by its method, unless that has several bases."""
    methods = [method for method, _ in entries]
    names = [e[0] if methods.count(e[0]) == 1 else entry_name(*e) for e in entries]
    return ", ".join(map(repr, names))
