"""The host's partitioning and voting classifiers, mended for clusters of any sizes.

They keep the host's parameters, so searches reach them. Pickles name them, so they never move.
"""

from typing import Any

import numpy as np
from scipy import sparse
from skmultilearn import ensemble

from .._core.arrays import Array, Matrix, Sparse, to_dense
from .clusterers import label_clusters
from .declarations import is_undeclared, takes_label_matrix
from .nested import parts


class LabelSpacePartitioningClassifier(ensemble.LabelSpacePartitioningClassifier):
    def predict(self, X: Matrix) -> Sparse:
        votes, _ = _votes(self, X)
        return sparse.csr_matrix(votes > 0, dtype=np.int64)

    def _ensure_output_format(self, matrix: Matrix, *args: Any, **kwargs: Any) -> Matrix:
        labels = super()._ensure_output_format(matrix, *args, **kwargs)
        # The host makes a vector of a cluster of one label.
        return labels[:, None] if labels.ndim == 1 and is_undeclared(self.classifier) else labels

    def _generate_partition(self, X: Sparse, y: Sparse) -> None:
        self.partition_ = label_clusters(self.clusterer, X, y)
        self.model_count_ = len(self.partition_)
        largest = max(map(len, self.partition_))
        if largest > 1 and not takes_label_matrix(self.classifier, largest):
            name = type(self.classifier).__name__
            raise ValueError(
                f"{name} learns one label, but a cluster of {type(self).__name__} has {largest}. "
                f"Pass LabelPowerset({name}(...)) as its classifier."
            )


class MajorityVotingClassifier(LabelSpacePartitioningClassifier, ensemble.MajorityVotingClassifier):
    def predict(self, X: Matrix) -> Sparse:
        votes, voters = _votes(self, X)
        return sparse.csr_matrix(votes > voters / 2, dtype=np.int64)


_MENDED = {
    ensemble.LabelSpacePartitioningClassifier: LabelSpacePartitioningClassifier,
    ensemble.MajorityVotingClassifier: MajorityVotingClassifier,
}


def mend_partitions(copy: Any) -> None:
    """Turn each of the host's two classifiers into ours, however deep it lies in our own copy."""
    for part in parts(copy):
        # A fitted one may be the user's own object, which a FrozenEstimator shares with its clones.
        if type(part) in _MENDED and not hasattr(part, "classifiers_"):
            part.__class__ = _MENDED[type(part)]


def _votes(model: Any, X: Matrix) -> tuple[Array, Array]:
    """Return each cell's votes and each label's voters. The host counts only sparse answers."""
    features = model._ensure_input_format(sparse.csr_matrix(X))
    votes, voters = np.zeros((X.shape[0], model._label_count)), np.zeros(model._label_count)
    for labels, member in zip(model.partition_, model.classifiers_, strict=True):
        votes[:, labels] += to_dense(member.predict(features)).reshape(len(votes), -1)
        voters[labels] += 1
    return votes, voters
