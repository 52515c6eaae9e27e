"""The results of a comparison, and the questions that they answer."""

import os
from pathlib import Path
from typing import Any, Self

import pandas as pd

from .._core.parameters import NONE, one_of
from ..metrics import LOWER_IS_BETTER, MEASURES
from . import _statistics as statistics
from ._folder import Folder
from ._methods import NO_BASE, ORACLES, entry_name
from ._settings import bases_of, bases_shown, protocol_line, run_keys
from ._statistics import Scores
from ._tables import FORMATS, TEXT_FORMATS, dataset_table, friedman_line, problem_table, score_table

_KEY = ["dataset", "scheme", "rate", "repeat", "method"]
_RECOVERY_MEASURES = [
    f"recovery_{name}"
    for name in ("accuracy", "micro_f1", "precision", "recall", "average_precision")
]


class Comparison:
    """What :func:`compare` returns, and what :meth:`load` reads back.

    An entry is a method with one base classifier, or a method that needs none. The two oracles
    stay out of ranks, wins and tests, and so does an entry that failed anywhere.

    Parameters
    ----------
    settings : dict
        The content of a folder's ``settings.json``.
    runs : list of dict
        The finished runs, as the files in a folder's ``runs`` hold them.

    Attributes
    ----------
    results : DataFrame
        Columns ``dataset``, ``scheme``, ``rate``, ``repeat``, ``method``, ``classifier``,
        ``measure`` and ``value``. Under the cap, ``rate`` is the share of the set's positives
        that it hides.
    recovery : DataFrame
        The recovery measures in the same form, without ``classifier``.
    times : DataFrame
        ``fit_seconds`` on one core for each run and classifier, recovery included.
    failures, warnings : DataFrame
        The ``error`` of each fit that failed, and each ``warning`` that a fit gave.
    datasets : DataFrame
        Each set's statistics, cap and checksum.
    settings : dict
        All that defines the comparison, with the versions that ran it.

    See Also
    --------
    skml_weaklabel.experiment.compare : Run methods on the same splits.
    """

    def __init__(self, settings: dict[str, Any], runs: list[dict[str, Any]]) -> None:
        self.settings = settings
        place = {tuple(key.values()): index for index, key in enumerate(run_keys(settings))}
        results, recovery, times, failures, warnings = [], [], [], [], []
        for run in sorted(runs, key=lambda run: place[tuple(run["key"].values())]):
            key = [run["key"][name] for name in _KEY]
            recovery += [(*key, *pair) for pair in run["recovery"].items()]
            for classifier, outcome in run["outcomes"].items():
                results += [(*key, classifier, *pair) for pair in outcome["measures"].items()]
                warnings += [(*key, classifier, text) for text in outcome["warnings"]]
                if outcome["error"]:
                    failures.append((*key, classifier, outcome["error"]))
                else:
                    times.append((*key, classifier, outcome["fit_seconds"]))
        fit = [*_KEY, "classifier"]
        self.results = pd.DataFrame(results, columns=[*fit, "measure", "value"]).astype(
            {"value": float}
        )
        self.recovery = pd.DataFrame(recovery, columns=[*_KEY, "measure", "value"])
        self.times = pd.DataFrame(times, columns=[*fit, "fit_seconds"])
        self.failures = pd.DataFrame(failures, columns=[*fit, "error"])
        self.warnings = pd.DataFrame(warnings, columns=[*fit, "warning"])
        self.datasets = pd.DataFrame.from_dict(settings["datasets"], orient="index")

    @classmethod
    def load(cls, folder: str | os.PathLike[str]) -> Self:
        """Read a comparison back from its folder, finished or not.

        Parameters
        ----------
        folder : path
            What was given to :func:`compare` as ``out``.

        Returns
        -------
        Comparison
            The runs that the folder holds.
        """
        stored = Folder(Path(folder))
        settings = stored.settings()
        return cls(settings, [run for run in map(stored.run, run_keys(settings)) if run])

    def overview(self, *, format: str = "text") -> str:
        """Write all the main tables, as the ``compare`` command prints them.

        Parameters
        ----------
        format : {"text", "markdown", "latex"}, default="text"
            The markup of the tables.

        Returns
        -------
        str
            The data sets, each chosen measure for each base with Friedman's test, the quality of
            the recovered labels, and any failures.
        """
        one_of(*TEXT_FORMATS).check("format", format)
        comment = "% " if format == "latex" else ""
        parts = [dataset_table(self.settings).render(format)]
        for classifier in bases_shown(self.settings):
            for measure in self.settings["measures"]:
                scores = self._scores(measure, classifier)
                parts += [score_table(scores).render(format), comment + friedman_line(scores)]
        if len(self.recovery):
            for measure in ("recovery_accuracy", "recovery_micro_f1"):
                parts.append(self.table(measure, format=format))
        if len(self.failures):
            parts.append(problem_table(self.failures, "Failures").render(format))
        return "\n\n".join(parts)

    def table(
        self,
        measure: str = "micro_f1",
        *,
        classifier: str | None = None,
        rate: float | None = None,
        format: str = "text",
    ) -> str:
        """Write one measure's mean ± deviation as a table, with the best marked.

        Parameters
        ----------
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, or ``"fit_seconds"``.
        classifier : str, optional
            Keep this base only, beside the methods that need none.
        rate : float, optional
            Keep this rate only. By default each rate has its own rows.
        format : {"text", "markdown", "latex", "html"}, default="text"
            The markup of the table.

        Returns
        -------
        str
            The table and its caption.
        """
        one_of(*FORMATS).check("format", format)
        return score_table(self._scores(measure, classifier, rate)).render(format)

    def summary(
        self, measure: str = "micro_f1", *, classifier: str | None = None, rate: float | None = None
    ) -> pd.DataFrame:
        """Return one measure's mean and sample deviation over the splits.

        Parameters
        ----------
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, or ``"fit_seconds"``.
        classifier : str, optional
            Keep this base only, beside the methods that need none.
        rate : float, optional
            Keep this rate only. By default each rate has its own rows.

        Returns
        -------
        DataFrame
            A row per data set and rate, and the entries under the groups ``mean`` and ``std``.
        """
        scores = self._scores(measure, classifier, rate)
        return pd.concat({"mean": scores.mean, "std": scores.deviation}, axis=1)

    def ranks(
        self, measure: str = "micro_f1", *, classifier: str | None = None, rate: float | None = None
    ) -> pd.Series:
        """Rank the entries on each data set, and average the ranks.

        Parameters
        ----------
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, or ``"fit_seconds"``.
        classifier : str, optional
            Keep this base only, beside the methods that need none.
        rate : float, optional
            Keep this rate only. By default each data set's rates are averaged.

        Returns
        -------
        Series
            Each entry's average rank; 1 is best.
        """
        return statistics.average_ranks(self._scores(measure, classifier, rate).merits())

    def wins(
        self, measure: str = "micro_f1", *, classifier: str | None = None, rate: float | None = None
    ) -> pd.Series:
        """Count the data sets on which each entry is best, alone or tied.

        Parameters
        ----------
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, or ``"fit_seconds"``.
        classifier : str, optional
            Keep this base only, beside the methods that need none.
        rate : float, optional
            Keep this rate only. By default each data set's rates are averaged.

        Returns
        -------
        Series
            Each entry's number of wins.
        """
        return statistics.wins(self._scores(measure, classifier, rate).merits())

    def friedman(
        self, measure: str = "micro_f1", *, classifier: str | None = None, rate: float | None = None
    ) -> statistics.Friedman:
        """Test whether the entries' ranks differ, by Friedman's test.

        Parameters
        ----------
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, or ``"fit_seconds"``.
        classifier : str, optional
            Keep this base only, beside the methods that need none.
        rate : float, optional
            Keep this rate only. By default each data set's rates are averaged.

        Returns
        -------
        namedtuple
            Its ``statistic`` and ``pvalue`` are NaN below two data sets or three entries.
        """
        return statistics.friedman(self._scores(measure, classifier, rate).merits())

    def wilcoxon(
        self, measure: str = "micro_f1", *, classifier: str | None = None, rate: float | None = None
    ) -> pd.DataFrame:
        """Test each pair of entries, by Wilcoxon's two-sided signed-rank test.

        Parameters
        ----------
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, or ``"fit_seconds"``.
        classifier : str, optional
            Keep this base only, beside the methods that need none.
        rate : float, optional
            Keep this rate only. By default each data set's rates are averaged.

        Returns
        -------
        DataFrame
            A row per pair: ``first``, ``second``, the first's ``wins`` and ``losses``, ``pvalue``,
            and ``holm_pvalue``, which is corrected over all pairs.
        """
        return statistics.pairwise_wilcoxon(self._scores(measure, classifier, rate).merits())

    def __repr__(self) -> str:
        return "\n\n".join(self.table(measure) for measure in self.settings["measures"])

    def _scores(
        self, measure: str, classifier: str | None = None, rate: float | None = None
    ) -> Scores:
        settings = self.settings
        one_of(*MEASURES, *_RECOVERY_MEASURES, "fit_seconds").check("measure", measure)
        (NONE | one_of(*settings["classifiers"], NO_BASE)).check("classifier", classifier)
        if rate is not None and not settings["rates"]:
            raise ValueError(f"The scheme {settings['scheme']!r} has no rates. Leave rate out.")
        if rate is not None and rate not in settings["rates"]:
            raise ValueError(
                f"rate must be None or among the rates {settings['rates']}; got {rate}."
            )
        values, entries = self._values_and_entries(measure, classifier)
        conditions = dict.fromkeys((key["dataset"], key["rate"]) for key in run_keys(settings))
        kept = [condition for condition in conditions if rate in (None, condition[1])]
        index = pd.MultiIndex.from_tuples(kept, names=["dataset", "rate"])

        cell = ["dataset", "rate", "method", "classifier"]
        found = values.astype({"value": float}).groupby(cell)["value"].agg(["mean", "std", "count"])
        found = found[found["count"] == settings["repeats"]]
        failed = set(self.failures[cell].itertuples(index=False, name=None))

        def frame(lookup: Any) -> pd.DataFrame:
            rows = [
                [lookup((*condition, *entry)) for entry in entries.values()] for condition in kept
            ]
            return pd.DataFrame(rows, index, list(entries))

        means, deviations = found["mean"].to_dict(), found["std"].to_dict()
        has_base = classifier not in (None, NO_BASE) and measure not in _RECOVERY_MEASURES
        notes = [protocol_line(settings)] + ([] if rate is None else [f"rate {rate}"])
        alone = [name for name, (_, base) in entries.items() if base == NO_BASE]
        if has_base and alone:
            notes.append(f"no base under {', '.join(alone)}")
        return Scores(
            f"{measure} with {classifier}" if has_base else measure,
            "; ".join(notes),
            frame(means.get).astype(float),
            frame(deviations.get).astype(float),
            frame(failed.__contains__),
            [name for name, (method, _) in entries.items() if method in ORACLES],
            measure in LOWER_IS_BETTER or measure == "fit_seconds",
        )

    def _values_and_entries(
        self, measure: str, classifier: str | None
    ) -> tuple[pd.DataFrame, dict[str, tuple[str, str]]]:
        """Return the measure's rows, and the method and base behind each column's name."""
        methods = sorted(self.settings["methods"], key=ORACLES.__contains__)
        if measure in _RECOVERY_MEASURES:
            values = self.recovery[self.recovery["measure"] == measure].assign(classifier=NO_BASE)
            return values, {m: (m, NO_BASE) for m in methods if m in set(values["method"])}
        entries = {
            method if classifier else entry_name(method, base): (method, base)
            for method in methods
            for base in bases_of(self.settings, method)
            if classifier is None or base in (classifier, NO_BASE)
        }
        if measure == "fit_seconds":
            return self.times.rename(columns={measure: "value"}), entries
        return self.results[self.results["measure"] == measure], entries
