"""The model that the classifier, the recoverer and ``Review`` are faces of."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from .._core.arrays import MatrixLike
from .._core.messages import Message
from .._core.notices import warn
from .._core.parallel import worker_count
from .._core.parameters import Cache
from .._core.process import one_blas_thread
from .._core.validation import check_features
from .._labels.answer_matrix import parse_answers
from .._labels.answers import Answers
from .._labels.known import Labels
from ..judge import Consultation
from ..preprocessing import Features, TableEncoder
from ._answers.posterior import Posterior
from ._deciding.decision import Decision
from ._deciding.predictor import Prediction
from ._inputs import check_probabilities, read_features
from ._judging.consulting import of_the_judge, with_opinions
from ._learning import Learning, Rows
from ._recording.account import MANY_UNTAGGED, assumptions, of_unguessed_tags, of_unmeasured_tags
from ._recording.stated import check_stated
from ._scoring.learner import Learner, calibrate
from ._settings import ModelSettings
from ._state import STATE
from ._training import Training

_PICKED = (
    "Some answers look picked, not sampled: what was answered is unlike what was left blank, as "
    "after sorting the lines or answering only one kind. They stand, but do not measure what is "
    "missing. To measure it, answer every line of a random sample, whether it is right or wrong, "
    "and whether its tag is recorded or not."
)


class Model:
    """Learns from incomplete labels, is corrected by answers, and predicts for new rows.

    Its parts are never changed, only replaced, so a shallow copy can take answers of its own.
    """

    #: None unless ``X`` was a table or texts.
    encoder: TableEncoder | None
    #: None if the user brought the scores.
    learner: Learner | None
    #: All that is known of the training cells.
    posterior: Posterior

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self._decision: Decision | None = None
        self._judge: Consultation | None = None

    def fit(
        self,
        X: MatrixLike,
        labels: Labels,
        *,
        answers: Answers | MatrixLike = None,
        sample_weight: MatrixLike = None,
        groups: MatrixLike = None,
        probabilities: MatrixLike = None,
        cache: Cache | None = None,
        other_rows: Iterable[Rows] | None = None,
    ) -> Self:
        """Run the method's steps. With ``probabilities`` of the user's own, ``X`` may be None.

        With ``other_rows``, ``X`` is a random sample of too many rows to hold, and they the rest.
        """
        encoder, features = None, None
        if X is not None or probabilities is None:
            encoder, features = read_features(X, labels, self.settings)
        answers = parse_answers(answers, labels.shape, labels.space.names)
        training = Training.of(features, labels, sample_weight, groups)
        stated = check_stated(self.settings, training.sampled)
        # A judge that cannot be asked should not cost a fit first.
        self._judge = self._consultation(X, encoder, labels)
        seed = check_random_state(self.settings.random_state).randint(2**31)

        # The threads that BLAS may use have to be counted before it is held to one.
        settings = replace(self.settings, n_jobs=worker_count(self.settings.n_jobs))
        learning = Learning(settings, stated, answers, seed, cache)
        with one_blas_thread():
            if probabilities is None:
                learned = learning.from_features(X, encoder, training)
            else:
                given = check_probabilities(probabilities, labels)
                scores = calibrate(training, given, np.random.default_rng(seed))
                learned = learning.from_scores(encoder, training, scores)
            if other_rows is not None:
                learned = learning.with_other_rows(learned, other_rows)
        self.encoder, self.learner = learned.encoder, learned.learner
        if self.encoder is not encoder:
            # The judge does not see the columns that the fit has set aside.
            self._judge = self._consultation(X, self.encoder, labels)
        # 3. Answers: what does a person say of a few cells, and a judge of some more?
        self.posterior = Posterior(learned.recording, Answers.of_lines(labels.shape))
        # 4. Deciding, the step for new rows, waits until ``decision`` is first asked for.
        return self.update(answers)

    def update(self, answers: Answers | MatrixLike) -> Self:
        """Add answers, and redo only the last two steps. A later answer to a cell stands."""
        before, known = self.posterior, self.posterior.recording.labels
        merged = before.answers.followed_by(parse_answers(answers, known.shape, known.space.names))
        after = before.with_answers(merged)
        if after.measure.is_picked and not before.measure.is_picked:
            warn(_PICKED)
        if self._judge is not None:
            after = with_opinions(after, self._judge, self.settings.judge_budget)
        self.posterior, self._decision = after, None
        return self

    def _consultation(
        self, X: MatrixLike, encoder: TableEncoder | None, labels: Labels
    ) -> Consultation | None:
        own, roles = self.settings, encoder and encoder.roles_
        if own.judge is None:
            return None
        arguments = (own.judge, own.judge_model, own.judge_answers)
        return Consultation(*arguments, X, roles, labels.space, own.verbose)

    def predict(self, X: MatrixLike) -> Prediction:
        """Score new rows, which come in the form that ``fit`` was given."""
        predictor, trained_on = self.decision.predictor, self.features
        features = check_features(X if self.encoder is None else self.encoder.transform(X))
        if trained_on is not None and features.shape[1] != trained_on.width:
            raise ValueError(
                f"X has {features.shape[1]} features, but the model was fitted on "
                f"{trained_on.width}. Pass the columns used in fit."
            )
        return predictor.predict(features, self.settings.n_jobs)

    @property
    def features(self) -> Features | None:
        """The training rows' features."""
        return self.posterior.recording.training.features

    @property
    def decision(self) -> Decision:
        """What new rows need. Its results hold none of the training cells' scores."""
        if self.learner is None:
            raise ValueError(
                "This model was given probabilities, so it cannot score new rows. Fit it on X."
            )
        if self._decision is None:
            self._decision = Decision(self.learner, self.posterior)
        return self._decision

    @property
    def assumptions(self) -> list[Message]:
        """What was found or taken for granted, in words."""
        posterior = self.posterior
        said = assumptions(posterior.recording, posterior.interval, posterior.refutes_markers)
        said += of_unmeasured_tags(posterior.space, posterior.measure.sample.unshown_labels)
        said += of_unguessed_tags(posterior.space, posterior.only_suggested)
        return said + of_the_judge(posterior, self.settings.judge_budget)

    @property
    def is_unsure_of_untagged_rows(self) -> bool:
        """Whether many rows have no tag, and nothing tells whether they were skipped."""
        recording, stated = self.posterior.recording, self.posterior.recording.stated
        is_told = stated.untagged or stated.n_missing is not None or self.posterior.interval
        return not is_told and recording.unexplained_share > MANY_UNTAGGED

    def __getstate__(self) -> dict[str, Any]:
        """The judge's opinions are kept, but not the judge, so a loaded model asks nobody."""
        state = {name: value for name, value in vars(self).items() if name[0] != "_"}
        return STATE.write(state | {"settings": self.settings.without_judge()})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(STATE.read(state), _decision=None, _judge=None)
