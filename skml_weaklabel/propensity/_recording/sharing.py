"""Sharing the missing tags that a story implies out among the rows and cells."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from ..._core.arrays import Array
from .._logistic import safe_logit
from .._odds import if_unknown, solve_shift
from .recording import Recording

_MOST_KEPT, _LEAST_TAGGED = 0.99, 1e-3


def with_missing_tags(
    recording: Recording, losable: Array, efforts: Array, if_tagged: Array
) -> Recording:
    """``losable`` masks the recorded cells of a kind that may go missing.

    The efforts say how many tags each row is expected to show: in all, and if it was tagged.
    """
    story, stated, training = recording.story, recording.stated, recording.training
    sample, counts = recording.counted_rows, training.known.counts
    # The like of a row's only tag is lost from rows that then look untagged.
    is_peer = recording.open_rows & (counts > (story.cap is None and stated.untagged is not None))
    n_lost = (losable.sum(axis=1) * is_peer)[sample].sum() * (1 / story.kept - 1)

    if stated.untagged is None:
        skipped = _skipped_rows(recording, story.tagged, efforts / if_tagged)
    else:
        skipped = (counts == 0) * float(stated.untagged == "skipped")
    if stated.n_missing is not None:
        n_reported = (counts - training.labels.counts)[sample].sum()
        n_left, due = max(stated.n_missing - n_reported, 0), _due_to_untagged_rows(recording)
        if stated.untagged is None:
            in_skipped = n_left * (1 - story.tagged) / max(1 - story.kept * story.tagged, 1e-9)
            skipped = _skipped_rows_that_hold(in_skipped, recording, efforts / if_tagged)
        n_lost = max(n_left - (skipped * due)[sample].sum(), 0)
    shared = with_lost_tags(replace(recording, skipped=skipped), n_lost, if_tagged)
    return shared if stated.untagged else replace(shared, skipped=story.belief * skipped)


def with_lost_tags(recording: Recording, n_lost: float, efforts: Array) -> Recording:
    """Shift the log odds of the open cells, until they add up to the number that were lost."""
    training, by_context, shifts = recording.training, recording.by_context, np.zeros(len(efforts))
    if np.ptp(efforts):
        shifts = -safe_logit(_in_proportion(recording.story.kept, efforts).clip(max=_MOST_KEPT))
        by_context = expit(safe_logit(by_context) + shifts[:, None])
    is_open = recording.unknown & ~recording.cells.take(training.known.positives > 0)
    rows = recording.counted_rows
    weights = is_open[rows] * (recording.open_rows * (1 - recording.skipped))[rows, None]
    common = solve_shift(if_unknown, by_context[rows], n_lost, recording.positives_only, weights)
    return replace(recording, shifts=shifts + common)


def _skipped_rows(recording: Recording, share: float, efforts: Array) -> Array:
    """Return each row's probability of having been skipped, if this share of rows was tagged."""
    has_tags, tagged = (
        np.minimum(recording.scores.by_row / share, 1),
        _in_proportion(share, efforts),
    )
    is_untagged = recording.training.known.counts == 0
    return is_untagged * has_tags * (1 - tagged) / np.maximum(1 - has_tags * tagged, 1e-9)


def _skipped_rows_that_hold(n_tags: float, recording: Recording, efforts: Array) -> Array:
    due = _due_to_untagged_rows(recording)

    def excess(share: float) -> float:
        held = _skipped_rows(recording, share, efforts) * due
        return float(held[recording.counted_rows].sum() - n_tags)

    if excess(1) >= 0:
        return np.zeros(len(due))
    share = _LEAST_TAGGED if excess(_LEAST_TAGGED) <= 0 else brentq(excess, _LEAST_TAGGED, 1)
    return _skipped_rows(recording, share, efforts)


def _due_to_untagged_rows(recording: Recording) -> Array:
    """Return how many true tags each untagged row has if it was skipped, and 0 for the others."""
    is_untagged = recording.training.known.counts == 0
    due = np.zeros(len(is_untagged))
    due[is_untagged] = recording.if_skipped(np.flatnonzero(is_untagged), slice(None)).sum(axis=1)
    return due


def _in_proportion(mean: float, efforts: Array) -> Array:
    """Return shares of at most 1 that are in proportion to ``efforts``, and have this mean."""
    factors = np.geomspace(mean / efforts.max(), 1 / efforts.min(), 50 if np.ptp(efforts) else 2)
    reached = [np.minimum(factor * efforts, 1).mean() for factor in factors]
    return np.minimum(np.interp(mean, reached, factors) * efforts, 1)
