"""Choosing the cells to put to a person."""

import numpy as np
from scipy import sparse

from ..._core.arrays import Array
from ..._core.choices import AIMS
from ..._labels.answers import Answers
from .._cells import best_cells
from .posterior import Posterior


def choose_questions(
    posterior: Posterior, n: int, aim: str, is_passed: Array, rng: np.random.Generator
) -> tuple[Array, ...]:
    """Return the rows and places of at most ``n`` cells with no answer, and not ``is_passed``."""
    recording, relevance = posterior.recording, posterior.for_asking
    is_free = (posterior.said == 0) & ~is_passed & (recording.unknown | recording.positive)
    mistake = np.where(recording.positive, 1 - relevance, relevance)
    n_measuring, n_checking = (round(share * n) for share in AIMS[aim])
    chosen = []

    def take(priority: Array, among: Array, count: int) -> None:
        chosen.append(best_cells(priority, is_free & among, count))
        is_free[chosen[-1]] = False

    take(mistake, recording.positive, n_checking)
    take(mistake, is_free, n - n_measuring - len(chosen[0][0]))
    take(_sampling_keys(posterior, rng), recording.unknown, n_measuring)
    take(mistake, is_free, n - sum(len(rows) for rows, _ in chosen))
    rows, places = map(np.concatenate, zip(*chosen, strict=True))
    # Mixed, so that a person who stops early has served every aim, and meets no run of noes.
    order = (
        np.argsort(-mistake[rows, places], kind="stable")
        if aim == "fix"
        else rng.permutation(len(rows))
    )
    return rows[order], places[order]


def _sampling_keys(posterior: Posterior, rng: np.random.Generator) -> Array:
    """Return keys whose highest ones are a sample, weighted by what each answer would tell."""
    chances = posterior.for_asking
    return np.sqrt(chances * (1 - chances) + 1e-12) / rng.exponential(size=chances.shape)


def answers_needed(posterior: Posterior, width: float, rng: np.random.Generator) -> int:
    """Play out more and more measuring answers, until the interval is as narrow as ``width``."""
    recording, relevance = posterior.recording, posterior.relevance
    rows, places = best_cells(_sampling_keys(posterior, rng), posterior.is_open, 20_000)
    labels, is_yes = (
        recording.cells.labels_at(rows, places),
        rng.random(len(rows)) < relevance[rows, places],
    )

    def reached(count: int) -> float:
        def cells(kept: Array) -> sparse.csr_matrix:
            where = rows[:count][kept], labels[:count][kept]
            return sparse.csr_matrix(
                (np.ones(kept.sum(), np.float32), where), recording.known.shape
            )

        given = posterior.answers
        more = Answers(given.yes + cells(is_yes[:count]), given.no + cells(~is_yes[:count]))
        low, high = Posterior(recording, more).interval or (0, 1)
        return high - low

    count, current = 0, reached(0)
    while current > width and count < len(rows):
        fewer, wider = count, current
        count = min(max(50, 2 * count), len(rows))
        current = reached(count)
        if current <= width:
            # The precision of an estimate grows about in step with the answers.
            share = (width**-2 - wider**-2) / (max(current, 1e-9) ** -2 - wider**-2)
            return int(np.ceil(fewer + share * (count - fewer)))
    n_open = int(posterior.is_open.sum())
    return min(int(np.ceil(count * (current / width) ** 2)), n_open)
