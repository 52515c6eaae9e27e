"""The file of answers that a served review writes: whole rows and single answers, as they come.

The file is replaced as a whole at each answer. So neither a kill nor a full disk leaves half a
line in it, and other commands can read it at any time.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..._io.writing import atomic_file, csv_lines, unmark_formula
from ..._labels.answers import SAMPLED
from .._answers import columns as named
from .._answers.choosing import Draw
from .._session import Session
from .cards import Subject
from .changes import signature
from .claim import require_ours
from .lines import OUR_COLUMNS, LineFormat, Said, said_in

# A correction leaves its question's place in the sample as it is.
_OF_THE_QUESTION = (named.CHOSEN, named.ROUND, named.DRAW, named.SUGGESTED)


class _Line(NamedTuple):
    cells: dict[str, Any]
    #: As it stands in the file.
    stored: bytes
    #: None if its row or its tag is gone from the data.
    said: Said | None

    @property
    def identity(self) -> tuple[str, ...]:
        return tuple(self.cells.get(name, "") for name in (named.KEY, named.LABEL, named.TIME))


class _Round(NamedTuple):
    """A run of questions that were all drawn, or all chosen by the model."""

    number: int
    chosen: str = ""
    n_questions: int = 0


class Journal:
    """``earlier`` is a session with the files of answers that came before this one."""

    def __init__(self, earlier: Session, path: Path) -> None:
        self.path, self._earlier = path, earlier
        self._lines: list[_Line] = []
        self._round = _Round(0)
        #: The answer that stands for each subject, or else its skip. The oldest comes first.
        self.standing: dict[Subject, Said] = {}
        self.checked_rows: set[int] = set()
        self._last_line: dict[Subject, int] = {}
        self._subjects_of: dict[int, list[Subject]] = {}

        self.format = LineFormat(earlier)
        self._columns = self.format.columns

    def session(self) -> Session:
        """Return a session with all the answers that are on disk now."""
        own = [self.path] if signature(self.path) else []
        return self._earlier.with_answer_files([*self._earlier.answer_files, *own])

    def open(self) -> Session:
        """Read the file, if there is one. Return the session that has read it."""
        before, session = signature(self.path), self.session()
        last_round = session.answers.last_round
        lines = self._read(session) if before else []
        # The data may have changed since the last round, so what follows is a sample of its own.
        self._round = _Round(max(self._round.number, last_round, *_rounds(lines)))
        self._take(lines, before)
        return session

    def about(self, row: int) -> list[Said]:
        """Return what stands for a row and for its single tags, the latest last."""
        own = (self.standing[subject] for subject in self._subjects_of.get(row, ()))
        return sorted(own, key=lambda said: said.time)

    def in_force(self) -> list[Said]:
        """Return all that stands, without the single answers that a row's check has replaced."""
        checked_at = {row: self.standing[row, None].time for row in self.checked_rows}
        return [
            said for said in self.standing.values() if said.time >= checked_at.get(said.row, "")
        ]

    def version(self, row: int) -> str:
        """Return a text that changes with each answer about a row."""
        return " ".join(said.time for said in self.about(row))

    def catch_up(self) -> bool:
        """Take in another program's edits, put back any line that it dropped, and tell if it did.

        A spreadsheet that was opened an hour ago would otherwise save over that hour's answers.
        """
        if signature(self.path) == self._signature:
            return False
        known = self._lines
        self.open()
        present = {line.identity for line in self._lines}
        if dropped := [line for line in known if line.identity not in present]:
            lines = self._lines + [self._line(line.cells, line.said) for line in dropped]
            # If they cannot be written now, they are missed again the next time.
            self._take(lines, on_disk=())
            self._write(lines)
        return True

    def add(self, answers: Sequence[Said]) -> None:
        """Put answers on disk: all of them, or with an error none.

        A person's correction replaces their own line. Someone else's line stays above the new one.
        """
        lines, current = list(self._lines), self._round
        time = datetime.now(UTC).isoformat(timespec="microseconds")
        timed = [replace(said, time=time) for said in answers]
        for said, cells in zip(timed, self.format.cells_of(timed), strict=True):
            if (place := self._last_line.get(said.subject)) is None:
                if said.chosen != current.chosen:
                    current = _Round(current.number + 1, said.chosen)
                current = current._replace(n_questions=current.n_questions + 1)
                lines.append(self._line(cells | self._choosing(current), said))
                continue
            before, standing = lines[place].cells, self.standing[said.subject]
            cells |= {name: before.get(name, "") for name in _OF_THE_QUESTION}
            if isinstance(standing.answer, list):
                # People go back only to the rows that have a new tag, which is no sample of it.
                cells[named.TAG_SET] = before[named.TAG_SET]
                said = replace(said, offered=standing.offered)
            if before[named.REVIEWER] == said.reviewer:
                lines[place] = self._line(before | cells, said)
            else:
                lines.append(self._line(cells, said))
        self._write(lines)
        self._round = current

    def _choosing(self, current: _Round) -> dict[str, Any]:
        # The sample has no end but that of the table.
        n_rows = len(self.format.keys)
        draw = Draw(current.n_questions, n_rows, n_rows)
        return {
            named.ROUND: current.number,
            named.DRAW: str(draw) if current.chosen == SAMPLED else "",
        }

    def _line(self, cells: dict[str, Any], said: Said | None) -> _Line:
        text = csv_lines([[cells.get(name, "") for name in self._columns]])
        return _Line(cells, text.encode("utf-8", "replace"), said)

    def _write(self, lines: list[_Line]) -> None:
        with atomic_file(self.path) as file:
            # The byte order mark tells a spreadsheet that the file is UTF-8.
            header = csv_lines([self._columns]).encode("utf-8-sig")
            file.write(b"".join([header, *(line.stored for line in lines)]))
        self._take(lines, signature(self.path))

    def _take(self, lines: list[_Line], on_disk: tuple[int, ...] | None) -> None:
        standing, last_line = {}, {}
        for place, (_, _, said) in enumerate(lines):
            if said is not None:
                subject = said.subject
                last_line[subject] = place
                if said.answer is not None or subject not in standing:
                    standing[subject] = said
        self._lines, self._signature = lines, on_disk
        self.standing, self._last_line = standing, last_line
        self._subjects_of = {}
        for subject in standing:
            self._subjects_of.setdefault(subject[0], []).append(subject)
        self.checked_rows = {s.row for s in standing.values() if isinstance(s.answer, list)}

    def _read(self, session: Session) -> list[_Line]:
        table = session.answer_tables[-1]
        require_ours(table, self._earlier.answer_files)
        spelling = {named.column(table.cells, name): name for name in self._columns}
        cells = table.cells.rename(columns=lambda own: spelling.get(own, unmark_formula(own)))
        self._columns = list(dict.fromkeys([*cells.columns, *self._columns]))
        entries = {entry.number: entry for entry in session.read_files[-1].entries}
        names = session.data.label_names
        return [
            self._line(own, said_in(entries[number], names) if number in entries else None)
            for number, own in _records(cells)
        ]


def _rounds(lines: list[_Line]) -> list[int]:
    """Return each line's round, also where the data no longer has its row."""
    return [int(line.cells[named.ROUND]) for line in lines if line.cells[named.ROUND].isdecimal()]


def _records(cells: pd.DataFrame) -> Iterator[tuple[int, dict[str, Any]]]:
    blank = dict.fromkeys(OUR_COLUMNS, "")
    for number, record in zip(cells.index, cells.to_dict("records"), strict=True):
        yield number, blank | {name: unmark_formula(cell) for name, cell in record.items()}
