"""What several commands print alike."""

from typing import TYPE_CHECKING, TextIO

from .._core.messages import first_few, for_shell, printable
from ._flags import SETTING_FLAGS, Options

if TYPE_CHECKING:
    from ..dataset import Dataset
    from ..workflows import RecoverResult, TrainResult

_MEANINGS = {
    "positive_only": "a label that is not marked relevant counts as unknown",
    "nan": "labels marked irrelevant are known negatives, and only unknown cells are open",
}
MOST_NAMES = 12
_SET_ASIDE = ("identifier", "ignored")


def print_reading(
    data: "Dataset", *, every_column: bool = False, file: TextIO | None = None
) -> None:
    """Show how a file was understood, so that no column is set aside in silence."""
    columns: dict[str, list[str]] = {}
    for name, role in data.roles.items():
        columns.setdefault(role, []).append(printable(name))
    if columns:
        print("Columns by role:", file=file)
    for role, names in columns.items():
        most = len(names) if every_column or role in _SET_ASIDE else MOST_NAMES
        print(f"  {role:<12}{first_few(names, most)}", file=file)
    rows = data.y.shape[0]
    untagged = ((data.y == 1).sum(axis=1) == 0).sum()
    print(
        f"{untagged / max(rows, 1):.0%} of the rows have no tag ({untagged} of {rows})", file=file
    )
    encoding = data.label_encoding
    print(f"Label encoding: {encoding} ({_MEANINGS[encoding]})", file=file, flush=True)


def print_learned(result: "RecoverResult | TrainResult", options: Options) -> None:
    """Show which answers were used, and what is known of the missing tags."""
    counts = {"checked row(s)": result.n_checked_rows, "single answer(s)": result.n_single_answers}
    if used := " and ".join(f"{count} {unit}" for unit, count in counts.items() if count):
        print(f"Answers used: {used}")
    if result.findings:
        print_findings(result.findings, options)


def print_findings(findings: str, options: Options, file: TextIO | None = None) -> None:
    # A setting that was not given is a flag all the same.
    print(for_shell(findings, {*options, *SETTING_FLAGS}), file=file)
