"""A guide is read, checked, and applied to labels and to what comes with them."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skml_weaklabel import WeakLabelWarning
from skml_weaklabel._labels.answer_matrix import parse_answers
from skml_weaklabel._labels.guide_table import as_guide
from skml_weaklabel._labels.merged_matrices import merged_answers, merged_probabilities
from skml_weaklabel._labels.reading import read_guided_labels
from skml_weaklabel.dataset import open_guide

pytestmark = pytest.mark.filterwarnings("error::skml_weaklabel.WeakLabelWarning")
HEADER = "tag,description,aliases,parent,guess\n"
PETS = {"pets": {"aliases": ["cat", "dog"]}, "new": "On no row yet"}


def guided_labels(*arguments, **options):
    return read_guided_labels(*arguments, **options)[0]


def from_text(folder, text, names=()):
    (folder / "guide.csv").write_text(text, "utf-8")
    return as_guide(open_guide(folder / "guide.csv"), names)


def test_a_file_a_frame_and_a_dict_say_the_same(tmp_path):
    text = (
        "Our tags\n\n TAG ;Alias;Description;Parent;Guess\nlove;luv, amour;Romance;mood.;No\n;;;;\n"
    )
    fields = {"description": "Romance", "aliases": ["luv", "amour"], "parent": ["mood"]}
    bare = {"description": "", "aliases": [], "parent": [], "guess": True}
    expected = {"love": fields | {"guess": False}, "mood": bare}
    frame = pd.DataFrame([{"tag": "love", **fields, "guess": 0.0}, {"tag": None}])
    assert from_text(tmp_path, "\ufeff" + text + "```\n").plain() == expected
    for given in (frame, frame.set_index("tag"), expected):
        assert as_guide(given).plain() == expected


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (HEADER + "a,,b,,\nb,,c,,\nc,,A,,\n", "line 4: the aliases form a circle"),
        (HEADER + "a,,,b,\n\nb,,,a,\n", "line 4: the parents form a circle"),
        (HEADER + "a,,,a,\n", "line 2: the parents form a circle"),
        (HEADER + "a,,old,b,\nb,,,old,\n", "line 3: the parents form a circle"),
        (HEADER + "a,,x,,\nb,,X,,\n", "line 3: 'X' is an alias of 'b', and in line 2 of 'a'"),
        (HEADER + "a,,,,\nA,,,,\n", "line 3: the tag 'A' is in line 2 too"),
        (HEADER + "a,,,,maybe\n", "line 2: guess is 'maybe'"),
        (HEADER + "a,,,,\n,Lost,,,\n", "line 3 does not say which tag"),
        (HEADER + "a,,b,,\nb,,,,no\n", "line 3: 'b' is never to be guessed, but"),
        ("tag,descripton\na,An a\n", "'descripton', which is no column of a guide. Name it 'desc"),
        ("tag,Synonyms\na,b\n", "Name it 'aliases'"),
        ("tag,alias,alias\na,b,c\n", "two columns for 'aliases'"),
        ("label,description\na,An a\n", "no column 'tag'"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, text, fault):
    with pytest.raises(ValueError, match="guide.csv.*" + re.escape(fault)):
        from_text(tmp_path, text)


@pytest.mark.parametrize(
    ("guide", "fault"),
    [
        ({"a": {"parnet": "b"}}, "entry 'a': 'parnet' is no field"),
        ({"tag": ["a", "b"]}, "pass a DataFrame"),
        (["a"], "got a list"),
        ({"a": "An a"}, "y has no names"),
        ({2: "Past the last"}, "column number below 2"),
    ],
)
def test_a_guide_in_another_shape_is_refused(guide, fault):
    with pytest.raises(ValueError, match=fault):
        guided_labels(np.eye(2), None, guide=guide)


def test_only_an_unknown_column_gets_a_notice(tmp_path):
    from_text(tmp_path, "tag,notes\na,Ask Kim\n")
    with pytest.warns(WeakLabelWarning, match="'owner' are not used"):
        from_text(tmp_path, "tag,owner\na,Kim\n")


def test_a_chain_of_aliases_ends_in_its_last_tag(tmp_path):
    guide = from_text(tmp_path, HEADER + "b,Of b,a,top,\nc,,b|a,,\nkid,,,a,\n")
    assert [guide.tag_of(name) for name in "ABx"] == ["c", "c", "x"]
    assert (guide.entry("c").description, guide.entry("c").parents) == ("Of b", ("top",))
    assert guide.entry("kid").parents == ("c",)


def test_a_tag_with_a_comma_is_one_alias(tmp_path):
    guide = from_text(tmp_path, 'tag,aliases\nmetal,"rock, hard"\n', ["Rock, hard", "rock"])
    assert guide.entry("metal").aliases == ("rock, hard",)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("encoding", ["positive_only", "nan", "signed", "sentinel"])
def test_merged_labels_are_those_of_a_plain_loop(seed, encoding):
    rng, names = np.random.default_rng(seed), list("abcdef")
    cells = rng.choice(["yes", "no", "open"], (30, 6), p=[0.2, 0.6, 0.2])
    codes = {"positive_only": (0, 0), "nan": (0, np.nan), "signed": (-1, 0), "sentinel": (0, -1)}
    no, unknown = codes[encoding]
    y = np.select([cells == "yes", cells == "no"], [1.0, no], unknown)
    tag_of = dict(zip(names, ["a", *rng.choice(["a", "x", "y"], 4), "f"], strict=True))
    guide = {tag: {"aliases": [n.upper() for n in "bcde" if tag_of[n] == tag]} for tag in "axyz"}
    known = guided_labels(pd.DataFrame(y, columns=names), encoding, guide=guide)
    assert sorted(known.space.names) == list("afxyz") and known.space.names[-1] == "z"
    for at, tag in enumerate(known.space.names):
        for row, own in enumerate(cells[:, [tag_of[name] == tag for name in names]]):
            is_denied = set(own) == {"no"} and encoding != "positive_only"
            assert known.relevant[row, at] == ("yes" in own)
            assert known.irrelevant[row, at] == is_denied


def test_a_tag_keeps_the_spelling_and_place_that_the_data_gives_it():
    guide = {"LOVE": {"description": "Romance", "aliases": "amour", "guess": False}, "z": None}
    space = guided_labels([["amour"], ["Love", "b"]], None, guide=guide).space
    assert space.names.tolist() == ["Love", "b", "z"]
    assert space.descriptions.tolist() == ["Romance", "", ""]
    assert space.barred.tolist() == [True, False, False]


def test_labels_without_names_go_by_their_numbers():
    space = guided_labels(np.eye(3), None, guide={1: "One", "2": {"parent": 0}}).space
    assert space.names is None and space.descriptions.tolist() == ["", "One", ""]
    assert space.ancestors.nonzero() == ([2], [0])
    assert guided_labels(np.eye(3), None, guide={2: {"aliases": 0}}).space.names.tolist() == [1, 2]


def test_parents_join_the_hierarchy_but_a_barred_one_is_not_brought_along():
    y = pd.DataFrame(np.eye(4), columns=["cat", "dog", "pup", "alive"])
    guide = {"pets": {"aliases": "cat|dog", "parent": "animal"}, "animal": {"guess": "no"}}
    hierarchy = {2: "dog", "cat": "dog", "animal": "alive"}
    space = guided_labels(y, None, hierarchy=hierarchy, guide=guide).space
    links = {
        tuple(space.names[list(pair)]) for pair in zip(*space.ancestors.nonzero(), strict=True)
    }
    assert links == {("pup", "pets"), ("pup", "alive"), ("pets", "alive"), ("animal", "alive")}


def test_a_new_tag_like_an_old_one_gets_a_notice():
    y = [["heating"], ["class1"]]
    with pytest.warns(WeakLabelWarning, match=r"'heatnig' \(like 'heating'\)"):
        guided_labels(y, None, guide={"heatnig": "Radiators"})
    guided_labels(y, None, guide={"heatnig": "", "heating": "", "class2": ""})


def test_answers_and_scores_follow_the_merged_columns():
    names = ["cat", "dog", "fish"]
    known, merging = read_guided_labels(np.eye(3), None, names=names, guide=PETS | {"old": ""})
    said = np.array([[1, -1, -1], [0, -1, 0], [-1, 1, 0]])
    for answers in (said, sparse.csr_matrix(said), pd.DataFrame(said, columns=names).iloc[:, ::-1]):
        told = parse_answers(merged_answers(answers, merging, known), (3, 4), known.space.names)
        # The first row was checked in full, but not for the new tags.
        assert (told.yes - told.no).toarray().tolist() == [
            [1, -1, 0, 0],
            [-1, 0, 0, 0],
            [1, 0, 0, 0],
        ]
    scores = pd.DataFrame({"fish": [0.1] * 3, "Dog": [0.5, 0, 0], "cat": [0.2, 0.3, 0]})
    expected = [[0.5, 0.1, 0, 0], [0.3, 0.1, 0, 0], [0, 0.1, 0, 0]]
    assert merged_probabilities(scores, merging).tolist() == expected
    with pytest.raises(ValueError, match=r"differ in the labels \['fish'\]"):
        merged_probabilities(scores.drop(columns="fish"), merging)


def test_columns_that_could_be_the_old_or_the_new_ones_are_refused():
    known, merging = read_guided_labels(np.eye(3), None, names=["cat", "dog", "x"], guide=PETS)
    with pytest.raises(ValueError, match="before or after"):
        merged_answers(np.eye(3), merging, known)
