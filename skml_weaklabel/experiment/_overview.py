"""All the main tables of a comparison, one after another."""

from typing import TYPE_CHECKING, Any

from .._core.messages import printable
from ._entries import Entry, chosen_entries
from ._formats import render
from ._methods import NO_BASE, ORACLES, entry_name
from ._printed import PrintedTable
from ._scores import MeanScores, entries_of
from ._settings import bases_shown
from ._tables import chosen_table, dataset_table, friedman_line, problem_table, score_table

if TYPE_CHECKING:
    from ._comparison import Comparison


def overview(
    comparison: "Comparison", format: str, control: str | None, methods: Any, digits: int
) -> str:
    settings, entries = comparison.settings, entries_of(comparison.settings)
    if methods is not None:
        entries = chosen_entries(methods, entries)
    parts: list[PrintedTable | str] = [dataset_table(settings)]
    for classifier in _classifiers(settings, entries, control):
        names = [
            entry_name(*e) for e in entries if classifier is None or e[1] in (classifier, NO_BASE)
        ]
        for measure in settings["measures"]:
            scores = MeanScores(comparison, measure, classifier, methods=names)
            parts += [score_table(scores, digits, control=control), friedman_line(scores)]
    parts += _recovery_tables(comparison, entries, control, digits)
    chosen = comparison.chosen
    is_kept = [
        entry in entries for entry in zip(chosen["method"], chosen["classifier"], strict=True)
    ]
    if any(is_kept):
        parts.append(chosen_table(chosen[is_kept]))
    if len(comparison.failures):
        parts.append(problem_table(comparison.failures, "Failures"))
    parts += map(printable, comparison._mixed_versions)
    comment = "% " if format == "latex" else ""
    return "\n\n".join(comment + p if isinstance(p, str) else render(p, format) for p in parts)


def _classifiers(
    settings: dict[str, Any], entries: list[Entry], control: str | None
) -> list[str | None]:
    """Return the bases that get tables of their own, or None if all must share one."""
    used = {base for _, base in entries}
    bases: list[str | None] = [base for base in bases_shown(settings) if base in used] or [NO_BASE]
    if control is None or len(bases) == 1:
        return bases
    is_in_each = (control, NO_BASE) in entries or all((control, base) in entries for base in bases)
    # Each of those tables must also hold a rival.
    has_rivals = all(
        any(method not in (control, *ORACLES) and own in (base, NO_BASE) for method, own in entries)
        for base in bases
    )
    return bases if is_in_each and has_rivals else [None]


def _recovery_tables(
    comparison: "Comparison", entries: list[Entry], control: str | None, digits: int
) -> list[PrintedTable]:
    recovering = set(comparison.recovery["method"])
    methods = list(dict.fromkeys(method for method, _ in entries if method in recovering))
    if not methods:
        return []
    if control is not None and control not in methods:
        control = next((e[0] for e in entries if entry_name(*e) == control), None)
    # A control that recovers no labels has no part in these tables.
    if control not in methods or len(methods) == 1:
        control = None
    return [
        score_table(MeanScores(comparison, measure, methods=methods), digits, control=control)
        for measure in ("recovery_accuracy", "recovery_micro_f1")
    ]
