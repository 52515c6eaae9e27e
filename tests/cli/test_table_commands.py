"""The commands on a person's own table, from file to file."""

import inspect
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from skml_weaklabel.cli import build_parser, main
from skml_weaklabel.dataset import Dataset, load, save, save_arff
from skml_weaklabel.workflows import load_model, predict
from skml_weaklabel.workflows._example import complete_tickets

from ..benchmarks.tagging_commands import micro_f1, read, tags_in

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]
README = Path(__file__).parents[2] / "README.md"


@pytest.fixture(autouse=True)
def working_folder(trained, tmp_path, monkeypatch):
    shutil.copytree(trained[0], tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


def run(command):
    assert main(command.split()) == 0


def test_the_example_gets_its_tags_back(capsys):
    run("recover tickets.csv --labels tags -o completed.csv")
    assert "not measured" in capsys.readouterr().out
    before, after = read("tickets.csv"), read("completed.csv")
    truth = complete_tickets()["tags"][: len(before)]
    assert micro_f1(truth, after["tags"]) > micro_f1(truth, before["tags"]) + 0.05
    assert after.drop(columns="tags").equals(before.drop(columns="tags"))
    for old, new in zip(before["tags"], after["tags"], strict=True):
        assert set(tags_in(old)) <= set(tags_in(new))

    lines = README.read_text("utf-8").replace(r"\|", "|").splitlines()
    shown = [line.strip("| ").split(" | ") for line in lines if line.startswith("| T0")]
    rows = before.assign(completed=after["tags"]).to_numpy().tolist()
    assert len(shown) == 2 and all(row in rows for row in shown)


def test_added_tags_can_be_kept_apart():
    run("recover tickets.csv --method mcwd --added-column guessed -o out.csv")
    after = read("out.csv")
    assert after.drop(columns="guessed").equals(read("tickets.csv")) and after["guessed"].any()
    for recorded, guessed in zip(after["tags"], after["guessed"], strict=True):
        assert not set(tags_in(recorded)) & set(tags_in(guessed))


def test_mcwd_is_chosen_by_its_name_or_its_flags(weak):
    save_arff(Dataset(*weak), "weak.arff")
    results = []
    for flags in ("--method mcwd", "-k 10", "--scaling minmax", ""):
        run(f"recover weak.arff -o out.arff --force {flags}")
        results.append(Path("out.arff").read_bytes())
    assert results[0] == results[1] == results[2] != results[3]


def test_describe_gives_roles_and_the_untagged_share(capsys):
    run("describe tickets.csv --labels tags")
    printed = " ".join(capsys.readouterr().out.split())
    assert "identifier id text text labels tags" in printed
    assert f"{(read('tickets.csv')['tags'] == '').mean():.0%} of the rows have no tag" in printed


def test_a_suggestion_shows_its_row():
    run("suggest tickets.csv --top 5 --min-probability 0.1 -o review.xlsx")
    review = pd.read_excel("review.xlsx")
    rows = complete_tickets().iloc[review["row"]]
    assert review[["id", "text"]].to_numpy().tolist() == rows[["id", "text"]].to_numpy().tolist()
    assert sum(map(str.__contains__, rows["tags"], review["label"])) >= 4


def test_predict_adds_the_classifiers_tags_and_its_likeliest(trained):
    run("predict tagger.skml new.csv --top-k 2 -o tagged.csv")
    new, tagged, model = read("new.csv"), read("tagged.csv"), trained[1]
    assert tagged.iloc[:, :2].equals(new)
    assert list(map(tags_in, tagged["predicted"])) == model.predict_tags(new[["text"]])
    assert tagged["predicted"][:2].tolist() == ["plumbing", "heating"]
    for row, probabilities in enumerate(model.predict_proba(new[["text"]]).toarray()):
        best = sorted(zip(probabilities, model.label_names_in_, strict=True), reverse=True)
        for rank, (probability, name) in enumerate(best[:2], start=1):
            assert tagged[f"top_{rank}"][row] == name
            written = float(tagged[f"top_{rank}_probability"][row])
            assert written == pytest.approx(probability, abs=1e-4)


def test_chunks_change_nothing_and_progress_shows(capsys):
    predict("tagger.skml", "new.csv", "whole.csv")
    assert capsys.readouterr() == ("", "")
    result = predict("tagger.skml", "new.csv", "parts.csv", chunk_rows=2, verbose=True)
    assert "5 rows" in capsys.readouterr().err
    assert Path("parts.csv").read_bytes() == Path("whole.csv").read_bytes()
    tags = [tag for cell in read("parts.csv")["predicted"] for tag in tags_in(cell)]
    assert result.rows == 5 and result.counts.to_dict() == {
        name: tags.count(name) for name in result.counts.index
    }


@pytest.mark.parametrize("suffix", ["tsv", "csv.gz", "jsonl", "parquet", "xlsx"])
def test_every_kind_of_table_is_completed_and_tagged_alike(suffix):
    if suffix == "parquet":
        pytest.importorskip("pyarrow")
    save(load("tickets.csv"), f"other.{suffix}")
    for name in ("tickets.csv", f"other.{suffix}"):
        run(f"recover {name} --method mcwd -o completed-{name}")
        run(f"predict tagger.skml {name} -o tagged-{name}")
    for step, options in [("completed", {}), ("tagged", {"labels": "predicted", "ignore": "tags"})]:
        ours, theirs = (load(f"{step}-{n}", **options) for n in ("tickets.csv", f"other.{suffix}"))
        np.testing.assert_array_equal(ours.y, theirs.y)


@pytest.mark.parametrize("name", ["weak.arff", "weak.svm"])
def test_the_fields_own_formats_train_a_tagger(weak, name):
    if name == "weak.arff":
        save_arff(Dataset(*weak), name)
    else:
        dump_svmlight_file(*weak, name, multilabel=True)
    run(f"train {name} -o model.skml")
    run(f"predict model.skml {name} -o tagged.csv")
    expected = load_model("model.skml").predict_tags(load(name).X)
    assert list(map(tags_in, read("tagged.csv")["predicted"])) == expected


BAD_FILES = {
    "untagged.csv": "text,tags\nThe tap drips all day,\nThe radiator stays cold,\n",
    "bare.csv": "id,tags\nT1,a\nT2,b\n",
    "twice.csv": "id,text,tags\nT1,The tap drips all day,a\nT1,The radiator stays cold,b\n",
    "mixed.csv": 'text,tags\nThe tap drips all day,a|b\nThe radiator stays cold,"a;b"\n',
    "numbers.csv": "size,tags\n1.5,a\n2.5,b\n",
    "cut.skml": "PK",
}


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("train tickets.csv --labels topic -o out", ["topic", "id", "text", "tags"]),
        ("train untagged.csv -o out", ["untagged.csv", "tag"]),
        ("recover bare.csv -o out.csv", ["bare.csv", "column"]),
        ("suggest twice.csv --id-columns id -o out.csv", ["T1"]),
        ("describe mixed.csv", ["--tag-separator"]),
        ("train numbers.csv --embed any -o out", ["--embed needs a column of text"]),
        ("train tickets.csv --missing-rate 2 -o out", ["--missing-rate must"]),
        ("train tickets.csv -o tickets.csv --force", ["is the input"]),
        ("train tickets.csv -o tagger.skml", ["exists", "--force"]),
        ("recover tickets.csv -o tickets.csv --force", ["is the input"]),
        ("recover tickets.csv --added-column text -o out.csv", ["text"]),
        ("predict tagger.skml bare.csv -o out.csv", ["bare.csv", "text"]),
        ("predict cut.skml new.csv -o out.csv", ["cut.skml is damaged"]),
        ("predict absent.skml new.csv -o out.csv", ["absent.skml", "No such file"]),
        ("predict tagger.skml new.csv -o new.csv --force", ["is the input"]),
        ("predict tagger.skml new.csv -o tagger.skml --force", ["is the input"]),
        ("predict tagger.skml new.csv --top-k 0 -o out.csv", ["--top-k must"]),
        ("example", ["tickets.csv exists"]),
    ],
)
def test_bad_input_is_one_line_and_changes_no_file(command, words, capsys):
    for name, text in BAD_FILES.items():
        Path(name).write_text(text)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(command.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert all(word in line for word in words) and "=" not in line, line
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_each_argument_of_load_is_a_flag():
    names = set(inspect.signature(load).parameters) - {"path", "like", "options"}
    values = {
        "sparse_labels": [],
        "decimal": [","],
        "date_order": ["day-first"],
        "row_per_tag": [],
        "odd_rows": ["skip"],
        "unreadable": ["empty"],
    }
    for name in names:
        flag = ["--" + name.replace("_", "-"), *values.get(name, ["1"])]
        plain, given = (
            vars(build_parser().parse_args(["audit", "f", *more])) for more in ([], flag)
        )
        assert {key for key in given if given[key] != plain[key]} == {name}


@pytest.mark.parametrize(
    ("command", "ending"),
    [
        ("describe tickets.csv --limit line_length=9", "raise it with --limit line_length=N"),
        ("recover tickets.csv -o new.csv", "Choose another name, or pass --force."),
        (
            "recover tickets.csv -o out.csv --method propensity -k 3",
            "--method propensity takes no -k. Change either.",
        ),
        ("train tickets.csv -o out.skml --ignore text", "or name one in --text."),
    ],
)
def test_messages_name_flags(command, ending, capsys):
    assert main(command.split()) == 1
    assert capsys.readouterr().err.rstrip().endswith(ending)


@pytest.mark.embed
def test_a_tagger_with_embeddings_knows_words_that_it_never_saw(capsys):
    pytest.importorskip("sentence_transformers")
    embed = "--embed sentence-transformers/all-MiniLM-L6-v2"
    Path("unseen.csv").write_text("id,text\nN1,Faucet trickling\nN2,Furnace gives no warmth\n")
    run(f"train tickets.csv -o embedded.skml {embed}")
    assert main(["predict", "embedded.skml", "unseen.csv", "-o", "tagged.csv"]) == 1
    assert "--embed" in capsys.readouterr().err
    run(f"predict embedded.skml unseen.csv --top-k 1 -o tagged.csv {embed}")
    assert read("tagged.csv")["top_1"].tolist() == ["plumbing", "heating"]


def test_too_deep_a_class_names_the_flag(tmp_path, capsys):
    path = tmp_path / "deep.arff"
    path.write_text("@relation r\n@attribute x real\n@attribute c hierarchical a/b/c\n@data\n1,a\n")
    assert main(["describe", str(path), "--limit", "xml_depth=2"]) == 1
    assert capsys.readouterr().err.strip().endswith("allow them with --limit xml_depth=N")
