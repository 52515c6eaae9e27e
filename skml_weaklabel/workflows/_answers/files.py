"""Reading a person's answers from files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..._core.arrays import Array
from ..._core.notices import Notify, warn
from ..._io.writing import numbered_names
from ..._labels.answers import Answers
from ..._labels.known import Labels
from ...dataset import Dataset, Sample
from .cells import read_cells
from .columns import ANSWER, TAGS
from .matching import NamedRows
from .rows import read_rows
from .samples import lines_of_files
from .sheet import AnswerFile, Sheet
from .tables import AnswerTable


class AnsweredRows:
    """Tells, for one part of the data after another, which rows some files may speak of."""

    def __init__(self, tables: Sequence[AnswerTable]) -> None:
        self._tables = [part for table in tables for part in table.parts()]
        self._named: list[NamedRows] = []

    def __call__(self, part: Dataset, positions: Array) -> Array:
        # Any part has the columns by which a file's lines are understood.
        if not self._named:
            self._named = [Sheet(each, Sample.of_all(part)).named_rows() for each in self._tables]
        is_named = np.zeros(len(positions), dtype=bool)
        for named in self._named:
            is_named |= named.among(part, positions)
        return is_named


def read_file(
    table: AnswerTable,
    sample: Sample,
    known: Labels,
    made_tags: Sequence[str] = (),
    notify: Notify = warn,
) -> AnswerFile:
    """Set a file beside the data.

    ``sample`` must have all its ``AnsweredRows``, and ``known`` is its labels. Both include the
    ``made_tags``, which only answers give.
    """
    entries = []
    for part in table.parts():
        sheet = Sheet(part, sample, made_tags, notify)
        own = (read_rows if sheet.is_about_rows else read_cells)(sheet, known)
        sheet.check_fit(own)
        entries += own
    # review's own file begins so if the first row is skipped.
    if not any(entry.is_answered for entry in entries) and not table.has_both_kinds:
        wanted = (
            f"each row's right tags in its column {TAGS!r}"
            if sheet.is_about_rows
            else f"yes or no in its column {ANSWER!r}"
        )
        notify(f"{table.path} holds no answers. Write {wanted}, and save it.")
    return AnswerFile(table.path, sorted(entries, key=lambda entry: entry.number))


def answers_of(
    files: Sequence[AnswerFile], sample: Sample, known: Labels, notify: Notify = warn
) -> Answers:
    """Return the answers in some files. They add up, and the later answer stands."""
    return Answers.of_lines(known.shape, lines_of_files(files, sample.n_rows_in_file, notify))


def count_answers(answers: Answers) -> tuple[int, int]:
    """Return the number of checked rows, and of answered cells in the other rows."""
    rows, _, _ = answers.standing
    return len(answers.checked_rows), int(np.isin(rows, answers.checked_rows, invert=True).sum())


def unused_name(folder: Path, earlier: list[Path], stem: str = "answers") -> str:
    """Name a new answers file so that moving it into ``folder`` replaces no earlier round."""
    taken = {path.name for path in earlier}
    names = numbered_names(stem, ".csv")
    return next(name for name in names if name not in taken and not (folder / name).exists())
