"""Cutting a long text into pieces that a model reads whole."""

import math
import re
from collections.abc import Callable
from itertools import pairwise

# Fitted models learned from pieces that were cut by these rules: a change needs a new stored name.
# Tokens are not spread evenly, so pieces that were planned to be full would often overflow.
_PLANNED_FILL = 0.9
#: How far a cut may move to find a space, as a share of a piece.
_REACH = 0.1
_SPACE = re.compile(r"\s")


def pieces_of(text: str, count_tokens: Callable[[str], int], room: int) -> list[tuple[str, int]]:
    """Return pieces of at most ``room`` tokens that add up to the text, each with its tokens."""
    n_tokens = count_tokens(text)
    if n_tokens <= room or len(text) == 1:
        return [(text, n_tokens)]
    n_pieces = min(math.ceil(n_tokens / (_PLANNED_FILL * room)), len(text))
    reach = int(_REACH * len(text) / n_pieces)
    cuts = [_at_space(text, len(text) * n // n_pieces, reach) for n in range(1, n_pieces)]
    parts = (text[start:stop] for start, stop in pairwise([0, *cuts, len(text)]))
    return [piece for part in parts for piece in pieces_of(part, count_tokens, room)]


def _at_space(text: str, position: int, reach: int) -> int:
    space = _SPACE.search(text, position, position + reach + 1)
    return space.start() if space else position
