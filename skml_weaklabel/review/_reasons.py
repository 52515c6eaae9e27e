"""Evidence about a cell that a person can check: plain counts over the other rows."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import StandardScaler, normalize

from .._core.arrays import Array, Matrix, MatrixLike, Sparse, stored_in, to_dense, training_features
from .._core.parallel import row_blocks
from .._labels.known import Labels
from ..preprocessing import Block, Features, words_in
from ..propensity import readable
from ._telling import TellingWords

_SIMILAR_ROWS = 10
_ROWS_SHOWN = 3
# How many standard errors the rows with another tag must lie from all rows.
_TAG_MARGIN = 2
# A word of a name that more of the rows have, such as "of", speaks for nothing.
_MOST_ROWS_WITH_A_NAME = 0.25
# What is left of "don't" or "we'll" is not a word that a person would find in the text.
_FRAGMENT = re.compile(r"(?:^| )(?:[dmst]|ll|re|ve)(?: |$)")


@dataclass
class Reasons:
    """Words the evidence for or against cells. Nothing is computed until one is asked for.

    Similar rows are shown by position, or by ``row_names``.
    """

    features: Features | None
    labels: Labels
    row_names: Sequence[Any] | None = None

    def explain(self, rows: MatrixLike, labels: MatrixLike) -> list[str]:
        """Return a sentence or two for each cell, given by its row and column numbers."""
        rows, labels = np.asarray(rows, dtype=int), np.asarray(labels, dtype=int)
        if not len(rows):
            return []
        similar = self._similar_rows(np.unique(rows))
        cells = zip(rows, labels, strict=True)
        return [self._reason(row, label, similar.get(row, rows[:0])) for row, label in cells]

    def telling_words(self, row: int, labels: Sequence[int]) -> list[list[tuple[str | None, str]]]:
        """Return the row's (column, word) pairs that speak for each label, the strongest first."""
        if self._words is None:
            return [[] for _ in labels]
        told = ([word for word, _, _ in found] for found in self._words.of(row, labels))
        return [
            [self._terms[word] for word in dict.fromkeys(self._named(row, label) + words)]
            for label, words in zip(labels, told, strict=True)
        ]

    def similar_rows(self, row: int) -> list[int]:
        """Return the other rows that are most like this one, the nearest first."""
        return [int(other) for other in self._similar_rows(np.array([row])).get(row, ())]

    def prepare(self) -> None:
        """Compute now all that is cached, so that later calls are quick."""
        _ = self._tags, self._words, self._terms and self._is_uncommon
        self.similar_rows(0)

    def _reason(self, row: int, label: int, similar: Array) -> str:
        carriers = self._tags.rows_with(label)
        is_recorded = row in carriers
        carriers = carriers[carriers != row]
        if not is_recorded and (above := self.labels.space.ancestors) is not None:
            own = stored_in(self.labels.positives, row)
            if len(children := own[above[own, label].toarray().ravel() > 0]):
                return f"It follows from this row's being {self._tagged(children[0])}."
        if not len(carriers):
            named = " and ".join(f'"{self._terms[word][1]}"' for word in self._named(row, label))
            return "No other row has this tag." + (f" This one says {named}." if named else "")

        evidence = []
        if len(similar):
            evidence.append(self._among_similar(similar, similar[np.isin(similar, carriers)]))
        tags = self._tags.count(row, carriers, skipped=label)
        if found := tags.strongest_for() or (is_recorded and tags.strongest_against()):
            evidence.append(_among_others(found, self._tagged))
        if self._words and (words := self._words.of(row, [label])[0]):
            evidence.append(_among_others(words[0], self._worded))
        if not evidence:
            overall = _share(len(carriers), self.labels.shape[0] - 1, "other row")
            return f"This tag is on {overall}; nothing in this row stands out."
        first, *rest = evidence
        return f"This tag is on {first}." + (f" It is on {' and on '.join(rest)}." if rest else "")

    def _named(self, row: int, label: int) -> list[int]:
        """Return the row's words that stand in the label's name, unless they are common."""
        name = self.labels.space.names_or_numbers[label]
        if not self._terms or not isinstance(name, str):
            return []
        in_name = set(words_in(readable(name))[1::2])
        return [
            word
            for word in stored_in(self._points, row).tolist()
            if self._terms[word][1] in in_name and self._is_uncommon[word]
        ]

    @cached_property
    def _is_uncommon(self) -> Array:
        is_word = [_is_word(term) for _, term in self._terms]
        shares = Sparse(self._points).getnnz(axis=0) / self.labels.shape[0]
        return (shares <= _MOST_ROWS_WITH_A_NAME) & is_word

    def _among_similar(self, similar: Array, carrying: Array) -> str:
        share = _share(len(carrying), len(similar), "most similar row")
        if not len(carrying):
            return share
        names = self.row_names
        shown = [str(row if names is None else names[row]) for row in carrying[:_ROWS_SHOWN]]
        more = ", ..." if len(carrying) > _ROWS_SHOWN else ""
        return f"{share} ({'rows' if len(shown) > 1 else 'row'} {', '.join(shown)}{more})"

    def _tagged(self, label: int) -> str:
        name = self.labels.space.names_or_numbers[label]
        return f'tagged "{name}"' if isinstance(name, str) else f"with label {name}"

    def _worded(self, word: int) -> str:
        column, term = self._terms[word]
        return f'with "{term}" in their {column}' if column else f'with "{term}"'

    def _similar_rows(self, rows: Array) -> dict[int, Array]:
        """Return the other rows that are most like each of these, the nearest first."""
        if self.features is None:
            return {}
        points, similar = self._points, {}
        for block in row_blocks(len(rows), 2**21 // points.shape[0]):
            if sparse.issparse(points):
                closeness = to_dense(points[rows[block]] @ self._transposed_points)
                closeness[closeness <= 0] = -np.inf  # Nothing in common.
            else:
                closeness = 2 * points[rows[block]] @ points.T - (points**2).sum(axis=1)
            for row, own in zip(rows[block], closeness, strict=True):
                own[row] = -np.inf
                place = min(_SIMILAR_ROWS, len(own))
                near = np.flatnonzero((own >= np.partition(own, -place)[-place]) & (own > -np.inf))
                similar[row] = near[np.argsort(-own[near], kind="stable")[:_SIMILAR_ROWS]]
        return similar

    @cached_property
    def _points(self) -> Matrix:
        """Text is compared by its words, which a person can see; other features by all of them."""
        assert self.features is not None
        if self._terms:
            return normalize(Features(self._word_blocks).matrix())
        points = training_features(self.features.matrix())[0]
        if sparse.issparse(points):
            return normalize(points)
        return StandardScaler().set_output(transform="default").fit_transform(points)

    @cached_property
    def _transposed_points(self) -> Sparse:
        return Sparse(self._points.T)

    @cached_property
    def _word_blocks(self) -> list[Block]:
        blocks = []
        for block in self.features.blocks_of("words") if self.features else []:
            kept = [at for at, term in enumerate(block.terms) if not _FRAGMENT.search(term)]
            terms = [block.terms[at] for at in kept]
            blocks.append(replace(block, values=block.values[:, kept], terms=terms))
        return blocks

    @cached_property
    def _terms(self) -> list[tuple[str | None, str]]:
        """The column and the term of each feature in the blocks of words."""
        return [(block.column, term) for block in self._word_blocks for term in block.terms]

    @cached_property
    def _tags(self) -> "_Tags":
        return _Tags(self.labels.positives)

    @cached_property
    def _words(self) -> TellingWords | None:
        if not self._terms:
            return None
        words = sparse.csr_matrix(self._points).multiply([_is_word(t) for _, t in self._terms])
        return TellingWords(words, self.labels.positives)


def _is_word(term: str) -> bool:
    """Tell one word, number or symbol, such as an emoji, from the other terms.

    A pair would bring in the "the" beside a telling word, and "?" would leave nothing for "why".
    """
    return " " not in term and unicodedata.category(term[0])[0] in "LNS"


class _Tags:
    """Which rows have which tags."""

    def __init__(self, values: Matrix) -> None:
        self.by_row = sparse.csr_matrix(values != 0)
        self.by_tag = self.by_row.T.tocsr()
        self.totals = np.diff(self.by_tag.indptr)

    def rows_with(self, tag: int) -> Array:
        return stored_in(self.by_tag, tag)

    def count(self, row: int, carriers: Array, skipped: int) -> "_Counts":
        """Count the other rows with each further tag of this row, and the carriers among them."""
        own = stored_in(self.by_row, row)
        own = own[(own != skipped) & (self.totals[own] > 1)]
        hits = np.bincount(self.by_row[carriers].indices, minlength=len(self.totals))[own]
        return _Counts(own, hits, self.totals[own] - 1, len(carriers) / (self.by_row.shape[0] - 1))


class _Counts:
    """Picks the tag whose rows differ most from the ``usual`` share of carriers."""

    def __init__(self, tags: Array, hits: Array, totals: Array, usual: float) -> None:
        self.tags, self.hits, self.totals, self.usual = tags, hits, totals, usual
        self.excess = (hits - usual * totals) / np.sqrt(totals * max(usual * (1 - usual), 1e-9))

    def strongest_for(self) -> tuple[int, int, int] | None:
        # Shrunk, so that 20 of 25 beats 2 of 2.
        shares = self.hits / (self.totals + 3)
        is_clear = shares >= min(1.5 * self.usual, (1 + self.usual) / 2)
        return self._best(shares, is_clear & (self.hits > 1) & (self.excess >= _TAG_MARGIN))

    def strongest_against(self) -> tuple[int, int, int] | None:
        is_clear = self.hits <= self.usual * self.totals / 2
        return self._best(-self.excess, is_clear & (self.excess <= -_TAG_MARGIN))

    def _best(self, strength: Array, allowed: Array) -> tuple[int, int, int] | None:
        if not allowed.any():
            return None
        best = np.where(allowed, strength, -np.inf).argmax()
        return self.tags[best], self.hits[best], self.totals[best]


def _among_others(found: tuple[int, int, int], describe: Callable[[int], str]) -> str:
    trait, hits, total = found
    return f"{_share(hits, total, 'other row')} {describe(trait)}"


def _share(hits: int, total: int, noun: str) -> str:
    return f"{hits or 'none'} of the {total} {noun}s" if total > 1 else f"{hits} of 1 {noun}"
