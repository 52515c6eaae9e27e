"""Noticing labels that scikit-learn's ``cross_val_predict`` has recoded.

Asked for scores, it numbers the values of each column from 0 before ``fit`` sees them. So 1/NaN
arrives as 0/1, with its meaning reversed, and three values arrive as 0, 1 and 2.
"""

import inspect

import numpy as np

from .arrays import Array
from .notices import warn

RECODING_ADVICE = (
    "scikit-learn's cross_val_predict renumbers the values in each column of y, which changes "
    "their meaning unless they were 0 and 1. Use skml_weaklabel.model_selection.cross_val_predict."
)


def warn_if_recoded(values: Array, encoding: str | None) -> None:
    if values.dtype.kind != "i" or not _is_fold_of_recoded_labels(values):
        return
    shares = values.mean(axis=0)
    looks_reversed = shares.any() and np.median(shares[shares > 0]) > 0.5
    if looks_reversed or encoding in ("signed", "sentinel"):
        warn(f"y looks recoded, so these scores may be wrong or reversed. {RECODING_ADVICE}")


def _is_fold_of_recoded_labels(values: Array) -> bool:
    """The values alone cannot tell, since labels may truly be mostly ones."""
    frame = inspect.currentframe()
    while frame:
        is_sklearn = frame.f_globals.get("__name__", "").startswith("sklearn.")
        if is_sklearn and frame.f_code.co_name == "_fit_and_predict":
            # Labels that we completed ourselves come by here too, on their way to a base.
            is_fold = np.may_share_memory(values, frame.f_locals.get("y_train", []))
            return is_fold and frame.f_locals.get("method") != "predict"
        frame = frame.f_back
    return False
