"""Measures that leave unknown truth out."""

from ._difference import paired_difference
from ._evaluate import LOWER_IS_BETTER, MEASURES, SET_MEASURES, Evaluation, evaluate
from ._inputs import read_positives
from ._label_ranking import average_precision_score, roc_auc_score
from ._negatives import CellCounts, lacks_negatives, require_own_negatives, truth_to_score
from ._propensity_scored import (
    inverse_propensities,
    propensity_scored_ndcg_at_k,
    propensity_scored_precision_at_k,
)
from ._quality import Quality, measure_quality
from ._ranking import (
    coverage,
    ndcg_score,
    one_error,
    precision_at_k,
    ranking_average_precision,
    ranking_loss,
)
from ._recovery import evaluate_recovery, recovery_accuracy
from ._report import confusion_matrix, label_report, plot_confusion_matrix
from ._sets import (
    accuracy_score,
    f1_score,
    fbeta_score,
    hamming_loss,
    jaccard_score,
    lee_liu_score,
    precision_score,
    recall_score,
)
from ._shares import Shares

__all__ = [
    "Quality",
    "accuracy_score",
    "average_precision_score",
    "confusion_matrix",
    "coverage",
    "evaluate",
    "evaluate_recovery",
    "f1_score",
    "fbeta_score",
    "hamming_loss",
    "inverse_propensities",
    "jaccard_score",
    "label_report",
    "lee_liu_score",
    "ndcg_score",
    "one_error",
    "plot_confusion_matrix",
    "precision_at_k",
    "precision_score",
    "propensity_scored_ndcg_at_k",
    "propensity_scored_precision_at_k",
    "ranking_average_precision",
    "ranking_loss",
    "recall_score",
    "recovery_accuracy",
    "roc_auc_score",
]
