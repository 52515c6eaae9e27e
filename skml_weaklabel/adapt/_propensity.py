"""Prediction by propensity-corrected learning."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from os import PathLike
from typing import Any, Self

from sklearn.utils.validation import check_is_fitted

from .._core.arrays import Array, Matrix, MatrixLike, Seed, to_dense
from .._core.parameters import Cache, integer, with_parameters
from .._core.process import keeps_process_settings
from .._core.validation import check_features
from .._estimators.base import ProbabilityClassifier
from .._estimators.propensity import PropensityMixin
from .._labels.size import require_room_for_dense
from .._labels.space import LabelSpace
from ..propensity import STATE, Explainer, Model, Prediction, Predictor


@with_parameters
class PropensityClassifier(PropensityMixin, ProbabilityClassifier):
    """Predict from incomplete labels directly, with corrected probabilities and thresholds.

    A learner predicts which cells are recorded. An estimate of how much is missing then turns
    "recorded" into "relevant". It needs no tuning and no feature scaling.

    From positives alone, tags are taken to be missing only as far as the features show it. Where
    people recorded the obvious tags, that is too few: a sample of checked rows in ``answers``
    measures the rest. With known negatives, the unknown cells are taken to be like the known ones.

    Each label has its own threshold, so that rare ones are not starved. Rank labels by
    ``predict_proba``: ``decision_function`` puts every predicted label first. Where labels are
    very many, only each row's 64 likeliest have a probability above 0.

    Parameters
    ----------
    estimator : estimator, optional
        Any scikit-learn classifier or regressor, which is cross-validated in five folds on the
        unscaled features. By default a blend of small networks, extra trees, one-feature rules,
        and kernel ridge on dense features or linear models on sparse ones.
    missing_rate : float, optional
        The share of the true positives that is missing, in [0, 1). By default it is estimated.
        A sample among the answers may overrule a stated rate.
    cardinality : float, optional
        The true mean number of labels per row, as another way to state ``missing_rate``.
    max_labels : int, optional
        A limit on the labels recorded per row: only rows that show exactly this many lack any.
        By default one is assumed if the counts pile up there, and those rows seem to lack labels.
    untagged : {"auto", "skipped", "empty"}, default="auto"
        What a row without tags means: nobody tagged it, or it truly has none. Where neither the
        data nor a sample can tell, ``"auto"`` takes it as empty.
    text : str or list of str, optional
        Columns of a table to read as text, whatever they look like.
    embed : str or path, optional
        The name or folder of a sentence-transformers model, which reads each text column and the
        tags' names and descriptions. It needs the ``embed`` extra.
    embed_prompt : str, optional
        What to put before each text that is embedded. By default the model's own prompts.
    roles : dict, optional
        The role of some columns of a table, by name: ``"text"``, ``"category"``, ``"number"``,
        ``"date"``, ``"vector"``, ``"identifier"`` or ``"ignored"``. A scikit-learn transformer in
        its place encodes that column. The others are judged from the data.
    guide : path, DataFrame or dict, optional
        A table with a row for each ``tag`` that needs one: its ``description``, ``aliases``,
        ``parent``, and whether to ``guess`` it. A tag in it need be on no row.
    judge : callable or str, optional
        A model to ask about doubtful cells: a function of a ``Question``, or the URL of an
        OpenAI-compatible server. It counts as far as it agrees with people.
    judge_model : str, optional
        The name of the model on that server, or that under which a function's answers are saved.
    judge_budget : int, optional
        The most cells that the judge is asked about, saved answers included. By default 1,000.
    judge_answers : path, optional
        A file in which the judge's answers are saved as they come, so that none is asked for twice.
        By default a server's go to the package's cache folder, and a function's are not saved.
    hierarchy : dict, optional
        Each child label's parent, or list of parents, by name or column number. No child is
        given without its parents.
    label_encoding : {"positive_only", "nan", "signed", "sentinel"}, optional
        Which values of ``y`` are unknown. By default zeros are, and an ambiguous ``y`` is refused.
    sparse_output : bool, default=True
        Whether ``predict`` and ``predict_proba`` return sparse matrices.
    n_jobs : int, optional
        Threads for the default learner. By default, as many as BLAS may use.
    random_state : int or RandomState, optional
        Seeds the trees, the folds and the samples.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    thresholds_ : ndarray of shape (n_labels,)
        A label is predicted above this probability. Together they maximise the expected
        micro-F1 plus half the macro-F1 on the training rows.
    quality_ : Quality
        Precision, recall and F1 with intervals, overall and by tag, from scoring each training row
        as if it were new. They are against the truth if the answers hold a random sample of rows,
        and otherwise against ``y``.
    missing_rate_ : float
        The share of the true positives that is missing, as measured or stated. Without a sample
        it is only the guess that the model acts on.
    missing_rate_interval_ : tuple of float or None
        Its 95% interval, if the answers hold a sample.
    cardinality_ : float
        The true mean number of labels per row that this implies.
    cap_ : int or None
        The limit on the labels recorded per row, as found or stated.
    assumptions_ : list of str
        What was found or taken for granted, such as a cap, copies, or why nothing is added.
    encoder_ : TableEncoder or None
        What made features of ``X``, if that was a list of strings, or a pandas or polars frame
        with more than numbers in it. Its ``roles_`` tells how each column was read.
    label_names_in_ : ndarray of shape (n_labels,)
        Set only if ``y`` was lists of tag names, or a frame with named columns.
    guide_ : dict
        The guide as it was read. Set only if there was one.

    See Also
    --------
    skml_weaklabel.recovery.PropensityRecoverer : Complete the labels of the training rows.
    skml_weaklabel.Review : Ask a person, and learn from the answers.
    skml_weaklabel.WeakLabelClassifier : Recover labels with any recoverer, then classify.

    References
    ----------
    Elkan and Noto, KDD 2008, 213-220, for learning from positives alone. The method that builds on
    it here is our own.

    Examples
    --------
    >>> from skml_weaklabel import PropensityClassifier
    >>> from skml_weaklabel.dataset import hide_labels, make_digit_mosaics
    >>> from skml_weaklabel.metrics import f1_score
    >>> data = make_digit_mosaics(500, random_state=0)
    >>> weak = hide_labels(data.y[:400], random_state=0)
    >>> model = PropensityClassifier(random_state=0).fit(data.X[:400], weak)
    >>> f1_score(data.y[400:], model.predict(data.X[400:])) > 0.6
    True
    """

    estimator: Any = None
    _: KW_ONLY
    missing_rate: float | None = None
    cardinality: float | None = None
    max_labels: int | None = None
    untagged: str = "auto"
    text: str | Sequence[str] | None = None
    embed: str | PathLike[str] | None = None
    embed_prompt: str | None = None
    roles: Mapping[str, Any] | None = None
    guide: Any = None
    judge: Any = None
    judge_model: str | None = None
    judge_budget: int | None = None
    judge_answers: str | PathLike[str] | None = None
    hierarchy: Mapping[Any, Any] | None = None
    label_encoding: str | None = None
    sparse_output: bool = True
    n_jobs: int | None = None
    random_state: Seed = None
    verbose: bool = False

    _ranks_by_probability = True
    #: A mask of the labels that are never guessed, if there are any.
    _barred = None

    @keeps_process_settings
    def fit(
        self,
        X: MatrixLike,
        y: MatrixLike,
        sample_weight: MatrixLike = None,
        *,
        groups: MatrixLike = None,
        answers: MatrixLike = None,
        cache: Cache | None = None,
    ) -> Self:
        """Learn from incomplete labels.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features), DataFrame or list of str
            Features, a table or texts. NaN marks a missing value.
        y : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
            Incomplete labels, read under ``label_encoding``.
        sample_weight : array-like of shape (n_rows,), optional
            How much each row counts. A row of weight 0 teaches nothing.
        groups : array-like of shape (n_rows,), optional
            Rows of one group, such as copies of a text, never help to score each other. Without
            this, related rows make the model look surer than it will be on new ones.
        answers : array-like or sparse matrix of shape (n_rows, n_labels), optional
            What a person said of single cells: 1 for yes, -1 for no, and 0 if not asked. They
            stand, and train the learner. Only a sample, such as whole rows that were drawn at
            random, also tells how much else is missing. ``Review`` chooses what to ask.
        cache : dict, optional
            Give successive fits on the same rows one dict, and they train the learner once.

        Returns
        -------
        self
            The fitted classifier.
        """
        rows = {"sample_weight": sample_weight, "groups": groups}
        self._fit_model(X, y, answers=answers, cache=cache, **rows)
        return self

    @keeps_process_settings
    def predict_tags(self, X: MatrixLike, *, precision: float | None = None) -> list[list[Any]]:
        """Predict the labels of new rows, by name.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features), DataFrame or list of str
            Features, with the columns used in ``fit``.
        precision : float, optional
            Give only the surest tags, so that at least this share of them is right on rows like
            the training rows. It is an error if the evidence does not support it.

        Returns
        -------
        list of list
            Each row's names from ``label_names_in_``, or without names the column numbers.
        """
        return self._prediction(self._check_new(X)).tags(self._cut_for(precision))[0]

    @keeps_process_settings
    def explain(self, X: MatrixLike) -> list[dict[Any, list[str]]]:
        """Give the words or columns behind each predicted tag.

        A reason is a word or column without which the tag would be clearly less likely. A tag has
        up to four, or none if it is just common, or rests on many things a little.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features), DataFrame or list of str
            Features, with the columns used in ``fit``.

        Returns
        -------
        list of dict
            For each row, each predicted tag's reasons, the strongest first.
        """
        check_is_fitted(self)
        rows = self._as_fitted(X)
        features = self._features_of(rows)
        return self._reasons(rows, features, self._prediction(features))

    @keeps_process_settings
    def predict_top_k(self, X: MatrixLike, k: int = 5) -> tuple[Array, Array]:
        """Return each row's likeliest labels, whether or not they pass their thresholds.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features), DataFrame or list of str
            Features, with the columns used in ``fit``.
        k : int, default=5
            How many labels to give for each row. There are fewer if the model scores fewer: all
            of its labels, or 64 where they are very many.

        Returns
        -------
        labels : ndarray of shape (n_rows, k)
            Likeliest first: names from ``label_names_in_`` if there are any, or column numbers.
        probabilities : ndarray of shape (n_rows, k)
            The probability that each of them is relevant.
        """
        integer(1).check("k", k)
        return self._prediction(self._check_new(X)).top(k)

    def _probabilities(self, X: Matrix) -> Matrix:
        return self._prediction(X).probabilities

    def _predict(self, X: Matrix) -> Matrix:
        return self._prediction(X).labels

    def _decide(self, X: Matrix) -> Array:
        require_room_for_dense((X.shape[0], len(self.thresholds_)), "decision_function")
        probabilities = to_dense(self._probabilities(X))
        # Subtracting the thresholds instead would rank rare labels above likelier ones.
        return probabilities - (probabilities <= self.thresholds_)

    def _new_features(self, X: MatrixLike) -> Matrix:
        return self._features_of(self._as_fitted(X))

    def _as_fitted(self, X: MatrixLike) -> MatrixLike:
        """Return new rows in the form that ``fit`` was given, for a subclass that takes others."""
        return X

    def _features_of(self, rows: MatrixLike) -> Matrix:
        if self.encoder_ is None:
            return super()._new_features(rows)
        return check_features(self.encoder_.transform(rows), self)

    def _feature_names(self) -> list[str]:
        numbered = (f"x{number}" for number in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", numbered))

    def _cut_for(self, precision: float | None) -> float:
        if precision is None:
            return 0.0
        if not hasattr(self, "_precision"):
            raise ValueError(
                f"This model is from release {self.package_version_}, which did not measure its "
                "precision. Train it again."
            )
        return self._precision.cut_for(precision)

    def _reasons(
        self, rows: MatrixLike, features: Matrix, prediction: Prediction
    ) -> list[dict[Any, list[str]]]:
        labels, names = prediction.label_numbers, prediction.space.names_or_numbers
        explainer = Explainer(self._learner, self.encoder_, self._feature_names())
        return [
            dict(zip(names[own].tolist(), reasons, strict=True))
            for own, reasons in zip(labels, explainer.reasons(rows, features, labels), strict=True)
        ]

    def _take(self, model: Model) -> None:
        """Keep only what new rows need, so that a stored classifier holds no training scores."""
        super()._take(model)
        decision, predictor = model.decision, model.decision.predictor
        self.quality_, self._precision = decision.quality, decision.precision
        self._learner, self._new_rows = predictor.learner, predictor.new_rows
        self.thresholds_, self._ancestors = predictor.thresholds, predictor.space.ancestors
        self._barred = predictor.space.barred
        self._keep_label_count(predictor.space.size)

    def _prediction(self, features: Matrix) -> Prediction:
        # Put together at each call, since users may set thresholds_ after the fit.
        names = getattr(self, "label_names_in_", None)
        space = LabelSpace(self._label_count, names, self._ancestors, barred=self._barred)
        predictor = Predictor(self._learner, self._new_rows, self.thresholds_, space)
        return predictor.predict(features, self.n_jobs)

    def __getstate__(self) -> dict[str, Any]:
        return STATE.write(super().__getstate__())

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self.__dict__ = STATE.read(vars(self))
