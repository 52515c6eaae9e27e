"""A comparison's mean scores, and the ranks and tests that they decide.

The functions take ``merits``: a table of data sets by entries in which higher is better.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

LEVEL = 0.05


@dataclass(frozen=True)
class MeanScores:
    """One quantity of a comparison, averaged over the splits.

    Rows are (dataset, rate), columns the entries; a cell is NaN unless every split has it.
    """

    title: str
    protocol: str
    mean: pd.DataFrame
    deviation: pd.DataFrame
    has_failed: pd.DataFrame
    oracles: list[str]
    lower_is_better: bool
    #: The method behind each entry.
    methods: dict[str, str]
    #: Each split's values, laid out as ``mean`` is.
    by_split: list[pd.DataFrame]
    #: The share of rows that test, if the splits were drawn at random.
    test_share: float | None

    def headings(self) -> list[str]:
        return [f"{entry} (oracle)" if entry in self.oracles else entry for entry in self.mean]

    @cached_property
    def signed(self) -> pd.DataFrame:
        """The means without the oracles, negated if lower is better."""
        return self.mean.drop(columns=self.oracles) * (-1 if self.lower_is_better else 1)

    @cached_property
    def merits(self) -> pd.DataFrame:
        """The table for ranks and tests: one row per data set, higher being better."""
        rivals = self.signed.dropna(how="all")
        # A mean over fewer data sets is not comparable, so an entry with a gap stays out.
        return rivals.dropna(axis=1).groupby(level="dataset", sort=False).mean().round(12)

    @property
    def unranked(self) -> list[str]:
        """The entries that stay out of ``merits`` for lack of a result."""
        return [entry for entry in self.signed if entry not in self.merits]

    @property
    def has_contest(self) -> bool:
        """Whether there are data sets and entries enough to rank."""
        return min(self.merits.shape) > 1


class Friedman(NamedTuple):
    statistic: float
    pvalue: float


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


def pairwise_wilcoxon(merits: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for first, second in combinations(merits if len(merits) > 1 else [], 2):
        differences = (merits[first] - merits[second]).round(12).to_numpy()
        decided = differences[differences != 0]
        pvalue = stats.wilcoxon(decided).pvalue if len(decided) > 1 else 1.0
        rows.append((first, second, (decided > 0).sum(), (decided < 0).sum(), pvalue))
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
