"""Several tags in one cell: as we write them, and as a person does."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from ...dataset import parse_literal

#: What says that the recorded tags are right, and that a row has no tag, unless it is a tag's name.
AS_RECORDED, NO_TAG = ("ok", "="), ("none", "-")
#: What says that a row was seen, and not checked.
NOT_CHECKED = "?"
# Each is tried only if the one before does not give names alone.
_SEPARATORS = (
    "|",
    "|;\r\n\N{FULLWIDTH SEMICOLON}",
    "|;\r\n\N{FULLWIDTH SEMICOLON},\N{FULLWIDTH COMMA}",
)
# A name is sought across so many separators at most, which keeps a pasted essay quick to read.
_MOST_PIECES = 20


def joined(tags: Sequence[str]) -> str:
    text = "|".join(tags)
    return text if parted(text) == list(tags) else listed(tags)


def listed(tags: Sequence[str]) -> str:
    """Spell tags as a list, which no sign or word among them, and no spreadsheet, can change."""
    return json.dumps(list(tags), ensure_ascii=False)


def parted(text: str) -> list[str]:
    """Undo ``joined``."""
    with suppress(ValueError, RecursionError):
        tags = json.loads(text)
        if isinstance(tags, list) and tags and all(isinstance(tag, str) for tag in tags):
            return tags
    return list(filter(None, map(str.strip, text.split("|"))))


def typed_names(text: str, is_name: Callable[[str], bool], place: str) -> list[str]:
    """Split a cell so that as much of it as can be is names, which may hold separators too."""
    if re.fullmatch(r"""\[\s*(["'].*)?\]""", text, re.DOTALL) and not is_name(text):
        names = parse_literal(text)
        if isinstance(names, list) and not any(isinstance(name, list | dict) for name in names):
            return list(filter(None, (str(name).strip() for name in names if name is not None)))
    for separators in _SEPARATORS:
        n_unknown, readings = _readings(text, separators, is_name)
        if not n_unknown:
            break
    if len(readings) > 1:
        one, other = map(listed, readings)
        raise ValueError(f"{place}: {text!r} could be {one} or {other}. Write one of these lists.")
    return list(readings[0])


def _readings(
    text: str, separators: str, is_name: Callable[[str], bool]
) -> tuple[int, list[tuple[str, ...]]]:
    """Return the fewest pieces that are no names, and up to two readings that leave so few."""
    cuts = [-1, *(at for at, sign in enumerate(text) if sign in separators), len(text)]
    best: list[tuple[int, list[tuple[str, ...]]]] = [(0, [()])]
    for end in range(1, len(cuts)):
        options = []
        for start in range(max(end - _MOST_PIECES, 0), end):
            piece = text[cuts[start] + 1 : cuts[end]].strip()
            is_known = not piece or is_name(piece)
            if is_known or start == end - 1:
                cost, readings = best[start]
                added = (piece,) if piece else ()
                options += [(cost + (not is_known), names + added) for names in readings]
        least = min(cost for cost, _ in options)
        best.append((least, list(dict.fromkeys(n for cost, n in options if cost == least))[:2]))
    return best[-1]
