"""Scorers for validation labels that are themselves incomplete."""

from dataclasses import dataclass, field
from typing import Any, Self

from sklearn.utils.metadata_routing import MetadataRequest

from .. import metrics
from .._core.arrays import MatrixLike
from .._estimators.base import BaseClassifier
from .._foreign.adapter import label_scores
from .._foreign.nested import final_step
from .._labels.merged_matrices import fitted_merging, merged_truth
from .._labels.names import in_fitted_order, with_unseen
from .._labels.parsing import check_encoding
from .._labels.size import is_large
from ._measures import POSITIVE_ONLY_MEASURES, check_measure, needs_negatives, signed_measure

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

    With known negatives, any measure is taken on the known cells. With positives only, a measure
    of label sets would reward predicting everything, so ``"lee_liu"`` takes their place. A ranking
    measure then asks how the known positives rank among all cells. scikit-learn turns a refusal
    during a search into a warning and NaN, unless ``error_score="raise"``.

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

    Notes
    -----
    Negatives are scarce if they are fewer than the unknown cells and than half the positives, as
    after a few corrections. Ranking measures then go by the positives alone, and measures of
    label sets warn. For this package's classifiers the training labels are counted too, so that
    all folds of a search are treated alike. For others, ``label_encoding="positive_only"`` does
    that if the unknown cells are NaN or 0.

    A ranking measure on positives alone compares models; its value is not the one on complete
    labels. It assumes that whether a positive is recorded does not depend on the features. Ties
    earn no more than chance, so constant scores win nothing.

    - ``precision_at_k`` and ``one_error``: the expected hits are the true ones times the share
      of positives recorded, which must be the same for all labels.
    - ``micro_auc``, ``macro_auc`` and ``mean_average_precision``: each is about linear in its true
      value. The last two also allow each label its own share, which shifts the labels' weights.
    - ``ranking_average_precision``, ``ranking_loss`` and ``ndcg_at_k``: hidden positives count
      as rivals, and rows without a known positive are skipped. So they follow the true order
      closely but not exactly, and need one share for all labels.
    - ``coverage``: the same, but it sees only each row's worst known label. So it is too kind to a
      model that ranks one label of a row far below the others.

    A search hands its ``sample_weight`` to the scorer. Before scikit-learn 1.7 that needs metadata
    routing. Columns of ``y`` are matched by name for this package's classifiers, and by position
    for others.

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
    measure = _SKLEARN_NAMES.get(name, name)
    check_measure(measure)
    if measure not in POSITIVE_ONLY_MEASURES and label_encoding == "positive_only":
        raise needs_negatives(measure)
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
        truth, counts = metrics.truth_to_score(y, encoding)
        if self.name == "lee_liu" or self.name in metrics.SET_MEASURES:
            output = with_unseen(estimator.predict(X), n_unseen)
        else:
            stays_sparse = is_large(truth.shape) and getattr(model, "_ranks_by_probability", False)
            scores = estimator.predict_proba(X) if stays_sparse else label_scores(estimator, X)
            output = with_unseen(scores, n_unseen, are_scores=True)
        # Labels that are read in another way than the training labels are no fold of them.
        is_alike = isinstance(model, BaseClassifier) and encoding == _encoding_of(model)
        training = metrics.CellCounts(*model._training_counts if is_alike else ())
        return signed_measure(self.name, truth, output, counts, training, sample_weight)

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
