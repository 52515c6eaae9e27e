"""A cell of tags is read as other programs write it, and written back the same way."""

import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skml_weaklabel import load
from skml_weaklabel.dataset import Dataset, Tagged, save

from .samples import (
    PLANT_LABELS,
    PLANT_TAGS,
    PLANT_TEXTS,
    matrix_of,
    relabelled,
    tagged,
    with_column,
    written,
)

pytestmark = pytest.mark.filterwarnings("error::skml_weaklabel.WeakLabelWarning")


def objects(tags):
    return [{"id": 40 + PLANT_LABELS.index(tag), "name": tag} for tag in tags]


def flags(tags):
    return [int(label in tags) for label in PLANT_LABELS]


def as_r_does(tags):
    return tags[0] if len(tags) == 1 else f"c({json.dumps(tags)[1:-1]})" if tags else "character(0)"


def as_label_studio_does(tags):
    return json.dumps({"choices": tags}) if len(tags) > 1 else "".join(tags)


MARKS = ["|", " | ", "||", ";", "; ", ",", ", ", "\n", "\t", "#", "/", " / ", " ", "+", " & ", ";#"]
MARKS += ["\u3001", "\uff0c", "\u060c ", " - "]
NAMED = {repr(mark): mark.join for mark in MARKS} | {
    "Python list": str,
    "Python tuple": lambda tags: str(tuple(tags)),
    "Python set": lambda tags: "{" + str(tags)[1:-1] + "}" if tags else "set()",
    "Python 2": lambda tags: "[" + ", ".join(f"u{tag!r}" for tag in tags) + "]",
    "bytes": lambda tags: str([tag.encode() for tag in tags]),
    "NumPy 2 strings": lambda tags: "[" + ", ".join(f"np.str_({tag!r})" for tag in tags) + "]",
    "NumPy array": lambda tags: str(np.array(tags)),
    "JSON": json.dumps,
    "compact JSON": lambda tags: json.dumps(tags, separators=(",", ":")),
    "no quotes": lambda tags: f"[{', '.join(tags)}]",
    "no brackets": lambda tags: str(tags)[1:-1],
    "PostgreSQL": lambda tags: "{" + ",".join(tags) + "}",
    "R": as_r_does,
    "angles": lambda tags: "".join(f"<{tag}>" for tag in tags),
    "spaced angles": lambda tags: " ".join(f"<{tag}>" for tag in tags),
    "square brackets": lambda tags: "".join(f"[{tag}]" for tag in tags),
    "bars at the ends": lambda tags: f"|{'|'.join(tags)}|" if tags else "",
    "Label Studio": as_label_studio_does,
    "JSON objects": lambda tags: json.dumps(objects(tags)),
    "Python objects": lambda tags: str(objects(tags)),
    "JSON mapping": lambda tags: json.dumps({label: label in tags for label in PLANT_LABELS}),
    "Python mapping": lambda tags: str({label: float(label in tags) for label in PLANT_LABELS}),
}
BY_POSITION = {
    "list": lambda tags: str(flags(tags)),
    "booleans": lambda tags: str(list(map(bool, flags(tags)))),
    "NumPy floats": lambda tags: str(np.array(flags(tags), dtype=float)),
    "NumPy 2 integers": lambda tags: f"[{', '.join(f'np.int64({f})' for f in flags(tags))}]",
    "joined": lambda tags: ",".join(map(str, flags(tags))),
    "spaced": lambda tags: " ".join(map(str, flags(tags))),
    "bits": lambda tags: "".join(map(str, flags(tags))),
}
#: Each row gains what it lacks of two tags, and the last loses one.
CHANGED = [[*tags, *(t for t in ("edible", "shade") if t not in tags)] for tags in PLANT_TAGS[:-1]]
CHANGED += [["shade"]]


def plants(folder, cells, suffix="csv"):
    frame, path = pd.DataFrame({"text": PLANT_TEXTS, "tags": cells}), folder / f"plants.{suffix}"
    if suffix == "jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        getattr(frame, f"to_{suffix}")(path, index=False)
    return path


def cells_of(path, column="tags"):
    return pd.read_csv(path, dtype=str, keep_default_na=False)[column].tolist()


@pytest.mark.parametrize("name", [*NAMED, *BY_POSITION])
def test_a_spelling_is_read_completed_and_predicted(tmp_path, name):
    spell = NAMED.get(name) or BY_POSITION[name]
    path = plants(tmp_path, list(map(spell, PLANT_TAGS)))
    data = load(path)
    assert data.label_names == (PLANT_LABELS if name in NAMED else ["0", "1", "2", "3"])
    np.testing.assert_array_equal(data.y, matrix_of(PLANT_TAGS))
    assert cells_of(relabelled(path, matrix_of(CHANGED))) == list(map(spell, CHANGED))

    def tagger(X):
        return Tagged([data.label_names[1:3]] * len(X))

    predicted = cells_of(tagged(path, path, tmp_path / "new.csv", tagger), "predicted")
    assert set(predicted) == {spell(["hardy", "scented"])}


@pytest.mark.parametrize("name", [*NAMED, *BY_POSITION])
def test_an_added_column_is_set_aside_in_every_spelling(tmp_path, name):
    path = plants(tmp_path, list(map(NAMED.get(name) or BY_POSITION[name], PLANT_TAGS)))
    data = load(relabelled(path, matrix_of(CHANGED[:-1] + PLANT_TAGS[-1:]), added_column="new"))
    assert (data.feature_names, data.roles["new"]) == (["text"], "ignored")


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize(
    "spell",
    [
        list,
        objects,
        flags,
        lambda tags: {label: float(label in tags) for label in PLANT_LABELS},
        lambda tags: {"choices": tags},
        lambda tags: [10 + PLANT_LABELS.index(tag) for tag in tags],
    ],
)
def test_real_lists_and_objects(tmp_path, suffix, spell):
    path = plants(tmp_path, list(map(spell, PLANT_TAGS)), suffix)
    np.testing.assert_array_equal(load(path).y, matrix_of(PLANT_TAGS))
    output = relabelled(path, matrix_of(CHANGED))
    if suffix == "parquet":
        assert pq.read_schema(output).equals(pq.read_schema(path), check_metadata=True)
        rows = pq.read_table(output).to_pylist()
    else:
        rows = map(json.loads, output.read_text().splitlines())
    assert [row["tags"] for row in rows] == list(map(spell, CHANGED))


@pytest.mark.parametrize("wrap", [lambda c: {"feature": c, "_type": "List"}, lambda c: [c]])
def test_class_numbers_get_the_names_in_the_metadata(tmp_path, wrap):
    names = PLANT_LABELS[::-1]
    features = {"tags": wrap({"names": names, "_type": "ClassLabel"})}
    table = pa.table(
        {"text": PLANT_TEXTS, "tags": [list(map(names.index, tags)) for tags in PLANT_TAGS]},
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    pq.write_table(table, path := tmp_path / "t.parquet")
    assert load(path).tags == PLANT_TAGS
    result = pq.read_table(relabelled(path, matrix_of(CHANGED)))["tags"].to_pylist()
    assert result == [list(map(names.index, tags)) for tags in CHANGED]


def test_what_belongs_to_one_rows_object_is_not_copied_to_another(tmp_path):
    cells = [[{"name": "a", "by": "u1"}], [{"name": "a", "by": "u2"}, {"name": "b", "by": "u2"}]]
    output = relabelled(with_column(tmp_path, "tags", list(map(json.dumps, cells))), [[1, 1]] * 2)
    assert json.loads(cells_of(output)[0]) == [{"name": "a", "by": "u1"}, {"name": "b"}]


@pytest.mark.parametrize(
    "cells",
    [
        [
            '[{"label": "a", "score": 0.9}, {"label": "b", "score": 0.1}]',
            '[{"label": "b", "score": 0.6}]',
        ],
        ['{"a": 0.9, "b": 0.1}', '{"a": 0.2, "b": 0.6}'],
        ["[0.9, 0.1]", "[0.2, 0.6]"],
    ],
)
def test_scores_need_a_threshold(tmp_path, cells):
    path = with_column(tmp_path, "tags", cells)
    with pytest.raises(ValueError, match=r"label_threshold=0\.5"):
        load(path)
    assert load(path, label_threshold=0.5).y.tolist() == [[1, 0], [0, 1]]
    output = relabelled(path, [[1, 1], [0, 1]], label_threshold=0.5)
    assert load(output, label_threshold=0.5).y.tolist() == [[1, 1], [0, 1]]


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["e-mail - log-in", "e-mail"], " - ", [["e-mail", "log-in"], ["e-mail"]]),
        (["band and I/O", "band"], " and ", [["I/O", "band"], ["band"]]),
        (["a, b", "a,c"], ", ", [["a", "b"], ["a", "c"]]),
        (["<a><b>", "<c>"], "><", [["a", "b"], ["c"]]),
        (["['a', 'b']", "['c']", "a|b"], "|", [["a", "b"], ["c"], ["a", "b"]]),
        (["[1, 2]", "[3]"], "|", [["1", "2"], ["3"]]),
        (["[0, 1]", "[1]", "[0]"], None, [["0", "1"], ["1"], ["0"]]),
        (["[007, 1.10]", "[7]"], None, [["007", "1.10"], ["7"]]),
        ([" a | b |", "", "[]"], None, [["a", "b"], [], []]),
        (["[a, b]", "[b, c]", "[a]", "b"], None, [["a", "b"], ["b", "c"], ["a"], ["b"]]),
        (["[a, b]", "b, c", "a, c"], None, [["a", "b"], ["b", "c"], ["a", "c"]]),
        (["[a]|[b]", "[a]", "c|d", "c"], None, [["[a]", "[b]"], ["[a]"], ["c", "d"], ["c"]]),
        (['{"a b",c}', '{c,"a b"}', "{d}", "{}"], None, [["a b", "c"], ["a b", "c"], ["d"], []]),
        (
            ["array(['a', 'b'], dtype=object)", "array(['c'], dtype='<U1')"],
            None,
            [["a", "b"], ["c"]],
        ),
        (["[\"it's\", 'a\\d']", "['b', nan]"], None, [["a\\d", "it's"], ["b"]]),
        (["nuts (raw, salted)", "fruit"], None, [["nuts (raw, salted)"], ["fruit"]]),
        (["nuts (raw, salted), fruit", "tea"], None, [["fruit", "nuts (raw, salted)"], ["tea"]]),
        (['"rock, hard",pop', "pop,jazz"], None, [["pop", "rock, hard"], ["jazz", "pop"]]),
        (["a|b"] * 5 + ["a|cut, torn"], None, [["a", "b"]] * 5 + [["a", "cut, torn"]]),
        (
            ["a b / c", "c / d", "c", "d", "a b"],
            None,
            [["a b", "c"], ["c", "d"], ["c"], ["d"], ["a b"]],
        ),
        (
            ["#a #b", "#b #c", "#a", "#b", "#c"],
            None,
            [["#a", "#b"], ["#b", "#c"], ["#a"], ["#b"], ["#c"]],
        ),
        (["Sale, Under $1,000", "New, Sale"], None, [["Sale", "Under $1,000"], ["New", "Sale"]]),
        (["ethanol, 1,3-butadiene", "1, 2"], ", ", [["1,3-butadiene", "ethanol"], ["1", "2"]]),
        (
            ["Mail, TV, radio or print", "TV, radio or print", "Mail"] * 3,
            None,
            [["Mail", "TV, radio or print"], ["TV, radio or print"], ["Mail"]] * 3,
        ),
        (["urgent|misc.", "urgent."], None, [["misc.", "urgent"], ["urgent"]]),
    ],
)
def test_odd_cells_are_read_and_completed(tmp_path, cells, separator, expected):
    path = with_column(tmp_path, "tags", cells)
    data = load(path, tag_separator=separator)
    assert data.tags == expected
    output = relabelled(path, np.ones(data.y.shape, dtype=int), tag_separator=separator)
    assert load(output, like=data).tags == [data.label_names] * len(cells)


@pytest.mark.parametrize(
    "names",
    [
        ["machine learning", "deep learning", "computer vision", "game theory", "robots"],
        ["sport/golf", "sport/tennis", "news/world", "news/local/west", "news/local/east"],
        ["Action & Adventure", "TV Action & Adventure", "TV Dramas", "Dramas", "Kids' TV"],
        ["C#", "F#", "C++", "R&D", "I/O", "TCP/IP"],
        ["Arts & Crafts", "Health & Beauty", "Toys", "Home & Garden"],
    ],
)
def test_names_that_hold_a_mark_stay_whole(tmp_path, names):
    assert load(with_column(tmp_path, "tags", names * 3)).label_names == sorted(names)


@pytest.mark.parametrize(
    ("cells", "mark"),
    [
        (["a|b", "c;d"], "|"),
        (["a|b"] * 20 + ["a, b"], "|"),
        (["red wine", "white wine", "red grape", "white grape"], " "),
        (["a", "a b", "a c"], " "),
        (["Infant, Newborn", "Female"] * 5, "|"),
        (["Physics, Applied; Optics", "Physics, Applied", "Chemistry, Physical"], ";"),
        (["rock", "pop", "rock & pop"], "&"),
        ([" ".join(tags) for tags in PLANT_TAGS] + ["edible, raw"], " "),
        ([f"t{i} t{i // 2} u{i}" for i in range(12)], " "),
    ],
)
def test_two_plausible_readings_are_a_question(tmp_path, cells, mark):
    path = with_column(tmp_path, "tags", cells)
    with pytest.raises(ValueError, match=f"tag_separator='[{mark}]'"):
        load(path)
    expected = [sorted({tag.strip() for tag in cell.split(mark)} - {""}) for cell in cells]
    assert load(path, tag_separator=mark).tags == expected


@pytest.mark.parametrize(
    "word",
    ["NA", "null", "None", "nan", "#N/A", "#REF!", "-", "\\N", "(no genres listed)", "[nan]"],
)
def test_a_word_for_no_tag_is_an_empty_cell(tmp_path, word):
    path = with_column(tmp_path, "tags", ["a|b", word, word])
    assert load(path).tags == [["a", "b"], [], []]
    assert cells_of(relabelled(path, [[1, 1], [1, 0], [0, 0]])) == ["a|b", "a", word]


def test_such_a_word_is_a_tag_if_it_stands_beside_one(tmp_path):
    train = load(with_column(tmp_path, "tags", ["EU|NA", "NA", "007", "7"]))
    assert train.tags == [["EU", "NA"], ["NA"], ["007"], ["7"]]
    output = relabelled(tmp_path / "table.csv", train.y * [[1], [1], [0], [1]])
    assert cells_of(output) == ["EU|NA", "NA", "", "7"]
    save(train.take([1, 3]), output)
    assert load(output).tags == [["NA"], ["7"]]
    assert load(with_column(tmp_path, "tags", ["NA", "null"]), like=train).tags == [["NA"], []]


@pytest.mark.parametrize(
    ("trained", "cells", "expected"),
    [
        (["rock, hard|pop"] * 8, ["rock, hard", "pop"], [["rock, hard"], ["pop"]]),
        (["a|b", "c"], ["a; c", "b"], [["a", "c"], ["b"]]),
        ([" ".join(tags) for tags in PLANT_TAGS], ["edible shade"], [["edible", "shade"]]),
    ],
)
def test_a_test_file_is_split_into_the_training_tags(tmp_path, trained, cells, expected):
    train = load(with_column(tmp_path, "tags", trained))
    assert load(with_column(tmp_path, "tags", cells), like=train).tags == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["['a']", "['a', 'b'"], "line 3.*not closed"),
        (["['a']", "['a' 'b' ... 'z']"], "line 3.*cut short"),
        (["[0, 0, 1]", "[1, 1, 0]", "[0, 0]"], "line 4.*has 2 flags"),
        (['[{"x": "a", "y": "b"}]'], "'x', 'y'.*none is clearly the tag"),
        (["['a', print('b')]"], "not closed"),
    ],
)
def test_a_cell_that_holds_no_tags_is_refused(tmp_path, cells, message):
    with pytest.raises(ValueError, match=message):
        load(with_column(tmp_path, "tags", cells))


@pytest.mark.slow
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
    assert load(relabelled(path, np.ones((len(rows), 3)))).tags == [["ant", "bee", "cat"]] * len(
        rows
    )


NAMES = st.text("ab01 |;,/#'\"[](){}<>\\=-", min_size=1, max_size=5).map(str.strip).filter(bool)


@pytest.mark.slow
@settings(max_examples=150)
@given(
    st.lists(NAMES | st.sampled_from(["NA", "true", "x"]), min_size=1, max_size=4, unique=True),
    st.data(),
)
def test_any_names_survive_saving(tmp_path_factory, names, data):
    rows = data.draw(st.lists(st.sets(st.sampled_from(names)), max_size=4))
    rows += [{name} for name in names]
    X = np.arange(len(rows))[:, None] + 0.5
    path = tmp_path_factory.mktemp("names") / "t.csv"
    save(Dataset(X, matrix_of(rows, names), label_names=names), path)
    assert load(path).tags == list(map(sorted, rows))


@settings(max_examples=60)
@given(
    st.lists(
        st.lists(st.text(min_size=1, max_size=6), min_size=1, max_size=3), min_size=1, max_size=3
    )
)
def test_a_printed_list_gives_what_python_reads(tmp_path_factory, rows):
    rows = [[f"t{i}{j}{name}." for j, name in enumerate(row)] for i, row in enumerate(rows)]
    text = pd.DataFrame({"size": 1.5, "tags": list(map(str, rows))}).to_csv(index=False)
    data = load(written(tmp_path_factory.mktemp("lists"), text), encoding="utf-8")
    assert data.tags == rows
