"""Readable names for methods, bases and measures. A name that is not known stays as given."""

from ._budget import without_budget
from ._choices import CLASSIFIERS, METHODS

_AVERAGES = {"micro": "Micro-", "macro": "Macro-", "weighted": "Weighted ", "samples": "Per-row "}
RECOVERY_MEASURES = {
    "recovery_accuracy": "Accuracy of the completed labels",
    "recovery_micro_f1": "Micro-F1 of the completed labels",
    "recovery_precision": "Precision of the added labels",
    "recovery_recall": "Recall of the missing labels",
    "recovery_average_precision": "Average precision on the unknown cells",
}
_MEASURES = {
    **{
        f"{average}_{key}": f"{prefix}{name}"
        for average, prefix in _AVERAGES.items()
        for key, name in (("f1", "F1"), ("precision", "precision"), ("recall", "recall"))
    },
    **{f"precision_at_{k}": f"Precision at {k}" for k in (1, 3, 5)},
    **{f"ndcg_at_{k}": f"nDCG at {k}" for k in (1, 3, 5)},
    "jaccard": "Jaccard index",
    "hamming_loss": "Hamming loss",
    "subset_accuracy": "Subset accuracy",
    "one_error": "One-error",
    "coverage": "Coverage",
    "ranking_loss": "Ranking loss",
    "ranking_average_precision": "Ranking average precision",
    "macro_auc": "Macro-AUC",
    "micro_auc": "Micro-AUC",
    "mean_average_precision": "Mean average precision",
    **RECOVERY_MEASURES,
    "fit_seconds": "Seconds to fit",
}
#: What the most used measures mean, each as the end of a sentence that begins with its name.
MEANINGS = {
    "micro_f1": "balances the share of predicted labels that are right against the share of true "
    "labels that are found. It runs from 0 to 1, and common labels count most.",
    "macro_f1": "balances right predictions against found labels for each label, then averages. "
    "It runs from 0 to 1, and rare labels count as much as common ones.",
    "one_error": "is the share of rows whose top-ranked label is wrong.",
    "hamming_loss": "is the share of yes-or-no decisions that are wrong.",
}


def method_name(method: str) -> str:
    stem = without_budget(method)
    return (METHODS[stem].title if stem in METHODS else stem) + method.removeprefix(stem)


def base_name(base: str) -> str:
    return CLASSIFIERS[base].title if base in CLASSIFIERS else base


def measure_name(measure: str) -> str:
    return _MEASURES.get(measure, measure)
