"""Complete a label matrix."""

from ._mcwd import MCWDRecoverer
from ._propensity import PropensityRecoverer
from ._suggest import suggest_labels

__all__ = ["MCWDRecoverer", "PropensityRecoverer", "suggest_labels"]
