"""Reading a guide's lines from a table or a dict."""

import ast
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from .._core.messages import first_few
from .._core.notices import warn
from .._io.writing import unmark_formula
from .answers import WORDS, YES
from .guide import Guide
from .guide_links import GuideLine, linked
from .tags import tag_key

_FIELDS = ("tag", "description", "aliases", "parent", "guess")
_SPELLINGS = {name: name for name in _FIELDS} | {
    "descriptions": "description",
    "alias": "aliases",
    "parents": "parent",
}
#: Names that people give a column for one of ours, and that no likeness of letters would show.
_OTHER_WORDS = {
    **dict.fromkeys(["definition", "meaning", "desc"], "description"),
    **dict.fromkeys(["synonyms", "aka", "old names"], "aliases"),
    "broader": "parent",
}
_REMARKS = ("note", "notes", "comment", "comments")
_LIKENESS_OF_A_HEADER = 0.7
# The first of these that a cell holds parts its names.
_SEPARATORS = (r"[|\r\n]", "[;\N{FULLWIDTH SEMICOLON}]", "[,\N{FULLWIDTH COMMA}]")


class GuideFile(NamedTuple):
    name: str
    #: Indexed by the line, or the workbook's row.
    cells: pd.DataFrame


class _Record(NamedTuple):
    #: The guide, and the place in it, for messages.
    source: str
    place: str
    cells: dict[str, Any]


def as_guide(given: Any, names: Sequence[Any] = ()) -> Guide:
    """Read and check a guide. A cell that is one of the data's ``names`` is never taken apart."""
    if given is None or isinstance(given, Guide):
        return given or Guide()
    records = list(filter(_says_something, _records(given)))
    tags = [*names, *(record.cells.get("tag") for record in records)]
    whole = {tag_key(_text(tag)) for tag in tags if pd.api.types.is_scalar(tag)}
    return linked([_line(record, whole) for record in records])


def _says_something(record: _Record) -> bool:
    filled = list(filter(_is_filled, record.cells.values()))
    # A table that was copied from a chat may still have its fence.
    return bool(filled) and list(map(str, filled)) != ["```"]


def _records(given: Any) -> Iterator[_Record]:
    if isinstance(given, GuideFile):
        places = [f"{given.cells.index.name} {number}" for number in given.cells.index]
        return _of_table(given.cells.map(unmark_formula), given.name, places)
    if isinstance(given, Mapping):
        return _of_dict(given)
    if not hasattr(given, "columns"):
        raise ValueError(
            "guide must be a path, a DataFrame, or a dict from each tag to its description or "
            f"its fields; got a {type(given).__name__}."
        )
    if not isinstance(given, pd.DataFrame):
        given = pd.DataFrame({name: given[name].to_list() for name in given.columns})
    if tag_key(str(given.index.name)) == "tag" and given.index.name not in given.columns:
        given = given.reset_index()
    return _of_table(given, "guide", [f"row {at} (counted from 0)" for at in range(len(given))])


def _of_table(table: pd.DataFrame, source: str, places: list[str]) -> Iterator[_Record]:
    positions = _positions_of_fields(table, source)
    for place, cells in zip(places, table.astype(object).to_numpy(), strict=True):
        yield _Record(source, place, {field: cells[at] for field, at in positions.items()})


def _positions_of_fields(table: pd.DataFrame, source: str) -> dict[str, int]:
    positions: dict[str, int] = {}
    unused = []
    for at, name in enumerate(map(str, table.columns)):
        # A table's reader numbers the columns that repeat a header.
        field = _SPELLINGS.get(re.sub(r"\.[0-9]+$", "", tag_key(name)))
        if field in positions:
            raise ValueError(f"{source}: its header has two columns for {field!r}. Keep one.")
        if field:
            positions[field] = at
        elif tag_key(name) not in _REMARKS and any(map(_is_filled, table.iloc[:, at])):
            unused.append(name)
    if "tag" not in positions:
        raise ValueError(f"{source} has no column 'tag'. Its columns may be {', '.join(_FIELDS)}.")
    for name in unused:
        if (meant := _field_like(name)) and meant not in positions:
            raise ValueError(
                f"{source}: its header has {name!r}, which is no column of a guide. Name it "
                f"{meant!r}, or 'notes' if it is not to be used."
            )
    if unused:
        warn(
            f"{source}: the column(s) {first_few(list(map(repr, unused)), 5)} are not used. "
            f"A guide has {', '.join(_FIELDS)}, and notes."
        )
    return positions


def _field_like(name: str) -> str | None:
    fields, key = _SPELLINGS | _OTHER_WORDS, tag_key(name)
    for word in (key, *re.findall("[a-z]+", key)):
        alike = get_close_matches(word, fields.keys() - {"tag"}, 1, _LIKENESS_OF_A_HEADER)
        if alike:
            return fields[alike[0]]
    return None


def _of_dict(given: Mapping[Any, Any]) -> Iterator[_Record]:
    for tag, value in given.items():
        place = f"entry {tag!r}"
        if not isinstance(value, Mapping) and not (isinstance(value, str) or not _is_filled(value)):
            raise ValueError(
                f"guide, {place}: {value!r} is neither a description nor a dict of fields. For a "
                "table of columns, pass a DataFrame."
            )
        cells = {"tag": tag}
        for name, cell in (value if isinstance(value, Mapping) else {"description": value}).items():
            field = _SPELLINGS.get(tag_key(str(name)))
            if field is None or field in cells:
                raise ValueError(
                    f"guide, {place}: {name!r} is no field, or a repeated one. Use "
                    f"{', '.join(_FIELDS[1:])}."
                )
            cells[field] = cell
        yield _Record("guide", place, cells)


def _line(record: _Record, whole: Collection[str]) -> GuideLine:
    where, cells = f"{record.source}, {record.place}", record.cells
    for field in ("tag", "description", "guess"):
        if pd.api.types.is_list_like(cells.get(field)):
            raise ValueError(f"{where}: its {field} is {cells[field]!r}. Give one value.")
    if not (tag := _text(cells["tag"])):
        raise ValueError(f"{where} does not say which tag it is about. Fill that in.")
    word = re.sub(r"[.,]0$", "", tag_key(_text(cells.get("guess"))))
    if word and word not in WORDS:
        raise ValueError(
            f"{where}: guess is {cells['guess']!r}. Write no for a tag that is never to be added, "
            "and otherwise yes or nothing."
        )
    return GuideLine(
        record.source,
        record.place,
        tag,
        _text(cells.get("description")),
        _names(cells.get("aliases"), whole),
        _names(cells.get("parent"), whole),
        WORDS[word] == YES if word else None,
    )


def _names(cell: Any, whole: Collection[str]) -> list[str]:
    if isinstance(cell, set | frozenset):
        cell = sorted(cell, key=str)
    if pd.api.types.is_list_like(cell):
        return list(filter(None, map(_text, cell)))
    text = _text(cell)
    if text and tag_key(text) in whole:
        return [text]
    if re.fullmatch(r"\[.*\]", text, re.DOTALL):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            return _names(ast.literal_eval(text), whole)
    separator = next((each for each in _SEPARATORS if re.search(each, text)), _SEPARATORS[0])
    names = _names(re.split(separator, text), whole)
    # As in a cell of tags, a final full stop ends a sentence.
    if names and names[-1].count(".") == 1 and tag_key(names[-1]) not in whole:
        names[-1] = names[-1].removesuffix(".")
    return list(filter(None, names))


def _text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    # A column of numbers with blanks is a column of floats.
    is_whole = isinstance(cell, float | np.floating) and float(cell).is_integer()
    return str(int(cell) if is_whole else cell).strip()


def _is_filled(cell: Any) -> bool:
    return len(cell) > 0 if pd.api.types.is_list_like(cell) else bool(_text(cell))
