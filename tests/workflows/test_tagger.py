"""What load_model returns reads rows as train did, in whatever form they come."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from skml_weaklabel import PropensityClassifier, load
from skml_weaklabel.workflows import load_model, predict, save_model, train

from ..stored_samples import STORED


def chances(model, X):
    return model.predict_proba(X).toarray()


@pytest.fixture(scope="module")
def german(trained, tmp_path_factory):
    """A table as a German spreadsheet saves it, its cells as text, and its tagger."""
    folder, rng = tmp_path_factory.mktemp("german"), np.random.default_rng(0)
    table = pd.read_csv(trained[0] / "tickets.csv", keep_default_na=False)
    is_heating = table["tags"].str.contains("heating")
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=125), "D")
    table["opened"] = days.strftime("%d.%m.%Y")
    table["cost"] = [f"{cost:.2f}".replace(".", ",") for cost in rng.random(125) + 5 * is_heating]
    table["wing"] = rng.choice(["007", "East"], 125)
    table.to_csv(folder / "table.csv", sep=";", index=False)
    train(folder / "table.csv", folder / "tagger.skml")
    return folder, table.astype(str), load_model(folder / "tagger.skml")


FORMS = {
    "frame": lambda table: table,
    "polars": lambda table: pl.DataFrame(table.to_dict("list")),
    "dicts": lambda table: table.to_dict("records"),
    "columns": lambda table: table.to_dict("list"),
    "capitals": lambda table: table.rename(columns=str.upper).iloc[:, ::-1],
    "typed": lambda table: table.assign(
        opened=pd.to_datetime(table["opened"], dayfirst=True),
        cost=table["cost"].str.replace(",", ".").astype(float),
    ),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_the_training_rows_are_read_as_their_file_was(german, form):
    folder, table, model = german
    assert model.columns == {"text": "text", "opened": "date", "cost": "number", "wing": "category"}
    expected = chances(model._classifier(), load(folder / "table.csv").X)
    np.testing.assert_array_equal(chances(model, form(table)), expected)


def test_a_row_alone_is_read_in_the_training_files_conventions(german):
    _, table, model = german
    row = table.iloc[0].to_dict() | {"opened": "01.02.2024", "cost": "5,250"}
    plain = row | {"opened": "2024-02-01", "cost": 5.25}
    for alone in (row, pd.Series(row), [row]):
        np.testing.assert_array_equal(chances(model, alone), chances(model, plain))
    other = load_model(german[0] / "tagger.skml", date_order="month-first", decimal=".")
    expected = chances(model, row | {"opened": "2024-01-02", "cost": 5250})
    np.testing.assert_array_equal(chances(other, row), expected)
    assert (expected != chances(model, row)).any()


def test_python_and_the_command_agree(german, tmp_path):
    folder, table, model = german
    predict(folder / "tagger.skml", folder / "table.csv", tmp_path / "out.csv", top_k=1)
    written = pd.read_csv(tmp_path / "out.csv", sep=";", keep_default_na=False, dtype=str)
    tagged = model.tag(table.set_axis(table["id"]), top_k=1)
    assert tagged["predicted"].str.join("|").tolist() == written["predicted"].tolist()
    assert tagged["top_1"].tolist() == written["top_1"].tolist()
    assert tagged.index.tolist() == table["id"].tolist()


@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, pd.NaT, "", "n/a"])
def test_gaps_are_missing_values(german, gap):
    _, table, model = german
    row = table.iloc[0].to_dict()
    np.testing.assert_array_equal(
        *(chances(model, row | {"opened": cell, "cost": cell}) for cell in (gap, None))
    )


def test_strings_are_rows_of_a_text_model(trained):
    model, texts = load_model(trained[0] / "tagger.skml"), ["The tap drips", "A cold radiator"]
    for rows in (texts, tuple(texts), pd.Series(texts), np.array(texts), {"Text": texts}):
        assert model.predict_tags(rows) == [["plumbing"], ["heating"]]
    assert model.predict_tags(texts[0]) == model.predict_tags({"text": texts[0]}) == [["plumbing"]]
    assert pickle.loads(pickle.dumps(model)).predict_tags(texts[0]) == [["plumbing"]]


ROW = {"text": "a", "opened": None, "cost": 1, "wing": "East"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("The tap drips", "a text alone is not enough"),
        ([ROW, {"text": "a", "opened": None, "wing": "East"}], "Row 2.* no column 'cost'"),
        ([ROW, ROW | {"cost": "cheap"}], "Row 2.*'cheap' in the column 'cost' is no number"),
        ({name: [cell] for name, cell in ROW.items()} | {"cost": []}, "differ in length"),
        (pd.DataFrame([ROW]).drop(columns="wing"), "no column 'wing'"),
        (pd.DataFrame([ROW]).head(0), "no rows"),
    ],
)
def test_bad_rows_are_refused(german, rows, message):
    with pytest.raises(ValueError, match=message):
        german[2].predict_tags(rows)


def test_words_among_numbers_are_forgiven_as_in_training(german, tmp_path):
    table = german[1].assign(cost=["ask Ann", *german[1]["cost"][1:]])
    table.to_csv(tmp_path / "t.csv", sep=";", index=False)
    model = train(tmp_path / "t.csv", tmp_path / "m.skml", unreadable="empty").model
    emptied = table.head(1).assign(cost=None)
    np.testing.assert_array_equal(chances(model, table.head(1)), chances(model, emptied))


def test_an_arff_model_takes_attributes_by_name_and_its_matrix(tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"size": rng.random(80).round(3), "colour": rng.choice([*"rgb"], 80)})
    rows["open"] = rng.choice(["yes", "no"], 80)
    header = "@relation 'x: -C -2'\n@attribute size numeric\n@attribute colour {r,g,b}\n"
    header += "@attribute open {yes,no}\n@attribute a {0,1}\n@attribute b {0,1}\n@data\n"
    cells = rows.assign(a=1 * (rows["colour"] != "g"), b=1 * (rows["open"] == "yes"))
    (tmp_path / "t.arff").write_text(header + cells.to_csv(header=False, index=False))
    result = train(tmp_path / "t.arff", tmp_path / "m.skml", untagged="empty")
    model, data = result.model, result.data
    for form in (rows, rows.to_dict("records"), pd.DataFrame(data.X, columns=data.feature_names)):
        np.testing.assert_array_equal(chances(model, form), chances(model, data.X))
    with pytest.raises(ValueError, match="'pink' is no value of 'colour'"):
        model.predict({"size": 1, "colour": "pink", "open": "no"})


def test_a_model_from_python_takes_dicts_too(weak, tmp_path):
    X = pd.DataFrame(weak[0]).add_prefix("size ")
    save_model(PropensityClassifier(random_state=0).fit(X, weak[1]), tmp_path / "m.skml")
    model = load_model(tmp_path / "m.skml")
    np.testing.assert_array_equal(
        chances(model, X.iloc[:, ::-1].to_dict("records")), chances(model, X)
    )


def test_a_file_of_format_1_reads_raw_rows_and_explains_but_has_no_precision():
    model = load_model(STORED / "model-1" / "tagger.skml")
    rows = pd.read_csv(STORED / "model-1" / "tagged.csv", dtype=str, keep_default_na=False)
    tagged = model.tag(rows, explain=True)
    assert tagged["predicted"].str.join("|").tolist() == rows["predicted"].tolist()
    assert any(reasons for row in tagged["why"] for reasons in row.values())
    with pytest.raises(ValueError, match="did not measure its precision"):
        model.predict_tags(rows, precision=0.5)
