"""Tags with a separator between them."""

import re
from functools import cache
from itertools import accumulate

from .literals import BRACKETS

#: No name holds these, so they separate tags even between brackets.
ALWAYS_SEPARATING = ("|", "\n")
_QUOTED = r"""(?:"(?:[^"\\]|\\.|"")*+"|'[^']*+')"""
_BRACKETED = r"\([^()]*+\)|\[[^\[\]]*+\]|\uff08[^\uff08\uff09]*+\uff09"
_MAY_PROTECT = re.compile("[\"'(\\[\uff08]")


def pieces(text: str, mark: str) -> list[str]:
    """Split at a mark, but not within brackets, nor within quotes around a whole piece."""
    return [unquoted(piece) for piece in written_pieces(text, mark)]


def written_pieces(text: str, mark: str) -> list[str]:
    is_plain = not _MAY_PROTECT.search(text)
    found = text.split(mark) if is_plain else _piece_pattern(mark).findall(text)
    return list(filter(None, map(str.strip, found)))


def unquoted(piece: str) -> str:
    if piece[0] not in "'\"" or not re.fullmatch(_QUOTED, piece):
        return piece
    return re.sub(r'\\(["\\])|"(")', r"\1\2", piece[1:-1]).strip()


def brackets_around(text: str) -> str:
    """Return the pair of brackets that encloses all of ``text``, if one does."""
    pair = text[:1] + text[-1:]
    if pair not in BRACKETS:
        return ""
    depths = accumulate((letter == pair[0]) - (letter == pair[1]) for letter in text[:-1])
    return pair if all(depths) else ""


def enclosed_pieces(text: str, pair: str) -> list[str] | None:
    """Return the tags of a text such as ``<a><b>``, or ``None`` if it is not one."""
    opening, closing = map(re.escape, pair)
    item = rf"{opening}([^{opening}{closing}]*+){closing}\s*+"
    return re.findall(item, text) if re.fullmatch(rf"(?:{item})++", text) else None


@cache
def _piece_pattern(mark: str) -> re.Pattern[str]:
    end = rf"(?:{re.escape(mark)}|\Z)"
    bracketed = "" if mark in ALWAYS_SEPARATING else f"{_BRACKETED}|"
    return re.compile(rf"( *{_QUOTED} *?(?={end})|(?:{bracketed}(?!{end}).)*+){end}", re.DOTALL)
