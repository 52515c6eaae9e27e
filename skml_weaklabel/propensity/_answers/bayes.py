"""A Bayesian logistic regression on a person's answers, some of which may be slips.

It has coefficients for a few clues, and an intercept for each label. Its draws need no record of
how the questions were chosen, as long as the choice used nothing that the clues lack.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.special import expit, softmax

from ..._core.arrays import Array

# The shares of answers that may be wrong, and how plausible each is beforehand.
_SLIP_RATES = {0.0: 0.98, 0.1: 0.02}
_LABEL_SPREAD = 1.0
_MOST_LABELS = 200
_DRAWS = 400
_MOVES = 15
# With more answers than this, the Gaussian approximation needs no correcting.
_MOST_ANSWERS_TO_MOVE = 3000


@dataclass(frozen=True)
class Evidence:
    """Answered cells: their clues, labels, log odds beforehand, and whether each is relevant."""

    clues: Array
    labels: Array
    offset: Array
    is_yes: Array

    def __getitem__(self, kept: Array) -> "Evidence":
        return Evidence(self.clues[kept], self.labels[kept], self.offset[kept], self.is_yes[kept])


@dataclass(frozen=True)
class Draws:
    """Equally plausible corrections to the log odds, one in each column."""

    coefficients: Array
    label_shifts: Array

    def margins(self, clues: Array, labels: Array, offset: Array) -> Array:
        return offset[:, None] + clues @ self.coefficients + self.label_shifts[labels]


def draw_corrections(
    evidence: Evidence, spreads: Array, n_labels: int, rng: np.random.Generator
) -> tuple[Draws, Draws]:
    """Return draws from the posterior, and their centre. ``spreads`` are the clues' prior ones."""
    counts = np.bincount(evidence.labels, minlength=n_labels)
    own = np.argsort(-counts, kind="stable")[: min(int(np.count_nonzero(counts)), _MOST_LABELS)]
    # In these units, each coefficient has a standard normal prior.
    scales = np.concatenate([spreads, np.full(len(own), _LABEL_SPREAD)])
    design = np.hstack([evidence.clues, evidence.labels[:, None] == own]) * scales
    models = [_Model(design, evidence.offset, evidence.is_yes, slip) for slip in _SLIP_RATES]
    modes, roots, support = zip(*(model.approximate() for model in models), strict=True)
    shares = softmax(np.array(support) + np.log(list(_SLIP_RATES.values())))
    sizes = np.diff(np.round(_DRAWS * shares.cumsum()), prepend=0).astype(int)
    parts = zip(models, modes, roots, sizes, strict=True)
    found = np.hstack([model.draw(mode, root, size, rng) for model, mode, root, size in parts])

    def named(values: Array, label_shifts: Array) -> Draws:
        coefficients, label_shifts[own] = np.split(scales[:, None] * values, [len(spreads)])
        return Draws(coefficients, label_shifts)

    unanswered = _LABEL_SPREAD * rng.standard_normal((n_labels, _DRAWS), dtype=np.float32)
    centre = (shares @ np.array(modes))[:, None]
    return named(found, unanswered), named(centre, np.zeros((n_labels, 1)))


@dataclass(frozen=True)
class _Model:
    design: Array
    offset: Array
    is_yes: Array
    slip: float

    def log_density(self, values: Array) -> Array:
        """Return the log posterior of each column, up to a constant."""
        signs = np.where(self.is_yes, 1, -1)[:, None]
        agreeing = expit(signs * (self.offset[:, None] + self.design @ values))
        chances = self.slip + (1 - 2 * self.slip) * agreeing
        return np.log(chances + 1e-300).sum(axis=0) - np.square(values).sum(axis=0) / 2

    def approximate(self) -> tuple[Array, Array, float]:
        """Return Laplace's approximation: the mode, its curvature's root, and the log evidence."""
        mode = np.zeros(self.design.shape[1])
        current = self.log_density(mode[:, None])[0]
        for _ in range(60):
            relevant = expit(self.offset + self.design @ mode).clip(1e-12, 1 - 1e-12)
            yes = self.slip + (1 - 2 * self.slip) * relevant
            slope = (1 - 2 * self.slip) * relevant * (1 - relevant)
            gain = slope / (yes * (1 - yes))
            gradient = self.design.T @ (gain * (self.is_yes - yes)) - mode
            curvature = self.design.T @ (self.design * (gain * slope)[:, None]) + np.eye(len(mode))
            root = linalg.cholesky(curvature)
            step = linalg.cho_solve((root, False), gradient)
            if gradient @ step < 1e-4:
                break
            while (trial := self.log_density((mode + step)[:, None])[0]) < current:
                step /= 2
            mode, current = mode + step, trial
        return mode, root, current - np.log(root.diagonal()).sum()

    def draw(self, mode: Array, root: Array, size: int, rng: np.random.Generator) -> Array:
        """Draw from the approximation, and correct its skew by Metropolis moves that keep it."""
        spread = linalg.solve_triangular(root, np.eye(len(mode)))

        def surplus(noise: Array) -> Array:
            exact = self.log_density(mode[:, None] + spread @ noise)
            return exact + np.square(noise).sum(axis=0) / 2

        noise = rng.standard_normal((len(mode), size))
        if size and len(self.offset) <= _MOST_ANSWERS_TO_MOVE:
            current = surplus(noise)
            for _ in range(_MOVES):
                moved = 0.8 * noise + 0.6 * rng.standard_normal(noise.shape)
                trial = surplus(moved)
                is_taken = rng.exponential(size=size) > current - trial
                noise, current = (
                    np.where(is_taken, moved, noise),
                    np.where(is_taken, trial, current),
                )
        return mode[:, None] + spread @ noise
