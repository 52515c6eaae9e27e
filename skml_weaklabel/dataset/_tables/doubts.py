"""Warnings about tables that load well, but may not mean what they are taken to."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from ..._core.arrays import Matrix
from ..._core.messages import Message, Option, with_options
from ..._io.errors import shown
from ..._labels.tags import repeats_tags, tag_key
from .notations import is_missing
from .table import Row, TableFile, cell_text, is_flag_column

_SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}
_MOST_ROWS_CHECKED = 2000
#: A few texts occur twice by chance, and get different tags.
_USUAL_SHARE_OF_REPEATS = 0.1


def warn_of_odd_tags(table: TableFile, column: str, rows: list[list[str]]) -> None:
    """Point out what is read as a tag, but is hardly meant as one."""
    counts = Counter(tag for row in rows for tag in row)
    in_company = {tag for row in rows if len(row) > 1 for tag in row}

    def doubt(tag: str, advice: str) -> None:
        cause = f"{shown(tag)} in the column {column!r} is read as a tag. "
        table.warn(cause + with_options(advice))

    for tag in sorted(counts):
        if tag in _SPREADSHEET_ERRORS:
            doubt(tag, "If it is a spreadsheet's error, mend or empty those cells.")
        elif is_missing(tag) and counts[tag] > 1 and tag not in in_company:
            doubt(tag, "If it means no tag, empty those cells, or little will seem to be missing.")
    later = sorted({tag for row in rows for tag in row[1:]})
    if later and all(tag[0] == "#" for tag in later) and any(tag[0] != "#" for tag in counts):
        doubt(later[0], "If its # only parts it from the tag before, state `tag_separator=';#'`.")
    if joined := sorted(tag for tag in counts if "><" in tag):
        doubt(joined[0], "It looks like several. Write them as a|b.")
    keys = set(map(tag_key, counts))
    punctuated = sorted(tag for tag in counts if tag.endswith(".") and tag_key(tag[:-1]) in keys)
    if punctuated:
        doubt(punctuated[0], "It also occurs without the full stop. If both are one, remove that.")
    for opening, closing in ("()", "[]", "{}"):
        opened = sorted(tag for tag in counts if tag.count(opening) > tag.count(closing))
        if opened and any(tag.count(closing) > tag.count(opening) for tag in counts):
            doubt(opened[0], "It looks like part of one. State `tag_separator=`, or write a|b.")


def warn_of_a_row_per_tag(
    table: TableFile, rows: list[Row], roles: dict[str, str], y: Matrix
) -> None:
    """Point out a table that repeats an item for each of its tags, as databases export them."""
    rows_at, labels_at = (y == 1).nonzero()
    if "text" not in roles.values() or len(set(rows_at)) < len(rows_at):
        return
    columns = [table.column(rows, name) for name in roles]
    labels_of = defaultdict(set)
    for row, label in zip(rows_at, labels_at, strict=True):
        labels_of[tuple(cell_text(cells[row]) for cells in columns)].add(label)
    n_repeated = sum(len(labels) > 1 for labels in labels_of.values())
    if n_repeated > max(_USUAL_SHARE_OF_REPEATS * len(labels_of), 2):
        table.warn(
            f"{n_repeated} items stand in several rows, each with another tag. They are read as "
            "separate items that lack each other's tags. Give an item one row, with tags as a|b."
        )


def warn_of_leaks(
    table: TableFile, rows: list[Row], roles: dict[str, str], names: Sequence[str]
) -> None:
    """Point out each feature that looks like a second copy of the labels."""
    keys = set(map(tag_key, names))
    sample = rows[:: len(rows) // _MOST_ROWS_CHECKED + 1]
    for name, role in roles.items():
        cells = table.column(sample, table.require(name, "a feature"))
        is_a_label = tag_key(name) in keys and is_flag_column(cells)
        if is_a_label or (role != "number" and repeats_tags(map(cell_text, cells), names)):
            table.warn(
                f"the column {name!r} looks like a second copy of the labels. As a feature it "
                "gives the answers away; leave it out "
                + Message("with ", Option("ignore", repr(name)))
                + ". If it holds further tags, join them to the others in one column."
            )
