"""Invented points that lie where some rows do, and are none of them."""

import numpy as np

from ...._core.arrays import Array
from ...._core.parallel import row_blocks
from .distances import Landmarks

_ROWS_PER_GROUP = 10


def groups_of_near_rows(rows: Landmarks) -> list[Array]:
    """Deal the rows into small groups, each around a row that no earlier group has taken."""
    X, is_free = rows.rows, np.ones(len(rows.rows), dtype=bool)
    groups = []
    for block in row_blocks(len(X), 500):
        for row, distances in enumerate(rows.distances(X[block], np.float32), block.start):
            if is_free[row]:
                group = np.flatnonzero(is_free)
                if len(group) >= 2 * _ROWS_PER_GROUP:
                    distances[row] = -1
                    group = group[np.argsort(distances[group], kind="stable")[:_ROWS_PER_GROUP]]
                is_free[group] = False
                groups.append(X[group])
    return groups


def draw_like(groups: list[Array], count: int, rng: np.random.Generator) -> Array:
    """Draw about so many points, from normal distributions with the groups' means and spreads."""
    points = []
    for group in groups:
        mean = group.mean(axis=0)
        mixing = rng.normal(size=(-(-count // len(groups)), len(group))) / np.sqrt(len(group))
        points.append(mean + mixing @ (group - mean))
    return np.vstack(points).astype(np.float32)
