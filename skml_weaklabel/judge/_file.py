"""The CSV file of model-labelled answers, which grows by a line as each one comes."""

import math
import os
import tempfile
import threading
from pathlib import Path

import pandas as pd

from .._core.messages import with_options
from .._io.cache import cache_folder
from .._io.errors import FileError, shown
from .._io.writing import csv_lines, is_stream, require_folder_of, unmark_formula, write_text
from ..dataset import read_strings
from ._question import DECIMALS, WORDS, Reply
from ._rows import one_line

# The reply comes last, so that a line which has it is whole. The tag is only there for people.
_COLUMNS = ("model_labelled_by", "row_hash", "tag", "tag_hash", "chance_of_yes", "reply")
_JUDGE, _ROW, _, _TAG, _CHANCE, _REPLY = _COLUMNS
_HEADER = csv_lines([_COLUMNS]).encode()
# With these in front, no spreadsheet takes a hash for a number.
_BEFORE_ROW, _BEFORE_TAG = "r", "t"

#: The hashes of a row's content, and of a tag with its description.
Cell = tuple[str, str]


def is_judges_file(path: Path) -> bool:
    """Tell by its heading whether a text file holds a judge's answers, in any encoding."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(2**12).replace(b"\0", b"").lower()
    return any(_JUDGE.encode() in line and _TAG.encode() in line for line in start.splitlines())


def check_file(path: Path) -> None:
    """Refuse a path that a judge's answers cannot be added to."""
    advice = with_options("Give `judge_answers=` another name, such as judged.csv.")
    if path.is_file() and path.stat().st_size and not is_judges_file(path):
        fault = f"{path} holds something other than a judge's answers, and is left as it is. "
        raise ValueError(fault + advice)
    require_folder_of(path)
    if is_stream(path) or path.suffix.lower() != ".csv":
        raise ValueError(f"A judge's answers go in a .csv file, and {path} is none. " + advice)


def file_in_the_cache(judge: str) -> Path:
    folder = cache_folder() / "judges"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{_hash_in(judge)}.csv"


class AnswerLog:
    """One judge's answers in a file, which may hold those of other judges too."""

    def __init__(self, path: str | os.PathLike[str], judge: str) -> None:
        self.path, self._judge = Path(path).expanduser(), judge
        self._lock = threading.Lock()

    def read(self) -> dict[Cell, Reply]:
        replies, table = {}, self._table()
        lines = table[[_JUDGE, _ROW, _TAG, _CHANCE, _REPLY]].itertuples(name=None)
        for line, judge, row, tag, chance, word in lines:
            if _hash_in(judge) == _hash_in(self._judge):
                cell = self._hash(row, _BEFORE_ROW, line), self._hash(tag, _BEFORE_TAG, line)
                replies[cell] = self._reply(chance, word.strip().lower(), line)
        return replies

    def prepare(self) -> None:
        """Make the file fit to be added to: new, or as it was before a crash or a spreadsheet."""
        content = self._content()
        if not content:
            self._append(_HEADER)
        elif not (content.startswith(_HEADER) and content.endswith(b"\n") and _is_utf8(content)):
            table = self._table()
            names = [*_COLUMNS, *(name for name in table if name not in _COLUMNS)]
            write_text(self.path, csv_lines([names, *table[names].map(unmark_formula).to_numpy()]))

    def add(self, cell: Cell, tag: object, reply: Reply) -> None:
        chance = "" if math.isnan(reply.chance) else f"{reply.chance:.{DECIMALS}f}"
        row_hash, tag_hash = _BEFORE_ROW + cell[0], _BEFORE_TAG + cell[1]
        line = [self._judge, row_hash, one_line(str(tag)), tag_hash, chance, reply.word]
        self._append(csv_lines([line]).encode())

    def _append(self, content: bytes) -> None:
        with self._lock, self.path.open("ab") as file:
            file.write(content)

    def _content(self) -> bytes:
        return self.path.read_bytes() if self.path.exists() else b""

    def _table(self) -> pd.DataFrame:
        content = self._content()
        whole = _without_torn_line(content)
        if whole in (b"", _HEADER):
            return pd.DataFrame(columns=list(_COLUMNS))
        if whole == content:
            return read_strings(self.path, _COLUMNS)
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, self.path.name)
            copy.write_bytes(whole)
            return read_strings(copy, _COLUMNS)

    def _hash(self, text: str, start: str, line: int) -> str:
        text = text.strip().lower()
        if not text.startswith(start):
            raise self._damaged(f"{shown(text)} is no hash", line)
        return text.removeprefix(start)

    def _reply(self, text: str, word: str, line: int) -> Reply:
        if word not in WORDS:
            raise self._damaged(f"The reply {shown(word)} is none of {', '.join(WORDS)}", line)
        if word not in ("yes", "no"):
            return Reply(math.nan, word)
        chance = float(pd.to_numeric(text.strip().replace(",", "."), errors="coerce"))
        if not (0.5 <= chance <= 1 if word == "yes" else 0 <= chance <= 0.5):
            raise self._damaged(f"{shown(text)} is no probability that goes with {word!r}", line)
        return Reply(chance, word)

    def _damaged(self, fault: str, line: int) -> FileError:
        advice = "Delete the line, and it is asked again. A person's answers go in their own file."
        return FileError(f"{fault}. {advice}", line, str(self.path))


def _hash_in(judge: str) -> str:
    """Return the end of a judge's name. A spreadsheet may garble the words before it."""
    return judge.rpartition("#")[2].strip().lower()


def _without_torn_line(content: bytes) -> bytes:
    """Drop the last line of a file as we write it, if a crash has cut it short."""
    whole, end, last = content.rpartition(b"\n")
    is_ours = content.startswith(_HEADER.rstrip())
    cells = last.rstrip().split(b",")
    has_reply = len(cells) >= len(_COLUMNS) and any(word.encode() in cells[5:] for word in WORDS)
    return whole + end if is_ours and end and not has_reply else content


def _is_utf8(content: bytes) -> bool:
    return content.decode("utf-8", "ignore").encode() == content
