"""The model that the classifier, the recoverer and ``Review`` are faces of."""

from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state

from .._core.arrays import MatrixLike
from .._core.notices import warn
from .._core.parallel import one_blas_thread
from .._core.parameters import Cache
from .._core.validation import check_features
from .._labels.answers import Answers, asker_name, parse_answers
from .._labels.known import Labels
from ..preprocessing import Features, TableEncoder
from ._answers.posterior import Posterior
from ._deciding.predictor import Prediction, Predictor, fit_predictor
from ._inputs import check_probabilities, read_features
from ._recording.fit import fit_recording
from ._recording.stated import check_stated
from ._scoring.learner import Learner, calibrate, fit_learner
from ._settings import ModelSettings
from ._state import STATE
from ._training import Training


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
        self._predictor: Predictor | None = None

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
    ) -> Self:
        """Run the method's steps. With ``probabilities`` of the user's own, ``X`` may be None."""
        encoder, features = None, None
        if X is not None or probabilities is None:
            encoder, features = read_features(X, labels, self.settings)
        answers = parse_answers(answers, labels.shape, labels.space.names)
        training = Training.of(features, labels, sample_weight, groups)
        stated = check_stated(self.settings, training.sampled)
        seed = check_random_state(self.settings.random_state).randint(2**31)

        with one_blas_thread():
            # 1. Score: how likely is each cell to be recorded, judged without its own label?
            if probabilities is None:
                learner, scores = fit_learner(training, self.settings, seed, cache)
            else:
                given = check_probabilities(probabilities, labels)
                learner, scores = None, calibrate(training, given, np.random.default_rng(seed))
            # 2. Recording: how did labels go missing, and how many?
            recording = fit_recording(training, scores, stated, seed)
        # 3. Answers: what does a person say of a few cells?
        self.encoder, self.learner = encoder, learner
        self.posterior = Posterior(recording, Answers.none(labels.shape))
        # 4. Deciding, the step for new rows, waits until ``predictor`` is first asked for.
        return self.update(answers)

    def update(self, answers: Answers | MatrixLike) -> Self:
        """Add answers, and redo only the last two steps. A later answer to a cell stands."""
        known = self.posterior.recording.known
        answers = parse_answers(answers, known.shape, known.space.names)
        if answers:
            self._warn_of_other_askers(answers.askers)
        merged = self.posterior.answers.followed_by(answers)
        self.posterior, self._predictor = Posterior(self.posterior.recording, merged), None
        return self

    def predict(self, X: MatrixLike) -> Prediction:
        """Score new rows, which come in the form that ``fit`` was given."""
        predictor, trained_on = self.predictor, self.features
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
    def predictor(self) -> Predictor:
        """The part that new rows need, which holds none of the training cells' scores."""
        if self.learner is None:
            raise ValueError(
                "This model was given probabilities, so it cannot score new rows. Fit it on X."
            )
        if self._predictor is None:
            self._predictor = fit_predictor(self.learner, self.posterior)
        return self._predictor

    @property
    def asker(self) -> str:
        """What its scores come from, and so what the questions that it chooses do."""
        if self.learner is None:
            return "your own probabilities"
        return asker_name(self.settings.estimator, self.settings.embed)

    def _warn_of_other_askers(self, askers: frozenset[str]) -> None:
        # With an embedding added, a model still knows all that its questions were chosen by.
        if others := sorted(askers - {self.asker, self.asker.partition(" with embed=")[0]}):
            warn(
                f"These questions were chosen by {others[0]}, but {self.asker} learns from the "
                "answers. If the first knew more, the missing rate and its interval come out too "
                "high. Use the same model for both, or let this one ask its own questions."
            )

    def __getstate__(self) -> dict[str, Any]:
        return STATE.write({name: value for name, value in vars(self).items() if name[0] != "_"})

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(STATE.read(state), _predictor=None)
