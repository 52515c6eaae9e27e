"""The header of an ARFF file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from .._columns import Column
from .errors import ArffError, ArffLimits, shown
from .syntax import DEFAULT_PATTERN, Token, directives, tokenize

_BARE_ATTRIBUTE = re.compile(r"@attribute +([\w.=+-]+) +(.*)", re.ASCII | re.IGNORECASE)
_NUMERIC_TYPES = ("numeric", "real", "integer")


@dataclass(frozen=True)
class Attribute(Column):
    """A column as a header declares it."""

    #: A date's pattern, or which of the synonyms declared a number.
    detail: str = field(default="numeric", compare=False)
    line: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Header:
    relation: str
    attributes: tuple[Attribute, ...]
    comments: tuple[str, ...] = ()
    #: The number of the @data line.
    end: int = 0


def parse_header(batches: Iterator[list[str]], limits: ArffLimits) -> tuple[Header, list[str]]:
    """Read up to ``@data``; return the header and the rest of the batch that it ended in."""
    relation, number = None, 0
    attributes: dict[str, Attribute] = {}
    comments = []
    # Wide files repeat one type thousands of times, and it need be tokenised only once.
    types: dict[str, Attribute] = {}

    def add(attribute: Attribute) -> None:
        if attributes.setdefault(attribute.name, attribute) is not attribute:
            raise ArffError(f"a second attribute is named {shown(attribute.name)}")
        limits.enforce("attributes", len(attributes))

    for lines in batches:
        for position, line in enumerate(lines):
            number += 1
            stripped = line.strip(" \t\x0b\x0c")
            if stripped.startswith("%"):
                comments.append(stripped[1:])
                continue
            if stripped and relation is None and not stripped.lower().startswith("@relation"):
                raise ArffError(
                    f"this is not an ARFF file: it starts with {shown(stripped)}, not @relation; "
                    "name another format with file_format=, such as 'svm' or 'csv'",
                    number,
                )
            try:
                bare = _BARE_ATTRIBUTE.fullmatch(stripped)
                if bare and (same := types.get(bare[2])):
                    add(Attribute(bare[1], same.kind, same.values, same.detail, number))
                    continue
                tokens = tokenize(stripped)
                if not tokens:
                    continue
                keyword = tokens[0].text.lower()
                if keyword == "@relation" and relation is None:
                    relation = _relation(tokens, stripped)
                elif keyword == "@attribute":
                    add(attribute := _attribute(tokens, number))
                    if bare:
                        types[bare[2]] = attribute
                elif keyword == "@data" and len(tokens) == 1 and attributes:
                    header = Header(relation or "", (*attributes.values(),), (*comments,), number)
                    return header, lines[position + 1 :]
                else:
                    wanted = "@attribute, or @data alone on a line" if attributes else "@attribute"
                    raise ArffError(f"expected {wanted}; found {shown(stripped)}")
            except ArffError as error:
                error.line = number
                raise
    if relation is None:
        raise ArffError("the file is empty: it has no ARFF header")
    raise ArffError("the file ends before its @data line", number)


def _relation(tokens: list[Token], line: str) -> str:
    if len(tokens) < 2:
        raise ArffError("@relation needs a name")
    # Weka wants a name with spaces quoted, but nothing else can be meant.
    return tokens[1].text if len(tokens) == 2 else line[tokens[1].start : tokens[-1].end]


def _attribute(tokens: list[Token], line: int) -> Attribute:
    if len(tokens) < 3 or not tokens[1].is_value:
        raise ArffError("@attribute needs a name and a type")
    name, declared, rest = tokens[1].text, tokens[2].text.lower(), tokens[3:]
    if tokens[2].kind == "{":
        return Attribute(name, "nominal", _nominal_values(name, rest), line=line)
    numeric_type = declared.partition("[")[0].partition("(")[0]
    if numeric_type in _NUMERIC_TYPES and not _declares_a_type(rest):
        return Attribute(name, detail=numeric_type, line=line)
    if declared == "string" and not rest:
        return Attribute(name, "string", line=line)
    if declared == "date" and len(rest) <= 1 and not _declares_a_type(rest):
        pattern = rest[0].text if rest else DEFAULT_PATTERN
        directives(pattern)
        return Attribute(name, "date", detail=pattern, line=line)
    if declared == "relational":
        raise ArffError(
            f"attribute {shown(name)} is relational, so this is multi-instance data; "
            "flatten its bags to one row each first"
        )
    raise ArffError(
        f"attribute {shown(name)} has the unknown type "
        f"{shown(' '.join(token.text for token in tokens[2:]))}; a name with spaces needs quotes"
    )


def _declares_a_type(tokens: list[Token]) -> bool:
    """Catch ``@attribute in real {0,1}``, where "real" belongs to an unquoted name."""
    return any(t.kind == "{" or t.text.lower() in (*_NUMERIC_TYPES, "string") for t in tokens)


def _nominal_values(name: str, tokens: list[Token]) -> tuple[str, ...]:
    values = tuple(token.text for token in tokens if token.is_value)
    if len(values) != len(tokens) - 1 or tokens[-1].kind != "}":
        raise ArffError(f"the values of {shown(name)} must end the line with one closing brace")
    if len(set(values)) < len(values):
        raise ArffError(f"attribute {shown(name)} declares one of its values twice")
    return values
