"""What each command does with a guide."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel._labels.guide_table import as_guide
from skml_weaklabel._labels.merging import Merging
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, FileLabels, load, prepare_copy, save
from skml_weaklabel.workflows import audit, describe, evaluate, predict, recover, suggest, train
from skml_weaklabel.workflows._session import Session

from ..browser import in_browser, press, ready, ticked, visit
from ..sampling import lowered
from .reviewing import desk_for, next_row, say

pytestmark = pytest.mark.filterwarnings("ignore::skml_weaklabel.WeakLabelWarning")
GUIDE = """tag,description,aliases,parent,guess
pets,<b>Animals</b> at home,cat|dog,alive,
war,,,,no
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("guide.csv").write_text(GUIDE)
    stories(120, 0).to_csv("data.csv", index=False)


def stories(n_rows, seed):
    rng, words = np.random.default_rng(seed), ["cat", "dog", "war", "sea"]
    tags = [rng.choice(words, rng.integers(1, 3), replace=False) for _ in range(n_rows)]
    texts = [f"a story about {' and '.join(own)} in {seed}x{row}" for row, own in enumerate(tags)]
    ids = [f"r{row}" for row in range(n_rows)]
    return pd.DataFrame({"id": ids, "text": texts, "tags": list(map("|".join, tags))})


def copied(name, text, guide, tags, **options):
    """Return the copy of a file whose rows are to have these tags, and the count of rewritten."""
    Path(name).write_text(text)
    data = load(name, **options)
    merging = Merging.of(as_guide(guide), data.label_names)
    completed = np.array([[name in row for name in merging.names] for row in tags], dtype=int)
    in_file, output = FileLabels.of(data, merging, completed, True), Path(f"copy-{name}")
    prepare_copy(in_file.data, Path(name), output, overwrite=True)(in_file.labels)
    return output.read_text(), in_file.n_rewritten


PETS = {"pets": {"aliases": "cat|dog"}, "new": ""}


def test_a_list_of_tags_gets_the_guides_names():
    text = "x,tags\n1,cat|dog\n2,sea|dog\n3,sea\n4,cat\n"
    tags = [["pets"], ["sea", "pets"], ["sea", "pets", "new"], []]
    assert copied("a.csv", text, PETS, tags) == (
        "x,tags\n1,pets\n2,sea|pets\n3,sea|pets|new\n4,\n",
        3,
    )


def test_columns_of_flags_keep_their_aliases_and_refuse_only_a_tag_that_is_needed():
    text, labels = "x,cat,dog\n1,0,1\n2,0,0\n3,1,1\n", ["cat", "dog"]
    copy, n_rewritten = copied("a.csv", text, PETS, [["pets"], ["pets"], []], labels=labels)
    assert (copy, n_rewritten) == ("x,cat,dog\n1,0,1\n2,1,0\n3,0,0\n", 0)
    with pytest.raises(ValueError, match=r"guide's tag 'new'.*column of zeros"):
        copied("a.csv", text, PETS, [["new"], [], []], labels=labels)


def test_an_alias_with_details_of_its_own_stays():
    rows = [{"x": 1, "tags": [{"name": "cat", "by": "Kim"}]}, {"x": 2, "tags": []}]
    text = "".join(json.dumps(row) + "\n" for row in rows)
    copy, _ = copied("a.jsonl", text, PETS, [["pets"], ["pets"]])
    tags = [json.loads(line)["tags"] for line in copy.splitlines()]
    assert tags == [rows[0]["tags"], [{"name": "pets"}]]


def test_describe_counts_the_guides_tags():
    result = describe("data.csv", guide="guide.csv")
    assert result.data.label_names == ["pets", "sea", "war", "alive"]
    assert result.data.y[:, 0].sum() == stories(120, 0)["tags"].str.contains("cat|dog").sum()


@pytest.mark.parametrize("name", ["recover", "train", "suggest", "predict"])
def test_no_output_replaces_the_guide(name, capsys):
    inputs = ["m.skml", "data.csv"] if name == "predict" else ["data.csv"]
    assert main([name, *inputs, "--guide", "guide.csv", "-o", "guide.csv", "--force"]) == 1
    assert "is the guide" in capsys.readouterr().err


@pytest.mark.slow
def test_the_batches_of_a_large_file_get_the_guides_tags():
    with lowered(SAMPLE_ROWS=40, BATCH_ROWS=30):
        session = Session("data.csv", {"guide": "guide.csv"}, in_batches=True)
        parts = [session.data, *session.other_rows]
    whole = describe("data.csv", guide="guide.csv").data
    assert len(parts) > 2 and all(part.label_names == whole.label_names for part in parts)
    assert sum(np.ravel(part.y.sum(axis=0)) for part in parts).tolist() == whole.y.sum(0).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("method", ["propensity", "mcwd"])
def test_recover_rewrites_aliases_brings_parents_and_guesses_no_barred_tag(method):
    table = stories(120, 0)
    table.loc[::2, "tags"] = table["tags"].str.replace("war", "sea")
    table.to_csv("data.csv", index=False)
    stated = {"missing_rate": 0.3} if method == "propensity" else {}
    result = recover("data.csv", "out.csv", guide="guide.csv", method=method, **stated)
    before = load("data.csv").tags
    for old, new in zip(before, load("out.csv").tags, strict=True):
        assert {"pets" if tag in ("cat", "dog") else tag for tag in old} <= set(new)
        assert not {"cat", "dog"} & set(new) and ("war" in old) == ("war" in new)
        assert "alive" in new or "pets" not in new
    assert result.n_rewritten == sum(tag in ("cat", "dog") for row in before for tag in row)


@pytest.mark.slow
def test_a_model_gives_the_guides_tags_and_is_measured_on_old_spellings():
    train("data.csv", "old.skml")
    train("data.csv", "m.skml", guide="guide.csv")
    new = stories(60, 1)
    new.to_csv("new.csv", index=False)
    counts = predict("m.skml", "new.csv", "out.csv", guide="guide.csv").counts
    assert counts["pets"] == new["tags"].str.contains("cat|dog").sum() and counts["war"] == 0
    result = evaluate("m.skml", "new.csv", against="old.skml")
    assert result.quality.overall["f1"] > 0.9 and "'war'" in " ".join(result.notes)

    rows = suggest("new.csv", aim="rows", top=40).table
    rows.assign(tags="ok").to_csv("checked.csv", index=False)
    assert evaluate("m.skml", "checked.csv").quality.overall["f1"] > 0.9
    assert evaluate("m.skml", "new.csv", answers="checked.csv").quality.overall["f1"] > 0.9

    Path("guide.csv").write_text(GUIDE + "sea,,,,no\n")
    with pytest.raises(ValueError, match=r"did not learn with this guide.*'sea'"):
        predict("m.skml", "new.csv", "other.csv", guide="guide.csv")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["flags.csv", "data.arff"])
def test_a_file_with_fixed_labels_is_learned_tagged_and_measured(name):
    X = np.random.default_rng(0).normal(size=(160, 3))
    table = pd.DataFrame(X, columns=list("uvw"))
    flags = pd.DataFrame(X > 0.5, columns=["cat", "dog", "war"]).astype(int)
    for prefix, rows in (("", slice(100)), ("new-", slice(100, None))):
        if name.endswith(".arff"):
            save(Dataset(table[rows], flags[rows]), prefix + name)
        else:
            table.join(flags)[rows].to_csv(prefix + name, index=False)
    reading = {} if name.endswith(".arff") else {"labels": list(flags)}
    train(name, "m.skml", guide="guide.csv", untagged="empty", **reading)
    assert predict("m.skml", f"new-{name}", f"out-{name}").counts["pets"] > 20
    assert evaluate("m.skml", f"new-{name}").quality.overall["f1"] > 0.8


@pytest.mark.slow
def test_a_served_review_takes_an_alias_and_a_tag_of_the_guide():
    with desk_for(Path("data.csv").resolve(), guide="guide.csv") as desk:
        question = next_row(desk)
        say(desk, question, ["Dog", "alive"])
    answers = Session("data.csv", {"guide": "guide.csv", "answers": "answers.csv"}).answers
    assert (answers.yes - answers.no)[question["row"]].toarray().tolist() == [[1, -1, -1, 1]]


@in_browser
def test_the_page_shows_descriptions_as_text_and_finds_an_alias(laptop):
    row = suggest("data.csv", "page.html", guide="guide.csv", top=3).table["row"][0]
    page = visit(laptop, Path("page.html").resolve())
    ready(page)
    assert page.inner_text(".choice .meaning") == "<b>Animals</b> at home"
    page.fill("#search", "DOG")
    (option,) = page.locator("#matches li").all_text_contents()
    assert option.startswith("pets<b>Animals</b> at homefor dog")
    assert page.locator("b").count() == 0
    press(page, "Enter")
    assert {"pets", "alive"} <= set(ticked(page))
    press(page, "Enter")
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as("saved.csv")
    answers = Session("data.csv", {"guide": "guide.csv", "answers": "saved.csv"}).answers
    assert answers.yes[row, 0] == answers.yes[row, 3] == 1


@pytest.mark.slow
def test_a_new_parent_is_counted_explained_and_missed_by_an_older_model():
    Path("parents.csv").write_text("tag,parent,description\ncat,alive,\ndog,alive,\nship,,at sea\n")
    n_implied = pd.read_csv("data.csv")["tags"].str.contains("cat|dog").sum()
    result = audit("data.csv", "audit.html", guide="parents.csv", missing_rate=0.01)
    assert result.by_label.set_index("label")["missing"]["alive"] == pytest.approx(n_implied, abs=3)
    assert result.missing["reason"][0].startswith("It follows from this row's being tagged")
    assert "That is about 2 missing tags" in Path("audit.html").read_text("utf-8")
    assert "until a person gives them: 'ship'." in result.review.summary()

    train("data.csv", "old.skml")
    stories(40, 1).to_csv("test.csv", index=False)
    by_tag = evaluate("old.skml", "test.csv", guide="parents.csv").by_tag
    assert by_tag["support"]["alive"] == stories(40, 1)["tags"].str.contains("cat|dog").sum()
    assert by_tag["recall"]["alive"] == 0
