"""MCWD in front of any classifier, with flat parameters."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY
from typing import Any, ClassVar

from .._core.arrays import Array, Seed
from .._core.parameters import Rule, with_parameters
from ..recovery import MCWDRecoverer
from ._base import RecoverThenClassify


@with_parameters
class MCWD(RecoverThenClassify):
    """Recover the missing labels with MCWD (Wang and Yang), then fit any base classifier.

    This is :class:`WeakLabelClassifier` over :class:`~skml_weaklabel.recovery.MCWDRecoverer`,
    with the recoverer's parameters flat for grid searches. The weight update is a
    reconstruction. MCWD raises F1 where many labels are missing, but it worsens the ranking,
    and it lowers F1 where few are.

    Parameters
    ----------
    classifier : estimator or dict, optional
        A classifier of scikit-multilearn or scikit-learn, or one like them. It gets the label
        matrix, unless it says that it is binary: then it is applied per label. By default
        :class:`~skml_weaklabel.adapt.MLkNN`, which takes ``metric``, ``neighbors``, ``n_jobs`` and
        ``verbose`` from here, but not ``k`` or ``smoothing``. A dict changes that default's
        parameters, as setting ``classifier__k`` does.
    require_dense : bool or pair of bool, optional
        Whether the base receives dense ``[X, y]``. By default a scikit-multilearn classifier
        gets sparse ones. Any other gets dense ones, but a sparse ``X`` stays so if its tags allow.
    k : int, default=10
        Round ``t`` consults the ``k * t`` nearest other rows.
    high_confidence : float, default=0.8
        A vote of greater magnitude gives a weight of +1 or -1.
    low_confidence : float, default=0.2
        A vote of smaller magnitude gives a weight of ``-low_confidence``.
    smoothing : float, default=1.0
        Laplace smoothing of the label correlations.
    recovered_fraction : float, default=0.8
        Voting stops when this share of rows has no tied cell.
    max_iter : int, default=20
        Voting stops after this many rounds, with a ``ConvergenceWarning``.
    seeding : bool, default=True
        Whether random unknown cells start as negatives. If not, they start with no weight.
    correlation : bool, default=True
        Whether label correlations settle the cells on which the last vote is tied. If not, those
        cells are irrelevant. The rounds of voting are the same either way.
    update_rule : callable, optional
        Replaces the weight update. ``update_rule(votes)`` maps the (n_rows, n_labels) votes
        to the next round's weights, both in [-1, 1]. Known cells are reset afterwards.
    metric : str or callable, default="euclidean"
        Any distance of :func:`sklearn.metrics.pairwise_distances`. Features are not scaled.
    neighbors : estimator, optional
        An index with ``fit`` and ``kneighbors``, used instead of the exact search and ``metric``.
    hierarchy : dict, optional
        Each child label's parent, or list of parents, by name or column number. A label that is
        recovered or predicted brings its ancestors, and none is recovered under a known negative.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    sparse_output : bool, default=True
        Whether ``predict`` and ``predict_proba`` return sparse matrices.
    n_jobs : int, optional
        Threads for the search. By default, as many as BLAS may use.
    random_state : int or RandomState, optional
        Seeds the recovery, and the base if it has no seed of its own.
    verbose : bool, default=False
        Show progress bars.

    Attributes
    ----------
    recoverer_ : MCWDRecoverer
        The fitted recoverer, which holds the record of the run.
    classifier_ : estimator
        The fitted base; a binary one is inside a ``MultiOutputClassifier``. Predict through the
        wrapper, which restores constant labels and the order of the columns.
    labels_ : ndarray of shape (n_rows, n_labels)
        The completed training labels.
    scores_ : ndarray of shape (n_rows, n_labels)
        The last vote on each training cell, and +1 or -1 in known cells.
    recovered_labels_ : ndarray of shape (n_rows, n_labels)
        Another name for ``labels_``.
    n_iter_ : int
        Rounds of voting.

    See Also
    --------
    skml_weaklabel.recovery.MCWDRecoverer : The recovery alone, with its stages.
    WeakLabelClassifier : The same wrapper over any recoverer, with notes on the bases.

    References
    ----------
    Wang Jingjing and Yang Youlong, Xidian University, who name the method Multilabel
    Classification for Weak-label Data. The paper is in Chinese; our copy has its
    prose but not its equations.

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

    classifier: Any = None
    _: KW_ONLY
    require_dense: Any = None
    k: int = 10
    high_confidence: float = 0.8
    low_confidence: float = 0.2
    smoothing: float = 1.0
    recovered_fraction: float = 0.8
    max_iter: int = 20
    seeding: bool = True
    correlation: bool = True
    update_rule: Callable[[Array], Array] | None = None
    metric: Any = "euclidean"
    neighbors: Any = None
    hierarchy: Mapping[Any, Any] | None = None
    label_encoding: str | None = None
    sparse_output: bool = True
    n_jobs: int | None = None
    random_state: Seed = None
    verbose: bool = False

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        **RecoverThenClassify._parameter_rules,
        **MCWDRecoverer._parameter_rules,
    }

    @property
    def n_iter_(self) -> int:
        return self.recoverer_.n_iter_

    def _make_recoverer(self, seed: int | None) -> MCWDRecoverer:
        settings = {name: getattr(self, name) for name in MCWDRecoverer().get_params()}
        return MCWDRecoverer(**{**settings, "random_state": seed})
