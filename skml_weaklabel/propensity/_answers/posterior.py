"""Learning from a person's answers what positives alone cannot show."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.special import expit

from ..._core.arrays import Array, Matrix, Sparse, ones_at
from ..._core.parallel import row_blocks
from ..._labels.answers import Answers
from ..._labels.hierarchy import with_descendants
from ..._labels.space import LabelSpace
from .._odds import if_unknown, solve_shift
from .._recording.recording import Recording
from .bayes import Draws, Evidence, draw_corrections
from .prior import SPREADS, Prior

# The totals under each draw are estimated on a sample of this many cells.
_SAMPLED_CELLS = 15_000
# A little wider than 95% of the draws, since people are less simple than the model of them.
INTERVAL = (0.015, 0.985)


@dataclass(frozen=True)
class Posterior:
    """What the recorded labels and the answers say together."""

    recording: Recording
    answers: Answers

    @property
    def space(self) -> LabelSpace:
        return self.recording.known.space

    @cached_property
    def said(self) -> Array:
        """The answers in the scored cells: 1, -1, or 0 where there is none."""
        return self.recording.cells.take(self.answers.yes - self.answers.no).astype(np.int8)

    @cached_property
    def is_open(self) -> Array:
        """A mask of the unknown cells that have no answer."""
        return self.recording.unknown & (self.said == 0)

    @cached_property
    def is_informed(self) -> bool:
        """Whether any answer bears on how much is missing."""
        return bool(self.said[self.recording.unknown].any())

    @cached_property
    def relevance(self) -> Array:
        """Each scored cell's probability of being relevant, recorded cells included."""
        recording, recorded = self.recording, self._recorded
        found = recording.relevance()
        if self.is_informed:
            found[self.is_open] = self._open_relevance
        if self.said[recording.positive].any():
            found[recording.positive] = self._corrected(
                recorded, recording.positive, self._trust[1]
            )
        else:
            found[recording.positive] = expit(recorded.offset(*np.nonzero(recording.positive)))
        return np.where(self.said == 0, found, self.said > 0)

    @cached_property
    def for_asking(self) -> Array:
        """``relevance``, but not so low before the first answer that nothing is worth asking."""
        if self.is_informed:
            return self.relevance
        found = self.relevance.copy()
        cells = np.nonzero(self.recording.unknown)
        found[cells] = expit(self._unknown.offset(*cells))
        return found

    @cached_property
    def missing_per_recorded(self) -> float:
        if not self.is_informed:
            n_found = self._found_by_label.sum()
            return max(self.recording.missing_per_recorded, n_found / self._n_recorded)
        return float(np.median(self._draws_per_recorded))

    @property
    def missing_rate(self) -> float:
        return self.missing_per_recorded / (1 + self.missing_per_recorded)

    @property
    def interval(self) -> tuple[float, float] | None:
        """The missing rate's 95% interval, or None without an answer that bears on it."""
        if not self.is_informed:
            return None
        low, high = np.quantile(self._draws_per_recorded, INTERVAL)
        return float(low / (1 + low)), float(high / (1 + high))

    @property
    def cardinality(self) -> float:
        """The true mean number of labels per row that the missing rate implies."""
        known, sample = self.recording.known, self.recording.training.sample
        refuted = np.ravel(known.positives.multiply(self.answers.no).sum(axis=1))
        n_recorded, n_refuted = known.counts[sample].mean(), refuted[sample].mean()
        return (1 + self.missing_per_recorded) * n_recorded - n_refuted

    @cached_property
    def missing_by_label(self) -> Array:
        """Plausible numbers of missing positives, of shape (labels, draws)."""
        expected = self._expected_by_label * self._beyond_the_shortlist
        return self._found_by_label[:, None] + self._rng(3).poisson(expected)

    def scores(self, doubts_recorded: bool) -> Matrix:
        """Return the (rows, labels) probabilities; a recorded tag has 1 unless it is doubted."""
        cells, known, values = self.recording.cells, self.recording.known, self.relevance
        matrix = cells.spread(
            values if doubts_recorded else np.where(self.recording.positive, 1, values)
        )
        if cells.is_shortlist:
            # A recorded tag that is not on its row's shortlist is as doubtful as any that is.
            lowest = values[self.recording.positive & (self.said == 0)].min(initial=1)
            matrix = Sparse(matrix).maximum(known.positives * (lowest if doubts_recorded else 1))
        return self._standing.impose(matrix, self.space.ancestors)

    def labels(self, threshold: float) -> Matrix:
        """Return the completed 0/1 labels. Only a no drops a recorded tag."""
        recording, cells = self.recording, self.recording.cells
        is_seen = recording.training.is_seen | (self.answers.yes.getnnz(axis=0) > 0)
        is_added = (self.relevance > threshold) & is_seen[cells.labels] & (self.missing_rate > 0)
        standing, above = self._standing, self.space.ancestors
        added = Answers(recording.known.positives, standing.no)
        completed = added.impose(
            cells.spread((is_added & recording.unknown).astype(np.int64)), above
        )
        return standing.impose(completed, above)

    def held_out(self) -> tuple[Array, Array, Array]:
        """Return the answered cells' rows and places, and what the other answers made of each."""
        rows, places = np.nonzero(self.said * (self.recording.positive | self.recording.unknown))
        chances, folds = np.empty(len(rows)), self._rng(4).permutation(len(rows)) % 5
        for prior in (self._recorded, self._unknown):
            own = np.flatnonzero(prior.cells[rows, places])
            evidence = self._evidence(prior)
            for fold in np.unique(folds[own]):
                is_held = folds[own] == fold
                held, (_, centre) = evidence[is_held], self._fit(evidence[~is_held])
                margins = centre.margins(held.clues, held.labels, held.offset)
                chances[own[is_held]] = expit(margins[:, 0])
        return rows, places, chances

    @cached_property
    def _standing(self) -> Answers:
        """The answers, with the known negatives of ``y`` that no answer overturns."""
        yes, no, negatives = (
            self.answers.yes,
            self.answers.no,
            self.recording.training.labels.negatives,
        )
        if (above := self.space.ancestors) is not None:
            # Only an answer removes a recorded label, even if y has a no to its parent.
            contradicted = with_descendants(negatives, above).multiply(
                self.recording.known.positives
            )
            yes = yes.maximum(ones_at(contradicted > with_descendants(no, above)))
        return Answers(yes, no.maximum(negatives - negatives.multiply(yes)))

    @cached_property
    def _draws_per_recorded(self) -> Array:
        """Plausible numbers of missing positives for each recorded one, with the rows weighted."""
        recording, weights = self.recording, self.recording.training.weights
        ratios = self.missing_by_label.sum(axis=0) / self._n_recorded
        if (weights == 1).all():
            return ratios
        missing, recorded = (self.relevance * recording.unknown).sum(axis=1), recording.known.counts
        if not missing.any():
            return ratios
        return ratios * np.average(weights, weights=missing) / np.average(weights, weights=recorded)

    @property
    def _n_recorded(self) -> int:
        return self.recording.known.positives.nnz

    @property
    def _beyond_the_shortlist(self) -> float:
        """Missing labels are taken to escape a shortlist as often as recorded ones do."""
        return self._n_recorded / max(int(self.recording.positive.sum()), 1)

    @cached_property
    def _found_by_label(self) -> Array:
        yes = self.answers.yes
        return np.ravel((yes - yes.multiply(self.recording.known.positives)).sum(axis=0))

    @cached_property
    def _recorded(self) -> Prior:
        return Prior(self.recording, of_recorded=True)

    @cached_property
    def _unknown(self) -> Prior:
        return Prior(self.recording, of_recorded=False)

    @cached_property
    def _trust(self) -> tuple[Draws, Draws]:
        return self._fit(self._evidence(self._recorded))

    @cached_property
    def _omission(self) -> tuple[Draws, Draws]:
        return self._fit(self._evidence(self._unknown))

    def _rng(self, purpose: int) -> np.random.Generator:
        return np.random.default_rng([self.recording.seed, purpose])

    def _evidence(self, prior: Prior) -> Evidence:
        cells = np.nonzero(prior.cells & (self.said != 0))
        return Evidence(*prior.describe(*cells), self.said[cells] > 0)

    def _fit(self, evidence: Evidence) -> tuple[Draws, Draws]:
        spreads = np.array(list(SPREADS.values()))
        return draw_corrections(evidence, spreads, self.recording.cells.n_labels, self._rng(1))

    def _corrected(self, prior: Prior, mask: Array, centre: Draws) -> Array:
        rows, places = np.nonzero(mask)
        found = np.empty(len(rows))
        for block in row_blocks(len(rows), 2**16):
            margins = centre.margins(*prior.describe(rows[block], places[block]))
            found[block] = expit(margins[:, 0])
        return found

    @cached_property
    def _central_relevance(self) -> Array:
        return self._corrected(self._unknown, self.is_open, self._omission[1])

    @cached_property
    def _open_relevance(self) -> Array:
        """The central correction, shifted to give the total that the draws agree on."""
        total = np.median(self._expected_by_label.sum(axis=0))
        shift = solve_shift(if_unknown, self._central_relevance, total, positives_only=False)
        return if_unknown(self._central_relevance, shift, positives_only=False)

    @cached_property
    def _expected_by_label(self) -> Array:
        """Under each draw, how many of each label's unanswered cells are relevant."""
        prior, (draws, _), central = self._unknown, self._omission, self._central_relevance
        rows, places = np.nonzero(self.is_open)
        labels, n_labels = (
            self.recording.cells.labels_at(rows, places),
            self.recording.cells.n_labels,
        )
        roots = np.sqrt(central)
        chances = np.minimum(_SAMPLED_CELLS * roots / max(roots.sum(), 1e-12), 1)
        kept = np.flatnonzero(self._rng(2).random(len(rows)) < chances)
        margins = draws.margins(*prior.describe(rows[kept], places[kept]))
        weights = sparse.csr_matrix(
            (1 / chances[kept], (labels[kept], np.arange(len(kept)))), (n_labels, len(kept))
        )
        # The sample gives only each draw's ratio to the centre, whose totals are known exactly.
        by_draw, by_centre = weights @ expit(margins), weights @ central[kept]
        totals = np.bincount(labels, central, minlength=n_labels)
        overall = (by_draw.sum(axis=0) + 1e-9) / (by_centre.sum() + 1e-9)
        return totals[:, None] * (by_draw + 1e-6 * overall) / (by_centre[:, None] + 1e-6)
