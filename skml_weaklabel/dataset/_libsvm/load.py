"""Loading a LibSVM file."""

from dataclasses import dataclass, field
from pathlib import Path

from scipy import sparse

from ..._core.messages import with_options
from ..._core.notices import warn
from ..._core.parameters import NONE, one_of
from ..._io.errors import FileError
from ..._io.source import Source
from ..._io.text_files import without_compression_suffix
from ..._labels.size import prefers_sparse
from ..._labels.tags import tag_matrix
from .._dataset import Dataset
from .._format import Layout
from .._label_values import dense_labels, require_few_labels
from .._options import FileOptions
from .._original import Original, original_of
from .rows import LibsvmReader

NAME = "LibSVM"
SUFFIXES = (".svm", ".libsvm", ".svmlight", ".xc")


@dataclass(frozen=True)
class LibsvmOrigin:
    """What a data set remembers of its file. Users' pickles hold it, so its name stays."""

    #: The index of the first feature, 0 or 1.
    first_index: int
    codec: str
    original: Original | None = field(default=None, compare=False, repr=False)


def load(path: Path, options: FileOptions) -> Dataset:
    (NONE | one_of("positive_only", "nan")).check("label_encoding", options.label_encoding)
    source = Source(path, options.limits, options.encoding)
    reader = LibsvmReader(source)
    blocks, labels, seen = [], [], set[int]()
    for chunk in reader.chunks(options.chunk_rows):
        blocks.append(chunk.X)
        labels.extend(chunk.labels)
        if options.like is None:
            seen.update(*chunk.labels)
            _require_room(reader, (len(labels), len(seen)), options)
    end = max(block.shape[1] for block in blocks)
    for block in blocks:
        block.resize(block.shape[0], end)
    X = sparse.vstack(blocks, format="csr")

    stated = options.first_index
    if (like := options.like) is not None:
        if not isinstance(origin := getattr(like, "_origin", None), LibsvmOrigin):
            raise ValueError("like must be a Dataset that was loaded from a LibSVM file.")
        width, names = like.X.shape[1], like.label_names
        first, feature_names = origin.first_index, like.feature_names
        X = TrainedFeatures(reader, first, width, stated).of(X)
    else:
        lowest = 0 if reader.counts or (X.indices == 0).any() else 1
        first = lowest if stated is None else stated
        if X.data[X.indices < first].any():
            advice = with_options("lower `first_index=`, or leave it out")
            raise FileError(f"a feature's index is below {first}; " + advice, file=source.name)
        width = max((reader.counts.features if reader.counts else end) - first, 0)
        numbers = range(reader.counts.labels) if reader.counts else sorted(seen)
        names = list(map(str, numbers))
        with source.blamed():
            source.limits.enforce("attributes", width + len(names))
        feature_names = [f"x{index}" for index in range(first, first + width)]
        X = _columns(X, first, width)
    if not names or not width:
        raise FileError(f"no row has a {'feature' if names else 'label'}", file=source.name)

    y, _ = tag_matrix((map(str, row) for row in labels), names)
    sparse_labels = prefers_sparse(options.sparse_labels, y.shape)
    data = Dataset(
        X,
        y if sparse_labels else dense_labels(y, path, source.limits),
        feature_names,
        names,
        label_encoding=options.label_encoding,
        name=without_compression_suffix(path).stem,
        sparse_labels=sparse_labels,
    )
    data._origin = LibsvmOrigin(first, source.encoding.codec, original_of(data, source))
    return data


def _require_room(reader: LibsvmReader, so_far: tuple[int, int], options: FileOptions) -> None:
    """Refuse too many labels as soon as the rows so far show it."""
    counts, limits = reader.counts, reader.source.limits
    with reader.source.blamed():
        limits.enforce("attributes", so_far[1])
        if not options.sparse_labels:
            require_few_labels((counts.rows, counts.labels) if counts else so_far, limits)


@dataclass
class TrainedFeatures:
    """Gives the rows of a second file the columns of the training file."""

    reader: LibsvmReader
    #: The training file's first index, and its number of features.
    first: int
    width: int
    #: The index that the first of those has in this file, if the user said so.
    stated: int | None
    _has_index_0: bool = False

    def of(self, X: sparse.csr_matrix) -> sparse.csr_matrix:
        if self.stated is None:
            self._require_same_numbering(X)
        first = self.first if self.stated is None else self.stated
        if X.data[(X.indices < first) | (X.indices >= first + self.width)].any():
            warn("Features that the training file lacks are left out.")
        return _columns(X, first, self.width)

    def _require_same_numbering(self, X: sparse.csr_matrix) -> None:
        self._has_index_0 |= bool((X.indices == 0).any())
        if self.first == 1 and self._has_index_0:
            sign, other = "has the index 0, and the training file counts from 1", 0
        elif self.first == 0 and not (self._has_index_0 or self.reader.counts):
            if X.indices.max(initial=0) != self.width:
                return
            sign, other = "seems to count its features from 1, and the training file from 0", 1
        else:
            return
        advice = (
            f"pass `first_index={self.first}` if an index means the same feature in both, or "
            f"`first_index={other}` if this file counts from {other}"
        )
        raise FileError(f"this file {sign}; " + with_options(advice), file=self.reader.source.name)


def _columns(X: sparse.csr_matrix, first: int, width: int) -> sparse.csr_matrix:
    X.resize(X.shape[0], first + width)
    return X[:, first:]


def layout(data: Dataset) -> Layout | None:
    origin = data._origin
    return {"first_index": origin.first_index} if isinstance(origin, LibsvmOrigin) else None
