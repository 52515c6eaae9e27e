"""The comparison: run methods over data sets, test the differences, draw and report."""

from typing import TYPE_CHECKING

from .._core.lazy import lazy_exports
from ._choices import CLASSIFIERS as CLASSIFIERS
from ._choices import METHODS as METHODS
from ._choices import PAPER_MEASURES as PAPER_MEASURES
from ._choices import TEST_SHARE as TEST_SHARE
from ._choices import TEXT_FORMATS as TEXT_FORMATS

if TYPE_CHECKING:
    from ._compare import compare
    from ._comparison import Comparison
    from ._datasets import load_sets as load_sets
    from ._protocol import make_split as make_split
    from ._protocol import scaled as scaled
else:
    __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "._compare": ["compare"],
            "._comparison": ["Comparison"],
            "._datasets": ["load_sets"],
            "._protocol": ["make_split", "scaled"],
        },
    )

__all__ = ["Comparison", "compare"]
