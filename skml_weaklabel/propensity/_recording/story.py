"""One model of how tags were recorded, weighed on the recorded tags alone.

A row is tagged with some chance, or else skipped. A tagged row keeps each true tag with some
chance, or as many as a cap allows. Both chances are 1 if the tags are complete. Each part below
gives a log likelihood for every pair of them, and the parts are added up.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logsumexp

from ..._core.arrays import Array
from .counts import emptied_shares, spread_of_counts
from .plateau import HEIGHTS, IMPOSSIBLE, Ranked, allowing_for_errors, at_products
from .skill import Skill

# Log prior odds against complete tags. One tag a row is often so by nature, but a pile of rows at
# two or more seldom is.
_LOST_SINGLY, _CAPPED_AT_ONE, _CAPPED_HIGHER, _SKIPPED, _SKIPPED_AND_LOST = 0, 0, 4, -1, -2
# Scores from few rows are noisier than their likelihood shows: the log odds fall by this over the rows.
_FEW_ROWS = 100
# Evidence counts in part from the first z of the features' skill, and in full from the second.
# Without any, a strong plateau among the tags themselves still counts a little.
_SOME_SKILL, _FULL_SKILL, _WITHOUT_SKILL = 2, 3.5, 0.1
# The two plateaus share many cells, so each counts for less than one.
_SHARED = 0.7
# Rows that truly have no tag should stand out at least this well, relative to any one label's rows.
_EMPTY_ROWS_STAND_OUT = 0.65
_FEWEST_EMPTY_ROWS = 10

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
class Observed:
    """The rows that count as evidence. The cells' arrays have the shape (rows, width)."""

    is_recorded: Array
    #: Each cell's label.
    labels: Array
    #: Each row's number of tags, and of those among them that are not required.
    counts: Array
    free_counts: Array
    #: The chance that a cell is recorded if its row has any tag, and that a row has any.
    if_tagged: Array
    by_row: Array
    units: Array
    #: What the marker columns say of each row: how much it shows in all, and how much if it was tagged.
    efforts: Array
    efforts_if_tagged: Array

    @cached_property
    def skill(self) -> Skill:
        return Skill.of(self.if_tagged * self.by_row[:, None], self.is_recorded, self.labels)

    @property
    def weight(self) -> float:
        """How much the evidence counts."""
        shown = np.clip((self.skill.z - _SOME_SKILL) / (_FULL_SKILL - _SOME_SKILL), 0, 1)
        return float(_WITHOUT_SKILL + (1 - _WITHOUT_SKILL) * shown**2)

    def ranked(self, scores: Array, among: Array, efforts: Array) -> Ranked:
        return Ranked.of(scores, self.is_recorded, among, self.units, efforts)

    def likelihood(self, cells: Ranked, skill: Skill) -> Array:
        """Return the log likelihood of each share of the relevant ``cells`` being recorded."""
        plateau = cells.plateau()
        explained = skill.share_explained(HEIGHTS[plateau.argmax()])
        return allowing_for_errors(self.weight * plateau, explained)

    @cached_property
    def of_all_cells(self) -> Array:
        """The part that weighs the product of both chances, by the features alone."""
        cells = self.ranked(self.if_tagged * self.by_row[:, None], np.array(True), self.efforts)
        return self.likelihood(cells, self.skill)


def capped_story(seen: Observed, cap: int, may_skip: bool, stated_share: float | None) -> Story:
    """Weigh the story in which only the rows at ``cap`` lack tags, and others may be skipped."""
    at_cap = seen.ranked(seen.if_tagged, (seen.counts == cap)[:, None], np.ones(len(seen.counts)))
    parts = seen.likelihood(at_cap, seen.skill)[:, None] + np.zeros(_KEPT.shape)
    if may_skip:
        # The cap's share of this plateau is counted above, so only skipping is weighed here.
        parts += at_products(seen.of_all_cells) - seen.of_all_cells[:, None]
        parts += _empty_rows(seen, _TAGGED)
    prior = _prior(_CAPPED_AT_ONE if cap == 1 else _CAPPED_HIGHER, may_skip)
    # Skipped rows alone are the other story's to tell.
    prior[0] = IMPOSSIBLE
    against = logsumexp(np.append(0, (parts + _prior(0, may_skip))[0, 1:]))
    return replace(_best(seen, prior + parts - against, stated_share), cap=cap)


def free_story(
    seen: Observed, by_context: Array, may_skip: bool, stated_share: float | None
) -> Story:
    """Weigh the story in which any row may have lost single tags, or have been skipped."""
    # A cell whose row has another tag cannot owe its absence to the row having been skipped.
    has_others = seen.counts[:, None] > seen.is_recorded
    beside_others = seen.ranked(by_context, has_others, seen.efforts_if_tagged)
    plateau = seen.likelihood(beside_others, Skill.of(by_context, seen.is_recorded, seen.labels))
    bounds = seen.ranked(by_context, np.array(True), seen.efforts).floor()
    bounds += spread_of_counts(seen.free_counts)
    parts = (plateau + bounds)[:, None] + np.zeros(_KEPT.shape)
    if may_skip:
        parts += _SHARED * (plateau[:, None] + at_products(seen.of_all_cells)) - plateau[:, None]
        parts += _empty_rows(seen, _TAGGED * (1 - emptied_shares(seen.counts))[:, None])
    return _best(seen, _prior(_LOST_SINGLY, may_skip) + parts, stated_share)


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
    fits = (HEIGHTS[1] * share <= _TAGGED) & (showing >= HEIGHTS[1] * share - 0.5 / np.sqrt(n_rows))
    parts = np.where(fits | (_TAGGED == 1), 0, IMPOSSIBLE)
    if (~is_tagged).sum() < _FEWEST_EMPTY_ROWS:
        return parts
    labels = np.broadcast_to(seen.labels, seen.is_recorded.shape)[is_tagged]
    of_labels = Skill.of(seen.if_tagged[is_tagged], seen.is_recorded[is_tagged], labels)
    of_rows = Skill.of(seen.by_row[:, None], is_tagged[:, None], np.zeros(1, int))
    truly_empty = np.clip(1 - share / showing, 0, 1)
    variance = showing**2 * truly_empty * (1 - truly_empty) / (share * (1 - share))
    expected_z = _EMPTY_ROWS_STAND_OUT * np.sqrt(n_rows * of_labels.share_explained() * variance)
    shortfall = np.square(np.maximum(expected_z - max(of_rows.z, 0), 0)) / 2
    return parts + seen.weight * (shortfall[0, 0] - shortfall)


def _best(seen: Observed, log_odds: Array, stated_share: float | None) -> Story:
    """Sum up the log odds of each pair of chances against complete tags."""
    if stated_share is not None:
        log_odds = log_odds - 1e4 * np.square(
            np.log(_KEPT * _TAGGED / max(stated_share, HEIGHTS[-1]))
        )
    total = logsumexp(log_odds)
    weights = np.exp(log_odds - total)
    kept, tagged = (float(np.exp((weights * np.log(own)).sum())) for own in (_KEPT, _TAGGED))
    # Squared odds, so that a doubtful story is hardly acted on.
    belief = 1.0 if stated_share is not None else expit(2 * (total - _FEW_ROWS / len(seen.counts)))
    return Story(kept, tagged, None, float(belief), seen.skill.z > _SOME_SKILL)
