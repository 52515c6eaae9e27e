"""Our warnings that are also scikit-learn's, apart from ``notices`` since it is slow to import."""

from sklearn import exceptions

from .notices import WeakLabelWarning


class ConvergenceWarning(WeakLabelWarning, exceptions.ConvergenceWarning):
    """An iteration stopped at its limit."""


class UndefinedMetricWarning(WeakLabelWarning, exceptions.UndefinedMetricWarning):
    """A measure has no value for some of its input."""
