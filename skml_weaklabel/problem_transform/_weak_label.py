"""Any recoverer in front of any classifier."""

from collections.abc import Mapping
from dataclasses import KW_ONLY
from typing import Any, ClassVar

from .._core.arrays import Seed
from .._core.parameters import with_parameters
from .._foreign.cloning import seeded_clone
from ..recovery import MCWDRecoverer
from ._base import RecoverThenClassify


@with_parameters
class WeakLabelClassifier(RecoverThenClassify):
    """Recover the missing labels with any recoverer, then fit any base classifier.

    The default recoverer, MCWD, is a reconstruction, and does harm where few labels are missing.

    Parameters
    ----------
    classifier : estimator or dict, optional
        A classifier of scikit-multilearn or scikit-learn, or one like them. It gets the label
        matrix, unless it says that it is binary: then it is applied per label. By default
        :class:`~skml_weaklabel.adapt.MLkNN`, which takes the recoverer's ``metric``, ``neighbors``,
        ``n_jobs`` and ``verbose``. A dict changes that default's parameters, as setting
        ``classifier__k`` does.
    recoverer : estimator or dict, optional
        Anything with ``fit_recover(X, y)``. By default
        :class:`~skml_weaklabel.recovery.MCWDRecoverer`. A dict changes that default's parameters,
        as setting ``recoverer__k`` does.
    require_dense : bool or pair of bool, optional
        Whether the base receives dense ``[X, y]``. By default a scikit-multilearn classifier
        gets sparse ones. Any other gets dense ones, but a sparse ``X`` stays so if its tags allow.
    hierarchy : dict, optional
        Each child label's parent, or list of parents, by name or column number. A label that is
        recovered or predicted brings its ancestors, and none is recovered under a known negative.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. Set it here or on the recoverer; the two may not differ.
    sparse_output : bool, default=True
        Whether ``predict`` and ``predict_proba`` return sparse matrices.
    random_state : int or RandomState, optional
        Seeds the recoverer and the base, where they have no seed of their own.

    Attributes
    ----------
    recoverer_ : estimator
        The fitted recoverer.
    classifier_ : estimator
        The fitted base; a binary one is inside a ``MultiOutputClassifier``. Predict through the
        wrapper, which restores constant labels and the order of the columns.
    labels_ : ndarray of shape (n_rows, n_labels)
        The completed training labels.
    scores_ : ndarray of shape (n_rows, n_labels)
        The recoverer's ``scores_``, if it has any; higher means more likely relevant.
    recovered_labels_ : ndarray of shape (n_rows, n_labels)
        Another name for ``labels_``.

    See Also
    --------
    MCWD : This wrapper with MCWD's parameters flat, for grid searches.
    skml_weaklabel.adapt.PropensityClassifier : Predict without completing the labels first.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> from skml_weaklabel import WeakLabelClassifier
    >>> from skml_weaklabel.dataset import hide_labels, make_digit_mosaics
    >>> data = make_digit_mosaics(200, random_state=0)
    >>> weak = hide_labels(data.y, random_state=0)
    >>> WeakLabelClassifier(SVC(), random_state=0).fit(data.X, weak).predict(data.X).shape
    (200, 10)
    """

    classifier: Any = None
    _: KW_ONLY
    recoverer: Any = None
    require_dense: Any = None
    hierarchy: Mapping[Any, Any] | None = None
    label_encoding: str | None = None
    sparse_output: bool = True
    random_state: Seed = None

    _with_defaults: ClassVar[tuple[str, ...]] = ("recoverer", "classifier")

    def _encoding(self) -> str | None:
        theirs = getattr(self._inner("recoverer"), "label_encoding", None)
        if self.label_encoding and theirs and self.label_encoding != theirs:
            raise ValueError(
                f"label_encoding is {self.label_encoding!r} on the wrapper but {theirs!r} on its "
                "recoverer. Set it in one place, or to the same value."
            )
        return self.label_encoding or theirs

    def _recovery_settings(self) -> dict[str, Any]:
        return getattr(self._inner("recoverer"), "__dict__", {})

    def _default(self, name: str) -> Any:
        return MCWDRecoverer() if name == "recoverer" else super()._default(name)

    def _make_recoverer(self, seed: int | None) -> Any:
        recoverer = seeded_clone(self._inner("recoverer"), seed)
        if hasattr(recoverer, "label_encoding"):
            recoverer.label_encoding = self._encoding()
        return recoverer
