"""The tags that a person can give, and those that they may make."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..._labels.hierarchy import parents_of
from ..._labels.tags import tag_key
from ...dataset import new_tag_rule
from .._session import Session
from .cards import Json


class Tags:
    def __init__(self, session: Session) -> None:
        data = session.data
        rule = new_tag_rule(session.as_loaded)
        self._data, self._rule = data, replace(rule, taken=(*rule.taken, *data.label_names))
        self._names = set(data.label_names)
        self._entries = {name: session.guide.entry(name) for name in data.label_names}
        self._spellings = {
            tag_key(spelling): name
            for name, entry in self._entries.items()
            for spelling in (*entry.aliases, name)
        }
        #: Those that the data's file lacks.
        self.made = list(session.made_tags)

    def for_the_page(self) -> Json:
        counts = np.ravel((self._data.y == 1).sum(axis=0))
        entries = self._entries.items()
        return {
            # The search shows the commoner of two equal matches first.
            "names": [self._data.label_names[at] for at in np.argsort(-counts, kind="stable")],
            "made": self.made,
            "parents": list(parents_of(self._data.hierarchy).items()),
            "descriptions": [(name, e.description) for name, e in entries if e.description],
            "aliases": [(alias, name) for name, entry in entries for alias in entry.aliases],
            "refusal": self._rule.refusal,
            "forbidden": self._rule.forbidden,
            "noTag": self._rule.no_tag,
        }

    def spelt(self, names: Sequence[str]) -> list[str]:
        """Return each tag once, as it is known. Refuse a new one that the file cannot hold."""
        found = [n if n in self._names else self._spellings.get(tag_key(n), n) for n in names]
        tags = list(dict.fromkeys(found))
        self._rule.require(name for name in tags if name not in self._names)
        return tags

    def learn(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self._names:
                self._names.add(name)
                self._spellings[tag_key(name)] = name
                self._rule = replace(self._rule, taken=(*self._rule.taken, name))
                self.made.append(name)
