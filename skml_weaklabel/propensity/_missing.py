"""Step 2: estimating, from positives alone, how labels went missing and what share was recorded."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.optimize import minimize_scalar
from scipy.sparse.linalg import lsqr
from scipy.special import expit
from scipy.stats import binom

from .._core.arrays import Array
from .._core.notices import warn
from .._labels.known import Labels
from ._logistic import safe_logit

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
            warn(
                "The rows' label counts vary too little for many labels to have gone missing at "
                "random, so few are taken as missing, though the features suggest more. If most "
                "rows were limited to some number of labels, state it as max_labels."
            )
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


def check_stated_cap(cap: int | None, known: Labels, n_missing: float | None) -> None:
    if cap is None:
        return
    room = n_open_cells(known, cap)
    if not known.positives_only:
        raise ValueError("max_labels is for labels with no known negatives. Leave it out.")
    if not room or room < (n_missing or 0):
        raise ValueError(
            f"max_labels={cap} is impossible: the rows that show that many labels have no room "
            "for the missing ones. Give the number that most rows stop at, or leave it out."
        )


def stated_missing(
    missing_rate: float | None, cardinality: float | None, known: Labels
) -> float | None:
    n_rows, observed, unknown = known.shape[0], known.positives.nnz, known.n_unknown
    if missing_rate is not None and cardinality is not None:
        raise ValueError(
            "missing_rate and cardinality each say how much is missing. Give one of them, not both."
        )
    if missing_rate is not None:
        most = unknown / (observed + unknown)
        if missing_rate > most + 1e-9:
            raise ValueError(
                f"missing_rate={missing_rate} is impossible: even if every unknown cell were "
                f"relevant, the share of positives missing would be {most:.4g}. Give at most "
                "that, or leave it to be estimated."
            )
        return observed * missing_rate / (1 - missing_rate)
    if cardinality is not None:
        least, most = observed / n_rows, (observed + unknown) / n_rows
        if not least - 1e-9 <= cardinality <= most + 1e-9:
            raise ValueError(
                f"cardinality={cardinality} is impossible: the rows already show {least:.4g} "
                f"labels on average, and have room for {most:.4g}. Give a number between these, "
                "or leave it to be estimated."
            )
        return max(cardinality * n_rows - observed, 0)
    return None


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


def as_positives_only(known: Labels) -> Labels:
    """Set aside negatives that are too few to show what the unknown cells are like."""
    if (
        known.positives_only
        or not known.n_unknown
        or known.negatives.nnz > 0.7 * known.positives.nnz
    ):
        return known
    warn(
        f"y has only {known.negatives.nnz} known negatives beside {known.positives.nnz} positives, "
        "so its known cells are no fair sample of all cells. They stand, but the rest is learned "
        "as if only positives were recorded. If a person gave those negatives, pass them with "
        "their yeses as answers=; or state cardinality or missing_rate."
    )
    return replace(known, negatives=sparse.csr_matrix(known.shape, dtype=np.float32))


def with_both_classes(known: Labels) -> Labels:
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
