"""Choosing the cells and rows to put to a person."""

import numpy as np

from ..._core.arrays import Array
from ..._core.choices import AIMS
from ..._labels.answers import ASKED, BLANK, SAMPLED, WHOLE_ROW, Answers
from .._cells import best_cells
from .posterior import Posterior
from .sample import sampling_shares

# Before any row is checked, the variance of a row's missing tags is taken as this times their mean.
_CLUMPING = 2
# A less likely tag only distracts.
_LEAST_SUGGESTED = 0.01


def choose_cells(
    posterior: Posterior, n: int, aim: str, is_passed: Array, rng: np.random.Generator
) -> Answers:
    """Return at most ``n`` cells that have no answer and are not ``is_passed``, as blank lines."""
    recording = posterior.recording
    is_free = (posterior.said == 0) & ~is_passed & (recording.unknown | recording.positive)
    mistake, weights = _mistakes(posterior), np.zeros(is_free.shape)
    n_drawn = 0

    # The sample comes first, since it must be able to fall on every open cell. It also checks
    # recorded tags: a tagger that heard only of the missing ones would come to give too many.
    for among, share in zip((recording.unknown, recording.positive), AIMS[aim], strict=True):
        pool = np.flatnonzero(is_free & among)
        count = min(round(share * n), n - n_drawn)
        drawn, chances = _draw(sampling_shares(mistake.flat[pool]), count, rng)
        weights.flat[pool[drawn]] = 1 / chances
        n_drawn += len(drawn)
    weights *= n_drawn / len(is_free) / recording.share_on_list
    is_free &= (weights == 0) & (recording.positive | posterior.may_guess)
    likeliest = best_cells(mistake, is_free, n - n_drawn)
    rows, places = map(np.concatenate, zip(np.nonzero(weights), likeliest, strict=True))
    # Mixed, so that a person who stops early has served every aim, and meets no run of noes.
    order = np.arange(len(rows)) if aim == "fix" else rng.permutation(len(rows))
    rows, places = rows[order], places[order]
    return Answers.of_cells(
        posterior.answers.shape,
        rows,
        recording.cells.labels_at(rows, places),
        BLANK,
        chosen=np.where(weights[rows, places] > 0, SAMPLED, ASKED),
        round=posterior.answers.last_round + 1,
        weight=weights[rows, places],
    )


def choose_rows(posterior: Posterior, n: int, aim: str, passed: Array) -> Answers:
    """Return at most ``n`` rows that are neither checked nor among ``passed``, as blank lines."""
    answers = posterior.answers
    if aim == "fix":
        order = rows_by_mistakes(posterior)
    else:
        # Rows of an earlier sample may have been mended since, so each sample has its own order.
        progress = [posterior.recording.labels.positives.nnz, len(answers.row)]
        order = np.random.default_rng([posterior.recording.seed, 6, *progress]).permutation(
            answers.shape[0]
        )
    rows = order[~np.isin(order, np.append(answers.checked_rows, passed))][:n]
    chosen = ASKED if aim == "fix" else SAMPLED
    return Answers.of_cells(
        answers.shape, rows, WHOLE_ROW, BLANK, chosen=chosen, round=answers.last_round + 1
    )


def rows_by_mistakes(posterior: Posterior) -> Array:
    """Return all rows, those in which most mistakes are expected first."""
    is_wanted = (posterior.said == 0) & (posterior.recording.positive | posterior.may_guess)
    expected = (_mistakes(posterior) * is_wanted).sum(axis=1)
    return np.argsort(-expected, kind="stable")


def rows_by_mistake_in(posterior: Posterior, label: int) -> Array:
    """Return the rows that can be asked about a label, the likeliest to have it wrong first."""
    recording, rows = posterior.recording, np.arange(len(posterior.said))
    is_label = recording.cells.labels == label
    cells = rows, is_label.argmax(axis=1)
    is_free = (posterior.said[cells] == 0) & (recording.unknown[cells] | recording.positive[cells])
    mistakes = _mistakes(posterior, cells)
    if label in posterior.new_labels.labels and posterior.is_seen[label]:
        # Such a label is added wherever it is likely, so the mistakes lie where that is in doubt.
        mistakes = np.minimum(mistakes, 1 - mistakes)
    order = np.argsort(-mistakes, kind="stable")
    return order[(is_free & is_label.any(axis=1))[order]]


def choose_cells_of(posterior: Posterior, label: int, n: int, is_passed: Array) -> Answers:
    """Return at most ``n`` cells of one label that are not ``is_passed``, as blank lines."""
    rows, answers = rows_by_mistake_in(posterior, label), posterior.answers
    is_skipped = (is_passed & (posterior.recording.cells.labels == label)).any(axis=1)
    rows = rows[~is_skipped[rows]][:n]
    return Answers.of_cells(
        answers.shape, rows, label, BLANK, chosen=ASKED, round=answers.last_round + 1
    )


def suggested_labels(posterior: Posterior, row: int, count: int) -> Array:
    """Return a few labels that a row may lack, the likeliest first."""
    recording, chances = posterior.recording, posterior.for_asking[[row]]
    is_worth_it = recording.unknown[[row]] & (chances >= _LEAST_SUGGESTED)
    is_worth_it &= posterior.space.may_guess[recording.cells.of_rows([row]).labels]
    rows, places = best_cells(chances, is_worth_it, count)
    return recording.cells.labels_at(row + rows, places)


def cells_needed(posterior: Posterior, width: float) -> int:
    """Return about how many more sampled cells would narrow the interval to ``width``."""
    n_open = np.count_nonzero(posterior.is_open)
    if not n_open:
        return 0
    variance = posterior.variance_of_a_draw
    estimate = posterior.measure.sample.estimate
    assert estimate is not None
    # Where nothing has been found, only the size of a single find keeps the interval wide.
    by_steps = estimate.n_draws * (_narrowing(posterior, width) - 1)
    by_variance = variance * (_narrowing(posterior, width) ** 2 - 1) / (estimate.doubt + 1e-12)
    by_variance /= AIMS["measure"][0]
    return int(np.clip(np.ceil(max(by_variance, by_steps)), 0, n_open))


def rows_needed(posterior: Posterior, width: float) -> int:
    """Return about how many more sampled rows would narrow the interval to ``width``."""
    measure = posterior.measure
    estimate, by_rows, n_drawn = (
        measure.sample.estimate,
        measure.sample.by_rows,
        len(measure.sample.rows),
    )
    assert estimate is not None
    n_left = posterior.answers.shape[0] - len(posterior.answers.checked_rows)
    if not n_left:
        return 0
    # A sample of n among N rows has the variance of one draw times (N - n) / (N n).
    n_rows, precision = n_left + n_drawn, 1 / by_rows.doubt if by_rows else 0
    of_one = (
        n_drawn * n_rows / n_left / precision
        if by_rows
        else _CLUMPING * n_rows * (posterior.amount.n_missing + 1)
    )
    wanted = of_one * (precision + (_narrowing(posterior, width) ** 2 - 1) / estimate.doubt)
    return int(np.clip(np.ceil(wanted / (1 + wanted / n_rows) - n_drawn - 1e-9), 0, n_left))


def _narrowing(posterior: Posterior, width: float) -> float:
    low, high = posterior.interval or (0, 1)
    return max((high - low) / width, 1)


def _mistakes(posterior: Posterior, cells: tuple[Array, ...] = ()) -> Array:
    """Return the probability of not being as it was recorded, for some cells or else for all."""
    chances = posterior.for_asking[cells]
    return np.where(posterior.recording.positive[cells], 1 - chances, chances)


def _draw(shares: Array, n: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return ``n`` different positions, and the exact chance that each had (Madow, 1949)."""
    if n >= len(shares):
        return np.arange(len(shares)), np.ones(len(shares))
    chances = n * shares
    while chances.max() > 1:
        is_sure = chances >= 1
        chances = np.where(is_sure, 1, shares * (n - is_sure.sum()) / shares[~is_sure].sum())
    order = rng.permutation(len(shares))
    hit = np.searchsorted(chances[order].cumsum(), rng.random() + np.arange(n), "right")
    drawn = np.unique(order[hit.clip(max=len(order) - 1)])
    return drawn, chances[drawn]
