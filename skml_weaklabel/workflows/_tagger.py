"""What a model file holds: a classifier that reads rows as its training file was read."""

from typing import Any, Self

import numpy as np
import pandas as pd

from .._core.arrays import MatrixLike
from .._core.parameters import BOOLEAN, NONE, integer
from .._core.process import keeps_process_settings
from ..adapt import PropensityClassifier
from ..dataset import FileOptions, Layout, as_columns, read_rows
from ..judge import NO_JUDGE
from ..preprocessing import FEATURE_ROLES, without_rare_values
from ..propensity import Model, Prediction


class Tagger(PropensityClassifier):
    """A fitted ``PropensityClassifier`` that reads values as ``train`` did.

    :func:`load_model` returns one. Wherever it takes ``X``, that may be a frame, a list of dicts,
    a dict of lists or, if the only column used is text, a list of strings. One dict or string is
    one row, and the result is that for a list of one. Numbers and dates may be spelled as in a
    file, names match in any letter case, and other columns are passed over.

    Parameters
    ----------
    estimator, missing_rate, cardinality, max_labels, untagged, text, embed : optional
        As for ``PropensityClassifier``.
    embed_prompt, roles, guide, judge, judge_model, judge_budget, judge_answers : optional
        As for ``PropensityClassifier``.
    hierarchy, label_encoding, sparse_output, n_jobs, random_state, verbose : optional
        As for ``PropensityClassifier``.

    See Also
    --------
    load_model : Read one from a model file.
    skml_weaklabel.PropensityClassifier : Its attributes, such as ``quality_``.
    """

    #: None if it was fitted in Python, and so takes the values that a classifier does.
    _layout: Layout | None = None
    #: Arguments of ``load`` that say how new rows are spelled. They are no part of a model file.
    _spelling: dict[str, Any] | None = None

    @classmethod
    def _of(cls, classifier: PropensityClassifier, layout: Layout | None) -> Self:
        tagger = object.__new__(cls)
        # A model file must not decide where rows are sent if its tagger is fitted again.
        tagger.__dict__ = vars(classifier) | NO_JUDGE | {"_layout": layout}
        return tagger

    def _classifier(self) -> PropensityClassifier:
        classifier = object.__new__(PropensityClassifier)
        own = Tagger.__annotations__
        parts = {name: part for name, part in vars(self).items() if name not in own}
        # The guide itself is kept, and never the path that it was read from.
        classifier.__dict__ = parts | NO_JUDGE | {"guide": getattr(self, "guide_", None)}
        return classifier

    @property
    def columns(self) -> dict[str, str]:
        """The columns that new rows need, each with its role."""
        if self.encoder_ is not None:
            return {n: role for n, role in self.encoder_.roles_.items() if role in FEATURE_ROLES}
        if self._layout and self._layout.get("attributes"):
            role_of = {"numeric": "number", "date": "date", "nominal": "category"}
            return {name: role_of[kind] for name, kind, _ in self._layout["attributes"]}
        return dict.fromkeys(self._feature_names(), "number")

    @keeps_process_settings
    def tag(
        self,
        X: MatrixLike,
        *,
        precision: float | None = None,
        explain: bool = False,
        top_k: int | None = None,
    ) -> pd.DataFrame:
        """Return the columns that the ``predict`` command writes, with lists in place of text.

        Parameters
        ----------
        X : DataFrame, dict, str or a list of dicts or strings
            The rows to tag.
        precision : float, optional
            Put in ``predicted`` only the tags that keep this precision on new rows, and the others
            in ``to_check``. It is an error if the evidence does not support it.
        explain : bool, default=False
            Whether to add ``why``: for each tag, the words or columns that it rests on.
        top_k : int, optional
            Also give the likeliest tags, predicted or not, in ``top_1``, ``top_1_probability``,
            ``top_2`` and so on.

        Returns
        -------
        DataFrame
            A row for each of ``X``, with its index if it is a pandas frame.
        """
        self._check_tagging(precision, explain, top_k)
        columns = self._tag_read(self._as_fitted(X), precision, explain, top_k)
        return pd.DataFrame(columns, index=X.index if isinstance(X, pd.DataFrame) else None)

    def _tag_read(
        self,
        rows: MatrixLike,
        precision: float | None,
        explain: bool = False,
        top_k: int | None = None,
    ) -> dict[str, list[Any]]:
        """Tag rows that already have the form of the training rows."""
        features = self._features_of(rows)
        prediction = self._prediction(features)
        columns: dict[str, Any] = {}
        columns["predicted"], doubtful = prediction.tags(self._cut_for(precision))
        if precision is not None:
            columns["to_check"] = doubtful
        if explain:
            columns["why"] = self._reasons(rows, features, prediction)
        if top_k:
            columns |= _likeliest(prediction, top_k)
        return columns

    @property
    def _labels(self) -> list[Any]:
        """What it calls its labels: names, or else column numbers."""
        return list(getattr(self, "label_names_in_", range(len(self.thresholds_))))

    @property
    def _layout_for_files(self) -> Layout:
        """That of the training file, or what can be told of a model that was fitted in Python."""
        if self._layout is not None:
            return self._layout
        encoder, by_position = self.encoder_, not hasattr(self, "feature_names_in_")
        return {
            "format": None,
            "by_position": by_position,
            "feature_names": list(encoder.roles_ if encoder and by_position else self.columns),
            "roles": self.columns if encoder or not by_position else None,
            "label_names": list(map(str, self._labels)),
            # A number may just as well be the header of a feature.
            "label_columns": [name for name in self._labels if isinstance(name, str)],
        }

    def _check_tagging(self, precision: float | None, explain: bool, top_k: int | None) -> None:
        BOOLEAN.check("explain", explain)
        (NONE | integer(1)).check("top_k", top_k)
        self._cut_for(precision)

    def _as_fitted(self, X: MatrixLike) -> MatrixLike:
        if self._layout is not None:
            return read_rows(self._layout, X, FileOptions(**self._spelling or {}))
        roles = self.columns
        if hasattr(X, "columns") or (columns := as_columns(X, list(roles), roles)) is None:
            return X
        frame = pd.DataFrame(columns, dtype=object)
        has_names = self.encoder_ is not None or hasattr(self, "feature_names_in_")
        return frame if has_names else frame.to_numpy()

    def _feature_names(self) -> list[str]:
        return self._layout["feature_names"] if self._layout else super()._feature_names()

    def _take(self, model: Model) -> None:
        super()._take(model)
        # It was fitted again, and not to that file.
        self._layout = None
        self._forget_rows()

    def _forget_rows(self) -> None:
        self._learner = self._learner.without_rows()
        if self.encoder_ is not None:
            self.encoder_ = without_rare_values(self.encoder_)


def _likeliest(prediction: Prediction, k: int) -> dict[str, list[Any]]:
    """Return the columns of each rank. A row that has run out of possible tags gets none."""
    names, probabilities = prediction.top(k)
    unscored = (0, 0), (0, min(k, prediction.space.size) - names.shape[1])
    probabilities = np.pad(probabilities.astype(float), unscored)
    names = np.where(probabilities > 0, np.pad(names.astype(object), unscored), "")
    columns = {}
    for rank in range(names.shape[1]):
        columns[f"top_{rank + 1}"] = names[:, rank].tolist()
        columns[f"top_{rank + 1}_probability"] = probabilities[:, rank].round(4).tolist()
    return columns
