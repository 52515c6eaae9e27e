"""Following a guide's aliases and parents, and refusing those that contradict each other."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from .guide import Guide, GuideEntry
from .tags import tag_key


class GuideLine(NamedTuple):
    #: The guide, and the place in it, for messages.
    source: str
    place: str
    tag: str
    description: str
    aliases: list[str]
    parents: list[str]
    #: None if it was left blank.
    guess: bool | None

    def error(self, cause: str) -> ValueError:
        return ValueError(f"{self.source}, {self.place}: {cause}")


def linked(lines: Sequence[GuideLine]) -> Guide:
    """Join each line whose tag is another's alias to that one, and give each parent an entry."""
    by_key = _each_once(lines)
    ends = _ends_of_aliases(by_key)
    groups = defaultdict(list)
    for key, line in by_key.items():
        groups[ends.get(key, key)].append(line)
    spellings = {key: by_key[ends.get(key, key)].tag for key in (*by_key, *ends)}
    entries = {}
    for key, group in groups.items():
        own_first = sorted(group, key=lambda line: line is not by_key[key])
        names = (name for line in own_first for name in line.parents)
        parents = [spellings.setdefault(tag_key(name), name) for name in names]
        if len(group) > 1:
            # A child may be merged into its parent.
            is_own = key in (ends.get(tag_key(n), tag_key(n)) for n in by_key[key].parents)
            parents = [name for name in parents if is_own or tag_key(name) != key]
        entries[key] = _entry(own_first, parents)
    above = {key: list(map(tag_key, entry.parents)) for key, entry in entries.items()}
    _in_order(above, by_key, "parents")
    listed = by_key.keys() | ends.keys()
    bare = (GuideEntry(name) for key, name in spellings.items() if key not in listed)
    return Guide((*entries.values(), *bare))


def _each_once(lines: Sequence[GuideLine]) -> dict[str, GuideLine]:
    by_key: dict[str, GuideLine] = {}
    for line in lines:
        if (first := by_key.setdefault(tag_key(line.tag), line)) is not line:
            raise line.error(f"the tag {line.tag!r} is in {first.place} too. Join the two.")
    return by_key


def _ends_of_aliases(by_key: Mapping[str, GuideLine]) -> dict[str, str]:
    """Return the key of each alias, with that of the tag in which its chain ends."""
    owners: dict[str, list[str]] = defaultdict(list)
    for key, line in by_key.items():
        for alias in dict.fromkeys(map(tag_key, line.aliases)):
            if alias != key:
                owners[alias].append(key)
    ends: dict[str, str] = {}
    for alias in filter(owners.__contains__, _in_order(owners, by_key, "aliases")):
        first, *others = owners[alias]
        ends[alias] = ends.get(first, first)
        for other in others:
            if ends.get(other, other) != ends[alias]:
                line = by_key[other]
                name = next(name for name in line.aliases if tag_key(name) == alias)
                raise line.error(
                    f"{name!r} is an alias of {line.tag!r}, and in {by_key[first].place} of "
                    f"{by_key[first].tag!r}. Keep it for one of them."
                )
    return ends


def _in_order(
    links: Mapping[str, list[str]], by_key: Mapping[str, GuideLine], kind: str
) -> list[str]:
    """Return the keys, each after those that it links to."""
    try:
        return list(TopologicalSorter(links).static_order())
    except CycleError as error:
        keys = error.args[1]
        last = by_key[max(keys, key=list(by_key).index)]
        circle = ", ".join(f"{by_key[key].tag!r} ({by_key[key].place})" for key in keys[1:])
        raise last.error(f"the {kind} form a circle: {circle}. Remove one link.") from None


def _entry(lines: list[GuideLine], parents: list[str]) -> GuideEntry:
    """The first line is the tag's own. The others are those of its aliases."""
    own = lines[0]
    for line in lines[1:]:
        if line.guess is False and own.guess is None:
            raise line.error(
                f"{line.tag!r} is never to be guessed, but it is an alias of {own.tag!r}. Say in "
                f"{own.place} whether to guess that."
            )
    aliases = (alias for line in lines for alias in line.aliases if alias != own.tag)
    description = next((line.description for line in lines if line.description), "")
    return GuideEntry(own.tag, description, _once(aliases), _once(parents), own.guess is not False)


def _once(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))
