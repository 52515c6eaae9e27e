"""One answer at a served review, and the cells of its line in the journal."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..._io.writing import unmark_formula
from ..._labels.answers import WHOLE_ROW, WITHDRAWN, YES
from .._answers import columns as named
from .._answers.respelling import confusable
from .._answers.rounds import follows_cell
from .._answers.row_keys import lasting_ids, row_checks, row_keys
from .._answers.sheet import Entry
from .._answers.written_tags import NOT_CHECKED, joined, listed, parted
from .._questions import row_columns, spreadsheet_cell
from .._session import Session
from .cards import Cards, Subject

OUR_COLUMNS = (
    *(named.RECORDED, named.SUGGESTED, named.TAGS, named.NEW_TAGS, named.LABEL, named.ANSWER),
    *(named.REVIEWER, named.TIME, named.KEY, named.CHECK, named.CHOSEN, named.ROUND),
    *(named.DRAW, named.TAG_SET, named.FOLLOWS),
)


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


class LineFormat:
    """``earlier`` is a session with the files of answers that came before the journal."""

    def __init__(self, earlier: Session) -> None:
        data = self._data = earlier.data
        self._cards, self._shown = Cards(data), row_columns(data)
        self.keys = row_keys(earlier.as_loaded)
        self._has_ids, self._twins = bool(lasting_ids(data)), confusable(data.label_names)
        self._own_tags = set(data.label_names) - set(earlier.made_tags)
        self._tag_set, self._follows = earlier.tag_set, follows_cell(earlier.read_files)
        self.columns = [named.ROW, *self._shown, *OUR_COLUMNS]

    def cells_of(self, answers: Sequence[Said]) -> list[dict[str, Any]]:
        rows = [said.row for said in answers]
        checks = row_checks(self._data, rows) if self._has_ids else [""] * len(rows)
        return list(map(self._cells, answers, checks))

    def _cells(self, said: Said, check: str) -> dict[str, Any]:
        row, answer = said.row, said.answer
        cells = {named.ROW: row, **{name: own[row] for name, own in self._shown.items()}}
        cells |= {named.REVIEWER: said.reviewer, named.TIME: said.time, named.CHOSEN: said.chosen}
        cells |= {named.KEY: self.keys[row], named.CHECK: check, named.FOLLOWS: self._follows}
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

    def settles(self, said: Said, tag: str) -> bool:
        """Tell whether a row's line leaves nothing to ask about a tag."""
        was_there = tag in self._own_tags or tag in said.offered
        return tag in said.tags or (was_there and tag not in said.left_open)


def said_in(entry: Entry, names: list[str]) -> Said | None:
    """Return what a line that was read says, unless its row or its tag is gone."""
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
