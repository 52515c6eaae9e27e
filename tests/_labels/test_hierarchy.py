"""Hierarchies and answers, against plain loops."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from skml_weaklabel import MCWD, WeakLabelClassifier, WeakLabelWarning
from skml_weaklabel._core.arrays import to_dense
from skml_weaklabel._labels.answer_matrix import parse_answers
from skml_weaklabel._labels.hierarchy import ancestors, raise_parents, with_descendants
from skml_weaklabel.dataset import Dataset, load_arff, save_arff

SHAPE = (5, 6)
FORMS = st.sampled_from([np.array, sparse.csr_matrix, sparse.csr_array])
SEEDS = st.integers(0, 10_000)
DIAMOND = {5: [3, 4], 3: 2, 4: 2}


def random_hierarchy(rng):
    order = rng.permutation(SHAPE[1]).tolist()
    return {c: [p for p in order[:at] if rng.random() < 0.3] for at, c in enumerate(order)}


def above(hierarchy, label):
    return {a for parent in hierarchy[label] for a in {parent} | above(hierarchy, parent)}


def below(hierarchy, label):
    return {other for other in hierarchy if label in above(hierarchy, other)}


@settings(max_examples=60)
@given(SEEDS, FORMS, st.sampled_from([float, np.float32, np.int64, np.uint8, bool]))
def test_values_spread_as_in_a_plain_loop(seed, form, dtype):
    rng = np.random.default_rng(seed)
    hierarchy = random_hierarchy(rng)
    matrix = ancestors(hierarchy, None, SHAPE[1])
    values = (3 * rng.random(SHAPE) * (rng.random(SHAPE) < rng.random())).astype(dtype)
    passed = form(values)
    for spread, sources in [(raise_parents, below), (with_descendants, above)]:
        expected = [[row[[j, *sources(hierarchy, j)]].max() for j in range(6)] for row in values]
        result = spread(passed, matrix)
        assert result.dtype == dtype and sparse.issparse(result) == sparse.issparse(passed)
        np.testing.assert_array_equal(to_dense(result), expected)
    np.testing.assert_array_equal(to_dense(passed), values)


@settings(max_examples=60)
@given(SEEDS, FORMS, FORMS, st.booleans())
def test_answers_are_imposed_as_in_a_plain_loop(seed, form, answers_form, is_flat):
    rng = np.random.default_rng(seed)
    hierarchy = {label: [] for label in range(6)} if is_flat else random_hierarchy(rng)
    values = rng.random(SHAPE) * (rng.random(SHAPE) < 0.6)
    answers = rng.choice([1, -1, 0, np.nan], SHAPE, p=[0.15, 0.15, 0.6, 0.1])

    def own(i, j):
        if answers[i, j] == 1:
            return 1
        return 0 if -1 in answers[i, [j, *above(hierarchy, j)]] else values[i, j]

    def final(i, j):
        return 0 if answers[i, j] == -1 else max(own(i, k) for k in {j} | below(hierarchy, j))

    passed = form(values)
    told = parse_answers(answers_form(answers), SHAPE)
    result = told.impose(passed, ancestors(hierarchy, None, 6))
    assert to_dense(result).tolist() == [[final(i, j) for j in range(6)] for i in range(5)]
    assert (told.yes.nnz, told.no.nnz) == ((answers == 1).sum(), (answers == -1).sum())
    np.testing.assert_array_equal(to_dense(passed), values)


def test_names_and_numbers_add_up():
    matrix = ancestors({"a": "b", 0: np.array([2]), "b": None}, ["a", "b", "c"], 3)
    assert matrix.toarray().tolist() == [[0, 1, 1], [0, 0, 0], [0, 0, 0]]


def test_a_frame_of_answers_is_matched_by_name():
    frame = pd.DataFrame({"rare": [0, -1], "b": [1, None], "a": [0, -1]}, dtype="Int64")
    told = parse_answers(frame, (2, 2), ["a", "b"])
    assert (told.yes - told.no).toarray().tolist() == [[0, 1], [-1, 0]]
    with pytest.warns(WeakLabelWarning, match="yes to .'rare'"):
        parse_answers(frame.assign(rare=1), (2, 2), ["a", "b"])
    with pytest.raises(ValueError, match="differ in the labels"):
        parse_answers(frame, (2, 2), ["a", "B"])


@pytest.mark.parametrize(
    ("answers", "message"),
    [([[0, 2]], "2 at row 0, column 1"), ([[0]], "shape"), ([[True, False]], "cannot say no")],
)
@pytest.mark.parametrize("form", [np.array, sparse.coo_array])
def test_bad_answers(answers, message, form):
    with pytest.raises(ValueError, match=message):
        parse_answers(form(answers), (1, 2))


def has_orphans(labels):
    pairs = [(5, 3), (5, 4), (3, 2), (4, 2)]
    return any((labels[:, child] > labels[:, parent]).any() for child, parent in pairs)


@pytest.mark.parametrize("cls", [MCWD, WeakLabelClassifier])
@pytest.mark.parametrize("base", [None, LogisticRegression(), LinearSVC()], ids=str)
def test_no_child_comes_without_its_parents(cls, base, weak):
    X, y = weak
    model = cls(base, sparse_output=False, random_state=0)
    assert has_orphans(model.fit(X, y).labels_)
    model.set_params(hierarchy=DIAMOND).fit(X, y)
    new = np.random.default_rng(0).normal(X.mean(), 4 * X.std(), (300, X.shape[1]))
    predicted, decisions = model.predict(new), model.decision_function(new)
    assert not any(map(has_orphans, [model.labels_, predicted, decisions]))
    assert (model.labels_ >= y).all() and predicted[:, 5].any()
    np.testing.assert_array_equal(decisions > 0, predicted)
    if hasattr(model, "predict_proba"):
        np.testing.assert_array_equal(model.predict_proba(new) > 0.5, predicted)


class AllButTheRoot:
    def fit_recover(self, X, y):
        return np.tile([0, 1, 1], (len(X), 1))


def test_known_cells_and_answers_in_a_hierarchy():
    # Each case is y, the answers, and the labels that follow.
    cases = [
        ([0, 0, 0], [0, 0, 0], [1, 1, 1]),
        ([-1, 0, 0], [0, 0, 0], [0, 0, 0]),
        ([1, -1, 0], [0, 0, 0], [1, 0, 0]),
        ([0, 0, 1], [-1, 0, 0], [0, 0, 0]),
        ([-1, -1, -1], [0, 1, 0], [1, 1, 0]),
        ([0, -1, 1], [0, 0, 0], [1, 0, 1]),
    ]
    y, answers, expected = np.array(cases).transpose(1, 0, 2)
    model = WeakLabelClassifier(
        LogisticRegression(),
        recoverer=AllButTheRoot(),
        hierarchy={"frog": "amphibian", "amphibian": ["animal"]},
        label_encoding="signed",
    )
    y = pd.DataFrame(y, columns=["animal", "amphibian", "frog"])
    np.testing.assert_array_equal(model.fit(np.eye(6), y, answers=answers).labels_, expected)


@pytest.mark.parametrize(
    ("hierarchy", "message"),
    [
        ({"y0": ["y1", "y2"], "y2": "y0"}, "own ancestor"),
        ({"y0": ["y1", "toad"]}, "toad"),
        ([("y0", "y1")], "a dict from each child"),
    ],
)
def test_bad_hierarchies(hierarchy, message):
    y = pd.DataFrame(np.eye(3), columns=["y0", "y1", "y2"])
    with pytest.raises(ValueError, match=message):
        Dataset(np.eye(3), y, hierarchy=hierarchy)
    with pytest.raises(ValueError, match=message):
        MCWD(hierarchy=hierarchy).fit(np.eye(3), y)


def test_mulan_holds_a_tree_only(tmp_path):
    data = Dataset([[1]], [[1, 1, 1]], hierarchy={"y0": ["y1", "y2"]})
    with pytest.raises(ValueError, match=r"'y0' has the parents .* cannot hold"):
        save_arff(data, tmp_path / "a.arff")
    assert not list(tmp_path.iterdir())
    with pytest.warns(WeakLabelWarning, match="MEKA files cannot hold"):
        save_arff(data, tmp_path / "meka.arff", "meka")
    save_arff(replace(data, hierarchy={"y0": ["y1"], "y1": []}), tmp_path / "a.arff")
    assert load_arff(tmp_path / "a.arff").hierarchy == {"y0": "y1"}


def test_a_tag_that_these_rows_lack_still_links_the_others():
    X, tags = np.arange(6.0)[:, None], [["newt"]] * 3 + [["animal"]] * 3
    model = MCWD(k=2, hierarchy={"newt": "amphibian", "amphibian": "animal"}, random_state=0)
    with pytest.warns(UserWarning, match=r"\['amphibian'\], which no row of y has"):
        assert model.fit(X, tags).labels_[:, 0].all()
    with pytest.raises(ValueError, match="no fixed columns"):
        MCWD(hierarchy={1: 0}).fit(X, tags)
