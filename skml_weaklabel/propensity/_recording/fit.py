"""Weighing the model of recording, and sharing the missing tags out among the rows."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from ..._core.arrays import Array
from .._logistic import safe_logit
from .._odds import if_unknown, solve_shift
from .._scoring.context import with_context
from .._scoring.learner import Scores
from .._training import Training
from .counts import find_pile, required_labels
from .markers import Markers
from .plateau import shared_out
from .recording import Recording
from .stated import Stated, n_open_cells
from .story import Observed, Story, capped_story, free_story

# Counts must speak for a cut by these log odds, before a cap is weighed at all.
_PILED = 2
_LEAST_BELIEF_IN_A_CAP = 0.25


def fit_recording(
    training: Training, scores: Scores, stated: Stated, markers: Markers | None, seed: int
) -> Recording:
    """Estimate, from the recorded labels alone, how the others went missing."""
    known, n_rows = training.known, len(training.weights)
    names = markers.columns if markers else []

    def in_context(is_capped: bool) -> Array:
        rows = (training.weights, training.related, np.random.default_rng(seed + 1))
        return with_context(scores.recorded, scores.cells, known, is_capped, *rows)

    def recording(by_context: Array, story: Story) -> Recording:
        nothing = np.zeros(n_rows)
        return Recording(training, scores, by_context, story, stated, names, seed, nothing, nothing)

    if not known.positives_only or not known.n_unknown:
        # The learner has then learned relevance itself.
        plain = recording(in_context(False), Story(belief=1.0))
        if stated.n_missing is None:
            return plain
        return _with_lost_tags(plain, stated.n_missing, np.ones(n_rows))

    positive, efforts = scores.cells.take(known.positives) > 0, np.ones(n_rows)
    if markers:
        efforts = markers.efforts(
            positive.sum(axis=1), scores.recorded.sum(axis=1) * training.weights
        )
    seen, is_free = _observe(training, scores, efforts)
    n_recorded = training.sampled.positives.nnz
    share = None if stated.n_missing is None else n_recorded / (n_recorded + stated.n_missing)
    story, if_tagged = _story_of_a_cap(seen, training, stated, share), np.ones(n_rows)
    by_context = scores.recorded if story and story.cap == 1 else in_context(story is not None)
    if story is None:
        if markers:
            has_others = (known.counts[:, None] > positive) * training.weights[:, None]
            if_tagged = markers.efforts(
                *((own * has_others).sum(axis=1) for own in (positive, by_context))
            )
        rows = training.distinct
        seen = replace(seen, efforts_if_tagged=if_tagged[rows])
        story = free_story(seen, by_context[rows] * is_free, stated.untagged is None, share)
        by_context = (
            expit(safe_logit(by_context) + np.log(if_tagged)[:, None]) if markers else by_context
        )
    return _shared_out(recording(by_context, story), seen, efforts, if_tagged)


def _observe(training: Training, scores: Scores, efforts: Array) -> tuple[Observed, Array]:
    """Return the evidence, and a mask of its cells that are not of a required field."""
    rows = training.distinct
    known, cells = training.known[rows], scores.cells.of_rows(rows)
    # Required labels are never left out, and would make every other label look complete too.
    is_required = required_labels(known)
    is_free = ~is_required[cells.labels]
    seen = Observed(
        is_recorded=(cells.take(known.positives) > 0) & is_free,
        labels=cells.labels,
        counts=known.counts,
        free_counts=known.of_labels(~is_required).counts,
        if_tagged=scores.if_labelled[rows] * is_free,
        by_row=scores.by_row[rows],
        units=rows if training.groups is None else training.groups[rows],
        efforts=efforts[rows],
        efforts_if_tagged=np.ones(len(rows)),
    )
    return seen, is_free


def _story_of_a_cap(
    seen: Observed, training: Training, stated: Stated, stated_share: float | None
) -> Story | None:
    """Return the story of a cap, if one is stated, or if counts pile up and those rows lack tags."""
    n_labels = training.known.shape[1]
    if stated.cap is not None and stated.cap not in seen.counts:
        return None
    pile = find_pile(seen.counts, n_labels, stated.cap)
    has_room = n_open_cells(training.sampled, pile.count) > (stated.n_missing or 0)
    if stated.cap is None and not (pile.evidence > _PILED and has_room):
        return None
    story = capped_story(seen, pile.count, stated.untagged is None, stated_share)
    if stated.cap is not None:
        story = replace(story, belief=1.0)
    if story.belief < _LEAST_BELIEF_IN_A_CAP:
        return None
    if stated_share is not None:
        return story
    # The plateau shows that tags were cut, but its cells lie mostly in rows that lost few.
    shown = _top_label_precision(seen, pile.count)
    return replace(story, kept=max(shown, pile.shown if pile.count > 1 else pile.count / n_labels))


def _top_label_precision(seen: Observed, cap: int) -> float:
    """A full row's best label is nearly always relevant; how often is it a recorded one?

    Mistakes of the model pull this down, and keeping only the surest rows favours those with
    few labels and pulls it up, so the surer half counts twice.
    """
    is_full = seen.counts == cap
    chances = seen.if_tagged[is_full] * seen.by_row[is_full, None]
    hits = seen.is_recorded[is_full][np.arange(len(chances)), chances.argmax(axis=1)]
    best = chances.max(axis=1)
    return float(np.average(hits, weights=1 + (best >= np.median(best))))


def _shared_out(
    recording: Recording, seen: Observed, efforts: Array, if_tagged: Array
) -> Recording:
    """Give the skipped rows and the tagged ones as many missing tags as the story implies."""
    story, stated, training = recording.story, recording.stated, recording.training
    sample, counts = training.sample, training.known.counts
    n_shown = (recording.cells.take(training.known.positives) > 0).sum(axis=1)
    in_open_rows = n_shown[sample] @ recording.open_rows[sample]
    if story.cap is None:
        in_open_rows *= seen.free_counts.sum() / seen.counts.sum()
    n_lost = in_open_rows * (1 / story.kept - 1)
    n_skipped = (n_shown[sample].sum() + n_lost) * (1 / story.tagged - 1)
    n_stated = None
    if stated.n_missing is not None:
        n_stated = max(
            stated.n_missing + training.labels.counts[sample].sum() - counts[sample].sum(), 0
        )
        n_skipped *= n_stated / max(n_lost + n_skipped, 1e-9)

    due = np.zeros(len(counts))
    due[counts == 0] = recording.if_skipped(np.flatnonzero(counts == 0), slice(None)).sum(axis=1)
    if stated.untagged is None:
        skipped = _skipped_rows(recording, efforts / if_tagged, due, n_skipped)
    else:
        skipped = (counts == 0) * float(stated.untagged == "skipped")
    if n_stated is not None:
        n_lost = max(n_stated - (skipped * due)[sample].sum(), 0)
    shared = _with_lost_tags(replace(recording, skipped=skipped), n_lost, if_tagged)
    return shared if stated.untagged else replace(shared, skipped=story.belief * skipped)


def _skipped_rows(recording: Recording, efforts: Array, due: Array, n_tags: float) -> Array:
    """Return the probability that each row was skipped, so that such rows hold ``n_tags`` in all."""
    by_row, sample = recording.scores.by_row, recording.training.sample

    def skipped(log_share: float) -> Array:
        has_tags = np.minimum(by_row / np.exp(log_share), 1)
        tagged = shared_out(np.exp(log_share), efforts)
        return (due > 0) * has_tags * (1 - tagged) / np.maximum(1 - has_tags * tagged, 1e-9)

    def excess(log_share: float) -> float:
        return float((skipped(log_share) * due)[sample].sum() - n_tags)

    if excess(0) >= 0 or excess(-8) <= 0:
        return skipped(0 if excess(0) >= 0 else -8)
    return skipped(brentq(excess, -8, 0, xtol=1e-6))


def _with_lost_tags(recording: Recording, n_lost: float, efforts: Array) -> Recording:
    """Shift the log odds of the open cells, until they add up to the number that were lost."""
    training, by_context = recording.training, recording.by_context
    kept = shared_out(min(recording.story.kept, 0.99), efforts).clip(max=0.99)
    shifts = -safe_logit(kept) if np.ptp(efforts) else np.zeros(len(kept))
    if np.ptp(efforts):
        by_context = expit(safe_logit(by_context) + shifts[:, None])
    is_open = recording.unknown & (recording.cells.take(training.known.positives) == 0)
    weights = (is_open * (recording.open_rows * (1 - recording.skipped))[:, None])[training.sample]
    cells = by_context[training.sample][weights > 0]
    common = solve_shift(if_unknown, cells, n_lost, recording.positives_only, weights[weights > 0])
    return replace(recording, shifts=shifts + common)
