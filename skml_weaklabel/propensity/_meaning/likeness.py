"""How near the vector of a row's text lies to that of a tag's name and description."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from sklearn.preprocessing import normalize

from ..._core.arrays import Array, Matrix, take_columns, to_dense
from ...preprocessing import Features, TableEncoder, tag_vectors
from .._cells import Cells

# The tags' mean is drawn towards 0 as by so many more tags, or a lone tag would be left nothing.
_UNSEEN_TAGS = 1
_MOST_DEVIATIONS = 6


@dataclass(frozen=True)
class Likeness:
    """All rows share much of their vectors, and so do all tags, so each side loses its mean."""

    #: Of shape (columns of text, dimensions): where their vectors stand, and their means.
    columns: Array
    centres: Array
    #: Each label's direction, and the rows' mean along it, both over the rows' spread along it.
    directions: Array
    means: Array

    @classmethod
    def fit(
        cls,
        encoder: TableEncoder,
        features: Features,
        names: list[str],
        descriptions: list[str],
    ) -> Self | None:
        """Return None if no text is embedded."""
        blocks, columns, start = [], [], 0
        for block in features.blocks:
            if block.kind == "vectors" and encoder.roles_[str(block.column)] == "text":
                blocks.append(to_dense(block.values))
                columns.append(start + np.arange(block.values.shape[1]))
            start += block.values.shape[1]
        if not blocks:
            return None
        tags = np.add(*(np.asarray(tag_vectors(encoder, own)) for own in (names, descriptions)))
        tags, has_words = normalize(tags), np.any(tags, axis=1, keepdims=True)
        tags = has_words * (tags - tags.sum(axis=0) / (has_words.sum() + _UNSEEN_TAGS))
        centres = np.array([block[block.any(axis=1)].mean(axis=0) for block in blocks])
        unscaled = cls(np.array(columns), centres, tags, np.zeros(len(tags)))
        rows = unscaled._rows(np.hstack(blocks))
        mean = rows.mean(axis=0)
        covariance = rows.T @ rows / len(rows) - np.outer(mean, mean)
        spreads = np.sqrt(np.einsum("ij,ij->i", tags @ covariance, tags).clip(0) + 1e-6)
        directions = (tags / spreads[:, None]).astype(np.float32)
        return replace(unscaled, directions=directions, means=directions @ mean)

    def of(self, X: Matrix, cells: Cells) -> Array:
        """Return each cell's likeness, in standard deviations of its label's training rows."""
        rows = self._rows(to_dense(take_columns(X, self.columns.ravel())))
        if cells.is_shortlist:
            found = np.einsum("ij,ikj->ik", rows, self.directions[cells.labels])
        else:
            found = rows @ self.directions.T
        return (found - self.means[cells.labels]).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS)

    def _rows(self, vectors: Array) -> Array:
        """Join each row's texts into one unit vector. An empty text adds nothing."""
        by_text = vectors.reshape(len(vectors), *self.centres.shape).astype(float)
        joined = ((by_text - self.centres) * by_text.any(axis=2, keepdims=True)).sum(axis=1)
        return joined / np.maximum(np.linalg.norm(joined, axis=1, keepdims=True), 1e-9)
