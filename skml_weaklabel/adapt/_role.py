"""ROLE, and the two simpler losses of its paper."""

from dataclasses import KW_ONLY
from typing import ClassVar

import numpy as np
from scipy.special import expit, logit

from .._core.arrays import Array, Seed
from .._core.parameters import NON_NEGATIVE, NONE, POSITIVE, Rule, one_of, with_parameters
from .._labels.known import Labels
from ._sigmoid import Adam, Loss, SigmoidClassifier

_SMOOTHING = 0.1
_SURE = 0.995


@with_parameters
class ROLE(SigmoidClassifier):
    """Online estimation of missing labels (Cole and others, 2021), with WAN and AN-LS.

    A linear sigmoid model and a free table of estimated labels are trained together. Each fits the
    known cells and the other's output by cross-entropy, and pays the squared gap between its mean
    number of labels in a row and ``kappa``, over the squared number of labels.

    The losses are reconstructed from the authors' code. They take ``kappa`` from the complete
    labels, and choose the step size and epoch on a complete validation set; nothing here sees
    either. In their place come a ridge and a fixed number of epochs, 10 for their 25, in larger
    batches. The table takes one step in each epoch. Known negatives, which their losses do not
    have, count in full, with a target of 0.

    Features are standardised. If two thirds of their cells are 0, they are shrunk into [-1, 1]
    instead, and the mostly filled ones are centred. The rows then get a mean squared length of 1.
    Unlike the source's, the threshold is learned from the weak labels.

    Parameters
    ----------
    loss : {"role", "wan", "an_ls"}, default="role"
        The other two have no table, take unknown cells for negatives, and start from each label's
        best constant. ``"wan"`` weighs those cells by ``1 / (n_labels - 1)``. ``"an_ls"`` gives
        them a target of 0.1, and positives one of 0.9.
    kappa : float, optional
        The mean number of relevant labels in a row, for ``"role"``. By default it is the sum of
        each label's positive share of its known cells. If under a third of those are negative, it
        is the mean count of the rows that show a label, which is the least that they can have.
    learning_rate : float, default=2
        About how far one step of Adam can move a row's logit, whatever the number of features.
    label_rate : float, default=1
        About how far an estimated label's logit can move in an epoch, for ``"role"``.
    ridge : float, optional
        Weight of half the squared coefficients, against the loss summed over all cells. By default
        0.1, or 0.5 for ``"an_ls"``, which overfits sooner.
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
        Seeds the held-out rows, the batches and the table's start.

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
    kappa_ : float
        The given or estimated ``kappa``.

    See Also
    --------
    LargeLoss : The same model, which doubts the unknown cells that it disagrees with.
    PropensityClassifier : Corrected probabilities from incomplete labels.

    References
    ----------
    Cole, Mac Aodha, Lorieul, Perona, Morris and Jojic, CVPR 2021.
    """

    loss: str = "role"
    _: KW_ONLY
    kappa: float | None = None
    learning_rate: float = 2.0
    label_rate: float = 1.0
    ridge: float | None = None
    n_epochs: int = 10
    batch_size: int | None = None
    threshold: float | None = None
    label_encoding: str | None = None
    sparse_output: bool = True
    random_state: Seed = None

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        **SigmoidClassifier._parameter_rules,
        "loss": one_of("role", "wan", "an_ls"),
        "ridge": NONE | NON_NEGATIVE,
        "kappa": NONE | POSITIVE,
        "label_rate": POSITIVE,
    }

    def _ridge(self) -> float:
        if self.ridge is not None:
            return self.ridge
        return 0.5 if self.loss == "an_ls" else 0.1

    def _loss(self, known: Labels, random: np.random.RandomState) -> Loss:
        n_labels = known.shape[1]
        if self.kappa is not None and self.kappa > n_labels:
            raise ValueError(
                f"kappa is the mean number of labels in a row, and {self.kappa} is more than the "
                f"{n_labels} that y has. Lower it, or leave it out to have it estimated."
            )
        self.kappa_ = self.kappa or _labels_per_row(known)
        if self.loss == "wan":
            weights = np.where(known.unknown, 1 / max(n_labels - 1, 1), 1)
            return Loss(known.relevant, weights.astype(np.float32))
        if self.loss == "an_ls":
            return Loss(np.where(known.relevant, 1 - _SMOOTHING, _SMOOTHING * known.unknown))
        return OnlineEstimates(known, self.kappa_, self.label_rate, random)


class OnlineEstimates(Loss):
    """ROLE's loss: the model and a table of estimated labels are each other's targets."""

    def __init__(
        self, known: Labels, kappa: float, rate: float, random: np.random.RandomState
    ) -> None:
        super().__init__(known.relevant, (~known.unknown).astype(np.float32))
        unsure = random.uniform(0.4, 0.6, known.shape)
        start = np.select([known.relevant, known.irrelevant], [_SURE, 1 - _SURE], unsure)
        self.logits = logit(start).astype(np.float32)
        self.table_gradient = np.zeros_like(self.logits)
        self._kappa, self._adam = kappa, Adam(self.logits, rate)

    def start(self) -> Array:
        return np.full(self.logits.shape[1], 0.5)

    def gradient(self, rows: Array, probabilities: Array, epoch: int) -> Array:
        estimates = expit(self.logits[rows])
        self.table_gradient[rows] = self._pull(rows, estimates, probabilities, epoch)
        return self._pull(rows, probabilities, estimates, epoch)

    def end_epoch(self) -> None:
        # A row is read once in an epoch, so its step can wait until the end.
        self._adam.step(self.table_gradient)

    def _pull(self, rows: Array, own: Array, frozen: Array, epoch: int) -> Array:
        excess = float(own.mean()) - self._kappa / own.shape[1]
        on_known_cells = super().gradient(rows, own, epoch)
        return (on_known_cells + own - frozen + 2 * excess * own * (1 - own)) / 2


def _labels_per_row(known: Labels) -> float:
    if known.has_scarce_negatives():
        return float(known.counts[known.counts > 0].mean())
    n_known = (~known.unknown).sum(axis=0)
    return float((known.relevant.sum(axis=0) / np.maximum(n_known, 1)).sum())
