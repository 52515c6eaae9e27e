"""How ARFF spells things: the tokens of a line, and dates.

The tokeniser defines what a line means. Dates follow Java's patterns, and become seconds since
1970 in UTC.
"""

import re
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import NamedTuple

from .errors import ArffError, shown

_TOKEN = re.compile(
    r"""
      (?P<word>   [^\x00-\x20,{}%'"] [^\x00-\x20,{}%]*+ )
    | (?P<quoted> ' (?: [^'\\] | \\. )*+ ' | " (?: [^"\\] | \\. )*+ " )
    | (?P<brace>  [{}] )
    | (?P<end>    % )
    | (?P<stray>  [^\x20\t\x0b\x0c,] )
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)", re.DOTALL)
_CONTROL_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}

DEFAULT_PATTERN = "yyyy-MM-dd'T'HH:mm:ss"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_PART = re.compile(r"([A-Za-z])\1*|'(?:[^']|'')*'|.", re.DOTALL)
# A run of letters is looked up whole, and then by its letter.
_DIRECTIVES = {
    "yy": "%y", "y": "%Y", "M": "%B", "MMM": "%b", "d": "%d", "D": "%j", "H": "%H", "h": "%I",
    "m": "%M", "s": "%S", "S": "%f", "a": "%p", "E": "%a", "EEEE": "%A", "Z": "%z", "X": "%z",
    "z": "%z",
}  # fmt: skip


class Token(NamedTuple):
    """``kind`` is "word", "quoted", "{" or "}"; ``start`` and ``end`` locate it in the line."""

    kind: str
    text: str
    start: int
    end: int

    @property
    def is_value(self) -> bool:
        return self.kind in ("word", "quoted")

    @property
    def is_missing(self) -> bool:
        return self.kind == "word" and self.text == "?"


def tokenize(line: str) -> list[Token]:
    """Split at runs of commas and white space, up to any comment."""
    tokens = []
    for match in _TOKEN.finditer(line):
        kind, text = match.lastgroup, match.group()
        if kind == "word":
            tokens.append(Token(kind, text, *match.span()))
        elif kind == "quoted":
            tokens.append(Token(kind, _ESCAPE.sub(_unescape, text[1:-1]), *match.span()))
        elif kind == "brace":
            tokens.append(Token(text, text, *match.span()))
        elif kind == "end":
            break
        elif text in "'\"":
            raise ArffError(f"the quote at {shown(line[match.start() :])} is never closed")
        else:
            raise ArffError(f"the control character {text!r} cannot stand in ARFF text")
    return tokens


def _unescape(match: re.Match[str]) -> str:
    escaped = match.group(1)
    if escaped[0] in "01234567":
        return chr(int(escaped, 8))
    return _CONTROL_ESCAPES.get(escaped, escaped)


@lru_cache(maxsize=64)
def directives(pattern: str) -> tuple[tuple[str, str], ...]:
    """Pair each part of a Java pattern with its ``strptime`` form."""
    parts = []
    for match in _PART.finditer(pattern):
        part, letter = match.group(), match.group(1)
        if not letter:
            text = part[1:-1].replace("''", "'") or "'" if len(part) > 1 else part
            parts.append(("", text.replace("%", "%%")))
        elif part in ("M", "MM"):
            parts.append((part, "%m"))
        elif letter in _DIRECTIVES:
            parts.append((part, _DIRECTIVES.get(part, _DIRECTIVES[letter])))
        else:
            raise ArffError(
                f"the date pattern {shown(pattern)} uses {letter!r}, which is not supported; "
                "declare the attribute as a string"
            )
    return tuple(parts)


def parse_date(text: str, pattern: str) -> float:
    parts = directives(pattern)
    layout = "".join(directive for _, directive in parts)
    if "%z" in layout:
        text = re.sub(r"(GMT|UTC)(?=[+-])", "", text)
        text = re.sub("GMT|UTC", "+0000", text)
        if any(part == "X" for part, _ in parts):
            text = re.sub(r"([+-]\d\d)$", r"\g<1>00", text)
    try:
        moment = datetime.strptime(text, layout)
        if "%f" in layout:
            moment = _with_java_milliseconds(moment, text)
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH).total_seconds()
    except (ValueError, OverflowError, re.error):
        raise ArffError(f"{shown(text)} is not a date of the form {shown(pattern)}") from None


def format_date(seconds: float, pattern: str) -> str:
    moment = _EPOCH + timedelta(seconds=seconds)
    special = {"%f": f"{moment.microsecond // 1000:03d}", "%Y": f"{moment.year:04d}"}
    return "".join(
        "Z" if part.startswith("X") else special.get(directive) or moment.strftime(directive)
        for part, directive in directives(pattern)
    )


def _with_java_milliseconds(moment: datetime, text: str) -> datetime:
    """Insist on three digits: Java reads ".5" as 5 milliseconds and others as 500."""
    if moment.microsecond % 1000 or (
        moment.microsecond and f"{moment.microsecond // 1000:03d}" not in text
    ):
        raise ValueError(text)
    return moment
