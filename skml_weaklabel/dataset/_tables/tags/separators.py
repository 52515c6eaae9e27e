"""Choosing the separator of a column of joined tags, by what all its cells show."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from enum import Enum
from itertools import pairwise

from ...._core.messages import Message, Option
from ...._io.errors import shown
from ...._labels.tags import tag_key
from .joined import ALWAYS_SEPARATING, pieces

#: Marks that separate tags unless the column shows otherwise. SharePoint writes ";#". The
#: semicolons and commas of Chinese and Arabic are among them, and names hold the first ones least.
USUAL_MARKS = ("|", "\n", "\t", ";#", ";", "\uff1b", "\u061b", "\u3001", "\uff0c", "\u060c", ",")
#: Marks that names often hold, so that they separate tags only if the column shows it.
OTHER_MARKS = ("#", "/", "+", "&", "^", "~", "\u00b7", "\u2022", " - ", " and ", " ")
DEFAULT = "|"
_SIGNS = frozenset("&>/+-:\N{EN DASH}")
#: How many cells a separator must split for each tag that holds a rival separator.
_CELLS_PER_ODD_TAG = 5
_FEWEST_COMBINATIONS = 3
_FEWEST_UNREPEATED_CELLS = 10


class SeparatorDoubtError(ValueError):
    """Two readings of a column are plausible."""


class _Verdict(Enum):
    NAMES = "the mark is part of names"
    UNCLEAR = "both readings are plausible"
    SEPARATES = "the mark separates tags"


def find_separator(
    texts: Counter[str], known: Collection[str] = (), expects_one_tag: bool = False
) -> str:
    """Return the mark between tags, or ``DEFAULT`` if each cell holds one.

    ``known`` has the keys of the tags that a training file had. ``expects_one_tag`` is for tables
    that give each tag a row or a column, where even a comma is more likely part of a name.
    """
    present = [mark for mark in (*USUAL_MARKS, *OTHER_MARKS) if _n_split(texts, mark)]
    if known and (mark := _mark_for_known(texts, present, known)):
        return mark
    trusted = ALWAYS_SEPARATING if expects_one_tag else USUAL_MARKS
    usual = [mark for mark in present if mark in trusted]
    if ";#" in usual and not any(text.startswith("#") for text in texts):
        usual.remove(";")
    elif ";#" in usual:
        usual.remove(";#")
    others = [mark for mark in present if mark not in usual and mark != ";#"]
    if not usual:
        return _unusual_separator(texts, others, may_ask=not expects_one_tag)
    mark = _usual_separator(texts, usual)
    # A few stray commas do not make a column that is joined by spaces one of phrases.
    rest = Counter({text: n for text, n in texts.items() if mark not in text})
    for other in others:
        is_commoner = _n_split(rest, other) > _CELLS_PER_ODD_TAG * _n_split(texts, mark)
        if is_commoner and _verdict(rest, other) is _Verdict.SEPARATES:
            raise _rivals(texts, other, mark)
    return mark


def is_only_marks(text: str) -> bool:
    """Tell whether a cell is what joining no tags left behind, such as a lone bar."""
    return not text.strip("|;,/ \t\r\n")


def _n_split(texts: Counter[str], mark: str) -> int:
    return sum(n for text, n in texts.items() if mark in text and _is_split(text, mark))


def _is_split(text: str, mark: str) -> bool:
    # A usual mark shows itself also at the end of a single tag.
    found = pieces(text, mark)
    return len(found) > 1 or (mark in USUAL_MARKS and text.endswith(mark))


def _mark_for_known(texts: Counter[str], marks: list[str], known: Collection[str]) -> str | None:
    """Return the mark that turns the most cells into known tags, if it does so for most."""
    n_known = {
        mark: sum(n for text, n in texts.items() if _are_known(pieces(text, mark), known))
        for mark in (DEFAULT, *marks)
    }
    best = max(n_known, key=n_known.__getitem__)
    splits_nothing = best not in marks
    if splits_nothing and any(
        _is_split(text, mark) and tag_key(text) not in known
        for mark in set(marks).intersection(USUAL_MARKS)
        for text in texts
    ):
        return None
    return best if n_known[best] > texts.total() / 2 else None


def _are_known(tags: list[str], known: Collection[str]) -> bool:
    return all(tag_key(tag) in known for tag in tags)


def _usual_separator(texts: Counter[str], marks: list[str]) -> str:
    if len(marks) == 1:
        return marks[0]
    fitting = [mark for mark in marks if _leaves_only_names(texts, mark, marks)]
    if len(fitting) != 1 and DEFAULT not in fitting:
        most = max(_n_split(texts, mark) for mark in marks)
        best = next(mark for mark in marks if _n_split(texts, mark) * _CELLS_PER_ODD_TAG >= most)
        raise _rivals(texts, best, next(mark for mark in marks if mark != best))
    return fitting[0]


def _leaves_only_names(texts: Counter[str], mark: str, marks: list[str]) -> bool:
    """Tell whether the other marks are parts of a few names, whose own parts are seldom tags."""
    tags = {tag for text in texts for tag in pieces(text, mark)}
    rivals = [rival for rival in marks if rival != mark]
    odd = [parts for tag in tags for rival in rivals if len(parts := pieces(tag, rival)) > 1]
    are_tags = [[part in tags for part in parts] for parts in odd]
    could_split = any(map(all, are_tags)) or sum(map(any, are_tags)) > len(odd) / 2
    return not could_split and _n_split(texts, mark) >= _CELLS_PER_ODD_TAG * len(odd)


def _unusual_separator(texts: Counter[str], marks: list[str], may_ask: bool) -> str:
    # A mark before every tag, as in "#a #b", belongs to the names.
    marks = [mark for mark in marks if not all(text.startswith(mark) for text in texts)]
    verdicts = {mark: _verdict(texts, mark) for mark in marks}
    plausible = [mark for mark in marks if verdicts[mark] is not _Verdict.NAMES]
    if not plausible:
        return DEFAULT
    best = min(plausible, key=lambda mark: len({p for text in texts for p in pieces(text, mark)}))
    if verdicts[best] is _Verdict.SEPARATES:
        return best
    if not may_ask:
        return DEFAULT
    raise SeparatorDoubtError(
        Message(
            f"{shown(_example(texts, best))} could be one tag or several. State ",
            Option("tag_separator", repr(best)),
            " if it is several, or ",
            Option("tag_separator", repr(DEFAULT)),
            " if it is one.",
        )
    )


def _verdict(texts: Counter[str], mark: str) -> _Verdict:
    """Judge a mark by whether its pieces combine freely, as tags do and the words of names do not.

    In paths such as sport/golf, a later piece has one piece before it. In names such as "very
    good", no piece is found on both sides of the mark.
    """
    cells = {tuple(pieces(text, mark)) for text in texts}
    joined = [cell for cell in cells if len(cell) > 1]
    # No tag is only a sign, as the & of "Arts & Crafts" would be.
    has_signs = [any(piece in _SIGNS for piece in cell) for cell in joined]
    if not joined or _share(has_signs) > 1 / 10:
        return _Verdict.NAMES
    n_cells_with = Counter(piece for cell in cells for piece in set(cell))
    before = defaultdict(set)
    for cell in cells:
        for previous, piece in pairwise(("", *cell)):
            before[piece].add(previous)
    later = [piece for cell in joined for piece in cell[1:]]
    on_both_sides = {piece for cell in joined for piece in cell[:-1]}.intersection(later)

    reused = _share([n_cells_with[piece] > 1 for cell in joined for piece in cell])
    movable = _share([len(before[piece]) > 1 for piece in later])
    chained = _share([not on_both_sides.isdisjoint(cell) for cell in joined])
    are_alone = [[(piece,) in cells for piece in cell] for cell in joined]
    are_numbers = all(re.fullmatch(r"[0-9.]+", piece) for piece in n_cells_with) and mark == " "
    if are_numbers or (all(map(all, are_alone)) and len(joined) > 1):
        return _Verdict.SEPARATES
    if len(joined) >= _FEWEST_COMBINATIONS and min(reused, movable) >= 3 / 4 and chained >= 1 / 3:
        return _Verdict.SEPARATES
    # As whole names, cells that hardly ever repeat would leave nothing to learn.
    hardly_repeat = len(joined) >= max(_FEWEST_UNREPEATED_CELLS, texts.total() * 2 / 3)
    combine = (reused > 1 / 2 and movable >= 1 / 2) or (hardly_repeat and movable > 0)
    is_unclear = combine or sum(map(any, are_alone)) > max(len(joined) / 2, 1)
    return _Verdict.UNCLEAR if is_unclear else _Verdict.NAMES


def _share(truths: list[bool]) -> float:
    return sum(truths) / len(truths)


def _example(texts: Counter[str], mark: str) -> str:
    return next(text for text in texts if _is_split(text, mark))


def _rivals(texts: Counter[str], best: str, rival: str) -> SeparatorDoubtError:
    return SeparatorDoubtError(
        Message(
            f"both {best!r} and {rival!r} could stand between the tags, as in ",
            f"{shown(_example(texts, rival))}. State which does, such as ",
            Option("tag_separator", repr(best)),
            ".",
        )
    )
