"""Reading a yes or a no to single cells."""

from ..._labels.answers import BLANK, NO, SAMPLED, WORDS, YES
from ..._labels.known import Labels
from ..._labels.tags import tag_key
from .columns import ANSWER, LABEL, RECORDED
from .sheet import Entry, Sheet
from .written_tags import NOT_CHECKED

# A column of numbers with blanks is often saved with decimals.
_VERDICTS = WORDS | {"1.0": YES, "1,0": YES, "0.0": NO, "0,0": NO, "": BLANK, NOT_CHECKED: BLANK}


def read_cells(sheet: Sheet, known: Labels) -> list[Entry]:
    entries = [e for e in sheet.entries() if e.is_answered or e.question.chosen == SAMPLED]
    verdicts: dict[tuple[int, int], int] = {}
    for entry in entries:
        answer, name = entry.cells[ANSWER], entry.cells[LABEL]
        if (verdict := verdict_of(answer)) is None:
            raise ValueError(
                f"{entry.place}: {answer!r} is not an answer. Write yes or no (or y, n, 1, 0, "
                "true, false), or leave the cell blank."
            )
        entry.is_answered = verdict != BLANK
        if not name:
            raise ValueError(f"{entry.place} does not say which tag it is about. Fill that in.")
        if (label := sheet.tags.find(name, entry.place)) is None:
            entry.has_label, entry.unknown = False, [name]
            continue
        entry.question = entry.question._replace(label=label)
        if not (verdict and entry.has_row):
            continue
        cell = entry.question.row, label
        if verdicts.get(cell, verdict) != verdict:
            sheet.notify(f"{entry.place} contradicts an answer above it. This later one stands.")
        verdicts[cell] = verdict
        entry.lines = [entry.question._replace(verdict=verdict)]
        was_recorded = verdict_of(entry.cells.get(RECORDED, "")) == YES
        if verdict == YES and entry.question.chosen == SAMPLED and not was_recorded:
            entry.finds = {label: bool(known.positives[cell])}
    return entries


def verdict_of(text: str) -> int | None:
    return _VERDICTS.get(tag_key(text.removeprefix("'")))
