"""MCWD in front of any classifier, with flat parameters."""

from collections.abc import Callable
from typing import Any, ClassVar

from .._core.arrays import Array, Seed
from .._core.parameters import Rule
from ..recovery import MCWDRecoverer
from ._base import RecoverThenClassify


class MCWD(RecoverThenClassify):
    """Recover the missing labels with MCWD (Wang and Yang), then fit any base classifier.

    This is :class:`WeakLabelClassifier` over :class:`~skml_weaklabel.recovery.MCWDRecoverer`,
    with the recoverer's parameters flat for grid searches. The weight update is a
    reconstruction. MCWD raises F1 where many labels are missing, but it worsens the ranking,
    and it lowers F1 where few are.

    Parameters
    ----------
    classifier, require_dense, sparse_output
        As in :class:`WeakLabelClassifier`.
    k, high_confidence, low_confidence, smoothing, recovered_fraction, max_iter, update_rule
        As in :class:`~skml_weaklabel.recovery.MCWDRecoverer`. They do not reach the base.
    metric, neighbors, n_jobs, verbose
        The neighbour search of the recoverer, and of the default base.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    random_state : int or RandomState, optional
        Seeds the recovery, and the base if it has no seed of its own.

    Attributes
    ----------
    recoverer_ : MCWDRecoverer
        The fitted recoverer, which holds the record of the run.
    classifier_ : estimator
        The fitted base, as in :class:`WeakLabelClassifier`.
    recovered_labels_ : ndarray of shape (n_rows, n_labels)
        The completed training labels.
    n_iter_ : int
        Rounds of voting.

    Examples
    --------
    >>> from skml_weaklabel import MCWD
    >>> from skml_weaklabel.dataset import hide_labels, make_digit_mosaics
    >>> data = make_digit_mosaics(200, random_state=0)
    >>> weak = hide_labels(data.y, random_state=0)
    >>> model = MCWD(random_state=0).fit(data.X, weak)
    >>> bool(model.recovered_labels_.sum() > weak.sum())
    True
    """

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        **RecoverThenClassify._parameter_rules,
        **MCWDRecoverer._parameter_rules,
    }

    def __init__(
        self,
        classifier: Any = None,
        *,
        require_dense: Any = None,
        k: int = 10,
        high_confidence: float = 0.8,
        low_confidence: float = 0.2,
        smoothing: float = 1.0,
        recovered_fraction: float = 0.8,
        max_iter: int = 20,
        update_rule: Callable[[Array], Array] | None = None,
        metric: Any = "euclidean",
        neighbors: Any = None,
        label_encoding: str | None = None,
        sparse_output: bool = True,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.classifier = classifier
        self.require_dense = require_dense
        self.k = k
        self.high_confidence = high_confidence
        self.low_confidence = low_confidence
        self.smoothing = smoothing
        self.recovered_fraction = recovered_fraction
        self.max_iter = max_iter
        self.update_rule = update_rule
        self.metric = metric
        self.neighbors = neighbors
        self.label_encoding = label_encoding
        self.sparse_output = sparse_output
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @property
    def n_iter_(self) -> int:
        return self.recoverer_.n_iter_

    def _make_recoverer(self, seed: int | None) -> MCWDRecoverer:
        settings = {name: getattr(self, name) for name in MCWDRecoverer().get_params()}
        return MCWDRecoverer(**{**settings, "random_state": seed})
