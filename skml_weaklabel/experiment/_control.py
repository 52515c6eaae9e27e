"""Testing one entry, the control, against each of the others."""

from functools import cached_property

import numpy as np
import pandas as pd

from . import _statistics as statistics
from ._entries import control_entry
from ._scores import MeanScores
from ._significance import corrected_t_test, why_no_split_tests
from ._statistics import LEVEL

#: What a rival's cell shows for each outcome of the control.
MARKS = {"win": "●", "tie": "≈", "loss": "○", "untested": "?"}
_COUNTS = {"wins": "win", "ties": "tie", "losses": "loss"}


class ControlTests:
    """The tests of a control within each data set, and across them."""

    def __init__(self, scores: MeanScores, control: str) -> None:
        self.scores = scores
        entries = list(scores.entries.values())
        self.control = list(scores.entries)[entries.index(control_entry(control, entries))]
        self.rivals = [entry for entry in scores.signed if entry != self.control]
        #: Why nothing is tested within a data set, if that is so.
        self.why_untested = why_no_split_tests(scores)
        merits = scores.merits
        #: The rivals that have every result, as the control has.
        self.complete = [r for r in self.rivals if r in merits and self.control in merits]

    @cached_property
    def by_dataset(self) -> pd.DataFrame:
        """A row for each data set, rate and rival."""
        scores, rows = self.scores, []
        for row, condition in enumerate(scores.mean.index):
            means, merits = scores.mean.iloc[row], scores.signed.iloc[row]
            for rival in self.rivals:
                lead = merits[self.control] - merits[rival]
                pvalue = np.nan if np.isnan(lead) else self._pvalue(row, rival)
                outcome = "tie" if pvalue >= LEVEL else "win" if lead > 0 else "loss"
                difference = means[self.control] - means[rival]
                outcome = "untested" if np.isnan(pvalue) else outcome
                rows.append((*condition, rival, difference, pvalue, outcome))
        columns = ["dataset", "rate", "rival", "difference", "pvalue", "outcome"]
        return pd.DataFrame(rows, columns=columns)

    def _pvalue(self, row: int, rival: str) -> float:
        scores = self.scores
        if self.why_untested or scores.test_share is None:
            return np.nan
        differences = np.array(
            [s[self.control].iloc[row] - s[rival].iloc[row] for s in scores.by_split]
        )
        pvalue = corrected_t_test(differences, scores.test_share)
        # A gap that never varies has only its signs as evidence. If they are too few, it is no tie.
        rounded = differences.round(12)
        return np.nan if np.ptp(rounded) == 0 and rounded[0] and pvalue >= LEVEL else pvalue

    @cached_property
    def overall(self) -> pd.DataFrame:
        """A row for each rival: the counts of the outcomes, and Wilcoxon's test."""
        outcomes, rivals = self.by_dataset["outcome"], self.by_dataset["rival"]
        table = pd.DataFrame(index=pd.Index(self.rivals, name="rival"))
        is_tested = (outcomes != "untested").groupby(rivals).any()
        for column, outcome in _COUNTS.items():
            counts = (outcomes == outcome).groupby(rivals).sum()
            table[column] = counts.astype("Int64").where(is_tested)
        table["untested"] = (outcomes == "untested").groupby(rivals).sum()

        merits = self.scores.merits
        tests = [statistics.signed_ranks(merits[self.control] - merits[r]) for r in self.complete]
        pvalues = np.array([test.pvalue if len(merits) > 1 else np.nan for test in tests])
        corrected = statistics.holm(pvalues) if len(merits) > 1 else pvalues
        verdicts = [self._verdict(*pair) for pair in zip(tests, corrected, strict=True)]
        for column, values, kind in [
            ("ahead", [test.wins for test in tests], "Int64"),
            ("behind", [test.losses for test in tests], "Int64"),
            ("pvalue", pvalues, float),
            ("holm_pvalue", corrected, float),
        ]:
            table[column] = pd.Series(values, self.complete, dtype=kind)
        by_rival = dict(zip(self.complete, verdicts, strict=True))
        table["verdict"] = [by_rival.get(rival, "results missing") for rival in self.rivals]
        return table

    def _verdict(self, test: statistics.SignedRanks, corrected: float) -> str:
        if self.why_no_verdicts:
            return "too few data sets"
        if corrected >= LEVEL:
            return "not significant"
        return "control better" if test.favours_first else "control worse"

    @property
    def why_no_verdicts(self) -> str | None:
        """Why no difference across the data sets could be significant, if that is so."""
        if not self.complete:
            return "Nothing is tested across data sets, for lack of a result."
        n_sets, needed = len(self.scores.merits), statistics.fewest_sets(len(self.complete))
        if n_sets >= needed:
            return None
        return (
            "There are too few data sets for any difference across them to be significant: "
            f"with {len(self.complete)} rival(s) Wilcoxon's test takes {needed}, not {n_sets}."
        )

    def explanation(self) -> str:
        """Say what a table's marks and last rows mean, or why there are none."""
        within = self.why_untested or (
            f"{MARKS['win']} is significantly worse than the control, {MARKS['loss']} is "
            f"significantly better, and {MARKS['tie']} is neither, by Nadeau and Bengio's "
            f"corrected t-test over the splits, each pair at {LEVEL:.0%}. Wins, ties and losses "
            "are the control's."
        )
        if not self.why_untested and self.overall["untested"].any():
            within += (
                f" {MARKS['untested']} is not tested: a result is missing, or the gap never varies "
                "and there are too few splits for that to be significant."
            )
        across = self.why_no_verdicts or (
            "Holm's p is that of Wilcoxon's signed-rank test over the data sets, corrected for the "
            f"control's {len(self.complete)} comparison(s)."
        )
        return f"{within} {across}"
