"""Estimating, from the recorded labels alone, how the others went missing."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import expit

from ..._core.arrays import Array
from .._logistic import safe_logit
from .._scoring.context import with_context
from .._scoring.learner import Scores
from .._training import Training
from .counts import find_pile, required_labels
from .markers import Markers
from .observed import Observed
from .recording import Recording
from .sharing import with_lost_tags, with_missing_tags
from .stated import Stated, n_open_cells
from .story import Given, Story, capped_story, free_story, with_markers

# Counts must speak for a cut by these log odds, before a cap is weighed at all.
_PILED = 2
_LEAST_BELIEF_IN_A_CAP = 0.25
# At these log odds, a column makes tags less likely to be true, and not less likely to be recorded.
_RULED_OUT = -4


def fit_recording(
    training: Training,
    scores: Scores,
    stated: Stated,
    markers: Markers | None,
    seed: int,
    judged: Recording | None = None,
) -> Recording:
    """The result names the markers only if they can explain gaps, and are no content after all.

    If the tags were ``judged`` before, that story is only applied to these labels and scores.
    """
    known, n_rows = training.known, len(training.weights)
    no_rows, even = np.zeros(n_rows), np.ones(n_rows)

    @cache
    def in_context(cap: int | None) -> Array:
        if cap == 1:
            return scores.recorded
        rows = (training.distinct_weights, training.related, np.random.default_rng(seed + 1))
        return with_context(scores.recorded, scores.cells, known, cap is not None, *rows)

    def recording_of(story: Story) -> Recording:
        by_context = in_context(story.cap)
        return Recording(training, scores, by_context, story, stated, [], seed, no_rows, no_rows)

    if not known.positives_only or not known.n_unknown:
        # The learner has then learned relevance itself.
        plain = recording_of(Story(belief=1.0))
        return plain if stated.n_missing is None else with_lost_tags(plain, stated.n_missing, even)

    # Required labels are never left out, and would make every other label look complete too.
    is_free = ~required_labels(known[training.distinct])
    if judged is None:
        story, seen = _find_story(
            Observed.of(training, scores), training, stated, is_free, in_context
        )
    else:
        story, seen = judged.story, None
        # A label that has been mended since no longer loses tags as the story says.
        is_free &= (known.positives > judged.training.known.positives).getnnz(axis=0) == 0
    recording = recording_of(story)
    losable = recording.positive & (is_free[scores.cells.labels] | (story.cap is not None))
    if markers is None:
        return with_missing_tags(recording, losable, even, even)
    efforts, if_tagged = _efforts(markers, recording)
    if stated.untagged == "empty":
        efforts = if_tagged
    if seen is not None:
        # A row that has the tags of its twin shows what a careful tagger gave it.
        shown = np.where(known.counts > training.labels.counts, 1, efforts)
        support = seen.weight * seen.all_cells.support_for(shown[seen.rows])
        if support < _RULED_OUT or efforts.min() == 1:
            return recording
        if stated.n_missing is None:
            in_all = efforts if stated.untagged is None else if_tagged
            story = with_markers(story, seen, support, in_all, if_tagged)
    lifts = np.log(if_tagged / if_tagged.mean())[:, None]
    by_context = expit(safe_logit(recording.by_context) + lifts)
    marked = replace(
        recording, story=story, by_context=by_context, markers=markers.columns, efforts=efforts
    )
    return with_missing_tags(marked, losable, efforts, if_tagged)


def _find_story(
    seen: Observed,
    training: Training,
    stated: Stated,
    is_free: Array,
    in_context: Callable[[int | None], Array],
) -> tuple[Story, Observed]:
    """Return the story, and the part of the evidence that it rests on."""
    n_recorded = training.sampled.positives.nnz
    share = None if stated.n_missing is None else n_recorded / (n_recorded + stated.n_missing)
    given = Given(stated.untagged is None, share)
    if story := _story_of_a_cap(seen, training, stated, given):
        return story, seen
    by_context = in_context(None)[training.distinct]
    if not is_free.all():
        seen, by_context = seen.of_labels(is_free), by_context * is_free[seen.cells.labels]
    counts = training.known[seen.rows].of_labels(is_free).counts
    return free_story(seen, by_context, counts, given), seen


def _efforts(markers: Markers, recording: Recording) -> tuple[Array, Array]:
    """Return the share of its tags that each row is expected to show: in all, and if it has any."""
    positive, scores = recording.positive, recording.scores.recorded
    weights = recording.training.weights
    efforts = markers.efforts(positive.sum(axis=1), scores.sum(axis=1), weights)
    if recording.story.cap is not None:
        return efforts, np.ones(len(efforts))
    # A cell beside another tag lies in a row that was not skipped.
    among = recording.labels.counts[:, None] > positive
    shown, expected = ((own * among).sum(axis=1) for own in (positive, scores))
    return efforts, np.maximum(markers.efforts(shown, expected, weights), efforts)


def _story_of_a_cap(
    seen: Observed, training: Training, stated: Stated, given: Given
) -> Story | None:
    """Return the story of a cap if one is stated, or if counts pile up and those rows lack tags."""
    if stated.cap is not None and stated.cap not in seen.counts:
        return None
    pile = find_pile(seen.counts, training.known.shape[1], stated.cap)
    if stated.cap is not None:
        return replace(capped_story(seen, pile, given), belief=1.0)
    if pile.evidence < _PILED or n_open_cells(training.sampled, pile.size) <= (
        stated.n_missing or 0
    ):
        return None
    story = capped_story(seen, pile, given)
    return story if story.belief >= _LEAST_BELIEF_IN_A_CAP else None
