"""Reading rows that a person has checked in full."""

import re
from dataclasses import dataclass
from difflib import get_close_matches

from ..._core.arrays import stored_in
from ..._core.messages import first_few
from ..._labels.answers import WITHDRAWN
from ..._labels.checked_rows import LIKENESS_OF_A_SLIP, lines_of_row
from ..._labels.known import Labels
from ..._labels.tags import tag_key
from .columns import (
    ANSWER,
    CHOSEN,
    KEY,
    LABEL,
    NEW_TAGS,
    RECORDED,
    SUGGESTED,
    TAGS,
    column,
)
from .respelling import is_marked
from .row_keys import tag_set
from .sheet import Entry, Sheet
from .written_tags import AS_RECORDED, NO_TAG, NOT_CHECKED, parted, typed_names

# What says that a line replaces the recorded tags.
_INSTEAD = ("only", "!")
_NEARLY_ALL = 0.9
# It takes so many lines to show a person's habit.
_FEWEST_FILLED, _FEWEST_REPLACED = 2, 5


@dataclass
class _Check:
    """What a line showed to the person, and what they wrote."""

    entry: Entry
    #: The row's tags in the data.
    now: set[int]
    #: Those that it had when it was checked, and the names of any that are gone from the data.
    then: set[int]
    gone: list[str]
    #: The names that the line showed, as keys.
    shown: set[str]
    #: What was written: tags, other names, and whether the recorded tags are right.
    tags: set[int]
    unknown: list[str]
    keeps_recorded: bool = False
    #: Whether it says in so many words that the recorded tags go.
    replaces_recorded: bool = False

    @property
    def had_tags(self) -> bool:
        return bool(self.then or self.gone)

    @property
    def unread(self) -> list[str]:
        """The names that are no tags, and were none when the line was shown either."""
        return [name for name in self.unknown if tag_key(name) not in self.shown]

    @property
    def says_no_tag(self) -> bool:
        return self.entry.is_answered and not (self.tags or self.unknown or self.keeps_recorded)


def read_rows(sheet: Sheet, known: Labels) -> list[Entry]:
    if sheet.has(LABEL) or sheet.has(ANSWER):
        raise ValueError(
            f"{sheet.path} has the column {TAGS!r}, and only one of {LABEL!r} and {ANSWER!r}. For "
            "single answers give it both, and for whole rows neither."
        )
    entries = sheet.entries()
    checks = [_read(entry, sheet, known) for entry in entries if entry.has_row]
    _refuse_a_copy_of_the_data(checks, sheet)
    _take_blanks_for_no_tag(checks, sheet)
    _refuse_what_may_be_additions(checks, sheet)
    for check in checks:
        if check.entry.is_answered:
            _settle(check, known)
            check.entry.is_garbled = any(_hides_a_tag(name, sheet) for name in check.unread)
    _refuse_a_row_in_parts(entries)
    _withdraw_newer_tags(checks, sheet)
    _withdraw_made_tags(checks, sheet)
    return entries


def _read(entry: Entry, sheet: Sheet, known: Labels) -> _Check:
    def found(names: list[str]) -> tuple[set[int], list[str]]:
        labels = {name: sheet.tags.find(name, entry.place) for name in names}
        lacking = [name for name, label in labels.items() if label is None]
        return {label for label in labels.values() if label is not None}, lacking

    now = set(stored_in(known.positives, entry.question.row).tolist())
    recorded, suggested = (parted(entry.cells.get(name, "")) for name in (RECORDED, SUGGESTED))
    # The questions mark a tag that a spreadsheet would respell.
    recorded = [name.removeprefix("'") if is_marked(name) else name for name in recorded]
    then, gone = found(recorded) if sheet.has(RECORDED) else (now, [])
    shown = set(map(tag_key, recorded + suggested))

    def word(name: str) -> str:
        is_tag = name in sheet.tags or tag_key(name) in shown
        return "" if is_tag else tag_key(name.removeprefix("'"))

    text, words = entry.cells[TAGS], ("", *AS_RECORDED, *NO_TAG, *_INSTEAD)
    # Our pages write tags as a list, which is always the whole of what was ticked.
    is_from_a_page = sheet.has(NEW_TAGS)
    if word(text) == NOT_CHECKED or (is_from_a_page and text == NOT_CHECKED):
        text, entry.is_answered = "", False
    names = typed_names(text, lambda name: word(name) in words, entry.place)
    said = set(map(word, names))
    if said.intersection(NO_TAG) and said.difference(NO_TAG):
        raise ValueError(f"{entry.place}: {text!r} says that there is no tag, and more. Keep one.")
    keeps, replaces = (not said.isdisjoint(own) for own in (AS_RECORDED, _INSTEAD))
    if replaces and (keeps or "" not in said):
        raise ValueError(
            f"{entry.place}: {text!r} must go on with just the row's right tags, joined by |."
        )
    tags, unknown = found([name for name in names if word(name) not in words[1:]])
    if entry.is_answered and not names and text.replace(" ", "") != "[]":
        unknown = [text]
    replaces |= is_from_a_page and text.startswith("[")
    return _Check(entry, now, then, gone, shown, tags, unknown, keeps, replaces)


def _settle(check: _Check, known: Labels) -> None:
    entry = check.entry
    # A line that cannot be read in full takes no tag away.
    is_added = check.keeps_recorded or (check.tags and check.unread)
    right = check.tags | check.then if is_added else check.tags
    entry.unknown = check.unknown + (check.gone if check.keeps_recorded else [])
    # A remark such as "not sure" must not take the row's tags away.
    is_remark = not (right or check.keeps_recorded) and check.unread
    if is_remark and not lines_of_row(entry.question, [], check.unknown, known)[1:]:
        return
    # The person never saw the tags that the row has gained since.
    gained = check.now - check.then
    entry.lines = lines_of_row(entry.question, right | gained, check.unknown, known)
    entry.finds = {label: label in check.now for label in right - check.then}


def _withdraw_newer_tags(checks: list[_Check], sheet: Sheet) -> None:
    """If the data has gained tags, a row is no answer about those that the file never names."""
    guide, made = sheet.sample.guide, set(map(tag_key, sheet.made_tags))
    names = [name for name in sheet.data.label_names if tag_key(name) not in made]
    shown = {key for own in checks for key in own.shown if guide.key(key) not in made}
    # A line that was written without the guide showed the file's own names.
    in_file = [name for name in sheet.sample.as_loaded.label_names if guide.key(name) not in made]
    without_gain = {"", *map(tag_set, [names, [*names, *shown], in_file, [*in_file, *shown]])}
    older = [own for own in checks if own.entry.tag_set[0].lower() not in without_gain]
    shown = {guide.key(key) for own in older for key in own.shown}
    written = set().union(*(own.tags for own in older))
    newer = [
        at for at, name in enumerate(names) if at not in written and tag_key(name) not in shown
    ]
    for check in older:
        _withdraw(check.entry, newer)


def _withdraw_made_tags(checks: list[_Check], sheet: Sheet) -> None:
    """A row is no answer about a tag that a reviewer or the guide made later, or for this very row.

    Its yes stands all the same. But it is no part of the sample, which it would inflate.
    """
    guide, merging = sheet.sample.guide, sheet.sample.merging
    on_offer = {name for check in checks for name in check.entry.tag_set[1:]}
    in_file = set(map(tag_key, sheet.sample.as_loaded.label_names))
    # A made tag that has become the alias of an old one does not make that one new.
    made = {
        tag_key(name) if guide.key(name) in in_file else guide.key(name)
        for name in (*sheet.made_tags, *sheet.declared_tags, *on_offer)
    }
    if not made:
        return
    # A file of the person's own does not say what was on offer, but they knew the tags it names.
    written = {sheet.data.label_names[at] for check in checks for at in check.tags}
    known = written.intersection(merging.new_tags if merging else ()) - set(sheet.declared_tags)
    keys = enumerate(map(tag_key, sheet.data.label_names))
    labels = {key: label for label, key in keys if key in made}
    # The data may have gained the made tags since, and later lines then had them all on offer.
    present = tag_set(sheet.data.label_names)
    for entry in (check.entry for check in checks):
        checksum, *offered = entry.tag_set
        if checksum.lower() != present:
            seen = set(map(guide.key, offered if checksum else known))
            _withdraw(entry, [labels[key] for key in labels.keys() - seen])


def _withdraw(entry: Entry, labels: list[int]) -> None:
    if entry.lines:
        # They come before the yeses, so that a parent of a written tag keeps its own.
        entry.lines[1:1] = [
            entry.question._replace(label=at, verdict=WITHDRAWN) for at in sorted(labels)
        ]


def _hides_a_tag(name: str, sheet: Sheet) -> bool:
    """Tell whether a name is a tag misspelt, or holds one among other words and signs."""
    key, tags = tag_key(name), list(map(tag_key, sheet.data.label_names))
    is_within = (re.search(rf"(?<!\w){re.escape(tag)}(?!\w)", key) for tag in tags if tag in key)
    return any(is_within) or bool(get_close_matches(key, tags, 1, LIKENESS_OF_A_SLIP))


def _take_blanks_for_no_tag(checks: list[_Check], sheet: Sheet) -> None:
    """Someone who writes out every row's tags writes nothing for a row that has none."""
    last = max((at for at, check in enumerate(checks) if check.entry.is_answered), default=0)
    done = checks[: last + 1]
    filled = [check.entry.is_answered for check in done if check.had_tags]
    untagged = [check.entry for check in done if not check.had_tags]
    blanks = [entry for entry in untagged if not entry.cells[TAGS]]
    is_thorough = sum(filled) >= max(_NEARLY_ALL * len(filled), _FEWEST_FILLED)
    if not blanks or not is_thorough or any(check.says_no_tag for check in checks):
        return
    # Only an answer to such a row shows that the person did not pass over them all.
    if not any(entry.is_answered for entry in untagged):
        lines = first_few([entry.place.removeprefix(f"{sheet.path}, ") for entry in blanks], 10)
        raise ValueError(
            f"{sheet.path}: every row that had no tag was left blank among the checked ones "
            f"({lines}). In the column {TAGS!r}, write {NO_TAG[0]} for each that needs no tag, and "
            f"{NOT_CHECKED} for each that was not checked."
        )
    for entry in blanks:
        entry.is_answered = True


def _refuse_what_may_be_additions(checks: list[_Check], sheet: Sheet) -> None:
    if any(check.replaces_recorded for check in checks):
        return
    rewritten = [check for check in checks if check.then and check.tags]
    replaced = [c for c in rewritten if not c.keeps_recorded and c.tags.isdisjoint(c.then)]
    if len(replaced) >= max(_NEARLY_ALL * len(rewritten), _FEWEST_REPLACED):
        raise ValueError(
            f"{sheet.path}: {len(replaced)} lines repeat none of their row's recorded tags. If "
            f"they hold just the tags to add, begin each cell of {TAGS!r} with {AS_RECORDED[0]}|. "
            f"If the recorded tags are wrong, begin any one of them with {_INSTEAD[0]}|."
        )


def _refuse_a_row_in_parts(entries: list[Entry]) -> None:
    """Lines that nothing tells apart may be a correction, or each hold one of the row's tags."""
    earlier: dict[tuple[object, ...], set[int]] = {}
    for entry in (entry for entry in entries if entry.lines):
        asked, labels = entry.question, {line.label for line in entry.lines}
        occasion = asked.row, asked.round, asked.reviewer, asked.time
        if earlier.setdefault(occasion, labels) != labels:
            raise ValueError(
                f"{entry.place} gives its row other tags than a line above it. Join all of a "
                "row's tags by | in one line. If this one corrects the other, delete that."
            )


def _refuse_a_copy_of_the_data(checks: list[_Check], sheet: Sheet) -> None:
    """An export of the data has identifiers and tags too, but would deny every missing tag."""
    filled = [check for check in checks if check.entry.is_answered]
    if sheet.has(KEY) or sheet.has(CHOSEN) or not filled:
        return
    n_tagged = sum(((part.y == 1).sum(axis=1) > 0).sum() for part in sheet.sample.whole_file())
    signs = [
        sum(bool(check.now) for check in filled) > n_tagged / 2,
        all(column(sheet.columns, str(name)) for name in sheet.data.feature_names),
        all(check.tags == check.now and not check.keeps_recorded for check in filled),
    ]
    if sum(signs) > 1:
        raise ValueError(
            f"{sheet.path} looks like a copy of the data, and as answers it would say that its "
            f"rows lack no tag. If a person did check each of them, add a column {CHOSEN!r} that "
            "says volunteered. Otherwise keep only the identifier and tags of the checked rows."
        )
