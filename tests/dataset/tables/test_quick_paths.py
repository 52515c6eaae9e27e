"""Whatever is read a column at a time equals what is read cell by cell."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import event, given, settings
from hypothesis import strategies as st

from skml_weaklabel import load
from skml_weaklabel.dataset import FileError
from skml_weaklabel.dataset._options import FileOptions
from skml_weaklabel.dataset._tables import block
from skml_weaklabel.dataset._tables.formats.delimited import DelimitedTable
from skml_weaklabel.dataset._tables.formats.quick_csv import count_records

from .samples import with_column, written

CELLS = st.text("a \"',\n\r=\u00a0\ufeff", max_size=4) | st.sampled_from(["Text", "tags", "'=1"])
QUOTED = CELLS.map(lambda text: '"' + text.replace('"', '""') + '"')
PLAIN = st.sampled_from(["", " ", "a", "TEXT", " tags", "'+1", '27"', "\u00a0"])
LINES = st.lists(QUOTED | PLAIN, min_size=2, max_size=2).map(",".join) | st.just("")


def outcome(function):
    try:
        return function()
    except FileError as error:
        return str(error)


@settings(max_examples=200)
@given(st.lists(LINES, max_size=4), st.sampled_from(["\n", "\r\n", "\r"]), st.just("") | CELLS)
def test_arrow_reads_the_rows_that_csv_does(tmp_path_factory, lines, end, rest):
    path = written(tmp_path_factory.mktemp("csv"), end.join(["text,tags", *lines, rest]))
    table = DelimitedTable(Path(path), ["tags"], FileOptions(separator=",", encoding="utf-8"))

    def quickly():
        whole = table.read()
        event(f"by Arrow: {not isinstance(whole['text'].values, list)}")
        return [(whole.number(i), [c.strip() for c in row]) for i, row in enumerate(whole.rows())]

    def carefully():
        return [(row.number, [cell.strip() for cell in row.cells]) for row in table.rows()]

    assert outcome(quickly) == outcome(carefully)


def test_a_usual_file_is_read_by_arrow(tmp_path):
    path = written(tmp_path, 'Title\n\ntext,tags\n"a, ""b""\nc",x\n,\n')
    assert not isinstance(DelimitedTable(path, ["tags"], FileOptions()).read()["text"].values, list)


@given(
    st.lists(st.lists(st.text('a",\n', min_size=1, max_size=4), min_size=1, max_size=2)),
    st.integers(1, 9),
)
def test_records_are_counted_without_parsing(rows, size):
    csv.writer(content := io.StringIO()).writerows(rows)
    text = content.getvalue()
    pieces = (text[start : start + size] for start in range(0, len(text), size))
    assert count_records(pieces, has_quotes=True, most=100) == len(rows)


NUMBERS = st.one_of(
    st.from_regex(r"[-+]?[0-9]{0,4}([.,][0-9]{0,4})?(e-?[0-9])?", fullmatch=True),
    st.floats().map(repr),
    st.integers().map(str),
    st.sampled_from(["", "NA", " 1", "Infinity", "0x1F", "1e999", "1.234", "1,234", "-"]),
)


@pytest.mark.slow
@settings(max_examples=150)
@given(
    st.lists(NUMBERS, min_size=1, max_size=4),
    st.sampled_from(",;"),
    st.sampled_from(["size", "ref_key"]),
)
def test_a_column_of_numbers_is_read_as_its_cells_are(tmp_path_factory, cells, separator, name):
    path = with_column(tmp_path_factory.mktemp("numbers"), name, cells, separator)

    def read():
        data = load(path, odd_rows="keep")
        return data.roles, data.X.to_dict("list")

    quickly = outcome(read)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(block, "plain_numbers", lambda cells: None)
        carefully = outcome(read)
    np.testing.assert_equal(quickly, carefully)


def test_reading_leaves_the_limit_of_csv_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(csv, "field_size_limit", None)
    path = written(tmp_path, f'text,tags\n "{"word " * 50_000}",a\n')
    assert len(load(path).X["text"][0]) == 249_999
    with pytest.raises(csv.Error, match="field limit"):
        list(csv.reader(path.read_text().splitlines()))
