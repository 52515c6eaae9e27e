"""Missing tags that volunteers reported, which show neither that more are missing nor fewer."""

from dataclasses import replace

import numpy as np
from scipy.stats import binom

from ..._core.arrays import Array
from ..._labels.answers import VOLUNTEERED, YES, Answers
from .._odds import with_odds_times
from .._training import Training
from .recording import Recording

_MENDED_BY_CHANCE = 0.01
# A cell keeps this share of its odds at least, so that the cells stay in order.
_LEAST_LEFT = 0.01
_STEPS = 8


def with_mended_labels(training: Training, answers: Answers) -> Training:
    """Take the reports as recorded for the labels that got far more of them than the others.

    Such a label is new, or was neglected, so its gaps are none of those that the story tells of.
    """
    reports, recorded = answers.where(answers.chosen == VOLUNTEERED), training.known.positives
    n_found = (reports.yes > recorded)[training.distinct].getnnz(axis=0)
    sizes = n_found + recorded[training.distinct].getnnz(axis=0)
    among_others = (n_found.sum() - n_found + 1) / (sizes.sum() - sizes + 2)
    chances = binom.sf(n_found - 1, sizes, among_others) * np.count_nonzero(sizes)
    is_of_mended = np.isin(reports.label, np.flatnonzero(chances < _MENDED_BY_CHANCE))
    return training.corrected(reports.where(is_of_mended & (reports.verdict == YES)))


def less_reported_tags(recording: Recording, answers: Answers) -> Recording:
    """Lower each label's odds, until what is reported and what is left add up to the guess."""
    reports, cells = answers.where(answers.chosen == VOLUNTEERED), recording.cells
    if not reports.yes.nnz:
        return recording
    rows, places = np.nonzero(recording.unknown)
    labels, chances = cells.labels_at(rows, places), recording.chances[rows, places]
    is_yes, is_no = (cells.take(said)[rows, places] > 0 for said in (reports.yes, reports.no))

    def by_label(values: Array) -> Array:
        return np.bincount(labels, recording.training.weights[rows] * values, cells.n_labels)

    is_open, n_left = ~(is_yes | is_no), np.maximum(by_label(chances) - by_label(is_yes), 0)
    left = np.ones(cells.n_labels)
    for _ in range(_STEPS):
        n_expected = by_label(is_open * with_odds_times(chances, left[labels]))
        left = np.clip(left * (n_left + 1e-9) / (n_expected + 1e-9), _LEAST_LEFT, 1)
    return replace(recording, odds_left=left)
