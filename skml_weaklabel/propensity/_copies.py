"""Rows that were copied with their labels, as when exports overlap or a reply quotes its message.

Scored by its copy, such a row looks as if each of its labels were sure to be recorded. A few dozen
of them would make a whole data set look complete. Like rows that were tagged apart from each other
disagree where tags are missing, so they are fair evidence, and stay.
"""

from itertools import pairwise
from math import isqrt

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances

from .._core.arrays import Array, Sparse, to_dense
from .._core.parallel import row_blocks
from .._labels.known import Labels
from ..preprocessing import Features
from ._scoring.scorers.views import weighted_view

_SKETCH_WIDTH = 128
_MOST_PROBES = 1000
# The scale of distances comes from this neighbour and the one twice as far. So rows that come more
# often than this are no copies: the features allow few kinds of row, and new rows will repeat them.
_ORDINARY_NEIGHBOUR = 12
# A copy lies within this share of the ordinary squared distance, and closer than this much chance.
_NEAR, _CHANCE = 0.35, 0.01
_AGREEMENT_OF_COPIES = 0.9
_FEWEST_LABELS_TO_JUDGE = 20
# Each row is compared with at least this many of those before it that have the same labels.
_WINDOW = 1000
# For each tagged row with the same text.
_MOST_BLANK_TWINS = 2


def find_originals(features: Features, known: Labels, counts: Array) -> Array | None:
    """Return a number from 0 for each row, which its copies share, or ``None`` if it has none.

    Only the rows of the mask ``counts`` are compared.
    """
    texts = _texts(features)
    if texts.blocks and texts.columns != features.columns:
        # A message that is sent again has another date and number, and is a copy all the same.
        has_text = Sparse(texts.matrix()).getnnz(axis=1) > 0
        if (by_text := _originals(texts, known, counts & has_text)) is not None:
            return by_text
    return _originals(features, known, counts)


def tags_of_twins(features: Features, known: Labels, counts: Array) -> Sparse:
    """Return the tags that untagged rows would have from tagged ones with the very same text.

    Only the rows of the mask ``counts`` are compared.
    """
    texts, is_tagged = _texts(features), known.counts > 0
    if not texts.blocks or is_tagged.all():
        return Sparse(known.shape, dtype=np.float32)
    matrix = Sparse(texts.matrix(np.float32))
    rows = pd.DataFrame({"text": _row_numbers(matrix), "tags": _row_numbers(known.positives)})
    rows, counts = rows.reset_index(names="row"), counts & (matrix.getnnz(axis=1) > 0)
    twins = rows[counts & is_tagged].groupby("text")
    twins = twins.agg(twin=("row", "first"), n_tagged=("row", "size"), n_ways=("tags", "nunique"))
    blank = rows[counts & ~is_tagged].join(twins, on="text", how="inner").reset_index(drop=True)
    # A text that is mostly untagged, or tagged in several ways, does not settle its tags.
    n_blank = blank["text"].map(blank["text"].value_counts())
    blank = blank[(blank["n_ways"] == 1) & (n_blank <= _MOST_BLANK_TWINS * blank["n_tagged"])]
    links = (np.ones(len(blank), np.float32), (blank["row"], blank["twin"]))
    return Sparse(links, (len(counts), len(counts))) @ known.positives


def _texts(features: Features) -> Features:
    return Features(features.blocks_of("words") + features.blocks_of("characters"))


def _originals(features: Features, known: Labels, counts: Array) -> Array | None:
    rows, rng = np.flatnonzero(counts), np.random.default_rng(0)
    if len(rows) < 3:
        return None
    points, known = _sketch(features[rows], rng), known[rows]
    radius = _radius(points, known.positives, rng)
    if radius is None:
        return None
    kinds = _row_numbers(known.positives - known.negatives)
    originals = np.arange(len(counts))
    originals[rows] = rows[_first_within(points, kinds, radius)]
    numbers = pd.factorize(originals)[0]
    return numbers if numbers.max() + 1 < len(numbers) else None


def _sketch(features: Features, rng: np.random.Generator) -> Array:
    """Return a few numbers for each row, which keep its distances roughly."""
    X = weighted_view(features)
    width = X.shape[1]
    if width > _SKETCH_WIDTH:
        places = (np.arange(width), rng.integers(_SKETCH_WIDTH, size=width))
        X = X @ Sparse((rng.choice([-1.0, 1.0], width), places), (width, _SKETCH_WIDTH))
    return to_dense(X).astype(float)


def _radius(points: Array, positives: Sparse, rng: np.random.Generator) -> float | None:
    """Return the squared distance within which near rows nearly always have the same labels."""
    probes = rng.permutation(len(points))[:_MOST_PROBES]
    depth = min(2 * _ORDINARY_NEIGHBOUR, len(points) - 1)
    neighbours, distances = _nearest(points, probes, depth)
    ordinary, twice = np.median(distances[:, [(depth - 1) // 2, -1]], axis=0)
    rounding = 1e-9 * np.square(points).sum(axis=1).mean()
    if ordinary <= rounding:
        return None
    # Each time that the squared distance shrinks by ordinary / twice, half as many rows lie within.
    by_chance = (ordinary / twice) ** np.log2(_ORDINARY_NEIGHBOUR / _CHANCE)
    widest = max(ordinary * min(_NEAR, by_chance), rounding)
    near, places = np.nonzero(distances <= widest)
    order = np.argsort(distances[near, places], kind="stable")
    near, places = near[order], places[order]
    own, other = positives[probes[near]], positives[neighbours[near, places]]
    # A probe with many near rows speaks no louder than one with a single copy.
    weights = 1 / np.bincount(near)[near]
    n_labels = (weights * (own.getnnz(axis=1) + other.getnnz(axis=1)) / 2).cumsum()
    n_shared = (weights * own.multiply(other).getnnz(axis=1)).cumsum()
    if not len(near) or n_labels[-1] < _FEWEST_LABELS_TO_JUDGE:
        return widest
    gaps = np.maximum(distances[near, places], rounding)
    is_cut = np.append(gaps[1:] > gaps[:-1], True) & (n_labels >= _FEWEST_LABELS_TO_JUDGE)
    agreeing = np.flatnonzero(is_cut & (n_shared >= _AGREEMENT_OF_COPIES * n_labels))
    if not len(agreeing):
        return None
    return widest if agreeing[-1] == len(near) - 1 else float(gaps[agreeing[-1]] + rounding)


def _nearest(points: Array, probes: Array, depth: int) -> tuple[Array, Array]:
    """Return the probes' nearest other rows and their squared distances, nearest first."""
    found, norms = [], np.square(points).sum(axis=1)
    for block in row_blocks(len(probes), 2**22 // len(points)):
        own = probes[block]
        # A probe's own length changes no order, so it is added only to the few that are kept.
        distances = (-2 * points[own]) @ points.T
        distances += norms
        distances[np.arange(len(own)), own] = np.inf
        nearest = _lowest(distances, depth)
        kept = np.take_along_axis(distances, nearest, axis=1) + norms[own, None]
        found.append((nearest, np.maximum(kept, 0)))
    neighbours, distances = map(np.vstack, zip(*found, strict=True))
    order = np.argsort(distances, axis=1, kind="stable")
    return np.take_along_axis(neighbours, order, 1), np.take_along_axis(distances, order, 1)


def _lowest(values: Array, count: int) -> Array:
    """Return the places of each row's lowest values, in no order.

    They lie in the groups of columns with the lowest minima, which are much quicker to find.
    """
    n_rows, width = values.shape
    size = isqrt(width // count)
    groups = np.arange(width - width % size).reshape(size, -1)
    minima = values[:, : groups.size].reshape(n_rows, *groups.shape).min(axis=1)
    best = groups.T[np.argpartition(minima, count - 1, axis=1)[:, :count]].reshape(n_rows, -1)
    places = np.hstack([best, np.tile(np.arange(groups.size, width), (n_rows, 1))])
    order = np.argpartition(np.take_along_axis(values, places, axis=1), count - 1, axis=1)
    return np.take_along_axis(places, order[:, :count], axis=1)


def _first_within(points: Array, kinds: Array, radius: float) -> Array:
    """Return each row's original: the first of its kind that steps of ``radius`` lead back to."""
    # Near rows have near sums, so among very many rows of one kind a window finds most of them.
    order = np.lexsort((points.sum(axis=1), kinds))
    first = np.arange(len(points))
    for block in row_blocks(len(points), _WINDOW // 4):
        own, around = order[block], order[max(block.start - _WINDOW, 0) : block.stop + _WINDOW]
        around = around[(kinds[around] >= kinds[own[0]]) & (kinds[around] <= kinds[own[-1]])]
        is_copy = euclidean_distances(points[own], points[around], squared=True) <= radius
        is_copy &= kinds[own, None] == kinds[around]
        first[own] = np.where(is_copy, around, own[:, None]).min(axis=1)
    while (first[first] != first).any():
        first = first[first]
    return first


def _row_numbers(matrix: Sparse) -> Array:
    rows = sparse.csr_matrix(matrix).sorted_indices()
    keys = [
        rows.indices[start:end].tobytes() + rows.data[start:end].tobytes()
        for start, end in pairwise(rows.indptr)
    ]
    return pd.factorize(np.array(keys, dtype=object))[0]
