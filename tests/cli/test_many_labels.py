"""Sparse labels give the results of dense ones, and are never made dense when they are many."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from skml_weaklabel import metrics
from skml_weaklabel.cli import main
from skml_weaklabel.dataset import hide_labels
from skml_weaklabel.model_selection import weak_label_scorer
from skml_weaklabel.workflows import load_model

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning"),
]


def random_ones(rows, labels, per_row, seed=0):
    columns = np.random.default_rng(seed).integers(labels, size=rows * per_row)
    cells = (np.ones(len(columns)), (np.arange(len(columns)) // per_row, columns))
    return sparse.csr_matrix(cells, (rows, labels)).sign()


@pytest.fixture
def never_dense(monkeypatch):
    for kind in (sparse.csr_matrix, sparse.csc_matrix, sparse.coo_matrix):

        def guarded(self, *args, original=kind.toarray, **options):
            assert self.shape[0] * self.shape[1] < 2**24, f"{self.shape} was made dense"
            return original(self, *args, **options)

        monkeypatch.setattr(kind, "toarray", guarded)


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


@pytest.mark.parametrize("scheme", ["cap", "positives", "long_tail"])
def test_hiding_many_labels_stays_sparse_and_hides_the_same(scheme):
    y = random_ones(900, 20_000, 4)
    weak = hide_labels(y, scheme, random_state=0)
    expected = hide_labels(y.astype(bool).toarray(), scheme, random_state=0)
    assert (weak != sparse.csr_matrix(expected)).nnz == 0 and 0 < weak.nnz < y.nnz
    assert isinstance(hide_labels(y[:5], scheme), np.ndarray)


def test_many_labels_are_measured_without_dense_copies(never_dense):
    y = random_ones(2000, 20_000, 4)
    results = metrics.evaluate(y, y, y)
    assert results["micro_f1"] == results["macro_auc"] == results["ndcg_at_5"] == 1


def test_the_commands_keep_many_labels_sparse(never_dense, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [[f"t{i % 5}", *(f"r{i}x{j}" for j in range(10))] for i in range(2000)]
    table = pd.DataFrame({"kind": [f"k{i % 5}" for i in range(2000)]})
    table.assign(tags=list(map("|".join, rows))).to_csv("in.csv", index=False)
    for command in [
        "describe in.csv",
        "suggest in.csv -o review.csv",
        "recover in.csv -o completed.csv",
        "train in.csv -o model.skml",
        "predict model.skml in.csv --top-k 2 -o tagged.csv",
    ]:
        assert main(command.split()) == 0, capsys.readouterr().err
    tagged, model = pd.read_csv("tagged.csv", keep_default_na=False), load_model("model.skml")
    assert tagged["top_1"].tolist() == [row[0] for row in rows]
    assert tagged["predicted"].tolist() == list(map("|".join, model.predict_tags(table)))
    assert model.score(table, [[*row, "unseen"] for row in rows]) > 1
    assert weak_label_scorer("precision_at_1", label_encoding="nan")(model, table, rows) == 1


def test_the_column_of_groups_is_no_feature(tmp_path, weak):
    X, y = weak
    threads = np.arange(len(X)) // 3
    file, model = str(tmp_path / "b.csv"), str(tmp_path / "b.skml")
    table = pd.DataFrame({"Thread": threads, "size": X[:, 0], "tags": np.where(y[:, 0], "a", "b")})
    table.to_csv(file, index=False)
    assert main(["train", file, "--groups", "thread", "-o", model]) == 0
    assert list(load_model(model).feature_names_in_) == ["size"]
    assert main(["predict", model, file, "-o", str(tmp_path / "c.csv")]) == 0


def test_labels_in_settles_a_square_matlab_matrix(tmp_path, capsys):
    from scipy.io import savemat

    labels = np.array([[1, 1, 1], [0, 0, 0], [0, 0, 0]])
    savemat(tmp_path / "a.mat", {"data": np.arange(6.0).reshape(3, 2), "target": labels})
    for side, untagged in [("rows", 0), ("columns", 2)]:
        assert main(["describe", str(tmp_path / "a.mat"), "--labels-in", side]) == 0
        assert f"({untagged} of 3)" in capsys.readouterr().out
