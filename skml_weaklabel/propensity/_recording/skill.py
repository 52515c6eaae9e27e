"""How much some scores know about the recorded tags, beyond how common each label is."""

from dataclasses import dataclass

import numpy as np

from ..._core.arrays import Array
from .._cells import Cells, cell_blocks


@dataclass(frozen=True)
class Skill:
    #: How many standard errors the covariance of scores and tags lies above 0.
    z: float
    #: The variance of the tags that the scores explain, summed over a row's cells.
    explained: float
    #: The share of the rows in which each label is recorded.
    rates: Array

    @classmethod
    def of(cls, scores: Array, is_recorded: Array, cells: Cells) -> "Skill":
        """Measure it on cells of shape (rows, width)."""
        sizes = np.maximum(cells.totals(np.broadcast_to(1.0, scores.shape)), 1)
        n_recorded = cells.totals(is_recorded)
        mean_score, mean_recorded = cells.totals(scores) / sizes, n_recorded / sizes
        by_row, spread = np.empty(len(scores)), 1e-12
        for rows in cell_blocks(scores.shape):
            labels = cells.of_rows(rows).labels
            said = scores[rows] - mean_score[labels]
            by_row[rows] = np.einsum("ij,ij->i", said, is_recorded[rows] - mean_recorded[labels])
            spread += np.vdot(said, said)
        z = by_row.sum() / np.sqrt(by_row @ by_row + 1e-12)
        explained = max(by_row.sum(), 0) ** 2 / spread / len(scores)
        return cls(float(z), float(explained), n_recorded / len(scores))

    def share_explained(self, recorded_share: float = 1.0) -> float:
        """Return the share of the true labels' variance, if so many of them were recorded."""
        attainable = float(self.rates @ np.maximum(recorded_share - self.rates, 0))
        return min(self.explained / max(attainable, 1e-9), 1.0)
