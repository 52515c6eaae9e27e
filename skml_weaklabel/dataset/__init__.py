"""Files in and out, statistics, and hiding labels."""

from ._arff.errors import ArffError, ArffLimits
from ._dataset import Dataset
from ._hide import hide_labels
from ._load import load_arff
from ._mosaics import make_digit_mosaics

__all__ = ["ArffError", "ArffLimits", "Dataset", "hide_labels", "load_arff", "make_digit_mosaics"]
