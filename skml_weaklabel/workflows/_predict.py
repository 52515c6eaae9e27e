"""Tagging the rows of a file, or of every file in a folder, with a model file."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from .._core.messages import Message, Option, with_options
from .._core.parameters import BOOLEAN, N_JOBS, integer
from .._core.process import keeps_process_settings
from .._core.progress import ProgressBar
from ..dataset import check_output, names_a_format
from ._file_tagger import FileTagger, Request, Tally
from ._folder_files import check_output_folder, check_outputs, data_files, outputs_of
from ._folder_run import tag_folder
from ._session import protect_guide, protect_inputs


@dataclass(frozen=True, eq=False)
class PredictResult:
    """What :func:`predict` wrote.

    Parameters
    ----------
    rows : int
        The number of rows.
    untagged_rows : int
        How many of them got no tag in ``predicted``.
    counts : Series
        For each label, the number of rows that got it.
    to_check : Series or None
        For each label, the number of rows that have it in ``to_check``, if there is that column.
    written : tuple of Path
        The files that were written, which are the ones counted.
    skipped : tuple of Path
        The outputs that ``skip_existing`` left as they were.

    See Also
    --------
    skml_weaklabel.workflows.predict : The function that returns this result.
    """

    rows: int
    untagged_rows: int
    counts: pd.Series
    to_check: pd.Series | None = None
    written: tuple[Path, ...] = ()
    skipped: tuple[Path, ...] = ()


@keeps_process_settings
def predict(
    model: str | os.PathLike[str],
    file: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    overwrite: bool = False,
    precision: float | None = None,
    explain: bool = False,
    top_k: int | None = None,
    embed: str | None = None,
    guide: Any = None,
    chunk_rows: int = 2000,
    output_format: str | None = None,
    skip_existing: bool = False,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    verbose: bool = False,
    **file_options: Any,
) -> PredictResult:
    """Write the rows of a file with a column ``predicted``, which holds each row's tags.

    The file is read and written in chunks, so it may be larger than memory.

    Given a folder, it tags every data file in it and in its subfolders. All outputs are checked
    first. A file that cannot be tagged does not stop the others, and is named in an error at the
    end.

    Parameters
    ----------
    model : path
        A model file that :func:`train` or :func:`save_model` wrote.
    file : path
        The rows to tag, or a folder of such files. They need the model's feature columns, and no
        labels. If it was fitted without column names, they need exactly as many, in their order.
    output : path
        The file to write. For a folder, another folder, which is made if need be.
    overwrite : bool, default=False
        Whether ``output`` may replace an existing file. It never replaces ``file`` or ``model``.
    precision : float, optional
        Put in ``predicted`` only the tags that keep this precision on new rows, and the others in
        a column ``to_check``. It is an error if the evidence does not support it.
    explain : bool, default=False
        Whether to add a column ``why``, with the words or columns that each tag rests on.
    top_k : int, optional
        Also write each row's likeliest tags, predicted or not, in the columns ``top_1``,
        ``top_1_probability``, ``top_2`` and so on.
    embed : str, optional
        If the model was trained with ``embed``, that name or folder again. A model file never
        decides by itself what is downloaded and run.
    guide : path, DataFrame or dict, optional
        The model file has its own guide. Give today's, and a model that learned with another is
        refused.
    chunk_rows : int, default=2000
        The rows to hold in memory at once.
    output_format : str, optional
        For a folder, the suffix of the outputs, such as ``"csv"``. By default each keeps its own.
    skip_existing : bool, default=False
        For a folder, whether to tag only the files that have no output yet.
    n_jobs : int, optional
        For a folder, the files to tag at once, each in a process; -1 for every core. By default
        one.
    scheduler : str, optional
        For a folder, the address of a Dask scheduler whose workers tag the files, in place of
        ``n_jobs`` (the ``dask`` extra). They must see the model and both folders at the same paths.
    verbose : bool, default=False
        Whether to show progress.
    **file_options
        How to read the file, such as ``encoding``, ``separator`` or ``sheet``, with the meanings
        that :func:`~skml_weaklabel.dataset.load` gives them. If the model has no column names,
        ``labels``, ``id_columns``, ``ignore`` and the like tell which columns are no features, and
        ``text`` which one has the texts.

    Returns
    -------
    PredictResult
        How many rows got each tag.

    See Also
    --------
    train : Make the model file.

    Notes
    -----
    LibSVM, MATLAB and fastText files have no room for the columns of ``precision``, ``explain`` and
    ``top_k``, so write a CSV file for those. With very many labels only each row's 64 likeliest are
    scored, and later ranks stay empty. ``explain`` scores a row again without each of its parts; in
    a text of over 30 different words, it tries only the eight that each tag likes best alone.

    In a folder, hidden files, lock files, ``_SUCCESS`` and Mulan's label files are passed over, and
    files of unknown kinds are named in a warning.
    """
    integer(1).check("chunk_rows", chunk_rows)
    BOOLEAN.check("skip_existing", skip_existing)
    N_JOBS.check("n_jobs", n_jobs)
    model, file, output = (Path(path).expanduser() for path in (model, file, output))
    request = Request(model, embed, precision, explain, top_k, chunk_rows, file_options, guide)
    if not file.is_dir():
        _refuse_for_one_file(
            file,
            n_jobs=n_jobs,
            scheduler=scheduler,
            output_format=output_format,
            skip_existing=skip_existing,
        )
        return _predict_file(request, file, output, overwrite, verbose)

    if overwrite and skip_existing:
        force = Option("overwrite", "True", shell="--force")
        raise ValueError(
            Message("Give only one of ", force, with_options(" and `skip_existing=True`."))
        )
    if output_format is not None and not names_a_format(Path(f"file.{output_format}")):
        demand = f" must be the suffix of a format, such as csv; got {output_format!r}."
        raise ValueError(Message(Option("output_format"), demand))
    check_output_folder(output, file)
    tagger = FileTagger(request)
    outputs = outputs_of(data_files(file, request), file, output, output_format)
    skipped = tuple(own for own in outputs.values() if skip_existing and own.is_file())
    outputs = {each: own for each, own in outputs.items() if not (skip_existing and own.is_file())}
    check_outputs(tagger, outputs, file, overwrite)
    tally = tag_folder(tagger, outputs, output, n_jobs, scheduler, verbose)
    return _result(tagger, tally, tuple(outputs.values()), skipped)


def _refuse_for_one_file(file: Path, **options: Any) -> None:
    if given := [name for name, value in options.items() if value]:
        file.stat()  # A mistyped folder is reported as such.
        option = Option(given[0], shell="--jobs" if given[0] == "n_jobs" else None)
        raise ValueError(
            Message(option, f" is for a folder of files, but {file} is one file. Leave it out.")
        )


def _predict_file(
    request: Request, file: Path, output: Path, overwrite: bool, verbose: bool
) -> PredictResult:
    protect_guide(output, request.guide)
    protect_inputs(output, file, request.file_options, embed=request.embed)
    check_output(output, file, request.model, overwrite=overwrite)
    tagger = FileTagger(request)
    tagger.format_of(file).check_tag_output(file, output, request.further_columns)
    with ProgressBar(desc="Tagging", unit=" rows", disable=not verbose) as bar:
        tally = tagger.tag(file, output, bar.update)
    return _result(tagger, tally, written=(output,), skipped=())


def _result(
    tagger: FileTagger, tally: Tally, written: tuple[Path, ...], skipped: tuple[Path, ...]
) -> PredictResult:
    counts, to_check = (
        pd.Series({name: counter[name] for name in tagger.label_names})
        for counter in (tally.predicted, tally.to_check)
    )
    has_precision = tagger.request.precision is not None
    return PredictResult(
        tally.rows,
        tally.untagged_rows,
        counts,
        to_check if has_precision else None,
        written,
        skipped,
    )
