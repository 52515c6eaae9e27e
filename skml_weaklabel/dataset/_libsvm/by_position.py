"""Whether a LibSVM file has the features of a model that was fitted on a bare matrix."""

from ..._core.messages import with_options
from ..._io.errors import FileError
from ..._io.source import Source
from .._by_position import require_numbers_by_position
from .._format import Layout
from .._options import FileOptions
from .load import NAME
from .rows import LibsvmReader


def first_index_for(layout: Layout, source: Source, options: FileOptions) -> int:
    """Return the index of the model's first feature. Only the whole file can tell it."""
    with source.blamed():
        require_numbers_by_position(layout, NAME)
    reader, lowest, end = LibsvmReader(source), 1, 0
    for chunk in reader.chunks(options.chunk_rows):
        lowest, end = chunk.X.indices.min(initial=lowest), max(end, chunk.X.shape[1])
    if reader.counts:
        lowest, end = 0, reader.counts.features
    first = int(lowest) if options.first_index is None else options.first_index
    width, found = len(layout["feature_names"]), max(end - first, 0)
    # Zeros are not written, so new rows may well lack the last features.
    may_be_zeros = found < width and not reader.counts
    if found == width or (may_be_zeros and options.first_index is not None):
        return first
    advice = "Give it the features that the model was fitted on."
    if may_be_zeros:
        advice = "If the others are 0 in all its rows, state the index of the first feature, as "
        advice += "`first_index=0` or `first_index=1`."
    cause = f"the model needs {width} features, but counted from {first} the file has {found}. "
    raise FileError(cause + with_options(advice), file=source.name)
