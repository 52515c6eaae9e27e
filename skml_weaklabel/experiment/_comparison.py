"""The results of a comparison, and the questions that they answer."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import pandas as pd

from .._core.messages import printable
from .._core.notices import warn
from .._core.parameters import BOOLEAN, one_of
from .._core.process import methods_keep_process_settings
from .._stored.comparisons import comparison_state
from . import _figures as figures
from . import _statistics as statistics
from ._choices import TEXT_FORMATS
from ._control import ControlTests
from ._folder import Folder
from ._formats import FORMATS, render
from ._overview import overview
from ._scores import MeanScores
from ._settings import run_keys, versions_of
from ._tables import score_table
from ._words import mixed_versions, summary

_KEY = ["dataset", "scheme", "rate", "repeat", "method"]


@methods_keep_process_settings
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
    n_reused : int, default=0
        How many of the runs were read from a folder, in place of being done again.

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
    chosen : DataFrame
        The ``value`` that a search chose for each ``parameter``, for each run and classifier.
        It is empty if nothing was tuned.
    failures, warnings : DataFrame
        The ``error`` of each fit that failed, and each ``warning`` that a fit gave.
    datasets : DataFrame
        Each set's statistics, cap and checksum.
    settings : dict
        All that defines the comparison, with the versions that ran it.
    n_reused : int
        The number of stored runs that the call to :func:`compare` reused.

    See Also
    --------
    skml_weaklabel.experiment.compare : Run methods on the same splits.
    """

    def __init__(
        self, settings: dict[str, Any], runs: list[dict[str, Any]], n_reused: int = 0
    ) -> None:
        self.settings = settings
        self.n_reused = n_reused
        place = {tuple(key.values()): index for index, key in enumerate(run_keys(settings))}
        results, recovery, times, chosen, failures, warnings = [], [], [], [], [], []
        for run in sorted(runs, key=lambda run: place[tuple(run["key"].values())]):
            key = [run["key"][name] for name in _KEY]
            recovery += [(*key, *pair) for pair in run["recovery"].items()]
            for classifier, outcome in run["outcomes"].items():
                results += [(*key, classifier, *pair) for pair in outcome["measures"].items()]
                warnings += [(*key, classifier, text) for text in outcome["warnings"]]
                choices = outcome.get("chosen") or {}
                chosen += [(*key, classifier, *pair) for pair in choices.items()]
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
        self.chosen = pd.DataFrame([row[:-1] for row in chosen], columns=[*fit, "parameter"])
        # As objects, or k = 10 would become 10.0 beside a share, and None would become NaN.
        self.chosen["value"] = pd.Series([row[-1] for row in chosen], dtype=object)
        self.failures = pd.DataFrame(failures, columns=[*fit, "error"])
        self.warnings = pd.DataFrame(warnings, columns=[*fit, "warning"])
        self.datasets = pd.DataFrame.from_dict(settings["datasets"], orient="index")
        self._mixed_versions = mixed_versions([versions_of(run, settings) for run in runs])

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
        return cls(settings, stored.runs(settings))

    def in_words(self) -> str:
        """Say what was compared, which method leads, and how sure that is.

        Returns
        -------
        str
            The paragraphs that open the report.
        """
        return "\n\n".join(map(printable, summary(self)))

    def overview(
        self,
        *,
        format: str = "text",
        control: str | None = None,
        methods: str | Sequence[str] | None = None,
        digits: int = 3,
    ) -> str:
        """Write all the main tables, as the ``compare`` command prints them.

        Parameters
        ----------
        format : {"text", "markdown", "latex"}, default="text"
            The markup of the tables. LaTeX needs the packages ``booktabs`` and ``graphicx``.
        control : str, optional
            Mark each score as significantly better or worse than this method's, and count its
            wins, ties and losses. With a name such as ``"mcwd + br"``, all bases share a table.
        methods : str or list of str, optional
            Keep these methods in the tables of scores, in this order. Ranks and tests are among
            them alone.
        digits : int, default=3
            Decimal places of the scores.

        Returns
        -------
        str
            The data sets, each chosen measure for each base with Friedman's test, the quality of
            the recovered labels, the values that tuning chose, and any failures.
        """
        one_of(*TEXT_FORMATS).check("format", format)
        return overview(self, format, control, methods, digits)

    def table(
        self,
        measure: str = "micro_f1",
        *,
        classifier: str | None = None,
        rate: float | None = None,
        dataset: str | Sequence[str] | None = None,
        methods: str | Sequence[str] | None = None,
        control: str | None = None,
        format: str = "text",
        readable: bool = False,
        digits: int = 3,
        label: str | None = None,
    ) -> str:
        """Write one measure's mean ± deviation as a table, with the best marked.

        As text or LaTeX, a table that is too wide is turned, or cut into parts.

        Parameters
        ----------
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, ``"fit_seconds"``, or your own.
        classifier : str, optional
            Keep this base only, beside the methods that need none.
        rate : float, optional
            Keep this rate only. By default each rate has its own rows.
        dataset : str or list of str, optional
            Keep these data sets only.
        methods : str or list of str, optional
            Keep these methods, or entries such as ``"mcwd + br"``, in this order. Ranks and tests
            are among them alone.
        control : str, optional
            A method, or an entry. Mark each score as significantly better or worse than its
            score, and end with its wins, ties and losses. The caption names the tests.
        format : {"text", "markdown", "latex", "html"}, default="text"
            The markup of the table. LaTeX needs the packages ``booktabs`` and ``graphicx``.
        readable : bool, default=False
            Write it as the report does: with readable names and, unless there is a control, a
            dagger on each score that is significantly worse than the best. The caption names the
            tests. Many entries get a row each, in place of a column.
        digits : int, default=3
            Decimal places of the scores. The best is found before rounding.
        label : str, optional
            The label of a LaTeX table, such as ``"tab:f1"``.

        Returns
        -------
        str
            The table and its caption.
        """
        one_of(*FORMATS).check("format", format)
        BOOLEAN.check("readable", readable)
        kept = {"dataset": dataset, "methods": methods}
        scores = MeanScores(self, measure, classifier, rate, readable, **kept)
        table = score_table(scores, digits, with_marks=readable, control=control)
        # Text and LaTeX know their width, and turn a table by that.
        turns = readable and format in ("markdown", "html")
        return render(table.turned_if_wide() if turns else table, format, label)

    def plot(
        self,
        measure: str = "micro_f1",
        *,
        kind: str = "scores",
        classifier: str | None = None,
        rate: float | None = None,
        dataset: str | Sequence[str] | None = None,
        methods: str | Sequence[str] | None = None,
        ax: Any = None,
    ) -> Any:
        """Draw one of the report's figures. This needs matplotlib.

        Error bars reach one standard deviation over the splits each way. Where rates or data sets
        are averaged, that is done within each split first. Lines and bars also differ in grey.

        Parameters
        ----------
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, ``"fit_seconds"``, or your own.
        kind : {"scores", "rates", "ranks"}, default="scores"
            Bars for each data set, the scores against the share hidden, or average ranks with
            bars that join the entries that Nemenyi's test cannot tell apart.
        classifier : str, optional
            Keep this base only, beside the methods that need none.
        rate : float, optional
            Keep this rate only. By default bars and ranks average each data set's rates.
        dataset : str or list of str, optional
            Keep these data sets only. By default lines over the rates average all of them.
        methods : str or list of str, optional
            Keep these methods, or entries such as ``"mcwd + br"``, in this order.
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default in a new pyplot figure, which widens for many bars.

        Returns
        -------
        matplotlib.axes.Axes
            The drawing. Save it with ``ax.figure.savefig(path, bbox_inches="tight")``.
        """
        scores = MeanScores(self, measure, classifier, rate, True, dataset=dataset, methods=methods)
        return figures.plot(kind, scores, ax)

    def summary(
        self, measure: str = "micro_f1", *, classifier: str | None = None, rate: float | None = None
    ) -> pd.DataFrame:
        """Return one measure's mean and sample deviation over the splits.

        Parameters
        ----------
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, ``"fit_seconds"``, or your own.
        classifier : str, optional
            Keep this base only, beside the methods that need none.
        rate : float, optional
            Keep this rate only. By default each rate has its own rows.

        Returns
        -------
        DataFrame
            A row per data set and rate, and the entries under the groups ``mean`` and ``std``.
        """
        scores = MeanScores(self, measure, classifier, rate)
        return pd.concat({"mean": scores.mean, "std": scores.deviation}, axis=1)

    def ranks(
        self, measure: str = "micro_f1", *, classifier: str | None = None, rate: float | None = None
    ) -> pd.Series:
        """Rank the entries on each data set, and average the ranks.

        Parameters
        ----------
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, ``"fit_seconds"``, or your own.
        classifier : str, optional
            Keep this base only, beside the methods that need none.
        rate : float, optional
            Keep this rate only. By default each data set's rates are averaged.

        Returns
        -------
        Series
            Each entry's average rank; 1 is best.
        """
        return statistics.average_ranks(MeanScores(self, measure, classifier, rate).merits)

    def wins(
        self, measure: str = "micro_f1", *, classifier: str | None = None, rate: float | None = None
    ) -> pd.Series:
        """Count the data sets on which each entry is best, alone or tied.

        Parameters
        ----------
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, ``"fit_seconds"``, or your own.
        classifier : str, optional
            Keep this base only, beside the methods that need none.
        rate : float, optional
            Keep this rate only. By default each data set's rates are averaged.

        Returns
        -------
        Series
            Each entry's number of wins.
        """
        return statistics.wins(MeanScores(self, measure, classifier, rate).merits)

    def friedman(
        self, measure: str = "micro_f1", *, classifier: str | None = None, rate: float | None = None
    ) -> statistics.Friedman:
        """Test whether the entries' ranks differ, by Friedman's test.

        Parameters
        ----------
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, ``"fit_seconds"``, or your own.
        classifier : str, optional
            Keep this base only, beside the methods that need none.
        rate : float, optional
            Keep this rate only. By default each data set's rates are averaged.

        Returns
        -------
        namedtuple
            Its ``statistic`` and ``pvalue`` are NaN below two data sets or three entries.
        """
        return statistics.friedman(MeanScores(self, measure, classifier, rate).merits)

    def wilcoxon(
        self, measure: str = "micro_f1", *, classifier: str | None = None, rate: float | None = None
    ) -> pd.DataFrame:
        """Test each pair of entries, by Wilcoxon's two-sided signed-rank test.

        Parameters
        ----------
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, ``"fit_seconds"``, or your own.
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
        return statistics.pairwise_wilcoxon(MeanScores(self, measure, classifier, rate).merits)

    def against(
        self,
        control: str,
        measure: str = "micro_f1",
        *,
        classifier: str | None = None,
        rate: float | None = None,
        methods: str | Sequence[str] | None = None,
        by_dataset: bool = False,
    ) -> pd.DataFrame:
        """Test one method, the control, against each of the others.

        Within a data set and rate, a win or a loss is a difference that Nadeau and Bengio's
        corrected t-test finds significant at 5%, each pair by itself. That takes three random
        splits or more. With fewer, or with splits of your own, nothing is counted, and a warning
        says why. Across the data sets, Wilcoxon's two-sided signed-rank test compares the means.

        Parameters
        ----------
        control : str
            A method, or an entry such as ``"mcwd + br"`` if the method has several bases. Choose
            it before you see the results, or the p-values are too small.
        measure : str, default="micro_f1"
            A key of ``evaluate`` or ``evaluate_recovery``, ``"fit_seconds"``, or your own.
        classifier : str, optional
            Keep this base only, beside the methods that need none.
        rate : float, optional
            Keep this rate only. By default each rate counts as a win, tie or loss of its own, and
            Wilcoxon's test averages each data set's rates.
        methods : str or list of str, optional
            Keep these methods or entries only. The control must be among them.
        by_dataset : bool, default=False
            Return the tests within the data sets, in place of their counts.

        Returns
        -------
        DataFrame
            A row per rival. ``wins``, ``ties`` and ``losses`` are the control's, and ``untested``
            counts the rest. ``ahead`` and ``behind`` count the data sets by their means alone.
            ``pvalue`` is Wilcoxon's, ``holm_pvalue`` is corrected over these rivals, and
            ``verdict`` is ``"control better"``, ``"control worse"``, ``"not significant"``,
            ``"too few data sets"`` or ``"results missing"``.

            With ``by_dataset``, a row per ``dataset``, ``rate`` and ``rival``: the ``difference``
            (the control's mean less the rival's), the t-test's ``pvalue``, and the ``outcome``,
            which is ``"win"``, ``"tie"``, ``"loss"`` or ``"untested"``.
        """
        BOOLEAN.check("by_dataset", by_dataset)
        tests = ControlTests(MeanScores(self, measure, classifier, rate, methods=methods), control)
        if tests.why_untested:
            warn(f"No wins, ties or losses are counted. {tests.why_untested}")
        return tests.by_dataset if by_dataset else tests.overall

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(comparison_state(state))

    def __repr__(self) -> str:
        parts = [self.table(measure) for measure in self.settings["measures"]]
        if self.n_reused:
            parts.append(f"Reused {self.n_reused} stored run(s).")
        return "\n\n".join(parts)
