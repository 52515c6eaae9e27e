"""Shares such as precision, with intervals that allow for a row's cells being related."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from .._core.arrays import Array, Sparse


@dataclass(frozen=True)
class Shares:
    #: NaN where there was no trial.
    values: Array
    #: How many independent trials would have measured each as well.
    n_effective: Array

    @classmethod
    def of(cls, hits: Sparse, trials: Sparse, weights: Array, groups: Array | None) -> Self:
        """Measure a share in each column, from each row's numbers of hits and of trials."""
        rows = np.arange(len(weights))
        members = Sparse((weights, (rows if groups is None else groups, rows)))
        own_hits, own_trials = members @ hits.astype(float), members @ trials.astype(float)
        total = _sums(own_trials)
        with np.errstate(divide="ignore", invalid="ignore"):
            values = _sums(own_hits) / total
            squares = _sums((own_hits - own_trials.multiply(np.nan_to_num(values))).power(2))
            # The design effect of Kish. Where all trials agree it cannot be seen, so each group
            # then counts as one trial.
            n_effective = total**2 * np.where(
                squares > 1e-12 * total,
                values * (1 - values) / squares,
                1 / _sums(own_trials.power(2)),
            )
            n_effective = np.minimum(n_effective, total**2 / (trials.T @ weights**2))
        return cls(values, n_effective)

    def bounds(self, deviations: float) -> tuple[Array, Array]:
        """Return Wilson's interval, of so many standard deviations."""
        pull = deviations**2 / self.n_effective
        centre = (self.values + pull / 2) / (1 + pull)
        variance = np.maximum(self.values * (1 - self.values), 0) * pull + pull**2 / 4
        reach = np.sqrt(variance) / (1 + pull)
        return (centre - reach).clip(0, 1), (centre + reach).clip(0, 1)


def _sums(matrix: Sparse) -> Array:
    return np.ravel(matrix.sum(axis=0))
