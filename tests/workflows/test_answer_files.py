"""Answers files as people and spreadsheets save them."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from skml_weaklabel._labels.answers import ASKED, BLANK, Answers
from skml_weaklabel.dataset import Dataset, load, read_strings, write_frame
from skml_weaklabel.propensity import Model
from skml_weaklabel.workflows import example, suggest
from skml_weaklabel.workflows._answers.row_keys import row_keys
from skml_weaklabel.workflows._questions import question_table

from .answering import STORED, TEXTS, answers_in, matrix, saved, tickets

EXPECTED = [[1, 0, 0], [0, -1, 0], [0, 0, 0]]


@pytest.fixture
def read(tmp_path):
    return lambda *texts, data=None: matrix(answers_in(saved(tmp_path, *texts), data))


def lines(keys, label="heating"):
    return "row_key,label,answer\n" + "".join(f"{key},{label},yes\n" for key in keys)


def test_the_stored_checksums_still_read():
    path = STORED / "answers-1-checked.csv"
    assert matrix(answers_in([path])) == [[1, 0, 0], [0, -1, 0], [0, 0, 1]]
    with pytest.raises(ValueError, match="2 of the 3 answered rows"):
        answers_in([path], tickets(texts=TEXTS[::-1]))


def test_the_stored_file_of_format_1_is_used_whole():
    found = answers_in([STORED / "answers-1.csv"])
    assert matrix(found) == [[1, 0, 0], [0, -1, 0], [0, 1, 0]]
    assert set(found.chosen) == {ASKED}


@pytest.mark.parametrize(
    ("verdict", "spellings"),
    [(1, "yes Y TRUE 1 1.0 'Yes"), (-1, "No n False 0 0.0 '0")],
)
def test_every_spelling_of_an_answer(read, verdict, spellings):
    for word in spellings.split():
        assert read(f"row_key,label,answer\nid:T3,heating, {word} \nid:007,007, \n") == [
            [0, 0, 0],
            [0, 0, 0],
            [verdict, 0, 0],
        ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffAnswer;Label;Row Key\r\nno;'=doors;id:1e5\r\n;;\r\nyes;HEATING;'id:007\r\n",
        "My review\n\nrow_key\tlabel\tanswer\nid:007\theating\ty\nid:1e5\t=doors\tn\n",
        "row,id,label,answer,row_key\n0,7,heating,1,id:007\n1,1.00E+05,=doors,0,id:1e5\n",
        "id,label,answer\n7,heating,yes\n1.00E+05,=doors,no\n",
        "ID;label;answer\n'007;heating;yes\n100000;=doors;no\n",
    ],
)
def test_a_spreadsheet_changes_nothing(read, text):
    assert read(text) == EXPECTED


def test_a_workbook_with_typed_cells(tmp_path):
    frame = pd.DataFrame({"id": [7, 100000], "label": [7, "=doors"], "answer": [True, False]})
    write_frame(frame, tmp_path / "a.xlsx")
    found = matrix(answers_in([tmp_path / "a.xlsx"]))
    assert found == [[0, 0, 1], [0, -1, 0], [0, 0, 0]]


def test_names_that_a_spreadsheet_confuses_are_never_guessed_in_silence(read):
    data = tickets(ids=["007", "07", "7"], labels=["1.1", "1.10", "x"])
    assert read(lines(["id:7"], "x"), data=data)[2] == [0, 0, 1]
    with pytest.raises(ValueError, match=r"line 2: .* '1\.1' and '1\.10' alike.* apostrophe"):
        read(lines(["id:07"], "1.1"), data=data)
    with pytest.raises(ValueError, match=r"line 2: .* '007' and '07' and '7' alike"):
        read("id,label,answer\n7,x,yes\n", data=data)
    assert read(lines(["id:07"], "'1.1"), data=data)[1] == [1, 0, 0]
    assert read(lines(["id:07"], "1.10"), data=data)[1] == [0, 1, 0]
    # No spreadsheet would have left the second line so.
    assert read("id,label,answer\n7,1.1,yes\n07,1.10,no\n", data=data)[1:] == [
        [0, -1, 0],
        [1, 0, 0],
    ]
    with pytest.raises(ValueError, match=r"line 2: the row '7\.0' could be '007' or '07' or '7'"):
        read("id,label,answer\n7.0,x,yes\n", data=data)


def test_files_add_up_and_the_later_answer_stands(read):
    first = "id,label,answer\n007,heating,yes\n1e5,=doors,yes\n"
    assert read(first, "id,label,answer\n007,heating,\n1e5,=doors,no\n") == EXPECTED
    with pytest.warns(UserWarning, match="line 4 contradicts"):
        assert read(first + "1e5,=doors,no\n") == EXPECTED


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (",heating,yes", "does not say which row"),
        ("T3,heating,yes", "not a row's key"),
        ("id:T3,,yes", "does not say which tag"),
        ("id:T3,heating,maybe", "'maybe' is not an answer"),
    ],
)
def test_a_fault_names_its_line(read, line, message):
    with pytest.raises(ValueError, match=f"0.csv, line 4.*{message}"):
        read(f"{lines(['id:007'])}\n{line}\n")


def test_answers_whose_row_or_tag_is_gone_get_one_notice(read):
    gone = "id:7,heating,y\ncontent:00-00-1,heating,y\nid:T3,lift,y\nid:T9,heating,\n"
    with pytest.warns(UserWarning) as notices:
        assert read(f"{lines(['id:007'])}id:1e5,=doors,no\n{gone}") == EXPECTED
    (notice,) = (str(each.message) for each in notices)
    assert "of 5 answer(s), 2 name(s) a row" in notice and "'id:7'" in notice
    assert "1 name(s) a tag" in notice and "line 6" in notice and "2 answer(s) are used" in notice


@pytest.mark.parametrize("text", [lines(["id:gone"]), lines(["id:007", "id:1e5", "id:T3"], "gone")])
def test_a_file_about_one_row_or_tag_that_is_gone_stops_nothing(read, text):
    with pytest.warns(UserWarning, match=r"0 answer\(s\) are used"):
        assert not np.any(read(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (lines(["id:007", *(f"id:{row}" for row in range(9))]), "9 of its 10 rows"),
        ("id,label,answer\nT3,a,y\nT3,b,y\nT3,c,n\n", "3 of its 3 tags"),
        ("id,tags\nT3,a|b\n007,c\n", "3 of its 3 tags"),
    ],
)
def test_a_file_that_hardly_fits_is_refused(read, text, message):
    with pytest.raises(ValueError, match=f"hardly fits the data, which lacks {message}"):
        read(text)


def test_positions_serve_only_where_nothing_better_exists(read):
    text = "row,label,answer\n0,heating,yes\n1,=doors,no\n"
    with pytest.raises(ValueError, match="does not say which rows"):
        read(text)
    assert read(text, data=tickets(ids=None)) == EXPECTED
    with pytest.raises(ValueError, match="line 4: the data has no row '-1'"):
        read(text + "-1,007,no\n", data=tickets(ids=None))


def test_positions_are_checked_against_the_texts_beside_them(read):
    text = "row,Text,label,answer\n0,Cold  radiator,heating,yes\n1,,=doors,no\n"
    assert read(text, data=tickets(ids=None)) == EXPECTED
    with pytest.raises(ValueError, match=r"line 2: row 0 .* has another 'Text'"):
        read(text, data=tickets(None, TEXTS[::-1]))


@pytest.mark.parametrize("name", ["q.csv", "q.xlsx"])
@pytest.mark.parametrize("aim", ["fix", "rows"])
def test_questions_with_long_texts_and_twin_tags_can_be_answered(tmp_path, name, aim):
    texts = [f"{row} " + word * 9000 for row, word in enumerate(["tap ", "\U0001f6b0\x0b_x000D_ "])]
    texts += [f"a {word} drips in room {row}" for row, word in enumerate(["tap", "pipe"] * 4)]
    frame = pd.DataFrame({"text": texts, "tags": ["1.1", "1.1", "1.1|1.10", "x|1.1", "x"] * 2})
    frame.to_csv(tmp_path / "data.csv", index=False)
    result = suggest(tmp_path / "data.csv", tmp_path / name, aim=aim, top=30, text="text")
    written = read_strings(tmp_path / name)
    cut = written["text"][written["row"].isin(["0", "1"])]
    assert len(cut) and all(len(text.encode("utf-16-le")) <= 2 * 32_767 for text in cut)
    assert cut.str.endswith("[...]").all() and result.table["text"].str.len().max() > 32_767
    answered = written.assign(**{"answer": "yes"} if aim == "fix" else {"tags": "ok"})
    write_frame(answered, tmp_path / f"answered-{name}")
    found = answers_in([tmp_path / f"answered-{name}"], result.data).yes.toarray()
    if aim == "rows":
        assert (found == result.data.y).all()
    else:
        labels = list(map(result.data.label_names.index, result.table["label"]))
        assert found.sum() == len(labels) and found[result.table["row"], labels].all()


def test_an_identifier_that_no_workbook_holds_is_refused_before_the_fit(tmp_path, monkeypatch):
    (tmp_path / "data.csv").write_text(f"id,x,tags\n{'a' * 40_000},1,a\nb,2,b\n")
    monkeypatch.setattr(Model, "fit", lambda *_, **__: pytest.fail("The model was fitted."))
    with pytest.raises(ValueError, match=r"32,767 characters.*\.csv"):
        suggest(tmp_path / "data.csv", tmp_path / "q.xlsx")


def test_a_file_without_answers_gets_a_notice(read):
    with pytest.warns(UserWarning, match="holds no answers"):
        assert not np.any(read("row_key,label,answer\nid:007,heating,\n"))


@pytest.mark.parametrize("ids", [("007", "1e5", "T3"), None])
def test_answers_follow_rows_that_are_sorted_added_and_completed(read, ids):
    later = tickets(ids and ["new", *ids[::-1]], ["leak", *TEXTS[::-1]], np.ones((4, 3)))
    found = read(lines(row_keys(tickets(ids))[:1]), data=later)
    assert np.argwhere(found).tolist() == [[3, 0]]


def test_copies_of_a_row_are_told_apart_by_their_tags_then_their_place(read):
    data = tickets(None, ["same"] * 3)
    key = row_keys(data)[0]
    assert np.argwhere(read(lines([key]), data=data.take([1, 2, 0]))).tolist() == [[2, 0]]
    completed = tickets(None, ["same"] * 3, np.ones((3, 3)))
    assert read(f"row,row_key,label,answer\n0,{key},heating,y\n", data=completed)[0] == [1, 0, 0]
    with pytest.warns(UserWarning, match="a row that the data lacks"):
        assert not np.any(read(lines([key]), data=completed))


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=8))
def test_keys_differ_and_are_the_same_for_sparse_features(rows):
    X, y = np.array(rows) / 3, np.ones((len(rows), 2))
    keys = row_keys(Dataset(X, y))
    assert len(set(keys)) == len(rows) and keys == row_keys(Dataset(sparse.csr_matrix(X), y))


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("row_key,label,answer\nid:1,a,yes\n", True),
        ("ROW_KEY;label;Answer\nid:1;a;not sure\n", True),
        ("id,label,answer\n1,a,no\n", True),
        ('row_key,label,answer\nid:1,"a,yes\n', True),
        ("row_key,label,answer\nid:1,a,\n", False),
        ("question,label,answer\nWhy?,a,Because\n", False),
        ("", False),
        ("text,recorded,tags,row_key\nCold,a,ok,id:1\n", True),
        ("id,text,Tags,chosen\n1,Cold,a,Sampled\n", True),
        ("id,tags\n1,a\n", True),
        ("text,recorded,tags,row_key,chosen\nCold,a,,id:1,sampled\n", False),
        ("row,id,text,tags,chosen\n0,1,Cold,a|b,yes\n", False),
        ("text,tags\nCold,a\n", False),
    ],
)
def test_only_files_with_answers_are_protected(tmp_path, text, is_kept):
    (path := tmp_path / "out.csv").write_text(text)
    file, _ = example(tmp_path)
    if is_kept:
        with pytest.raises(FileExistsError, match="never replaced"):
            suggest(file, path, overwrite=True)
    else:
        suggest(file, path, overwrite=True, top=3)
        assert len(pd.read_csv(path)) == 3


@pytest.mark.parametrize("more_columns", [{}, {"id": ["T1", "T2", "T3"]}])
def test_answers_follow_their_rows_when_pandas_numbers_them_anew(read, tmp_path, more_columns):
    frame = pd.DataFrame({**more_columns, "text": TEXTS, "tags": ["a", "b", "a"]})
    frame.to_csv(tmp_path / "before.csv")
    frame[::-1].reset_index(drop=True).to_csv(tmp_path / "after.csv")
    key = row_keys(load(tmp_path / "before.csv"))[0]
    found = read(f"row_key,label,answer\n{key},a,no\n", data=load(tmp_path / "after.csv"))
    assert found == [[0, 0], [0, 0], [-1, 0]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("before", "after", "outcome"),
    [
        ("abcdef", "abcdef", nullcontext()),
        ("abcdef", "abcdXf", pytest.warns(UserWarning, match=r"1 of the 6 .* such as \['5'\]")),
        ("aaabbb", "abbbba", pytest.warns(UserWarning, match="3 of the 6")),
        ("abcdef", "abcXde", pytest.raises(ValueError, match=r"3 of the 6 .* renumbered")),
        ("abcdef", "uvwxyz", pytest.raises(ValueError, match=r"6 of the 6 .* another table")),
    ],
)
def test_answers_about_rows_that_have_changed(read, before, after, outcome):
    old, new = (tickets("123456", list(texts), np.eye(6, 3)) for texts in (before, after))
    cells = pd.DataFrame({"row": range(6), "label": "heating", "probability": 0.5})
    asked = Answers.of_cells((6, 3), np.arange(6), 0, BLANK, chosen=ASKED, round=1)
    answered = question_table(old, cells.assign(recorded=0, reason=""), asked).assign(answer="y")
    with outcome:
        assert read(answered.to_csv(), data=new) == [[1, 0, 0]] * 6
    assert read(answered.drop(columns="row_check").to_csv(), data=new) == [[1, 0, 0]] * 6
