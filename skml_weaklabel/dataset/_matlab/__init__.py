"""MATLAB files up to version 7.

``variables`` reads the matrices and tells them apart, ``load`` makes a ``Dataset`` of them, and
``write`` copies the file with other labels.
"""

from .._format import Format
from .load import NAME, SUFFIXES, layout, load
from .write import copy, tag

FORMAT = Format(
    NAME, SUFFIXES, load, copy, layout, tag, ("ignore",), load_options=("labels", "labels_in")
)
