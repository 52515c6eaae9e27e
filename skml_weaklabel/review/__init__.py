"""Questions for a person, and what the answers teach."""

from .._labels.answers import AnswerMatrix
from ._review import NO_ANSWERS_CAVEAT, Review, review_of

__all__ = ["AnswerMatrix", "Review"]
