"""Loading, saving and tagging files, in whichever format their names tell."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from .._core.messages import Message, Option
from .._core.parameters import BOOLEAN, NONE, one_of
from .._core.process import keeps_process_settings
from .._io.errors import FileError
from .._io.limits import FileLimits
from .._io.source import require_regular_file
from .._io.text_files import without_compression_suffix
from .._io.writing import exists_error, is_same_file, is_stream, require_folder_of
from .._labels.size import SparseChoice
from . import _arff, _libsvm, _matlab
from ._by_position import CHOOSING_OPTIONS
from ._dataset import Dataset
from ._format import Arguments, Copy, Format, Layout, Tagged, Tagger
from ._names import as_names, name_key
from ._options import FileOptions
from ._origins import warn_of_lost_groups
from ._tables import TABLE_FORMATS, has_fasttext_lines

FORMATS = [_arff.FORMAT, *TABLE_FORMATS, _libsvm.FORMAT, _matlab.FORMAT]
_FASTTEXT = next(form for form in TABLE_FORMATS if form.name == "fastText")
_FORMAT_NAMES = ", ".join(each.suffixes[0][1:] for each in FORMATS)


@keeps_process_settings
def load(
    path: str | os.PathLike[str],
    *,
    labels: str | Sequence[str] | None = None,
    id_columns: str | Sequence[str] | None = None,
    ignore: str | Sequence[str] | None = None,
    text: str | Sequence[str] | None = None,
    groups: str | None = None,
    tag_separator: str | None = None,
    encoding: str | None = None,
    sparse_labels: SparseChoice = False,
    like: Dataset | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
    row_per_tag: bool | None = None,
    label_threshold: float | None = None,
    odd_rows: str | None = None,
    unreadable: str | None = None,
    file_format: str | None = None,
    **options: Any,
) -> Dataset:
    """Load a file of tagged rows: a table, or an ARFF, LibSVM or MATLAB file.

    The tables are CSV, TSV, JSON, Parquet, xlsx and fastText's lines. Column names match in any
    letter case.

    Parameters
    ----------
    path : path
        Its suffix tells the format. Text files may be compressed (``.gz``, ``.bz2``, ``.xz``).
    labels : str or list of str, optional
        Columns of tags, or a 0/1 column for each label. One name takes in the columns that repeat
        or number it. By default, a table's column named ``tags`` or ``labels``.
    id_columns : str or list of str, optional
        Columns that together identify a row. They are no features.
    ignore : str or list of str, optional
        Columns to leave out of ``X``.
    text : str or list of str, optional
        Columns to read as text, whatever they look like.
    groups : str, optional
        A column that marks related rows, such as the thread of a message. It is no feature, and
        its values become ``Dataset.groups``. Every row needs one.
    tag_separator : str, optional
        What stands between the tags in a cell. By default the whole column tells.
    encoding : str, optional
        The text encoding, such as ``"cp1252"``. By default it is detected.
    sparse_labels : bool or "auto", default=False
        Whether ``y`` is a CSR matrix, as thousands of labels need. With ``"auto"`` it is one if it
        has more than 2**24 cells, unless that would turn unknown cells into known ones.
    like : Dataset, optional
        A loaded file whose labels and columns this one must have, such as the training part.
    separator : str, optional
        The character between the cells of a CSV file. By default it is detected.
    decimal : {".", ","}, optional
        The decimal mark. It is needed only if the numbers do not tell, as in ``1,234``.
    date_order : {"day-first", "month-first"}, optional
        How to read ``01/02/2024``. It is needed only if no date in the column tells.
    header_row : int, optional
        The line of the column names, counted from 1. By default a title above them is skipped.
        With 0 there is none, and the columns are ``column_1``, ``column_2`` and so on.
    sheet : str, optional
        The sheet of a workbook. By default, the one that has the labels' column.
    row_per_tag : bool, optional
        Whether an item has a row for each of its tags. It is needed only if the rows do not tell.
    label_threshold : float, optional
        Where labels are shares, scores or counts of votes, the least value at which one holds.
    odd_rows : {"keep", "skip"}, optional
        What to do with rows that look like notes, units or halves of a row. By default they are
        an error.
    unreadable : {"empty"}, optional
        Read as empty a word among numbers or dates, and a formula that has no stored result. By
        default they are an error.
    file_format : str, optional
        The usual suffix of the file's format, such as ``"csv"``, if its name does not tell it.
    **options
        ``label_encoding`` says what the label values mean, and ``limits`` bounds a file's size.
        ``labels_in="rows"`` or ``"columns"`` says where a MATLAB file has each label, and
        ``features_in`` each feature. ``first_index`` is the index of a LibSVM file's first
        feature. An ARFF file also takes the other arguments of :func:`load_arff`.

    Returns
    -------
    Dataset
        For a table, ``X`` is a DataFrame of the feature columns, and ``roles`` tells what each
        column of the file was taken for.

    See Also
    --------
    save : Write a data set.
    load_arff : The arguments that only ARFF files take.

    Notes
    -----
    **Suffixes.** Besides the usual ones, ``.tab`` is TSV, ``.ndjson`` JSON Lines, ``.pq`` Parquet
    and ``.xlsm`` a workbook. A ``.txt`` file is CSV if ``labels`` is given. A file of any unknown
    suffix is fastText's if its lines have ``__label__`` words, and gives the columns ``text`` and
    ``labels``. A JSON array may stand under a key.

    **A cell of tags** may be written in these ways:

    - Joined by a bar, a semicolon, a comma of any script, ``;#`` or a line end. These do not part
      tags within brackets or quotes, nor where they seem to belong to a name, as in ``$1,000``.
    - Joined by a space, ``/``, ``#``, ``+``, ``&`` or a dash, if the pieces combine freely. So
      ``sport/golf`` and ``machine learning`` stay whole.
    - Enclosed, as in ``<a><b>`` or ``[a][b]``.
    - As a list, real or printed by JSON, Python, NumPy, R or PostgreSQL. Its items may be objects
      with a name, or numbers that a Parquet file's metadata names.
    - As a mapping, such as ``{"a": 1, "b": 0}`` or ``{"choices": ["a"]}``.
    - As flags, such as ``[0, 1, 1]`` or ``011``, whose labels are named by position.

    Tags that differ only in letter case, Unicode form, outer spaces or a final full stop are one
    tag. A cell that is only ``NA``, ``null``, ``-`` or the like is empty, unless that word also
    stands beside another tag. Write ``['NA']`` for the tag.

    **Other shapes** of a table are read, and get new tags, as follows:

    - Rows for each of an item's tags become one row, and columns that differ between them are
      ignored. New tags get new rows.
    - Rows for a product's variants, which repeat only the first column, become one row. New tags go
      into the first.
    - Several columns of tags are one set. A new tag goes into its own column if no tag stands in
      two, and otherwise into an empty cell. Failing that, numbered columns get one more, and others
      use the last.
    - With a column ``answer`` of ``accept``, ``reject`` and ``ignore``, as Prodigy writes, a
      rejected tag is a known negative.
    - A 0/1 column may also say true and false, yes and no, or ``x`` or ``checked`` and nothing. A
      ``?`` is unknown, and an empty cell is never a known negative.

    **A column is ignored as a copy of the tags** if it holds their names, recodes or counts them,
    repeats them as 0/1 values, or is computed from them by a workbook's formulas. Identifiers must
    not repeat, and become ``Dataset.row_ids``.

    **Cells.** Numbers may have grouped thousands, a currency or a percent sign, and dates English
    month names. A date's bare serial number, a duration and a time such as ``1:30:00`` are numbers.
    A merged cell holds for each of its rows. A row of totals and Qualtrics's further headers are no
    data. With ``like``, an open decimal mark or order of dates follows the training file. A vector
    becomes a float32 array, and may not hold NaN or be cut short.

    **ARFF** strings get roles as a table's columns do. If one is a feature, ``X`` is a DataFrame,
    which is dense, so name the strings of a very large sparse file in ``ignore``.

    **LibSVM** files may have blank lines and ``#`` comments. A line of one space is an empty row,
    as scikit-learn writes it, unless earlier rows end in a space. With ``like``, features and
    labels that the training file lacks are left out, with a warning.

    **MATLAB** matrices may be dense or sparse, with a row or a column for each example. ``labels``
    and ``ignore`` name variables, and ``labels="train_target"`` chooses the features with ``train``
    in their name. A cell array ``label_names`` or ``class_names`` names the labels. The file is
    always read whole.
    """
    options |= {
        "labels": labels,
        "id_columns": id_columns,
        "ignore": ignore,
        "text": text,
        "tag_separator": tag_separator,
        "encoding": encoding,
        "sparse_labels": sparse_labels,
        "like": like,
        "separator": separator,
        "decimal": decimal,
        "date_order": date_order,
        "header_row": header_row,
        "sheet": sheet,
        "row_per_tag": row_per_tag,
        "label_threshold": label_threshold,
        "odd_rows": odd_rows,
        "unreadable": unreadable,
    }
    path = Path(path).expanduser()
    form, given = how_to_load(path, groups=groups, file_format=file_format, **options)
    data = form.load(path, given)
    require_groups(data, path, groups)
    return data


def how_to_load(
    path: Path, /, groups: str | None = None, file_format: str | None = None, **options: Any
) -> tuple[Format, FileOptions]:
    """Check some arguments of ``load``, and return them with the file's format."""
    sparse_labels = options.get("sparse_labels")
    (NONE | BOOLEAN | one_of("auto")).check("sparse_labels", sparse_labels)
    if sparse_labels == "auto" and options.get("like") is not None:
        options["sparse_labels"] = False
    form = format_of(path, options | {"file_format": file_format})
    taken = {"like", "label_encoding", "sparse_labels", *form.reading_options, *form.load_options}
    given = FileOptions(**_given(form, {"limits", *taken}, options))
    return form, given if groups is None else _with_groups(form, groups, given)


def require_groups(data: Dataset, path: Path, column: str | None, n_rows_above: int = 0) -> None:
    """Refuse a row that has no value in the column of groups, if there is one."""
    for row, value in enumerate(() if column is None else data.groups, start=n_rows_above + 1):
        if pd.isna(value) or value == "":
            cause = f"Row {row} of the data in {path} has no value in {column!r}, which "
            raise ValueError(
                Message(cause, Option("groups", ""), " names. Give every row a group.")
            )


def _with_groups(form: Format, column: str, options: FileOptions) -> FileOptions:
    option = Option("groups", "")
    if not isinstance(column, str):
        raise ValueError(Message(option, f" takes the name of one column; got {column!r}."))
    if "groups" not in form.load_options:
        cause = f"{form.name} files have no named columns. "
        raise ValueError(Message(cause, "Leave out ", option, "."))
    # Being the groups overrules these two roles.
    text, ignore = (
        [name for name in as_names(argument, names) if name_key(name) != name_key(column)]
        for argument, names in [("text", options.text), ("ignore", options.ignore)]
    )
    return replace(options, text=text, ignore=ignore, groups=column)


@keeps_process_settings
def save(
    data: Dataset, path: str | os.PathLike[str], *, overwrite: bool = True, **options: Any
) -> None:
    """Write a data set, atomically, in the format that the file's suffix tells.

    What was loaded from a table and not changed is written as it was, ignored columns too. Other
    data gets one column of tags, or a 0/1 column for each label if some are known to be irrelevant.

    Parameters
    ----------
    data : Dataset
        What to write.
    path : path
        A table or an ARFF file, or ``.svm`` or ``.mat`` for data that was loaded from one.
        Text files may be compressed.
    overwrite : bool, default=True
        If false, an existing file is an error.
    **options
        ``tag_separator`` for a table, or the arguments of :func:`save_arff`.

    See Also
    --------
    load : Read the file again.

    Notes
    -----
    A loaded data set keeps its file's bytes for this, also in its pickle. If at most the labels
    have changed, the same format gets a copy of the file. After ``take``, ``stack`` or a change of
    columns, a new table is written, in which unchanged columns have the cells that were read. If
    you moved rows in ``X`` yourself, ignored columns cannot follow, and are an error.

    In another format, the numbers and dates of a CSV file get their types, unless that would lose a
    digit, a sign or a zone. A workbook has no zones, so zoned times are written in UTC. A Parquet
    file that mixes Spark's INT96 times with others gets INT64 for all.

    Added text never becomes a formula. In CSV, text that begins with ``=``, ``+``, ``-`` or ``@``
    gets an apostrophe in front, which :func:`load` takes off again.

    A MATLAB file of version 4, or one that holds objects, cannot be copied.
    """
    if not isinstance(data, Dataset):
        raise TypeError("save takes a Dataset, then a path. Make one with Dataset(X, y).")
    path = Path(path).expanduser()
    form = _named_format(path) or _own_format(data, path)
    if form is None or form.save is None:
        known = ", ".join(each.suffixes[0] for each in FORMATS if each.save)
        raise ValueError(f"Cannot save as {path.name}. End the name with one of {known}.")
    check_output(path, overwrite=overwrite)
    if "groups" not in form.load_options:
        warn_of_lost_groups(data, path)
    form.save(data, path, **_given(form, form.save_options, options))


def format_of(file: Path, options: Arguments) -> Format:
    """Return the format in which ``load`` reads a file, given these of its arguments."""
    is_table = options.get("labels") is not None or options.get("header_row") is not None
    usual = _table_format(options.get("like")) or (TABLE_FORMATS[0] if is_table else None)
    return _format(file, options.get("file_format"), usual)


def check_output(output: Path, *inputs: Path, overwrite: bool, chosen: str = "name") -> None:
    """Refuse an output that cannot be written, or whose writing would lose something.

    ``chosen`` is what the user gave for it, and so may change.
    """
    require_folder_of(output)
    if not output.exists():
        return
    if any(is_same_file(output, file) for file in inputs):
        raise ValueError(f"{output} is the input. Give the output a file of its own.")
    if not overwrite:
        raise exists_error(output, chosen)


def companions_of(file: Path, options: Arguments) -> list[Path]:
    """Return the other files that reading ``file`` with these arguments of ``load`` uses."""
    form = _stated_format(file, options.get("file_format"))
    return form.companions(file, options) if form else []


def companions_written(output: Path, file: Path, options: Arguments) -> list[Path]:
    """Return the other files that a copy of ``file`` writes, and refuse any that is an input."""
    return format_of(file, options).companions_written(output, file, options)


def prepare_copy(
    data: Dataset,
    file: Path,
    output: Path,
    *,
    overwrite: bool,
    limits: FileLimits | None = None,
    added_column: str | None = None,
    file_format: str | None = None,
) -> Copy:
    """Return a function that writes the file of ``data`` again, with the labels it is given.

    Both paths are checked now, so that a fault shows before the labels are computed. With
    ``added_column``, the recorded tags stay as they are and the new ones go in that column.
    """
    form = _format(file, file_format, _table_format(data))
    if _named_format(output) not in (None, form, _named_format(file)):
        raise ValueError(
            f"{output.name} would be a copy of {file.name}, which is {form.name}. "
            f"End its name with {form.suffixes[0]}."
        )
    require_regular_file(file)
    inputs = [] if form.copies_in_place else [file]
    check_output(output, *inputs, overwrite=overwrite)
    given = _given(form, form.copy_options, {"added_column": added_column})
    return form.copy(data, file, output, FileOptions(overwrite=overwrite, limits=limits, **given))


def layout_of(data: Dataset, unused: Collection[str] = ()) -> Layout:
    """Return, as plain JSON, what ``tag_file`` needs to read new rows as ``data`` was read.

    New rows need not have the ``unused`` columns of a table.
    """
    if unused:
        used = [name for name in data.feature_names if name not in unused]
        data = replace(data, X=data.X[used], feature_names=used)
    names: Layout = {
        "feature_names": list(data.feature_names),
        "label_names": list(data.label_names),
    }
    if isinstance(data.X, pd.DataFrame):
        names["roles"] = {name: data.roles[name] for name in data.feature_names}
    for form in FORMATS:
        if (layout := form.layout(data)) is not None:
            return {"format": form.name, **names, **layout}
    return {"format": None, **names}


def tag_file(
    layout: Layout,
    file: Path,
    output: Path,
    tagger: Tagger,
    *,
    overwrite: bool = False,
    chunk_rows: int = 2000,
    progress: Callable[[int], object] = lambda rows: None,
    file_format: str | None = None,
    **options: Any,
) -> int:
    """Write the rows of ``file`` with the tags that ``tagger`` gives them, and count the rows.

    ``progress`` is called with the number of rows in each chunk. ``options`` tell how to read the
    file, as they do for ``load``.
    """
    form, given = how_to_tag(layout, file, file_format=file_format, **options)
    form.check_tag_output(file, output, ())
    check_output(output, file, overwrite=overwrite)
    chunk_sizes = []

    def counting_tagger(X: Any) -> Tagged:
        tagged = tagger(X)
        form.check_tag_output(file, output, tagged.further_names)
        chunk_sizes.append(X.shape[0])
        progress(X.shape[0])
        return tagged

    form.tag(layout, file, output, counting_tagger, replace(given, chunk_rows=chunk_rows))
    return sum(chunk_sizes)


def how_to_tag(
    layout: Layout, file: Path, /, file_format: str | None = None, **options: Any
) -> tuple[Format, FileOptions]:
    """Check some arguments of ``tag_file``, and return them with the file's format."""
    form = _format(file, file_format, _table_format_in(layout))
    taken = {"limits", *form.reading_options}
    choosing = [name for name in CHOOSING_OPTIONS if name in form.load_options]
    if layout.get("by_position"):
        taken.update(choosing)
    elif needless := [n for n in choosing if n not in taken and options.get(n) is not None]:
        cause = "The model knows which columns it needs, and passes over the others. Leave out "
        raise ValueError(Message(cause, Option(needless[0], ""), "."))
    return form, FileOptions(**_given(form, taken, options))


def names_a_format(file: Path) -> bool:
    """Tell whether a file's suffix is that of a format which can be read."""
    return _named_format(file) is not None


def _format(path: Path, file_format: str | None, usual: Format | None) -> Format:
    """``usual`` is the table format of the training file, if a table is expected."""
    if form := _stated_format(path, file_format):
        return form
    # fastText's files have any suffix, and its new rows are plain lines.
    if usual is _FASTTEXT or (not is_stream(path) and has_fasttext_lines(path)):
        return _FASTTEXT
    # Spreadsheets export tables as .txt.
    if usual and without_compression_suffix(path).suffix.lower() == ".txt":
        return TABLE_FORMATS[0]
    if path.suffix.lower() in (".xls", ".xlsb", ".ods", ".numbers", ".zip"):
        raise ValueError(f"{path}: this format is not read. Save the table as xlsx or CSV.")
    if not is_stream(path):
        path.open("rb").close()  # A mistyped name or a folder is reported as such.
    option = Option("load's file_format", "", shell="--file-format")
    advice = Message("State it with ", option, f" as one of {_FORMAT_NAMES}.")
    raise FileError("the name does not tell the format. " + advice, file=str(path))


def _stated_format(path: Path, file_format: str | None) -> Format | None:
    """Return the format that ``file_format`` names, or else the one that the suffix does."""
    if file_format is None:
        return _named_format(path)
    if form := _named_format(Path(f"file.{file_format.lstrip('.')}")):
        return form
    demand = f" must be one of {_FORMAT_NAMES}; got {file_format!r}."
    raise ValueError(Message(Option("file_format"), demand))


def _table_format(data: Dataset | None) -> Format | None:
    return _table_format_in((data and TABLE_FORMATS[0].layout(data)) or {})


def _table_format_in(layout: Layout) -> Format | None:
    if layout.get("format") != "table":
        return None
    return next(
        (form for form in TABLE_FORMATS if form.name == layout.get("kind")), TABLE_FORMATS[0]
    )


def _own_format(data: Dataset, path: Path) -> Format | None:
    """Return the format for a name that tells none, if the data's own file may have had it."""
    form = _table_format(data)
    return (
        form
        if form is _FASTTEXT or without_compression_suffix(path).suffix.lower() == ".txt"
        else None
    )


def _named_format(path: Path) -> Format | None:
    path = without_compression_suffix(path)
    return next((form for form in FORMATS if path.suffix.lower() in form.suffixes), None)


def _given(form: Format, taken: Collection[str], options: Arguments) -> dict[str, Any]:
    """Return the options that have a value, and refuse any that means nothing in this format."""
    given = {name: value for name, value in options.items() if value is not None}
    if others := [name for name in given if name not in taken]:
        if others[0] not in FileOptions.__dataclass_fields__:
            raise ValueError(f"There is no argument {others[0]}= here. Check its spelling.")
        option = Option(others[0], "")
        raise ValueError(Message(f"{form.name} files take no ", option, ". Leave it out."))
    return given
