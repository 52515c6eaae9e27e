"""From a file of tagged rows to a model file."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from .._core.process import keeps_process_settings
from ..adapt import PropensityClassifier
from ..dataset import Dataset, Layout, layout_of, layout_with_guide, with_label_arguments
from ..review import findings
from ._model_file import tagger_of, write_model
from ._report import check_report, write_report
from ._seen_rows import SEEN_ROWS, SeenRows
from ._session import Session
from ._tagger import Tagger


@dataclass(frozen=True, eq=False)
class TrainResult:
    """What :func:`train` wrote.

    Parameters
    ----------
    data : Dataset
        The file as it was read, or the sample of a large one.
    model : Tagger
        What the model file holds. Its ``quality_`` tells how good it is.
    n_answers : int, default=0
        How many cells a person answered. A checked row has one for each label.
    n_checked_rows : int, default=0
        How many rows a person checked in full.
    n_single_answers : int, default=0
        How many cells a person answered in the other rows.
    findings : str, default=""
        How much is missing, or that this is not measured, and what was assumed.
    n_other_rows : int, default=0
        How many rows of a large file were learned from in batches, besides those of ``data``.

    See Also
    --------
    skml_weaklabel.workflows.train : The function that returns this result.
    """

    data: Dataset
    model: Tagger
    n_answers: int = 0
    n_checked_rows: int = 0
    n_single_answers: int = 0
    findings: str = ""
    n_other_rows: int = 0


@keeps_process_settings
def train(
    file: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    report: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    on_load: Callable[[Dataset], object] | None = None,
    **options: Any,
) -> TrainResult:
    """Learn a tagger from a file whose tags are incomplete, and write it to a model file.

    Give it the tags as they were recorded, not those that :func:`recover` completed: it allows
    for the missing ones itself. If many rows have no tag and nothing tells why, it stops and asks
    for ``untagged``. A large file is read in batches, so that memory stays bounded.

    Parameters
    ----------
    file : path
        A table, or any other file that :func:`~skml_weaklabel.dataset.load` reads.
    output : path
        The model file to write, by custom with the suffix ``.skml``.
    report : path, optional
        A table to write, with the precision, recall and F1 of every tag.
    overwrite : bool, default=False
        Whether ``output`` and ``report`` may replace existing files. They never replace ``file``.
    on_load : callable, optional
        Called with the ``Dataset`` before the slow part starts, to show how the file was read.
    **options
        How to learn: the fields of :class:`Settings`, such as ``answers``, ``missing_rate`` and
        ``seed``. How to read the file: the arguments of :func:`~skml_weaklabel.dataset.load`.

    Returns
    -------
    TrainResult
        The data, and the tagger with its measured quality.

    See Also
    --------
    predict : Tag new rows with the model file.
    evaluate : Measure it on other rows, or against an older model.
    load_model : Use it from Python.
    """
    session, output = Session(file, options, on_load, in_batches=True), Path(output).expanduser()
    session.check_output(output, overwrite)
    if report is not None:
        report = Path(report).expanduser()
        check_report(report, session, [output], overwrite)
    model = session.estimator(PropensityClassifier, verbose=False)
    # The model sets aside a column that only tells who tagged a row.
    roles = session.model.encoder.roles_ if session.model.encoder else {}
    unused = [name for name, role in roles.items() if role == "ignored"]
    data = session.as_loaded
    layout = with_label_arguments(layout_of(data, unused), data, session.reading)
    layout = layout_with_guide(layout, data, session.merging)
    tagger = tagger_of(model, layout | {SEEN_ROWS: _seen_rows(session, layout).stored()})
    write_model(tagger, output)
    if report is not None:
        write_report(tagger.quality_.by_tag, report)
    return TrainResult(
        session.data,
        tagger,
        **session.answer_counts,
        findings=findings(session.model),
        n_other_rows=session.other_rows.n_rows if session.other_rows else 0,
    )


def _seen_rows(session: Session, layout: Layout) -> SeenRows:
    sample, names = session._sample, layout["feature_names"]
    batches = (part.X for part in sample.whole_file())
    used = (X[names] if isinstance(X, pd.DataFrame) else X for X in batches)
    return SeenRows.of(used, sample.n_rows_in_file)
