"""Columns that tell who tagged a row, or whether anyone did.

Such a column says how many tags a row shows, but not which. As a feature it would teach that some
rows need fewer. So it is kept from the learner, and explains how much of each row was recorded.
"""

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import linalg, sparse
from scipy.special import ndtri
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

from ..._core.arrays import Array, Matrix, Sparse, to_dense, training_features
from ...preprocessing import Block, Features
from .._scoring.scorers.views import fit_scales
from .._training import Training

_FEWEST_ROWS, _MOST_ROWS = 20, 1200
_MOST_LABELS, _MOST_SUSPECTS = 40, 3
_MOST_CODES, _BINS = 40, 20
_PENALTY, _TRACE = 3.0, 0.01
# Rows within this share of the most careful tenth count as careful too.
_AS_GOOD, _LEAST_EFFORT = 0.9, 0.01
# A column must explain this share of the variance in the rows' counts. Luck alone makes one of the
# columns do so about this often.
_LEAST_SHARE, _FALSE_ALARMS = 0.03, 0.01
# What it may tell of which tags, relative to how many: alone, and beyond the other columns.
_WHICH_ALONE, _WHICH_BEYOND = 2, 0.3
# Who tagged a row has little to do with its content, so the others leave this share of its effect.
_HOW_MANY_BEYOND = 0.5
# With fewer labels in effective use, "how many" cannot be told from "which".
_FEWEST_LABELS = 1.8

#: A name in a table, or a position in a matrix.
Column: TypeAlias = str | int


@dataclass(frozen=True)
class Markers:
    columns: list[Column]
    #: The values that each row has in them, as 0/1 features.
    values: Sparse
    #: Whether one is a measurement. Those seldom say who tagged a row, so they need more proof.
    has_measure: bool

    def efforts(self, shown: Array, expected: Array, weights: Array) -> Array:
        """Return how much of what is expected like rows show, relative to the best."""
        # A trace of the usual keeps a row of which nothing is expected from looking careless.
        shown, expected = (own + _TRACE * own.mean() + 1e-12 for own in (shown, expected))
        ratios, weights = shown / expected, weights * expected + 1e-12
        folds = KFold(5, shuffle=True, random_state=0)
        found = cross_val_predict(
            Ridge(_PENALTY), self.values, ratios, cv=folds, params={"sample_weight": weights}
        )
        # Differences that the rows do not bear out are noise, and are levelled.
        found = IsotonicRegression().fit(found, ratios, weights).predict(found)
        order = np.argsort(found)
        careful = found[order[np.searchsorted(weights[order].cumsum(), 0.9 * weights.sum())]]
        return np.clip(found / (_AS_GOOD * careful + 1e-9), _LEAST_EFFORT, 1)


def find_markers(training: Training) -> Markers | None:
    features, known = training.features, training.known
    shares = known.positives.getnnz(axis=0) / known.positives.nnz
    if features is None or not known.positives_only or shares @ shares > 1 / _FEWEST_LABELS:
        return None
    rows = np.random.default_rng(0).permutation(np.unique(training.distinct))[:_MOST_ROWS]
    if len(rows) < _FEWEST_ROWS:
        return None
    y = known.positives[rows][:, np.argsort(-shares, kind="stable")[:_MOST_LABELS]].toarray()
    some, usual = features[rows], np.broadcast_to(y.mean(axis=0), y.shape)
    values = {name: _indicators(blocks) for name, blocks in _columns(some)}
    alone = {name: _what_it_tells(own, y, usual, len(values)) for name, own in values.items()}
    suspects = [name for name in alone if alone[name].which < _WHICH_ALONE]
    suspects.sort(key=lambda name: alone[name].which)
    # Enough other columns must be left to show what the suspects tell beyond them.
    suspects = suspects[: max(min(_MOST_SUSPECTS, len(values) - 1), len(values) // 3)]
    if not suspects:
        return None
    expected, found = _left_out(_content(some, suspects), y).clip(0, 1), []
    for name in suspects:
        beyond = _what_it_tells(values[name], y, expected, len(suspects))
        if (
            beyond.which < _WHICH_BEYOND
            and beyond.how_many > _HOW_MANY_BEYOND * alone[name].how_many
        ):
            found.append(name)
    if not found:
        return None
    blocks = [block for name in found for block in _blocks_of(features, name)]
    numbers = (to_dense(block.values) for block in blocks if block.kind == "numbers")
    has_measure = any(len(np.unique(own)) > _MOST_CODES for own in numbers)
    return Markers(found, _indicators(blocks), has_measure)


def _is_table(features: Features) -> bool:
    return features.blocks[0].column is not None


def _columns(features: Features) -> list[tuple[Column, list[Block]]]:
    """Return each column that may be a marker, with its blocks."""
    names: list[Column]
    if _is_table(features):
        names = list(dict.fromkeys(str(block.column) for block in features.blocks))
    else:
        values = features.blocks[0].values
        names = [*map(int, np.flatnonzero(np.ravel((values != 0).mean(axis=0)) >= _LEAST_SHARE))]
        if sparse.issparse(values):
            features = Features.of_numbers(sparse.csc_matrix(values))
    return [(name, _blocks_of(features, name)) for name in names] if len(names) > 1 else []


def _blocks_of(features: Features, name: Column) -> list[Block]:
    if isinstance(name, str):
        return [block for block in features.blocks if block.column == name]
    return [Block("numbers", None, features.blocks[0].values[:, [name]])]


def _indicators(blocks: list[Block]) -> Sparse:
    """Return a 0/1 feature for each word, category, code or range of numbers."""
    parts = []
    for block in blocks:
        if block.kind in ("words", "categories"):
            has = Sparse(block.values != 0, dtype=float)
            parts += [has, Sparse(has.getnnz(axis=1)[:, None] == 0, dtype=float)]
        elif block.kind in ("numbers", "dates"):
            parts += map(_one_hot, to_dense(block.values).T)
    return parts[0] if len(parts) == 1 else sparse.hstack(parts, "csr")


def _one_hot(numbers: Array) -> Sparse:
    codes, levels, sizes = np.unique(numbers, return_inverse=True, return_counts=True)
    if len(codes) > _MOST_CODES:
        levels = ((sizes.cumsum() - sizes / 2) * _BINS / len(numbers)).astype(int)[levels]
    return Sparse((np.ones(len(levels)), levels, np.arange(len(levels) + 1)))


def _content(features: Features, without: list[Column]) -> Matrix:
    """Return the other columns, scaled so that a ridge regression suits them."""
    if _is_table(features):
        features = Features([block for block in features.blocks if block.column not in without])
    else:
        kept = np.delete(np.arange(features.width), np.array(without))
        features = Features.of_numbers(features.blocks[0].values[:, kept])
    X = training_features(features.matrix())[0]
    X = fit_scales(X, features.kinds).views(X).weighted
    return X * np.sqrt(_PENALTY / (1 if sparse.issparse(X) else X.shape[1]))


class _Told(NamedTuple):
    #: The squared error that a column takes off the rows' numbers of tags.
    how_many: float
    #: What it tells of which tags they are, relative to that. Infinite if it tells neither.
    which: float


def _what_it_tells(values: Sparse, y: Array, expected: Array, n_tried: int) -> _Told:
    counts, due = y.sum(axis=1), expected.sum(axis=1)
    if not counts.any():
        return _Told(0, np.inf)
    # The other columns' guess of the count is noisy, so it counts only as far as it fits.
    centred = due - due.mean()
    due = counts.mean() + centred * np.clip(centred @ counts / (centred @ centred + 1e-9), 0, 1)
    efforts = np.maximum(1 + _left_out(values, (counts - due)[:, None])[:, 0] / counts.mean(), 0)
    gains = np.square(counts - due) - np.square(counts - due * efforts)
    # A gain in squared error lies half as many standard errors from 0 as the effect behind it.
    by_luck = -ndtri(_FALSE_ALARMS / 2 / n_tried) / 2 * np.linalg.norm(gains - gains.mean())
    least = max(_LEAST_SHARE * np.square(counts - due).sum(), by_luck)
    residuals = y - expected * efforts[:, None]
    how_many = np.square(y - expected).sum() - np.square(residuals).sum()
    if gains.sum() <= least or how_many <= 0:
        return _Told(0, np.inf)
    told = _left_out(values, residuals) - residuals.mean(axis=0)
    # The gain at the best scale, since the noise in so many estimates would hide a modest one.
    which = max(np.vdot(told, residuals), 0) ** 2 / (np.vdot(told, told) + 1e-12)
    return _Told(float(gains.sum()), float(which / how_many))


def _left_out(X: Matrix, targets: Array) -> Array:
    """Return what a ridge regression predicts for each row when it has not seen that row."""
    n_rows, width = X.shape
    centred = targets - targets.mean(axis=0)
    if width < n_rows:
        X = to_dense(X)
        solver = linalg.solve(X.T @ X + _PENALTY * np.eye(width), X.T, assume_a="pos")
        errors = (centred - X @ (solver @ centred)) / (1 - np.einsum("ij,ji->i", X, solver))[
            :, None
        ]
    else:
        inverse = linalg.inv(to_dense(X @ X.T) + _PENALTY * np.eye(n_rows))
        errors = inverse @ centred / inverse.diagonal()[:, None]
    return targets - errors
