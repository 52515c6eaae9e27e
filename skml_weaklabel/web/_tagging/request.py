"""From a request's JSON and query to rows and options. A fault is a ValueError."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from typing import Any

from pydantic import TypeAdapter, ValidationError

from ..._core.parameters import integer
from ..._io.errors import shown, shown_list
from ...dataset import name_key

Row = dict[str, Any]

#: The arguments of ``Tagger.tag``, each with the reader of its value in a query.
OPTIONS: dict[str, TypeAdapter[Any]] = {
    "precision": TypeAdapter(float),
    "explain": TypeAdapter(bool),
    "top_k": TypeAdapter(int),
}
_RANKS_PER_ROW = 100


class TooLargeError(ValueError):
    """A request is past a limit."""


@dataclass(frozen=True)
class TaggingRequest:
    rows: list[Row]
    options: dict[str, Any]
    #: Whether the rows came in a list, as their results then do.
    is_batch: bool


@dataclass(frozen=True)
class Limits:
    max_bytes: int
    max_rows: int
    max_explained_rows: int

    def __post_init__(self) -> None:
        for field in fields(self):
            integer(1).check(field.name, getattr(self, field.name))

    def check_rows(self, n_rows: int) -> None:
        if n_rows > self.max_rows:
            raise TooLargeError(
                f"The request has {n_rows:,} rows, and the limit is {self.max_rows:,}. Send fewer "
                "at a time, or start the server with a higher --max-rows."
            )

    def check_work(self, n_rows: int, explain: bool, n_ranks: int) -> None:
        if explain and n_rows > self.max_explained_rows:
            raise TooLargeError(
                f"The request has {n_rows:,} rows, and the limit with explain is "
                f"{self.max_explained_rows:,}. Send fewer at a time, or start the server with a "
                "higher --max-explained-rows."
            )
        # With very many tags, a small request could ask for a response of gigabytes.
        if n_rows * n_ranks > (most := _RANKS_PER_ROW * self.max_rows):
            raise TooLargeError(
                f"The rows times top_k are more than {most:,}. Send fewer rows, or lower top_k."
            )


class RequestReader:
    """Reads requests to a model that has these columns, each with its role."""

    def __init__(self, columns: Mapping[str, str], limits: Limits) -> None:
        self._columns, self._limits = columns, limits
        self._keys = set(map(name_key, columns))
        self._vector_keys = {name_key(name) for name, role in columns.items() if role == "vector"}

    def read(self, body: Any, query: Sequence[tuple[str, str]]) -> TaggingRequest:
        rows, options = self._split(body)
        for name, text in query:
            value = _query_value(name, text)
            if options.setdefault(name, value) != value:
                raise ValueError(f"{name} is given twice, with different values. Keep one.")
        if huge := [name for name, value in options.items() if _is_huge(value)]:
            raise ValueError(f"The number for {huge[0]} is too large. Give a smaller one.")
        is_batch = isinstance(rows, list)
        rows = rows if is_batch else [rows]
        if not rows:
            raise ValueError("The list has no rows. Send at least one.")
        self._limits.check_rows(len(rows))
        rows = [self._row(row, number) for number, row in enumerate(rows, 1)]
        return TaggingRequest(rows, options, is_batch)

    def unused_keys(self, row: Row) -> list[str]:
        return [key for key in row if not self._is_column(key)]

    def _is_column(self, key: str) -> bool:
        return key in self._columns or name_key(key) in self._keys

    def _split(self, body: Any) -> tuple[Any, dict[str, Any]]:
        """Tell the rows from the options. In a row, a column's name always means the column."""
        if not isinstance(body, dict):
            return body, {}
        if self._is_envelope(body):
            options = {key: value for key, value in body.items() if key != "rows"}
            _check_names(options)
            return body["rows"], options
        others = self.unused_keys(body)
        for key in others:
            if key not in OPTIONS and (meant := _likely_option(key)):
                raise ValueError(
                    f"{shown(key)} is no option, and no column of this model. Did you mean "
                    f'{meant}? If it is data, leave it out, or send the row as {{"rows": ROW}}.'
                )
        options = {key: body[key] for key in others if key in OPTIONS}
        return {key: value for key, value in body.items() if key not in options}, options

    def _is_envelope(self, body: dict[str, Any]) -> bool:
        if "rows" not in body:
            return False
        if "rows" in self._vector_keys and isinstance(body["rows"], list):
            return any(isinstance(row, dict) for row in body["rows"])
        # No other cell is nested, so this holds even for a model with a column named rows.
        if isinstance(body["rows"], list | dict):
            return True
        return not any(map(self._is_column, body))

    def _row(self, row: Any, number: int) -> Row:
        place = f"Row {number}, counted from 1"
        is_text_model = list(self._columns.values()) == ["text"]
        if isinstance(row, str) and is_text_model:
            return dict.fromkeys(self._columns, row)
        if not isinstance(row, dict):
            raise ValueError(
                f"{place}, must be {'a string, or ' if is_text_model else ''}an object with the "
                f"columns {shown_list(list(self._columns))}."
            )
        for key, cell in row.items():
            is_vector = isinstance(cell, list) and name_key(key) in self._vector_keys
            if isinstance(cell, list | dict) and self._is_column(key) and not is_vector:
                raise ValueError(
                    f"{place}: the column {shown(key)} holds a list or an object. A cell is a "
                    "string, a number, true, false or null. Send several rows as a list of objects."
                )
            if _is_huge(cell) and self._is_column(key):
                raise ValueError(
                    f"{place}: the number in the column {shown(key)} is too large. Write null for "
                    "what is unknown."
                )
        return row


def _is_huge(value: Any) -> bool:
    return isinstance(value, int | float) and abs(value) > sys.float_info.max


def _query_value(name: str, text: str) -> Any:
    _check_names([name])
    if name == "explain" and not text:
        return True
    if text == "null":
        return None
    try:
        return OPTIONS[name].validate_python(text)
    except ValidationError as error:
        raise ValueError(f"{name} cannot be {shown(text)}. {error.errors()[0]['msg']}.") from None


def _check_names(names: Iterable[str]) -> None:
    for name in names:
        if name not in OPTIONS:
            meant = _likely_option(name)
            advice = f"Did you mean {meant}?" if meant else f"There are {', '.join(OPTIONS)}."
            raise ValueError(f"There is no option {shown(name)}. {advice}")


def _likely_option(name: str) -> str | None:
    # At 0.82, a column named decision would be taken for precision.
    close = get_close_matches(name[:20].lower().replace("-", "_"), OPTIONS, n=1, cutoff=0.85)
    return close[0] if close else None
