"""A copy of a workbook keeps all but its tags, and nothing in it goes stale."""

import csv
import shutil
import subprocess
import zipfile

import openpyxl
import pandas as pd
import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table

from skml_weaklabel import load
from skml_weaklabel.dataset import Dataset, read_strings, save, write_frame

from .samples import relabelled

pytestmark = pytest.mark.filterwarnings("error::skml_weaklabel.WeakLabelWarning")
ROWS = [("text", "tags", "size"), ("one", "a", 1), ("two", "b", 2), ("three", None, 3)]


def book_of(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(book, folder):
    book.save(folder / "t.xlsx")
    return folder / "t.xlsx"


def with_part(path, member, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert old in parts[member]
    parts[member] = parts[member].replace(old, new)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def test_only_the_tags_change(tmp_path):
    book = book_of([["Title"], ["text", "tags", "size"], ["one", "a", "=1+1"], ["two", None, 3]])
    book.active["B3"].font = openpyxl.styles.Font(bold=True)
    book.create_sheet("Other")["A1"] = "=2*2"
    path = saved(book, tmp_path)
    output = relabelled(path, [[0], [1]], ignore="size")
    sheet = openpyxl.load_workbook(output).active
    assert list(sheet.values)[2:] == [("one", None, "=1+1"), ("two", "a", 3)]
    assert sheet["B3"].font.bold
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(output) as new:
        changed = [name for name in old.namelist() if old.read(name) != new.read(name)]
    assert changed == ["xl/worksheets/sheet1.xml"]


@pytest.mark.parametrize("place", ["B3", "C3"])
def test_a_formula_without_a_result_is_a_question(tmp_path, place):
    book = book_of(ROWS)
    book.active[place] = "=1+1"
    with pytest.raises(ValueError, match=r"row 3: the formula.*unreadable='empty'"):
        load(saved(book, tmp_path))
    assert load(saved(book, tmp_path), unreadable="empty").y.shape[0] == 3


def test_a_column_that_is_computed_from_the_tags_is_set_aside(tmp_path):
    book = book_of(
        [(*ROWS[0], "length"), *((*r, f"=LEN(B{i})") for i, r in enumerate(ROWS[1:], 2))]
    )
    assert load(saved(book, tmp_path)).roles["length"] == "ignored"


def test_a_row_that_sums_with_a_formula_is_no_data(tmp_path):
    path = saved(book_of([*ROWS, ("Total", None, "=SUM(C2:C4)")]), tmp_path)
    assert load(path).X["size"].tolist() == [1, 2, 3]


def counting_book():
    book = book_of(ROWS)
    book.defined_names["Marks"] = DefinedName("Marks", attr_text="Sheet!$B$2:$B$4")
    counts = book.create_sheet("Counts", 0)
    counts.append(['=COUNTIF(Sheet!B2:B4,"a")', "=A1*10", "=COUNTA(Marks)", "=SUM(Sheet!C:C)"])
    return book


def test_only_the_results_that_depend_on_the_tags_are_forgotten(tmp_path):
    path = saved(counting_book(), tmp_path)
    with_part(path, "xl/worksheets/sheet1.xml", b"<v />", b"<v>6</v>")
    with_part(path, "xl/workbook.xml", b'<calcPr calcId="124519" fullCalcOnLoad="1" />', b"")
    book = openpyxl.load_workbook(
        output := relabelled(path, [[1, 0], [0, 1], [1, 0]]), data_only=True
    )
    assert list(book["Counts"].values) == [(None, None, None, 6)]
    assert b'</definedNames><calcPr fullCalcOnLoad="1"/>' in zipfile.ZipFile(output).read(
        "xl/workbook.xml"
    )


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_libreoffice_counts_the_new_tags(tmp_path):
    def converted(path, suffix):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = [
            "soffice",
            profile,
            "--headless",
            "--convert-to",
            suffix,
            "--outdir",
            tmp_path / suffix,
        ]
        subprocess.run([*command, path], check=True, capture_output=True)
        return tmp_path / suffix / path.with_suffix(f".{suffix}").name

    def counts(path):
        return next(csv.reader(converted(path, "csv").read_text().splitlines()))

    path = converted(saved(counting_book(), tmp_path), "xlsx")
    assert counts(path) == ["1", "10", "2", "6"]
    assert counts(relabelled(path, [[1, 0], [0, 1], [1, 0]])) == ["2", "20", "3", "6"]


def test_a_filter_takes_in_a_new_column(tmp_path):
    book = book_of(ROWS)
    book.active.auto_filter.ref = "A1:C4"
    output = relabelled(saved(book, tmp_path), [[1, 1]] * 3, added_column="new")
    assert openpyxl.load_workbook(output).active.auto_filter.ref == "A1:D4"
    assert b"$A$1:$D$4" in zipfile.ZipFile(output).read("xl/workbook.xml")


def test_a_formatted_table_takes_in_new_columns_and_rows(tmp_path):
    book = book_of([("id", "text", "tags"), (1, "one", "a"), (1, "one", "b"), (2, "two", "a")])
    book.active.add_table(Table(displayName="Items", ref="A1:C4"))
    path = saved(book, tmp_path)
    table = openpyxl.load_workbook(relabelled(path, [[1, 1]] * 2, "a & b")).active.tables["Items"]
    assert (table.ref, table.autoFilter.ref) == ("A1:D4", "A1:D4")
    assert table.column_names == ["id", "text", "tags", "a & b"]
    sheet = openpyxl.load_workbook(relabelled(path, [[1, 1]] * 2)).active
    assert (sheet.tables["Items"].ref, list(sheet.values)[-1]) == ("A1:C5", (2, "two", "b"))


def test_a_merged_cell_holds_for_each_of_its_rows(tmp_path):
    book = book_of(
        [ROWS[0], ("one", "a", 1), ("two", None, 2), ("three", None, 3), ("four", "b", 4)]
    )
    book.active.merge_cells("B2:B4")
    path = saved(book, tmp_path)
    assert load(path).tags == [["a"], ["a"], ["a"], ["b"]]
    sheet = openpyxl.load_workbook(relabelled(path, [[1, 0], [1, 1], [1, 0], [0, 1]])).active
    assert [cell.value for cell in sheet["B"]] == ["tags", "a", "a|b", "a", "b"]
    assert not sheet.merged_cells.ranges


def test_an_item_may_be_merged_over_the_rows_of_its_tags(tmp_path):
    book = book_of([("text", "tags"), ("one", "a"), (None, "b"), ("two", "c")])
    book.active.merge_cells("A2:A3")
    path = saved(book, tmp_path)
    assert load(path).tags == [["a", "b"], ["c"]]
    assert load(relabelled(path, [[1, 1, 1], [0, 0, 1]]), row_per_tag=True).tags == [
        ["a", "b", "c"],
        ["c"],
    ]


TEXTS = ["a\x0bb", "a\rb", "a_x000D_b", "_x005F_", "a_x0041\x01", "_x0041_x0042_"]


def test_escapes_survive_writing_and_completing(tmp_path):
    write_frame(pd.DataFrame({"text": TEXTS}), tmp_path / "t.xlsx")
    assert read_strings(tmp_path / "t.xlsx")["text"].tolist() == TEXTS
    save(Dataset([[0.5], [1.5]], [[1] * 6, [0] * 6], label_names=TEXTS), tmp_path / "t.xlsx")
    assert load(relabelled(tmp_path / "t.xlsx", [[1] * 6] * 2)).tags == [sorted(TEXTS)] * 2


def test_an_escaped_escape_among_the_shared_texts(tmp_path):
    path = saved(book_of([("text", "tags"), ("placeholder", "a")]), tmp_path)
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    link = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/sharedStrings"
    with zipfile.ZipFile(path, "a") as archive:
        texts = f'<sst xmlns="{main}"><si><t>a_x005F_x000D_b_x000B_c</t></si></sst>'
        archive.writestr("xl/sharedStrings.xml", texts)
    for member, old, new in [
        ("xl/worksheets/sheet1.xml", '"inlineStr"><is><t>placeholder</t></is>', '"s"><v>0</v>'),
        (
            "[Content_Types].xml",
            "</Types>",
            f'<Override PartName="/xl/sharedStrings.xml" ContentType="{kind}"/></Types>',
        ),
        (
            "xl/_rels/workbook.xml.rels",
            "</Relationships>",
            f'<Relationship Id="s" Type="{link}" Target="sharedStrings.xml"/></Relationships>',
        ),
    ]:
        with_part(path, member, old.encode(), new.encode())
    assert load(path).X["text"].tolist() == ["a_x000D_b\x0bc"]
