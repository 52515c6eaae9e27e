"""Multi-label learning with missing labels, for scikit-multilearn and scikit-learn."""

from typing import TYPE_CHECKING

from ._core.lazy import lazy_exports
from ._version import __version__

if TYPE_CHECKING:
    from ._core.notices import WeakLabelWarning
    from ._register import register
    from .adapt import PropensityClassifier
    from .dataset import load, load_arff
    from .problem_transform import MCWD, WeakLabelClassifier
    from .review import Review
else:
    __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "._core.notices": ["WeakLabelWarning"],
            "._register": ["register"],
            ".adapt": ["PropensityClassifier"],
            ".dataset": ["load", "load_arff"],
            ".problem_transform": ["MCWD", "WeakLabelClassifier"],
            ".review": ["Review"],
        },
    )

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
