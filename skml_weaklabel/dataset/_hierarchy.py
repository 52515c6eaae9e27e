"""Keeping labels consistent with their hierarchy."""

from collections.abc import Iterator

from .._core.arrays import Array
from ._dataset import Dataset


def ancestry(data: Dataset) -> Iterator[tuple[int, int]]:
    """Yield the columns of every label and each of its ancestors."""
    column = {name: position for position, name in enumerate(data.label_names)}
    for child in data.hierarchy:
        ancestor = data.hierarchy.get(child)
        while ancestor is not None:
            yield column[child], column[ancestor]
            ancestor = data.hierarchy.get(ancestor)


def with_parents(data: Dataset, labels: Array, irrelevant: Array) -> Array:
    """Let each label bring its ancestors; one added under a known-irrelevant ancestor goes."""
    labels = labels.astype(bool)
    for child, ancestor in ancestry(data):
        labels[:, child] &= ~irrelevant[:, ancestor] | (data.y[:, child] == 1)
    for child, ancestor in ancestry(data):
        labels[:, ancestor] |= labels[:, child] & ~irrelevant[:, ancestor]
    return labels.astype(int)
