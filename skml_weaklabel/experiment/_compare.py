"""Running every method on every split of every data set."""

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from joblib import Parallel, delayed
from tqdm.auto import tqdm

from .._core.notices import warn
from .._core.parameters import N_JOBS
from ..dataset import Dataset
from ._cluster import apart_from_dask, on_cluster
from ._comparison import Comparison
from ._datasets import gather, record
from ._folder import FORMAT_VERSION, Folder
from ._methods import METHODS, ORACLES, check_entry_names, needs_base, resolve
from ._protocol import TEST_SHARE
from ._report import write_outputs
from ._run import Run, perform
from ._settings import PAPER_MEASURES, checked_options, fingerprint, run_keys, versions
from ._workers import worker_backend


def compare(
    datasets: Any,
    methods: Any = None,
    classifiers: Any = "mlknn",
    *,
    scheme: str | None = "cap",
    rates: float | Sequence[float] | None = None,
    max_labels: int | None = None,
    repeats: int = 10,
    test_share: float = TEST_SHARE,
    measures: Sequence[str] = PAPER_MEASURES,
    scaling: str | None = "minmax",
    random_state: int = 0,
    out: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    verbose: bool = False,
) -> Comparison:
    """Compare methods on the same splits, with the same labels hidden.

    Parameters
    ----------
    datasets : Dataset, path, list or dict
        One or more data sets. A dict names them, and may hold pairs ``(X, y)``.
    methods : list or dict, optional
        Names or objects; a dict names them. By default all of ``complete``, ``ignore``,
        ``oracle_threshold``, ``mcwd``, ``chung``, ``well``, ``mlml``, ``smile``, ``fasttag``,
        ``propensity`` and ``propensity_classifier``. An object with ``fit_recover`` is crossed with
        the classifiers. Any other stands alone, and sees unknown cells as irrelevant unless it has
        a ``label_encoding`` parameter.
    classifiers : list or dict, default="mlknn"
        Base classifiers: ``mlknn``, ``ecc``, ``br``, ``lp``, ``rakel``, or objects.
    scheme : str, default="cap"
        A scheme of :func:`~skml_weaklabel.dataset.hide_labels`, or ``"none"`` to hide nothing and
        score the known test cells.
    rates : float or list of float, optional
        The shares to hide, for the schemes that take one; by default 0.5.
    max_labels : int, optional
        The cap. By default half of each whole set's cardinality, rounded up.
    repeats : int, default=10
        Number of random splits.
    test_share : float, default=0.3
        The share of rows that test.
    measures : list of str
        The keys of :func:`~skml_weaklabel.metrics.evaluate` to show, by default the paper's three.
        All are computed and stored.
    scaling : {"minmax", "standard", "none"}, default="minmax"
        Feature scaling, fitted on each training part.
    random_state : int, default=0
        Seeds the splits, the hiding and every method.
    out : path, optional
        A folder for the results and the report. Runs are saved as they finish, and the same call
        resumes from them.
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
    options = checked_options(
        scheme or "none",
        rates,
        max_labels,
        repeats,
        test_share,
        measures,
        scaling or "none",
        random_state,
    )
    bases = resolve(classifiers, "classifier")
    chosen = resolve(METHODS.keys() if methods is None else methods, "method")
    check_entry_names(chosen, bases)
    sets = gather(datasets)
    records = {
        name: record(name, data, options["scheme"], max_labels) for name, data in sets.items()
    }
    if any(entry["unknown_cells"] for entry in records.values()):
        chosen = _without_oracles(chosen, were_asked_for=methods is not None)
    settings = {
        "format_version": FORMAT_VERSION,
        "versions": versions(),
        **options,
        "datasets": records,
        "methods": {
            name: {"estimator": fingerprint(method), "needs_base": needs_base(method)}
            for name, method in chosen.items()
        },
        "classifiers": {name: fingerprint(base) for name, base in bases.items()},
    }

    keys = list(run_keys(settings))
    folder = None if out is None else Folder(Path(out))
    settings, finished = (settings, []) if folder is None else folder.claim(settings, keys)
    done = {tuple(run["key"].values()) for run in finished}
    runs = [
        _plan(key, settings, chosen[key["method"]], bases)
        for key in keys
        if tuple(key.values()) not in done
    ]
    bar = tqdm(total=len(keys), initial=len(done), unit="run", smoothing=0, disable=not verbose)
    with bar, closing(_performed(runs, sets, n_jobs, scheduler)) as performed:
        for run in performed:
            if folder is not None:
                folder.store(run)
            finished.append(run)
            bar.update()

    comparison = Comparison(settings, finished)
    if folder is not None:
        write_outputs(comparison, folder.path)
    if len(comparison.failures):
        first = comparison.failures.iloc[0]
        warn(
            f"{len(comparison.failures)} fit(s) failed, first {first['method']} on "
            f"{first['dataset']} with {first['error']}"
        )
    return comparison


def _without_oracles(methods: dict[str, Any], were_asked_for: bool) -> dict[str, Any]:
    if were_asked_for and set(methods) & set(ORACLES):
        raise ValueError(
            f"{' and '.join(ORACLES)} need the true labels, and this data has unknown ones. "
            "Leave them out."
        )
    return {name: method for name, method in methods.items() if name not in ORACLES}


def _plan(key: dict[str, Any], settings: dict[str, Any], method: Any, bases: dict[str, Any]) -> Run:
    stored = settings["datasets"][key["dataset"]]
    splitting = {name: key[name] for name in ("repeat", "scheme", "rate")}
    splitting |= {
        "seed": settings["seed"],
        "test_share": settings["test_share"],
        "cap": stored["cap"],
    }
    return Run(key, method, bases, stored["label_encoding"], splitting, settings["scaling"])


def _performed(
    runs: list[Run], sets: dict[str, Dataset], n_jobs: int | None, scheduler: str | None
) -> Generator[Any, None, None]:
    # Also for joblib, whose backend the caller may have set to Dask.
    task = partial(apart_from_dask, uuid4().hex, perform)
    # The arrays are arguments of their own, so that each is sent to a worker only once.
    arrays = {name: [data.X, data.y] for name, data in sets.items()}
    if scheduler and runs:
        return on_cluster(scheduler, task, runs, arrays)
    tasks = (delayed(task)(run, *arrays[run.key["dataset"]]) for run in runs)
    return Parallel(n_jobs, worker_backend(), return_as="generator_unordered", batch_size=1)(tasks)
