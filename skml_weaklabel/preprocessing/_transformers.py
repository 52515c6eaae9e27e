"""A column that the user's own scikit-learn transformer turns into features."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import get_tags
from sklearn.utils.extmath import row_norms

from .._core.arrays import Array, Matrix, to_dense
from ._text import as_texts
from ._vectors import as_vectors, holds_vectors


@dataclass
class Transformed:
    """A transformer's output, times one factor that gives the average row a length of 1."""

    kind: ClassVar[str] = "transformed"
    transformer: Any
    #: What it is given: a list of ``"texts"``, ``"dicts"`` or ``"cells"``, a ``"frame"`` of one
    #: column, or a matrix of the column's ``"vectors"``.
    takes: str
    vector_size: int | None
    #: Each feature's mean in training, which stands in for a NaN.
    means: Array
    factor: float
    is_sparse: bool

    @classmethod
    def fit(cls, transformer: Any, cells: list[Any], column: str) -> tuple[Self, Matrix]:
        """Return the block and the features of these cells."""
        _require_usable(transformer, column)
        own, takes = clone(transformer), _what_it_takes(transformer, cells)
        given = _as_input(cells, column, takes, None)
        try:
            output = own.fit_transform(given)
        except Exception as error:
            error.add_note(f"It was fitted to the column {column!r} alone, without labels.")
            raise
        output = _checked(output, len(cells), column)
        size = given.shape[1] if takes == "vectors" else None
        means = _means(output)
        output = _filled(output, means)
        # An offset, such as a year's, parts no rows. Sparse rows have a true zero.
        lengths = row_norms(output if sparse.issparse(output) else output - means, squared=True)
        factor = float(lengths.mean() ** -0.5) if lengths.any() else 1.0
        block = cls(own, takes, size, means, factor, sparse.issparse(output))
        return block, (output * factor).astype(np.float32)

    def encode(self, cells: list[Any], column: str) -> Matrix:
        given = _as_input(cells, column, self.takes, self.vector_size)
        output = _checked(self.transformer.transform(given), len(cells), column)
        if output.shape[1] != len(self.means):
            raise ValueError(
                f"The transformer of {column!r} gave {output.shape[1]} features, but "
                f"{len(self.means)} in fit. Use one that learns its features in fit."
            )
        output = sparse.csr_matrix(output) if self.is_sparse else to_dense(output)
        return (_filled(output, self.means) * self.factor).astype(np.float32)

    def without_rare(self) -> Self:
        raise ValueError(
            f"A model file holds no code, so it cannot hold the {type(self.transformer).__name__} "
            "in roles. Give that column a role such as 'text' or 'vector', or use pickle."
        )

    def names(self, column: str) -> list[str]:
        steps = [self.transformer, *_nested(self.transformer)]
        if not all(hasattr(step, "get_feature_names_out") for step in steps):
            return [f"{column}: <feature {number}>" for number in range(len(self.means))]
        return [f"{column}: {name}" for name in self.transformer.get_feature_names_out()]


def is_transformer(role: Any) -> bool:
    return hasattr(role, "fit")


def _require_usable(transformer: Any, column: str) -> None:
    needed = ("__sklearn_tags__", "fit_transform", "transform")
    if isinstance(transformer, type) or not all(hasattr(transformer, name) for name in needed):
        raise ValueError(
            f"The role of {column!r} is {transformer!r}, which is no scikit-learn transformer. "
            "Give an instance of TransformerMixin and BaseEstimator, such as TfidfVectorizer()."
        )
    for step in [transformer, *_nested(transformer)]:
        if hasattr(step, "__sklearn_tags__") and get_tags(step).target_tags.required:
            raise ValueError(
                f"The {type(step).__name__} for {column!r} needs labels, and is given none: its "
                "features would give each row's own labels away. Use one that needs no labels."
            )


def _steps(transformer: Any) -> list[Any]:
    """Return the working parts of a pipeline or a union, and none of any other transformer."""
    if not isinstance(transformer, Pipeline | FeatureUnion):
        return []
    pairs = transformer.steps if isinstance(transformer, Pipeline) else transformer.transformer_list
    return [step for _, step in pairs if is_transformer(step)]


def _nested(transformer: Any) -> list[Any]:
    return [each for step in _steps(transformer) for each in [step, *_nested(step)]]


def _what_it_takes(transformer: Any, cells: list[Any]) -> str:
    # A pipeline's own tags do not tell what its first step takes.
    if (steps := _steps(transformer)) and hasattr(steps[0], "__sklearn_tags__"):
        return _what_it_takes(steps[0], cells)
    tags, present = get_tags(transformer).input_tags, [cell for cell in cells if cell is not None]
    if tags.two_d_array:
        return "vectors" if holds_vectors(cells) else "frame"
    if tags.dict:
        return "dicts"
    return "texts" if tags.string and not _takes_lists(transformer, present) else "cells"


def _takes_lists(transformer: Any, cells: list[Any]) -> bool:
    """A hasher does, and so does a vectoriser whose analyzer is the user's own."""
    cuts_texts = isinstance(getattr(transformer, "analyzer", None), str)
    return not cuts_texts and any(map(pd.api.types.is_list_like, cells))


def _as_input(cells: list[Any], column: str, takes: str, vector_size: int | None) -> Any:
    if takes == "texts":
        return as_texts(cells)
    if takes == "vectors":
        return as_vectors(cells, column, vector_size)
    if takes == "frame":
        return pd.DataFrame({column: [np.nan if cell is None else cell for cell in cells]})
    empty: Any = {} if takes == "dicts" else []
    return [empty if cell is None else cell for cell in cells]


def _checked(output: Any, n_rows: int, column: str) -> Matrix:
    """Return a copy in floats."""
    fault = f"The transformer of {column!r} gave "
    try:
        if sparse.issparse(output):
            matrix = sparse.csr_matrix(output, dtype=float, copy=True)
        else:
            matrix = np.array(output, dtype=float)
    except (TypeError, ValueError):
        raise ValueError(fault + "more than numbers. End it with a step that encodes.") from None
    if matrix.ndim != 2 or matrix.shape[0] != n_rows:
        raise ValueError(
            f"{fault}the shape {matrix.shape} for {n_rows} rows. It must give a matrix with a row "
            "for each."
        )
    if np.isinf(matrix.data if sparse.issparse(matrix) else matrix).any():
        raise ValueError(fault + "an infinite value. Clip it, or give NaN for what is missing.")
    return matrix


def _means(output: Matrix) -> Array:
    if sparse.issparse(output):
        return np.zeros(output.shape[1])
    return np.nansum(output, axis=0) / np.maximum((~np.isnan(output)).sum(axis=0), 1)


def _filled(output: Matrix, means: Array) -> Matrix:
    if sparse.issparse(output):
        np.nan_to_num(output.data, copy=False)
        return output
    return np.where(np.isnan(output), means, output)
