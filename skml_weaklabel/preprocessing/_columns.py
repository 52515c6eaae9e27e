"""The blocks of features that one column gives, by its role."""

from dataclasses import dataclass, replace
from typing import Any, Self

from .._core.arrays import Matrix
from ._embedding import Embedding
from ._features import Block, Kind
from ._text import NGrams, as_texts
from ._transformers import Transformed
from ._values import Categories, Ranks, as_categories, as_dates, as_numbers
from ._vectors import Vectors, as_vectors

# The blocks that a column of each role gives. Text has vectors only with an embedding model.
_KINDS: dict[str, tuple[Kind, ...]] = {
    "text": ("words", "characters", "vectors"),
    "category": ("categories",),
    "number": ("numbers",),
    "date": ("dates", "dates", "dates"),
    "vector": ("vectors",),
    "transformed": ("transformed",),
}


@dataclass
class EncodedColumn:
    name: str
    role: str
    blocks: list[Any]

    @classmethod
    def fit(
        cls, name: str, role: Any, cells: list[Any], embed: Any, prompt: str | None
    ) -> tuple[Self, list[Matrix]]:
        """Return the fitted column, and the features of these cells for each block."""
        if not isinstance(role, str):
            transformed, part = Transformed.fit(role, cells, name)
            return cls(name, "transformed", [transformed]), [part]
        if role == "text":
            texts = as_texts(cells)
            fitted: list[Any] = [NGrams.fit(kind, texts) for kind in ("words", "characters")]
            if embed is not None and any(texts):
                fitted.append(Embedding.fit(texts, embed, prompt))
            return cls(name, role, [block for block, _ in fitted]), [part for _, part in fitted]
        if role == "vector":
            vectors = as_vectors(cells, name)
            block = Vectors.fit(vectors)
            return cls(name, role, [block]), [block.encode(vectors)]
        inputs = _inputs(name, role, cells)
        blocks = [(Categories if isinstance(part, list) else Ranks).fit(part) for part in inputs]
        features = [block.encode(part) for block, part in zip(blocks, inputs, strict=True)]
        return cls(name, role, blocks), features

    def encode(self, cells: list[Any], embed: Any) -> list[Matrix]:
        if self.role == "text":
            texts = as_texts(cells)
            return [
                block.encode(texts, embed) if block.kind == "embedding" else block.encode(texts)
                for block in self.blocks
            ]
        first = self.blocks[0]
        if self.role == "transformed":
            return [first.encode(cells, self.name)]
        if self.role == "vector":
            return [first.encode(as_vectors(cells, self.name, first.size))]
        inputs = _inputs(self.name, self.role, cells)
        return [block.encode(part) for block, part in zip(self.blocks, inputs, strict=True)]

    @property
    def reads_text(self) -> bool:
        return self.role == "text" or (
            self.role == "transformed" and self.blocks[0].takes == "texts"
        )

    @property
    def is_content(self) -> bool:
        """Whether it tells what a row is about, and so is never scaled down beside others."""
        is_of_vectors = self.role == "transformed" and self.blocks[0].takes == "vectors"
        return self.reads_text or self.role == "vector" or is_of_vectors

    @property
    def is_sparse(self) -> bool:
        return self.role == "text" or (self.role == "transformed" and self.blocks[0].is_sparse)

    def without_rare(self) -> Self:
        return replace(self, blocks=[block.without_rare() for block in self.blocks])

    def as_blocks(self, parts: list[Matrix]) -> list[Block]:
        """Say what each part of this column's features holds."""
        return [
            Block(kind, self.name, part, block.terms if isinstance(block, NGrams) else [])
            for kind, block, part in zip(_KINDS[self.role], self.blocks, parts, strict=False)
        ]

    def names(self) -> list[list[str]]:
        """Return the names of each block's features."""
        suffixes = ["", " (weekday)", " (month)"] if self.role == "date" else [""] * 3
        return [
            block.names(self.name + end) for block, end in zip(self.blocks, suffixes, strict=False)
        ]


def _inputs(name: str, role: str, cells: list[Any]) -> tuple[Any, ...]:
    """Return what each block takes: a list of categories, or an array of numbers."""
    if role == "date":
        return as_dates(cells, name)
    return (as_categories(cells) if role == "category" else as_numbers(cells, name),)
