"""From a new row's chance of being recorded to that of being relevant."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq

from ..._core.arrays import Array
from .._answers.posterior import Posterior
from .._cells import by_blocks
from .._logistic import fit_logistic, quick_expit, safe_logit, sample_cells
from .._odds import if_unseen, solve_shift
from .._recording.recording import Recording
from .._scoring.learner import Scores

_LABEL_PENALTY = 5.0
_FREE = 1e-2
_N_CLUES = 3
_LEAST_SHARE = 1e-9


@dataclass(frozen=True)
class NewRows:
    shift: float
    positives_only: bool
    #: The share of the rows that have labels in which someone recorded any.
    tagged_share: float = 1.0
    #: What answers taught: a curve through the log odds, and a shift for each label.
    curve: Array | None = None
    label_shifts: Array | None = None
    #: For each label: the share that is kept of those log odds, and the shares that are added of
    #: the evidence by mentions and by likeness.
    shares: Array | None = None

    def relevance(self, scores: Scores) -> Array:
        shape = scores.if_labelled.shape
        return by_blocks(lambda rows: self._relevance(scores.of_rows(rows)), shape)

    def _relevance(self, scores: Scores) -> Array:
        found = if_unseen(self._if_tagged(scores), self.shift, self.positives_only)
        if self.curve is None or self.label_shifts is None:
            return found
        margins, labels = _margins(found), scores.cells.labels
        bent = sum(weight * clue for weight, clue in zip(self.curve, _clues(margins), strict=True))
        if self.shares is None or scores.evidence is None:
            return quick_expit(margins + bent + self.label_shifts[labels])
        kept, meant = (
            self.shares[0, labels],
            (self.shares[1:, labels] * scores.evidence).sum(axis=0),
        )
        return quick_expit(kept * (margins + bent) + meant + self.label_shifts[labels])

    def _if_tagged(self, scores: Scores) -> Array:
        return scores.if_labelled * np.minimum(scores.by_row / self.tagged_share, 1)[:, None]


def fit_new_rows(posterior: Posterior) -> NewRows:
    """Make the training rows' out-of-sample probabilities agree with their posterior."""
    recording = posterior.recording
    scores, sample = recording.scores, recording.training.distinct
    # Unchecked tags are doubted only once a sample has checked some.
    is_trusted = recording.positive & (posterior.said == 0) & (not posterior.checks_recorded)
    target = np.where(is_trusted, 1, posterior.relevance)
    # What only a new label's meaning suggests must not raise the other labels.
    new_labels = posterior.new_labels.labels if scores.evidence is not None else np.zeros(0, int)
    target[:, new_labels] = scores.recorded[:, new_labels]
    plain = NewRows(0.0, recording.positives_only, _tagged_share(recording, target))
    total = target.sum(axis=1)[sample].sum()
    shift = solve_shift(if_unseen, plain._if_tagged(scores)[sample], total, plain.positives_only)
    found = replace(plain, shift=shift)
    if posterior.said.any():
        found = _taught_by_answers(found, posterior, target)
    return _with_new_labels(found, posterior) if len(new_labels) else found


def _taught_by_answers(plain: NewRows, posterior: Posterior, target: Array) -> NewRows:
    recording, scores = posterior.recording, posterior.recording.scores
    found = plain.relevance(scores)
    rng = np.random.default_rng(recording.seed)
    counts = recording.training.distinct_weights[:, None]
    rows, places, weights = sample_cells(target > 0.2, counts, found, rng)
    margins, outcome = _margins(found[rows, places]), target[rows, places]
    evidence = [] if scores.evidence is None else list(scores.evidence[:, rows, places])
    design = np.column_stack(np.broadcast_arrays(*_clues(margins), *evidence))
    # The curve bends all cells, so it needs a sample. Other answers come from the top alone.
    curve = np.zeros(design.shape[1])
    if posterior.interval is not None:
        curve = fit_logistic(design, outcome, weights, margins, 1.0)
    margins += design @ curve
    labels, shifts = scores.cells.labels_at(rows, places), np.zeros(scores.cells.n_labels)
    for _ in range(5):
        fitted = quick_expit(margins + shifts[labels])
        gradient = np.bincount(labels, weights * (outcome - fitted), len(shifts))
        curvature = np.bincount(labels, weights * fitted * (1 - fitted), len(shifts))
        shifts += ((gradient - _LABEL_PENALTY * shifts) / (curvature + _LABEL_PENALTY)).clip(-1, 1)
    curve, by_meaning = np.split(curve, [_N_CLUES])
    shares = np.tile(np.append(1, by_meaning)[:, None], len(shifts)) if len(by_meaning) else None
    return replace(plain, curve=curve, label_shifts=shifts, shares=shares)


def _with_new_labels(others: NewRows, posterior: Posterior) -> NewRows:
    """Give each label that no row has recorded its own shares of the scores and of its meaning.

    The scorers have seen only its answers, if any, so what suits the other labels does not.
    """
    scores, labels = posterior.recording.scores, posterior.new_labels.labels
    assert scores.evidence is not None
    n_labels, weights = scores.cells.n_labels, posterior.recording.training.distinct_weights
    curve = np.zeros(_N_CLUES) if others.curve is None else others.curve
    shifts = np.zeros(n_labels) if others.label_shifts is None else others.label_shifts.copy()
    shares = np.outer([1.0, 0, 0], np.ones(n_labels)) if others.shares is None else others.shares
    shares = shares.copy()
    bare = replace(others, curve=curve, label_shifts=np.zeros(n_labels), shares=None)
    margins = safe_logit(bare.relevance(scores)[:, labels]) * posterior.is_seen[labels]
    for label, own in zip(labels, margins.T, strict=True):
        design = np.column_stack([np.ones(len(own)), own, *scores.evidence[..., label]])
        target, zeros = posterior.relevance[:, label], np.zeros(len(own))
        shifts[label], *shares[:, label] = fit_logistic(design, target, weights, zeros, _FREE)
    return replace(others, curve=curve, label_shifts=shifts, shares=shares)


def _tagged_share(recording: Recording, relevance: Array) -> float:
    """Return the share under which as many rows have tags as the posterior says."""
    scores, sample = recording.scores, recording.training.distinct
    if recording.stated.untagged == "skipped":
        return _LEAST_SHARE
    filled = np.minimum(relevance.sum(axis=1) / np.maximum(scores.if_labelled.sum(axis=1), 1e-9), 1)
    n_with_tags = np.where(recording.labels.counts > 0, 1, filled)[sample].sum()

    def excess(share: float) -> float:
        return float(np.minimum(scores.by_row[sample] / share, 1).sum() - n_with_tags)

    if not recording.positives_only or excess(1) >= 0:
        return 1.0
    return _LEAST_SHARE if excess(_LEAST_SHARE) <= 0 else brentq(excess, _LEAST_SHARE, 1)


def _margins(probabilities: Array) -> Array:
    return np.minimum(safe_logit(probabilities), 6)


def _clues(margins: Array) -> list[Array]:
    return [np.ones(1), np.maximum(margins, -8), np.maximum(margins, 0)]
