"""Keeping an earlier round from being left out.

Questions that were chosen after some answers name the files of those answers. Since files get
renamed, each is also known by its last answered line.
"""

import re
from collections.abc import Iterable, Sequence

from ..._core.messages import with_options
from ..._io.writing import unmark_formula
from .columns import FOLLOWS
from .sheet import AnswerFile, Entry
from .written_tags import joined, parted

_EARLIER = re.compile(r"(?P<name>.+?) \((?P<line>round [0-9]+, .*)\)", re.DOTALL)


def follows_cell(files: Iterable[AnswerFile]) -> str:
    """Return what questions that follow these files hold in their column ``follows``."""
    answered = ((file.path.name, [e for e in file.entries if e.is_answered]) for file in files)
    return joined([f"{name} ({_line(entries[-1])})" for name, entries in answered if entries])


def require_earlier_rounds(files: Sequence[AnswerFile]) -> None:
    lines = {_line(entry) for file in files for entry in file.entries if entry.is_answered}
    for file in files:
        others = {other.path.name for other in files if other is not file}
        cells = {entry.cells.get(FOLLOWS, "") for entry in file.entries}
        named = {name for cell in cells for name in parted(unmark_formula(cell))}
        for earlier in filter(None, map(_EARLIER.fullmatch, sorted(named))):
            if earlier["name"] not in others and earlier["line"] not in lines:
                raise ValueError(
                    f"{file.path} goes on from {earlier['name']}, whose answers would be left out. "
                    + with_options("Give that file as `answers=` too, before this one. ")
                    + f"To do without it, delete the column {FOLLOWS!r} from {file.path.name}."
                )


def _line(entry: Entry) -> str:
    return f"round {entry.question.round}, {entry.row_name}"
