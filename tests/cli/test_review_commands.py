"""The review loop, from file to file."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, load, read_strings, save_arff, write_frame
from skml_weaklabel.workflows import example, load_model, recover, suggest, train

from ..file_tagging import answer_truthfully

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example()


def run(command):
    assert main(command.split()) == 0


def cells(table):
    return set(zip(table["id"], table["label"], strict=True))


def test_a_csv_file_is_the_ranked_list_with_the_released_columns_first(capsys):
    run("suggest tickets.csv --top 30 --min-probability 0.2 -o review.csv")
    table, notes = pd.read_csv("review.csv"), capsys.readouterr().err
    assert " ".join(table) == (
        "row label probability id text recorded reason answer row_key row_check chosen round"
    )
    assert table["probability"].is_monotonic_decreasing and table["probability"].min() >= 0.2
    assert not table["recorded"].any() and table["answer"].isna().all()
    assert "not measured" in notes and "suggest --aim rows" in notes


@pytest.mark.slow
def test_a_second_round_asks_new_questions_and_gives_an_interval(capsys):
    first = suggest("tickets.csv", "round1.xlsx", top=40)
    assert first.aim == "both"
    write_frame(answer_truthfully(read_strings(Path("round1.xlsx")))[::-1], Path("round1.xlsx"))
    run("suggest tickets.csv --aim measure --top 40 --answers round1.xlsx -o round2.csv")
    second = pd.read_csv("round2.csv")
    assert len(second) == 40 and not cells(second) & cells(first.table)
    answer_truthfully(second).to_csv("round2.csv", sep=";", index=False)
    capsys.readouterr()
    run("train tickets.csv --answers round1.xlsx --answers round2.csv -o tagger.skml")
    printed = capsys.readouterr().out
    assert "Answers used: 80 single answer(s)" in printed and "95% interval" in printed
    assert "not measured" not in printed
    low, high = load_model("tagger.skml").missing_rate_interval_
    assert 0 < low < high < 1


def test_a_page_holds_the_questions():
    table = suggest("tickets.csv", "review.html", top=5).table
    page = Path("review.html").read_text("utf-8")
    assert "<html" in page and all(key in page for key in table["row_key"])


@pytest.mark.parametrize("command", ["recover", "train", "audit"])
def test_without_a_sample_no_rate_is_stated(command, capsys):
    run(f"{command} tickets.csv -o out.html")
    printed = capsys.readouterr().out
    assert "not measured" in printed and "suggest --aim rows" in printed
    assert "of the true tags" not in printed and "Review" not in printed


@pytest.mark.parametrize("method", ["propensity", "mcwd"])
def test_answers_stand_in_a_completed_file(method, capsys):
    Path("a.csv").write_text("id,label,answer\nT010,doors,no\nT010,heating,yes\n")
    run(f"recover tickets.csv --method {method} --answers a.csv -o out.csv")
    tags = pd.read_csv("out.csv", index_col="id")["tags"]["T010"].split("|")
    assert "heating" in tags and "doors" not in tags
    assert "Removed 1 recorded" in capsys.readouterr().out


@pytest.mark.parametrize("command", ["suggest", "recover", "train", "audit", "predict tagger.skml"])
def test_answers_are_not_overwritten_even_by_force(command, capsys):
    path = Path("a.html" if command == "audit" else "a.csv")
    path.write_text(text := "row_key,label,answer\nid:T010,doors,no\n")
    assert main(f"{command} tickets.csv -o {path} --force".split()) == 1
    assert "never replaced" in capsys.readouterr().err and path.read_text() == text


def test_an_answers_file_is_no_output_even_while_blank():
    Path("a.csv").write_text("row_key,label,answer\n")
    with pytest.raises(FileExistsError, match="never replaced"):
        suggest("tickets.csv", "./a.csv", answers="a.csv", overwrite=True)


def test_an_aim_takes_no_least_probability(capsys):
    assert main(["suggest", "tickets.csv", "--aim", "measure", "--min-probability", "0.5"]) == 1
    assert "--min-probability cuts the ranked list, but --aim" in capsys.readouterr().err


def test_a_column_named_answer_is_not_taken_for_answers():
    pd.read_csv("tickets.csv").rename(columns={"text": "Answer"}).to_csv("qa.csv", index=False)
    table = suggest("qa.csv", top=3).table
    assert table["id:Answer"].all() and not table["answer"].any()


def test_every_string_of_an_arff_file_is_listed_in_its_order(weak):
    strings = {"site": ["north", "south"] * 45, "name": [f"@{row}" for row in range(90)]}
    save_arff(Dataset(*weak, identifiers=strings), "in.arff")
    table = suggest("in.arff", top=5).table
    assert list(table)[:5] == ["row", "label", "probability", "site", "name"]
    assert list(table["site"]) == [strings["site"][row] for row in table["row"]]


def test_a_files_hierarchy_reaches_the_estimators(weak):
    X, y = weak
    y = np.column_stack([y[:, :2].max(axis=1), y])
    data = Dataset(X, y, hierarchy={"y1": "y0", "y2": "y0"})
    save_arff(data, "in.arff")
    recover("in.arff", "out.arff", method="propensity", missing_rate=0.5)
    train("in.arff", "tagger.skml")
    model = load_model("tagger.skml")
    assert model.hierarchy == {1: [0], 2: [0]}
    for labels in (load("out.arff").y, to_dense(model.predict(X))):
        assert labels[:, 1:3].any() and (labels[:, 0] >= labels[:, 1:3].max(axis=1)).all()


def test_a_later_round_is_saved_under_a_name_of_its_own():
    first = suggest("tickets.csv", "round1.html", aim="both", top=20)
    answer_truthfully(first.table).to_csv("answers.csv", index=False)
    run("suggest tickets.csv --answers answers.csv -o round2.html")
    run("audit tickets.csv --answers answers.csv -o audit.html")
    assert '"stem": "answers"' in Path("round1.html").read_text("utf-8")
    assert '"stem": "answers-2"' in Path("round2.html").read_text("utf-8")
    command = "audit tickets.csv --answers answers.csv --answers rows.csv"
    assert command in Path("audit.html").read_text("utf-8")


@pytest.mark.parametrize("output", ["questions.csv", "questions.xlsx"])
def test_a_sheet_of_questions_shows_the_columns_that_are_not_text(output):
    table = pd.read_csv("tickets.csv").assign(floor=7, answer="late", opened="2024-01-02")
    table.loc[::2, ["floor", "answer", "opened"]] = None
    table.to_csv("more.csv", index=False)
    suggest("more.csv", output, top=10)
    sheet = (pd.read_csv if output.endswith("csv") else pd.read_excel)(output)
    assert sheet["floor"].fillna(0).tolist() == [7 * (row % 2) for row in sheet["row"]]
    assert sheet["answer"].isna().all() and {"id:answer", "opened"} <= set(sheet)


def test_a_repeated_flag_adds_its_columns(capsys):
    pd.read_csv("tickets.csv").assign(floor=7, wing="east").to_csv("more.csv", index=False)
    run("describe more.csv --ignore floor --ignore wing")
    assert "ignored     floor, wing" in capsys.readouterr().out
