"""Chung and Dai's weighted neighbour vote."""

from typing import Any, ClassVar

import numpy as np
from sklearn.utils import check_random_state

from .._core.arrays import Array, Matrix, Seed
from .._core.labels import KnownLabels
from .._core.neighbors import neighbor_graph
from .._core.parameters import Rule
from ._base import BaseRecoverer
from ._voting import CONFIDENCE_RULES, confidence_rule, seed_negatives, voting_rounds


class ChungRecoverer(BaseRecoverer):
    """Complete a label matrix by iterated, weighted neighbour votes (Chung and Dai, 2016).

    This is wholly a reconstruction, from the abstract and from the MCWD paper's description: it is
    :class:`MCWDRecoverer`'s seeding and reconstructed vote, with a fixed neighbourhood and no
    correlation stage. A tied vote counts as irrelevant.

    Parameters
    ----------
    k : int, default=10
        Number of neighbours that vote.
    max_iter : int, default=2
        Voting stops after this many rounds, or when no vote changes its sign. The limit is ours:
        from the third round on, a rare label can flood every row, and the signs may never settle.
    high_confidence, low_confidence, label_encoding, random_state
        As in :class:`MCWDRecoverer`.
    metric, neighbors, n_jobs, verbose
        The neighbour search, as there.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows, n_labels)
        The completed 0/1 labels.
    scores_ : ndarray of shape (n_rows, n_labels)
        The last vote, and +1 or -1 in known cells.
    n_iter_ : int
        Rounds taken.
    """

    _parameter_rules: ClassVar[dict[str, Rule]] = CONFIDENCE_RULES

    def __init__(
        self,
        k: int = 10,
        *,
        high_confidence: float = 0.8,
        low_confidence: float = 0.2,
        max_iter: int = 2,
        metric: Any = "euclidean",
        neighbors: Any = None,
        label_encoding: str | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
        verbose: bool = False,
    ) -> None:
        self.k = k
        self.high_confidence = high_confidence
        self.low_confidence = low_confidence
        self.max_iter = max_iter
        self.metric = metric
        self.neighbors = neighbors
        self.label_encoding = label_encoding
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def _recover(self, X: Matrix, known: KnownLabels) -> tuple[Array, Array]:
        seeds = seed_negatives(known, check_random_state(self.random_state))
        rule = confidence_rule(self.high_confidence, self.low_confidence)
        rounds = voting_rounds(neighbor_graph(self, X), known, seeds, rule, self.k, growth=0)
        votes, self.n_iter_ = next(rounds), 1
        while self.n_iter_ < self.max_iter:
            previous, votes = np.sign(votes), next(rounds)
            self.n_iter_ += 1
            if np.array_equal(previous, np.sign(votes)):
                break
        return votes > 0, votes
