"""Keeping a person's answers from being overwritten."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ..._io.writing import is_same_file
from ..._labels.answers import SAMPLED, VOLUNTEERED
from ..._labels.tags import tag_key
from ...dataset import read_strings
from ...judge import is_judges_file
from .cells import verdict_of
from .columns import ANSWER, CHOSEN, KEY, LABEL, REVIEWER, ROW, TAGS, TIME, column
from .tables import AnswerTable


def protect_answers(output: Path, paths: Sequence[Path] = ()) -> None:
    """Refuse an output that is one of the answers files, or that holds answers of its own."""
    if not output.is_file():
        return
    is_given = any(is_same_file(output, path) for path in paths)
    if is_given or is_judges_file(output) or _holds_answers(output):
        raise FileExistsError(
            f"{output} is a file of answers, and those are never replaced, not even by force. "
            "Choose another name for the output."
        )


def _holds_answers(path: Path) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            table = read_strings(path, [ANSWER], [TAGS])
    except (ValueError, ImportError):
        # Questions that an edit has made unreadable may still hold answers.
        with path.open("rb") as file:
            first_line = file.readline(2**16).replace(b"\0", b"").lower()
        return KEY.encode() in first_line and not first_line.startswith(b"<")
    if ANSWER not in table:
        return _answers_rows(table)
    return AnswerTable(path, table).has_both_kinds or _answers_cells(table)


def _answers_cells(table: pd.DataFrame) -> bool:
    if column(table, KEY, ROW):
        return any(table[ANSWER])
    return bool(column(table, LABEL)) and any(map(verdict_of, table[ANSWER]))


def _answers_rows(table: pd.DataFrame) -> bool:
    """Tell checked rows from an ordinary table with tags, which has something to learn from."""
    chosen = column(table, CHOSEN)
    says_how = chosen and not {SAMPLED, VOLUNTEERED}.isdisjoint(map(tag_key, table[chosen]))
    is_bare = all(column(["id", ROW, TAGS, REVIEWER, TIME], name) for name in table)
    return bool(column(table, KEY) or says_how or is_bare) and any(table[TAGS])
