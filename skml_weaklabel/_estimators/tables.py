"""Lets an estimator take a table, by encoding it first."""

from itertools import islice
from typing import Any

from .._core.arrays import Matrix, MatrixLike
from .._core.notices import warn
from .._core.validation import check_features, check_new_features, start_fit
from .._labels.tags import repeats_tags
from ..preprocessing import TableEncoder, is_table

_MOST_ROWS_CHECKED = 2000


class TableMixin:
    """For an estimator with the parameters ``text``, ``embed`` and ``roles``."""

    # Pickles of release 0.1.0 have none of these.
    text: Any = None
    embed: Any = None
    roles: Any = None

    def _fit_features(self, X: MatrixLike) -> Matrix:
        settings = {"text": self.text, "embed": self.embed, "roles": self.roles}
        if not is_table(X) and all(value is None for value in settings.values()):
            features, self.encoder_ = start_fit(self, X), None
            return features
        encoder = TableEncoder(**settings)
        features = start_fit(self, encoder.fit_transform(X))
        self.encoder_, self.n_features_in_ = encoder, encoder.n_features_in_
        if hasattr(encoder, "feature_names_in_"):
            self.feature_names_in_ = encoder.feature_names_in_
        return features

    def _warn_of_leaks(self, X: MatrixLike, label_names: list[str]) -> None:
        """Point out a column of tags that was left in the table, unless its role was stated."""
        if self.encoder_ is None or not hasattr(X, "columns"):
            return
        for column in X.columns:
            is_guessed = str(column) not in (self.roles or {})
            if is_guessed and self.encoder_.roles_.get(str(column)) in ("text", "category"):
                cells = islice(X[column], _MOST_ROWS_CHECKED)
                if repeats_tags((str(c) for c in cells if isinstance(c, str | list)), label_names):
                    warn(
                        f"The column {column!r} of X looks like a copy of the labels. It gives the "
                        "answers away, and new rows without it get no tags. Drop it from X."
                    )

    def _new_features(self, X: MatrixLike) -> Matrix:
        encoder = getattr(self, "encoder_", None)
        if encoder is None:
            return check_new_features(self, X)
        return check_features(encoder.transform(X), self)
