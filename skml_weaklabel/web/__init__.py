"""A model behind HTTP. Its functions need the ``serve`` extra."""

from ._defaults import HOST, MAX_BYTES, MAX_EXPLAINED_ROWS, MAX_ROWS, PORT
from ._serve import serve, tagging_app

__all__ = ["serve", "tagging_app"]
