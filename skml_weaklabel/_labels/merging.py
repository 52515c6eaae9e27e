"""What a guide makes of some labels: aliases are merged, and tags that no row has come last."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Self

import numpy as np

from .._core.arrays import Array, Sparse, ones_at
from .._core.messages import first_few
from .._core.notices import warn
from .guide import Guide
from .hierarchy import parents_of
from .known import Labels
from .space import LabelSpace
from .tags import tag_key

_LIKENESS_OF_A_MISSPELLING = 0.8


@dataclass(frozen=True, eq=False)
class Merging:
    guide: Guide
    #: The labels' names before, and after. Labels without names go by their column numbers.
    old_names: list[Any]
    names: list[Any]
    #: For each old label, the position of the label that it becomes.
    places: Array

    @classmethod
    def of(cls, guide: Guide, old_names: Sequence[Any], adds_tags: bool = True) -> Self:
        """A tag keeps its place and its spelling. One that is renamed has its first alias's."""
        old_names = list(old_names)
        if not guide:
            return cls(guide, old_names, old_names, np.arange(len(old_names)))
        heads: dict[str, int] = {}
        is_alias = [guide.key(name) != tag_key(str(name)) for name in old_names]
        for at in sorted(range(len(old_names)), key=is_alias.__getitem__):
            heads.setdefault(guide.key(old_names[at]), at)
        targets = [
            heads[guide.key(name)] if is_alias[at] else at for at, name in enumerate(old_names)
        ]
        kept, places = np.unique(np.array(targets, dtype=int), return_inverse=True)
        names = [guide.tag_of(old_names[at]) for at in kept]
        if adds_tags:
            names += [each.tag for each in guide.entries if tag_key(each.tag) not in heads]
        if not all(isinstance(name, str) for name in old_names):
            are_numbers = all(re.fullmatch("-?[0-9]+", str(name)) for name in names)
            names = list(map(int if are_numbers else str, names))
        return cls(guide, old_names, names, places)

    @property
    def new_tags(self) -> list[Any]:
        """Those that only the guide has."""
        return self.names[self.places.max(initial=-1) + 1 :]

    @property
    def changes_nothing(self) -> bool:
        return self.names == self.old_names

    @property
    def moves_labels(self) -> bool:
        """Whether there are other columns now, and not just other names."""
        return self.places.tolist() != list(range(len(self.names)))

    def place(self, name: Any) -> int | None:
        """Return the position of a label, under any of its names."""
        return self._exact_places.get(name, self._places_by_key.get(self.guide.key(name)))

    @cached_property
    def _exact_places(self) -> dict[Any, int]:
        return {name: at for at, name in enumerate(self.names)}

    @cached_property
    def _places_by_key(self) -> dict[str, int]:
        return {self.guide.key(name): at for name, at in reversed(self._exact_places.items())}

    def renamed(self, name: Any) -> Any:
        """Return what a label is called now, and a name that is no label's as it is."""
        return name if (at := self.place(name)) is None else self.names[at]

    def labels(self, known: Labels) -> Labels:
        """A yes in any of the merged labels stands, and a no only if it is in all of them."""
        if self.changes_nothing:
            return known
        space, positives = LabelSpace(len(self.names)), ones_at(self.counts(known.positives) > 0)
        if known.is_complete and not self.new_tags:
            return Labels(positives, Sparse(positives.shape, dtype=np.float32), space, True)
        noes = self.counts(ones_at(known.irrelevant) if known.is_complete else known.negatives)
        noes.data = noes.data * (noes.data == np.bincount(self.places)[noes.indices])
        return Labels(positives, ones_at(noes > 0), space)

    def under_old_names(self, known: Labels) -> Labels:
        """Give each old label the cells of the label that it has become."""
        space = LabelSpace(len(self.places), np.array(self.old_names, dtype=object))
        return replace(known.of_labels(self.places), space=space)

    def counts(self, ones: Sparse) -> Sparse:
        """Return in how many of its old labels each cell has a one."""
        cells = np.arange(len(self.places)), self.places
        shape = len(self.places), len(self.names)
        return Sparse(ones @ Sparse((np.ones(shape[0], dtype=np.float32), cells), shape))

    def hierarchy(self, hierarchy: Mapping[Any, Any] | None) -> dict[Any, list[Any]]:
        """Join a hierarchy of the old labels to the guide's parents, by the present names."""

        def present(label: Any) -> Any:
            is_position = isinstance(label, int | np.integer) and label not in self.old_names
            if is_position and 0 <= label < len(self.places):
                return self.names[self.places[label]]
            return self.renamed(label)

        links = [
            (present(child), present(parent))
            for child, parents in parents_of(hierarchy or {}).items()
            for parent in parents
            # A child may have been merged into its parent.
            if child == parent or present(child) != present(parent)
        ]
        for name in self.names:
            links += [(name, self.renamed(parent)) for parent in self.guide.entry(name).parents]
        joined: dict[Any, list[Any]] = {}
        for child, parent in dict.fromkeys(links):
            joined.setdefault(child, []).append(parent)
        return joined

    def described(self, space: LabelSpace) -> LabelSpace:
        """Add the descriptions, and bar the tags that are never to be guessed."""
        entries = list(map(self.guide.entry, self.names))
        descriptions = np.array([entry.description for entry in entries], dtype=object)
        barred, above = np.array([not entry.guess for entry in entries]), space.ancestors
        if above is not None and barred.any():
            # Otherwise a child would bring a barred parent along.
            above = Sparse(above.multiply(~barred))
            above.eliminate_zeros()
        return replace(
            space,
            ancestors=above if above is not None and above.nnz else None,
            descriptions=descriptions if any(descriptions) else None,
            barred=barred if barred.any() else None,
            in_guide=np.array([name in self.guide for name in self.names]),
        )

    def warn_of_misspellings(self) -> None:
        """Point out a new tag that is much like one about which the guide says nothing."""
        if not self.new_tags:
            return
        listed = {tag_key(entry.tag) for entry in self.guide.entries}
        others = {key: name for name in self.names if (key := tag_key(str(name))) not in listed}
        slips = [
            f"{name!r} (like {others[alike]!r})"
            for name in self.new_tags
            for alike in get_close_matches(
                tag_key(str(name)), others, 1, _LIKENESS_OF_A_MISSPELLING
            )
            if re.findall("[0-9]+", alike) == re.findall("[0-9]+", str(name))
        ]
        if slips:
            warn(
                f"The guide has {first_few(slips, 5)}, which no row has, so it is a new tag. If "
                "it is a misspelling, correct it. If it is another tag, give both a line."
            )
