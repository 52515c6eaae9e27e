"""MCWD's label recovery."""

from collections.abc import Callable
from dataclasses import KW_ONLY
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from .._core.arrays import Array, Seed
from .._core.notices import warn
from .._core.parameters import BOOLEAN, CALLABLE, NONE, Rule, number, with_parameters
from .._core.progress import ProgressBar
from .._core.sklearn_warnings import ConvergenceWarning
from .._labels.correlation import label_correlation
from .._labels.known import Labels
from .._neighbors.graph import NeighborGraph
from ._base import NeighborRecoverer
from ._voting import (
    CONFIDENCE_RULES,
    TOLERANCE,
    confidence_rule,
    min_max_by_label,
    seed_negatives,
    voting_rounds,
)


@with_parameters
class MCWDRecoverer(NeighborRecoverer):
    """Complete a label matrix with MCWD (Wang and Yang).

    Random unknown cells are seeded as negatives, ever wider neighbourhoods vote on each cell,
    and label correlations settle the cells on which the vote is tied.

    The stages and defaults are the paper's. The vote, the weight update, the correlation
    score and the growth of the neighbourhood are reconstructed from its prose, the update
    being chosen to match two of its figures. MCWD adds many false labels, and does harm where
    few labels are missing. Time is quadratic in the rows, and memory linear.

    Parameters
    ----------
    k : int, default=10
        Round ``t`` consults the ``k * t`` nearest other rows.
    high_confidence : float, default=0.8
        A vote of greater magnitude gives a weight of +1 or -1.
    low_confidence : float, default=0.2
        A vote of smaller magnitude gives a weight of ``-low_confidence``.
    smoothing : float, default=1.0
        Laplace smoothing of the label correlations.
    recovered_fraction : float, default=0.8
        Voting stops when this share of rows has no tied cell.
    max_iter : int, default=20
        Voting stops after this many rounds, with a ``ConvergenceWarning``.
    seeding : bool, default=True
        Whether random unknown cells start as negatives. If not, they start with no weight.
    correlation : bool, default=True
        Whether label correlations settle the cells on which the last vote is tied. If not, those
        cells are irrelevant. The rounds of voting are the same either way.
    update_rule : callable, optional
        Replaces the weight update. ``update_rule(votes)`` maps the (n_rows, n_labels) votes
        to the next round's weights, both in [-1, 1]. Known cells are reset afterwards.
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
        Show progress bars.

    Attributes
    ----------
    labels_ : ndarray of shape (n_rows, n_labels)
        The completed 0/1 labels.
    scores_ : ndarray of shape (n_rows, n_labels)
        The last vote, and +1 or -1 in known cells.
    n_iter_ : int
        Rounds taken.
    stop_reason_ : {"recovered_fraction", "max_iter"}
        The parameter that ended the voting.
    filled_by_ : ndarray of shape (n_rows, n_labels)
        The stage that decided each cell, as an index into ``STAGES``: 0 ``"known"``,
        1 ``"vote"``, 2 ``"correlation"``, 3 ``"never_observed"`` (a label with no known positive),
        4 ``"tie"`` (left irrelevant, since ``correlation=False``).
    seeded_negatives_ : sparse matrix of shape (n_rows, n_labels)
        The unknown cells that started as negatives.
    label_correlation_ : ndarray of shape (n_labels, n_labels)
        Entry (a, b) is the smoothed share of complete rows with label a that also have b.

    See Also
    --------
    skml_weaklabel.problem_transform.MCWD : This recovery in front of a classifier.
    PropensityRecoverer : Recovery from calibrated probabilities.

    References
    ----------
    Wang Jingjing and Yang Youlong, Xidian University, who name the method Multilabel
    Classification for Weak-label Data. The paper is in Chinese; our copy has its
    prose but not its equations.

    Examples
    --------
    >>> from skml_weaklabel.recovery import MCWDRecoverer
    >>> X = [[0.0], [0.1], [0.2], [0.3], [5.0], [5.1], [5.2], [5.3]]
    >>> y = [[1, 0], [1, 0], [1, 0], [0, 0], [0, 1], [0, 1], [0, 1], [0, 0]]
    >>> MCWDRecoverer(k=3, random_state=0).fit_recover(X, y)[[3, 7]]
    array([[1, 0],
           [0, 1]])
    """

    k: int = 10
    _: KW_ONLY
    high_confidence: float = 0.8
    low_confidence: float = 0.2
    smoothing: float = 1.0
    recovered_fraction: float = 0.8
    max_iter: int = 20
    seeding: bool = True
    correlation: bool = True
    update_rule: Callable[[Array], Array] | None = None
    metric: Any = "euclidean"
    neighbors: Any = None
    label_encoding: str | None = None
    n_jobs: int | None = None
    random_state: Seed = None
    verbose: bool = False

    STAGES = ("known", "vote", "correlation", "never_observed", "tie")
    _parameter_rules: ClassVar[dict[str, Rule]] = {
        **CONFIDENCE_RULES,
        "recovered_fraction": number(0, 1, "(]"),
        "seeding": BOOLEAN,
        "correlation": BOOLEAN,
        "update_rule": NONE | CALLABLE,
    }

    def _recover(self, graph: NeighborGraph, known: Labels) -> tuple[Array, Array]:
        seeds = np.zeros(known.shape, dtype=bool)
        if self.seeding:
            seeds = seed_negatives(known, self.random_state)
        votes = self._vote(graph, known, seeds)
        relevant, tied = votes > 0, votes == 0

        self.label_correlation_ = label_correlation(relevant[~tied.any(axis=1)], self.smoothing)
        if self.correlation and tied.any():
            support = sparse.csr_matrix(relevant, dtype=float) @ self.label_correlation_
            relevant |= tied & (min_max_by_label(support) > 0.5 + TOLERANCE)

        unknown = known.unknown
        self.seeded_negatives_ = sparse.csr_matrix(seeds)
        self.filled_by_ = np.zeros(known.shape, dtype=np.int8)
        stages = {
            "vote": unknown,
            "correlation" if self.correlation else "tie": tied,
            "never_observed": unknown & ~known.relevant.any(axis=0),
        }
        for stage, cells in stages.items():
            np.putmask(self.filled_by_, cells, self.STAGES.index(stage))
        return relevant, votes

    def _vote(self, graph: NeighborGraph, known: Labels, seeds: Array) -> Array:
        rule = self.update_rule or confidence_rule(self.high_confidence, self.low_confidence)
        rounds = voting_rounds(graph, known, seeds, rule, self.k, growth=self.k)
        with ProgressBar(desc="MCWD", unit="round", disable=not self.verbose) as progress:
            for taken in range(1, self.max_iter + 1):
                votes, self.n_iter_ = next(rounds), taken
                complete = votes.all(axis=1).mean()
                progress.set_postfix_str(f"{complete:.0%} of rows complete", refresh=False)
                progress.update()
                if complete >= self.recovered_fraction:
                    self.stop_reason_ = "recovered_fraction"
                    return votes
        self.stop_reason_ = "max_iter"
        rest = "label correlations filled the rest" if self.correlation else "ties count as 0"
        warn(
            f"After max_iter={self.max_iter} rounds {complete:.0%} of rows were complete, short of "
            f"recovered_fraction={self.recovered_fraction}; {rest}. "
            "Raise max_iter or lower recovered_fraction.",
            ConvergenceWarning,
        )
        return votes
