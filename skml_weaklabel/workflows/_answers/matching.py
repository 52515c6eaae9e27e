"""Finding the rows and tags that a file of answers names, in data that may have changed since."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from pathlib import Path

import numpy as np

from ..._core.arrays import Array
from ..._core.notices import Notify
from ..._io.writing import unmark_formula
from ...dataset import Dataset, Sample, joined_ids
from .columns import ANSWER, CHECK, KEY, LABEL, OF_THE_DATA, ROW, TAGS, column
from .respelling import essence
from .row_keys import (
    BY_CONTENT,
    BY_IDENTIFIER,
    RowsByContent,
    keys_without_tags,
    lasting_columns,
    lasting_ids,
    row_checks,
    without_tags,
)

# The questions may show only the start of a long text.
_COMPARED_CHARACTERS = 200


class Names:
    """Finds a name in a list, also as a spreadsheet respells it: 007 as 7, or true as TRUE."""

    def __init__(
        self, names: Sequence[str], kind: str, aliases: Mapping[str, int] | None = None
    ) -> None:
        self._names, self._kind, self._aliases = names, kind, dict(aliases or {})
        self._exact = self._aliases | {name.strip(): at for at, name in enumerate(names)}

    @cached_property
    def _alike(self) -> dict[str | Decimal, list[int]]:
        alike = defaultdict(list)
        for position, name in enumerate(self._names):
            alike[essence(name)].append(position)
        for alias, position in self._aliases.items():
            if position not in alike[essence(alias)]:
                alike[essence(alias)].append(position)
        return alike

    def __contains__(self, text: str) -> bool:
        return essence(self._bare(text)) in self._alike

    def find(self, text: str, place: str, *, is_verbatim: bool = False) -> int | None:
        """Return the name's position, or None if the list lacks it."""
        bare = self._bare(text)
        if bare in self._exact:
            return self._exact[bare]
        if is_verbatim or not (alike := self._alike.get(essence(bare))):
            return None
        if len(alike) > 1:
            candidates = " or ".join(repr(self._names[position]) for position in alike[:5])
            raise ValueError(
                f"{place}: the {self._kind} {text!r} could be {candidates}. Say which."
            )
        return alike[0]

    def _bare(self, text: str) -> str:
        return text if text in self._exact else text.removeprefix("'")


@dataclass
class NamedRows:
    """What a file calls its rows. Each name stands for all the rows that it could mean."""

    identifiers: set[str | Decimal] = field(default_factory=set)
    contents: set[str] = field(default_factory=set)
    positions: set[int] = field(default_factory=set)

    def among(self, part: Dataset, positions: Array) -> Array:
        is_named = np.array([position in self.positions for position in positions.tolist()])
        if self.identifiers and (columns := lasting_columns(part)):
            ids = joined_ids(part.identifiers[name] for name in columns)
            is_named |= [essence(name) in self.identifiers for name in ids]
        if self.contents:
            is_named |= [key in self.contents for key in keys_without_tags(part)]
        return is_named


class Rows:
    """Finds the row of the data that a line of an answers file is about."""

    def __init__(self, sample: Sample, columns: Sequence[str], path: Path) -> None:
        data = sample.data
        ids = lasting_ids(data)
        self._sample, self._data, self._identifiers = sample, data, Names(ids, "row")
        self._key, self._position = column(columns, KEY), column(columns, ROW)
        names = lasting_columns(data) if ids else []
        answering = (LABEL, ANSWER) if {LABEL, ANSWER} <= set(columns) else (TAGS,)
        others = [name for name in columns if name not in answering]
        found = [column(others, OF_THE_DATA + name, name) for name in names]
        self._id_columns = list(filter(None, found)) if all(found) else []
        if not self._key and not self._id_columns and (names or not self._position):
            wanted = " and ".join(map(repr, names)) or repr(ROW)
            raise ValueError(
                f"{path} does not say which rows it is about. Keep the column {KEY!r} that "
                f"suggest writes, or add {wanted}."
            )
        texts = (name for name, role in data.roles.items() if role == "text")
        self._texts = {n: own for n in texts if (own := column(others, OF_THE_DATA + n, n))}

    @property
    def sole_id_column(self) -> str | None:
        """The column that alone names the rows, if they have no key."""
        return self._id_columns[0] if len(self._id_columns) == 1 and not self._key else None

    def name(self, record: dict[str, str]) -> str:
        """Return what a line calls its row."""
        key = record.get(self._key or "", "")
        if not key and self._id_columns:
            return "|".join(record[name] for name in self._id_columns)
        return (key if self._key else record[self._position or ""]).removeprefix("'")

    def named_in(self, records: Iterable[dict[str, str]]) -> NamedRows:
        """Return all that ``find`` would look for. What is wrong with a line is left to that."""
        named = NamedRows()
        for record in records:
            name, has_key = self.name(record), bool(record.get(self._key or ""))
            if has_key and name.lower().startswith(BY_CONTENT):
                named.contents.add(without_tags(name.lower()))
            elif has_key or self._id_columns:
                name = name[len(BY_IDENTIFIER) :] if has_key else name
                named.identifiers |= {essence(name), essence(name.removeprefix("'"))}
            elif name.isdecimal():
                named.positions.add(int(name))
        return named

    def find(self, record: dict[str, str], place: str) -> int | None:
        """Return the row's position, or None if the data no longer has it."""
        name = self.name(record)
        if not name.strip("|"):
            raise ValueError(f"{place} does not say which row it is about. Fill that in.")
        if record.get(self._key or ""):
            return self._at_key(name, record.get(self._position or "", ""), place)
        if self._id_columns:
            return self._identifiers.find(name, place)
        if (row := self._at_position(name, place)) is not None:
            self._require_same_texts(record, row, place)
        return row

    @cached_property
    def _by_content(self) -> RowsByContent:
        return RowsByContent(self._sample.as_loaded)

    def _at_key(self, key: str, position: str, place: str) -> int | None:
        if key.lower().startswith(BY_IDENTIFIER):
            return self._identifiers.find(key[len(BY_IDENTIFIER) :], place, is_verbatim=True)
        if not key.lower().startswith(BY_CONTENT):
            raise ValueError(f"{place}: {key!r} is not a row's key. Copy it from the questions.")
        rows = self._by_content.find(key)
        if len(rows) == 1:
            return rows[0]
        return next((row for row in rows if str(self._sample.positions[row]) == position), None)

    def _at_position(self, text: str, place: str) -> int | None:
        n_rows, positions = self._sample.n_rows_in_file, self._sample.positions
        if not text.isdecimal() or int(text) >= n_rows:
            raise ValueError(f"{place}: the data has no row {text!r}. Use 0 to {n_rows - 1}.")
        row = int(np.searchsorted(positions, int(text)))
        return row if int(text) in positions[row : row + 1] else None

    def _require_same_texts(self, record: dict[str, str], row: int, place: str) -> None:
        for name, own in self._texts.items():
            shown, present = _start(record[own]), _start(self._data.X[name].iloc[row])
            if shown and essence(shown) != essence(present):
                raise ValueError(
                    f"{place}: row {self._sample.positions[row]} of the data, counted from 0, has "
                    f"another {own!r}. Correct the column {ROW!r}, or delete {own!r} if only the "
                    "texts were edited."
                )


def _start(text: object) -> str:
    words = unmark_formula(text).split() if isinstance(text, str) else []
    return " ".join(words)[:_COMPARED_CHARACTERS]


def check_rows(as_asked: dict[int, str], sample: Sample, path: Path, notify: Notify) -> None:
    """Refuse answers whose identifiers now name other rows, and point out rows that were edited."""
    data = sample.data
    present = zip(as_asked, row_checks(data, as_asked), strict=True)
    changed = [row for row, check in present if check != as_asked[row]]
    if not changed:
        return
    old = {as_asked[row] for row in changed}
    in_parts = (row_checks(part, range(part.y.shape[0])) for part in sample.whole_file())
    counts = Counter(check for checks in in_parts for check in checks if check in old)
    # Where several rows have the old content, they are look-alikes, not the row that has moved.
    n_moved = sum(counts[as_asked[row]] == 1 for row in changed)
    ids = lasting_ids(data)
    found = (
        f"{path}: {len(changed)} of the {len(as_asked)} answered rows have changed since they were "
        f"asked about, such as {[ids[row] for row in changed[:5]]}."
    )
    if n_moved > max(len(changed) / 2, 1) or len(changed) > max(len(as_asked) / 2, 2):
        raise ValueError(
            f"{found} If the identifiers were renumbered or belong to another table, use the data "
            "file that the questions came from. If the rows are the same, and were only edited or "
            f"read with other columns, delete the column {CHECK!r}."
        )
    notify(f"{found} Their answers stand. If those identifiers now name other rows, remove them.")
