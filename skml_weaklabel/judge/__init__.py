"""Ask a model whether a tag applies to a row, and keep its model-labelled answers."""

from ._consultation import Consultation
from ._file import is_judges_file
from ._naming import model_name
from ._question import Question
from ._settings import JUDGE_RULES, NO_JUDGE, check_judge

__all__ = ["Question"]
