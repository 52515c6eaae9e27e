"""Tables of other shapes are read as one row for each item, and written back in their own."""

import json

import numpy as np
import pandas as pd
import pytest

from skml_weaklabel import load
from skml_weaklabel.dataset import Tagged, read_strings, save, write_frame

from .samples import PLANT_LABELS, PLANT_TAGS, PLANT_TEXTS, matrix_of, relabelled, tagged, written

pytestmark = pytest.mark.filterwarnings("error::skml_weaklabel.WeakLabelWarning")
SUFFIXES = ["csv", "jsonl", "parquet", "xlsx"]
#: The first plant loses a tag, and the next two gain some.
CHANGED = [["hardy"], PLANT_LABELS, ["hardy", "shade"], *PLANT_TAGS[3:]]


def as_table(frame, path):
    write_frame(frame, path)
    return path


def joined_rows():
    """What a left join of the plants with their tags gives."""
    plants = pd.DataFrame({"plant_id": range(len(PLANT_TAGS)), "text": PLANT_TEXTS})
    rows = plants.assign(tag=PLANT_TAGS).explode("tag", ignore_index=True)
    tag_ids = [PLANT_LABELS.index(tag) + 70 if tag in PLANT_LABELS else None for tag in rows["tag"]]
    return rows.assign(tag_id=pd.array(tag_ids, "Int64"), user=[f"u{i % 5}" for i in rows.index])


def says_hardy(X):
    return Tagged([["hardy", "shade"]] * len(X))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_row_for_each_tag(tmp_path, suffix):
    path = as_table(joined_rows(), tmp_path / f"t.{suffix}")
    data = load(path, labels="tag")
    assert (data.tags, data.X["text"].tolist()) == (PLANT_TAGS, PLANT_TEXTS)
    assert list(data.roles.values()) == ["identifier", "text", "labels", "ignored", "ignored"]

    output = relabelled(path, matrix_of(CHANGED), labels="tag")
    assert load(output, like=data).tags == CHANGED
    old, new = read_strings(path), read_strings(output)
    assert len(new) == len(old) + 4
    assert new[new["user"] != ""].drop(columns=["tag", "tag_id"]).to_numpy().tolist() == (
        old.drop(columns=["tag", "tag_id"]).to_numpy().tolist()
    )
    assert new[new["user"] == ""].to_numpy().tolist() == [
        ["1", PLANT_TEXTS[1], "hardy", "71", ""],
        ["1", PLANT_TEXTS[1], "scented", "72", ""],
        ["1", PLANT_TEXTS[1], "shade", "73", ""],
        ["2", PLANT_TEXTS[2], "shade", "73", ""],
    ]


@pytest.mark.parametrize("columns", [["text", "tag"], ["plant_id", "text", "tag", "user"]])
def test_the_rows_of_an_item_need_not_be_together(tmp_path, columns):
    rows = joined_rows()[columns].sample(frac=1, random_state=0)
    data = load(as_table(rows, tmp_path / "t.csv"), labels="tag")
    assert dict(zip(data.X["text"], data.tags, strict=True)) == dict(
        zip(PLANT_TEXTS, PLANT_TAGS, strict=True)
    )


def test_two_items_with_one_text_stay_two(tmp_path):
    rows = joined_rows().replace(PLANT_TEXTS[1], PLANT_TEXTS[0])
    assert load(as_table(rows, tmp_path / "t.csv"), labels="tag").tags == PLANT_TAGS


def test_a_comma_in_a_row_of_its_own_is_part_of_the_name(tmp_path):
    rows = joined_rows().replace("shade", "shade, deep")
    assert load(as_table(rows, tmp_path / "t.csv"), labels="tag").label_names[-1] == "shade, deep"


@pytest.mark.parametrize(
    "change",
    [
        lambda rows: rows[["text", "tag"]].assign(id=range(len(rows))),
        lambda rows: rows[["text", "tag"]].assign(
            text=rows["text"].mask(rows["text"].duplicated())
        ),
    ],
    ids=["an identifier for each row", "the text in the first row only"],
)
def test_rows_that_may_be_one_item_are_a_question(tmp_path, change):
    rows = change(joined_rows())
    path = as_table(rows, tmp_path / "t.csv")
    with pytest.raises(ValueError, match=r"row_per_tag=True.*row_per_tag=False"):
        load(path, labels="tag")
    assert load(path, labels="tag", row_per_tag=True).tags == PLANT_TAGS
    assert len(load(path, labels="tag", row_per_tag=False).y) == len(rows)


def test_texts_that_repeat_by_chance_are_no_items(tmp_path):
    random = np.random.default_rng(0)
    kinds = random.integers(20, size=300)
    tags = np.where(random.random(300) < 0.8, kinds % 4, random.integers(4, size=300))
    rows = pd.DataFrame(
        {
            "customer_id": random.integers(100, size=300),
            "text": [f"question of kind {kind}" for kind in kinds],
            "tags": [PLANT_LABELS[tag] for tag in tags],
        }
    )
    assert len(load(as_table(rows, tmp_path / "t.csv")).y) == 300


def test_a_rejected_label_is_a_known_negative(tmp_path):
    answers = [("a b", "x", "accept"), ("a b", "y", "reject"), ("c d", "y", "accept")]
    answers += [("e f", "x", "ignore")]
    lines = [
        json.dumps({"text": text, "label": label, "_input_hash": len(text), "answer": answer})
        for text, label, answer in answers
    ]
    path = written(tmp_path, "\n".join(lines), "t.jsonl")
    data = load(path, labels="label")
    np.testing.assert_array_equal(data.y, [[1, 0], [np.nan, 1], [np.nan, np.nan]])
    assert data.feature_names == ["text"]
    output = relabelled(path, [[1, 0], [0, 1], [1, 0]], labels="label")
    assert output.read_text().splitlines() == [*lines, lines[-1].replace("ignore", "accept")]


def slots(headers):
    rows = [
        ",".join([text, *tags, *["NA"] * (3 - len(tags)), "5"])
        for text, tags in zip(PLANT_TEXTS, PLANT_TAGS, strict=True)
    ]
    return "\n".join([",".join(["text", *headers, "size"]), *rows, ""])


@pytest.mark.parametrize(
    ("headers", "labels", "new"),
    [
        (["Labels"] * 3, None, "Labels"),
        (["Topic"] * 3, "topic", "Topic"),
        (["Tag 1", "Tag 2", "Tag 3"], None, "Tag 4"),
        (["use1", "use2", "use3"], "use", "use4"),
        (["Use", "Use 2", "Use 3"], "Use", "Use 4"),
        (["tags/0", "tags/1", "tags/2"], None, "tags/3"),
        (["Labels", "Labels.1", "Labels.2"], None, "Labels.3"),
    ],
)
def test_repeated_and_numbered_columns_are_one(tmp_path, headers, labels, new):
    path = written(tmp_path, slots(headers))
    data = load(path, labels=labels)
    assert (data.tags, data.feature_names) == (PLANT_TAGS, ["text", "size"])
    output = relabelled(path, matrix_of(CHANGED), labels=labels)
    assert output.read_text().splitlines()[:4] == [
        ",".join(["text", *headers, "size", new]),
        PLANT_TEXTS[0] + ",hardy,,NA,5,",
        PLANT_TEXTS[1] + ",edible,hardy,scented,5,shade",
        PLANT_TEXTS[2] + ",hardy,shade,NA,5,",
    ]
    assert load(output, labels=labels).tags == load(output, like=data).tags == CHANGED


def test_columns_of_tags_may_be_named_one_by_one(tmp_path):
    names = ["main", "second", "other"]
    path = written(tmp_path, slots(names))
    assert load(path, labels=names).tags == PLANT_TAGS
    assert load(relabelled(path, matrix_of(CHANGED), labels=names), labels=names).tags == CHANGED


def test_a_surveys_answer_goes_into_its_own_column(tmp_path):
    path = written(tmp_path, "text,Q1_1,Q1_2,Q1_3\none,Tea,,\ntwo,,Milk,Juice\n")
    output = relabelled(path, [[1, 0, 1], [1, 1, 0]], labels="Q1")
    assert output.read_text().splitlines()[1] == "one,Tea,,Juice"


def test_a_tag_stays_in_the_listed_column_that_it_always_had(tmp_path):
    path = written(tmp_path, "text,area,kind\none,,\ntwo,login,bug\nthree,billing,wish\n")
    # The labels are billing, bug, login and wish.
    labels = [[0, 1, 1, 0], [1, 1, 1, 0], [1, 0, 0, 1]]
    lines = relabelled(path, labels, labels=["area", "kind"]).read_text().splitlines()
    assert lines[1:3] == ["one,login,bug", "two,login|billing,bug"]


def test_a_second_version_of_the_tags_is_not_joined_to_them(tmp_path):
    data = load(written(tmp_path, "text,tags,tags2\none,a,a|b\ntwo,b,b\nthree,a,a\n"))
    assert (data.tags, data.roles["tags2"]) == ([["a"], ["b"], ["a"]], "ignored")


@pytest.mark.parametrize(
    "dump",
    [
        json.dumps,
        lambda rows: json.dumps(rows, indent=2) + "\n",
        lambda rows: json.dumps({"version": 2, "data": rows, "more": [1]}),
        lambda rows: json.dumps({"data": rows}, indent="\t"),
        lambda rows: "\n".join(json.dumps(row, indent=1) for row in rows),
    ],
)
def test_json_that_is_not_in_lines(tmp_path, dump):
    rows = [
        {"text": text, "tags": tags} for text, tags in zip(PLANT_TEXTS, PLANT_TAGS, strict=True)
    ]
    path = written(tmp_path, dump(rows), "t.json")
    assert load(path).tags == PLANT_TAGS
    changed = [row | {"tags": tags} for row, tags in zip(rows, CHANGED, strict=True)]
    output = relabelled(path, matrix_of(CHANGED))
    assert "".join(output.read_text().split()) == "".join(dump(changed).split())
    output = tagged(path, path, tmp_path / "new.json", says_hardy, chunk_rows=3)
    predicted = [row | {"predicted": ["hardy", "shade"]} for row in rows]
    assert "".join(output.read_text().split()) == "".join(dump(predicted).split())


@pytest.mark.parametrize(("name", "between"), [("t.tsv", "\t"), ("t.csv", ","), ("t.csv", ";")])
@pytest.mark.parametrize("tags_first", [False, True])
def test_a_file_without_a_header(tmp_path, name, between, tags_first):
    def lines(rows):
        pairs = zip(PLANT_TEXTS, map("|".join, rows), strict=True)
        return "".join(between.join(pair[:: -1 if tags_first else 1]) + "\n" for pair in pairs)

    path = written(tmp_path, lines(PLANT_TAGS), name)
    data = load(path)
    assert (data.tags, data.X.iloc[:, 0].tolist()) == (PLANT_TAGS, PLANT_TEXTS)
    assert load(path, like=data).tags == PLANT_TAGS
    assert relabelled(path, matrix_of(CHANGED)).read_text() == lines(CHANGED)
    new = written(tmp_path, "a tall plant, in bed 3\nanother\n", "new.tsv")
    output = tagged(path, new, tmp_path / "out.tsv", says_hardy)
    assert output.read_text() == "a tall plant, in bed 3\thardy|shade\nanother\thardy|shade\n"


def test_a_first_row_is_never_lost_to_the_header(tmp_path):
    path = written(
        tmp_path, "7,one more plant here,a\n8,a second plant there,b\n9,and a third one,a\n"
    )
    with pytest.raises(ValueError, match=r"no header.*'column_3'.*labels="):
        load(path)
    with pytest.raises(ValueError, match="header_row=0"):
        load(path, labels="a")
    assert load(path, labels="column_3").tags == [["a"], ["b"], ["a"]]


@pytest.mark.parametrize("name", ["plants.txt", "plants.train", "plants.fasttext"])
def test_the_lines_of_fasttext(tmp_path, name):
    def lines(rows):
        labels = ([f"__label__{tag}" for tag in tags] for tags in rows)
        return "".join(" ".join([*a, b]) + "\r\n" for a, b in zip(labels, PLANT_TEXTS, strict=True))

    path = written(tmp_path, lines(PLANT_TAGS), name)
    data = load(path)
    assert (data.tags, data.X["text"].tolist()) == (PLANT_TAGS, PLANT_TEXTS)
    assert relabelled(path, matrix_of(CHANGED)).read_bytes() == lines(CHANGED).encode()
    save(data.take([0, 2]), part := tmp_path / f"part-{name}")
    assert part.read_text().splitlines() == lines(PLANT_TAGS).splitlines()[:3:2]
    new = written(tmp_path, "a plant, tall\n", "new.txt")
    output = tagged(path, new, tmp_path / "out.txt", says_hardy)
    assert output.read_text() == "__label__hardy __label__shade a plant, tall\n"


def test_fasttext_labels_may_follow_the_text(tmp_path):
    path = written(tmp_path, "one plant __label__a\ntwo plants __label__b\n", "t.txt")
    assert (
        relabelled(path, [[1, 1], [0, 1]])
        .read_text()
        .startswith("one plant __label__a __label__b\n")
    )


@pytest.mark.parametrize(
    "text",
    [
        "text,Tag 1,Tag 2\none,NA,EU\ntwo,EU,\nthree,NA,\n",
        "id,text,tags\n1,one,NA\n1,one,EU\n2,two,EU\n3,three,NA\n",
    ],
)
def test_na_is_a_tag_where_it_stands_beside_one_of_the_same_item(tmp_path, text):
    path = written(tmp_path, text)
    assert load(path).tags == [["EU", "NA"], ["EU"], ["NA"]]
    assert load(relabelled(path, [[1, 1]] * 3)).tags == [["EU", "NA"]] * 3


def test_removing_a_tag_does_not_turn_na_into_one(tmp_path):
    path = written(tmp_path, "id,text,tags\n1,one,a\n1,one,b\n2,two,NA\n3,three,a\n")
    assert load(relabelled(path, [[0, 1], [0, 0], [1, 0]]), row_per_tag=True).tags == [
        ["b"],
        [],
        ["a"],
    ]


def test_names_in_numbered_columns_may_share_their_start(tmp_path):
    names = ["Physics, Applied", "Physics, Nuclear"]
    frame = pd.DataFrame({"text": ["one", "two"], "Tag 1": names, "Tag 2": names[::-1]})
    data = load(as_table(frame, tmp_path / "t.csv"))
    assert data.tags == [names, names]
    save(data, tmp_path / "t.jsonl")
    assert read_strings(tmp_path / "t.jsonl").to_numpy().tolist() == frame.to_numpy().tolist()


def test_a_slip_in_one_row_of_an_item_drops_no_feature(tmp_path):
    rows = joined_rows().assign(height=lambda rows: rows["plant_id"] * 1.5)
    rows.loc[1, "height"] = 99
    data = load(as_table(rows, tmp_path / "t.csv"), labels="tag")
    assert data.X["height"].tolist() == [1.5 * i for i in range(len(PLANT_TAGS))]


def test_the_variants_of_a_product_are_no_items(tmp_path):
    lines = [
        f'cap-{i},A wool cap no {i},"{tags}",S\ncap-{i},,,M\n'
        for i, tags in enumerate(["a, b", "", "b"])
    ]
    path = written(tmp_path, "Handle,Title,Tags,Size\n" + "".join(lines))
    assert load(path).tags == [["a", "b"], [], ["b"]]
    output = relabelled(path, [[1, 1], [1, 0], [0, 1]])
    assert output.read_text() == path.read_text().replace('""', '"a"')


def test_the_further_headers_of_a_survey_are_no_data(tmp_path):
    head = [
        ["Start date", "Tell us", "Which?"],
        [json.dumps({"ImportId": i}, separators=",:") for i in "abc"],
    ]
    rows = [[f"2024-01-{i + 10}", f"answer number {i}", "late,price"] for i in range(4)]
    path = as_table(pd.DataFrame(head + rows, columns=["day", "Q1", "tags"]), tmp_path / "t.csv")
    assert load(path).tags == [["late", "price"]] * 4
    assert (
        len(
            read_strings(tagged(path, path, tmp_path / "out.csv", says_hardy)).query(
                "predicted != ''"
            )
        )
        == 4
    )
    as_table(pd.DataFrame(head[:1] + rows * 3, columns=["day", "Q1", "tags"]), path)
    with pytest.raises(ValueError, match=r"line 2.*odd_rows='skip'"):
        load(path)
    assert load(path, odd_rows="skip").label_names == ["late", "price"]


def test_texts_about_the_tags_do_not_part_an_items_rows(tmp_path):
    rows = joined_rows()[["text", "tag"]]
    rows["description"] = "What we say of a plant that is " + rows["tag"]
    path = as_table(rows, tmp_path / "t.csv")
    output = relabelled(path, np.ones((len(PLANT_TAGS), 4)), "new text", labels="tag")
    data = load(output, labels="tag")
    assert (data.tags, data.feature_names) == (PLANT_TAGS, ["text"])
