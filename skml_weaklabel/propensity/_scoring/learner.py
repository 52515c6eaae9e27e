"""Out-of-sample probabilities that a cell is recorded as relevant, given the features."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from pickle import PicklingError
from typing import Any, Self

import joblib
import numpy as np
from scipy import sparse

from ..._core.arrays import Array, Matrix, new_features, take_columns, to_dense, training_features
from ..._core.parallel import map_blocks, row_blocks
from ..._core.parameters import CACHE, Cache
from ..._core.progress import ProgressBar
from ..._labels.size import is_large, require_room_for_dense
from ...preprocessing import keep_shared
from .._cells import Cells
from .._meaning.meaning import Meaning
from .._settings import ModelSettings
from .._training import Training
from .blend import Blend, fit_blend
from .scorers.forest import fit_forest
from .scorers.kernel import KernelRidge, fit_kernels
from .scorers.label_trees import SHORTLIST, LabelTrees, fit_label_trees
from .scorers.linear import fit_linear
from .scorers.network import fit_networks
from .scorers.ridge import fit_ridge, suits_ridge
from .scorers.rules import fit_rules
from .scorers.task import FitScorers, Scorer, Task, by_folds, deal_folds
from .scorers.user_model import fit_user_model
from .scorers.vectors import OnVectors, on_vectors
from .scorers.views import Scales, Views, fit_scales

# With more labels than this, and too many cells, only a shortlist of each row's labels is scored.
_MOST_LABELS = 128
# With fewer rows that hold no label, there is nothing to learn about them.
_FEWEST_EMPTY_ROWS = 10
# For each view of the features, how fast similarity falls with distance.
_KERNELS = {"weighted": [1.0, 4.0], "levelled": [3.0]}
_ONE_KERNEL = {"weighted": [1.5]}
# On more sparse rows than this, trees cost as much as all other scorers, and add next to nothing.
_MOST_SPARSE_ROWS_FOR_TREES = 4000


@dataclass(frozen=True)
class Scores:
    """Probabilities for some rows, from their features alone."""

    cells: Cells
    #: That a cell is recorded, if its row has any label.
    if_labelled: Array
    #: That a row has any label.
    by_row: Array
    #: For training rows: the scorers' plain mean, which has not been fitted to these rows' labels.
    unblended: Array | None = None
    #: The log odds that the tags' meaning gives by itself, as ``Meaning.evidence`` returns them.
    evidence: Array | None = None

    @cached_property
    def recorded(self) -> Array:
        return self.if_labelled * self.by_row[:, None]

    def of_rows(self, rows: Array | slice) -> "Scores":
        unblended = None if self.unblended is None else self.unblended[rows]
        evidence = None if self.evidence is None else self.evidence[:, rows]
        cells = self.cells.of_rows(rows)
        return Scores(cells, self.if_labelled[rows], self.by_row[rows], unblended, evidence)

    def with_meaning(self, meaning: Meaning, evidence: Array) -> "Scores":
        lifted = meaning.lifted(self.if_labelled, evidence)
        return replace(self, if_labelled=lifted, evidence=evidence)


@dataclass(frozen=True)
class Committee:
    """Scorers and their blend."""

    #: Chooses the cells to score, if there are too many to score all.
    label_trees: LabelTrees | None
    scorers: list[Scorer]
    blend: Blend
    #: The committee of a sample, if the scorers are those that learned from the other rows.
    earlier: "Committee | None" = None

    def predict(self, views: Views) -> tuple[Cells, Array]:
        cells, scores = Cells.every(len(self.blend.prior)), []
        if self.label_trees:
            cells, by_trees = self.label_trees.shortlist(views)
            scores.append(by_trees)
        if self.earlier:
            cells, by_earlier = self.earlier.predict(views)
            scores.append(by_earlier[None])
        scores += [scorer.predict(views, cells) for scorer in self.scorers]
        return cells, self.blend.probabilities(np.concatenate(scores), cells)

    def without_rows(self) -> Self:
        scorers = [
            own.without_rows() if isinstance(own, KernelRidge | OnVectors) else own
            for own in self.scorers
        ]
        return replace(self, scorers=scorers, earlier=self.earlier and self.earlier.without_rows())


@dataclass(frozen=True)
class Learner:
    #: The columns that are learned from, and their means.
    columns: Array
    means: Array
    is_sparse: bool
    #: None for a user's model, which gets the features as they are.
    scales: Scales | None
    which_labels: Committee
    #: The chance that a row has any label: a model of it, or one number for all rows.
    any_label: Committee | float
    #: The places among ``columns`` of those that ``any_label`` does not see, if there are any.
    dates: Array | None = None
    #: The same for those that hold vectors, if they have scorers of their own.
    vectors: Array | None = None
    meaning: Meaning | None = None

    def predict(self, X: Matrix, n_jobs: int | None) -> Scores:
        blocks = [X[rows] for rows in row_blocks(X.shape[0], 500)] if X.shape[0] > 500 else [X]
        parts = list(map_blocks(Learner._predict_block, self, blocks, n_jobs))
        cells = parts[0].cells
        if cells.is_shortlist:
            cells = replace(cells, labels=np.vstack([part.cells.labels for part in parts]))
        if_labelled = np.vstack([part.if_labelled for part in parts])
        scores = Scores(cells, if_labelled, np.concatenate([part.by_row for part in parts]))
        if self.meaning is None:
            return scores
        return scores.with_meaning(self.meaning, self.meaning.evidence(X, cells))

    def without_rows(self) -> Self:
        """Return a learner that scores nearly as this one does, and holds no training row."""
        any_label = self.any_label
        if isinstance(any_label, Committee):
            any_label = any_label.without_rows()
        return replace(self, which_labels=self.which_labels.without_rows(), any_label=any_label)

    def views(self, X: Matrix) -> Views:
        features = new_features(_used(X, self.columns), self.means, self.is_sparse)
        return _views(features, self.scales, self.vectors)

    def _predict_block(self, X: Matrix) -> Scores:
        views = self.views(X)
        if isinstance(self.any_label, Committee):
            undated = views
            if self.dates is not None:
                undated = _views(views.given, self.scales, self.vectors, self.dates)
            by_row = self.any_label.predict(undated)[1][:, 0]
        else:
            by_row = np.full(X.shape[0], self.any_label)
        return Scores(*self.which_labels.predict(views), by_row)


def fit_learner(
    training: Training, settings: ModelSettings, seed: int, cache: Cache | None
) -> tuple[Learner, Scores]:
    """Return the model, and its out-of-sample probabilities for the training rows.

    With positives only, a row without labels says nothing on which labels suit it. So one
    committee learns the labels from the other rows, and a second learns which rows have any.
    """
    CACHE.check("cache", cache)
    if cache is not None and (key := _fingerprint(training, settings.estimator, seed)):
        if cache.get("learner's inputs") != key:
            cache["learner"] = fit_learner(training, settings, seed, None)
            cache["learner's inputs"] = key
        return cache["learner"]
    rng = np.random.default_rng(seed)
    if training.originals is None:
        return _fit_learner(training, settings, rng)
    learner, scores = _fit_learner(training.without_copies(), settings, rng)
    return learner, scores.of_rows(training.originals)


def _fingerprint(training: Training, estimator: Any, seed: int) -> str | None:
    """Return a hash of all that a learner depends on, or None if a user's model has none."""
    cells = (training.known.positives, training.known.negatives)
    rows = (training.features, training.weights, training.groups)
    try:
        return joblib.hash((estimator, seed, cells, rows))
    except (PicklingError, TypeError):
        return None


def _fit_learner(
    training: Training, settings: ModelSettings, rng: np.random.Generator
) -> tuple[Learner, Scores]:
    assert training.features is not None
    X, is_ours = training.features.matrix(), settings.estimator is None
    if not is_ours:
        require_room_for_dense(training.known.shape, "estimator=")
    columns = _filled_columns(X) if is_ours else np.arange(X.shape[1])
    kinds = training.features.kinds[columns]
    features, means = training_features(_used(X, columns))
    del X
    scales = fit_scales(features, kinds) if is_ours else None
    is_sparse, vectors = sparse.issparse(features), None
    # Dense features have these scorers already, and very many labels have no room for them.
    if is_ours and is_sparse and "vectors" in kinds and not _are_many(training.known.shape):
        vectors = np.flatnonzero(kinds == "vectors")
    task = label_task(training, _views(features, scales, vectors), rng, settings.n_jobs)
    fit = partial(_fit_committee, settings=settings, is_grouped=training.groups is not None)
    which_labels, cells, if_labelled, unblended = fit(task)

    any_label: Committee | float = _labelled_share(training)
    by_row, dates = np.full((task.n_rows, 1), any_label), None
    if row_task := _row_task(training, task):
        # A date tells when people were tagging, not whether a row needs a tag. With it, a backlog
        # of untagged rows would teach that no later row has any.
        if 0 < np.count_nonzero(kinds == "dates") < len(columns):
            dates = np.flatnonzero(kinds == "dates")
            row_task = replace(row_task, views=_views(features, scales, vectors, dates))
        any_label, _, by_row, unblended_rows = fit(row_task)
        unblended *= unblended_rows
    learner = Learner(columns, means, is_sparse, scales, which_labels, any_label, dates, vectors)
    return learner, Scores(cells, if_labelled, by_row[:, 0], unblended)


def _views(
    features: Matrix, scales: Scales | None, vectors: Array | None, dates: Array | None = None
) -> Views:
    """Return the views of some features, with the ``vectors`` apart, and without the ``dates``."""
    if scales is None:
        return Views(_blanked(features, dates))
    views = scales.views(_blanked(_blanked(features, dates), vectors))
    if vectors is None:
        return views
    return replace(views, given=features, vectors=to_dense(take_columns(features, vectors)))


def _blanked(features: Matrix, columns: Array | None) -> Matrix:
    if columns is None:
        return features
    features = features.copy()
    if isinstance(features, np.ndarray):
        features[:, columns] = 0
    else:
        features.data[np.isin(features.indices, columns)] = 0
        features.eliminate_zeros()
    return features


def calibrate(training: Training, probabilities: Matrix, rng: np.random.Generator) -> Scores:
    """Do for a user's own out-of-sample scores what the blend does for those of our scorers."""
    task = label_task(training, Views(None), rng, 1)
    if _are_many(task.positive.shape) and task.usable is None:
        task = replace(task, cells=Cells.best_of(probabilities, SHORTLIST))
    given = task.cells.take(probabilities).astype(np.float32)
    by_row = np.full(task.n_rows, _labelled_share(training))
    if row_task := _row_task(training, task):
        by_row = fit_blend(given.max(axis=1)[None, :, None], row_task)[1][:, 0]
    return Scores(task.cells, fit_blend(given[None], task)[1], by_row, given)


def label_task(
    training: Training, views: Views, rng: np.random.Generator, n_jobs: int | None
) -> Task:
    known, usable = training.known, None
    if not known.positives_only:
        require_room_for_dense(known.shape, "Learning from known negatives")
        usable = (known.positives + known.negatives).toarray() > 0
    weights = training.weights * known.labelled_rows
    folds = deal_folds((known.counts > 0) & (weights > 0), training.groups, rng)
    return Task(
        views, known.positives, usable, weights, folds, Cells.every(known.shape[1]), rng, n_jobs
    )


def _row_task(training: Training, task: Task) -> Task | None:
    """Return the task of telling which rows have any label, if there is something to learn."""
    labelled = training.known.labelled_rows
    if (
        task.usable is not None
        or np.count_nonzero(training.weights[~labelled]) < _FEWEST_EMPTY_ROWS
    ):
        return None
    has_label = sparse.csr_matrix(labelled[:, None], dtype=np.float32)
    return replace(task, positive=has_label, weights=training.weights, cells=Cells.every(1))


def _labelled_share(training: Training) -> float:
    known = training.known
    return (
        float(np.average(known.labelled_rows, weights=training.weights))
        if known.positives_only
        else 1.0
    )


def _are_many(shape: tuple[int, int]) -> bool:
    return shape[1] > _MOST_LABELS and is_large(shape)


def _filled_columns(X: Matrix) -> Array:
    """Leave out empty columns, and those whose mean would give one row's value away."""
    counts = np.ravel((abs(X) > 0).sum(axis=0))
    filled = np.flatnonzero(counts)
    return filled[keep_shared(counts[filled] > 1, X.shape[0])] if len(filled) else np.arange(1)


def _used(X: Matrix, columns: Array) -> Matrix:
    return X if len(columns) == X.shape[1] else take_columns(X, columns)


def _fit_committee(
    task: Task, settings: ModelSettings, is_grouped: bool
) -> tuple[Committee, Cells, Array, Array]:
    """Return the committee, and the task's cells with their probabilities and mean scores."""
    estimator, label_trees, scorers, scores = settings.estimator, None, [], []
    if _are_many(task.positive.shape) and estimator is None and task.usable is None:
        label_trees, cells, by_trees = fit_label_trees(task)
        task = replace(task, cells=cells)
        scores.append(by_trees)
    if estimator is not None:
        fits: list[FitScorers] = [partial(fit_user_model, estimator=estimator)]
    else:
        fits = _own_scorers(task, is_grouped)
    for fit in ProgressBar(fits, desc="Propensity", unit="model", disable=not settings.verbose):
        for scorer, found in fit(task):
            scorers.append(scorer)
            scores.append(found)
    stack = np.concatenate(scores, dtype=np.float32)
    del scores
    blend, probabilities = fit_blend(np.clip(stack, 0, 1, out=stack), task)
    return Committee(label_trees, scorers, blend), task.cells, probabilities, stack.mean(axis=0)


def _own_scorers(task: Task, is_grouped: bool) -> list[FitScorers]:
    """Choose the scorers that repay their time on this kind of task."""
    is_sparse = sparse.issparse(task.views.weighted)
    cross_validated: list[FitScorers] = []
    # These score each row as if only that one had been left out.
    by_rows: list[FitScorers] = []
    if task.cells.is_shortlist:
        by_rows = [fit_forest, fit_rules]
    elif is_sparse:
        cross_validated = [fit_networks, fit_linear]
        by_rows += [fit_forest] * (len(task.rows) <= _MOST_SPARSE_ROWS_FOR_TREES)
        if task.n_labels > 1:
            by_rows += [fit_rules] + [fit_ridge] * suits_ridge(task, task.views.weighted)
        if (vectors := task.views.vectors) is not None:
            cross_validated += [partial(on_vectors, fit) for fit in (fit_networks, fit_linear)]
            by_rows += [partial(on_vectors, fit_ridge)] * suits_ridge(task, vectors)
    elif task.n_labels > 1:
        cross_validated = [fit_networks]
        by_rows = [fit_forest, fit_rules, partial(fit_kernels, sharpness=_KERNELS)]
    else:
        by_rows = [fit_forest, partial(fit_kernels, sharpness=_ONE_KERNEL)]
    # Scorers that leave out single rows would still learn from the rest of a row's group.
    return cross_validated + [partial(by_folds, fit) if is_grouped else fit for fit in by_rows]
