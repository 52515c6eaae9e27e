"""From a table's cells to the typed columns of ``X``."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

from ..._core.messages import Message, Option, with_options
from ..._io.errors import shown
from ...preprocessing import column_role
from .notations import NOTATIONS, Notation, NotationEvidence, is_missing
from .table import Row, TableFile, cell_text

#: A column with a few remarks such as "unknown" among its numbers is still one of numbers.
_SHARE_OF_REMARKS = 0.1
_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)


def guess_role(name: str, cells: list[Any]) -> str:
    """Return a column's role, which is the same whether a format types its cells or not."""
    if name.startswith("__index_level_"):  # The row numbers that pandas adds to Parquet.
        return "ignored"
    texts = list(map(plain_text, cells))
    present = [cell for cell, text in zip(cells, texts, strict=True) if not is_missing(text)]
    for notation in NOTATIONS.values():
        if values := _mostly_readable(present, notation):
            return column_role(pd.Series(values, name=name))
    role = column_role(pd.Series(texts, name=name, dtype=object))
    return "category" if role in NOTATIONS else role


def _mostly_readable(cells: list[Any], notation: Notation) -> list[Any]:
    values, allowed_faults = [], round(len(cells) * _SHARE_OF_REMARKS)
    for cell in cells:
        if (value := notation.read_either(cell)) is not None:
            values.append(value)
        # Digits that are no number, such as 01067, make the whole column one of codes.
        elif (allowed_faults := allowed_faults - 1) < 0 or cell_text(cell).isdigit():
            return []
    return values


def warn_of_stray_rows(table: TableFile, rows: list[Row], roles: dict[str, str]) -> None:
    """Point out a first or last row that looks like units, a note or a total."""
    # Columns that name or describe a row, which such a row leaves empty.
    names = [name for name, role in roles.items() if role in ("text", "identifier")]
    blank = [[not cell_text(cell) for cell in table.column(rows, name)] for name in names]
    for i in {0, len(rows) - 1}:
        first_text = next(filter(None, map(cell_text, rows[i].cells)))
        stands_out = [column[i] and not any(column[1:-1]) for column in blank]
        if _TOTAL.fullmatch(first_text) or (len(rows) > 3 and any(stands_out)):
            cause = "this row is read as data. If it holds units, a note or a total, remove it."
            table.warn(cause, rows[i].number)


def plain_text(cell: Any) -> str:
    text = cell_text(cell)
    if "\r" in text:
        return text.replace("\r\n", "\n").replace("\r", "\n")
    return text.lower() if text in ("TRUE", "True", "FALSE", "False") else text


class FeatureReader:
    """Reads the feature columns of one file, once it has seen how the whole file spells them.

    ``trained`` has the ``decimal`` and ``date_order`` of the training file.
    """

    def __init__(
        self,
        table: TableFile,
        roles: dict[str, str],
        chunks: Iterable[list[Row]],
        trained: dict[str, str],
    ) -> None:
        stated = {"decimal": table.options.decimal, "date_order": table.options.date_order}
        self._table, self._roles = table, roles
        self._own_names = {name: table.require(name, "which training used") for name in roles}
        evidence = {
            n: NotationEvidence(NOTATIONS[role]) for n, role in roles.items() if role in NOTATIONS
        }
        for rows in chunks if evidence else ():
            for name, found in evidence.items():
                found.add(rows, table.column(rows, self._own_names[name]))
        #: The conventions that are known to hold in the whole file, by argument.
        self.conventions = {name: value for name, value in stated.items() if value}
        for notation in NOTATIONS.values():
            told = {c for e in evidence.values() if e.notation is notation for c in e.telling}
            if len(told) == 1:
                self.conventions.setdefault(notation.argument, told.pop())
        self._convention_of = {
            name: self._settle(name, found, stated[found.notation.argument], trained)
            for name, found in evidence.items()
        }

    def frame(self, rows: list[Row]) -> pd.DataFrame:
        return pd.DataFrame({name: self._series(name, rows) for name in self._roles})

    def _series(self, name: str, rows: list[Row]) -> pd.Series:
        cells, role = self._table.column(rows, self._own_names[name]), self._roles[name]
        if notation := NOTATIONS.get(role):
            values = [notation.read(cell, self._convention_of[name]) for cell in cells]
            return pd.Series(values, dtype=object).astype(notation.dtype)
        if role == "category":
            return pd.Series([plain_text(cell) or None for cell in cells], dtype="category")
        return pd.Series(list(map(plain_text, cells)))

    def _settle(
        self, name: str, found: NotationEvidence, stated: str | None, trained: dict[str, str]
    ) -> str:
        table, notation, argument = self._table, found.notation, found.notation.argument
        if odd := found.unreadable:
            cause = f"{shown(odd.text)} in the column {name!r} is no {notation.role}, "
            table.warn(cause + "so it and any others like it are read as missing.", odd.number)
        convention = stated or next(iter(found.telling), None)
        why = "was stated" if stated else "other cells need"
        for other, example in found.telling.items():
            if other != convention:
                raise table.error(
                    f"{shown(example.text)} in the column {name!r} does not fit "
                    + with_options(f"`{argument}={convention!r}`, which {why}. Write all its ")
                    + with_options(
                        f"{notation.role}s one way, or name it in `text=` or `ignore=`."
                    ),
                    example.number,
                )
        convention = convention or self.conventions.get(argument)
        if convention or not (doubt := found.doubtful):
            return convention or notation.conventions[0]
        # Without a sign of decimal commas, 1.234 is unlikely to mean a thousand and more.
        may_group_by_points = table.separator == ";" or trained.get(argument) == ","
        if notation.role == "number" and "." in doubt.text and not may_group_by_points:
            return "."
        first, second = (Option(argument, repr(each)) for each in notation.conventions)
        cause = f"{shown(doubt.text)} in the column {name!r} can be read in two ways. "
        if argument not in trained:
            raise table.error(Message(cause, "State ", first, " or ", second, "."), doubt.number)
        used = Option(argument, repr(trained[argument]))
        table.warn(Message(cause, "It is read as in training, with ", used, "."), doubt.number)
        return trained[argument]
