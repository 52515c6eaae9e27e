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
from .story import Given, Story, capped_story, free_story

# Counts must speak for a cut by these log odds, before a cap is weighed at all.
_PILED = 2
_LEAST_BELIEF_IN_A_CAP = 0.25


def fit_recording(
    training: Training, scores: Scores, stated: Stated, markers: Markers | None, seed: int
) -> Recording:
    """The result names the markers only if they can explain gaps, and are no content after all."""
    known, ones = training.known, np.ones(len(training.weights))

    def in_context(is_capped: bool) -> Array:
        rows = (training.weights, training.related, np.random.default_rng(seed + 1))
        return with_context(scores.recorded, scores.cells, known, is_capped, *rows)

    columns = markers.columns if markers else []

    def told(story: Story, by_context: Array) -> Recording:
        return Recording(
            training, scores, by_context, story, stated, columns, seed, 0 * ones, 0 * ones
        )

    if not known.positives_only or not known.n_unknown:
        # The learner has then learned relevance itself.
        plain = told(Story(belief=1.0), in_context(False))
        return plain if stated.n_missing is None else with_lost_tags(plain, stated.n_missing, ones)

    positive = scores.cells.take(known.positives) > 0

    def efforts_by(expected: Array, among: Array | bool) -> Array:
        if markers is None:
            return ones
        return markers.efforts(
            (positive * among).sum(axis=1), (expected * among).sum(axis=1), training.weights
        )

    efforts, n_recorded = efforts_by(scores.recorded, True), training.sampled.positives.nnz
    seen = Observed.of(training, scores, efforts)
    if markers and seen.rules_out_markers:
        return replace(told(Story(), scores.recorded), markers=[])
    share = None if stated.n_missing is None else n_recorded / (n_recorded + stated.n_missing)
    given = Given(stated.untagged is None, share)
    if story := _story_of_a_cap(seen, training, stated, given):
        by_context = scores.recorded if story.cap == 1 else in_context(True)
        return with_missing_tags(told(story, by_context), positive, efforts, ones)

    by_context = in_context(False)
    if_tagged = efforts_by(by_context, known.counts[:, None] > positive)
    # Required labels are never left out, and would make every other label look complete too.
    is_free, rows = ~required_labels(known[seen.rows]), seen.rows
    story = free_story(
        seen if is_free.all() else seen.of_labels(is_free),
        by_context[rows] * is_free[seen.labels],
        if_tagged[rows],
        known[rows].of_labels(is_free).counts,
        given,
    )
    if markers:
        by_context = expit(safe_logit(by_context) + np.log(if_tagged)[:, None])
    losable = positive & is_free[scores.cells.labels]
    return with_missing_tags(told(story, by_context), losable, efforts, if_tagged)


def _story_of_a_cap(
    seen: Observed, training: Training, stated: Stated, given: Given
) -> Story | None:
    """Return the story of a cap if one is stated, or if counts pile up and those rows lack tags."""
    if stated.cap is not None and stated.cap not in seen.counts:
        return None
    pile = find_pile(seen.counts, training.known.shape[1], stated.cap)
    if stated.cap is not None:
        return replace(capped_story(seen, pile, given), belief=1.0)
    if pile.evidence < _PILED or n_open_cells(training.sampled, pile.count) <= (
        stated.n_missing or 0
    ):
        return None
    story = capped_story(seen, pile, given)
    return story if story.belief >= _LEAST_BELIEF_IN_A_CAP else None
