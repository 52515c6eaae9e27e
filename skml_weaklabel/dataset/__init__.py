"""Files in and out, statistics, and hiding labels."""

from ._arff import ArffError, ArffLimits, load_arff, load_from_arff, save_arff
from ._arff import RelabelledCopy as RelabelledCopy
from ._dataset import Dataset
from ._dataset import ancestry as ancestry
from ._describe import describe
from ._fetch import fetch_dataset
from ._hide import SCHEMES as SCHEMES
from ._hide import default_cap as default_cap
from ._hide import hide_labels
from ._mosaics import make_digit_mosaics

__all__ = [
    "ArffError",
    "ArffLimits",
    "Dataset",
    "describe",
    "fetch_dataset",
    "hide_labels",
    "load_arff",
    "load_from_arff",
    "make_digit_mosaics",
    "save_arff",
]
