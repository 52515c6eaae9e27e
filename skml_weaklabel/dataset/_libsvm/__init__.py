"""LibSVM files, and the extreme-classification format, which adds a line of counts to them.

``rows`` reads the lines in chunks, ``load`` makes a ``Dataset`` of them, and ``write`` copies the
lines with other labels. ``index_check`` looks ahead for a feature past the limit, and
``by_position`` finds the features of a model that no file trained.
"""

from .._format import Format
from .load import NAME, SUFFIXES, layout, load
from .write import check_tag_output, copy, save, tag

FORMAT = Format(
    NAME,
    SUFFIXES,
    load,
    copy,
    layout,
    tag,
    check_tag_output,
    reading_options=("encoding", "first_index"),
    save=save,
    lists_tags=True,
)
