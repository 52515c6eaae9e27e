"""A session on the sample of a large file has the answers that one on all of it has."""

import warnings

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel._labels.answers import SAMPLED
from skml_weaklabel.dataset import load
from skml_weaklabel.workflows._answers.row_keys import content_keys, row_checks
from skml_weaklabel.workflows._session import Session

from ..sampling import SAMPLE_ROWS, lowered, orders

ROWS = [399, 7, 250, 131, 18, 305, 77]


@pytest.fixture(autouse=True)
def small_sizes():
    with lowered():
        yield


@pytest.fixture
def path(tmp_path):
    return tmp_path / "orders.csv"


def sessions(path, **columns):
    """Return a session on all rows, and one in batches, with these columns as answers."""
    options = {"answers": path.with_name("answers.csv")}
    pd.DataFrame(columns).to_csv(options["answers"], index=False)
    return Session(path, options), Session(path, options, in_batches=True)


def same_answers(path, **columns):
    whole, part = sessions(path, **columns)
    assert SAMPLE_ROWS < part.answers.shape[0] == 400 - part.other_rows.n_rows < 2 * SAMPLE_ROWS
    np.testing.assert_array_equal(part._sample.positions[part.answers.row], whole.answers.row)
    for field in ("label", "verdict", "chosen", "round", "weight"):
        np.testing.assert_array_equal(getattr(part.answers, field), getattr(whole.answers, field))
    assert set(whole.answers.row) == set(ROWS)
    return part.answers


def test_only_a_session_in_batches_has_other_rows(path):
    orders().to_csv(path, index=False)
    shown = []
    session = Session(path, {}, shown.append, in_batches=True)
    assert session.labels.shape == (SAMPLE_ROWS, 4) and shown == [session.data]
    assert session.other_rows.n_rows == 400 - SAMPLE_ROWS
    assert Session(path, {"seed": 1}, in_batches=True).data.row_ids != session.data.row_ids
    assert Session(path, {}).other_rows is None


def test_rows_named_by_identifiers_that_a_spreadsheet_respelled(path):
    orders().assign(id=[f"{row:04d}" for row in range(400)]).to_csv(path, index=False)
    same_answers(path, id=ROWS, label="late", answer="no")


def test_rows_named_by_position(path):
    table = orders().drop(columns="id")
    table.to_csv(path, index=False)
    same_answers(path, row=ROWS, text=table["text"][ROWS], tags="ok|late")
    with pytest.raises(ValueError, match="Use 0 to 399"):
        _ = sessions(path, row=[400], tags="late")[1].answers
    with pytest.raises(ValueError, match="row 250 of the data, counted from 0, has another"):
        _ = sessions(path, row=[250], text="other", tags="late")[1].answers


@pytest.mark.parametrize("tags_changed", [False, True])
def test_rows_named_by_content_are_told_from_their_copies(path, tags_changed):
    table = orders().drop(columns="id")
    table.loc[200:] = table[:200].to_numpy()
    table.to_csv(path, index=False)
    keys = np.array(content_keys(load(path)))[ROWS]
    if tags_changed:
        table.assign(tags=table["tags"] + "|new").to_csv(path, index=False)
    same_answers(path, row=ROWS, row_key=keys, label="late", answer="yes")


def test_a_random_sample_of_rows_stays_one(path):
    orders().to_csv(path, index=False)
    draws = [f"{place} of 7 from 400 rows" for place in range(1, 8)]
    columns = {"row_key": [f"id:r{row}" for row in ROWS], "chosen": "sampled", "round": 1}
    with warnings.catch_warnings(action="error"):
        answers = same_answers(path, **columns, draw=draws, tags=["ok|late"] * 6 + [""])
    assert set(answers.chosen) == {SAMPLED} and len(answers.checked_rows) == 6

    draws = [draw.replace("400", "200") for draw in draws]
    with pytest.warns(match="drawn from 200 rows, and the data now has 400"):
        _ = sessions(path, **columns, draw=draws, tags="ok|late")[1].answers


def test_single_questions_without_an_answer_add_no_rows(path):
    orders().to_csv(path, index=False)
    answers = np.where(np.isin(np.arange(400), ROWS), "yes", "")
    same_answers(path, id=orders()["id"], label="late", answer=answers)


def test_rows_that_moved_out_of_the_sample_are_noticed(path):
    table = orders()
    table.to_csv(path, index=False)
    checks = row_checks(load(path), ROWS)
    table.loc[[7, 8, 250, 251], "id"] = ["r8", "r7", "r251", "r250"]
    table.to_csv(path, index=False)
    keys = [f"id:r{row}" for row in ROWS]
    for session in sessions(path, row_key=keys, row_check=checks, label="late", answer="no"):
        with pytest.raises(ValueError, match="If the identifiers were renumbered"):
            _ = session.answers


def test_many_confirmed_rows_are_no_copy_of_the_data(path):
    table = orders()
    table.to_csv(path, index=False)
    _, session = sessions(path, id=table["id"][:150], tags=table["tags"][:150])
    assert len(session.answers.checked_rows) == 150
