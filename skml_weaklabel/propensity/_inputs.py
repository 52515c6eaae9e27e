"""Checking what a fit is given, and turning a table into features."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from .._core.arrays import Array, Matrix, MatrixLike, check_same_rows, stored_values
from .._core.validation import check_features
from .._labels.known import Labels
from .._labels.names import in_order_of
from .._labels.parsing import label_values
from .._labels.tags import MOST_ROWS_CHECKED, repeats_tags, tag_key, tag_lists
from ..preprocessing import (
    Features,
    TableEncoder,
    are_flags_of,
    fit_features,
    holds_vectors,
    is_table,
    without_some_columns,
)
from ._recording.signs import ColumnName
from ._settings import ModelSettings
from ._training import Training


def read_features(
    X: MatrixLike, labels: Labels, settings: ModelSettings
) -> tuple[TableEncoder | None, Features]:
    """Return the features of ``X``, and the encoder that made them if it is a table or texts."""
    if (encoder := _encoder_for(X, labels, settings)) is None:
        matrix = check_features(X)
        check_same_rows(matrix, labels.positives)
        return None, Features.of_numbers(matrix)
    features = fit_features(encoder, X)
    check_same_rows(features.blocks[0].values, labels.positives)
    return encoder, features


def without_copies_of(labels: Labels, X: MatrixLike, settings: ModelSettings) -> ModelSettings:
    """Return settings that ignore the columns which repeat other labels than will be learned."""
    encoder = _encoder_for(X, labels, settings)
    return settings if encoder is None else replace(settings, roles=encoder.roles)


def _encoder_for(X: MatrixLike, labels: Labels, settings: ModelSettings) -> TableEncoder | None:
    encoder = TableEncoder(
        text=settings.text,
        embed=settings.embed,
        embed_prompt=settings.embed_prompt,
        roles=settings.roles,
    )
    if not is_table(X) and all(value is None for value in encoder.get_params().values()):
        return None
    if labels.space.names is not None and hasattr(X, "columns"):
        check_same_rows(X, labels.positives)
        _set_copies_aside(X, encoder, labels)
    return encoder


def without_columns(
    X: MatrixLike, encoder: TableEncoder | None, training: Training, columns: list[ColumnName]
) -> tuple[TableEncoder | None, Training]:
    """Take some columns out of the features. New rows then need not have them."""
    assert training.features is not None
    if encoder is None:
        is_kept = ~np.isin(np.arange(training.features.width), columns)
        values = training.features.matrix()
        blanked = values * is_kept if isinstance(values, np.ndarray) else values.multiply(is_kept)
        return None, replace(training, features=Features.of_numbers(check_features(blanked)))
    narrower = without_some_columns(encoder, map(str, columns))
    return narrower, replace(training, features=fit_features(narrower, X))


def _set_copies_aside(X: MatrixLike, encoder: TableEncoder, labels: Labels) -> None:
    """Ignore the tags that were left in the table, unless their column's role was stated."""
    texts = [encoder.text] if isinstance(encoder.text, str) else encoder.text or []
    stated = set(map(str, [*(encoder.roles or {}), *texts]))
    step = len(X) // MOST_ROWS_CHECKED + 1
    assert labels.space.names is not None
    names = list(map(str, labels.space.names))
    rows = tag_lists(labels.positives[::step], names)
    copies = [
        str(name)
        for name in X.columns
        if str(name) not in stated and _is_copy(str(name), np.asarray(X[name])[::step], rows, names)
    ]
    if copies:
        encoder.roles = dict(encoder.roles or {}) | dict.fromkeys(copies, "ignored")


def _is_copy(name: str, cells: Array, rows: list[list[str]], label_names: list[str]) -> bool:
    if holds_vectors(list(cells)):
        return are_flags_of(list(cells), rows)
    if cells.dtype.kind in "biuf" and cells.ndim == 1:
        # A plain frame numbers its columns, and a frame of labels may well do the same.
        is_named = not name.isdigit() and tag_key(name) in map(tag_key, label_names)
        return is_named and bool(np.isin(cells[cells == cells], (0, 1)).all())
    lists = list | tuple | set | np.ndarray
    texts = ("|".join(map(str, cell)) if isinstance(cell, lists) else cell for cell in cells)
    return repeats_tags(
        [text if isinstance(text, str) else "" for text in texts], rows, label_names
    )


def check_probabilities(probabilities: MatrixLike, labels: Labels) -> Matrix:
    probabilities = in_order_of(labels.space.names, probabilities, "probabilities")
    is_sparse = sparse.issparse(probabilities)
    values = (
        sparse.csr_matrix(probabilities)
        if is_sparse
        else label_values(probabilities, "probabilities")
    )
    if values.shape != labels.shape:
        raise ValueError(
            f"probabilities has shape {values.shape}, but y has {labels.shape}. Give it the same."
        )
    stored = stored_values(values)
    if not np.all((stored >= 0) & (stored <= 1)):
        raise ValueError(
            "probabilities must lie between 0 and 1, with no NaN. For a decision function's "
            "margins, pass scipy.special.expit(margins)."
        )
    return values.astype(float)
