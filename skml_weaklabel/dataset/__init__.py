"""Files in and out, statistics, and hiding labels."""

from ._arff.errors import ArffError, ArffLimits
from ._dataset import Dataset
from ._describe import describe
from ._fetch import fetch_dataset
from ._hide import SCHEMES as SCHEMES
from ._hide import default_cap as default_cap
from ._hide import hide_labels
from ._host import load_from_arff
from ._load import load_arff
from ._mosaics import make_digit_mosaics
from ._save import save_arff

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
