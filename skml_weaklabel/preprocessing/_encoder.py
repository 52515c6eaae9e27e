"""The transformer from a table to features."""

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .._core.arrays import Array, Matrix, MatrixLike, to_dense
from .._core.messages import with_options
from .._core.parameters import NONE, Rule, check_parameters, one_of, with_parameters
from .._core.process import methods_keep_process_settings
from .._io.state import StateFormat
from ._columns import EncodedColumn
from ._embedding import Embedding
from ._features import Features
from ._roles import FEATURE_ROLES, ROLES, column_role
from ._table import TEXT_COLUMN, InputTable
from ._text import NGrams
from ._text_model import text_model
from ._transformers import Transformed, is_transformer
from ._values import Categories, Ranks
from ._vectors import Vectors

_RULES = {
    "text": NONE | Rule("a column's name or a list of names", lambda v: isinstance(v, Sequence)),
    "embed": NONE
    | Rule("a model's name or folder", lambda v: isinstance(v, str | os.PathLike) and v != ""),
    "embed_prompt": NONE | Rule("a string", lambda v: isinstance(v, str)),
    "roles": NONE | Rule("a dict from column names to roles", lambda v: isinstance(v, Mapping)),
}
# The squared length that all other columns share beside text and vectors, whose blocks have 1 each.
_SHARE_BESIDE_TEXT = 0.5
_STATE = StateFormat(
    version=2,
    parts={
        "encoded column": (EncodedColumn, "name role blocks"),
        "n-grams": (NGrams, "kind terms idf rare"),
        "known embedding": (Embedding, "size probe prompt tag_prompt window"),
        "categories": (Categories, "categories rare"),
        "ranks": (Ranks, "marks ranks flags_missing pooled"),
        "vectors": (Vectors, "size usual_length"),
        "transformed": (Transformed, "transformer takes vector_size means factor is_sparse"),
    },
    retired={"embedding": Embedding},
)


@with_parameters
@methods_keep_process_settings
class TableEncoder(TransformerMixin, BaseEstimator):
    """Turn a table of text, categories, numbers, dates and vectors into features.

    Text becomes tf-idf weights of words and pairs of words, and of pieces of two to four
    characters, in any language. In scripts without spaces each character counts as a word. Each of
    the two blocks has unit length, and keeps its 50,000 commonest terms.

    A category becomes a 0/1 feature for each of its 500 commonest values, whatever their letter
    case. A number becomes its rank among the training rows, and a date its rank, weekday and month
    in UTC. Beside text or vectors these are scaled down, to weigh together as much as half a block
    of text. A column of vectors is divided by their usual length, and a missing one is all zeros.

    Columns are matched by name. New rows may have missing cells, unseen words and unseen
    categories, and need not have the columns that gave no feature. From 100 rows on, a term
    that only one row has gives no feature, and nor does a category of one or two.

    With a text column, or a transformer whose output is sparse, the features are a sparse matrix,
    even where scikit-learn is set to return frames.

    Parameters
    ----------
    text : str or list of str, optional
        Columns to read as text, whatever they look like.
    embed : str or path, optional
        The name or folder of a sentence-transformers model, whose vectors are added for each text
        column. It needs the ``embed`` extra. A name is downloaded on first use; code that comes
        with a model is never trusted. A long text is embedded in pieces. The vectors of ``fit`` are
        cached on disk.
    embed_prompt : str, optional
        What to put before each text that is embedded. By default the model's own prompts.
    roles : dict, optional
        The role of some columns, by name: ``"text"``, ``"category"``, ``"number"``, ``"date"``,
        ``"vector"``, ``"identifier"`` or ``"ignored"``. The others are judged by their type, values
        and name. In place of a role, give a scikit-learn transformer: a clone of it is fitted to
        that column, without labels.

    Attributes
    ----------
    roles_ : dict
        The role of every column. One that gives no feature, such as a constant, is ``"ignored"``,
        and one with a transformer is ``"transformed"``.
    blocks_ : list of dict
        The output from left to right. Features ``start`` up to ``stop`` come from ``column``, and
        their ``kind`` is ``"words"``, ``"characters"``, ``"embedding"``, ``"categories"``,
        ``"numbers"``, ``"vectors"`` or ``"transformed"``.
    n_features_in_ : int
        The number of columns seen in ``fit``.

    See Also
    --------
    skml_weaklabel.adapt.PropensityClassifier : Applies this encoder itself when given a table.

    Notes
    -----
    With ``embed``, the vectors of a long text's pieces are averaged by their lengths. Rows get the
    model's document or passage prompt and tags its query prompt, or else both get its default one.
    ``intfloat/e5-small-v2`` declares none, and wants ``embed_prompt="query: "``. A fitted encoder
    knows its model by the vectors of two fixed texts, and refuses any other; one from release 0.2.0
    knows only the vectors' size. The cache, ``vectors/vectors.sqlite`` in the package's cache
    folder, keeps the newest 500,000 vectors. ``transform`` reads it, and never adds to it.

    Lists of whole numbers are read as words, unless they are equally long and hold many negative
    values.

    A transformer's scikit-learn tags, or those of a pipeline's first step, decide what it is given.
    A vectoriser gets a list of texts or dicts, and any other a frame of one column, or the matrix
    of a column of vectors. Its output is scaled to weigh as one block of text if it reads text or
    vectors, and otherwise as any other column. A NaN in dense output becomes that feature's mean.

    Examples
    --------
    >>> import pandas as pd
    >>> from skml_weaklabel.preprocessing import TableEncoder
    >>> table = pd.DataFrame({"id": [1, 2], "text": ["Paper jam", "No toner"], "pages": [3, 40]})
    >>> encoder = TableEncoder().fit(table)
    >>> encoder.roles_
    {'id': 'identifier', 'text': 'text', 'pages': 'number'}
    >>> encoder.get_feature_names_out()[:3].tolist()
    ['text: jam', 'text: no', 'text: no toner']
    """

    _: KW_ONLY
    text: str | Sequence[str] | None = None
    embed: str | os.PathLike[str] | None = None
    embed_prompt: str | None = None
    roles: Mapping[str, Any] | None = None

    @property
    def feature_names_in_(self) -> Array:
        """The names of the columns seen in ``fit``, if that was given a frame."""
        if not self._had_names:
            raise AttributeError("feature_names_in_ is set only by fitting on a frame.")
        return np.array(list(self.roles_), dtype=object)

    def fit(self, X: MatrixLike, y: MatrixLike = None) -> Self:
        """Learn each column's role, terms, categories or ranks from the training rows.

        Parameters
        ----------
        X : DataFrame, list of str or array-like of shape (n_rows, n_columns)
            A pandas or polars frame. A list of strings is one column named ``text``.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted encoder.
        """
        self._fit(X)
        return self

    def fit_transform(self, X: MatrixLike, y: MatrixLike = None) -> Matrix:
        """Fit, and return the features of the training rows.

        Parameters
        ----------
        X : DataFrame, list of str or array-like of shape (n_rows, n_columns)
            A pandas or polars frame. A list of strings is one column named ``text``.
        y : None
            Ignored.

        Returns
        -------
        sparse matrix or ndarray of shape (n_rows, n_features)
            Of type float32, and sparse if there is a text column.
        """
        return fit_features(self, X).matrix(np.float32)

    def transform(self, X: MatrixLike) -> Matrix:
        """Return the features of new rows.

        Parameters
        ----------
        X : DataFrame, list of str or array-like of shape (n_rows, n_columns)
            The columns used in ``fit``, in any order. Others are passed over. A list of strings
            will do if the only column used is text.

        Returns
        -------
        sparse matrix or ndarray of shape (n_rows, n_features)
            Of type float32, and sparse if there is a text column.
        """
        check_is_fitted(self)
        cells = used_cells(self, X)
        parts = [column.encode(cells[column.name], self.embed) for column in self._columns]
        return self._weighted(parts).matrix(np.float32)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return a readable name for each feature.

        Parameters
        ----------
        input_features : array-like of str, optional
            If given, the names of the columns seen in ``fit``.

        Returns
        -------
        ndarray of str
            Such as ``title: paper jam`` for words, ``title: [ pap]`` for characters,
            ``queue = billing``, ``pages`` and ``pages is missing``.
        """
        check_is_fitted(self)
        if input_features is not None:
            if self._had_names and list(input_features) != list(self.roles_):
                raise ValueError("input_features is not equal to feature_names_in_. Leave it out.")
            if len(input_features) != self.n_features_in_:
                raise ValueError(f"input_features should have length equal to {len(self.roles_)}.")
        names = [name for column in self._columns for block in column.names() for name in block]
        return np.array(names, dtype=object)

    def _fit(self, X: MatrixLike) -> list[list[Matrix]]:
        check_parameters(self, _RULES)
        table = InputTable(X)
        chosen = self._roles_of(table)
        roles = {n: "transformed" if is_transformer(role) else role for n, role in chosen.items()}
        if self.embed is not None and "text" not in roles.values():
            raise ValueError("embed needs a text column, and X has none. Name one in text.")
        if self.embed is None and self.embed_prompt is not None:
            raise ValueError(with_options("`embed_prompt=` needs a model. Name one in `embed=`."))
        columns, features = [], []
        for name in [name for name, role in roles.items() if role in FEATURE_ROLES]:
            column, parts = EncodedColumn.fit(
                name, chosen[name], table.values(name), self.embed, self.embed_prompt
            )
            if any(part.shape[1] for part in parts):
                columns.append(column)
                features.append(parts)
            else:
                roles[name] = "ignored"
        if not columns:
            found = ", ".join(f"{name!r} ({role})" for name, role in roles.items()) or "none"
            raise ValueError(
                f"X has no usable feature in its {table.n_rows} sample(s): a column must vary, and "
                f"not be an identifier. Its columns are {found}. Add one, or name one in text."
            )
        self._columns, self._had_names = columns, table.has_names
        self.roles_, self.n_features_in_ = roles, len(roles)
        self.blocks_ = _describe_blocks(columns, features)
        self._keep_sparse_output()
        return features

    def _roles_of(self, table: InputTable) -> dict[str, Any]:
        """Return each column's role, or the transformer that was stated for it."""
        stated = {str(name): role for name, role in (self.roles or {}).items()}
        for name, role in stated.items():
            if not is_transformer(role):
                one_of(*ROLES).check(f"The role of {name!r}", role)
        table.require(list(stated), "roles names")
        texts = [self.text] if isinstance(self.text, str) else list(map(str, self.text or []))
        table.require(texts, "text names")
        for name in texts:
            if stated.setdefault(name, "text") != "text":
                raise ValueError(
                    f"{name!r} is in text, but its role is {stated[name]!r}. Drop one."
                )
        if table.is_texts:
            stated.setdefault(TEXT_COLUMN, "text")
        return {n: stated[n] if n in stated else column_role(table.series(n)) for n in table.names}

    def _weighted(self, features: list[list[Matrix]]) -> Features:
        n_others = sum(not column.is_content for column in self._columns)
        has_content, is_sparse = n_others < len(self._columns), self._is_sparse()
        share = _SHARE_BESIDE_TEXT / max(n_others, 1) if has_content else 1
        blocks = []
        for column, parts in zip(self._columns, features, strict=True):
            if not column.is_content:
                # The three blocks of a date share one column's weight.
                weight = np.float32((share / len(parts)) ** 0.5)
                parts = [(part if is_sparse else to_dense(part)) * weight for part in parts]
            blocks += column.as_blocks(parts)
        return Features(blocks)

    def _is_sparse(self) -> bool:
        return any(column.is_sparse for column in getattr(self, "_columns", []))

    def _keep_sparse_output(self) -> None:
        """scikit-learn raises if it is set to make a frame, and the features are sparse."""
        if self._is_sparse():
            self.set_output(transform="default")

    def __getstate__(self) -> dict[str, Any]:
        state = _STATE.write(super().__getstate__())
        if self._is_sparse():
            # It follows from the columns, and is no part of the stored format.
            state.pop("_sklearn_output_config", None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(_STATE.read(state))
        self._keep_sparse_output()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def fit_features(encoder: TableEncoder, X: MatrixLike) -> Features:
    """Fit an encoder, and return the features of the training rows as blocks."""
    return encoder._weighted(encoder._fit(X))


def tag_vectors(encoder: TableEncoder, texts: list[str]) -> Array | None:
    """Return unit vectors of tags' names or descriptions, to compare with those of the texts."""
    if encoder.embed is None:
        return None
    block, prompt = embedding_of(encoder), encoder.embed_prompt
    model = block.checked_model(encoder.embed) if block else text_model(encoder.embed)
    if block and block.tag_prompt is not None:
        prompt = block.tag_prompt
    return model.embed(texts, "query", model.prompt("query", prompt), remember=True)


def embedding_of(encoder: TableEncoder) -> Embedding | None:
    """Return how the texts were embedded, which is the same in every column."""
    blocks = (block for column in getattr(encoder, "_columns", []) for block in column.blocks)
    return next((block for block in blocks if isinstance(block, Embedding)), None)


def text_columns(encoder: TableEncoder) -> list[str]:
    """Name the columns that are read as text, by the encoder itself or by a transformer."""
    return [column.name for column in encoder._columns if column.reads_text]


def without_some_columns(encoder: TableEncoder, names: Iterable[str]) -> TableEncoder:
    """Return a new encoder that ignores some columns, and reads the rest as a fitted one does."""
    stated = {str(name): role for name, role in (encoder.roles or {}).items()}
    roles = {n: stated[n] if role == "transformed" else role for n, role in encoder.roles_.items()}
    roles |= dict.fromkeys(names, "ignored")
    if "text" not in roles.values():
        return TableEncoder(roles=roles)
    return TableEncoder(embed=encoder.embed, embed_prompt=encoder.embed_prompt, roles=roles)


def used_cells(encoder: TableEncoder, X: MatrixLike) -> dict[str, list[Any]]:
    """Return the cells of new rows, for each column that gives features."""
    table = InputTable(X)
    names = [column.name for column in encoder._columns]
    if table.is_texts and [column.reads_text for column in encoder._columns] == [True]:
        names = [TEXT_COLUMN]
    elif not (table.has_names or table.is_texts) and len(table.names) != encoder.n_features_in_:
        raise ValueError(
            f"X has {len(table.names)} features, but TableEncoder is expecting "
            f"{encoder.n_features_in_} features as input. Pass the columns used in fit."
        )
    table.require(names, "was used in fit")
    pairs = zip(encoder._columns, names, strict=True)
    return {column.name: table.values(name) for column, name in pairs}


def without_rare_values(encoder: TableEncoder) -> TableEncoder:
    """Return a copy that has forgotten the words, categories and numbers of single rows."""
    private = copy(encoder)
    private._columns = [column.without_rare() for column in encoder._columns]
    return private


def _describe_blocks(
    columns: list[EncodedColumn], features: list[list[Matrix]]
) -> list[dict[str, Any]]:
    blocks, start = [], 0
    for column, parts in zip(columns, features, strict=True):
        for block, part in zip(column.blocks, parts, strict=True):
            stop = start + part.shape[1]
            if stop > start:
                blocks.append(
                    {"column": column.name, "kind": block.kind, "start": start, "stop": stop}
                )
            start = stop
    return blocks
