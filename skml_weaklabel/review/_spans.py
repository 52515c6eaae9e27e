"""Where the encoder's words stand in a text as it was written."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import accumulate

from ..preprocessing import fold, words_in

# ASCII keeps its length when folded, though its last letter may take an accent that follows.
_STRETCH = re.compile(r"(?P<plain>[\0-\x7f]+(?![^\0-\x7f]))|[\0-\x7f]?[^\0-\x7f]+")


def word_spans(text: str, words: Collection[str]) -> dict[str, list[tuple[int, int]]]:
    """Return the start and end of each use of these words, which are spelt as the encoder does.

    A word that the text lacks has an empty list. Words that come from one character, as "1" and
    "2" do from "½", share its span.
    """
    spans: dict[str, list[tuple[int, int]]] = {word: [] for word in words}
    if not spans:
        return spans
    starts, ends = _origins(text)
    pieces = words_in(text)
    for word, end in zip(pieces[1::2], [*accumulate(map(len, pieces))][1::2], strict=True):
        if (
            word in spans
            and (span := (starts[end - len(word)], ends[end - 1])) not in spans[word][-1:]
        ):
            spans[word].append(span)
    return spans


def _origins(text: str) -> tuple[list[int], list[int]]:
    """Return, for each character of the folded text, where its source starts and ends."""
    starts: list[int] = []
    ends: list[int] = []
    for stretch in _STRETCH.finditer(text):
        start, end = stretch.span()
        if stretch["plain"]:
            starts += range(start, end)
            ends += range(start + 1, end + 1)
            continue
        for cluster in _clusters(stretch[0]):
            length = len(fold(cluster))
            starts += [start] * length
            start += len(cluster)
            ends += [start] * length
    return starts, ends


def _clusters(text: str) -> Iterator[str]:
    """Cut a text wherever the two sides fold the same apart as together."""
    start = 0
    for at, character in enumerate(text[1:], 1):
        if unicodedata.combining(unicodedata.normalize("NFKD", character)[0]):
            continue
        cluster = text[start:at]
        if fold(cluster + character) == fold(cluster) + fold(character):
            yield cluster
            start = at
    yield text[start:]
