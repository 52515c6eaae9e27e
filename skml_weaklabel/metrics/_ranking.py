"""Measures of how each row's labels are ranked."""

from .._core.arrays import MatrixLike
from ._inputs import LabelNames
from ._row_ranks import Ranking


def one_error(
    y_true: MatrixLike,
    y_score: MatrixLike,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> float:
    """Return the share of rows whose best-scored known label is irrelevant.

    A tie at the top counts as the share of the tied labels that are wrong.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant. Cells that a sparse matrix omits rank last.
    convention : {"sklearn", "mulan", "meka"}, optional
        Whose rules for ties and empty rows to follow. Mulan's and MEKA's need complete truth.
    empty_rows : {"keep", "skip"}, optional
        Whether rows with no relevant label count. Without it the convention decides; the
        default convention skips them in one-error and keeps them in the other measures.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    float
        From 0 to 1; lower is better.

    See Also
    --------
    precision_at_k : The relevant share of a row's best few labels.

    References
    ----------
    Tsoumakas, Katakis and Vlahavas, "Mining multi-label data", Data Mining and Knowledge Discovery
    Handbook, 2010, 667-685.

    Examples
    --------
    >>> from skml_weaklabel.metrics import one_error
    >>> one_error([[1, 0, 0, 0]], [[0.5, 0.5, 0.5, 0.5]])
    0.75
    """
    return Ranking(y_true, y_score, convention, empty_rows, sample_weight, label_names).one_error()


def coverage(
    y_true: MatrixLike,
    y_score: MatrixLike,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> float:
    """Return the mean over rows of the worst rank of a relevant label.

    Ranks start at 1, and tied labels all take their group's worst.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant. Cells that a sparse matrix omits rank last.
    convention : {"sklearn", "mulan", "meka"}, optional
        Mulan's starts ranks at 0, breaks ties, and needs complete truth. MEKA's is refused.
    empty_rows : {"keep", "skip"}, optional
        Whether rows with no relevant label count. By default they do, as 0.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    float
        At most the number of labels; lower is better.

    See Also
    --------
    skml_weaklabel.metrics.ranking_loss : The share of pairs of labels that are out of order.
    skml_weaklabel.metrics.evaluate : Every measure at once.

    References
    ----------
    Tsoumakas, Katakis and Vlahavas, "Mining multi-label data", Data Mining and Knowledge Discovery
    Handbook, 2010, 667-685.
    """
    return Ranking(y_true, y_score, convention, empty_rows, sample_weight, label_names).coverage()


def ranking_loss(
    y_true: MatrixLike,
    y_score: MatrixLike,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> float:
    """Return the mean share of a row's relevant-irrelevant pairs that are out of order.

    By default a tied pair is out of order.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant. Cells that a sparse matrix omits rank last.
    convention : {"sklearn", "mulan", "meka"}, optional
        Whose rules for ties and empty rows to follow. Mulan's and MEKA's need complete truth, and
        MEKA's refuses a relevant label that ties with an irrelevant one.
    empty_rows : {"keep", "skip"}, optional
        Whether rows with no relevant label count. By default they do, as 0.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    float
        From 0 to 1; lower is better.

    See Also
    --------
    skml_weaklabel.metrics.coverage : The worst rank of a relevant label.
    skml_weaklabel.metrics.evaluate : Every measure at once.

    References
    ----------
    Tsoumakas, Katakis and Vlahavas, "Mining multi-label data", Data Mining and Knowledge Discovery
    Handbook, 2010, 667-685.
    """
    return Ranking(
        y_true, y_score, convention, empty_rows, sample_weight, label_names
    ).ranking_loss()


def ranking_average_precision(
    y_true: MatrixLike,
    y_score: MatrixLike,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> float:
    """Return the mean precision at the ranks of a row's relevant labels.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant. Cells that a sparse matrix omits rank last.
    convention : {"sklearn", "mulan", "meka"}, optional
        Whose rules for ties and empty rows to follow. Mulan's and MEKA's need complete truth.
    empty_rows : {"keep", "skip"}, optional
        Whether rows with no relevant label count. By default they do, as 1, but Mulan skips them.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    average_precision_score : Rank each label's rows instead.

    References
    ----------
    Tsoumakas, Katakis and Vlahavas, "Mining multi-label data", Data Mining and Knowledge Discovery
    Handbook, 2010, 667-685.
    """
    return Ranking(
        y_true, y_score, convention, empty_rows, sample_weight, label_names
    ).average_precision()


def precision_at_k(
    y_true: MatrixLike,
    y_score: MatrixLike,
    k: int = 5,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> float:
    """Return the mean relevant share of a row's ``k`` best known labels.

    Tied labels share their places, and a row with fewer than ``k`` known labels uses them all.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant. Cells that a sparse matrix omits rank last.
    k : int, default=5
        The number of labels to take from each row.
    convention : {"sklearn", "mulan", "meka"}, optional
        Mulan's and MEKA's are refused, since their rules for this measure are not established.
    empty_rows : {"keep", "skip"}, optional
        Whether rows with no relevant label count. By default they do, as 0.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    skml_weaklabel.metrics.ndcg_score : The discounted gain of a row's best labels.
    skml_weaklabel.metrics.evaluate : Every measure at once.
    """
    return Ranking(
        y_true, y_score, convention, empty_rows, sample_weight, label_names
    ).precision_at(k)


def ndcg_score(
    y_true: MatrixLike,
    y_score: MatrixLike,
    k: int | None = None,
    *,
    convention: str | None = None,
    empty_rows: str | None = None,
    sample_weight: MatrixLike = None,
    label_names: LabelNames = None,
) -> float:
    """Return the mean normalised discounted gain of a row's ``k`` best known labels.

    Tied labels share their places.

    Parameters
    ----------
    y_true : array-like or sparse matrix of shape (n_rows, n_labels), or lists of tag names
        0/1 truth. A NaN cell is unknown and is left out of its row's ranking.
    y_score : array-like or sparse matrix of shape (n_rows, n_labels)
        Finite scores, higher for more relevant. Cells that a sparse matrix omits rank last.
    k : int, optional
        The number of labels to take from each row. By default all of them.
    convention : {"sklearn", "mulan", "meka"}, optional
        Mulan's and MEKA's are refused, since their rules for this measure are not established.
    empty_rows : {"keep", "skip"}, optional
        Whether rows with no relevant label count. By default they do, as 0.
    sample_weight : array-like of shape (n_rows,), optional
        Weights of the rows.
    label_names : sequence of str, optional
        For lists of tags: the labels in order, also those that no row has, and so the columns of
        a matrix beside them. By default a frame's columns, or else the tags found, sorted.

    Returns
    -------
    float
        From 0 to 1; higher is better.

    See Also
    --------
    skml_weaklabel.metrics.precision_at_k : The relevant share of a row's best labels.
    skml_weaklabel.metrics.evaluate : Every measure at once.

    References
    ----------
    Jarvelin and Kekalainen, ACM Transactions on Information Systems 20(4), 2002, 422-446.
    """
    return Ranking(y_true, y_score, convention, empty_rows, sample_weight, label_names).ndcg(k)
