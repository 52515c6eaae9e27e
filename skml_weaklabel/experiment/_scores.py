"""One quantity of a comparison, gathered into a table of data sets by entries."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from .._core.parameters import NONE, one_of
from ..metrics import LOWER_IS_BETTER, MEASURES
from ._entries import Entry, chosen_entries, names_among
from ._methods import NO_BASE, ORACLES, entry_name
from ._names import RECOVERY_MEASURES, base_name, measure_name, method_name
from ._settings import bases_of, conditions, protocol_line

if TYPE_CHECKING:
    from ._comparison import Comparison

_CELL = ["dataset", "rate", "method", "classifier"]


class MeanScores:
    """One quantity of a comparison, averaged over the splits.

    Rows are (dataset, rate), columns the entries; a cell is NaN unless every split has it.
    """

    def __init__(
        self,
        comparison: "Comparison",
        measure: str,
        classifier: str | None = None,
        rate: float | None = None,
        readable: bool = False,
        *,
        dataset: Any = None,
        methods: Any = None,
    ) -> None:
        settings = comparison.settings
        _check_choice(comparison, measure, classifier, rate)
        values, pairs = _values_and_pairs(comparison, measure, classifier)
        if methods is not None:
            pairs = chosen_entries(methods, pairs)
        names = _entry_names(pairs, classifier is None, readable)
        kept = [condition for condition in conditions(settings) if rate in (None, condition[1])]
        if dataset is not None:
            sets = names_among(dataset, list(settings["datasets"]), "dataset")
            kept = [condition for name in sets for condition in kept if condition[0] == name]
        index = pd.MultiIndex.from_tuples(kept, names=["dataset", "rate"])

        def laid_out(by_cell: pd.Series) -> pd.DataFrame:
            cells = by_cell.to_dict()
            rows = [[cells.get((*condition, *pair)) for pair in pairs] for condition in kept]
            return pd.DataFrame(rows, index, names, dtype=float)

        values = values.astype({"value": float}).set_index(_CELL)
        found = values.groupby(_CELL)["value"].agg(["mean", "std", "count"])
        found = found[found["count"] == settings["repeats"]]
        self.mean, self.deviation = laid_out(found["mean"]), laid_out(found["std"])
        self.has_failed = laid_out(comparison.failures.value_counts(_CELL)).notna()
        #: Each split's values, laid out as ``mean`` is.
        self.by_split = [laid_out(one) for _, one in values.groupby("repeat")["value"]]
        self.n_splits: int = settings["repeats"]
        #: The share of rows that test, if the splits were drawn at random.
        self.test_share = None if settings.get("fixed_splits") else settings["test_share"]
        #: The method and base behind each column.
        self.entries = dict(zip(names, pairs, strict=True))
        self.oracles = [name for name, (method, _) in self.entries.items() if method in ORACLES]
        own = settings.get("own_measures", {}).get(measure, {})
        is_cost = measure in LOWER_IS_BETTER or measure == "fit_seconds"
        self.lower_is_better: bool = own.get("lower_is_better", is_cost)

        self.title = measure_name(measure) if readable else measure
        self.protocol = protocol_line(settings) + ("" if rate is None else f"; rate {rate}")
        if comparison._mixed_versions:
            # A table may be copied without the summary that says so.
            self.protocol += "; runs of several versions"
        if classifier and classifier != NO_BASE and measure not in RECOVERY_MEASURES:
            self.title += f" with {base_name(classifier) if readable else classifier}"
            if alone := [n for n, (_, base) in self.entries.items() if base == NO_BASE]:
                self.protocol += f"; no base under {', '.join(alone)}"

    def headings(self) -> list[str]:
        return [f"{entry} (oracle)" if entry in self.oracles else entry for entry in self.mean]

    def averaged(self, level: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return the means for each "dataset" or "rate", and their deviations over the splits."""

        def over_the_rest(table: pd.DataFrame) -> pd.DataFrame:
            groups = table.groupby(level=level, sort=level == "rate")
            return groups.agg(lambda column: column.mean(skipna=False))

        means = over_the_rest(self.mean)
        splits = pd.concat([over_the_rest(split) for split in self.by_split] or [means])
        return means, splits.groupby(level=level).std().reindex(means.index).where(means.notna())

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


def _check_choice(
    comparison: "Comparison", measure: str, classifier: str | None, rate: float | None
) -> None:
    settings = comparison.settings
    stored = [*settings["measures"], *comparison.results["measure"].unique()]
    stored += list(comparison.recovery["measure"].unique())
    offered = dict.fromkeys([*MEASURES, *RECOVERY_MEASURES, "fit_seconds", *stored])
    one_of(*offered).check("measure", measure)
    (NONE | one_of(*settings["classifiers"], NO_BASE)).check("classifier", classifier)
    if rate is not None and not settings["rates"]:
        raise ValueError(f"The scheme {settings['scheme']!r} has no rates. Leave rate out.")
    if rate is not None and rate not in settings["rates"]:
        raise ValueError(f"rate must be None or among the rates {settings['rates']}; got {rate}.")


def entries_of(settings: dict[str, Any], classifier: str | None = None) -> list[Entry]:
    """Return each method with each of its bases, or with this one; the oracles come last."""
    return [
        (method, base)
        for method in sorted(settings["methods"], key=ORACLES.__contains__)
        for base in bases_of(settings, method)
        if classifier is None or base in (classifier, NO_BASE)
    ]


def _values_and_pairs(
    comparison: "Comparison", measure: str, classifier: str | None
) -> tuple[pd.DataFrame, list[Entry]]:
    """Return the measure's rows, and the method and base behind each column."""
    methods = sorted(comparison.settings["methods"], key=ORACLES.__contains__)
    recovery = comparison.recovery[comparison.recovery["measure"] == measure]
    if measure in RECOVERY_MEASURES or len(recovery):
        present = set(recovery["method"])
        return recovery.assign(classifier=NO_BASE), [(m, NO_BASE) for m in methods if m in present]
    pairs = entries_of(comparison.settings, classifier)
    if measure == "fit_seconds":
        return comparison.times.rename(columns={measure: "value"}), pairs
    return comparison.results[comparison.results["measure"] == measure], pairs


def _entry_names(pairs: list[Entry], shows_bases: bool, readable: bool) -> list[str]:
    """Name each method with its base; as they were given, if two would otherwise read alike."""
    pairs = [(method, base if shows_bases else NO_BASE) for method, base in pairs]
    titles = [entry_name(method_name(method), base_name(base)) for method, base in pairs]
    if readable and len(set(titles)) == len(titles):
        return titles
    return [entry_name(*pair) for pair in pairs]
