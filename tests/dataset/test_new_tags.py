"""Tags that no row of a file has, from the loaded data to the copy and back."""

import json
import pickle
import random
import warnings

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel.dataset import (
    Dataset,
    Tagged,
    layout_of,
    load,
    load_for_models,
    load_sample,
    new_tag_rule,
    prepare_copy,
    save,
    tag_file,
    with_new_tags,
)

from ..sampling import assert_same_as_whole, lowered, orders

pytestmark = pytest.mark.filterwarnings("ignore:Some cells with a new tag")

OLD = ["late", "damage", "refund", "billing"]
ROWS = [random.Random(row).sample(OLD, [1, 2, 0, 3, 1][row % 5]) for row in range(40)]
TEXTS = [f"the parcel number {row} did not come to our house" for row in range(len(ROWS))]
NAMES = ["urgent", "Urgent case", "NA", "none", "007", "0", "1", "true", "1.10", "=1+1", "-", "/"]
NAMES += ["[x]", "[1]", "[]", '["a', "(a", "b)", "<x>", "{x}", "#x", "it's", '"x"', "'a", "b'"]
NAMES += ["a, b", "a|b", "a;b", "a/b", "late/damage", "late refund", "late - x", "é日本🙂", "a\\"]


def table(cell, **options):
    return lambda: ({"text": TEXTS, "tags": list(map(cell, ROWS))}, options)


def in_slots(*names, **options):
    cells = {name: [[*row, "", "", ""][i] for row in ROWS] for i, name in enumerate(names)}
    return lambda: ({"text": TEXTS} | cells, options)


def row_per_tag():
    rows = [(f"r{i}", TEXTS[i], tag) for i, row in enumerate(ROWS) for tag in row or [""]]
    return dict(zip(["id", "text", "tags"], zip(*rows, strict=True), strict=True)), {}


def with_answers():
    rows = [(TEXTS[i], tag, ["reject", "accept"][tag in ROWS[i]]) for i in range(40) for tag in OLD]
    return dict(zip(["text", "tags", "answer"], zip(*rows, strict=True), strict=True)), {}


def scored(row):
    return [{"name": tag, "score": 0.9 if tag in row else 0.1} for tag in OLD]


def flags(row):
    return {tag: int(tag in row) for tag in OLD}


FILES = {
    "bars.csv": table("|".join),
    "bars.xlsx": table("|".join),
    "bars.parquet": table("|".join),
    "bars.tsv": table("|".join, sparse_labels=True),
    "stated.csv": table("::".join, tag_separator="::"),
    "commas.csv": table(", ".join),
    "semicolons.csv": table(lambda row: ";".join(row) or "NA"),
    "spaces.csv": table(" ".join),
    "slashes.csv": table("/".join),
    "dashes.csv": table(" - ".join),
    "single.csv": table(lambda row: "".join(row[:1])),
    "enclosed.csv": table(lambda row: "".join(f"<{tag}>" for tag in row)),
    "postgres.csv": table(lambda row: "{" + ",".join(row) + "}"),
    "numbers.csv": table(lambda row: str([OLD.index(tag) + 2 for tag in row])),
    "python.csv": table(repr),
    "numpy.csv": table(lambda row: str(np.array(row))),
    "lists.jsonl": table(list),
    "lists.parquet": table(list),
    "choices.jsonl": table(lambda row: row[0] if len(row) == 1 else {"choices": row}),
    "objects.jsonl": table(lambda row: [{"id": OLD.index(tag), "name": tag} for tag in row]),
    "objects.parquet": table(lambda row: [{"id": OLD.index(tag), "name": tag} for tag in row]),
    "scores.jsonl": table(scored, label_threshold=0.5),
    "mappings.jsonl": table(flags),
    "mappings.csv": table(lambda row: json.dumps(flags(row)), label_encoding="nan"),
    "yeses.jsonl": table(lambda row: dict.fromkeys(row, True)),
    "numbered.csv": in_slots("Tag 1", "Tag 2", "Tag 3", labels="Tag"),
    "listed.csv": in_slots("main", "second", "other", labels=["main", "second", "other"]),
    "rows.csv": row_per_tag,
    "rows.xlsx": row_per_tag,
    "answers.jsonl": with_answers,
    "lines.fasttext": table(list),
}


def written(path, make):
    """Write a table with pandas, and return the arguments that load it."""
    columns, options = make()
    frame = pd.DataFrame(columns)
    if path.suffix == ".fasttext":
        words = ([*(f"__label__{tag}" for tag in tags), text] for text, tags in frame.to_numpy())
        path.write_text("".join(" ".join(each) + "\n" for each in words))
    elif path.suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    elif path.suffix == ".parquet":
        frame.to_parquet(path)
    elif path.suffix == ".xlsx":
        pytest.importorskip("openpyxl")
        frame.to_excel(path, index=False)
    else:
        frame.to_csv(path, index=False, sep="\t" if path.suffix == ".tsv" else ",")
    return options


def copied(data, path, gained, **options):
    """Write a copy in which each row has gained some tags, and return its path."""
    rows = [[*old, *new] for old, new in zip(data.tags, gained, strict=True)]
    labels = np.array([[name in row for name in data.label_names] for row in rows], dtype=int)
    output = path.with_stem("copy")
    write = prepare_copy(data, path, output, overwrite=True, **options)
    write(sparse.csr_matrix(labels) if data.sparse_labels else labels)
    return output


def check_round_trip(path, options, data, names, rng):
    share = rng.choice([0.05, 0.3, 1])
    gained = [[name for name in names if rng.random() < share] for _ in data.tags]
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        output = copied(with_new_tags(data, names), path, gained)
    for notice in notices:
        if stated := str(notice.message).partition("tag_separator=")[2]:
            options = options | {"tag_separator": stated[1:-2]}
    expected = [{*old, *new} for old, new in zip(data.tags, gained, strict=True)]
    assert list(map(set, load(output, **options).tags)) == expected, names


@pytest.mark.slow
@pytest.mark.parametrize("file", FILES)
def test_any_name_that_the_rule_allows_comes_back_from_the_copy(tmp_path, file):
    path, rng = tmp_path / file, random.Random(file)
    options = written(path, FILES[file])
    data = load(path, **options)
    rule = new_tag_rule(data)
    drawn = {"".join(rng.choices("ab1 ,|;/#'\"[](){}<>\\=-:&", k=4)).strip() for _ in range(8)}
    names = [name for name in [*NAMES, *sorted(drawn - {*NAMES})] if not rule.fault(name)]
    unforeseen = {name for name in NAMES if set(name).isdisjoint(rule.forbidden)} - set(names)
    assert unforeseen == ({"NA"} if file == "semicolons.csv" else set())
    rng.shuffle(names)
    while names:
        count = rng.randint(1, 3)
        check_round_trip(path, options, data, names[:count], rng)
        del names[:count]


@pytest.mark.parametrize("file", FILES)
def test_a_plain_name_needs_no_notice_and_a_model_can_use_it(tmp_path, file):
    path = tmp_path / file
    options = written(path, FILES[file])
    data = pickle.loads(pickle.dumps(with_new_tags(load(path, **options), ["urgent"])))
    gained = [["urgent"] * (row % 3 == 0) for row in range(len(ROWS))]
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        output = copied(data, path, gained)
    layout = json.loads(json.dumps(layout_of(data)))
    found = load_for_models(output, [layout], **options).data.tags
    assert [["urgent"] * ("urgent" in tags) for tags in found] == gained

    predicted = tmp_path / "predicted.csv"
    tag_file(layout, path, predicted, lambda X: Tagged([["urgent"]] * len(X)))
    assert pd.read_csv(predicted)["predicted"].str.contains("urgent").all()


@pytest.mark.parametrize("file", [file for file in FILES if not file.endswith("fasttext")])
def test_an_added_column_has_the_new_tags(tmp_path, file):
    path = tmp_path / file
    options = written(path, FILES[file])
    data = with_new_tags(load(path, **options), ["urgent", "none"])
    gained = [[["urgent"], ["none"], [], ["none", "urgent"]][row % 4] for row in range(len(ROWS))]
    with warnings.catch_warnings(record=True) as notices:
        warnings.simplefilter("always")
        output = copied(data, path, gained, added_column="added")
    assert "taken for a feature" in str(notices[0].message)
    assert load(output, **options).tags == data.tags
    reading = {"tag_separator": layout_of(data)["tag_style"]["separator"] or " "}
    reading |= {"row_per_tag": False, "id_columns": [], "text": "text", "label_threshold": 0.5}
    if file == "answers.jsonl":
        found = pd.read_json(output, lines=True)["added"].dropna().tolist()
        assert found[:4] == ["urgent", "none", "", "urgent|none"]
    else:
        found = load(output, labels="added", **reading).tags
        assert list(filter(None, found)) == list(filter(None, gained))


def test_only_a_cell_that_would_be_misread_becomes_a_list(tmp_path):
    path = tmp_path / "a.csv"
    written(path, FILES["bars.csv"])
    gained = [[] for _ in ROWS]
    gained[2], gained[7], gained[0] = ["none"], ["urgent"], ["urgent"]
    with pytest.warns(UserWarning, match="written as lists"):
        output = copied(with_new_tags(load(path), ["none", "urgent"]), path, gained)
    expected = list(map("|".join, ROWS))
    expected[2], expected[7], expected[0] = '["none"]', "urgent", f"{ROWS[0][0]}|urgent"
    assert pd.read_csv(output, keep_default_na=False)["tags"].tolist() == expected


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize(("encoding", "unknown"), [("positive_only", 0), ("nan", np.nan)])
def test_a_new_label_is_unknown_and_the_data_stays(is_sparse, encoding, unknown):
    y = np.array([[1, 0], [0, 1]])
    data = Dataset([[1], [2]], y, label_encoding=encoding, sparse_labels=is_sparse)
    wider = with_new_tags(data, ["b", "a"])
    np.testing.assert_array_equal(to_dense(wider.y), np.hstack([y, np.full((2, 2), unknown)]))
    assert (wider.label_names, wider.label_encoding) == (["y0", "y1", "b", "a"], encoding)
    assert data.label_names == ["y0", "y1"] and data.y.shape == (2, 2)


def test_a_sample_and_its_batches_gain_the_tags(tmp_path):
    path = tmp_path / "orders.csv"
    orders().to_csv(path, index=False)
    with lowered():
        sample = load_sample(path)
    wider = sample.with_new_tags(["urgent"]).with_new_tags(["lost"])
    assert_same_as_whole(wider, with_new_tags(load(path), ["urgent", "lost"]))
    assert_same_as_whole(sample, load(path))


def test_save_writes_new_tags(tmp_path):
    path = tmp_path / "a.csv"
    written(path, FILES["commas.csv"])
    data = with_new_tags(load(path), ["none"])
    data.y[:5, -1] = 1
    save(data, tmp_path / "b.csv")
    assert list(map(set, load(tmp_path / "b.csv").tags)) == list(map(set, data.tags))


@pytest.mark.parametrize(
    ("names", "fault"),
    [
        ([""], "is empty"),
        ([" a"], "space at an end"),
        (["a\nb"], "cannot hold"),
        (["a;b"], "cannot hold ';'"),
        (["LATE"], "read as 'late'"),
        (["late."], "read as 'late'"),
        (["a", "A"], "read as 'a'"),
        (["na"], "has no tag"),
        (["no tags"], "has no tag"),
    ],
)
def test_a_name_that_would_be_misread_is_refused(tmp_path, names, fault):
    written(tmp_path / "a.csv", FILES["semicolons.csv"])
    with pytest.raises(ValueError, match=fault):
        with_new_tags(load(tmp_path / "a.csv"), names)


@pytest.mark.parametrize(
    ("file", "make", "way_out"),
    [
        ("a.csv", lambda: ({"text": TEXTS, "tags": [0, 1] * 20}, {}), "column of zeros"),
        ("a.jsonl", table(lambda row: list(flags(row).values())), "fixed place"),
        ("a.parquet", table(flags), "fixed place"),
        ("a.parquet", table(lambda row: [OLD.index(tag) + 2 for tag in row]), "as names"),
    ],
)
def test_a_table_without_room_refuses(tmp_path, file, make, way_out):
    written(tmp_path / file, make)
    data = load(tmp_path / file)
    assert way_out in new_tag_rule(data).refusal
    assert with_new_tags(data, []) is data
    with pytest.raises(ValueError, match=way_out):
        with_new_tags(data, ["007"])


def test_a_file_that_is_no_table_refuses(tmp_path):
    save(Dataset([[1], [2]], [[1, 0], [0, 1]]), tmp_path / "a.arff")
    (tmp_path / "a.svm").write_text("0 1:1\n1 1:2\n")
    for name in ("a.arff", "a.svm"):
        with pytest.raises(ValueError, match="fixed set of labels"):
            with_new_tags(load(tmp_path / name), ["urgent"])
