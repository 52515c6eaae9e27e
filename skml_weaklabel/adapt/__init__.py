"""Classifiers that need no base."""

from ._brknn import BRkNN
from ._fasttag import FastTag
from ._mlknn import MLkNN
from ._propensity import PropensityClassifier
from ._smile import SMILE

__all__ = ["SMILE", "BRkNN", "FastTag", "MLkNN", "PropensityClassifier"]
