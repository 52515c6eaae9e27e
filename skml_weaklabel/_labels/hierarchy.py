"""Labels that imply others. A label may have several parents, but is never its own ancestor.

A parent's score is raised to at least its child's. The parents of recorded labels do not count as
missing, and a review asks about none. A yes to a child and a no to its parent both stay as given.
Among lists of tags, a name that no row has, as in some folds, is left out with a warning.
"""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
from scipy import sparse

from .._core.arrays import Matrix, Sparse
from .._core.notices import warn
from .._core.parameters import NONE, Rule

HIERARCHY = NONE | Rule(
    "a dict from each child label to its parent or parents", lambda v: isinstance(v, Mapping)
)


def parents_of(hierarchy: Mapping[Any, Any]) -> dict[Any, list[Any]]:
    """Return each child's parents as a list, whether one was given or several."""
    many = list | tuple | set | frozenset | np.ndarray
    return {
        child: list(parents) if isinstance(parents, many) else [parents]
        for child, parents in hierarchy.items()
        if parents is not None
    }


def ancestors(
    hierarchy: Mapping[Any, Any] | None,
    names: Sequence[Any] | None,
    n_labels: int,
    from_tags: bool = False,
) -> Sparse | None:
    """Return a CSR matrix with 1 at (label, ancestor), or None if no label has a parent.

    The hierarchy may give each label by its name or by its column number. With ``from_tags`` the
    labels are those that some lists of tags happen to hold, so only names will do.
    """
    parents = parents_of(hierarchy or {})
    numbers: dict[Any, int] = {} if from_tags else {number: number for number in range(n_labels)}
    numbers |= {name: number for number, name in enumerate([] if names is None else names)}
    mentioned = dict.fromkeys([*parents, *(parent for own in parents.values() for parent in own)])
    absent = [label for label in mentioned if label not in numbers]
    _check_absent(absent, n_labels, from_tags)
    # An absent tag still links its children to its own parents.
    numbers |= {label: n_labels + place for place, label in enumerate(absent)}
    graph: dict[int, list[int]] = {}
    for child, own in parents.items():
        graph.setdefault(numbers[child], []).extend(numbers[parent] for parent in own)
    above: dict[int, set[int]] = {}
    try:
        for label in TopologicalSorter(graph).static_order():
            above[label] = {a for parent in graph.get(label, []) for a in (parent, *above[parent])}
    except CycleError as error:
        label = error.args[1][0]
        shown = label if names is None else [*names, *absent][label]
        raise ValueError(f"hierarchy makes {shown!r} its own ancestor. Remove one link.") from None
    pairs = np.array([(label, a) for label, own in above.items() for a in own])
    pairs = pairs[pairs.max(axis=1) < n_labels] if len(pairs) else pairs
    if not len(pairs):
        return None
    return sparse.csr_matrix((np.ones(len(pairs)), pairs.T), (n_labels, n_labels))


def _check_absent(absent: list[Any], n_labels: int, from_tags: bool) -> None:
    if not absent:
        return
    if not from_tags:
        raise ValueError(
            f"hierarchy names {absent[0]!r}, which is not a label. Use the names that y has, or "
            f"column numbers below {n_labels}; a parent needs a column of its own."
        )
    warn(f"hierarchy names {absent[:5]}, which no row of y has, so they are never given.")


def require_names(hierarchy: Mapping[Any, Any] | None) -> None:
    """Refuse column numbers, for labels that came as lists of tags."""
    links = parents_of(hierarchy or {})
    labels = (label for child, parents in links.items() for label in (child, *parents))
    if numbers := [label for label in labels if not isinstance(label, str)]:
        raise ValueError(
            f"hierarchy names {numbers[0]!r}, but lists of tags have no fixed columns. Use names."
        )


def raise_parents(values: Matrix, above: Sparse | None) -> Matrix:
    """Give each label at least the value of its descendants; the values may be 0/1 or scores."""
    if above is None:
        return values
    if isinstance(values, np.ndarray):
        raised = values.copy()
        for child, ancestor in zip(*above.nonzero(), strict=True):
            np.maximum(raised[:, ancestor], values[:, child], out=raised[:, ancestor])
        return raised
    # Each stored value is copied to its label's ancestors, and the highest in a cell stays.
    cells = values.tocoo()
    reached = above[cells.col].tocoo()
    rows = np.concatenate([cells.row, cells.row[reached.row]])
    labels = np.concatenate([cells.col, reached.col])
    found = np.concatenate([cells.data, cells.data[reached.row]])
    order = np.argsort(found)[::-1]
    keys = rows.astype(np.int64) * values.shape[1] + labels
    best = order[np.unique(keys[order], return_index=True)[1]]
    return sparse.csr_matrix((found[best], (rows[best], labels[best])), values.shape)


def with_descendants(ruled_out: Sparse, above: Sparse | None) -> Sparse:
    """Extend a 0/1 matrix of irrelevant cells to their labels' descendants."""
    return ruled_out if above is None else raise_parents(ruled_out, above.T.tocsr())
