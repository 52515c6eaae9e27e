"""Checking whole rows, and what the commands do until someone has."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel.cli import main
from skml_weaklabel.dataset import load, read_strings, save, write_frame
from skml_weaklabel.workflows import audit, example, load_model, recover, suggest
from skml_weaklabel.workflows._example import complete_tickets

from ..file_tagging import answer_truthfully
from ..workflows.answering import check_truthfully

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example()


def run(command, status=0):
    assert main(command.split()) == status


def checked(name, top=30, **options):
    table = check_truthfully(suggest("tickets.csv", aim="rows", top=top, **options).table)
    table.to_csv(name, index=False)
    return table


def interval(*answers):
    return audit("tickets.csv", answers=answers).review.missing_rate_interval_


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rows.csv", "rows.xlsx"])
def test_checked_rows_measure_and_stand(name, capsys):
    run(f"suggest tickets.csv --aim rows --top 30 -o {name}")
    printed, rows = capsys.readouterr(), read_strings(Path(name))
    assert "Wrote 30 rows" in printed.out and "Write ok if the recorded" in printed.err
    assert (
        " ".join(rows)
        == "row id text recorded suggested tags row_key row_check chosen round draw tag_set"
    )
    assert not rows["tags"].any()
    rows = check_truthfully(rows)
    filled = rows.assign(tags=rows["tags"].mask(rows["tags"] == rows["recorded"], "OK"))
    write_frame(filled.sort_values("text"), Path(name))
    run(f"recover tickets.csv --answers {name} -o out.csv")
    printed = capsys.readouterr().out
    assert "Answers used: 30 checked row(s)\n" in printed and "95% interval" in printed
    completed = pd.read_csv("out.csv", index_col="id")["tags"][rows["id"]]
    assert list(completed.str.split("|").map(set)) == list(rows["tags"].str.split("|").map(set))
    run(f"suggest tickets.csv --aim rows -o {name} --force", 1)
    assert "never replaced" in capsys.readouterr().err


def test_the_same_rows_go_to_a_file_and_a_pipe(capsys):
    run("suggest tickets.csv --aim rows --top 9 -o rows.csv")
    capsys.readouterr()
    run("suggest tickets.csv --aim rows --top 9")
    assert capsys.readouterr().out.encode() == Path("rows.csv").read_bytes()
    run("suggest tickets.csv --aim fix-rows --top 9")
    assert set(pd.read_csv(io.StringIO(capsys.readouterr().out))["chosen"]) == {"asked"}


def test_a_file_gives_what_telling_the_review_does():
    asked = suggest("tickets.csv", aim="rows", top=30)
    rows = check_truthfully(asked.table)
    rows.to_csv("rows.csv", index=False)
    asked.review.tell_rows(rows.assign(tags=rows["tags"].str.split("|")))
    assert interval("rows.csv") == pytest.approx(asked.review.missing_rate_interval_, abs=0.03)


def test_a_second_sample_has_other_rows_than_a_first_that_was_left_unfinished():
    first = checked("first.csv")
    first.assign(tags=first["tags"][:20]).to_csv("first.csv", index=False)
    second = checked("second.csv", answers="first.csv")
    assert len(second) == 30 and not set(first["id"]) & set(second["id"])
    assert set(second["round"]) == {2}


@pytest.mark.slow
def test_neither_the_order_of_the_files_nor_a_repeat_moves_the_interval():
    Path("own.csv").write_text("id,tags\nT010,doors|urgent\nT020,ok\n")
    checked("first.csv", answers="own.csv")
    files = ["own.csv", "first.csv"]
    cells = suggest("tickets.csv", aim="both", top=40, answers=files).table
    answer_truthfully(cells).to_csv("cells.csv", index=False)
    checked("second.csv", answers=[*files, "cells.csv"])
    files += ["cells.csv", "second.csv"]
    expected = interval(*files)
    assert interval(*files[::-1]) == pytest.approx(expected)
    assert interval(*files, *files) == pytest.approx(expected)


@pytest.mark.slow
def test_repeating_the_mended_rows_by_hand_takes_none_out_of_the_sample():
    rows = checked("rows.csv")
    rows[rows["tags"] != rows["recorded"]][["id", "tags"]].to_csv("mended.csv", index=False)
    assert interval("mended.csv") is None
    assert interval("mended.csv", "rows.csv") == pytest.approx(interval("rows.csv"), abs=0.02)


def test_sorting_does_not_hide_that_only_the_mistakes_were_filled_in():
    rows = checked("rows.csv", top=60)
    rows["tags"] = rows["tags"].mask(rows["tags"] == rows["recorded"], "")
    rows.sort_values("tags", ascending=False).to_csv("rows.csv", index=False)
    with pytest.warns(UserWarning, match="look picked"):
        assert interval("rows.csv") is None


def test_the_data_may_have_columns_with_our_names():
    table = pd.read_csv("tickets.csv").rename(columns={"tags": "topics", "text": "Tags"})
    names = ["recorded", "chosen", "round", "time", "label", "answer"]
    table.assign(**dict.fromkeys(names, np.arange(125) % 3)).to_csv("odd.csv", index=False)
    rows = suggest("odd.csv", aim="rows", top=30, labels="topics").table
    assert {f"id:{name}" for name in ["Tags", *names]} < set(rows)
    check_truthfully(rows).to_csv("rows.csv", index=False)
    review = audit("odd.csv", answers="rows.csv", labels="topics").review
    assert review.n_checked_rows_ == 30 and review.missing_rate_interval_


def test_a_completed_file_is_not_taken_for_answers(capsys):
    run("recover tickets.csv -o completed.csv")
    run("recover tickets.csv -o completed.csv --force")
    run("train tickets.csv --answers completed.csv -o tagger.skml", 1)
    assert "looks like a copy of the data" in capsys.readouterr().err


def test_deleted_rows_and_a_vanished_tag_do_not_stop_training(capsys):
    rows = checked("rows.csv")
    before, table = Path("rows.csv").read_bytes(), pd.read_csv("tickets.csv")
    table["tags"] = table["tags"].str.replace(r"\|?urgent", "", regex=True)
    table[~table["id"].isin(rows["id"][:4])].to_csv("later.csv", index=False)
    run("train later.csv --answers rows.csv -o tagger.skml")
    printed = capsys.readouterr()
    assert "26 checked row(s)" in printed.out and printed.err.count("rows.csv") == 1
    assert load_model("tagger.skml").missing_rate_interval_
    assert Path("rows.csv").read_bytes() == before


@pytest.fixture
def half_untagged():
    """The rows without tags have words of their own, so nothing tells what they need."""
    table = complete_tickets()[:120]
    words = np.random.default_rng(0).choice([f"word{n}" for n in range(60)], (120, 6))
    others = table.assign(id="X" + table["id"], text=list(map(" ".join, words)), tags="")
    pd.concat([table, others]).to_csv("half.csv", index=False)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["recover", "train"])
def test_many_untagged_rows_are_asked_about(half_untagged, command, capsys):
    run(f"{command} half.csv -o out.csv", 1)
    error = capsys.readouterr().err
    ways = ["--untagged skipped", "--untagged empty", "suggest --aim rows", "--answers"]
    assert "50% of the rows have no tag" in error and all(way in error for way in ways)
    assert not Path("out.csv").exists()
    run(f"{command} half.csv -o out.csv --untagged empty")


@pytest.mark.slow
def test_each_way_out_of_the_question_works(half_untagged, capsys):
    run("audit half.csv")
    assert "--untagged" in capsys.readouterr().out
    skipped, empty = (
        recover("half.csv", f"{way}.csv", untagged=way).recoverer.scores_[120:].sum()
        for way in ("skipped", "empty")
    )
    assert skipped > 2 * empty
    suggest("half.csv", aim="rows", top=30).table.assign(tags="ok").to_csv("rows.csv")
    run("recover half.csv --answers rows.csv -o out.csv")
    run("recover half.csv --method mcwd --untagged empty -o mcwd.csv", 1)
    assert "--method mcwd takes no --untagged" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "arff"])
def test_new_rows_need_no_column_that_marked_the_tagged_ones(suffix, capsys):
    table = complete_tickets()[:124]
    is_done = np.random.default_rng(0).random(124) < 0.6
    table = table.assign(tags=table["tags"].where(is_done), note=np.where(is_done, "done", "open"))
    table.to_csv("marked.csv", index=False)
    table.drop(columns="note").to_csv("plain.csv", index=False)
    for name in ("marked", "plain") if suffix == "arff" else ():
        save(load(f"{name}.csv"), f"{name}.arff")
    run(f"train marked.{suffix} -o tagger.skml")
    assert "The column 'note'" in capsys.readouterr().out
    for name in ("marked", "plain"):
        run(f"predict tagger.skml {name}.{suffix} -o {name}-tagged.csv")
    marked, plain = (pd.read_csv(f"{name}-tagged.csv")["predicted"] for name in ("marked", "plain"))
    assert marked.equals(plain) and plain.notna().mean() > 0.5


def test_a_cap_that_was_found_is_told(capsys):
    rng = np.random.default_rng(0)
    topics = [rng.choice(list("abcdef"), 3, replace=False) for _ in range(300)]
    texts = [" ".join(f"word{topic} about{topic}" for topic in sorted(row)) for row in topics]
    fillers = [" ".join(f"w{n}" for n in rng.integers(200, size=6)) for _ in topics]
    table = {"text": np.char.add(texts, np.char.add(" ", fillers)), "tags": [t[0] for t in topics]}
    pd.DataFrame(table).to_csv("capped.csv", index=False)
    run("audit capped.csv -o audit.html")
    assert "limited to 1 tag" in capsys.readouterr().out
    assert "limited to 1 tag" in Path("audit.html").read_text("utf-8")
