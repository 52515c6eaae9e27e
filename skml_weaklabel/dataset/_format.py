"""What a file format must provide, for every command to work on it.

Workflows ask a file's ``Format`` what they need to know, and never go by its name.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._core.arrays import Matrix
from ._dataset import Dataset
from ._options import FileOptions

#: What a model file remembers of its training file, as plain JSON.
Layout = dict[str, Any]
#: Some arguments of ``load``, by name.
Arguments = Mapping[str, Any]
#: Under this key a layout may hold the arguments of ``load`` that found the training labels.
LABEL_ARGUMENTS = "label_arguments"
#: Under this key a layout may say that a guide gave the model other columns than the file has.
LABELS_MOVED = "labels_moved"


@dataclass(frozen=True)
class Tagged:
    """What a tagger says about some rows."""

    #: The names of each row's tags.
    tags: Sequence[Sequence[str]]
    #: More columns to write, by name. A cell is a text, a number or ``None``.
    columns: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    #: Each row's doubtful tags, if they are set apart.
    to_check: Sequence[Sequence[str]] | None = None

    @property
    def further_names(self) -> list[str]:
        """The columns to write besides that of ``tags``."""
        return [*([] if self.to_check is None else ["to_check"]), *self.columns]


@dataclass(frozen=True, eq=False)
class RowsForModels:
    """A file's tagged rows, as some models would see them."""

    #: For its labels, weights and groups. Its ``X`` is not to be used.
    data: Dataset
    #: For each model, the ``X`` that ``tag`` would hand it.
    features: list[Any]
    #: Whether a row could have any tag, and not only those that have a column.
    lists_tags: bool
    #: With these, ``load`` finds the same labels.
    label_arguments: Arguments


#: Takes the ``X`` of some rows, with the columns that the training file's ``X`` had.
Tagger = Callable[[Any], Tagged]
#: Writes a file again with these 0/1 labels, which may be sparse.
Copy = Callable[[Matrix], None]


@dataclass(frozen=True)
class Format:
    """A file format. The callers in ``_files`` have already checked the paths and the options."""

    name: str
    #: In lower case, with the dot, and without any suffix for compression.
    suffixes: tuple[str, ...]
    load: Callable[[Path, FileOptions], Dataset]
    #: ``copy(data, file, output, options)`` finds any fault that does not depend on the labels.
    copy: Callable[[Dataset, Path, Path, FileOptions], Copy]
    #: What ``tag`` must know of a data set from this format; ``None`` for any other data set.
    layout: Callable[[Dataset], Layout | None]
    #: ``tag(layout, file, output, tagger, options)``. Every layout has ``format``,
    #: ``feature_names`` and ``label_names``. ``_by_position`` describes those of no file.
    tag: Callable[[Layout, Path, Path, Tagger, FileOptions], None]
    #: ``check_tag_output(file, output, further_columns)`` refuses, by the names alone, an output
    #: that ``tag`` cannot write, or that has no place for these columns beside the tags.
    check_tag_output: Callable[[Path, Path, Sequence[str]], None]
    #: The options that ``load`` and ``tag`` both take, besides ``limits``.
    reading_options: tuple[str, ...]
    #: Those that only ``load`` takes, besides ``like``, ``label_encoding`` and ``sparse_labels``.
    load_options: tuple[str, ...] = ()
    copy_options: tuple[str, ...] = ()
    #: ``save(data, path, **options)``.
    save: Callable[..., None] | None = None
    save_options: tuple[str, ...] = ()
    #: ``companions(file, options)``: the other files that ``load`` uses.
    companions: Callable[[Path, Arguments], list[Path]] = lambda file, options: []
    #: ``companions_written(output, file, options)``: the other files that ``copy`` writes. It
    #: refuses an output that would make one of them replace an input.
    companions_written: Callable[[Path, Path, Arguments], list[Path]] = lambda *_: []
    #: Whether ``copy`` may replace the file that it reads.
    copies_in_place: bool = False
    #: Gives what ``load`` does a few rows at a time, or ``None`` for a file to be loaded whole.
    load_in_parts: Callable[[Path, FileOptions], Iterator[Dataset] | None] = lambda *_: None
    #: For a format in which ``load`` guesses what a model already knows: the columns' roles.
    load_for_models: Callable[[Path, Sequence[Layout], FileOptions], RowsForModels] | None = None
    #: The names in a table's header.
    column_names: Callable[[Path, Sequence[Layout], FileOptions], list[str]] = lambda *_: []
    #: Whether its rows always list their tags, and have no cell for each label.
    lists_tags: bool = False
