"""Measures that leave unknown truth out."""

from ._ranking import one_error
from ._sets import f1_score, lee_liu_score

__all__ = ["f1_score", "lee_liu_score", "one_error"]
