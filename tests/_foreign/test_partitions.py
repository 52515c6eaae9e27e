"""The host's partitioning and voting classifiers, with each of its clusterers."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from sklearn.tree import DecisionTreeClassifier
from skmultilearn import cluster
from skmultilearn.adapt import MLkNN
from skmultilearn.ensemble import LabelSpacePartitioningClassifier, MajorityVotingClassifier
from skmultilearn.problem_transform import BinaryRelevance, ClassifierChain, LabelPowerset

from skml_weaklabel import MCWD, PropensityClassifier
from skml_weaklabel.experiment import compare
from skml_weaklabel.metrics import roc_auc_score

pytestmark = pytest.mark.host

#: Labels of different groups never share a row. The last label has no partner at all.
GROUPS = [[0, 2, 4], [1, 3], [5]]
SETS = [[0, 2, 4], [0, 2, 4], [0, 2], [2, 4], [1, 3], [1, 3], [1], [5]]
Y = np.tile([np.isin(range(6), labels) for labels in SETS], (5, 1)).astype(int)
X = 4.0 * Y
TREE = DecisionTreeClassifier(random_state=0)
ENSEMBLES = [LabelSpacePartitioningClassifier, MajorityVotingClassifier]
IGRAPH_METHODS = "fastgreedy infomap label_propagation leading_eigenvector multilevel walktrap"

#: For each class: the modules that it needs, and the arguments that it is tried with.
CLUSTERERS = {
    "FixedLabelSpaceClusterer": ([], [(GROUPS,)]),
    "MatrixLabelSpaceClusterer": (
        [],
        [(KMeans(3, n_init=5),), (AgglomerativeClustering(3),), (DBSCAN(3.3, min_samples=2),)],
    ),
    "RandomLabelSpaceClusterer": ([], [(4, 2, False), (5, 2, False), (4, 3, True)]),
    "NetworkXLabelGraphClusterer": (
        ["networkx", "community"],
        [("louvain",), ("label_propagation",)],
    ),
    "IGraphLabelGraphClusterer": (["igraph"], [(method,) for method in IGRAPH_METHODS.split()]),
    "GraphToolLabelGraphClusterer": (
        ["graph_tool"],
        [
            (nested, True, overlap, weights)
            for nested in (False, True)
            for overlap in (False, True)
            for weights in (None, "real-exponential")
        ],
    ),
}


def clusterer(name, *arguments, weighted=True):
    for module in CLUSTERERS[name][0]:
        pytest.importorskip(module)
    if name.startswith("GraphTool"):
        arguments = [cluster.StochasticBlockModel(*arguments)]
    if "Graph" in name:
        arguments = [cluster.LabelCooccurrenceGraphBuilder(weighted, False), *arguments]
    return getattr(cluster, name)(*arguments)


def wrapped(base, X=X, y=Y):
    return MCWD(base, label_encoding="nan", sparse_output=False, random_state=0).fit(X, y)


@pytest.mark.parametrize("ensemble", ENSEMBLES)
@pytest.mark.parametrize(
    ("name", "arguments"),
    [(name, arguments) for name, (_, cases) in CLUSTERERS.items() for arguments in cases],
)
def test_each_clusterer_finds_its_clusters_and_every_label_is_learned(ensemble, name, arguments):
    given = clusterer(name, *arguments)
    base = ensemble(LabelPowerset(TREE), given)
    model = pickle.loads(pickle.dumps(wrapped(base)))
    np.testing.assert_array_equal(model.predict(X), Y)
    if ensemble is LabelSpacePartitioningClassifier:
        np.testing.assert_array_equal(model.predict_proba(X), Y)
    found = sorted(map(sorted, model.classifier_.partition_))
    if name.startswith("Random"):
        size, _, overlaps = arguments
        assert set(map(len, found)) == ({size} if overlaps else {size, 6 - size})
    elif not name.startswith("GraphTool"):  # Six labels are too few for it to prefer any blocks.
        assert found == GROUPS
    assert type(base) is ensemble and not hasattr(given, "graph_")
    assert type(model.classifier_.clusterer) is type(given)


@pytest.mark.parametrize("name", ["NetworkXLabelGraphClusterer", "IGraphLabelGraphClusterer"])
def test_an_unweighted_graph_and_constant_labels(name):
    y = np.insert(Y, [2, 6], 0, axis=1)
    given = clusterer(name, "label_propagation", weighted=False)
    model = wrapped(LabelSpacePartitioningClassifier(LabelPowerset(TREE), given), y=y)
    np.testing.assert_array_equal(model.predict(X), y)


def test_graph_tool_finds_planted_blocks():
    graph_tool = pytest.importorskip("graph_tool")
    rng = np.random.default_rng(0)
    in_first = np.arange(30) < 18
    y = ((rng.random((200, 1)) < 0.5) == in_first) * (rng.random((200, 30)) < 0.5)
    given = clusterer("GraphToolLabelGraphClusterer", False, False, False, None)
    partitions = []
    for seed in range(1, 16):
        graph_tool.seed_rng(seed)
        model = wrapped(LabelSpacePartitioningClassifier(TREE, given), y * 1.0, y * 1.0)
        blocks = sorted(model.classifier_.partition_)
        assert sorted(np.concatenate(blocks)) == list(range(30))
        assert all(len(set(in_first[block])) == 1 for block in blocks)
        assert max(map(len, blocks)) >= 10
        partitions.append(blocks)
    # Its search ends in a local optimum half of the time, which cuts a planted block further.
    assert [list(range(18)), list(range(18, 30))] in partitions


@pytest.mark.parametrize("ensemble", ENSEMBLES)
@pytest.mark.parametrize(
    "member", [BinaryRelevance(TREE), ClassifierChain(TREE), MLkNN(k=2), TREE], ids=type
)
def test_each_kind_of_member_takes_unequal_clusters(ensemble, member):
    base = ensemble(member, cluster.RandomLabelSpaceClusterer(5, 2, False))
    np.testing.assert_array_equal(wrapped(base, sparse.csr_matrix(X)).predict(X), Y)


@pytest.mark.parametrize("ensemble", ENSEMBLES)
def test_overlapping_votes_are_counted_as_the_host_counts_them(ensemble, complete):
    X, y = complete
    clusters = cluster.FixedLabelSpaceClusterer([[0, 1, 2], [2, 3], [0, 2, 4, 5], [5, 3]])
    base = ensemble(LabelPowerset(DecisionTreeClassifier(max_depth=2, random_state=0)), clusters)
    found = wrapped(base, X, y).predict(X)
    np.testing.assert_array_equal(found, base.fit(X, y).predict(X).toarray())


def test_a_search_among_clusterers_in_a_pipeline():
    uneven = cluster.RandomLabelSpaceClusterer(4, 2, False)
    grid = [
        {"clusterer": [uneven], "clusterer__cluster_size": [4, 5]},
        {"clusterer": [cluster.MatrixLabelSpaceClusterer(KMeans(3, n_init=2))]},
    ]
    base = LabelSpacePartitioningClassifier(LabelPowerset(TREE))
    search = GridSearchCV(base, grid, cv=KFold(2), scoring="f1_micro", error_score="raise")
    model = wrapped(make_pipeline(MaxAbsScaler(), search))
    assert model.classifier_[-1].cv_results_["mean_test_score"].tolist() == [1, 1, 1]
    np.testing.assert_array_equal(model.predict(X), Y)


def test_a_comparison_takes_unequal_clusters():
    uneven = cluster.RandomLabelSpaceClusterer(4, 2, False)
    base = LabelSpacePartitioningClassifier(LabelPowerset(TREE), uneven)
    comparison = compare((X, Y), "complete", base, repeats=1)
    assert comparison.summary("micro_f1")["mean"].to_numpy().tolist() == [[1]]


@pytest.mark.slow
def test_the_propensity_method_keeps_a_fixed_partition_whole():
    y = np.vstack([np.insert(Y, 0, 0, axis=1), np.zeros((15, 7), int)])
    features = 4 * y + np.random.default_rng(0).normal(0, 0.3, y.shape)
    clusters = cluster.FixedLabelSpaceClusterer([[0, 1, 3, 5], [2, 4], [6]])
    base = LabelSpacePartitioningClassifier(LabelPowerset(LogisticRegression()), clusters)
    scores = PropensityClassifier(base, random_state=0).fit(features, y).decision_function(features)
    assert roc_auc_score(y[:, 1:], scores[:, 1:], average="macro") > 0.95


def test_settings_that_cannot_work_are_refused_with_the_way_out():
    endless = cluster.RandomLabelSpaceClusterer(1, 6, True)
    with pytest.raises(ValueError, match="cluster_count below the 6 ways"):
        wrapped(MajorityVotingClassifier(LabelPowerset(TREE), endless))
    fixed = cluster.FixedLabelSpaceClusterer(GROUPS)
    with pytest.raises(ValueError, match=r"Pass LabelPowerset\(LogisticRegression"):
        wrapped(MajorityVotingClassifier(LogisticRegression(), fixed))
    with pytest.raises(ValueError, match=r"clusterer=None. Pass one from skmultilearn\.cluster"):
        wrapped(MajorityVotingClassifier(LabelPowerset(TREE)))
    of_rows = cluster.MatrixLabelSpaceClusterer(KMeans(3), pass_input_space=True)
    with pytest.raises(ValueError, match=r"40 items, not the 6 labels.*pass_input_space=False"):
        wrapped(MajorityVotingClassifier(LabelPowerset(TREE), of_rows))
