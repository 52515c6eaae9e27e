"""Which tags the items of a cell stand for: they name them, or they are a flag for each."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ...._labels.tags import tag_key
from ..cells import cell_text
from .style import TagStyle


@dataclass(frozen=True)
class NamedTags:
    """Cells that list their tags, as names, numbers or objects."""

    style: TagStyle = field(default_factory=TagStyle)
    #: In an object, the field that has the name, and the one that says how far the tag holds.
    name_field: str = ""
    score_field: str = ""
    threshold: float = 1
    #: The name for each item that is not its own name. It is empty for a word such as NA.
    meanings: dict[str, str] = field(default_factory=dict)
    #: By its key, the item for each tag that is not written as its name.
    items: dict[str, Any] = field(default_factory=dict)

    def read(self, cell: Any) -> list[str]:
        names = (self.name_of(item) for item in self._listed(cell) if self._holds(item))
        return list(filter(None, names))

    def name_of(self, item: Any) -> str:
        if isinstance(item, dict) and self.name_field in item:
            item = item[self.name_field]
        if isinstance(item, list | dict | tuple):
            raise ValueError("is nested")
        text = cell_text(item)
        return self.meanings.get(text, text)

    def cell_of(self, tags: Sequence[str]) -> Any:
        return self.style.join(self._items_for(tags))

    def changed(self, cell: Any, added: Sequence[str], dropped: Sequence[str]) -> Any:
        old = self._listed(cell)
        # An added tag may be there already, with a score that is too low.
        gone = {"", *map(tag_key, [*added, *dropped])}
        kept = [item for item in old if tag_key(self.name_of(item)) not in gone]
        if len(kept) == len(old):
            return self.style.extended(cell, self._items_for(added))
        return self.style.join(kept + self._items_for(added))

    def with_tags(self, words: Collection[str]) -> "NamedTags":
        """Return the form in which these words, such as NA, are tags and do not stand for none."""
        form = replace(self, meanings={k: v for k, v in self.meanings.items() if k not in words})
        is_taken = self.style.empty and form.read(self.style.empty)
        return replace(form, style=replace(self.style, empty=None)) if is_taken else form

    def with_new_tags(self, names: Sequence[str]) -> "NamedTags":
        if not self.score_field:
            return self
        # Reading heeds the scores only if every object has one.
        score = {self.score_field: next(iter(self.items.values()))[self.score_field]}
        new = {tag_key(name): {self.name_field: name} | score for name in names}
        return replace(self, items=self.items | new)

    def for_new_column(self) -> "NamedTags":
        """Return the form for a column of our own, whose type cannot depend on its first rows."""
        if self.style.is_list:
            return NamedTags(TagStyle(is_list=True))
        return replace(self, style=replace(self.style, empty=None), meanings={})

    def _listed(self, cell: Any) -> list[Any]:
        items = self.style.parse(cell)
        return [items] if isinstance(items, dict) else items

    def _holds(self, item: Any) -> bool:
        score = item.get(self.score_field) if self.score_field and isinstance(item, dict) else None
        return score is None or score >= self.threshold

    def _items_for(self, tags: Sequence[str]) -> list[Any]:
        return [
            self.items.get(tag_key(tag), {self.name_field: tag} if self.name_field else tag)
            for tag in tags
        ]


@dataclass(frozen=True)
class FlaggedTags:
    """Cells with a flag for each label, such as ``[0, 1, 1]`` or ``{"a": 0, "b": 1}``."""

    style: TagStyle
    labels: list[str]
    is_mapping: bool
    yes: Any = 1
    no: Any = 0

    def read(self, cell: Any) -> list[Any]:
        """Return each label's flag, or ``None`` where the cell has none."""
        flags = self._flags(cell)
        return [flags.get(label) for label in self.labels]

    def cell_of(self, tags: Sequence[str]) -> Any:
        return self._joined(self._all_denied() | dict.fromkeys(tags, self.yes))

    def changed(self, cell: Any, added: Sequence[str], dropped: Sequence[str]) -> Any:
        flags = self._flags(cell) or ({} if self.is_mapping else self._all_denied())
        flags |= dict.fromkeys(added, self.yes) | dict.fromkeys(dropped, self.no)
        return self._joined(flags)

    def with_new_tags(self, names: Sequence[str]) -> "FlaggedTags":
        return replace(self, labels=[*self.labels, *names])

    def for_new_column(self) -> "FlaggedTags":
        return self

    def _flags(self, cell: Any) -> dict[str, Any]:
        items = self.style.parse(cell)
        if isinstance(items, dict):
            return {cell_text(label): flag for label, flag in items.items()}
        return dict(zip(self.labels, items, strict=True)) if len(items) > 1 else {}

    def _all_denied(self) -> dict[str, Any]:
        return dict.fromkeys(self.labels, self.no)

    def _joined(self, flags: dict[str, Any]) -> Any:
        return self.style.join(flags if self.is_mapping else list(flags.values()))


TagForm = NamedTags | FlaggedTags


def stored_form(form: TagForm) -> dict[str, Any]:
    """Return a form as plain values, for a pickle or a model file."""
    fields = asdict(form)
    return {"tag_style": fields.pop("style"), "tag_form": fields}


def restored_form(stored: dict[str, Any]) -> TagForm:
    fields = stored.get("tag_form", {})
    kind = FlaggedTags if "labels" in fields else NamedTags
    return kind(TagStyle(**stored["tag_style"]), **fields)
