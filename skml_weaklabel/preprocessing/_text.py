"""Text as tf-idf weights of words, pairs of words and pieces of words.

scikit-learn's vectorisers learn as well, but are slower to fit even when given these tokens, and
their own tokens do not suit scripts with combining marks or without spaces.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Array, Sparse
from .._core.pooling import POOLED_ROWS
from ._rare import blanked, keep_shared

# Fitted models hold terms that were cut by these rules: a change needs a new stored name.
_PIECE_LENGTHS = (2, 3, 4)
# Thai, Lao, Myanmar, Khmer, kana and Han. Each of their characters counts as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u3400-\u9fff\U00020000-\U0003ffff"
# Unlike ?, ! and emoji, these say nothing about a text.
_PLAIN_PUNCTUATION = r""".,;:'"()\[\]_\-\u2010-\u201f\u3001\u3002"""

_NO_LETTERS = re.compile(r"\W+")

_MOST_TERMS = 50_000


@dataclass
class NGrams:
    """A block of unit length, with a feature for each term."""

    #: ``"words"`` or ``"characters"``.
    kind: str
    terms: list[str]
    idf: Array
    #: The positions of the terms that only one text has.
    rare: list[int] = field(default_factory=list)

    @classmethod
    def fit(cls, kind: str, texts: list[str]) -> tuple[Self, Sparse]:
        """Return the block and the features of these texts."""
        numbers = _Numbering()
        text_of_row, distinct = pd.factorize(np.array(texts, dtype=object))
        counts = _count(kind, distinct.tolist(), numbers)
        terms, repeats = list(numbers), np.bincount(text_of_row)
        has_term = Sparse((np.ones(counts.nnz), counts.indices, counts.indptr), counts.shape).T
        n_texts = has_term @ repeats
        is_shared = has_term @ _votes(distinct.tolist(), repeats) > 1
        kept = keep_shared(is_shared, sum(map(bool, texts)))
        # Sorting first settles ties whatever the order of the rows.
        kept = np.array(sorted(kept.tolist(), key=terms.__getitem__), dtype=int)
        kept = kept[np.sort(np.argsort(-n_texts[kept], kind="stable")[:_MOST_TERMS])]
        idf = np.log((1 + len(texts)) / (1 + n_texts[kept])) + 1
        rare = np.flatnonzero(~is_shared[kept]).tolist()
        block = cls(kind, [terms[at] for at in kept], idf.astype(np.float32), rare)
        return block, block._weigh(counts[:, kept])[text_of_row]

    def without_rare(self) -> Self:
        return replace(self, terms=blanked(self.terms, self.rare), rare=[])

    def encode(self, texts: list[str]) -> Sparse:
        return self._weigh(_count(self.kind, texts, self._numbers))

    def names(self, column: str) -> list[str]:
        if self.kind == "words":
            return [f"{column}: {term}" for term in self.terms]
        return [f"{column}: [{term}]" for term in self.terms]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {term: number for number, term in enumerate(self.terms)}

    def _weigh(self, counts: Sparse) -> Sparse:
        counts.sort_indices()
        weights = (1 + np.log(counts.data)) * self.idf[counts.indices]
        rows = np.repeat(np.arange(counts.shape[0], dtype=np.int32), np.diff(counts.indptr))
        weights /= np.sqrt(np.bincount(rows, weights**2)).astype(np.float32)[rows]
        counts.data = weights
        return counts


def as_texts(cells: list[Any]) -> list[str]:
    """Return each cell as a string; a list becomes its items, and a missing cell is empty."""
    return [_as_text(cell) for cell in cells]


def words_in(text: str) -> list[str]:
    """Cut a text, as it is compared, into pieces of which every second one is a word."""
    return re.split(f"({_patterns()[0].pattern})", fold(text))


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _votes(texts: list[str], repeats: Array) -> Array:
    """Count each text towards its terms' being shared. One that was sent twice is one person's."""
    bare = [_NO_LETTERS.sub("", text.casefold()) for text in texts]
    kinds = pd.factorize(np.array(bare, dtype=object))[0]
    n_rows = np.bincount(kinds, repeats)[kinds]
    return np.where(n_rows >= POOLED_ROWS, repeats, repeats / n_rows)


def _as_text(cell: Any) -> str:
    if isinstance(cell, set | frozenset):
        cell = sorted(cell, key=str)
    if isinstance(cell, list | tuple | np.ndarray):
        return " ".join(map(_as_text, cell))
    # A column of whole numbers turns into floats as soon as one cell is missing.
    if isinstance(cell, float | np.floating) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell)


class _Numbering(dict[str, int]):
    """Gives each new term the next number."""

    def __missing__(self, term: str) -> int:
        number = self[term] = len(self)
        return number


def _count(kind: str, texts: list[str], numbers: dict[str, int]) -> Sparse:
    word, run = _patterns()
    folded = map(fold, texts)
    if kind == "words":
        return _tally((_with_pairs(word.findall(text)) for text in folded), numbers)
    if len(texts) == 1:
        return _tally([[piece for r in run.findall(next(folded)) for piece in _pieces(r)]], numbers)
    # For many texts it is faster to cut each distinct run of letters once.
    runs = _Numbering()
    runs_by_text = _tally(map(run.findall, folded), runs)
    return runs_by_text @ _tally(map(_pieces, runs), numbers)


def _with_pairs(words: list[str]) -> list[str]:
    return words + [f"{first} {second}" for first, second in pairwise(words)]


def _pieces(run: str) -> list[str]:
    padded = f" {run} "
    return [padded[at : at + n] for n in _PIECE_LENGTHS for at in range(len(padded) - n + 1)]


def _tally(rows: Iterable[list[str]], numbers: dict[str, int]) -> Sparse:
    """Count each row's terms. Only a ``_Numbering`` takes in those that it lacks."""
    is_growing = isinstance(numbers, _Numbering)
    columns: list[int] = []
    row_ends = [0]
    for terms in rows:
        known = terms if is_growing else filter(numbers.__contains__, terms)
        columns.extend(map(numbers.__getitem__, known))
        row_ends.append(len(columns))
    counts = sparse.csr_matrix(
        (
            np.ones(len(columns), np.float32),
            np.array(columns, np.int32),
            np.array(row_ends, np.int32),
        ),
        shape=(len(row_ends) - 1, len(numbers)),
    )
    counts.sum_duplicates()
    return counts


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Return the patterns of a word, and of a run of letters."""
    # Python's \w leaves out combining marks, and so would cut Hindi or Tamil at every vowel.
    characters = map(chr, range(0x300, 0x3100))
    marks = "".join(c for c in characters if unicodedata.category(c).startswith("M"))
    letter = rf"[^\W_{_UNSPACED}]"
    word = rf"{letter}+(?:[{marks}]+{letter}*)*|[^\s{_PLAIN_PUNCTUATION}][{marks}]*"
    return re.compile(word), re.compile(rf"[\w{marks}]+")
