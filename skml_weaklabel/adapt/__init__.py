"""Classifiers that need no base classifier."""

from ._mlknn import MLkNN

__all__ = ["MLkNN"]
