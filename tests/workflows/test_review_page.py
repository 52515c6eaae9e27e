"""The page on which a person answers, in a real browser."""

import csv

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skml_weaklabel._labels.answers import BLANK, SAMPLED, Answers
from skml_weaklabel.dataset import Dataset
from skml_weaklabel.workflows import audit, example, suggest
from skml_weaklabel.workflows._questions import question_page, question_table, shown_cells

from ..browser import AWKWARD_TEXTS, scrolls_sideways, visit, watched_profile
from .answering import answers_in, matrix

LABELS = ["=1+1", 'a "b", c', "דחוף", "<b>bold</b>", "007" + "x" * 200]
IDS = ["-1", "a,b", 'say "c"', "é", "005"]


def in_browser(test):
    return pytest.mark.slow(pytest.mark.browser(test))


def dataset(has_ids=True):
    return Dataset(
        pd.DataFrame({"text": AWKWARD_TEXTS}),
        np.roll(np.eye(5, dtype=int), 1, axis=1),
        label_names=LABELS,
        identifiers={"id": IDS} if has_ids else {},
        roles={"text": "text"},
    )


def page_text(data, rows=range(5), probability=0.5):
    """Ask each of the rows about the label at the same position."""
    cells = pd.DataFrame({"row": list(rows), "label": [LABELS[row] for row in rows]})
    cells = cells.assign(recorded=False, probability=probability, reason="<i>Like</i> row 3")
    rows = np.array(rows, dtype=int)
    asked = Answers.of_cells((5, 5), rows, rows, BLANK, chosen=SAMPLED, round=2, weight=1.5)
    return question_page(
        data, question_table(data, cells, asked), "</title> & tickets", "answers.csv"
    )


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "review.html"
    path.write_text(page_text(dataset()), encoding="utf-8")
    return path


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def saved(page, folder, button="#save"):
    with page.expect_download() as download:
        page.click(button)
    assert download.value.suggested_filename == "answers.csv"
    download.value.save_as(folder / "answers.csv")
    return folder / "answers.csv"


def saved_answers(page, folder, button="#save"):
    return np.diag(matrix(answers_in([saved(page, folder, button)], dataset()))).tolist()


def test_the_probability_cannot_sway_the_answer():
    assert page_text(dataset(), probability=0.1) == page_text(dataset(), probability=0.9)


def test_a_row_shows_its_other_columns_and_leaves_out_empty_cells():
    X = pd.DataFrame(
        {"note": [None], "floor": [3.0], "cost": [np.nan], "day": pd.to_datetime(["2024-05-06"])}
    )
    roles = {"note": "text", "floor": "number", "cost": "number", "day": "date"}
    data = Dataset(X, [[1, np.nan, 0]], roles=roles)
    (cell,) = shown_cells(data, pd.DataFrame({"row": [0], "label": "y2", "reason": ""}))
    assert (cell["fields"], cell["tags"]) == ([], ["y0"])
    assert cell["details"] == [("floor", "3"), ("day", "2024-05-06")]


def test_a_row_of_sparse_arrays_shows_its_position_and_tags():
    data = Dataset(sparse.eye(2), sparse.eye(2), sparse_labels=True)
    (cell,) = shown_cells(data, pd.DataFrame({"row": [1], "label": "y0", "reason": ""}))
    assert (cell["name"], cell["tags"]) == ("1 (counting from 0)", ["y1"])


@in_browser
@pytest.mark.parametrize("has_ids", [True, False])
def test_the_saved_file_is_read_back_and_holds_no_formula(laptop, path, has_ids):
    data = dataset(has_ids)
    path.write_text(page_text(data), encoding="utf-8")
    page = visit(laptop, path)
    press(page, "ynYsN")
    file = saved(page, path.parent, "#save-all")
    answers = answers_in([file], data)
    assert np.array_equal(matrix(answers), np.diag([1, -1, 1, 0, -1]))
    assert set(zip(answers.chosen, answers.round, answers.weight, strict=True)) == {
        (SAMPLED, 2, 1.5)
    }
    assert answers.row[answers.verdict == BLANK].tolist() == [0, 1, 2, 3, 4]
    with file.open(encoding="utf-8-sig", newline="") as lines:
        records = list(csv.DictReader(lines))
    assert [record["label"] for record in records] == ["'=1+1", *LABELS[1:]]


@in_browser
def test_undo_and_returning_to_the_skipped_questions(laptop, path):
    page = visit(laptop, path)
    assert page.is_disabled("#undo") and page.is_disabled("#save")
    press(page, "uyunsysyn")  # The first and the last key have nothing to act on.
    assert page.inner_text("#tally") == "2 yes, 1 no, 2 skipped"
    page.click("#again")
    assert page.text_content("#label") == LABELS[1]
    press(page, "ynuy")
    assert saved_answers(page, path.parent) == [-1, 1, 1, 1, 1]


@in_browser
def test_shortcuts_and_held_keys_do_not_answer_but_other_alphabets_do(laptop, path):
    page = visit(laptop, path)
    press(page, ["Control+y", "Alt+n"])
    page.keyboard.down("y")
    page.keyboard.down("y")
    page.keyboard.up("y")
    page.dispatch_event("body", "keydown", {"key": "т", "code": "KeyN"})
    assert saved_answers(page, path.parent) == [1, -1, 0, 0, 0]


@in_browser
def test_a_reload_loses_nothing_and_another_review_starts_empty(laptop, path):
    page = visit(laptop, path)
    press(page, "ysn")
    page.reload()
    assert page.inner_text("#count") == "2 of 5 answered, 1 skipped"
    assert page.get_attribute("#progress", "value") == "3"
    assert page.is_hidden("#no-storage")

    path.write_text(page_text(dataset(), [1, 0, 2, 3, 4]), encoding="utf-8")
    page.reload()
    assert page.inner_text("#count") == "0 of 5 answered"
    press(page, "nn")

    path.write_text(page_text(dataset()), encoding="utf-8")
    page.reload()
    press(page, "uy")
    assert saved_answers(page, path.parent) == [1, 0, 1, 0, 0]


@in_browser
def test_two_tabs_share_their_answers(laptop, path):
    first, second = visit(laptop, path), visit(laptop, path)
    press(first, "yy")
    second.wait_for_selector("text=2 of 5 answered")
    press(second, "n")
    assert saved_answers(second, path.parent) == [1, 1, -1, 0, 0]


@in_browser
@pytest.mark.parametrize(
    "fault",
    [
        "Object.defineProperty(window, 'localStorage', {get() { throw new Error('denied') }})",
        "Storage.prototype.setItem = () => { throw new Error('full') }",
    ],
)
def test_without_storage_the_page_says_so_and_still_saves(laptop, path, fault):
    laptop.add_init_script(fault)
    page = visit(laptop, path)
    objects_to_leaving = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert page.is_visible("#no-storage")
    press(page, "ny")
    assert page.evaluate(objects_to_leaving)
    assert saved_answers(page, path.parent) == [-1, 1, 0, 0, 0]
    assert not page.evaluate(objects_to_leaving)


@in_browser
def test_on_a_phone_text_stays_text_and_the_buttons_stay_in_reach(phone, path):
    page = visit(phone, path)
    button = page.locator("#yes").bounding_box()
    assert button["height"] >= 44 and button["y"] + button["height"] < 640
    for row, name in enumerate(["Yes", "No", "Skip", "Yes", "No"]):
        assert page.text_content("#fields p") == AWKWARD_TEXTS[row]
        assert page.text_content("#label") == LABELS[row]
        assert page.locator("#tags li").all_text_contents() == [LABELS[(row + 1) % 5]]
        assert page.text_content("#reason") == "<i>Like</i> row 3"
        assert page.locator("#fields p:dir(rtl)").count() == (row == 2)
        assert page.locator("#yes").bounding_box() == button
        assert not scrolls_sideways(page)
        page.get_by_role("button", name=name, exact=True).tap()
    page.get_by_role("button", name="Undo").tap()
    assert page.title() == "</title> & tickets"
    assert saved_answers(page, path.parent) == [1, -1, 0, 1, 0]


@in_browser
def test_a_page_without_questions_says_so(laptop, path):
    path.write_text(page_text(dataset(), []), encoding="utf-8")
    assert (
        visit(laptop, path).inner_text("#end")
        == "There is nothing to ask\n\n0 yes, 0 no, 0 skipped"
    )


@in_browser
def test_a_page_that_asks_for_something_is_noticed(chromium, path):
    path.write_text('<img src="absent.png">')
    with pytest.raises(AssertionError, match="absent"), watched_profile(chromium) as profile:
        visit(profile, path)


@in_browser
def test_answers_go_from_the_page_of_suggest_into_an_audit(laptop, tmp_path):
    tickets, _ = example(tmp_path)
    asked = suggest(tickets, tmp_path / "review.html", top=6)
    page = visit(laptop, tmp_path / "review.html")
    assert page.text_content("#fields p") == asked.table["text"][0]
    press(page, "ynsyyn")
    answers = audit(tickets, answers=saved(page, tmp_path)).review.answers_
    columns = asked.table["label"].map(asked.data.label_names.index)
    assert answers.toarray()[asked.table["row"], columns].tolist() == [1, -1, 0, 1, 1, -1]
    assert answers.nnz == 5
