"""Bringing the matrices that come with ``y`` to the labels that a guide has made of it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import MatrixLike, Sparse
from .answer_matrix import AnswerMatrix, as_matrix, parse_answers
from .answers import WHOLE_ROW, YES, Answers
from .guide_table import as_guide
from .known import Labels
from .merging import Merging
from .names import frame_columns, has_names, tag_rows
from .parsing import label_values, parse_labels


def keep_guide(estimator: Any, merging: Merging) -> None:
    """Set or clear ``guide_``, and what ``fitted_merging`` needs besides, as plain data."""
    for name in ("guide_", "_labels_of_y"):
        vars(estimator).pop(name, None)
    if merging.guide:
        estimator.guide_, estimator._labels_of_y = merging.guide.plain(), merging.old_names


def fitted_merging(estimator: Any) -> Merging:
    guide = as_guide(getattr(estimator, "guide_", None))
    return Merging.of(guide, getattr(estimator, "_labels_of_y", []))


def merged_answers(answers: MatrixLike, merging: Merging, known: Labels) -> MatrixLike:
    """A yes under any of a tag's names stands. A tag that the answers lack has none."""
    own = _merging_of(answers, merging, "answers")
    if own is None:
        return answers
    told = parse_answers(answers, (known.shape[0], len(own.old_names)))
    labels = np.where(told.label == WHOLE_ROW, WHOLE_ROW, own.places[told.label])
    merged = replace(told, shape=(known.shape[0], len(own.names)), label=labels)
    _, _, lines = told.standing
    yeses = lines[told.verdict[lines] == YES]
    if len(yeses):
        is_overruled = np.ravel(merged.yes[merged.row[yeses], merged.label[yeses]]) == 0
        merged = merged.followed_by(merged.where(yeses[is_overruled]))
    return as_matrix(merged, np.array(own.names, dtype=object))


def merged_probabilities(probabilities: MatrixLike, merging: Merging) -> MatrixLike:
    """A tag gets the highest score under any of its names, and 0 if only the guide has it."""
    own = _merging_of(probabilities, merging, "probabilities")
    if own is None:
        return probabilities
    places = _onto(own, merging, "probabilities").places
    is_sparse = sparse.issparse(probabilities)
    cells = sparse.coo_matrix(
        probabilities if is_sparse else label_values(probabilities, "probabilities"), dtype=float
    )
    if not np.all((cells.data >= 0) & (cells.data <= 1)):
        raise ValueError("probabilities must lie between 0 and 1, with no NaN.")
    highest = pd.Series(cells.data).groupby([cells.row, places[cells.col]]).max()
    where = [highest.index.get_level_values(level) for level in (0, 1)]
    merged = Sparse((highest.to_numpy(), where), (cells.shape[0], len(merging.names)))
    return merged if is_sparse else merged.toarray()


def merged_truth(y: MatrixLike, merging: Merging, encoding: str | None) -> MatrixLike:
    """Return labels to score against, in the same encoding. Lists of tags stay lists."""
    if merging.guide and (rows := tag_rows(y)) is not None:
        return [[str(merging.renamed(tag)) for tag in row] for row in rows]
    if (own := _merging_of(y, merging, "y")) is None:
        return y
    return encoded(_onto(own, merging, "y").labels(parse_labels(y, encoding)), encoding)


def encoded(known: Labels, encoding: str | None) -> MatrixLike:
    """Undo ``parse_labels``."""
    if encoding in (None, "positive_only") or known.is_complete:
        return known.positives.astype(np.int64)
    if encoding == "signed":
        return known.positives - known.negatives
    return known.with_nan() if encoding == "nan" else np.nan_to_num(known.with_nan(), nan=-1)


def _merging_of(matrix: MatrixLike, merging: Merging, argument: str) -> Merging | None:
    """Return how a matrix's own columns merge, or None if it is to be taken as it is."""
    if matrix is None or isinstance(matrix, Answers) or not merging.guide:
        return None
    names = _names_of(matrix) if merging.names != list(range(len(merging.names))) else None
    if names is not None:
        if len(set(names)) < len(names):
            raise ValueError(f"{argument} repeats a label's name. Name each once.")
        return None if names == merging.names else Merging.of(merging.guide, names, False)
    if merging.changes_nothing:
        return None
    width = (matrix if sparse.issparse(matrix) else label_values(matrix, argument)).shape[1]
    if width != len(merging.old_names):
        return None
    if width == len(merging.names) and merging.new_tags:
        raise ValueError(
            f"The guide merges some labels and adds as many, so the columns of {argument} could "
            "be those before or after. Pass a DataFrame that names them."
        )
    return Merging.of(merging.guide, merging.old_names, adds_tags=False)


def _names_of(matrix: MatrixLike) -> list[Any] | None:
    if isinstance(matrix, AnswerMatrix):
        return None if matrix._names is None else matrix._names.tolist()
    return frame_columns(matrix) if has_names(matrix) else None


def _onto(own: Merging, merging: Merging, argument: str) -> Merging:
    """Send a matrix's columns to the labels, of which it may lack only the guide's new ones."""
    places = [merging.place(name) for name in own.old_names]
    differing = [name for name, at in zip(own.old_names, places, strict=True) if at is None]
    differing += [merging.names[at] for at in sorted(set(merging.places) - set(places))]
    if differing:
        raise ValueError(
            f"{argument} and the y of fit differ in the labels {differing[:5]}. Give both the "
            "same, or pass an array to match the columns by position."
        )
    return replace(merging, old_names=own.old_names, places=np.array(places))
