"""Files of answers mean the same before a guide, with it, and after it has changed."""

from pathlib import Path

import pandas as pd
import pytest

from skml_weaklabel.workflows._answers.row_keys import row_keys, tag_set
from skml_weaklabel.workflows._answers.written_tags import joined
from skml_weaklabel.workflows._commands import command, only_in_python
from skml_weaklabel.workflows._session import Session

pytestmark = pytest.mark.filterwarnings("ignore::skml_weaklabel.WeakLabelWarning")
TAGS = ["luv", "love", "luv|love", "war", "rare", ""]
MERGED = {"love": {"aliases": "luv"}}
RENAMED = {"romance": {"aliases": "luv|love"}}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_data(TAGS)


def write_data(tags):
    ids = [f"r{row}" for row in range(len(tags))]
    table = pd.DataFrame({"id": ids, "text": [f"the words of {name}" for name in ids]})
    table.assign(tags=tags).to_csv("data.csv", index=False)


def session(guide=None, answers=None):
    return Session("data.csv", {"guide": guide, "answers": answers, "text": "text"})


def checked(guide, row, tags):
    """Return the line of a row that was shown under a guide."""
    shown = session(guide)
    return {
        "row_key": f"id:r{row}",
        "recorded": joined(shown.data.tags[row]),
        "tags": tags,
        "tag_set": joined([shown.tag_set, *shown.made_tags]),
    }


def said(guide, *lines):
    """Return each answered row's yeses and noes."""
    pd.DataFrame(lines).to_csv("said.csv", index=False)
    reader = session(guide, "said.csv")
    values = (reader.answers.yes - reader.answers.no).toarray()
    return {
        row: {name: int(v) for name, v in zip(reader.data.label_names, own, strict=True) if v}
        for row, own in enumerate(values)
        if own.any()
    }


@pytest.mark.parametrize(("guide", "tag"), [(MERGED, "love"), (RENAMED, "romance")])
def test_rows_checked_before_an_alias_say_yes_to_its_tag_and_still_deny_others(guide, tag):
    lines = checked(None, 0, "ok"), checked(None, 3, "war|LUV"), checked(None, 2, "none")
    assert lines[0]["tag_set"] == tag_set(["luv", "love", "war", "rare"])
    assert said(guide | {"new": ""}, *lines) == {
        0: {tag: 1, "rare": -1, "war": -1},
        2: {tag: -1, "rare": -1, "war": -1},
        3: {tag: 1, "rare": -1, "war": 1},
    }


def test_a_new_tag_is_denied_only_where_it_was_on_offer_also_once_the_data_has_it():
    guide = {"new": ""}
    lines = checked(None, 0, "ok"), checked(guide, 1, "ok"), checked(guide, 3, "war|new")

    def about(name, guide):
        return {row: own.get(name) for row, own in said(guide, *lines).items()}

    expected = {0: None, 1: -1, 3: 1}
    assert about("new", guide) == about("newer", {"newer": {"aliases": "new"}}) == expected
    write_data([*TAGS[:-1], "new"])
    assert about("new", guide) == about("new", None) == expected


def test_a_row_checked_with_a_guide_denies_no_alias_without_it():
    line = checked(RENAMED, 3, "war|romance") | {"suggested": "romance|rare"}
    assert said(None, line) == {3: {"rare": -1, "war": 1}}
    assert said(None, checked(MERGED, 3, "war|love"))[3].get("luv") is None


def test_a_file_of_ones_own_denies_only_the_new_tags_that_it_names():
    lines = {"id": "r3", "tags": "war|new"}, {"id": "r4", "tags": "rare"}
    told = said({"new": "", "unnamed": ""}, *lines)
    assert told[4]["new"] == -1 and "unnamed" not in told[4]


@pytest.mark.parametrize(
    ("row", "answers", "expected"),
    [
        (3, [("luv", 0, "yes")], 1),
        (3, [("luv", 0, "no")], -1),
        (3, [("luv", 0, "yes"), ("love", 0, "no")], 1),
        (3, [("luv", 0, "yes"), ("luv", 0, "no")], -1),
        (0, [("luv", 1, "no")], -1),
        (0, [("love", 1, "no")], -1),
        (0, [("love", 0, "no")], None),
        (1, [("luv", 0, "no")], None),
        (2, [("luv", 1, "no")], None),
        (2, [("luv", 1, "no"), ("love", 1, "no")], -1),
    ],
)
def test_a_no_to_one_spelling_leaves_a_yes_to_another(row, answers, expected):
    lines = [
        {"row_key": f"id:r{row}", "label": label, "recorded": recorded, "answer": answer}
        for label, recorded, answer in answers
    ]
    assert said(MERGED, *lines).get(row, {}).get("love") == expected


def test_a_later_correction_on_the_page_overrules_a_yes_to_an_alias():
    lines = [
        {"row_key": "id:r3", "label": label, "answer": answer, "time": f"2026-05-0{day}T12:00Z"}
        for day, label, answer in [(1, "luv", "yes"), (2, "love", "no")]
    ]
    assert said(MERGED, *lines) == {3: {"love": -1}}


def test_copies_of_a_text_keep_their_keys():
    Path("data.csv").write_text("text,tags\nthe same words,luv\nthe same words,love\nothers,war\n")
    line = {"row_key": row_keys(session().data)[1], "label": "war", "answer": "yes"}
    assert said(MERGED, line) == {1: {"war": 1}}


def test_printed_commands_carry_the_guide():
    assert "--guide 'our guide.csv'" in command(session(Path("our guide.csv")), "train")
    assert only_in_python(session(pd.DataFrame({"tag": ["a", "b"]}))) == ["guide"]
