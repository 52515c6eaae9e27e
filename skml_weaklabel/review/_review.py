"""Asking a person about a few cells, and learning from the answers."""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from .._core.arrays import Array, Matrix, MatrixLike
from .._core.choices import AIMS
from .._core.parameters import NONE, Cache, integer, number, one_of
from .._labels.answers import AnswerMatrix
from .._labels.hierarchy import raise_parents
from .._labels.names import keep_label_names
from .._labels.reading import read_labels
from ..propensity import (
    ADDING_THRESHOLD,
    INTERVAL,
    Model,
    ModelSettings,
    Posterior,
    answers_needed,
    best_cells,
    choose_questions,
)
from ._reasons import Reasons
from ._told import read_told

NO_ANSWERS_CAVEAT = (
    "Without answers this estimate is likely to be low: people record the obvious tags and skip "
    "the others, which the tags alone cannot show."
)


class Review:
    """Find missing and wrong tags with a person's help, and measure how much is missing.

    The model is fitted once, here. Each round of answers then corrects it without a new fit.
    Answers are kept beside ``y`` and always stand. A review can be pickled, and taken up again;
    the pickle holds the rows' features and labels.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_rows, n_features), DataFrame, list of str or None
        Features, a table or texts. ``None`` will do if ``probabilities`` is given.
    y : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        The recorded labels.
    answers : array-like or sparse matrix of shape (n_rows, n_labels), optional
        Earlier answers: 1 for yes, -1 for no, and 0 if not asked. For a row that a person
        checked in full, fill in every label. Choose such rows without looking at them first.
    probabilities : array-like or sparse matrix of shape (n_rows, n_labels), optional
        Your own model's out-of-sample scores for ``y``, between 0 and 1, in place of ours.
    label_names : sequence of str, optional
        For a matrix ``y``. By default the columns of a DataFrame, or else their numbers.
    row_names : sequence, optional
        What the reasons call each row. By default its position.
    sample_weight : array-like of shape (n_rows,), optional
        How much each row counts in learning.
    groups : array-like of shape (n_rows,), optional
        Rows of one group, such as copies of a text, never help to score each other.
    cache : dict, optional
        Give successive fits on the same rows one dict, and they train the learner once.
    **settings
        The parameters of :class:`~skml_weaklabel.recovery.PropensityRecoverer`, such as
        ``random_state``, ``hierarchy``, ``text``, ``embed``, ``threshold`` or ``label_encoding``.

    Attributes
    ----------
    label_names_in_ : ndarray of shape (n_labels,)
        Set only if the labels have names.
    encoder_ : TableEncoder or None
        What made features of ``X``, if that was a table or texts.
    cap_ : int or None
        The limit on labels per row that was found or stated.

    See Also
    --------
    skml_weaklabel.recovery.suggest_labels : The likeliest missing labels, in one call.
    skml_weaklabel.adapt.PropensityClassifier : Takes ``answers_``, and tags new rows.

    References
    ----------
    Elkan and Noto, KDD 2008, 213-220, for learning from positives alone. The method that builds on
    it here is our own.

    Examples
    --------
    >>> from skml_weaklabel import Review
    >>> from skml_weaklabel.dataset import hide_labels, make_digit_mosaics
    >>> data = make_digit_mosaics(400, random_state=0)
    >>> review = Review(data.X, hide_labels(data.y, "positives", random_state=0), random_state=0)
    >>> asked = review.ask(100)
    >>> review = review.tell(asked.assign(answer=data.y[asked["row"], asked["label"]] == 1))
    >>> low, high = review.missing_rate_interval_
    >>> low < 0.5 < high
    True
    """

    def __init__(
        self,
        X: MatrixLike,
        y: MatrixLike,
        *,
        answers: MatrixLike = None,
        probabilities: MatrixLike = None,
        label_names: Sequence[str] | None = None,
        row_names: Sequence[Any] | None = None,
        sample_weight: MatrixLike = None,
        groups: MatrixLike = None,
        cache: Cache | None = None,
        **settings: Any,
    ) -> None:
        if X is None and probabilities is None:
            raise ValueError("X is None. Pass features, or your own model's probabilities.")
        threshold = settings.pop("threshold", ADDING_THRESHOLD)
        number(0, 1).check("threshold", threshold)
        encoding, hierarchy = settings.pop("label_encoding", None), settings.pop("hierarchy", None)
        if unknown := sorted(settings.keys() - vars(ModelSettings()).keys()):
            raise TypeError(f"There is no setting {unknown[0]!r}. See PropensityRecoverer.")
        model = Model(ModelSettings(**settings))
        labels = read_labels(y, encoding, hierarchy=hierarchy, names=label_names)
        if row_names is not None and len(row_names) != labels.shape[0]:
            raise ValueError(f"row_names has {len(row_names)} names. Pass one for each row of y.")
        rows = {"sample_weight": sample_weight, "groups": groups, "probabilities": probabilities}
        self._start(
            model.fit(X, labels, answers=answers, cache=cache, **rows), row_names, threshold
        )

    def _start(self, model: Model, row_names: Sequence[Any] | None, threshold: float) -> None:
        recording, space = model.posterior.recording, model.posterior.space
        self._model, self._threshold, self._seed = model, threshold, recording.seed
        self.encoder_, self.cap_ = model.encoder, recording.cap
        keep_label_names(self, space)
        self._names = pd.Index(space.names_or_numbers)
        self._reasons = Reasons(
            model.features, recording.known, None if row_names is None else list(row_names)
        )
        self._has_asked = False
        # Nobody need be asked about the parent of a recorded label.
        implied = raise_parents(recording.known.positives, space.ancestors)
        self._is_skipped = (recording.cells.take(implied) > 0) & ~recording.positive

    @property
    def missing_rate_(self) -> float:
        """Missing positives over missing plus recorded ones. Likely to be low without answers."""
        return self._posterior.missing_rate

    @property
    def missing_rate_interval_(self) -> tuple[float, float] | None:
        """The 95% interval of ``missing_rate_``, or None until an unrecorded cell has an answer."""
        return self._posterior.interval

    @property
    def scores_(self) -> Matrix:
        """Each cell's probability of being relevant, for recorded tags too."""
        return self._posterior.scores(doubts_recorded=True)

    @property
    def labels_(self) -> Matrix:
        """The completed 0/1 labels. A recorded tag is dropped only on a no."""
        return self._posterior.labels(self._threshold)

    @property
    def answers_(self) -> AnswerMatrix:
        """The answers so far, as a sparse matrix of 1 for yes and -1 for no.

        The matrix remembers which model asked, so that another one can warn of the difference.
        """
        answers = self._posterior.answers
        askers = answers.askers | ({self._model.asker} if self._has_asked else set())
        return replace(answers, askers=askers).as_matrix()

    @property
    def n_answers_(self) -> int:
        """The number of cells that have an answer."""
        return len(self._posterior.answers)

    def ask(self, n: int = 100, aim: str = "both") -> pd.DataFrame:
        """Choose cells to put to a person. None has an answer, or was skipped in ``tell``.

        Parameters
        ----------
        n : int, default=100
            How many to choose, if so many are left.
        aim : {"both", "fix", "measure"}, default="both"
            ``"fix"`` asks where a mistake is likeliest. ``"measure"`` draws a sample that narrows
            the interval. ``"both"`` does some of each, and includes doubtful recorded tags.

        Returns
        -------
        DataFrame
            ``row`` (a position, from 0), ``label``, ``recorded``, ``probability`` and ``reason``.
        """
        integer(1).check("n", n)
        one_of(*AIMS).check("aim", aim)
        rows, places = choose_questions(self._posterior, n, aim, self._is_skipped, self._rng())
        return self._table(rows, places)

    def tell(self, answers: pd.DataFrame) -> Self:
        """Add answers. A later answer to a cell replaces an earlier one.

        Parameters
        ----------
        answers : DataFrame
            With the columns ``row``, ``label`` and ``answer``. An answer is yes or no, as a
            boolean, 1 or 0, or a word; a missing one means that the question was skipped.

        Returns
        -------
        self
            The review, corrected. If any line is refused, nothing has changed.
        """
        recording = self._posterior.recording
        told, skipped = read_told(answers, self._names, recording.known.shape[0])
        self._model.update(told)
        self._is_skipped = self._is_skipped | (recording.cells.take(skipped) > 0)
        return self

    def missing(
        self, top: int | None = 100, *, min_probability: float = 0.0, reasons: bool = True
    ) -> pd.DataFrame:
        """List the unrecorded, unanswered cells that are likeliest to be relevant.

        Parameters
        ----------
        top : int or None, default=100
            The most cells to list; ``None`` for all.
        min_probability : float, default=0
            Less likely cells are left out.
        reasons : bool, default=True
            Whether to give each cell's ``reason``, which takes most of the time for a long list.

        Returns
        -------
        DataFrame
            ``row``, ``label``, ``recorded``, ``probability`` and ``reason``, likeliest first.
        """
        number(0, 1).check("min_probability", min_probability)
        relevance = self._relevance()
        return self._best(
            relevance,
            self._posterior.recording.unknown & (relevance >= min_probability),
            top,
            reasons,
        )

    def suspect(self, top: int | None = 100) -> pd.DataFrame:
        """List the recorded, unanswered tags that are likeliest to be wrong.

        Until some recorded tags have answers, trust the order more than the probabilities. Where
        labels are very many, a tag that is not among its row's 64 likeliest is not listed.

        Parameters
        ----------
        top : int or None, default=100
            The most tags to list; ``None`` for all.

        Returns
        -------
        DataFrame
            ``row``, ``label``, ``recorded``, ``probability`` (of being right) and ``reason``,
            most doubtful first.
        """
        return self._best(-self._relevance(), self._posterior.recording.positive, top)

    def by_label(self) -> pd.DataFrame:
        """Say how much each label lacks.

        Returns
        -------
        DataFrame
            ``label``, the number ``recorded``, the expected number ``missing``, the
            ``missing_rate`` with its 95% interval from ``low`` to ``high``, and the number of
            ``answers``. Without answers there is no interval, and the rates are likely to be low.
            Each row counts once here, whatever its ``sample_weight``.
        """
        posterior, recording = self._posterior, self._posterior.recording
        recorded = recording.known.positives.getnnz(axis=0)
        missing = np.ravel(
            recording.cells.spread(posterior.relevance * recording.unknown).sum(axis=0)
        )
        low = high = np.full(len(recorded), np.nan)
        if posterior.is_informed:
            low, high = np.quantile(posterior.missing_by_label, INTERVAL, axis=1)
            missing *= np.median(posterior.missing_by_label.sum(axis=0)) / max(missing.sum(), 1e-9)
            # With very many labels, some are on no row's shortlist, and nothing is known of them.
            is_scored = np.isin(np.arange(len(recorded)), recording.cells.labels)
            low, high = (np.where(is_scored, end, np.nan) for end in (low, high))
        counts = {
            "missing_rate": missing,
            "low": np.minimum(low, missing),
            "high": np.maximum(high, missing),
        }
        rates = {name: count / np.maximum(count + recorded, 1e-9) for name, count in counts.items()}
        columns = {"label": self._names, "recorded": recorded, "missing": missing, **rates}
        return pd.DataFrame({**columns, "answers": self.answers_.getnnz(axis=0)})

    def calibration(self) -> pd.DataFrame:
        """Set each answer beside the probability that its cell gets from the other answers.

        Returns
        -------
        DataFrame
            ``row``, ``label``, ``recorded``, ``probability`` and ``answer``.
        """
        rows, places, chances = self._posterior.held_out()
        is_yes = self._posterior.said[rows, places] > 0
        return self._cells(rows, places).assign(probability=chances, answer=is_yes)

    def answers_needed(self, width: float) -> int | None:
        """Estimate how many more answers with ``aim="measure"`` would narrow the interval.

        Parameters
        ----------
        width : float
            The width that is wanted, such as 0.1 for five points either way.

        Returns
        -------
        int or None
            A rough number, from playing such answers out. ``None`` while there is no interval.
        """
        number(0, 1, "(]").check("width", width)
        return (
            answers_needed(self._posterior, width, self._rng())
            if self._posterior.is_informed
            else None
        )

    def summary(self) -> str:
        """Say in words how much is missing, and how sure that is.

        Returns
        -------
        str
            One or two sentences.
        """
        estimate = f"About {self.missing_rate_:.0%} of the true tags are missing"
        if self.missing_rate_interval_ is None:
            return f"{estimate}. {NO_ANSWERS_CAVEAT}"
        low, high = self.missing_rate_interval_
        return (
            f"{estimate} (95% interval: {low:.0%} to {high:.0%}, from {self.n_answers_} answers)."
        )

    def __repr__(self) -> str:
        return f"<Review: {self.summary()}>"

    def __getstate__(self) -> dict[str, Any]:
        return {
            "model": self._model.__getstate__(),
            "row_names": self._reasons.row_names,
            "threshold": self._threshold,
            "has_asked": self._has_asked,
            "is_skipped": self._is_skipped,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        model = object.__new__(Model)
        model.__setstate__(state["model"])
        self._start(model, state["row_names"], state["threshold"])
        self._has_asked, self._is_skipped = state["has_asked"], state["is_skipped"]

    def __copy__(self) -> Self:
        """Return a review that shares the fit, and takes answers of its own."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _model=copy(self._model))
        return twin

    @property
    def _posterior(self) -> Posterior:
        return self._model.posterior

    def _rng(self) -> np.random.Generator:
        """The same questions come up until something is told."""
        progress = [self.n_answers_, int(self._is_skipped.sum())]
        return np.random.default_rng([self._seed, 5, *progress])

    def _relevance(self) -> Array:
        if self._posterior.space.ancestors is None:
            return self._posterior.relevance
        return self._posterior.recording.cells.take(self.scores_)

    def _best(
        self, priority: Array, among: Array, top: int | None, reasons: bool = True
    ) -> pd.DataFrame:
        (NONE | integer(1)).check("top", top)
        rows, places = best_cells(priority, among & (self._posterior.said == 0), top)
        return self._table(rows, places, reasons)

    def _cells(self, rows: Array, places: Array) -> pd.DataFrame:
        recording = self._posterior.recording
        labels = self._names[recording.cells.labels_at(rows, places)]
        return pd.DataFrame(
            {"row": rows, "label": labels, "recorded": recording.positive[rows, places]}
        )

    def _table(self, rows: Array, places: Array, reasons: bool = True) -> pd.DataFrame:
        self._has_asked = True
        table = self._cells(rows, places).assign(probability=self._relevance()[rows, places])
        labels = self._posterior.recording.cells.labels_at(rows, places)
        return table.assign(reason=self._reasons.explain(rows, labels)) if reasons else table


def review_of(model: Model, row_names: Sequence[Any] | None = None) -> Review:
    """Return a review of a fitted model. Answers told to either reach both."""
    review = object.__new__(Review)
    review._start(model, row_names, ADDING_THRESHOLD)
    return review
