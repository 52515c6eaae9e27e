"""What the numbers of tags per row say about how they were recorded."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.linalg import lsqr
from scipy.special import gammaln, logsumexp

from ..._core.arrays import Array
from ..._labels.known import Labels
from .plateau import HEIGHTS

# The shares of rows that may pass a cap, as after a review, and how plausible each is beforehand.
_OVER_THE_CAP = {0.0: 0.8, 0.01: 0.08, 0.03: 0.06, 0.1: 0.04, 0.2: 0.02}
# From widely spread counts to regular ones. Poisson's have 1.
_REGULARITIES = np.array([0.3, 0.5, 0.75, 1, 1.5, 2, 3])
# Several required fields share a coefficient of 1 among them.
_LEAST_SHARE_OF_A_FIELD = 0.08
_FEWEST_OTHER_POSITIVES = 30
_SHARE_THAT_SKIPS_A_FIELD = 0.03


class Pile(NamedTuple):
    """A number of tags at which many rows stop."""

    size: int
    #: The log Bayes factor of counts that were cut there, against counts that run on freely.
    evidence: float
    #: The share of their tags that those rows show, if the lower counts are extrapolated.
    shown: float


def find_pile(counts: Array, n_labels: int, cap: int | None = None) -> Pile:
    """Weigh a cut at ``cap``, or else at the commonest count, by Conway-Maxwell-Poisson models."""
    tallies = np.bincount(counts[counts > 0] - 1)
    last = int(tallies.argmax()) if cap is None else cap - 1
    further = np.arange(min(n_labels, 3 * len(tallies) + 10))
    centres = np.geomspace(0.01, 3 * len(tallies), 60)
    shapes = further * np.log(centres[:, None]) - gammaln(further + 1)
    logs = np.multiply.outer(_REGULARITIES, shapes).reshape(-1, len(further))
    free = np.exp(logs - logsumexp(logs, axis=1, keepdims=True))
    # Many models put nearly all rows at one tag. Together they get no more weight than one other.
    prior = np.outer(_REGULARITIES, np.log(np.minimum(centres, 1))).ravel()

    reaching = np.maximum(free[:, last:].sum(axis=1), 1e-300)
    cut = np.column_stack([free[:, :last], reaching, 0 * free[:, last + 1 :]])

    def support(chances: Array) -> Array:
        return prior + np.log(chances[:, : len(tallies)] + 1e-300) @ tallies

    mixtures = _OVER_THE_CAP.items()
    if_cut = logsumexp(
        [np.log(odds) + support(cut + over * (free - cut)) for over, odds in mixtures], axis=0
    )
    true_counts = free[:, last:] @ (further[last:] + 1) / reaching
    shown = (last + 1) / (np.exp(if_cut - logsumexp(if_cut)) @ true_counts)
    return Pile(last + 1, float(logsumexp(if_cut) - logsumexp(support(free))), float(shown))


def spread_of_counts(counts: Array) -> Array:
    """Return the log likelihood of each of ``HEIGHTS`` as the share of single tags that is kept.

    Losing tags one by one adds variance to the counts, so regular counts cannot have lost many.
    """
    dispersion = counts.var() / counts.mean()
    error = dispersion * np.sqrt(2 / len(counts)) + 0.01
    return -np.square(np.maximum(1 - dispersion - HEIGHTS, 0) / error) / 2


def emptied_shares(counts: Array) -> Array:
    """Return, for each of ``HEIGHTS``, the share of rows with tags that would lose them all.

    Such a row is taken to have one tag, and a Poisson number of further ones.
    """
    shown = counts[counts > 0].mean()
    further = shown / HEIGHTS
    for _ in range(60):
        emptied = (1 - HEIGHTS) * np.exp(-HEIGHTS * further)
        further = np.maximum(shown * (1 - emptied) / HEIGHTS - 1, 0)
    return emptied


def required_labels(known: Labels) -> Array:
    """Return a mask of the labels of which nearly every row has just one, as from a required field.

    A label that is on every row is such a field too. None is masked unless the other labels
    have enough positives to estimate anything from.
    """
    relevant = known.positives.astype(float)
    # The labels of a field add up to 1 in each row, so a regression on them explains a constant.
    shares = lsqr(relevant, np.ones(known.shape[0]), iter_lim=100)[0]
    is_required = shares > _LEAST_SHARE_OF_A_FIELD
    counts = relevant @ is_required
    usual = np.median(counts)
    is_field = usual > 0 and np.mean(counts != usual) <= _SHARE_THAT_SKIPS_A_FIELD
    return is_required & (is_field and relevant.nnz - counts.sum() >= _FEWEST_OTHER_POSITIVES)
