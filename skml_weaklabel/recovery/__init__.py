"""Complete a label matrix."""

from ._base import BaseRecoverer
from ._chung import ChungRecoverer
from ._mcwd import MCWDRecoverer
from ._mlml import MLMLRecoverer
from ._propensity import PropensityRecoverer
from ._suggest import suggest_labels
from ._well import WELLRecoverer

__all__ = [
    "ChungRecoverer",
    "MCWDRecoverer",
    "MLMLRecoverer",
    "PropensityRecoverer",
    "WELLRecoverer",
    "suggest_labels",
]
