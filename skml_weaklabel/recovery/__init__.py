"""Complete a label matrix."""

from ._mcwd import MCWDRecoverer

__all__ = ["MCWDRecoverer"]
