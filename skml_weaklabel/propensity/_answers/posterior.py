"""What the recorded labels and a person's answers say together."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.stats import poisson

from ..._core.arrays import Array, Matrix, Sparse, ones_at
from ..._labels.answers import ASKED, PRESUMED, SAMPLED, WITHDRAWN, Answers
from ..._labels.hierarchy import with_descendants
from ..._labels.space import LabelSpace
from ..._labels.verdicts import Verdicts
from .._judging.weighing import Opinions, Weighing
from .._recording.recording import Recording
from .amount import Amount
from .clues import Clues
from .evidence import Lessons
from .measure import Measure
from .new_labels import NewLabels
from .prior import Prior, skipped_by_sample
from .sample import sampling_shares

_FOLDS = 5
_SURELY = 0.8
_REFUTED_BY_CHANCE = 0.05


@dataclass(frozen=True)
class Posterior:
    recording: Recording
    answers: Answers
    #: None without a judge.
    opinions: Opinions | None = None

    @property
    def space(self) -> LabelSpace:
        return self.recording.labels.space

    @cached_property
    def measure(self) -> Measure:
        return Measure(self.recording, self.answers)

    @cached_property
    def said(self) -> Array:
        """The answers in the scored cells: 1, -1, or 0 where there is none."""
        return self.recording.cells.take((self.answers.yes - self.answers.no).astype(np.int8))

    @cached_property
    def is_open(self) -> Array:
        """A mask of the unknown cells that have no answer."""
        return self.recording.unknown & (self.said == 0)

    @property
    def may_guess(self) -> Array:
        """A mask that leaves out the cells of the labels that only a person may give."""
        return self.space.may_guess[self.recording.cells.labels]

    @cached_property
    def weighing(self) -> Weighing | None:
        return None if self.opinions is None else Weighing(self.recording, self.opinions, self.said)

    @cached_property
    def relevance(self) -> Array:
        """Each scored cell's probability of being relevant, recorded cells included."""
        found = np.zeros(self.said.shape)
        found[self.recording.unknown] = self._omission.with_asked(self.amount.shared_out())
        found[self.recording.positive] = self._trust.learned()
        found = self._refined(found)
        np.copyto(found, self.said > 0, where=self.said != 0)
        return found

    def relevance_in_hierarchy(self, doubts_recorded: bool) -> Array:
        """``relevance``, in which no parent is less likely than its child."""
        if self.space.ancestors is None:
            return self.relevance
        return self.recording.cells.take(self.scores(doubts_recorded))

    @cached_property
    def for_asking(self) -> Array:
        """``relevance``, but not so low where the tags look complete that nothing is asked."""
        found = self.relevance.copy()
        found[self.recording.unknown] = self._omission.learned()
        return np.where(self.said == 0, self._refined(found), self.relevance)

    @cached_property
    def variance_of_a_draw(self) -> float:
        """The variance of the number of missing tags, as one more sampled cell would tell it."""
        chances = self.relevance[self.is_open]
        shares = sampling_shares(self.for_asking[self.is_open])
        return float((chances / shares).sum() - chances.sum() ** 2)

    @property
    def checks_recorded(self) -> bool:
        """Whether a sample has shown how many of the recorded tags are wrong."""
        return bool(self._trust.is_sampled.any())

    @cached_property
    def amount(self) -> Amount:
        return Amount(self.measure, self._omission, self.is_open)

    @property
    def missing_rate(self) -> float:
        return self.amount.rate

    @property
    def interval(self) -> tuple[float, float] | None:
        return self.amount.interval

    @property
    def refutes_markers(self) -> bool:
        """Whether the questions found clearly under half of the tags that the markers imply."""
        if self.recording.efforts is None:
            return False
        rows, places = np.nonzero(
            self._chosen_as(SAMPLED, PRESUMED, ASKED) & self.recording.unknown
        )
        due = self.recording.owed_to_markers(rows, places)
        n_found = np.count_nonzero(self.said[rows, places][due > 0] > 0)
        return bool(poisson.cdf(n_found, due.sum() / 2) < _REFUTED_BY_CHANCE)

    @property
    def cardinality(self) -> float:
        """The true mean number of labels per row that the missing rate implies."""
        weights, measure = self.recording.training.weights, self.measure
        n_refuted = (
            self.recording.labels.positives.multiply(self.answers.no).getnnz(axis=1) @ weights
        )
        return (measure.n_recorded + self.amount.n_missing - n_refuted) / weights.sum()

    def scores(self, doubts_recorded: bool) -> Matrix:
        """Return the (rows, labels) probabilities; a recorded tag has 1 unless it is doubted."""
        cells, known, values = self.recording.cells, self.recording.labels, self.relevance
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
        is_added = self.relevance > threshold
        rows = self._surely_skipped
        may_add = np.broadcast_to(self.is_seen[cells.labels] & self.may_guess, is_added.shape)
        best = (self.relevance[rows] * may_add[rows]).argmax(axis=1)
        # Such a row is wrong as it stands, so its likeliest tag has less to prove.
        is_added[rows, best] = self.relevance[rows, best] > threshold / 2
        is_added &= may_add & (self.missing_rate > 0)
        standing, above = self._standing, self.space.ancestors
        completed = Verdicts(recording.labels.positives, standing.no).impose(
            cells.spread((is_added & recording.unknown).astype(np.int64)), above
        )
        return standing.impose(completed, above)

    @property
    def is_seen(self) -> Array:
        """A mask of the labels that some row is known to have."""
        training = self.recording.training
        return training.is_seen | (self.answers.yes.T @ training.weights > 0)

    @property
    def only_suggested(self) -> Array:
        """The labels that their meaning speaks for, but that nobody has given to any row."""
        labels = self.new_labels.suggested
        return labels[self.space.may_guess[labels] & ~self.is_seen[labels]]

    def held_out(self) -> tuple[Array, Array, Array]:
        """Return the answered questions' rows and places, and what other rows made of each."""
        is_evidence = self._chosen_as(SAMPLED, PRESUMED, ASKED)
        rows, places = np.nonzero(is_evidence & (self.recording.positive | self.recording.unknown))
        folds = np.random.default_rng([self.recording.seed, 4]).permutation(len(self.said)) % _FOLDS
        chances = np.empty(len(rows))
        for fold in np.unique(folds[rows]):
            others = self.with_answers(self.measure.answers.where(folds[self.answers.row] != fold))
            is_held = folds[rows] == fold
            chances[is_held] = others._unanswered_relevance(rows[is_held], places[is_held])
        return rows, places, chances

    def with_answers(self, answers: Answers) -> "Posterior":
        """Return the posterior under other answers, which shares all that depends on none."""
        return self._sharing_with(replace(self, answers=answers))

    def with_opinions(self, opinions: Opinions) -> "Posterior":
        return self._sharing_with(replace(self, opinions=opinions))

    def _sharing_with(self, other: "Posterior") -> "Posterior":
        vars(other).update(_clues=self._clues, new_labels=self.new_labels)
        return other

    @cached_property
    def new_labels(self) -> NewLabels:
        return NewLabels(self.recording)

    def _refined(self, found: Array) -> Array:
        """Add what is known of the labels that no row has recorded, and then the judge's say."""
        if len(labels := self.new_labels.labels):
            _, is_sampled, is_asked = self._kinds_of_answer
            # The known negatives of y stand for the unknown cells, as a sample's noes do.
            is_denied = ~self.recording.unknown & (self.said == 0)
            said, is_sampled = self.said - is_denied, is_sampled | is_denied
            for label in labels:
                columns = (each[:, label] for each in (found, said, is_sampled, is_asked))
                own = self.new_labels.relevance(label, *columns)
                found[:, label] = own * self.recording.unknown[:, label]
        if self.weighing is None:
            return found
        return self.weighing.applied(found, self.interval is not None, labels)

    def _unanswered_relevance(self, rows: Array, places: Array) -> Array:
        """Return ``relevance`` at a few cells that have no answer, given in the order of rows."""
        if self.weighing or len(self.new_labels.labels):
            return self.relevance[rows, places]
        unknown, positive = self.recording.unknown, self.recording.positive
        is_wanted, found = np.zeros_like(unknown), np.empty(len(rows))
        is_wanted[rows, places] = True
        if len(chosen := np.flatnonzero(is_wanted[unknown])):
            # Only asked answers need all the other cells, to rank these among them.
            found[unknown[rows, places]] = (
                self._omission.with_asked(self.amount.shared_out(), chosen)
                if self._omission.is_asked.any()
                else self.amount.shared_out(chosen)
            )
        if len(chosen := np.flatnonzero(is_wanted[positive])):
            found[positive[rows, places]] = self._trust.learned(chosen)
        return found

    @property
    def _surely_skipped(self) -> Array:
        """The untagged rows that a sample, or the user, says have tags."""
        recording, skipped = self.recording, self._omission.prior.skipped
        if skipped is None:
            skipped = recording.skipped * (recording.stated.untagged == "skipped")
        return np.flatnonzero((recording.labels.counts == 0) & (skipped > _SURELY))

    @cached_property
    def _standing(self) -> Verdicts:
        """The answers, with the known negatives of ``y`` that no answer overturns."""
        yes, no, known = self.answers.yes, self.answers.no, self.recording.labels
        if (above := self.space.ancestors) is not None:
            # Only an answer removes a recorded label, even if y has a no to its parent.
            contradicted = with_descendants(known.negatives, above).multiply(known.positives)
            yes = yes.maximum(ones_at(contradicted > with_descendants(no, above)))
        return Verdicts(yes, no.maximum(known.negatives - known.negatives.multiply(yes)))

    @cached_property
    def _clues(self) -> dict[str, Clues]:
        return {
            "recorded": Clues(self.recording, of_recorded=True),
            "unknown": Clues(self.recording, of_recorded=False),
        }

    @cached_property
    def _trust(self) -> Lessons:
        return self._lessons(Prior(self._clues["recorded"]))

    @cached_property
    def _omission(self) -> Lessons:
        rows = self.measure.sampled_rows
        skipped = skipped_by_sample(self.recording, rows, self.answers.yes[rows].getnnz(axis=1) > 0)
        return self._lessons(Prior(self._clues["unknown"], skipped))

    def _lessons(self, prior: Prior) -> Lessons:
        return Lessons(prior, *(mask[prior.clues.cells] for mask in self._kinds_of_answer))

    @cached_property
    def _kinds_of_answer(self) -> tuple[Array, Array, Array]:
        """Masks of the cells with a yes, with a sampled answer, and with an asked one only."""
        # A tag that came after its row was drawn gets an answer there only if that is a yes.
        came_later = self.recording.cells.take(self.answers.withdrawn > 0)
        is_sampled = self._chosen_as(SAMPLED, PRESUMED) & ~came_later
        return self.said > 0, is_sampled, self._chosen_as(ASKED) & ~is_sampled

    def _chosen_as(self, *ways: str) -> Array:
        """Return a mask of the cells with such an answer, even if a later one has corrected it."""
        answers = self.measure.answers
        own = answers.where(np.isin(answers.chosen, ways) | (answers.verdict == WITHDRAWN))
        return self.recording.cells.take((own.yes + own.no) > 0)
