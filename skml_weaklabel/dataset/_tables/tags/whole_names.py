"""Names that hold the very comma that stands between the tags, as forms export their options."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from ...._core.messages import with_options
from ...._io.errors import shown
from ...._labels.tags import tag_key
from .joined import pieces
from .separators import SeparatorDoubtError

#: In fewer rows, two rare tags may well occur only together.
_FEWEST_ROWS = 5
_SHARE_OF_CAPITALS = 0.9


def find_whole_names(texts: Counter[str], known: Collection[str], may_ask: bool) -> list[str]:
    """Return the names with a comma in a column that is joined by commas.

    ``known`` has the keys of a training file's tags, which settle what they can.
    """
    cells = {text: pieces(text, ",") for text in texts}
    pairs = {pair for key in known for pair in pairwise(pieces(key, ","))}
    if any(", " in text for text in texts):
        pairs |= _within_numbers(cells)
    firsts = {cell[0] for cell in cells.values() if cell}
    has_capitals = sum(not first[:1].islower() for first in firsts) >= _SHARE_OF_CAPITALS * len(
        firsts
    )
    for first, second in _never_apart(texts, cells) if not known else ():
        if has_capitals and second[:1].islower():
            pairs.add(_keys(first, second))
        elif may_ask and _keys(first, second) not in pairs and not (first + second).islower():
            advice = "State `tag_separator=','` if they are two tags, or `tag_separator='|'` if no "
            advice += "cell has several. Otherwise put the name in quotes."
            cause = f"{shown(first)} and {shown(second)} never stand apart, and may be one name. "
            raise SeparatorDoubtError(cause + with_options(advice))
    return sorted({name for text in cells for name in _names_in(text, cells[text], pairs)})


def rejoined(parts: list[str], names: Sequence[str]) -> list[str]:
    """Put the pieces of each of these names together again."""
    for name in sorted(names, key=len, reverse=True):
        own = pieces(name, ",")
        for start in reversed(range(len(parts))):
            if parts[start : start + len(own)] == own:
                parts[start : start + len(own)] = [name]
    return parts


def _keys(first: str, second: str) -> tuple[str, str]:
    return tag_key(first), tag_key(second)


def _within_numbers(cells: dict[str, list[str]]) -> set[tuple[str, str]]:
    """Return the pieces around a comma such as that of $1,000, which has no space after it."""
    return {
        _keys(first, second)
        for text, cell in cells.items()
        for first, second in pairwise(cell)
        if first[-1:].isdigit() and second[:1].isdigit() and not (first + second).isdigit()
        if f"{first},{second}" in text
    }


def _never_apart(texts: Counter[str], cells: dict[str, list[str]]) -> list[tuple[str, str]]:
    alone, together = Counter[str](), Counter[tuple[str, str]]()
    for text, count in texts.items():
        for piece in cells[text]:
            alone[piece] += count
        for first, second in pairwise(cells[text]):
            together[first, second] += count * (f"{first}, {second}" in text)
    return [
        (first, second)
        for (first, second), count in together.items()
        if _FEWEST_ROWS <= count == alone[first] == alone[second]
    ]


def _names_in(text: str, cell: list[str], pairs: Collection[tuple[str, ...]]) -> list[str]:
    runs = [cell[:1]]
    for first, second in pairwise(cell) if pairs else ():
        if _keys(first, second) in pairs:
            runs[-1].append(second)
        else:
            runs.append([second])
    found = (re.search(r"\s*,\s*".join(map(re.escape, run)), text) for run in runs if len(run) > 1)
    return [match[0] for match in found if match]
