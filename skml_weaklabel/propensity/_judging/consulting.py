"""Spending a judge's budget: on cells that it may decide, and on some that people have."""

import numpy as np

from ..._core.arrays import Array
from ..._core.messages import Message, with_options
from ...judge import Consultation
from .._answers.posterior import Posterior
from .._cells import best_cells
from .._logistic import safe_logit
from .weighing import Opinions

USUAL_BUDGET = 1000
# The shares of the budget that test the judge: on recorded tags, on a person's yeses, on the noes.
_FOR_RECORDED, _FOR_YES, _FOR_NO = 0.02, 0.03, 0.03
# The log odds at which an opinion does most for F1: a little above those that add a tag.
_MOST_DOUBTFUL = -0.3


def with_opinions(posterior: Posterior, judge: Consultation, budget: int | None) -> Posterior:
    """Ask what the budget has left. The shares for a person's answers wait until there are any."""
    budget, recording = USUAL_BUDGET if budget is None else budget, posterior.recording
    saved = posterior.opinions or Opinions(*judge.saved())
    is_judged = np.zeros(posterior.said.shape, dtype=bool)
    is_judged[saved.at(recording)[:2]] = True
    is_free = ~is_judged & (recording.training.weights > 0)[:, None]
    tests = [
        (_FOR_YES, recording.unknown & (posterior.said > 0)),
        (_FOR_NO, recording.unknown & (posterior.said < 0)),
        (_FOR_RECORDED, recording.positive & (posterior.said == 0)),
    ]
    n_left = max(budget - len(saved.row), 0)
    counts: list[int] = []
    for share, pool in tests:
        n_due = round(share * budget) - np.count_nonzero(pool & is_judged)
        counts.append(int(np.clip(n_due, 0, n_left - sum(counts))))

    doubtful = _most_doubtful(posterior, is_free, n_left - sum(counts))
    is_judged.flat[doubtful] = True
    scores = recording.by_context[is_judged & recording.unknown]
    chosen = [
        _as_obvious_as(scores, recording.by_context, pool & is_free, count)
        for (_, pool), count in zip(tests, counts, strict=True)
    ]
    # The tests come first, so that an interrupted run can weigh what it has.
    rows, places = np.unravel_index(np.concatenate([*chosen, doubtful]), is_free.shape)
    if len(rows):
        judge.ask(rows, recording.cells.labels_at(rows, places))
        saved = Opinions(*judge.saved())
    return posterior.with_opinions(saved)


def of_the_judge(posterior: Posterior, budget: int | None) -> list[Message]:
    """Say how far the judge counts, and why."""
    if (weighing := posterior.weighing) is None:
        return []
    rows, places, chances = weighing.opinions.at(posterior.recording)
    is_usable, said = ~np.isnan(chances), posterior.said[rows, places]
    sentence = f"The judge has model-labelled {np.count_nonzero(is_usable):,} cell(s)"
    if (is_shared := is_usable & (said != 0)).any():
        n_agreed = np.count_nonzero(((chances > 0.5) == (said > 0))[is_shared])
        sentence += f", and agreed with a person on {n_agreed:,} of {is_shared.sum():,}"
    if not weighing.slope:
        effect = "People's tags and answers do not show that it adds anything, so it is not used."
    elif posterior.interval is None:
        effect = "Until a sample is checked, it may change which tags are added, but not how many."
    else:
        effect = "It helps to tell which tags are missing, but has no say in how many."
    is_spent = len(weighing.opinions.row) >= (USUAL_BUDGET if budget is None else budget)
    advice = with_options(" Its budget is spent: to ask about more, raise `judge_budget=`.")
    return [f"{sentence}. {effect}" + advice if is_spent else Message(f"{sentence}. {effect}")]


def _most_doubtful(posterior: Posterior, is_free: Array, count: int) -> Array:
    """Return the open cells whose odds leave most to decide."""
    if not count:
        return np.zeros(0, dtype=int)
    chances = posterior.relevance if posterior.interval else posterior.for_asking
    nearness = 1 / (1 + np.abs(safe_logit(chances) - _MOST_DOUBTFUL))
    cells = best_cells(nearness, is_free & posterior.is_open & posterior.may_guess, count)
    return np.ravel_multi_index(cells, is_free.shape)


def _as_obvious_as(wanted: Array, scores: Array, among: Array, count: int) -> Array:
    """Return some cells of a mask whose scores are spread as the ``wanted`` ones are."""
    pool = np.flatnonzero(among)
    pool = pool[np.argsort(scores.flat[pool], kind="stable")]
    if not len(wanted) or not 0 < count < len(pool):
        return pool[:count]
    marks = np.quantile(wanted, (np.arange(count) + 0.5) / count)
    # Each mark takes the next cell up that is still free, as long as enough are left for the rest.
    steps = np.arange(count)
    ahead = np.maximum.accumulate(np.searchsorted(scores.flat[pool], marks) - steps)
    return pool[steps + ahead.clip(max=len(pool) - count)]
