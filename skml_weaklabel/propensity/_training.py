"""What the method learns from."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from .._core.arrays import Array, MatrixLike, Sparse, ones_at
from .._core.messages import with_options
from .._core.notices import warn
from .._core.validation import check_sample_weight, group_numbers
from .._labels.answers import Answers
from .._labels.known import Labels
from .._labels.parsing import require_a_positive
from ..preprocessing import Features
from ._copies import find_originals, tags_of_twins

# Fewer negatives than this for each positive do not show what the unknown cells are like.
_LEAST_NEGATIVES = 0.7


@dataclass(frozen=True)
class Training:
    #: None if the user brought scores and no features.
    features: Features | None
    #: The labels as they were given.
    labels: Labels
    #: The same, as they are learned from: with corrections, and the negatives that are fit for it.
    known: Labels
    #: How much each row counts, with a mean of 1 over those that count at all.
    weights: Array
    #: Each row's group as a number from 0, if rows are related.
    groups: Array | None
    #: A number for each row that its copies share, unless groups say which rows are related.
    originals: Array | None = None

    @classmethod
    def of(
        cls,
        features: Features | None,
        labels: Labels,
        sample_weight: MatrixLike = None,
        groups: MatrixLike = None,
    ) -> Self:
        n_rows = labels.shape[0]
        weights = check_sample_weight(sample_weight, n_rows)
        if weights is None:
            weights = np.ones(n_rows)
        else:
            weights = relative_weights(weights)
            require_a_positive(labels.positives[weights > 0])
        known = _with_both_classes(_without_scarce_negatives(labels))
        return cls(features, labels, known, weights, _related_rows(groups, n_rows))

    def with_tags_of_twins(self) -> Self:
        """Learn an untagged row with the tags of the rows that have the very same text."""
        known = self.known
        if self.features is None or not known.positives_only or known.is_complete:
            return self
        inherited = tags_of_twins(self.features, known, self.weights > 0)
        if not inherited.nnz:
            return self
        return replace(self, known=replace(known, positives=known.positives + inherited))

    def with_copies_found(self) -> Self:
        if self.features is None or self.groups is not None:
            return self
        return replace(self, originals=find_originals(self.features, self.known, self.weights > 0))

    def corrected(self, answers: Answers) -> Self:
        """Return the same rows, with the answers written into the labels to learn from."""
        if not answers:
            return self
        known, yes, no = self.known, answers.yes, answers.no
        if self.originals is not None:
            # Only the first of some copies is learned from, so an answer holds for them all.
            members = ones_at(Sparse((self.weights + 1, (range(yes.shape[0]), self.originals))))
            yes, no = (ones_at(members @ (members.T @ said) > 0) for said in (yes, no))
        positives = ones_at(known.positives + 2 * yes > no)
        if not (positives.T @ self.weights).any():
            return self
        if not known.positives_only:
            known = replace(known, negatives=ones_at(known.negatives + no > 2 * positives))
        return replace(self, known=replace(known, positives=positives))

    def without_copies(self) -> Self:
        """Return the rows in the order of their numbers in ``originals``, each only once."""
        assert self.originals is not None
        first = self._first_copies
        weights = np.bincount(self.originals, self.weights) / np.bincount(self.originals)
        weights /= weights[weights > 0].mean()
        labels, known = self.labels[first], self.known[first]
        features = None if self.features is None else self.features[first]
        return type(self)(features, labels, known, weights, None)

    @cached_property
    def distinct(self) -> Array | slice:
        """The rows of ``sample``, with each one's copies left out."""
        if self.originals is None:
            return self.sample
        return self._first_copies[replace(self, features=None).without_copies().sample]

    @property
    def distinct_rows(self) -> Array:
        """The same, as their numbers."""
        return np.arange(len(self.weights))[self.distinct]

    @property
    def distinct_weights(self) -> Array:
        """The weights, of which a row and its copies share one."""
        if self.originals is None:
            return self.weights
        return self.weights / np.bincount(self.originals)[self.originals]

    @property
    def related(self) -> Array | None:
        """A number for each row that related rows share, if any are."""
        return self.groups if self.originals is None else self.originals

    @property
    def _first_copies(self) -> Array:
        assert self.originals is not None
        return np.unique(self.originals, return_index=True)[1]

    @cached_property
    def is_seen(self) -> Array:
        """A mask of the labels that there is a row to learn from."""
        return self.known.positives.T @ self.weights > 0

    @cached_property
    def sample(self) -> Array | slice:
        """Rows that each come up as often as their weight says, for estimates that count rows."""
        if (self.weights == 1).all():
            return slice(None)
        # Like rows are rounded together, so that no pattern in the rows' order can bias the sample.
        order = np.lexsort((self.known.counts, self.weights))
        times = np.empty(len(order), int)
        times[order] = np.diff(np.round(self.weights[order].cumsum()), prepend=0)
        if not self.known.counts[times > 0].any():
            times[np.argmax(self.weights * (self.known.counts > 0))] = 1
        return np.repeat(np.arange(len(times)), times)

    @cached_property
    def sampled(self) -> Labels:
        """The labels of ``sample``, without the negatives that were only assumed for learning."""
        return (self.known if self.known.positives_only else self.labels)[self.sample]


def relative_weights(weights: Array) -> Array:
    """Return weights with a mean of 1 over those that count at all."""
    # Single precision cannot hold a wider range.
    kept = np.where(weights < 1e-9 * weights.max(), 0, weights)
    return kept / kept[kept > 0].mean() if kept.any() else kept


def _related_rows(groups: MatrixLike, n_rows: int) -> Array | None:
    if groups is None:
        return None
    numbers = group_numbers(groups, n_rows)
    if not numbers.any():
        raise ValueError("groups holds one group, so no row could be held out. Leave it out.")
    return numbers if numbers.max() + 1 < n_rows else None


def _without_scarce_negatives(known: Labels) -> Labels:
    """Set aside negatives that are too few to show what the unknown cells are like."""
    if (
        known.positives_only
        or not known.n_unknown
        or known.negatives.nnz > _LEAST_NEGATIVES * known.positives.nnz
    ):
        return known
    cause = (
        f"y has only {known.negatives.nnz} known negatives beside {known.positives.nnz} positives, "
        "so its known cells are no fair sample of all cells. They stand, but the rest is learned "
        "as if only positives were recorded. If a person gave those negatives, pass them with "
        "their yeses as `answers=`; or state `cardinality` or `missing_rate`."
    )
    warn(with_options(cause))
    return replace(known, negatives=Sparse(known.shape, dtype=np.float32))


def _with_both_classes(known: Labels) -> Labels:
    """For a label that is known only where it is relevant, learn unknown cells as negatives.

    Its known cells alone would teach that it belongs on every row.
    """
    if known.positives_only:
        return known
    n_yes, n_no = known.positives.getnnz(axis=0), known.negatives.getnnz(axis=0)
    n_unknown = known.shape[0] - n_yes - n_no
    columns = np.flatnonzero((n_no < 0.05 * n_yes) & (n_unknown > n_yes) & (n_yes >= 10))
    if not len(columns):
        return known
    warn(
        f"The labels in the columns {columns[:10].tolist()}, counted from 0, have hardly any known "
        "negative. They are learned as if their unknown cells were irrelevant, so few are added. "
        "Mark some of their cells as irrelevant, or fit them apart as positives only."
    )
    irrelevant = known.negatives.tolil()
    irrelevant[:, columns] = 1 - known.positives[:, columns].toarray()
    return replace(known, negatives=irrelevant.tocsr())
