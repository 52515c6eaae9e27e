"""Multi-label learning with missing labels, for scikit-multilearn and scikit-learn."""

from ._core.notices import WeakLabelWarning
from ._register import register
from ._version import __version__
from .adapt import PropensityClassifier
from .dataset import load, load_arff
from .problem_transform import MCWD, WeakLabelClassifier
from .review import Review

__all__ = [
    "MCWD",
    "PropensityClassifier",
    "Review",
    "WeakLabelClassifier",
    "WeakLabelWarning",
    "__version__",
    "load",
    "load_arff",
    "register",
]
