"""The session reads and fits once, and its faces show one model."""

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel import PropensityClassifier
from skml_weaklabel.dataset import Dataset, load, save_arff
from skml_weaklabel.recovery import PropensityRecoverer
from skml_weaklabel.workflows import example, recover, suggest, train
from skml_weaklabel.workflows._answer_files import read_answers
from skml_weaklabel.workflows._session import Session

from ..file_tagging import answer_truthfully


@pytest.fixture
def tickets(tmp_path):
    return example(tmp_path)[0]


def test_a_file_is_read_when_it_is_first_needed_and_never_again(tmp_path):
    shown = []
    session = Session(tmp_path / "tickets.csv", {}, on_load=shown.append)
    tickets, _ = example(tmp_path)
    data = session.data
    tickets.unlink()
    assert len(session.review.missing(5)) == 5 and shown == [data]


def test_later_answers_keep_the_fit_and_give_what_a_new_one_would(tickets):
    answers = tickets.with_name("answers.csv")
    answer_truthfully(suggest(tickets, aim="both", top=30).table).to_csv(answers, index=False)
    session, anew = Session(tickets, {}), Session(tickets, {"answers": answers})
    review, learner = session.review, session.model.learner
    session.tell(read_answers(answers, session.data))

    assert session.model.learner is learner
    assert len(session.answers) == review.n_answers_ == 30
    assert review.missing_rate_interval_ == anew.review.missing_rate_interval_
    told, refitted = (each.estimator(PropensityRecoverer) for each in (session, anew))
    np.testing.assert_array_equal(told.scores_, refitted.scores_)


def test_what_the_review_is_told_the_session_knows(tickets):
    session = Session(tickets, {})
    session.review.tell(session.review.ask(4).assign(answer=True))
    assert session.answers.yes.nnz == 4


def test_answer_files_may_come_from_a_generator(tickets):
    tickets.with_name("answers.csv").write_text("id,label,answer\nT010,doors,no\n")
    found = tickets.parent.glob("answers*.csv")
    assert recover(tickets, tickets.with_name("out.csv"), answers=found).n_answers == 1


def test_settings_groups_and_weights_reach_the_fit(tmp_path, weak):
    X, y = weak
    threads, weights = np.arange(len(X)) // 3, np.arange(len(X)) % 2 + 1
    save_arff(Dataset(np.c_[threads, X], y, sample_weight=weights), tmp_path / "a.arff")
    result = train(tmp_path / "a.arff", tmp_path / "a.skml", groups="x0", missing_rate=0.3, seed=2)
    expected = PropensityClassifier(missing_rate=0.3, random_state=2)
    expected.fit(X, y, weights, groups=threads)
    np.testing.assert_allclose(result.model.decision_function(X), expected.decision_function(X))


def test_an_arff_file_gets_the_questions_that_the_same_table_does(tickets):
    table = pd.read_csv(tickets, keep_default_na=False).assign(floor=np.arange(125) % 4)
    table.to_csv(tickets, index=False)
    save_arff(load(tickets), tickets.with_suffix(".arff"))
    asked = suggest(tickets.with_suffix(".arff"), top=5).table
    assert list(asked) == list(suggest(tickets, top=5).table) and "floor" in asked
