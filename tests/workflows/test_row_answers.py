"""Files of rows that a person checked in full."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skml_weaklabel._labels.answers import BLANK, SAMPLED, WHOLE_ROW, Answers
from skml_weaklabel._labels.tags import tag_key
from skml_weaklabel.dataset import read_strings, write_frame
from skml_weaklabel.workflows._answers.row_keys import tag_set
from skml_weaklabel.workflows._answers.written_tags import joined
from skml_weaklabel.workflows._questions import row_table

from .answering import STORED, answers_in, matrix, saved, tagged

pytestmark = pytest.mark.filterwarnings("error::skml_weaklabel.WeakLabelWarning")


def questions(data):
    rows = np.arange(len(data.y))
    asked = Answers.of_cells(data.y.shape, rows, WHOLE_ROW, BLANK, chosen=SAMPLED, round=1)
    shown = pd.DataFrame({"recorded": data.tags, "suggested": [[]] * len(rows)})
    return row_table(data, shown, asked, tag_set(data.label_names))


def right_tags(answers, data):
    """Return each row's tags, or None if it is not checked."""
    names = np.array(data.label_names)
    return [list(names[np.equal(row, 1)]) if all(row) else None for row in matrix(answers)]


@pytest.fixture
def check(tmp_path):
    def check(data, cells, later=None):
        write_frame(questions(data).assign(tags=cells), tmp_path / "rows.csv")
        return right_tags(answers_in([tmp_path / "rows.csv"], later or data), later or data)

    return check


def test_the_stored_rows_of_format_2_still_read():
    found = answers_in([STORED / "answers-2-rows.csv"])
    assert matrix(found) == [[0, 0, 0], [-1, 1, -1], [1, -1, 1]]
    assert set(found.chosen) == {SAMPLED} and set(found.round) == {1}
    assert found.row[found.verdict == BLANK].tolist() == [2, 1, 0]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        *((cell, "bc") for cell in ("b|c", "C; B", "b,c,", "b\nc", " b | c|b", "['b', 'c']")),
        *((cell, "a") for cell in ("ok", "OK", "=", "'=", "a")),
        *((cell, "") for cell in ("none", "None", "-", "[]")),
        ("ok, c", "ac"),
    ],
)
def test_what_a_person_may_write(check, cell, expected):
    assert check(tagged(["a", "b"]), [cell, ""]) == [list(expected), None]


def test_a_real_tag_wins_over_a_word(check):
    data = tagged([["a"]] * 4, ["a", "OK", "none"])
    assert check(data, ["ok", "None", "=", "-"]) == [["OK"], ["none"], ["a"], []]


def test_tags_that_hold_separators(check):
    data = tagged([["x|y"]] * 5, ["rock", "hard", "rock, hard", "a;b", "x|y"])
    cells = ["Rock, Hard", "rock|hard", "a;b, rock", "x|y; rock, hard", "ok"]
    expected = [["rock, hard"], ["rock", "hard"], ["rock", "a;b"], ["rock, hard", "x|y"], ["x|y"]]
    assert check(data, cells) == expected
    with pytest.raises(ValueError, match=r"line 2: .* could be .*\"rock, hard\".* these lists"):
        check(data, ["rock, hard, a;b", *cells[1:]])


def test_no_tag_and_a_tag_contradict_each_other(check):
    with pytest.raises(ValueError, match=r"line 2: .* says that there is no tag, and more"):
        check(tagged(["a"]), ["none|b"])


def test_names_that_no_label_has_are_reported_and_remove_nothing_by_accident(check):
    data = tagged([["heating"]] * 5, ["heating", "doors"])
    with (
        pytest.warns(UserWarning, match="could not be read, such as 'heatng'"),
        pytest.warns(UserWarning, match=r"4 name\(s\) a tag .*'heatng'.* 3 answer\(s\) are used"),
    ):
        found = check(data, ["heatng", "doors|lift", "not sure", ",", "ok"])
    assert found == [["heating"], ["heating", "doors"], None, None, ["heating"]]


def test_blanks_among_rows_that_are_all_written_out_mean_no_tag(check):
    data = tagged(["a", "", "b", "", "c", "", "a"])
    found = check(data, ["a", "", "b", "c", "c", "", ""])
    assert found == [["a"], [], ["b"], ["c"], ["c"], None, None]
    assert check(data, ["a", "", "b", "none", "c", "", ""])[1] is None
    assert check(data, ["a|b", "", "", "", "c|a", "", ""])[1] is None


def test_a_person_who_may_have_passed_over_every_untagged_row_is_asked(check):
    data = tagged(["a", "", "b", "", "c"])
    with pytest.raises(ValueError, match=r"left blank .*\(line 3, line 5\).* none .* \? for"):
        check(data, ["a", "", "b", "", "c"])
    assert check(data, ["a", "?", "b", "?", "c"]) == [["a"], None, ["b"], None, ["c"]]
    assert check(data, ["a", "none", "b", "?", "c"]) == [["a"], [], ["b"], None, ["c"]]


def test_an_old_answer_keeps_a_tag_that_the_row_has_gained(check):
    found = check(tagged(["a"] * 4), ["ok", "b", "none", "ok"], tagged(["ac", "ac", "ac", ""]))
    assert found == [["a", "c"], ["b", "c"], ["c"], ["a"]]


def test_a_tag_that_has_vanished_is_not_missing(check):
    before = tagged([["a", "b, c"], ["b, c"], ["b, c"]], ["a", "b", "b, c"])
    with pytest.warns(UserWarning, match=r"3 name\(s\) a tag that the data lacks \('b, c';"):
        found = check(before, ["ok", "b, c", "ok"], tagged(["a", "", ""], "ab"))
    assert found == [["a"], [], []]


def test_lines_that_may_hold_only_the_tags_to_add_must_say_which(check):
    data = tagged(["a"] * 6)
    with pytest.raises(ValueError, match=r"5 lines repeat none .* ok\|.* only\|"):
        check(data, ["b"] * 5 + ["ok"])
    assert check(data, ["ok|b"] * 5 + ["ok"]) == [["a", "b"]] * 5 + [["a"]]
    assert check(data, ["Only|b"] + ["b"] * 4 + ["ok"]) == [["b"]] * 5 + [["a"]]
    for cell in ("only", "only|ok|b"):
        with pytest.raises(ValueError, match="must go on with just the row's right tags"):
            check(data, [cell] * 6)


def test_a_file_made_by_hand(tmp_path):
    data = tagged(["a", "b", "c", "a", "b", "c", "a"])
    found = answers_in(saved(tmp_path, "ID;Tags\nr1;a, b\nr0;ok\nr2;\n"), data)
    assert right_tags(found, data)[:4] == [["a"], ["a", "b"], None, None]
    assert set(found.chosen) == {"volunteered"}
    with pytest.raises(ValueError, match="line 3 gives its row other tags than a line above"):
        answers_in(saved(tmp_path, "id,tags\nr1,a\nr1,b\n"), data)
    found = answers_in(saved(tmp_path, "id,tags,reviewer\nr1,a,Ann\nr1,c,Bo\n"), data)
    assert right_tags(found, data)[1] == ["c"]
    with pytest.raises(ValueError, match="only one of 'label' and 'answer'"):
        answers_in(saved(tmp_path, "id,tags,label,verdict\nr1,b,a,yes\n"), data)
    with pytest.raises(ValueError, match=r"no column 'label', .* unless it has 'tags'"):
        answers_in(saved(tmp_path, "id,genres\nr1,b\n"), data)


@pytest.mark.parametrize(
    "text",
    [
        "id,text,tags\nr0,x,a\nr1,y,b|c\nr2,z,c\n",
        "id,tags\nr0,a\nr1,b\nr2,c\n",
        "id,text,tags\nr0,x,a\n",
    ],
)
def test_a_copy_of_the_data_is_no_file_of_answers(tmp_path, text):
    with pytest.raises(ValueError, match="looks like a copy of the data"):
        answers_in(saved(tmp_path, text), tagged("abc"))
    stated = text.replace("\n", ",volunteered\n").replace("volunteered", "chosen", 1)
    assert len(answers_in(saved(tmp_path, stated), tagged("abc")).checked_rows)


NAMES = st.text("aB07.,;|=-'\"[] é", min_size=1, max_size=5).map(str.strip).filter(bool)


@pytest.mark.filterwarnings("ignore::skml_weaklabel.WeakLabelWarning")
@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@given(st.lists(NAMES, min_size=1, max_size=4, unique_by=tag_key), st.randoms())
@pytest.mark.slow
def test_any_tags_come_back_from_a_sorted_file(tmp_path, suffix, names, random):
    recorded, right = ([[n for n in names if random.random() < 0.5] for _ in "1234"] for _ in "12")
    recorded[0] = names
    data, path = tagged(recorded, names), tmp_path / f"rows{suffix}"
    write_frame(questions(data), path)
    cells = [
        "ok" if tags == old else joined(tags) or "none"
        for tags, old in zip(right, recorded, strict=True)
    ]
    write_frame(read_strings(path).assign(tags=cells).iloc[random.sample(range(4), 4)], path)
    try:
        found = answers_in([path], data)
    except ValueError as error:
        assert "could be" in str(error) and any("|" in name for name in names)
    else:
        assert right_tags(found, data) == right
        assert found.row[found.verdict == BLANK].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("cell", ["refunds", "login refund", "+refund", "ok? ask first, refund"])
def test_a_sample_whose_mended_lines_cannot_be_read_measures_nothing(tmp_path, cell):
    data = tagged([["login"], ["login"], ["refund"], ["login"]], ["login", "refund"])
    write_frame(questions(data).assign(tags=["ok", cell, "ok", "ok"]), tmp_path / "rows.csv")
    with pytest.warns(UserWarning) as notices:
        answers = answers_in([tmp_path / "rows.csv"], data)
    is_read = cell.endswith(", refund")
    assert is_read != any("could not be read" in str(notice.message) for notice in notices)
    assert is_read == (SAMPLED in answers.chosen)
    # The line's recorded tag never goes.
    assert matrix(answers)[1][0] >= 0


def test_a_checked_row_is_no_answer_about_a_tag_that_came_later(tmp_path):
    write_frame(questions(tagged(["a", "b"])).assign(tags=["a|c", "ok"]), tmp_path / "rows.csv")
    later = tagged(["a", "b"], labels="abcd")
    found = answers_in([tmp_path / "rows.csv"], later)
    assert matrix(found) == [[1, -1, 1, 0], [-1, 1, -1, 0]]
