"""The file of a judge's answers."""

import signal
import threading

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from skml_weaklabel.dataset import FileError

from .helpers import LABELS, ROWS, TEXTS, completion, consult, serving


def by_length(question):
    return None if question.text == TEXTS[3] else len(question.text + question.tag) / 64


EXPECTED = np.array([28, 28, 26, 26, 28, 28, np.nan, np.nan]) / 64


@pytest.fixture
def file(tmp_path):
    consult(by_length, tmp_path / "j.csv").ask(ROWS[:7], LABELS[:7])
    return tmp_path / "j.csv"


def test_it_is_a_table_marked_as_model_labelled(tmp_path):
    consult(by_length, tmp_path / "j.csv", tags=['=1+1,\n"x"', "é"], model=None).ask([0, 3], [0, 1])
    table = pd.read_csv(tmp_path / "j.csv")
    assert table["model_labelled_by"].str.startswith("by_length #").all()
    assert table[["tag", "reply"]].to_numpy().tolist() == [
        ['\'=1+1, "x"', "no"],
        ["é", "unusable"],
    ]


@pytest.mark.parametrize("seed", range(5))
def test_answers_follow_their_rows_and_tags_into_any_order(tmp_path, seed):
    rng, path = np.random.default_rng(seed), tmp_path / "j.csv"
    texts = ["x" * length for length in rng.integers(1, 9, 12)]
    tags = ["y" * length for length in (10, 20, 30, 40)]
    rows, labels = rng.integers(12, size=15), rng.integers(4, size=15)
    consult(by_length, path, texts, tags=tags).ask(rows, labels)
    asked = {(texts[row], tags[label]) for row, label in zip(rows, labels, strict=True)}

    texts, tags = [*rng.permutation(texts)[:9].tolist(), "new"], rng.permutation(tags)[:3].tolist()
    expected = [
        (row, label, len(text + tag) / 64)
        for row, text in enumerate(texts)
        for label, tag in enumerate(tags)
        if (text, tag) in asked
    ]
    saved = consult(by_length, path, texts, tags=tags).saved()
    assert expected and list(zip(*saved, strict=True)) == expected


def test_a_new_description_is_a_new_question(file):
    assert consult(by_length, file, descriptions=["", "A bill"]).saved()[1].tolist() == [0] * 4


def test_another_model_or_server_is_another_judge(tmp_path):
    with serving() as (url, requests), serving() as (other, others):
        for address, model in [(url, "a"), (url + "/", "a"), (url, "A"), (other, "a")]:
            consult(address, tmp_path / "j.csv", model=model).ask([0], [0])
    assert (len(requests), len(others)) == (2, 1)


@pytest.mark.parametrize("n_lost", [1, 2, 3, 10, 11, 30, 45, 70])
def test_a_torn_last_line_costs_only_its_own_answer(file, n_lost):
    file.write_bytes(file.read_bytes()[:-n_lost])
    assert_array_equal(consult(by_length, file).saved()[2], EXPECTED[: 7 if n_lost <= 2 else 6])
    consult(by_length, file).ask(ROWS, LABELS)
    assert_array_equal(pd.read_csv(file)["chance_of_yes"], EXPECTED)


@pytest.mark.parametrize(
    "form",
    [
        {"sep": ";", "decimal": ",", "encoding": "utf-8-sig"},
        {"sep": "\t", "encoding": "utf-16"},
        {"quoting": 1, "lineterminator": "\n"},
    ],
)
def test_it_can_be_added_to_after_a_spreadsheet_has_saved_it(file, form):
    table = pd.read_csv(file).assign(note="mine")
    table.iloc[::-1, ::-1].to_csv(file, index=False, **form)
    consultation = consult(by_length, file)
    assert_array_equal(consultation.ask(ROWS, LABELS), EXPECTED)
    assert consultation.counts["asked"] == 1
    assert_array_equal(consult(by_length, file).saved()[2], EXPECTED)
    assert pd.read_csv(file)["note"].count() == 7


@pytest.mark.parametrize("edit", ["437500000,no", "0.437500000,yes", ",no", "0.437500000,maybe"])
def test_an_edited_answer_is_refused_by_its_line(file, edit):
    file.write_text(file.read_text().replace("0.437500000,no", edit, 1))
    with pytest.raises(FileError, match=r"j\.csv, line 2: .* Delete the line"):
        consult(by_length, file)


def test_other_files_are_refused_untouched(tmp_path):
    (tmp_path / "answers.csv").write_text("row,label,answer\n0,printer,yes\n")
    with pytest.raises(ValueError, match="other than a judge's answers"):
        consult(by_length, tmp_path / "answers.csv")
    assert (tmp_path / "answers.csv").read_text() == "row,label,answer\n0,printer,yes\n"
    with pytest.raises(FileNotFoundError, match="Create it first"):
        consult(by_length, tmp_path / "absent" / "j.csv")
    with pytest.raises(ValueError, match=r"\.csv file"):
        consult(by_length, tmp_path / "j.xlsx")


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_keeps_every_answer_that_the_server_gave(tmp_path):
    texts = [f"row {number}." for number in range(500)]

    def respond(request):
        if texts[9] in request.prompt:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return completion("yes")

    # A process that a shell started in the background ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with serving(respond) as (url, requests), pytest.raises(KeyboardInterrupt):
            consult(url, tmp_path / "j.csv", texts).ask(range(500), [0] * 500)
    finally:
        signal.signal(signal.SIGINT, before)
    assert 10 <= len(pd.read_csv(tmp_path / "j.csv")) == len(requests) < 500
