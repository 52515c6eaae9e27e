"""What a file format must provide, for every command to work on it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from .._core.arrays import Matrix
from ._dataset import Dataset

#: What a model file remembers of its training file, as plain JSON.
Layout = dict[str, Any]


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
    #: does not name is refused before the call.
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
