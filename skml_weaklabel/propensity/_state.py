"""The stored format of a fitted model: each part's name in pickles and files, and its fields."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._core.arrays import Matrix
from .._io.state import StateFormat
from .._labels.answers import Answers
from .._labels.known import Labels
from .._labels.space import LabelSpace
from .._stored.first_learner import FIRST_LEARNER, recorded_probabilities
from ..metrics import Quality
from ..preprocessing import Block, Features
from ._answers.posterior import Posterior
from ._cells import Cells
from ._deciding.new_rows import NewRows
from ._deciding.precision import PrecisionCurve
from ._judging.weighing import Opinions
from ._meaning.likeness import Likeness
from ._meaning.meaning import Meaning
from ._meaning.mentions import Mentions
from ._recording.recording import Recording
from ._recording.stated import Stated
from ._recording.story import Story
from ._scoring.blend import Blend
from ._scoring.learner import Committee, Learner, Scores
from ._scoring.scorers.forest import Forest
from ._scoring.scorers.kernel import KernelRidge
from ._scoring.scorers.label_trees import LabelTree, LabelTrees
from ._scoring.scorers.linear import Linear
from ._scoring.scorers.network import Networks
from ._scoring.scorers.ridge import Ridge
from ._scoring.scorers.rules import Rules
from ._scoring.scorers.user_model import UserModel
from ._scoring.scorers.vectors import OnVectors
from ._scoring.scorers.views import DenseScales, EncodedScales, SparseScales, Views
from ._settings import ModelSettings
from ._training import Training


@dataclass(frozen=True)
class FirstLearner:
    """Stands in for a ``Learner`` that release 0.1.0 fitted."""

    stored: dict[str, Any]

    def predict(self, X: Matrix, n_jobs: int | None) -> Scores:
        cls = SparseScales if self.stored["is_sparse"] else DenseScales
        scales = self.stored["views"]
        recorded = recorded_probabilities(self.stored, X, cls(**scales).views if scales else Views)
        return Scores(Cells.every(recorded.shape[1]), recorded, np.ones(len(recorded)))


STATE = StateFormat(
    version=2,
    parts={
        # What new rows need, and so all that a classifier stores.
        "learner": (
            Learner,
            "columns means is_sparse scales which_labels any_label dates vectors meaning",
        ),
        FIRST_LEARNER: (FirstLearner, "stored"),
        "dense scales": (DenseScales, "centre unit quantiles"),
        "sparse scales": (SparseScales, "inverse_unit idf measured quantiles"),
        "encoded scales": (EncodedScales, "whole"),
        "committee": (Committee, "label_trees scorers blend earlier"),
        "blend": (Blend, "prior shared leanings"),
        "pooled forest": (Forest, "feature threshold link roots leaves prior"),
        "kernel ridge": (KernelRidge, "view rows prior decays weights"),
        "label trees": (LabelTrees, "trees common n_labels"),
        "label tree": (LabelTree, "weights first_child n_children label"),
        "linear": (Linear, "weights"),
        "networks": (Networks, "columns n_labels_per_row networks"),
        "ridge": (Ridge, "prior weights"),
        "rules": (Rules, "hits trials prior"),
        "user's model": (UserModel, "models prior states"),
        "on vectors": (OnVectors, "scorer centre unit rare"),
        "meaning": (Meaning, "mentions likeness weights lifts"),
        "mentions": (Mentions, "places shares weights"),
        "likeness": (Likeness, "columns centres directions means"),
        "new rows": (NewRows, "shift positives_only tagged_share curve label_shifts shares"),
        "quality": (Quality, "figures label_names n_rows against"),
        "precision curve": (PrecisionCurve, "cuts measured assured against"),
        # What further answers need.
        "settings": (
            ModelSettings,
            "estimator missing_rate cardinality max_labels untagged text embed embed_prompt roles "
            "judge judge_model judge_budget judge_answers n_jobs random_state verbose",
        ),
        "posterior": (Posterior, "recording answers opinions"),
        "opinions": (Opinions, "row label chance"),
        "answers": (Answers, "shape row label verdict chosen round weight reviewer time"),
        "recording": (
            Recording,
            "training scores by_context story stated markers seed shifts skipped odds_left "
            "efforts counters",
        ),
        "story": (Story, "kept tagged cap belief has_skill"),
        "stated": (Stated, "n_missing cap untagged"),
        "scores": (Scores, "cells if_labelled by_row unblended evidence"),
        "cells": (Cells, "labels n_labels"),
        "training": (Training, "features labels known weights groups originals"),
        "features": (Features, "blocks"),
        "block": (Block, "kind column values terms"),
        "labels": (Labels, "positives negatives space is_complete"),
        "label space": (LabelSpace, "size names ancestors descriptions barred in_guide"),
    },
    retired={"forest": Forest.of_bags},
)
