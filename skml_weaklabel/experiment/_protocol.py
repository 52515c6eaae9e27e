"""The protocol: split the rows, hide labels in the training part, and scale by that part."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

from .._core.arrays import Array, Matrix, to_dense
from .._core.choices import SCHEMES
from .._core.messages import with_options
from .._labels.parsing import parse_labels
from ..dataset import Dataset, add_wrong_labels, default_cap, hide_labels
from ..preprocessing import TableEncoder, scale_features
from ._choices import TEST_SHARE


@dataclass
class _LastEncoded:
    """The last split's encoded tables, since encoding text takes longer than most methods do.

    A plain dict at the top of a module would count as a constant in the hash of a run's code.
    """

    by_key: dict[str, tuple[Matrix, Matrix]] = field(default_factory=dict)


last_encoded = _LastEncoded()


@dataclass(frozen=True)
class Split:
    X_train: Matrix
    X_test: Matrix
    #: What the methods see, in ``encoding``.
    y_weak: Array
    encoding: str
    #: The true training labels; only the oracles may learn from them. Like ``y_test``, they end
    #: with any labels that only a fuller truth has.
    y_train: Array
    y_test: Array
    #: For the methods' own random choices.
    seed: int
    #: If the features are an encoded table: its rows as they were, and its columns' roles.
    table_train: pd.DataFrame | None = None
    table_test: pd.DataFrame | None = None
    roles: dict[str, str] | None = None

    @property
    def observed(self) -> Array:
        """The weak labels with unknown taken as irrelevant."""
        return parse_labels(self.y_weak, self.encoding).relevant.astype(np.int64)


def make_split(
    data: Dataset,
    seed: int,
    repeat: int = 0,
    scheme: str | Callable[..., Any] = "cap",
    rate: float = 0.5,
    cap: int | None = None,
    test_share: float = TEST_SHARE,
    *,
    rows: tuple[Array, Array] | None = None,
    truth: Array | None = None,
    wrong: dict[str, Any] | None = None,
) -> Split:
    """Split and hide. The rows depend on ``seed`` and ``repeat`` alone, never on the labels."""
    split_seed, hide_seed, method_seed = map(
        int, np.random.SeedSequence([seed, repeat]).generate_state(3) >> 1
    )
    train, test = rows or map(
        np.sort,
        train_test_split(np.arange(len(data.y)), test_size=test_share, random_state=split_seed),
    )
    table: tuple[Any, ...] = ()
    if isinstance(data.X, pd.DataFrame):
        roles = {name: data.roles[name] for name in data.X.columns}
        table = (data.take(train).X, data.take(test).X, roles)
        X_train, X_test = _encoded(*table)
    else:
        X_train, X_test = data.X[train], data.X[test]
    recorded = data.y[train]
    if callable(scheme):
        y_weak, encoding = _hidden_by(scheme, X_train, recorded, rate, hide_seed)
    elif scheme == "none":
        y_weak, encoding = recorded, data.label_encoding
    else:
        amount: dict[str, Any] = {"rate": rate}
        if scheme == "cap":
            amount = {"max_labels": cap or default_cap(data.y)}
        y_weak = hide_labels(recorded, scheme, X=X_train, random_state=hide_seed, **amount)
        encoding = SCHEMES[scheme]
    if wrong:
        # Drawn from the complete labels, so that none is a hidden one that comes back.
        try:
            is_wrong = add_wrong_labels(recorded, **wrong, random_state=hide_seed) > recorded
        except ValueError as error:
            asked = f"`wrong_rate={wrong['rate']}` with `wrong_scheme={wrong['scheme']!r}`"
            fault = f"The training rows have no room for {asked}. Lower the rate."
            raise ValueError(with_options(fault)) from error
        y_weak = np.where(is_wrong & ~np.isnan(y_weak), 1, y_weak)
    truth = data.y if truth is None else truth
    return Split(X_train, X_test, y_weak, encoding, truth[train], truth[test], method_seed, *table)


def scaled(split: Split, scaling: str) -> Split:
    if split.table_train is not None:
        # The encoder has weighed the columns, and scaling would undo its weights of words.
        return split
    X_train, X_test = scale_features(scaling, split.X_train, split.X_test)
    return replace(split, X_train=X_train, X_test=X_test)


def _encoded(
    train: pd.DataFrame, test: pd.DataFrame, roles: dict[str, str]
) -> tuple[Matrix, Matrix]:
    key = joblib.hash((train, test, roles))
    parts = last_encoded.by_key.get(key)
    if parts is None:
        encoder = TableEncoder(roles=roles)
        parts = encoder.fit_transform(train), encoder.transform(test)
        last_encoded.by_key = {key: parts}
    return parts[0].copy(), parts[1].copy()


def _hidden_by(
    hide: Callable[..., Any], X: Matrix, y: Array, rate: float, seed: int
) -> tuple[Array, str]:
    weak = to_dense(hide(X.copy(), y.copy(), rate, seed)).astype(float)
    is_unknown = np.isnan(weak)
    if weak.shape != y.shape or not np.isin(weak[~is_unknown], (0, 1)).all():
        raise ValueError(f"A hiding function must return 0, 1 or NaN, in the shape {y.shape}.")
    return (weak, "nan") if is_unknown.any() else (weak.astype(np.int64), "positive_only")
