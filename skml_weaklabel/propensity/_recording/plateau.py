"""The likelihood of each share of tags being recorded, from the cells that rank highest.

If a relevant cell is recorded with some chance, the recorded rate climbs with the score and then
levels off at that chance (Elkan and Noto, 2008). Complete tags climb on towards 1. Where the
scores say little, every height fits alike, and so nothing is concluded.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_softmax, logsumexp, ndtri, xlogy

from ..._core.arrays import Array
from .._cells import best_cells

_STEP = 0.04
#: The heights that are weighed, from 1 down to 0.05. The product of two is another, or is lower.
HEIGHTS = np.exp(-_STEP * np.arange(76))
IMPOSSIBLE = -1e9

# The curve is fitted to this many times as many cells as seem to be relevant.
_DEPTH = 3
_BINS, _EFFORT_LEVELS = 60, 6
# The prior variances of the curve's intercept, its slope, and its shift with the log of the effort.
_VARIANCES = np.array([25, 25, 2])
# Efforts are estimates, and the lowest may be too low by chance.
_POWERS_OF_EFFORT = (0.7, 1)
# Even the surest cells are not all relevant. This is their mean shortfall, as a share: the least
# that it can be, and what is added where the scores explain nothing.
_LEAST_SHORTFALL, _BLIND_SHORTFALL = 0.02, 0.12
# The best of many depths overshoots by chance, so this much of its log likelihood is forgiven.
_FORGIVEN = 2


@dataclass(frozen=True)
class Ranked:
    """The highest-scored of some cells, best first."""

    is_recorded: Array
    #: Each cell's rank among all of them, as a standard normal score.
    standing: Array
    rows: Array
    #: A number for each row that related rows share.
    units: Array

    @classmethod
    def of(cls, scores: Array, is_recorded: Array, among: Array, units: Array) -> "Ranked":
        """Rank the cells of a mask."""
        among = np.broadcast_to(among, scores.shape)
        n_cells, n_recorded = (int(np.count_nonzero(own)) for own in (among, is_recorded & among))
        top_rate = 1.0
        if n_recorded > 1:
            top_rate = is_recorded[best_cells(scores, among, n_recorded // 2)].mean()
        depth = min(int(_DEPTH * n_recorded / max(top_rate, HEIGHTS[-1])), n_cells)
        rows, places = best_cells(scores, among, depth)
        standing = -ndtri((np.arange(depth) + 0.5) / max(n_cells, 1))
        return cls(is_recorded[rows, places], standing, rows, units)

    def plateau(self) -> Array:
        """Return the log likelihood of each of ``HEIGHTS``, relative to that of 1."""
        (fits,) = self._fits(np.ones(len(self.units)), [0])
        return fits - fits[0]

    def support_for(self, efforts: Array) -> float:
        """Return the log odds that low efforts lower the plateau, and not only shift the curve."""
        fits = self._fits(efforts, [0, *_POWERS_OF_EFFORT])
        return float(fits[1:].max() - fits[0].max())

    def _fits(self, efforts: Array, powers: list[float]) -> Array:
        """Return the log likelihood of each height, with each power of the rows' efforts on it."""
        if self.is_recorded.sum() < 2:
            return np.zeros((len(powers), len(HEIGHTS)))
        efforts = efforts[self.rows]
        levels = _levels(self.standing, _BINS) * _EFFORT_LEVELS + _levels(efforts, _EFFORT_LEVELS)
        bins = (np.cumsum(np.bincount(levels) > 0) - 1)[levels]
        sizes, hits = np.bincount(bins), np.bincount(bins, self.is_recorded)
        standing, efforts = (np.bincount(bins, own) / sizes for own in (self.standing, efforts))
        clues = [np.ones(len(sizes)), standing - self.standing.mean(), np.log(efforts)]
        heights = np.vstack([np.outer(HEIGHTS, efforts**power) for power in powers])
        fits, rates = _fit_curves(np.column_stack(clues), heights, hits, sizes)
        # Cells of one row vouch for each other, so they count for less than separate ones.
        residuals = self.is_recorded - rates[fits.argmax(), bins]
        together = np.square(np.bincount(self.units[self.rows], residuals)).sum()
        return fits.reshape(len(powers), -1) / max(together / (residuals @ residuals + 1e-9), 1)

    def floor(self) -> Array:
        """Return the log likelihood of each height, given that no run of top cells can pass it."""
        if not len(self.is_recorded):
            return np.zeros(len(HEIGHTS))
        depths = np.unique(np.geomspace(5, len(self.is_recorded), 14).astype(int))
        depths = depths.clip(max=len(self.is_recorded))
        hits, heights = self.is_recorded.cumsum()[depths - 1], HEIGHTS[:, None].clip(max=1 - 1e-9)
        misses, rates = depths - hits, hits / depths
        surprise = xlogy(hits, rates / heights) + xlogy(misses, (1 - rates) / (1 - heights))
        return np.minimum(_FORGIVEN - np.where(heights < rates, surprise, 0).max(axis=1), 0)


def against_complete(plateau: Array, explained: float) -> Array:
    """Return the log likelihood of each recorded share, relative to that of complete tags.

    Even complete tags may level off a little below 1, and the more so the less the scores know.
    ``explained`` is the share of the true labels' variance that they seem to explain.
    """
    shortfall, depths = _BLIND_SHORTFALL * (1 - explained) ** 2, -np.log(HEIGHTS)
    complete = logsumexp(plateau + log_softmax(-depths / (_LEAST_SHORTFALL + shortfall)))
    return np.append(0, plateau[1:] - complete)


def at_products(values: Array) -> Array:
    """Return, for each pair of heights, the value that belongs to their product."""
    steps = np.arange(len(HEIGHTS))
    return np.append(values, np.full(len(steps), IMPOSSIBLE))[steps[:, None] + steps]


def _levels(values: Array, count: int) -> Array:
    return ((values - values.min()) / (np.ptp(values) + 1e-9) * count).astype(int)


def _fit_curves(clues: Array, heights: Array, hits: Array, sizes: Array) -> tuple[Array, Array]:
    """Fit a logistic curve under each row of ``heights``. Return its log density and its rates."""

    def rates(coefficients: Array) -> Array:
        return (heights * expit(coefficients @ clues.T)).clip(1e-12, 1 - 1e-12)

    def log_density(coefficients: Array) -> Array:
        own = rates(coefficients)
        fit = np.log(own) @ hits + np.log1p(-own) @ (sizes - hits)
        return fit - coefficients**2 @ (0.5 / _VARIANCES)

    coefficients = np.zeros((len(heights), clues.shape[1]))
    current = log_density(coefficients)
    for _ in range(40):
        own = rates(coefficients)
        gain = (1 - own / heights) / (1 - own)
        gradient = ((hits - sizes * own) * gain) @ clues - coefficients / _VARIANCES
        information = np.einsum("hb,bi,bj->hij", sizes * own * (1 - own) * gain**2, clues, clues)
        steps = np.linalg.solve(information + np.diag(1 / _VARIANCES), gradient[..., None])[..., 0]
        if (gradient * steps).sum(axis=1).max() < 1e-3:
            break
        for _ in range(12):
            if not (is_worse := log_density(coefficients + steps) < current).any():
                break
            steps[is_worse] /= 2
        coefficients += steps
        current = log_density(coefficients)
    return current, rates(coefficients)
