"""Classifiers that need no base."""

from ._brknn import BRkNN
from ._fasttag import FastTag
from ._glocal import GLOCAL
from ._large_loss import LargeLoss
from ._lsml import LSML
from ._mlknn import MLkNN
from ._propensity import PropensityClassifier
from ._role import ROLE
from ._smile import SMILE

__all__ = [
    "GLOCAL",
    "LSML",
    "ROLE",
    "SMILE",
    "BRkNN",
    "FastTag",
    "LargeLoss",
    "MLkNN",
    "PropensityClassifier",
]
