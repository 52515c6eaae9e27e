"""What the propensity classifier and recoverer share."""

import numpy as np

from .._core.arrays import Array, MatrixLike
from .._core.label_names import keep_label_names
from .._core.labels import require_a_positive
from .._core.sparse_labels import parse_sparse_labels
from .._core.validation import check_same_rows
from ..propensity import Analysis, Training, analyse
from .tables import TableMixin


class PropensityMixin(TableMixin):
    label_encoding: str | None

    def _analyse(
        self, X: MatrixLike, y: MatrixLike, sample_weight: MatrixLike, groups: MatrixLike
    ) -> Analysis:
        features = self._fit_features(X)
        known = parse_sparse_labels(keep_label_names(self, y), self.label_encoding)
        check_same_rows(features, known.relevant)
        require_a_positive(known.relevant)
        training = Training.of(features, known, sample_weight, groups, self._pieces_of_words())
        analysis = analyse(self, training)
        analysis.describe_on(self)
        return analysis

    def _pieces_of_words(self) -> Array | None:
        if self.encoder_ is None:
            return None
        blocks = self.encoder_.blocks_
        sizes = [block["stop"] - block["start"] for block in blocks]
        return np.repeat([block["kind"] == "characters" for block in blocks], sizes)
