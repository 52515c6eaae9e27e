"""Reading a yes or a no to single cells."""

from ..._core.arrays import ones_at, stored_in
from ..._labels.answers import BLANK, NO, SAMPLED, WORDS, YES
from ..._labels.checked_rows import overruled_noes
from ..._labels.known import Labels
from ..._labels.tags import tag_key
from .columns import ANSWER, LABEL, RECORDED
from .sheet import Entry, Sheet
from .written_tags import NOT_CHECKED

# A column of numbers with blanks is often saved with decimals.
_VERDICTS = WORDS | {"1.0": YES, "1,0": YES, "0.0": NO, "0,0": NO, "": BLANK, NOT_CHECKED: BLANK}


def read_cells(sheet: Sheet, known: Labels) -> list[Entry]:
    entries = [e for e in sheet.entries() if e.is_answered or e.question.chosen == SAMPLED]
    verdicts: dict[tuple[int, int, str], int] = {}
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
        # Answers under two of a tag's names do not contradict each other.
        asked = *cell, _spelling(entry) if sheet.sample.guide.entry(name).aliases else ""
        if verdicts.get(asked, verdict) != verdict:
            sheet.notify(f"{entry.place} contradicts an answer above it. This later one stands.")
        verdicts[asked] = verdict
        entry.lines = [entry.question._replace(verdict=verdict)]
        was_recorded = verdict_of(entry.cells.get(RECORDED, "")) == YES
        if verdict == YES and entry.question.chosen == SAMPLED and not was_recorded:
            entry.finds = {label: bool(known.positives[cell])}
    if sheet.sample.guide:
        _drop_noes_to_one_spelling([entry for entry in entries if entry.lines], sheet)
    return entries


def _drop_noes_to_one_spelling(entries: list[Entry], sheet: Sheet) -> None:
    """A no that was about one of a tag's names does not take it from a row that has another."""
    data, merging = sheet.sample.as_loaded, sheet.sample.merging
    assert merging is not None
    lines, keys = [entry.lines[0] for entry in entries], list(map(_spelling, entries))
    overruled, recorded = overruled_noes(lines, keys), ones_at(data.y == 1)
    denied = {(line.row, key) for line, key in zip(lines, keys, strict=True) if line.verdict == NO}
    for at, (entry, line, key) in enumerate(zip(entries, lines, keys, strict=True)):
        # A question about the merged tag showed it as recorded under any of its names.
        is_alias = key != merging.guide.key(key)
        is_about_one = is_alias or _was_unrecorded(entry)
        has_another = any(
            merging.places[own] == line.label
            and (line.row, tag_key(data.label_names[own])) not in denied
            for own in stored_in(recorded, line.row)
        )
        # A no that a page has timed may be someone's correction, so there the latest stands.
        is_overruled = at in overruled and (is_alias or not entry.moment)
        if is_overruled or (line.verdict == NO and is_about_one and has_another):
            entry.lines = []


def _was_unrecorded(entry: Entry) -> bool:
    return verdict_of(entry.cells.get(RECORDED, "")) == NO


def _spelling(entry: Entry) -> str:
    return tag_key(entry.cells[LABEL].removeprefix("'"))


def verdict_of(text: str) -> int | None:
    return _VERDICTS.get(tag_key(text.removeprefix("'")))
