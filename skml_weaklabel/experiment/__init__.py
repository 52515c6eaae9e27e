"""The comparison: run methods over data sets, test the differences, draw and report."""

from ._compare import compare
from ._comparison import Comparison
from ._protocol import Split as Split
from ._protocol import make_split as make_split

__all__ = ["Comparison", "compare"]
