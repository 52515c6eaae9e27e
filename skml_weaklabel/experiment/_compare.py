"""Running every method on every split of every data set."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._core.choices import SCHEMES
from .._core.messages import Message, Option
from .._core.notices import warn
from .._core.parameters import N_JOBS, NONE, integer
from .._core.process import keeps_process_settings
from .._core.progress import ProgressBar
from .._foreign.cloning import faithful_clone
from ._budget import Budget, without_budget
from ._choices import PAPER_MEASURES, TEST_SHARE
from ._code import code_digest
from ._comparison import Comparison
from ._datasets import Source, gather, record
from ._dispatch import performed
from ._folder import FORMAT_VERSION, Folder
from ._grids import Grids, checked_tuning, grids_of
from ._methods import check_entry_names, needs_base, resolve
from ._planning import default_methods, entries_with, held_entries, without_oracles
from ._report import write_outputs
from ._run import Run, perform
from ._settings import (
    checked_measures,
    checked_options,
    checked_wrong,
    deciding_versions,
    fingerprint,
    not_done,
    run_keys,
    versions,
)


@keeps_process_settings
def compare(
    datasets: Any,
    methods: Any = None,
    classifiers: Any = "mlknn",
    *,
    scheme: str | Callable[..., Any] = "cap",
    rates: float | Sequence[float] | None = None,
    max_labels: int | None = None,
    wrong_rate: float = 0.0,
    wrong_scheme: str = "uniform",
    truth: Any = None,
    rows_budget: int | None = None,
    answers_budget: int | None = None,
    tune: bool | Mapping[str, Any] = False,
    tune_for: str | None = None,
    splits: Any = None,
    repeats: int = 10,
    test_share: float = TEST_SHARE,
    measures: Any = PAPER_MEASURES,
    scaling: str = "minmax",
    random_state: int = 0,
    out: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    verbose: bool = False,
) -> Comparison:
    """Compare methods on the same splits, with the same labels hidden.

    Parameters
    ----------
    datasets : Dataset, path, tuple, list or dict
        One or more data sets, in any format that :func:`~skml_weaklabel.load` reads. A dict names
        them. A tuple is ``(X, y)``, or ``(X, y, feature_names, label_names)`` as scikit-multilearn
        loads it. A table is encoded on each split's training rows.
    methods : list or dict, optional
        Names or objects; a dict names them. The names are ``complete``, ``ignore``,
        ``oracle_threshold``, ``mcwd``, ``chung``, ``well``, ``mlml``, ``smile``, ``fasttag``,
        ``lsml``, ``glocal``, ``role``, ``large_loss``, ``propensity``, ``propensity_classifier``,
        ``tuned_threshold`` and ``propensity_on_base``. The default is all of them, or those of
        them that ``out`` already holds, with their budgets.

        An object with ``fit_recover`` is crossed with the classifiers, and gets copies of ``X``
        and the weak labels. Any other stands alone, and sees unknown cells as irrelevant unless
        it has a ``label_encoding`` parameter, also inside a pipeline or a search. Its recovery is
        measured if it keeps ``labels_`` or ``recovered_labels_``, with ``scores_`` or
        ``recovery_scores_``. An unset ``random_state`` is seeded, as are the global generators.
    classifiers : list or dict, default="mlknn"
        Base classifiers: ``mlknn``, ``ecc``, ``br``, ``lp``, ``rakel``, ``chain``, or objects.
    scheme : str or callable, default="cap"
        A scheme of :func:`~skml_weaklabel.dataset.hide_labels`, or ``"none"`` to hide nothing and
        score the known test cells. A function ``hide(X, y, rate, seed)`` gets the training rows,
        and returns their labels with the hidden cells all 0 or all NaN.
    rates : float or list of float, optional
        The shares to hide, for the schemes that take one; by default 0.5.
    max_labels : int, optional
        The cap. By default half of each whole set's cardinality, rounded up.
    wrong_rate : float, default=0
        How many wrong tags to add to the training rows, as a share of their true ones.
    wrong_scheme : {"uniform", "related"}, default="uniform"
        How :func:`~skml_weaklabel.dataset.add_wrong_labels` picks them.
    truth : str, Dataset, array-like or dict, optional
        Fuller labels to score against, in which case nothing is hidden and no cap applies. Give
        the name of a column of tags in each file, the labels themselves, or a dict of labels by
        data set. The labels of a Dataset, a DataFrame or lists of tags are matched by name, and
        those of an array by position. Rows are always paired by position. A label that only the
        truth has counts as missed.
    rows_budget : int, optional
        Each method whose ``fit`` or ``fit_recover`` takes ``answers`` also runs with this many
        checked rows: random training rows whose true labels it is told in full, as by
        :meth:`~skml_weaklabel.Review.tell_rows`. All methods get the same rows.
    answers_budget : int, optional
        Each such method also runs with this many answers about single cells. The true labels of the
        training rows answer three rounds of :meth:`~skml_weaklabel.Review.ask`. With both budgets
        there is one further run, which gets the rows and then the answers. They come as an
        :class:`~skml_weaklabel.review.AnswerMatrix`. A cell that the truth does not know gets no
        answer, and a row with such a cell is no part of the sample.
    tune : bool or dict, default=False
        Choose each method's parameters, and its base's, on every split. Each combination is tried
        on three folds of the weak training labels, or on fewer once 500 recorded labels have been
        held out. Answers play no part in that, and the oracles are not tuned. Built-in methods and
        classifiers have small grids, less any parameter that you changed. A dict also tunes, and
        gives further or other grids by name, as in
        ``{"mine": {"alpha": [1, 10]}, "mlknn": {}}``.
    tune_for : str, optional
        The measure to tune for: ``"lee_liu"`` or a key of :func:`~skml_weaklabel.metrics.evaluate`.
        By default micro-F1, or the Lee-Liu criterion in its place if negatives are scarce. On
        positives alone, a ranking measure asks how the held-out positives rank.
    splits : list, splitter or dict, optional
        Pairs ``(train_rows, test_rows)``, a scikit-learn splitter, or a dict of either by data
        set. They take the place of ``repeats`` and ``test_share``. For a splitter that needs
        groups, pass ``splitter.split(X, y, groups)``.
    repeats : int, default=10
        Number of random splits.
    test_share : float, default=0.3
        The share of rows that test.
    measures : list or dict
        The keys of :func:`~skml_weaklabel.metrics.evaluate` to show, by default the paper's three.
        All are computed and stored. Your own is a function ``measure(y_true, y_pred, y_score)``;
        higher is better, unless its attribute ``lower_is_better`` is true. A dict names them.
        ``y_true`` holds NaN in any unknown cell, which your function must leave out.
    scaling : {"minmax", "standard", "none"}, default="minmax"
        Feature scaling, fitted on each training part. An encoded table is not scaled.
    random_state : int, default=0
        Seeds the splits, the hiding and every method.
    out : path, optional
        A folder for the results and the report. Runs are saved as they finish, and the same call
        resumes from them. A call with further methods or data sets adds them. The runs of a
        method whose code has changed are done again, and the old ones move to ``replaced``. Its
        code is all that it reaches: classes, functions, global values, libraries, environment
        variables and ``sys.argv``. A file that it reads is not, nor anything that it imports or
        looks up in the environment by a computed name.
    n_jobs : int, optional
        Runs at once, through joblib; each takes one core. By default one.
    scheduler : str, optional
        The address of a Dask scheduler whose workers do the runs, in place of ``n_jobs`` (the
        ``dask`` extra).
    verbose : bool, default=False
        Show a progress bar.

    Returns
    -------
    Comparison
        The results. A method that fails is listed in its ``failures``, with a warning; the others
        go on.

    See Also
    --------
    skml_weaklabel.experiment.Comparison : The results of a comparison.
    skml_weaklabel.dataset.hide_labels : Make weak labels from complete ones.

    Examples
    --------
    >>> from skml_weaklabel.dataset import make_digit_mosaics
    >>> from skml_weaklabel.experiment import compare
    >>> comparison = compare(make_digit_mosaics(300, random_state=0), ["ignore", "mcwd"], repeats=2)
    >>> comparison.wins("micro_f1").to_dict()
    {'ignore + mlknn': 0, 'mcwd + mlknn': 1}
    """
    N_JOBS.check("n_jobs", n_jobs)
    (NONE | integer(0)).check("rows_budget", rows_budget)
    (NONE | integer(0)).check("answers_budget", answers_budget)
    if truth is not None and (scheme not in ("cap", "none") or rates is not None or max_labels):
        raise ValueError("With a truth, nothing is hidden. Leave out the scheme, rates and cap.")
    budget = Budget(int(rows_budget or 0), int(answers_budget or 0))
    if budget and truth is None and scheme == "none":
        raise ValueError("Answers need someone who knows more. Give a truth, or hide labels.")
    hiding = scheme if truth is None else "none"
    options = checked_options(hiding, rates, max_labels, repeats, test_share, scaling, random_state)
    options["wrong"] = checked_wrong(wrong_rate, wrong_scheme, truth is not None)
    shown, own_measures = checked_measures(measures)
    folder = None if out is None else Folder(Path(out))
    held = folder.methods() if folder and methods is None else {}
    bases = resolve(classifiers, "classifier")
    chosen = resolve(default_methods(held) if methods is None else methods, "method")
    sources = gather(datasets, truth, splits, options["seed"])
    records = {name: record(name, source, options, max_labels) for name, source in sources.items()}
    if any(np.isnan(s.data.y if s.truth is None else s.truth).any() for s in sources.values()):
        chosen = without_oracles(chosen, were_asked_for=methods is not None)
    is_stated = rows_budget is not None or answers_budget is not None
    budgets = entries_with(budget, chosen) if is_stated else held_entries(held, chosen)
    chosen |= {name: chosen[without_budget(name)] for name in budgets}
    check_entry_names(chosen, bases)
    if splits is not None:
        options["repeats"] = _count_splits(sources)
    tuning = checked_tuning(tune, tune_for, _weak_encodings(hiding, sources))
    grids = grids_of(tune, chosen, bases) if tuning else {}
    settings = {
        "format_version": FORMAT_VERSION,
        "versions": versions(),
        **options,
        "tuning": tuning,
        "truth": truth is not None,
        "fixed_splits": splits is not None,
        "measures": shown,
        "own_measures": {
            name: {
                "function": fingerprint(function),
                "lower_is_better": bool(getattr(function, "lower_is_better", False)),
            }
            for name, function in own_measures.items()
        },
        "datasets": records,
        "methods": {
            name: {"estimator": fingerprint(method), "needs_base": needs_base(method)}
            | budgets.get(name, Budget()).stored()
            | ({"grids": grids[name].stored()} if name in grids else {})
            for name, method in chosen.items()
        },
        "classifiers": {name: fingerprint(base) for name, base in bases.items()},
    }

    keys, present = run_keys(settings), settings["versions"]
    digests = partial(_digests, chosen, grids, bases, hiding, own_measures)
    finished: list[dict[str, Any]] = []
    if folder is not None:
        before = digests()
        settings, finished = folder.claim(_with_code(settings, before))
    n_reused = len(finished)
    runs = []
    for key in not_done(keys, finished):
        source, method = sources[key["dataset"]], chosen[key["method"]]
        roles, rows = source.data.roles, source.splits[key["repeat"]] if source.splits else None
        grid = grids.get(key["method"])
        runs.append(Run(key, settings, method, bases, hiding, own_measures, roles, rows, grid))
    n_done = len(keys) - len(runs)
    bar = ProgressBar(total=len(keys), initial=n_done, unit="run", smoothing=0, disable=not verbose)
    with bar, ExitStack() as at_the_end:
        if folder is not None and runs:
            at_the_end.callback(lambda: folder.note_same_code(before, digests()))
        for run in at_the_end.enter_context(closing(performed(runs, sources, n_jobs, scheduler))):
            if present != settings["versions"]:
                run["versions"] = present
            if folder is not None:
                folder.store(run, settings)
            finished.append(run)
            bar.update()
    _warn_of_gaps(out, settings, finished)

    comparison = Comparison(settings, finished, n_reused)
    if folder is not None:
        write_outputs(comparison, folder.path)
    _warn_of(comparison.failures, "fit(s) failed")
    _warn_of(comparison.warnings, "warning(s) came from the fits")
    return comparison


def _weak_encodings(hiding: Any, sources: dict[str, Source]) -> list[str]:
    """Return those that are known beforehand, which a hiding function's is not."""
    if hiding == "none":
        return [source.data.label_encoding for source in sources.values()]
    return [] if callable(hiding) else [SCHEMES[hiding]]


def _digests(
    methods: dict[str, Any], grids: dict[str, Grids], bases: dict[str, Any], *functions: Any
) -> dict[str, str]:
    """Hash each method's code, and under an empty name the code that all of them share."""
    own = {name: code_digest(faithful_clone(m), grids.get(name)) for name, m in methods.items()}
    return own | {"": code_digest(perform, list(map(faithful_clone, bases.values())), functions)}


def _with_code(settings: dict[str, Any], digests: dict[str, str]) -> dict[str, Any]:
    common = {"shared": digests[""], "versions": deciding_versions(settings["versions"])}
    methods = {
        name: method | {"code": common | {"own": digests[name]}}
        for name, method in settings["methods"].items()
    }
    return settings | {"methods": methods, "same_code": {}}


def _warn_of_gaps(out: Any, settings: dict[str, Any], finished: list[dict[str, Any]]) -> None:
    if absent := not_done(run_keys(settings), finished):
        gaps = list(dict.fromkeys(f"{key['method']} on {key['dataset']}" for key in absent))
        warn(
            Message(
                f"{out} lacks {len(absent)} run(s), such as {', '.join(gaps[:3])}. A method that "
                "lacks any is left out of the means, ranks and tests. To fill the gaps, name those "
                "methods and data sets, and any ",
                Option("rows_budget"),
                " or ",
                Option("answers_budget"),
                " that they had.",
            )
        )


def _warn_of(problems: pd.DataFrame, what: str) -> None:
    if len(problems):
        first = problems.iloc[0]
        warn(
            f"{len(problems)} {what}, first {first['method']} on {first['dataset']} "
            f"with {first.iloc[-1]}"
        )


def _count_splits(sources: dict[str, Source]) -> int:
    counts = {name: len(source.splits or ()) for name, source in sources.items()}
    if len(set(counts.values())) > 1:
        raise ValueError(f"Give every data set the same number of splits; got {counts}.")
    return max(counts.values())
