"""All the measures at once."""

from collections.abc import Callable
from functools import cached_property
from operator import methodcaller
from typing import NamedTuple

from .._core.arrays import MatrixLike
from .._core.notices import warn
from .._labels.names import frame_columns, has_names, in_order_of
from ._inputs import NotInConvention, is_foreign, score_matrix
from ._label_ranking import average_precision_score, roc_auc_score
from ._row_ranks import Ranking
from ._sets import Outcomes


class Evaluation:
    """One model's output, with the counting and sorting that its measures share."""

    def __init__(
        self,
        y_true: MatrixLike,
        y_pred: MatrixLike,
        y_score: MatrixLike,
        convention: str | None = None,
        empty_rows: str | None = "skip",
        sample_weight: MatrixLike = None,
    ) -> None:
        self.y_true, self.y_pred, self.y_score = y_true, y_pred, y_score
        self.convention, self.empty_rows = convention, empty_rows
        self.sample_weight = sample_weight

    @cached_property
    def outcomes(self) -> Outcomes:
        return Outcomes(self.y_true, self.y_pred, self.convention, self.sample_weight)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(
            self.y_true, self.y_score, self.convention, self.empty_rows, self.sample_weight
        )


class Measure(NamedTuple):
    compute: Callable[[Evaluation], float]
    needs_scores: bool


def _of_sets(method: str, *arguments: object) -> Measure:
    return Measure(lambda run: methodcaller(method, *arguments)(run.outcomes), False)


def _of_ranking(method: str, *arguments: object) -> Measure:
    return Measure(lambda run: methodcaller(method, *arguments)(run.ranking), True)


def _of_labels(function: Callable[..., float], average: str) -> Measure:
    return Measure(
        lambda run: function(
            run.y_true,
            run.y_score,
            average=average,
            convention=run.convention,
            sample_weight=run.sample_weight,
        ),
        True,
    )


_AVERAGES = ("micro", "macro", "weighted", "samples")
MEASURES = {
    **{f"{average}_f1": _of_sets("f_beta", 1, average) for average in _AVERAGES},
    **{
        f"{average}_{name}": _of_sets(name, average)
        for name in ("precision", "recall")
        for average in _AVERAGES
    },
    "jaccard": _of_sets("jaccard", "samples"),
    "hamming_loss": _of_sets("hamming_loss"),
    "subset_accuracy": _of_sets("subset_accuracy"),
    "one_error": _of_ranking("one_error"),
    "coverage": _of_ranking("coverage"),
    "ranking_loss": _of_ranking("ranking_loss"),
    "ranking_average_precision": _of_ranking("average_precision"),
    **{f"precision_at_{k}": _of_ranking("precision_at", k) for k in (1, 3, 5)},
    **{f"ndcg_at_{k}": _of_ranking("ndcg", k) for k in (1, 3, 5)},
    "macro_auc": _of_labels(roc_auc_score, "macro"),
    "micro_auc": _of_labels(roc_auc_score, "micro"),
    "mean_average_precision": _of_labels(average_precision_score, "macro"),
}
LOWER_IS_BETTER = frozenset({"hamming_loss", "one_error", "coverage", "ranking_loss"})


def evaluate(
    y_true: MatrixLike,
    y_pred: MatrixLike,
    y_score: MatrixLike = None,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
    sample_weight: MatrixLike = None,
) -> dict[str, float]:
    """Return every measure, by name.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels)
        0/1 truth. NaN is unknown and is left out.
    y_pred : array-like or sparse matrix of shape (n_rows, n_labels)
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
    if not has_names(y_true):
        y_score = in_order_of(frame_columns(y_pred), y_score, "y_score", "y_pred")
    y_score = score_matrix(y_true, y_score)
    run = Evaluation(y_true, y_pred, y_score, convention, empty_rows, sample_weight)
    results, absent = {}, []
    for name, measure in MEASURES.items():
        if y_score is not None or not measure.needs_scores:
            try:
                results[name] = measure.compute(run)
            except NotInConvention:
                absent.append(name)
    if absent:
        warn(f"convention={convention!r} does not define {', '.join(absent)} here.")
    return results
