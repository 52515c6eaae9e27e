"""How much some scores know about the recorded tags, beyond how common each label is."""

from dataclasses import dataclass

import numpy as np

from ..._core.arrays import Array


@dataclass(frozen=True)
class Skill:
    #: How many standard errors the covariance of scores and tags lies above 0.
    z: float
    #: The variance of the tags that the scores explain, summed over a row's cells.
    explained: float
    #: The share of the rows in which each label is recorded.
    rates: Array

    @classmethod
    def of(cls, scores: Array, is_recorded: Array, labels: Array) -> "Skill":
        """Measure it on cells of shape (rows, width). ``labels`` gives the label of each."""
        sizes = np.maximum(np.bincount(labels.ravel()), 1)

        def centred(values: Array) -> Array:
            return values - (np.bincount(labels.ravel(), values.ravel()) / sizes)[labels]

        said = centred(scores)
        by_row = (said * centred(is_recorded)).sum(axis=1)
        z = by_row.sum() / np.sqrt(by_row @ by_row + 1e-12)
        explained = max(by_row.sum(), 0) ** 2 / (np.square(said).sum() + 1e-12) / len(scores)
        rates = np.bincount(labels.ravel(), is_recorded.ravel()) / len(scores)
        return cls(float(z), float(explained), rates)

    def share_explained(self, recorded_share: float = 1.0) -> float:
        """Return the share of the true labels' variance, if so many of them were recorded."""
        attainable = float(self.rates @ np.maximum(recorded_share - self.rates, 0))
        return min(self.explained / max(attainable, 1e-9), 1.0)
