"""The paired difference between two taggers, and how often its interval errs."""

import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from skml_weaklabel.metrics import paired_difference


def equal_taggers(rng, n_units, rows_in_unit=1, flips=0.1):
    """Return the truth and two taggers that err alike, and the same way on all of a unit's rows."""
    truth = rng.random((n_units, 5)) < 0.3
    new, old = (truth ^ (rng.random(truth.shape) < flips) for _ in range(2))
    return [each.repeat(rows_in_unit, axis=0) for each in (truth, new, old)]


def f1_change(truth, new, old, groups=None):
    return paired_difference(truth, new, old, np.ones(len(truth)), groups, 0).loc["f1"]


def test_differences_are_those_of_scikit_learn():
    rng = np.random.default_rng(0)
    (truth, new, old), weights = equal_taggers(rng, 200), rng.random(200)
    scores = [
        precision_recall_fscore_support(truth, tags, average="micro", sample_weight=weights)[:3]
        for tags in (new, old)
    ]
    table = paired_difference(truth, new, old, weights, None, 0)
    np.testing.assert_allclose(table["difference"], np.subtract(*scores), atol=1e-9)
    assert (table["low"] < table["difference"]).all()
    assert (table["difference"] < table["high"]).all()
    assert table.equals(paired_difference(truth, new, old, weights, None, 0))


@pytest.mark.parametrize(("n_wrong", "is_worse"), [(0, False), (4, False), (5, False), (6, True)])
def test_a_few_rows_decide_as_in_a_sign_test(n_wrong, is_worse):
    truth = np.ones((100, 1), bool)
    new = truth.copy()
    new[:n_wrong] = False
    assert (f1_change(truth, new, truth)["high"] < 0) == is_worse


def test_a_tagger_that_gives_no_tag_has_no_precision_but_is_worse():
    truth = np.ones((30, 2), bool)
    table = paired_difference(truth, ~truth, truth, np.ones(30), None, 0)
    assert table.loc["precision"].isna().all() and table.loc["f1", "high"] == -1


def test_agreement_on_a_few_rows_proves_little():
    truth = np.ones((1000, 2), bool)
    assert f1_change(*[truth[:12]] * 3)["low"] < -0.2
    assert -0.005 < f1_change(truth, truth, truth)["low"] < 0


def test_one_group_tells_nothing():
    truth = np.ones((30, 2), bool)
    assert f1_change(truth, ~truth, truth, np.zeros(30, int))["high"] == 1


@pytest.mark.slow
def test_equal_taggers_are_seldom_called_worse_unless_groups_are_overlooked():
    rng, groups = np.random.default_rng(0), np.arange(40).repeat(8)
    cases = [equal_taggers(rng, 40, 8) for _ in range(200)]
    assert 0 < sum(f1_change(*case, groups)["high"] < 0 for case in cases) <= 10
    assert sum(f1_change(*case)["high"] < 0 for case in cases[:60]) > 6
