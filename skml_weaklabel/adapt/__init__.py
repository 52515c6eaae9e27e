"""Classifiers that need no base."""

from ._mlknn import MLkNN
from ._propensity import PropensityClassifier

__all__ = ["MLkNN", "PropensityClassifier"]
