"""A column of vectors in files, in every command and behind the server."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from fastapi.testclient import TestClient
from numpy.testing import assert_allclose, assert_array_equal

from skml_weaklabel.cli import main
from skml_weaklabel.dataset import load, save
from skml_weaklabel.web import tagging_app
from skml_weaklabel.workflows import load_model, train
from skml_weaklabel.workflows._answers.row_keys import row_keys
from skml_weaklabel.workflows._reviewing.cards import Cards
from skml_weaklabel.workflows._seen_rows import row_hashes

NAMES = np.array(["cat", "dog", "owl"])
VECTORS = np.random.default_rng(0).normal(size=(150, 8)).astype(np.float32)
TAGS = [NAMES[vector[:3] > 0.3].tolist() for vector in VECTORS]
#: A row with tags and no vector.
GAP = next(row for row in range(50, 150) if TAGS[row])
PRESENT = np.delete(VECTORS, GAP, axis=0)
CAT = [2.0, -2.0, -2.0, 0, 0, 0, 0, 0]


def written(path, cells=None, **more):
    cells = (
        [None if row == GAP else own.tolist() for row, own in enumerate(VECTORS)]
        if cells is None
        else cells
    )
    table = pd.DataFrame({"photo": cells, "tags": list(map("|".join, TAGS))[: len(cells)], **more})
    if path.suffix == ".jsonl":
        path.write_text("\n".join(map(json.dumps, table.to_dict("records"))))
    else:
        getattr(table, "to_" + path.suffix[1:].replace("xlsx", "excel"))(path, index=False)
    return path


@pytest.mark.parametrize(
    "suffix", ["csv", "parquet", "jsonl", pytest.param("xlsx", marks=pytest.mark.slow)]
)
def test_every_format_gives_the_same_rows(tmp_path, suffix):
    data = load(written(tmp_path / f"photos.{suffix}"))
    assert data.roles["photo"] == "vector" and data.X["photo"][GAP] is None
    assert_array_equal(np.stack(data.X["photo"].dropna()), PRESENT)
    save(data.take(np.arange(150)[::-1]), tmp_path / "again.csv")
    again = load(tmp_path / "again.csv")
    assert row_keys(again)[::-1] == row_keys(data)
    assert_array_equal(row_hashes(again.X)[::-1], row_hashes(data.X))
    assert Cards(data).card(0)["details"] == []


def test_long_vectors_that_differ_in_the_middle_are_other_rows(tmp_path):
    vectors = np.full((4, 1100), 0.5)
    vectors[:, 500] = range(4)
    data = load(written(tmp_path / "long.parquet", list(vectors)))
    assert len({key.partition("-")[0] for key in row_keys(data)}) == 4
    assert len(set(row_hashes(data.X))) == 4
    save(data, tmp_path / "long.arff")
    assert (tmp_path / "long.arff").read_text().count("0.5") == 4 * 1099
    with pytest.raises(ValueError, match=r"line 2.*'photo' was cut short.*ignore"):
        load(written(tmp_path / "long.csv", list(vectors)))


def test_a_vector_of_another_size_names_its_line(tmp_path):
    path = written(tmp_path / "ragged.csv", [*VECTORS[:20].tolist(), [0.5, 0.5]], size=range(21))
    with pytest.raises(ValueError, match=r"line 22.*has 2 numbers, but those before it have 8"):
        load(path)
    assert load(path, ignore="photo").feature_names == ["size"]


def test_the_labels_as_a_vector_are_no_feature(tmp_path):
    flags = (VECTORS[:, :3] > 0.3).astype(float).tolist()
    data = load(written(tmp_path / "photos.parquet", flags=flags))
    assert (data.roles["photo"], data.roles["flags"]) == ("vector", "ignored")


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    train(written(folder / "photos.csv"), folder / "m.skml", missing_rate=0)
    return folder / "m.skml"


@pytest.mark.slow
def test_a_tagger_takes_one_vector_or_many(model_file):
    tagger = load_model(model_file)
    for rows in ({"photo": CAT}, {"Photo": np.array(CAT)}, [{"photo": CAT}], {"photo": [CAT]}):
        assert tagger.predict_tags(rows) == [["cat"]]
    assert tagger.tag({"photo": CAT}, explain=True)["why"][0] == {"cat": ["photo"]}
    with pytest.raises(ValueError, match="has 2 numbers, but training's have 8"):
        tagger.predict_tags({"photo": [0.5, 0.5]})


@pytest.mark.slow
def test_the_model_file_holds_no_rows_vector(model_file):
    directions = VECTORS / np.linalg.norm(VECTORS, axis=1, keepdims=True)
    with zipfile.ZipFile(model_file) as archive:
        arrays = [np.load(archive.open(n)) for n in archive.namelist() if n.endswith(".npy")]
    rows = [row for own in arrays if own.ndim == 2 for row in (*own, *own.T) if len(row) == 8]
    rows = np.array([row for row in rows if row.any()], float)
    assert (rows @ directions.T / np.linalg.norm(rows, axis=1, keepdims=True)).max() < 0.999


@pytest.mark.slow
def test_the_server(model_file):
    with TestClient(tagging_app(model_file), base_url="http://127.0.0.1") as client:
        assert client.post("/predict", json={"photo": CAT}).json() == {"predicted": ["cat"]}
        assert client.post("/predict", json=[{"photo": None}]).status_code == 200
        for cell in ([0.5], ["a"] * 8, [[0.5], 1], [10**400] * 8, [{}] * 8, {"a": 1}, 3, True):
            assert client.post("/predict", json={"photo": cell}).status_code == 422
        assert '"items":{"type":"number"}' in client.get("/openapi.json").text


@pytest.mark.slow
def test_the_commands(model_file, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    written(tmp_path / "photos.parquet", size=np.arange(150) % 7)
    for command in [
        "describe photos.parquet",
        "recover photos.parquet -o completed.parquet --missing-rate 0.3",
        "suggest photos.parquet -o questions.csv --missing-rate 0.3",
        "audit photos.parquet -o audit.html",
        f"predict {model_file} photos.parquet -o tagged.parquet --explain",
        f"evaluate {model_file} photos.parquet --all-rows",
    ]:
        assert main(command.split()) == 0
    assert "vector      photo" in capsys.readouterr().out
    for name in ("completed.parquet", "tagged.parquet"):
        assert_allclose(np.stack(pd.read_parquet(name)["photo"].dropna()), PRESENT)
    assert {"photo", "size"} & set(pd.read_csv("questions.csv")) == {"size"}
