"""One quantity of a comparison, averaged over the splits, and the contest that it decides."""

from dataclasses import dataclass

import pandas as pd

from . import _statistics as statistics
from ._markup import Table


@dataclass(frozen=True)
class Scores:
    """Rows are (dataset, rate), columns the entries; a cell is NaN unless every split has it."""

    title: str
    protocol: str
    mean: pd.DataFrame
    deviation: pd.DataFrame
    has_failed: pd.DataFrame
    oracles: list[str]
    lower_is_better: bool

    def headings(self) -> list[str]:
        return [f"{entry} (oracle)" if entry in self.oracles else entry for entry in self.mean]

    def merits(self) -> pd.DataFrame:
        """Return the table for ranks and tests: one row per data set, higher being better."""
        rivals = self._signed().dropna(how="all")
        # A mean over fewer data sets is not comparable, so an entry with a gap stays out.
        return rivals.dropna(axis=1).groupby(level="dataset", sort=False).mean().round(12)

    def table(self, digits: int = 3, with_ranks: bool = True) -> Table:
        names = self.mean.index.to_frame(index=False).astype(str)
        if names["dataset"].is_unique:
            names = names[["dataset"]]
        signed = self._signed().round(12)
        rows, best = [], set()
        for row, own_names in enumerate(names.to_numpy().tolist()):
            rows.append(own_names + [self._cell(row, entry, digits) for entry in self.mean])
            winners = signed.columns[signed.iloc[row] == signed.iloc[row].max()]
            best |= {(row, len(own_names) + self.mean.columns.get_loc(entry)) for entry in winners}

        merits = self.merits()
        with_ranks = with_ranks and min(merits.shape) > 1
        if with_ranks:
            footers = {
                "mean": self.mean.dropna(how="all")
                .mean(skipna=False)
                .dropna()
                .map(f"{{:.{digits}f}}".format),
                "average rank": statistics.average_ranks(merits).map("{:.2f}".format),
                "wins": statistics.wins(merits).map(str),
            }
            for label, values in footers.items():
                padding = [""] * (names.shape[1] - 1)
                rows.append([label, *padding, *(values.get(entry, "") for entry in self.mean)])
        header = [*names, *self.headings()]
        direction = "lower" if self.lower_is_better else "higher"
        caption = f"{self.title}, {direction} is better; mean ± deviation over {self.protocol}"
        if with_ranks and "rate" in names:
            caption += "; ranks and wins average each set's rates"
        if with_ranks and (gaps := [entry for entry in signed if entry not in merits]):
            caption += f"; not ranked, for lack of a result: {', '.join(gaps)}"
        apart = len(header) - len(self.oracles) if self.oracles else None
        return Table(caption, header, rows, best, apart, names.shape[1])

    def _signed(self) -> pd.DataFrame:
        return self.mean.drop(columns=self.oracles) * (-1 if self.lower_is_better else 1)

    def _cell(self, row: int, entry: str, digits: int) -> str:
        mean, deviation = self.mean[entry].iloc[row], self.deviation[entry].iloc[row]
        if pd.isna(mean):
            return "failed" if self.has_failed[entry].iloc[row] else "-"
        return f"{mean:.{digits}f}" + ("" if pd.isna(deviation) else f" ± {deviation:.{digits}f}")
