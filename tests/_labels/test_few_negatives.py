"""A handful of known negatives in y must not flood the labels of any published method."""

import numpy as np
import pytest

from skml_weaklabel import MCWD, WeakLabelWarning
from skml_weaklabel.adapt import GLOCAL, LSML, ROLE, SMILE, FastTag, LargeLoss
from skml_weaklabel.dataset import hide_labels, make_digit_mosaics
from skml_weaklabel.recovery import ChungRecoverer, MLMLRecoverer, WELLRecoverer


@pytest.mark.parametrize(
    "cls",
    [MCWD, ChungRecoverer, MLMLRecoverer, WELLRecoverer, SMILE, FastTag]
    + [pytest.param(cls, marks=pytest.mark.slow) for cls in (LSML, GLOCAL, ROLE, LargeLoss)],
)
def test_few_negatives_add_no_flood(cls):
    data = make_digit_mosaics(200, random_state=0)
    weak = hide_labels(data.y, "positives", rate=0.4, random_state=0)
    signed = weak.copy()
    signed.flat[np.random.default_rng(0).choice(np.flatnonzero(data.y == 0), 5)] = -1
    with_nan = np.where(signed == 0, np.nan, signed == 1)

    def n_labels(y, encoding):
        # A learned cut varies with the seed, whatever the negatives.
        models = [cls(label_encoding=encoding, random_state=seed) for seed in range(3)]
        return np.mean([model.fit(data.X, y).labels_.sum() for model in models])

    assert n_labels(signed, "signed") == n_labels(with_nan, "nan") < 1.1 * n_labels(weak, None)


def test_smile_learns_nothing_from_a_stray_negative_on_an_untagged_row(weak):
    X, y = weak
    y[:30] = 0
    signed = y.copy()
    signed[:5, 0] = -1
    model = SMILE(label_encoding="signed", threshold=0.5)
    np.testing.assert_allclose(model.fit(X, signed).coef_.copy(), model.fit(X, y).coef_)


@pytest.mark.parametrize("cls", [SMILE, FastTag])
def test_one_negative_does_not_silence_the_warning_of_a_flood(cls):
    y = np.repeat([[1, 1], [1, 0], [0, 0], [0, -1]], [5, 5, 9, 1], axis=0)
    with pytest.warns(WeakLabelWarning, match="predicts far too"):
        cls(label_encoding="signed").fit(np.arange(20.0)[:, None], y)
