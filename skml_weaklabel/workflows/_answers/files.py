"""Reading a person's answers from files."""

from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

import numpy as np

from ..._core.arrays import Array
from ..._labels.answers import Answers
from ..._labels.known import Labels
from ...dataset import Dataset, Sample
from .cells import read_cells
from .matching import NamedRows
from .rows import read_rows
from .samples import lines_of_files
from .sheet import Sheet


class AnsweredRows:
    """Tells, for one part of the data after another, which rows some files may speak of."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self._paths = paths
        self._named: list[NamedRows] = []

    def __call__(self, part: Dataset, positions: Array) -> Array:
        # Any part has the columns by which a file's lines are understood.
        if not self._named:
            self._named = [Sheet(path, Sample.of_all(part)).named_rows() for path in self._paths]
        return np.any([named.among(part, positions) for named in self._named], axis=0)


def read_answers(paths: Sequence[Path], sample: Sample, known: Labels) -> Answers:
    """Read the answers in some files. They add up, and the later answer stands.

    ``sample`` must have all their ``AnsweredRows``, and ``known`` is its labels.
    """
    files = []
    for path in paths:
        sheet = Sheet(path, sample)
        entries = (read_rows if sheet.is_about_rows else read_cells)(sheet, known)
        sheet.check_fit(entries)
        files.append((path, entries))
    return Answers.of_lines(known.shape, lines_of_files(files, sample.n_rows_in_file))


def count_answers(answers: Answers) -> tuple[int, int]:
    """Return the number of checked rows, and of answered cells in the other rows."""
    rows, _, _ = answers.standing
    return len(answers.checked_rows), int(np.isin(rows, answers.checked_rows, invert=True).sum())


def unused_name(folder: Path, earlier: list[Path], stem: str = "answers") -> str:
    """Name a new answers file so that moving it into ``folder`` replaces no earlier round."""
    taken = {path.name for path in earlier}
    names = chain([f"{stem}.csv"], (f"{stem}-{number}.csv" for number in count(2)))
    return next(name for name in names if name not in taken and not (folder / name).exists())
