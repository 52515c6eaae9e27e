"""Estimating, from positives alone, how labels went missing and what share was recorded."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.sparse.linalg import lsqr
from scipy.special import expit
from scipy.stats import binom

from ..._core.arrays import Array
from ..._core.messages import with_options
from ..._core.notices import warn
from ..._labels.known import Labels
from .._logistic import safe_logit

# Standard errors in the confidence bound. It is the best of many, and at 3 small sets overshoot.
_CAUTION = 4
# In log odds. Among equal rows, leaving one out marks its label faintly; a sharp edge sees that.
_EDGE_WIDTH = 0.1
# A few rows that someone has completed must not hide a cap.
_SHARE_OVER_THE_CAP = 0.03
# Several required fields share a coefficient of 1 among them.
_LEAST_SHARE_OF_A_FIELD = 0.08
_FEWEST_OTHER_POSITIVES = 30
_SHARE_THAT_SKIPS_A_FIELD = 0.03


def detect_cap(known: Labels, row_probability: Array) -> int | None:
    """Return the limit against which the rows' label counts pile up, if there is one."""
    counts = known.counts
    cap = int(np.quantile(counts[counts > 0], 1 - _SHARE_OVER_THE_CAP, method="higher"))
    if cap == known.shape[1]:
        return None
    if cap == 1:
        # A cap never empties a row, so the rows that look surest to have a label all have one.
        return 1 if counts.all() or top_bin_rate(row_probability, counts > 0) > 0.9 else None
    at_cap = np.count_nonzero(counts == cap)
    piles_up = at_cap > max(np.count_nonzero(counts == cap - 1), 0.3 * np.count_nonzero(counts))
    return cap if piles_up else None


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


def recorded_share(
    known: Labels, positive: Array, by_features: Array, by_context: Array, cap: int | None
) -> float:
    """Return the estimated share of the true positives that was recorded."""
    counts = known.counts
    if not positive.any():
        return 1.0
    if cap is None:
        # Hiding at random adds variance to the row counts, so a small variance bounds the rate.
        bound = 1 - counts.var() / counts.mean()
        share = max(top_bin_rate(by_context, positive), bound)
        if bound > top_bin_rate(by_features, positive) + 0.25:
            doubt = (
                "The rows' label counts vary too little for many labels to have gone missing at "
                "random, so few are taken as missing, though the features suggest more. If most "
                "rows were limited to some number of labels, state it as `max_labels`."
            )
            warn(with_options(doubt))
    else:
        share = _top_label_precision(positive[counts == cap], by_features[counts == cap])
        if cap > 1:
            shown = counts[counts > 0].clip(max=cap)
            share = max(share, _share_by_counts(shown, cap, known.shape[1]))
    return float(np.clip(share, counts.mean() / known.shape[1], 1))


def top_bin_rate(probability: Array, positive: Array) -> float:
    """Return the recorded rate in the set of top-scored cells with the best Wilson lower bound.

    Cells that are surely relevant are recorded at the rate we seek (Elkan and Noto, 2008).
    """
    flat = probability.ravel()
    n_top = min(4 * int(positive.sum()), len(flat))
    top = np.flatnonzero(flat >= np.partition(flat, -n_top)[-n_top])
    order = top[np.argsort(-flat[top], kind="stable")][:n_top]
    margins, recorded = safe_logit(probability.ravel()[order]), positive.ravel()[order]
    rows, bins = order // (probability.size // len(probability)), []
    for edge in margins[np.geomspace(1, len(order), 100).astype(int) - 1]:
        near = np.count_nonzero(margins > edge - 20 * _EDGE_WIDTH)
        weights = expit((margins[:near] - edge) / _EDGE_WIDTH)
        # Cells of one row vouch for each other, so they count for less than separate ones.
        repeats = np.square(np.bincount(rows[:near], weights)).sum() / (weights @ weights)
        bins.append((weights @ recorded[:near] / weights.sum(), weights.sum() / repeats))
    rates, sizes = np.transpose(bins)
    slack = _CAUTION**2 / sizes
    bounds = (rates + slack / 2 - np.sqrt(slack * rates * (1 - rates) + slack**2 / 4)) / (1 + slack)
    return float(rates[bounds.argmax()])


def _top_label_precision(positive: Array, probability: Array) -> float:
    """A row's best label is nearly always relevant; how often is it the recorded one?

    Mistakes of the model pull this down, and keeping only the surest rows favours those with
    few labels and pulls it up, so the surer half counts twice.
    """
    hits = positive[np.arange(len(positive)), probability.argmax(axis=1)]
    best = probability.max(axis=1)
    return float(np.average(hits, weights=1 + (best >= np.median(best))))


def _share_by_counts(counts: Array, cap: int, n_labels: int) -> float:
    """Extrapolate a binomial count of further labels from the rows that are under the cap."""
    tallies = np.bincount(counts - 1, minlength=cap).astype(float)
    # Half a row under the cap keeps the fit finite when every row is full.
    tallies[-2] += 0.5

    def surprise(rate: float) -> float:
        model = binom(n_labels - 1, rate)
        chances = np.append(model.pmf(np.arange(cap - 1)), model.sf(cap - 2))
        return -tallies @ np.log(chances + 1e-300)

    highest = min(1.0, 4 * (cap + 2) / n_labels)
    rate = minimize_scalar(surprise, bounds=(0, highest), options={"xatol": 1e-8}).x
    return min(1.0, counts.mean() / (1 + rate * (n_labels - 1)))


def n_open_cells(known: Labels, cap: int | None) -> int:
    """Return how many cells might hold a missing label."""
    if cap is None:
        return known.n_unknown
    return int(np.count_nonzero(known.counts == cap)) * (known.shape[1] - cap)


def tagged_share(known: Labels, row_probability: Array) -> float:
    """Return how often someone recorded any label in the rows that look surest to have one."""
    is_tagged = known.counts > 0
    if is_tagged.all():
        return 1.0
    return max(top_bin_rate(row_probability, is_tagged), float(is_tagged.mean()))


def is_tag_forced(known: Labels, probability: Array) -> bool:
    """Whether each row had to get a tag, so that far fewer are empty than chance would leave."""
    expected = np.prod(1 - probability, axis=1).sum()
    return bool(expected > 0.1 * len(probability) and (known.counts == 0).sum() < expected / 10)
