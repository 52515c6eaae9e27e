"""Where a judge's server is, and which key it may be sent."""

import os
import re
from urllib.parse import urlsplit

from .._core.messages import with_options

KEY_VARIABLE = "SKML_WEAKLABEL_JUDGE_KEY"
_OPENAI, _OPENAI_VARIABLE = "https://api.openai.com", "OPENAI_API_KEY"
# Servers echo a key in part, as in "sk-abc***wxyz".
_TELLING_LENGTH = 4
_SHORTEST_REAL_KEY = 16


def check_url(url: str) -> None:
    """Refuse what is no server's address. No message repeats it, since it may hold a secret."""
    keys = (os.environ.get(name, "").strip() for name in (KEY_VARIABLE, _OPENAI_VARIABLE))
    holds_key = any(len(key) >= _SHORTEST_REAL_KEY and key in url for key in keys)
    if holds_key or re.search("[@?#]", url):
        raise ValueError(
            with_options(
                "The URL of `judge=` may hold no password, key or query, since it is shown in "
                f"commands and reports. Put the key in the environment variable {KEY_VARIABLE}."
            )
        )
    if not _is_address(url):
        raise ValueError(
            with_options(
                "`judge=` must be the URL of an OpenAI-compatible server, such as "
                "http://localhost:8000/v1."
            )
        )


def _is_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_place = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return has_place and parts.scheme in ("http", "https") and url.isprintable() and " " not in url


def base_url(url: str) -> str:
    """Return the URL as the client takes it, also if the whole endpoint was given."""
    return url.rstrip("/").removesuffix("/chat/completions")


def origin(url: str) -> str:
    """Return the part of a URL that is shown and stored. Some gateways have a token in the path."""
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.lower()}"


def key_variable(url: str) -> str:
    """Name the variable that holds this server's key. OpenAI's own key goes only to OpenAI."""
    is_openai = origin(url) == _OPENAI and not os.environ.get(KEY_VARIABLE)
    return _OPENAI_VARIABLE if is_openai else KEY_VARIABLE


def key_for(url: str) -> str:
    key = os.environ.get(key_variable(url), "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ValueError(f"{key_variable(url)} holds characters that no key has. Set it anew.")
    return key


def advice_on_key(url: str) -> str:
    variable = key_variable(url)
    if key_for(url):
        return f"Check the key in {variable}, and that it may use this model."
    advice = f"No key was sent. Put the server's key in the environment variable {variable}."
    if os.environ.get(_OPENAI_VARIABLE):
        advice += f" {_OPENAI_VARIABLE} is sent only to {_OPENAI}."
    return advice


def without_key(text: str, key: str) -> str:
    """Blank each word of a server's message that has a piece of the key in it."""
    starts = range(max(len(key) - _TELLING_LENGTH, 0) + 1) if key else ()
    pieces = {key[start : start + _TELLING_LENGTH] for start in starts}
    words = ("***" if any(piece in word for piece in pieces) else word for word in text.split())
    return " ".join(words)
