"""Columns that tell who tagged a row, or whether anyone did.

Such a column says how many tags a row shows, but not which. As a feature it would teach that some
rows need fewer. So it is kept from the learner, and explains how much of each row was recorded.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_predict

from ..._core.arrays import Array, Matrix, Sparse, to_dense, training_features
from ...preprocessing import Block, Features
from .._scoring.scorers.views import fit_scales
from .._training import Training

_MOST_ROWS, _MOST_LABELS, _MOST_SUSPECTS = 1200, 40, 3
_MOST_CODES, _BINS = 40, 20
_PENALTY = 3.0
_LEAST_EFFORT = 0.01
# A column must explain this share of the variance in the rows' counts, and by so many errors.
_LEAST_SHARE, _LEAST_Z = 0.03, 3
# What it may tell of which tags, relative to how many: alone, and beyond the other columns.
_WHICH_ALONE, _WHICH_BEYOND = 2, 0.3
# With fewer labels in effective use, "how many" cannot be told from "which".
_FEWEST_LABELS = 2.5


@dataclass(frozen=True)
class Markers:
    #: Names in a table, or positions in a matrix.
    columns: list[str | int]
    #: The values that each row has in them, as 0/1 features.
    values: Sparse

    def efforts(self, shown: Array, expected: Array, weights: Array) -> Array:
        """Return how many of the expected tags the rows with such values show, with a mean of 1."""
        ratios, weights = shown / np.maximum(expected, 1e-9), weights * expected + 1e-12
        folds = KFold(5, shuffle=True, random_state=0)
        found = cross_val_predict(
            Ridge(_PENALTY), self.values, ratios, cv=folds, params={"sample_weight": weights}
        )
        found = np.maximum(found, _LEAST_EFFORT)
        return found / np.average(found, weights=weights)


def find_markers(training: Training) -> Markers | None:
    features, known = training.features, training.known
    shares = known.positives.getnnz(axis=0) / known.positives.nnz
    if features is None or not known.positives_only or shares @ shares > 1 / _FEWEST_LABELS:
        return None
    rows = np.random.default_rng(0).permutation(np.unique(training.distinct))[:_MOST_ROWS]
    y = known.positives[rows][:, np.argsort(-shares, kind="stable")[:_MOST_LABELS]].toarray()
    some, usual = features[rows], np.broadcast_to(y.mean(axis=0), y.shape)
    values = {name: _indicators(blocks) for name, blocks in _columns(some)}
    ratios = {name: _which_per_how_many(own, y, usual) for name, own in values.items()}
    suspects = sorted(
        (name for name in ratios if ratios[name] < _WHICH_ALONE), key=ratios.__getitem__
    )
    n_columns = len({block.column for block in some.blocks}) if _is_table(some) else some.width
    # Enough other columns must be left to show what the suspects tell beyond them.
    suspects = suspects[: max(min(_MOST_SUSPECTS, n_columns - 1), n_columns // 3)]
    if not suspects:
        return None
    expected = _left_out(_content(some, suspects), y).clip(0, 1)
    found = [
        name for name in suspects if _which_per_how_many(values[name], y, expected) < _WHICH_BEYOND
    ]
    if not found or np.square(y - expected).sum() >= np.square(y - usual).sum():
        return None
    parts = [_indicators(_blocks_of(features, name)) for name in found]
    return Markers(found, sparse.hstack(parts, "csr"))


def _is_table(features: Features) -> bool:
    return features.blocks[0].column is not None


def _columns(features: Features) -> Iterator[tuple[str | int, list[Block]]]:
    """Yield each column that may be a marker, with its blocks."""
    names: list[str | int]
    if _is_table(features):
        names = list(dict.fromkeys(str(block.column) for block in features.blocks))
    else:
        values = features.blocks[0].values
        is_used = np.ravel((values != 0).mean(axis=0)) >= _LEAST_SHARE
        names = np.flatnonzero(is_used).tolist()
        features = Features.of_numbers(values.tocsc()) if sparse.issparse(values) else features
    if len(names) > 1 or not _is_table(features):
        yield from ((name, _blocks_of(features, name)) for name in names)


def _blocks_of(features: Features, name: str | int) -> list[Block]:
    if _is_table(features):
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


def _content(features: Features, without: list[str | int]) -> Matrix:
    """Return the other columns, scaled so that a ridge regression suits them."""
    if _is_table(features):
        features = Features([block for block in features.blocks if block.column not in without])
    else:
        kept = np.delete(np.arange(features.width), np.array(without))
        features = Features.of_numbers(features.blocks[0].values[:, kept])
    X = training_features(features.matrix())[0]
    X = fit_scales(X, features.kinds).views(X).weighted
    return X * np.sqrt(_PENALTY / (1 if sparse.issparse(X) else X.shape[1]))


def _which_per_how_many(values: Sparse, y: Array, expected: Array) -> float:
    """Return what a column tells of which tags a row shows, relative to how many."""
    counts, due = y.sum(axis=1), expected.sum(axis=1)
    due = due + 0.1 * due.mean()
    scaled = due * counts.sum() / max(due.sum(), 1e-9)
    efforts = np.maximum(1 + _left_out(values, (counts - scaled)[:, None])[:, 0] / scaled.mean(), 0)
    gains = np.square(counts - scaled) - np.square(counts - scaled * efforts)
    least = max(_LEAST_SHARE * np.square(counts - scaled).sum(), _LEAST_Z * np.linalg.norm(gains))
    if not gains.sum() > least:
        return np.inf
    residuals = y - expected * efforts[:, None]
    how_many = np.square(y - expected).sum() - np.square(residuals).sum()
    told = _left_out(values, residuals) - residuals.mean(axis=0)
    # The gain at the best scale, since the noise in so many estimates would hide a modest one.
    which = max(np.vdot(told, residuals), 0) ** 2 / (np.vdot(told, told) + 1e-12)
    return float(which / how_many) if how_many > 0 else np.inf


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
