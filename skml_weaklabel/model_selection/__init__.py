"""Splits and scorers that understand unknown cells."""

from ._kfold import WeakLabelKFold
from ._measures import POSITIVE_ONLY_MEASURES, weak_criterion, weak_score
from ._predict import cross_val_predict
from ._scorer import weak_label_scorer
from ._tuned import TunedThresholds

__all__ = ["TunedThresholds", "WeakLabelKFold", "cross_val_predict", "weak_label_scorer"]
