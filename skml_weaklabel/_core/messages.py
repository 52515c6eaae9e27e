"""The text of messages: arguments that a command's user knows as flags, and users' own names."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self


@dataclass(frozen=True)
class Option:
    """An argument: ``Option("sheet", "'Data'")`` is ``sheet='Data'``, or ``--sheet 'Data'``."""

    name: str
    #: As Python spells it. With "" the argument is shown as ``name=``.
    value: str | None = None
    #: The whole wording for the shell, where it does not follow from the other two.
    shell: str | None = None

    def __str__(self) -> str:
        return self.name if self.value is None else f"{self.name}={self.value}"

    def as_flag(self) -> str:
        flag = ("-" if len(self.name) == 1 else "--") + self.name.replace("_", "-")
        if self.value == "False" and not self.shell:
            return "--no-" + flag[2:]
        return self.shell or (flag if self.value in (None, "", "True") else f"{flag} {self.value}")


#: How a user gets a random sample of rows to check.
SUGGEST_ROWS = Option("suggest(aim='rows')", shell="review or suggest --aim rows")


class Message(str):
    """The text of an error or warning in Python's words. It keeps its parts for ``for_shell``."""

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = parts
        return message

    def __add__(self, other: str) -> "Message":
        return Message(self, other)

    def __radd__(self, other: str) -> "Message":
        return Message(other, self)


def with_options(text: str) -> Message:
    """Return a message in which each argument in backticks, as in "Check `sheet=`.", is an option.

    Users' text may hold a backtick, so join it on with ``+``, and never format it into ``text``.
    """
    parts: list[str | Option] = []
    for position, piece in enumerate(text.split("`")):
        parts.append(Option(*piece.split("=", 1)) if position % 2 else piece)
    return Message(*parts)


def text_of(error: Exception) -> str:
    """Return the text of an error or warning, with its parts if it is a ``Message``."""
    return error.args[0] if error.args and isinstance(error.args[0], Message) else str(error)


def for_shell(text: object, flags: Collection[str]) -> str:
    """Word a message, error or warning for a command that has flags for these arguments."""
    if isinstance(text, Exception):
        text = text_of(text)
    if isinstance(text, Message):
        return "".join(for_shell(part, flags) for part in text.parts)
    if isinstance(text, Option) and (text.shell or text.name in flags):
        return text.as_flag()
    return str(text)


def printable(name: str) -> str:
    """Keep control characters in a name from acting on a terminal, or breaking a table's row."""
    return name if name.isprintable() else repr(name)


def first_few(texts: Sequence[str], most: int) -> str:
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
