"""Weighing the tags' meaning by the recorded tags, and adding it to the scores.

The weights are shared by all labels, so names that mean nothing get none, and a tag on few rows or
on none gains from what the others have shown.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..._core.arrays import Array, Matrix
from ..._core.parallel import row_blocks
from ..._labels.space import LabelSpace
from ...preprocessing import TableEncoder
from .._cells import Cells, by_blocks
from .._logistic import fit_logistic, quick_expit, safe_logit, sample_cells
from .._training import Training
from .likeness import Likeness
from .mentions import BLOCK_ROWS, KINDS, Mentions, readable

# In log odds: what each kind of mention, and then likeness, is worth until the tags show more.
_USUAL_WEIGHTS = np.array([1.5, 2.0, 2.0, 0.5])
# Each weight may change alone, and the mentions' together: where names tell, so will descriptions.
_CHANGES = np.column_stack([np.eye(4), [*_USUAL_WEIGHTS[:3], 0]])
_WEIGHT_PENALTY = 1.0
# Every weight keeps this share, so that a well described tag is ranked among badly named ones.
_LEAST_SHARE = 0.1
# The scorers know most of it already, so little is expected of what the meaning adds to them.
_LIFT_PENALTY = 25.0
_FREE = 1e-2


@dataclass(frozen=True)
class Meaning:
    mentions: Mentions | None
    likeness: Likeness | None
    #: Turn the mentions and the likeness into log odds, as if nothing else were known of a cell.
    weights: Array
    #: The change to a score's log odds: a constant, a share of those, and shares of ``evidence``.
    lifts: Array

    def evidence(self, X: Matrix, cells: Cells) -> Array:
        """Return log odds of the shape (2, rows, width): by mentions, and by likeness."""
        found = np.zeros((2, X.shape[0], cells.width), dtype=np.float32)
        for rows in row_blocks(X.shape[0], BLOCK_ROWS):
            clues = self.clues(X[rows] if X.shape[0] > BLOCK_ROWS else X, cells.of_rows(rows))
            *by_mentions, found[1, rows] = map(np.multiply, self.weights, clues)
            found[0, rows] = sum(by_mentions)
        return found

    def clues(self, X: Matrix, cells: Cells) -> list[Array]:
        """Return what ``weights`` weigh."""
        nothing = np.zeros((X.shape[0], cells.width), dtype=np.float32)
        mentions = self.mentions.of(X, cells) if self.mentions else [nothing] * len(KINDS)
        return [*mentions, self.likeness.of(X, cells) if self.likeness else nothing]

    def lifted(self, chances: Array, evidence: Array) -> Array:
        def of_rows(rows: slice) -> Array:
            margins = safe_logit(chances[rows])
            constant, slope = self.lifts[:2]
            lift = np.tensordot(self.lifts[2:], evidence[:, rows], 1)
            return quick_expit(constant + (1 + slope) * margins + lift)

        return by_blocks(of_rows, chances.shape)


def fit_meaning(
    encoder: TableEncoder, training: Training, cells: Cells, chances: Array, seed: int
) -> tuple[Meaning, Array] | None:
    """Return the meaning and the training cells' evidence, or None if the tags say nothing.

    ``chances`` are the scorers' out-of-sample probabilities for ``cells``.
    """
    features, known = training.features, training.known
    assert features is not None
    names, descriptions = _texts(known.space)
    if not any(names + descriptions) or not features.blocks_of("words"):
        return None
    X = features.matrix(np.float32)
    mentions = Mentions.fit(features, X, names, descriptions)
    likeness = Likeness.fit(encoder, features, names, descriptions)
    if mentions is None and likeness is None:
        return None
    meaning = Meaning(mentions, likeness, _USUAL_WEIGHTS, np.zeros(4))

    positive = cells.take(known.positives > 0)
    counts = (training.distinct_weights * known.labelled_rows)[:, None]
    # A tag that nobody has recorded would teach that its own name speaks against it.
    counts = counts * (training.labels.positives.getnnz(axis=0) > 0)[cells.labels]
    if not known.positives_only:
        counts = counts * (positive | cells.take(known.negatives > 0))
    rng = np.random.default_rng([seed, 7])
    rows, places, sizes = sample_cells(positive, counts, chances, rng)
    outcome, labels = positive[rows, places], cells.labels_at(rows, places)

    rates = (np.bincount(labels, sizes * outcome) + 0.5) / (np.bincount(labels, sizes) + 1)
    clues = _clues_at(meaning, X, cells, rows, places)
    offset = safe_logit(rates[labels]) + clues @ _USUAL_WEIGHTS
    design = np.column_stack([np.ones(len(rows)), clues @ _CHANGES])
    penalty = np.array([_FREE] + [_WEIGHT_PENALTY] * _CHANGES.shape[1])
    weights = _USUAL_WEIGHTS + _CHANGES @ fit_logistic(design, outcome, sizes, offset, penalty)[1:]
    meaning = replace(meaning, weights=np.maximum(weights, _LEAST_SHARE * _USUAL_WEIGHTS))

    evidence, margins = meaning.evidence(X, cells), safe_logit(chances[rows, places])
    design = np.column_stack([np.ones(len(rows)), margins, *evidence[:, rows, places]])
    # Fitted twice, so that the sample's own noise in the constant and the slope cancels out.
    penalty = np.array([_FREE, _FREE, _LIFT_PENALTY, _LIFT_PENALTY])
    lifts = fit_logistic(design, outcome, sizes, margins, penalty)
    lifts[:2] -= fit_logistic(design[:, :2], outcome, sizes, margins, _FREE)
    return replace(meaning, lifts=lifts), evidence


def _texts(space: LabelSpace) -> tuple[list[str], list[str]]:
    """Return the names and the descriptions. A number is no name."""
    names = [readable(name) if isinstance(name, str) else "" for name in space.names_or_numbers]
    return names, space.descriptions_or_blanks


def _clues_at(meaning: Meaning, X: Matrix, cells: Cells, rows: Array, places: Array) -> Array:
    """Return a row of clues for each of some cells, which come in the order of their rows."""
    found = []
    for block in row_blocks(X.shape[0], BLOCK_ROWS):
        own = slice(*np.searchsorted(rows, [block.start, block.stop]))
        clues = meaning.clues(X[block], cells.of_rows(block))
        found.append(
            np.column_stack([clue[rows[own] - block.start, places[own]] for clue in clues])
        )
    return np.vstack(found)
