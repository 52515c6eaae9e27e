"""The names of columns, as users give them in arguments."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from .._core.messages import Message, Option

Names: TypeAlias = str | Sequence[str] | None


def as_names(argument: str, names: Names) -> list[str]:
    """Return the value of an argument that takes one name or several, as a list."""
    if names is None:
        return []
    found: list[Any] = (
        list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    )
    if not all(isinstance(name, str) for name in found):
        cause = f" takes a column's name, or a list of names; got {names!r}."
        raise ValueError(Message(Option(argument, ""), cause))
    return found


def name_key(name: str) -> str:
    """Return what all spellings of a column's name share."""
    # Where files were joined, a repeated header begins with its file's byte-order mark.
    if name.startswith("\ufeff"):
        name = name[1:].strip('"')
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("_", " ").split())


def spelling_among(names: Iterable[str], name: str) -> str | None:
    """Return the first of ``names`` that is a spelling of ``name``."""
    return next((each for each in names if name_key(each) == name_key(name)), None)
