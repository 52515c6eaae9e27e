"""Lets an estimator take a table, by encoding it first."""

from typing import Any

from .._core.arrays import Matrix, MatrixLike
from .._core.validation import check_features, check_new_features, start_fit
from ..preprocessing import TableEncoder, is_table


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

    def _new_features(self, X: MatrixLike) -> Matrix:
        encoder = getattr(self, "encoder_", None)
        if encoder is None:
            return check_new_features(self, X)
        return check_features(encoder.transform(X), self)
