"""Reading a person's answers, and keeping them from being overwritten.

An answers file (format 1) is any table with the columns ``row_key``, ``label`` and ``answer``.
One that a person made from scratch may have the data's identifier columns in place of ``row_key``.
Questions that an embedding model helped to choose name it in the column ``asked_with``, and
those about rows with an identifier have a checksum of the row in ``row_check``.
"""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import chain, count
from pathlib import Path

import pandas as pd

from .._core.notices import warn
from .._io.writing import is_same_file
from .._labels.answers import WORDS, Answers, asker_name, matrix_of_cells, parse_answers
from .._labels.tags import tag_key
from ..dataset import Dataset, read_strings
from ._row_keys import (
    BY_CONTENT,
    BY_IDENTIFIER,
    RowsByContent,
    lasting_columns,
    lasting_ids,
    row_checks,
)

ROW, KEY, LABEL, ANSWER = "row", "row_key", "label", "answer"
ASKED_WITH, CHECK = "asked_with", "row_check"

# A column of numbers with blanks is often saved with decimals.
_VERDICTS = WORDS | {"1.0": 1, "1,0": 1, "0.0": -1, "0,0": -1, "": 0}
_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?(e[-+]?[0-9]{1,4})?")


def read_answers(paths: Sequence[Path], data: Dataset) -> Answers:
    """Read the answers in some files. They add up, and the later answer stands."""
    cells: dict[tuple[int, int], int] = {}
    askers: set[str] = set()
    for path in paths:
        table = read_strings(path, [LABEL, ANSWER])
        cells |= _answered_cells(table, path, data)
        askers |= _askers_in(table)
    answers = parse_answers(matrix_of_cells(cells, data.y.shape), data.y.shape)
    return replace(answers, askers=frozenset(askers))


def unused_name(folder: Path, earlier: list[Path]) -> str:
    """Name a new answers file so that moving it into ``folder`` replaces no earlier round."""
    taken = {path.name for path in earlier}
    names = chain(["answers.csv"], (f"answers-{number}.csv" for number in count(2)))
    return next(name for name in names if name not in taken and not (folder / name).exists())


def protect_answers(output: Path, paths: Sequence[Path] = ()) -> None:
    """Refuse an output that is one of the answers files, or that holds answers of its own."""
    if not output.is_file():
        return
    is_given = any(is_same_file(output, path) for path in paths)
    if is_given or _holds_answers(output):
        raise FileExistsError(
            f"{output} is a file of answers, and those are never replaced, not even by force. "
            "Choose another name for the output."
        )


def _holds_answers(path: Path) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            table = read_strings(path, [ANSWER])
    except (ValueError, ImportError):
        # Questions that an edit has made unreadable may still hold answers.
        with path.open("rb") as file:
            first_line = file.readline(2**16).replace(b"\0", b"").lower()
        return KEY.encode() in first_line and not first_line.startswith(b"<")
    if _column(table, KEY) or _column(table, ROW):
        return any(table[ANSWER])
    return bool(_column(table, LABEL)) and any(map(_verdict, table[ANSWER]))


def _askers_in(table: pd.DataFrame) -> set[str]:
    """Name the models with an embedding that chose the answered questions."""
    column = _column(table, ASKED_WITH)
    lines = zip(table[column], table[ANSWER], strict=True) if column else ()
    return {asker_name(embed=embed) for embed, answer in lines if embed and _verdict(answer)}


def _answered_cells(table: pd.DataFrame, path: Path, data: Dataset) -> dict[tuple[int, int], int]:
    rows, labels = _Rows(data, table, path), _Names(data.label_names, "label")
    cells: dict[tuple[int, int], int] = {}
    check_column, checks = _column(table, CHECK), {}
    for number, record in zip(table.index, table.to_dict("records"), strict=True):
        place = f"{path}, {table.index.name} {number}"
        verdict = _verdict(record[ANSWER])
        if verdict is None:
            raise ValueError(
                f"{place}: {record[ANSWER]!r} is not an answer. Write yes or no (or y, n, 1, 0, "
                "true, false), or leave the cell blank."
            )
        if not verdict:
            continue
        cell = rows.find(record, place), labels.find(record[LABEL], place)
        if cells.get(cell, verdict) != verdict:
            warn(f"{place} contradicts an answer above it. This later one stands.")
        cells[cell] = verdict
        if check_column and record[check_column]:
            checks[cell[0]] = record[check_column].lower()
    if checks:
        _check_rows(checks, data, path)
    if not cells:
        warn(f"{path} holds no answers. Write yes or no in its column {ANSWER!r}, and save it.")
    return cells


def _check_rows(as_asked: dict[int, str], data: Dataset, path: Path) -> None:
    """Refuse answers whose identifiers now name other rows, and point out rows that were edited."""
    present = zip(as_asked, row_checks(data, as_asked), strict=True)
    changed = [row for row, check in present if check != as_asked[row]]
    if not changed:
        return
    counts = Counter(row_checks(data, range(data.y.shape[0])))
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
    warn(f"{found} Their answers stand. If those identifiers now name other rows, remove them.")


def _verdict(text: str) -> int | None:
    return _VERDICTS.get(tag_key(text.removeprefix("'")))


def _column(table: pd.DataFrame, *names: str) -> str | None:
    """Return the table's spelling of the first of ``names`` that it has."""
    spellings = {tag_key(own).replace(" ", "_"): own for own in table.columns}
    found = (n if n in table else spellings.get(tag_key(n).replace(" ", "_")) for n in names)
    return next(filter(None, found), None)


class _Names:
    """Finds a name in a list, also as a spreadsheet respells it: 007 as 7, or true as TRUE."""

    def __init__(self, names: Sequence[str], kind: str) -> None:
        self._names, self._kind = names, kind
        self._exact = {name.strip(): position for position, name in enumerate(names)}
        self._alike = defaultdict(list)
        for position, name in enumerate(names):
            self._alike[self._essence(name)].append(position)

    def find(self, text: str, place: str, *, is_verbatim: bool = False) -> int:
        bare = text if text in self._exact else text.removeprefix("'")
        alike = self._alike.get(self._essence(bare), [])
        candidates = " or ".join(repr(self._names[position]) for position in alike[:5])
        if bare in self._exact:
            is_bare_number = bare == text and isinstance(self._essence(bare), Decimal)
            if len(alike) > 1 and is_bare_number and not is_verbatim:
                warn(
                    f"{place}: the {self._kind} {text!r} is read as written, but a spreadsheet "
                    f"writes {candidates} alike in CSV. If you used one, answer in xlsx instead."
                )
            return self._exact[bare]
        if len(alike) == 1 and not is_verbatim:
            return alike[0]
        if len(alike) > 1:
            raise ValueError(
                f"{place}: the {self._kind} {text!r} could be {candidates}. Say which."
            )
        raise ValueError(
            f"{place}: the data has no {self._kind} {text!r}. Correct it, or leave this answer "
            "out, and check that the answers belong to this data file."
        )

    @staticmethod
    def _essence(name: str) -> str | Decimal:
        key = tag_key(name)
        return Decimal(key.replace(",", ".")) if _NUMBER.fullmatch(key) else key


class _Rows:
    """Finds the row of the data that a line of an answers file is about."""

    def __init__(self, data: Dataset, table: pd.DataFrame, path: Path) -> None:
        ids = lasting_ids(data)
        self._data, self._identifiers = data, _Names(ids, "row")
        self._key, self._position = _column(table, KEY), _column(table, ROW)
        names = lasting_columns(data) if ids else []
        others = table.drop(columns=[LABEL, ANSWER])
        columns = [_column(others, f"id:{name}", name) for name in names]
        self._id_columns = columns if all(columns) else []
        if not self._key and not self._id_columns:
            if names or not self._position:
                wanted = " and ".join(map(repr, names)) or repr(ROW)
                raise ValueError(
                    f"{path} does not say which rows it is about. Keep the column {KEY!r} that "
                    f"suggest writes, or add {wanted}."
                )
            warn(
                f"{path} has no column {KEY!r}, so its rows are taken as positions, from 0. That "
                "is wrong if the data's rows have moved since."
            )

    def find(self, record: dict[str, str], place: str) -> int:
        key, position = record.get(self._key or "", ""), record.get(self._position or "", "")
        if not key and self._id_columns:
            identifier = "|".join(record[column] for column in self._id_columns if column)
            return self._identifiers.find(identifier, place)
        if self._key:
            return self._at_key(key.removeprefix("'"), position, place)
        return self._at_position(position.removeprefix("'"), place)

    @cached_property
    def _by_content(self) -> RowsByContent:
        return RowsByContent(self._data)

    def _at_key(self, key: str, position: str, place: str) -> int:
        if key.lower().startswith(BY_IDENTIFIER):
            return self._identifiers.find(key[len(BY_IDENTIFIER) :], place, is_verbatim=True)
        if not key.lower().startswith(BY_CONTENT):
            raise ValueError(f"{place}: {key!r} is not a row's key. Copy it from the questions.")
        rows = self._by_content.find(key)
        if len(rows) == 1:
            return rows[0]
        if position in map(str, rows):
            return int(position)
        if rows:
            raise ValueError(
                f"{place}: {len(rows)} rows of the data have this row's content, and none has the "
                "tags that it had. Use the data file that the questions came from."
            )
        raise ValueError(
            f"{place}: no row of the data has this row's content. If it was edited or removed, "
            "leave this answer out. Otherwise choose the data's columns with the same flags as "
            "when the questions were made."
        )

    def _at_position(self, text: str, place: str) -> int:
        n_rows = self._data.y.shape[0]
        if not text.isdecimal() or int(text) >= n_rows:
            raise ValueError(f"{place}: the data has no row {text!r}. Use 0 to {n_rows - 1}.")
        return int(text)
