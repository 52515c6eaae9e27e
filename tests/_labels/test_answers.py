import pickle
from copy import copy, deepcopy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.utils import _safe_indexing

from skml_weaklabel._labels.answer_matrix import as_matrix, parse_answers
from skml_weaklabel._labels.answers import BLANK, NO, WHOLE_ROW, YES, Answers, Line

ROUND = arrays(int, (4, 3), elements=st.integers(-1, 1))
LINES = [
    Line(0, 0, YES, "sampled", 1, 2.5, "day shift", "2026-01-05"),
    Line(1, 1, NO, "asked", 1),
    Line(2, WHOLE_ROW, NO, "sampled", 2),
    Line(2, 1, YES, "sampled", 2),
    Line(1, 0, BLANK, "sampled", 1, 4.0),
]
VALUES = [[1, 0], [0, -1], [-1, 1]]


def said():
    return as_matrix(Answers.of_lines((3, 2), LINES))


def sources(matrix):
    return matrix.to_frame()[["row", "label", "chosen"]].to_numpy().tolist()


@given(st.lists(ROUND, min_size=1, max_size=4))
def test_the_last_answer_to_each_cell_stands(rounds):
    answers, expected = parse_answers(None, (4, 3)), np.zeros((4, 3), int)
    for told in rounds:
        answers = answers.followed_by(parse_answers(told, (4, 3)))
        expected[told != 0] = told[told != 0]
    assert as_matrix(answers).toarray().tolist() == expected.tolist()
    assert len(answers) == np.count_nonzero(expected)


@given(ROUND, st.lists(st.integers(0, 3), max_size=6), st.permutations(range(3)))
def test_the_lines_of_a_part_give_that_part_of_the_matrix(told, rows, labels):
    part = parse_answers(told, (4, 3)).of_part(np.array(rows, int), np.array(labels[:2]))
    assert (part.yes - part.no).toarray().tolist() == told[rows][:, labels[:2]].tolist()


def test_of_a_plain_matrix_only_whole_rows_may_be_a_sample():
    answers = parse_answers(np.array(VALUES), (3, 2))
    assert answers.checked_rows.tolist() == [2]
    assert [line[2] for line in sources(as_matrix(answers))] == ["volunteered"] * 2 + [
        "presumed"
    ] * 2


@pytest.mark.parametrize(
    "change",
    [
        copy,
        deepcopy,
        lambda said: said.copy(),
        lambda said: said.astype(float),
        lambda said: said[:],
        lambda said: said[:, [0, 1]],
        lambda said: said[np.ones(3, bool)],
        lambda said: said[np.ix_([0, 1, 2], [0, 1])],
        lambda said: _safe_indexing(said, np.arange(3)),
        lambda said: pickle.loads(pickle.dumps(said)),
    ],
)
def test_a_matrix_of_answers_keeps_its_sources(change):
    changed = change(said())
    assert changed.toarray().tolist() == VALUES
    answers = parse_answers(changed, (3, 2))
    assert list(map(Line._make, zip(*answers._columns, strict=True))) == LINES


def test_sources_move_with_their_rows():
    assert sources(said()[[2, 0]]) == [[0, 0, "sampled"], [0, 1, "sampled"], [1, 0, "sampled"]]
    first = said()[[2, 0]].to_frame().iloc[-1]
    assert (first["reviewer"], first["time"]) == ("day shift", "2026-01-05")


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_what_is_written_into_a_matrix_is_volunteered():
    matrix = said()
    matrix[0, 1], matrix[2, 0] = 1, 0
    assert sources(matrix) == [
        [0, 0, "sampled"],
        [0, 1, "volunteered"],
        [1, 1, "asked"],
        [2, 1, "volunteered"],
    ]
    assert not len(parse_answers(matrix, (3, 2)).checked_rows)


def test_it_works_as_any_sparse_matrix(tmp_path):
    matrix = said()
    sparse.save_npz(tmp_path / "answers.npz", matrix)
    assert (sparse.load_npz(tmp_path / "answers.npz") != matrix).nnz == 0
    assert matrix[1, 1] == -1 and (matrix == 1).sum() == 2
    assert sparse.vstack([matrix, matrix]).nnz == 8
    matrix *= 2
    assert matrix[:1].toarray().tolist() == [[2, 0]]
    assert b"skml_weaklabel._" not in pickle.dumps(matrix)
