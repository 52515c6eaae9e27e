"""How much of a tag's name and description a row's text holds, in any language."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix, Sparse, to_dense
from ..._core.parallel import row_blocks
from ...preprocessing import Features, words_in
from .._cells import Cells

#: A feature of text, as its block's kind and its term.
Term = tuple[str, str]

_PIECE_LENGTH = 4
# So much of a word's weight is kept for the very word, over its other forms.
_EXACT_SHARE = 0.2
# Unrelated words often share a piece or two, so only what passes this counts.
_BY_CHANCE = 0.3
# A piece that more words have, such as " lib", or a word that more labels have, would only tie
# every row to thousands of tags.
_MOST_SHARERS = 50
#: So many rows are read at once, which bounds the memory.
BLOCK_ROWS = 2000
#: In the order of ``Mentions.weights``.
KINDS = ("any word of the name", "the whole name", "words of the description")


@dataclass(frozen=True)
class Mentions:
    #: Of shape (features, terms): where each term that the tags need stands, once for each column.
    places: Sparse
    #: Of shape (terms, words): each term's share of a word of a name or description.
    shares: Sparse
    #: For each of ``KINDS``, what each word counts for each label.
    weights: list[Sparse]

    @classmethod
    def fit(
        cls, features: Features, X: Matrix, names: list[str], descriptions: list[str]
    ) -> Self | None:
        """Return None if no row holds anything of them. ``X`` is the features as one matrix."""
        of_names, of_descriptions = (list(map(_words, texts)) for texts in (names, descriptions))
        words = list(dict.fromkeys(word for own in of_names + of_descriptions for word in own))
        shares = _without_common_pieces([_shares_of_terms(word) for word in words])
        terms = list(dict.fromkeys(term for own in shares for term in own))
        unweighted = cls(_places(features, terms), _matrix(shares, terms).T.tocsr(), [])
        blocks = row_blocks(X.shape[0], BLOCK_ROWS)
        n_rows_with = np.ravel(sum(unweighted._coverage(X[rows]).sum(axis=0) for rows in blocks))
        if not n_rows_with.any():
            return None
        rarity = np.log((X.shape[0] + 1) / (n_rows_with + 1)) / np.log(X.shape[0] + 1)
        in_names, in_descriptions = (
            _by_rarity(_matrix([dict.fromkeys(own, 1.0) for own in lists], words), rarity)
            for lists in (of_names, of_descriptions)
        )
        weights = [
            2 * in_names,
            _divided(in_names, in_names.sum(axis=1)),
            _divided(2 * in_descriptions, np.sqrt(in_descriptions.getnnz(axis=1))),
        ]
        return cls(unweighted.places, unweighted.shares, [Sparse(own.T) for own in weights])

    def of(self, X: Matrix, cells: Cells) -> list[Array]:
        """Return, for each of ``KINDS``, a value from 0 to 1 for each cell."""
        coverage = self._coverage(X)
        return [np.minimum(to_dense(cells.take(coverage @ own)), 1) for own in self.weights]

    def _coverage(self, X: Matrix) -> Sparse:
        """Return how much of each word each row holds, from 0 to 1."""
        present = Sparse(X) @ self.places
        present.data = np.ones(present.nnz, dtype=np.float32)
        coverage = present @ self.shares
        coverage.data = np.maximum(coverage.data - _BY_CHANCE, 0) / (1 - _BY_CHANCE)
        coverage.eliminate_zeros()
        return coverage


def readable(name: str) -> str:
    """Write ``paperJam`` and ``paper_jam`` as a sentence would."""
    return re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_+", " ", name).strip()


def _words(text: str) -> list[tuple[str, ...]]:
    """Return the words, each as its tokens: several for ``C++``, or in a script without spaces."""
    pieces = words_in(text)
    words: list[list[str]] = []
    for before, token in zip(pieces[::2], pieces[1::2], strict=False):
        # A slash stands between two words, as a space does.
        if before or not words or "/" in (token, words[-1][-1]):
            words.append([])
        words[-1].append(token)
    spelled = [word for word in words if any(map(str.isalnum, "".join(word)))]
    return list(map(tuple, spelled or words))


def _shares_of_terms(word: tuple[str, ...]) -> dict[Term, float]:
    if len(word) > 1:
        pairs = {("words", " ".join(pair)) for pair in pairwise(word)}
        return dict.fromkeys(sorted(pairs), 1 / len(pairs))
    padded = f" {word[0]} "
    starts = range(max(len(padded) - _PIECE_LENGTH, 0) + 1)
    pieces = sorted({("characters", padded[at : at + _PIECE_LENGTH]) for at in starts})
    if len(word[0]) == 1:
        return {("words", word[0]): 1.0}
    whole = {("words", word[0]): _EXACT_SHARE}
    return dict.fromkeys(pieces, (1 - _EXACT_SHARE) / len(pieces)) | whole


def _without_common_pieces(shares: list[dict[Term, float]]) -> list[dict[Term, float]]:
    n_words = Counter(term for own in shares for term in own)
    kept = [
        {term: share for term, share in own.items() if n_words[term] <= _MOST_SHARERS}
        for own in shares
    ]
    return [{term: share / sum(own.values()) for term, share in own.items()} for own in kept]


def _places(features: Features, terms: list[Term]) -> Sparse:
    numbers, start, found = {term: number for number, term in enumerate(terms)}, 0, []
    for block in features.blocks:
        keys = ((block.kind, term) for term in block.terms)
        found += [(start + at, numbers[key]) for at, key in enumerate(keys) if key in numbers]
        start += block.values.shape[1]
    columns, own = np.array(found, dtype=int).reshape(-1, 2).T
    return Sparse((np.ones(len(own), np.float32), (columns, own)), (start, len(terms)))


def _matrix(rows: list[dict], keys: list) -> Sparse:
    """Return some dicts as the rows of a matrix with a column for each key."""
    numbers = {key: number for number, key in enumerate(keys)}
    values = np.array([value for row in rows for value in row.values()], dtype=np.float32)
    columns = np.array([numbers[key] for row in rows for key in row], dtype=int)
    starts = np.cumsum([0, *map(len, rows)])
    return Sparse((values, columns, starts), (len(rows), len(keys)))


def _by_rarity(has_word: Sparse, among_rows: Array) -> Sparse:
    """Weigh each label's words. One that many rows or many labels have tells little."""
    n_labels, n_with_word = has_word.shape[0], np.maximum(has_word.getnnz(axis=0), 1)
    among_labels = np.log1p(n_labels / n_with_word) / np.log1p(n_labels)
    among_labels[n_with_word > _MOST_SHARERS] = 0
    return Sparse(has_word @ sparse.diags((among_rows * among_labels).astype(np.float32)))


def _divided(rows: Sparse, divisors: Array) -> Sparse:
    return Sparse(sparse.diags(1 / np.maximum(np.ravel(divisors), 1e-6)) @ rows, dtype=np.float32)
