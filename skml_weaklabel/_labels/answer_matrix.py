"""Answers as the matrix of 1, -1 and 0 that users pass and receive."""

from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Array, MatrixLike, Sparse
from .._core.notices import warn
from .answers import NO, PRESUMED, VOLUNTEERED, WHOLE_ROW, WITHDRAWN, YES, Answers
from .names import in_order_of
from .parsing import label_values
from .tags import tag_key


class AnswerMatrix(sparse.csr_matrix):
    """Answers as a sparse matrix of 1 for yes and -1 for no, which knows where each came from.

    ``Review.answers_`` is one. It keeps who gave each answer, when, and how its cell was chosen.
    So does a copy, a pickle, and a selection of its rows or columns, as in cross-validation.
    If the labels have names, its columns are matched to those of ``y`` by name.
    Arithmetic, ``toarray`` and other sparse formats give the plain values.

    Parameters
    ----------
    arg1 : array-like, sparse matrix or tuple
        The values, as for :class:`scipy.sparse.csr_matrix`.
    shape : tuple of int, optional
        The numbers of rows and labels.
    dtype : dtype, optional
        The type of the values.
    copy : bool, default=False
        Whether to copy them.

    See Also
    --------
    skml_weaklabel.review.Review : Asks the questions.
    """

    # Users' pickles name this class, so they must name its public place.
    __module__ = "skml_weaklabel.review"
    # The fields of ``Answers``, which is private, and so stays out of pickles.
    _lines: dict[str, Any] | None = None
    _names: Array | None = None

    def __init__(self, arg1: Any, shape: Any = None, dtype: Any = None, copy: bool = False) -> None:
        super().__init__(arg1, shape, dtype, copy)

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        if not sparse.issparse(part) or self._lines is None:
            return part
        if chosen := _rows_and_columns(index, self.shape):
            part._lines = _fields_of(Answers(**self._lines).of_part(*chosen))
            part._names = None if self._names is None else self._names[chosen[1]]
        return part

    def copy(self) -> "AnswerMatrix":
        """Copy the answers.

        Returns
        -------
        AnswerMatrix
            The same answers, from the same sources.
        """
        return self._with_own_lines(super().copy())

    def astype(self, dtype: Any, casting: str = "unsafe", copy: bool = True) -> "AnswerMatrix":
        """Give the answers another type of number.

        Parameters
        ----------
        dtype : dtype
            The new type.
        casting : str, default="unsafe"
            As for NumPy's arrays.
        copy : bool, default=True
            Whether to copy even if the type is the same.

        Returns
        -------
        AnswerMatrix
            The same answers, from the same sources.
        """
        return self._with_own_lines(super().astype(dtype, casting, copy))

    def to_frame(self) -> pd.DataFrame:
        """List the answers with their sources.

        Returns
        -------
        DataFrame
            A line for each answered cell: its ``row`` as a position, its ``label``, the ``answer``,
            how it was ``chosen``, the ``reviewer`` and the ``time``.
        """
        answers = parse_answers(self, self.shape)
        rows, labels, lines = answers.standing
        sources = {name: getattr(answers, name)[lines] for name in ("chosen", "reviewer", "time")}
        is_yes = answers.verdict[lines] == YES
        labels = labels if self._names is None else self._names[labels]
        return pd.DataFrame({"row": rows, "label": labels, "answer": is_yes, **sources})

    def _with_own_lines(self, twin: "AnswerMatrix") -> "AnswerMatrix":
        twin._lines, twin._names = self._lines, self._names
        return twin


def as_matrix(answers: Answers, names: Array | None = None) -> AnswerMatrix:
    matrix = AnswerMatrix((answers.yes - answers.no).astype(np.int8))
    matrix._lines, matrix._names = _fields_of(answers), names
    return matrix


def _fields_of(answers: Answers) -> dict[str, Any]:
    return {field.name: getattr(answers, field.name) for field in fields(answers)}


def parse_answers(answers: MatrixLike, shape: tuple[int, int], names: Any = None) -> Answers:
    """Read a matrix of 1 (yes), -1 (no) and 0 (not asked). A frame is matched to ``names``."""
    if answers is None:
        return Answers.of_lines(shape)
    if isinstance(answers, Answers):
        return answers
    if isinstance(answers, AnswerMatrix) and answers._names is not None and names is not None:
        own = parse_answers(answers, (shape[0], answers.shape[1]))
        return _by_name(own, answers._names.tolist(), list(names))
    values = _checked_values(answers, shape, names)
    if not isinstance(answers, AnswerMatrix) or answers._lines is None:
        return _of_plain_matrix(values)
    return _with_edits(Answers(**answers._lines), values)


def _by_name(answers: Answers, own: list[Any], names: list[Any]) -> Answers:
    """Put the answers in the order of ``names``. A label that they do not know has none."""
    if own == names:
        return answers
    places = {tag_key(str(name)): place for place, name in enumerate(own)}
    labels = np.array([places.get(tag_key(str(name)), len(own)) for name in names])
    if (labels == len(own)).all():
        raise ValueError(
            f"answers is about labels such as {own[0]!r}, and y has none of them. Give y the same "
            "names, or pass both without names to match the columns by position."
        )
    is_lost = (answers.yes.getnnz(axis=0) > 0) & ~np.isin(np.arange(len(own)), labels)
    _warn_of_lost([own[label] for label in np.flatnonzero(is_lost)])
    matched = answers.of_part(np.arange(answers.shape[0]), labels)
    rows, new = (
        cells.ravel()
        for cells in np.meshgrid(matched.checked_rows, np.flatnonzero(labels == len(own)))
    )
    return matched.followed_by(Answers.of_cells(matched.shape, rows, new, WITHDRAWN))


def _checked_values(answers: MatrixLike, shape: tuple[int, int], names: Any) -> Sparse:
    answers = in_order_of(names, _without_other_labels(answers, names), "answers")
    if not sparse.issparse(answers):
        answers = label_values(answers, "answers")
    if answers.dtype == bool:
        raise ValueError("answers is True and False, which cannot say no. Use 1, -1 and 0.")
    if answers.shape != tuple(shape):
        raise ValueError(f"answers has shape {answers.shape}, but y has {shape}. Give it the same.")
    cells = sparse.csr_matrix(answers, dtype=float).tocoo()
    is_bad = ~(np.isin(cells.data, (-1, 0, 1)) | pd.isna(cells.data))
    if is_bad.any():
        first = is_bad.argmax()
        raise ValueError(
            f"answers holds {cells.data[first]:g} at row {cells.row[first]}, column "
            f"{cells.col[first]}. Use 1 for yes, -1 for no and 0 for a cell that was not asked."
        )
    return Sparse(cells == YES, dtype=np.int8) - Sparse(cells == NO, dtype=np.int8)


def _of_plain_matrix(values: Sparse) -> Answers:
    """Take the rows that are filled in full as a sample, and all other cells as volunteered."""
    is_whole, cells = values.getnnz(axis=1) == values.shape[1], values.tocoo()
    rows = Answers.of_cells(values.shape, np.flatnonzero(is_whole), WHOLE_ROW, NO, chosen=PRESUMED)
    chosen = np.where(is_whole[cells.row], PRESUMED, VOLUNTEERED)
    single = Answers.of_cells(values.shape, cells.row, cells.col, cells.data, chosen=chosen)
    return rows.followed_by(single.where(~is_whole[cells.row] | (cells.data == YES)))


def _with_edits(answers: Answers, values: Sparse) -> Answers:
    """Add what was written into a matrix since it was made, as volunteered."""
    if answers.shape != values.shape:
        return _of_plain_matrix(values)
    is_answered = abs(values) > 0
    erased = (answers.yes + answers.no > is_answered).tocoo()
    if erased.nnz:
        # A row with a gap is no longer checked in full, so all of its lines go.
        answers = answers.where(~np.isin(answers.row, erased.row))
    edits = Sparse(values.multiply(values != answers.yes - answers.no))
    edits.eliminate_zeros()
    return answers.followed_by(_of_plain_matrix(edits))


def _rows_and_columns(index: Any, shape: tuple[int, int]) -> tuple[Array, Array] | None:
    """Return the rows and columns that an index selects, or None if it picks single cells."""
    if sparse.issparse(index) or (not isinstance(index, tuple | slice) and np.ndim(index) > 1):
        return None
    given = index if isinstance(index, tuple) else (index,)
    rows, columns = (*(slice(None) if part is ... else part for part in given), slice(None))[:2]
    if not (isinstance(rows, slice) or isinstance(columns, slice) or np.ndim(rows) == 2):
        return None
    return np.ravel(np.arange(shape[0])[rows]), np.ravel(np.arange(shape[1])[columns])


def _without_other_labels(answers: MatrixLike, names: Any) -> MatrixLike:
    """Drop a frame's surplus columns: a fold of lists of tags may lack a rare tag."""
    columns = set(getattr(answers, "columns", []))
    if names is None or not columns > set(names):
        return answers
    _warn_of_lost([name for name in columns - set(names) if (answers[name] == 1).any()])
    return answers[list(names)]


def _warn_of_lost(names: list[Any]) -> None:
    if names:
        shown = sorted(names, key=str)[:5]
        warn(f"answers says yes to {shown}, which y does not have, so those answers are left out.")
