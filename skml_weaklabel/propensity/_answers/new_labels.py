"""Labels that no row has recorded, and so are known only by their meaning and their answers.

Such a label starts as a rare one that follows its name and description. Its answers then train a
logistic regression of its own on the rows' features, with no new fit of the model.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.preprocessing import normalize

from ..._core.arrays import Array, Matrix, Sparse, to_dense
from ..._labels.hierarchy import raise_parents
from ...preprocessing import Features
from .._logistic import fit_logistic, safe_logit
from .._recording.recording import Recording
from .._scoring.scorers.views import weighted_view

# A new label is expected to be as common as the recorded one at this quantile.
_USUAL_QUANTILE = 0.1
# Names differ in how much they tell, so a new one gets only this share of the usual weight.
_TRUST_IN_MEANING = 0.6
# Prior variances in log odds: of the label's level, of the share of its first guess that holds,
# and of what a row's vectors and its other features add.
_OF_LEVEL, _OF_GUESS, _OF_VECTORS, _OF_FEATURES = 1.0, 0.1, 24.0, 48.0
# So many yeses, and so many of the likeliest noes, shape the regression.
_MOST_EXAMPLES = 150


@dataclass(frozen=True)
class NewLabels:
    recording: Recording

    @cached_property
    def labels(self) -> Array:
        """Their numbers. On a shortlist they are not among the scored cells."""
        recording = self.recording
        if recording.cells.is_shortlist or recording.training.features is None:
            return np.zeros(0, dtype=int)
        # A parent follows from its children.
        implied = raise_parents(recording.labels.positives, recording.labels.space.ancestors)
        is_empty = Sparse(implied).getnnz(axis=0) == 0
        return np.flatnonzero(is_empty & recording.unknown.any(axis=0))

    @cached_property
    def suggested(self) -> Array:
        """Those that are guessed even without a yes. Any other may be empty for being rare."""
        in_guide = self.recording.labels.space.in_guide
        if in_guide is None:
            return self.labels[:0]
        return np.array([label for label in self._guesses if in_guide[label]], dtype=int)

    def relevance(
        self, label: int, own: Array, said: Array, is_sampled: Array, is_asked: Array
    ) -> Array:
        """Return a label's probability for each row, or ``own`` if nothing more is known.

        ``said`` holds its answers, and the masks say how they were chosen.
        """
        is_counted = self.recording.training.weights > 0
        said = said * is_counted
        has_yes, guess = (said > 0).any(), self._guesses.get(label)
        if label not in self.suggested and not has_yes:
            return own
        if guess is None:
            guess = np.full(len(own), self._usual_rate)
        # Only a learner that has seen a yes can know anything of the label.
        before = safe_logit(guess + has_yes * (1 - guess) * own).clip(max=4)
        lifts = self._taught(before, said) if has_yes else np.zeros(len(before))
        # Answers about likely rows do not make the label any likelier in an ordinary one.
        margins = before + lifts - max(np.median(lifts), 0)
        if (is_sampled := is_sampled & is_counted).any():
            ones, outcome = np.ones((is_sampled.sum(), 1)), said[is_sampled] > 0
            margins += fit_logistic(ones, outcome, ones[:, 0], margins[is_sampled], 1 / _OF_LEVEL)
        elif not is_asked.any():
            # Volunteers show where the label belongs, but not that it is any commoner.
            is_open = said == 0
            margins += min(_shift_to(expit(before[is_open]).sum(), margins[is_open]), 0)
        return expit(margins)

    @cached_property
    def _guesses(self) -> dict[int, Array]:
        """The probabilities by meaning alone, for each label whose meaning says anything."""
        if (evidence := self.recording.scores.evidence) is None:
            return {}
        margins = _TRUST_IN_MEANING * evidence[..., self.labels].sum(axis=0, dtype=float).T
        return {
            label: expit(own + _shift_to(self._usual_rate * len(own), own))
            for label, own in zip(self.labels, margins, strict=True)
            if own.any()
        }

    def _taught(self, before: Array, said: Array) -> Array:
        """Return what the answers add to each row's log odds."""
        yeses, noes = np.flatnonzero(said > 0), np.flatnonzero(said < 0)
        yeses = yeses[:: -(-len(yeses) // _MOST_EXAMPLES)]
        rows = np.append(yeses, noes[np.argsort(-before[noes], kind="stable")[:_MOST_EXAMPLES]])
        centred = before - before.mean()
        products = _OF_LEVEL + _OF_GUESS * np.outer(centred, centred[rows])
        for points, mean in self._points:
            along = points @ mean
            shared = to_dense(points @ points[rows].T) - along[:, None] - along[rows] + mean @ mean
            products += shared
        # In the basis of these rows' own products, it is a small ridge regression.
        energy, basis = np.linalg.eigh(products[rows])
        basis = basis / np.sqrt(np.maximum(energy, 1e-6))
        weights = fit_logistic(
            products[rows] @ basis, said[rows] > 0, np.ones(len(rows)), before[rows], 1.0
        )
        return products @ (basis @ weights)

    @cached_property
    def _usual_rate(self) -> float:
        counts = self.recording.labels.positives.getnnz(axis=0)
        usual = np.quantile(counts[counts > 0], _USUAL_QUANTILE)
        return min(float(usual) / self.recording.labels.shape[0], 0.25)

    @cached_property
    def _points(self) -> list[tuple[Matrix, Array]]:
        """The vectors and the other features, as long as the prior asks, with their means."""
        features = self.recording.training.features
        assert features is not None
        vectors = features.blocks_of("vectors")
        others = [block for block in features.blocks if block.kind != "vectors"]
        views = []
        if others:
            views.append(_OF_FEATURES**0.5 * normalize(weighted_view(Features(others))))
        if vectors:
            values = to_dense(Features(vectors).matrix())
            views.append(_OF_VECTORS**0.5 * normalize(values - values.mean(axis=0)))
        return [(points, np.ravel(points.mean(axis=0))) for points in views]


def _shift_to(total: float, margins: Array) -> float:
    """Return the shift of some log odds at which their probabilities add up to ``total``."""
    if not 0 < total < len(margins):
        return 0.0
    reach = np.abs(margins).max() + abs(safe_logit(np.array(total / len(margins)))) + 1
    return brentq(lambda shift: expit(margins + shift).sum() - total, -reach, reach, xtol=1e-6)
