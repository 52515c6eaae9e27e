"""Reading a reply as yes or no, and as nothing else."""

import math
import re
from numbers import Real
from typing import Any

import numpy as np

from ._question import REFUSED, UNUSABLE, Reply

# "No, never" and "No it is not" are answers, and "No idea" is none.
_ANSWER = re.compile(
    r"[\W_]*(yes|no)[ \t]*(?:$|[\n\r.,;:!*_\"'`)\]<(\u2013\u2014]|- | (?:it|this|that|the)\b)", re.I
)
_THOUGHT_START, _THOUGHT_END = "<think>", "</think>"


def of_value(value: Any) -> Reply:
    """Read what a callable returned."""
    if isinstance(value, str):
        return _of_words(value)
    if not isinstance(value, np.generic) and getattr(value, "shape", None) in ((), (1,)):
        value = value.item()
    is_number = isinstance(value, Real | np.bool_)
    if value is None or (is_number and math.isnan(value)):
        return UNUSABLE
    if not is_number or not 0 <= value <= 1:
        got = value if is_number else f"a {type(value).__name__}"
        raise ValueError(
            f"The judge returned {got}. It must return a probability from 0 to 1, a bool, "
            "'yes', 'no', or None for no answer."
        )
    return Reply.of_chance(float(value))


def of_choice(choice: dict[str, Any]) -> Reply:
    """Read one choice of a chat completion."""
    if choice["message"].get("refusal") or choice.get("finish_reason") == "content_filter":
        return REFUSED
    if not _content(choice).strip():
        # That is the server's fault and not the row's, so it must not be saved.
        raise ValueError("The reply is empty.")
    said = _of_words(_content(choice).rpartition(_THOUGHT_END)[2])
    if said is UNUSABLE:
        return said
    try:
        return _of_tokens(choice["logprobs"]["content"], said.word) or said
    except (LookupError, TypeError, ValueError, ArithmeticError):
        # Servers that have no probabilities leave them out in many ways.
        return said


def was_cut_while_thinking(choice: dict[str, Any]) -> bool:
    content = _content(choice).strip()
    is_thought = not content or (_THOUGHT_START in content and _THOUGHT_END not in content)
    return choice.get("finish_reason") == "length" and is_thought


def _content(choice: dict[str, Any]) -> str:
    content = choice["message"].get("content")
    return content if isinstance(content, str) else ""


def _of_words(text: str) -> Reply:
    found = _ANSWER.match(text)
    return Reply.of_chance(float(found[1].lower() == "yes")) if found else UNUSABLE


def _of_tokens(tokens: list[dict[str, Any]], word: str) -> Reply | None:
    """Weigh all spellings of yes against those of no, at the token that gave the answer."""
    first = next((token for token in tokens if _letters(token["token"])), None)
    if first is None or _letters(first["token"]) != word:
        return None
    listed = first.get("top_logprobs") or []
    if all(each["token"] != first["token"] for each in listed):
        listed = [*listed, first]
    shares = [(_letters(each["token"]), math.exp(each["logprob"])) for each in listed]
    # A word that is not listed has no more than the last one that is, nor than what is left.
    left = max(1 - sum(share for _, share in shares), 0)
    unlisted = min(left, *(share for _, share in shares))
    yes, no = (
        sum(share for letters, share in shares if letters == side) or unlisted
        for side in ("yes", "no")
    )
    chance = yes / (yes + no)
    return Reply.of_chance(chance) if math.isfinite(chance) else None


def _letters(token: str) -> str:
    # Some servers show a leading space as the tokeniser spells it, which may be the letter Ġ.
    return re.sub(r"[\W_Ġ]", "", token).lower()
