"""A model, or a review, behind HTTP. Its functions need the ``serve`` extra."""

from ._defaults import HOST, MAX_BYTES, MAX_EXPLAINED_ROWS, MAX_ROWS, PORT, REVIEW_PORT
from ._review import review
from ._serve import serve, tagging_app

__all__ = ["review", "serve", "tagging_app"]
