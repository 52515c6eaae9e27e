"""What all recoverers share."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator

from .._core.arrays import Array, Matrix, MatrixLike, check_same_rows
from .._core.parameters import Cache, Rule
from .._core.process import keeps_process_settings
from .._core.validation import start_fit
from .._estimators.defaults import DefaultsMixin
from .._labels.answer_matrix import parse_answers
from .._labels.known import Labels
from .._labels.names import keep_label_names
from .._labels.reading import read_labels
from .._neighbors.graph import NeighborGraph, neighbor_graph
from .._stored.pickles import estimator_state


class BaseRecoverer(DefaultsMixin, BaseEstimator):
    """Validates the input and protects the known cells; a subclass supplies ``_recover``."""

    _parameter_rules: ClassVar[dict[str, Rule]] = {}
    label_encoding: str | None

    @keeps_process_settings
    def fit(
        self,
        X: MatrixLike,
        y: MatrixLike,
        *,
        answers: MatrixLike = None,
        cache: Cache | None = None,
    ) -> Self:
        """Complete the labels of these rows, setting ``labels_`` and ``scores_``.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features. NaN marks a missing value.
        y : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
            Incomplete labels, read under ``label_encoding``.
        answers : array-like or sparse matrix of shape (n_rows, n_labels), optional
            What a person said of single cells: 1 for yes, -1 for no, 0 if not asked.
            These cells take the answer and the highest or lowest score; no other cell changes.
        cache : dict, optional
            Give successive fits on the same rows one dict, and they search for neighbours once.

        Returns
        -------
        self
            The fitted recoverer.
        """
        features = start_fit(self, X)
        known = read_labels(y, self.label_encoding)
        check_same_rows(features, known.positives)
        keep_label_names(self, known.space)
        told = parse_answers(answers, known.shape, known.space.names)
        # Answers stay out of the method, which would take the cells asked for a fair sample.
        recovered, scores = self._recover(self._rows(features, cache), known)
        self.labels_, self.scores_ = known.completed(recovered), scores
        if told:
            self.labels_, self.scores_ = told.impose(self.labels_), np.array(scores)
            self.scores_[told.yes.nonzero()] = scores.max()
            self.scores_[told.no.nonzero()] = scores.min()
        return self

    def fit_recover(self, X: MatrixLike, y: MatrixLike, **fit_params: Any) -> Array:
        """Fit, and return the completed labels.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            Features. NaN marks a missing value.
        y : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
            Incomplete labels, read under ``label_encoding``.
        **fit_params
            Whatever else this recoverer's ``fit`` takes, such as ``answers``.

        Returns
        -------
        ndarray of shape (n_rows, n_labels)
            The 0/1 matrix ``labels_``. Known cells keep their values, unless an answer differs.
            If ``y`` has names, ``label_names_in_`` gives those of the columns.
        """
        return self.fit(X, y, **fit_params).labels_

    def _rows(self, features: Matrix, cache: Cache | None) -> Any:
        """Return the rows in the form that ``_recover`` takes."""
        return features

    def _recover(self, rows: Any, /, known: Labels) -> tuple[Array, Array]:
        """Return a mask of the cells held relevant, and a score for every cell."""
        raise NotImplementedError

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(estimator_state(state))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.target_tags.single_output = False
        return tags


class NeighborRecoverer(BaseRecoverer):
    """For a method whose ``_recover`` sees the rows only as a graph of their neighbours."""

    def _rows(self, features: Matrix, cache: Cache | None) -> NeighborGraph:
        return neighbor_graph(self, features, cache)
