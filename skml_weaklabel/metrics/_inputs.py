"""Checks that every measure makes of its input."""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
from scipy import sparse

from .._core.arrays import Array, Matrix, MatrixLike, Sparse, tidy_csr
from .._core.messages import first_few
from .._core.notices import warn
from .._core.parameters import one_of
from .._labels.names import (
    frame_columns,
    has_names,
    in_order_of,
    places_among,
    tag_rows,
    with_further_tags,
)
from .._labels.parsing import first_cell, label_values, sparse_ones
from .._labels.tags import tag_matrix

LabelNames = Sequence[Any] | None


class NotInConvention(ValueError):
    """The tool has no such measure, or its rule for this case is not established."""


def read_truth(y_true: MatrixLike, convention: str | None = None) -> tuple[Array, Array]:
    """Return masks of the relevant and of the unknown cells of 0/1 truth, where NaN is unknown.

    They are not made into ``Labels``: listing the cells takes as long as most measures do.
    """
    foreign = is_foreign(convention)
    values = label_values(y_true, "y_true")
    relevant = values == 1
    unknown = ~relevant & (values != 0)
    if not unknown.any():
        return relevant, unknown
    wrong = unknown & ~np.isnan(values)
    if wrong.any():
        raise ValueError(
            f"y_true holds {first_cell(values, wrong)}. Pass 1 for relevant, 0 for irrelevant and "
            "NaN for unknown, with the truth first. label_report takes multi-class targets."
        )
    if unknown.all():
        raise ValueError("Every cell of y_true is unknown, so there is nothing to score.")
    if foreign:
        raise ValueError(
            f"convention={convention!r} is defined on complete truth only, but y_true has unknown "
            "cells. Use the default convention, which leaves them out."
        )
    return relevant, unknown


def read_positives(y_true: MatrixLike) -> Matrix:
    """Return the relevant cells alone, which stay sparse if they are."""
    relevant = sparse_ones(y_true)
    return read_truth(y_true)[0] if relevant is None else relevant


def align_tags(
    label_names: LabelNames, **arguments: MatrixLike
) -> tuple[list[MatrixLike], list[Any]]:
    """Return a measure's arguments on shared columns if any is lists of tags, and their names.

    The labels are ``label_names``, or else the first named frame's columns, and then all further
    tags. Without lists nothing is moved, and the names are ``label_names`` or the first argument's.
    """
    given = {argument: value for argument, value in arguments.items() if value is not None}
    stated = _stated_names(label_names)
    frames = {name: frame_columns(value) for name, value in given.items() if has_names(value)}
    named = next(iter(frames.values()), []) if label_names is None else stated
    lists = _tag_lists_among(given, named)
    if not lists:
        argument, first = next(iter(arguments.items()))
        if label_names is not None:
            _require_a_name_per_column(_as_matrix(first, argument), argument, stated, "label_names")
        return list(arguments.values()), stated or frame_columns(first)

    source = next(iter(frames), "") if label_names is None else "label_names"
    places_among(named, named, source)  # Refuses a repeated name.
    tags = chain.from_iterable(chain(*lists.values()))
    names = with_further_tags(named, chain(tags, map(str, chain(*frames.values()))))
    aligned = {}
    for argument, value in given.items():
        if argument in lists:
            aligned[argument] = tag_matrix(lists[argument], map(str, names))[0]
            continue
        matrix = _as_matrix(value, argument)
        if not source:
            raise ValueError(
                f"{next(iter(lists))} is lists of tags, but the columns of {argument} have no "
                "names. Pass label_names, such as the model's label_names_in_, or a frame with "
                "named columns."
            )
        columns = frames.get(argument, named)
        _require_a_name_per_column(matrix, argument, columns, source)
        aligned[argument] = _on_labels(matrix, argument, columns, names)
    _require_the_same_rows(aligned)
    if not names:
        raise ValueError(
            f"No row of {' or '.join(lists)} has a tag, so there is no label to score. "
            "Pass label_names to say which labels there are."
        )
    if source and len(lists) == len(given) and len(names) > len(named):
        further = first_few([repr(name) for name in names[len(named) :]], 5)
        warn(f"label_names lacks the tags {further}. They count too, after the named labels.")
    return [aligned.get(argument) for argument in arguments], names


def _stated_names(label_names: LabelNames) -> list[Any]:
    if isinstance(label_names, str | set | frozenset):
        raise ValueError("label_names must list the labels in order. Pass a list of names.")
    return [] if label_names is None else list(label_names)


def _tag_lists_among(arguments: dict[str, MatrixLike], names: list[Any]) -> dict[str, list[Any]]:
    """Return the rows of those arguments that are lists of tags."""
    found = {argument: tag_rows(value, argument) for argument, value in arguments.items()}
    if any(found.values()) or names:
        # Tags such as "0" and "1" look like a matrix of text, until the others show them as tags.
        known = set(map(str, names)).union(*chain(*filter(None, found.values())))
        found = {
            name: rows or tag_rows(arguments[name], name, known) for name, rows in found.items()
        }
    if found.get("y_score"):
        raise ValueError(
            "y_score is lists of tags, but this measure needs a score for each label. Pass the "
            "output of predict_proba, or give the lists to a measure of sets such as f1_score."
        )
    return {argument: rows for argument, rows in found.items() if rows}


def _as_matrix(value: MatrixLike, argument: str) -> Matrix:
    return value if sparse.issparse(value) and value.ndim == 2 else label_values(value, argument)


def _require_a_name_per_column(
    matrix: Matrix, argument: str, names: list[Any], source: str
) -> None:
    if matrix.shape[1] != len(names):
        raise ValueError(
            f"{source} has {len(names)} names for {matrix.shape[1]} labels in {argument}. "
            "Give each column one name."
        )


def _require_the_same_rows(matrices: dict[str, Matrix]) -> None:
    (first, n_rows), *others = ((name, matrix.shape[0]) for name, matrix in matrices.items())
    for argument, count in others:
        if count != n_rows:
            raise ValueError(
                f"{first} has {n_rows} rows but {argument} has {count}. Pass the same rows in "
                "both, with an empty list for a row that has no tag."
            )


def _on_labels(matrix: Matrix, argument: str, columns: list[Any], names: list[Any]) -> Matrix:
    """Move a matrix's columns to their names' places. A label that it lacks is on no row."""
    places = np.array(places_among(names, columns, argument))
    shape, are_scores = (matrix.shape[0], len(names)), argument == "y_score"
    if lacking := [repr(str(names[place])) for place in np.setdiff1d(range(len(names)), places)]:
        meaning = "rank last" if are_scores else "count as on none of its rows"
        warn(f"{argument} has no column for the tags {first_few(lacking, 5)}. They {meaning}.")
    if sparse.issparse(matrix):
        cells = sparse.coo_matrix(matrix)
        return Sparse((cells.data, (cells.row, places[cells.col])), shape)
    # Below every score, and never the -1 that MEKA takes for a missing one.
    filler = 2 * float(matrix[np.isfinite(matrix)].min(initial=0)) - 2 if are_scores else 0
    moved = np.full(shape, filler, dtype=float if are_scores else matrix.dtype)
    moved[:, places] = matrix
    return moved


def like_truth(y_true: MatrixLike, other: MatrixLike, name: str) -> MatrixLike:
    """Return another argument with its columns in the truth's order, if both have names."""
    return in_order_of(frame_columns(y_true), other, name, "y_true")


def score_matrix(y_true: MatrixLike, y_score: MatrixLike) -> MatrixLike:
    """Return a column of scores for each label of the truth, also from a forest's list."""
    is_list = isinstance(y_score, list | tuple) and len(y_score) > 0
    if not (is_list and all(getattr(shares, "ndim", 0) == 2 for shares in y_score)):
        return like_truth(y_true, y_score, "y_score")
    arrays = [label_values(shares, "y_score") for shares in y_score]
    if any(shares.shape[1] > 2 or len(shares) != len(arrays[0]) for shares in arrays):
        raise ValueError(
            "y_score is a list of arrays, but not of each label's probabilities of 0 and 1 for "
            "the same rows. Pass a matrix with a column per label."
        )
    if constant := [label for label, shares in enumerate(arrays) if shares.shape[1] == 1]:
        warn(
            f"y_score has one class only for the labels {constant[:5]}, and does not say which. "
            "They score 0. If one was always 1 in training, pass a matrix with a column per label."
        )
    return np.column_stack([shares[:, -1] * (shares.shape[1] == 2) for shares in arrays])


def is_foreign(convention: str | None) -> bool:
    """Tell whether ``convention`` is Mulan's or MEKA's."""
    if convention is not None:
        one_of("sklearn", "mulan", "meka").check("convention", convention)
    return convention in ("mulan", "meka")


def undefined_in(convention: str | None, what: str) -> NotInConvention:
    return NotInConvention(
        f"{what} is not established under convention={convention!r}. Use the default convention."
    )


def read_predictions(y_pred: MatrixLike, truth: Array) -> Array:
    values = _same_shape(y_pred, truth, "y_pred")
    predicted = values == 1
    wrong = ~predicted & (values != 0)
    if wrong.any():
        raise ValueError(
            f"y_pred holds {first_cell(values, wrong)}, but this measure needs 0/1 labels. "
            "Pass the output of predict, or threshold the scores first."
        )
    return predicted


def refuse_missing_scores(y_score: MatrixLike, convention: str | None) -> None:
    """MEKA takes a score of -1 for an abstention, and does not rank it as a number."""
    if convention == "meka" and (label_values(y_score, "y_score") == -1).any():
        raise NotInConvention(
            "y_score holds -1, which MEKA reads as a missing score, so convention='meka' has no "
            "value for it. Pass probabilities, or use the default convention."
        )


def read_ranking(
    y_true: MatrixLike, y_score: MatrixLike, convention: str | None
) -> tuple[Matrix, Matrix, Array | None]:
    """Return the relevant cells, the scores and the unknown cells, which sparse input lacks."""
    relevant = None if is_foreign(convention) else sparse_ones(y_true)
    stored = _sparse_scores(y_score)
    if relevant is not None and stored is not None and stored.shape == relevant.shape:
        return relevant, stored, None
    relevant, unknown = read_truth(y_true, convention)
    scores = _same_shape(y_score if stored is None else stored, relevant, "y_score")
    scores = scores.astype(float, copy=False)
    if not np.isfinite(scores).all():
        raise ValueError(
            f"y_score holds {first_cell(scores, ~np.isfinite(scores))}. Scores must be finite."
        )
    return relevant, scores, unknown


def _sparse_scores(y_score: MatrixLike) -> Sparse | None:
    """Return finite sparse scores in the same order, with every omitted cell ranked last."""
    scores = tidy_csr(y_score)
    if scores is None or not np.isfinite(scores.data).all():
        return None
    if (scores.data < 0).any():
        if scores.nnz < scores.shape[0] * scores.shape[1]:
            warn(
                "y_score is sparse and holds negative scores, so its omitted cells are ranked "
                "below all stored ones. If they are scores of 0, pass y_score.toarray()."
            )
        scores.data = np.unique(scores.data, return_inverse=True)[1] + 1.0
    scores.eliminate_zeros()
    return scores


def _same_shape(matrix: MatrixLike, truth: Array, name: str) -> Array:
    values = label_values(matrix, name)
    if values.shape != truth.shape:
        raise ValueError(
            f"y_true has shape {truth.shape} but {name} has shape {values.shape}. "
            "Pass the same rows and labels in both."
        )
    return values
