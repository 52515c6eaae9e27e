"""The columns that ``precision`` and ``explain`` add, in every format."""

import json

import arff
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file

from skml_weaklabel.cli import main
from skml_weaklabel.dataset import Dataset, save
from skml_weaklabel.workflows import load_model, predict, train

PRECISION = 0.9
WORDS = {"=plumbing": "tap", "heating": "boiler", "urgent": "now"}
READERS = {
    "csv": lambda path: pd.read_csv(path, keep_default_na=False),
    "tsv": lambda path: pd.read_csv(path, keep_default_na=False, sep="\t"),
    "jsonl": lambda path: pd.read_json(path, lines=True),
    "parquet": pd.read_parquet,
    "xlsx": lambda path: pd.read_excel(path, keep_default_na=False),
}


def tickets(n_rows, seed):
    """A word makes its tag certain, but that of urgent only likely."""
    random = np.random.default_rng(seed)
    rows = []
    for _ in range(n_rows):
        tags = [tag for tag in WORDS if random.random() < 0.5] or ["heating"]
        words = [*(WORDS[tag] for tag in tags), *random.choice(["in", "the", "hall", "flat"], 3)]
        if tags[1:] and "urgent" in tags and random.random() < 0.4:
            tags.remove("urgent")
        rows.append({"text": " ".join(words), "tags": tags})
    return pd.DataFrame(rows)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("columns")
    rows = tickets(600, 0)
    rows.to_json(folder / "lists.jsonl", orient="records", lines=True)
    rows.assign(tags=rows["tags"].str.join(";")).to_csv(folder / "joined.csv", index=False)
    for name in ("lists.jsonl", "joined.csv"):
        train(folder / name, (folder / name).with_suffix(".skml"), missing_rate=0)
    tickets(30, 1)[["text"]].to_csv(folder / "new.csv", index=False)
    return folder


def expected_of(model, rows):
    expected = load_model(model).tag(rows, precision=PRECISION, explain=True)
    assert expected["predicted"].map(len).any() and expected["to_check"].map(len).any()
    return expected


@pytest.mark.parametrize("suffix", READERS)
def test_both_columns_of_tags_are_joined_as_in_training(folder, tmp_path, suffix):
    model, output = folder / "joined.skml", tmp_path / f"out.{suffix}"
    result = predict(model, folder / "new.csv", output, precision=PRECISION, explain=True)
    expected, written = expected_of(model, pd.read_csv(folder / "new.csv")), READERS[suffix](output)
    assert list(written) == ["text", "predicted", "to_check", "why"]
    mark = "'" if suffix in ("csv", "tsv") else ""
    for name, counts in [("predicted", result.counts), ("to_check", result.to_check)]:
        cells = [";".join(tags).replace("=", mark + "=") for tags in expected[name]]
        assert written[name].tolist() == cells
        assert counts[counts > 0].to_dict() == expected[name].explode().value_counts().to_dict()
    row = next(i for i, why in enumerate(expected["why"]) if list(why) == ["=plumbing", "heating"])
    first, second = map(", ".join, expected["why"][row].values())
    assert "tap" in first and written["why"][row] == f"{mark}=plumbing: {first}; heating: {second}"


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_lists_stay_lists_though_a_chunk_has_no_tag_to_check(folder, tmp_path, suffix):
    model, rows = folder / "lists.skml", pd.read_csv(folder / "new.csv")
    file, output = tmp_path / f"new.{suffix}", tmp_path / f"out.{suffix}"
    rows.to_parquet(file) if suffix == "parquet" else rows.to_json(
        file, orient="records", lines=True
    )
    predict(model, file, output, precision=PRECISION, chunk_rows=1)
    written, expected = READERS[suffix](output), expected_of(model, rows)
    for name in ("predicted", "to_check"):
        assert list(map(list, written[name])) == expected[name].tolist()


@pytest.mark.slow
def test_an_arff_file_gets_strings(folder, tmp_path):
    rows, model = tickets(600, 0), tmp_path / "model.skml"
    y = np.array([[tag in tags for tag in WORDS] for tags in rows["tags"]])
    save(Dataset(rows[["text"]], y, label_names=list(WORDS)), tmp_path / "rows.arff")
    train(tmp_path / "rows.arff", model, missing_rate=0)
    predict(model, tmp_path / "rows.arff", tmp_path / "out.arff", precision=PRECISION, explain=True)
    written = arff.loads((tmp_path / "out.arff").read_text())
    cells = pd.DataFrame(written["data"], columns=list(dict(written["attributes"])))
    expected = expected_of(model, rows[["text"]])
    assert cells["to_check"].tolist() == list(map("|".join, expected["to_check"]))
    assert dict(written["attributes"])["why"] == "STRING"
    assert cells["why"].str.startswith("=plumbing: tap").any()


def test_the_command_counts_the_tags_to_check(folder, tmp_path, capsys):
    model, output = folder / "lists.skml", tmp_path / "out.jsonl"
    arguments = f"predict {model} {folder}/new.csv -o {output} --precision {PRECISION} --explain"
    assert main(arguments.split()) == 0
    rows = list(map(json.loads, output.read_text().splitlines()))
    sure, doubtful = (sum(len(row[name]) for row in rows) for name in ("predicted", "to_check"))
    none = sum(not row["predicted"] for row in rows)
    assert doubtful and capsys.readouterr().out == (
        f"Predicted {sure} tags for 30 rows ({none} got none), left {doubtful} to check, "
        f"and wrote {output}\n"
    )


def test_an_unsupported_precision_is_refused_before_any_row_is_read(folder, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "bad.parquet").write_text("damaged")
    for file, output in [("in/bad.parquet", "out.csv"), ("in", "out")]:
        with pytest.raises(ValueError, match="does not support a precision"):
            predict(folder / "lists.skml", tmp_path / file, tmp_path / output, precision=0.9999)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.parametrize(
    ("option", "column"), [({"precision": 0.5}, "to_check"), ({"explain": True}, "why")]
)
@pytest.mark.parametrize("suffix", ["svm", "mat", "fasttext"])
def test_a_format_without_room_points_to_csv(folder, tmp_path, suffix, option, column):
    file, model = tmp_path / f"rows.{suffix}", tmp_path / "model.skml"
    X = np.random.default_rng(0).normal(size=(150, 4))
    if suffix == "fasttext":
        model = folder / "lists.skml"
        file.write_text("the tap\n")
    else:
        y = (X[:, :3] > -0.5).astype(int)
        savemat(file, {"X": X, "y": y}) if suffix == "mat" else dump_svmlight_file(
            X, y, str(file), multilabel=True
        )
        train(file, model, missing_rate=0, untagged="empty")
    with pytest.raises(ValueError, match=rf"no place for the column '{column}'.*\.csv"):
        predict(model, file, tmp_path / f"out.{suffix}", **option)
    assert not (tmp_path / f"out.{suffix}").exists()
    predict(model, file, tmp_path / "out.csv", **option)
    assert column in pd.read_csv(tmp_path / "out.csv")


def test_a_column_of_the_same_name_is_not_replaced(folder, tmp_path):
    (tmp_path / "new.csv").write_text("text,Why\nthe tap,mine\n")
    with pytest.raises(ValueError, match="has a column 'Why' already"):
        predict(folder / "lists.skml", tmp_path / "new.csv", tmp_path / "out.csv", explain=True)
