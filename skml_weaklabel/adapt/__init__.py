"""Classifiers that need no base."""

from ._brknn import BRkNN
from ._fasttag import FastTag
from ._mlknn import MLkNN
from ._propensity import PropensityClassifier, prediction_of
from ._smile import SMILE

__all__ = ["SMILE", "BRkNN", "FastTag", "MLkNN", "PropensityClassifier"]
