"""Questions for a person, and what the answers teach."""

from .._labels.answer_matrix import AnswerMatrix
from ._findings import findings
from ._reasons import Reasons
from ._review import Review, last_questions, reasons_of, review_of
from ._spans import word_spans

__all__ = ["AnswerMatrix", "Review"]
