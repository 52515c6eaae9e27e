"""Chung and Dai's weighted neighbour vote."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np

from .._core.arrays import Array, Seed
from .._core.parameters import Rule, with_parameters
from .._labels.known import Labels
from .._neighbors.graph import NeighborGraph
from ._base import NeighborRecoverer
from ._voting import CONFIDENCE_RULES, confidence_rule, seed_negatives, voting_rounds


@with_parameters
class ChungRecoverer(NeighborRecoverer):
    """Complete a label matrix by iterated, weighted neighbour votes (Chung and Dai, 2016).

    This is wholly a reconstruction, from the abstract and from the MCWD paper's description: it is
    :class:`MCWDRecoverer`'s seeding and reconstructed vote, with a fixed neighbourhood and no
    correlation stage. A tied vote counts as irrelevant.

    Parameters
    ----------
    k : int, default=10
        Number of neighbours that vote.
    high_confidence : float, default=0.8
        A vote of greater magnitude gives a weight of +1 or -1.
    low_confidence : float, default=0.2
        A vote of smaller magnitude gives a weight of ``-low_confidence``.
    max_iter : int, default=2
        Voting stops after this many rounds, or when no vote changes its sign. The limit is ours:
        from the third round on, every row can get a rare label, and the signs may never settle.
    metric : str or callable, default="euclidean"
        Any distance of :func:`sklearn.metrics.pairwise_distances`. Features are not scaled.
    neighbors : estimator, optional
        An index with ``fit`` and ``kneighbors``, used instead of the exact search and ``metric``.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    n_jobs : int, optional
        Threads for the search. By default, as many as BLAS may use.
    random_state : int or RandomState, optional
        Seeds the choice of the first negatives.
    verbose : bool, default=False
        Show the progress of the search.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows, n_labels)
        The completed 0/1 labels.
    scores_ : ndarray of shape (n_rows, n_labels)
        The last vote, and +1 or -1 in known cells.
    n_iter_ : int
        Rounds taken.

    See Also
    --------
    MCWDRecoverer : The same vote, with a growing neighbourhood and a correlation stage.
    skml_weaklabel.problem_transform.WeakLabelClassifier : Fit a classifier on the result.

    References
    ----------
    Chung and Dai, DaWaK 2016, LNCS 9829, 267-280.
    """

    k: int = 10
    _: KW_ONLY
    high_confidence: float = 0.8
    low_confidence: float = 0.2
    max_iter: int = 2
    metric: Any = "euclidean"
    neighbors: Any = None
    label_encoding: str | None = None
    n_jobs: int | None = None
    random_state: Seed = None
    verbose: bool = False

    _parameter_rules: ClassVar[dict[str, Rule]] = CONFIDENCE_RULES

    def _recover(self, graph: NeighborGraph, known: Labels) -> tuple[Array, Array]:
        seeds = seed_negatives(known, self.random_state)
        rule = confidence_rule(self.high_confidence, self.low_confidence)
        rounds = voting_rounds(graph, known, seeds, rule, self.k, growth=0)
        votes, self.n_iter_ = next(rounds), 1
        while self.n_iter_ < self.max_iter:
            previous, votes = np.sign(votes), next(rounds)
            self.n_iter_ += 1
            if np.array_equal(previous, np.sign(votes)):
                break
        return votes > 0, votes
