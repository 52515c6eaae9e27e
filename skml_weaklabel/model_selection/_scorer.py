"""Scorers for validation labels that are themselves incomplete."""

from dataclasses import dataclass, field
from typing import Any, Self

from sklearn.utils.metadata_routing import MetadataRequest

from .. import metrics
from .._core.arrays import MatrixLike
from .._core.notices import warn
from .._estimators.base import BaseClassifier
from .._foreign.adapter import label_scores
from .._foreign.nested import final_step
from .._labels.merged_matrices import fitted_merging, merged_truth
from .._labels.names import in_fitted_order, with_unseen
from .._labels.parsing import check_encoding
from .._labels.size import is_large

_SKLEARN_NAMES = {
    **{
        f"{name}_{average}": f"{average}_{name}"
        for name in ("f1", "precision", "recall")
        for average in ("micro", "macro", "weighted", "samples")
    },
    **{f"neg_{name}": name for name in metrics.LOWER_IS_BETTER},
    "accuracy": "subset_accuracy",
    "average_precision": "mean_average_precision",
    "jaccard_samples": "jaccard",
    "roc_auc": "macro_auc",
}


def weak_label_scorer(name: str, *, label_encoding: str | None = None) -> "WeakLabelScorer":
    """Return a scorer for ``GridSearchCV`` and ``cross_val_score``; greater is better.

    With known negatives, any measure is taken on the known cells. With positives only, that
    would reward predicting everything, so only ``"lee_liu"`` is allowed. scikit-learn turns a
    refusal during a search into a warning and NaN, unless ``error_score="raise"``. If negatives
    are known but scarce, as after a few corrections, the other measures warn.

    Parameters
    ----------
    name : str
        ``"lee_liu"``, a key of :func:`~skml_weaklabel.metrics.evaluate`, or scikit-learn's name
        for one, such as ``"f1_micro"``. Losses are negated.
    label_encoding : str, optional
        How to read the validation labels. By default, as the estimator does.

    Returns
    -------
    callable
        A scorer, called as ``scorer(estimator, X, y, sample_weight=None)``. If ``y`` is lists of
        tag names, a tag that the estimator never saw counts as missed. Under metadata routing it
        asks for the weights, unless you call its ``set_score_request(sample_weight=False)``.

    See Also
    --------
    skml_weaklabel.model_selection.WeakLabelKFold : Folds that spread the known positives.
    skml_weaklabel.metrics.lee_liu_score : A criterion that needs no known negative.

    Examples
    --------
    >>> from sklearn.model_selection import GridSearchCV
    >>> from skml_weaklabel import MCWD
    >>> from skml_weaklabel.model_selection import WeakLabelKFold, weak_label_scorer
    >>> search = GridSearchCV(
    ...     MCWD(), {"k": [5, 10]}, cv=WeakLabelKFold(3), scoring=weak_label_scorer("lee_liu")
    ... )
    """
    check_encoding(label_encoding)
    measure, offered = _SKLEARN_NAMES.get(name, name), ("lee_liu", *metrics.MEASURES)
    if measure not in offered:
        raise ValueError(f"There is no scorer {name!r}. Choose {', '.join(offered)}.")
    if measure != "lee_liu" and label_encoding == "positive_only":
        raise _needs_negatives(measure)
    return WeakLabelScorer(measure, label_encoding)


@dataclass(unsafe_hash=True)
class WeakLabelScorer:
    name: str
    label_encoding: str | None
    weight_request: bool | str | None = field(default=True, repr=False, compare=False)

    def __call__(
        self, estimator: Any, X: MatrixLike, y: MatrixLike, sample_weight: MatrixLike = None
    ) -> float:
        model = _innermost(estimator)
        encoding = self.label_encoding or _encoding_of(model)
        y, n_unseen = in_fitted_order(model, merged_truth(y, fitted_merging(model), encoding))
        truth, negatives = metrics.truth_to_score(y, encoding)
        if self.name == "lee_liu":
            predicted = with_unseen(estimator.predict(X), n_unseen)
            return metrics.lee_liu_score(truth, predicted, sample_weight=sample_weight)
        if negatives == "none":
            raise _needs_negatives(self.name)
        if negatives == "scarce":
            warn(
                f"y has so few known negatives that {self.name} hardly sees a false label, and "
                "may favour a model that predicts too many. Use weak_label_scorer('lee_liu')."
            )
        if self.name not in metrics.SET_MEASURES:
            stays_sparse = is_large(truth.shape) and getattr(model, "_ranks_by_probability", False)
            scores = estimator.predict_proba(X) if stays_sparse else label_scores(estimator, X)
            scores = with_unseen(scores, n_unseen, are_scores=True)
            run = metrics.Evaluation(truth, None, scores, sample_weight=sample_weight)
        else:
            predicted = with_unseen(estimator.predict(X), n_unseen)
            run = metrics.Evaluation(truth, predicted, None, sample_weight=sample_weight)
        return run.measure(self.name) * (-1 if self.name in metrics.LOWER_IS_BETTER else 1)

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Say whether metadata routing brings the weights, or under which other name."""
        self.weight_request = sample_weight
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=self.weight_request)
        return request

    def _accept_sample_weight(self) -> bool:
        # Without routing, a search with several scorers asks each of them this.
        return True


def _innermost(estimator: Any) -> Any:
    """Return the model inside any pipelines and searches."""
    estimator = final_step(estimator)
    if hasattr(estimator, "best_estimator_"):
        return _innermost(estimator.best_estimator_)
    return estimator


def _encoding_of(estimator: Any) -> str | None:
    if isinstance(estimator, BaseClassifier):
        return estimator._scoring_encoding()
    return getattr(estimator, "label_encoding", None)


def _needs_negatives(name: str) -> ValueError:
    return ValueError(
        f"{name} needs known negatives: on positives alone, predicting every label is perfect. "
        "Use weak_label_scorer('lee_liu'), or pass label_encoding='nan' if the zeros are true "
        "negatives."
    )
