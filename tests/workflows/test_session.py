"""What the commands that learn do alike with a file, its settings and its answers."""

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel import PropensityClassifier
from skml_weaklabel.dataset import Dataset, load, save_arff
from skml_weaklabel.workflows import audit, example, load_model, recover, save_model, suggest, train
from skml_weaklabel.workflows._session import Session

from ..file_tagging import answer_truthfully


@pytest.fixture
def tickets(tmp_path):
    return example(tmp_path)[0]


def test_a_file_is_not_needed_again_once_it_has_been_shown(tickets):
    result = suggest(tickets, top=5, on_load=lambda data: tickets.unlink())
    assert len(result.table) == 5 and not tickets.exists()


def test_answers_told_later_give_what_a_file_of_them_does(tickets):
    asked, file = suggest(tickets, aim="both", top=30), tickets.with_name("answers.csv")
    answers = answer_truthfully(asked.table)
    answers.to_csv(file, index=False)
    told, anew = asked.review, audit(tickets, answers=file).review
    told.tell(answers)

    assert told.n_answers_ == anew.n_answers_ == 30
    sources = (each.answers_.to_frame().drop(columns="time") for each in (told, anew))
    pd.testing.assert_frame_equal(*sources)
    # Answers from a file also train the learner.
    assert told.missing_rate_interval_ == pytest.approx(anew.missing_rate_interval_, abs=0.03)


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
    save_model(expected.fit(X, y, weights, groups=threads), tmp_path / "b.skml")
    expected = load_model(tmp_path / "b.skml")
    np.testing.assert_allclose(result.model.decision_function(X), expected.decision_function(X))


def test_an_arff_file_gets_the_questions_that_the_same_table_does(tickets):
    table = pd.read_csv(tickets, keep_default_na=False).assign(floor=np.arange(125) % 4)
    table.to_csv(tickets, index=False)
    save_arff(load(tickets), tickets.with_suffix(".arff"))
    asked = suggest(tickets.with_suffix(".arff"), top=5).table
    assert list(asked) == list(suggest(tickets, top=5).table) and "floor" in asked


def test_a_sessions_answers_and_estimators_follow_its_review(tickets):
    session = Session(tickets, {})
    session.review.tell(session.review.ask(20).assign(answer=True))
    classifier = session.estimator(PropensityClassifier)
    assert len(session.answers) == 20
    assert classifier.missing_rate_interval_ == session.review.missing_rate_interval_ is not None


def test_the_data_is_not_taken_for_answers(tickets):
    with pytest.raises(ValueError, match="is the data, and no file of answers"):
        audit(tickets, answers=tickets, on_load=pytest.fail)


def test_a_bad_seed_is_called_a_seed(tickets):
    with pytest.raises(ValueError, match=r"^seed must be"):
        audit(tickets, seed=-1)
