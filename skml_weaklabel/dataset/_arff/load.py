"""Loading Mulan and MEKA files."""

from collections.abc import Sequence

import scipy.sparse

from ..._core.arrays import to_dense
from ..._core.labels import check_encoding
from ..._core.parameters import BOOLEAN, NONE
from .._columns import encode_features
from .._dataset import Dataset
from .dialects import data_stem
from .errors import ArffError, ArffLimits, shown_list
from .labels import LabelChoice, LabelRequest, choose_labels, named_positions, read_labels
from .schema import Schema, align, find_identifiers, read_texts, schema_of
from .source import PathOrFile, Source
from .table import Table, read_table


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
    limits: ArffLimits | None = None,
) -> Dataset:
    """Load a multi-label ARFF file in Mulan's or MEKA's dialect.

    The labels come from the arguments, else from a Mulan XML file beside the ARFF, else from
    MEKA's ``-C`` option. Columns follow the order of the ARFF header.

    Parameters
    ----------
    path : path or open file
        Plain, gzip or bzip2; UTF-8, UTF-16 or Latin-1.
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
        Attributes to keep out of ``X``. By default, any nominal of 50 or more values that never
        repeats one is taken for an identifier, with a warning. Strings always stay out.
    like : Dataset, optional
        A loaded file whose labels and columns this one must have, such as the training part.
    label_encoding : str, optional
        What the file's label values mean, where its own declarations mislead: ``"nan"`` if every
        0 is a known negative, ``"positive_only"`` if none is, ``"signed"`` if 0 is unknown and -1
        irrelevant, ``"sentinel"`` for the reverse.
    limits : ArffLimits, optional
        Sizes past which the file is refused.

    Returns
    -------
    Dataset
        The features and labels, with all that :func:`save_arff` needs to write them again.

    Raises
    ------
    ArffError
        If the file is damaged or is not multi-label data.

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
    request = LabelRequest(xml, label_names, label_count, label_location)
    (NONE | BOOLEAN).check("sparse", sparse)
    check_encoding(label_encoding)
    source = Source(path, limits or ArffLimits())
    table = read_table(source)
    with source.blamed():
        if like is None:
            choice = choose_labels(table.header, source, request)
            set_aside = _set_aside(table, choice.positions, id_columns)
        else:
            model = _unchanged_schema(like)
            table = align(table, model)
            choice = LabelChoice(list(model.labels), model.dialect, dict(like.hierarchy))
            set_aside = list(model.set_aside)
            if not request.is_empty:
                _require_same(choose_labels(table.header, source, request).positions, model.labels)
            if id_columns is not None:
                _require_same(_set_aside(table, choice.positions, id_columns), model.set_aside)
            sparse = scipy.sparse.issparse(like.X) if sparse is None else sparse
        y, encoding, irrelevant = read_labels(table, choice.positions, label_encoding)

    schema = Schema(
        table.header, (*choice.positions,), (*set_aside,), choice.dialect, (*irrelevant.tolist(),)
    )
    X = encode_features(table.cells, table.header.attributes, schema.features)
    if sparse is not None:
        X = scipy.sparse.csr_matrix(X) if sparse else to_dense(X)
    return Dataset(
        X,
        y,
        schema.feature_names(),
        schema.names(schema.labels),
        table.weights,
        encoding,
        data_stem(source.path) if source.path else table.header.relation.partition(":")[0],
        choice.hierarchy,
        {table.header.attributes[i].name: read_texts(table, i) for i in set_aside},
        _origin=schema,
    )


def _set_aside(table: Table, labels: list[int], id_columns: Sequence[str] | None) -> list[int]:
    attributes = table.header.attributes
    if id_columns is None:
        identifiers = find_identifiers(table, sorted(set(range(len(attributes))) - set(labels)))
    else:
        names = [id_columns] if isinstance(id_columns, str) else list(id_columns)
        identifiers = named_positions(table.header, names, "id_columns")
    if both := [attributes[i].name for i in identifiers if i in labels]:
        raise ArffError(f"{shown_list(both)} cannot be both a label and an identifier")
    return sorted({*identifiers, *(i for i, a in enumerate(attributes) if a.kind == "string")})


def _unchanged_schema(like: Dataset) -> Schema:
    schema = schema_of(like) if isinstance(like, Dataset) else None
    if (
        schema is None
        or schema.feature_names() != like.feature_names
        or schema.names(schema.labels) != like.label_names
    ):
        raise ValueError("like must be a Dataset from load_arff, with its columns unchanged.")
    return schema


def _require_same(asked: list[int], of_like: tuple[int, ...]) -> None:
    if tuple(asked) != of_like:
        raise ValueError("The arguments name other labels or identifiers than like has. Drop them.")
