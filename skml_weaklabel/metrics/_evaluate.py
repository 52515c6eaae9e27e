"""All the measures at once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

from .._core.arrays import MatrixLike
from .._core.notices import warn
from .._labels.names import frame_columns, has_names, in_order_of
from ._inputs import LabelNames, NotInConvention, align_tags, is_foreign, score_matrix
from ._label_ranking import average_precision_score, roc_auc_score
from ._row_ranks import Ranking
from ._sets import Outcomes

_AVERAGES = ("micro", "macro", "weighted", "samples")
#: The measures of predictions. All others need scores.
SET_MEASURES: dict[str, Callable[[Outcomes], float]] = {
    **{f"{way}_f1": partial(Outcomes.f_beta, beta=1, average=way) for way in _AVERAGES},
    **{f"{way}_precision": partial(Outcomes.precision, average=way) for way in _AVERAGES},
    **{f"{way}_recall": partial(Outcomes.recall, average=way) for way in _AVERAGES},
    "jaccard": partial(Outcomes.jaccard, average="samples"),
    "hamming_loss": Outcomes.hamming_loss,
    "subset_accuracy": Outcomes.subset_accuracy,
}
_ROW_MEASURES: dict[str, Callable[[Ranking], float]] = {
    "one_error": Ranking.one_error,
    "coverage": Ranking.coverage,
    "ranking_loss": Ranking.ranking_loss,
    "ranking_average_precision": Ranking.average_precision,
    **{f"precision_at_{k}": partial(Ranking.precision_at, k=k) for k in (1, 3, 5)},
    **{f"ndcg_at_{k}": partial(Ranking.ndcg, k=k) for k in (1, 3, 5)},
}
_LABEL_MEASURES = {
    "macro_auc": partial(roc_auc_score, average="macro"),
    "micro_auc": partial(roc_auc_score, average="micro"),
    "mean_average_precision": partial(average_precision_score, average="macro"),
}
MEASURES = (*SET_MEASURES, *_ROW_MEASURES, *_LABEL_MEASURES)
LOWER_IS_BETTER = frozenset({"hamming_loss", "one_error", "coverage", "ranking_loss"})


@dataclass
class Evaluation:
    """One model's output, with the counting and sorting that its measures share."""

    y_true: MatrixLike
    y_pred: MatrixLike
    y_score: MatrixLike
    convention: str | None = None
    empty_rows: str | None = "skip"
    sample_weight: MatrixLike = None

    def measure(self, name: str) -> float:
        if name in SET_MEASURES:
            return SET_MEASURES[name](self._outcomes)
        if name in _ROW_MEASURES:
            return _ROW_MEASURES[name](self._ranking)
        return _LABEL_MEASURES[name](
            self.y_true, self.y_score, convention=self.convention, sample_weight=self.sample_weight
        )

    @cached_property
    def _outcomes(self) -> Outcomes:
        return Outcomes(self.y_true, self.y_pred, self.convention, self.sample_weight)

    @cached_property
    def _ranking(self) -> Ranking:
        return Ranking(
            self.y_true, self.y_score, self.convention, self.empty_rows, self.sample_weight
        )


def evaluate(
    y_true: MatrixLike,
    y_pred: MatrixLike,
    y_score: MatrixLike = None,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> dict[str, float]:
    """Return every measure, by name.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. NaN is unknown and is left out.
    y_pred : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 predictions.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels), optional
        Scores. Without them the ranking measures are absent. Cells that a sparse matrix omits tie
        below all stored ones, and nothing is made dense if ``y_true`` is sparse too.
    convention : {"sklearn", "mulan", "meka"}, optional
        Under Mulan's or MEKA's, the measures that it does not define are absent, with a warning.
    empty_rows : {"keep", "skip"}, optional
        Whether rows with no relevant label count in the per-row ranking measures. By default all
        of those skip them, unless Mulan's or MEKA's convention sets its own rules.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    dict
        ``micro_``, ``macro_``, ``weighted_`` and ``samples_`` forms of ``f1``, ``precision`` and
        ``recall``; ``jaccard``, ``hamming_loss``, ``subset_accuracy``; ``one_error``,
        ``coverage``, ``ranking_loss``, ``ranking_average_precision``; ``precision_at_`` and
        ``ndcg_at_`` 1, 3 and 5; ``macro_auc``, ``micro_auc``, ``mean_average_precision``.

    See Also
    --------
    skml_weaklabel.metrics.label_report : Precision and recall for each label.
    skml_weaklabel.metrics.evaluate_recovery : Measure a recovery of hidden labels.

    Examples
    --------
    >>> from skml_weaklabel.metrics import evaluate
    >>> evaluate([[1, 0], [0, 1]], [[1, 1], [0, 1]])["micro_f1"]
    0.8
    """
    if not is_foreign(convention):
        empty_rows = empty_rows or "skip"
    (y_true, y_pred, y_score), _ = align_tags(
        label_names, y_true=y_true, y_pred=y_pred, y_score=score_matrix(y_true, y_score)
    )
    if not has_names(y_true):
        y_score = in_order_of(frame_columns(y_pred), y_score, "y_score", "y_pred")
    run = Evaluation(y_true, y_pred, y_score, convention, empty_rows, sample_weight)
    results, absent = {}, []
    for name in SET_MEASURES if y_score is None else MEASURES:
        try:
            results[name] = run.measure(name)
        except NotInConvention:
            absent.append(name)
    if absent:
        warn(f"convention={convention!r} does not define {', '.join(absent)} here.")
    return results
