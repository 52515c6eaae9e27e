"""What a user says of the tags: their meanings, other spellings and parents."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .tags import tag_key


@dataclass(frozen=True)
class GuideEntry:
    tag: str
    description: str = ""
    aliases: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    guess: bool = True


@dataclass(frozen=True)
class Guide:
    """Has an entry for each parent, and none for an alias. ``guide_table.as_guide`` makes one."""

    entries: tuple[GuideEntry, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.entries)

    def __contains__(self, name: Any) -> bool:
        return tag_key(str(name)) in self._by_key

    @cached_property
    def _by_key(self) -> dict[str, GuideEntry]:
        return {tag_key(name): each for each in self.entries for name in (each.tag, *each.aliases)}

    def entry(self, name: Any) -> GuideEntry:
        """Return what is said of a tag, under any of its names. That may be nothing."""
        return self._by_key.get(tag_key(str(name))) or GuideEntry(str(name))

    def tag_of(self, name: Any) -> Any:
        """Return the tag that an alias stands for, and any other name as it is."""
        entry = self.entry(name)
        is_alias = tag_key(str(name)) != tag_key(entry.tag) or name in entry.aliases
        return entry.tag if is_alias else name

    def key(self, name: Any) -> str:
        """Return what all spellings and aliases of a tag share."""
        return tag_key(self.entry(name).tag)

    def aliases_of(self, names: Iterable[Any]) -> dict[str, int]:
        """Return each alias of some tags, with its tag's position among them."""
        return {alias: at for at, name in enumerate(names) for alias in self.entry(name).aliases}

    def differences(self, other: "Guide") -> list[str]:
        """Return the tags of which another guide says something else, whatever its order."""
        ours, theirs = (
            {
                (e.tag, e.description, frozenset(e.aliases), frozenset(e.parents), e.guess)
                for e in own
            }
            for own in (self.entries, other.entries)
        )
        return sorted({tag for tag, *_ in ours ^ theirs})

    def plain(self) -> dict[str, dict[str, Any]]:
        """Return strings, lists and booleans, which ``guide=`` takes for the same guide."""
        return {
            entry.tag: {
                "description": entry.description,
                "aliases": list(entry.aliases),
                "parent": list(entry.parents),
                "guess": entry.guess,
            }
            for entry in self.entries
        }
