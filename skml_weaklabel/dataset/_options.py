"""The arguments that say how to read or write a file, in one object for every format."""

from collections.abc import Sequence
from dataclasses import dataclass

from .._core.messages import with_options
from .._core.parameters import BOOLEAN, NONE, check_values, integer, number, one_of
from .._io.limits import FileLimits
from .._io.source import PathOrFile
from .._labels.size import SparseChoice
from ._dataset import Dataset
from ._names import Names

_RULES = {
    "header_row": NONE | integer(0),
    "row_per_tag": NONE | BOOLEAN,
    "label_threshold": NONE | number(0),
    "odd_rows": NONE | one_of("keep", "skip"),
    "unreadable": NONE | one_of("empty"),
    "decimal": NONE | one_of(".", ","),
    "date_order": NONE | one_of("day-first", "month-first"),
    "label_count": NONE | integer(1),
    "label_location": one_of("start", "end"),
    "sparse": NONE | BOOLEAN,
    "labels_in": NONE | one_of("rows", "columns"),
    "features_in": NONE | one_of("rows", "columns"),
    "first_index": NONE | integer(0),
    "chunk_rows": integer(1),
}


@dataclass(frozen=True)
class FileOptions:
    """The functions of ``_files`` and ``load_arff`` describe these. A ``Format`` takes some."""

    labels: Names = None
    id_columns: Names = None
    ignore: Names = None
    text: Names = None
    groups: str | None = None
    tag_separator: str | None = None
    encoding: str | None = None
    sparse_labels: SparseChoice = False
    like: Dataset | None = None
    separator: str | None = None
    decimal: str | None = None
    date_order: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    row_per_tag: bool | None = None
    label_threshold: float | None = None
    odd_rows: str | None = None
    unreadable: str | None = None
    label_encoding: str | None = None
    limits: FileLimits | None = None
    xml: PathOrFile | None = None
    label_names: Sequence[str] | None = None
    label_count: int | None = None
    label_location: str = "end"
    sparse: bool | None = None
    labels_in: str | None = None
    features_in: str | None = None
    first_index: int | None = None
    chunk_rows: int = 2000
    overwrite: bool = False
    added_column: str | None = None

    def __post_init__(self) -> None:
        check_values(vars(self), _RULES)
        if self.n_label_choices > 1:
            raise ValueError(with_options("Give only one of xml, label_names and `label_count`."))
        names = self.label_names
        if names is not None and (isinstance(names, str) or not len(names)):
            raise ValueError("label_names must be a list of at least one attribute name.")

    @property
    def n_label_choices(self) -> int:
        """In how many ways the arguments say which attributes are the labels."""
        return sum(value is not None for value in (self.xml, self.label_names, self.label_count))
