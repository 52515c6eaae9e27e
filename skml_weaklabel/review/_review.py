"""Asking a person about some rows or cells, and learning from the answers."""

from collections.abc import Sequence
from copy import copy
from typing import Any, Self

import numpy as np
import pandas as pd

from .._core.arrays import Array, Matrix, MatrixLike
from .._core.choices import AIMS
from .._core.parameters import NONE, Cache, integer, number, one_of
from .._core.process import methods_keep_process_settings
from .._estimators.propensity import fit_guided
from .._labels.answer_matrix import AnswerMatrix, as_matrix
from .._labels.answers import ASKED, BLANK, WHOLE_ROW, YES, Answers
from .._labels.guide import Guide
from .._labels.guide_table import as_guide
from .._labels.hierarchy import raise_parents
from .._labels.names import keep_label_names
from .._labels.reading import read_guided_labels
from .._labels.tags import tag_lists
from ..dataset import open_guide
from ..preprocessing import InputTable
from ..propensity import (
    ADDING_THRESHOLD,
    STATE,
    Model,
    ModelSettings,
    Posterior,
    best_cells,
    cells_needed,
    choose_cells,
    choose_cells_of,
    choose_rows,
    rows_needed,
    suggested_labels,
)
from ._findings import findings, rate_in_words, rates_by_label
from ._issued import Issued
from ._reasons import Reasons
from ._told import label_number, read_cells, read_rows

_ROW_COLUMNS = ("row", "recorded", "suggested", "chosen", "tags", "reviewer", "time")


@methods_keep_process_settings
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
        Earlier answers: 1 for yes, -1 for no, and 0 if not asked. An earlier ``answers_`` knows
        how each was chosen. In a plain matrix, rows with every label filled in count as a random
        sample, and single cells as corrections that speak for no other cell.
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
        ``random_state``, ``guide``, ``text``, ``embed``, ``threshold`` or ``label_encoding``.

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

    Notes
    -----
    With a ``guide``, answers and scores may use the old names or the new. A matrix without names
    may have the columns of ``y`` or those of the results, and is refused if that is unclear.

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
    >>> rows = review.ask_rows(50)
    >>> right = [data.y[row].nonzero()[0] for row in rows["row"]]
    >>> review = review.tell_rows(rows.assign(tags=right))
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
        guide = open_guide(settings.pop("guide", None))
        if unknown := sorted(settings.keys() - vars(ModelSettings()).keys()):
            raise TypeError(f"There is no setting {unknown[0]!r}. See PropensityRecoverer.")
        chosen = ModelSettings(**settings)
        labels, merging = read_guided_labels(
            y, encoding, hierarchy=hierarchy, names=label_names, guide=guide
        )
        if row_names is not None and len(row_names) != labels.shape[0]:
            raise ValueError(f"row_names has {len(row_names)} names. Pass one for each row of y.")
        rows = {"sample_weight": sample_weight, "groups": groups, "probabilities": probabilities}
        model = fit_guided(chosen, X, labels, merging, answers=answers, cache=cache, **rows)
        self._start(model, row_names, threshold, _texts_of(X, model), merging.guide)

    def _start(
        self,
        model: Model,
        row_names: Sequence[Any] | None,
        threshold: float,
        texts: dict[str, list[Any]],
        guide: Guide,
    ) -> None:
        self._guide = guide
        recording, space = model.posterior.recording, model.posterior.space
        self._model, self._threshold, self._texts = model, threshold, texts
        self.encoder_, self.cap_ = model.encoder, recording.story.cap
        keep_label_names(self, space)
        self._names = pd.Index(space.names_or_numbers)
        self._reasons = Reasons(
            model.features, recording.labels, None if row_names is None else list(row_names)
        )
        self._issued, self._skipped = Issued(), Answers.of_lines(recording.labels.shape)

    @property
    def missing_rate_(self) -> float:
        """Missing positives over missing plus recorded ones. Without a sample, only a guess."""
        return self._posterior.missing_rate

    @property
    def missing_rate_interval_(self) -> tuple[float, float] | None:
        """The 95% interval of ``missing_rate_``, or None until a sample has been answered."""
        return self._posterior.interval

    @property
    def assumptions_(self) -> list[str]:
        """What the model found or took for granted about the missing tags, as sentences."""
        return list(map(str, self._model.assumptions))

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

        The matrix knows who gave each answer, when, and how its cell was chosen.
        """
        return as_matrix(self._posterior.answers, self._posterior.space.names)

    @property
    def n_answers_(self) -> int:
        """The number of cells that have an answer."""
        return len(self._posterior.answers)

    @property
    def n_checked_rows_(self) -> int:
        """The number of rows that have been checked in full."""
        return len(self._posterior.answers.checked_rows)

    def ask_rows(self, n: int = 100, aim: str = "measure", *, suggestions: int = 5) -> pd.DataFrame:
        """Choose rows for a person to check in full. None is checked, or was skipped before.

        Parameters
        ----------
        n : int, default=100
            How many to choose, if so many are left.
        aim : {"measure", "fix"}, default="measure"
            ``"measure"`` draws a random sample, which tells how much is missing. ``"fix"`` takes
            the rows in which most mistakes are expected.
        suggestions : int, default=5
            The most tags to suggest for a row. The person must be able to add any other.

        Returns
        -------
        DataFrame
            ``row`` (a position, from 0), its ``recorded`` tags, the ``suggested`` ones with the
            likeliest first, the columns of text in ``X``, and how the row was ``chosen``.
        """
        integer(1).check("n", n)
        one_of("measure", "fix").check("aim", aim)
        integer(0).check("suggestions", suggestions)
        skipped = self._skipped.row[self._skipped.label == WHOLE_ROW]
        asked = choose_rows(self._posterior, n, aim, skipped)
        self._issued = self._issued.with_list(asked)
        columns = {
            "row": asked.row,
            "recorded": tag_lists(
                self._posterior.recording.labels.positives[asked.row], self._names
            ),
            "suggested": [self._suggested(row, suggestions) for row in asked.row],
            **{name: [cells[row] for row in asked.row] for name, cells in self._texts.items()},
        }
        return pd.DataFrame({**columns, "chosen": asked.chosen})

    def tell_rows(self, rows: pd.DataFrame) -> Self:
        """Add rows that a person has checked. Each tag that a row's list lacks gets a no.

        Rows that ``ask_rows`` drew at random measure what is missing, as long as the person also
        reports those that were right. Rows of the person's own choice speak for no other.

        Parameters
        ----------
        rows : DataFrame
            With the columns ``row`` and ``tags``: the whole list of right tags, as names or else
            column numbers, or None for a row that was skipped. It may say who the ``reviewer`` was
            and at what ``time``. For a random sample of your own, set ``chosen`` to ``"sampled"``.

        Returns
        -------
        self
            The review, corrected. If any line is refused, nothing has changed.
        """
        return self._take(read_rows(rows, self._posterior.recording.labels, self._guide))

    def ask(self, n: int = 100, aim: str = "both", *, label: Any = None) -> pd.DataFrame:
        """Choose cells to put to a person. None has an answer, or was skipped in ``tell``.

        Parameters
        ----------
        n : int, default=100
            How many to choose, if so many are left.
        aim : {"both", "fix", "measure"}, default="both"
            ``"fix"`` asks where a mistake is likeliest. ``"measure"`` draws a sample that narrows
            the interval, and checks a few recorded tags. ``"both"`` does some of each.
        label : str or int, optional
            Ask only about this label, where a mistake is likeliest, as to teach a new tag.

        Returns
        -------
        DataFrame
            ``row`` (a position, from 0), ``label``, ``recorded``, ``probability`` and ``reason``.
        """
        integer(1).check("n", n)
        one_of(*AIMS).check("aim", aim)
        is_passed = self._is_passed()
        if label is not None:
            if aim == "measure":
                raise ValueError("A sample must be free to fall on every label. Leave out label.")
            column = label_number(label, self._posterior.recording.labels, self._guide)
            return self._table(choose_cells_of(self._posterior, column, n, is_passed))
        progress = [self.n_answers_, len(self._skipped.row)]
        # The same questions come up until something is told.
        rng = np.random.default_rng([self._posterior.recording.seed, 5, *progress])
        return self._table(choose_cells(self._posterior, n, aim, is_passed, rng))

    def tell(self, answers: pd.DataFrame) -> Self:
        """Add answers. A later answer to a cell replaces an earlier one.

        A cell that this review did not ask about or list is a correction, and speaks for no other.

        Parameters
        ----------
        answers : DataFrame
            With the columns ``row``, ``label`` and ``answer``. An answer is yes or no, as a
            boolean, 1 or 0, or a word; a missing one means that the question was skipped. It may
            say who the ``reviewer`` was, and at what ``time``.

        Returns
        -------
        self
            The review, corrected. If any line is refused, nothing has changed.
        """
        return self._take(read_cells(answers, self._posterior.recording.labels, self._guide))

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
        relevance, posterior = self._relevance(), self._posterior
        is_listed = posterior.recording.unknown & posterior.may_guess
        return self._best(relevance, is_listed & (relevance >= min_probability), top, reasons)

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
            ``answers``. Without a sample there is no interval, and the rates are only guesses.
            Each row counts once here, whatever its ``sample_weight``.
        """
        return rates_by_label(self._posterior)

    def calibration(self) -> pd.DataFrame:
        """Set each answer to a question beside the probability that other rows give its cell.

        Returns
        -------
        DataFrame
            ``row``, ``label``, ``recorded``, ``probability`` and ``answer``.
        """
        rows, places, chances = self._posterior.held_out()
        is_yes = self._posterior.said[rows, places] > 0
        labels = self._posterior.recording.cells.labels_at(rows, places)
        return self._cells(rows, labels).assign(probability=chances, answer=is_yes)

    def answers_needed(self, width: float) -> int | None:
        """Estimate how many more answers with ``aim="measure"`` would narrow the interval.

        Parameters
        ----------
        width : float
            The width that is wanted, such as 0.1 for five points either way.

        Returns
        -------
        int or None
            A rough number. ``None`` while there is no interval.
        """
        number(0, 1, "(]").check("width", width)
        return cells_needed(self._posterior, width) if self.missing_rate_interval_ else None

    def rows_needed(self, width: float) -> int | None:
        """Estimate how many more rows from ``ask_rows`` would narrow the interval.

        Parameters
        ----------
        width : float
            The width that is wanted, such as 0.1 for five points either way.

        Returns
        -------
        int or None
            A rough number. ``None`` while there is no interval.
        """
        number(0, 1, "(]").check("width", width)
        return rows_needed(self._posterior, width) if self.missing_rate_interval_ else None

    def summary(self) -> str:
        """Say in words how much is missing, or that it is not measured, and what was assumed.

        Returns
        -------
        str
            A few sentences.
        """
        return findings(self._model)

    def __repr__(self) -> str:
        return f"<Review: {rate_in_words(self._posterior)}>"

    def __getstate__(self) -> dict[str, Any]:
        own = {
            "row_names": self._reasons.row_names,
            "threshold": self._threshold,
            "texts": self._texts,
            "guide": self._guide.plain(),
        }
        asked = {
            "lists": list(self._issued.lists),
            "begun": list(self._issued.begun),
            "skipped": self._skipped,
        }
        return {"model": self._model.__getstate__(), "asked": STATE.write(asked), **own}

    def __setstate__(self, state: dict[str, Any]) -> None:
        model, asked = object.__new__(Model), STATE.read(state["asked"])
        model.__setstate__(state["model"])
        guide = as_guide(state.get("guide"))
        self._start(model, state["row_names"], state["threshold"], state["texts"], guide)
        self._issued = Issued(tuple(asked["lists"]), tuple(asked["begun"]))
        self._skipped = asked["skipped"]

    def __copy__(self) -> Self:
        """Return a review that shares the fit, and takes answers of its own."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _model=copy(self._model))
        return twin

    @property
    def _posterior(self) -> Posterior:
        return self._model.posterior

    def _take(self, told: Answers) -> Self:
        issued, lines = self._issued.match(told)
        self._model.update(lines)
        self._issued = issued
        self._skipped = self._skipped.followed_by(told.where(told.verdict == BLANK))
        return self

    def _is_passed(self) -> Array:
        """Mask the skipped cells, and the parents of recorded labels, which need no question."""
        recording = self._posterior.recording
        skipped = self._skipped.where(self._skipped.label != WHOLE_ROW)
        cells = Answers.of_cells(skipped.shape, skipped.row, skipped.label, YES).yes
        implied = raise_parents(recording.labels.positives, recording.labels.space.ancestors)
        return recording.cells.take(cells + (implied > recording.labels.positives)) > 0

    def _suggested(self, row: int, count: int) -> list[Any]:
        return self._names[suggested_labels(self._posterior, row, count)].tolist()

    def _relevance(self) -> Array:
        return self._posterior.relevance_in_hierarchy(doubts_recorded=True)

    def _best(
        self, priority: Array, among: Array, top: int | None, reasons: bool = True
    ) -> pd.DataFrame:
        (NONE | integer(1)).check("top", top)
        rows, places = best_cells(priority, among & (self._posterior.said == 0), top)
        answers, labels = (
            self._posterior.answers,
            self._posterior.recording.cells.labels_at(rows, places),
        )
        listed = Answers.of_cells(
            answers.shape, rows, labels, BLANK, chosen=ASKED, round=answers.last_round + 1
        )
        return self._table(listed, reasons)

    def _cells(self, rows: Array, labels: Array) -> pd.DataFrame:
        is_recorded = _values_at(self._posterior.recording.labels.positives, rows, labels) > 0
        return pd.DataFrame({"row": rows, "label": self._names[labels], "recorded": is_recorded})

    def _table(self, asked: Answers, reasons: bool = True) -> pd.DataFrame:
        self._issued = self._issued.with_list(asked)
        chances = self._posterior.recording.cells.spread(self._relevance())
        table = self._cells(asked.row, asked.label)
        table["probability"] = _values_at(chances, asked.row, asked.label)
        return (
            table.assign(reason=self._reasons.explain(asked.row, asked.label)) if reasons else table
        )


def review_of(
    model: Model, row_names: Sequence[Any] | None = None, guide: Guide | None = None
) -> Review:
    """Return a review of a fitted model. Answers told to either reach both."""
    review = object.__new__(Review)
    review._start(model, row_names, ADDING_THRESHOLD, {}, guide or Guide())
    return review


def last_questions(review: Review) -> Answers:
    """Return the list that a review gave last, as blank lines that say how each was chosen."""
    return review._issued.lists[-1]


def reasons_of(review: Review) -> Reasons:
    return review._reasons


def _texts_of(X: MatrixLike, model: Model) -> dict[str, list[Any]]:
    """Return the columns of text, under names that the table of ``ask_rows`` has free."""
    if model.encoder is None:
        return {}
    table, roles = InputTable(X), model.encoder.roles_
    return {
        f"{name} (text)" if name in _ROW_COLUMNS else name: table.values(name)
        for name in table.names
        if roles[name] == "text"
    }


def _values_at(matrix: Matrix, rows: Array, labels: Array) -> Array:
    return np.ravel(matrix[rows, labels]) if len(rows) else np.zeros(0)
