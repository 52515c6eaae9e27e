"""Reading the frame of answers that ``Review.tell`` is given."""

from typing import Any

import pandas as pd

from .._core.arrays import Sparse
from .._labels.answers import WORDS, Answers, matrix_of_cells, parse_answers


def read_told(frame: Any, names: pd.Index, n_rows: int) -> tuple[Answers, Sparse]:
    """Return the answers, and a matrix of the skipped cells."""
    columns = list(getattr(frame, "columns", []))
    if absent := [name for name in ("row", "label", "answer") if name not in columns]:
        raise ValueError(
            f"tell needs a DataFrame with the columns row, label and answer, and {absent} is not "
            "there. Pass asked.assign(answer=...)."
        )
    numbers = {name: number for number, name in enumerate(names)}
    told, skipped = {}, {}
    for line, (row, label, answer) in enumerate(
        zip(frame["row"], frame["label"], frame["answer"], strict=True)
    ):
        where = f"Line {line} of the answers, counted from 0,"
        if isinstance(row, bool | str) or pd.isna(row) or row != int(row) or not 0 <= row < n_rows:
            raise ValueError(
                f"{where} has the row {row!r}. Give a position from 0 to {n_rows - 1}."
            )
        if label not in numbers:
            raise ValueError(
                f"{where} has the label {label!r}, which y lacks. Use the labels that ask gave."
            )
        word = "" if pd.isna(answer) else str(answer).strip().casefold().removesuffix(".0")
        if word and word not in WORDS:
            raise ValueError(
                f"{where} has the answer {answer!r}. Use True, False, or None to skip."
            )
        if word:
            told[int(row), numbers[label]] = WORDS[word]
        else:
            skipped[int(row), numbers[label]] = 1
    shape = (n_rows, len(names))
    return parse_answers(matrix_of_cells(told, shape), shape), matrix_of_cells(skipped, shape)
