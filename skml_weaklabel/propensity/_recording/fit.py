"""Choosing, from the recorded labels alone, the account of how the others went missing."""

from dataclasses import replace

import numpy as np

from .._scoring.context import with_context
from .._scoring.learner import Scores
from .._training import Training
from .missing import (
    detect_cap,
    is_tag_forced,
    n_open_cells,
    recorded_share,
    required_labels,
    tagged_share,
)
from .recording import Recording
from .stated import Stated

# Rows count as skipped only if fewer of the surest ones are tagged than this, and they seem to
# lack so many times the labels that losing single labels would take from them.
_SURELY_TAGGED = 0.85
_BEYOND_CHANCE = 1.3


def fit_recording(training: Training, scores: Scores, stated: Stated, seed: int) -> Recording:
    """Find a cap, weigh each cell's fellow labels, and estimate how much is missing."""
    known, sample, sampled = training.known, training.sample, training.sampled
    n_missing, cap = stated
    if cap is None and known.positives_only:
        cap = detect_cap(sampled, scores.by_row[sample])
    if n_missing is not None and n_missing > n_open_cells(sampled, cap):
        cap = None

    by_features = by_context = scores.recorded
    if cap != 1:
        related = training.groups if training.originals is None else training.originals
        rows = (training.weights, related, np.random.default_rng(seed + 1))
        by_context = with_context(by_features, scores.cells, known, bool(cap), *rows)

    recording = Recording(training, scores, by_context, cap, 0.0, seed)
    if n_missing is None:
        n_missing = _estimate_missing(recording)
    recording = replace(recording, missing_per_recorded=float(n_missing / sampled.positives.nnz))
    if not known.positives_only:
        return recording
    if cap is None and is_tag_forced(sampled, by_features[sample]):
        # The other tags then tell mostly of the tagger, and little of what is missing.
        recording = replace(recording, by_context=by_features)
    return _with_skipped_rows(recording, is_stated=stated.n_missing is not None)


def _estimate_missing(recording: Recording) -> float:
    sample, cap = recording.training.sample, recording.cap
    known, by_context = recording.known[sample], recording.by_context[sample]
    if not recording.unknown[sample].any():
        return 0
    if not known.positives_only:
        return by_context[recording.unknown[sample]].sum()
    by_features, positive = recording.scores.recorded[sample], recording.positive[sample]
    if cap is None and (is_required := required_labels(known)).any():
        # They are never left out, and would make every other label look complete too.
        is_free = ~is_required[recording.cells.of_rows(sample).labels]
        by_features, by_context = by_features * is_free, by_context * is_free
        known = known.of_labels(~is_required)
        positive = positive & is_free
    share = recorded_share(known, positive, by_features, by_context, cap)
    return min(known.positives.nnz * (1 / share - 1), n_open_cells(known, cap))


def _with_skipped_rows(recording: Recording, is_stated: bool) -> Recording:
    """Take the rows without a label as skipped, if labels lost one by one cannot explain them."""
    sample, counts = recording.training.sample, recording.known.counts
    share = tagged_share(recording.known[sample], recording.scores.by_row[sample])
    if share > _SURELY_TAGGED or recording.known.is_complete:
        return recording
    with_skips = replace(recording, tagged_share=share)
    explained = recording.relevance()[sample][counts[sample] == 0].sum()
    in_skipped, n_recorded = with_skips.n_in_skipped_rows, recording.positive[sample].sum()
    if in_skipped <= _BEYOND_CHANCE * explained:
        return recording
    if is_stated:
        return (
            with_skips if in_skipped <= recording.missing_per_recorded * n_recorded else recording
        )
    more = float((in_skipped - explained) / n_recorded)
    return replace(with_skips, missing_per_recorded=recording.missing_per_recorded + more)
