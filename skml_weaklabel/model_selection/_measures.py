"""Which measures incomplete validation labels allow, and their values."""

from .. import metrics
from .._core.arrays import Matrix, MatrixLike
from .._core.notices import warn
from ..metrics import CellCounts

_OFFERED = ("lee_liu", *metrics.MEASURES)
#: The measures that need no known negative: Lee-Liu, and all that rank.
POSITIVE_ONLY_MEASURES = tuple(name for name in _OFFERED if name not in metrics.SET_MEASURES)


def weak_criterion(y: MatrixLike, encoding: str | None) -> str:
    """Return the default measure for these labels. Ask once, with the rows of all folds."""
    return "lee_liu" if metrics.truth_to_score(y, encoding)[1].lack_negatives() else "micro_f1"


def weak_score(
    name: str,
    y: MatrixLike,
    encoding: str | None,
    predicted: MatrixLike,
    scores: MatrixLike,
    *,
    y_train: MatrixLike = None,
) -> float:
    """Measure a model's output against incomplete labels; greater is better.

    For a fold, pass the other rows' labels as ``y_train``, so that all folds are treated alike.
    The result is NaN if the measure needs a positive and ``y`` has none.
    """
    check_measure(name)
    needs_scores = name != "lee_liu" and name not in metrics.SET_MEASURES
    if needs_scores and scores is None:
        raise ValueError(f"{name} needs scores, and the model gives none. Use lee_liu.")
    truth, counts = metrics.truth_to_score(y, encoding)
    training = CellCounts() if y_train is None else metrics.truth_to_score(y_train, encoding)[1]
    if not counts.positives and (name not in metrics.SET_MEASURES or not counts.negatives):
        if name not in POSITIVE_ONLY_MEASURES and not counts.plus(training).negatives:
            raise needs_negatives(name)
        return float("nan")
    return signed_measure(name, truth, scores if needs_scores else predicted, counts, training)


def signed_measure(
    name: str,
    truth: Matrix,
    output: MatrixLike,
    counts: CellCounts,
    training: CellCounts,
    sample_weight: MatrixLike = None,
) -> float:
    """Return a measure of predictions or of scores, negated if it is a loss."""
    if name == "lee_liu":
        return metrics.lee_liu_score(truth, output, sample_weight=sample_weight)
    if not metrics.lacks_negatives(counts, training):
        metrics.require_own_negatives(name, counts)
    elif name in POSITIVE_ONLY_MEASURES:
        truth = metrics.read_positives(truth)
    elif not counts.negatives:
        raise needs_negatives(name)
    else:
        warn(
            f"y has so few known negatives that {name} hardly sees a false label, and "
            "may favour a model that predicts too many. Use weak_label_scorer('lee_liu')."
        )
    run = metrics.Evaluation(truth, output, output, sample_weight=sample_weight)
    return run.measure(name) * (-1 if name in metrics.LOWER_IS_BETTER else 1)


def check_measure(name: str) -> None:
    if name not in _OFFERED:
        raise ValueError(f"There is no scorer {name!r}. Choose {', '.join(_OFFERED)}.")


def needs_negatives(name: str) -> ValueError:
    return ValueError(
        f"{name} needs known negatives: on positives alone, predicting every label is perfect. "
        "Use 'lee_liu' or a ranking measure such as 'ranking_average_precision', or pass "
        "label_encoding='nan' if the zeros are true negatives."
    )
