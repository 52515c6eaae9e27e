"""The file that a served review writes: it holds what was said, whatever happens to it."""

import errno
import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skml_weaklabel.dataset import Sample
from skml_weaklabel.workflows import Said, example, recover, suggest
from skml_weaklabel.workflows._reviewing.journal import Journal
from skml_weaklabel.workflows._session import Session

from ..browser import AWKWARD_TEXTS
from .answering import check_truthfully, matrix, tickets
from .reviewing import check_rows, desk_for, next_row, say, settled

OWN_TAGS = ["=1+1", "a|b", "a", "b", "ok", "1.1", "1.10", 'say "hi", דחוף', "?"]
#: The first is never on offer, as if it had been made after each row's check.
MADE_TAGS = ["-new", "only", "007"]
RECORDED = [[0, 1], [2, 3], [5], [], [4, 7]]
ROW_ANSWERS = st.tuples(
    st.none(), st.none() | st.lists(st.sampled_from(OWN_TAGS + MADE_TAGS), unique=True, max_size=3)
)
SINGLE_ANSWERS = st.tuples(st.sampled_from(OWN_TAGS + MADE_TAGS), st.none() | st.booleans())
STEPS = st.tuples(
    st.integers(0, 4), ROW_ANSWERS | SINGLE_ANSWERS, st.sampled_from(["", "=B"]), st.booleans()
)


def opened(path, has_ids):
    y = [[int(label in row) for label in range(len(OWN_TAGS))] for row in RECORDED]
    ids = ["-1", "a,b", "007", "7", "é"] if has_ids else None
    session = Session("data.csv", {})
    session._loaded = Sample.of_all(tickets(ids, AWKWARD_TEXTS, y, OWN_TAGS))
    journal = Journal(session, path)
    journal.open()
    return journal


@pytest.mark.filterwarnings("error")
@settings(max_examples=25)
@given(st.lists(STEPS, min_size=1, max_size=10), st.booleans())
@pytest.mark.slow
def test_the_commands_read_what_was_said(tmp_path_factory, steps, has_ids):
    path = tmp_path_factory.mktemp("journal") / "answers.csv"
    journal, log = opened(path, has_ids), []
    for row, (tag, answer), reviewer, restarts in steps:
        chosen = "asked" if tag else "sampled"
        journal.add([Said(row, tag, answer, chosen, ["a"], reviewer, offered=MADE_TAGS[1:])])
        own = [at for at, line in enumerate(log) if line[:2] == (row, tag)]
        if own and log[own[-1]][3] == reviewer:
            del log[own[-1]]
        log.append((row, tag, answer, reviewer))
        journal = opened(path, has_ids) if restarts else journal

    session, standing = journal.session(), opened(path, has_ids).standing
    names = session.data.label_names
    expected, last = np.zeros((5, len(names))), {}
    for row, tag, answer, _ in (line for line in log if line[2] is not None):
        last[row, tag] = answer
        if tag is None:
            expected[row] = [1 if n in answer else 0 if n == MADE_TAGS[0] else -1 for n in names]
        else:
            expected[row, names.index(tag)] = 1 if answer else -1
    assert matrix(session.answers) == expected.tolist()
    for (row, tag), answer in last.items():
        again = standing[row, tag].answer
        assert again == answer if tag else set(again) == set(answer)
    cells = pd.read_csv(path, dtype=str, keep_default_na=False).to_numpy().ravel()
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


@pytest.fixture
def data(tmp_path):
    return example(tmp_path)[0]


@pytest.fixture
def answers(data):
    return data.with_name("answers.csv")


def test_a_full_disk_changes_nothing_and_the_answer_can_be_sent_again(data, answers, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with desk_for(data) as desk:
        check_rows(desk, 2)
        before, question = answers.read_bytes(), next_row(desk)
        with monkeypatch.context() as patched, pytest.raises(OSError, match="No space"):
            patched.setattr(os, "fsync", full)
            say(desk, question, ["doors", "brand new"])
        assert answers.read_bytes() == before and not list(data.parent.glob("*.tmp"))
        assert (desk.status()["checked"], desk.status()["madeTags"]) == (2, [])
        say(desk, question, ["doors"])
    assert pd.read_csv(answers)["draw"].str.split().str[0].tolist() == ["1", "2", "3"]


def test_a_spreadsheet_that_saves_over_the_file_loses_no_answer(data, answers):
    with desk_for(data) as desk:
        names = check_rows(desk, 3)
        sheet = pd.read_csv(answers).assign(note="seen")
        names += check_rows(desk, 2)
        sheet.loc[0, "tags"] = "urgent"
        settled(desk)
        sheet.rename(columns=str.upper).to_csv(answers, index=False, sep=";")
        names += check_rows(desk, 1)
        assert desk.history()[0]["answer"] == ["urgent"]
        settled(desk)
        answers.unlink()
        desk.catch_up()
        assert settled(desk)["measure"]["sampled"] == 6
    saved = pd.read_csv(answers, keep_default_na=False)
    assert saved["id"].tolist() == names and saved["NOTE"].tolist() == ["seen"] * 3 + [""] * 3


def test_a_file_that_an_edit_broke_is_not_written_over(data, answers):
    with desk_for(data) as desk:
        check_rows(desk, 2)
        settled(desk)
        good = answers.read_bytes()
        answers.write_bytes(broken := good.replace(b"sampled", b"smapled"))
        with pytest.raises(ValueError, match=r"line 2.*smapled"):
            check_rows(desk, 1)
        assert answers.read_bytes() == broken
        answers.write_bytes(good)
        check_rows(desk, 1)
    assert len(pd.read_csv(answers)) == 3


@pytest.mark.filterwarnings("ignore:.*a row that the data lacks")
def test_the_line_of_a_deleted_row_stays(data, answers):
    with desk_for(data) as desk:
        names = check_rows(desk, 6)
    pd.read_csv(data).query(f"id != '{names[0]}'").to_csv(data, index=False)
    with desk_for(data) as desk:
        names += check_rows(desk, 1)
        assert len(desk.history()) == 6
    assert pd.read_csv(answers)["id"].tolist() == names


def test_replacing_every_recorded_tag_is_not_taken_for_a_list_of_additions(data, answers, tmp_path):
    with desk_for(data) as desk:
        for _ in range(10):
            question = next_row(desk)
            say(
                desk, question, sorted({"doors", "urgent", "heating"} - set(question["ticked"]))[:1]
            )
    assert recover(data, tmp_path / "out.csv", answers=answers).counts["removed"].sum() >= 5


def test_an_empty_file_is_a_new_one_and_no_command_replaces_it_then(data, answers):
    answers.touch()
    with desk_for(data) as desk:
        check_rows(desk, 1)
    with pytest.raises(FileExistsError, match="never replaced"):
        suggest(data, answers, overwrite=True)


def test_a_second_review_of_the_same_file_is_refused(data, answers):
    (link := data.with_name("link.csv")).symlink_to(answers)
    refusal = pytest.raises(FileExistsError, match="Another review")
    with desk_for(data), refusal, desk_for(data, answers=link):
        pass


def test_someone_elses_file_is_left_alone(data, answers):
    check_truthfully(suggest(data, aim="rows", top=5).table).to_csv(answers, index=False)
    with pytest.raises(ValueError, match=r"did not write.*answers-2\.csv"), desk_for(data):
        pass
    book = data.with_name("answers.xlsx")
    with pytest.raises(ValueError, match=r"a \.csv file"), desk_for(data, answers=book):
        pass
    with pytest.raises(ValueError, match="is the data"), desk_for(data, answers=data):
        pass
