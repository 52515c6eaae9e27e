"""The missing labels that are most worth a person's review."""

from typing import Any

import pandas as pd

from .._core.arrays import MatrixLike
from .._core.parameters import NONE, integer, number
from .._core.process import keeps_process_settings
from ..review import Review


@keeps_process_settings
def suggest_labels(
    X: MatrixLike,
    y: MatrixLike,
    top: int | None = 100,
    *,
    min_probability: float = 0.0,
    **settings: Any,
) -> pd.DataFrame:
    """Rank the unknown cells by their probability of being relevant.

    This is the short way. Without a sample, trust the order more than the probabilities, which
    are low where the tags look complete; :class:`~skml_weaklabel.review.Review` draws a sample.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_rows, n_features), DataFrame or list of str
        Features, a pandas or polars table, or texts.
    y : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        Incomplete labels.
    top : int or None, default=100
        The most suggestions to return; ``None`` for all.
    min_probability : float, default=0
        Less likely cells are left out.
    **settings
        The arguments of :class:`~skml_weaklabel.review.Review`, such as ``label_names``,
        ``label_encoding``, ``answers``, ``groups``, ``missing_rate`` or ``random_state``.

    Returns
    -------
    DataFrame
        ``row`` (a position, from 0), ``label`` and ``probability``, most likely first. If ``y``
        or ``X`` has a pandas index of its own, ``index`` gives each row's entry in it.

    See Also
    --------
    PropensityRecoverer : The model behind the probabilities.

    Examples
    --------
    >>> from skml_weaklabel.dataset import hide_labels, make_digit_mosaics
    >>> from skml_weaklabel.recovery import suggest_labels
    >>> data = make_digit_mosaics(400, random_state=0)
    >>> weak = hide_labels(data.y, "positives", random_state=0)
    >>> table = suggest_labels(data.X, weak, top=20, random_state=0)
    >>> bool(data.y[table["row"], table["label"]].mean() > 0.8)
    True
    """
    (NONE | integer(1)).check("top", top)
    number(0, 1).check("min_probability", min_probability)
    if "threshold" in settings:
        raise ValueError("threshold has no effect on suggestions. Pass min_probability.")
    review = Review(X, y, **settings)
    table = review.missing(top, min_probability=min_probability, reasons=False)
    table = table.drop(columns="recorded").infer_objects()
    if isinstance(y, pd.DataFrame) and not hasattr(review, "label_names_in_"):
        # Its columns may be named by tuples, for example, which a review only numbers.
        table["label"] = y.columns.to_flat_index()[table["label"]]
    for frame in (X, y):
        is_pandas = isinstance(frame, pd.DataFrame | pd.Series)
        if is_pandas and not frame.index.equals(pd.RangeIndex(len(frame))):
            table["index"] = frame.index.to_flat_index()[table["row"]]
    return table
