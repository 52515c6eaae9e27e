"""A tagger's figures, and their intervals."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support

from skml_weaklabel.metrics import measure_quality

MEASURES = ["precision", "recall", "f1"]


def quality_of(truth, predicted, weights=None, groups=None):
    weights = np.ones(len(truth)) if weights is None else weights
    return measure_quality(truth, predicted, np.arange(truth.shape[1]), "checked", weights, groups)


@given(st.integers(0, 10**6), st.integers(1, 30))
def test_figures_equal_scikit_learns(seed, n_rows):
    rng = np.random.default_rng(seed)
    (truth, predicted), weights = rng.random((2, n_rows, 4)) < 0.3, rng.random(n_rows) + 0.1
    quality = quality_of(truth, predicted, weights)
    for average, found in [(None, quality.by_tag), ("micro", quality.overall)]:
        expected = precision_recall_fscore_support(
            truth, predicted, average=average, sample_weight=weights, zero_division=np.nan
        )
        for name, values in zip(MEASURES, expected, strict=False):
            np.testing.assert_allclose(found[name], values, atol=1e-12)
            assert not np.any(found[f"{name}_low"] > values + 1e-9)
            assert not np.any(found[f"{name}_high"] < values - 1e-9)
    assert quality.by_tag["support"].tolist() == truth.sum(axis=0).tolist()


@pytest.mark.parametrize("n_right", [0, 7, 20])
def test_a_tags_interval_is_wilsons_and_copies_do_not_narrow_it(n_right):
    truth, predicted = (np.arange(20) < n_right)[:, None], np.ones((20, 1))
    expected = binomtest(n_right, 20).proportion_ci(method="wilson")
    rows = np.repeat(np.arange(20), 5)
    for quality in (
        quality_of(truth, predicted),
        quality_of(truth[rows], predicted[rows], None, rows),
    ):
        found = quality.by_tag.loc[0, ["precision_low", "precision_high"]]
        np.testing.assert_allclose(found, expected, atol=1e-4)


def test_intervals_hold_the_truth_where_a_rows_tags_fail_together():
    rng = np.random.default_rng(0)
    truth = rng.random((60_000, 12)) < 0.4
    predicted = np.where(rng.random((60_000, 1)) < 0.3, rng.random(truth.shape) < 0.4, truth)
    real = quality_of(truth, predicted).overall
    samples = [
        quality_of(truth[at : at + 100], predicted[at : at + 100]).overall
        for at in range(0, 20_000, 100)
    ]
    for name in MEASURES:
        held = [own[f"{name}_low"] <= real[name] <= own[f"{name}_high"] for own in samples]
        assert 0.9 < np.mean(held) < 0.99


def test_the_summary_lists_the_commonest_tags():
    truth = np.array([[1, 1, 0], [0, 1, 0]])
    lines = quality_of(truth, np.array([[0, 1, 0], [0, 1, 1]])).summary(2).splitlines()
    assert lines[0] == "Against the truth in 2 checked rows, with 95% intervals:"
    assert [line.split()[:2] for line in lines[3:5]] == [["1", "1.00"], ["0", "-"]]
    assert lines[5] == "and 1 rarer tags"
