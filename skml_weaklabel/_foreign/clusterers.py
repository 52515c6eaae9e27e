"""Running the host's clusterers of labels, whose clusters may differ in size."""

import math
from types import FunctionType, SimpleNamespace
from typing import Any

import numpy as np
from skmultilearn import cluster

from .._core.arrays import Array, Matrix, Sparse
from . import host
from .declarations import takes_sparse

_NUMPY_THAT_KEEPS_LISTS = SimpleNamespace(
    **vars(np) | dict.fromkeys(["array", "asarray"], lambda values, dtype=None: values)
)


def label_clusters(clusterer: Any, X: Sparse, y: Sparse) -> list[list[int]]:
    """Fit ``clusterer``, and return the labels of each cluster that has any."""
    if not hasattr(clusterer, "fit_predict"):
        raise ValueError(
            f"The labels cannot be partitioned by clusterer={clusterer!r}. Pass one from "
            "skmultilearn.cluster, such as MatrixLabelSpaceClusterer(KMeans(3))."
        )
    if y.shape[1] == 1:
        return [[0]]
    clusters = [[int(label) for label in found] for found in _fit_predict(clusterer, X, y)]
    if not isinstance(clusterer, cluster.FixedLabelSpaceClusterer):
        # igraph never hears of last labels that have no edge, and they would never be predicted.
        clusters += [[label] for label in sorted(set(range(y.shape[1])).difference(*clusters))]
    return [labels for labels in clusters if labels]


def _fit_predict(clusterer: Any, X: Sparse, y: Sparse) -> Any:
    method = type(clusterer).fit_predict
    if not method.__module__.startswith("skmultilearn."):
        return clusterer.fit_predict(X, y)
    if isinstance(clusterer, cluster.MatrixLabelSpaceClusterer):
        return _matrix_clusters(clusterer, X, y)
    if isinstance(clusterer, cluster.RandomLabelSpaceClusterer):
        _refuse_endless_draws(clusterer, y.shape[1])
    if host.class_name(getattr(clusterer, "model", None)) == "StochasticBlockModel":
        clusterer._build_graph_instance(y)
        return _blocks(clusterer.model, clusterer.graph_, clusterer.weights_)
    # Each ends in np.array(clusters), which NumPy refuses for unequal lengths since 1.24. A copy of
    # the function with another np runs the host's own algorithm, and leaves the host as it is.
    names = method.__globals__ | {"np": _NUMPY_THAT_KEEPS_LISTS}
    return FunctionType(method.__code__, names)(clusterer, X, y)


def _matrix_clusters(clusterer: Any, X: Sparse, y: Sparse) -> list[Array]:
    """Cluster the columns of ``y``. One that is marked as noise, by -1, joins no cluster."""
    inner = clusterer.clusterer
    columns: Matrix = y.T if takes_sparse(inner) else y.T.toarray()
    arguments = (X, columns) if clusterer.pass_input_space else (columns,)
    numbers = np.asarray(inner.fit_predict(*arguments))
    if len(numbers) != y.shape[1]:
        raise ValueError(
            f"{type(inner).__name__} clustered {len(numbers)} items, not the {y.shape[1]} labels. "
            "Set pass_input_space=False in MatrixLabelSpaceClusterer, unless its clusterer reads "
            "the labels from its second argument."
        )
    return [np.flatnonzero(numbers == number) for number in range(numbers.max() + 1)]


def _refuse_endless_draws(clusterer: Any, n_labels: int) -> None:
    # It draws one cluster too many, and never stops if there are not enough different ones.
    n_ways = math.perm(n_labels, clusterer.cluster_size)
    if clusterer.allow_overlap and clusterer.cluster_count >= n_ways:
        raise ValueError(
            f"RandomLabelSpaceClusterer needs a cluster_size of at most {n_labels}, and a "
            f"cluster_count below the {n_ways} ways to draw {clusterer.cluster_size} labels. Set "
            "them so, or set allow_overlap=False."
        )


def _blocks(model: Any, graph: Any, weights: Any) -> list[list[int]]:
    """Fit a ``StochasticBlockModel``, whose own calls graph-tool no longer takes."""
    from graph_tool import inference

    state = inference.OverlapBlockState if model.allow_overlap else inference.BlockState
    settings = {"deg_corr": model.use_degree_correlation}
    if model.weight_model:
        settings |= {"recs": [weights], "rec_types": [model.weight_model]}
    if model.nested:
        settings["base_type"] = state
        model.model_ = inference.minimize_nested_blockmodel_dl(graph, state_args=settings)
        lowest = model.model_.get_levels()[0]
    else:
        lowest = model.model_ = inference.minimize_blockmodel_dl(graph, state, settings)
    memberships = lowest.get_overlap_blocks()[0] if model.allow_overlap else lowest.get_blocks()
    blocks: dict[int, list[int]] = {}
    for label in range(graph.num_vertices()):
        for block in np.ravel(memberships[label]):
            blocks.setdefault(block, []).append(label)
    return list(blocks.values())
