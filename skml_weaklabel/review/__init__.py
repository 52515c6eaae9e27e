"""Questions for a person, and what the answers teach."""

from .._labels.answer_matrix import AnswerMatrix
from ._findings import findings
from ._review import Review, last_questions, review_of

__all__ = ["AnswerMatrix", "Review"]
