"""The rows that count as evidence of how tags were recorded."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from ..._core.arrays import Array
from .._cells import Cells
from .._scoring.learner import Scores
from .._training import Training
from .plateau import HEIGHTS, Ranked, against_complete
from .skill import Skill

# Evidence counts in part from the first z of the features' skill, and in full from the second.
SOME_SKILL, _FULL_SKILL = 2, 3.5
# Without any, a strong plateau among the tags themselves still counts this much.
_WITHOUT_SKILL = 0.1
# Leaving a row out tilts its scores against its labels, and on noise the blend learns to undo that.
# So it is credited with no more z than this beyond that of the scorers' plain mean.
_OWED_TO_BLENDING = 3


@dataclass(frozen=True)
class Observed:
    """Copies count once here. The arrays of cells have the shape (rows, width)."""

    #: Their places among the training rows.
    rows: Array
    is_recorded: Array
    cells: Cells
    #: Each row's number of tags.
    counts: Array
    #: The chance that a cell is recorded if its row has any tag, and that a row has any.
    if_tagged: Array
    by_row: Array
    #: The product of both, and the same as the scorers gave it before they were blended.
    by_features: Array
    unblended: Array
    #: A number that related rows share.
    units: Array

    @classmethod
    def of(cls, training: Training, scores: Scores) -> Self:
        rows = training.distinct_rows
        known, own = training.known[rows], scores.of_rows(training.distinct)
        by_features = scores.recorded[training.distinct]
        return cls(
            rows=rows,
            is_recorded=own.cells.take(known.positives > 0),
            cells=own.cells,
            counts=known.counts,
            if_tagged=own.if_labelled,
            by_row=own.by_row,
            by_features=by_features,
            unblended=by_features if own.unblended is None else own.unblended,
            units=rows if training.groups is None else training.groups[rows],
        )

    def of_labels(self, is_kept: Array) -> Self:
        """Return the evidence in which only these labels are ever recorded or expected."""
        mask = is_kept[self.cells.labels]
        scores = {
            name: getattr(self, name) * mask for name in ("if_tagged", "by_features", "unblended")
        }
        return replace(self, is_recorded=self.is_recorded & mask, **scores)

    @cached_property
    def skill(self) -> Skill:
        blended, plain = (
            Skill.of(own, self.is_recorded, self.cells)
            for own in (self.by_features, self.unblended)
        )
        return replace(blended, z=min(blended.z, plain.z + _OWED_TO_BLENDING))

    @property
    def weight(self) -> float:
        """How much the evidence counts."""
        shown = np.clip((self.skill.z - SOME_SKILL) / (_FULL_SKILL - SOME_SKILL), 0, 1)
        return float(_WITHOUT_SKILL + (1 - _WITHOUT_SKILL) * shown**2)

    def ranked(self, scores: Array, among: Array | bool = True) -> Ranked:
        return Ranked.of(scores, self.is_recorded, np.asarray(among), self.units)

    def likelihood(self, cells: Ranked, skill: Skill) -> Array:
        """Return the log likelihood of each share of the relevant ``cells`` being recorded."""
        plateau = cells.plateau()
        explained = skill.share_explained(HEIGHTS[plateau.argmax()])
        return against_complete(self.weight * plateau, explained)

    @cached_property
    def all_cells(self) -> Ranked:
        return self.ranked(self.by_features)

    @cached_property
    def of_all_cells(self) -> Array:
        """The likelihood of each share being recorded in all, by the features alone."""
        return self.likelihood(self.all_cells, self.skill)
