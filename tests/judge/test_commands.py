"""The commands with a judge."""

import pickle
import re
import shlex
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel import PropensityClassifier
from skml_weaklabel._labels.answer_matrix import parse_answers
from skml_weaklabel.cli import main
from skml_weaklabel.workflows import audit, claim_desk, load_model, recover, save_model, train
from skml_weaklabel.workflows._agreement import judge_agreement
from skml_weaklabel.workflows._commands import command, only_in_python
from skml_weaklabel.workflows._session import Session

from .helpers import consult, serving

TAGS = ["printer", "invoice", "parcel"]
FILLERS = ["please", "help", "today", "again", "broken", "late", "our", "new", "office", "thanks"]


def by_name(question):
    return question.tag in question.text


@pytest.fixture
def table(tmp_path, monkeypatch):
    """Write tickets.csv, where a tag applies if the text has its name, and 40 checked rows."""
    monkeypatch.chdir(tmp_path)
    rng, rows = np.random.default_rng(0), []
    for number in range(150):
        tags = rng.choice(TAGS, 2, replace=False).tolist()
        text = " ".join([*tags, *rng.choice(FILLERS, 5)])
        recorded = "|".join(tags[: rng.integers(1, 3)])
        rows.append((f"T-{number}", text, f"private{number % 3}", recorded, "|".join(tags)))
    table = pd.DataFrame(rows, columns=["id", "text", "note", "tags", "truth"])
    table.drop(columns="truth").to_csv("tickets.csv", index=False)
    table[["id", "truth"]][:40].to_csv("checked.csv", index=False, header=["id", "tags"])
    return table


@pytest.mark.parametrize("seed", range(5))
def test_agreement_is_counted_as_a_plain_loop_counts_it(seed):
    rng = np.random.default_rng(seed)
    said = rng.integers(-1, 2, (9, 4))
    rows, labels = np.nonzero(rng.random(said.shape) < seed / 4)
    chances = rng.choice([0.1, 0.9, np.nan], len(rows))
    expected = {1: [0, 0], -1: [0, 0], 0: [0, 0]}
    for row, label, chance in zip(rows, labels, chances, strict=True):
        expected[said[row, label]][0] += chance in (0.1, 0.9)
        expected[said[row, label]][1] += chance == (0.9 if said[row, label] == 1 else 0.1)
    opinions = SimpleNamespace(row=rows, label=labels, chance=chances)
    found = judge_agreement(opinions, parse_answers(said, said.shape))
    assert found.loc[["yes", "no"]].to_numpy().tolist() == [expected[1], expected[-1]]


@pytest.mark.slow
def test_the_commands_share_one_file_of_answers(table, capsys):
    with serving() as (url, requests):
        given = ["tickets.csv", "--ignore", "note", "--answers", "checked.csv"]
        given += ["--judge", url, "--judge-model", "tiny", "--judge-budget", "100"]
        assert main(["audit", *given, "-o", "audit.html"]) == 0
        printed, n_asked = capsys.readouterr(), len(requests)
        for name, output in [("recover", "a.csv"), ("suggest", "b.csv"), ("train", "c.skml")]:
            assert main([name, *given, "-o", output]) == 0
        assert main(["predict", "c.skml", "tickets.csv", "-o", "d.csv"]) == 0
    assert 0 < n_asked == len(requests) == len(pd.read_csv("judge-answers.csv")) <= 100
    assert not any("private" in each.prompt or "T-" in each.prompt for each in requests)
    assert f"in {n_asked} question(s)" in printed.err
    # This judge is always right.
    agreed = r"in ([1-9]\d*) of \1 where the person said yes, and in ([1-9]\d*) of \2 where"
    n_yes = re.search(agreed, printed.out)[1]
    page = Path("audit.html").read_text("utf-8")
    assert "model-labelled" in page.partition('id="judge"')[2] and f"{n_yes} (100%)" in page
    assert url.encode() not in zipfile.ZipFile("c.skml").read("model.json")


@pytest.mark.slow
def test_a_review_uses_the_judge(table):
    with claim_desk("tickets.csv", {"judge": by_name, "judge_budget": 20}) as open_desk:
        assert b'id="judge"' in open_desk().audit()
    assert 0 < len(pd.read_csv("judge-answers.csv")) <= 20


@pytest.mark.slow
def test_no_result_holds_a_callable(table):
    asked = []
    settings = {"judge": lambda question: asked.append(question) or 1, "judge_budget": 100}
    result = audit("tickets.csv", **settings)
    train("tickets.csv", "a.skml", judge_model="<lambda>", **settings)
    model = PropensityClassifier(**settings).fit(table["text"], table["tags"].str.split("|"))
    save_model(model, "b.skml")
    assert asked and model.judge is settings["judge"]
    asked.clear()

    assert "agreement is not known" in pickle.loads(pickle.dumps(result)).summary()
    rows = result.review.ask_rows(30)
    result.review.tell_rows(rows.assign(tags=[TAGS] * 30))
    for path in ("a.skml", "b.skml"):
        tagger = load_model(path)
        tagger.tag(table)
        assert (tagger.judge, tagger.judge_answers, tagger.judge_budget) == (None, None, None)
    assert asked == []


def test_follow_up_commands_carry_the_judge(table):
    with serving() as (url, _):
        options = {"judge": url, "judge_model": "a b", "judge_budget": 5, "judge_answers": "j.csv"}
        words = shlex.split(command(Session("tickets.csv", options), "train"))
    assert words[3::2] == ["--judge", "--judge-model", "--judge-budget", "--judge-answers"]
    assert words[4::2] == [url, "a b", "5", "j.csv"]
    session = Session("tickets.csv", {"judge": by_name})
    assert only_in_python(session) == ["judge"] and "by_name" not in command(session, "train")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"answers": "j.csv"}, "never count as a person's"),
        ({"judge": by_name, "judge_answers": "checked.csv"}, "other than a judge's answers"),
        ({"judge": by_name, "judge_answers": "tickets.csv"}, "other than a judge's answers"),
        ({"judge": by_name, "judge_answers": "new.csv", "answers": "new.csv"}, "cannot hold both"),
        ({"output": "j.csv"}, "never replaced"),
        ({"judge": by_name, "output": "judge-answers.csv"}, "judge's answers are saved"),
        ({"judge": by_name, "method": "mcwd"}, "takes no judge"),
        ({"judge_answers": "j.csv"}, "does nothing without judge"),
    ],
)
def test_the_kinds_of_files_are_never_mixed_up(table, options, words):
    consult(by_name, "j.csv").ask([0], [0])
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with pytest.raises((ValueError, FileExistsError), match=words):
        recover("tickets.csv", **{"output": "out.csv"} | options, overwrite=True)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.slow
def test_estimators_never_ask_a_server_twice_though_no_file_is_named(table):
    before = set(Path().iterdir())
    with serving() as (url, requests):
        model = PropensityClassifier(judge=url, judge_model="tiny", judge_budget=40)
        model.fit(table["text"], table["tags"].str.split("|"))
        n_asked = len(requests)
        model.fit(table["text"][::-1], table["tags"].str.split("|")[::-1])
    assert 0 < n_asked == len(requests) and set(Path().iterdir()) == before
