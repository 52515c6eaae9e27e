"""Large Loss."""

import math
from dataclasses import KW_ONLY
from typing import ClassVar

import numpy as np

from .._core.arrays import Array, Seed
from .._core.parameters import NON_NEGATIVE, NONE, Rule, number, one_of, with_parameters
from .._labels.known import Labels
from ._sigmoid import Loss, SigmoidClassifier

_DOUBTS_PER_POSITIVE = 0.03


@with_parameters
class LargeLoss(SigmoidClassifier):
    """Large loss rejection and correction (Kim, Kim, Akata and Lee, 2022).

    A linear sigmoid model is trained by cross-entropy, with unknown cells as negatives. A model
    learns true labels before it memorises false ones, so from the second epoch on, the unknown
    cells with the largest loss in each batch are doubted. Known negatives never are.

    The three rules are reconstructed from the authors' code, which trains a network on images and
    chooses its settings on a complete validation set. In its place come a ridge, larger batches, a
    start from each label's frequency, and a ``delta`` that follows the recorded labels.

    Features are standardised. If two thirds of their cells are 0, they are shrunk into [-1, 1]
    instead, and the mostly filled ones are centred. The rows then get a mean squared length of 1.
    Unlike the source's, the threshold is learned from the weak labels.

    Parameters
    ----------
    variant : {"ll_r", "ll_ct", "ll_cp"}, default="ll_r"
        In epoch t, ``"ll_r"`` drops a share ``(t - 1) * delta`` of a batch's cells, and ``"ll_ct"``
        makes them positive for that step. ``"ll_cp"`` makes a share ``delta`` positive for good.
    delta : float, optional
        In [0, 1]. By default 0.03 times the share of cells that are known positives. The published
        0.001 to 0.005 would doubt more cells than are relevant where labels are rare.
    learning_rate : float, default=2
        About how far one step of Adam can move a row's logit, whatever the number of features.
    ridge : float, default=0.2
        Weight of half the squared coefficients, against the loss summed over all cells.
    n_epochs : int, default=10
        Passes over the rows.
    batch_size : int, optional
        Most rows in a step. By default a quarter of them, or 16 if that is more. The published 16
        is slow with many features, and needs a lower ``learning_rate``.
    threshold : float, optional
        By default it is learned on held-out rows, by further fits. Scores lie in [0, 1].
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    sparse_output : bool, default=True
        Whether ``predict`` returns a sparse matrix.
    random_state : int or RandomState, optional
        Seeds the held-out rows and the batches.

    Attributes
    ----------
    feature_limits_ : ndarray of shape (2, n_features)
        Features are first clipped to these, as by :class:`~skml_weaklabel.preprocessing.Clipper`.
    coef_ : ndarray of shape (n_labels, n_features)
        The coefficients of the model's logits, for the features as they were given.
    intercept_ : ndarray of shape (n_labels,)
        Its intercepts.
    threshold_ : float
        A label is predicted above this score.
    labels_ : ndarray of shape (n_rows, n_labels)
        The training labels, with the model's predictions in the unknown cells.
    scores_ : ndarray of shape (n_rows, n_labels)
        ``decision_function`` of the training rows.
    recovered_labels_, recovery_scores_ : ndarray of shape (n_rows, n_labels)
        Other names for ``labels_`` and ``scores_``.
    delta_ : float
        The given or derived ``delta``.

    See Also
    --------
    ROLE : The same model, trained together with estimates of the missing labels.
    PropensityClassifier : Corrected probabilities from incomplete labels.

    References
    ----------
    Kim, Kim, Akata and Lee, CVPR 2022.
    """

    variant: str = "ll_r"
    _: KW_ONLY
    delta: float | None = None
    learning_rate: float = 2.0
    ridge: float = 0.2
    n_epochs: int = 10
    batch_size: int | None = None
    threshold: float | None = None
    label_encoding: str | None = None
    sparse_output: bool = True
    random_state: Seed = None

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        **SigmoidClassifier._parameter_rules,
        "variant": one_of("ll_r", "ll_ct", "ll_cp"),
        "ridge": NON_NEGATIVE,
        "delta": NONE | number(0, 1),
    }

    def _ridge(self) -> float:
        return self.ridge

    def _loss(self, known: Labels, random: np.random.RandomState) -> Loss:
        recorded = known.positives.nnz / math.prod(known.shape)
        self.delta_ = _DOUBTS_PER_POSITIVE * recorded if self.delta is None else self.delta
        return DoubtedNegatives(known, self.variant, self.delta_)


class DoubtedNegatives(Loss):
    """Takes unknown cells for negatives, but for those that the model most disagrees with."""

    def __init__(self, known: Labels, variant: str, delta: float) -> None:
        super().__init__(known.relevant)
        self._unknown, self._variant, self._delta = known.unknown, variant, delta

    def gradient(self, rows: Array, probabilities: Array, epoch: int) -> Array:
        gradient = super().gradient(rows, probabilities, epoch)
        is_permanent = self._variant == "ll_cp"
        share = self._delta * (min(epoch, 1) if is_permanent else epoch)
        cells = np.flatnonzero(self._unknown[rows])
        # Rounded first, since 100 * 0.07 is a little more than 7.
        count = min(math.ceil(round(share * gradient.size, 9)), len(cells))
        if count:
            # A negative's loss rises with its probability.
            largest = cells[np.argpartition(probabilities.ravel()[cells], -count)[-count:]]
            at, labels = np.unravel_index(largest, gradient.shape)
            gradient[at, labels] = 0 if self._variant == "ll_r" else probabilities[at, labels] - 1
            if is_permanent:
                self.targets[rows[at], labels], self._unknown[rows[at], labels] = 1, False
        return gradient
