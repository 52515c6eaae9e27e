"""Storing typed objects as plain data, so that no pickle or file names a private class."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any

#: The key under which a part gives its name.
PART = "stored as"
_VERSION = "state version"


class LaterReleaseError(ValueError):
    """The stored state is sound, but this release cannot read it."""

    def __str__(self) -> str:
        return f"This model has {self.args[0]} from a later release. Upgrade skml_weaklabel."


class StateFormat:
    """Lists the parts that may be stored: for each name, its class and its fields.

    A class whose fields differ from its entry is refused, so the format never changes by accident.
    A new part needs no new ``version``, but a change to a released one does. ``retired`` has the
    parts that only earlier releases wrote, each with what makes today's from its fields.
    """

    def __init__(
        self,
        version: int,
        parts: Mapping[str, tuple[type, str]],
        retired: Mapping[str, Callable[..., Any]] | None = None,
    ) -> None:
        for cls, listed in parts.values():
            if (own := " ".join(field.name for field in dataclasses.fields(cls))) != listed:
                raise TypeError(f"{cls.__name__} has the fields {own}, but stores {listed}.")
        self._version = version
        self._makers = {name: cls for name, (cls, _) in parts.items()} | dict(retired or {})
        self._parts = {cls: (name, fields.split()) for name, (cls, fields) in parts.items()}

    def write(self, state: Mapping[str, Any]) -> dict[str, Any]:
        """Return an object's attributes with a dict in place of each part, at any depth."""
        return {name: self._plain(value) for name, value in state.items()} | {
            _VERSION: self._version
        }

    def read(self, state: Mapping[str, Any]) -> dict[str, Any]:
        """Undo ``write``."""
        if (version := state.get(_VERSION, 1)) > self._version:
            raise LaterReleaseError(f"stored format {version}")
        return {name: self._typed(value) for name, value in state.items() if name != _VERSION}

    def _plain(self, value: Any) -> Any:
        if type(value) is list:
            return [self._plain(item) for item in value]
        if type(value) not in self._parts:
            return value
        name, fields = self._parts[type(value)]
        return {PART: name, **{field: self._plain(getattr(value, field)) for field in fields}}

    def _typed(self, value: Any) -> Any:
        if type(value) is list:
            return [self._typed(item) for item in value]
        if type(value) is not dict or PART not in value:
            return value
        if not isinstance(value[PART], str):
            raise ValueError("a stored part has no name")
        if value[PART] not in self._makers:
            raise LaterReleaseError(f"a part, {value[PART]!r},")
        fields = {name: self._typed(item) for name, item in value.items() if name != PART}
        return self._makers[value[PART]](**fields)
