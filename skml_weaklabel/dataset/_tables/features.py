"""From a table's cells to the typed columns of ``X``."""

from collections.abc import Collection, Iterable
from typing import Any, Protocol

import pandas as pd

from ..._core.messages import Message, Option, with_options
from ..._io.errors import shown
from .._options import FileOptions
from .block import Block, Column
from .cells import plain_value
from .notations import NOTATIONS, Example, NotationEvidence
from .vectors import VectorReader


class Origin(Protocol):
    """Where some cells come from, such as a ``TableFile``."""

    @property
    def options(self) -> FileOptions: ...

    @property
    def separator(self) -> str | None: ...

    def require(self, name: str, purpose: str) -> str: ...

    def error(self, cause: str, number: int | None = None) -> ValueError: ...


class FeatureReader:
    """Reads the feature columns of one file, once it has seen how the whole file spells them.

    ``trained`` has the ``conventions`` of the training file. ``ways_out`` are the arguments that
    an error may advise: a model's columns have their roles, and a program's rows have no options.
    """

    def __init__(
        self,
        table: Origin,
        roles: dict[str, str],
        blocks: Iterable[Block],
        trained: dict[str, str],
        ways_out: Collection[str] = ("unreadable", "text"),
    ) -> None:
        stated = {"decimal": table.options.decimal, "date_order": table.options.date_order}
        self._table, self._roles, self._ways_out = table, roles, ways_out
        self._own_names = {name: table.require(name, "which training used") for name in roles}
        self._vectors = {
            name: VectorReader(name, table.error, "text" in ways_out)
            for name, role in roles.items()
            if role == "vector"
        }
        evidence = {
            n: NotationEvidence(NOTATIONS[role]) for n, role in roles.items() if role in NOTATIONS
        }
        for block in blocks if evidence else ():
            for name, found in evidence.items():
                found.add(block, self._own_names[name])
        #: The conventions that are known to hold in the whole file, by argument.
        self.conventions = {name: value for name, value in stated.items() if value}
        if unreadable := table.options.unreadable or trained.get("unreadable"):
            self.conventions["unreadable"] = unreadable
        for notation in NOTATIONS.values():
            told = {c for e in evidence.values() if e.notation is notation for c in e.telling}
            if len(told) == 1:
                self.conventions.setdefault(notation.argument, told.pop())
        self.convention_of = {
            name: self._settle(name, found, stated[found.notation.argument], trained)
            for name, found in evidence.items()
        }

    def frame(self, block: Block) -> pd.DataFrame:
        columns = {name: self._values(name, block) for name in self._own_names}
        return pd.DataFrame(columns)

    def _values(self, name: str, block: Block) -> Any:
        if name in self._vectors:
            return self._vectors[name].read(block, self._own_names[name])
        column = block[self._own_names[name]]
        role, convention = self._roles[name], self.convention_of.get(name, "")
        if role == "number" and column.numbers and column.numbers.mark in ("", convention):
            return column.numbers.values
        if notation := NOTATIONS.get(role):
            values = [notation.read(cell, convention) for cell in column.distinct]
            return pd.Series(values, dtype=object).astype(notation.dtype).to_numpy()[column.codes]
        texts = column.plain_texts
        if role == "category":
            return pd.Series(column.spread([text or None for text in texts]), dtype="category")
        return pd.Series(column.spread(texts))

    def _settle(
        self, name: str, found: NotationEvidence, stated: str | None, trained: dict[str, str]
    ) -> str:
        table, notation, argument = self._table, found.notation, found.notation.argument
        if (odd := found.unreadable) and "unreadable" not in self.conventions:
            cause = f"{shown(odd.text)} in the column {name!r} is no {notation.role}. "
            raise table.error(cause + self._advice_on_unreadable(odd), odd.number)
        convention = stated or next(iter(found.telling), None)
        why = "was stated" if stated else "other cells need"
        for other, example in found.telling.items():
            if other != convention:
                raise table.error(
                    f"{shown(example.text)} in the column {name!r} does not fit "
                    + with_options(f"`{argument}={convention!r}`, which {why}. Write all its ")
                    + f"{notation.role}s one way"
                    + with_options(
                        ", or name it in `text=` or `ignore=`." if "text" in self._ways_out else "."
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
        # A semicolon shows a spreadsheet whose numbers may be written otherwise than in training.
        is_from_elsewhere = table.separator == ";" and trained.get(argument) == "."
        if argument in trained and not is_from_elsewhere:
            return trained[argument]
        first, second = (Option(argument, repr(each)) for each in notation.conventions)
        cause = f"{shown(doubt.text)} in the column {name!r} can be read in two ways. "
        raise table.error(Message(cause, "State ", first, " or ", second, "."), doubt.number)

    def _advice_on_unreadable(self, cell: Example) -> str:
        if "unreadable" not in self._ways_out:
            return "Mend it, or leave it empty."
        emptying = "state `unreadable='empty'` to read it and any like it as missing"
        advice = f"Mend it, or {emptying}."
        if "text" in self._ways_out:
            advice = f"Mend it, {emptying}, or name the column in `text=` or `ignore=`."
        if cell.position == 0:
            advice += " If the row is a second header, state `odd_rows='skip'`."
        return with_options(advice)


def read_features(
    origin: Origin, roles: dict[str, str], columns: dict[str, list[Any]], trained: dict[str, str]
) -> pd.DataFrame:
    """Read Python's values as the cells of a file."""
    if not any(columns.values()):
        raise ValueError("X has no rows. Pass at least one.")
    block = Block.of_columns(
        {
            name: Column([None if cell is pd.NA else plain_value(cell) for cell in cells])
            for name, cells in columns.items()
        }
    )
    return FeatureReader(origin, roles, [block], trained, ways_out=()).frame(block)
