"""Every count in a reason is checked against a plain recount."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from skml_weaklabel._labels.parsing import parse_labels
from skml_weaklabel._labels.space import LabelSpace
from skml_weaklabel.preprocessing import Block, Features, TableEncoder, fit_features
from skml_weaklabel.review._reasons import Reasons

CLAIM = re.compile(r'(none|\d+) of the (\d+) other rows (tagged|with) "(\w+)"')
SIMILAR = re.compile(r"(none|\d+) of (?:the )?(\d+) most similar rows?(?: \(rows? ([\d, ]+))?")


def labelled(y, names=None):
    known = parse_labels(y, None)
    return known if names is None else replace(known, space=LabelSpace(len(names), np.array(names)))


def number(text):
    return 0 if text == "none" else int(text)


def check_counts(reason, row, label, tags, words):
    """Return the kinds of claim that a reason makes, all of which must be true."""
    others = [other for other in range(len(tags)) if other != row]
    kinds = set()
    for hits, total, kind, name in CLAIM.findall(reason):
        has = (tags if kind == "tagged" else words)[:, int(name[1:])]
        assert has[row] and name != f"t{label}"
        assert int(total) == sum(has[other] for other in others)
        assert number(hits) == sum(has[other] and tags[other, label] for other in others)
        kinds.add(kind)
    if found := SIMILAR.search(reason):
        shown = [int(other) for other in re.findall(r"\d+", found[3] or "")]
        assert len(shown) == min(3, number(found[1])) and int(found[2]) <= len(others)
        assert row not in shown and all(tags[other, label] for other in shown)
        assert all((words[other] & words[row]).any() for other in shown)
        kinds.add("similar")
    return kinds


def all_claims(seed, n_rows):
    rng = np.random.default_rng(seed)
    topic = rng.integers(4, size=(n_rows, 1))
    words = rng.random((n_rows, 8)) < np.where(np.arange(8) % 4 == topic, 0.8, 0.03)
    tags = rng.random((n_rows, 6)) < np.where(np.arange(6) % 4 == topic, 0.8, 0.03)
    block = Block(
        "words", "text", sparse.csr_matrix(words, dtype=float), [f"w{at}" for at in range(8)]
    )
    reasons = Reasons(Features([block]), labelled(tags, [f"t{label}" for label in range(6)]))
    rows, labels = np.indices(tags.shape).reshape(2, -1)[:, :90]
    kinds = set()
    for row, label, reason in zip(rows, labels, reasons.explain(rows, labels), strict=True):
        assert reason.endswith(".") and len(reason) < 250
        kinds |= check_counts(reason, row, label, tags, words)
    return kinds


@settings(max_examples=20)
@given(st.integers(0, 1000), st.integers(1, 60))
def test_every_count_is_true_and_leaves_the_row_out(seed, n_rows):
    all_claims(seed, n_rows)


def test_all_three_kinds_of_evidence_are_given():
    assert all_claims(0, 80) == {"similar", "tagged", "with"}


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_similar_rows_by_hand(form):
    X = 1e6 + np.arange(30.0)[:, None]
    X[29] = np.nan
    y = sparse.csr_matrix(np.isin(np.arange(30), [0, 2, 5, 11])[:, None])
    assert Reasons(Features.of_numbers(form(X)), labelled(y)).explain([0, 28], [0, 0]) == [
        "This tag is on 2 of the 10 most similar rows (rows 2, 5).",
        "This tag is on none of the 10 most similar rows.",
    ]
    named = Reasons(
        Features.of_numbers(form(X)), labelled(y), row_names=[f"T-{row}" for row in range(30)]
    )
    assert "(rows T-2, T-5)" in named.explain([0], [0])[0]


def test_without_features_other_tags_speak_for_or_against():
    y = [[1, 1, 0, 0]] * 9 + [[0, 0, 1, 0]] * 20 + [[1, 0, 0, 0], [0, 1, 1, 0], [0, 0, 0, 1]]
    reasons = Reasons(None, labelled(y, ["frog", "pond", "sand", "moon"]))
    assert reasons.explain([29, 30, 31, 31], [1, 1, 3, 0]) == [
        'This tag is on 9 of the 9 other rows tagged "frog".',
        'This tag is on none of the 20 other rows tagged "sand".',
        "No other row has this tag.",
        "This tag is on 10 of the 31 other rows; nothing in this row stands out.",
    ]
    assert reasons.explain([], []) == []


def test_a_word_is_quoted_as_the_encoder_names_it():
    texts = [f"jam'd n{row}" for row in range(8)] + [f"toner n{row}" for row in range(8, 40)]
    y = sparse.csr_matrix((np.arange(40) < 7)[:, None])
    (reason,) = Reasons(fit_features(TableEncoder(), texts), labelled(y, ["paper"])).explain(
        [7], [0]
    )
    assert reason.endswith('It is on 7 of the 7 other rows with "jam" in their text.')


def test_many_labels_stay_sparse():
    # As a dense array these labels would take over 50 GB.
    rows = np.arange(200_000)
    pairs = (np.tile(rows, 2), np.concatenate([rows % 17_500, 17_500 + rows % 17_500]))
    y = sparse.csr_matrix((np.ones(400_000), pairs))
    assert Reasons(None, labelled(y)).explain([3], [17_503]) == [
        "This tag is on 11 of the 11 other rows with label 3."
    ]
