"""Estimating, from the recorded labels alone, how the others went missing."""

from dataclasses import replace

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
    training: Training, scores: Scores, stated: Stated, markers: Markers | None, seed: int
) -> Recording:
    """The result names the markers only if they can explain gaps, and are no content after all."""
    known, n_rows = training.known, len(training.weights)
    no_rows, even = np.zeros(n_rows), np.ones(n_rows)

    def in_context(is_capped: bool) -> Array:
        rows = (training.weights, training.related, np.random.default_rng(seed + 1))
        return with_context(scores.recorded, scores.cells, known, is_capped, *rows)

    def recording_of(story: Story, by_context: Array) -> Recording:
        return Recording(training, scores, by_context, story, stated, [], seed, no_rows, no_rows)

    if not known.positives_only or not known.n_unknown:
        # The learner has then learned relevance itself.
        plain = recording_of(Story(belief=1.0), in_context(False))
        return plain if stated.n_missing is None else with_lost_tags(plain, stated.n_missing, even)

    seen, n_recorded = Observed.of(training, scores), training.sampled.positives.nnz
    share = None if stated.n_missing is None else n_recorded / (n_recorded + stated.n_missing)
    given, losable = Given(stated.untagged is None, share), scores.cells.take(known.positives) > 0
    if story := _story_of_a_cap(seen, training, stated, given):
        by_context = scores.recorded if story.cap == 1 else in_context(True)
    else:
        by_context, of_rows = in_context(False), known[seen.rows]
        # Required labels are never left out, and would make every other label look complete too.
        is_free = ~required_labels(of_rows)
        seen = seen if is_free.all() else seen.of_labels(is_free)
        losable &= is_free[scores.cells.labels]
        counts = of_rows.of_labels(is_free).counts
        story = free_story(seen, by_context[seen.rows] * is_free[seen.labels], counts, given)
    recording = recording_of(story, by_context)
    if markers is None:
        return with_missing_tags(recording, losable, even, even)
    return _explained_by(markers, recording, seen, losable)


def _explained_by(
    markers: Markers, recording: Recording, seen: Observed, losable: Array
) -> Recording:
    known, weights, story = recording.training.known, recording.training.weights, recording.story
    positive = recording.cells.take(known.positives) > 0
    efforts = markers.efforts(positive.sum(axis=1), recording.scores.recorded.sum(axis=1), weights)
    support = seen.weight * seen.all_cells.support_for(efforts[seen.rows])
    if support < _RULED_OUT:
        return recording
    if_tagged = np.ones(len(efforts))
    if story.cap is None:
        # A cell beside another tag lies in a row that was not skipped.
        among = known.counts[:, None] > positive
        shown, expected = (
            (own * among).sum(axis=1) for own in (positive, recording.scores.recorded)
        )
        if_tagged = np.maximum(markers.efforts(shown, expected, weights), efforts)
    if recording.stated.n_missing is None:
        in_all = efforts if recording.stated.untagged is None else if_tagged
        story = with_markers(story, seen, support, in_all, if_tagged)
    by_context = expit(
        safe_logit(recording.by_context) + np.log(if_tagged / if_tagged.mean())[:, None]
    )
    story = replace(story, owed_to_markers=1 - float(efforts.mean()))
    marked = replace(recording, story=story, by_context=by_context, markers=markers.columns)
    return with_missing_tags(marked, losable, efforts, if_tagged)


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
