"""Places in a stable sort, which takes NumPy several times as long as one that is not."""

import numpy as np
import pandas as pd

from ..._core.arrays import Array


def all_ranks(keys: Array) -> Array:
    """Return each key's place from the lowest. Of equal keys, the earlier comes first."""
    order = np.argsort(keys)
    is_repeat = np.diff(keys[order], prepend=np.nan) == 0
    is_tied = is_repeat | np.roll(is_repeat, -1)
    tied = np.sort(order[is_tied])
    order[is_tied] = tied[np.argsort(keys[tied], kind="stable")]
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order))
    return ranks


def some_ranks(keys: Array, chosen: Array) -> Array:
    """Return ``all_ranks(keys)[chosen]``, without finding the places of the others."""
    alike = np.flatnonzero(pd.Index(keys).isin(keys[chosen]))
    among_alike = all_ranks(keys[alike])[alike.searchsorted(chosen)]
    n_lower, n_lower_alike = (
        np.sort(own).searchsorted(keys[chosen]) for own in (keys, keys[alike])
    )
    return n_lower + among_alike - n_lower_alike
