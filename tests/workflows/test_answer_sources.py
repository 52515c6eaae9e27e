"""How the answers in a file were chosen, and so which of them measure."""

import os
from dataclasses import replace

import numpy as np
import pytest

from skml_weaklabel._labels.answers import ASKED, BLANK, PRESUMED, SAMPLED, VOLUNTEERED

from .answering import STORED, answers_in, matrix, saved, tagged

pytestmark = pytest.mark.filterwarnings("error::skml_weaklabel.WeakLabelWarning")
CELLS = "row_key,label,recorded,answer,chosen,round,draw,weight\n"
ROWS = "row_key,recorded,tags,chosen,round,draw\n"


def sample(places, tags="a|b", n_rows=10):
    lines = (f"id:r{at},a,{tags},sampled,1,{at + 1} of 10 from {n_rows} rows\n" for at in places)
    return ROWS + "".join(lines)


@pytest.fixture
def read(tmp_path):
    def read(*texts, data=None):
        return answers_in(saved(tmp_path, *texts), data or tagged("a" * 10))

    return read


def test_the_stored_cells_of_format_2_still_read():
    found = answers_in([STORED / "answers-2-cells.csv"])
    assert matrix(found) == [[1, 0, 0], [0, -1, 0], [0, 0, 0]]
    fields = found.row, found.label, found.verdict, found.chosen, found.round, found.weight
    assert list(zip(*fields, strict=True)) == [
        (0, 0, 0, SAMPLED, 2, 1.25),
        (2, 2, 0, SAMPLED, 2, 3.5),
        (0, 0, 1, SAMPLED, 2, 1.25),
        (1, 1, -1, ASKED, 2, 0),
    ]
    assert (found.reviewer[-1], found.time[-1]) == ("Ada", "2026-03-04T05:06:08+00:00")


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        ("row_key,label,answer,asked_with\nid:r0,b,yes,a-model\n", ASKED),
        ("id,label,answer\nr0,b,yes\n", VOLUNTEERED),
        ("id,label,answer,chosen\nr0,b,yes,asked\n", VOLUNTEERED),
        (CELLS + "id:r0,b,,yes,,,,\n", VOLUNTEERED),
        ("id,tags,chosen\nr0,b,by Ada\n", VOLUNTEERED),
        ("id,tags,chosen\nr0,b,Sampled\n", PRESUMED),
        ("id,tags,chosen,round\nr0,b,sampled,1\n", PRESUMED),
        ("row_key,tags,chosen\nid:r0,b,sampled\n", PRESUMED),
        (sample([0]), SAMPLED),
    ],
)
def test_each_kind_of_file(read, text, chosen):
    assert set(read(text).chosen) == {chosen}


def test_a_spreadsheet_changes_no_weight(read):
    found = read(
        CELLS.upper().replace(",", ";") + "ID:r0;B;0;Y;SAMPLED;3,0;1 OF 1 FROM 10 ROWS;X2,5"
    )
    assert (set(found.chosen), set(found.round), set(found.weight)) == ({SAMPLED}, {3}, {2.5})


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        *(("weight", cell) for cell in ("", "2500", "x0", "x-1", "xinf", "03.Mai")),
        *(("round", cell) for cell in ("", "0", "1.5", "first")),
        *(("draw", cell) for cell in ("", "3 of 2 from 10 rows")),
        ("chosen", "smapled"),
    ],
)
def test_a_damaged_line_is_refused(read, name, cell):
    cells = {"chosen": "sampled", "round": "1", "draw": "1 of 1 from 10 rows", "weight": "x2"}
    with pytest.raises(ValueError, match=f"line 2: the column '{name}' holds '{cell}'"):
        read(f"{CELLS}id:r0,b,0,yes,{','.join((cells | {name: cell}).values())}\n")


@pytest.mark.parametrize("kept", ["round,recorded", "weight,recorded", "round,weight"])
def test_cells_without_a_column_of_the_design_measure_nothing(read, kept):
    with pytest.warns(UserWarning, match="measure nothing"):
        found = read(f"row_key,label,answer,chosen,{kept}\nid:r0,b,yes,sampled,1,1\n")
    assert set(found.chosen) == {ASKED} and not found.weight.any()


def test_a_line_that_was_copied_is_no_draw(read):
    line = "0,yes,sampled,1,1 of 1 from 10 rows,x2\n"
    with pytest.raises(ValueError, match="line 3 has the 'draw' of another line"):
        read(f"{CELLS}id:r0,b,{line}id:r0,c,{line}")


def test_the_time_is_the_files_unless_a_line_has_its_own(tmp_path):
    paths = saved(tmp_path, "id,label,answer,Time,Reviewer\nr0,b,y,2026-01-02 03:04,Bo\nr1,b,y,,\n")
    os.utime(paths[0], (0, 86400))
    found = answers_in(paths, tagged("aa"))
    assert found.time.tolist() == ["2026-01-02T03:04:00", "1970-01-02T00:00:00+00:00"]
    assert found.reviewer.tolist() == ["Bo", ""]


def test_columns_that_an_old_file_copied_from_the_data_are_not_ours(read):
    data = tagged("aa")
    roles = data.roles | {"reviewer": "category", "chosen": "category"}
    X = data.X.assign(reviewer="Bo", chosen="sampled")
    data = replace(data, X=X, feature_names=list(X), roles=roles)
    found = read("label,reviewer,chosen,answer,row_key\nb,Bo,sampled,yes,id:r0\n", data=data)
    assert (found.chosen[0], found.reviewer[0]) == (ASKED, "")


def test_a_sample_may_be_cut_short_or_shared_out_but_not_thinned(read):
    assert set(read(sample(range(4, 8))).chosen) == {SAMPLED}
    found = read(sample(range(1, 10, 2)), sample(range(0, 10, 2)))
    assert set(found.chosen) == {SAMPLED}
    assert found.row[found.verdict == BLANK].tolist() == list(range(10))
    with pytest.warns(UserWarning, match="5 lines of the sample were deleted"):
        found = read(sample([0, 3, 4, 8]))
    assert set(found.chosen) == {VOLUNTEERED} and len(found.checked_rows) == 4


def test_a_sample_outlasts_deleted_rows(read):
    with pytest.warns(UserWarning, match=r"5 name\(s\) a row that the data lacks"):
        found = read(sample(range(10)), data=tagged("a" * 10).take([9, 7, 4, 2, 0]))
    assert set(found.chosen) == {SAMPLED} and len(found.checked_rows) == 5


def test_a_sample_that_was_copied_into_the_data_measures_no_more(read):
    with pytest.warns(UserWarning, match="are now in the data"):
        found = read(sample(range(4)), data=tagged(["ab"] * 3 + ["a"] * 7))
    assert set(found.chosen) == {VOLUNTEERED}


def test_a_sample_outlasts_one_copied_tag_but_not_a_fifth_of_its_finds(read):
    assert set(read(sample(range(10)), data=tagged(["ab"] + ["a"] * 9)).chosen) == {SAMPLED}
    with pytest.warns(UserWarning, match="2 of the 10 missing tags"):
        found = read(sample(range(10)), data=tagged(["ab"] * 2 + ["a"] * 8))
    assert set(found.chosen) == {VOLUNTEERED}


def test_sampled_tags_that_were_recorded_all_along_were_not_copied_into_the_data(read):
    def confirmed(recorded):
        lines = (
            f"id:r{at},a,{recorded},yes,sampled,1,{at + 1} of 4 from 10 rows,x2\n"
            for at in range(4)
        )
        return read(CELLS + "".join(lines))

    assert set(confirmed(recorded=1).chosen) == {SAMPLED}
    with pytest.warns(UserWarning, match="are now in the data"):
        assert set(confirmed(recorded=0).chosen) == {VOLUNTEERED}


def test_a_sample_of_a_table_that_has_grown_is_only_presumed(read):
    with pytest.warns(UserWarning, match="drawn from 10 rows, and the data now has 20"):
        assert set(read(sample(range(4)), data=tagged("a" * 20)).chosen) == {PRESUMED}


def test_a_draw_of_a_tag_that_is_gone_found_nothing(read):
    lines = [
        f"id:r{at},{tag},0,yes,sampled,1,{at + 1} of 4 from 10 rows,x2\n"
        for at, tag in enumerate("bbbz")
    ]
    with pytest.warns(UserWarning, match="a tag that the data lacks"):
        found = read(CELLS + "".join(lines))
    # Three finds of weight 2 in four draws.
    np.testing.assert_allclose(found.weight[found.verdict != BLANK].mean(), 3 * 2 / 4)
