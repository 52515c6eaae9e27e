"""The steps after scoring, as functions of labels and out-of-sample probabilities."""

from .._core.arrays import Matrix, MatrixLike, Seed
from .._labels.reading import read_labels
from ._answers.posterior import Posterior
from ._model import Model
from ._settings import ModelSettings


def estimate_missing_rate(
    y: MatrixLike,
    probabilities: MatrixLike,
    *,
    answers: MatrixLike = None,
    label_encoding: str | None = None,
    random_state: Seed = None,
) -> tuple[float, tuple[float, float] | None]:
    """Estimate the share of the true positives that ``y`` lacks.

    Only a sample among the answers measures it. Without one it is a guess, and has no interval.

    Parameters
    ----------
    y : array-like or sparse matrix of shape (n_rows, n_labels)
        Incomplete labels.
    probabilities : array-like or sparse matrix of shape (n_rows, n_labels)
        Scores between 0 and 1 from a model of ``y`` that had not seen the row in question.
    answers : array-like or sparse matrix of shape (n_rows, n_labels), optional
        What a person said of single cells: 1 for yes, -1 for no, and 0 if not asked.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    random_state : int or RandomState, optional
        Seeds the samples.

    Returns
    -------
    rate : float
        Missing positives over missing plus recorded ones.
    interval : tuple of float or None
        Its 95% interval, if the answers hold a sample, such as whole rows drawn at random.

    See Also
    --------
    skml_weaklabel.review.Review : Also chooses the questions.
    """
    posterior = _fitted(y, probabilities, answers, label_encoding, random_state)
    return posterior.missing_rate, posterior.interval


def relevance_probabilities(
    y: MatrixLike,
    probabilities: MatrixLike,
    *,
    answers: MatrixLike = None,
    label_encoding: str | None = None,
    random_state: Seed = None,
) -> Matrix:
    """Turn the probabilities that cells are recorded into those that they are relevant.

    Parameters
    ----------
    y : array-like or sparse matrix of shape (n_rows, n_labels)
        Incomplete labels.
    probabilities : array-like or sparse matrix of shape (n_rows, n_labels)
        Scores between 0 and 1 from a model of ``y`` that had not seen the row in question.
    answers : array-like or sparse matrix of shape (n_rows, n_labels), optional
        What a person said of single cells: 1 for yes, -1 for no, and 0 if not asked.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    random_state : int or RandomState, optional
        Seeds the samples.

    Returns
    -------
    ndarray or sparse matrix of shape (n_rows, n_labels)
        For recorded tags too, which may be wrong. Sparse where labels are very many.

    See Also
    --------
    f1_thresholds : Chooses where to cut such probabilities.
    """
    return _fitted(y, probabilities, answers, label_encoding, random_state).scores(
        doubts_recorded=True
    )


def _fitted(
    y: MatrixLike, probabilities: MatrixLike, answers: MatrixLike, encoding: str | None, seed: Seed
) -> Posterior:
    model = Model(ModelSettings(random_state=seed))
    labels = read_labels(y, encoding)
    return model.fit(None, labels, answers=answers, probabilities=probabilities).posterior
