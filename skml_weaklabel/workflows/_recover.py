"""Completing the labels of a file."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Array, Matrix, ones_at
from .._core.choices import RECOVERERS, SCALINGS
from .._core.messages import Message, Option, with_options
from .._core.notices import warn
from .._core.parameters import NONE, number, one_of
from .._core.process import keeps_process_settings
from .._io.writing import require_folder_of
from .._labels.verdicts import Verdicts
from .._neighbors.dominance import named_columns
from ..dataset import Dataset, FileLabels, companions_written, prepare_copy
from ..preprocessing import TableEncoder, scale_features
from ..recovery import MCWDRecoverer, PropensityRecoverer
from ..review import findings
from ._answers.protecting import protect_answers
from ._session import Session

_NOT_TAKEN = {
    "mcwd": (
        "missing_rate",
        "cardinality",
        "max_labels",
        "untagged",
        "threshold",
        "groups",
        "judge",
    ),
    "propensity": ("k", "scaling"),
}


@dataclass(frozen=True, eq=False)
class RecoverResult:
    """What :func:`recover` wrote.

    Parameters
    ----------
    data : Dataset
        The input file as it was read, with the tags that a guide makes of its own.
    labels : ndarray or sparse matrix of shape (n_rows, n_labels)
        The completed 0/1 labels, sparse where they are very many.
    counts : DataFrame
        A row per label, with its positives ``before``, ``added`` and ``after``. With answers,
        ``removed`` counts the recorded tags that a no took away.
    recoverer : MCWDRecoverer or PropensityRecoverer
        The fitted method.
    n_answers : int, default=0
        How many cells a person answered. A checked row has one for each label.
    n_checked_rows : int, default=0
        How many rows a person checked in full.
    n_single_answers : int, default=0
        How many cells a person answered in the other rows.
    findings : str, default=""
        How much is missing, or that this is not measured, and what was assumed. Empty for MCWD.
    n_rewritten : int, default=0
        How many recorded aliases the copy has as their tag.

    See Also
    --------
    skml_weaklabel.workflows.recover : The function that returns this result.
    """

    data: Dataset
    labels: Matrix
    counts: pd.DataFrame
    recoverer: MCWDRecoverer | PropensityRecoverer
    n_answers: int = 0
    n_checked_rows: int = 0
    n_single_answers: int = 0
    findings: str = ""
    n_rewritten: int = 0


@keeps_process_settings
def recover(
    file: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    added_column: str | None = None,
    method: str | None = None,
    k: int | None = None,
    scaling: str | None = None,
    threshold: float | None = None,
    on_load: Callable[[Dataset], object] | None = None,
    **options: Any,
) -> RecoverResult:
    """Write a copy of a data file with its missing labels filled in.

    Only label values change. In a hierarchy a recovered label brings its parents, and is dropped
    if one of them is a known negative. A recorded tag is removed only by a no in ``answers``.
    If many rows have no tag and nothing tells why, it stops and asks for ``untagged``.
    In a plain list of tags, the aliases of a ``guide`` are rewritten as their tags.

    Parameters
    ----------
    file : path
        A table, or any other file that :func:`~skml_weaklabel.dataset.load` reads.
    output : path
        The file to write, in the format of ``file``. A Mulan file gets its XML file too.
    overwrite : bool, default=False
        Whether to replace existing files.
    added_column : str, optional
        A new column of a table for the recovered tags, which keeps them apart from recorded ones.
    method : {"propensity", "mcwd"}, optional
        The propensity method adds far fewer false labels, and is the default unless ``k`` or
        ``scaling`` is given. MCWD is faster, and takes no ``threshold``, ``groups``, ``untagged``,
        ``missing_rate``, ``cardinality`` or ``max_labels``.
    k : int, optional
        MCWD's neighbours in the first round, 10 by default.
    scaling : {"minmax", "standard", "none"}, optional
        How MCWD's features are scaled. By default ``"minmax"``, except for tables and text, whose
        columns are on one scale once they are encoded.
    threshold : float, optional
        A label is added above this probability, 1/3 by default. Raise it to add fewer false ones.
    on_load : callable, optional
        Called with the ``Dataset`` before the slow part starts, to show how the file was read.
    **options
        How to learn: the fields of :class:`Settings`, such as ``answers``, ``missing_rate`` and
        ``seed``. How to read the file: the arguments of :func:`~skml_weaklabel.dataset.load`.

    Returns
    -------
    RecoverResult
        The completed labels, and how many were added.

    See Also
    --------
    suggest : List the likeliest missing labels, for a person to judge.

    Notes
    -----
    A checked row gets just the tags that the person gave. With ``added_column``, no recorded tag is
    removed and no alias is rewritten. The propensity method uses an ARFF file's row weights, and
    MCWD ignores them. MCWD's features are scaled because one wide column, such as a date, would
    otherwise decide the distances alone.
    """
    session, output = Session(file, options, on_load), Path(output).expanduser()
    file, reading = session.file, session.reading
    session.protect_inputs(output)
    require_folder_of(output)
    for companion in companions_written(output, file, reading):
        protect_answers(companion, session.answer_files)
    if method is None:
        method = "propensity" if k is None and scaling is None else "mcwd"
    _check_method(
        method, vars(session.settings) | {"k": k, "scaling": scaling, "threshold": threshold}
    )
    data = session.data
    copy_of = partial(
        prepare_copy,
        file=file,
        output=output,
        overwrite=overwrite,
        limits=reading.get("limits"),
        added_column=added_column,
        file_format=reading.get("file_format"),
    )
    write_copy = copy_of(session.as_loaded)

    recoverer: MCWDRecoverer | PropensityRecoverer
    if method == "mcwd":
        recoverer, labels = _by_mcwd(session, k, scaling)
    else:
        stated = {} if threshold is None else {"threshold": threshold}
        recoverer = session.estimator(PropensityRecoverer, **stated)
        labels = recoverer.labels_
    if added_column is not None:
        labels = _with_recorded(data, labels)
    in_file = FileLabels.of(session.as_loaded, session.merging, labels, added_column is None)
    if in_file.data is not session.as_loaded:
        write_copy = copy_of(in_file.data)
    write_copy(in_file.labels)

    counts = _counts(data, labels)
    if not session.answers:
        counts = counts.drop(columns="removed")
    found = "" if method == "mcwd" else findings(session.model)
    return RecoverResult(
        data,
        labels,
        counts,
        recoverer,
        **session.answer_counts,
        findings=found,
        n_rewritten=in_file.n_rewritten,
    )


def _check_method(method: str, arguments: dict[str, Any]) -> None:
    one_of(*RECOVERERS).check("method", method)
    (NONE | one_of(*SCALINGS)).check("scaling", arguments["scaling"])
    (NONE | number(0, 1)).check("threshold", arguments["threshold"])
    for name in _NOT_TAKEN[method]:
        if arguments[name] not in (None, "auto"):
            chosen = Option("method", repr(method), shell=f"--method {method}")
            raise ValueError(Message(chosen, with_options(f" takes no `{name}=`. Change either.")))


def _by_mcwd(session: Session, k: int | None, scaling: str | None) -> tuple[MCWDRecoverer, Array]:
    data, answers, encoder = session.data, session.answers, session.encoder_settings
    settings, stated = session.settings, {} if k is None else {"k": k}
    recoverer = MCWDRecoverer(random_state=settings.seed, verbose=settings.verbose)
    recoverer.set_params(label_encoding=data.label_encoding, **stated)
    X = TableEncoder(**encoder).fit_transform(data.X) if encoder else data.X
    (X,) = scale_features(scaling or ("none" if encoder else "minmax"), X)
    X = X if encoder else named_columns(X, data.feature_names)
    labels = recoverer.fit_recover(X, data.y.astype(float))
    # MCWD knows no hierarchy. Its labels must obey that, the known cells, and then the answers.
    known = session.labels
    above, barred = known.space.ancestors, known.space.barred
    if barred is not None:
        labels = np.where(barred, known.relevant, labels)
    if above is not None:
        labels = Verdicts(known.positives, known.negatives).impose(labels, above)
    return recoverer, answers.impose(labels, above) if answers else labels


def _with_recorded(data: Dataset, labels: Matrix) -> Matrix:
    """Put back the recorded tags that got a no, since their column is not rewritten."""
    recorded = ones_at(data.y == 1)
    if n_refuted := (recorded > ones_at(labels == 1)).nnz:
        notice = (
            f"{n_refuted} recorded tag(s) got a no, but stay in the file: an added column leaves "
            "the recorded tags as they are. To remove them, leave out `added_column`."
        )
        warn(with_options(notice))
    return Verdicts(recorded, sparse.csr_matrix(labels.shape)).impose(labels)


def _counts(data: Dataset, labels: Matrix) -> pd.DataFrame:
    old, new = (sparse.csr_matrix(y == 1) for y in (data.y, labels))
    parts = {"before": old, "added": new > old, "removed": old > new, "after": new}
    return pd.DataFrame(
        {name: part.getnnz(axis=0) for name, part in parts.items()}, data.label_names
    )
