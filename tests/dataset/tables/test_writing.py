"""Completing a table changes only its tags, and no text that is added becomes a formula."""

import csv
import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skml_weaklabel import load
from skml_weaklabel.dataset import (
    Dataset,
    Tagged,
    prepare_copy,
    read_strings,
    save,
    write_frame,
)

from .samples import SUFFIXES, TICKETS, Y, relabelled, saved_by_pandas, tagged, with_column, written


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_only_the_tags_of_a_csv_change(tmp_path, encoding):
    text = 'Café list\r\n\r\n"Text";Tags;size\r\n"é; ""x""\nend";{};1,50\r\n;;\r\nplain;"{}";007'
    path = written(tmp_path, text.format("b, a", "c"), encoding=encoding)
    output = relabelled(path, [[1, 1, 1], [1, 0, 1]])
    assert output.read_bytes() == text.format("b, a, c", "c, a").encode(encoding)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["b|a", "c", ""], ["b|a|c", "a", "b"]),
        (["b; a;", "c", ""], ["b; a; c", "a", "b"]),
        (["['b', 'a']", "['c']", "[]"], ["['b', 'a', 'c']", "['a']", "['b']"]),
        (['["b","a"]', '["c"]', ""], ['["b","a","c"]', '["a"]', '["b"]']),
    ],
)
def test_new_tags_are_spelled_like_the_old(tmp_path, before, after):
    output = relabelled(with_column(tmp_path, "tags", before), [[1, 1, 1], [1, 0, 0], [0, 1, 0]])
    assert pd.read_csv(output)["tags"].tolist() == after


def test_label_columns_keep_their_spelling(tmp_path):
    path = written(tmp_path, "text,a,b\none,TRUE,0\ntwo,FALSE,1\n")
    output = relabelled(path, [[1, 1], [1, 1]], labels=["a", "b"])
    assert output.read_text() == "text,a,b\none,TRUE,1\ntwo,TRUE,1\n"


def test_only_the_tags_of_json_lines_change(tmp_path):
    text = '{"text":"\\u00e9", "n":1.50,"tags":%s }\r\n\n{"text": "tags"%s}'
    path = written(tmp_path, text % ('["b","a"]', ""), "t.jsonl")
    expected = text % ('["b","a"]', ', "tags": ["a"]')
    assert relabelled(path, [[1, 1], [1, 0]]).read_bytes() == expected.encode()


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        (pa.large_list(pa.int16()), [[7], [8]], [[7, 8], [8]]),
        (pa.dictionary(pa.int8(), pa.string()), ["a", "b"], ["a|b", "b"]),
    ],
)
def test_parquet_keeps_its_types(tmp_path, kind, before, after):
    table = pa.table({"size": pa.array([1, None], pa.uint8()), "tags": pa.array(before, kind)})
    pq.write_table(table.replace_schema_metadata({"by": "export"}), path := tmp_path / "t.parquet")
    result = pq.read_table(relabelled(path, [[1, 1], [0, 1]]))
    assert result.schema.equals(pq.read_schema(path), check_metadata=True)
    assert result.to_pydict() == {"size": [1, None], "tags": after}


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_added_column_and_save_in_every_format(tmp_path, suffix):
    path = saved_by_pandas(tmp_path, suffix)
    output = relabelled(path, np.array(Y) | [0, 1, 0], added_column="guessed")
    cells = read_strings(output, ["tags"])
    assert cells.pop("guessed").tolist() == ["", "late", "late", ""]
    assert cells.equals(read_strings(path, ["tags"]))
    data = load(path)
    save(data, output)
    again = load(output)
    pd.testing.assert_frame_equal(again.X, data.X)
    assert (again.y.tolist(), again.roles, again.row_ids) == (Y, data.roles, data.row_ids)


def test_saving_keeps_unknown_labels(tmp_path):
    data = Dataset([[0.5], [1.5]], [[1, np.nan], [0, 1]])
    save(data, tmp_path / "t.csv")
    np.testing.assert_array_equal(load(tmp_path / "t.csv", labels=data.label_names).y, data.y)


def test_a_table_can_be_saved_as_arff(tmp_path):
    save(load(written(tmp_path, TICKETS), sparse_labels=True), tmp_path / "t.arff")
    assert load(tmp_path / "t.arff").y.tolist() == Y


def test_added_text_is_no_formula(tmp_path):
    output = relabelled(written(tmp_path, "text,tags\n=A1,a|=1+1\ntwo,\n"), [[1, 1], [1, 0]])
    assert output.read_text() == "text,tags\n=A1,a|=1+1\ntwo,'=1+1\n"
    assert load(output).label_names == ["=1+1", "a"]
    write_frame(pd.DataFrame({"text": ["=A1", "two"], "tags": ["=1+1", ""]}), tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(relabelled(tmp_path / "t.xlsx", [[1], [1]], "=new")).active
    cells = [sheet[place] for place in ("A2", "C1", "C3")]
    assert [(c.value, c.data_type) for c in cells] == [("=A1", "s"), ("=new", "s"), ("=1+1", "s")]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.text("a ,;\"\n\r\t'|", max_size=8), min_size=1, max_size=4), st.sampled_from(",;\t")
)
def test_other_cells_survive_whatever_they_hold(tmp_path_factory, texts, separator):
    rows = [["text", "tags", "size"], *([text, "a", "1"] for text in texts), ["end", "b", "2"]]
    csv.writer(content := io.StringIO(), delimiter=separator).writerows(rows)
    path = written(tmp_path_factory.mktemp("csv"), content.getvalue())
    output = relabelled(path, [[1, 1]] * len(texts) + [[0, 1]])
    result = csv.reader(io.StringIO(output.read_bytes().decode(), newline=""), delimiter=separator)
    assert list(result) == [[a, "a|b" if tags == "a" else tags, c] for a, tags, c in rows]


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet", "xlsx"])
@pytest.mark.parametrize("as_csv", [False, True])
def test_predictions_are_written_in_chunks(tmp_path, suffix, as_csv):
    path, sizes = saved_by_pandas(tmp_path, suffix), []
    output = tagged(
        path,
        path,
        tmp_path / f"out.{'csv' if as_csv else suffix}",
        lambda X: Tagged([["late", c] for c in X["channel"]], {"twice": X["amount"] * 2}),
        chunk_rows=3,
        progress=sizes.append,
    )
    cells = read_strings(output, ["id"])
    assert cells["predicted"].tolist() == ["late|web", "late|phone", "late|web", "late|web"]
    assert (cells["twice"].tolist(), sizes) == (["2469", "24.5", "-7", "36"], [3, 1])


def test_a_late_row_settles_the_dates_of_early_chunks(tmp_path):
    train = written(tmp_path, "day,tags\n03/25/2024,a; b\n", "train.csv")
    path = written(tmp_path, "Day\n01/02/2024\n25/03/2024\n")

    def tagger(X):
        return Tagged([["a", name] for name in X["day"].dt.month_name()])

    output = tagged(train, path, tmp_path / "out.csv", tagger, chunk_rows=1)
    assert output.read_text() == "Day,predicted\n01/02/2024,a; February\n25/03/2024,a; March\n"


def test_a_fault_writes_nothing(tmp_path):
    train, output = written(tmp_path, "text,tags\none,a\n", "train.csv"), tmp_path / "out.csv"
    for text, message in [
        ("id,body\n1,one\n", "no column 'text'.*'id', 'body'"),
        ("text,predicted\none,a\n", "has a column 'predicted' already"),
        ("id,text\n1,one\n2,two\n3,too,long\n", "line 4"),
    ]:
        with pytest.raises(ValueError, match=message):
            tagged(train, written(tmp_path, text), output, chunk_rows=1)
    with pytest.raises(ValueError, match="is the input"):
        prepare_copy(load(train), train, train, overwrite=True)
    with pytest.raises(ValueError, match=r"End its name with \.csv"):
        prepare_copy(load(train), train, tmp_path / "out.xlsx", overwrite=True)
    assert {path.name for path in tmp_path.iterdir()} == {"train.csv", "table.csv"}
