"""Which names a file can take for a tag that none of its rows has."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from .._labels.tags import tag_key


@dataclass(frozen=True)
class NewTagRule:
    #: Why the file takes no new tag at all, and the way out. Empty if it takes some.
    refusal: str = ""
    #: The characters that a new name may not hold.
    forbidden: str = ""
    #: The tags that there are.
    taken: tuple[str, ...] = field(default=(), repr=False)
    #: The ``tag_key`` of each name that means no tag in this file, as a pattern that a page can
    #: use too.
    no_tag: str = ""

    def fault(self, name: str) -> str:
        """Return why a new tag cannot have this name, or nothing if it can."""
        if self.refusal:
            return self.refusal
        if not name or name != name.strip():
            return f"The new tag {name!r} is empty, or has a space at an end. Rename it."
        for letter in name:
            if letter in self.forbidden or unicodedata.category(letter) in ("Cc", "Cs"):
                return f"A tag in this file cannot hold {letter!r}, as {name!r} does. Rename it."
        key = _reading_key(name)
        if same := next((tag for tag in self.taken if _reading_key(tag) == key), None):
            return f"The new tag {name!r} would be read as {same!r}. Use that one, or rename it."
        if re.fullmatch(self.no_tag, tag_key(name)):
            return f"In this file {name!r} would mean that a row has no tag. Rename the new tag."
        return ""

    def require(self, names: Iterable[str]) -> None:
        """Refuse new tags of which one is at fault, by itself or beside those before it."""
        rule = self
        for name in names:
            if fault := rule.fault(name):
                raise ValueError(fault)
            rule = replace(rule, taken=(*rule.taken, name))


def _reading_key(name: str) -> str:
    """Reading takes a final full stop for the end of a sentence."""
    return tag_key(name).rstrip(".")
