"""Loading a large file as a sample in memory, and its other rows in batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from .._core.arrays import Array, Matrix
from .._core.process import keeps_process_settings
from .._labels.guide import Guide
from .._labels.merging import Merging
from .._labels.size import SparseChoice, prefers_sparse
from . import _sizes
from ._batches import Batches, compact, joined, with_dense_labels
from ._dataset import Dataset
from ._files import how_to_load, require_groups
from ._guide import with_guide
from ._new_tags import with_new_tags, with_unknown_labels
from ._origins import taken_origin
from ._sample_rows import sample_rows
from ._spool import Spool

#: Takes some rows and their positions in the file, and tells for each whether it is needed.
RowTest = Callable[[Dataset, Array], Array]
_BYTES_OF_A_NUMBER = 8


@dataclass(frozen=True, eq=False)
class Sample:
    """Some of a file's rows, in the file's order."""

    data: Dataset
    #: Where each row stands among all of the file's.
    positions: Array
    #: ``None`` if there are none.
    other_rows: Batches | None = None
    #: With a guide, what that has made of the labels, and the same rows as they were before.
    merging: Merging | None = None
    _unmerged: Dataset | None = None

    @property
    def guide(self) -> Guide:
        return self.merging.guide if self.merging else Guide()

    @property
    def as_loaded(self) -> Dataset:
        """The rows with the file's own labels, by which they are named and written."""
        return self._unmerged or self.data

    @classmethod
    def of_all(cls, data: Dataset) -> "Sample":
        return cls(data, np.arange(data.y.shape[0]))

    @property
    def n_rows_in_file(self) -> int:
        return len(self.positions) + (self.other_rows.n_rows if self.other_rows else 0)

    def whole_file(self) -> Iterator[Dataset]:
        yield self.data
        yield from self.other_rows or ()

    def with_new_tags(self, names: Sequence[str]) -> "Sample":
        """Return the sample with a further label for each name, which is unknown in every row."""
        widen = partial(with_unknown_labels, names=names)
        others = self.other_rows and self.other_rows.changed(widen)
        return replace(self, data=with_new_tags(self.data, names), other_rows=others)

    def with_guide(self, merging: Merging) -> "Sample":
        """Return the sample with the labels that a guide makes of its own."""
        merge = partial(with_guide, merging=merging)
        others = self.other_rows and self.other_rows.changed(merge)
        return Sample(merge(self.data), self.positions, others, merging, self.data)


@keeps_process_settings
def load_sample(
    path: Path,
    seed: int | np.random.RandomState | None = 0,
    is_required: RowTest | None = None,
    **arguments: Any,
) -> Sample:
    """Read a file as ``load`` does with these ``arguments``, and hold only a sample of a large one.

    All of the file is read, so any fault in it is raised here.
    """
    form, options = how_to_load(path, **arguments)
    if (streamed := form.load_in_parts(path, options)) is not None:
        parts = _Parts(_with_groups_checked(streamed, path, options.groups))
        if not _sizes.is_small(parts.n_rows, parts.n_bytes):
            return _sample_of(parts, seed, is_required, options.sparse_labels)
    data = form.load(path, options)
    require_groups(data, path, options.groups)
    (n_rows, n_labels), n_bytes = data.y.shape, _size_of(data.X)
    if _sizes.is_small(n_rows, n_bytes) or n_labels > _sizes.MOST_LABELS:
        return Sample.of_all(data)
    # The origin holds the file's bytes, which no part should carry to disk.
    rows, step = replace(data, _origin=None), _sizes.rows_in_batch(n_rows, n_bytes)
    parts = _Parts(rows.take(slice(start, start + step)) for start in range(0, n_rows, step))
    sample = _sample_of(parts, seed, is_required, options.sparse_labels)
    return replace(sample, data=replace(sample.data, _origin=taken_origin(data, sample.positions)))


class _Parts(Spool[Dataset]):
    """All rows of a file, in its order."""

    def __init__(self, parts: Iterable[Dataset]) -> None:
        super().__init__()
        self.n_rows = self.n_bytes = 0
        for part in parts:
            self.append(compact(part))
            self.n_rows += part.y.shape[0]
            self.n_bytes += _size_of(part.X)

    def with_positions(self) -> Iterator[tuple[Dataset, Array]]:
        start = 0
        for part in self:
            yield part, start + np.arange(part.y.shape[0])
            start += part.y.shape[0]

    def where(self, is_kept: Array) -> Iterator[Dataset]:
        pairs = ((part, is_kept[positions]) for part, positions in self.with_positions())
        return (part.take(own) for part, own in pairs if own.any())


def _sample_of(
    parts: _Parts,
    seed: int | np.random.RandomState | None,
    is_required: RowTest | None,
    sparse_labels: SparseChoice,
) -> Sample:
    if isinstance(seed, np.random.RandomState):
        seed = seed.randint(2**31)
    rng = np.random.default_rng(seed)
    required = np.zeros(parts.n_rows, dtype=bool)
    if is_required is not None:
        required = np.concatenate([is_required(*pair) for pair in parts.with_positions()])
    size = _sizes.rows_in_sample(parts.n_rows, parts.n_bytes)
    is_in_sample = sample_rows(parts, size, required, rng)

    other_rows = None
    if n_others := int(np.count_nonzero(~is_in_sample)):
        batch_rows = _sizes.rows_in_batch(parts.n_rows, parts.n_bytes)
        other_rows = Batches(parts.where(~is_in_sample), n_others, batch_rows, rng)
    data = joined(list(parts.where(is_in_sample)))
    if not prefers_sparse(sparse_labels, data.y.shape):
        data = with_dense_labels(data)
    return Sample(data, np.flatnonzero(is_in_sample), other_rows)


def _with_groups_checked(
    parts: Iterable[Dataset], path: Path, column: str | None
) -> Iterator[Dataset]:
    n_rows = 0
    for part in parts:
        require_groups(part, path, column, n_rows)
        n_rows += part.y.shape[0]
        yield part


def _size_of(X: Matrix) -> int:
    """Return about how many bytes the features take in a text file."""
    if not isinstance(X, pd.DataFrame):
        return _BYTES_OF_A_NUMBER * int((X != 0).sum())
    texts = X.select_dtypes(["object", "string"])
    n_letters = sum(int(column.astype("string").str.len().sum()) for _, column in texts.items())
    return n_letters + _BYTES_OF_A_NUMBER * (X.size - texts.size)
