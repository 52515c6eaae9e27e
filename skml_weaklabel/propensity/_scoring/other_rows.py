"""Learning from rows that come in batches, since they are too many to hold at once.

The method has run on a sample. Linear machines and a network now pass once over all other rows.
They have not seen the sample, so their scores for it are out of sample, and join the blend.
"""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..._core.arrays import Array, Matrix
from ..._core.parallel import row_blocks
from ..._labels.known import Labels
from .._training import Training
from .blend import fit_blend
from .learner import Committee, Learner, Scores, label_task
from .scorers.linear import OnlineMachines
from .scorers.network import OnlineNetwork
from .scorers.task import Scorer

#: Some rows' features, labels and weights.
Batch = tuple[Matrix, Labels, Array]


def learn_from_other_rows(
    learner: Learner, scores: Scores, sample: Training, batches: Iterable[Batch], seed: int
) -> tuple[Learner, Scores]:
    """Return the learner and the sample's scores, both improved by the rows in ``batches``."""
    assert sample.features is not None
    rng = np.random.default_rng(seed)
    views = learner.views(sample.features.matrix())
    task = label_task(replace(sample, weights=sample.distinct_weights), views, rng, None)
    task = replace(task, cells=scores.cells)
    machines, network = OnlineMachines(task), OnlineNetwork(task)
    for X, known, weights in batches:
        batch = label_task(Training(None, known, known, weights, None), learner.views(X), rng, None)
        if len(batch.rows):
            machines.learn(batch)
            network.learn(batch)

    scorers: list[Scorer] = [machines.scorer(), network.scorer()]
    stack = np.empty((1 + len(scorers), *scores.if_labelled.shape), dtype=np.float32)
    stack[0] = scores.if_labelled
    for rows in row_blocks(task.n_rows, 5000):
        block, cells = views.of_rows(rows), scores.cells.of_rows(rows)
        stack[1:, rows] = np.concatenate([scorer.predict(block, cells) for scorer in scorers])
    blend, if_labelled = fit_blend(np.clip(stack, 0, 1, out=stack), task)
    committee = Committee(None, scorers, blend, learner.which_labels)
    return replace(learner, which_labels=committee), replace(scores, if_labelled=if_labelled)
