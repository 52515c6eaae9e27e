"""What a callable is asked, what it may return, and whose saved answers are whose."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from skml_weaklabel.judge import Question, check_judge

from .helpers import consult


@pytest.mark.parametrize(
    ("value", "chance"),
    [
        (0.25, 0.25),
        (np.float32(0.25), 0.25),
        (np.array([0.25]), 0.25),
        (True, 1),
        (np.False_, 0),
        (" Yes", 1),
        ("no", 0),
        ("perhaps", np.nan),
        (None, np.nan),
        (np.nan, np.nan),
    ],
)
def test_what_it_may_return(value, chance):
    assert_array_equal(consult(lambda question: value).ask([0], [0]), [chance])


@pytest.mark.parametrize("value", [-1, 85, np.inf, [0.5], np.array([0.2, 0.8])])
def test_anything_else_is_an_error(value):
    with pytest.raises(ValueError, match="must return a probability"):
        consult(lambda question: value).ask([0], [0])


def test_it_is_asked_in_order_and_once_for_copies():
    asked = []
    consultation = consult(asked.append, X=["a", "b", "a"], descriptions=["", "A bill"])
    consultation.ask([1, 2, 0, 1], [1, 0, 0, 1])
    consultation.ask([0], [0])
    assert asked == [Question(1, "b", "invoice", "A bill"), Question(2, "a", "printer", "")]


@pytest.mark.parametrize("form", [np.array, sparse.coo_matrix, pd.DataFrame, lambda rows: rows])
def test_rows_of_numbers_are_told_apart_by_their_values(form):
    X = form([[0, 1], [1, 0], [0, 1]])
    consultation = consult(lambda question: question.row / 4 + question.tag / 8, X=X, tags=None)
    assert consultation.ask([0, 1, 2], [1, 1, 1]).tolist() == [0.125, 0.375, 0.125]


def test_rows_that_differ_only_in_a_vector_are_no_copies():
    X = pd.DataFrame({"title": ["a", "a"], "image": [np.zeros(2000), np.eye(2000)[1000]]})
    consultation = consult(lambda q: q.row, X=X, roles={"title": "text", "image": "vector"})
    assert consultation.ask([0, 1], [0, 0]).tolist() == [0, 1]


def test_without_x_the_answers_belong_to_positions():
    consultation = consult(lambda question: question.row / 8, X=None)
    consultation.ask([5, 2], [0, 1])
    assert_array_equal(consultation.saved(), [[2, 5], [1, 0], [0.25, 0.625]])


def test_settings_that_would_do_nothing_are_refused(tmp_path):
    with pytest.raises(ValueError, match="judge_model= does nothing"):
        check_judge(None, "tiny")
    with pytest.raises(ValueError, match="judge_budget= does nothing"):
        check_judge(None, None, budget=5)
    with pytest.raises(ValueError, match="needs X"):
        consult(print, tmp_path / "j.csv", X=None)


def test_only_the_user_can_say_that_a_function_is_the_one_whose_answers_are_saved(tmp_path):
    file = tmp_path / "j.csv"
    consult(lambda question: 0.25, file, model=None).ask([0], [0])
    with pytest.raises(ValueError, match="pass judge_model='<lambda>'"):
        consult(lambda question: 0.75, file, model=None)
    for name, expected in {"<lambda>": 0.25, "=second": 0.75}.items():
        assert consult(lambda question: 0.75, file, model=name).ask([0], [0]) == [expected]


def test_it_reads_a_column_that_has_a_transformer():
    X = pd.DataFrame({"text": ["a jam", "no toner"], "way": ["mail", "call"]})
    asked = []
    consult(asked.append, X=X, roles={"text": "transformed", "way": "category"}).ask([1], [0])
    assert asked[0].text == "text: no toner\nway: call"


KILLED_AT_THE_THIRD_ROW = """
import os, sys
from tests.judge.helpers import *

def judge(question):
    if question.row == 2 and os.path.getsize(sys.argv[2]):
        os._exit(9)
    print(question.row, end="", flush=True)
    return question.tag in {"printer", "paper", "toner"}

consult(judge, sys.argv[1]).ask(range(len(TEXTS)), [0] * len(TEXTS))
"""


@pytest.mark.slow
def test_a_killed_process_loses_nothing_and_the_next_goes_on(tmp_path, pytestconfig):
    printed = []
    for switch in ("kill", ""):
        (tmp_path / "switch").write_text(switch)
        arguments = ["-c", KILLED_AT_THE_THIRD_ROW, tmp_path / "j.csv", tmp_path / "switch"]
        run = subprocess.run(
            [sys.executable, *arguments], cwd=pytestconfig.rootpath, capture_output=True, text=True
        )
        printed.append((run.returncode, run.stdout))
    assert printed == [(9, "01"), (0, "23")]
