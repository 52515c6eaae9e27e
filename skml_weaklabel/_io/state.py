"""Storing typed objects as plain data, so that no pickle or file names a private class."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)
_KEY = "stored as"
_CLASSES: dict[str, type] = {}
_NAMES: dict[type, str] = {}


def stored_as(name: str) -> Callable[[_Class], _Class]:
    """Register a dataclass. Its name here and its fields are what a release must keep reading."""

    def register(cls: _Class) -> _Class:
        _CLASSES[name], _NAMES[cls] = cls, name
        return cls

    return register


def to_plain(value: Any) -> Any:
    """Replace each registered object, at any depth of lists and such objects, by a dict."""
    if type(value) is list:
        return [to_plain(item) for item in value]
    if type(value) not in _NAMES:
        return value
    content = {field.name: to_plain(getattr(value, field.name)) for field in fields(value)}
    return {_KEY: _NAMES[type(value)], **content}


def from_plain(value: Any) -> Any:
    """Undo ``to_plain``."""
    if type(value) is list:
        return [from_plain(item) for item in value]
    if type(value) is not dict or _KEY not in value:
        return value
    if value[_KEY] not in _CLASSES:
        raise ValueError(
            f"This model has a part, {value[_KEY]!r}, from a later release. Upgrade skml_weaklabel."
        )
    content = {name: from_plain(item) for name, item in value.items() if name != _KEY}
    return _CLASSES[value[_KEY]](**content)
