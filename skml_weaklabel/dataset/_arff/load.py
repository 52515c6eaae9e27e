"""Loading Mulan, MEKA and Clus files."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import scipy.sparse

from ..._core.arrays import Matrix, to_dense
from ..._core.parameters import BOOLEAN
from ..._io.errors import FileError, shown_list
from ..._io.limits import FileLimits
from ..._io.source import PathOrFile, Source
from ..._labels.parsing import check_encoding
from ..._labels.size import prefers_sparse
from .._columns import encode_features, is_one_hot
from .._dataset import Dataset
from .._names import Names
from .._options import FileOptions
from .clus import class_position, expand_classes
from .dialects import data_stem
from .frame import feature_columns
from .labels import LabelChoice, argument_positions, choose_labels, read_labels, read_sparse_labels
from .schema import Schema, align, find_identifiers, read_texts, schema_of
from .size_check import require_few_cells, require_room_for_dense_features
from .table import ArffTable, open_table


def load_arff(
    path: PathOrFile,
    *,
    xml: PathOrFile | None = None,
    label_names: Sequence[str] | None = None,
    label_count: int | None = None,
    label_location: str = "end",
    sparse: bool | None = None,
    id_columns: Sequence[str] | None = None,
    like: Dataset | None = None,
    label_encoding: str | None = None,
    limits: FileLimits | None = None,
    encoding: str | None = None,
    sparse_labels: bool = False,
) -> Dataset:
    """Load a multi-label ARFF file in Mulan's, MEKA's or Clus's dialect.

    The labels come from the arguments, else from a Mulan XML file beside the ARFF, else from
    MEKA's ``-C`` option. Columns follow the order of the ARFF header. In a Clus file the labels
    are the classes of its ``hierarchical`` attribute, and each brings its ancestors.

    Parameters
    ----------
    path : path or open file
        Plain, gzip, bzip2 or xz.
    xml : path or open file, optional
        A Mulan label file.
    label_names : list of str, optional
        The attributes that are labels.
    label_count : int, optional
        How many attributes at ``label_location`` are labels.
    label_location : {"end", "start"}, default="end"
        Where ``label_count`` counts from.
    sparse : bool, optional
        Whether ``X`` is a CSR matrix. By default it is if any row of the file is sparse.
    id_columns : list of str, optional
        Attributes to keep out of ``X``. By default, a nominal that has 50 or more values in its
        cells, and never repeats one, is an identifier. Strings always stay out.
    like : Dataset, optional
        A loaded file whose labels and columns this one must have, such as the training part.
    label_encoding : str, optional
        What the file's label values mean, where its own declarations mislead: ``"nan"`` if every
        0 is a known negative, ``"positive_only"`` if none is, ``"signed"`` if 0 is unknown and -1
        irrelevant, ``"sentinel"`` for the reverse.
    limits : FileLimits, optional
        Sizes past which the file is refused.
    encoding : str, optional
        The text encoding, such as ``"cp1250"``. By default it is detected.
    sparse_labels : bool, default=False
        Whether ``y`` is a CSR matrix, as thousands of labels need. It holds no unknown cell.

    Returns
    -------
    Dataset
        The features and labels, with all that :func:`save_arff` needs to write them again.

    Raises
    ------
    FileError
        If the file is damaged or is not multi-label data.

    See Also
    --------
    skml_weaklabel.load : Load a file of any supported format.
    skml_weaklabel.dataset.save_arff : Write an ARFF file.

    Notes
    -----
    Rows may be dense, sparse or mixed. An omitted sparse value is 0, a nominal's first value, or a
    missing string. Multi-target labels, relational attributes, a surplus value in a row and XML
    entities are refused. So is a ``-C`` that a Weka filter may have left stale, or that contradicts
    an XML file of a shorter name, until an argument names the labels.

    Labels are read by their text, so ``{0,1}``, ``{false,true}`` and ``{no,yes}`` may come in any
    order. Where -1 is declared, it is irrelevant and 0 is unknown. Numeric labels with all of -1, 0
    and 1 need ``label_encoding``. With ``sparse_labels``, a ``?`` needs
    ``label_encoding="positive_only"``.

    A nominal feature of two values is one column, in which yes, true or else the second value is 1.
    Any other becomes one-hot columns ``name=value``. Attribute weights are kept only for saving.

    A date becomes seconds since 1970, in UTC unless it has a zone, and follows Java's pattern in
    English. So ``S`` counts milliseconds, a two-digit year lies in the century that began 80 years
    ago, ``CST`` is the American zone, and days before 15 October 1582 are Julian. Unlike Weka, the
    reader refuses text after a date, rare or ambiguous zone names such as ``IST``, and the week
    letters ``Y``, ``w``, ``W`` and ``F``.

    Clus declares a tree by paths, such as ``animal/frog``, and a DAG by links ``parent/child``. Its
    settings file is not read: pairs are links if no cell holds a ``/``, and either they have
    ``root`` or a cell names a child alone. A cell of ``?`` makes every label unknown, ``none``
    gives no label, and a ``key`` attribute is a string.

    Examples
    --------
    >>> import io
    >>> from skml_weaklabel import load_arff
    >>> text = '''@relation 'ponds: -C 2'
    ... @attribute frog {0,1}
    ... @attribute newt {0,1}
    ... @attribute depth numeric
    ... @data
    ... 1,?,1.5'''
    >>> data = load_arff(io.StringIO(text))
    >>> data.label_names, data.y, data.label_encoding
    (['frog', 'newt'], array([[ 1., nan]]), 'nan')
    """
    BOOLEAN.check("sparse_labels", sparse_labels)
    options = FileOptions(
        xml=xml,
        label_names=label_names,
        label_count=label_count,
        label_location=label_location,
        sparse=sparse,
        id_columns=id_columns,
        like=like,
        label_encoding=label_encoding,
        sparse_labels=sparse_labels,
    )
    data, _ = read_dataset(Source(path, limits, encoding), options)
    return data


def read_dataset(
    source: Source, options: FileOptions, reads_text: bool = False
) -> tuple[Dataset, ArffTable]:
    """Return what ``load_arff`` does, and the cells that it was made from."""
    like, groups, id_columns = options.like, options.groups, options.id_columns
    check_encoding(options.label_encoding)
    model = None if like is None else _unchanged_schema(like)
    with source.blamed():
        header, read_table = open_table(source)
        position, choice = class_position(header), LabelChoice([])
        if position is None and model is None:
            choice = choose_labels(header, source, options)
        elif position is None and model and len(header.attributes) == len(model.header.attributes):
            choice = LabelChoice(list(model.labels))
        require_few_cells(source, header, choice.positions, options, reads_text)
        table = read_table()
        is_sparse = scipy.sparse.issparse(table.cells)
        if position is not None:
            table, choice = expand_classes(table, position, options, source.limits)
        grouping = argument_positions(table.header, "groups", groups)
        ignored = argument_positions(table.header, "ignore", options.ignore) + grouping
        if like is None or model is None:
            set_aside = _set_aside(table, choice.positions, id_columns, ignored)
        else:
            table = align(table, model)
            choice = LabelChoice(list(model.labels), model.dialect, dict(like.hierarchy))
            set_aside = list(model.set_aside)
            if options.n_label_choices and position is None:
                _require_same(choose_labels(table.header, source, options).positions, model.labels)
            if id_columns is not None:
                asked = _set_aside(table, choice.positions, id_columns, ignored)
                _require_same(asked, model.set_aside)
            if not set(grouping) <= set(set_aside):
                raise ValueError(f"like has {groups!r} as a feature or a label, not as its groups.")
            is_sparse = scipy.sparse.issparse(like.X)
        labels, limits = choice.positions, source.limits
        if prefers_sparse(options.sparse_labels, (table.cells.shape[0], len(labels))):
            y, encoding, irrelevant = read_sparse_labels(table, labels, options, limits)
        else:
            y, encoding, irrelevant = read_labels(table, labels, options.label_encoding, limits)
        schema = Schema(
            table.header,
            (*choice.positions,),
            (*set_aside,),
            choice.dialect,
            (*irrelevant.tolist(),),
            source.encoding.codec,
        )
        as_sparse = is_sparse if options.sparse is None else options.sparse
        X = _features(table, schema.features, as_sparse, limits)
    texts = {table.header.attributes[i].name: read_texts(table, i) for i in set_aside}
    data = Dataset(
        X,
        y,
        schema.feature_names(),
        schema.names(schema.labels),
        table.weights,
        encoding,
        data_stem(source.path) if source.path else table.header.relation.partition(":")[0],
        choice.hierarchy,
        texts,
        _origin=schema,
        sparse_labels=scipy.sparse.issparse(y),
        groups=None if groups is None else texts[groups],
    )
    return data, table


def _features(
    table: ArffTable, positions: list[int], as_sparse: bool, limits: FileLimits
) -> Matrix:
    attributes = table.header.attributes
    one_hot = [position for position in positions if is_one_hot(attributes[position])]
    widths = np.array([len(attributes[position].values) for position in one_hot], dtype=np.int64)
    if as_sparse:
        # A missing nominal fills all its columns.
        is_missing = scipy.sparse.csr_matrix(table.cells[:, one_hot])
        limits.enforce("cells", int(widths[is_missing.indices[np.isnan(is_missing.data)]].sum()))
    else:
        n_columns = len(positions) - len(one_hot) + int(widths.sum())
        require_room_for_dense_features(table.cells.shape[0], n_columns, limits)
    # Sparse before encoding, since a wide nominal's dense columns may not fit in memory.
    cells = scipy.sparse.csr_matrix(table.cells) if as_sparse else table.cells
    X = encode_features(cells, attributes, positions)
    return X if as_sparse else to_dense(X)


def _set_aside(
    table: ArffTable, labels: list[int], id_columns: Names, ignored: list[int]
) -> list[int]:
    attributes = table.header.attributes
    if both := [attributes[i].name for i in ignored if i in labels]:
        raise FileError(f"{shown_list(both)} cannot be a label, and also ignored or the groups")
    if id_columns is None:
        identifiers = find_identifiers(
            table, sorted(set(range(len(attributes))) - {*labels, *ignored})
        )
    else:
        identifiers = argument_positions(table.header, "id_columns", id_columns)
    if both := [attributes[i].name for i in identifiers if i in labels]:
        raise FileError(f"{shown_list(both)} cannot be both a label and an identifier")
    return sorted(
        {*identifiers, *ignored, *(i for i, a in enumerate(attributes) if a.kind == "string")}
    )


def _unchanged_schema(like: Dataset) -> Schema:
    if isinstance(like, Dataset) and (schema := schema_of(like)):
        is_frame = isinstance(like.X, pd.DataFrame)
        features = feature_columns(like.roles) if is_frame else schema.feature_names()
        if features == like.feature_names and schema.names(schema.labels) == like.label_names:
            return schema
    raise ValueError("like must be a Dataset from load_arff, with its columns unchanged.")


def _require_same(asked: list[int], of_like: tuple[int, ...]) -> None:
    if tuple(asked) != of_like:
        raise ValueError("The arguments name other labels or identifiers than like has. Drop them.")
