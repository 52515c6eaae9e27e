"""What a person has said about single cells, which travels beside ``y``."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .._core.arrays import Matrix, MatrixLike, Sparse, ones_at
from .._core.notices import warn
from .hierarchy import raise_parents, with_descendants
from .names import in_order_of
from .parsing import label_values

#: How a person may write an answer, in any letter case.
WORDS = dict.fromkeys(["yes", "y", "1", "true"], 1) | dict.fromkeys(["no", "n", "0", "false"], -1)


class AnswerMatrix(sparse.csr_matrix):
    """Answers as a sparse matrix of 1 for yes and -1 for no, which remembers who asked.

    ``Review.answers_`` is one. A copy, a slice or a pickle of it remembers too.

    Parameters
    ----------
    *arguments
        As for :class:`scipy.sparse.csr_matrix`.
    askers : frozenset of str, optional
        The models that chose the questions.
    **options
        As for :class:`scipy.sparse.csr_matrix`.

    See Also
    --------
    skml_weaklabel.review.Review : Asks the questions.
    """

    # Users' pickles name this class, so they must name its public place.
    __module__ = "skml_weaklabel.review"

    def __init__(
        self, *arguments: Any, askers: frozenset[str] = frozenset(), **options: Any
    ) -> None:
        super().__init__(*arguments, **options)
        self.askers = askers

    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return AnswerMatrix(part, askers=self.askers) if sparse.issparse(part) else part

    def copy(self) -> "AnswerMatrix":
        """Copy the answers.

        Returns
        -------
        AnswerMatrix
            The same answers, to the same models' questions.
        """
        return AnswerMatrix(super().copy(), askers=self.askers)


@dataclass(frozen=True)
class Answers:
    #: Matrices of float32 ones.
    yes: Sparse
    no: Sparse
    #: The models that chose the questions, as far as that is known.
    askers: frozenset[str] = frozenset()

    @classmethod
    def none(cls, shape: tuple[int, ...]) -> "Answers":
        return cls(Sparse(shape, dtype=np.float32), Sparse(shape, dtype=np.float32))

    def __len__(self) -> int:
        return self.yes.nnz + self.no.nnz

    def as_matrix(self) -> AnswerMatrix:
        return AnswerMatrix((self.yes - self.no).astype(np.int8), askers=self.askers)

    def followed_by(self, later: "Answers") -> "Answers":
        """Return both sets of answers. Where they differ, the later one stands."""
        yes = ones_at(self.yes + later.yes > later.no * 2)
        no = ones_at(self.no + later.no > later.yes * 2)
        return Answers(yes, no, self.askers | later.askers)

    def impose(self, values: Matrix, above: Sparse | None = None) -> Matrix:
        """Return a copy of 0/1 labels or probabilities in which the answers stand.

        In a hierarchy, a no also rules out the label's descendants, and every label that is
        left lifts its ancestors. A yes to a child stands even under a no to its parent.
        """
        ruled_out = with_descendants(self.no, above)
        lifted = raise_parents(_set(_set(values, ruled_out, 0), self.yes, 1), above)
        return lifted if above is None else _set(lifted, self.no, 0)


def parse_answers(answers: MatrixLike, shape: tuple[int, ...], names: Any = None) -> Answers:
    """Read a matrix of 1 (yes), -1 (no) and 0 (not asked). A frame is matched to ``names``."""
    if answers is None:
        return Answers.none(shape)
    if isinstance(answers, Answers):
        return answers
    askers = getattr(answers, "askers", ()) if sparse.issparse(answers) else ()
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
    return Answers(ones_at(cells == 1), ones_at(cells == -1), frozenset(askers))


def matrix_of_cells(cells: dict[tuple[int, int], int], shape: tuple[int, int]) -> Sparse:
    """Return a matrix with the value that each (row, label) has in ``cells``."""
    where = np.array(list(cells), dtype=int).reshape(-1, 2).T
    return sparse.csr_matrix((list(cells.values()), where), shape, dtype=np.int8)


def asker_name(estimator: Any = None, embed: Any = None) -> str:
    """Say what a propensity model's scores come from, and so what its questions would."""
    name = "the default learner" if estimator is None else type(estimator).__name__
    return name if embed is None else f"{name} with embed={str(embed)!r}"


def _without_other_labels(answers: MatrixLike, names: Any) -> MatrixLike:
    """Drop a frame's surplus columns: a fold of lists of tags may lack a rare tag."""
    columns = set(getattr(answers, "columns", []))
    if names is None or not columns > set(names):
        return answers
    if lost := [name for name in columns - set(names) if (answers[name] == 1).any()]:
        shown = sorted(lost, key=str)[:5]
        warn(f"answers says yes to {shown}, which y does not have, so those answers are left out.")
    return answers[list(names)]


def _set(values: Matrix, mask: Sparse, value: int) -> Matrix:
    if not isinstance(values, np.ndarray):
        return (values - values.multiply(mask) + value * mask).astype(values.dtype).tocsr()
    changed = values.copy()
    changed[mask.nonzero()] = value
    return changed
