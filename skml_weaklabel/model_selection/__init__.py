"""Splits and scorers that understand unknown cells."""

from ._kfold import WeakLabelKFold
from ._scorer import weak_label_scorer

__all__ = ["WeakLabelKFold", "weak_label_scorer"]
