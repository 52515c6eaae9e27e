"""The file of answers that a served review writes: whole rows and single answers, as they come.

The file is replaced as a whole at each answer. So neither a kill nor a full disk leaves half a
line in it, and other commands can read it at any time.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..._io.writing import atomic_file, csv_lines, unmark_formula
from ..._labels.answers import SAMPLED, WHOLE_ROW, WITHDRAWN, YES
from .._answers import columns as named
from .._answers.choosing import Draw
from .._answers.respelling import confusable
from .._answers.rounds import follows_cell
from .._answers.row_keys import lasting_ids, row_checks, row_keys
from .._answers.sheet import Entry
from .._answers.written_tags import NOT_CHECKED, joined, listed, parted
from .._questions import row_columns, spreadsheet_cell
from .._session import Session
from .cards import Cards
from .changes import signature
from .claim import require_ours

#: A row, and the tag in question or else None for the whole row.
Subject = tuple[int, str | None]

_OUR_COLUMNS = (
    *(named.RECORDED, named.SUGGESTED, named.TAGS, named.NEW_TAGS, named.LABEL, named.ANSWER),
    *(named.REVIEWER, named.TIME, named.KEY, named.CHECK, named.CHOSEN, named.ROUND),
    *(named.DRAW, named.TAG_SET, named.FOLLOWS),
)
# A correction leaves its question's place in the sample as it is.
_OF_THE_QUESTION = (named.CHOSEN, named.ROUND, named.DRAW, named.SUGGESTED)


@dataclass(frozen=True)
class Said:
    row: int
    tag: str | None
    #: A row's right tags, or whether it has ``tag``. None if it was skipped.
    answer: list[str] | bool | None
    chosen: str
    suggested: Sequence[str] = ()
    reviewer: str = ""
    time: str = ""
    #: The made tags that were on offer. A row's answer denies no other made tag.
    offered: Sequence[str] = ()
    #: The tags that a line from the file says nothing about, since they came after it.
    left_open: Collection[str] = ()

    @property
    def subject(self) -> Subject:
        return self.row, self.tag

    @property
    def tags(self) -> list[str]:
        """The tags that it gives, or is about."""
        if self.tag is not None:
            return [self.tag]
        return self.answer if isinstance(self.answer, list) else []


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

        data = earlier.data
        self._cards, self._keys, self._shown = Cards(data), row_keys(data), row_columns(data)
        self._has_ids, self._twins = bool(lasting_ids(data)), confusable(data.label_names)
        self._own_tags = set(data.label_names) - set(earlier.made_tags)
        self._tag_set, self._follows = earlier.tag_set, follows_cell(earlier.read_files)
        self._columns = [named.ROW, *self._shown, *_OUR_COLUMNS]

    def session(self) -> Session:
        """Return a session with all the answers that are on disk now."""
        own = [self.path] if self.path.exists() else []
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

    def key(self, row: int) -> str:
        return self._keys[row]

    def about(self, row: int) -> list[Said]:
        """Return what stands for a row and for its single tags, the latest last."""
        own = (said for said in self.standing.values() if said.row == row)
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

    def settles(self, said: Said, tag: str) -> bool:
        """Tell whether a row's line leaves nothing to ask about a tag."""
        was_there = tag in self._own_tags or tag in said.offered
        return tag in said.tags or (was_there and tag not in said.left_open)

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
        for said in (replace(each, time=time) for each in answers):
            cells = self._cells(said)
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

    def _cells(self, said: Said) -> dict[str, Any]:
        row, answer = said.row, said.answer
        cells = {named.ROW: row, **{name: own[row] for name, own in self._shown.items()}}
        cells |= {named.REVIEWER: said.reviewer, named.TIME: said.time, named.CHOSEN: said.chosen}
        cells |= {named.KEY: self._keys[row], named.FOLLOWS: self._follows}
        if self._has_ids:
            (cells[named.CHECK],) = row_checks(self._earlier.data, [row])
        recorded = self._cards.recorded(row)
        if said.tag is None:
            cells[named.TAG_SET] = joined([self._tag_set, *said.offered])
            cells[named.TAGS] = NOT_CHECKED if answer is None else listed(said.tags)
            cells |= {named.RECORDED: joined(recorded), named.SUGGESTED: joined(said.suggested)}
        else:
            cells[named.ANSWER] = NOT_CHECKED if answer is None else "yes" if answer else "no"
            cells |= {named.LABEL: said.tag, named.RECORDED: int(said.tag in recorded)}
        made = [tag for tag in said.tags if tag not in self._own_tags]
        cells[named.NEW_TAGS] = listed(made) if made else ""
        return {name: spreadsheet_cell(name, cell, self._twins) for name, cell in cells.items()}

    def _choosing(self, current: _Round) -> dict[str, Any]:
        # The sample has no end but that of the table.
        draw = Draw(current.n_questions, len(self._keys), len(self._keys))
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
            self._line(own, _said(entries[number], names) if number in entries else None)
            for number, own in _records(cells)
        ]


def _rounds(lines: list[_Line]) -> list[int]:
    """Return each line's round, also where the data no longer has its row."""
    return [int(line.cells[named.ROUND]) for line in lines if line.cells[named.ROUND].isdecimal()]


def _records(cells: pd.DataFrame) -> Iterator[tuple[int, dict[str, Any]]]:
    blank = dict.fromkeys(_OUR_COLUMNS, "")
    for number, record in zip(cells.index, cells.to_dict("records"), strict=True):
        yield number, blank | {name: unmark_formula(cell) for name, cell in record.items()}


def _said(entry: Entry, names: list[str]) -> Said | None:
    if not (entry.has_row and entry.has_label):
        return None
    question, cells = entry.question, entry.cells
    yeses = [names[line.label] for line in entry.lines if line.verdict == YES]
    tag = None if question.label == WHOLE_ROW else names[question.label]
    answer = None if not entry.lines else yeses if tag is None else bool(yeses)
    suggested = parted(unmark_formula(cells.get(named.SUGGESTED, "")))
    reviewer, chosen = unmark_formula(question.reviewer), cells.get(named.CHOSEN, "").lower()
    said = Said(question.row, tag, answer, chosen, suggested, reviewer, question.time)
    left_open = {names[line.label] for line in entry.lines if line.verdict == WITHDRAWN}
    return replace(said, offered=entry.tag_set[1:], left_open=left_open)
