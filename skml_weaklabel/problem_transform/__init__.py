"""Recover the missing labels, then fit any base classifier."""

from ._mcwd import MCWD
from ._weak_label import WeakLabelClassifier

__all__ = ["MCWD", "WeakLabelClassifier"]
