"""Rows that were copied with their labels must not vouch for each other."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.neighbors import KNeighborsRegressor

from skml_weaklabel import PropensityClassifier
from skml_weaklabel._labels.parsing import parse_labels
from skml_weaklabel.preprocessing import Features, TableEncoder, fit_features
from skml_weaklabel.propensity._copies import find_originals
from skml_weaklabel.recovery import PropensityRecoverer

RNG = np.random.default_rng(0)
X = RNG.normal(size=(400, 12))
TRUTH = (X[:, :4] > 0.3).astype(int)
Y = TRUTH * (RNG.random(TRUTH.shape) >= 0.4)
TWICE = np.r_[:400, :100]


def originals(X, y):
    return find_originals(Features.of_numbers(X), parse_labels(y, None), np.ones(len(y), bool))


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize("rows", [TWICE, np.tile(np.arange(400), 8)], ids=["some", "all"])
def test_copies_and_near_copies_get_their_originals_number(rows, noise, container):
    altered = X[rows] + noise * np.random.default_rng(1).normal(size=(len(rows), 12))
    assert np.mean(originals(container(altered), Y[rows]) == rows) > 0.99


def test_equal_rows_that_were_tagged_apart_are_no_copies():
    tagged_anew = TRUTH[:100] * (np.random.default_rng(1).random((100, 4)) >= 0.4)
    assert originals(X[TWICE], np.vstack([Y, tagged_anew])) is None


def test_a_few_kinds_of_row_are_no_copies():
    kinds = np.arange(400) % 20
    assert originals(X[kinds], Y[kinds]) is None


def test_rows_without_copies_stay_apart_even_if_their_labels_are_complete():
    assert originals(X, TRUTH) is None


def test_copied_rows_do_not_make_the_labels_look_complete():
    def fitted(rows):
        memoriser = KNeighborsRegressor(20, weights="distance")
        return PropensityRecoverer(memoriser, random_state=0).fit(X[rows], Y[rows])

    plain, copied = fitted(np.r_[:400]), fitted(TWICE)
    assert copied.missing_rate_ == pytest.approx(plain.missing_rate_, abs=0.05)
    assert plain.missing_rate_ > 0.25 and "count once: 100." in copied.assumptions_[0]


def test_an_answer_about_a_copy_stands_for_that_copy_alone():
    answers = np.zeros((500, 4), int)
    row = np.flatnonzero((Y[:100] == 1).any(axis=1))[0]
    answers[400 + row] = -Y[row]
    labels = PropensityRecoverer(random_state=0).fit_recover(X[TWICE], Y[TWICE], answers=answers)
    assert (labels[row] >= Y[row]).all() and not labels[400 + row] @ Y[row]


def test_a_text_that_comes_again_with_other_details_is_a_copy():
    rng = np.random.default_rng(1)
    texts = np.array([" ".join(f"w{word}" for word in rng.integers(500, size=9)) for _ in X])
    table = pd.DataFrame(rng.normal(size=(500, 6)), columns=list("abcdef"))
    features = fit_features(TableEncoder(), table.assign(text=texts[TWICE]))
    found = find_originals(features, parse_labels(Y[TWICE], None), np.ones(500, bool))
    np.testing.assert_array_equal(found, TWICE)


def test_rows_that_come_many_times_do_not_move_the_tagger():
    rows = np.r_[:400, np.repeat(np.flatnonzero(Y.sum(axis=1) > 2)[:3], 50)]
    plain, copied = (
        PropensityClassifier(random_state=0).fit(X[own], Y[own]) for own in (slice(None), rows)
    )
    new = np.random.default_rng(1).normal(size=(300, 12))
    found, expected = (model.predict_proba(new).toarray() for model in (copied, plain))
    np.testing.assert_allclose(found, expected, atol=0.05)
    np.testing.assert_allclose(copied.thresholds_, plain.thresholds_, atol=0.01)


@pytest.mark.parametrize(
    ("tags", "untagged", "expected"),
    [
        ([["a"], []], "auto", [1, 0]),
        ([["a"], []], "empty", [0, 0]),
        ([["a"], ["b"], []], "auto", [0, 0]),
        ([["a"], [], [], []], "auto", [0, 0]),
    ],
)
def test_an_untagged_row_gets_the_tags_that_its_text_has_elsewhere(tags, untagged, expected):
    texts = [f"{word} number {row}" for row in range(20) for word in ("apples", "boats")]
    y = [["a"], ["b"]] * 20 + tags
    model = PropensityRecoverer(untagged=untagged, random_state=0)
    assert model.fit_recover(texts + ["sent again"] * len(tags), y)[-1].tolist() == expected
