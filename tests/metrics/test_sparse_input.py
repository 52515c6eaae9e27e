"""Sparse labels are measured as dense ones are, and are never made dense when they are many."""

import numpy as np
import pytest
from scipy import sparse

from skml_weaklabel import metrics

from ..many_labels import random_ones

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")


@pytest.mark.parametrize("seed", range(10))
def test_sparse_input_is_measured_like_dense(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random((12, 7)) < 0.25
    scores = rng.integers(4, size=truth.shape) * (rng.random(truth.shape) < 0.5)
    dense = truth, scores > 1, scores
    stored = [sparse.csr_array(matrix) for matrix in dense]
    assert metrics.evaluate(*stored) == pytest.approx(metrics.evaluate(*dense))
    options = {"average": "macro", "sample_weight": rng.random(12)}
    expected = metrics.f1_score(*dense[:2], **options)
    assert metrics.f1_score(*stored[:2], **options) == pytest.approx(expected)


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
def test_omitted_scores_rank_below_negative_ones(container):
    truth = container([[1, 0, 0, 0], [0, 0, 0, 1]])
    kept = sparse.csr_matrix(([-0.1, -1.2, 0, -0.9], ([0, 0, 1, 1], [0, 1, 3, 2])), (2, 4))
    with pytest.warns(UserWarning, match="omitted cells are ranked below"):
        assert metrics.precision_at_k(truth, kept, k=1) == 1
    assert kept.data.min() == -1.2


def test_propensity_scored_measures_by_hand():
    truth, scores = [[1, 0, 1], [0, 1, 0]], [[0.9, 0.5, 0.1], [0.9, 0.5, 0.1]]
    options, second = {"k": 2, "label_weights": [1, 2, 4]}, 1 / np.log2(3)
    precision = metrics.propensity_scored_precision_at_k(truth, scores, **options)
    assert precision == pytest.approx((1 + 2) / (5 + 2))
    expected = (1 / (1 + second) + 2 * second) / ((4 + second) / (1 + second) + 2)
    assert metrics.propensity_scored_ndcg_at_k(truth, scores, **options) == pytest.approx(expected)
    assert metrics.inverse_propensities(np.eye(5)) == pytest.approx([np.log(5)] * 5)
    with pytest.raises(ValueError, match="each of 3 labels"):
        metrics.propensity_scored_ndcg_at_k(truth, scores, label_weights=[1, 2])


@pytest.mark.parametrize("container", [np.array, sparse.csr_matrix])
def test_propensity_scored_measures_equal_napkinxc(container):
    peer = pytest.importorskip("napkinxc.metrics")
    rng = np.random.default_rng(0)
    truth, scores = random_ones(40, 12, 3), rng.random((40, 12))
    weights = metrics.inverse_propensities(container(truth.toarray()))
    assert weights == pytest.approx(peer.Jain_et_al_inverse_propensity(truth), rel=1e-5)
    lists = truth.tolil().rows.tolist(), np.argsort(-scores).tolist()
    for ours, theirs in [
        (metrics.propensity_scored_precision_at_k, peer.psprecision_at_k),
        (metrics.propensity_scored_ndcg_at_k, peer.psndcg_at_k),
    ]:
        matrices = container(truth.toarray()), container(scores)
        found = [ours(*matrices, k, label_weights=weights) for k in range(1, 6)]
        assert found == pytest.approx(theirs(*lists, weights, k=5), rel=1e-5)


def test_many_labels_are_measured_without_dense_copies(never_dense):
    y = random_ones(2000, 20_000, 4)
    results = metrics.evaluate(y, y, y)
    assert results["micro_f1"] == results["macro_auc"] == results["ndcg_at_5"] == 1
