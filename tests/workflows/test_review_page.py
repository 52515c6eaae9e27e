"""The page that holds its own questions, in a real browser."""

import csv
import json
import os
import subprocess
import sys
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel._labels.answers import SAMPLED
from skml_weaklabel.dataset import Dataset, load, save
from skml_weaklabel.workflows import example, suggest
from skml_weaklabel.workflows._session import Session

from ..browser import (
    AWKWARD_TEXTS,
    LAPTOP,
    PHONE,
    SIDEWAYS,
    in_browser,
    is_in_view,
    press,
    ready,
    scrolls_sideways,
    ticked,
    visit,
    watched_profile,
)

LABELS = ["=1+1", 'a "b", c', "דחוף", "<b>bold</b>", "007" + "x" * 200]
OBJECTS_TO_LEAVING = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def page_of(file, name="review.html", **options):
    """Return the page's path, and its questions."""
    return Path(name).resolve(), suggest(file, name, overwrite=True, **options).table


@pytest.fixture
def tickets():
    return example(Path())[0]


def awkward_file(has_ids=True):
    ids = ["-1", "a,b", 'say "c"', "é", "005"]
    rows = [
        {"text": text, "tags": [LABELS[row]]} | ({"id": ids[row]} if has_ids else {})
        for row, text in enumerate(AWKWARD_TEXTS)
    ]
    Path("<odd> & rows.json").write_text(json.dumps(rows))
    return "<odd> & rows.json"


def long_file(n_rows, n_words):
    """Long texts, in which only the last word tells the tag."""
    rng, words = np.random.default_rng(0), [f"слово{number}" for number in range(300)]
    fillers = [" ".join(rng.choice(words, n_words)) for _ in range(n_rows)]
    endings = ["\N{SLIGHTLY SMILING FACE} Radiator", "\N{SLIGHTLY SMILING FACE} Hinge"]
    texts = [f"{filler} {ending}" for filler, ending in zip(fillers, cycle(endings))]
    tags = np.resize(["heating", "doors"], n_rows)
    pd.DataFrame({"text": texts, "tags": tags}).to_csv("long.csv", index=False)
    return Path("long.csv")


def saved(page):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(download.value.suggested_filename)
    return Path(download.value.suggested_filename)


def read_back(file, answers, **options):
    """Return the tags with a yes in each answered row, and all the answers."""
    session = Session(file, {"answers": answers, **options})
    found, names = session.answers, session.data.label_names
    rows = np.unique(found.standing[0])
    return {row: {names[at] for at in found.yes[row].indices} for row in rows}, found


def single_answers(file, answers, table, **options):
    found, names = read_back(file, answers, **options)[1], load(file, **options).label_names
    return (found.yes - found.no).toarray()[table["row"], table["label"].map(names.index)].tolist()


def test_a_page_asks_about_rows_and_holds_no_probability(tickets):
    assert page_of(tickets, top=5)[1]["chosen"].tolist() == [SAMPLED] * 5
    path, table = page_of(tickets, aim="fix", top=5)
    text = path.read_text("utf-8")
    assert all(f"{chance:.4f}"[:-1] not in text for chance in table["probability"])
    assert sum(own in text for own in pd.read_csv(tickets)["text"]) == table["row"].nunique()


@pytest.mark.slow
@pytest.mark.parametrize("aim", ["rows", "both"])
def test_each_text_is_in_the_page_once(aim):
    file = long_file(20, 12_500)
    assert page_of(file, aim=aim)[0].stat().st_size < 1.05 * file.stat().st_size


@in_browser
@pytest.mark.parametrize("has_ids", [True, False])
def test_text_stays_text_from_the_page_to_the_saved_file(laptop, has_ids):
    file = awkward_file(has_ids)
    path, table = page_of(file, text="text")
    page, expected = visit(laptop, path), {}
    page.click("#show-results")
    page.fill("#reviewer", '=cmd, "x"')
    page.keyboard.press("Escape")
    for row, added in zip(table["row"], [*LABELS[:3], "<i>new</i>", "-2"], strict=True):
        ready(page)
        assert page.text_content("#rows .text") == AWKWARD_TEXTS[row].strip()
        assert page.locator("#rows .text:dir(rtl)").count() == (row == 2)
        assert ticked(page) == [LABELS[row]] and not scrolls_sideways(page)
        page.fill("#search", added)
        press(page, "Enter", "Enter")
        expected[row] = {LABELS[row], added}
    page.click("#show-history")
    assert page.locator("b, i, img").count() == 0 and page.title() == file
    page.keyboard.press("Escape")
    answers = saved(page)
    assert read_back(file, answers, text="text")[0] == expected
    with answers.open(encoding="utf-8-sig", newline="") as lines:
        assert not [cell for line in csv.reader(lines) for cell in line if cell[:1] in list("=+-@")]


@in_browser
def test_any_answer_can_be_changed_and_the_later_ones_stay(laptop, tickets):
    path, table = page_of(tickets, top=6)
    page, rows = visit(laptop, path), table["row"].tolist()
    expected = {row: set(load(tickets).tags[row]) for row in rows[:5]}
    press(page, "Enter", "ArrowRight", "Enter", "Enter", "Enter", "6")
    in_hand = ticked(page)
    page.click("#show-history")
    page.fill("#history-search", table["id"][2])
    page.click("#history-list button")
    page.keyboard.type("lift")
    press(page, "Enter", "Enter")
    expected[rows[2]].add("lift")
    assert ticked(page) == in_hand
    press(page, *["ArrowLeft"] * 5, "ArrowRight")
    assert page.inner_text("#past-answer") == "2 of 5: Skipped"
    press(page, "Enter", "ArrowLeft", "ArrowLeft", "6", "ArrowRight")
    assert "You have changed this answer" in page.inner_text("#trouble")
    press(page, "6")
    page.click("#skip")  # It only moves on here.
    page.click("#withdraw")
    del expected[rows[4]]
    tags, answers = read_back(tickets, saved(page))
    assert tags == expected and set(answers.chosen) == {SAMPLED}


@in_browser
def test_each_question_that_is_seen_gets_one_answer(laptop, tickets):
    path, table = page_of(tickets, aim="both", top=8)
    page = visit(laptop, path)
    ready(page)
    page.dblclick("#yes")
    ready(page)
    # A slow double click, whose second half comes after the time for reading.
    page.dispatch_event("#no", "click", {"detail": 2})
    page.click("#no")
    press(page, "Space", "Enter", "Control+y", "Alt+n")
    page.keyboard.press("y")
    page.keyboard.press("y")
    for _ in range(3):
        ready(page)
        page.keyboard.down("n")
    page.keyboard.up("n")
    press(page, "s")
    page.dispatch_event("body", "keydown", {"key": "н", "code": "KeyY"})
    ready(page)
    assert single_answers(tickets, saved(page), table) == [1, -1, 1, -1, 0, 1, 0, 0]


@in_browser
def test_enter_held_down_confirms_one_row(laptop, tickets):
    page = visit(laptop, page_of(tickets, top=5)[0])
    page.click("#confirm")
    press(page, "Space")
    for _ in range(3):
        ready(page)
        page.keyboard.down("Enter")
    assert page.inner_text("#headline") == "2 of 5 answered"


@in_browser
def test_saves_are_told_apart_and_unsaved_answers_are_pointed_out(laptop, tickets):
    page = visit(laptop, page_of(tickets, top=5)[0])
    assert page.is_disabled("#save") and not page.evaluate(OBJECTS_TO_LEAVING)
    names = []
    for _ in range(2):
        press(page, "Enter")
        assert "1 answer not saved" in page.inner_text("#progress")
        assert page.evaluate(OBJECTS_TO_LEAVING)
        names.append(saved(page).name)
        assert names[-1] in page.inner_text("#progress") and not page.evaluate(OBJECTS_TO_LEAVING)
    assert [name[-11:] for name in names] == ["_1-of-5.csv", "_2-of-5.csv"]


@in_browser
def test_an_older_save_never_overrules_a_newer_one(laptop, tickets):
    path, table = page_of(tickets, top=2)
    page = visit(laptop, path)
    press(page, "Enter")
    older = saved(page).rename("older.csv")
    press(page, "ArrowLeft", *"lift", "Enter", "Enter")
    assert "lift" in read_back(tickets, [saved(page), older])[0][table["row"][0]]


@in_browser
def test_a_tag_that_begins_with_a_digit_is_typed_and_ticks_no_other(laptop):
    tags = ["bug|login", "2024|bug"] * 6
    pd.DataFrame({"text": [f"row {row} of some" for row in range(12)], "tags": tags}).to_csv(
        "rows.csv", index=False
    )
    page = visit(laptop, page_of("rows.csv", text="text")[0])
    before = set(ticked(page))
    assert page.locator(".choice kbd").all_text_contents() == ["1", "3", "4"]
    press(page, *"2024", "Enter")
    assert set(ticked(page)) == before | {"2024"}


@in_browser
def test_a_reload_and_a_second_tab_lose_nothing_and_another_review_starts_empty(laptop, tickets):
    path, table = page_of(tickets, top=5)
    first = visit(laptop, path)
    first.on("dialog", lambda dialog: dialog.accept())
    press(first, "Enter", "ArrowRight")
    first.reload()
    assert first.inner_text("#headline") == "1 of 5 answered, 1 skipped"
    second = visit(laptop, path)
    press(second, "Enter")
    first.wait_for_selector(f"text=Row {table['id'][3]}")
    press(first, "Enter")
    assert read_back(tickets, saved(first))[0].keys() == set(table["row"][[0, 2, 3]])
    other = visit(laptop, page_of(tickets, top=5, seed=1)[0])
    assert other.inner_text("#headline") == "0 of 5 answered"


@in_browser
@pytest.mark.parametrize(
    "fault",
    [
        "Object.defineProperty(window, 'localStorage', {get() { throw new Error('denied') }})",
        "Storage.prototype.setItem = () => { throw new Error('full') }",
    ],
)
def test_without_storage_the_page_says_so_and_still_saves(laptop, tickets, fault):
    laptop.add_init_script(fault)
    page = visit(laptop, page_of(tickets, top=5)[0])
    assert "not keeping your answers" in page.inner_text("#problem")
    press(page, "Enter", "Enter")
    assert len(read_back(tickets, saved(page))[0]) == 2


@in_browser
@pytest.mark.skipif(os.name != "posix", reason="pastes into sh")
def test_following_the_pages_keeps_every_round(laptop, tickets):
    def follow(path, caption):
        page = visit(laptop, path)
        press(page, "Enter", "Enter", "Enter")
        with page.expect_download() as download:
            page.click("text=Save the answers")
        download.value.save_as(download.value.suggested_filename)
        command = page.inner_text(f"h3:text('{caption}') + .command code")
        command = command.replace("skml-weaklabel", '"$0" -m skml_weaklabel', 1)
        return subprocess.check_output(["sh", "-c", command, sys.executable], text=True)

    follow(page_of(tickets, top=3)[0], "Ask more")
    assert "Answers used: 6 checked row(s)" in follow(Path("review-2.html").resolve(), "a copy")


@in_browser
@pytest.mark.parametrize("device", [LAPTOP, PHONE, SIDEWAYS], ids=["laptop", "phone", "sideways"])
def test_a_long_text_leaves_its_evidence_tags_and_buttons_in_view(chromium, device):
    file = long_file(60, 800)
    with watched_profile(chromium, **device) as profile:
        page = visit(profile, page_of(file)[0])
        ready(page)
        assert is_in_view(page, ".choice label, .words, #search, #buttons button:visible")
        pane, screen = page.locator("#reading").bounding_box(), page.viewport_size
        assert pane["width"] * pane["height"] > 0.33 * screen["width"] * screen["height"]
        assert not scrolls_sideways(page) and not is_in_view(page, "#rows mark")
        page.click(".words")
        assert is_in_view(page, "#rows mark")
        assert page.inner_text("#rows mark") in ("Radiator", "Hinge")

        page = visit(profile, page_of(file, aim="fix")[0])
        while not page.locator("#rows mark").count():
            press(page, "s")
        assert is_in_view(page, "#rows mark, #question, #buttons button:visible")


@in_browser
def test_tags_that_were_never_in_view_are_shown_before_the_row_is_confirmed(phone):
    names = [f"a tag with a long name, number {number}" for number in range(14)]
    rows = [{"text": f"row {row} of some", "tags": names[: 14 - row % 2]} for row in range(12)]
    Path("rows.json").write_text(json.dumps(rows))
    page, n_taps = visit(phone, page_of("rows.json", text="text")[0]), 0
    while page.inner_text("#confirm") == "See the rest":
        page.tap("#confirm")
        ready(page)
        n_taps += 1
    assert n_taps > 0 and is_in_view(page, ".choice:last-child label")
    assert page.inner_text("#headline") == "0 of 12 answered"


@in_browser
def test_the_box_forgives_a_slip_and_makes_a_tag_only_on_purpose(laptop, tickets):
    page = visit(laptop, page_of(tickets, top=3)[0])

    def offered(text):
        page.fill("#search", text)
        return page.locator("#matches li bdi").all_text_contents()

    for slip in ("haeting", "heatng", "heatting", "hexting", "héat"):
        assert offered(slip) == ["heating", slip]
    assert offered("HEATING ") == ["heating"]
    assert "cannot hold" in offered("lift|stairs")[0] and "unticked" in offered("None")[0]
    press(page, "Enter")
    page.click("#confirm")
    assert page.inner_text("#headline") == "0 of 3 answered"
    press(page, "Escape", "/")
    assert page.locator("#matches li").count() == 6


@in_browser
def test_a_tag_brings_its_parent_and_a_fixed_set_takes_no_new_one(laptop):
    y = [[1, 1, 0], [0, 0, 1]] * 6
    names, X = ["animal", "frog", "plant"], np.arange(12)[:, None]
    save(Dataset(X, y, label_names=names, hierarchy={"frog": "animal"}), "rows.arff")
    page = visit(laptop, page_of("rows.arff")[0])
    page.get_by_label("plant").uncheck()
    page.get_by_label("animal").uncheck()
    assert ticked(page) == []
    page.get_by_label("frog").check()
    assert set(ticked(page)) == {"animal", "frog"}
    page.fill("#search", "stone")
    assert "fixed set of labels" in page.inner_text("#matches")


@in_browser
def test_a_page_without_questions_says_so(laptop, tickets):
    page = visit(laptop, page_of(tickets, min_probability=1)[0])
    assert page.inner_text("#pause") == "There is nothing to ask\n\n0 answered, 0 skipped"


@in_browser
def test_a_page_that_asks_for_something_is_noticed(chromium):
    (path := Path("page.html").resolve()).write_text('<img src="absent.png">')
    with pytest.raises(AssertionError, match="absent"), watched_profile(chromium) as profile:
        visit(profile, path)
