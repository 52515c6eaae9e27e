"""The comparison: run methods over data sets, test the differences, draw and report."""

from typing import TYPE_CHECKING

from .._core.lazy import lazy_exports
from ._choices import CLASSIFIERS, METHODS, PAPER_MEASURES, TEST_SHARE, TEXT_FORMATS

if TYPE_CHECKING:
    from ._compare import compare
    from ._comparison import Comparison
    from ._datasets import load_sets
    from ._planning import check_control
    from ._protocol import make_split, scaled
    from ._sweep import sweep
    from ._sweep_result import Sweep
else:
    __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "._compare": ["compare"],
            "._comparison": ["Comparison"],
            "._datasets": ["load_sets"],
            "._planning": ["check_control"],
            "._protocol": ["make_split", "scaled"],
            "._sweep": ["sweep"],
            "._sweep_result": ["Sweep"],
        },
    )

__all__ = ["Comparison", "Sweep", "compare", "sweep"]
