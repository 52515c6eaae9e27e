"""The comparison: run methods over data sets, test the differences, draw and report."""

from ._compare import compare
from ._comparison import Comparison
from ._datasets import load_pooled as load_pooled
from ._methods import CLASSIFIERS as CLASSIFIERS
from ._methods import METHODS as METHODS
from ._protocol import TEST_SHARE as TEST_SHARE
from ._protocol import Split as Split
from ._protocol import make_split as make_split
from ._protocol import scaled as scaled
from ._settings import PAPER_MEASURES as PAPER_MEASURES
from ._settings import WRONG_SCHEMES as WRONG_SCHEMES
from ._tables import TEXT_FORMATS as TEXT_FORMATS
from ._truth import load_tags as load_tags
from ._truth import load_truth as load_truth

__all__ = ["Comparison", "compare"]
