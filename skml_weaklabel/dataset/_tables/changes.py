"""The cells and rows that must change for a table to record other labels, in its own shape."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import numpy as np

from ..._core.arrays import Matrix
from ..._labels.tags import tag_key, tag_lists
from .block import Block, Changes, Column
from .cells import KEEP, cell_text, flag_value
from .formats.table import TableFile
from .labelling import Labelling
from .labels import ACCEPT, REJECT, ones_of, row_tags
from .tags.forms import NamedTags


@dataclass(frozen=True)
class _Difference:
    """How one item's tags change."""

    rows: list[int]
    added: list[str]
    dropped: list[str]


class LabelEditor:
    def __init__(
        self, table: TableFile, block: Block, labelling: Labelling, names: Sequence[str]
    ) -> None:
        self._table, self._block, self._labelling, self._names = table, block, labelling, names

    def changes(self, before: Matrix, after: Matrix, is_signed: bool = False) -> Changes:
        """``is_signed`` tells that the table's -1 was read as irrelevant, and not as unknown."""
        labelling, form = self._labelling, self._labelling.form
        differences = list(self._differences(before, after))
        changes = Changes({name: [KEEP] * self._block.n_rows for name in labelling.columns})
        if form is None:
            self._set_flags(changes, differences, is_signed)
        elif isinstance(form, NamedTags) and (labelling.key_columns or labelling.answer_column):
            self._add_rows(changes, differences, form)
        elif isinstance(form, NamedTags) and len(labelling.columns) > 1:
            self._fill_slots(changes, differences, form)
        else:
            (name,) = labelling.columns
            for each in differences:
                cell = self._block[name].cells[each.rows[0]]
                changes.columns[name][each.rows[0]] = form.changed(cell, each.added, each.dropped)
        return changes

    def added_cells(self, before: Matrix, after: Matrix, form: Any) -> list[Any]:
        """Return a new column, with the tags that each item gains in its first row."""
        cells = [KEEP] * self._block.n_rows
        added = tag_lists(ones_of(after) - ones_of(before), self._names)
        for row, tags in zip(self._labelling.first_rows, added, strict=True):
            cells[row] = form.cell_of(tags)
        return cells

    def _differences(self, before: Matrix, after: Matrix) -> Iterator[_Difference]:
        step = ones_of(after) - ones_of(before)
        rows_of = defaultdict(list)
        for row, item in enumerate(self._labelling.item_of_row.tolist()):
            rows_of[item].append(row)
        pairs = zip(tag_lists(step, self._names), tag_lists(-step, self._names), strict=True)
        for item, (added, dropped) in enumerate(pairs):
            if added or dropped:
                yield _Difference(rows_of[item], added, dropped)

    def _set_flags(self, changes: Changes, differences: list[_Difference], is_signed: bool) -> None:
        columns = dict(zip(self._names, self._labelling.columns, strict=True))
        counts = {label: _counted(self._block[name]) for label, name in columns.items()}
        overall = sum(counts.values(), Counter())
        threshold = self._table.options.label_threshold
        spellings = {}
        for label, own in counts.items():
            # The column's own spelling comes first, then that of the other label columns.
            seen = [cell for each in (own, overall) for cell, _ in each.most_common()]
            yes = next((cell for cell in seen if flag_value(cell) == 1), 1)
            no = next((cell for cell in seen if flag_value(cell) == (-1 if is_signed else 0)), None)
            if threshold is not None:
                yes, no = max(ceil(threshold), 1), 0
            spellings[label] = _typed_like(yes, own), _typed_like(no, own)
        for each in differences:
            for label in each.added + each.dropped:
                changes.columns[columns[label]][each.rows[0]] = spellings[label][
                    label in each.dropped
                ]

    def _fill_slots(
        self, changes: Changes, differences: list[_Difference], form: NamedTags
    ) -> None:
        """Put each new tag into an empty one of the columns, of which more are added as needed."""
        block, slots = self._block, list(self._labelling.columns)
        slots_of = defaultdict(set)
        for name in slots:
            for tags in map(form.read, block[name].distinct):
                for tag in tags:
                    slots_of[tag_key(tag)].add(name)
        never_move = all(len(own) == 1 for own in slots_of.values())
        # A survey has a column for each answer, which then holds only that one.
        has_own_slots = never_move and len(slots_of) <= len(slots)
        # Columns such as "area" and "kind" each have tags of their own too.
        keeps_columns = has_own_slots or (never_move and self._labelling.are_listed)
        emptying = form if has_own_slots else _leaving_blanks(form)
        for each in differences:
            (row,) = each.rows
            free = []
            for name in slots:
                cell = block[name].cells[row] if name in block.columns else None
                if _holds_any(form, cell, each.dropped):
                    cell = changes.columns[name][row] = emptying.changed(cell, [], each.dropped)
                free += [] if form.read(cell) else [name]
            for tag in each.added:
                usual = list(slots_of[tag_key(tag)]) if keeps_columns else []
                if self._labelling.are_listed:
                    # A new column would not be among those that the user names.
                    name = (usual or free or slots[-1:])[0]
                    if name not in free:
                        cells = changes.columns[name]
                        cell = block[name].cells[row] if cells[row] is KEEP else cells[row]
                        cells[row] = form.changed(cell, [tag], [])
                        continue
                else:
                    own = [name for name in usual if name in free]
                    name = (own or free or [self._new_slot(changes, slots)])[0]
                free = [other for other in free if other != name]
                changes.columns[name][row] = form.cell_of([tag])

    def _new_slot(self, changes: Changes, slots: list[str]) -> str:
        header_of, last = self._table.header_of, self._labelling.columns[-1]
        numbered = re.fullmatch(r"(.*?)([0-9]+)([\])]?)", last)
        start, number, end = numbered.groups() if numbered else (f"{last} ", "1", "")
        names = (
            f"{start}{int(number) + step}{end}"
            for step in range(1, len(header_of) + len(slots) + 2)
        )
        name = next(name for name in names if name not in slots and not self._table.find(name))
        slots.append(name)
        changes.columns[name] = [KEEP] * self._block.n_rows
        if header_of[last] != last:
            changes.headers[name] = header_of[last]
        return name

    def _add_rows(self, changes: Changes, differences: list[_Difference], form: NamedTags) -> None:
        """Give each new tag a row, which has nothing of what belonged to another tag's row."""
        block, labelling = self._block, self._labelling
        (name,), answer = labelling.columns, labelling.answer_column
        form, tags = _leaving_blanks(form), row_tags(block, [name], form)
        answers = block[answer].texts if answer else [ACCEPT] * block.n_rows
        holds_lists = form.style.is_list or any(len(each) > 1 for each in tags)
        details = {each: _value_for_each_tag(block[each], tags) for each in labelling.row_columns}
        for each in differences:
            accepted = [row for row in each.rows if answers[row] in (ACCEPT, "")]
            added = each.added
            for row in accepted:
                cell = block[name].cells[row]
                dropped = each.dropped if _holds_any(form, cell, each.dropped) else []
                taken = added if holds_lists else added[: not tags[row]]
                if answer and dropped and not holds_lists:
                    changes.columns.setdefault(answer, [KEEP] * block.n_rows)[row] = REJECT
                elif dropped or taken:
                    changes.columns[name][row] = form.changed(cell, taken, dropped)
                    added = added[len(taken) :]
            for group in [added] if holds_lists and added else [[tag] for tag in added]:
                cells = {
                    column: values.get(tag_key(group[0])) for column, values in details.items()
                }
                cells |= {name: form.cell_of(group)} | ({answer: ACCEPT} if answer else {})
                changes.new_rows.setdefault(each.rows[-1], []).append(cells)


def reads_minus_one_as_no(block: Block, labelling: Labelling, y: Matrix) -> bool:
    if labelling.form is not None:
        return False
    for j, name in enumerate(labelling.columns):
        column = block[name].take(labelling.first_rows)
        for code, cell in enumerate(column.distinct):
            if flag_value(cell) == -1:
                return bool(y[column.first_position(code), j] == 0)
    return False


def _leaving_blanks(form: NamedTags) -> NamedTags:
    """Beside an item's other tags, a word such as NA would be read as one of them."""
    return replace(form, style=replace(form.style, empty=None))


def _holds_any(form: NamedTags, cell: Any, tags: Sequence[str]) -> bool:
    return not set(map(tag_key, form.read(cell))).isdisjoint(map(tag_key, tags))


def _value_for_each_tag(column: Column, tags: list[list[str]]) -> dict[str, Any]:
    """Return a column's value by tag if it is the tag's own, as its number is. Else nothing."""
    pairs = {(tag_key(row[0]), code) for row, code in zip(tags, column.codes, strict=True) if row}
    is_one_to_one = len(pairs) == len(dict(pairs)) == len({code for _, code in pairs})
    repeats = len(pairs) <= np.count_nonzero(list(map(len, tags))) / 2
    return {key: column.distinct[code] for key, code in pairs} if is_one_to_one and repeats else {}


def _counted(column: Column) -> Counter[Any]:
    return Counter(dict(zip(column.distinct, column.counts.tolist(), strict=True)))


def _typed_like(value: Any, cells: Counter[Any]) -> Any:
    """Keep a column of booleans from getting a number, and the reverse."""
    example = next((cell for cell in cells if cell_text(cell)), None)
    number = value if isinstance(value, int) else flag_value(value)
    return (
        type(example)(number) if isinstance(example, int | float) and number is not None else value
    )
