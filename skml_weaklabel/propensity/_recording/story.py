"""One model of how tags were recorded, weighed on the recorded tags alone.

A row is tagged with some chance, or else skipped. A tagged row keeps each true tag with some
chance, or as many as a cap allows. Both chances are 1 if the tags are complete. Each part gives a
log likelihood for every pair of them, and the parts are added up.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logsumexp, softmax

from ..._core.arrays import Array
from .._cells import Cells
from .counts import Pile, emptied_shares, spread_of_counts
from .observed import SOME_SKILL, Observed
from .plateau import HEIGHTS, IMPOSSIBLE, at_products
from .skill import Skill

# Log prior odds against complete tags, for which losing single tags has 0. One tag a row is often
# so by nature, but a pile of rows at two or more seldom is.
_CAPPED_AT_ONE, _CAPPED_HIGHER, _SKIPPED, _SKIPPED_AND_LOST = 0.3, 4, -1, -2
# Scores from few rows are noisier than their likelihood shows: at this many, the log odds fall by
# 1, and at half as many by 4. They fall by the second number if the features show no skill.
_FEW_ROWS, _NO_SKILL = 70, 2
# The two plateaus share many cells, so each counts for less than one.
_SHARED = 0.7
# Rows that truly have no tag stand out as well as any one label's rows do, give or take this share.
_EMPTY_ROWS_VARY = 0.27
_FEWEST_EMPTY_ROWS = 10
_SHARPENING = 3

_KEPT, _TAGGED = np.meshgrid(HEIGHTS, HEIGHTS, indexing="ij")


@dataclass(frozen=True)
class Story:
    """The account of the missing tags that fits best, and how far it is acted on."""

    #: The share of their true tags that tagged rows show. Under a cap, the rows that reach it.
    kept: float = 1.0
    #: The share of the rows with true tags that were not skipped.
    tagged: float = 1.0
    cap: int | None = None
    #: From 0 to 1. It falls off steeply where complete tags are the likelier story.
    belief: float = 0.0
    has_skill: bool = True


@dataclass(frozen=True)
class Given:
    """What the user's settings leave open."""

    may_skip: bool
    #: The share of the true tags that was recorded, if that is stated.
    share: float | None


def capped_story(seen: Observed, pile: Pile, given: Given) -> Story:
    """Weigh the story in which only the rows of a pile were cut, and others may be skipped."""
    at_cap = seen.ranked(seen.if_tagged, (seen.counts == pile.size)[:, None])
    log_odds = _prior(_CAPPED_AT_ONE if pile.size == 1 else _CAPPED_HIGHER, may_skip=False)
    log_odds += seen.likelihood(at_cap, seen.skill)[:, None]
    story = replace(_summed_up(seen, log_odds, None), cap=pile.size)
    if given.may_skip:
        # Skipping must explain how much lower the plateau lies over all rows than over these.
        step = np.abs(HEIGHTS - story.kept).argmin()
        lower = at_products(seen.of_all_cells)[step] - seen.of_all_cells[step]
        log_odds = _prior(0, may_skip=True)[0] + lower + _empty_rows(seen, _TAGGED)[0]
        story = replace(story, tagged=float(softmax(np.append(0, log_odds[1:])) @ HEIGHTS))
    if given.share is not None:
        return replace(story, kept=min(given.share / story.tagged, 1), belief=1.0)
    # The plateau shows that tags were cut, but its cells lie mostly in rows that lost few.
    least = pile.shown if pile.size > 1 else 1 / seen.is_recorded.shape[1]
    return replace(story, kept=max(_top_label_precision(seen, pile.size), least))


def free_story(seen: Observed, by_context: Array, counts: Array, given: Given) -> Story:
    """Weigh the story in which any row may have lost single tags, or have been skipped.

    ``counts`` leave out the required labels.
    """
    # A cell whose row has another tag cannot owe its absence to the row having been skipped.
    beside_others = seen.ranked(by_context, seen.counts[:, None] > seen.is_recorded)
    plateau = seen.likelihood(beside_others, Skill.of(by_context, seen.is_recorded, seen.cells))
    parts = (seen.ranked(by_context).floor() + spread_of_counts(counts))[:, None]
    if given.may_skip:
        parts = parts + _SHARED * (plateau[:, None] + at_products(seen.of_all_cells))
        parts += _empty_rows(seen, _TAGGED * (1 - emptied_shares(seen.counts))[:, None])
    else:
        parts = parts + plateau[:, None]
    return _summed_up(seen, parts + _prior(0, given.may_skip), given.share)


def with_markers(
    story: Story, seen: Observed, support: float, efforts: Array, if_tagged: Array
) -> Story:
    """Add what the marker columns show: other rows lack at least what the most careful ones have.

    ``support`` is their log odds. The efforts are those of all rows, and of the tagged ones.
    """
    belief = max(story.belief, _belief(support, seen))
    # The story without them counts as far as it is believed.
    kept, tagged = (own ** (story.belief / max(belief, 1e-9)) for own in (story.kept, story.tagged))
    share = min(kept * tagged, float(efforts.mean()))
    if story.cap is None:
        # Careful rows at 1 show how much is lost singly. The rest of the gap lies in skipped rows.
        in_tagged_rows = float(efforts.sum() / (efforts / if_tagged).sum())
        tagged = min(tagged, float(efforts.mean()) / in_tagged_rows)
        kept = max(min(share / tagged, in_tagged_rows), share)
    return replace(story, kept=kept, tagged=min(share / kept, 1), belief=belief)


def _prior(of_losing: float, may_skip: bool) -> Array:
    """Return the log prior odds of each pair of chances. Below 1, each is uniform."""
    uniform = np.log(-np.gradient(HEIGHTS))
    prior = _SKIPPED_AND_LOST + of_losing + uniform[:, None] + uniform
    prior[0], prior[:, 0] = _SKIPPED + uniform, of_losing + uniform
    prior[0, 0] = IMPOSSIBLE
    if not may_skip:
        prior[:, 1:] = IMPOSSIBLE
    return prior


def _empty_rows(seen: Observed, showing: Array) -> Array:
    """Weigh the rows without tags. ``showing`` is the chance that a row with true tags shows any.

    A story cannot skip more rows than are empty. Those that it leaves unexplained truly have no
    tag, and features that tell the labels apart should then tell such rows apart too.
    """
    is_tagged, n_rows = seen.counts > 0, len(seen.counts)
    share = is_tagged.mean()
    least = share * np.sqrt(HEIGHTS[1])
    fits = (least <= _TAGGED) & (showing >= least - 0.02 - 0.5 / np.sqrt(n_rows))
    parts = np.where(fits | (_TAGGED == 1), 0, IMPOSSIBLE)
    if (~is_tagged).sum() < _FEWEST_EMPTY_ROWS:
        return parts
    of_labels = Skill.of(
        seen.if_tagged[is_tagged], seen.is_recorded[is_tagged], seen.cells.of_rows(is_tagged)
    )
    of_rows = Skill.of(seen.by_row[:, None], is_tagged[:, None], Cells.every(1))
    truly_empty = np.clip(1 - share / showing, 0, 1)
    variance = showing**2 * truly_empty * (1 - truly_empty) / (share * (1 - share))
    expected = np.sqrt(n_rows * of_labels.share_explained() * variance)
    shortfall = np.maximum(expected - max(of_rows.z, 0), 0) ** 2
    shortfall /= 2 * (1 + (_EMPTY_ROWS_VARY * expected) ** 2)
    return parts + seen.weight * (shortfall[0, 0] - shortfall)


def _summed_up(seen: Observed, log_odds: Array, stated_share: float | None) -> Story:
    """Estimate both chances, from each pair's log odds against complete tags."""
    if stated_share is not None:
        log_odds = log_odds - 1e4 * np.log(_KEPT * _TAGGED / max(stated_share, HEIGHTS[-1])) ** 2
    total = logsumexp(log_odds)
    # Near the mode, since the likelihood has a long tail towards complete tags.
    weights = softmax(_SHARPENING * log_odds)
    kept, tagged = (float(np.exp((weights * np.log(own)).sum())) for own in (_KEPT, _TAGGED))
    belief = _belief(float(total), seen) if stated_share is None else 1.0
    return Story(kept, tagged, None, belief, seen.skill.z > SOME_SKILL and _doubt(seen) < _NO_SKILL)


def _belief(log_odds: float, seen: Observed) -> float:
    """Square the odds, so that a doubtful story is hardly acted on."""
    return float(expit(2 * (log_odds - _doubt(seen))))


def _doubt(seen: Observed) -> float:
    return (_FEW_ROWS / len(seen.counts)) ** 2 + _NO_SKILL * (1 - seen.weight)


def _top_label_precision(seen: Observed, cap: int) -> float:
    """A full row's best label is nearly always relevant; how often is it a recorded one?

    Mistakes of the model pull this down, and keeping only the surest rows favours those with
    few labels and pulls it up, so the surer half counts twice.
    """
    chances, is_recorded = (own[seen.counts == cap] for own in (seen.by_features, seen.is_recorded))
    hits, best = is_recorded[np.arange(len(chances)), chances.argmax(axis=1)], chances.max(axis=1)
    return float(np.average(hits, weights=1 + (best >= np.median(best))))
