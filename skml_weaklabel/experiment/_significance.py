"""Which entries are significantly worse than the best: on one data set, and over all of them."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
from scipy import stats

from ._scores import MeanScores
from ._statistics import LEVEL, fewest_sets, holm, pairwise_wilcoxon

MARK = "†"
_FEWEST_SPLITS = 3


def why_no_split_tests(scores: MeanScores) -> str | None:
    if scores.n_splits < _FEWEST_SPLITS:
        return (
            "There are too few splits to test differences within a data set; that takes at least "
            f"{_FEWEST_SPLITS}."
        )
    if scores.test_share is None:
        return "Differences within a data set are not tested, since your splits may not be random."
    return None


def why_no_set_tests(scores: MeanScores) -> str | None:
    n_sets, n_entries = scores.merits.shape
    if n_entries < 2:
        return "Fewer than two methods have every result, so none is tested across data sets."
    needed = fewest_sets(comb(n_entries, 2))
    if n_sets < needed:
        return (
            "There are too few data sets for Wilcoxon's test to show that a method is better in "
            f"general: {n_entries} methods take at least {needed} sets, not {n_sets}."
        )
    return None


def corrected_t_test(differences: np.ndarray, test_share: float) -> float:
    """Return the two-sided p of Nadeau and Bengio (2003), which allows for splits that overlap."""
    differences, count = differences.round(12), len(differences)
    if np.ptp(differences) == 0:
        # Without any spread there is no t, so only the signs are evidence.
        return 2 / 2**count if differences[0] else 1.0
    variance = differences.var(ddof=1) * (1 / count + test_share / (1 - test_share))
    return float(2 * stats.t.sf(abs(differences.mean()) / np.sqrt(variance), count - 1))


def worse_in_row(scores: MeanScores, row: int) -> list[str]:
    """Return the entries that a row's best one beats by more than the splits' noise."""
    means = scores.signed.iloc[row].dropna()
    if why_no_split_tests(scores) or scores.test_share is None or len(means) < 2:
        return []
    splits = pd.DataFrame([split.iloc[row] for split in scores.by_split])
    values = {entry: splits[entry].to_numpy() for entry in means.index}
    # All pairs count in the correction, because the best was picked after seeing the results.
    pairs, best = list(combinations(values, 2)), means.idxmax()
    pvalues = [corrected_t_test(values[a] - values[b], scores.test_share) for a, b in pairs]
    return [
        second if first == best else first
        for (first, second), pvalue in zip(pairs, holm(np.array(pvalues)), strict=True)
        if pvalue < LEVEL and best in (first, second)
    ]


def worse_overall(scores: MeanScores) -> list[str]:
    """Return the entries that the one with the best mean beats across the data sets."""
    if why_no_set_tests(scores):
        return []
    merits = scores.merits
    best, tests = merits.mean().idxmax(), pairwise_wilcoxon(merits)
    tests = tests[tests["holm_pvalue"] < LEVEL]
    beaten = list(tests["second"][(tests["first"] == best) & (tests["wins"] > tests["losses"])])
    beaten += list(tests["first"][(tests["second"] == best) & (tests["wins"] < tests["losses"])])
    return [entry for entry in merits if entry in beaten]


def explanation(scores: MeanScores) -> str:
    """Say what the marks of a table mean, or why there are none."""
    within = why_no_split_tests(scores) or (
        f"On one data set, {MARK} means significantly worse than the best there, by Nadeau and "
        "Bengio's corrected t-test over the splits."
    )
    across = why_no_set_tests(scores) or (
        f"Among the means, {MARK} means significantly worse than the best mean, by Wilcoxon's "
        "signed-rank test over the data sets."
    )
    if why_no_split_tests(scores) and why_no_set_tests(scores):
        return f"{within} {across}"
    return (
        f"{within} {across} Each test is at {LEVEL:.0%}, with Holm's correction for all "
        "pairs of methods. A score without a mark is not thereby as good as the best."
    )
