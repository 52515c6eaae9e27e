"""The propensity method: one model, with a folder for each of its four steps.

The public functions offer the steps after scoring to anyone who has out-of-sample probabilities
of their own.
"""

from ._answers.posterior import Posterior
from ._answers.questions import (
    cells_needed,
    choose_cells,
    choose_cells_of,
    choose_rows,
    rows_by_mistake_in,
    rows_by_mistakes,
    rows_needed,
    suggested_labels,
)
from ._answers.selection import without_picked
from ._cells import best_cells
from ._compiled import compilation_timer
from ._deciding.predictor import Prediction, Predictor
from ._deciding.reasons import Explainer
from ._deciding.thresholds import f1_thresholds
from ._inputs import without_copies_of
from ._learning import Rows
from ._meaning.mentions import readable
from ._model import Model
from ._settings import ADDING_THRESHOLD, SETTING_RULES, ModelSettings
from ._state import STATE
from ._steps import estimate_missing_rate, relevance_probabilities

__all__ = ["estimate_missing_rate", "f1_thresholds", "relevance_probabilities"]
