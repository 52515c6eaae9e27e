"""What a file format must provide, for every command to work on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from .._core.arrays import Matrix
from ._dataset import Dataset

#: What a model file remembers of its training file, as plain JSON.
Layout = dict[str, Any]
#: The arguments of ``load`` that tell how to read a file.
Options = Mapping[str, Any]


@dataclass(frozen=True)
class Tagged:
    """What a tagger says about some rows."""

    #: The names of each row's tags.
    tags: Sequence[Sequence[str]]
    #: More columns to write, by name. A cell is a text, a number or ``None``.
    columns: Mapping[str, Sequence[Any]] = field(default_factory=dict)


#: Takes the ``X`` of some rows, with the columns that the training file's ``X`` had.
Tagger = Callable[[Any], Tagged]


class Copy(Protocol):
    def write(self, labels: Matrix) -> None:
        """Write the file again with these 0/1 labels, which may be sparse."""


@dataclass(frozen=True)
class Format:
    """A file format. The callers in ``_files`` have already checked the paths."""

    name: str
    #: In lower case, with the dot, and without any suffix for compression.
    suffixes: tuple[str, ...]
    #: ``load(path, **options)`` gets only the options that the user gave. One that its signature
    #: does not name is refused before the call. ``sparse_labels`` may be ``"auto"``.
    load: Callable[..., Dataset]
    #: ``copy(data, file, output, *, overwrite, limits)``, and ``added_column`` if it names that.
    copy: Callable[..., Copy]
    #: ``save(data, path, **options)``.
    save: Callable[..., None] | None = None
    #: What ``tag`` must know of a data set from this format; ``None`` for any other data set.
    layout: Callable[[Dataset], Layout | None] = lambda data: None
    #: ``tag(layout, file, output, tagger, *, chunk_rows, progress, **options)`` returns the number
    #: of rows, and calls ``progress`` with the number of rows in each chunk. Every layout has
    #: ``format``, ``feature_names`` and ``label_names``. Options are passed as to ``load``.
    tag: Callable[..., int] | None = None
    #: ``companions(file, options)``: the other files that ``load`` uses.
    companions: Callable[[Path, Options], list[Path]] = lambda file, options: []
    #: ``companions_written(output, file, options)``: the other files that ``copy`` writes. It
    #: refuses an output that would make one of them replace an input.
    companions_written: Callable[[Path, Path, Options], list[Path]] = lambda *_: []
    #: Whether ``copy`` may replace the file that it reads.
    copies_in_place: bool = False
    #: The method of ``recover`` if the user names none.
    default_recoverer: str = "propensity"
