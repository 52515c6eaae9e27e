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

    Notes
    -----
    These rules hold for the single measures too.

    **Names.** The columns of two pandas or polars frames are matched by name, and differing names
    are an error. An array, or a frame with the default column names, goes by position. Rows always
    do. Scores may be the list of arrays that a forest's ``predict_proba`` returns. A label that had
    one class in training then scores 0, with a warning.

    **Lists of tags** may be lists, tuples or sets of strings, in a list or a Series. Spellings that
    differ only in letter case or Unicode form are one tag.

    - ``label_names`` selects nothing: other tags follow the named ones, with a warning. Without
      lists it only names the columns, by position.
    - Beside a frame with named columns, tags are matched by name, and all its columns count. Beside
      any other matrix they need ``label_names``, such as a model's ``label_names_in_``.
    - A tag for which a frame or matrix has no column counts, with a warning: as 0 in truth or
      predictions, as last in scores, and as unknown in ``y_weak``.
    - A tag that a row's list lacks is irrelevant, or unknown in ``y_weak``. None or NaN in place of
      a list is a row with no tag. If no row has a tag, ``label_names`` is required.
    - A flat list of strings is a vector of classes, which only the reports take. Lists of numbers
      are a matrix.

    **Sparse scores.** The omitted cells tie in last place, so coverage, ranking loss and AUC judge
    the shortlist, not the full ranking behind it. A stored 0 ties with them, unless some stored
    score is negative: then they rank below all stored ones, with a warning. NaN in the truth,
    ``evaluate_recovery``, and ranking by Mulan's or MEKA's rules need dense labels.

    **Conventions.** The values equal those of Mulan at commit 43f6389 and MEKA at commit f9ffe23,
    both on Weka 3.9.7. Weka 3.6 and 3.7 tie scores within 1e-6 of each other; we do not. Neither
    tool defines weighted averages or measures at k.

    - One-error: a tie at the top counts as the share of the tied labels that are wrong. In Mulan
      the highest index wins, and in MEKA the lowest. Both count an empty row as an error.
    - Coverage is the worst rank, less 1 in Mulan. MEKA has none.
    - Tied labels take their group's worst rank in coverage and average precision, and a tied pair
      is an error in ranking loss. Mulan puts the highest index first. MEKA's ranking loss refuses
      ties.
    - An empty row that is kept has an average precision of 1. Mulan skips it, and gives NaN with a
      warning if all rows are empty. By label, that case is refused by default.
    - With nothing true or predicted, F1, precision and recall are 0, but 1 in Mulan. Jaccard is 0,
      but 1 in both tools.
    - Macro AUC leaves out a label with one class, with a warning. Both tools' conventions refuse
      it.
    - A label with no positive has an average precision of 0, with a warning. Mulan leaves it out.
    - MEKA reads a score of -1 as missing, so its ranking loss, average precision and AUC refuse
      one.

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
