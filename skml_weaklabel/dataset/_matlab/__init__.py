"""MATLAB files up to version 7.

``content`` reads the matrices once ``structure`` has checked them, ``variables`` tells them apart,
``load`` makes a ``Dataset`` of them, and ``write`` copies the file with other labels.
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
    reading_options=("ignore", "features_in"),
    load_options=("labels", "labels_in"),
    save=save,
)
