"""Out-of-fold predictions that leave the labels as they are."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import get_config
from sklearn.base import clone
from sklearn.model_selection import check_cv
from sklearn.utils import indexable
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.parallel import Parallel, delayed

from .._core.arrays import Array, Matrix, MatrixLike, count_rows, take_rows
from .._core.parameters import one_of
from .._core.process import keeps_process_settings
from .._foreign.fit_arguments import arguments_of_rows
from .._foreign.host import is_ours
from .._foreign.nested import innermost
from .._labels.merged_matrices import fitted_merging
from .._labels.merging import Merging
from .._labels.names import split_names, tag_rows, with_unseen
from .._labels.tags import tag_key
from ._kfold import WeakLabelKFold

_METHODS = one_of("predict", "predict_proba", "decision_function")


@keeps_process_settings
def cross_val_predict(
    estimator: Any,
    X: MatrixLike,
    y: MatrixLike,
    *,
    groups: MatrixLike = None,
    cv: Any = 5,
    n_jobs: int | None = None,
    params: Mapping[str, Any] | None = None,
    method: str = "predict",
) -> Matrix:
    """Predict each row with a model that was fitted on the other folds.

    scikit-learn's function of this name renumbers the values of ``y`` when asked for scores,
    which turns unknown cells into labels. This one hands ``y`` to ``fit`` as it is.

    Our ``fit`` sees only the renumbered values. It refuses a 2, and warns if an array of integers
    has most labels on most rows, or lacks the -1 that its ``label_encoding`` expects. If such
    labels are right, pass them as floats.

    Parameters
    ----------
    estimator : classifier
        It is cloned for each fold. It may be a pipeline or a search.
    X : array-like, sparse matrix or table of shape (n_rows, n_features)
        Features.
    y : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        Labels, in whatever form and encoding the estimator takes.
    groups : array-like of shape (n_rows,), optional
        For the splitter, which keeps the rows of a group in one fold.
    cv : int, splitter or iterable of (train, test), default=5
        A number means :class:`WeakLabelKFold`. Each row must be in exactly one test fold.
    n_jobs : int, optional
        How many folds to fit at once. By default one.
    params : dict, optional
        Arguments of ``fit``, such as ``sample_weight`` and ``answers``. Those with an entry for
        each row are cut to the training rows. Metadata routing applies if it is enabled.
    method : {"predict", "predict_proba", "decision_function"}, default="predict"
        What to ask of each fold's model.

    Returns
    -------
    ndarray or sparse matrix of shape (n_rows, n_labels)
        In the order of the rows, and sparse if the estimator's output is. For lists of tags the
        columns are all the tags, sorted; one that a fold never saw gets 0, or the lowest margin.
        With a ``guide``, they are the ``label_names_in_`` that a fit on all rows has.

    See Also
    --------
    WeakLabelKFold : The default splitter.

    Examples
    --------
    >>> from skml_weaklabel import MCWD
    >>> from skml_weaklabel.dataset import make_digit_mosaics
    >>> from skml_weaklabel.model_selection import cross_val_predict
    >>> data = make_digit_mosaics(60, random_state=0)
    >>> cross_val_predict(MCWD(), data.X, data.y, cv=2, method="predict_proba").shape
    (60, 10)
    """
    _METHODS.check("method", method)
    if not hasattr(estimator, "predict"):
        raise ValueError(
            f"{type(estimator).__name__} cannot predict new rows. Pass a classifier; "
            "WeakLabelClassifier makes one from a recoverer."
        )
    if cv is None or isinstance(cv, Integral):
        cv = WeakLabelKFold(5 if cv is None else int(cv))
    splitter = check_cv(cv)
    X, y = indexable(X, y)
    for_split, for_fit = _routed(estimator, splitter, groups, dict(params or {}))
    folds = list(splitter.split(X, y, **for_split))
    tested = np.concatenate([test for _, test in folds])
    if not np.array_equal(np.sort(tested), np.arange(count_rows(X))):
        raise ValueError("cv must test each row exactly once. Use folds, such as WeakLabelKFold.")
    tags = None if tag_rows(y) is None else split_names(y)[1]
    parts = Parallel(n_jobs=n_jobs)(
        delayed(_predict_fold)(clone(estimator), X, y, fold, for_fit, method, tags)
        for fold in folds
    )
    stacked = sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.concatenate(parts)
    return stacked[np.argsort(tested)]


def _routed(
    estimator: Any, splitter: Any, groups: MatrixLike, params: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the arguments of ``split`` and those of ``fit``."""
    grouping = {} if groups is None else {"groups": groups}
    if not get_config()["enable_metadata_routing"]:
        return grouping, params
    router = MetadataRouter(owner="cross_val_predict")
    router.add(splitter=splitter, method_mapping=MethodMapping().add(caller="fit", callee="split"))
    router.add(estimator=estimator, method_mapping=MethodMapping().add(caller="fit", callee="fit"))
    routed = process_routing(router, "fit", **(params | grouping))
    return dict(routed["splitter"]["split"]), dict(routed["estimator"]["fit"])


def _predict_fold(
    model: Any,
    X: MatrixLike,
    y: MatrixLike,
    fold: tuple[Array, Array],
    params: dict[str, Any],
    method: str,
    tags: list[str] | None,
) -> Matrix:
    train, test = fold
    labels = take_rows(y, train)
    if is_ours(innermost(model)) and type(labels) is np.ndarray and labels.dtype == int:
        labels = labels.astype(float)  # The same values, which fit then knows are not recoded.
    params = arguments_of_rows(params, train, count_rows(X))
    if tags is not None:
        column_of = {tag_key(tag): column for column, tag in enumerate(tags)}
        seen = [column_of[tag_key(tag)] for tag in split_names(labels)[1] or []]
        params = {name: _for_tags(value, seen, len(tags)) for name, value in params.items()}
    output = getattr(model.fit(take_rows(X, train), labels, **params), method)(take_rows(X, test))
    if isinstance(output, list):
        # A forest gives an array per label, with a column for each class that it saw.
        pairs = zip(output, model.classes_, strict=True)
        output = np.column_stack([shares @ (classes == 1) for shares, classes in pairs])
    if tags is None:
        return output
    if (of_fold := fitted_merging(innermost(model))).guide:
        merging = Merging.of(of_fold.guide, tags)
        tags = merging.names
        seen = [tags.index(merging.renamed(name)) for name in of_fold.names]
    unseen = sorted(set(range(len(tags))) - set(seen))
    padded = with_unseen(output, len(unseen), are_scores=method == "decision_function")
    return padded[:, np.argsort(seen + unseen)]


def _for_tags(value: Any, seen: list[int], n_tags: int) -> Any:
    """Cut an unnamed matrix with a column per tag, such as answers, to the tags of a fold."""
    if hasattr(value, "columns") or np.shape(value)[1:] != (n_tags,):
        return value
    return (value.tocsr() if sparse.issparse(value) else np.asanyarray(value))[:, seen]
