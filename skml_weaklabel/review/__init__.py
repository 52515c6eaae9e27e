"""Questions for a person, and what the answers teach."""

from .._labels.answers import AnswerMatrix
from ._review import NO_ANSWERS_CAVEAT as NO_ANSWERS_CAVEAT
from ._review import Review
from ._review import review_of as review_of

__all__ = ["AnswerMatrix", "Review"]
