"""``predict`` with a model that was fitted in Python. Python's answers are the reference."""

import json
from pathlib import Path

import arff
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import loadmat, savemat
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from skml_weaklabel import PropensityClassifier, WeakLabelWarning, load
from skml_weaklabel.cli import main
from skml_weaklabel.workflows import load_model, predict, save_model

pytestmark = pytest.mark.filterwarnings("error::skml_weaklabel.WeakLabelWarning")

X = np.random.default_rng(0).normal(size=(120, 5)).round(3)
Y = (X[:, :3] > 0.2).astype(int)
FEATURES, LABELS = list("abcde"), ["red", "green", "blue"]
NUMBERS = pd.DataFrame(X, columns=FEATURES)
NAMED_Y = pd.DataFrame(Y, columns=LABELS)
TEXTS = [" ".join(["the", "flat", *np.array(["tap", "boiler", "door"])[y == 1]]) for y in Y]
MIXED = pd.DataFrame(
    {
        "id": range(120),
        "colour": np.where(Y[:, 0], "Warm", "cold"),
        "is_new": Y[:, 1] == 1,
        "floor": pd.Categorical(np.where(Y[:, 2], 1.0, 2.5)),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta((X[:, 1] * 50).round(), "D"),
        "size": np.where(X[:, 4] > 1, np.nan, X[:, 3]),
        "note": [f"seen in the {room} today" for room in ["hall", "flat", "yard"] * 40],
    }
)
FITS = {
    "matrix": (X, Y),
    "sparse": (sparse.csr_matrix(X), Y),
    "named labels": (X, NAMED_Y),
    "numbered labels": (X, pd.DataFrame(Y, columns=[10, 20, 30])),
    "numbers": (NUMBERS, NAMED_Y),
    "texts": (TEXTS, NAMED_Y),
    "mixed": (MIXED, NAMED_Y),
}


class Saved:
    def __init__(self, X, y, path):
        save_model(PropensityClassifier(random_state=0, missing_rate=0).fit(X, y), path)
        # A file has stand-ins for the training rows, so its probabilities are its own.
        self.path, classifier = path, load_model(path)
        self.tags = [list(map(str, row)) for row in classifier.predict_tags(X)]
        self.best = classifier.predict_top_k(X, 1)[1].ravel().astype(float).round(4).tolist()
        assert len(set(map(tuple, self.tags))) > 3

    def check(self, file, **options):
        output = file.with_name("out.csv")
        result = predict(self.path, file, output, top_k=1, chunk_rows=50, overwrite=True, **options)
        table = pd.read_csv(output, dtype={"predicted": str}, keep_default_na=False)
        assert list(map(tags_in, table["predicted"])) == self.tags
        assert table["top_1_probability"].tolist() == self.best
        assert result.counts.sum() == sum(map(len, self.tags))

    def refuses(self, file, message, output="out.csv", **options):
        with pytest.raises(ValueError, match=message):
            predict(self.path, file, file.with_name(f"refused-{output}"), **options)
        assert not file.with_name(f"refused-{output}").exists()


def tags_in(cell):
    return json.loads(cell) if cell.startswith("[") else list(filter(None, cell.split("|")))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    return {name: Saved(*data, folder / f"{name}.skml") for name, data in FITS.items()}


@pytest.fixture(autouse=True)
def in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(frame, name, relation="rows", **options):
    path = Path(name)
    if path.suffix == ".arff":
        kinds = {"f": "NUMERIC", "i": "NUMERIC", "O": "STRING"}
        attributes = [
            (
                name,
                list(cells.cat.categories)
                if cells.dtype == "category"
                else kinds[cells.dtype.kind],
            )
            for name, cells in frame.items()
        ]
        rows = frame.astype(object).to_numpy().tolist()
        path.write_text(arff.dumps({"relation": relation, "attributes": attributes, "data": rows}))
    elif path.suffix == ".parquet":
        frame.to_parquet(path)
    else:
        frame.to_csv(path, index=False, **options)
    return path


def svm(X, **options):
    dump_svmlight_file(X, Y, "rows.svm", multilabel=True, **options)
    return Path("rows.svm")


def mat(**variables):
    savemat("rows.mat", variables)
    return Path("rows.mat")


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet", "rows.arff"])
def test_named_numbers_are_matched_in_any_order_and_letter_case(saved, name):
    rows = NAMED_Y.join(NUMBERS[FEATURES[::-1]].rename(columns=str.upper))
    saved["numbers"].check(written(rows, name))
    saved["numbers"].refuses(written(rows.drop(columns="C"), name), "'c'")


@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
def test_mixed_columns_need_no_identifier(saved, name):
    saved["mixed"].check(written(MIXED.iloc[:, :0:-1], name))


@pytest.mark.parametrize("name", ["rows.csv", "rows.arff"])
def test_texts_are_the_column_text_or_the_only_one_or_the_named_one(saved, name):
    rows = pd.DataFrame({"id": range(120), "note": MIXED["note"], "body": TEXTS})
    saved["texts"].check(written(rows.rename(columns={"body": "Text"}), name))
    saved["texts"].check(written(rows.drop(columns="note"), name))
    saved["texts"].refuses(written(rows, name), "one column of text.*Name that column with text=")
    saved["texts"].check(written(rows, name), text="body")


def test_lists_are_real_where_the_format_holds_them(saved):
    predict(saved["numbered labels"].path, written(NUMBERS, "rows.parquet"), "out.parquet", top_k=1)
    table = pd.read_parquet("out.parquet")
    assert list(map(list, table["predicted"])) == saved["numbered labels"].tags
    assert set(table["top_1"]) == {"10", "20", "30"}


@pytest.mark.parametrize("model", ["matrix", "sparse", "named labels", "numbered labels"])
def test_a_matrix_is_found_in_every_format(saved, model):
    saved[model].check(written(NUMBERS.assign(id=range(120), tags="red|blue"), "rows.csv"))
    saved[model].check(written(pd.DataFrame(X), "numbered.csv"))
    saved[model].check(written(NAMED_Y.join(NUMBERS), "rows.arff", relation="rows: -C 3"))
    saved[model].check(written(NUMBERS, "bare.arff"))
    saved[model].check(svm(X, zero_based=True))
    saved[model].check(svm(X, zero_based=False))
    saved[model].check(mat(X=X))
    saved[model].check(mat(data=X.T, target=Y.T))


def test_what_load_gave_is_found_again(tmp_path):
    rows = NUMBERS.assign(
        kind=pd.Categorical(np.array(["x", "y", "z"])[Y[:, 0] + Y[:, 1]]),
        name=pd.Categorical([f"n{i}" for i in range(120)]),
    )
    file = written(rows.join(NAMED_Y), "rows.arff", relation="rows: -C -3")
    data = load(file)
    assert data.X.shape[1] == 8
    Saved(pd.DataFrame(data.X, columns=data.feature_names), data.y, tmp_path / "named").check(file)
    model = Saved(data.X, data.y, tmp_path / "bare")
    model.check(file)
    predict(model.path, file, "out.arff")
    assert load("out.arff").label_names == LABELS


def test_a_frame_that_load_gave_is_found_in_an_arff_file(tmp_path):
    rows = NUMBERS.assign(body=TEXTS, kind=pd.Categorical(MIXED["colour"]))
    file = written(NAMED_Y.join(rows), "rows.arff", relation="rows: -C 3")
    Saved(load(file).X, Y, tmp_path / "model").check(file)


def test_a_label_file_may_name_labels_that_new_rows_lack(saved):
    labels = "".join(f'<label name="{name}"/>' for name in LABELS)
    Path("rows.xml").write_text(f"<labels>{labels}</labels>")
    saved["matrix"].check(written(NUMBERS.join(NAMED_Y), "rows-test.arff"))
    saved["matrix"].check(written(NUMBERS, "rows-new.arff"))


@pytest.mark.parametrize("name", ["rows.csv", "rows.arff"])
def test_labels_are_known_by_name_or_have_to_be_named(saved, name):
    file = written(NAMED_Y.join(NUMBERS), name)
    saved["named labels"].check(file)
    saved["matrix"].refuses(file, f"{name}: the model needs 5 features.*has 8.*labels=")
    saved["matrix"].check(file, labels=LABELS)
    assert (
        main(
            [
                "predict",
                str(saved["matrix"].path),
                name,
                "-o",
                "a.csv",
                "--ignore",
                "red,green,blue",
            ]
        )
        == 0
    )


def test_a_known_identifier_or_label_does_not_make_up_the_count(saved):
    rows = NUMBERS[FEATURES[:4]]
    saved["matrix"].refuses(written(rows.assign(id=range(120)), "a.csv"), r"4 .*'id' \(identifier")
    saved["named labels"].refuses(written(rows.assign(red=1), "a.arff"), r"4 .*'red' \(labels")


@pytest.mark.parametrize("name", ["rows.csv", "rows.arff"])
@pytest.mark.parametrize(
    ("rows", "doubt"),
    [
        (NUMBERS[["a", "b"]].join(NAMED_Y), "'red', 'green', 'blue' may be labels"),
        (NUMBERS[FEATURES[:4]].assign(n=range(120)), "'n' looks like an identifier"),
    ],
)
def test_a_count_that_may_be_right_by_chance_is_a_warning(saved, name, rows, doubt):
    with pytest.warns(WeakLabelWarning, match=doubt):
        predict(saved["matrix"].path, written(rows, name), "out.csv")


def test_a_first_row_of_numbers_is_not_lost_as_a_header(saved):
    file = written(NUMBERS[:2], "rows.csv", header=False)
    saved["matrix"].refuses(file, "header_row=0")
    predict(saved["matrix"].path, file, "out.jsonl", header_row=0)
    assert pd.read_json("out.jsonl", lines=True)["predicted"].tolist() == saved["matrix"].tags[:2]


def test_columns_that_cannot_be_known_are_refused(saved):
    matrix = saved["matrix"]
    matrix.refuses(written(NUMBERS.assign(e=MIXED["colour"]), "a.csv"), "'e' is read as category")
    matrix.refuses(svm(np.hstack([X, X])), "needs 5 features.* has 10")
    matrix.refuses(svm(X[:, :4]), "has 4.*first_index=0")
    assert predict(matrix.path, svm(X[:, :4]), "out.csv", first_index=0).rows == 120
    matrix.refuses(mat(X=X[:5, :4]), "features_in='rows'")
    matrix.refuses(mat(A=X[:, :4], B=(X > 0) * 1), "'B' .* looks like labels")
    for file in (svm(X), mat(X=X)):
        saved["numbers"].refuses(file, "needs the columns 'a'.*as a table")
        saved["texts"].refuses(file, "needs the columns 'text'")
    saved["numbers"].refuses(written(NUMBERS, "a.csv"), "Leave out labels=", labels="a")


def test_libsvm_and_matlab_files_get_their_own_kind_of_labels(saved):
    model = saved["numbered labels"]
    predict(model.path, svm(X), "out.svm")
    labels = load_svmlight_file("out.svm", multilabel=True)[1]
    assert [[str(int(label)) for label in row] for row in labels] == model.tags
    saved["named labels"].refuses(svm(X), "only whole numbers.*'red'", output="out.svm")
    predict(model.path, mat(X=X), "out.mat")
    expected = [[name in row for name in ("10", "20", "30")] for row in model.tags]
    assert np.array_equal(loadmat("out.mat")["predicted"], expected)
