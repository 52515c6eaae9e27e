"""A model file holds no training row."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from skml_weaklabel import PropensityClassifier
from skml_weaklabel._core.pooling import pooled_percentiles
from skml_weaklabel.dataset import make_digit_mosaics
from skml_weaklabel.metrics import f1_score
from skml_weaklabel.workflows import load_model, save_model, train

from ..stored_samples import STORED

SENTENCE = "Zyxwa Quokkaberg owes 918273645 for jujubes"
SALARY = 987654.25


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def arrays_in(path):
    return [np.load(io.BytesIO(data)) for name, data in members(path).items() if ".npy" in name]


def planted(tickets, n_rows, n_copies):
    table = pd.read_csv(tickets, keep_default_na=False).drop(columns="id").head(n_rows)
    table = table.assign(site=np.resize(["north", "south"], n_rows), cost=np.arange(n_rows) * 1.5)
    table.loc[: n_copies - 1, "text"] = SENTENCE
    table.loc[: n_copies - 1, ["site", "cost", "tags"]] = ["Vexmoor", SALARY, "urgent"]
    table.loc[0, "text"] = SENTENCE.upper() + "."
    return table


@pytest.mark.parametrize("n_copies", [1, 2], ids=["once", "sent twice"])
@pytest.mark.parametrize("n_rows", [40, 125])
@pytest.mark.parametrize("way", ["train", "save_model", "fitted again"])
def test_nothing_of_a_planted_row_is_in_the_file(trained, tmp_path, way, n_rows, n_copies):
    table, path = planted(trained[0] / "tickets.csv", n_rows, n_copies), tmp_path / "m.skml"
    if way == "train":
        table.to_csv(tmp_path / "planted.csv", index=False)
        train(tmp_path / "planted.csv", path, untagged="empty")
    else:
        model = PropensityClassifier()
        if way == "fitted again":
            model = load_model(trained[0] / "tagger.skml")
        model.set_params(random_state=0, roles={"site": "category"})
        save_model(model.fit(table.drop(columns="tags"), table["tags"].str.split("|")), path)

    content = b"".join(members(path).values()).lower()
    assert b"radiator" in content and b"north" in content
    for word in ["zyxwa", "quokkaberg", "owes", "918273645", "jujubes", "vexmoor"]:
        assert word.encode() not in content
    for piece in ["zyxw", "okka", "8273", "juju"]:
        assert piece.encode() not in content
    assert not any(np.isclose(array, SALARY, rtol=1e-4).any() for array in arrays_in(path))
    assert load_model(path).predict_tags(table.tail(1))


def test_no_row_of_numbers_is_in_the_file_which_tags_as_well(tmp_path):
    data = make_digit_mosaics(500, random_state=0)
    X, y = data.X + np.random.default_rng(0).normal(0, 0.01, data.X.shape), data.y
    model = PropensityClassifier(random_state=0).fit(X[:300], y[:300].astype(float))
    save_model(model, tmp_path / "m.skml")

    views = model._learner.views(X[:300])
    stored = [a for a in arrays_in(tmp_path / "m.skml") if a.shape[1:] == X.shape[1:]]
    assert len(stored) >= 3
    for rows in (views.given, views.weighted, views.levelled):
        among_rows = np.sort(cdist(rows, rows), axis=1)[:, 1]
        assert (cdist(rows, np.vstack(stored)).min(axis=1) > 0.2 * among_rows).all()
    before, after = (
        f1_score(y[300:], own.predict(X[300:])) for own in (model, load_model(tmp_path / "m.skml"))
    )
    assert after > before - 0.02 > 0.7


@pytest.mark.parametrize("others", [0.0, np.nan])
@pytest.mark.parametrize(("form", "n_rows"), [("table", 40), ("table", 120), ("matrix", 120)])
def test_a_nearly_empty_column_does_not_give_its_number_away(tmp_path, form, n_rows, others):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.random(n_rows), "payout": [SALARY] + [others] * (n_rows - 1)})
    y = pd.DataFrame({"small": X["size"] < 0.5, "large": X["size"] > 0.5})
    roles = dict.fromkeys(X, "number") if form == "table" else None
    save_model(PropensityClassifier(roles=roles, random_state=0).fit(X, y), tmp_path / "m.skml")
    stored = np.concatenate([array.ravel() for array in arrays_in(tmp_path / "m.skml")])
    for n_averaged in (1, 2, 3, 4, 5, n_rows):
        assert not np.isclose(stored, SALARY / n_averaged, rtol=1e-4).any()
    rows = [{"size": 0.1, "payout": others}, {"size": 0.9, "payout": 5}]
    small, large = load_model(tmp_path / "m.skml").predict_tags(rows)
    assert small == ["small"] and "large" in large


def test_a_model_that_holds_rows_is_not_written(tmp_path):
    with pytest.raises(ValueError, match=r"release 0\.2\.0, and holds training rows.*Fit it again"):
        save_model(load_model(STORED / "model-1" / "tagger.skml"), tmp_path / "m.skml")
    assert not list(tmp_path.iterdir())


@given(st.lists(st.integers(-1000, 1000), min_size=6, max_size=400))
def test_pooled_percentiles_lie_near_the_plain_ones(numbers):
    ordered = np.sort(numbers).astype(float)
    pooled = pooled_percentiles(np.array(numbers, dtype=float))
    places = np.rint(np.linspace(0, 1, 101) * (len(ordered) - 1)).astype(int)
    assert (np.diff(pooled) >= 0).all()
    assert (ordered[np.maximum(places - 4, 0)] <= pooled).all()
    assert (pooled <= ordered[np.minimum(places + 4, len(ordered) - 1)]).all()
    assert (pooled[-1] < ordered[-1]) or ordered[-3] == ordered[-1]
