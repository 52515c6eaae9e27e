"""The commands' workflows: run methods over data sets, test differences, draw and report."""

from ._compare import compare
from ._comparison import Comparison

__all__ = ["Comparison", "compare"]
