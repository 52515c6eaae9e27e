import pickle
from copy import copy, deepcopy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.utils import _safe_indexing

from skml_weaklabel._labels.answers import parse_answers
from skml_weaklabel.review import AnswerMatrix

ROUND = arrays(int, (4, 3), elements=st.integers(-1, 1))
SAID = AnswerMatrix(np.array([[1, 0], [0, -1], [-1, 1]]), askers=frozenset({"Ridge"}))


@given(st.lists(ROUND, min_size=1, max_size=4))
def test_the_last_answer_to_each_cell_stands(rounds):
    answers, expected = parse_answers(None, (4, 3)), np.zeros((4, 3), int)
    for told in rounds:
        answers = answers.followed_by(parse_answers(told, (4, 3)))
        expected[told != 0] = told[told != 0]
    assert answers.as_matrix().toarray().tolist() == expected.tolist()
    assert len(answers) == np.count_nonzero(expected)


@pytest.mark.parametrize(
    "change",
    [
        copy,
        deepcopy,
        lambda said: said.copy(),
        lambda said: said[:],
        lambda said: _safe_indexing(said, np.arange(3)),
        lambda said: pickle.loads(pickle.dumps(said)),
    ],
)
def test_a_matrix_of_answers_remembers_who_asked(change):
    changed = change(SAID)
    assert changed.toarray().tolist() == [[1, 0], [0, -1], [-1, 1]]
    assert parse_answers(changed, (3, 2)).askers == {"Ridge"}


def test_it_works_as_any_sparse_matrix(tmp_path):
    sparse.save_npz(tmp_path / "answers.npz", SAID)
    assert (sparse.load_npz(tmp_path / "answers.npz") != SAID).nnz == 0
    assert SAID[1, 1] == -1 and (SAID == 1).sum() == 2 and sparse.vstack([SAID, SAID]).nnz == 8
