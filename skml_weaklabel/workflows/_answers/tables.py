"""A file of answers as a table of text, before it is set beside any data."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from ..._core.messages import with_options
from ..._io.writing import unmark_formula
from ..._labels.tags import tag_key
from ...dataset import read_strings
from ...judge import is_judges_file
from .columns import ANSWER, KEY, LABEL, NEW_TAGS, TAGS, column
from .written_tags import parted

#: Where ``review`` writes unless it is told otherwise.
USUAL_JOURNAL = Path("answers.csv")


@dataclass(frozen=True, eq=False)
class AnswerTable:
    path: Path
    #: Indexed by the line, or the workbook's row.
    cells: pd.DataFrame

    @classmethod
    def read(cls, path: Path) -> "AnswerTable":
        if is_judges_file(path):
            raise ValueError(
                f"{path} holds a judge's model-labelled answers, which never count as a person's. "
                + with_options("Give it as `judge_answers=`, with the same `judge=`.")
            )
        return cls(path, read_strings(path, [LABEL, ANSWER], [TAGS]))

    @property
    def has_both_kinds(self) -> bool:
        """Whether it holds rows and single answers. In other files, ``tags`` may be the data's."""
        return all(column(self.cells, name) for name in (LABEL, ANSWER, TAGS, NEW_TAGS))

    def parts(self) -> list["AnswerTable"]:
        """Return tables of one kind each."""
        return [part for part in self.split() if len(part.cells)] if self.has_both_kinds else [self]

    def split(self) -> tuple["AnswerTable", "AnswerTable"]:
        """Return the single answers and the rows of a table that has both kinds."""
        spelling = {column(self.cells, name): name for name in (LABEL, ANSWER, TAGS)}
        cells = self.cells.rename(columns=spelling)
        is_single = (cells[LABEL] != "") | (cells[ANSWER] != "")
        singles = cells[is_single].drop(columns=TAGS)
        rows = cells[~is_single].drop(columns=[LABEL, ANSWER])
        return replace(self, cells=singles), replace(self, cells=rows)

    def declared_tags(self) -> list[str]:
        """Return the tags that its lines say were made on purpose."""
        own = column(self.cells, NEW_TAGS)
        # Without our keys, the column may have been copied from the data.
        cells = self.cells[own].unique() if own and column(self.cells, KEY) else []
        return [name for cell in cells for name in parted(unmark_formula(cell))]


def is_journal(path: Path) -> bool:
    """Tell the file that ``review`` writes from other files of answers."""
    try:
        return AnswerTable.read(path).has_both_kinds
    except (ValueError, OSError):
        return False


def made_tags(tables: Iterable[AnswerTable], names: Sequence[str]) -> list[str]:
    """Return the tags that reviewers made and ``names`` lacks, each in its first spelling."""
    spellings: dict[str, str] = {}
    for table in tables:
        for name in table.declared_tags():
            spellings.setdefault(tag_key(name), name)
    taken = set(map(tag_key, names)) if spellings else set()
    return [name for key, name in spellings.items() if key not in taken]
