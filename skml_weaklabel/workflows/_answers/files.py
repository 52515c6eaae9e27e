"""Reading a person's answers from files."""

from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

import numpy as np

from ..._labels.answers import Answers
from ..._labels.known import Labels
from ...dataset import Dataset
from .cells import read_cells
from .rows import read_rows
from .samples import lines_of_files
from .sheet import Sheet


def read_answers(paths: Sequence[Path], data: Dataset, known: Labels) -> Answers:
    """Read the answers in some files. They add up, and the later answer stands."""
    files = []
    for path in paths:
        sheet = Sheet(path, data)
        entries = (read_rows if sheet.is_about_rows else read_cells)(sheet, known)
        sheet.check_fit(entries)
        files.append((path, entries))
    return Answers.of_lines(known.shape, lines_of_files(files, known.shape[0]))


def count_answers(answers: Answers) -> tuple[int, int]:
    """Return the number of checked rows, and of answered cells in the other rows."""
    rows, _, _ = answers.standing
    return len(answers.checked_rows), int(np.isin(rows, answers.checked_rows, invert=True).sum())


def unused_name(folder: Path, earlier: list[Path], stem: str = "answers") -> str:
    """Name a new answers file so that moving it into ``folder`` replaces no earlier round."""
    taken = {path.name for path in earlier}
    names = chain([f"{stem}.csv"], (f"{stem}-{number}.csv" for number in count(2)))
    return next(name for name in names if name not in taken and not (folder / name).exists())
