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

    Notes
    -----
    All of this holds for ``MCWD`` too.

    **Output.** If a base's ``predict`` gives scores or signs, they count as 1 above 0.5.
    ``decision_function`` gives the base's margins, or else its probabilities less 0.5, or else its
    predictions less 0.5, with a warning if they are hard. It is positive where a label is
    predicted, except for bases such as ``LabelPowerset`` that predict a whole label set.

    **Input.** Missing features count as the column's mean in the neighbour search only. A sparse
    ``X`` with NaN is made dense for a base that is not scikit-multilearn's, and such a base that
    fails on sparse rows is tried again on dense ones. Arguments of ``fit`` also reach into a
    pipeline or a search. ``MLkNN`` and scikit-multilearn's classifiers take no weights. Under
    metadata routing, a request on the base or the recoverer is enough for an outer search. A part
    that has stated nothing gets what the wrapper gets.

    **Binary bases.** A classifier of scikit-learn, LightGBM or XGBoost, or a subclass of one, gets
    the matrix only if its tags say that it takes one. Any other class gets it, also for a single
    label, unless its tags set ``target_tags.one_d_labels = True`` or ``classifier_tags.multi_class
    = False`` and declare no several labels. A search is judged by the classifiers that its grid
    puts at the end. ``ECC`` always fits one label at a time. So does the propensity method where
    some negatives are known, and it also fits one column that says whether a row has any label.

    **Workarounds** for faults of scikit-multilearn 0.2.0 (the original) and scikit-multilearn-ng
    (the fork):

    - A label that is always 0 or 1 is left out, and predicted as that constant with a margin of 1e9
      or -1e9. A base that may count on every column, such as ``RakelO`` or a fixed partition, gets
      it with one row flipped.
    - ``ClassifierChain(order=...)`` is trained in that order, and its columns are restored.
    - For ``RakelD``, the first labels are repeated to fill the last label set.
    - ``MLkNN`` cannot fit in the original, and counts a row as its own neighbour in the fork. Ours
      takes its place, with the same ``k`` and ``s``. Our ``BRkNN`` replaces both of theirs.
    - The clusterers are run so that clusters may differ in size, and so that today's graph-tool
      works. A label that one overlooks or calls noise gets a cluster of its own. A fixed partition
      stays as it is given.
    - ``RakelO`` and ``RandomLabelSpaceClusterer`` never end if asked for more label sets than there
      are, so that count is refused.
    - A base whose ``copyable_attrs`` leaves out arguments is copied whole. List them all the same,
      or a search around the wrapper drops them.
    - The fork's ``ProbabilisticClassifierChain`` gives the probability of whichever value it
      predicts, so it gets no ``predict_proba``.

    **Limits that remain.** With the original, a search inside the wrapper is refused if it tries a
    chain's ``order``, or a ``labelset_size`` of ``RakelD`` that does not divide the number of
    labels. Put the search around the wrapper. Your own subclass of a partitioning classifier, and a
    ``RakelD`` inside one, need clusters of one size. A wrapper inside
    ``LabelSpacePartitioningClassifier`` needs a known positive in each partition. The fork's
    ``MLARAM`` needs features between 0 and 1.

    **Seeds.** RAkEL draws from the global generators, which ``random_state`` seeds for the length
    of the fit. Threads share them, so its fits repeat in joblib's processes and in ``compare``, but
    not always in threads or on Dask workers. graph-tool has a generator of its own: call
    ``graph_tool.seed_rng``.

    **Threads.** Settings of the process are put back also when several threads call at once. A
    warning filter that you set while such calls overlap is lost when they end, so set filters
    beforehand.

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
