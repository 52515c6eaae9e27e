"""The propensity method: one model, with a folder for each of its four steps.

The public functions offer the steps after scoring to anyone who has out-of-sample probabilities
of their own.
"""

from ._answers.posterior import INTERVAL as INTERVAL
from ._answers.posterior import Posterior as Posterior
from ._answers.questions import answers_needed as answers_needed
from ._answers.questions import choose_questions as choose_questions
from ._cells import best_cells as best_cells
from ._compiled import compilation_timer as compilation_timer
from ._deciding.predictor import Prediction as Prediction
from ._deciding.predictor import Predictor as Predictor
from ._deciding.thresholds import f1_thresholds
from ._model import Model as Model
from ._settings import SETTING_RULES as SETTING_RULES
from ._settings import ModelSettings as ModelSettings
from ._state import STATE as STATE
from ._steps import estimate_missing_rate, relevance_probabilities

__all__ = ["estimate_missing_rate", "f1_thresholds", "relevance_probabilities"]
