"""What several commands print alike."""

from typing import TYPE_CHECKING, TextIO

from .._core.messages import first_few, printable
from ._flags import Options

if TYPE_CHECKING:
    from ..adapt import PropensityClassifier
    from ..dataset import Dataset
    from ..recovery import PropensityRecoverer
    from ..review import Review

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


def print_answers(count: int) -> None:
    if count:
        print(f"Answers used: {count}")


def print_missing(estimator: "PropensityClassifier | PropensityRecoverer") -> None:
    from ..review import NO_ANSWERS_CAVEAT

    interval = estimator.missing_rate_interval_
    is_given = estimator.missing_rate is not None or estimator.cardinality is not None
    is_stated = is_given and interval is None  # Answers may overrule what was stated.
    line = (
        f"Missing, as {'stated' if is_stated else 'estimated'}: {estimator.missing_rate_:.0%} of "
        f"the positives, so a row has {estimator.cardinality_:.2f} labels on average"
    )
    if is_stated:
        print(line)
    elif interval is None:
        print(f"{line}.\n{NO_ANSWERS_CAVEAT}")
    else:
        print(f"{line}. The share's 95% interval is {interval[0]:.0%} to {interval[1]:.0%}.")


def review_summary(review: "Review", options: Options) -> str:
    is_given = "missing_rate" in options or "cardinality" in options
    if is_given and review.missing_rate_interval_ is None:
        return f"Missing, as stated: {review.missing_rate_:.0%} of the true tags"
    return review.summary()
