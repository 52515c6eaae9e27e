"""Which words of a row speak for a label, judged by the other rows alone.

No list of stop words is needed, so any language will do, and "why" can speak for curiosity.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import betaincinv

from .._core.arrays import Matrix, stored_in
from ._row_sets import RowSets

_MOST_WORDS = 4
# At most this share of the cells get a word although the text has nothing to do with the label.
_CHANCE = 0.1
# A word must multiply the label's odds by this. Given many rows, even "the" is beyond chance.
_ODDS = 4


class Evidence(NamedTuple):
    """Of the ``total`` other rows with a word, ``hits`` have the label."""

    word: int
    hits: int
    total: int


class TellingWords:
    """Takes a matrix of words and one of tags, in which all that is not zero is present."""

    def __init__(self, words: Matrix, tags: Matrix) -> None:
        self._words, self._tags = sparse.csr_matrix(words != 0), sparse.csr_matrix(tags != 0)
        self._with_word, self._with_tag = RowSets(self._words), RowSets(self._tags)
        lengths = np.diff(self._words.indptr).astype(np.int64)
        self._words_under_tag = self._tags.T @ lengths

    def of(self, row: int, labels: Sequence[int]) -> list[list[Evidence]]:
        """Return the row's telling words for each label, the strongest first."""
        own = stored_in(self._words, row).tolist()
        others = ((1 << self._words.shape[0]) - 1) ^ (1 << int(row))
        with_word = {word: self._with_word[word] & others for word in own}
        totals = [rows.bit_count() for rows in with_word.values()]
        found = []
        for label in labels:
            carriers = self._with_tag[label] & others
            usual = self._usual_share(label, carriers, len(own), carriers != self._with_tag[label])
            counts = [
                Evidence(word, hits, total)
                for (word, rows), total in zip(with_word.items(), totals, strict=True)
                if (hits := (rows & carriers).bit_count()) > 1 and _is_strong(hits, total, usual)
            ]
            ranked = _beyond_chance(counts, usual, len(own))
            found.append([*islice(_in_own_right(ranked, with_word, carriers, usual), _MOST_WORDS)])
        return found

    def _usual_share(self, label: int, carriers: int, length: int, is_recorded: bool) -> float:
        """Return the share of a word's other rows that would have the label if it said nothing.

        A rare word falls mostly in long texts, so it meets the label as often as all words do. A
        common one is in short texts too, and meets it as often as rows do. The higher is safe.
        """
        words_under_tag = int(self._words_under_tag[label]) - length * is_recorded
        of_words = words_under_tag / max(self._words.nnz - length, 1)
        return max(of_words, carriers.bit_count() / max(self._words.shape[0] - 1, 1))


def _is_strong(hits: int, total: int, usual: float) -> bool:
    return hits * (1 - usual) >= _ODDS * usual * (total - hits)


def _beyond_chance(counts: list[Evidence], usual: float, n_tried: int) -> list[Evidence]:
    """Keep the words that pass an exact binomial test, ranked by the least share they vouch for.

    So 20 of 25 beats 2 of 2. The more words a row has to pick from, the more each must show.
    """
    if not counts:
        return []
    _, hits, totals = np.array(counts).T
    least = betaincinv(hits, totals - hits + 1, _CHANCE / n_tried).tolist()
    order = sorted(range(len(counts)), key=least.__getitem__, reverse=True)
    return [counts[at] for at in order if least[at] > usual]


def _in_own_right(
    ranked: list[Evidence], with_word: dict[int, int], carriers: int, usual: float
) -> Iterator[Evidence]:
    """Yield the words that stay strong in the rows without a stronger one.

    "For" goes with gratitude only because it follows "thanks".
    """
    explained = 0
    for evidence in ranked:
        rows = with_word[evidence.word] & ~explained
        if _is_strong((rows & carriers).bit_count(), rows.bit_count(), usual):
            explained |= rows
            yield evidence
