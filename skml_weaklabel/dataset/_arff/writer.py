"""From a table to ARFF text."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from itertools import repeat

import arff
import numpy as np

from .dates import format_date
from .header import Attribute
from .table import ArffTable

#: For some cells of a row, by position, a value and how to write it.
Spellings = Mapping[int, tuple[float, str]]

_BARE_NAME = re.compile(r"[\w.=+&/()-]+", re.ASCII)
_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\"}
# liac-arff leaves these bare, or escapes them in a way that other readers take differently.
_BEYOND_LIAC = re.compile(r"\A\??\Z|[{}\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\U0010ffff]")


def quote_value(text: str) -> str:
    return _quoted(text) if _BEYOND_LIAC.search(text) else arff.encode_string(text)


def quote_name(name: str) -> str:
    """Choose quotes that need no escape if possible, since liac-arff keeps escapes in names."""
    if _BARE_NAME.fullmatch(name):
        return name
    return _quoted(name, "'" if '"' in name and "'" not in name else '"')


def format_table(table: ArffTable, spellings: Iterable[Spellings] | None = None) -> Iterator[str]:
    """Yield the lines of the file, with sparse rows if the table is sparse."""
    header = table.header
    yield from (f"%{comment}\n" for comment in header.comments)
    name = header.relation
    yield f"@relation {name if _BARE_NAME.fullmatch(name) else _quoted(name)}\n\n"
    for attribute in header.attributes:
        weight = "" if attribute.weight == 1 else f" {{{_number(attribute.weight)}}}"
        yield f"@attribute {quote_name(attribute.name)} {_type_of(attribute)}{weight}\n"
    yield "\n@data\n"
    formats = [_formatter(attribute, table.strings) for attribute in header.attributes]

    def text(column: int, value: float) -> str:
        if column in spelled and spelled[column][0] == value:
            return spelled[column][1]
        return "?" if math.isnan(value) else formats[column](value)

    cells, spellings = table.cells, iter(spellings or repeat({}))
    for row in range(cells.shape[0]):
        spelled: Spellings = next(spellings)
        if isinstance(cells, np.ndarray):
            line = ",".join(map(text, range(len(formats)), cells[row].tolist()))
        else:
            stored = slice(cells.indptr[row], cells.indptr[row + 1])
            pairs = zip(cells.indices[stored].tolist(), cells.data[stored].tolist(), strict=True)
            body = ",".join(f"{column} {text(column, value)}" for column, value in pairs)
            line = "{" + body + "}"
        if table.weights is not None:
            line += f",{{{_number(float(table.weights[row]))}}}"
        yield line + "\n"


def _quoted(text: str, quote: str = "'") -> str:
    def escape(match: re.Match[str]) -> str:
        character = match.group()
        if character == quote:
            return "\\" + quote
        return _ESCAPES.get(character, f"\\{ord(character):03o}")

    return quote + re.sub(rf"[\x00-\x1f\\{quote}]", escape, text) + quote


def _type_of(attribute: Attribute) -> str:
    if attribute.kind == "nominal":
        values = ",".join(map(quote_value, attribute.values))
        # liac-arff would take a quote followed by a space for the end of the name.
        return "{" + re.sub(r"(?<=['\"]) ", r"\\040", values) + "}"
    if attribute.kind == "date":
        return "date " + _quoted(attribute.detail, '"')
    return attribute.detail if attribute.kind == "numeric" else attribute.kind


def _formatter(attribute: Attribute, strings: list[str]) -> Callable[[float], str]:
    if attribute.kind == "nominal":
        texts = list(map(quote_value, attribute.values))
        return lambda code: texts[int(code)]
    if attribute.kind == "string":
        return lambda code: quote_value(strings[int(code) - 1])
    if attribute.kind == "date":
        to_text = partial(format_date, pattern=attribute.detail)
        return lambda seconds: quote_value(to_text(seconds))
    return _number


def _number(value: float) -> str:
    return repr(value).removesuffix(".0").replace("inf", "Infinity")
