"""Saving Mulan and MEKA files."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import pandas as pd
import scipy.sparse

from ..._core.notices import warn
from ..._core.parameters import BOOLEAN, NONE, one_of
from ..._io.errors import FileError
from ..._io.limits import FileLimits
from ..._io.text_files import Encoding, atomic_text
from ..._io.writing import exists_error, is_stream, require_folder_of, write_text
from ..._labels.hierarchy import ancestors, parents_of, raise_parents
from ...preprocessing import with_vectors_as_text
from .._dataset import Dataset
from .._origins import warn_of_lost_groups
from .dialects import Parents, find_xml, format_xml, own_xml, read_xml
from .identifier_marks import with_marks
from .restore import restored
from .schema import Schema, schema_of
from .tabulate import tabulate
from .writer import format_table


def save_arff(
    dataset: Dataset,
    path: str | os.PathLike[str],
    dialect: str = "mulan",
    *,
    sparse: bool | None = None,
    overwrite: bool = True,
) -> None:
    """Write a data set as UTF-8 ARFF, atomically.

    Labels are declared ``{0,1}``, the one form that Mulan and MEKA share, with ``?`` for unknown.
    Names, nominal values, dates, identifiers, weights and header comments are kept. A feature
    whose values no longer fit its declaration, after scaling say, is written as numeric. A data
    set from :func:`load` also keeps its ignored attributes, and the spelling of each number.

    Parameters
    ----------
    dataset : Dataset
        What to write.
    path : path
        The ARFF file; a ``.gz``, ``.bz2`` or ``.xz`` suffix compresses it.
    dialect : {"mulan", "meka"}, default="mulan"
        Mulan names the labels in an XML file beside the ARFF, where a label can have only one
        parent. MEKA counts them in the relation name, and cannot hold a hierarchy.
    sparse : bool, optional
        Whether to write sparse rows. By default, if ``dataset.X`` is sparse.
    overwrite : bool, default=True
        If false, an existing ARFF file, or an XML file with other labels, is an error.

    See Also
    --------
    skml_weaklabel.load_arff : Load an ARFF file as a data set.
    skml_weaklabel.dataset.save : Write a file of any supported format.

    Notes
    -----
    Since labels are declared ``{0,1}``, a complete ``{-1,1}`` file loads again as
    ``"positive_only"``. A Clus hierarchy becomes an attribute for each class.

    Ignored attributes and spellings are kept only while the rows can be traced to their file, as
    after ``take`` but not after ``stack``. Otherwise a warning names what is lost.

    Weka reads these files, though version 3.6 knows no attribute weights. liac-arff has no weights
    or dates, keeps escapes in names, and drops a quote at either end of one.
    """
    one_of("mulan", "meka").check("dialect", dialect)
    (NONE | BOOLEAN).check("sparse", sparse)
    if not isinstance(dataset, Dataset):
        raise TypeError("save_arff takes a Dataset, then a path. Make one with Dataset(X, y).")
    # Checks fields that were assigned after the data set was made.
    given = replace(dataset)
    dataset, loaded = restored(given)
    dataset = _with_matrix(dataset)
    destination = Destination(Path(path).expanduser(), dataset, dialect, overwrite)
    _warn_of_losses(dataset, dialect)
    if loaded is None:
        warn_of_lost_groups(dataset, Path(path))
    as_sparse = scipy.sparse.issparse(dataset.X) if sparse is None else sparse
    table = tabulate(dataset, dialect, as_sparse)
    table = replace(table, header=with_marks(table.header, given))
    spellings = None if loaded is None else loaded.spellings(table.header)
    destination.write(format_table(table, spellings))


class Destination:
    """An ARFF path and its label file, checked before anything is computed or written."""

    def __init__(self, path: Path, data: Dataset, dialect: str, overwrite: bool) -> None:
        require_folder_of(path)
        self.path = path
        self.xml = None
        if is_stream(path):
            # A pipe or a device has no folder of its own for a label file.
            return
        if dialect == "meka":
            found = find_xml(path)
            if found and set(_labels_in(found)) != set(data.label_names):
                raise FileExistsError(
                    f"{found} names other labels, and would override -C when {path.name} is "
                    "loaded. Remove it, or save under another name."
                )
        elif dialect == "mulan" and _labels_in(own_xml(path)) != (parents := _single_parents(data)):
            self.xml = format_xml(parents)
        for target in [path, own_xml(path)] if self.xml else [path]:
            if not overwrite and target.exists():
                raise exists_error(target)

    def write(self, lines: Iterable[str], encoding: Encoding | None = None) -> None:
        with atomic_text(self.path, encoding) as file:
            file.writelines(lines)
            # Last, so that a fault in the rows leaves both old files as they were.
            if self.xml:
                write_text(own_xml(self.path), self.xml)


def _with_matrix(data: Dataset) -> Dataset:
    """Return a data set whose ``X`` is a matrix, in which a table's texts are identifiers."""
    if not (isinstance(data.X, pd.DataFrame) and data.roles):
        return data
    categories = {name: "category" for name in data.X if data.roles.get(name) == "category"}
    plain = replace(
        data, X=with_vectors_as_text(data.X).astype(categories), roles={}, feature_names=None
    )
    if isinstance(data._origin, Schema) and (of_frame := schema_of(plain)):
        plain._origin = _as_declared(of_frame, data._origin)
    return plain


def _as_declared(of_frame: Schema, of_file: Schema) -> Schema:
    """Return the file's schema, but with the frame's columns where those are new or differ."""
    declared = {each.name: each for each in of_file.header.attributes}
    features = [of_frame.header.attributes[position] for position in of_frame.features]
    declared |= {each.name: each for each in features if declared.get(each.name) != each}
    names, labels = {each.name for each in features}, set(of_frame.names(of_frame.labels))
    return replace(
        of_file,
        header=replace(of_file.header, attributes=tuple(declared.values())),
        labels=tuple(i for i, name in enumerate(declared) if name in labels),
        set_aside=tuple(
            i for i, name in enumerate(declared) if name not in names and name not in labels
        ),
    )


def _single_parents(data: Dataset) -> Parents:
    parents: Parents = dict.fromkeys(data.label_names)
    for child, own in parents_of(data.hierarchy).items():
        if len(set(own)) > 1:
            raise ValueError(
                f"The label {child!r} has the parents {sorted(set(own))}, but Mulan's XML cannot "
                "hold a label with more than one. Keep one parent for each label, or "
                "save dataclasses.replace(data, hierarchy={}) and store the hierarchy apart."
            )
        parents[child] = own[0] if own else None
    return parents


def _labels_in(xml: Path) -> Parents:
    try:
        return read_xml(xml, FileLimits())
    except (FileError, FileNotFoundError):
        return {}


def _warn_of_losses(data: Dataset, dialect: str) -> None:
    if dialect == "meka":
        if data.hierarchy:
            warn("MEKA files cannot hold the label hierarchy.")
    elif len(data.label_names) < 2:
        warn("Mulan will not load this file, since it needs at least two labels.")
    elif (above := ancestors(data.hierarchy, data.label_names, len(data.label_names))) is not None:
        relevant = scipy.sparse.csr_matrix(data.y == 1, dtype=float)
        if raise_parents(relevant, above).sum() > relevant.sum():
            warn("Some rows have a label without its parent, so Mulan will refuse this file.")
