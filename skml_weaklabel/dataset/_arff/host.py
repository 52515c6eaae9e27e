"""A replacement for scikit-multilearn's ``load_from_arff``."""

from typing import Any

import numpy as np
from scipy import sparse

from ..._core.arrays import Sparse
from ..._core.notices import warn
from ..._io.errors import FileError, shown, shown_list
from ..._io.limits import FileLimits
from ..._io.source import PathOrFile, Source
from .._options import FileOptions
from .dialects import find_xml, may_be_stale, meka_label_count
from .header import Attribute
from .labels import choose_labels, read_labels
from .size_check import require_few_cells
from .table import ArffTable, open_table


def load_from_arff(
    filename: PathOrFile,
    label_count: int,
    label_location: str = "end",
    input_feature_type: Any = "float",
    encode_nominal: bool = True,
    load_sparse: bool = False,
    return_attribute_definitions: bool = False,
) -> tuple[Any, ...]:
    """Load an ARFF file as ``skmultilearn.dataset.load_from_arff`` does, but never wrongly.

    Labels are read by their text, so ``{1,0}`` is not inverted, and a missing feature is NaN.
    What these return types cannot hold (unknown labels, strings, values that do not fit
    ``input_feature_type``) raises, as do arguments that contradict the file's XML or ``-C``.
    New code should use :func:`load_arff`.

    Parameters
    ----------
    filename : path or open file
        The ARFF file.
    label_count : int
        Number of labels.
    label_location : {"end", "start"}, default="end"
        Where the labels stand.
    input_feature_type : dtype, default="float"
        The type of ``X``.
    encode_nominal : bool, default=True
        Whether a nominal feature becomes its declared position, or the number that it spells.
    load_sparse : bool, default=False
        Has no effect: each row shows whether it is sparse.
    return_attribute_definitions : bool, default=False
        Whether to return liac-arff's ``(name, type)`` pairs too.

    Returns
    -------
    X, y : scipy.sparse.lil_matrix
        A column per attribute.
    feature_names, label_names : list of tuple
        Only if ``return_attribute_definitions``.

    See Also
    --------
    skml_weaklabel.load_arff : Load an ARFF file as a data set.
    """
    options = FileOptions(label_count=label_count, label_location=label_location, sparse=True)
    source = Source(filename, FileLimits())
    with source.blamed():
        header, read_table = open_table(source)
        attributes, labels = header.attributes, choose_labels(header, source, options).positions
        require_few_cells(source, header, labels, options, reads_text=False)
        table = read_table()
        _check_against_file(table, source, labels)
        y, _, _ = read_labels(table, labels, "nan", source.limits)
        if np.isnan(y).any():
            raise FileError(
                "a label is unknown, which an integer matrix cannot hold; use load_arff",
                table.line_of(int(np.isnan(y).any(axis=1).argmax())),
            )
        features = sorted(set(range(len(attributes))) - set(labels))
        X = _features(table, features, encode_nominal)
        result = _as_type(X, np.dtype(input_feature_type)).tolil(), sparse.lil_matrix(y, dtype=int)
    if table.weights is not None:
        warn(f"{source.name} has row weights, which only load_arff returns.")
    if not return_attribute_definitions:
        return result
    return *result, *([_definition(attributes[i]) for i in part] for part in (features, labels))


def _check_against_file(table: ArffTable, source: Source, asked: list[int]) -> None:
    header = table.header
    xml = find_xml(source.path) if source.path else None
    # A filter may have moved the labels and left -C behind; then the caller knows better.
    if not xml and (may_be_stale(header.relation) or not meka_label_count(header.relation)):
        return
    own = choose_labels(header, source, FileOptions(xml=xml)).positions
    if own != asked:
        raise FileError(
            f"label_count and label_location contradict the file's {'XML' if xml else '-C'}, "
            f"whose {len(own)} labels are {shown_list([header.attributes[i].name for i in own])}; "
            "correct them, or use load_arff"
        )


def _features(table: ArffTable, positions: list[int], encode_nominal: bool) -> Sparse:
    X = sparse.csc_matrix(table.cells[:, positions])
    spelled = {}
    for column, position in enumerate(positions):
        attribute = table.header.attributes[position]
        if attribute.kind == "string":
            raise FileError(f"{shown(attribute.name)} is a string; use load_arff", attribute.line)
        if attribute.kind == "nominal" and not encode_nominal and attribute.values != ("0", "1"):
            try:
                numbers = np.array([*map(float, attribute.values), np.nan])
            except ValueError:
                raise FileError(
                    f"the values of {shown(attribute.name)} are not numbers; pass "
                    "encode_nominal=True",
                    attribute.line,
                ) from None
            spelled[column] = numbers[np.nan_to_num(X[:, column].toarray(), nan=-1).astype(int)]
    if spelled:
        X = X.tolil()
        X[:, list(spelled)] = np.hstack(list(spelled.values()))
    return X.tocsr()


def _as_type(X: Sparse, dtype: np.dtype[Any]) -> Sparse:
    with np.errstate(invalid="ignore", over="ignore"):
        converted = X.astype(dtype)
    old, new = X.data, converted.data
    lost = np.isinf(new) != np.isinf(old) if dtype.kind == "f" else new != old
    if lost.any():
        raise FileError(
            f"the feature value {X.data[lost][0]:g} does not fit {dtype}; pass "
            "input_feature_type='float'"
        )
    return converted


def _definition(attribute: Attribute) -> tuple[str, str | list[str]]:
    if attribute.kind == "nominal":
        return attribute.name, list(attribute.values)
    return attribute.name, (attribute.detail if attribute.kind == "numeric" else "date").upper()
