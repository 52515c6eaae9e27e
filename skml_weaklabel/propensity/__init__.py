"""The propensity method, in three steps.

1. Score (``_score``): how likely is each cell to be recorded, judged without its own label?
2. Model what is missing (``_missing``): what share of the true labels was recorded?
3. Decide (``_decide``): how likely is each cell to be relevant, and where is the cut?

``_analysis`` runs them in order.
"""

from ._analysis import PROPENSITY_RULES as PROPENSITY_RULES
from ._analysis import Analysis as Analysis
from ._analysis import analyse as analyse
from ._analysis import shared_learner as shared_learner
from ._cells import Cells as Cells
from ._cells import best_cells as best_cells
from ._decide import f1_thresholds
from ._decide import if_unseen as if_unseen
from ._first_release import probability_by_first_release as probability_by_first_release
from ._training import Training as Training

__all__ = ["f1_thresholds"]
