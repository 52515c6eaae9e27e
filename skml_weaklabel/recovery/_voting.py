"""The seeding and the weighted neighbour vote, which MCWD and Chung and Dai's method share."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from .._core.arrays import Array, Seed
from .._core.parallel import map_blocks, row_blocks
from .._core.parameters import number
from .._labels.known import Labels
from .._neighbors.graph import NeighborGraph, adjacency

#: Votes often land exactly on a threshold; the order of summation must not decide the side.
TOLERANCE = 1e-6
CONFIDENCE_RULES = {"high_confidence": number(0, 1), "low_confidence": number(0, 1)}


def seed_negatives(known: Labels, random_state: Seed) -> Array:
    """Pick unknown cells until each label has as many negatives as positives."""
    unknown = known.unknown.T.copy()
    seeds = np.zeros(known.shape, dtype=bool)
    shortfall = known.relevant.sum(axis=0) - known.irrelevant.sum(axis=0)
    generator = np.random.default_rng(check_random_state(random_state).randint(2**31))
    for label in np.flatnonzero(shortfall > 0):
        rows = np.flatnonzero(unknown[label])
        seeds[generator.choice(rows, min(shortfall[label], len(rows)), replace=False), label] = True
    return seeds


def min_max_by_label(values: Array) -> Array:
    """Scale each column to [0, 1]; a constant column becomes 0."""
    low = values.min(axis=0)
    spread = values.max(axis=0) - low
    scaled = values - low
    scaled /= np.where(spread > TOLERANCE, spread, np.inf)
    return scaled


def confidence_rule(high: float, low: float) -> Callable[[Array], Array]:
    """Return the reconstructed weight update for these confidence thresholds."""
    if low > high:
        raise ValueError(f"low_confidence ({low}) must not exceed high_confidence ({high}).")
    return partial(_weigh, high=high, low=low)


def _weigh(votes: Array, high: float, low: float) -> Array:
    weights = min_max_by_label(votes)
    weights *= 2
    weights -= 1
    # A cell without evidence leans irrelevant, as most cells are; at 0, rare labels flood.
    np.putmask(weights, (votes < low - TOLERANCE) & (votes > TOLERANCE - low), -low)
    np.putmask(weights, votes > high + TOLERANCE, 1)
    np.putmask(weights, votes < -high - TOLERANCE, -1)
    return weights


def voting_rounds(
    graph: NeighborGraph,
    known: Labels,
    seeds: Array,
    update_rule: Callable[[Array], Array],
    k: int,
    growth: int,
) -> Iterator[Array]:
    """Yield each round's votes, with +1 or -1 in the known cells, for as long as asked.

    The first round has ``k`` voters, and each later one ``growth`` more.
    """
    pinned = known.relevant.astype(np.int8) - known.irrelevant
    pinned[:, ~known.relevant.any(axis=0)] = -1
    is_pinned = pinned != 0
    weights = np.where(seeds, -1.0, pinned)
    for voters in count(k, growth):
        # Runs take two to four rounds, and a wider search is far cheaper than a second one.
        neighbors = graph.nearest(voters, reserve=voters + 3 * growth * (1 + voters // (4 * k)))
        votes = _mean_over(neighbors, weights, graph.n_jobs)
        yield np.where(is_pinned, pinned, votes)
        weights = _checked(update_rule(votes), votes.shape)
        np.copyto(weights, pinned, where=is_pinned)


def _mean_over(neighbors: Array, weights: Array, n_jobs: int | None) -> Array:
    blocks = row_blocks(len(weights), 2**19 // weights.shape[1])
    votes = np.empty_like(weights)
    parts = [neighbors[rows] for rows in blocks]
    with closing(map_blocks(_block_mean, weights, parts, n_jobs)) as results:
        for rows, result in zip(blocks, results, strict=True):
            votes[rows] = result
    return votes


def _block_mean(weights: Array, neighbors: Array) -> Array:
    votes = adjacency(neighbors, len(weights)) @ weights
    votes /= max(neighbors.shape[1], 1)
    np.putmask(votes, np.abs(votes) <= TOLERANCE, 0)
    return votes


def _checked(result: Any, shape: tuple[int, ...]) -> Array:
    weights = np.require(result, dtype=float, requirements=["C", "W"])
    if weights.shape != shape or not (weights.min() >= -1 and weights.max() <= 1):
        raise ValueError(f"update_rule must return an array of shape {shape}, within [-1, 1].")
    return weights
