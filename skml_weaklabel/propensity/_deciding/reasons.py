"""What a new row's tags rest on: the words and columns without which they would be less likely."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..._core.arrays import Array, Matrix, MatrixLike, Sparse, to_dense
from ..._core.process import one_blas_thread
from ..._core.validation import check_features
from ...preprocessing import (
    TableEncoder,
    as_texts,
    holds_vectors,
    text_columns,
    used_cells,
    words_in,
)
from .._logistic import safe_logit
from .._scoring.learner import Learner

_MOST_REASONS = 4
# A reason lifts the log odds by at least so much, and by this share of what the best one does.
_LEAST_LIFT, _LEAST_SHARE = 0.1, 0.2
# In a longer text, only those words are tried that each tag likes best when they stand alone.
_MOST_WORDS, _WORDS_PER_TAG = 30, 8


@dataclass(frozen=True)
class Explainer:
    """Scores a row again without each of its parts, so it serves any learner."""

    learner: Learner
    encoder: TableEncoder | None
    #: The names of the features, where there is no encoder.
    feature_names: Sequence[str]

    def reasons(
        self, X: MatrixLike, features: Matrix, labels: Sequence[Array]
    ) -> list[list[list[str]]]:
        """Return, for each row and each of its ``labels``, the reasons, the strongest first."""
        columns: dict[str, list[Any]] = {}
        if self.encoder is not None:
            columns = used_cells(self.encoder, X)
        found = []
        with one_blas_thread():
            for row, own in enumerate(labels):
                cells = {name: column[row] for name, column in columns.items()}
                found.append(self._of_row(cells, Sparse(features[[row]]), own) if len(own) else [])
        return found

    def _of_row(self, cells: dict[str, Any], features: Sparse, labels: Array) -> list[list[str]]:
        parts = self._columns(cells, features)
        # A missing value stands for the training rows' mean.
        probes = [features, _with_missing(features, list(parts.values()))]
        names, texts = list(parts), self._text_columns
        for column in texts:
            words, shortened = self._without_each_word(cells, column, labels)
            names += [f"{column}: {word}" if len(texts) > 1 else word for word in words]
            probes += [self._encode(cells, column, shortened)] if words else []
        margins = self._margins(sparse.vstack(probes, "csr"), labels)
        return [_strongest(names, lifts) for lifts in (margins[0] - margins[1:]).T]

    def _columns(self, cells: dict[str, Any], features: Sparse) -> dict[str, list[int]]:
        """Return the features of each column that is not text, under a name to show."""
        if self.encoder is None:
            is_sparse = getattr(self.learner, "is_sparse", False)
            used = features.indices if is_sparse else range(features.shape[1])
            return {self.feature_names[column]: [column] for column in used}
        columns: dict[str, list[int]] = {}
        for block in self.encoder.blocks_:
            if (name := block["column"]) not in self._text_columns:
                shown = _shown(name, cells[name], block["kind"])
                columns.setdefault(shown, []).extend(range(block["start"], block["stop"]))
        return columns

    def _without_each_word(
        self, cells: dict[str, Any], column: str, labels: Array
    ) -> tuple[list[str], list[str]]:
        """Return the words to try, and the text without each."""
        pieces = words_in(as_texts([cells[column]])[0])
        words = list(dict.fromkeys(pieces[1::2]))
        if len(words) > _MOST_WORDS:
            alone = self._margins(self._encode(cells, column, words), labels)
            best = np.argsort(-alone, axis=0, kind="stable")[:_WORDS_PER_TAG]
            words = [words[place] for place in np.unique(best)]
        return words, ["".join(piece for piece in pieces if piece != word) for word in words]

    def _encode(self, cells: dict[str, Any], column: str, texts: list[str]) -> Sparse:
        """Return the features of a row with each of some texts in one of its columns."""
        assert self.encoder is not None
        rows = {name: [cell] * len(texts) for name, cell in cells.items()} | {column: texts}
        return Sparse(check_features(self.encoder.transform(pd.DataFrame(rows, dtype=object))))

    def _margins(self, features: Sparse, labels: Array) -> Array:
        """The log odds of being recorded, which do not level off as those of being relevant do."""
        scores = self.learner.predict(features, 1)
        return safe_logit(to_dense(scores.cells.spread(scores.recorded)[:, labels]))

    @property
    def _text_columns(self) -> list[str]:
        return text_columns(self.encoder) if self.encoder else []


def _shown(column: str, cell: Any, kind: str) -> str:
    if cell is not None and (
        kind == "vectors" or (kind == "transformed" and holds_vectors([cell]))
    ):
        return column
    (value,) = as_texts([cell])
    return f"{column} = {value.removesuffix(' 00:00:00')}" if value else f"{column} is missing"


def _with_missing(row: Sparse, parts: list[list[int]]) -> Sparse:
    """Return a copy of a row for each part, with NaN in that part's features."""
    copies = np.repeat(np.arange(len(parts)), list(map(len, parts)))
    columns = np.array([column for part in parts for column in part], dtype=int)
    gaps = Sparse((np.full(len(copies), np.nan), (copies, columns)), (len(parts), row.shape[1]))
    return row[np.zeros(len(parts), dtype=int)] + gaps


def _strongest(names: list[str], lifts: Array) -> list[str]:
    least = max(_LEAST_LIFT, _LEAST_SHARE * lifts.max(initial=0))
    best = np.argsort(-lifts, kind="stable")[:_MOST_REASONS]
    return [names[place] for place in best if lifts[place] >= least]
