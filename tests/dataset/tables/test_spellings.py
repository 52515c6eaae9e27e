"""Spellings that could be misread in silence give the right value, or a message."""

from datetime import time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pytest

from skml_weaklabel import load
from skml_weaklabel.preprocessing import TableEncoder

from .samples import with_column, written

pytestmark = pytest.mark.filterwarnings("error::skml_weaklabel.WeakLabelWarning")


def workbook(folder, tags):
    book = openpyxl.Workbook()
    for row in [("text", "tags"), *((f"note number {i}", cell) for i, cell in enumerate(tags))]:
        book.active.append(row)
    book.save(folder / "table.xlsx")
    return folder / "table.xlsx"


@pytest.mark.parametrize("name", ["Ticket No", "Ticket #", "ticketNumber", "Ref"])
def test_a_serial_number_is_an_identifier_unless_it_repeats(tmp_path, name):
    numbers = list(range(1000, 1120, 3))
    assert load(with_column(tmp_path, name, numbers)).roles[name] == "identifier"
    assert load(with_column(tmp_path, name, numbers * 2)).roles[name] == "number"


def test_a_test_file_keeps_the_training_files_decimal_mark(tmp_path):
    train = load(with_column(tmp_path, "amount", ["1.234,50", "2.500"], "\t"))
    test = load(with_column(tmp_path, "amount", ["2.500"], "\t"), like=train)
    assert test.X["amount"].tolist() == [2500]


def test_a_test_file_from_another_spreadsheet_does_not_inherit_the_mark(tmp_path):
    train = load(with_column(tmp_path, "amount", ["1234.5", "2.5"]))
    with pytest.raises(ValueError, match="decimal="):
        load(with_column(tmp_path, "amount", ["2.500"], ";"), like=train)


@pytest.mark.parametrize(
    "trained, new", [(["12.0", "13.0"], ["12", "13"]), (["TRUE", "FALSE"], ["1", "no"])]
)
def test_a_category_is_known_in_another_programs_spelling(trained, new):
    encoder = TableEncoder(roles={"kind": "category"})
    expected = encoder.fit_transform(pd.DataFrame({"kind": trained}))
    found = encoder.transform(pd.DataFrame({"kind": new}))
    assert abs(expected).sum() > 0 and abs(found - expected).sum() == 0


def test_quotation_marks_in_a_tsv_swallow_no_rows(tmp_path):
    text = 'text\ttags\n"Broken again\ta\nsecond row\tb\nmonitor 27"\tc\n'
    data = load(written(tmp_path, text, "table.tsv"))
    assert data.X["text"].tolist() == ['"Broken again', "second row", 'monitor 27"']


@pytest.mark.parametrize("header", ["text,tags", '"text","tags"'])
def test_joined_files_may_each_have_a_byte_order_mark(tmp_path, header):
    data = load(written(tmp_path, f"\ufeff{header}\na b,x\n\ufeff{header}\nc d,y\n"))
    assert data.tags == [["x"], ["y"]]


@pytest.mark.parametrize("zone", ["GMT+2", "UTC+02:00", "+02:00"])
def test_a_zone_east_of_greenwich_is_ahead(tmp_path, zone):
    data = load(with_column(tmp_path, "when", [f"2024-03-01 23:00 {zone}"]))
    assert data.X["when"].tolist() == [pd.Timestamp("2024-03-01 21:00")]


def test_a_question_mark_makes_no_empty_cell_a_no(tmp_path):
    data = load(written(tmp_path, "text,a,b\na b,x,\nc d,,x\ne f,?,\n"), labels=["a", "b"])
    assert data.label_encoding == "positive_only" and data.tags == [["a"], ["b"], []]


def test_half_an_emoji_is_replaced(tmp_path):
    text = '{"text": "cut \\ud83d", "tags": ["a"]}\n{"text": "b c", "tags": ["b"]}\n'
    assert load(written(tmp_path, text, "table.jsonl")).X["text"][0] == "cut \ufffd"


def test_json_by_columns_is_not_taken_for_one_row(tmp_path):
    pd.DataFrame({"text": ["a b", "c d"], "tags": ["a", "b"]}).to_json(tmp_path / "table.json")
    with pytest.raises(ValueError, match="orient='records'"):
        load(tmp_path / "table.json")


def test_a_workbooks_carriage_return_is_no_part_of_a_tag(tmp_path):
    assert load(workbook(tmp_path, ["a_x000D_\nb", "a"])).tags == [["a", "b"], ["a"]]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_duration_is_a_number_of_seconds(tmp_path, suffix):
    seconds = [-3600, 1.5, 977, 90_061]
    frame = pd.DataFrame({"wait": pd.to_timedelta(seconds, "s"), "tags": ["a", "b", "a", "a|b"]})
    getattr(frame, f"to_{suffix}")(path := tmp_path / f"table.{suffix}", index=False)
    assert load(path).X["wait"].tolist() == seconds
    encoded = TableEncoder().fit_transform(frame[["wait"]])
    np.testing.assert_array_equal(encoded, TableEncoder().fit_transform(load(path).X))


def test_a_spreadsheets_hours_and_times_of_day_count_in_seconds(tmp_path):
    (tmp_path / "table.csv").write_text("wait,tags\n100:00:01,a\n-0:16:17,b\n")
    assert load(tmp_path / "table.csv").X["wait"].tolist() == [360_001, -977]
    book = openpyxl.Workbook()
    for row in [("wait", "tags"), (timedelta(seconds=360_001), "a"), (time(0, 16, 17), "b")]:
        book.active.append(row)
    book.save(tmp_path / "table.xlsx")
    assert load(tmp_path / "table.xlsx").X["wait"].tolist() == [360_001, 977]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_column_of_vectors_is_one_and_one_of_codes_is_not(tmp_path, suffix):
    vectors = list(np.random.default_rng(0).normal(size=(4, 30)))
    frame = pd.DataFrame({"vector": vectors, "codes": [[1, 2], [3], [4], [5, 6]], "tags": "a|b"})
    getattr(frame, f"to_{suffix}")(path := tmp_path / f"table.{suffix}", index=False)
    for roles in (load(path).roles, TableEncoder().fit(frame).roles_):
        assert (roles["vector"], roles["codes"]) == ("vector", "text")
    assert load(path, ignore="vector").feature_names == ["codes"]
