"""Completing, predicting and saving keep every other cell and type, as other libraries see."""

import io
import json
import pickle
from dataclasses import replace
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from skml_weaklabel import load
from skml_weaklabel.dataset import Tagged, layout_of, prepare_copy, read_strings, save, tag_file

from .samples import relabelled, written
from .typed_tables import JSON_TEXTS, N_ROWS, SHEET_CELLS, arrow_columns

pytestmark = pytest.mark.filterwarnings("error::skml_weaklabel.WeakLabelWarning")
TEXTS, TAGS = ["first note", "second note", "third note"], ["ant", "bee", "ant"]
COMPLETED = np.array([[1, 1], [0, 1], [1, 0]])
FEW = settings(max_examples=12, suppress_health_check=list(HealthCheck))


def copies_of(path, **options):
    """Return the files that completing, adding a column, predicting and saving write."""
    data = load(path, **options)
    outputs = [
        path.with_stem(name) for name in ("completed", "added", "predicted", "saved", "mended")
    ]
    prepare_copy(data, path, outputs[0], overwrite=True)(COMPLETED)
    prepare_copy(data, path, outputs[1], overwrite=True, added_column="new")(COMPLETED)
    layout = layout_of(data, unused=data.feature_names[1:])
    tag_file(layout, path, outputs[2], lambda X: Tagged([["ant"]] * len(X)), chunk_rows=2)
    save(data, outputs[3])
    save(replace(data, y=COMPLETED), outputs[4])
    assert load(outputs[0], like=data).y.tolist() == load(outputs[4], like=data).y.tolist()
    assert load(outputs[0], like=data).y.tolist() == COMPLETED.tolist()
    return outputs


def read_if_possible(reader, path, name):
    """Return a column as a library reads it, or the kind of error that it has for this type."""
    try:
        return reader(path, columns=[name])
    except BaseException as error:  # polars fails with a panic.
        return type(error)


def assert_parquet_is_kept(path, output, names):
    old, new = (pq.read_table(each, columns=names) for each in (path, output))
    assert new.equals(old) and new.schema.types == old.schema.types
    stored = [[str(column) for column in pq.ParquetFile(each).schema] for each in (path, output)]
    assert stored[1][: len(stored[0])] == stored[0]
    for name in names:
        for reader in (pd.read_parquet, pl.read_parquet):
            old, new = (read_if_possible(reader, each, name) for each in (path, output))
            if isinstance(old, type):
                assert new is old
                continue
            # pandas finds no nested NaN equal to itself.
            assert new.equals(old) or repr(new[name].tolist()) == repr(old[name].tolist())
            assert list(new.dtypes) == list(old.dtypes)


@pytest.mark.slow
@settings(FEW, max_examples=6, phases=[Phase.generate])
@given(st.tuples(*arrow_columns()))
def test_parquet_of_every_type(tmp_path_factory, arrays):
    others = {
        f"other {chr(97 + i // 26)}{chr(97 + i % 26)}": array for i, array in enumerate(arrays)
    }
    path = tmp_path_factory.mktemp("types") / "t.parquet"
    pq.write_table(pa.table({"text": TEXTS, "tags": TAGS} | others), path)
    for output in copies_of(path, id_columns=[], unreadable="empty"):
        assert_parquet_is_kept(path, output, list(others))
    save(load(path, id_columns=[], unreadable="empty").take([2, 0]), output)
    expected = pq.read_table(path)
    assert pq.read_table(output).equals(pa.concat_tables([expected[2:], expected[:1]]))


def test_sparks_times_stay_as_they_are(tmp_path):
    never = datetime(9999, 12, 31)
    table = pa.table(
        {
            "text": TEXTS,
            "tags": TAGS,
            "until": pa.array([never, datetime(1, 1, 2), None], pa.timestamp("us")),
            "exact": pa.array([1, 2, 3], pa.timestamp("ns")),
            "nested": [[never], [], None],
        }
    )
    pq.write_table(table, path := tmp_path / "t.parquet", flavor="spark")
    assert load(path).X["until"][0] == never
    for output in copies_of(path):
        assert_parquet_is_kept(path, output, ["until", "exact", "nested"])
        result = pq.read_table(output, coerce_int96_timestamp_unit="us")
        assert (result["until"][0].as_py(), result["nested"][0].as_py()) == (never, [never])


def test_the_last_second_of_9999_in_an_eastern_zone(tmp_path):
    until = pa.array([datetime(9999, 12, 31, 23, 59, 59)] * 3).cast(
        pa.timestamp("us", "Europe/Berlin")
    )
    pq.write_table(
        pa.table({"text": TEXTS, "tags": TAGS, "until": until}), path := tmp_path / "t.parquet"
    )
    assert load(path).X["until"][0] == datetime(9999, 12, 31, 23, 59, 59)
    for output in copies_of(path):
        assert_parquet_is_kept(path, output, ["until"])


@pytest.mark.parametrize(
    "tags",
    [
        pl.Series(TAGS, dtype=pl.Enum(["bee", "ant", "gr\u00fcn;"])),
        pl.Series(TAGS, dtype=pl.Categorical),
        pl.Series([[tag] for tag in TAGS], dtype=pl.List(pl.Enum(["bee", "ant"]))),
    ],
)
def test_polars_reads_its_own_types_of_tags(tmp_path, tags):
    pl.DataFrame({"text": TEXTS, "tags": tags}).write_parquet(path := tmp_path / "t.parquet")
    result = pl.read_parquet(relabelled(path, COMPLETED))["tags"]
    assert result.to_list()[0] in ("ant|bee", ["ant", "bee"])
    assert (result.to_list()[1:], result.dtype.base_type()) == (
        tags.to_list()[1:],
        tags.dtype.base_type(),
    )


def test_a_small_dictionary_grows_for_new_tags(tmp_path):
    names = [f"t{i}" for i in range(100)] * 2
    tags = pa.array(names, pa.dictionary(pa.int8(), pa.string()))
    pq.write_table(
        pa.table({"size": np.arange(200.0), "tags": tags}), path := tmp_path / "t.parquet"
    )
    y = load(path).y | (np.arange(200)[:, None] // 100 == np.arange(100))
    np.testing.assert_array_equal(load(relabelled(path, y)).y, y)


@pytest.mark.slow
@FEW
@given(st.lists(st.lists(SHEET_CELLS, min_size=N_ROWS, max_size=N_ROWS), min_size=4, max_size=8))
def test_a_workbook_of_every_type(tmp_path_factory, columns):
    names = [f"other {chr(97 + i)}" for i in range(len(columns))]
    book = openpyxl.Workbook()
    for row in [("text", "tags", *names), *zip(TEXTS, TAGS, *columns, strict=True)]:
        book.active.append(row)
    book.save(path := tmp_path_factory.mktemp("types") / "t.xlsx")

    def cells(file):
        rows = openpyxl.load_workbook(file).active.iter_rows(min_col=3, max_col=2 + len(names))
        return [(cell.value, cell.data_type, cell.number_format) for row in rows for cell in row]

    for output in copies_of(path, id_columns=[], unreadable="empty"):
        assert cells(output) == cells(path)
        pd.testing.assert_frame_equal(pd.read_excel(output)[names], pd.read_excel(path)[names])


@FEW
@given(st.lists(JSON_TEXTS, min_size=N_ROWS, max_size=N_ROWS), st.booleans())
def test_json_of_every_type(tmp_path_factory, values, is_array):
    rows = [
        f'{{"other": {value}, "text": "{text}", "tags": ["{tag}"]}}'
        for value, text, tag in zip(values, TEXTS, TAGS, strict=True)
    ]
    content = f"[{', '.join(rows)}]" if is_array else "\n".join(rows)
    path = written(tmp_path_factory.mktemp("types"), content, "t.json")
    for output in copies_of(path, ignore="other"):
        text = output.read_text()
        assert all(row.partition(', "tags"')[0] in text for row in rows)
        assert len(json.loads(text if is_array else f"[{','.join(text.splitlines())}]")) == N_ROWS


EXPORT = """id;text;big;phone;version;at;price;secret;tags
1;first note;9007199254740993;+447946000010;1.10;2024-03-01T23:00:00+02:00;1.234,50;x y;ant
2;second note;7;+447946000011;1.1;2024-03-02T01:00:00-05:00;2,00;007;bee
3;third note;;+447946000012;2.0;2024-03-03T00:00:00Z;;;ant
"""


def export(folder, name="export.csv"):
    return load(written(folder, EXPORT, name), ignore="secret")


def test_a_csv_is_saved_as_it_was_even_over_itself(tmp_path):
    data = pickle.loads(pickle.dumps(export(tmp_path)))
    for output in copies_of(tmp_path / "export.csv", ignore="secret"):
        for read in (pd.read_csv, lambda file, sep: pl.read_csv(file, separator=sep).to_pandas()):
            old, new = (read(file, sep=";") for file in (io.StringIO(EXPORT), output))
            pd.testing.assert_frame_equal(new.iloc[:, :8], old.iloc[:, :8])
    (tmp_path / "export.csv").write_text("gone")
    save(data, tmp_path / "export.csv")
    assert (tmp_path / "export.csv").read_text() == EXPORT


def test_some_rows_are_saved_as_they_were(tmp_path):
    data = export(tmp_path)
    save(data.take([2]).stack(data.take([0])), tmp_path / "part.csv")
    header, *lines = EXPORT.splitlines()
    assert (tmp_path / "part.csv").read_text().splitlines() == [header, lines[2], lines[0]]


@pytest.mark.parametrize("suffix", ["tsv", "jsonl", "parquet", "xlsx"])
def test_another_format_gets_every_value(tmp_path, suffix):
    data = export(tmp_path)
    save(data, output := tmp_path / f"t.{suffix}")
    old, new = read_strings(tmp_path / "export.csv"), read_strings(output)
    same = ["id", "text", "big", "phone", "version", "at", "secret"]
    assert new[same].to_numpy().tolist() == old[same].to_numpy().tolist()
    assert new["price"].tolist() == ["1234.5", "2", ""]
    again = load(output, ignore="secret")
    pd.testing.assert_frame_equal(again.X, data.X)
    assert again.tags == data.tags


def test_two_files_are_saved_as_one(tmp_path):
    train = export(tmp_path)
    row = {"ID": 9, "text": "new", "big": 1, "phone": "+1", "version": 3, "at": "2024-01-01"}
    row |= {"price": 1.5, "more": {"a": [1]}, "tags": ["bee"]}
    test = load(written(tmp_path, json.dumps(row), "t.jsonl"), like=train)
    save(train.stack(test).take([3, 0]), tmp_path / "both.jsonl")
    first, second = map(json.loads, (tmp_path / "both.jsonl").read_text().splitlines())
    assert (first["id"], first["more"], first["tags"]) == (9, {"a": [1]}, ["bee"])
    assert (second["price"], second["secret"], second["tags"]) == (1234.5, "x y", ["ant"])


def test_what_was_changed_is_saved_as_changed(tmp_path):
    data = export(tmp_path)
    X = data.X.assign(text=data.X["text"].str.upper(), extra=[1, 2, 3]).drop(columns="phone")
    roles = {name: role for name, role in data.roles.items() if name != "secret"}
    save(replace(data, X=X, y=COMPLETED, roles=roles), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().splitlines()[:2] == [
        "id;text;big;version;at;price;tags;extra",
        "1;FIRST NOTE;9007199254740993;1.10;2024-03-01T23:00:00+02:00;1.234,50;ant|bee;1",
    ]


def test_unknown_labels_get_a_column_each(tmp_path):
    data = replace(export(tmp_path), y=[[1, np.nan], [0, 1], [1, 0]], label_encoding="nan")
    save(data, tmp_path / "t.csv")
    np.testing.assert_array_equal(load(tmp_path / "t.csv", labels=["ant", "bee"]).y, data.y)
    assert read_strings(tmp_path / "t.csv")["secret"].tolist() == ["x y", "007", ""]


@pytest.mark.parametrize("rows", [[2, 1, 0], [0, 1]])
def test_ignored_columns_are_not_put_beside_other_rows(tmp_path, rows):
    data = export(tmp_path)
    moved = replace(data, X=data.X.iloc[rows], y=data.y[rows], identifiers={})
    with pytest.raises(ValueError, match=r"'secret'.*take"):
        save(moved, tmp_path / "t.csv")
    del moved.roles["secret"]
    save(moved, tmp_path / "t.csv")
    assert load(tmp_path / "t.csv").X["text"].tolist() == [TEXTS[row] for row in rows]


def test_the_groups_are_saved(tmp_path):
    data = load(written(tmp_path, EXPORT), groups="phone")
    save(data.take([1, 0]), tmp_path / "t.jsonl")
    assert load(tmp_path / "t.jsonl", groups="phone").groups == data.groups[1::-1]


def test_some_items_of_a_table_with_a_row_for_each_tag(tmp_path):
    text = "id,text,by,tags\n1,one note,u1,a\n1,one note,u2,b\n2,two notes,u3,a\n"
    data = load(written(tmp_path, text)).take([1, 0])
    save(replace(data, y=np.ones((2, 2))), tmp_path / "t.tsv")
    assert (tmp_path / "t.tsv").read_text().replace("\t", ",").splitlines()[1:] == [
        *("2,two notes,u3,a", "2,two notes,,b", "1,one note,u1,a", "1,one note,u2,b")
    ]
