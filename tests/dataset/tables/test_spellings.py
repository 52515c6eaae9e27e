"""Spellings that could be misread in silence give the right value, or a message."""

from datetime import time, timedelta
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skml_weaklabel import WeakLabelWarning, load
from skml_weaklabel.dataset import prepare_copy
from skml_weaklabel.preprocessing import TableEncoder

from .samples import with_column, written

pytestmark = pytest.mark.filterwarnings("error::skml_weaklabel.WeakLabelWarning")


def completed(path, **options):
    """Give every row every tag, and load the copy."""
    data, output = load(path, **options), path.with_name("out.csv")
    prepare_copy(data, path, output, overwrite=True)(np.ones(data.y.shape, dtype=int))
    return load(output, **options)


def workbook(folder, tags, merged=None):
    book = openpyxl.Workbook()
    for row in [("text", "tags"), *((f"note number {i}", cell) for i, cell in enumerate(tags))]:
        book.active.append(row)
    if merged:
        book.active.merge_cells(merged)
    book.save(folder / "table.xlsx")
    return folder / "table.xlsx"


@pytest.mark.parametrize(
    "cells, separator, expected",
    [
        (["e-mail - log-in", "e-mail"], " - ", [["e-mail", "log-in"], ["e-mail"]]),
        (["band and I/O", "band"], " and ", [["I/O", "band"], ["band"]]),
        (["a, b", "a,c"], ", ", [["a", "b"], ["a", "c"]]),
        (["['a', 'b']", "['c']", "a|b"], "|", [["a", "b"], ["c"], ["a", "b"]]),
        (["[1, 2]", "[3]"], "|", [["1", "2"], ["3"]]),
        (["[a, b]", "[b, c]", "[a]", "b"], None, [["a", "b"], ["b", "c"], ["a"], ["b"]]),
        (["[a, b]", "b, c", "a, c"], None, [["a", "b"], ["b", "c"], ["a", "c"]]),
        (["[a]|[b]", "[a]", "c|d", "c"], None, [["[a]", "[b]"], ["[a]"], ["c", "d"], ["c"]]),
        (['{"a b",c}', '{c,"a b"}', "{d}", "{}"], None, [["a b", "c"], ["a b", "c"], ["d"], []]),
    ],
)
def test_tag_cells_are_read_and_completed(tmp_path, cells, separator, expected):
    path = with_column(tmp_path, "tags", cells)
    data = load(path, tag_separator=separator)
    assert data.tags == expected
    assert completed(path, tag_separator=separator).tags == [data.label_names] * len(cells)


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([", ".join, str, "[{}]", "{{{}}}"]),
            st.lists(st.sampled_from(["ant", "bee", "cat"]), min_size=1, unique=True).map(sorted),
        ),
        min_size=1,
        max_size=5,
    )
)
def test_any_mix_of_list_spellings_survives_completion(tmp_path_factory, rows):
    rows = [(str, ["ant", "bee", "cat"]), *((s, t) for s, t in rows if len(t) > 1 or s is str)]
    cells = [
        spelling(tags) if callable(spelling) else spelling.format(",".join(tags))
        for spelling, tags in rows
    ]
    path = with_column(tmp_path_factory.mktemp("mix"), "tags", cells)
    assert load(path).tags == [tags for _, tags in rows]
    assert completed(path).tags == [["ant", "bee", "cat"]] * len(rows)


@pytest.mark.parametrize(
    "cells, message",
    [
        (['c("a", "b")', "a"], "looks like part of one"),
        (["fruit (apples, pears)", "nuts"], "looks like part of one"),
        (["a", "#REF!"], "a spreadsheet's error"),
        (["a|b", "N/A", "N/A"], "If it means no tag"),
        (["a b / c", "c / d", "a b / d", "c", "d", "a b"], "tag_separator='/'"),
    ],
)
def test_what_is_hardly_a_tag_gets_a_warning(tmp_path, cells, message):
    with pytest.warns(WeakLabelWarning, match=message):
        load(with_column(tmp_path, "tags", cells))


def test_a_table_with_a_row_for_each_tag_gets_a_warning(tmp_path):
    lines = [f"note number {item},{tag}\n" for item in range(5) for tag in "ab"]
    with pytest.warns(WeakLabelWarning, match="5 items stand in several rows"):
        load(written(tmp_path, "text,tags\n" + "".join(lines)))


@pytest.mark.parametrize("name", ["Ticket No", "Ticket #", "ticketNumber", "Ref"])
def test_a_serial_number_is_an_identifier_unless_it_repeats(tmp_path, name):
    numbers = list(range(1000, 1120, 3))
    assert load(with_column(tmp_path, name, numbers)).roles[name] == "identifier"
    assert load(with_column(tmp_path, name, numbers * 2)).roles[name] == "number"


def test_a_test_file_keeps_the_training_tags_that_hold_a_separator(tmp_path):
    with pytest.warns(WeakLabelWarning, match="is one tag"):
        train = load(with_column(tmp_path, "tags", ["rock, hard|pop"] * 8))
    test = load(with_column(tmp_path, "tags", ["rock, hard", "pop"]), like=train)
    assert test.tags == [["rock, hard"], ["pop"]]


def test_a_test_file_keeps_the_training_files_decimal_mark(tmp_path):
    train = load(with_column(tmp_path, "amount", ["1.234,50", "2.500"], "\t"))
    with pytest.warns(WeakLabelWarning, match="as in training"):
        test = load(with_column(tmp_path, "amount", ["2.500"], "\t"), like=train)
    assert test.X["amount"].tolist() == [2500]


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


def test_merged_rows_get_a_warning(tmp_path):
    with pytest.warns(WeakLabelWarning, match="B2:B3 are merged"):
        load(workbook(tmp_path, ["a", None, "b"], merged="B2:B3"))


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
def test_a_column_of_vectors_gets_a_warning_and_one_of_codes_none(tmp_path, suffix):
    vectors = list(np.random.default_rng(0).normal(size=(4, 30)))
    frame = pd.DataFrame({"vector": vectors, "codes": [[1, 2], [3], [4], [5, 6]], "tags": "a|b"})
    getattr(frame, f"to_{suffix}")(path := tmp_path / f"table.{suffix}", index=False)
    with pytest.warns(WeakLabelWarning, match="'vector' holds lists of numbers"):
        load(path)
    with pytest.warns(WeakLabelWarning, match="'vector' holds lists of numbers"):
        TableEncoder().fit(frame)
    assert load(path, ignore="vector").feature_names == ["codes"]


@pytest.mark.parametrize(
    "cells, advice", [(["a;#b", "c;#d"], "tag_separator=';#'"), (["<a><b>", "<a>"], "as a.b")]
)
def test_other_programs_separators_get_a_warning(tmp_path, cells, advice):
    with pytest.warns(WeakLabelWarning, match=advice):
        load(workbook(tmp_path, cells))


@pytest.mark.filterwarnings("error:.*without the full stop")
def test_a_tag_that_a_full_stop_splits_in_two_gets_a_warning(tmp_path):
    with pytest.warns(WeakLabelWarning, match="'urgent.' .* without the full stop"):
        load(workbook(tmp_path, ["Urgent|misc.", "urgent."]))
    assert load(workbook(tmp_path, ["urgent|misc.", "misc."])).label_names == ["misc.", "urgent"]


def test_a_column_added_beside_a_filter_gets_a_warning(tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path, ["a", "b"]))
    book.active.auto_filter.ref = "A1:B3"
    book.save(path)
    copy = partial(prepare_copy, load(path), path, tmp_path / "out.xlsx", overwrite=True)
    copy()(np.ones((2, 2), int))
    with pytest.warns(WeakLabelWarning, match="'guessed' lies outside the sheet's filter"):
        copy(added_column="guessed")(np.ones((2, 2), int))
