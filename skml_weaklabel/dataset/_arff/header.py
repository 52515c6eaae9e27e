"""The header of an ARFF file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

from ..._core.messages import with_options
from ..._io.errors import FileError, shown
from ..._io.limits import FileLimits
from .._columns import Column
from .dates import DEFAULT_PATTERN, read_pattern
from .syntax import Token, tokenize

_BARE_ATTRIBUTE = re.compile(r"@attribute +([\w.=+-]+) +(.*)", re.ASCII | re.IGNORECASE)
_NUMERIC_TYPES = ("numeric", "real", "integer")
_WEIGHT = re.compile(r"(\d++\.?\d*+|\.\d++)(e[+-]?\d{1,2})?", re.ASCII | re.IGNORECASE)
HIERARCHICAL = "hierarchical"
# The keyword, the name, two braces, and a weight in braces.
_TOKENS_BESIDE_VALUES = 7


@dataclass(frozen=True)
class Attribute(Column):
    """A column as a header declares it."""

    #: A date's pattern, or which of the synonyms declared a number.
    detail: str = field(default="numeric", compare=False)
    line: int | None = field(default=None, compare=False)
    #: Weka's attribute weight, which is only kept for saving.
    weight: float = field(default=1.0, compare=False)

    @property
    def is_hierarchical(self) -> bool:
        """Clus's class attribute is read as a string, and ``values`` holds its declaration."""
        return self.kind == "string" and self.detail == HIERARCHICAL


@dataclass(frozen=True)
class Header:
    relation: str
    attributes: tuple[Attribute, ...]
    comments: tuple[str, ...] = ()
    #: The number of the @data line.
    end: int = 0


def parse_header(batches: Iterator[list[str]], limits: FileLimits) -> tuple[Header, list[str]]:
    """Read up to ``@data``; return the header and the rest of the batch that it ended in."""
    relation, number = None, 0
    attributes: dict[str, Attribute] = {}
    comments = []
    # Wide files repeat one type thousands of times, and it need be tokenised only once.
    types: dict[str, Attribute] = {}

    def add(attribute: Attribute) -> None:
        if attributes.setdefault(attribute.name, attribute) is not attribute:
            raise FileError(f"a second attribute is named {shown(attribute.name)}")
        limits.enforce("attributes", len(attributes))

    for lines in chain(_within_limits(batches, limits), batches):
        for position, line in enumerate(lines):
            number += 1
            stripped = line.strip(" \t\x0b\x0c")
            if not stripped:
                continue
            if stripped.startswith("%"):
                comments.append(stripped[1:])
                continue
            if relation is None and not stripped.lower().startswith("@relation"):
                raise FileError(
                    f"this is not an ARFF file: it starts with {shown(stripped)}, not @relation; "
                    + with_options(
                        "name another format with `file_format=`, such as 'svm' or 'csv'"
                    ),
                    number,
                )
            try:
                bare = _BARE_ATTRIBUTE.fullmatch(stripped)
                if bare and (same := types.get(bare[2])):
                    add(
                        Attribute(bare[1], same.kind, same.values, same.detail, number, same.weight)
                    )
                    continue
                # Each value of a nominal or a hierarchy becomes a column.
                tokens = tokenize(stripped, limits.attributes + _TOKENS_BESIDE_VALUES + 1)
                limits.enforce("attributes", len(tokens) - _TOKENS_BESIDE_VALUES)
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
                    raise FileError(f"expected {wanted}; found {shown(stripped)}")
            except FileError as error:
                raise FileError(error.cause, number) from error.__cause__
    if relation is None:
        raise FileError("the file is empty: it has no ARFF header")
    raise FileError("the file ends before its @data line", number)


def _within_limits(batches: Iterator[list[str]], limits: FileLimits) -> list[list[str]]:
    """Take the header's batches and measure them, which is far quicker than parsing them."""
    taken = []
    number = n_attributes = comment_size = 0
    for lines in batches:
        taken.append(lines)
        for line in lines:
            number += 1
            start = line.lstrip(" \t\x0b\x0c,")[:2]
            if start in ("@a", "@A"):
                # A nominal of three or more values has a column for each.
                n_commas = line.count(",")
                n_attributes += n_commas + 1 if n_commas > 1 else 1
                if "%" in line:
                    comment_size += len(line) - line.rindex("%")
            elif start[:1] in "%" or start in ("@r", "@R"):
                comment_size += len(line) + 1
            else:
                return taken
            if n_attributes > limits.attributes or comment_size > limits.header_comments:
                limits.enforce("attributes", n_attributes, number)
                limits.enforce("header_comments", comment_size, number)
    return taken


def _relation(tokens: list[Token], line: str) -> str:
    if len(tokens) < 2:
        raise FileError("@relation needs a name")
    # Weka wants a name with spaces quoted, but nothing else can be meant.
    return tokens[1].text if len(tokens) == 2 else line[tokens[1].start : tokens[-1].end]


def _attribute(tokens: list[Token], line: int) -> Attribute:
    """Read a declaration, which may end in a weight such as ``{0.5}``."""
    if len(tokens) > 5 and (tokens[-3].kind, tokens[-1].kind) == ("{", "}"):
        weight = tokens[-2].text
        if _WEIGHT.fullmatch(weight):
            return replace(_typed_attribute(tokens[:-3], line), weight=float(weight))
    return _typed_attribute(tokens, line)


def _typed_attribute(tokens: list[Token], line: int) -> Attribute:
    if len(tokens) < 3 or not tokens[1].is_value:
        raise FileError("@attribute needs a name and a type")
    name, declared, rest = tokens[1].text, tokens[2].text.lower(), tokens[3:]
    if tokens[2].kind == "{":
        return Attribute(name, "nominal", _nominal_values(name, rest), line=line)
    numeric_type = declared.partition("[")[0].partition("(")[0]
    if numeric_type in _NUMERIC_TYPES and not _declares_a_type(rest):
        return Attribute(name, detail=numeric_type, line=line)
    # Clus calls an identifier a key.
    if declared in ("string", "key") and not rest:
        return Attribute(name, "string", line=line)
    if declared == HIERARCHICAL and all(token.is_value for token in rest):
        return Attribute(name, "string", tuple(token.text for token in rest), HIERARCHICAL, line)
    if declared == "date" and len(rest) <= 1 and not _declares_a_type(rest):
        pattern = rest[0].text if rest else DEFAULT_PATTERN
        read_pattern(pattern)
        return Attribute(name, "date", detail=pattern, line=line)
    if declared == "relational":
        raise FileError(
            f"attribute {shown(name)} is relational, so this is multi-instance data; "
            "flatten its bags to one row each first"
        )
    raise FileError(
        f"attribute {shown(name)} has the unknown type "
        f"{shown(' '.join(token.text for token in tokens[2:]))}; a name with spaces needs quotes"
    )


def _declares_a_type(tokens: list[Token]) -> bool:
    """Catch ``@attribute in real {0,1}``, where "real" belongs to an unquoted name."""
    return any(t.kind == "{" or t.text.lower() in (*_NUMERIC_TYPES, "string") for t in tokens)


def _nominal_values(name: str, tokens: list[Token]) -> tuple[str, ...]:
    values = tuple(token.text for token in tokens if token.is_value)
    if len(values) != len(tokens) - 1 or tokens[-1].kind != "}":
        raise FileError(f"the values of {shown(name)} must end the line with one closing brace")
    if len(set(values)) < len(values):
        raise FileError(f"attribute {shown(name)} declares one of its values twice")
    return values
