"""A table gives the same data however it was saved, or a message that names the cause."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skml_weaklabel import WeakLabelWarning, load
from skml_weaklabel.dataset import FileLimits, describe, read_strings

from .samples import LABELS, SUFFIXES, TICKETS, Y, saved_by_pandas, with_column, written

pytestmark = pytest.mark.filterwarnings("error::skml_weaklabel.WeakLabelWarning")
SEMICOLONS = TICKETS.replace(",", ";").replace("late; and", "late, and").replace(".", ",")


def assert_is_tickets(data):
    X = data.X.rename(columns=str.lower)
    assert list(data.roles.values()) == [
        "identifier",
        "text",
        "category",
        "number",
        "date",
        "labels",
    ]
    assert X["text"][:2].tolist() == ["Café order came late, and cold", "The crème jar\nwas broken"]
    assert X["channel"].tolist() == ["web", "phone", "web", "web"]
    assert X["amount"].tolist() == [1234.5, 12.25, -3.5, 18]
    assert X["opened"].dt.strftime("%m%d").tolist() == ["0102", "0325", "1105", "1106"]
    assert (data.label_names, data.y.tolist()) == (LABELS, Y)
    assert data.row_ids == ["T-1", "T-2", "T-3", "T-4"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_gives_the_same_data(tmp_path, suffix):
    assert_is_tickets(load(saved_by_pandas(tmp_path, suffix), labels="tags"))


@pytest.mark.parametrize(
    "text",
    [
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        TICKETS.replace("\n", "\r\n"),
        TICKETS.replace("\n", "\r"),
        "Tickets, exported\n,,,,,\n\n" + TICKETS,
        TICKETS.replace("\nT-3", "\n\n,,,,,\nT-3") + ",,,,,\n\n",
        TICKETS.replace(
            "id,text,channel,amount,opened,tags", "ID,Text,Channel,AMOUNT,Opened, Tags"
        ),
        TICKETS.replace("T-3", "id,text,channel,amount,opened,tags\nT-3"),
        TICKETS.replace("\n", ",\n").replace("jar,", "jar"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_way_to_save_a_csv_gives_the_same_data(tmp_path, text, encoding):
    assert_is_tickets(load(written(tmp_path, text, encoding=encoding), labels="tags"))


def test_a_spreadsheets_unicode_text(tmp_path):
    path = written(tmp_path, SEMICOLONS.replace(";", "\t"), "table.txt", "utf-16")
    assert_is_tickets(load(path, labels="tags"))


def test_windows_1252(tmp_path):
    assert_is_tickets(load(written(tmp_path, SEMICOLONS, encoding="cp1252")))


def test_a_tsv_file_may_have_literal_quotes(tmp_path):
    data = load(written(tmp_path, 'text\ttags\n"Hi" it said\ta\n"so\tb\n', "t.tsv"))
    assert data.X["text"].tolist() == ['"Hi" it said', '"so']


def test_label_columns(tmp_path):
    path = written(tmp_path, "text,A,B\none,x,TRUE\ntwo,,yes\n")
    data = load(path, labels=["a", "b"])
    assert (data.label_names, data.y.tolist()) == (["a", "b"], [[1, 1], [0, 1]])
    path = written(tmp_path, "text,a,b\none,1,0\ntwo,,1\n")
    with pytest.raises(ValueError, match=r"line 3.*label_encoding="):
        load(path, labels=["a", "b"])
    y = load(path, labels=["a", "b"], label_encoding="nan").y
    np.testing.assert_array_equal(y, [[1, 0], [np.nan, 1]])


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        (["1.234,5", "2,5", "n/a"], {}, [1234.5, 2.5, np.nan]),
        (["$1,234.50", "(3)", "4-", "50%", "\uff11\uff12"], {}, [1234.5, -3, -4, 0.5, 12]),
        (["1,234", "2"], {"decimal": ","}, [1.234, 2]),
        (["1,234", "2"], {"decimal": "."}, [1234, 2]),
        (["1.234", "2"], {}, [1.234, 2]),
    ],
)
def test_numbers(tmp_path, cells, options, expected):
    data = load(with_column(tmp_path, "size", cells), **options)
    np.testing.assert_array_equal(data.X["size"], expected)


@pytest.mark.parametrize(
    "cells",
    [
        ["01/02/2024", "25/03/2024"],
        ["2/1/24", "3/25/24"],
        ["01.02.2024 00:00", "25.03.2024 00:00"],
        ["1 Feb 2024", "March 25th, 2024"],
        ["2024/02/01", "2024-03-25T01:00:00+01:00"],
    ],
)
def test_dates(tmp_path, cells):
    dates = load(with_column(tmp_path, "day", cells)).X["day"]
    assert dates.tolist() == [pd.Timestamp(2024, 2, 1), pd.Timestamp(2024, 3, 25)]


def test_codes_keep_their_zeros(tmp_path):
    data = load(with_column(tmp_path, "area", ["10115"] * 20 + ["01067"]))
    assert (data.roles["area"], data.X["area"][20]) == ("category", "01067")


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (TICKETS, {"labels": "topic"}, "no column 'topic'.*'id', 'text', 'channel'"),
        (TICKETS, {"ignore": "tags"}, "labels= and again in ignore="),
        (TICKETS, {"sheet": "a"}, "takes no sheet="),
        (TICKETS, {"label_count": 2}, "take no label_count="),
        (TICKETS, {"limits": FileLimits(line_length=40)}, "line 2: past the limit"),
        (TICKETS.replace("T-4", "T-1"), {}, "line 6.*'T-1'.*repeated from line 2"),
        ("", {}, "empty"),
        ("text,tags\n", {}, "no rows"),
        ("text,topic\none,a\n", {}, "labels="),
        ("text,tags\none,\n", {}, "no row has a tag"),
        ("id,tags\n1,a\n", {}, "no column can serve as a feature"),
        ("text,tags\none,a\ntwo, three,\n", {}, "line 3: this row has 3 cells"),
        ('text,tags\none,a\n"two,b\nthree,c\n', {}, "line 3: a quoted cell"),
        ("text,tags\none,[['a']]\n", {}, "line 2.*nested"),
        ("text,a,b\none,1,2\n", {"labels": ["a", "b"]}, "'2' in the column 'b' is not 0 or 1"),
        ("text,a,b\none,ja,ja\ntwo,nein,ja\n", {"labels": ["a", "b"]}, "'ja' .* is not 0 or 1"),
        ("text,tags\none,a\x00\n", {}, "line 2.*NUL"),
        ("size;tags\n1.234;a\n", {}, "line 2: '1.234'.*decimal="),
        ("size;tags\n1.5;a\n2,5;a\n", {}, "line 3: '2,5'.*one way"),
        ("day,tags\n01/02/2024,a\n", {}, "line 2.*date_order="),
    ],
)
def test_bad_input_is_one_line_that_names_the_cause(tmp_path, text, options, message):
    with pytest.raises(ValueError, match=message) as caught:
        load(written(tmp_path, text), **options)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.jsonl", '{"tags": ' + "[" * 100_000, "limit of 100 on nesting"),
        ("t.jsonl", '{"tags": []}\n[1]\n', "line 2: this is not an object"),
        ("t.json", '[{"tags": []},\n{"tags": []}', "line 2: the file is cut short"),
        ("t.json", '[{"tags": []},\n{"tags": [}]', "line 2: this is not valid JSON"),
        ("t.csv", "text,tags\n" + "\n" * (2**21 + 1), "limit of 2,097,152 empty lines"),
        ("t.parquet", TICKETS, "not a sound Parquet"),
        ("t.xlsx", TICKETS, "not a sound xlsx"),
        ("t.xls", TICKETS, "Save the table as xlsx"),
    ],
    ids=["deep", "array", "cut", "broken", "empty lines", "parquet", "xlsx", "xls"],
)
def test_damaged_files(tmp_path, name, text, message):
    with pytest.raises(ValueError, match=message):
        load(written(tmp_path, text, name))


def test_tags_that_differ_in_case_are_one_with_a_notice(tmp_path):
    with pytest.warns(WeakLabelWarning, match="'Bug' as 'bug'"):
        data = load(written(tmp_path, "text,tags\nw,Bug\nx,bug\ny,bug\n"))
    assert data.tags == [["bug"]] * 3


@pytest.mark.parametrize("total", ["Total,,,1261.25,,", "Summe:,,,1261.25,,"])
def test_a_row_of_totals_is_no_data(tmp_path, total):
    assert_is_tickets(load(written(tmp_path, TICKETS + total)))


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (TICKETS + "Total,,,5,,\n", 7),
        (TICKETS + "Exported on Monday\n", 7),
        (TICKETS + "T-5,This one was cu", 7),
        (TICKETS.replace("tags\n", "tags\n,,,EUR,,\n"), 2),
        (TICKETS.replace("T-3,", "T-5,A row that\nbroke,web,1,2024-01-01,late\nT-3,"), 5),
    ],
)
def test_a_row_that_may_be_no_data_is_a_question(tmp_path, text, line):
    path = written(tmp_path, text)
    with pytest.raises(ValueError, match=f"line {line}: .*odd_rows='skip'"):
        load(path)
    assert_is_tickets(load(path, odd_rows="skip"))
    assert len(load(path, odd_rows="keep", unreadable="empty", ignore="id").y) > 4


def test_a_row_may_leave_out_its_last_empty_cells(tmp_path):
    assert_is_tickets(load(written(tmp_path, TICKETS.replace("2024-03-25,", "2024-03-25"))))


def test_a_word_among_numbers_is_a_question_unless_it_says_unknown(tmp_path):
    path = with_column(tmp_path, "size", [*range(20), "lots", "unknown", 3])
    with pytest.raises(ValueError, match=r"line 22: 'lots'.*unreadable='empty'"):
        load(path)
    assert load(path, unreadable="empty").X["size"].isna().sum() == 2
    assert load(with_column(tmp_path, "size", [*range(20), "unknown", 3])).X["size"].count() == 21


def test_the_advice_for_four_label_values_works(tmp_path):
    path = written(tmp_path, "text,a,b\none,1.0,-1.0\ntwo,0.0,\n")
    with pytest.raises(ValueError, match=r"label_encoding='sentinel'.*label_encoding='signed'"):
        load(path, labels=["a", "b"])
    sentinel, signed = (
        load(path, labels=["a", "b"], label_encoding=e) for e in ("sentinel", "signed")
    )
    np.testing.assert_array_equal(sentinel.y, [[1, np.nan], [0, np.nan]])
    np.testing.assert_array_equal(signed.y, [[1, 0], [np.nan, np.nan]])


def test_shares_of_votes_need_a_threshold(tmp_path):
    path = written(tmp_path, "text;a;b\none;0,8;0,2\ntwo;0,5;1\n")
    with pytest.raises(ValueError, match=r"'0,8'.*label_threshold=0.5"):
        load(path, labels=["a", "b"])
    train = load(path, labels=["a", "b"], label_threshold=0.5)
    assert train.y.tolist() == load(path, like=train).y.tolist() == [[1, 0], [1, 1]]


def test_like_gives_a_second_file_the_same_columns(tmp_path):
    train = load(written(tmp_path, TICKETS), sparse_labels=True)
    text = "Tags,Opened,Amount,Channel,Text,Id,More\nrefund,2024-05-05,1,post,7,T-9,z\n"
    test = load(written(tmp_path, text, "test.csv"), like=train)
    both = train.stack(test).take([4, 0])
    assert both.y.toarray().tolist() == [[0, 0, 1], [1, 1, 0]]
    assert (both.row_ids, both.X["text"][0]) == (["T-9", "T-1"], "7")
    assert both.X["channel"].dtype == "category"
    assert describe(train) == describe(load(tmp_path / "table.csv"))


def test_the_sheet_with_the_labels_is_found(tmp_path):
    path, table = tmp_path / "book.xlsx", pd.DataFrame({"text": ["one"], "tags": ["a"]})
    with pd.ExcelWriter(path) as book:
        table[["text"]].to_excel(book, sheet_name="Notes", index=False)
        table.to_excel(book, sheet_name="May", index=False)
        table.assign(tags="b", topic="c").to_excel(book, sheet_name="June", index=False)
    assert load(path, labels="topic").label_names == ["c"]
    assert load(path, sheet="may").label_names == ["a"]
    with pytest.raises(ValueError, match=r"'May', 'June'.*sheet="):
        load(path)


def test_read_strings_tells_the_lines(tmp_path):
    frame = read_strings(written(tmp_path, "Title\n\n" + TICKETS), ["ID"])
    assert frame["ID"].to_dict() == {4: "T-1", 5: "T-2", 7: "T-3", 8: "T-4"}


@pytest.mark.slow
def test_the_debian_index():
    if not (folder := os.environ.get("SKML_WEAKLABEL_DATA")):
        pytest.skip("SKML_WEAKLABEL_DATA is not set")
    data = load(
        Path(folder, "text/debian.csv.gz"), labels="depends", ignore="tags", sparse_labels=True
    )
    assert list(data.roles.values()) == [
        "identifier",
        "text",
        "category",
        "number",
        "ignored",
        "labels",
    ]
    assert sparse.issparse(data.y) and data.y.shape == (63_596, 35_486)
