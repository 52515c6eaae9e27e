"""MATLAB files up to version 7.

``content`` reads the matrices once ``structure`` has checked them, ``variables`` tells them apart,
``load`` makes a ``Dataset`` of them, and ``write`` copies the file with other labels.
"""

from .._format import Format
from .load import NAME, SUFFIXES, layout, load
from .write import copy, save, tag

FORMAT = Format(
    NAME,
    SUFFIXES,
    load,
    copy,
    layout,
    tag,
    reading_options=("ignore", "features_in"),
    load_options=("labels", "labels_in"),
    save=save,
)
