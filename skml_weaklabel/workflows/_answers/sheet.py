"""What files about cells and files about rows share: each line's row, and where it came from."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from ..._core.messages import first_few
from ..._core.notices import Notify, warn
from ..._labels.answers import (
    ASKED,
    BLANK,
    PRESUMED,
    SAMPLED,
    VOLUNTEERED,
    WHOLE_ROW,
    WITHDRAWN,
    Line,
)
from ..._labels.tags import tag_key
from ...dataset import Sample
from . import choosing
from .columns import (
    ANSWER,
    CHECK,
    CHOSEN,
    DRAW,
    KEY,
    LABEL,
    OF_THE_DATA,
    OURS,
    RECORDED,
    REVIEWER,
    ROUND,
    TAG_SET,
    TAGS,
    TIME,
    WEIGHT,
    column,
)
from .matching import NamedRows, Names, Rows, check_rows
from .respelling import confusable, require_unconfused
from .row_keys import lasting_ids
from .tables import AnswerTable
from .written_tags import parted

# A file is refused if less than this share of its rows, or of its tags, is in the data.
_LEAST_FIT = 0.2
# Fewer losses than this tell nothing about a file, however short it is.
_FEWEST_TELLING = 3


@dataclass
class Entry:
    """A line of a file, and what it says."""

    #: Its line, or its row in a workbook.
    number: int
    #: That and its file, for messages.
    place: str
    #: Under our names for the columns.
    cells: dict[str, str]
    #: What the line calls its row.
    row_name: str
    #: As a blank line. It is about nothing if its row or its tag is gone.
    question: Line
    draw: choosing.Draw | None
    is_answered: bool
    has_row: bool
    has_label: bool = True
    lines: list[Line] = field(default_factory=list)
    #: The tags that it names and the data lacks.
    unknown: list[str] = field(default_factory=list)
    #: Whether one of them seems to be meant as tags that the data has.
    is_garbled: bool = False
    #: For each tag that it found missing, whether the data has recorded that since.
    finds: dict[int, bool] = field(default_factory=dict)

    @property
    def tag_set(self) -> list[str]:
        """The checksum of the data's tags when it was shown, and then the made tags on offer."""
        return parted(self.cells.get(TAG_SET, "")) or [""]

    @property
    def moment(self) -> datetime | None:
        """When it was answered, if a page has noted that."""
        with suppress(ValueError):
            when = datetime.fromisoformat(self.cells.get(TIME, ""))
            return when if when.tzinfo and KEY in self.cells else None
        return None


class AnswerFile(NamedTuple):
    path: Path
    entries: list[Entry]


class Sheet:
    """A table of answers of one kind, set beside the data."""

    def __init__(
        self,
        answers: AnswerTable,
        sample: Sample,
        made_tags: Sequence[str] = (),
        notify: Notify = warn,
    ) -> None:
        path, table = answers.path, answers.cells
        self.path, self.sample, self.data = path, sample, sample.data
        #: The last of the data's labels, which its file lacks.
        self.made_tags, self.notify = made_tags, notify
        #: Those that this file says were made, even if the data has gained them since.
        self.declared_tags = answers.declared_tags()
        names = self.data.label_names
        self.tags = Names(names, "tag", sample.guide.aliases_of(names))
        #: All of the file's columns, as it spells them.
        self.columns = list(table.columns)
        self.is_about_rows = not {LABEL, ANSWER} <= set(self.columns)
        self._table, self._rows = table, Rows(sample, self.columns, path)
        self._ours = self._our_columns()
        modified = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        self._time = modified.isoformat(timespec="seconds")

    def has(self, *names: str) -> bool:
        return all(name in self._ours for name in names)

    def named_rows(self) -> NamedRows:
        """Return what the lines call their rows, but for single questions that were passed over."""
        records = self._table.to_dict("records")
        if not self.is_about_rows:
            answer, chosen = self._ours[ANSWER], self._ours.get(CHOSEN, "")
            records = [
                record
                for record in records
                if record[answer] or tag_key(record.get(chosen, "").removeprefix("'")) == SAMPLED
            ]
        return self._rows.named_in(records)

    def entries(self) -> list[Entry]:
        """Return the lines in their order, with all but what the answers say."""
        entries, unit = [], self._table.index.name
        for number, record in zip(self._table.index, self._table.to_dict("records"), strict=True):
            place = f"{self.path}, {unit} {number}"
            cells = {name: record[own] for name, own in self._ours.items()}
            question = self._question(cells, place)
            is_answered = bool(cells[TAGS] if self.is_about_rows else cells[ANSWER].strip("'"))
            name = self._rows.name(record)
            # A line that names no row and answers nothing is a note.
            if not (is_answered or name.strip("|")):
                continue
            try:
                row = self._rows.find(record, place)
            except ValueError:
                if is_answered or question.chosen == SAMPLED:
                    raise
                continue
            is_drawn = question.chosen == SAMPLED and self.has(DRAW)
            draw = choosing.read_draw(cells, place) if is_drawn else None
            question = question._replace(row=row or 0)
            has_row = row is not None
            entries.append(Entry(number, place, cells, name, question, draw, is_answered, has_row))
        self._check_samples(entries)
        self._check_spellings(entries)
        return entries

    def check_fit(self, entries: list[Entry]) -> None:
        """Refuse answers that belong to other data, and report those whose row or tag is gone."""
        answered = [entry for entry in entries if entry.is_answered]
        present = [entry for entry in answered if entry.has_row]
        checks = {e.question.row: e.cells[CHECK].lower() for e in present if e.cells.get(CHECK)}
        if checks:
            check_rows(checks, self.sample, self.path, self.notify)
        lines = (line for entry in present for line in entry.lines)
        labels = {line.label for line in lines if line.verdict != WITHDRAWN} - {WHOLE_ROW}
        n_kept = {"row": len({entry.question.row for entry in present}), "tag": len(labels)}
        lost = {
            "row": [(entry.row_name, entry) for entry in answered if not entry.has_row],
            "tag": [(name, entry) for entry in present for name in entry.unknown],
        }
        notes = []
        for kind, pairs in lost.items():
            names = list(dict.fromkeys(repr(name) for name, _ in pairs))
            n_named = len(names) + n_kept[kind]
            if len(names) >= _FEWEST_TELLING and n_kept[kind] < _LEAST_FIT * n_named:
                raise ValueError(
                    f"{self.path} hardly fits the data, which lacks {len(names)} of its {n_named} "
                    f"{kind}s: {first_few(names, 3)}. Use the data file that the questions came "
                    "from, and choose its columns with the same flags."
                )
            if pairs:
                places = list(dict.fromkeys(entry.place for _, entry in pairs))
                first = places[0].removeprefix(f"{self.path}, ")
                notes.append(
                    f"{len(places)} name(s) a {kind} that the data lacks ({first_few(names, 5)}; "
                    f"first in {first})"
                )
        if notes:
            n_used = sum(bool(entry.lines) for entry in answered)
            self.notify(
                f"{self.path}: of {len(answered)} answer(s), {', and '.join(notes)}. Those names "
                f"are passed over, and {n_used} answer(s) are used. Correct any misspelling, and "
                "give a new tag to one row of the data. What was deleted may stay in this file."
            )

    def _our_columns(self) -> dict[str, str]:
        """Return the file's spelling of each column that means what it does in our questions."""
        found = {name: own for name in OURS if (own := column(self.columns, name))}
        if {CHOSEN, ROUND} <= found.keys() and (KEY in found or DRAW in found):
            return found
        # In any other file, a column such as "time" may have been copied from the data.
        of_data = [*self.data.roles, *self.data.identifiers]
        needed = (KEY, CHECK, *((TAGS,) if self.is_about_rows else (LABEL, ANSWER)))
        return {
            name: own
            for name, own in found.items()
            if name in needed
            or not column(of_data, name)
            or column(self.columns, OF_THE_DATA + name)
        }

    def _question(self, cells: dict[str, str], place: str) -> Line:
        line = Line(0, WHOLE_ROW, BLANK, reviewer=cells.get(REVIEWER, ""), time=self._when(cells))
        word = tag_key(cells.get(CHOSEN, "").removeprefix("'"))
        if not (self.has(CHOSEN, ROUND) and (self.has(KEY) or self.has(DRAW))):
            if self.is_about_rows:
                return line._replace(chosen=PRESUMED if word == SAMPLED else VOLUNTEERED)
            return line._replace(chosen=ASKED if self.has(KEY) else VOLUNTEERED)
        if word in ("", VOLUNTEERED):
            return line
        if word not in (SAMPLED, ASKED):
            raise choosing.damaged(CHOSEN, cells, place)
        line = line._replace(chosen=word, round=choosing.read_round(cells, place))
        if word == ASKED or self.is_about_rows:
            return line
        if not self.has(WEIGHT, RECORDED):
            return line._replace(chosen=ASKED)
        return line._replace(weight=choosing.read_weight(cells, place))

    def _when(self, cells: dict[str, str]) -> str:
        with suppress(ValueError):
            return datetime.fromisoformat(cells.get(TIME, "")).isoformat()
        return cells.get(TIME) or self._time

    def _check_spellings(self, entries: list[Entry]) -> None:
        if self._rows.sole_id_column:
            ids = {entry.place: entry.row_name for entry in entries}
            require_unconfused(ids, confusable(lasting_ids(self.data)))
        names = [TAGS] if self.is_about_rows else []
        # In a file with types, what suggest wrote stays text.
        if self._table.index.name == "line" or not self.has(KEY):
            names.append(RECORDED if self.is_about_rows else LABEL)
        twins = confusable(self.data.label_names)
        for name in filter(self.has, names):
            require_unconfused({entry.place: entry.cells[name] for entry in entries}, twins)

    def _check_samples(self, entries: list[Entry]) -> None:
        claimed = [entry for entry in entries if tag_key(entry.cells.get(CHOSEN, "")) == SAMPLED]
        if any(entry.question.chosen not in (SAMPLED, PRESUMED) for entry in claimed):
            self.notify(
                f"{self.path}: single answers measure what is missing only with the columns "
                f"{KEY!r}, {RECORDED!r}, {ROUND!r} and {WEIGHT!r} that suggest writes. These "
                "answers stand, but measure nothing."
            )
        # A line that was copied to answer something else would count as a draw.
        subjects: dict[tuple[int, choosing.Draw], tuple[str, str]] = {}
        for entry in entries:
            subject = tag_key(entry.row_name), tag_key(entry.cells.get(LABEL, ""))
            if entry.draw and subject != subjects.setdefault(
                (entry.question.round, entry.draw), subject
            ):
                raise ValueError(
                    f"{entry.place} has the {DRAW!r} of another line. If you added one of them, "
                    f"empty its cell {CHOSEN!r}. Keep two samples in two files."
                )
