"""Columns that tell who tagged a row, or whether anyone did.

Such a column says how many tags a row shows, but not which. As a feature it would teach that some
rows need fewer. So it is kept from the learner, and explains how much of each row was recorded.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from scipy.special import ndtri
from sklearn import config_context
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

from ..._core.arrays import Array, Matrix, Sparse, to_dense
from ...preprocessing import Features
from .._scoring.scorers.views import weighted_view
from .._training import Training
from .signs import Column, ColumnName, columns_of

_FEWEST_ROWS, _MOST_ROWS = 20, 1200
_MOST_LABELS, _MOST_SUSPECTS = 40, 3
_PENALTY, _TRACE = 3.0, 0.01
# Rows within this share of the most careful tenth count as careful too: content often makes so
# small a difference.
_AS_GOOD, _LEAST_EFFORT = 0.7, 0.01
# A column must explain this share of the variance in the rows' counts. Luck alone makes one of the
# columns do so about this often.
_LEAST_SHARE, _FALSE_ALARMS = 0.03, 0.01
# What it may tell of which tags. Alone, relative to how many. Beyond the other columns, relative to
# that and to what they tell.
_WHICH_ALONE, _WHICH_BEYOND = 2, 0.3
# Predictions for left-out rows agree with noise by this many standard errors only seldom.
_BY_CHANCE = 3
# Who tagged a row has little to do with its content, so the others leave this share of its effect.
_HOW_MANY_BEYOND = 0.5
_AS_IF_THE_SAME = 0.9
# With fewer labels in effective use, "how many" is little else than "has the commonest".
_FEWEST_LABELS = 1.8


@dataclass(frozen=True)
class Markers:
    columns: list[ColumnName]
    #: What each row shows in them, as 0/1 features.
    signs: Sparse
    #: Whether all are measurements. Those seldom say who tagged a row, so they need more proof.
    are_measurements: bool

    def efforts(self, shown: Array, expected: Array, weights: Array) -> Array:
        """Return how much of what is expected like rows show, relative to the best."""
        # A trace of the usual keeps a row of which nothing is expected from looking careless.
        shown, expected = (own + _TRACE * own.mean() + 1e-12 for own in (shown, expected))
        ratios, weights = shown / expected, weights * expected + 1e-12
        folds = KFold(5, shuffle=True, random_state=0)
        with config_context(enable_metadata_routing=False):
            found = cross_val_predict(
                Ridge(_PENALTY), self.signs, ratios, cv=folds, params={"sample_weight": weights}
            )
        # Differences that the rows do not bear out are noise, and are levelled.
        found = IsotonicRegression().fit(found, ratios, weights).predict(found)
        order = np.argsort(found)
        best = found[order[np.searchsorted(weights[order].cumsum(), 0.9 * weights.sum())]]
        is_careful = found >= _AS_GOOD * best
        careful = np.average(found[is_careful], weights=weights[is_careful])
        return np.where(is_careful, 1, np.maximum(found / careful, _LEAST_EFFORT))


class _Agreement(NamedTuple):
    #: The factor at which noisy predictions fit best, and the squared error that they then save.
    scale: float = 0.0
    gain: float = 0.0
    #: How many standard errors their covariance with the outcomes lies above 0.
    z: float = 0.0


class _Told(NamedTuple):
    #: The squared error that a column's signs take off the rows' numbers of tags.
    how_many: float = 0.0
    #: What else the column tells of the cells.
    which: _Agreement = _Agreement()
    #: Its gain, relative to what the number of tags tells of them. Infinite if that is nothing.
    which_per_how_many: float = np.inf
    #: The factor on each row's number of tags.
    efforts: Array = np.ones(0)


def find_counters(training: Training) -> list[ColumnName]:
    """Return the columns that count a row's recorded tags, and so follow from its gaps."""
    if training.features is None or not len(rows := _rows_to_judge(training)):
        return []
    labels = training.labels[rows]
    # Where the count settles which tags a row has, as with grades, what gives it is content.
    tag_sets = {tuple(own) for own in labels.positives.tolil().rows}
    if len(tag_sets) <= 2 * len(np.unique(labels.counts)):
        return []
    columns = columns_of(training.features[rows])
    found = [own.name for own in columns if own.follows(labels.counts)]
    return found if len(found) < len(columns) else []


def find_markers(training: Training) -> Markers | None:
    features, known = training.features, training.known
    if features is None or not len(rows := _rows_to_judge(training)):
        return None
    sizes = known.positives.getnnz(axis=0)
    commonest = np.argsort(-sizes, kind="stable")[:_MOST_LABELS]
    y, some = known.positives[rows][:, commonest].toarray(), features[rows]
    candidates = columns_of(some)
    found = _search(candidates, some, y)
    if found and sizes.sum() ** 2 < _FEWEST_LABELS * np.square(sizes, dtype=float).sum():
        also = _search(candidates, some, y[:, 1:])
        found = [name for name in found if name in also]
    if not found:
        return None
    columns = columns_of(features, found)
    signs = sparse.hstack([column.signs for column in columns], "csr")
    return Markers(found, signs, all(column.is_measurement for column in columns))


def _rows_to_judge(training: Training) -> Array:
    rows = np.random.default_rng(0).permutation(np.unique(training.distinct_rows))[:_MOST_ROWS]
    return rows if training.known.positives_only and len(rows) >= _FEWEST_ROWS else rows[:0]


def _search(columns: list[Column], features: Features, y: Array) -> list[ColumnName]:
    if len(columns) < 2 or not y.any():
        return []
    usual = np.broadcast_to(y.mean(axis=0), y.shape)
    alone = {own.name: _what_it_tells(own, y, usual, len(columns)) for own in columns}
    suspects = _suspects(columns, alone)
    if not suspects:
        return []
    content = _content(features, [own.name for own in suspects])
    told = _left_out(content, y) - usual
    by_content = _agreement(told, y - usual)
    expected, found = (usual + min(by_content.scale, 1) * told).clip(0, 1), []
    for column in suspects:
        beyond = _what_it_tells(column, y, expected, len(suspects))
        if (
            beyond.which_per_how_many < _WHICH_BEYOND
            and (beyond.which.z < _BY_CHANCE or beyond.which.gain < _WHICH_BEYOND * by_content.gain)
            and beyond.how_many > _HOW_MANY_BEYOND * alone[column.name].how_many
        ):
            found.append(column.name)
    return found


def _suspects(columns: list[Column], alone: dict[ColumnName, _Told]) -> list[Column]:
    """Return the likeliest markers. Enough columns are left to show what these tell beyond them."""
    ranked = sorted(columns, key=lambda own: alone[own.name].which_per_how_many)[:-1]
    ranked = [own for own in ranked if alone[own.name].which_per_how_many < _WHICH_ALONE]
    first = ranked[: max(_MOST_SUSPECTS, len(columns) // 3)]

    # A status, a name and a date often mark the same rows, and any one would hide the others.
    def marks_the_same_rows(told: _Told) -> bool:
        likeness = (np.corrcoef(told.efforts, alone[own.name].efforts)[0, 1] for own in first)
        # A column that marks no row has constant efforts, and is like no other.
        with np.errstate(invalid="ignore"):
            is_alike = (value > _AS_IF_THE_SAME for value in likeness)
            return told.which_per_how_many < _WHICH_BEYOND and any(is_alike)

    return first + [own for own in ranked[len(first) :] if marks_the_same_rows(alone[own.name])]


def _content(features: Features, without: list[ColumnName]) -> Matrix:
    """Return the other columns, scaled so that a ridge regression suits them."""
    if features.columns:
        features = Features([block for block in features.blocks if block.column not in without])
    else:
        kept = np.delete(np.arange(features.width), np.array(without))
        features = Features.of_numbers(features.blocks[0].values[:, kept])
    X = weighted_view(features)
    return X * np.sqrt(_PENALTY / (1 if sparse.issparse(X) else X.shape[1]))


def _what_it_tells(column: Column, y: Array, expected: Array, n_tried: int) -> _Told:
    counts, due = y.sum(axis=1), expected.sum(axis=1)
    surplus = counts - due
    efforts = np.maximum(1 + _left_out(column.signs, surplus[:, None])[:, 0] / counts.mean(), 0)
    gains = np.square(surplus) - np.square(counts - due * efforts)
    # A gain in squared error lies half as many standard errors from 0 as the effect behind it.
    by_luck = -ndtri(_FALSE_ALARMS / 2 / n_tried) / 2 * np.linalg.norm(gains - gains.mean())
    least = max(_LEAST_SHARE * np.square(surplus).sum(), by_luck)
    if gains.sum() <= least:
        return _Told()
    residuals = y - expected * efforts[:, None]
    of_cells = np.square(y - expected).sum() - np.square(residuals).sum()
    if of_cells <= 0 or column.acts_gradually(surplus):
        return _Told()
    which = _agreement(_left_out(column.values, residuals) - residuals.mean(axis=0), residuals)
    return _Told(float(gains.sum()), which, float(which.gain / of_cells), efforts)


def _agreement(told: Array, outcomes: Array) -> _Agreement:
    by_row = (told * outcomes).sum(axis=1)
    total = max(by_row.sum(), 0)
    scale = total / (np.vdot(told, told) + 1e-12)
    return _Agreement(scale, scale * total, total / np.sqrt(by_row @ by_row + 1e-12))


def _left_out(X: Matrix, targets: Array) -> Array:
    """Return what a ridge regression predicts for each row when it has not seen that row."""
    n_rows, width = X.shape
    centred = targets - targets.mean(axis=0)
    if width < n_rows:
        X = to_dense(X)
        solver = np.linalg.inv(X.T @ X + _PENALTY * np.eye(width)) @ X.T
        errors = (centred - X @ (solver @ centred)) / (1 - np.einsum("ij,ji->i", X, solver))[
            :, None
        ]
    else:
        inverse = linalg.inv(to_dense(X @ X.T) + _PENALTY * np.eye(n_rows))
        errors = inverse @ centred / inverse.diagonal()[:, None]
    return targets - errors
