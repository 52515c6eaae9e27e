"""Telling a sample from answers that a person picked.

A sample that we drew is fair once all of it is answered. One with gaps, or one that someone else
drew, is checked: people fill in only the wrong lines or only the right ones, sort by probability
and stop, or go through the rows of one tag.
"""

from dataclasses import replace

import numpy as np
from scipy.stats import binom, mannwhitneyu

from ..._core.arrays import Array, Sparse
from ..._labels.answers import BLANK, PRESUMED, SAMPLED, VOLUNTEERED, WHOLE_ROW, Answers

# A fair sample lies so many standard errors from all rows about this seldom.
_MOST_STANDARD_ERRORS, _SELDOM = 4, 1 / 15_000
_LEAST_P_VALUE = 1e-3
# Someone who passes over more rows than both, and mends none, only confirms those that are right.
_FEW_SKIPPED, _FEWEST_PASSED = 0.2, 2
# Where fewer rows without a mistake are due than this, their absence is no sign of picking.
_LEAST_CLEAN_SHARE, _FEWEST_CLEAN_ROWS = 0.03, 0.4


def without_picked(answers: Answers, recorded: Sparse, controls: Array) -> Answers:
    """Return the answers, with each sample that looks picked marked as volunteered."""
    if len(answers.checked_rows) == answers.shape[0]:
        return answers
    chosen = answers.chosen.copy()
    is_drawn, is_cell = np.isin(chosen, [SAMPLED, PRESUMED]), answers.weight > 0
    mistakes = (answers.yes > recorded) + (answers.no.multiply(recorded) > 0)
    for number in np.unique(answers.round[is_drawn]):
        of_round = is_drawn & (answers.round == number)
        cells, rows = of_round & is_cell, of_round & ~is_cell
        if cells.any() and _are_cells_picked(answers.where(cells), mistakes, recorded):
            chosen[cells] = VOLUNTEERED
        is_earlier = (answers.round < number) & (answers.label == WHOLE_ROW)
        pool = np.delete(np.arange(len(controls)), answers.where(is_earlier).checked_rows)
        whole = answers.where(rows & (answers.label == WHOLE_ROW))
        if _are_rows_picked(whole, mistakes, recorded, controls, pool):
            chosen[rows] = VOLUNTEERED
    return replace(answers, chosen=chosen)


def _are_cells_picked(sample: Answers, mistakes: Sparse, recorded: Sparse) -> bool:
    lines, is_answered = _draws(sample)
    if is_answered.all() or not is_answered.any():
        return False
    cells = sample.row[lines], sample.label[lines]
    is_recorded, is_mistake = np.ravel(recorded[cells]) > 0, np.ravel(mistakes[cells])
    if _has_gaps(is_answered) and is_mistake[is_answered & ~is_recorded].all():
        return True
    # The likelier an unrecorded cell, the lower its weight. Recorded tags are likelier still.
    unlikeliness = np.where(is_recorded, 0, sample.weight[lines])
    test = mannwhitneyu(unlikeliness[is_answered], unlikeliness[~is_answered])
    return bool(test.pvalue < _LEAST_P_VALUE)


def _are_rows_picked(
    sample: Answers, mistakes: Sparse, recorded: Sparse, controls: Array, pool: Array
) -> bool:
    lines, is_answered = _draws(sample)
    is_presumed = (sample.chosen == PRESUMED).any()
    if not is_answered.any() or not len(pool) or (is_answered.all() and not is_presumed):
        return False
    rows = sample.row[lines[is_answered]]
    n_mistakes = mistakes[rows].getnnz(axis=1)
    # Among few labels, yeses and corrections fill some rows by chance. Only someone who checks
    # rows in full also says no to tags that nobody gave.
    n_given = (recorded[rows] + mistakes[rows]).getnnz(axis=1)
    if is_presumed and (n_given == sample.shape[1]).all():
        return True
    # If mistakes fell on rows by chance, this share of rows would have none.
    clean = np.exp(-n_mistakes.mean())
    is_clean_due = clean > max(_LEAST_CLEAN_SHARE, _FEWEST_CLEAN_ROWS / len(rows))
    if (is_presumed or _has_gaps(is_answered)) and n_mistakes.all() and is_clean_due:
        return True
    n_passed = np.flatnonzero(is_answered)[-1] + 1 - len(rows)
    if not n_mistakes.any() and n_passed > max(_FEW_SKIPPED * len(rows), _FEWEST_PASSED):
        return True
    return _differ_in_means(controls[rows], controls[pool]) or _differ_in_tags(
        recorded[rows], recorded[pool]
    )


def _differ_in_means(sample: Array, pool: Array) -> bool:
    errors = pool.std(axis=0) / np.sqrt(len(sample))
    # A single odd row can move the mean by the second term, and is no sign of picking.
    bounds = _MOST_STANDARD_ERRORS * errors + np.ptp(pool, axis=0) / len(sample)
    return bool((np.abs(sample.mean(axis=0) - pool.mean(axis=0)) > bounds + 1e-9).any())


def _differ_in_tags(sample: Sparse, pool: Sparse) -> bool:
    is_used = pool.getnnz(axis=0) > 0
    hits = sample.getnnz(axis=0)[is_used]
    law = binom(sample.shape[0], pool.getnnz(axis=0)[is_used] / pool.shape[0])
    chances = 2 * np.minimum(law.cdf(hits), law.sf(hits - 1))
    return bool((chances * len(chances) < _SELDOM).any())


def _draws(sample: Answers) -> tuple[Array, Array]:
    """Return the first line of each draw, in order, and whether any line answers that draw."""
    units = sample.units
    lines = np.sort(np.unique(units, return_index=True)[1])
    return lines, np.isin(units[lines], units[sample.verdict != BLANK])


def _has_gaps(is_answered: Array) -> bool:
    """Tell whether a draw was passed over. Stopping early leaves a fair sample."""
    return not is_answered[: is_answered.sum()].all()
