"""The ranks and tests that a comparison's mean scores decide.

The functions take ``merits``: a table of data sets by entries in which higher is better.
"""

from itertools import combinations
from math import floor, log2
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

LEVEL = 0.05


class Friedman(NamedTuple):
    statistic: float
    pvalue: float


class SignedRanks(NamedTuple):
    wins: int
    losses: int
    pvalue: float
    #: By the sums of the ranks, which the counts may contradict.
    favours_first: bool


def average_ranks(merits: pd.DataFrame) -> pd.Series:
    return merits.rank(axis=1, ascending=False).mean()


def wins(merits: pd.DataFrame) -> pd.Series:
    return merits.eq(merits.max(axis=1), axis=0).sum()


def friedman(merits: pd.DataFrame) -> Friedman:
    if len(merits) < 2 or merits.shape[1] < 3:
        return Friedman(np.nan, np.nan)
    if (merits.nunique(axis=1) == 1).all():
        return Friedman(0.0, 1.0)
    return Friedman(*map(float, stats.friedmanchisquare(*merits.to_numpy().T)))


def signed_ranks(differences: pd.Series) -> SignedRanks:
    """Run Wilcoxon's test on one entry's lead over another on each data set."""
    values = differences.round(12).to_numpy()
    decided = values[values != 0]
    pvalue = stats.wilcoxon(decided).pvalue if len(decided) > 1 else 1.0
    balance = (np.sign(decided) * stats.rankdata(abs(decided))).sum()
    return SignedRanks((decided > 0).sum(), (decided < 0).sum(), pvalue, balance > 0)


def fewest_sets(n_tests: int) -> int:
    """Return the least number of data sets on which one of so many tests can be significant."""
    # Winning on all of n sets gives p = 2 / 2**n, which Holm multiplies by the number of tests.
    return floor(log2(2 * n_tests / LEVEL)) + 1


def pairwise_wilcoxon(merits: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for first, second in combinations(merits if len(merits) > 1 else [], 2):
        test = signed_ranks(merits[first] - merits[second])
        rows.append((first, second, test.wins, test.losses, test.pvalue))
    table = pd.DataFrame(rows, columns=["first", "second", "wins", "losses", "pvalue"])
    return table.assign(holm_pvalue=holm(table["pvalue"].to_numpy(float)))


def holm(pvalues: np.ndarray) -> np.ndarray:
    order = np.argsort(pvalues)
    adjusted = np.maximum.accumulate(pvalues[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def critical_difference(n_sets: int, n_methods: int) -> float:
    """Return the least difference of average ranks that Nemenyi's test finds significant."""
    quantile = stats.studentized_range.ppf(1 - LEVEL, n_methods, np.inf) / np.sqrt(2)
    return float(quantile * np.sqrt(n_methods * (n_methods + 1) / (6 * n_sets)))
