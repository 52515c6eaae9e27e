"""What a page shows of a row, and of the tags in question, as plain JSON."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd

from ..._core.arrays import ones_at, stored_in, to_dense
from ..._core.messages import first_few
from ..._labels.answers import YES, Answers
from ...dataset import Dataset
from ...review import Reasons, word_spans
from .._questions import MOST_DETAILS

Json = dict[str, Any]
#: A row, and the tag in question or else None for the whole row.
Subject = tuple[int, str | None]

_MOST_FEATURES = 200
# More marks of one word say nothing new, and would swell the page.
_MOST_MARKS = 10


class Cards:
    """Looks rows up quickly, however many there are."""

    def __init__(self, data: Dataset) -> None:
        self._names, self._ids = data.label_names, data.row_ids
        self._recorded = ones_at(data.y == 1).sorted_indices()
        columns = dict(data.X.items()) if isinstance(data.X, pd.DataFrame) else {}
        columns = {n: own for n, own in columns.items() if data.roles.get(n) != "vector"}
        self._texts = {n: own.array for n, own in columns.items() if data.roles.get(n) == "text"}
        self._others: dict[str, Any] = {} if self._ids else dict(data.identifiers)
        self._others |= {n: own.array for n, own in columns.items() if n not in self._texts}
        self._matrix = None if isinstance(data.X, pd.DataFrame) else data.X
        self._feature_names = data.feature_names

    def recorded(self, row: int) -> list[str]:
        return [self._names[label] for label in stored_in(self._recorded, row)]

    def card(self, row: int) -> Json:
        """Return a row's ``name``, its recorded ``tags``, and pairs of a column and its value.

        The pairs are ``fields`` for text, and ``details`` for the first few other columns.
        """
        return {
            "name": self._ids[row] if self._ids else f"{row} (counting from 0)",
            "tags": self.recorded(row),
            "fields": _filled(self._texts, row),
            "details": (_filled(self._others, row) + self._features(row))[:MOST_DETAILS],
        }

    def _features(self, row: int) -> list[tuple[str, str]]:
        """Return a matrix's values, or of many, such as words, those that are not 0."""
        if self._matrix is None:
            return []
        values, names = to_dense(self._matrix[[row]])[0], self._feature_names
        if len(names) <= MOST_DETAILS:
            return [(name, _as_text(value)) for name, value in zip(names, values, strict=True)]
        there = [
            names[at] + ("" if values[at] == 1 else f" {values[at]:.4g}")
            for at in values.nonzero()[0]
        ]
        return [("features that are not 0", first_few(there, _MOST_FEATURES))]


def corrected_tags(recorded: list[str], row: int, answers: Answers, names: list[str]) -> list[str]:
    """Return a row's recorded tags as some answers have left them."""
    rows, labels, lines = answers.standing
    own, has = slice(*np.searchsorted(rows, [row, row + 1])), dict.fromkeys(recorded, True)
    for label, line in zip(labels[own], lines[own], strict=True):
        has[names[label]] = answers.verdict[line] == YES
    return [tag for tag, is_there in has.items() if is_there]


def question_on(
    subject: Subject,
    card: Json,
    suggested: list[str],
    ticked: list[str],
    reasons: Reasons,
    label_of: Mapping[str, int],
) -> Json:
    """Return a question as both pages take it. Its ``choices`` have each tag once."""
    row, tag = subject
    tags = dict.fromkeys([*card["tags"], *suggested, *ticked] if tag is None else [tag])
    known = {name: label_of[name] for name in tags if name in label_of}
    words = dict(zip(known, _evidence(reasons, row, card, list(known.values())), strict=True))
    choices = [{"tag": name, "words": words.get(name, [])} for name in tags]
    return {"row": row, "tag": tag, "suggested": suggested, "ticked": ticked, "choices": choices}


def _evidence(reasons: Reasons, row: int, card: Json, labels: Sequence[int]) -> list[list[Json]]:
    """Return, for each label, the words that speak for it.

    Each has the place of its ``field`` on the card, and its ``spans`` there as JavaScript counts.
    """
    telling = reasons.telling_words(row, labels)
    found = {}
    for place, (name, text) in enumerate(card["fields"]):
        words = {word for pairs in telling for column, word in pairs if str(column) == name}
        spans = {word: own[:_MOST_MARKS] for word, own in word_spans(text, words).items() if own}
        units = _utf16_offsets(text, (at for own in spans.values() for span in own for at in span))
        for word, own in spans.items():
            found[name, word] = {
                "word": text[slice(*own[0])],
                "field": place,
                "spans": [[units[start], units[end]] for start, end in own],
            }
    keys = ([(str(column), word) for column, word in pairs] for pairs in telling)
    return [[found[key] for key in own if key in found] for own in keys]


def _utf16_offsets(text: str, offsets: Iterable[int]) -> dict[int, int]:
    ends = sorted(set(offsets))
    pieces = (text[start:end] for start, end in zip([0, *ends], ends, strict=False))
    sizes = (len(piece.encode("utf-16-le", "surrogatepass")) // 2 for piece in pieces)
    return dict(zip(ends, accumulate(sizes), strict=True))


def _filled(columns: dict[str, Any], row: int) -> list[tuple[str, str]]:
    pairs = ((str(name), _as_text(values[row])) for name, values in columns.items())
    return [(name, text) for name, text in pairs if text.strip()]


def _as_text(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return f"{value:.15g}" if isinstance(value, float) else str(value)
