"""A table that is read in parts gives what load makes of the whole."""

import tempfile
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skml_weaklabel.dataset import FileError, FileLimits, load, load_sample
from skml_weaklabel.dataset._tables import load as whole_loading

from ...sampling import BATCH_ROWS, TAGS, assert_same_as_whole, lowered, orders

SUFFIXES = [".csv", ".tsv", ".csv.gz", ".jsonl", ".parquet"]
#: A row that is not among the random ones from which the reading is found.
LATE = 333


@pytest.fixture(autouse=True)
def small_sizes():
    with lowered():
        yield


def written(table, folder, suffix=".csv"):
    path = Path(folder, "orders" + suffix)
    if suffix == ".parquet":
        table.to_parquet(path, row_group_size=70)
    elif suffix == ".jsonl":
        table.to_json(path, orient="records", lines=True)
    else:
        table.to_csv(path, sep="\t" if suffix == ".tsv" else ",", index=False)
    return path


def outcome(read, path, options):
    """Return what was read or else the error's text, and the warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = read(path, **options)
        except ValueError as error:
            return str(error), []
    return result, [str(each.message) for each in caught]


def check(path, is_streamed=True, error=None, **options):
    """Compare both ways to read a file. ``...`` leaves open what is expected."""
    whole, expected_warnings = outcome(load, path, options)
    spy = mock.patch.object(whole_loading, "find_labelling", wraps=whole_loading.find_labelling)
    with spy as loads_whole:
        sample, found_warnings = outcome(load_sample, path, options)
    assert is_streamed is ... or loads_whole.called != is_streamed
    assert found_warnings == expected_warnings
    if isinstance(whole, str):
        assert error is ... or (error and error in whole), whole
        assert sample == whole
    else:
        assert error in (None, ...) and not isinstance(sample, str), sample
        assert sample.other_rows is not None
        assert_same_as_whole(sample, whole)
    return whole


def with_flags(no="0"):
    table = orders()
    flags = {tag: np.where(table["tags"].str.contains(tag), "1", no) for tag in TAGS}
    return table.drop(columns="tags").assign(**flags)


@pytest.mark.slow
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_each_role_is_read_in_each_format(tmp_path, suffix):
    table = orders().assign(
        price=np.arange(400) / 8,
        shop=["north"] * 300 + ["south"] * 70 + [None] * 30,
        sent=pd.date_range("2024-01-01", periods=400).astype(str),
    )
    whole = check(written(table.assign(copy=table["tags"]), tmp_path, suffix))
    assert len(set(whole.roles.values())) == 7


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
def test_lists_of_tags(tmp_path, suffix):
    table = orders()
    check(written(table.assign(tags=table["tags"].str.split("|")), tmp_path, suffix))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_column_for_each_label(tmp_path, suffix):
    check(written(with_flags().astype(dict.fromkeys(TAGS, int)), tmp_path, suffix), labels=TAGS)


@pytest.mark.parametrize("encoding", [None, "positive_only", "nan", "signed", "sentinel"])
@pytest.mark.parametrize(
    ("no", "late"), [("0", "?"), ("0", ""), ("0", "-1"), ("", "0"), ("?", "0"), ("", "?")]
)
def test_one_cell_decides_what_all_flags_mean(tmp_path, no, late, encoding):
    table = with_flags(no)
    table.loc[LATE, "refund"] = late
    is_streamed = not (late == "-1" and encoding in ("positive_only", "nan"))
    check(written(table, tmp_path), is_streamed, ..., labels=TAGS, label_encoding=encoding)


def test_shares_with_a_threshold(tmp_path):
    shares = dict(zip(TAGS, np.random.default_rng(0).random((4, 400)), strict=True))
    check(written(with_flags().assign(**shares), tmp_path), labels=TAGS, label_threshold=0.5)


@pytest.mark.parametrize(
    ("usual", "late", "error"),
    [
        ("1,234", "1,5", None),
        ("1,234", "1.5", None),
        ("1,234", "7", "line 2: '1,234' in the column 'x' can be read in two ways"),
        ("1.5", "2,5", f"line {LATE + 2}"),
        ("1.5", "much", f"line {LATE + 2}"),
        ("01/02/2024", "13/02/2024", None),
        ("01/02/2024", "02/13/2024", None),
        ("", "4.5", None),
    ],
)
def test_one_cell_decides_how_a_column_is_read(tmp_path, usual, late, error):
    table = orders().assign(x=usual)
    table.loc[LATE, "x"] = late
    check(written(table, tmp_path), error=error)


@pytest.mark.parametrize(
    ("late", "error"),
    [
        ("LATE|new", None),
        ("NA|late", None),
        ("refund.", None),
        ("late;damage", "could stand between the tags"),
        ("['late', 'dam", f"line {LATE + 2}"),
    ],
)
def test_one_cell_decides_how_tags_are_read(tmp_path, late, error):
    table = orders()
    table.loc[::4, "tags"] = "NA"
    table.loc[LATE, "tags"] = late
    check(written(table, tmp_path), error=error)


def test_the_commonest_spelling_is_that_of_the_whole_file(tmp_path):
    table = orders().assign(tags=["Late|damage"] * 199 + ["late|damage"] * 201)
    assert check(written(table, tmp_path)).label_names == ["damage", "late"]


def test_a_rare_name_keeps_its_comma(tmp_path):
    table = orders()
    table["tags"] = table["tags"].str.title().str.replace("|", ", ")
    table.loc[LATE : LATE + 4, "tags"] = "TV, radio or print"
    assert "TV, radio or print" in check(written(table, tmp_path)).label_names


@pytest.mark.parametrize(("name", "error"), [("id", "from line 101"), ("customer_id", None)])
def test_a_single_repeat_among_identifiers(tmp_path, name, error):
    table = orders().rename(columns={"id": name})
    table.loc[LATE, name] = "r99"
    check(written(table, tmp_path), error=error)


@pytest.mark.parametrize(("last", "role"), [(399, "identifier"), (400, "number")])
def test_an_index_is_an_identifier_if_it_has_no_gap(tmp_path, last, role):
    table = orders().assign(row_index=[*range(399), last])
    assert check(written(table, tmp_path)).roles["row_index"] == role


def test_the_first_row_of_a_later_block_is_no_second_header(tmp_path):
    table = orders().assign(x="1.5")
    table.loc[BATCH_ROWS, "x"] = "much"
    assert "second header" not in check(written(table, tmp_path), error="is no number")


def test_a_row_without_a_group(tmp_path):
    table = orders().assign(thread="a")
    table.loc[LATE, "thread"] = ""
    check(written(table, tmp_path), error=f"Row {LATE + 1} ", groups="thread")


def test_a_table_without_any_tag(tmp_path):
    check(written(orders().assign(tags=""), tmp_path), error="no row has a tag")


@pytest.mark.parametrize("odd_rows", [None, "skip", "keep"])
def test_titles_notes_and_empty_lines(tmp_path, odd_rows):
    lines = orders().to_csv(index=False).splitlines()
    lines[LATE:LATE] = ["a note", "", lines[0], lines.pop(), "another note"]
    (tmp_path / "a.csv").write_text("\n".join(["Orders", "", *lines, ""]))
    error = None if odd_rows else f"line {LATE + 3}"
    check(tmp_path / "a.csv", error=error, odd_rows=odd_rows)


def test_a_row_of_units_is_skipped(tmp_path):
    table = orders().assign(weight=list(map(str, range(400))))
    table.loc[0] = ["", "", "", "kg"]
    assert check(written(table, tmp_path), odd_rows="skip").y.shape[0] == 399


def test_a_total_needs_the_whole_table(tmp_path):
    table = orders().assign(price=2)
    table.loc[400] = ["Total", "", "", 800]
    assert check(written(table, tmp_path), is_streamed=False).y.shape[0] == 400


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("n_spread", [1, 400])
def test_a_row_for_each_tag_needs_the_whole_table(tmp_path, has_ids, n_spread):
    table = orders()
    table["tags"] = [TAGS[row % 3 :][: 1 + (row < n_spread)] for row in reversed(range(400))]
    table = table.explode("tags")
    table = table.sample(frac=1, random_state=0) if has_ids else table.drop(columns="id")
    assert check(written(table, tmp_path), is_streamed=False).y.shape[0] == 400


def test_one_tag_a_row_is_streamed_though_a_text_recurs(tmp_path):
    table = orders().assign(tags=TAGS * 100)
    table.loc[LATE, "text"] = table["text"][0]
    check(written(table, tmp_path))


def test_variants_need_the_whole_table(tmp_path):
    table = orders().loc[np.arange(400).repeat(2)].reset_index(drop=True)
    table.loc[1::2, ["text", "tags"]] = ""
    assert check(written(table, tmp_path), is_streamed=False).y.shape[0] == 400


def test_lists_of_flags_and_numbered_columns_need_the_whole_table(tmp_path):
    check(written(orders().assign(tags=["[0, 1]", "[1, 1]"] * 200), tmp_path), is_streamed=False)
    numbered = orders().rename(columns={"tags": "tag 1"}).assign(**{"tag 2": ["new", ""] * 200})
    check(written(numbered, tmp_path), is_streamed=False)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_limits_on_the_total_size_do_not_hold(tmp_path, suffix):
    path, limits = written(orders(), tmp_path, suffix), FileLimits(cells=99, decompressed_size=999)
    with pytest.raises(FileError, match="past the limit"):
        load(path, limits=limits)
    assert_same_as_whole(load_sample(path, limits=limits), load(path))


ODD_CELLS = {
    "id": ["r7", "", " r8"],
    "text": ["", "two\nlines", 'a "quote", too', "'=1+1", "the parcel 3 did not come"],
    "tags": ["", "NA", "NA|late", "Late", "new", "late|late", "late, damage", "late.", "[['a']]"],
    "price": ["", "n/a", "1,5", "2.5", "1,234", "cheap"],
}


@pytest.mark.slow
@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sampled_from(SUFFIXES),
    st.integers(100, 160),
    st.integers(20, 70),
    st.lists(
        st.tuples(
            st.integers(0, 99),
            st.sampled_from([(name, cell) for name, cells in ODD_CELLS.items() for cell in cells]),
        ),
        max_size=4,
    ),
)
def test_odd_cells_anywhere(suffix, n_rows, batch_rows, edits):
    table = orders(n_rows).assign(price=list(map(str, range(n_rows))))
    for row, (name, cell) in edits:
        table.loc[row, name] = cell
    with tempfile.TemporaryDirectory() as folder, lowered(BATCH_ROWS=batch_rows):
        check(written(table, folder, suffix), error=...)
