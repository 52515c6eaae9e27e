"""The tokens of a line. The tokeniser defines what a line means."""

import re
from itertools import islice
from typing import NamedTuple

from ..._io.errors import FileError, shown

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
_CONTROL_ESCAPES = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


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


def tokenize(line: str, most: int | None = None) -> list[Token]:
    """Split at runs of commas and white space, up to any comment or ``most`` tokens."""
    tokens = []
    for match in islice(_TOKEN.finditer(line), most):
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
            raise FileError(f"the quote at {shown(line[match.start() :])} is never closed")
        else:
            raise FileError(f"the control character {text!r} cannot stand in ARFF text")
    return tokens


def _unescape(match: re.Match[str]) -> str:
    escaped = match.group(1)
    if escaped[0] in "01234567":
        return chr(int(escaped, 8))
    return _CONTROL_ESCAPES.get(escaped, escaped)
