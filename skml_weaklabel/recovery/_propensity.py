"""Label recovery by propensity-corrected learning."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from os import PathLike
from typing import Any, ClassVar, Self

from .._core.arrays import MatrixLike, Seed
from .._core.parameters import Cache, Rule, number, with_parameters
from .._core.process import keeps_process_settings
from .._estimators.propensity import PropensityMixin
from ..propensity import ADDING_THRESHOLD, Model
from ._base import BaseRecoverer


@with_parameters
class PropensityRecoverer(PropensityMixin, BaseRecoverer):
    """Complete a label matrix from calibrated probabilities that each unknown cell is relevant.

    A learner predicts which cells are recorded, always for rows whose labels it has not seen.
    An estimate of how much is missing then turns "recorded" into "relevant". Features need no
    scaling. Past 5,500 rows, time and memory grow linearly with them.

    From positives alone, tags are taken to be missing only as far as the features show it. Where
    people recorded the obvious tags, that is too few: a sample of checked rows in ``answers``
    measures the rest. With known negatives, the unknown cells are taken to be like the known ones.

    Parameters
    ----------
    estimator : estimator, optional
        Any scikit-learn classifier or regressor, which is cross-validated in five folds on the
        unscaled features. By default a blend of kernel ridge, extra trees, small networks,
        one-feature rules and, on sparse features, a linear support vector machine.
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
    threshold : float, default=1/3
        A cell with a higher probability is recovered. The default suits training a classifier,
        for which a missing label costs more than a false one; 0.5 makes the fewest wrong cells.
        In a row that is known to have been skipped, the likeliest label needs half of it.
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
    n_jobs : int, optional
        Threads for the default learner. By default, as many as BLAS may use.
    random_state : int or RandomState, optional
        Seeds the trees, the folds and the samples.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    labels_ : ndarray or sparse matrix of shape (n_rows, n_labels)
        The completed 0/1 labels. A label with no known positive is never added.
    scores_ : ndarray or sparse matrix of shape (n_rows, n_labels)
        The probability that each cell is relevant; 1 or 0 in known cells. Both results are sparse
        where labels are very many: then only each row's 64 likeliest labels are scored.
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
    skml_weaklabel.PropensityClassifier : Predict from incomplete labels directly.
    skml_weaklabel.recovery.suggest_labels : List the likeliest missing labels.
    skml_weaklabel.Review : Ask a person, and learn from the answers.

    References
    ----------
    Elkan and Noto, KDD 2008, 213-220, for learning from positives alone. The method that builds on
    it here is our own.

    Examples
    --------
    >>> from skml_weaklabel.dataset import hide_labels, make_digit_mosaics
    >>> from skml_weaklabel.recovery import PropensityRecoverer
    >>> data = make_digit_mosaics(400, random_state=0)
    >>> weak = hide_labels(data.y, "positives", rate=0.4, random_state=0)
    >>> recoverer = PropensityRecoverer(random_state=0).fit(data.X, weak)
    >>> 0.3 < recoverer.missing_rate_ < 0.5
    True
    """

    estimator: Any = None
    _: KW_ONLY
    missing_rate: float | None = None
    cardinality: float | None = None
    max_labels: int | None = None
    untagged: str = "auto"
    threshold: float = ADDING_THRESHOLD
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
    n_jobs: int | None = None
    random_state: Seed = None
    verbose: bool = False

    _parameter_rules: ClassVar[dict[str, Rule]] = {
        **PropensityMixin._parameter_rules,
        "threshold": number(0, 1),
    }

    @keeps_process_settings
    def fit(
        self,
        X: MatrixLike,
        y: MatrixLike,
        sample_weight: MatrixLike = None,
        *,
        groups: MatrixLike = None,
        answers: MatrixLike = None,
        probabilities: MatrixLike = None,
        cache: Cache | None = None,
    ) -> Self:
        """Complete the labels of these rows, setting ``labels_`` and ``scores_``.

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
        probabilities : array-like or sparse matrix of shape (n_rows, n_labels), optional
            Your own model's out-of-sample scores for ``y``, between 0 and 1, in place of our
            learner's. ``X`` may then be ``None``.
        cache : dict, optional
            Give successive fits on the same rows one dict, and they train the learner once.

        Returns
        -------
        self
            The fitted recoverer.
        """
        rows = {"sample_weight": sample_weight, "groups": groups, "probabilities": probabilities}
        self._fit_model(X, y, answers=answers, cache=cache, **rows)
        return self

    def _take(self, model: Model) -> None:
        super()._take(model)
        self.scores_ = model.posterior.scores(doubts_recorded=False)
        self.labels_ = model.posterior.labels(self.threshold)
